//! Poses stored on the timeline. They play as a sequence after the loaded ones, until they are saved as a file.

use std::collections::BTreeMap;

use super::Studio;
use super::recording::{Performance, Recording};
use crate::diagnostic::Error;
use crate::export::tracks::{Column, Subject, heading};
use crate::model::Model;
use crate::sequence::Sequence;

/// Seconds from a new last pose to where the next one goes.
const GAP: f64 = 1.0;
const NAME: &str = "key poses";

#[derive(Default)]
pub struct KeyPoses {
    /// By hundredths of a second.
    poses: BTreeMap<u64, Stored>,
    pub is_unsaved: bool,
}

/// By name, so that they outlive a reload.
struct Stored {
    contractions: BTreeMap<String, f64>,
    set_coordinates: BTreeMap<String, f64>,
}

impl KeyPoses {
    pub fn times(&self) -> Vec<f64> {
        self.poses.keys().map(|&hundredths| hundredths as f64 / 100.0).collect()
    }

    /// It lasts `room` seconds past its last pose.
    pub(super) fn to_toml(&self, model: &Model, skeleton: Option<&str>, room: f64) -> String {
        let column = |name: &str, subject: Subject, rest: f64, values: fn(&Stored) -> &BTreeMap<String, f64>| {
            let values: Vec<f64> =
                self.poses.values().map(|pose| values(pose).get(name).copied().unwrap_or(rest)).collect();
            values.iter().any(|&value| value != rest).then(|| Column { names: vec![name.to_owned()], subject, values })
        };
        let muscles = model
            .muscles()
            .filter_map(|(id, name)| column(name, Subject::Muscles(vec![(id, 1.0)]), 0.0, |pose| &pose.contractions));
        let coordinates = model.coordinates().filter_map(|(id, name)| {
            column(name, Subject::Coordinate(id), model.coordinates[id.0].rest, |pose| &pose.set_coordinates)
        });
        let (times, all): (_, Vec<usize>) = (self.times(), (0..self.poses.len()).collect());
        let duration = (times.last().unwrap_or(&0.0) + room).max(0.01);
        let tracks: String =
            coordinates.chain(muscles).map(|column| column.track(model, &times, &all, false)).collect();
        heading("Poses made by dragging.", model, skeleton, duration) + &tracks
    }
}

impl Studio {
    pub fn shows_key_poses(&self) -> bool {
        !self.key_poses.poses.is_empty() && self.playhead.index + 1 == self.project.sequences.len()
    }

    /// At the play head if they are shown, and otherwise after the last one. The play head then moves on.
    pub fn store_pose(&mut self) {
        let last = self.key_poses.times().pop();
        let time = if self.shows_key_poses() { self.playhead.time } else { last.map_or(0.0, |last| last + GAP) };
        let (model, state) = (self.model(), &self.state);
        let set = model.coordinates().filter_map(|(id, name)| Some((name.to_owned(), state.set_coordinates[id.0]?)));
        let stored = Stored {
            contractions: model.muscles().map(|(id, name)| (name.to_owned(), state.contractions[id.0])).collect(),
            set_coordinates: set.collect(),
        };
        self.project.sequences.truncate(self.project.sequences.len() - usize::from(last.is_some()));
        self.key_poses.poses.insert((time * 100.0).round() as u64, stored);
        self.key_poses.is_unsaved = true;
        self.add_key_poses();

        self.posing.relax();
        self.performer.clear_sliders();
        (self.playhead.index, self.playhead.is_playing) = (self.project.sequences.len() - 1, false);
        self.playhead.time = if last.is_none_or(|last| time > last) { time + GAP } else { time };
        self.tell(Ok(format!("Stored the pose at {time:.2} s. Ctrl+Shift+K saves them all.")));
    }

    /// Appends them to the project's sequences.
    pub(super) fn add_key_poses(&mut self) {
        if self.key_poses.poses.is_empty() {
            return;
        }
        let model = &self.project.model;
        // Only a reload can make a stored name mean something that cannot be set.
        let sequence = Sequence::from_toml(&self.key_poses.to_toml(model, None, GAP), model)
            .or_else(|_| Sequence::from_toml("duration = 1", model));
        self.project.sequences.extend(sequence.map(|mut sequence| {
            sequence.name = NAME.to_owned();
            sequence
        }));
        self.sequence_revision += 1;
    }

    /// Opens the dialog that names their file.
    pub fn save_key_poses(&mut self) {
        match (self.key_poses.times().pop(), &self.recording) {
            (None, _) => self.tell(Err(Error::new("there are no poses to save", "drag a limb, and press Ctrl+K"))),
            (Some(duration), Recording::Off) => {
                self.recording = self.finished(Performance::Keyed { duration }, "poses")
            }
            _ => self.tell(Err(Error::new("there is a take", "save or discard it first"))),
        }
    }
}
