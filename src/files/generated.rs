//! Writes a TOML file that a command has made, without losing one that a person wrote or edited.
//!
//! A generated file ends with a checksum of all before it. Only a file whose checksum still holds is replaced outright.

use std::path::{Path, PathBuf};

use super::output::{Existing, check_output, failure, write_file};
use crate::diagnostic::Error;

fn checksum_line(text: &str) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(text.as_bytes());
    format!("\n# Checksum {:08x}. If you edit this file, Sinew keeps a copy before it replaces it.\n", checksum.sum())
}

fn is_as_generated(bytes: &[u8]) -> bool {
    let Ok(text) = std::str::from_utf8(bytes) else { return false };
    text.rfind("\n# Checksum ").is_some_and(|start| text[start..] == checksum_line(&text[..start]))
}

/// Returns where an earlier file was kept, if it had to be.
pub(crate) fn write(path: &Path, text: &str) -> Result<Option<PathBuf>, Error> {
    check_output(path)?;
    let backup = if path.is_file() { back_up_if_edited(path)? } else { None };
    write_file(path, Existing::Replace, |out| write!(out, "{text}{}", checksum_line(text)))?;
    Ok(backup)
}

/// The copy is `NAME.bak`, or `NAME.2.bak` and so on where that is taken.
fn back_up_if_edited(path: &Path) -> Result<Option<PathBuf>, Error> {
    let bytes = std::fs::read(path).map_err(|cause| {
        failure(format!("cannot read {} to keep a copy of it: {cause}", path.display()), "choose another name")
    })?;
    if bytes.is_empty() || is_as_generated(&bytes) {
        return Ok(None);
    }
    let numbered = (2..).map(|number: u64| path.with_added_extension(format!("{number}.bak")));
    let mut names = [path.with_added_extension("bak")].into_iter().chain(numbered);
    let backup = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    write_file(&backup, Existing::Keep, |out| out.write_all(&bytes))?;
    Ok(Some(backup))
}
