//! Secondary motion: ropes, props and soft bodies, together called objects, which follow the skeleton.
//!
//! The method is position-based dynamics with compliance (XPBD), in small substeps.
//!
//! Pulls go one way: the skeleton moves soft bodies, both move props, and all three move ropes. A prop
//! hangs from a rope's length as one constraint, so no load can stretch the links or make them tremble.

mod boxes;
mod catenary;
mod chain;
mod contacts;
mod objects;
mod obstacles;
mod particles;
mod props;
mod rigid;
mod rope;
mod soft;
mod world;

use crate::geometry::Vec3;
pub use objects::ObjectId;
pub(crate) use objects::{
    Anchor, Capsule, Embedding, Node, Prop, Rope, SecondaryMotion, SoftBody, Spring, SpringKind, cell_edges,
};
pub use particles::Particles;
#[cfg(feature = "viewer")]
pub(crate) use props::Grab;
pub(crate) use world::{Event, World};

pub(crate) const STEPS_PER_SECOND: f64 = 120.0;
pub(crate) const STEP: f64 = 1.0 / STEPS_PER_SECOND;

/// What every substep of one step shares.
struct Substep {
    count: usize,
    seconds: f64,
    /// The displacement that gravity adds in one substep.
    fall: Vec3,
    /// The part of a velocity that one substep keeps.
    kept: f64,
    /// Only the rest is wanted, and not the way there.
    is_settling: bool,
}

impl Substep {
    fn new(secondary: &SecondaryMotion, is_settling: bool) -> Self {
        let seconds = STEP / secondary.substeps as f64;
        Substep {
            count: secondary.substeps,
            seconds,
            fall: secondary.gravity * seconds * seconds,
            kept: (1.0 - secondary.damping).powf(60.0 * seconds),
            is_settling,
        }
    }

    /// How far through the step each substep ends.
    fn fractions(&self) -> impl Iterator<Item = f64> {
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
/// `size` is that of the object that hangs from it. No smooth motion quadruples its speed in a step.
fn is_jump(moved: f64, moved_before: f64, size: f64) -> bool {
    /// Metres a second: faster than any hand or foot.
    const FASTEST: f64 = 120.0;
    moved > size.max(FASTEST * STEP) || moved > 4.0 * moved_before + 0.04 * size
}
