//! The times at which a motion is sampled, and whether those samples can be trusted.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::geometry::quantile;
use crate::sequence::{Script, Sequence};
use crate::spec::text::{number, rounded};

/// For a written sequence, in hertz. It is the rate at which `ground` places the root, so both meet the same times.
const RATE: f64 = 120.0;
/// Samples beyond a stretch of time, after which a spline has forgotten its ends.
const SPLINE_MARGIN: i64 = 40;
/// Fewer rows than this leave a filter nothing but its own start.
const FEWEST_ROWS_TO_FILTER: usize = 10;
/// In white noise, fourth differences are 3.4 times the size of second ones. In a smooth motion they are far smaller.
const NOISY_RATIO: f64 = 2.0;
/// In radians or metres a second squared. Noise that gives less acceleration than this does no harm.
const HARMLESS_ACCELERATION: f64 = 2.0;
/// In the same units. An acceleration that comes and goes by this much within three samples is a change of speed at once.
const JOLT: f64 = 100.0;
/// Samples from a motion's start, which are enough to tell whether it is rough.
const MOST_JUDGED: i64 = 10_000;

/// Sample 0 is at time 0.
#[derive(Clone, Debug)]
pub(super) struct Sampling {
    /// Seconds from one sample to the next, or the median of that.
    pub step: f64,
    /// Whether the samples are one step apart.
    pub is_even: bool,
    /// A recording's times. Where they are even but for rounding, the even times are the true ones.
    rows: Option<Arc<[f64]>>,
    /// `None` for a loop, which goes on for ever in both directions.
    last: Option<i64>,
}

impl Sampling {
    /// The sequence lasts for some time.
    pub fn of(sequence: &Sequence) -> Sampling {
        let duration = sequence.duration();
        let Some(rows) = sequence.recorded_times() else {
            let steps = (duration * RATE).ceil();
            // A loop that is shorter than a step would otherwise take countless samples.
            let step = if sequence.is_looping() { (duration / steps).max(0.5 / RATE) } else { duration / steps };
            return Sampling {
                step,
                is_even: true,
                rows: None,
                last: (!sequence.is_looping()).then_some(steps as i64),
            };
        };
        let mean_step = duration / (rows.len() - 1) as f64;
        let decimals = (0..9).find(|&decimals| rows.iter().all(|&time| (rounded(time, decimals) - time).abs() < 1e-10));
        let rounding = (1.01 * 10f64.powi(-decimals.unwrap_or(9))).max(1e-8).min(0.35 * mean_step);
        let is_even = rows.iter().enumerate().all(|(row, time)| (time - mean_step * row as f64).abs() <= rounding);
        let median_step = || quantile(rows.windows(2).map(|pair| pair[1] - pair[0]), 0.5).max(1e-4);
        let step = if is_even { mean_step } else { median_step() };
        Sampling { step, is_even, rows: Some(rows.clone()), last: Some(rows.len() as i64 - 1) }
    }

    pub fn is_recorded(&self) -> bool {
        self.rows.is_some()
    }

    /// Those that a spline needs, to be right from one time to the other.
    pub fn around(&self, [from, to]: [f64; 2]) -> RangeInclusive<i64> {
        let index = |time: f64| match &self.rows {
            Some(rows) => rows.partition_point(|&row| row < time) as i64,
            None => (time / self.step) as i64,
        };
        let [first, last] = [index(from) - SPLINE_MARGIN, index(to) + SPLINE_MARGIN];
        self.last.map_or(first..=last, |end| first.clamp(0, end)..=last.clamp(0, end))
    }

    /// The time at which the sequence plays a sample.
    pub fn played_time(&self, index: i64) -> f64 {
        self.rows.as_ref().map_or(index as f64 * self.step, |rows| rows[index as usize])
    }

    pub fn true_time(&self, index: i64) -> f64 {
        if self.is_even { index as f64 * self.step } else { self.played_time(index) }
    }

    /// From a time as it is played, which in a recording may be a rounded one.
    pub fn without_rounding(&self, time: f64) -> f64 {
        let nearest = (time / self.step).round();
        let row = self.rows.as_ref().filter(|_| self.is_even).and_then(|rows| rows.get(nearest as usize));
        if row.is_some_and(|row| (row - time).abs() < 1e-8) { nearest * self.step } else { time }
    }

