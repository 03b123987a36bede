//! The one way by which an edit reaches the files. It is checked, saved, shown, and kept for undo.

use std::path::Path;

use super::Studio;
use super::parts::{Edit, Tool};
use super::rewrite::Rewrite;
use crate::diagnostic::Error;
use crate::files::{IS_IN_BROWSER, extension};
use crate::sequence::Sequence;

impl Studio {
    pub fn toggle_editing(&mut self) {
        if !self.editing.is_on && self.what_if().is_some() {
            return self.tell(Err(Error::new("a what-if is open", "end it first, since its changes are in no file")));
        }
        self.editing.is_on ^= true;
        self.editing.tool = Tool::Select;
        self.physics.restart();
        self.playhead.is_playing &= !self.editing.is_on;
    }

    /// Whether the skeleton is in Sinew's own format, and not another program's.
    pub fn has_skeleton_file(&self) -> bool {
        extension(Path::new(&self.model().source().name)) == "toml"
    }

    /// Returns whether anything has changed. An edit that would leave an error in a file is refused.
    pub(super) fn edit_files(&mut self, rewrites: Result<Vec<Rewrite>, Error>) -> bool {
        rewrites.and_then(|rewrites| self.try_to_edit_files(rewrites)).unwrap_or_else(|error| {
            self.tell(Err(error));
            false
        })
    }

    /// As [`Studio::edit_files`], for a caller that tells of a refusal in its own words.
    pub(super) fn try_to_edit_files(&mut self, mut rewrites: Vec<Rewrite>) -> Result<bool, Error> {
        rewrites.retain(|own| own.before != own.after);
        if rewrites.is_empty() {
            return Ok(false);
        }
        self.make(Edit::Files(rewrites)).map(|()| true)
    }

    pub(super) fn make(&mut self, edit: Edit) -> Result<(), Error> {
        self.carry_out(&edit, "Saved")?;
        self.editing.undo_stack.done.push(edit);
        self.editing.undo_stack.undone.clear();
        Ok(())
    }

    pub fn undo(&mut self) {
        let Some(edit) = self.editing.undo_stack.done.last().cloned() else {
            return self.tell(Ok("There is nothing to undo".to_owned()));
        };
        match self.carry_out(&edit.reversed(), "Undid an edit of") {
            Ok(()) => self.editing.undo_stack.undone.extend(self.editing.undo_stack.done.pop()),
            Err(error) => self.tell(Err(error)),
        }
    }

    pub fn redo(&mut self) {
        let Some(edit) = self.editing.undo_stack.undone.last().cloned() else {
            return self.tell(Ok("There is nothing to redo".to_owned()));
        };
        match self.carry_out(&edit, "Redid an edit of") {
            Ok(()) => self.editing.undo_stack.done.extend(self.editing.undo_stack.undone.pop()),
            Err(error) => self.tell(Err(error)),
        }
    }

    fn carry_out(&mut self, edit: &Edit, verb: &str) -> Result<(), Error> {
        match edit {
            Edit::Files(rewrites) => self.rewrite(rewrites, verb),
            Edit::WhatIf([_, changes]) => self.set_changes(changes.clone()),
        }
    }

    fn rewrite(&mut self, rewrites: &[Rewrite], verb: &str) -> Result<(), Error> {
        if let Some(index) = self.lone_sequence(rewrites) {
            let mut files = self.origin.files(rewrites);
            let mut sequence = Sequence::load_with(&rewrites[0].path, self.model(), &self.origin.clips, &mut files)?;
            sequence.set_in_place(self.origin.in_place);
            self.origin.write(rewrites)?;
            self.project.sequences[index] = sequence;
            self.sequence_revision += 1;
            self.playhead.reopen(&self.project, self.playhead.position());
            self.live.reset();
        } else {
            let (project, options) = self.origin.load_rewritten(rewrites)?;
            self.origin.write(rewrites)?;
            self.adopt(project, options);
        }
        self.prepare_sheet();
        self.just_saved.extend(rewrites.iter().map(|rewrite| rewrite.path.clone()));
        let path = &rewrites[0].path;
        self.tell(Ok(match self.origin.is_draft(path) && !IS_IN_BROWSER {
            true => format!("{} has no file yet. Ctrl+Shift+S saves it.", path.display()),
            false => format!("{verb} {}", path.display()),
        }));
        Ok(())
    }

    /// The index of the one sequence that these rewrites change, if nothing else depends on it. Loading it alone is quicker.
    fn lone_sequence(&self, rewrites: &[Rewrite]) -> Option<usize> {
        let [Rewrite { path, .. }] = rewrites else { return None };
        let (name, sequences) = (path.file_name()?.to_str()?, &self.project.sequences);
        let index = sequences.iter().position(|sequence| is_from_file(sequence, path))?;
        let may_include_it = |other: &Sequence| other.file.as_ref().is_some_and(|file| file.text.contains(name));
        let mut others = sequences[..index].iter().chain(&sequences[index + 1..]);
        let is_shared = others.any(|other| is_from_file(other, path) || may_include_it(other));
        (!is_shared && sequences[index].activations().is_none()).then_some(index)
    }

    /// Puts the skeleton among the paths, so that a sequence which names none can play on it.
    pub(super) fn name_skeleton(&mut self) {
        if let Some(path) = self.project.skeleton_path.as_ref().filter(|path| !self.origin.paths.contains(path)) {
            self.origin.paths.insert(0, path.clone());
        }
    }
}

pub(super) fn is_from_file(sequence: &Sequence, path: &Path) -> bool {
    sequence.file.as_ref().is_some_and(|file| Path::new(&file.name) == path)
}
