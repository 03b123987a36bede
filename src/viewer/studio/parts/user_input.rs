//! All that the user does to the pose, on top of what is playing.

use super::performer::Performer;
use super::posing::Posing;
use super::{Playhead, Spin};
use crate::model::Model;
use crate::state::State;

#[derive(Default)]
pub struct UserInput {
    pub performer: Performer,
    pub posing: Posing,
    pub spin: Option<Spin>,
    /// Radians. Where the free camera stands, for a spun hinge to turn back to.
    pub camera_yaw: f64,
}

impl UserInput {
    /// Returns whether anything is still on the move.
    pub fn advance(&mut self, model: &Model, seconds: f64) -> bool {
        let spins = self.spin.as_mut().is_some_and(|spin| spin.advance(seconds, self.camera_yaw));
        self.performer.advance(model, seconds) || spins || self.posing.is_pulling()
    }

    /// `state` holds what is playing.
    pub fn apply(&mut self, model: &Model, playhead: &Playhead, state: &mut State) {
        self.apply_pointer(model, playhead, state);
        self.performer.apply(model, state);
    }

    /// As [`UserInput::apply`], without the keys and the sliders.
    pub fn apply_pointer(&mut self, model: &Model, playhead: &Playhead, state: &mut State) {
        if let Some(posed) = self.posing.contractions(playhead.position()) {
            state.inputs.contractions.copy_from_slice(posed);
        }
        if let Some(spin) = &self.spin {
            spin.apply(model, state);
        }
    }
}
