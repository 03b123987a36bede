//! What to try, in turn: descend to the targets, restart out of local minima, relax, and bend a straight limb.

use super::{MET, Search};
use crate::inverse::Target;
use crate::kinematics::{CoordinateId, MuscleId};

/// Radians. A hinge that is bent by less counts as straight.
const STRAIGHT: f64 = 0.3;
/// The progress that a straight hinge is tried at.
const BENDING: f64 = 0.3;
/// A progress that turns a joint by under half a degree.
#[cfg(feature = "viewer")]
const SLIGHT_PROGRESS: f64 = 0.003;
/// What a descent leaves of a contraction that it has all but given up. It would keep a loop from closing.
const LEFTOVER_PROGRESS: f64 = 1e-5;
/// In the errors' radians. A point that is nearer to its home has not moved.
const SLIGHT_MOVE: f64 = 0.003;
/// Another answer changes the pose, so it must leave less than this part of the cost.
const WORTH_A_CHANGE: f64 = 0.9;

/// How hard to look.
#[derive(Clone, Copy)]
pub(crate) struct SearchLimits {
    /// Tries at leaving a local minimum.
    pub restarts: usize,
    /// Tries at keeping the targets with smaller contractions.
    pub relaxations: usize,
    /// The part of its progress that each muscle gives up in the first of those.
    pub first_relaxation: f64,
    /// The part of the cost that a restart must get below, to be kept.
    pub kept_below: f64,
}

impl SearchLimits {
    pub const THOROUGH: SearchLimits =
        SearchLimits { restarts: 300, relaxations: 40, first_relaxation: 0.5, kept_below: 0.999 };
    /// As thorough, but it keeps its answer unless another is clearly better, so that a motion does not flicker.
    pub const STEADY: SearchLimits = SearchLimits { kept_below: WORTH_A_CHANGE, ..SearchLimits::THOROUGH };
    /// Quick enough for every frame of a drag.
    pub const ONE_FRAME: SearchLimits =
        SearchLimits { restarts: 1, relaxations: 2, first_relaxation: 0.15, kept_below: WORTH_A_CHANGE };
    /// Only the nearest answer.
    pub const DESCENT_ONLY: SearchLimits =
        SearchLimits { restarts: 0, relaxations: 0, first_relaxation: 0.0, kept_below: WORTH_A_CHANGE };
}

