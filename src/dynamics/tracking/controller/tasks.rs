//! The accelerations that the controller aims for: of the joints, the root's turn, the centre of mass and the soles.

use super::Controller;
use crate::dynamics::equations::Equations;
use crate::dynamics::tracking::feet::{Feet, touching_height};
use crate::dynamics::tracking::footwork::Demand;
use crate::dynamics::tracking::plan::{Plan, Target};
use crate::dynamics::tracking::sensed::Sensed;
use crate::dynamics::tracking::support::level;
use crate::dynamics::{Body, Rig};
use crate::geometry::Vec3;

/// Per second squared on an error, and per second on its rate.
const GAINS: [f64; 2] = [400.0, 40.0];
/// The error in a task's acceleration that costs as much as a muscle's whole activation, in rad/s², or m/s² on a human.
const ANGLE_TOLERANCE: f64 = 0.3;
const CENTER_TOLERANCE: f64 = 0.05;
const PLANTED_TOLERANCE: f64 = 0.05;
const SWING_TOLERANCE: f64 = 0.15;
/// What a leg's angles gain in tolerance for each metre by which the feet must leave the plan.
const LOOSENING: f64 = 200.0;
/// Seconds ahead in which a joint must not reach its limit.
const FORESIGHT: f64 = 0.04;

impl Controller {
    pub fn set_tasks(
        &mut self,
        rig: &Rig,
        plan: &Plan,
        equations: &Equations,
        body: &Body,
        (target, sensed): (&Target, &Sensed),
        demand: &Demand,
    ) {
        self.weights.fill(0.0);
        self.add_angles(rig, &plan.feet, body, target, demand.departure);
        let Some(root) = rig.roots.first().map(|root| rig.bone_of(root)) else { return };
        self.add_root_turn(rig, equations, root, target, demand.departure);
        self.add_center_of_mass(rig, equations, demand.acceleration);
        self.add_soles(rig, &plan.feet, equations, target, sensed);
    }

    fn add_angles(&mut self, rig: &Rig, feet: &Feet, body: &Body, target: &Target, departure: f64) {
        for (place, own) in rig.freedoms.iter().enumerate() {
            let ([_, planned_speed, acceleration], speed) =
                (target.coordinates[own.coordinate], body.speeds[own.coordinate]);
            let error = target.error(own, &body.coordinates).clamp(-0.5 / own.per_unit, 0.5 / own.per_unit);
            let mut wanted = acceleration + GAINS[0] * error + GAINS[1] * (planned_speed - speed);
            let mut tolerance =
                ANGLE_TOLERANCE + if feet.is_of_leg[place] && feet.is_biped() { LOOSENING * departure } else { 0.0 };
            if let Some([least, most]) = own.limits {
                // The accelerations that bring it to each limit.
                let ahead = body.coordinates[own.coordinate] + speed * FORESIGHT;
                let [lowest, highest] = [least, most].map(|limit| 2.0 * (limit - ahead) / FORESIGHT.powi(2));
                if !(least..=most).contains(&ahead) {
                    tolerance = ANGLE_TOLERANCE;
                }
                wanted = wanted.clamp(lowest, highest);
            }
            // A root's own coordinates have no task. This only keeps the matrix definite.
            let weight = if own.is_of_root { 1e-6 } else { (own.per_unit / tolerance).powi(2) };
            self.weights[(place, place)] = weight;
            self.weighted[place] = if own.is_of_root { 0.0 } else { weight * wanted };
        }
    }

    fn add_root_turn(&mut self, rig: &Rig, equations: &Equations, root: usize, target: &Target, departure: f64) {
        self.find_turning_jacobian(rig, equations, root);
        let spin = equations.newton_euler.velocities[root].angular;
        let drift = equations.newton_euler.accelerations[root].angular;
        let error = (target.turn * equations.pose.frames[root].rotation.inverse()).scaled_axis();
        let wanted = target.spin[1] + GAINS[0] * error.cap_magnitude(0.3) + GAINS[1] * (target.spin[0] - spin);
        self.add_task(wanted - drift, ANGLE_TOLERANCE * (1.0 + 10.0 * departure));
    }

    fn add_center_of_mass(&mut self, rig: &Rig, equations: &Equations, acceleration: Vec3) {
        self.jacobian.fill(Vec3::zeros());
        let center = |bone: usize| (equations.pose.frames[bone] * rig.mechanics.masses[bone].center).coords;
        for (bone, own) in rig.mechanics.masses.iter().enumerate().filter(|(_, own)| own.mass > 0.0) {
            equations.add_jacobian(rig, bone, &center(bone), own.mass / rig.mass, &mut self.jacobian);
        }
        let drift = rig.mean_over_mass(|bone| equations.drift(bone, &center(bone)));
        self.add_task(acceleration - drift, CENTER_TOLERANCE * rig.scale);
    }

    fn add_soles(&mut self, rig: &Rig, feet: &Feet, equations: &Equations, target: &Target, sensed: &Sensed) {
        for (foot, phase) in feet.all.iter().zip(&target.phases) {
            for corner in foot.clone() {
                let ([position, velocity], bone) = (sensed.corners[corner], feet.corners[corner].0);
                let [goal, goal_velocity, acceleration] = target.corners[corner];
                let (wanted, tolerance) = if phase.is_planted && goal.y < touching_height(rig) {
                    let to_ground = (rig.ground.unwrap_or(0.0) - position.y).min(0.0);
                    (Vec3::y() * GAINS[0] * to_ground - GAINS[1] * velocity, PLANTED_TOLERANCE)
                } else {
                    // A planted foot stays where it is, even if that is askew.
                    let error = goal - position - if phase.is_planted { level(goal - position) } else { Vec3::zeros() };
                    (acceleration + GAINS[0] * error + GAINS[1] * (goal_velocity - velocity), SWING_TOLERANCE)
                };
                self.find_jacobian(rig, equations, bone, &position);
                self.add_task(wanted - equations.drift(bone, &position), tolerance * rig.scale);
            }
        }
    }

    /// The Jacobian times the accelerations should be `wanted`.
    fn add_task(&mut self, wanted: Vec3, tolerance: f64) {
        let (count, weight) = (self.jacobian.len(), tolerance.powi(-2));
        for (place, row) in self.jacobian.iter().enumerate().filter(|(_, row)| **row != Vec3::zeros()) {
            self.weighted[place] += weight * row.dot(&wanted);
            let below = self.weights.as_mut_slice()[place * count..][place..count].iter_mut();
            below.zip(&self.jacobian[place..]).for_each(|(cell, other)| *cell += weight * row.dot(other));
        }
    }
}
