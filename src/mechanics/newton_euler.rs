//! Inverse dynamics: the moments that a motion needs, by the recursive Newton-Euler algorithm.
//!
//! Twists and wrenches are all taken about the world's origin, so they add up along a chain with no transform.

use super::{MassProperties, Mechanics};
use crate::geometry::{Placement, Vec3};
use crate::kinematics::{Bone, BoneId, CoordinateId, KinematicState, Skeleton, Twist, Wrench};

/// Radians or metres, of the fastest coordinate. A central difference over it is good to about ten digits.
const NUDGE: f64 = 1e-5;

/// A pose with its rates. Those of a coordinate that follows another are not read.
#[derive(Clone, Copy)]
pub(crate) struct Movement<'a> {
    pub pose: &'a KinematicState,
    pub twists: &'a [Twist],
    pub speeds: &'a [f64],
    pub accelerations: &'a [f64],
}

/// The room that the algorithm needs.
#[derive(Clone, Debug)]
pub(crate) struct NewtonEuler {
    /// For each bone, the outside forces on it. Fill them in before each call of [`NewtonEuler::moments`].
    pub applied: Vec<Wrench>,
    /// Each bone's, as of that call, as the next are.
    pub velocities: Vec<Twist>,
    pub accelerations: Vec<Twist>,
    needed: Vec<Wrench>,
    /// For each bone, [`Bone::has_plain_axes`].
    are_plain: Vec<bool>,
    /// The coordinates a moment later and a moment earlier.
    nudged: [Vec<f64>; 2],
    /// One over the seconds between those, or 0 at a standstill.
    per_second: f64,
    nudged_twists: Vec<Twist>,
}

impl NewtonEuler {
    pub fn new(skeleton: &Skeleton) -> NewtonEuler {
        let (bones, twists) = (skeleton.bones.len(), skeleton.twist_coordinates.len());
        NewtonEuler {
            applied: vec![Wrench::default(); bones],
            velocities: vec![Twist::default(); bones],
            accelerations: vec![Twist::default(); bones],
            needed: vec![Wrench::default(); bones],
            are_plain: skeleton.bones.iter().map(Bone::has_plain_axes).collect(),
            nudged: [vec![0.0; skeleton.coordinates.len()], vec![0.0; skeleton.coordinates.len()]],
            per_second: 0.0,
            nudged_twists: vec![Twist::default(); twists],
        }
    }

    /// Fills in what each coordinate needs, in N m or N. One that follows another passes its need on to that one.
    pub fn moments(
        &mut self,
        skeleton: &Skeleton,
        mechanics: &Mechanics,
        gravity: &Vec3,
        movement: Movement<'_>,
        moments: &mut [f64],
    ) {
        self.nudge(movement);
        self.move_outwards(skeleton, mechanics, movement);
        for (index, (body, placement)) in mechanics.masses.iter().zip(&movement.pose.placements).enumerate() {
            let inertial = match body.is_empty() {
                true => Wrench::default(),
                false => inertial_wrench(body, placement, &self.velocities[index], &self.accelerations[index], gravity),
            };
            self.needed[index] = inertial - self.applied[index];
        }

        moments.fill(0.0);
        for (index, bone) in skeleton.bones.iter().enumerate().rev() {
            let needed = self.needed[index];
            for twist in bone.twists.clone() {
                moments[skeleton.twist_coordinates[twist].0] += needed.power(&movement.twists[twist]);
            }
            if let Some(BoneId(parent)) = bone.parent {
                self.needed[parent] += needed;
            }
        }
        self.add_resistances(skeleton, mechanics, movement, moments);
    }

    fn nudge(&mut self, Movement { pose, speeds, .. }: Movement<'_>) {
        let fastest = speeds.iter().fold(0.0, |fastest, speed| speed.abs().max(fastest));
        let seconds = if fastest < 1e-12 { 0.0 } else { NUDGE / fastest };
        self.per_second = if seconds > 0.0 { 0.5 / seconds } else { 0.0 };
        for (nudged, seconds) in self.nudged.iter_mut().zip([seconds, -seconds]) {
            for (nudged, (value, speed)) in nudged.iter_mut().zip(pose.coordinates.iter().zip(speeds)) {
                *nudged = value + speed * seconds;
            }
        }
    }

