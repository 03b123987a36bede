//! What has been done, for undo and redo.

use crate::viewer::studio::rewrite::Rewrite;
use crate::what_if::Change;

#[derive(Clone)]
pub enum Edit {
    Files(Vec<Rewrite>),
    /// A what-if's changes, before and after.
    WhatIf([Vec<Change>; 2]),
}

#[derive(Default)]
pub struct UndoStack {
    pub done: Vec<Edit>,
    /// Each as it was done.
    pub undone: Vec<Edit>,
}

impl Edit {
    pub fn reversed(&self) -> Edit {
        match self {
            Edit::Files(rewrites) => Edit::Files(rewrites.iter().map(Rewrite::reversed).collect()),
            Edit::WhatIf([before, after]) => Edit::WhatIf([after.clone(), before.clone()]),
        }
    }
}

impl UndoStack {
    /// After a "save as", the edits so far are undone in the new file, if its text is the same.
    pub fn follow(&mut self, from: &std::path::Path, to: &std::path::Path) {
        for edit in self.done.iter_mut().chain(&mut self.undone) {
            if let Edit::Files(rewrites) = edit {
                rewrites
                    .iter_mut()
                    .filter(|rewrite| rewrite.path == from)
                    .for_each(|rewrite| rewrite.path = to.to_owned());
            }
        }
    }
}
