//! Long work on a thread of its own, which tells its progress and can be cancelled. In a browser it is done at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use crate::diagnostic::Error;
use crate::files::IS_IN_BROWSER;
use crate::viewer::film::Progress;

/// Of each kind but the last, one runs at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Opening,
    Skin,
    Plot,
    Saving,
}

/// Dropping it cancels it: the work stops when it next tells its progress, and writes no file after that.
pub struct Job<T> {
    pub purpose: Purpose,
    pub title: String,
    shared: Arc<Shared>,
    outcome: Receiver<Result<T, Error>>,
}

#[derive(Default)]
struct Shared {
    thousandths_done: AtomicU32,
    is_cancelled: AtomicBool,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(
        purpose: Purpose,
        title: String,
        work: impl FnOnce(Progress<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Job<T> {
        let (shared, (sender, outcome)) = (Arc::<Shared>::default(), channel());
        let own = shared.clone();
        let run = move || {
            let progress = |done: usize, count: usize| {
                own.thousandths_done.store((1000 * done / count.max(1)) as u32, Ordering::Relaxed);
                if own.is_cancelled.load(Ordering::Relaxed) { Err(Error::new("it was cancelled", "")) } else { Ok(()) }
            };
            // Nobody listens to a job that was cancelled.
            let _ = sender.send(work(&progress));
        };
        if IS_IN_BROWSER {
            run()
        } else {
            drop(std::thread::spawn(run))
        }
        Job { purpose, title, shared, outcome }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.shared.thousandths_done.load(Ordering::Relaxed) as f32 / 1000.0
    }

    /// `None` if it is still at work after that long.
    pub fn wait(&self, patience: Duration) -> Option<Result<T, Error>> {
        // In a browser the job is already done, and there is no clock for a timeout.
        match if IS_IN_BROWSER { self.outcome.recv().map_err(Into::into) } else { self.outcome.recv_timeout(patience) }
        {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(Error::new(format!("{} failed", self.title), "please report this")))
            }
        }
    }

    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}
