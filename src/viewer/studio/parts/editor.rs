//! Saves edits to the skeleton file, with undo. It never overwrites a change made elsewhere.

use std::path::Path;

use crate::diagnostic::Error;
use crate::files::output::{Existing, write_file};

/// The file's text before and after.
type Edit = [String; 2];

#[derive(Default)]
pub struct Editor {
    done: Vec<Edit>,
    undone: Vec<Edit>,
}

impl Editor {
    pub fn save(&mut self, path: &Path, before: String, after: String) -> Result<(), Error> {
        replace(path, &before, &after)?;
        self.done.push([before, after]);
        self.undone.clear();
        Ok(())
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self, path: &Path) -> Result<(), Error> {
        reverse_last(path, &mut self.done, &mut self.undone)
    }

    pub fn redo(&mut self, path: &Path) -> Result<(), Error> {
        reverse_last(path, &mut self.undone, &mut self.done)
    }
}

fn reverse_last(path: &Path, from: &mut Vec<Edit>, to: &mut Vec<Edit>) -> Result<(), Error> {
    let Some([before, after]) = from.last() else {
        return Err(Error::new("there is no such edit", "drag a point in edit mode first"));
    };
    replace(path, after, before)?;
    to.extend(from.pop().map(|[before, after]| [after, before]));
    Ok(())
}

fn replace(path: &Path, expected: &str, new: &str) -> Result<(), Error> {
    let on_disk = std::fs::read_to_string(path).unwrap_or_default();
    let text = on_disk.strip_prefix('\u{feff}').unwrap_or(&on_disk);
    if text != expected {
        let message = format!("{} has been changed elsewhere, and was left as it is", path.display());
        return Err(Error::new(message, "make this edit in your editor, or drag again once the file has reloaded"));
    }
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(Error::new(format!("{} is read-only", path.display()), "make it writable, or edit a copy"));
    }
    let mark = &on_disk[..on_disk.len() - text.len()];
    write_file(path, Existing::Replace, |out| out.write_all([mark, new].concat().as_bytes()))
}
