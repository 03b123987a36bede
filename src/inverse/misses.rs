//! Says how far a goal was missed by, and why.

use super::{Aim, Goal, Reach};
use crate::diagnostic::Diagnostic;
use crate::model::{CoordinateId, Model, Twist, Unit};
use crate::pose::State;

/// A smaller miss is not worth a word: 0.1°, or a millimetre.
const CLOSE_ANGLE: f64 = 1.75e-3;
const CLOSE_LENGTH: f64 = 1e-3;
const MAX_CAUSES: usize = 3;

/// For each goal, a warning if the state misses it.
pub(crate) fn misses(model: &Model, state: &mut State, goals: &[Goal]) -> Vec<Option<Diagnostic>> {
    let mut twists = vec![Twist::default(); model.twist_coordinates.len()];
    model.settle_coordinates(state);
    model.place_bones(state, Some(&mut twists));
    let (state, reach) = (&*state, Reach::new(model));
    let miss = |goal: &Goal| match goal.0 {
        Aim::Coordinate(id, wanted) => {
            let (coordinate, value) = (&model.coordinates[id.0], state.coordinates[id.0]);
            let [shown, got, off] = [wanted, value, (wanted - value).abs()].map(|own| coordinate.unit.show(own));
            let message = format!("`{}` gets to {got}, which is {off} short of its goal of {shown}", coordinate.name);
            let cause = || obstacle(model, state, &reach, id, wanted > value);
            let other = "the muscles that move it also move other goals, or must stay contracted; ask for less at once";
            ((wanted - value).abs() > close(coordinate.unit))
                .then(|| Diagnostic::warning(message, cause().unwrap_or(other.to_owned())))
        }
        Aim::Point { bone, rest, at } => {
            let point = state.frames[bone.0] * rest;
            let (gap, name) = (at - point, &model.bones[bone.0].label.name);
            let gains = model
                .carrying_twists(bone)
                .map(|twist| (model.twist_coordinates[twist], twists[twist].velocity(&point.coords)));
            let gains = gains
                .filter(|(id, _)| !model.is_of_free_root(*id) && !model.coordinates[id.0].is_locked())
                .map(|(id, velocity)| (id, velocity.dot(&gap), velocity.norm()));
            let mut gains: Vec<_> = gains.filter(|&(_, gain, speed)| gain.abs() > 0.05 * speed * gap.norm()).collect();
            gains.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            let causes = gains.iter().filter_map(|&(id, gain, _)| obstacle(model, state, &reach, id, gain > 0.0));
            let causes = causes.take(MAX_CAUSES).collect::<Vec<_>>().join("; ");
            let other =
                "the bones are too short, or no joint that its muscles can turn leads that way; move the goal nearer";
            let message = format!("`{name}` ends {} short of its goal", Unit::Length.show(gap.norm()));
            (gap.norm() > CLOSE_LENGTH)
                .then(|| Diagnostic::warning(message, if causes.is_empty() { other.to_owned() } else { causes }))
        }
    };
    goals.iter().map(miss).collect()
}

fn close(unit: Unit) -> f64 {
    if unit == Unit::Angle { CLOSE_ANGLE } else { CLOSE_LENGTH }
}

/// What stops a coordinate from going on upwards, or downwards.
fn obstacle(model: &Model, state: &State, reach: &Reach, id: CoordinateId, is_upwards: bool) -> Option<String> {
    let (coordinate, value) = (&model.coordinates[id.0], state.coordinates[id.0]);
    let (name, beyond) = (&coordinate.name, if is_upwards { f64::INFINITY } else { f64::NEG_INFINITY });
    let is_at = |limit: f64| (limit - value).abs() <= 5.0 * close(coordinate.unit);
    let (farthest, way) = (reach.clamp(id, beyond), if is_upwards { "above" } else { "below" });
    Some(match () {
        _ if state.set_coordinates[id.0].is_some() => format!("`{name}` is set outright"),
        _ if is_at(coordinate.clamp(beyond)) => {
            format!("`{name}` is at the end of its range, {}", coordinate.show_range())
        }
        _ if is_at(farthest) => format!("no muscle takes `{name}` {way} {}", coordinate.unit.show(farthest)),
        _ => return None,
    })
}