    /// A warning, if a filter with this cutoff in hertz cannot work on these samples.
    pub fn objection_to_filter(&self, sequence: &Sequence, cutoff: f64) -> Option<Diagnostic> {
        let (name, duration) = (sequence.name(), sequence.duration());
        let count = self.last? as usize + 1;
        if count < FEWEST_ROWS_TO_FILTER || duration < cutoff.recip() {
            let duration = number(duration, 3);
            let message = format!(
                "`{name}` is too short to filter at {cutoff} Hz, and is left as it is: it lasts {duration} s in {count} frames"
            );
            let help = format!("a filter needs {FEWEST_ROWS_TO_FILTER} frames, and a whole period of its cutoff");
            return Some(Diagnostic::warning(message, help));
        }
        let message = format!("`{name}` has too few frames a second to filter at {cutoff} Hz, and is left as it is");
        let help = format!("choose a cutoff below {} Hz", number(0.5 / self.step, 2));
        (cutoff * self.step >= 0.5).then(|| Diagnostic::warning(message, help))
    }

    /// A warning, if noise rules a recording's accelerations, or sudden changes of speed a written sequence's.
    pub fn doubt_about_roughness(&self, script: &Script<'_>, sequence: &Sequence) -> Option<Diagnostic> {
        let count = self.last.map_or((sequence.duration() / self.step) as i64 + 4, |last| last + 1).min(MOST_JUDGED);
        if !self.is_even || count < FEWEST_ROWS_TO_FILTER as i64 {
            return None;
        }
        let (model, mut state) = (script.model, script.model.state());
        let mut tracks = vec![Roughness::default(); model.coordinates().len()];
        for index in 0..count {
            (script.posing)(self.played_time(index), &mut state);
            model.update_coordinates(&mut state);
            tracks.iter_mut().zip(&state.kinematics.coordinates).for_each(|(track, &value)| track.add(value));
        }
        let is_rough = |track: &Roughness| match self.is_recorded() {
            true => track.is_noisy(self.step),
            false => track.largest_fourth > JOLT * self.step.powi(2),
        };
        let (_, name) = model.coordinates().find(|(id, _)| is_rough(&tracks[id.0]))?;
        let motion = sequence.name();
        let message = match self.is_recorded() {
            true => format!("`{motion}` is noisy and unfiltered, so the accelerations of `{name}` are mostly noise"),
            false => format!("in `{motion}`, `{name}` changes its speed at a stroke, which takes a spike of force"),
        };
        Some(Diagnostic::warning(message, "filter it: --filter 6 suits walking, and --filter 15 running"))
    }
}

/// The sizes of one coordinate's second and fourth differences.
#[derive(Clone, Default)]
struct Roughness {
    /// Its last five values.
    recent: [f64; 5],
    count: usize,
    sum_of_seconds: f64,
    sum_of_fourths: f64,
    largest_fourth: f64,
}

impl Roughness {
    fn add(&mut self, value: f64) {
        let recent = &mut self.recent;
        recent.rotate_left(1);
        (recent[4], self.count) = (value, self.count + 1);
        // A root's jump from 180° to −180° is no motion.
        if self.count < recent.len() || recent.windows(2).any(|pair| (pair[1] - pair[0]).abs() > 3.0) {
            return;
        }
        let [before, second, after] =
            [0, 1, 2].map(|first| recent[first] - 2.0 * recent[first + 1] + recent[first + 2]);
        let fourth = (before - 2.0 * second + after).abs();
        self.sum_of_seconds += second.abs();
        self.sum_of_fourths += fourth;
        self.largest_fourth = self.largest_fourth.max(fourth);
    }

    /// With samples `step` seconds apart.
    fn is_noisy(&self, step: f64) -> bool {
        let harmless = HARMLESS_ACCELERATION * step.powi(2) * self.count as f64;
        self.sum_of_seconds > harmless && self.sum_of_fourths > NOISY_RATIO * self.sum_of_seconds
    }
}
