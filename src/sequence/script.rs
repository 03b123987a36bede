//! A motion as loads, dynamics and secondary motion read it.

use super::Sequence;
use crate::model::Model;
use crate::state::State;

/// What moves a skeleton: a sequence or the rest pose, and perhaps more on top of that.
#[derive(Clone, Copy)]
pub(crate) struct Script<'a> {
    pub model: &'a Model,
    /// For its events and its timing.
    pub sequence: Option<&'a Sequence>,
    /// Fills a state for a time.
    pub posing: &'a dyn Fn(f64, &mut State),
}