impl Search<'_> {
    /// Leaves the answer in its state, with the coordinates up to date. Returns the worst error, in radians.
    pub fn run(&mut self, limits: SearchLimits) -> f64 {
        // The quick searches follow a motion, and are given all their coordinates.
        if !self.holds.is_empty() && limits.restarts > 1 {
            self.approach_while_holding(limits);
        }
        let mut cost = self.descend(self.progress.clone());
        for _ in 0..limits.restarts {
            if self.is_met() {
                break;
            }
            let before = self.progress.clone();
            let start = self.random_start();
            let new_cost = self.descend(start);
            cost = if new_cost < limits.kept_below * cost { new_cost } else { self.evaluate(before) };
        }
        cost = self.relax(cost, limits);
        if limits.relaxations > 0 {
            self.try_bending(cost, limits);
        }
        if limits.restarts > 1 {
            self.drop_contractions_below(LEFTOVER_PROGRESS);
        }
        self.worst_error()
    }

    /// Bending a straight elbow does not at first bring the hand nearer, so a descent would sooner shrug and twist
    /// the wrist. This starts again with such hinges bent, and keeps the better answer.
    fn try_bending(&mut self, cost: f64, SearchLimits { restarts, relaxations, .. }: SearchLimits) {
        // A hinge that bent only late in the descent leaves the shrug behind, so a thorough search tries it too.
        let Some(start) = self.bent_start(restarts > 1) else { return };
        let (before, distance_before) = (self.progress.clone(), self.distance_from_home());
        let new_cost = self.descend(start);
        let is_nearer = new_cost < WORTH_A_CHANGE * cost && cost > MET;
        if is_nearer || self.is_met() {
            // It has more to give up than an answer that has been relaxed before.
            self.relax(new_cost, SearchLimits { relaxations: relaxations.max(5), ..SearchLimits::THOROUGH });
        }
        let is_more_relaxed = self.is_met() && self.distance_from_home() < WORTH_A_CHANGE * distance_before;
        if !is_nearer && !is_more_relaxed {
            self.evaluate(before);
        }
    }

    /// Moves every muscle towards home and descends again, for as long as that keeps the targets. Takes and returns
    /// the cost.
    fn relax(&mut self, mut cost: f64, limits: SearchLimits) -> f64 {
        let mut part = limits.first_relaxation;
        for _ in 0..limits.relaxations {
            let (before, distance_before) = (self.progress.clone(), self.distance_from_home());
            let relaxed = |(progress, home): (&f64, &f64)| {
                // The constant term takes a muscle that does no good all the way home.
                let kept = ((progress - home).abs() * (1.0 - part) - 0.1 * part).max(0.0);
                home + (progress - home).signum() * kept
            };
            let new_cost = self.descend(before.iter().zip(&self.home).map(relaxed).collect());
            let keeps_targets = self.is_met() || new_cost <= cost * (1.0 + 1e-6);
            if keeps_targets && self.distance_from_home() < distance_before - 1e-6 {
                cost = cost.min(new_cost);
            } else {
                self.evaluate(before);
                part *= 0.5;
            }
            if part < 2e-3 {
                break;
            }
        }
        cost
    }

    /// After a run, changes to the first of these contractions that meets the targets as well, if any does.
    pub fn prefer<'c>(&mut self, choices: impl Iterator<Item = &'c [f64]>) {
        let found = self.progress.clone();
        let good_enough = (self.worst_error() + MET / 10.0).max(MET);
        let keeps_holds = self.keeps_holds();
        for contractions in choices {
            self.evaluate(self.progress_of(contractions));
            if self.worst_error() <= good_enough && (!keeps_holds || self.keeps_holds()) {
                return;
            }
        }
        self.evaluate(found);
    }

    /// Relaxes the muscles whose work cannot be seen.
    #[cfg(feature = "viewer")]
    pub fn drop_slight_contractions(&mut self) {
        self.drop_contractions_below(SLIGHT_PROGRESS);
    }

    fn drop_contractions_below(&mut self, least: f64) {
        let pairs = self.progress.iter().zip(&self.floors);
        self.evaluate(pairs.map(|(&progress, &floor)| if progress < least { floor } else { progress }).collect());
    }

    /// What relaxing makes small. Its linear term favours few muscles, and its square small contractions.
    fn distance_from_home(&self) -> f64 {
        let apart = self.progress.iter().zip(&self.home).map(|(progress, home)| (progress - home).abs());
        apart.zip(&self.weights).map(|(apart, weight)| apart * (apart + 0.2) / weight).sum()
    }

    /// Home, but with each straight hinge bent that carries a point which has left its home.
    fn bent_start(&self, even_if_bent: bool) -> Option<Vec<f64>> {
        let has_moved = |target: &&Target| match **target {
            Target::Point { bone, rest, at } => {
                (self.home_frames[bone.0] * rest - at).norm() * self.radians_per_metre > SLIGHT_MOVE
            }
            Target::Coordinate(..) => false,
        };
        let carrying = self.targets.iter().filter(has_moved).flat_map(|target| target.coordinates(self.rule.skeleton));
        let mut start: Option<Vec<f64>> = None;
        let is_straight = |id: CoordinateId| {
            (self.state.kinematics.coordinates[id.0] - self.rule.skeleton.coordinates[id.0].rest).abs() < STRAIGHT
        };
        for hinge in carrying.filter(|&id| self.bends_one_way(id) && (even_if_bent || is_straight(id))) {
            if let Some(muscle) = self.best_flexor(hinge) {
                let progress = &mut start.get_or_insert_with(|| self.home.clone())[muscle];
                *progress = progress.max(BENDING);
            }
        }
        start
    }

    /// As an elbow does.
    fn bends_one_way(&self, id: CoordinateId) -> bool {
        let own = &self.rule.skeleton.coordinates[id.0];
        let (below, above) = (own.rest - own.min, own.max - own.rest);
        own.ball.is_none() && 4.0 * below.min(above) < below.max(above)
    }

    /// The index of the muscle that turns this hinge most, less what it does to other coordinates.
    fn best_flexor(&self, hinge: CoordinateId) -> Option<usize> {
        let merit = |index: &usize| -> f64 {
            let offsets = self.rule.tables.travels[self.muscles[*index].0].offsets(1.0);
            offsets.map(|(action, by)| if action.coordinate == hinge { by.abs() } else { -by.abs() }).sum()
        };
        let able = (0..self.muscles.len()).filter(|index| merit(index) > STRAIGHT);
        able.max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }

    /// A slack muscle has no derivative, so no descent would call on it. This changes muscles at random around one
    /// large error.
    fn random_start(&mut self) -> Vec<f64> {
        let draws: Vec<f64> = self.errors.iter().map(|error| error.abs() * self.random.f64()).collect();
        let chosen_row = (0..draws.len()).max_by(|&a, &b| draws[a].total_cmp(&draws[b])).unwrap_or(0);

        // The coordinates that change that error, and half of the time also those that their muscles move.
        let jacobian = self.jacobian_by_coordinates();
        let mut is_near: Vec<bool> =
            jacobian.iter().map(|column| column.iter().any(|&(row, _)| row == chosen_row)).collect();
        let travels = &self.rule.tables.travels;
        let moved_by = |id: &MuscleId| travels[id.0].actions.iter().map(|action| action.coordinate.0);
        if self.random.bool() {
            let near: Vec<&MuscleId> = self.muscles.iter().filter(|id| moved_by(id).any(|own| is_near[own])).collect();
            near.into_iter().flat_map(moved_by).for_each(|own| is_near[own] = true);
        }

        let chance = 0.2 + 0.8 * self.random.f64();
        let largest = self.random.f64().sqrt();
        let mut start = self.progress.clone();
        for (index, id) in self.muscles.iter().enumerate() {
            if moved_by(id).any(|own| is_near[own]) && self.random.f64() < chance * self.weights[index].sqrt() {
                start[index] = (largest * self.random.f64()).max(self.floors[index]);
            }
        }
        start
    }
}
