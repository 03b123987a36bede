//! Runs secondary motion under a model's poses.

mod live;
mod timeline;

use std::collections::BTreeMap;

use crate::diagnostic::Error;
use crate::model::Model;
use crate::secondary::Particles;
use crate::sequence::{Script, Sequence, play};
pub use live::LiveSimulation;
pub(crate) use timeline::{Timeline, check_time};
#[cfg(feature = "viewer")]
pub(crate) use timeline::{apply_events, begin_step, step_after};

/// A model's ropes, props and soft bodies, as a sequence moves them.
///
/// They start settled. The same time always gives the same bits, in whatever order times are asked for. To follow
/// poses that are not known in advance, use a [`LiveSimulation`].
pub struct Simulation<'a> {
    model: &'a Model,
    sequence: Option<&'a Sequence>,
    timeline: Timeline,
}

impl<'a> Simulation<'a> {
    /// With no sequence, the skeleton stays at rest.
    pub fn new(model: &'a Model, sequence: Option<&'a Sequence>) -> Self {
        Simulation { model, sequence, timeline: Timeline::default() }
    }

    /// By name, each object's world positions after `time` seconds: a rope's points from `from` to `to`, a
    /// prop's eight corners, or a soft body's nodes. A time past an hour is an error.
    pub fn particles(&mut self, time: f64) -> Result<BTreeMap<&'a str, Vec<[f64; 3]>>, Error> {
        let particles = self.at(time)?;
        Ok(self.model.objects().map(|(id, name)| (name, particles.points(id))).collect())
    }

    /// As [`Simulation::particles`], in the form that a [`Scene`](crate::Scene) takes.
    pub fn at(&mut self, time: f64) -> Result<Particles, Error> {
        check_time(self.model, time)?;
        let posing = |time, state: &mut _| play(self.sequence, time, state);
        Ok(self.timeline.particles(&Script { model: self.model, sequence: self.sequence, posing: &posing }, time))
    }
}

impl std::fmt::Debug for Simulation<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation")
            .field("model", self.model)
            .field("sequence", &self.sequence)
            .finish_non_exhaustive()
    }
}
