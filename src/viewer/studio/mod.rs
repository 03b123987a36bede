//! All that the viewer knows and does, with no window.

mod editing;
mod editor;
mod key_poses;
mod live;
mod performer;
mod playhead;
mod posing;
mod recording;
mod rewrite;
mod spin;
mod take;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::diagnostic::Error;
use crate::export::output::{Existing, unused_path};
use crate::export::{Export, Format};
use crate::geometry::Vec3;
use crate::load::Project;
use crate::model::{Model, MuscleId};
use crate::pose::{Pose, State};
use crate::scene::{Part, Stage};
use crate::sequence::{Sequence, play};
pub(super) use editing::Editing;
use key_poses::KeyPoses;
use live::Live;
use performer::Performer;
use playhead::Playhead;
pub(super) use playhead::SPEEDS;
use posing::Posing;
pub(super) use recording::{Recording, take_path};

/// Seconds of motion that the live plots look back over.
pub(super) const HISTORY: f64 = 5.0;

/// Where a project came from, to load it again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// As given on the command line; none for the built-in demo.
    pub files: Vec<PathBuf>,
    pub in_place: bool,
    /// Every file that the last load read or looked for.
    pub touched: Vec<PathBuf>,
}

/// One moment, for the live plots.
pub(super) struct Moment {
    /// Seconds during which something moved.
    pub clock: f64,
    pub coordinates: Vec<f64>,
    pub lengths: Vec<f64>,
}

/// A line for the user about what just happened.
pub(super) struct Notice {
    pub text: String,
    pub is_failure: bool,
}

pub(super) struct Studio {
    pub project: Project,
    pub origin: Origin,
    pub stage: Stage,
    /// Counts loads, so that what is derived from the project can tell when it is stale.
    pub revision: u64,
    /// The same for the sequences, which stored poses change too.
    pub sequence_revision: u64,
    /// Why the files on disk are not what is shown.
    pub load_error: Option<Error>,
    pub notice: Option<Notice>,
    pub playhead: Playhead,
    pub performer: Performer,
    pub selected: Option<Part>,
    pub recording: Recording,
    pub editing: Editing,
    pub posing: Posing,
    pub key_poses: KeyPoses,
    pub history: VecDeque<Moment>,
    pub live: Live,
    /// Where the free camera stands, for what turns to face it.
    pub camera_yaw: f64,
    state: State,
}

impl Studio {
    pub fn new(project: Project, origin: Origin) -> Studio {
        let live = Live::new(&project, 0, 0.0, None);
        let mut studio = Studio {
            stage: Stage::for_viewer(&project.model, &project.sequences, &live.particles, Vec3::zeros()),
            live,
            camera_yaw: 0.0,
            state: project.model.state(),
            project,
            origin,
            revision: 0,
            load_error: None,
            notice: None,
            playhead: Playhead::default(),
            performer: Performer::default(),
            selected: None,
            recording: Recording::Off,
            editing: Editing::default(),
            posing: Posing::default(),
            key_poses: KeyPoses::default(),
            sequence_revision: 0,
            history: VecDeque::new(),
        };
        studio.advance(0.0);
        studio
    }

    pub fn model(&self) -> &Model {
        &self.project.model
    }

    pub fn sequence(&self) -> Option<&Sequence> {
        self.project.sequences.get(self.playhead.index)
    }

