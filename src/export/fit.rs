//! Finds the contractions that play a recorded motion, and writes them as tracks.

use std::fmt;
use std::path::Path;

use super::tracks::{Column, Subject, file_header, thinned};
use crate::diagnostic::{Diagnostic, Error};
use crate::geometry::Curve;
use crate::inverse::{MAX_GOALS, ReachableRanges, Target, track};
use crate::kinematics::{CoordinateId, FreeRoot, Unit};
use crate::model::{Goal, Model};
use crate::sequence::{RecordedMotion, Sequence};

/// Seconds. Rows that are farther apart get samples between them, up to a limit.
const LONGEST_STEP: f64 = 0.02;
const MAX_PARTS: f64 = 50.0;
/// Degrees that may be given up for fewer keys.
const TOLERANCE: f64 = 0.5;
/// Samples times muscles, which all stay in memory.
const MAX_VALUES: usize = 10_000_000;
/// A worse error gets a warning with its cause: 2°, or 2 mm.
const POOR_ANGLE: f64 = 0.035;
const POOR_LENGTH: f64 = 0.002;

/// Contractions that play a recorded motion, with as few keys as hold its pose to about half a degree.
///
/// They pose the skeleton by the contraction rule, and are no estimate of a real person's muscle activity.
///
/// ```
/// use sinew::{Files, Fit, Model, RecordedMotion};
///
/// let model = Model::load("skeletons/arm.toml")?;
/// let mut files = Files::in_memory();
/// files.insert("curl.csv", "time,elbow\n0,10\n1,90");
/// let motion = RecordedMotion::read("curl.csv", &model, &mut files)?;
///
/// let fit = Fit::new(&model, &motion, &|_done, _total| {})?;
/// assert!(fit.residuals()[0].worst < 1.0); // degrees
/// println!("{}", fit.to_toml("arm.toml"));
/// # Ok::<(), sinew::Error>(())
/// ```
pub struct Fit {
    /// The comment at the top of its file.
    about: String,
    duration: f64,
    /// The text of each.
    tracks: Vec<String>,
    sequence: Sequence,
    errors: Vec<Residual>,
    warnings: Vec<Diagnostic>,
}

/// How closely a [`Fit`] plays one coordinate at the recording's times, in degrees or metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Residual {
    /// The one that was recorded.
    pub coordinate: CoordinateId,
    /// The root of the mean squared error.
    pub rms: f64,
    /// The largest error.
    pub worst: f64,
    /// Whether muscles play it. One that no muscle can move, such as the root's, gets a coordinate track.
    pub is_by_muscles: bool,
}

impl Fit {
    /// `motion` must have been read for `model`. `on_progress` hears how much is done, and of how much.
    pub fn new(model: &Model, motion: &RecordedMotion, on_progress: &dyn Fn(usize, usize)) -> Result<Fit, Error> {
        if motion.tracks.is_empty() {
            let message = format!("{} has no coordinates to fit", motion.source.name);
            return Err(Error::new(message, "it holds only contractions, and plays as it is"));
        }
        let motion = unwrapped(motion, model);
        let ranges = ReachableRanges::new(model.forward_rule());
        let tracks = fitted_tracks(model, &motion, &ranges, on_progress)?;
        let about = format!(
            "Fitted to {} by `sinew fit`. These contractions pose a kinematic model. They are no estimate of a real \
             person's muscle activity.",
            Path::new(&motion.source.name).file_name().unwrap_or_default().display()
        );
        let duration = motion.duration();
        // The errors are those of the text, with its rounded keys.
        let sequence = Sequence::from_toml(&(file_header("", None, duration) + &tracks.concat()), model)?;
        let (errors, warnings) = played_back(model, &motion, &sequence, &ranges);
        Ok(Fit { about, duration, tracks, sequence, errors, warnings })
    }

    /// The result, ready to play.
    pub fn sequence(&self) -> &Sequence {
        &self.sequence
    }

    /// The text of a sequence file. `skeleton` is the path of the skeleton's file, relative to that one.
    pub fn to_toml(&self, skeleton: &str) -> String {
        file_header(&self.about, Some(skeleton), self.duration) + &self.tracks.concat()
    }

    /// How many tracks that file has.
    pub fn track_count(&self) -> usize {
        self.tracks.len()
    }

    /// One for each recorded coordinate.
    pub fn residuals(&self) -> &[Residual] {
        &self.errors
    }

