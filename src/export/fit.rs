//! Finds the contractions that play a recorded motion, and writes them as tracks.

use super::tracks::{Column, Subject, thinned};
use crate::diagnostic::Error;
use crate::geometry::Curve;
use crate::inverse::{Aim, Goal, MAX_GOALS, Reach, follow};
use crate::model::{CoordinateId, Model};
use crate::sequence::Motion;

/// Seconds. Rows that are farther apart get samples between them, up to a limit.
const LONGEST_STEP: f64 = 0.02;
const MAX_PARTS: f64 = 50.0;
/// Degrees that may be given up for fewer keys.
const TOLERANCE: f64 = 0.5;
/// Samples times muscles, which all stay in memory.
const MAX_VALUES: usize = 10_000_000;

pub(crate) struct Fit {
    pub tracks: String,
    /// The recorded coordinates that no muscle can move, which get tracks of their own.
    pub unmoved: Vec<CoordinateId>,
}

/// `progress` hears how much is done, and of how much.
pub(crate) fn fit(model: &Model, motion: &Motion, progress: &dyn Fn(usize, usize)) -> Result<Fit, Error> {
    let reach = Reach::new(model);
    let curve =
        |values: &[f64]| Curve::linear(motion.times.iter().zip(values).map(|(&time, &value)| [time, value]).collect());
    let curves = motion.tracks.iter().map(|(id, values)| (*id, curve(values)));
    let (moved, unmoved): (Vec<_>, Vec<_>) = curves.partition(|(id, _)| reach.can_move(*id));

    let between = motion.times.windows(2).flat_map(|pair| {
        let parts = ((pair[1] - pair[0]) / LONGEST_STEP - 1e-6).ceil().clamp(1.0, MAX_PARTS);
        (1..parts as u32)
            .map(move |part| ((pair[0] + (pair[1] - pair[0]) * f64::from(part) / parts) * 1e3).round() / 1e3)
            .chain([pair[1]])
    });
    let room = MAX_VALUES / (model.muscles.len() + unmoved.len() + 10);
    let times: Vec<f64> = [0.0].into_iter().chain(between).take(room + 1).collect();
    if moved.len() > MAX_GOALS || times.len() > room {
        let message =
            format!("this fit is past the limit of {MAX_GOALS} coordinates, or of {room} samples on this skeleton");
        return Err(Error::new(message, "cut the motion into shorter ones"));
    }

    let goals = |time: f64| moved.iter().map(|(id, curve)| Goal(Aim::Coordinate(*id, curve.value(time)))).collect();
    let (times, levels): (Vec<f64>, Vec<Vec<f64>>) = follow(model, &times, &goals, progress).into_iter().unzip();
    let muscles = model.muscles().map(|(id, name)| {
        let values = levels.iter().map(|all| all[id.0]).collect();
        Column { names: vec![name.to_owned()], subject: Subject::Muscles(vec![(id, 1.0)]), values }
    });
    let coordinates = unmoved.iter().map(|(id, curve)| {
        let coordinate = &model.coordinates[id.0];
        let values = times.iter().map(|&time| coordinate.clamp(curve.value(time))).collect();
        Column { names: vec![coordinate.name.clone()], subject: Subject::Coordinate(*id), values }
    });
    let columns = coordinates.chain(muscles.filter(|column| column.values.iter().any(|&level| level > 0.0))).collect();
    Ok(Fit { tracks: thinned(model, &times, columns, TOLERANCE), unmoved: unmoved.iter().map(|(id, _)| *id).collect() })
}
