//! Motions that the user performs: takes that are recorded, and poses that are stored on the timeline.

use super::Studio;
use super::parts::{KeyPoses, Performance, Recording, TICK, Take, take_path};
use crate::diagnostic::Error;
use crate::files::Files;
use crate::files::output::{Existing, write_file};
use crate::project::Project;
use crate::sequence::play;

impl Studio {
    /// Does nothing while a finished take waits, so that it cannot be lost by a slip.
    pub fn toggle_recording(&mut self) {
        if self.physics.body.is_some() {
            self.tell(Err(Error::new("a take holds contractions, not a fall", "turn dynamics off to record one")));
        } else if matches!(self.recording, Recording::Off) {
            let mut take = Box::new(Take::new(self.model()));
            take.sample(&self.playhead, &mut self.input, &mut self.state);
            self.recording = Recording::Running { take, owed: 0.0 };
        } else {
            self.recording.stop(self.origin.folder());
        }
    }

    /// Time passes in whole ticks, so that a take is the same at any frame rate.
    pub(super) fn record_for(&mut self, seconds: f64) -> bool {
        if let Recording::Running { mut take, mut owed } = std::mem::replace(&mut self.recording, Recording::Off) {
            owed += seconds;
            while owed >= TICK && !take.is_full() {
                owed -= TICK;
                self.let_time_pass(TICK);
                take.sample(&self.playhead, &mut self.input, &mut self.state);
            }
            let is_full = take.is_full();
            self.recording = Recording::Running { take, owed };
            if is_full {
                self.recording.stop(self.origin.folder());
            }
        }
        true
    }

    /// Writes the finished take. If that fails, the take still waits.
    pub fn save_take(&mut self, existing: Existing) -> Result<String, Error> {
        let Recording::Finished { performance, path } = &self.recording else { return Ok(String::new()) };
        let (path, files) = (take_path(path), Files::on_disk());
        if self.project.skeleton_path.as_ref().is_some_and(|skeleton| files.is_same_file(skeleton, &path)) {
            return Err(Error::new("that is the skeleton's own file", "choose another name for the take"));
        }
        let skeleton = self.skeleton_on_disk().map(|skeleton| files.relative_path(skeleton, &path));
        let text = match performance {
            Performance::Recorded(take) => take.to_toml(skeleton.as_deref()),
            Performance::Keyed { .. } => self.key_poses.to_toml(self.model(), skeleton.as_deref(), 0.0),
        };
        write_file(&path, existing, |out| out.write_all(text.as_bytes()))?;
        if matches!(performance, Performance::Keyed { .. }) {
            self.key_poses.is_unsaved = false;
        }
        self.recording = Recording::Off;
        Ok(format!("Saved the take as {}", path.display()))
    }

    /// Stored poses are the last of the project's sequences.
    pub fn shows_key_poses(&self) -> bool {
        self.key_poses.last_time().is_some() && self.playhead.index() + 1 == self.project.sequences.len()
    }

    /// At the play head if they are shown, and otherwise after the last one. The play head then moves on.
    pub fn store_pose(&mut self) {
        let last = self.key_poses.last_time();
        let time =
            if self.shows_key_poses() { self.playhead.time() } else { last.map_or(0.0, |last| last + KeyPoses::GAP) };
        // The root is stored as its sequence has it. How far earlier sequences have carried it is the play head's.
        let Project { model, sequences, .. } = &mut self.project;
        let mut stored = model.state();
        play(self.playhead.sequence(), self.playhead.time(), &mut stored);
        self.input.apply_pointer(model, &self.playhead, &mut stored);
        stored.inputs.contractions.clone_from(&self.state.inputs.contractions);
        self.key_poses.store(time, model, &stored.inputs);
        sequences.truncate(sequences.len() - usize::from(last.is_some()));
        sequences.extend(self.key_poses.to_sequence(model));
        self.sequence_revision += 1;

        self.input.posing.relax();
        self.input.performer.clear_sliders();
        let next_time = if last.is_none_or(|last| time > last) { time + KeyPoses::GAP } else { time };
        self.playhead.reopen(&self.project, (self.project.sequences.len() - 1, next_time));
        self.playhead.is_playing = false;
        self.tell(Ok(format!("Stored the pose at {time:.2} s. Ctrl+Shift+K saves them all.")));
    }

    /// Opens the dialog that names their file.
    pub fn save_key_poses(&mut self) {
        match (self.key_poses.last_time(), &self.recording) {
            (None, _) => self.tell(Err(Error::new("there are no poses to save", "drag a limb, and press Ctrl+K"))),
            (Some(duration), Recording::Off) => {
                self.recording = Recording::finished(Performance::Keyed { duration }, self.origin.folder());
            }
            _ => self.tell(Err(Error::new("there is a take", "save or discard it first"))),
        }
    }
}
