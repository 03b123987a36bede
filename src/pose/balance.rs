//! Settles the tug of war between the muscles on each coordinate.

use crate::model::Model;

/// What the muscles ask of one coordinate. Index 0 is the negative side, and 1 the positive.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tug {
    /// The largest offset, as a size: the other tendons on that side go slack.
    pub goals: [f64; 2],
    pub forces: [f64; 2],
    /// On a ball's first coordinate: the square of the largest turn that any one muscle asks for.
    pub farthest_squared: f64,
}

impl Tug {
    #[inline]
    pub fn offset(&self) -> f64 {
        let total = self.forces[0] + self.forces[1];
        // The forces are divided first, so that a lone muscle gets its goal to the last bit.
        if total > 0.0 { self.forces[1] / total * self.goals[1] - self.forces[0] / total * self.goals[0] } else { 0.0 }
    }
}

pub(super) fn balance(model: &Model, contractions: &[f64], tugs: &mut [Tug], coordinates: &mut [f64]) {
    tugs.fill(Tug::default());
    for (muscle, &contraction) in model.muscles.iter().zip(contractions).filter(|&(_, &contraction)| contraction > 0.0)
    {
        // A ball's pulls come one after another, so its turn can be summed on the way.
        let (mut ball, mut turn_squared) = (None, 0.0);
        for (pull, offset) in muscle.travel.offsets(muscle.rest_length, contraction) {
            let (tug, side) = (&mut tugs[pull.coordinate.0], usize::from(pull.is_positive));
            tug.goals[side] = tug.goals[side].max(offset.abs());
            tug.forces[side] += muscle.strength * contraction * pull.leverage;
            let own_ball = model.coordinates[pull.coordinate.0].ball;
            if let Some(first) = own_ball {
                turn_squared = offset * offset + if ball == own_ball { turn_squared } else { 0.0 };
                ball = own_ball;
                tugs[first.0].farthest_squared = tugs[first.0].farthest_squared.max(turn_squared);
            }
        }
    }
    for ((value, tug), coordinate) in coordinates.iter_mut().zip(&*tugs).zip(&model.coordinates) {
        *value = coordinate.rest + tug.offset();
    }
    // Otherwise a flexor and an abductor would add up to a turn that neither can make.
    for (first, tug) in tugs.iter().enumerate().filter(|(_, tug)| tug.farthest_squared > 0.0) {
        let vector = &mut coordinates[first..first + 3];
        let squared: f64 = vector.iter().map(|part| part * part).sum();
        if squared > tug.farthest_squared {
            let scale = (tug.farthest_squared / squared).sqrt();
            vector.iter_mut().for_each(|part| *part *= scale);
        }
    }
}
