//! `sinew new`: a starter skeleton and sequence.

use std::path::Path;

use super::terminal;
use crate::diagnostic::Error;
use crate::export::output::{Existing, already_exists, write_file};

const SKELETON: &str = include_str!("starter/skeleton.toml");
const SEQUENCE: &str = include_str!("starter/sequence.toml");
/// How the starter sequence names the starter skeleton.
const SKELETON_NAME: &str = "\"skeleton.toml\"";

pub(super) fn run(name: &Path) -> Result<(), Error> {
    let file_name = name.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let stem = file_name.strip_suffix(".toml").unwrap_or(file_name);
    if stem.is_empty() || stem.contains('\\') {
        return Err(Error::new(format!("`{}` cannot name a file", name.display()), "give a name such as `arm`"));
    }
    let skeleton_name = format!("{stem}.toml");
    let (skeleton, sequence) =
        (name.with_file_name(&skeleton_name), name.with_file_name(format!("{stem}_motion.toml")));
    // Both are checked first, so that a refusal leaves nothing behind.
    if let Some(taken) = [&skeleton, &sequence].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(already_exists(taken));
    }
    let sequence_text = SEQUENCE.replace(SKELETON_NAME, &toml::Value::from(skeleton_name).to_string());
    for (path, text) in [(&skeleton, SKELETON), (&sequence, &sequence_text)] {
        write_file(path, Existing::Keep, |out| out.write_all(text.as_bytes()))?;
    }
    terminal::print(&format!("{}\n{}\n", skeleton.display(), sequence.display()))?;
    terminal::note(&format!("Watch them with `sinew view {}`, and edit either while it runs.", sequence.display()));
    Ok(())
}
