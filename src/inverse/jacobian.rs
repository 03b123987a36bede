//! The Jacobian of the contraction rule: how each coordinate changes with each muscle's progress.
//!
//! On each side of a coordinate only the muscle with the largest offset counts, which makes a kink where two are
//! equal. So muscles within `smoothing` radians of the largest share its derivative, and a step moves them together.

use super::ForwardRule;
use super::columns::Columns;
use super::progress::TravelPoint;
use crate::contraction::Travel;
use crate::geometry::Vec3;
use crate::kinematics::MuscleId;
use crate::state::State;

/// A column of coordinates for each of `muscles`, which are at `points` of their travels. The state's coordinates
/// must be up to date.
pub(super) fn coordinate_jacobian(
    rule: ForwardRule<'_>,
    state: &State,
    muscles: &[MuscleId],
    points: &[TravelPoint<'_>],
    smoothing: f64,
) -> Columns {
    let travels = || muscles.iter().map(|id| &rule.tables.travels[id.0]).zip(points);
    let count = rule.skeleton.coordinates.len();
    let mut jacobian =
        Jacobian { rule, state, smoothing, side_totals: vec![[0.0; 2]; count], ball_totals: vec![0.0; count] };
    travels().for_each(|(travel, point)| jacobian.add_to_totals(travel, point));
    let (mut columns, mut column) = (Columns::with_capacity(muscles.len()), Vec::new());
    for (travel, point) in travels() {
        jacobian.fill_column(&mut column, travel, point);
        columns.push(column.drain(..));
    }
    columns
}

struct Jacobian<'a> {
    rule: ForwardRule<'a>,
    state: &'a State,
    smoothing: f64,
    /// For each side of each coordinate, the sum of all muscles' [`Jacobian::max_weight`].
    side_totals: Vec<[f64; 2]>,
    /// The same for a ball's whole turn, at its first coordinate.
    ball_totals: Vec<f64>,
}

impl Jacobian<'_> {
    /// A muscle's weight in the smoothed maximum.
    /// It is 1 for the muscle whose offset is the largest, falling to 0 for one that is `smoothing` behind.
    fn max_weight(&self, offset: f64, largest: f64) -> f64 {
        (1.0 - (largest - offset) / self.smoothing).max(0.0)
    }

    fn add_to_totals(&mut self, travel: &Travel, point: &TravelPoint<'_>) {
        for (index, action) in travel.actions.iter().enumerate() {
            let (row, side) = (action.coordinate.0, action.side());
            let (offset, derivative) = point.offset(index);
            if derivative != 0.0 {
                self.side_totals[row][side] += self.max_weight(offset.abs(), self.state.balances[row].farthest[side]);
            }
        }
        for ball in balls(self.rule, travel) {
            let largest = self.state.balances[ball].largest_turn_squared.sqrt();
            self.ball_totals[ball] += self.max_weight(ball_turn(travel, point, ball).0, largest);
        }
    }

    fn fill_column(&self, column: &mut Vec<(usize, f64)>, travel: &Travel, point: &TravelPoint<'_>) {
        column.extend((0..travel.actions.len()).map(|action| self.of_balance(travel, point, action)));
        for ball in balls(self.rule, travel) {
            self.scale_back(column, travel, point, ball);
        }
        column.retain_mut(|(row, derivative)| {
            let set = self.state.inputs.overrides[*row];
            *derivative *= 1.0 - set.weight;
            !set.is_full()
        });
    }

    /// Differentiates `offset = Σ weight × farthest / Σ weight`, in which the muscle changes both terms of its side.
    #[inline]
    fn of_balance(&self, travel: &Travel, point: &TravelPoint<'_>, index: usize) -> (usize, f64) {
        let action = &travel.actions[index];
        let (row, side) = (action.coordinate.0, action.side());
        let balance = &self.state.balances[row];
        let (offset, derivative) = point.offset(index);

        let max_weight = self.max_weight(offset.abs(), balance.farthest[side]);
        let farthest_derivative = derivative * max_weight / self.side_totals[row][side].max(1.0);
        let weight_derivative = travel.strength * action.leverage * point.contraction_derivative;
        let farthest = if action.is_positive { balance.farthest[side] } else { -balance.farthest[side] };
        let total_weight = balance.weights[0] + balance.weights[1];
        let balanced = (balance.weights[side] * farthest_derivative
            + weight_derivative * (farthest - balance.offset()))
            / total_weight;
        // With every muscle relaxed, the first to pull has its way.
        (row, if balanced.is_finite() { balanced } else { farthest_derivative })
    }

    /// Where a ball's rotation vector has been scaled back to the largest turn, the balance sets only its direction,
    /// and the leading muscle its size.
    fn scale_back(&self, column: &mut Vec<(usize, f64)>, travel: &Travel, point: &TravelPoint<'_>, ball: usize) {
        let vector = Vec3::from_fn(|axis, _| self.state.balances[ball + axis].offset());
        let (size, largest) = (vector.norm(), self.state.balances[ball].largest_turn_squared.sqrt());
        let limit = largest.max(self.rule.skeleton.coordinates[ball].max_turn);
        if size <= limit * (1.0 + 1e-9) {
            return;
        }
        let direction = vector / size;
        let own_rows = column.extract_if(.., |(row, _)| (ball..ball + 3).contains(row));
        let unscaled: Vec3 = own_rows.map(|(row, derivative)| Vec3::ith(row - ball, derivative)).sum();
        let across = (unscaled - direction * direction.dot(&unscaled)) * (limit / size);
        let (turn, turn_derivative) = ball_turn(travel, point, ball);
        let turn_derivative = if limit > largest { 0.0 } else { turn_derivative };
        let growth = turn_derivative * self.max_weight(turn, largest) / self.ball_totals[ball].max(1.0);
        column.extend((ball..ball + 3).zip((across + direction * growth).iter().copied()));
    }
}

