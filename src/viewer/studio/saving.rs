//! What ends in a file: takes, stored poses, a skeleton or a sequence under a new name, and exports.

use std::path::{Path, PathBuf};

use super::Studio;
use super::parts::{KeyPoses, Performance, Recording, Take, take_path};
use super::rewrite::paths;
use crate::diagnostic::Error;
use crate::export::{Export, ExportFormat};
use crate::files::Files;
use crate::files::output::{Existing, write_file};
use crate::model::Import;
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

    fn skeleton_on_disk(&self) -> Option<&Path> {
        self.project.skeleton_path.as_deref().filter(|path| !self.origin.is_draft(path))
    }

    /// From then on, edits go to the new file. Another program's model is converted.
    pub fn save_skeleton_as(&mut self, path: &Path) -> Result<(), Error> {
        let old = PathBuf::from(&self.model().source().name);
        let text = match self.has_skeleton_file() {
            true => paths::moved(self.model().source(), path, None)?,
            false => Import::read(&old, None, &mut Files::on_disk())?.to_toml(path),
        };
        self.name_skeleton();
        self.save_as(&old, path, &text)
    }

    /// The one that is playing.
    pub fn save_sequence_as(&mut self, path: &Path) -> Result<(), Error> {
        let no_file = || Error::new("no sequence file is playing", "`sinew fit` makes one from a recording");
        let source = self.playhead.sequence().and_then(|sequence| sequence.file.clone()).ok_or_else(no_file)?;
        let unsaved = || Error::new("the skeleton has no file for this sequence to name", "save the skeleton first");
        let text = paths::moved(&source, path, Some(self.skeleton_on_disk().ok_or_else(unsaved)?))?;
        self.save_as(Path::new(&source.name), path, &text)
    }

    pub fn refuse_if_open(&self, path: &Path) -> Result<(), Error> {
        let files = Files::on_disk();
        if self.origin.watched.iter().any(|open| !self.origin.is_draft(open) && files.is_same_file(open, path)) {
            return Err(Error::new(
                format!("{} is open, and has every edit already", path.display()),
                "choose another name",
            ));
        }
        Ok(())
    }

    /// The user has agreed to replace a file of that name.
    fn save_as(&mut self, old: &Path, path: &Path, text: &str) -> Result<(), Error> {
        self.refuse_if_open(path)?;
        write_file(path, Existing::Replace, |out| out.write_all(text.as_bytes()))?;
        self.origin.paths.iter_mut().filter(|own| *own == old).for_each(|own| *own = path.to_owned());
        self.origin.drafts.remove(old);
        self.editing.editor.follow(old, path);
        self.reload();
        Ok(())
    }

    /// Every sequence as a clip of one .glb, under the next free name in the current folder.
    pub fn export(&mut self) {
        let Project { model, sequences, .. } = self.project.clone();
        let stem = Path::new(&model.source().name).file_stem().unwrap_or_default().to_string_lossy();
        let path = self.unused_path(&stem, "glb");
        let effort = self.effort.is_shown.then(|| self.effort.options().clone());
        self.start_saving(&path.clone(), move |progress| {
            let (tell, mut bytes) = (|done, count| drop(progress(done, count)), Vec::new());
            let export = Export::new(&model, &sequences).on_progress(&tell);
            effort
                .as_ref()
                .map_or(export, |options| export.activations(options))
                .write(ExportFormat::Glb, &mut bytes)?;
            progress(1, 1)?;
            write_file(&path, Existing::Keep, |out| out.write_all(&bytes))
        });
    }
}
