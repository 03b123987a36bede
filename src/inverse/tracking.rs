//! Tracks targets that change with time, with few muscles and smooth curves.

use std::collections::BTreeMap;

use super::{ForwardRule, Search, SearchLimits, Target};
use crate::contraction::Travel;
use crate::kinematics::{CoordinateId, MuscleId};
use crate::state::State;

/// Seconds in which a muscle that is no longer needed lets go. Quicker, and the curves get ragged.
const LETTING_GO: f64 = 0.15;
/// Samples to each side that a pass smooths over.
const SMOOTHING: usize = 3;
/// A muscle whose progress never passes this is left to the others.
const IDLE: f64 = 0.06;
/// Radians. A muscle that turns its joints by less has no selectivity to speak of.
const LEAST_TURN: f64 = 9e-4;

/// Radians a second. The muscles of a joint that turns faster may change so many times faster than is usual.
const FAST: f64 = 4.0;
const HASTE: f64 = 3.0;
/// Seconds. A turn that is fast for less than this is a capture's noise.
const SHORTEST_TURN: f64 = 0.02;
/// Radians. They do so only where the pose would lag by more.
const LAGGING: f64 = 0.035;

/// How closely to follow the targets. Angles are in radians.
#[derive(Clone, Copy)]
pub(crate) struct Closeness {
    /// After the first, each pass smooths the answers, leans on the muscles that do most, and fits them again.
    pub passes: usize,
    /// An error that needs no more work.
    good_enough: f64,
    /// By how much a pass may make a sample worse.
    slack: f64,
    /// By how much the pose halfway between two samples may be worse than they are.
    sag: f64,
    /// Each halves the time between two samples.
    max_halvings: u32,
    restarts: usize,
    /// The most that a contraction may change in a second.
    fastest_change: f64,
}

impl Closeness {
    /// For a laboratory's smooth angles.
    pub const CLOSE: Closeness = Closeness {
        passes: 9,
        good_enough: 1e-4,
        slack: 9e-4,
        sag: 4.4e-3,
        max_halvings: 5,
        restarts: 12,
        fastest_change: f64::INFINITY,
    };
    /// For motion capture, whose noise is not worth following.
    pub const EDITABLE: Closeness = Closeness {
        passes: 4,
        good_enough: 6e-3,
        slack: 0.012,
        sag: 0.03,
        max_halvings: 1,
        restarts: 5,
        fastest_change: 10.0,
    };
}

#[derive(Clone)]
struct Sample {
    time: f64,
    progress: Vec<f64>,
    /// The worst, in radians.
    error: f64,
}

struct Tracker<'a> {
    search: Search<'a>,
    targets_at: &'a dyn Fn(f64) -> Vec<Target>,
    /// For each of the search's muscles, the square of its [`selectivity`].
    selectivities: Vec<f64>,
    closeness: Closeness,
    rule: ForwardRule<'a>,
}

/// Splits coordinates into groups that no muscle joins, and that can be tracked apart.
pub(crate) fn independent_groups(rule: ForwardRule<'_>, coordinates: &[CoordinateId]) -> Vec<Vec<CoordinateId>> {
    // Each coordinate is labelled by the first of its group. A ball's three turn together.
    let all = rule.skeleton.coordinates.iter().enumerate();
    let mut labels: Vec<usize> = all.map(|(index, own)| own.ball.map_or(index, |first| first.0)).collect();
    for travel in &rule.tables.travels {
        let joined: Vec<usize> = travel.actions.iter().map(|action| labels[action.coordinate.0]).collect();
        let first = joined.iter().copied().min().unwrap_or(0);
        labels.iter_mut().filter(|label| joined.contains(label)).for_each(|label| *label = first);
    }
    let mut groups: BTreeMap<usize, Vec<CoordinateId>> = BTreeMap::new();
    coordinates
        .iter()
        .for_each(|&id| groups.entry(labels[rule.skeleton.driver(id).coordinate.0]).or_default().push(id));
    groups.into_values().collect()
}

