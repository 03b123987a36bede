//! The files that something was loaded from, so that a pickle can load it again anywhere.

use std::collections::BTreeMap;
use std::path::PathBuf;

use sinew::Files;

pub type Sources = BTreeMap<PathBuf, Vec<u8>>;

/// `load` reads from `given`, or with none from the disk. Returns what it made, and what it read.
pub fn keeping<T>(
    given: Option<Sources>,
    load: impl FnOnce(&mut Files) -> Result<T, sinew::Error>,
) -> Result<(T, Sources), sinew::Error> {
    let mut files = if given.is_some() { Files::in_memory() } else { Files::on_disk() };
    given.iter().flatten().for_each(|(path, bytes)| files.insert(path, bytes));
    let loaded = load(&mut files)?;
    let from_disk =
        || files.paths_read().filter_map(|path| Some((path.to_owned(), std::fs::read(path).ok()?))).collect();
    Ok((loaded, given.unwrap_or_else(from_disk)))
}
