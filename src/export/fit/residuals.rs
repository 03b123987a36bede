//! Plays a fit back, and measures how far it is from the recording.

use super::Residual;
use crate::diagnostic::Diagnostic;
use crate::inverse::{ReachableRanges, Target};
use crate::kinematics::Unit;
use crate::model::{Goal, Model};
use crate::sequence::{RecordedMotion, Sequence};

/// A worse error gets a warning with its cause: 2°, or 2 mm.
const POOR_ANGLE: f64 = 0.035;
const POOR_LENGTH: f64 = 0.002;
/// For a clip, these count so many times.
const CLIP_LEEWAY: f64 = 4.0;

/// Each track's errors at the recorded times, and the causes of those that are poor.
pub(super) fn played_back(
    model: &Model,
    motion: &RecordedMotion,
    sequence: &Sequence,
    ranges: &ReachableRanges,
) -> (Vec<Residual>, Vec<Diagnostic>) {
    let mut state = model.state();
    let mut errors_by_track = vec![Vec::new(); motion.tracks.len()];
    for (row, &time) in motion.times.iter().enumerate() {
        sequence.apply(time, &mut state);
        model.update_coordinates(&mut state);
        for ((id, values), errors) in motion.tracks.iter().zip(&mut errors_by_track) {
            errors.push((state.kinematics.coordinates[id.0] - values[row]).abs());
        }
    }

    let (mut summaries, mut warnings) = (Vec::new(), Vec::new());
    for (&(coordinate, ref values), errors) in motion.tracks.iter().zip(errors_by_track) {
        let unit = model.skeleton.coordinates[coordinate.0].unit;
        let rms = (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
        let worst_row = (0..errors.len()).fold(0, |worst, row| if errors[row] > errors[worst] { row } else { worst });
        let (worst, time) = (errors[worst_row], motion.times[worst_row]);
        let is_by_muscles = ranges.can_move(coordinate);
        summaries.push(Residual { coordinate, rms: unit.to_file(rms), worst: unit.to_file(worst), is_by_muscles });

        let leeway = if motion.clip.name.is_some() { CLIP_LEEWAY } else { 1.0 };
        if worst > leeway * if unit == Unit::Angle { POOR_ANGLE } else { POOR_LENGTH } {
            sequence.apply(time, &mut state);
            for miss in model.misses(&mut state, &[Goal(Target::Coordinate(coordinate, values[worst_row]))]) {
                let warning = Diagnostic::warning(format!("at {time:.2} s, {}", miss.message()), miss.help());
                warnings.push(warning.of_kind(miss.kind()));
            }
        }
    }
    (summaries, warnings)
}
