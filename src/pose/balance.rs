//! Settles the tug of war between the muscles on each coordinate.

use crate::model::Model;

/// What the muscles ask of one coordinate. Index 0 is the negative side, and 1 the positive.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tug {
    /// The largest offset, as a size: the other tendons on that side go slack.
    goals: [f64; 2],
    forces: [f64; 2],
    /// On a ball's first coordinate: the square of the largest turn that any one muscle asks for.
    farthest_squared: f64,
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
        let total = tug.forces[0] + tug.forces[1];
        // The forces are divided first, so that a lone muscle gets its goal to the last bit.
        let offset =
            if total > 0.0 { tug.forces[1] / total * tug.goals[1] - tug.forces[0] / total * tug.goals[0] } else { 0.0 };
        *value = coordinate.rest + offset;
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
