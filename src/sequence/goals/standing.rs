//! The goals that earlier steps have set, and that still stand.
//!
//! A goal stands until another takes its place, or a step names a muscle that moves it. Each step is solved
//! together with the standing goals that it could disturb.

use std::collections::{BTreeSet, HashSet};

use super::WrittenGoal;
use crate::diagnostic::Report;
use crate::inverse::{Search, SearchLimits, Target, misses};
use crate::kinematics::{CoordinateId, MuscleId};
use crate::model::Model;
use crate::state::State;

/// How many of the first answers, and of the latest, a later step can come back to.
const REMEMBERED: usize = 16;

pub(super) struct StandingGoals<'a> {
    model: &'a Model,
    goals: Vec<WrittenGoal>,
    answers: Vec<Answer>,
}

/// All the targets that stood after a step, and the contractions found for them.
struct Answer {
    targets: Vec<Target>,
    contractions: Vec<f64>,
}

impl<'a> StandingGoals<'a> {
    pub fn new(model: &'a Model) -> Self {
        let at_rest = Answer { targets: Vec::new(), contractions: vec![0.0; model.muscles().len()] };
        StandingGoals { model, goals: Vec::new(), answers: vec![at_rest] }
    }

    pub fn len(&self) -> usize {
        self.goals.len()
    }

    pub fn drop_those_moved_by(&mut self, muscle: MuscleId) {
        self.goals.retain(|goal| !can_move(self.model, &[muscle], &goal.target));
    }

    pub fn drop_those_replaced_by(&mut self, new: &[WrittenGoal]) {
        self.goals.retain(|old| !new.iter().any(|goal| goal.target.replaces(&old.target)));
    }

    /// Those of the new goals, less any that a point's goal only passes through and that have a goal of their own.
    pub fn coordinates_asked_by(&self, new: &[WrittenGoal]) -> BTreeSet<CoordinateId> {
        let named = |goal: &WrittenGoal| if let Target::Coordinate(id, _) = goal.target { Some(id) } else { None };
        let standing: BTreeSet<CoordinateId> = self.goals.iter().filter_map(named).collect();
        let points = new.iter().filter(|goal| goal.target.is_point());
        let carrying = points.flat_map(|goal| goal.target.coordinates(&self.model.skeleton));
        carrying.filter(|id| !standing.contains(id)).chain(new.iter().filter_map(named)).collect()
    }

    /// Adds the new goals, and returns the search with the state that it ends in. An earlier goal for a point that
    /// cannot be kept with them is let go.
    pub fn solve(
        &mut self,
        new: Vec<WrittenGoal>,
        start: &State,
        floors: &[f64],
        report: &mut Report,
    ) -> (Search<'a>, State) {
        loop {
            let (mut search, solved) = self.search_for(&new, start, floors);
            search.run(SearchLimits::THOROUGH);
            // Many contractions give one pose. Goals that were asked for before get the same ones again, so loops close.
            let targets: Vec<Target> = self.goals.iter().chain(&new).map(|goal| goal.target).collect();
            let earlier = self.answers.iter().filter(|answer| answer.targets.iter().all(|own| targets.contains(own)));
            search.prefer(earlier.map(|answer| &answer.contractions[..]));

            let mut end = search.state.clone();
            let misses = misses(self.model.forward_rule(), &mut end, &search.targets);
            let is_missed =
                |target: &Target| search.targets.iter().zip(&misses).any(|(own, miss)| own == target && miss.is_some());
            let count_before = self.goals.len();
            self.goals.retain(|goal| !(goal.target.is_point() && is_missed(&goal.target)));
            if self.goals.len() < count_before {
                continue;
            }

            for (miss, goal) in misses.into_iter().zip(solved) {
                if let Some(miss) = miss {
                    report.add(goal.span, miss);
                }
            }
            if self.answers.len() == 2 * REMEMBERED {
                self.answers.remove(REMEMBERED);
            }
            self.answers.push(Answer { targets, contractions: end.inputs.contractions.clone() });
            self.goals.extend(new);
            return (search, end);
        }
    }

    /// A search for the new goals and the standing ones that its muscles could disturb, and all those goals.
    fn search_for(&self, new: &[WrittenGoal], start: &State, floors: &[f64]) -> (Search<'a>, Vec<WrittenGoal>) {
        let (mut included, mut left_out) = (new.to_vec(), self.goals.clone());
        loop {
            let targets = included.iter().map(|goal| goal.target).collect();
            let search = Search::new(self.model.forward_rule(), start.clone(), targets, Some(floors));
            let count_before = included.len();
            included.extend(left_out.extract_if(.., |goal| can_move(self.model, &search.muscles, &goal.target)));
            if included.len() == count_before {
                return (search, included);
            }
        }
    }
}

fn can_move(model: &Model, muscles: &[MuscleId], target: &Target) -> bool {
    let coordinates: HashSet<_> = target.coordinates(&model.skeleton).into_iter().collect();
    let mut actions = muscles.iter().flat_map(|id| &model.contraction.travels[id.0].actions);
    actions.any(|action| coordinates.contains(&action.coordinate))
}
