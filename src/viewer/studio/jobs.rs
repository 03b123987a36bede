//! The work that runs off the drawing thread.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Studio;
use super::parts::{Job, Purpose};
use crate::diagnostic::{Diagnostic, Error};
use crate::files::output::unused_paths;
use crate::scene::Skin;
use crate::viewer::film::Progress;

/// A skin that needs no growing is ready within this, and then shows with no flash of the muscles.
const QUICK_SKIN: Duration = Duration::from_millis(50);
/// For a cancelled job to remove what it had half written.
const TIME_TO_STOP: Duration = Duration::from_secs(20);

/// What a job leaves for the drawing thread to do.
pub type Finish = Box<dyn FnOnce(&mut Studio) + Send>;

fn title_for(path: &Path) -> String {
    format!("Saving {}", path.file_name().unwrap_or_default().display())
}

impl Studio {
    pub(super) fn start_job<T: Send + 'static>(
        &mut self,
        (purpose, title): (Purpose, String),
        work: impl FnOnce(Progress<'_>) -> Result<T, Error> + Send + 'static,
        finish: impl FnOnce(&mut Studio, T) + Send + 'static,
    ) {
        self.jobs.retain(|job| job.purpose != purpose || purpose == Purpose::Saving);
        self.jobs.push(Job::start(purpose, title, move |progress| {
            let result = work(progress)?;
            Ok(Box::new(move |studio: &mut Studio| finish(studio, result)) as Finish)
        }));
    }

    /// `write` makes the file at `path`.
    pub fn start_saving(
        &mut self,
        path: &Path,
        write: impl FnOnce(Progress<'_>) -> Result<(), Error> + Send + 'static,
    ) {
        self.start_saving_with_warning(path, None, write);
    }

    /// The notice that the file is saved then ends with the `warning`'s message.
    pub(super) fn start_saving_with_warning(
        &mut self,
        path: &Path,
        warning: Option<Diagnostic>,
        write: impl FnOnce(Progress<'_>) -> Result<(), Error> + Send + 'static,
    ) {
        let notice = match warning {
            Some(warning) => format!("Saved {}, but {}", path.display(), warning.message()),
            None => format!("Saved {}", path.display()),
        };
        self.start_job((Purpose::Saving, title_for(path)), write, move |studio, ()| studio.tell(Ok(notice)));
    }

    /// `stem_1.extension` in the current folder, or the first such name that no file has and no job is about to take.
    pub fn unused_path(&self, stem: &str, extension: &str) -> PathBuf {
        let is_free = |path: &PathBuf| self.jobs.iter().all(|job| job.title != title_for(path));
        unused_paths(Path::new(""), stem, extension).find(is_free).unwrap_or_default()
    }

    pub fn is_working_on(&self, purpose: Purpose) -> bool {
        self.jobs.iter().any(|job| job.purpose == purpose)
    }

    /// It waits so long for each job.
    pub fn finish_jobs(&mut self, patience: Duration) {
        let mut outcomes = Vec::new();
        self.jobs.retain(|job| job.wait(patience).map(|outcome| outcomes.push(outcome)).is_none());
        for outcome in outcomes {
            match outcome {
                Ok(finish) => finish(self),
                Err(error) => self.tell(Err(error)),
            }
        }
    }

    /// Before the program ends.
    pub fn stop_jobs(&mut self) {
        for job in self.jobs.drain(..).filter(|job| job.purpose == Purpose::Saving) {
            job.cancel();
            job.wait(TIME_TO_STOP);
        }
    }

    pub(super) fn prepare_skin(&mut self) {
        if self.is_working_on(Purpose::Skin) || !self.showing.needs_skin(&self.project.model, self.revision) {
            return;
        }
        let (model, old, revision) = (self.model().clone(), self.showing.skin.clone(), self.revision);
        self.start_job(
            (Purpose::Skin, "Making the skin".to_owned()),
            move |_| Skin::reusing(&model, old.as_ref().map(|(skin, _)| skin)),
            move |studio, skin| studio.showing.skin = Some((skin, revision)),
        );
        self.finish_jobs(QUICK_SKIN);
    }
}
