//! Inverse dynamics: the moments that a motion needs, by the recursive Newton-Euler algorithm.
//!
//! Twists and wrenches are all taken about the world's origin, so they add up along a chain with no transform.

use super::Mechanics;
use crate::geometry::Vec3;
use crate::kinematics::{BoneId, KinematicState, Muscles, Skeleton, Twist, Wrench};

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
    /// How fast each twist changes, as joints turn each other's axes and couplings curve.
    twist_rates: Vec<Twist>,
    /// The same for each coordinate's derivative by the one that it follows.
    coupling_rates: Vec<f64>,
    nudged: KinematicState,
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
            twist_rates: vec![Twist::default(); twists],
            coupling_rates: vec![0.0; skeleton.coordinates.len()],
            nudged: KinematicState::new(skeleton, &Muscles::default()),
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
        self.find_rates(skeleton, movement);
        self.move_outwards(skeleton, movement);
        for (index, body) in mechanics.masses.iter().enumerate() {
            let frame = &movement.pose.frames[index];
            let (velocity, acceleration) = (&self.velocities[index], &self.accelerations[index]);
            let center = (frame * body.center).coords;
            let of_center = acceleration.velocity(&center) + velocity.angular.cross(&velocity.velocity(&center));
            // Euler's equations, in the axes that the inertia is written in.
            let [spin, spin_rate] =
                [velocity, acceleration].map(|own| frame.rotation.inverse_transform_vector(&own.angular));
            let torque = frame.rotation * (body.inertia * spin_rate + spin.cross(&(body.inertia * spin)));
            let inertial = Wrench::new(&center, (of_center - gravity) * body.mass, torque);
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

    /// By one central difference along the motion, which serves every kind of joint and coupling.
    fn find_rates(&mut self, skeleton: &Skeleton, Movement { pose, speeds, .. }: Movement<'_>) {
        self.twist_rates.fill(Twist::default());
        self.coupling_rates.fill(0.0);
        let fastest = speeds.iter().fold(0.0, |fastest, speed| speed.abs().max(fastest));
        if fastest < 1e-12 {
            return;
        }
        for seconds in [NUDGE / fastest, -NUDGE / fastest] {
            for (nudged, (value, speed)) in self.nudged.coordinates.iter_mut().zip(pose.coordinates.iter().zip(speeds))
            {
                *nudged = value + speed * seconds;
            }
            skeleton.place_bones(&mut self.nudged, Some(&mut self.nudged_twists));
            let weight = 0.5 / seconds;
            for (rate, twist) in self.twist_rates.iter_mut().zip(&self.nudged_twists) {
                rate.add_scaled(twist, weight);
            }
            for (rate, coordinate) in self.coupling_rates.iter_mut().zip(&skeleton.coordinates) {
                if let Some(driver) = &coordinate.follows {
                    *rate += weight * driver.value_and_derivative(&self.nudged.coordinates).1;
                }
            }
        }
    }

    fn move_outwards(&mut self, skeleton: &Skeleton, Movement { twists, speeds, accelerations, .. }: Movement<'_>) {
        for (index, bone) in skeleton.bones.iter().enumerate() {
            let inherited = bone.parent.map(|BoneId(parent)| (self.velocities[parent], self.accelerations[parent]));
            let (mut velocity, mut acceleration) = inherited.unwrap_or_default();
            for twist in bone.twists.clone() {
                let coordinate = skeleton.twist_coordinates[twist].0;
                velocity.add_scaled(&twists[twist], speeds[coordinate]);
                acceleration.add_scaled(&twists[twist], accelerations[coordinate]);
                acceleration.add_scaled(&self.twist_rates[twist], speeds[coordinate]);
            }
            (self.velocities[index], self.accelerations[index]) = (velocity, acceleration);
        }
    }

    fn add_resistances(&self, skeleton: &Skeleton, mechanics: &Mechanics, movement: Movement<'_>, moments: &mut [f64]) {
        for (index, (coordinate, resistance)) in skeleton.coordinates.iter().zip(&mechanics.resistances).enumerate() {
            let (leader, ratio) = match &coordinate.follows {
                Some(driver) => (driver.coordinate.0, driver.value_and_derivative(&movement.pose.coordinates).1),
                None => (index, 1.0),
            };
            let speed = ratio * movement.speeds[leader];
            let acceleration =
                ratio * movement.accelerations[leader] + self.coupling_rates[index] * movement.speeds[leader];
            moments[leader] += ratio * (resistance.damping.unwrap_or(0.0) * speed + resistance.armature * acceleration);
        }
    }
}
