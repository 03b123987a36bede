//! The pose that a skin is grown in: a human holds its limbs away from its body, so that they do not fuse.

use crate::character::human::{Human, Rig};
use crate::contraction::Override;
use crate::geometry::{Rotation, Vec3};
use crate::model::Model;
use crate::retarget::{Aim, Solver};
use crate::state::State;

/// Radians from hanging straight down.
const LEG: f64 = 0.2;
const ARM: f64 = 0.72;

pub(super) fn spread(model: &Model) -> State {
    let (skeleton, rig, mut state) = (&model.skeleton, Rig::of_skeleton(&model.skeleton), model.state());
    let Some(human) = Human::find(&rig) else { return state };
    let (body, mut values) = (human.body_axes(&rig), state.kinematics.coordinates.clone());
    for (index, limb) in human.limbs().enumerate() {
        let side = if index % 2 == 0 { 1.0 } else { -1.0 };
        let along = body.inverse() * limb.bones(&rig)[0];
        let lacking = (if limb.is_leg { LEG } else { ARM } - (side * along.x).atan2(-along.y)).max(0.0);
        let mut solver = Solver::new(skeleton, &[limb.upper], 0.01, |bone, _| bone == limb.upper);
        solver.aims = vec![(limb.upper, Aim::Rotation(Rotation::new(body * Vec3::z() * side * lacking)), 1.0)];
        solver.solve(&mut values);
    }
    state.inputs.overrides = values.into_iter().map(Override::to).collect();
    state
}
