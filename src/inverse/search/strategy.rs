//! What to try, in turn: descend to the goals, jump out of dead ends, ease off, and bend a straight limb.

use super::{MET, Search};
use crate::inverse::{Aim, Goal};
use crate::model::{CoordinateId, MuscleId};

/// Radians. A hinge that is bent by less counts as straight.
const STRAIGHT: f64 = 0.3;
/// The effort that a straight hinge is tried at.
const BENDING: f64 = 0.3;
/// An effort that turns a joint by under half a degree.
const FAINT: f64 = 0.003;
/// A jump changes the pose, so it must leave less than this part of the cost.
const WORTH_A_JUMP: f64 = 0.9;

/// How hard to look.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// Tries at leaving a dead end.
    pub jumps: usize,
    /// Tries at keeping the goals with less effort, and the part of it that the first one gives up.
    pub easings: usize,
    pub ease: f64,
}

impl Patience {
    pub const FULL: Patience = Patience { jumps: 300, easings: 40, ease: 0.5 };
    /// Only the nearest answer.
    pub const NONE: Patience = Patience { jumps: 0, easings: 0, ease: 0.0 };
}

impl Search<'_> {
    /// Leaves the answer in its state, with the coordinates settled. Returns the worst error, in radians.
    pub fn run(&mut self, patience: Patience) -> f64 {
        let mut cost = self.descend(self.efforts.clone());
        for _ in 0..patience.jumps {
            if self.is_met() {
                break;
            }
            let (before, start) = (self.efforts.clone(), self.jump());
            let landed = self.descend(start);
            cost = if landed < WORTH_A_JUMP * cost { landed } else { self.visit(before) };
        }
        cost = self.ease_off(cost, patience);
        if patience.easings > 0 {
            self.try_bending(cost, patience.easings);
        }
        self.worst_error()
    }

    /// Bending a straight elbow does not at first bring the hand nearer, so a descent would sooner shrug and twist
    /// the wrist. This starts again with such hinges bent, and keeps the better answer.
    fn try_bending(&mut self, cost: f64, easings: usize) {
        let Some(start) = self.bent() else { return };
        let (before, effort) = (self.efforts.clone(), self.effort());
        let landed = self.descend(start);
        let is_nearer = landed < WORTH_A_JUMP * cost && cost > MET;
        if is_nearer || self.is_met() {
            // It has more to give up than an answer that has been eased before.
            self.ease_off(landed, Patience { easings: easings.max(5), ..Patience::FULL });
        }
        if !(is_nearer || self.is_met() && self.effort() < WORTH_A_JUMP * effort) {
            self.visit(before);
        }
    }

    /// Takes and returns the cost.
    fn ease_off(&mut self, mut cost: f64, Patience { easings, mut ease, .. }: Patience) -> f64 {
        for _ in 0..easings {
            let (before, effort) = (self.efforts.clone(), self.effort());
            // The constant part takes a muscle that does no good all the way home.
            let eased = |(effort, home): (&f64, &f64)| {
                home + (effort - home).signum() * ((effort - home).abs() * (1.0 - ease) - 0.1 * ease).max(0.0)
            };
            let landed = self.descend(before.iter().zip(&self.homes).map(eased).collect());
            if (self.is_met() || landed <= cost * (1.0 + 1e-6)) && self.effort() < effort - 1e-6 {
                cost = cost.min(landed);
            } else {
                self.visit(before);
                ease *= 0.5;
            }
            if ease < 2e-3 {
                break;
            }
        }
        cost
    }

    /// After a run, changes to the first of these contractions that meets the goals as well, if any does.
    pub fn prefer<'c>(&mut self, choices: impl Iterator<Item = &'c [f64]>) {
        let (found, good_enough) = (self.efforts.clone(), (self.worst_error() + MET / 10.0).max(MET));
        for contractions in choices {
            self.visit(self.efforts_of(contractions));
            if self.worst_error() <= good_enough {
                return;
            }
        }
        self.visit(found);
    }

    /// Relaxes the muscles whose work cannot be seen.
    pub fn drop_faint_efforts(&mut self) {
        let efforts = self.efforts.iter().zip(&self.floors);
        self.visit(efforts.map(|(&effort, &floor)| if effort < FAINT { floor } else { effort }).collect());
    }

    fn effort(&self) -> f64 {
        let apart = self.efforts.iter().zip(&self.homes).map(|(effort, home)| (effort - home).abs());
        apart.zip(&self.readiness).map(|(apart, readiness)| apart * (apart + 0.2) / readiness).sum()
    }

    /// The home efforts, with each straight hinge bent that carries a point away from its home.
    fn bent(&self) -> Option<Vec<f64>> {
        let model = self.model;
        let is_straight = |id: &CoordinateId| {
            let own = &model.coordinates[id.0];
            let [below, above] = [own.rest - own.min, own.max - own.rest];
            let is_one_way = own.ball.is_none() && 4.0 * below.min(above) < below.max(above);
            is_one_way && (self.state.coordinates[id.0] - own.rest).abs() < STRAIGHT
        };
        let has_moved = |goal: &&Goal| match goal.0 {
            Aim::Point { bone, rest, at } => (self.home_frames[bone.0] * rest - at).norm() * self.per_metre > FAINT,
            Aim::Coordinate(..) => false,
        };
        let points = self.goals.iter().filter(has_moved);
        let mut start: Option<Vec<f64>> = None;
        for hinge in points.flat_map(|goal| goal.coordinates(model)).filter(is_straight) {
            // How far a muscle turns this hinge, less what it does to the others.
            let merit = |index: &usize| {
                let muscle = &model.muscles[self.muscles[*index].0];
                let offsets = muscle.travel.offsets(muscle.rest_length, 1.0);
                offsets.map(|(pull, by)| if pull.coordinate == hinge { by.abs() } else { -by.abs() }).sum::<f64>()
            };
            let able = (0..self.muscles.len()).filter(|index| merit(index) > STRAIGHT);
            if let Some(best) = able.max_by(|a, b| merit(a).total_cmp(&merit(b))) {
                let effort = &mut start.get_or_insert_with(|| self.homes.clone())[best];
                *effort = effort.max(BENDING);
            }
        }
        start
    }

    /// A slack muscle has no slope, so no descent would call on it. This tries others around one large error.
    fn jump(&mut self) -> Vec<f64> {
        let draws: Vec<f64> = self.errors.iter().map(|error| error.abs() * self.random.f64()).collect();
        let row = (0..draws.len()).max_by(|&a, &b| draws[a].total_cmp(&draws[b])).unwrap_or(0);
        let (model, slopes) = (self.model, self.error_slopes());
        let mut is_near: Vec<bool> = slopes.iter().map(|column| column.iter().any(|&(own, _)| own == row)).collect();
        let pulled = |id: &MuscleId| model.muscles[id.0].travel.pulls.iter().map(|pull| pull.coordinate.0);
        if self.random.bool() {
            let near: Vec<&MuscleId> = self.muscles.iter().filter(|id| pulled(id).any(|own| is_near[own])).collect();
            near.into_iter().flat_map(pulled).for_each(|own| is_near[own] = true);
        }
        let (chance, mut efforts) = (0.2 + 0.8 * self.random.f64(), self.efforts.clone());
        let size = self.random.f64().sqrt();
        for (((effort, floor), id), readiness) in
            efforts.iter_mut().zip(&self.floors).zip(&self.muscles).zip(&self.readiness)
        {
            if pulled(id).any(|own| is_near[own]) && self.random.f64() < chance * readiness.sqrt() {
                *effort = (size * self.random.f64()).max(*floor);
            }
        }
        efforts
    }
}