/// The first coordinate of each ball that the muscle turns.
fn balls<'a>(rule: ForwardRule<'a>, travel: &'a Travel) -> impl Iterator<Item = usize> + 'a {
    let mut last = None;
    let all = travel.actions.iter().filter_map(move |action| rule.skeleton.coordinates[action.coordinate.0].ball);
    all.filter(move |&ball| last.replace(ball) != Some(ball)).map(|ball| ball.0)
}

/// The angle by which the muscle alone turns a ball, and its derivative.
fn ball_turn(travel: &Travel, point: &TravelPoint<'_>, ball: usize) -> (f64, f64) {
    let (mut squared, mut half_derivative) = (0.0, 0.0);
    for (index, action) in travel.actions.iter().enumerate() {
        if (ball..ball + 3).contains(&action.coordinate.0) {
            let (offset, derivative) = point.offset(index);
            squared += offset * offset;
            half_derivative += offset * derivative;
        }
    }
    let angle = f64::sqrt(squared);
    (angle, half_derivative / angle.max(f64::MIN_POSITIVE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Model;
    use crate::contraction::Override;
    use crate::inverse::progress::TravelCurve;

    #[test]
    fn the_jacobian_matches_finite_differences() {
        let model = Model::from_toml(include_str!("../../skeletons/humanoid.toml")).unwrap();
        let curves: Vec<_> = model.contraction.travels.iter().map(TravelCurve::new).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let progress: Vec<f64> = curves.iter().map(|_| random.f64()).collect();
        let state_with = |changed: usize, by: f64| {
            let mut state = model.state();
            for (index, curve) in curves.iter().enumerate() {
                let change = if index == changed { by } else { 0.0 };
                state.inputs.contractions[index] = curve.at(progress[index] + change).contraction;
            }
            // As halfway through a fade.
            state.inputs.overrides[model.coordinate("elbow_l").unwrap().0] =
                Override { value: 1.0, weight: 0.5, ..Override::NONE };
            model.update_coordinates(&mut state);
            state
        };
        let points: Vec<_> = curves.iter().zip(&progress).map(|(curve, &progress)| curve.at(progress)).collect();
        let muscles: Vec<_> = model.muscles().map(|(id, _)| id).collect();
        let columns = coordinate_jacobian(model.forward_rule(), &state_with(0, 0.0), &muscles, &points, 2e-3);
        for (muscle, column) in columns.iter().enumerate() {
            let [before, after] = [-1e-6, 1e-6].map(|by| state_with(muscle, by).kinematics.coordinates);
            // A follower has no row: it moves with the coordinate that drives it.
            for row in (0..before.len()).filter(|&row| model.skeleton.coordinates[row].follows.is_none()) {
                let found: f64 = column.iter().filter(|entry| entry.0 == row).map(|entry| entry.1).sum();
                let expected = (after[row] - before[row]) / 2e-6;
                assert!((found - expected).abs() < 0.01, "muscle {muscle}, coordinate {row}: {found} for {expected}");
            }
        }
    }
}
