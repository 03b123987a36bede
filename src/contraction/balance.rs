//! Settles the tug of war between the muscles on each coordinate.

use super::Travel;
use crate::kinematics::Skeleton;

/// What the muscles ask of one coordinate. Index 0 is the negative side, and 1 the positive.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Balance {
    /// The size of the largest offset that a muscle on that side asks for. The others there go slack.
    pub farthest: [f64; 2],
    /// The sum of strength × contraction × leverage. Only the ratio of the two counts.
    pub weights: [f64; 2],
    /// On a ball's first coordinate: the square of the largest turn that any one muscle asks for.
    pub largest_turn_squared: f64,
}

impl Balance {
    /// From rest: the weighted mean of the two sides.
    #[inline]
    pub fn offset(&self) -> f64 {
        let total = self.weights[0] + self.weights[1];
        if total > 0.0 {
            // The weights are divided first, so that a lone muscle gets its offset to the last bit.
            self.weights[1] / total * self.farthest[1] - self.weights[0] / total * self.farthest[0]
        } else {
            0.0
        }
    }
}

#[inline]
pub(super) fn add_up_muscles(skeleton: &Skeleton, travels: &[Travel], contractions: &[f64], balances: &mut [Balance]) {
    balances.fill(Balance::default());
    for (travel, &contraction) in travels.iter().zip(contractions) {
        if contraction <= 0.0 {
            continue;
        }
        // A ball's actions come one after another, so its turn can be summed on the way.
        let (mut last_ball, mut turn_squared) = (None, 0.0);
        for (action, offset) in travel.offsets(contraction) {
            let balance = &mut balances[action.coordinate.0];
            let side = action.side();
            balance.farthest[side] = balance.farthest[side].max(offset.abs());
            balance.weights[side] += travel.strength * contraction * action.leverage;

            let ball = skeleton.coordinates[action.coordinate.0].ball;
            if let Some(first) = ball {
                turn_squared = offset * offset + if ball == last_ball { turn_squared } else { 0.0 };
                last_ball = ball;
                balances[first.0].largest_turn_squared = balances[first.0].largest_turn_squared.max(turn_squared);
            }
        }
    }
}

/// Scales each ball's rotation vector back to the largest turn that one muscle asks for, or to its `max_turn`.
/// Otherwise a flexor and an abductor would add up to a turn that neither can make.
#[inline]
pub(super) fn limit_ball_turns(skeleton: &Skeleton, balances: &[Balance], coordinates: &mut [f64]) {
    for (first, balance) in balances.iter().enumerate().filter(|(_, balance)| balance.largest_turn_squared > 0.0) {
        let vector = &mut coordinates[first..first + 3];
        let turn_squared: f64 = vector.iter().map(|component| component * component).sum();
        let limit_squared = balance.largest_turn_squared.max(skeleton.coordinates[first].max_turn.powi(2));
        if turn_squared > limit_squared {
            let scale = (limit_squared / turn_squared).sqrt();
            vector.iter_mut().for_each(|component| *component *= scale);
        }
    }
}
