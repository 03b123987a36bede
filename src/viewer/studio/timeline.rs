//! Editing the keys and the steps of the sequence that plays.

use super::Studio;
use super::edits::is_from_file;
use super::rewrite::Rewrite;
use super::rewrite::dope_sheet::{DopeSheet, Selection};
use super::rewrite::sequence::Edited;

impl Studio {
    /// Keeps the dope sheet that of the sequence that plays.
    pub(super) fn prepare_sheet(&mut self) {
        let file = self.playhead.sequence().and_then(|sequence| sequence.file.as_ref()).filter(|_| self.editing.is_on);
        if self.editing.sheet.as_ref().map(|sheet| &sheet.source) != file {
            self.editing.sheet = file.and_then(|file| DopeSheet::new(file.clone()).ok());
            self.editing.marks.clear();
        }
    }

    /// The play head's time in the sequence's file, to a hundredth of a second.
    pub fn written_time(&self) -> f64 {
        let time = self.playhead.sequence().map_or(0.0, |sequence| sequence.written_time(self.playhead.time()));
        (100.0 * time).round() / 100.0
    }

    pub fn edit_sequence(&mut self, edit: impl FnOnce(&DopeSheet, &Selection) -> Edited) {
        let Some(sheet) = &self.editing.sheet else { return };
        match edit(sheet, &self.editing.marks) {
            Ok((text, marks)) => {
                if self.edit_files(Ok(vec![Rewrite::new(&sheet.source, text)])) {
                    self.editing.marks = marks;
                }
            }
            Err(error) => self.tell(Err(error)),
        }
    }

    pub fn copy(&mut self) {
        if let Some(sheet) = self.editing.sheet.as_ref().filter(|_| !self.editing.marks.is_empty()) {
            self.editing.clipboard = sheet.copy(&self.editing.marks);
            self.tell(Ok("Copied. Ctrl+V pastes at the play head.".to_owned()));
        }
    }

    pub fn paste(&mut self) {
        let (clipboard, time) = (std::mem::take(&mut self.editing.clipboard), self.written_time());
        self.edit_sequence(|sheet, _| sheet.paste(&clipboard, time));
        self.editing.clipboard = clipboard;
    }

    /// The selected keys and steps, or with none the selected bone or muscle.
    pub fn delete(&mut self) {
        if self.editing.marks.is_empty() { self.delete_part() } else { self.edit_sequence(DopeSheet::delete) }
    }

    /// An empty one, with no file yet.
    pub fn new_sequence(&mut self) {
        self.name_skeleton();
        self.origin.add_draft("motion.toml", "format = 1\nduration = 2\nloop = true\n".to_owned(), false);
        self.reload();
        let Some(path) = self.origin.paths.last() else { return };
        if let Some(index) = self.project.sequences.iter().position(|sequence| is_from_file(sequence, path)) {
            self.playhead.reopen(&self.project, (index, 0.0));
        }
    }
}