    /// As of the last [`Studio::advance`].
    pub fn pose(&self) -> Pose<'_> {
        Pose { model: self.model(), state: &self.state }
    }

    pub fn drift(&self) -> Vec3 {
        self.sequence().map_or_else(Vec3::zeros, |sequence| sequence.drift(self.model(), self.playhead.time))
    }

    /// Lets time pass and poses the rig. Returns whether anything is still on the move.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let is_moving =
            if self.recording.is_running() { self.record_for(seconds) } else { self.let_time_pass(seconds) };
        self.play_sequence();
        self.apply_hands();
        self.project.model.pose(&mut self.state);
        self.place_particles();

        if is_moving || self.history.back().is_none_or(|last| last.coordinates != self.state.coordinates) {
            let clock = self.history.back().map_or(0.0, |last| last.clock + seconds);
            self.history.push_back(Moment {
                clock,
                coordinates: self.state.coordinates.clone(),
                lengths: self.state.lengths.clone(),
            });
            self.history.drain(..self.history.partition_point(|moment| moment.clock < clock - HISTORY));
        }
        is_moving
    }

    fn let_time_pass(&mut self, seconds: f64) -> bool {
        if !self.model().things.is_empty() {
            return self.simulate_for(seconds);
        }
        let played = self.playhead.advance(self.project.sequences.get(self.playhead.index), seconds);
        self.move_hands(seconds) || played
    }

    fn apply_hands(&mut self) {
        if let Some(posed) = self.posing.contractions((self.playhead.index, self.playhead.time)) {
            self.state.contractions.copy_from_slice(posed);
        }
        self.performer.apply(&self.project.model, &mut self.state);
        self.live.spin.iter().for_each(|spin| spin.apply(&self.project.model, &mut self.state));
    }

    /// With no sequence, it still starts and stops the physics.
    pub fn toggle_play(&mut self) {
        match self.project.sequences.get(self.playhead.index) {
            Some(sequence) => self.playhead.toggle(sequence),
            None => self.playhead.is_playing ^= true,
        }
    }

    fn play_sequence(&mut self) {
        play(self.project.sequences.get(self.playhead.index), self.playhead.time, &mut self.state);
    }

    /// Does something to the play head, if there is a sequence to do it in.
    pub fn transport(&mut self, action: impl FnOnce(&mut Playhead, &Sequence)) {
        if let Some(sequence) = self.project.sequences.get(self.playhead.index) {
            action(&mut self.playhead, sequence);
        }
    }

    /// Goes round the sequences and the rest pose.
    pub fn switch_sequence(&mut self, steps: isize) {
        let count = self.project.sequences.len() as isize + 1;
        self.playhead.choose((self.playhead.index as isize + steps).rem_euclid(count) as usize);
    }

    pub fn reset(&mut self) {
        (self.playhead.time, self.live.place, self.live.spin) = (0.0, None, None);
        self.performer.clear_sliders();
        self.posing = Posing::default();
    }

    /// Reads the files again. If they are broken, the last good rig stays.
    pub fn reload(&mut self) {
        let mut touched = Vec::new();
        match Project::load(&self.origin.files, &mut touched) {
            Ok(mut project) => {
                project.set_in_place(self.origin.in_place);
                self.origin.touched = touched;
                self.adopt(project);
            }
            Err(error) => {
                // A broken sequence no longer names its skeleton, which must stay watched all the same.
                touched.retain(|path| !self.origin.touched.contains(path));
                self.origin.touched.extend(touched);
                self.load_error = Some(error);
            }
        }
    }

    fn adopt(&mut self, project: Project) {
        let (old, new) = (&self.project.model, &project.model);
        self.selected = self.selected.and_then(|part| match part {
            Part::Bone(id) => new.bone_ids.get(&old.bones[id.0].label.name).copied().map(Part::Bone),
            Part::Muscle(id) => {
                let control =
                    new.control_ids.get(&old.muscle_label(id).name).filter(|&&control| !new.is_group(control));
                control.map(|control| Part::Muscle(MuscleId(control.0)))
            }
            Part::Thing(_) | Part::Scenery => None,
        });
        let live = Live::new(&project, self.playhead.index, self.playhead.time, Some((&self.live, old)));
        let drift = project
            .sequences
            .get(self.playhead.index)
            .map_or_else(Vec3::zeros, |sequence| sequence.drift(new, self.playhead.time));
        self.stage = Stage::for_viewer(new, &project.sequences, &live.particles, drift);

        self.live = live;
        self.tell(Ok(format!("Reloaded {}", new.source.name)));
        self.stop_recording();
        self.editing.drag = None;

        self.state = new.state();
        self.history.clear();
        (self.project, self.load_error) = (project, None);
        self.revision += 1;
        self.sequence_revision += 1;
        self.posing = Posing::default();
        self.add_key_poses();
        self.advance(0.0);
    }

    /// Every sequence as a clip of one .glb, under the next free name in the current folder.
    pub fn export(&self) -> Result<String, Error> {
        let Project { model, sequences, .. } = &self.project;
        let path = unused_path(
            Path::new(""),
            &Path::new(&model.source.name).file_stem().unwrap_or_default().to_string_lossy(),
            "glb",
        );
        Export {
            model,
            sequences,
            format: Format::Glb,
            fps: 30.0,
            scale: 1.0,
            bones_only: false,
            progress: &|_, _| {},
        }
        .save(&path, Existing::Keep)?;
        Ok(format!("Exported {}", path.display()))
    }

    pub fn tell(&mut self, outcome: Result<String, Error>) {
        let is_failure = outcome.is_err();
        let text = outcome
            .unwrap_or_else(|error| format!("{}: {}", error.diagnostics()[0].message(), error.diagnostics()[0].help()));
        self.notice = Some(Notice { text, is_failure });
    }
}