    /// The causes of the errors that are over 2° or 2 mm.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fit").field("errors", &self.errors).finish_non_exhaustive()
    }
}

/// With whole turns added to each root's rotation, so that a track through its rows takes the short way.
fn unwrapped(motion: &RecordedMotion, model: &Model) -> RecordedMotion {
    let mut motion = motion.clone();
    let roots = FreeRoot::all(&model.skeleton);
    let mut values: Vec<f64> = model.skeleton.coordinates.iter().map(|coordinate| coordinate.rest).collect();
    for row in 0..motion.times.len() {
        let previous = values.clone();
        motion.tracks.iter().for_each(|(id, track)| values[id.0] = track[row]);
        roots.iter().filter(|_| row > 0).for_each(|root| root.unwrap(&previous, &mut values));
        for (id, track) in &mut motion.tracks {
            // Out of its range, the other value would only be clamped.
            if model.skeleton.coordinates[id.0].clamp(values[id.0]) == values[id.0] {
                track[row] = values[id.0];
            }
        }
    }
    motion
}

fn fitted_tracks(
    model: &Model,
    motion: &RecordedMotion,
    ranges: &ReachableRanges,
    on_progress: &dyn Fn(usize, usize),
) -> Result<Vec<String>, Error> {
    let curve =
        |values: &[f64]| Curve::linear(motion.times.iter().zip(values).map(|(&time, &value)| [time, value]).collect());
    let curves = motion.tracks.iter().map(|(id, values)| (*id, curve(values)));
    let (by_muscles, outright): (Vec<_>, Vec<_>) = curves.partition(|(id, _)| ranges.can_move(*id));

    let most_samples = MAX_VALUES / (model.muscles().len() + outright.len() + 10);
    let times: Vec<f64> = sample_times(&motion.times).take(most_samples + 1).collect();
    if by_muscles.len() > MAX_GOALS || times.len() > most_samples {
        let message = format!(
            "this fit is past the limit of {MAX_GOALS} coordinates, or of {most_samples} samples on this skeleton"
        );
        return Err(Error::past_limit(message, "cut the motion into shorter ones"));
    }

    let targets = |time: f64| by_muscles.iter().map(|(id, curve)| Target::Coordinate(*id, curve.value(time))).collect();
    let (times, contractions): (Vec<f64>, Vec<Vec<f64>>) =
        track(model.forward_rule(), model.state(), &times, &targets, on_progress).into_iter().unzip();
    let mut columns = Vec::new();
    for (id, curve) in &outright {
        let coordinate = &model.skeleton.coordinates[id.0];
        let values = times.iter().map(|&time| coordinate.clamp(curve.value(time))).collect();
        columns.push(Column { names: vec![coordinate.name.clone()], subject: Subject::Coordinate(*id), values });
    }
    for (id, name) in model.muscles() {
        let values: Vec<f64> = contractions.iter().map(|all| all[id.0]).collect();
        if values.iter().any(|&contraction| contraction > 0.0) {
            columns.push(Column { names: vec![name.to_owned()], subject: Subject::Muscles(vec![(id, 1.0)]), values });
        }
    }
    Ok(thinned(model, &times, columns, TOLERANCE))
}

/// The rows' times, and more between rows that are far apart, to the millisecond.
fn sample_times(rows: &[f64]) -> impl Iterator<Item = f64> {
    let after_first = rows.windows(2).flat_map(|pair| {
        let (start, length) = (pair[0], pair[1] - pair[0]);
        let parts = (length / LONGEST_STEP - 1e-6).ceil().clamp(1.0, MAX_PARTS);
        let between =
            (1..parts as u32).map(move |part| ((start + length * f64::from(part) / parts) * 1e3).round() / 1e3);
        between.chain([pair[1]])
    });
    [0.0].into_iter().chain(after_first)
}

/// Each track's errors at the recorded times, and the causes of those that are poor.
fn played_back(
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

        if worst > if unit == Unit::Angle { POOR_ANGLE } else { POOR_LENGTH } {
            sequence.apply(time, &mut state);
            for miss in model.misses(&mut state, &[Goal(Target::Coordinate(coordinate, values[worst_row]))]) {
                let warning = Diagnostic::warning(format!("at {time:.2} s, {}", miss.message()), miss.help());
                warnings.push(warning.of_kind(miss.kind()));
            }
        }
    }
    (summaries, warnings)
}
