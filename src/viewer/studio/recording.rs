//! From pressing Record to a saved sequence.

use std::path::{Path, PathBuf};

use super::Studio;
use super::take::{TICK, Take};
use crate::diagnostic::{Error, is_same_file};
use crate::export::output::{Existing, unused_path, write_file};

pub enum Recording {
    Off,
    /// `owed` is the time that has passed since the last tick.
    Running {
        take: Take,
        owed: f64,
    },
    /// Waiting to be saved or discarded. `path` is as the user has typed it.
    Finished {
        take: Take,
        path: String,
    },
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
                let mut take = Take::new(self.model());
                self.play_sequence();
                take.sample(&self.performer, &mut self.state);
                self.recording = Recording::Running { take, owed: 0.0 };
            }
            _ => self.stop_recording(),
        }
    }

    pub(super) fn stop_recording(&mut self) {
        self.recording = match std::mem::replace(&mut self.recording, Recording::Off) {
            Recording::Running { take, .. } => {
                let folder = self.origin.files.last().and_then(|file| file.parent()).unwrap_or(Path::new(""));
                Recording::Finished { take, path: unused_path(folder, "take", "toml").display().to_string() }
            }
            other => other,
        };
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
        let skeleton = self.project.skeleton_path.as_ref().and_then(|skeleton| {
            let (skeleton, folder) =
                (skeleton.canonicalize().ok()?, std::path::absolute(&path).ok()?.parent()?.canonicalize().ok()?);
            let relative = pathdiff::diff_paths(&skeleton, folder).unwrap_or(skeleton);
            Some(relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
        });
        let text = take.to_toml(skeleton.as_deref())?;
        write_file(&path, existing, |out| out.write_all(text.as_bytes()))?;
        self.recording = Recording::Off;
        Ok(format!("Saved the take as {}", path.display()))
    }
}
