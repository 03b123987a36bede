//! How a player carries a figure over the ground.

use super::Player;
use crate::geometry::{GroundPose, Vec3, clamp_finite};
use crate::spec::LARGEST_NUMBER;

/// How far a figure went in one frame: it moves by `translation`, and then turns by `turn`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RootMotion {
    /// Metres, in the figure's own axes at the start of the frame: +Z is ahead, and +X is its left. Y is 0, except where
    /// a loop ends higher or lower than it starts.
    pub translation: [f64; 3],
    /// Degrees about +Y, so a positive turn is to the left.
    pub turn: f64,
}

impl Player {
    /// What the last [`Player::advance`] did to the model's first free root.
    pub fn root_motion(&self) -> RootMotion {
        self.root_motion
    }

    /// How far the first free root has come from where it is written, in metres.
    pub fn position(&self) -> [f64; 3] {
        if self.roots.is_empty() { [0.0; 3] } else { self.root_pose(0, self.time()).shift.into() }
    }

    /// The degrees about +Y by which the first free root has turned, with no limit.
    pub fn heading(&self) -> f64 {
        if self.roots.is_empty() { 0.0 } else { self.root_pose(0, self.time()).heading.to_degrees() }
    }

    /// Where the first free root would be if it went steadily, with no sway: what a camera should follow.
    pub fn steady_position(&self) -> [f64; 3] {
        if self.roots.is_empty() {
            return [0.0; 3];
        }
        // Each sequence's steady position is taken as seen from the root, so that they can be faded.
        let mut from_root = Vec3::zeros();
        for (playing, time, weight) in self.blend_at(self.time()) {
            from_root =
                from_root.lerp(&playing.root_motion(0, time).inverse().point(&playing.steady_position()), weight);
        }
        self.root_pose(0, self.time()).point(&from_root).into()
    }

    /// Puts the first free root at a [`position`](Player::position) and a [`heading`](Player::heading), from which it carries on.
    /// Only a root whose joint is `free` can be turned.
    pub fn place(&mut self, position: [f64; 3], heading: f64) {
        let Some(root) = self.roots.first() else { return };
        let finite = |value| clamp_finite(value, LARGEST_NUMBER);
        let heading = if root.rotation.is_some() { finite(heading).to_radians() } else { 0.0 };
        let pose = GroundPose { shift: Vec3::from(position.map(finite)), heading };
        self.root_offsets[0] = GroundPose::between(self.current.root_motion(0, self.time()), pose);
        self.is_placed = true;
    }

    /// Shifts and turns its sequence as `other` does its own, if both have as many free roots.
    #[cfg(feature = "viewer")]
    pub(crate) fn copy_root_offsets(&mut self, other: &Player) {
        if self.root_offsets.len() == other.root_offsets.len() {
            self.root_offsets.clone_from(&other.root_offsets);
        }
    }

    /// Where a root is, at a time of the current sequence.
    pub(super) fn root_pose(&self, root: usize, time: f64) -> GroundPose {
        self.root_offsets[root] * self.current.root_motion(root, time)
    }

    /// Call it before the sequences' times move on by `seconds`.
    ///
    /// A fade mixes the sequences' steps, and not their positions. So a walk slows to a stop, and is never drawn back.
    pub(super) fn move_roots(&mut self, seconds: f64) {
        for root in 0..self.roots.len() {
            let mut step = GroundPose::default();
            for (index, playing) in self.fading_out.iter().chain([&self.current]).enumerate() {
                let own_step = playing.root_motion(root, playing.time).inverse()
                    * playing.root_motion(root, playing.time + seconds);
                step = step.lerp(own_step, if index == 0 { 1.0 } else { playing.mean_weight(seconds) });
            }
            if self.is_fading() {
                let arrival = self.root_pose(root, self.time()) * step;
                self.root_offsets[root] =
                    GroundPose::between(self.current.root_motion(root, self.time() + seconds), arrival);
            }
            if root == 0 {
                self.root_motion = RootMotion { translation: step.shift.into(), turn: step.heading.to_degrees() };
            }
        }
    }
}
