//! Follows goals that change with time, with few muscles and smooth curves.

use super::{Goal, Patience, Search};
use crate::model::{Model, Muscle};

/// Seconds in which a muscle that is no longer needed lets go. Quicker, and the curves get ragged.
const LETTING_GO: f64 = 0.15;
/// After the first, each pass smooths the efforts, leans on the muscles that do most, and fits them again.
const PASSES: usize = 9;
/// Samples to each side that a pass smooths over.
const SMOOTHING: usize = 3;
/// A muscle that never works harder than this is left to the others.
const IDLE: f64 = 0.06;
/// Radians by which a pass may make a sample worse: 0.05°.
const SLACK: f64 = 9e-4;
/// Radians by which the pose halfway between two samples may be worse than they are: 0.25°.
const SAG: f64 = 4.4e-3;
/// Each halves the time between two samples.
const MAX_HALVINGS: u32 = 5;

#[derive(Clone)]
struct Sample {
    time: f64,
    efforts: Vec<f64>,
    /// The worst, in radians.
    error: f64,
}

struct Follower<'a> {
    search: Search<'a>,
    goals: &'a dyn Fn(f64) -> Vec<Goal>,
}

/// Every muscle's contraction at each of `times`, and at more between them where a straight line would stray.
pub(crate) fn follow(
    model: &Model,
    times: &[f64],
    goals: &dyn Fn(f64) -> Vec<Goal>,
    progress: &dyn Fn(usize, usize),
) -> Vec<(f64, Vec<f64>)> {
    let mut follower = Follower { search: Search::new(model, model.state(), goals(times[0]), None), goals };
    let purity: Vec<f64> = follower.search.muscles.iter().map(|id| purity(&model.muscles[id.0]).powi(2)).collect();
    follower.search.readiness.clone_from(&purity);
    let mut samples: Vec<Sample> = Vec::with_capacity(times.len());
    for &time in times {
        let patience = samples.last().map_or(Patience::FULL, |last| Patience {
            jumps: 12,
            easings: 1,
            ease: ((time - last.time) / LETTING_GO).min(0.3),
        });
        let start = follower.search.efforts.clone();
        samples.push(follower.solve(time, start, patience));
        progress(samples.len(), PASSES * times.len());
    }
    for pass in 1..PASSES {
        let peak = |muscle: usize| samples.iter().map(|sample| sample.efforts[muscle]).fold(0.0, f64::max);
        let busy: Vec<f64> =
            (0..follower.search.muscles.len()).map(peak).map(|peak| if peak < IDLE { 0.0 } else { peak }).collect();
        let smooth: Vec<Vec<f64>> = (0..samples.len()).map(|index| smoothed(&samples, index, &busy)).collect();
        for (index, (sample, start)) in samples.iter_mut().zip(smooth).enumerate() {
            // With the busy muscles, or else with a little help from the others.
            for least in [0.0, 0.01] {
                follower.search.readiness =
                    busy.iter().zip(&purity).map(|(peak, purity)| (peak * purity).max(least)).collect();
                let smoother = follower.solve(sample.time, start.clone(), Patience::NONE);
                if smoother.error <= sample.error + SLACK {
                    sample.efforts = smoother.efforts;
                    break;
                }
            }
            progress(pass * times.len() + index, PASSES * times.len());
        }
    }
    let mut all = vec![(times[0], follower.contractions(&samples[0]))];
    samples.windows(2).for_each(|pair| follower.fill(&pair[0], &pair[1], MAX_HALVINGS, &mut all));
    all
}

impl Follower<'_> {
    fn solve(&mut self, time: f64, start: Vec<f64>, patience: Patience) -> Sample {
        (self.search.goals, self.search.efforts) = ((self.goals)(time), start);
        let error = self.search.run(patience);
        Sample { time, efforts: self.search.efforts.clone(), error }
    }

    fn contractions(&mut self, sample: &Sample) -> Vec<f64> {
        self.search.visit(sample.efforts.clone());
        self.search.state.contractions.clone()
    }

    /// Adds `to`, after any samples that are needed since `from`.
    fn fill(&mut self, from: &Sample, to: &Sample, halvings: u32, all: &mut Vec<(f64, Vec<f64>)>) {
        let (time, end) = (((from.time + to.time) * 5e4).round() / 1e5, self.contractions(to));
        let halfway: Vec<f64> = all[all.len() - 1].1.iter().zip(&end).map(|(from, to)| 0.5 * (from + to)).collect();
        self.search.goals = (self.goals)(time);
        self.search.restart(&halfway);
        let start = self.search.efforts.clone();
        self.search.visit(start.clone());
        if halvings == 0
            || time <= from.time
            || time >= to.time
            || self.search.worst_error() <= from.error.max(to.error) + SAG
        {
            return all.push((to.time, end));
        }
        let middle = self.solve(time, start, Patience::NONE);
        self.fill(from, &middle, halvings - 1, all);
        self.fill(&middle, to, halvings - 1, all);
    }
}

/// 1 for a muscle that moves one coordinate, and less for one whose side effects others would have to undo.
fn purity(muscle: &Muscle) -> f64 {
    let sizes = || muscle.travel.offsets(muscle.rest_length, 1.0).map(|(_, offset)| offset.abs());
    sizes().fold(SLACK, f64::max) / sizes().sum::<f64>().max(SLACK)
}

/// A weighted mean around one sample, eased off a little, and more so for a muscle that does little.
fn smoothed(samples: &[Sample], index: usize, busy: &[f64]) -> Vec<f64> {
    let near = || index.saturating_sub(SMOOTHING)..samples.len().min(index + SMOOTHING + 1);
    let weight = |other: usize| (SMOOTHING + 1 - other.abs_diff(index)) as f64;
    let mean = |muscle: usize| {
        near().map(|other| weight(other) * samples[other].efforts[muscle]).sum::<f64>()
            / near().map(weight).sum::<f64>()
    };

    busy.iter().enumerate().map(|(muscle, peak)| (mean(muscle) * peak / (peak + IDLE) - 0.1 * IDLE).max(0.0)).collect()
}
