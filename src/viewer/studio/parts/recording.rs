//! From pressing Record to a performance that waits to be saved.

use std::path::{Path, PathBuf};

use super::Take;
use crate::files::output::unused_path;

pub enum Recording {
    Off,
    /// `owed` is the time that has passed since the last tick.
    Running {
        take: Box<Take>,
        owed: f64,
    },
    /// Waiting to be saved or discarded. `path` is as the user has typed it.
    Finished {
        performance: Performance,
        path: String,
    },
}

pub enum Performance {
    Recorded(Box<Take>),
    /// The poses on the timeline.
    Keyed {
        duration: f64,
    },
}

impl Performance {
    pub fn duration(&self) -> f64 {
        match self {
            Performance::Recorded(take) => take.duration(),
            Performance::Keyed { duration } => *duration,
        }
    }
}

/// The file for a name as it was typed.
pub fn take_path(typed: &str) -> PathBuf {
    if typed.ends_with(".toml") { typed.into() } else { format!("{typed}.toml").into() }
}

impl Recording {
    /// It offers the next free name in `folder`.
    pub fn finished(performance: Performance, folder: &Path) -> Recording {
        let stem = if matches!(performance, Performance::Recorded(_)) { "take" } else { "poses" };
        Recording::Finished { performance, path: unused_path(folder, stem, "toml").display().to_string() }
    }

    pub fn is_running(&self) -> bool {
        matches!(self, Recording::Running { .. })
    }

    /// If it is running, the take then waits to be saved in `folder`.
    pub fn stop(&mut self, folder: &Path) {
        *self = match std::mem::replace(self, Recording::Off) {
            Recording::Running { take, .. } => Recording::finished(Performance::Recorded(take), folder),
            other => other,
        };
    }

    pub fn take(&self) -> Option<&Take> {
        match self {
            Recording::Running { take, .. } | Recording::Finished { performance: Performance::Recorded(take), .. } => {
                Some(take)
            }
            _ => None,
        }
    }

    pub fn take_mut(&mut self) -> Option<&mut Take> {
        match self {
            Recording::Running { take, .. } | Recording::Finished { performance: Performance::Recorded(take), .. } => {
                Some(take)
            }
            _ => None,
        }
    }
}