    fn move_outwards(&mut self, skeleton: &Skeleton, mechanics: &Mechanics, movement: Movement<'_>) {
        let Movement { twists, speeds, accelerations, .. } = movement;
        for (index, bone) in skeleton.bones.iter().enumerate() {
            let inherited = bone.parent.map(|BoneId(parent)| (self.velocities[parent], self.accelerations[parent]));
            let (of_parent, mut acceleration) = inherited.unwrap_or_default();
            let mut velocity = of_parent;
            for twist in bone.twists.clone() {
                let (own, CoordinateId(coordinate)) = (&twists[twist], skeleton.twist_coordinates[twist]);
                // A plain axis changes only as all that comes before it carries it along.
                let carrier = if self.are_plain[index] { &velocity } else { &of_parent };
                acceleration.add_scaled(&carrier.cross(own), speeds[coordinate]);
                acceleration.add_scaled(own, accelerations[coordinate]);
                velocity.add_scaled(own, speeds[coordinate]);
            }
            // Such a bone only holds a moving point of a path, and no force depends on its acceleration.
            let holds_a_point = bone.subtree_end == index + 1 && mechanics.masses[index].is_empty();
            if !self.are_plain[index] && !holds_a_point && self.per_second > 0.0 {
                self.add_joints_own_change(skeleton, bone, movement, &mut acceleration);
            }
            (self.velocities[index], self.accelerations[index]) = (velocity, acceleration);
        }
    }

    /// As a ball's axes turn each other, or a coupling curves. A central difference with the parent held still serves every
    /// kind of joint.
    fn add_joints_own_change(
        &mut self,
        skeleton: &Skeleton,
        bone: &Bone,
        movement: Movement<'_>,
        acceleration: &mut Twist,
    ) {
        let mut change = Twist::default();
        for (coordinates, sign) in self.nudged.iter().zip([1.0, -1.0]) {
            bone.place(bone.parent_frame(&movement.pose.frames), coordinates, Some(&mut self.nudged_twists));
            for twist in bone.twists.clone() {
                change.add_scaled(
                    &self.nudged_twists[twist],
                    sign * movement.speeds[skeleton.twist_coordinates[twist].0],
                );
            }
        }
        acceleration.add_scaled(&change, self.per_second);
    }

    fn add_resistances(&self, skeleton: &Skeleton, mechanics: &Mechanics, movement: Movement<'_>, moments: &mut [f64]) {
        for (index, (coordinate, resistance)) in skeleton.coordinates.iter().zip(&mechanics.resistances).enumerate() {
            let (leader, ratio) = coordinate.leader(index, &movement.pose.coordinates);
            let mut acceleration = ratio * movement.accelerations[leader];
            if leader != index && resistance.armature > 0.0 {
                let [later, earlier] = self.nudged.each_ref().map(|nudged| coordinate.leader(index, nudged).1);
                acceleration += (later - earlier) * self.per_second * movement.speeds[leader];
            }
            let speed = ratio * movement.speeds[leader];
            moments[leader] += ratio * (resistance.damping.unwrap_or(0.0) * speed + resistance.armature * acceleration);
        }
    }
}

/// What it takes to move a body so, against gravity.
#[inline]
fn inertial_wrench(
    body: &MassProperties,
    placement: &Placement,
    velocity: &Twist,
    acceleration: &Twist,
    gravity: &Vec3,
) -> Wrench {
    let center = placement.point(&body.center.coords);
    let of_center = acceleration.velocity(&center) + velocity.angular.cross(&velocity.velocity(&center));
    // Euler's equations, in the axes that the inertia is written in.
    let (spin, spin_rate) = (placement.undo_turn(&velocity.angular), placement.undo_turn(&acceleration.angular));
    let torque = placement.axes * (body.inertia * spin_rate + spin.cross(&(body.inertia * spin)));
    Wrench::new(&center, (of_center - gravity) * body.mass, torque)
}
