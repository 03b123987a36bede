//! Where the body's mass and soles are now, and how fast they move.

use super::feet::Feet;
use super::support::{level, mean};
use crate::dynamics::Rig;
use crate::dynamics::equations::Equations;
use crate::geometry::Vec3;

/// Where the body is. Each pair is a position and a velocity.
#[derive(Clone, Debug)]
pub(super) struct Sensed {
    pub center: [Vec3; 2],
    pub corners: Vec<[Vec3; 2]>,
}

impl Sensed {
    pub fn new(feet: &Feet) -> Sensed {
        Sensed { center: Default::default(), corners: vec![Default::default(); feet.corners.len()] }
    }

    pub fn update(&mut self, rig: &Rig, feet: &Feet, equations: &Equations) {
        let (frames, velocities) = (&equations.pose.frames, &equations.newton_euler.velocities);
        let center = |bone: usize| (frames[bone] * rig.mechanics.masses[bone].center).coords;
        self.center = [rig.mean_over_mass(center), rig.mean_over_mass(|bone| velocities[bone].velocity(&center(bone)))];
        for ((own, (bone, _)), at) in self.corners.iter_mut().zip(&feet.corners).zip(feet.placed(frames)) {
            *own = [at, velocities[*bone].velocity(&at)];
        }
    }

    pub fn foot(&self, feet: &Feet, foot: usize) -> impl Iterator<Item = Vec3> + Clone {
        self.corners[feet.all[foot].clone()].iter().map(|corner| corner[0])
    }

    /// Of a foot's corners, seen from above.
    pub fn middle(&self, feet: &Feet, foot: usize) -> Vec3 {
        level(mean(self.foot(feet, foot)).unwrap_or_default())
    }
}
