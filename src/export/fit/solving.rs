//! Solves for the contractions at each sample of a motion, and thins them to tracks.

use rayon::prelude::*;

use crate::diagnostic::Error;
use crate::export::tracks::{Column, Subject, thinned};
use crate::geometry::Curve;
use crate::inverse::{Closeness, MAX_GOALS, ReachableRanges, Target, independent_groups, track};
use crate::kinematics::{CoordinateId, MuscleId};
use crate::model::Model;
use crate::sequence::RecordedMotion;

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

/// To the millisecond, but for the last.
fn even_times(duration: f64) -> impl Iterator<Item = f64> {
    let times = (0..).map(|index| (f64::from(index) * CLIP_STEP * 1e3).round() / 1e3);
    times
        .take_while(move |&time| time < duration - 0.3 * CLIP_STEP || (time == 0.0 && duration > 0.0))
        .chain([duration])
}

/// The text of each track: first those that set coordinates outright, and then those of muscles.
pub(super) fn fitted_tracks(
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
    let column = |(id, name): (MuscleId, &str)| {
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
