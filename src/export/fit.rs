//! Finds the contractions that play a recorded motion, and writes them as tracks.

use std::fmt;
use std::path::Path;

use rayon::prelude::*;

use super::tracks::{Column, Subject, file_header, thinned};
use crate::diagnostic::{Diagnostic, Error};
use crate::geometry::Curve;
use crate::inverse::{Closeness, MAX_GOALS, ReachableRanges, Target, independent_groups, track};
use crate::kinematics::{CoordinateId, FreeRoot, Unit};
use crate::model::{Goal, Model};
use crate::sequence::{RecordedMotion, Sequence};

/// Seconds. Rows that are farther apart get samples between them, up to a limit. A clip is sampled evenly.
const LONGEST_STEP: f64 = 0.02;
const CLIP_STEP: f64 = 1.0 / 30.0;
const MAX_PARTS: f64 = 50.0;
/// Degrees that may be given up for fewer keys, at the worst moment: of recorded angles, and of a clip.
const TOLERANCE: f64 = 0.5;
const CLIP_TOLERANCE: f64 = 1.5;
/// The same, for each key of a clip that is then tried without.
const CLIP_PRUNING: f64 = 3.0;
/// Samples times muscles, which all stay in memory.
const MAX_VALUES: usize = 10_000_000;
/// A worse error gets a warning with its cause: 2°, or 2 mm.
const POOR_ANGLE: f64 = 0.035;
/// For a clip, these count so many times.
const CLIP_LEEWAY: f64 = 4.0;
const POOR_LENGTH: f64 = 0.002;

/// Contractions that play a recorded motion, with as few keys as hold its pose to about half a degree. A clip is
/// held to a degree on the whole, with keys few enough to edit.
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
            if model.skeleton.coordinates[id.0].clamp_override(values[id.0]) == values[id.0] {
                track[row] = values[id.0];
            }
        }
    }
    motion
}

/// To the millisecond, but for the last.
fn even_times(duration: f64) -> impl Iterator<Item = f64> {
    let times = (0..).map(|index| (f64::from(index) * CLIP_STEP * 1e3).round() / 1e3);
    times
        .take_while(move |&time| time < duration - 0.3 * CLIP_STEP || (time == 0.0 && duration > 0.0))
        .chain([duration])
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
    let is_clip = motion.clip.name.is_some();
    let times: Vec<f64> = match is_clip {
        true => even_times(motion.duration()).take(most_samples + 1).collect(),
        false => sample_times(&motion.times).take(most_samples + 1).collect(),
    };
    if by_muscles.len() > MAX_GOALS || times.len() > most_samples {
        let message = format!(
            "this fit is past the limit of {MAX_GOALS} coordinates, or of {most_samples} samples on this skeleton"
        );
        return Err(Error::past_limit(message, "cut the motion into shorter ones"));
    }

    let (closeness, tolerance) =
        if is_clip { (Closeness::EDITABLE, CLIP_TOLERANCE) } else { (Closeness::CLOSE, TOLERANCE) };
    let pruned_to = is_clip.then_some(CLIP_PRUNING);
    let mut groups =
        independent_groups(model.forward_rule(), &by_muscles.iter().map(|(id, _)| *id).collect::<Vec<_>>());
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let fit_group = |group: &Vec<CoordinateId>, on_sample: &dyn Fn()| {
        let own: Vec<_> = by_muscles.iter().filter(|(id, _)| group.contains(id)).collect();
        let targets = |time: f64| own.iter().map(|(id, curve)| Target::Coordinate(*id, curve.value(time))).collect();
        let samples = track(model.forward_rule(), model.state(), &times, &targets, closeness, on_sample);
        let (times, contractions): (Vec<f64>, Vec<Vec<f64>>) = samples.into_iter().unzip();
        thinned(model, &times, muscle_columns(model, &contractions), tolerance, pruned_to)
    };
    let total = groups.len() * closeness.passes * times.len();
    let of_muscles = on_all_cores(&groups, &fit_group, &|done| on_progress(done, total));

    let column = |(id, curve): &(CoordinateId, Curve)| {
        let coordinate = &model.skeleton.coordinates[id.0];
        let values = times.iter().map(|&time| coordinate.clamp_override(curve.value(time))).collect();
        Column { names: vec![coordinate.name.clone()], subject: Subject::Coordinate(*id), values }
    };
    let moving =
        outright.iter().map(column).filter(|own| !is_clip || own.values.iter().any(|value| value.abs() > 1e-3));
    Ok([thinned(model, &times, moving.collect(), tolerance, None), of_muscles.concat()].concat())
}

fn muscle_columns(model: &Model, contractions: &[Vec<f64>]) -> Vec<Column> {
    let column = |(id, name): (crate::kinematics::MuscleId, &str)| {
        let values: Vec<f64> = contractions.iter().map(|all| all[id.0]).collect();
        let is_used = values.iter().any(|&contraction| contraction > 0.0);
        is_used.then(|| Column { names: vec![name.to_owned()], subject: Subject::Muscles(vec![(id, 1.0)]), values })
    };
    model.muscles().filter_map(column).collect()
}

/// Does each job, which reports its steps. `on_steps` hears their count, on the calling thread.
fn on_all_cores<J: Sync, R: Send>(
    jobs: &[J],
    work: &(impl Fn(&J, &dyn Fn()) -> R + Sync),
    on_steps: &dyn Fn(usize),
) -> Vec<R> {
    let (sender, steps) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        let report = move || sender.send(()).unwrap_or(());
        let workers = scope.spawn(move || jobs.par_iter().with_max_len(1).map(|job| work(job, &report)).collect());
        (1..).zip(steps).for_each(|(count, ())| on_steps(count));
        workers.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
    })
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
