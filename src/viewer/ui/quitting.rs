//! Keeps a quit from throwing away a take or stored poses.

use std::time::Instant;

use super::FAILURE_TIME;
use crate::diagnostic::Error;
use crate::viewer::studio::{Recording, Studio};

#[derive(Default)]
pub(super) struct QuitGuard {
    /// When the user was last told of unsaved poses, and the revision of the sequences then.
    warned: Option<(Instant, u64)>,
}

impl QuitGuard {
    /// Whether nothing would be lost that the user has not just been told of. Otherwise it tells them.
    pub fn allows(&mut self, studio: &mut Studio) -> bool {
        if !matches!(studio.recording, Recording::Off) {
            studio.recording.stop(studio.origin.folder());
            studio.tell(Err(Error::new("there is a take", "save or discard it first")));
            return false;
        }
        // A warning counts only while it is on the screen, and only for the poses that there were then.
        let has_warned = self
            .warned
            .is_some_and(|(at, revision)| at.elapsed() < FAILURE_TIME && revision == studio.sequence_revision);
        if !studio.key_poses.is_unsaved || has_warned {
            return true;
        }
        self.warned = Some((Instant::now(), studio.sequence_revision));
        studio.tell(Err(Error::new(
            "the poses are not saved",
            "Ctrl+Shift+K saves them, and quitting again now discards them",
        )));
        false
    }
}
