//! Whether the skin is shown, and that skin. It is made only once it is needed.

use crate::model::Model;
use crate::scene::{Show, Skin};

#[derive(Default)]
pub(in crate::viewer) struct Showing {
    /// With none, the model's file decides.
    chosen: Option<Show>,
    /// With the revision of the model that it was made for.
    pub skin: Option<(Skin, u64)>,
    /// The last revision that a skin was asked for. If that failed or was cancelled, it is not tried again unasked.
    asked_for: Option<u64>,
}

impl Showing {
    pub fn choose(&mut self, show: Option<Show>) {
        (self.chosen, self.asked_for) = (show, None);
    }

    fn wanted(&self, model: &Model) -> Show {
        self.chosen.unwrap_or(Show::usual(model))
    }

    /// A skin that has been switched on is exported too. One of the model's own is exported even while it is hidden.
    pub fn for_export(&self, model: &Model) -> Show {
        self.chosen.filter(|show| show.has_skin()).unwrap_or(Show::usual(model))
    }

    /// Whether a skin should be made now. It says so once for each revision.
    pub fn needs_skin(&mut self, model: &Model, revision: u64) -> bool {
        let is_missing = self.wanted(model).has_skin() && self.current(revision).is_none();
        is_missing && self.asked_for.replace(revision) != Some(revision)
    }

    fn current(&self, revision: u64) -> Option<&Skin> {
        self.skin.as_ref().filter(|(_, own)| *own == revision).map(|(skin, _)| skin)
    }

    /// The muscles stand in for a skin that is not there.
    pub fn now(&self, model: &Model, revision: u64) -> (Show, Option<&Skin>) {
        match self.wanted(model) {
            show if show.has_skin() => self.current(revision).map_or((Show::Muscles, None), |skin| (show, Some(skin))),
            show => (show, None),
        }
    }
}
