//! From a file's text to its text after an edit. Comments, and all lines that the edit does not touch, stay as they are.

mod document;
pub mod dope_sheet;
pub mod mirror;
pub mod paths;
pub mod point;
pub mod rename;
pub mod rig;
pub mod sequence;

use std::path::PathBuf;

use crate::diagnostic::Source;

/// One file's text before and after.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

impl Rewrite {
    pub fn new(source: &Source, after: String) -> Rewrite {
        Rewrite { path: source.name.clone().into(), before: source.text.clone(), after }
    }

    pub fn reversed(&self) -> Rewrite {
        Rewrite { path: self.path.clone(), before: self.after.clone(), after: self.before.clone() }
    }
}
