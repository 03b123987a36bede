//! Takes out the keys that the pose does not need, by playing each track without each of its keys.

use std::ops::Range;

use super::{Column, Thinning, play};
use crate::kinematics::CoordinateId;
use crate::model::Model;
use crate::state::State;

/// The part of the tolerance that a coordinate may be off by on the whole, as the root of the mean square.
const TYPICAL: f64 = 0.28;
/// Samples. A longer stretch with no key is not tried, so that the cost grows only as the motion does.
const LONGEST_GAP: usize = 150;

struct Pruner<'a> {
    model: &'a Model,
    columns: &'a [Column],
    state: State,
    /// For each sample: all coordinates as they should be, and how far they are off now.
    exact: Vec<Vec<f64>>,
    errors: Vec<Vec<f64>>,
    /// For each coordinate, the sum of its squared errors.
    totals: Vec<f64>,
    tolerance: f64,
}

/// The columns are those of muscles.
pub(super) fn prune(model: &Model, times: &[f64], columns: &[Column], thinnings: &mut [Thinning], degrees: f64) {
    let mut pruner = Pruner::new(model, times.len(), columns, thinnings, degrees);
    // A whole track may not be needed.
    let relaxed = vec![0.0; times.len()];
    for index in 0..columns.len() {
        if pruner.accepts(thinnings, index, 0..times.len(), &relaxed, 1.0) {
            thinnings[index].kept.truncate(1);
        }
    }
    // The keys that matter least go first, while there is room for them.
    for strictness in [0.5, 1.0] {
        for index in 0..columns.len() {
            let mut key = 1;
            while key + 1 < thinnings[index].kept.len() {
                let (samples, played) = without_key(&thinnings[index], key, times, &columns[index].values);
                if samples.len() <= LONGEST_GAP && pruner.accepts(thinnings, index, samples, &played, strictness) {
                    thinnings[index].kept.remove(key);
                } else {
                    key += 1;
                }
            }
        }
    }
}

/// The samples that a key bears on, and the track's values there without it. A smooth curve's slopes reach a key further.
fn without_key(thinning: &Thinning, key: usize, times: &[f64], values: &[f64]) -> (Range<usize>, Vec<f64>) {
    let (kept, last) = (&thinning.kept, thinning.kept.len() - 1);
    let near = (key.saturating_sub(3)..=last.min(key + 3)).filter(|&other| other != key);
    let keys = near.map(|other| [times[kept[other]], values[kept[other]]]).collect();
    let curve = thinning.curve(keys);
    let reach = if thinning.is_linear { 1 } else { 2 };
    let samples = kept[key.saturating_sub(reach)]..kept[last.min(key + reach)];
    (samples.clone(), samples.map(|sample| curve.value(times[sample])).collect())
}

impl<'a> Pruner<'a> {
    /// Measures how far the `thinnings` are off already, at each of so many `samples`.
    fn new(model: &'a Model, samples: usize, columns: &'a [Column], thinnings: &[Thinning], degrees: f64) -> Self {
        let mut state = model.state();
        let (mut exact, mut errors) = (Vec::new(), Vec::new());
        let mut totals = vec![0.0; model.coordinates().len()];
        for sample in 0..samples {
            play(model, columns, columns.iter().map(|column| column.values[sample]), &mut state);
            let wanted = state.kinematics.coordinates.clone();
            play(model, columns, thinnings.iter().map(|thinning| thinning.played[sample]), &mut state);
            let off: Vec<f64> =
                state.kinematics.coordinates.iter().zip(&wanted).map(|(own, exact)| own - exact).collect();
            totals.iter_mut().zip(&off).for_each(|(total, error)| *total += error * error);
            exact.push(wanted);
            errors.push(off);
        }
        Pruner { model, columns, state, exact, errors, totals, tolerance: degrees.to_radians() }
    }

    /// Whether the pose holds with one column `played` so at these `samples`. If it does, that is kept.
    fn accepts(
        &mut self,
        thinnings: &mut [Thinning],
        index: usize,
        samples: Range<usize>,
        played: &[f64],
        strictness: f64,
    ) -> bool {
        let moved: Vec<CoordinateId> = self.columns[index].coordinates(self.model);
        let mut all_errors = Vec::with_capacity(samples.len() * moved.len());
        for (sample, &value) in samples.clone().zip(played) {
            let is_same = (value - thinnings[index].played[sample]).abs() < 1e-12;
            if !is_same {
                let values = thinnings
                    .iter()
                    .enumerate()
                    .map(|(other, own)| if other == index { value } else { own.played[sample] });
                play(self.model, self.columns, values, &mut self.state);
            }
            for &CoordinateId(id) in &moved {
                let error = if is_same {
                    self.errors[sample][id]
                } else {
                    self.state.kinematics.coordinates[id] - self.exact[sample][id]
                };
                if error.abs() > self.errors[sample][id].abs().max(strictness * self.tolerance) {
                    return false;
                }
                all_errors.push((sample, id, error));
            }
        }
        let growth = |id: usize| -> f64 {
            all_errors
                .iter()
                .filter(|own| own.1 == id)
                .map(|&(sample, _, error)| error * error - self.errors[sample][id].powi(2))
                .sum()
        };
        let most = (TYPICAL * self.tolerance).powi(2) * self.errors.len() as f64;
        if moved.iter().any(|id| growth(id.0) > 0.0 && self.totals[id.0] + growth(id.0) > most) {
            return false;
        }
        for (sample, id, error) in all_errors {
            self.totals[id] += error * error - std::mem::replace(&mut self.errors[sample][id], error).powi(2);
        }
        thinnings[index].played[samples].copy_from_slice(played);
        true
    }
}
