//! Follows a path's length along the straight way `from` one set of offsets `to` another.

use super::probe::{NO_PULL, Probe, between};
use crate::geometry::find_root;

/// A straight span's length has one minimum in a whole turn, so steps of 10° cannot pass over it.
const ANGLE_STEP: f64 = 10.0 * std::f64::consts::PI / 180.0;
const MIN_STEPS: f64 = 4.0;
const MAX_STEPS: f64 = 100.0;
/// These narrow a jump down to a 4,000th of a step.
const BISECTIONS: usize = 12;

#[derive(Clone, Copy)]
struct Sample {
    /// Of the way.
    fraction: f64,
    length: f64,
    /// How fast the path shortens as the fraction grows, by its moment arms.
    rate: f64,
}

fn sample(probe: &mut Probe<'_>, from: &[f64], to: &[f64], fraction: f64) -> Sample {
    let (length, arms) = probe.length_and_moment_arms(between(from, to, fraction));
    let rate = arms.iter().zip(from.iter().zip(to)).map(|(arm, (from, to))| arm * (to - from)).sum();
    Sample { fraction, length, rate }
}

/// The largest change of a coordinate, in radians. A slide by the path's whole length counts as one.
fn extent(probe: &Probe<'_>, from: &[f64], to: &[f64]) -> f64 {
    let changes = (0..from.len()).map(|slot| (to[slot] - from[slot]).abs() * probe.least_arm(slot));
    changes.fold(0.0, f64::max) / (NO_PULL * probe.rest_length)
}

fn step_count(extent: f64) -> f64 {
    (extent / ANGLE_STEP).ceil().clamp(MIN_STEPS, MAX_STEPS)
}

/// At even steps, with both ends.
fn samples(probe: &mut Probe<'_>, from: &[f64], to: &[f64]) -> Vec<Sample> {
    let steps = step_count(extent(probe, from, to));
    (0..=steps as usize).map(|step| sample(probe, from, to, step as f64 / steps)).collect()
}

/// How much the path has shortened at even steps. A jump is no work of the muscle's, so the moment arms stand in
/// for a step that they cannot explain.
fn shortenings(probe: &mut Probe<'_>, from: &[f64], to: &[f64]) -> Vec<f64> {
    let samples = samples(probe, from, to);
    let steps = (samples.len() - 1) as f64;
    let mut totals = vec![0.0];
    for (step, pair) in samples.windows(2).enumerate() {
        let (before, after) = (pair[0], pair[1]);
        let measured = before.length - after.length;
        let expected = 0.5 * (before.rate + after.rate) / steps;
        let tolerance =
            (0.5 * (before.rate - after.rate).abs() + 0.1 * before.rate.abs().max(after.rate.abs())) / steps;
        totals.push(totals[step] + if (measured - expected).abs() <= tolerance { measured } else { expected });
    }
    totals
}

/// Over the whole way, leaving out any jumps.
pub(super) fn shortening(probe: &mut Probe<'_>, from: &[f64], to: &[f64]) -> f64 {
    if probe.path.sections.is_empty() {
        return probe.length(from) - probe.length(to);
    }
    shortenings(probe, from, to).pop().unwrap_or(0.0)
}

/// The fraction of the way at which the length jumps by more than `least` metres, and by how much.
pub(super) fn find_jump(probe: &mut Probe<'_>, from: &[f64], to: &[f64], least: f64) -> Option<(f64, f64)> {
    let unexplained = |before: Sample, after: Sample| {
        let expected = 0.5 * (before.rate + after.rate) * (after.fraction - before.fraction);
        (before.length - after.length - expected).abs()
    };
    samples(probe, from, to).windows(2).find_map(|pair| {
        // A smooth change shrinks with the interval, and a jump does not.
        let (mut low, mut high) = (pair[0], pair[1]);
        for _ in 0..BISECTIONS {
            if unexplained(low, high) <= least {
                return None;
            }
            let middle = sample(probe, from, to, 0.5 * (low.fraction + high.fraction));
            if unexplained(low, middle) > unexplained(middle, high) {
                high = middle;
            } else {
                low = middle;
            }
        }
        Some((low.fraction, unexplained(low, high)))
    })
}

/// The offsets at which the path is shortest of all, jumps aside.
pub(super) fn global_minimum(probe: &mut Probe<'_>, from: &[f64], to: &[f64]) -> Vec<f64> {
    let totals = shortenings(probe, from, to);
    let last = totals.len() - 1;
    let rounding = NO_PULL * probe.rest_length;
    let best = (0..=last).fold(0, |best, step| if totals[step] > totals[best] + rounding { step } else { best });

    // The minimum lies between the best step and the neighbour that the path still shortens towards.
    let still_shortens = sample(probe, from, to, best as f64 / last as f64).rate >= 0.0;
    let neighbour = if still_shortens { (best + 1).min(last) } else { best.saturating_sub(1) };
    let offsets_at = |step: usize| -> Vec<f64> {
        if step == last { to.to_vec() } else { between(from, to, step as f64 / last as f64).collect() }
    };
    first_minimum(probe, &offsets_at(best), &offsets_at(neighbour))
}

/// The offsets at which the path first stops shortening.
pub(super) fn first_minimum(probe: &mut Probe<'_>, from: &[f64], to: &[f64]) -> Vec<f64> {
    let extent = extent(probe, from, to);
    let rounding = NO_PULL * probe.rest_length * extent;
    let mut before = sample(probe, from, to, 0.0);
    if extent == 0.0 || before.rate < -rounding {
        return from.to_vec();
    }
    let steps = step_count(extent);
    for step in 1..=steps as usize {
        let here = sample(probe, from, to, step as f64 / steps);
        if here.rate > rounding {
            before = here;
            continue;
        }
        let fraction = if before.rate <= rounding {
            before.fraction
        } else if here.rate >= 0.0 {
            here.fraction
        } else {
            let rate = |fraction: f64| sample(probe, from, to, fraction).rate;
            let guess = 0.5 * (before.fraction + here.fraction);
            find_root(rate, (before.fraction, before.rate), (here.fraction, here.rate), guess, 1e-5 * rounding)
        };
        return between(from, to, fraction).collect();
    }
    to.to_vec()
}
