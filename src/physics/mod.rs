//! Ropes, props and soft bodies: position-based dynamics with compliance (XPBD), in small substeps.
//!
//! Pulls go one way: the skeleton moves soft bodies, both move props, and all three move ropes. A prop
//! hangs from a rope's length as one constraint, so no load can stretch the links or make them tremble.

mod boxes;
mod catenary;
mod chain;
mod contacts;
mod obstacles;
mod props;
mod rigid;
mod rope;
mod soft;
mod timeline;
mod world;

use std::collections::BTreeMap;

use crate::diagnostic::Error;
use crate::geometry::Vec3;
use crate::model::{Model, Things};
use crate::sequence::{Sequence, play};
pub(crate) use props::Grab;
pub(crate) use timeline::{Particles, Script, Timeline, check_time, step_after};
pub(crate) use world::World;

pub(crate) const STEPS_PER_SECOND: f64 = 120.0;
pub(crate) const STEP: f64 = 1.0 / STEPS_PER_SECOND;

/// A model's ropes, props and soft bodies, as a sequence moves them.
///
/// They start settled. The same time always gives the same bits, in whatever order times are asked for.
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

    /// By name, each thing's world positions after `time` seconds: a rope's points from `from` to `to`, a
    /// prop's eight corners, or a soft body's nodes. A time past an hour is an error.
    pub fn particles(&mut self, time: f64) -> Result<BTreeMap<&'a str, Vec<[f64; 3]>>, Error> {
        check_time(self.model, time)?;
        let posing = |time, state: &mut _| play(self.sequence, time, state);
        let particles =
            self.timeline.particles(&Script { model: self.model, sequence: self.sequence, posing: &posing }, time);
        Ok(particles.named(self.model).collect())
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

/// What every substep of one step shares.
struct Substep {
    count: usize,
    seconds: f64,
    /// The displacement that gravity adds in one substep.
    fall: Vec3,
    /// The part of a velocity that one substep keeps.
    kept: f64,
}

impl Substep {
    fn new(things: &Things) -> Self {
        let seconds = STEP / things.substeps as f64;
        Substep {
            count: things.substeps,
            seconds,
            fall: things.gravity * seconds * seconds,
            kept: (1.0 - things.damping).powf(60.0 * seconds),
        }
    }

    /// How far through the step each substep ends.
    fn parts(&self) -> impl Iterator<Item = f64> {
        (1..=self.count).map(|done| done as f64 / self.count as f64)
    }

    /// Moves points on by their velocities and by gravity, as if nothing held them.
    fn predict(&self, points: &mut [Vec3], velocities: &[Vec3]) {
        for (point, velocity) in points.iter_mut().zip(velocities) {
            *point += velocity * (self.kept * self.seconds) + self.fall;
        }
    }

    fn take_velocities(&self, velocities: &mut [Vec3], points: &[Vec3], before: &[Vec3]) {
        for ((velocity, point), before) in velocities.iter_mut().zip(points).zip(before) {
            *velocity = (point - before) / self.seconds;
        }
    }
}

fn top_speed(velocities: &[Vec3]) -> f64 {
    velocities.iter().map(|velocity| velocity.norm_squared()).fold(0.0, f64::max).sqrt()
}

/// Tells a jump from a movement, by a point's moves in one step and in the step before.
///
/// `size` is that of the thing that hangs from it. No smooth motion quadruples its speed in a step.
fn is_jump(moved: f64, moved_before: f64, size: f64) -> bool {
    moved > size || moved > 4.0 * moved_before + 0.04 * size
}
