//! The derivatives of the balance of muscles: how each coordinate changes with each effort.

use super::effort::Place;
use crate::geometry::Vec3;
use crate::model::{Model, MuscleId};
use crate::pose::State;

/// Rows, each with its value. A row may be listed more than once.
pub(super) type Column = Vec<(usize, f64)>;

/// Fills a column of coordinates for each of `muscles`, in a state that has been settled.
///
/// Only the largest offset on a side counts, which makes a kink where two are equal. Muscles within
/// `blur` radians of the lead share its slope, so that a step moves them together.
pub(super) fn coordinate_slopes(
    model: &Model,
    state: &State,
    muscles: &[MuscleId],
    places: &[Place<'_>],
    blur: f64,
    columns: &mut [Column],
) {
    let lead = |size: f64, largest: f64| (1.0 - (largest - size) / blur).max(0.0);
    let pulls = |muscle: &MuscleId| model.muscles[muscle.0].travel.pulls.iter().enumerate();
    // A ball's turn by one muscle alone, and its slope.
    let turn = |muscle: &MuscleId, place: &Place<'_>, ball: usize| {
        let own = pulls(muscle).filter(|(_, pull)| (ball..ball + 3).contains(&pull.coordinate.0));
        let (squared, rate) = own
            .map(|(index, _)| place.offset(index))
            .fold((0.0, 0.0), |sum, (offset, slope)| (sum.0 + offset * offset, sum.1 + offset * slope));
        (squared.sqrt(), rate / squared.sqrt().max(f64::MIN_POSITIVE))
    };
    // The balls that are scaled back: the direction of each one's turn, its size before that, and after.
    let scaled = |ball: usize| {
        let vector = Vec3::from_fn(|axis, _| state.tugs[ball + axis].offset());
        let (before, after) = (vector.norm(), state.tugs[ball].farthest_squared.sqrt());
        (before > after * (1.0 + 1e-9)).then(|| (vector / before, before, after))
    };
    let balls_of = |muscle: &MuscleId| {
        let mut last = None;
        let balls = pulls(muscle).filter_map(|(_, pull)| model.coordinates[pull.coordinate.0].ball);
        balls.filter(move |&ball| last.replace(ball) != Some(ball)).map(|ball| ball.0)
    };

    // For each coordinate: how many lead on each side, and on a ball's whole turn.
    let mut leaders = vec![[0.0; 3]; model.coordinates.len()];
    for (muscle, place) in muscles.iter().zip(places) {
        for (index, pull) in pulls(muscle) {
            let ((offset, slope), side) = (place.offset(index), usize::from(pull.is_positive));
            if slope != 0.0 {
                leaders[pull.coordinate.0][side] += lead(offset.abs(), state.tugs[pull.coordinate.0].goals[side]);
            }
        }
        for ball in balls_of(muscle) {
            leaders[ball][2] += lead(turn(muscle, place, ball).0, state.tugs[ball].farthest_squared.sqrt());
        }
    }

    for ((muscle, place), column) in muscles.iter().zip(places).zip(columns) {
        column.clear();
        for (index, pull) in pulls(muscle) {
            let (row, side, (offset, slope)) = (pull.coordinate.0, usize::from(pull.is_positive), place.offset(index));
            let (tug, sign) = (&state.tugs[row], if pull.is_positive { 1.0 } else { -1.0 });
            let goal_slope = slope * lead(offset.abs(), tug.goals[side]) / leaders[row][side].max(1.0);
            let force_slope = model.muscles[muscle.0].strength * pull.leverage * place.contraction_slope;
            // With no force about, the first muscle to pull has its way.
            let total = tug.forces[0] + tug.forces[1];
            let balanced =
                (tug.forces[side] * goal_slope + force_slope * (sign * tug.goals[side] - tug.offset())) / total;
            column.push((row, if balanced.is_finite() { balanced } else { goal_slope }));
        }
        for ball in balls_of(muscle) {
            let Some((direction, before, after)) = scaled(ball) else { continue };
            let own = column.extract_if(.., |(row, _)| (ball..ball + 3).contains(row));
            let change: Vec3 = own.map(|(row, slope)| Vec3::ith(row - ball, slope)).sum();
            let (size, growth) = turn(muscle, place, ball);
            let growth = growth * lead(size, after) / leaders[ball][2].max(1.0);
            let change = (change - direction * direction.dot(&change)) * (after / before) + direction * growth;
            column.extend((ball..ball + 3).zip(change.iter().copied()));
        }
        column.retain(|&(row, _)| state.set_coordinates[row].is_none());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inverse::effort::Stroke;

    #[test]
    fn slopes_match_finite_differences() {
        let model = Model::from_toml(include_str!("../../skeletons/humanoid.toml")).unwrap();
        let (strokes, mut random): (Vec<_>, _) =
            (model.muscles.iter().map(Stroke::new).collect(), fastrand::Rng::with_seed(1));
        let efforts: Vec<f64> = strokes.iter().map(|_| random.f64()).collect();
        let settled = |changed: usize, by: f64| {
            let mut state = model.state();
            for (index, stroke) in strokes.iter().enumerate() {
                state.contractions[index] =
                    stroke.at(efforts[index] + if index == changed { by } else { 0.0 }).contraction;
            }
            model.settle_coordinates(&mut state);
            state
        };
        let places: Vec<_> = strokes.iter().zip(&efforts).map(|(stroke, &effort)| stroke.at(effort)).collect();
        let (muscles, mut columns): (Vec<_>, Vec<_>) = model.muscles().map(|(id, _)| (id, Vec::new())).unzip();
        coordinate_slopes(&model, &settled(0, 0.0), &muscles, &places, 2e-3, &mut columns);
        for (muscle, column) in columns.iter().enumerate() {
            let (before, after) = (settled(muscle, -1e-6), settled(muscle, 1e-6));
            for &(row, slope) in column {
                let expected = (after.coordinates[row] - before.coordinates[row]) / 2e-6;
                assert!((slope - expected).abs() < 0.01, "muscle {muscle}, coordinate {row}: {slope} for {expected}");
            }
        }
    }
}
