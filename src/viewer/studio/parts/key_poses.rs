//! Poses stored on the timeline. They play as a sequence after the loaded ones, until they are saved as a file.

use std::collections::{BTreeMap, BTreeSet};

use super::Renames;
use crate::contraction::Inputs;
use crate::export::tracks::{Column, Subject, file_header};
use crate::model::Model;
use crate::sequence::Sequence;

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
    /// Seconds from a new last pose to where the next one goes.
    pub const GAP: f64 = 1.0;

    pub fn times(&self) -> Vec<f64> {
        self.poses.keys().map(|&hundredths| hundredths as f64 / 100.0).collect()
    }

    pub fn last_time(&self) -> Option<f64> {
        self.times().pop()
    }

    /// It takes the place of any pose at that time.
    pub fn store(&mut self, time: f64, model: &Model, inputs: &Inputs) {
        let contractions = model.muscles().map(|(id, name)| (name.to_owned(), inputs.contractions[id.0])).collect();
        let set = model.coordinates().filter(|(id, _)| inputs.overrides[id.0].is_set());
        let set_coordinates = set.map(|(id, name)| (name.to_owned(), inputs.overrides[id.0].value)).collect();
        self.poses.insert((time * 100.0).round() as u64, Stored { contractions, set_coordinates });
        self.is_unsaved = true;
    }

    pub fn rename(&mut self, renames: &Renames) {
        for Stored { contractions, set_coordinates } in self.poses.values_mut() {
            for (values, changes) in [(contractions, &renames.controls), (set_coordinates, &renames.coordinates)] {
                *values = values.iter().map(|(name, &value)| (changes.apply(name), value)).collect();
            }
        }
    }

    /// The names that the poses use and the model lacks. They count again if a later reload brings them back.
    pub fn missing_names(&self, model: &Model) -> BTreeSet<&str> {
        let mut missing = BTreeSet::new();
        for Stored { contractions, set_coordinates } in self.poses.values() {
            let contracted = contractions.iter().filter(|(_, contraction)| **contraction > 0.0).map(|(name, _)| name);
            missing.extend(contracted.filter(|name| model.controls.muscle_named(name).is_none()).map(String::as_str));
            let set = set_coordinates.keys().filter(|name| !model.skeleton.coordinate_ids.contains_key(*name));
            missing.extend(set.map(String::as_str));
        }
        missing
    }

    /// `None` while there are no poses.
    pub fn to_sequence(&self, model: &Model) -> Option<Sequence> {
        self.last_time()?;
        // Only a reload can make a stored name mean something that cannot be set.
        let sequence = Sequence::from_toml(&self.to_toml(model, None, KeyPoses::GAP), model);
        let mut sequence = sequence.or_else(|_| Sequence::from_toml("duration = 1", model)).ok()?;
        sequence.set_name("key poses");
        Some(sequence)
    }

    /// It lasts `room` seconds past its last pose.
    pub fn to_toml(&self, model: &Model, skeleton: Option<&str>, room: f64) -> String {
        let column = |name: &str, subject: Subject, rest: f64, values: fn(&Stored) -> &BTreeMap<String, f64>| {
            let values: Vec<f64> =
                self.poses.values().map(|pose| values(pose).get(name).copied().unwrap_or(rest)).collect();
            values.iter().any(|&value| value != rest).then(|| Column { names: vec![name.to_owned()], subject, values })
        };
        let muscles = model
            .muscles()
            .filter_map(|(id, name)| column(name, Subject::Muscles(vec![(id, 1.0)]), 0.0, |pose| &pose.contractions));
        let coordinates = model.coordinates().filter_map(|(id, name)| {
            column(name, Subject::Coordinate(id), model.skeleton.coordinates[id.0].rest, |pose| &pose.set_coordinates)
        });
        let (times, every_pose): (_, Vec<usize>) = (self.times(), (0..self.poses.len()).collect());
        let duration = (times.last().unwrap_or(&0.0) + room).max(0.01);
        let tracks: String =
            coordinates.chain(muscles).map(|column| column.track(model, &times, &every_pose, false)).collect();
        file_header("Poses made by dragging.", skeleton, duration) + &tracks
    }
}
