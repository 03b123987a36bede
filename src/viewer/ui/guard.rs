//! Keeps a quit, or the opening of another file, from throwing away unsaved work.

use web_time::Instant;

use super::FAILURE_TIME;
use crate::diagnostic::Error;
use crate::viewer::studio::{Recording, Studio};

#[derive(Default)]
pub(super) struct Guard {
    /// When the user was last warned, and the revision of the sequences then.
    warned: Option<(Instant, u64)>,
}

impl Guard {
    /// Whether nothing would be lost that the user has not just been told of. Otherwise it tells them.
    pub fn allows(&mut self, studio: &mut Studio) -> bool {
        let Some([what, remedy]) = studio.unsaved_work() else { return true };
        if !matches!(studio.recording, Recording::Off) {
            studio.recording.stop(studio.origin.folder());
            studio.tell(Err(Error::new(what, remedy)));
            return false;
        }
        // A warning counts only while it is on the screen, and only for the work that there was then.
        if self.warned.is_some_and(|(at, revision)| at.elapsed() < FAILURE_TIME && revision == studio.sequence_revision)
        {
            return true;
        }
        self.warned = Some((Instant::now(), studio.sequence_revision));
        studio.tell(Err(Error::new(what, format!("{remedy}, or ask again now to go on without it"))));
        false
    }
}
