//! Holds the coordinates that no goal names, in a skeleton with `isolate_goals`.
//!
//! A real muscle moves several coordinates, so the smallest contraction that bends a knee also swings the hip.

use super::{Search, SearchLimits};
use crate::inverse::{ForwardRule, MAX_GOALS, Target};
use crate::kinematics::CoordinateId;
use crate::state::State;

/// A hold is worth fewer tries than a goal.
const RESTARTS: usize = 30;
/// Radians. A coordinate that strays by less has been held: 0.1°.
const HELD: f64 = 0.002;

/// For each coordinate that a chain of muscles links to the targeted ones, its value in `state`. Those that carry a
/// point with a goal stay free.
pub(super) fn holds(rule: ForwardRule<'_>, state: &State, targets: &[Target]) -> Vec<Target> {
    if !rule.tables.isolates_goals {
        return Vec::new();
    }
    let mut is_named = vec![false; rule.skeleton.coordinates.len()];
    for target in targets {
        if let &Target::Coordinate(id, _) = target {
            is_named[rule.skeleton.driver(id).coordinate.0] = true;
        }
    }
    let (mut is_linked, mut has_grown) = (is_named.clone(), true);
    while std::mem::take(&mut has_grown) {
        for travel in &rule.tables.travels {
            let moved = || travel.actions.iter().map(|action| action.coordinate.0);
            if moved().any(|index| is_linked[index]) {
                moved().for_each(|index| has_grown |= !std::mem::replace(&mut is_linked[index], true));
            }
        }
    }
    for id in targets.iter().filter(|target| target.is_point()).flat_map(|point| point.coordinates(rule.skeleton)) {
        is_linked[id.0] = false;
    }
    let mut posed = state.clone();
    posed.update_coordinates(rule.skeleton, rule.tables);
    let held = (0..is_linked.len()).filter(|&index| is_linked[index] && !is_named[index]);
    let hold = |index: usize| Target::Coordinate(CoordinateId(index), posed.kinematics.coordinates[index]);
    held.map(hold).take(MAX_GOALS.saturating_sub(targets.len())).collect()
}

impl Search<'_> {
    /// Runs `work` with the holds as targets too.
    fn with_holds<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.targets.len();
        self.targets.append(&mut self.holds);
        self.evaluate(self.progress.clone());
        let outcome = work(self);
        self.holds = self.targets.split_off(count);
        self.errors.truncate(self.errors.len() - self.holds.len());
        outcome
    }

    pub(super) fn keeps_holds(&mut self) -> bool {
        self.holds.is_empty() || self.with_holds(|search| search.worst_error() <= HELD)
    }

    /// Comes as near as it can to the targets and the holds together. What is left to do then starts from there, and
    /// relaxes towards there.
    pub(super) fn approach_while_holding(&mut self, limits: SearchLimits) {
        self.with_holds(|search| search.run(SearchLimits { restarts: RESTARTS.min(limits.restarts), ..limits }));
        self.home.clone_from(&self.progress);
    }
}
