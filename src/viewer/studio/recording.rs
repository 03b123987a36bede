//! From pressing Record to a saved sequence.

use std::path::{Path, PathBuf};

use super::Studio;
use super::take::{TICK, Take};
use crate::diagnostic::{Error, is_same_file};
use crate::export::output::{Existing, unused_path, write_file};
use crate::spec::text::relative_path;

pub enum Recording {
    Off,
    /// `owed` is the time that has passed since the last tick.
    Running {
        take: Box<Take>,
        owed: f64,
    },
    /// Waiting to be saved or discarded. `path` is as the user has typed it.
    Finished {
        take: Performance,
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
    pub fn is_running(&self) -> bool {
        matches!(self, Recording::Running { .. })
    }
}

impl Studio {
    /// Does nothing while a finished take waits, so that it cannot be lost by a slip.
    pub fn toggle_recording(&mut self) {
        match self.recording {
            Recording::Off => {
                let mut take = Box::new(Take::new(self.model()));
                self.play_sequence();
                take.sample(&self.performer, &mut self.state);
                self.recording = Recording::Running { take, owed: 0.0 };
            }
            _ => self.stop_recording(),
        }
    }

    pub(super) fn stop_recording(&mut self) {
        self.recording = match std::mem::replace(&mut self.recording, Recording::Off) {
            Recording::Running { take, .. } => self.finished(Performance::Recorded(take), "take"),
            other => other,
        };
    }

    pub(super) fn finished(&self, take: Performance, stem: &str) -> Recording {
        let folder = self.origin.files.last().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        Recording::Finished { take, path: unused_path(folder, stem, "toml").display().to_string() }
    }

    /// Time passes in whole ticks, so that a take is the same at any frame rate.
    pub(super) fn record_for(&mut self, seconds: f64) -> bool {
        if let Recording::Running { mut take, mut owed } = std::mem::replace(&mut self.recording, Recording::Off) {
            owed += seconds;
            while owed >= TICK && !take.is_full() {
                owed -= TICK;
                self.let_time_pass(TICK);
                self.play_sequence();
                take.sample(&self.performer, &mut self.state);
            }
            let is_full = take.is_full();
            self.recording = Recording::Running { take, owed };
            if is_full {
                self.stop_recording();
            }
        }
        true
    }

    /// Writes the finished take. If that fails, the take still waits.
    pub fn save_take(&mut self, existing: Existing) -> Result<String, Error> {
        let Recording::Finished { take, path } = &self.recording else { return Ok(String::new()) };
        let path = take_path(path);
        if self.project.skeleton_path.as_ref().is_some_and(|skeleton| is_same_file(skeleton, &path)) {
            return Err(Error::new("that is the skeleton's own file", "choose another name for the take"));
        }
        let skeleton = self.project.skeleton_path.as_ref().map(|skeleton| relative_path(skeleton, &path));
        let text = match take {
            Performance::Recorded(take) => take.to_toml(skeleton.as_deref()),
            Performance::Keyed { .. } => self.key_poses.to_toml(self.model(), skeleton.as_deref(), 0.0),
        };
        write_file(&path, existing, |out| out.write_all(text.as_bytes()))?;
        self.key_poses.is_unsaved &= matches!(take, Performance::Recorded(_));
        self.recording = Recording::Off;
        Ok(format!("Saved the take as {}", path.display()))
    }
}
