//! Which muscles a search should turn to first.

use crate::contraction::Action;
use crate::inverse::ForwardRule;
use crate::kinematics::{Bone, MuscleId};

/// The part of all bones' length that a limb has.
const LIMB: f64 = 0.2;
const LARGEST_PENALTY: f64 = 60.0;

/// A weight for each muscle. Bending the trunk would be the cheapest way to move a hand, so a joint that carries
/// much of the figure is used only when the limb cannot do it.
pub(super) fn limbs_first(ForwardRule { skeleton, tables }: ForwardRule<'_>, muscles: &[MuscleId]) -> Vec<f64> {
    let mut carried: Vec<f64> = skeleton.bones.iter().map(Bone::length).collect();
    let whole = carried.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    for (index, bone) in skeleton.bones.iter().enumerate().rev() {
        if let Some(parent) = bone.parent {
            carried[parent.0] += carried[index];
        }
    }

    // The fifth power leaves a limb's joints almost free, and makes the trunk's dear.
    let penalty = |action: &Action| {
        let in_limbs = carried[skeleton.joint_of(action.coordinate).bone.0] / (LIMB * whole);
        action.share * in_limbs.powi(5).min(LARGEST_PENALTY)
    };
    let cost = |id: &MuscleId| 1.0 + tables.travels[id.0].actions.iter().map(penalty).fold(0.0, f64::max);
    let cheapest = muscles.iter().map(cost).fold(f64::INFINITY, f64::min);
    muscles.iter().map(|id| cheapest / cost(id)).collect()
}
