//! A hinge that the pointer spins. Let go, it coasts, and later turns back to face the camera.

use std::f64::consts::{PI, TAU};

use crate::contraction::Override;
use crate::kinematics::{AxisKind, Bone, BoneId, CoordinateId, JointAxis};
use crate::model::Model;
use crate::state::State;

const IDLE_SECONDS: f64 = 5.0;
/// Seconds by which it trails the pointer, which evens out the pointer's jerks.
const LAG: f64 = 0.12;
/// Radians a second, and the part of that which coasting loses in a second.
const TOP_SPEED: f64 = 9.0;
const DRAG: f64 = 1.1;
/// Radians a second of the critically damped spring that turns it back.
const RETURN_RATE: f64 = 2.2;

pub struct Spin {
    coordinate: CoordinateId,
    /// 1 if its axis points up, so that a drag to the right moves its front to the right.
    sense: f64,
    angle: f64,
    speed: f64,
    /// While it is held: the angle that the pointer asks for.
    goal: Option<f64>,
    idle: f64,
}

fn wrapped(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

impl Spin {
    /// For the nearest draggable hinge that carries `bone`.
    pub fn of(model: &Model, bone: BoneId) -> Option<Spin> {
        let skeleton = &model.skeleton;
        let is_draggable = |bone: &&Bone| bone.joint.is_some_and(|joint| skeleton.joints[joint.0].is_draggable);
        let hinged = skeleton.ancestry(bone).map(|bone| &skeleton.bones[bone.0]).find(is_draggable)?;
        let [JointAxis { kind: AxisKind::Turn { axis, driver }, .. }] = &hinged.axes[..] else { return None };
        Some(Spin {
            coordinate: driver.coordinate,
            sense: axis.y.signum(),
            angle: 0.0,
            speed: 0.0,
            goal: None,
            idle: 0.0,
        })
    }

    pub fn is_on(&self, other: &Spin) -> bool {
        self.coordinate == other.coordinate
    }

    pub fn drag(&mut self, by: f64) {
        self.goal = Some(self.goal.unwrap_or(self.angle) + self.sense * by);
    }

    pub fn let_go(&mut self) {
        self.goal = None;
    }

    /// Returns whether it has more to do.
    pub fn advance(&mut self, seconds: f64, camera_yaw: f64) -> bool {
        self.idle = if self.goal.is_some() { 0.0 } else { self.idle + seconds };
        let from_camera = wrapped(self.angle - self.sense * camera_yaw);
        let spring = |error: f64, rate: f64, speed: f64| {
            (speed - rate * rate * error * seconds) / (1.0 + rate * seconds).powi(2)
        };
        self.speed = match self.goal {
            Some(goal) => spring(self.angle - goal, 2.0 / LAG, self.speed).clamp(-TOP_SPEED, TOP_SPEED),
            None if self.idle < IDLE_SECONDS => self.speed * (-DRAG * seconds).exp(),
            None => spring(from_camera, RETURN_RATE, self.speed),
        };
        self.angle += self.speed * seconds;
        self.idle < IDLE_SECONDS || from_camera.abs() + self.speed.abs() > 1e-3
    }

    /// On top of any track on its coordinate.
    pub fn apply(&self, model: &Model, state: &mut State) {
        let set = &mut state.inputs.overrides[self.coordinate.0];
        *set = Override::to(wrapped(set.over(model.skeleton.coordinates[self.coordinate.0].rest) + self.angle));
    }
}