/// Every muscle's contraction at each of `times`, and at more between them where a straight line would stray.
///
/// `on_sample` hears of each time in each pass.
pub(crate) fn track(
    rule: ForwardRule<'_>,
    relaxed: State,
    times: &[f64],
    targets_at: &dyn Fn(f64) -> Vec<Target>,
    closeness: Closeness,
    on_sample: &dyn Fn(),
) -> Vec<(f64, Vec<f64>)> {
    let mut search = Search::new(rule, relaxed, targets_at(times[0]), None);
    search.tolerance = closeness.good_enough;
    let selectivities = search.muscles.iter().map(|id| selectivity(&rule.tables.travels[id.0]).powi(2)).collect();
    let mut tracker = Tracker { search, targets_at, selectivities, closeness, rule };

    let mut samples = tracker.first_pass(times, on_sample);
    for _ in 1..closeness.passes {
        tracker.smoothing_pass(&mut samples, on_sample);
    }
    let mut all = vec![(times[0], tracker.contractions(&samples[0]))];
    for pair in samples.windows(2) {
        tracker.add_up_to(&pair[0], &pair[1], closeness.max_halvings, &mut all);
    }
    all
}

impl Tracker<'_> {
    fn solve(&mut self, time: f64, start: Vec<f64>, limits: SearchLimits) -> Sample {
        self.search.targets = (self.targets_at)(time);
        self.search.progress = start;
        let error = self.search.run(limits);
        Sample { time, progress: self.search.progress.clone(), error }
    }

    /// Solves each time from the answer before it.
    fn first_pass(&mut self, times: &[f64], on_done: &dyn Fn()) -> Vec<Sample> {
        self.search.weights.clone_from(&self.selectivities);
        let mut samples: Vec<Sample> = Vec::with_capacity(times.len());
        for &time in times {
            let limits = samples.last().map_or(SearchLimits::STEADY, |last| SearchLimits {
                restarts: self.closeness.restarts,
                relaxations: 1,
                first_relaxation: ((time - last.time) / LETTING_GO).min(0.3),
                ..SearchLimits::STEADY
            });
            self.limit_change(samples.last().into_iter(), time, false, None);
            let mut sample = self.solve(time, self.search.progress.clone(), limits);
            if sample.error > LAGGING && self.closeness.fastest_change.is_finite() {
                self.limit_change(samples.last().into_iter(), time, true, None);
                let faster = self.solve(time, sample.progress.clone(), limits);
                sample = if faster.error < 0.6 * sample.error { faster } else { sample };
                self.search.progress.clone_from(&sample.progress);
            }
            samples.push(sample);
            on_done();
        }
        samples
    }

    /// Bounds the search at `time` to what the contractions can come to from these samples.
    fn limit_change<'s>(
        &mut self,
        neighbours: impl Iterator<Item = &'s Sample> + Clone,
        time: f64,
        may_hurry: bool,
        present: Option<&[f64]>,
    ) {
        let fastest = self.closeness.fastest_change;
        if fastest.is_finite() {
            let hurried = neighbours.clone().filter(|_| may_hurry);
            let fast: Vec<CoordinateId> = hurried.flat_map(|other| self.fast_between(other.time, time)).collect();
            let is_fast = |id: &MuscleId| {
                self.rule.tables.travels[id.0].actions.iter().any(|action| fast.contains(&action.coordinate))
            };
            let hastes: Vec<f64> = self.search.muscles.iter().map(|id| if is_fast(id) { HASTE } else { 1.0 }).collect();
            let reaches = neighbours.map(|other| (&other.progress[..], fastest * (time - other.time).abs()));
            self.search.stay_within(reaches, &hastes, present);
        }
    }

    /// The coordinates of the joints that turn fast between two times.
    fn fast_between(&self, one: f64, other: f64) -> Vec<CoordinateId> {
        let (middle, span) = (0.5 * (one + other), (other - one).abs().max(SHORTEST_TURN));
        let pairs = (self.targets_at)(middle - 0.5 * span).into_iter().zip((self.targets_at)(middle + 0.5 * span));
        let fast = pairs.filter(|pair| match pair {
            (Target::Coordinate(_, from), Target::Coordinate(_, to)) => (to - from).abs() > FAST * span,
            _ => false,
        });
        fast.flat_map(|(target, _)| target.coordinates(self.rule.skeleton)).collect()
    }

    fn smoothing_pass(&mut self, samples: &mut [Sample], on_done: &dyn Fn()) {
        let peak = |muscle: usize| samples.iter().map(|sample| sample.progress[muscle]).fold(0.0, f64::max);
        let peaks: Vec<f64> =
            (0..self.search.muscles.len()).map(peak).map(|peak| if peak < IDLE { 0.0 } else { peak }).collect();
        let starts: Vec<Vec<f64>> = (0..samples.len()).map(|index| smoothed(samples, index, &peaks)).collect();
        for (index, start) in starts.into_iter().enumerate() {
            let neighbours = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|other| samples.get(other));
            self.limit_change(neighbours, samples[index].time, false, Some(&samples[index].progress));
            let sample = &mut samples[index];
            // With the busy muscles, or else with a little help from the others.
            for least_weight in [0.0, 0.01] {
                let weights = peaks.iter().zip(&self.selectivities).map(|(peak, selectivity)| peak * selectivity);
                self.search.weights = weights.map(|weight| weight.max(least_weight)).collect();
                let smoother = self.solve(sample.time, start.clone(), SearchLimits::DESCENT_ONLY);
                if smoother.error <= sample.error + self.closeness.slack {
                    (sample.progress, sample.error) =
                        (smoother.progress, sample.error.min(smoother.error.max(self.closeness.good_enough)));
                    break;
                }
            }
            on_done();
        }
    }

    fn contractions(&mut self, sample: &Sample) -> Vec<f64> {
        self.search.evaluate(sample.progress.clone());
        self.search.state.inputs.contractions.clone()
    }

    /// Adds `to`, after any samples that are needed since `from`, which is the last of `all`.
    fn add_up_to(&mut self, from: &Sample, to: &Sample, halvings: u32, all: &mut Vec<(f64, Vec<f64>)>) {
        // To 10 µs, which a file can hold.
        let middle_time = ((from.time + to.time) * 5e4).round() / 1e5;
        let end = self.contractions(to);
        let halfway: Vec<f64> = all[all.len() - 1].1.iter().zip(&end).map(|(from, to)| 0.5 * (from + to)).collect();
        self.search.targets = (self.targets_at)(middle_time);
        self.limit_change([from, to].into_iter(), middle_time, true, None);
        self.search.start_from(&halfway);
        let start = self.search.progress.clone();
        self.search.evaluate(start.clone());

        let can_halve = halvings > 0 && from.time < middle_time && middle_time < to.time;
        if !can_halve || self.search.worst_error() <= from.error.max(to.error) + self.closeness.sag {
            return all.push((to.time, end));
        }
        let middle = self.solve(middle_time, start, SearchLimits::DESCENT_ONLY);
        self.add_up_to(from, &middle, halvings - 1, all);
        self.add_up_to(&middle, to, halvings - 1, all);
    }
}

/// 1 for a muscle that moves one coordinate, and less for one whose side effects others would have to undo.
fn selectivity(travel: &Travel) -> f64 {
    let turns = || travel.offsets(1.0).map(|(_, offset)| offset.abs());
    turns().fold(LEAST_TURN, f64::max) / turns().sum::<f64>().max(LEAST_TURN)
}

/// A weighted mean around one sample, relaxed a little, and more so for a muscle whose peak is low.
fn smoothed(samples: &[Sample], index: usize, peaks: &[f64]) -> Vec<f64> {
    let near = || index.saturating_sub(SMOOTHING)..samples.len().min(index + SMOOTHING + 1);
    let weight = |other: usize| (SMOOTHING + 1 - other.abs_diff(index)) as f64;
    let total_weight: f64 = near().map(weight).sum();
    let relaxed_mean = |(muscle, peak): (usize, &f64)| {
        let mean = near().map(|other| weight(other) * samples[other].progress[muscle]).sum::<f64>() / total_weight;
        (mean * peak / (peak + IDLE) - 0.1 * IDLE).max(0.0)
    };
    peaks.iter().enumerate().map(relaxed_mean).collect()
}
