//! Whether the skin is shown, and that skin. It is made only once it is needed.

use crate::diagnostic::Error;
use crate::model::Model;
use crate::scene::{Show, Skin};

#[derive(Default)]
pub(in crate::viewer) struct Showing {
    /// With none, the model's file decides.
    pub chosen: Option<Show>,
    /// With the revision of the model that it was made for.
    skin: Option<(Skin, u64)>,
    /// The revision whose skin could not be made.
    failed: Option<u64>,
    revision: u64,
}

impl Showing {
    /// Makes the skin if that is wanted and out of date. A failure is returned once.
    pub fn prepare(&mut self, model: &Model, revision: u64) -> Result<(), Error> {
        self.revision = revision;
        let is_wanted = self.chosen.unwrap_or(Show::usual(model)).has_skin();
        if is_wanted && self.current().is_none() && self.failed != Some(revision) {
            let skin = Skin::reusing(model, self.skin.as_ref().map(|(old, _)| old))
                .inspect_err(|_| self.failed = Some(revision))?;
            self.skin = Some((skin, revision));
        }
        Ok(())
    }

    fn current(&self) -> Option<&Skin> {
        self.skin.as_ref().filter(|(_, revision)| *revision == self.revision).map(|(skin, _)| skin)
    }

    /// The muscles stand in for a skin that is not there.
    pub fn now(&self, model: &Model) -> (Show, Option<&Skin>) {
        match self.chosen.unwrap_or(Show::usual(model)) {
            show if show.has_skin() => self.current().map_or((Show::Muscles, None), |skin| (show, Some(skin))),
            show => (show, None),
        }
    }
}
