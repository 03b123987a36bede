//! Mixes the inputs of two poses.

use super::Mask;
use super::root::{rotation_vector, set_rotation_vector};
use crate::contraction::{Inputs, Override};
use crate::geometry::{Vec3, clamp_non_negative, rotation_between, rotation_from_vector, vector_near};
use crate::kinematics::{CoordinateId, FreeRoot};

/// From 0 to 1. NaN counts as 0.
pub(crate) fn fraction(weight: f64) -> f64 {
    clamp_non_negative(weight, 1.0)
}

/// On each muscle the highest wins, and a coordinate that `incoming` sets goes part of the way there.
pub(super) fn add_layer(inputs: &mut Inputs, incoming: &Inputs, weight: f64) {
    for (contraction, new) in inputs.contractions.iter_mut().zip(&incoming.contractions) {
        *contraction = contraction.max(weight * new);
    }
    for (set, new) in inputs.overrides.iter_mut().zip(&incoming.overrides).filter(|(_, new)| new.is_set()) {
        *set = mix(*set, *new, weight);
    }
}

/// Takes `inputs` part of the way to `incoming`, within the mask if there is one. `incoming` is used up.
pub(crate) fn cross_fade<'a>(
    inputs: &mut Inputs,
    incoming: &mut Inputs,
    weight: f64,
    mask: Option<&Mask>,
    roots: impl Iterator<Item = &'a FreeRoot>,
) {
    let has_coordinate = |index: usize| mask.is_none_or(|mask| mask.has_coordinate(index));
    for first in roots.filter_map(|root| root.rotation).filter(|first| has_coordinate(first.0)) {
        fade_rotation(first, inputs, incoming, weight);
    }
    for (index, (contraction, new)) in inputs.contractions.iter_mut().zip(&incoming.contractions).enumerate() {
        if mask.is_none_or(|mask| mask.has_muscle(index)) {
            *contraction = (weight * new + *contraction * (1.0 - weight)).min(1.0);
        }
    }
    for (index, (set, new)) in inputs.overrides.iter_mut().zip(&incoming.overrides).enumerate() {
        if has_coordinate(index) {
            *set = mix(*set, *new, weight);
        }
    }
}

/// An override that only one side has fades against the muscles, so the pose is continuous in `weight`.
pub(super) fn mix(old: Override, new: Override, weight: f64) -> Override {
    let total = old.weight + (new.weight - old.weight) * weight;
    let offset = old.offset + (new.offset - old.offset) * weight;
    if total <= 0.0 {
        return Override { offset, ..Override::NONE };
    }
    let old_part = old.weight * (1.0 - weight) / total;
    Override { value: new.value + (old.value - new.value) * old_part, weight: total, offset }
}

/// A root may face any way, and a straight line between two rotation vectors can take the long way round. This puts
/// the rotation on the short way into both inputs, so that mixing them keeps it.
fn fade_rotation(first: CoordinateId, inputs: &mut Inputs, incoming: &mut Inputs, weight: f64) {
    let (from, to) = (rotation_vector(first, inputs), rotation_vector(first, incoming));
    if from == to || weight == 0.0 || weight == 1.0 {
        return;
    }
    let between = vector_near(&rotation_between(&from, &to, weight), &from.lerp(&to, weight));
    set_rotation_vector(first, &between, inputs);
    set_rotation_vector(first, &between, incoming);
}

/// Where `incoming` does not say where the root stands or which way it faces, it gets that from `inputs`. Its height
/// and its lean are part of the pose, and fade like any other coordinate.
pub(super) fn keep_standing(root: &FreeRoot, inputs: &Inputs, incoming: &mut Inputs) {
    let level_slides = root.slides.iter().filter(|slide| slide.direction.y.abs() < 0.5);
    let upright_turns = root.turns.iter().filter(|turn| turn.direction.y.abs() > 0.5);
    for CoordinateId(index) in level_slides.chain(upright_turns).map(|axis| axis.coordinate) {
        if !incoming.overrides[index].is_set() {
            incoming.overrides[index] = inputs.overrides[index];
        }
    }

    let Some(first) = root.rotation else { return };
    let sets_rotation = |inputs: &Inputs| inputs.overrides[first.0..first.0 + 3].iter().any(|set| set.is_set());
    if sets_rotation(inputs) && !sets_rotation(incoming) {
        // The twist of a swing-twist decomposition about Y.
        let rotation = rotation_from_vector(&rotation_vector(first, inputs));
        set_rotation_vector(first, &(Vec3::y() * 2.0 * rotation.j.atan2(rotation.w)), incoming);
    }
}
