//! The projects that were opened last, kept from one run to the next.

use std::path::{Path, PathBuf};

use super::studio::Origin;
use crate::files::output::{Existing, write_file};

const MOST: usize = 10;

/// Where the system has programs keep such things. On Linux, that is `~/.local/state/sinew`.
pub(super) fn state_folder() -> PathBuf {
    if crate::files::IS_IN_BROWSER {
        return PathBuf::new();
    }
    let folders = directories::ProjectDirs::from("", "", "sinew");
    folders.map_or_else(
        || std::env::temp_dir().join("sinew"),
        |own| own.state_dir().unwrap_or(own.data_local_dir()).to_owned(),
    )
}

#[derive(Default)]
pub(super) struct Recent {
    file: PathBuf,
    /// The files of each, with the latest first.
    pub projects: Vec<Vec<PathBuf>>,
}

impl Recent {
    pub fn read(folder: &Path) -> Recent {
        let file = folder.join("recent.json");
        let projects = std::fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Recent { file, projects: projects.unwrap_or_default() }
    }

    /// The list is a convenience, so a failure to keep it is not worth a message.
    pub fn add(&mut self, origin: &Origin) {
        let on_disk = origin.paths.iter().filter(|path| !origin.is_draft(path));
        let paths: Vec<PathBuf> = on_disk.filter_map(|path| std::path::absolute(path).ok()).collect();
        let Some(folder) = self.file.parent().filter(|_| !paths.is_empty() && self.projects.first() != Some(&paths))
        else {
            return;
        };
        let _ = std::fs::create_dir_all(folder);
        // Another window may have added to it.
        let others = Recent::read(folder).projects.into_iter().filter(|other| *other != paths);
        self.projects = [paths.clone()].into_iter().chain(others).take(MOST).collect();
        let _ = write_file(&self.file, Existing::Replace, |out| Ok(serde_json::to_writer_pretty(out, &self.projects)?));
    }
}
