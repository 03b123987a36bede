//! From goals to contractions.

use super::Model;
use crate::diagnostic::Diagnostic;
use crate::geometry::clamp_finite;
use crate::inverse::{ForwardRule, MAX_GOALS, Search, SearchLimits, Target, misses};
use crate::kinematics::{BoneId, CoordinateId, MuscleId};
use crate::spec::LARGEST_NUMBER;
use crate::state::State;

/// Something for [`Model::solve`] to reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal(pub(crate) Target);

impl Goal {
    /// A coordinate's value, in degrees or metres.
    pub fn coordinate(model: &Model, coordinate: CoordinateId, value: f64) -> Goal {
        let unit = model.skeleton.coordinates[coordinate.0].unit;
        Goal(Target::Coordinate(coordinate, unit.to_model(finite(value))))
    }

    /// A world position for a point on a bone, `along` it from 0 at its start to 1 at its end.
    pub fn point(model: &Model, bone: BoneId, along: f64, at: [f64; 3]) -> Goal {
        let own = &model.skeleton.bones[bone.0];
        Goal(Target::Point { bone, rest: own.start.lerp(&own.end, finite(along)), at: at.map(finite).into() })
    }
}

fn finite(value: f64) -> f64 {
    clamp_finite(value, LARGEST_NUMBER)
}

impl Model {
    /// Changes the state's contractions to small ones that reach the goals, or come nearest. Muscles that can move
    /// no goal stay as they are. It takes some milliseconds, and aims for 500 goals at most.
    ///
    /// Returns a warning for each goal that is missed, which says by how much and why.
    pub fn solve(&self, state: &mut State, goals: &[Goal]) -> Vec<Diagnostic> {
        self.solve_thoroughly(state, goals, None)
    }

    /// As [`Model::solve`], but no muscle relaxes below its contraction in `least`.
    pub fn solve_above(&self, state: &mut State, goals: &[Goal], least: &State) -> Vec<Diagnostic> {
        self.solve_thoroughly(state, goals, Some(&least.inputs.contractions))
    }

    fn solve_thoroughly(&self, state: &mut State, goals: &[Goal], least: Option<&[f64]>) -> Vec<Diagnostic> {
        let mut search = self.search(state, goals, least);
        search.run(SearchLimits::THOROUGH);
        *state = search.state;
        self.misses(state, goals)
    }

    /// A quick [`Model::solve`] for goals that move a little each frame, as in a drag. It starts from the state's
    /// contractions, and keeps as near as it can to those of `home`, such as the pose before the drag.
    pub fn follow(&self, state: &mut State, goals: &[Goal], home: &State) {
        let mut search = self.search(state, goals, None);
        let mut home = home.clone();
        self.pose_bones(&mut home);
        search.stay_near(&home);
        // A local minimum then gets another try in each frame, and the answer still depends on the arguments alone.
        search.seed_from_targets();
        search.run(SearchLimits::ONE_FRAME);
        *state = search.state;
        self.pose(state);
    }

    /// A warning for each goal that the state's contractions miss, which says by how much and why.
    pub fn misses(&self, state: &mut State, goals: &[Goal]) -> Vec<Diagnostic> {
        let targets: Vec<Target> = goals.iter().map(|goal| goal.0).collect();
        let misses = misses(self.forward_rule(), state, &targets);
        // The search places only the bones, and the muscles must be left on them.
        self.pose(state);
        misses.into_iter().flatten().collect()
    }

    /// Those that [`Model::solve`] may change, since they can move one of the goals.
    pub(crate) fn muscles_for(&self, state: &State, goals: &[Goal]) -> Vec<MuscleId> {
        self.search(state, goals, None).muscles
    }

    pub(crate) fn forward_rule(&self) -> ForwardRule<'_> {
        ForwardRule { skeleton: &self.skeleton, tables: &self.contraction }
    }

    fn search(&self, state: &State, goals: &[Goal], least_contractions: Option<&[f64]>) -> Search<'_> {
        let targets = goals.iter().take(MAX_GOALS).map(|goal| goal.0).collect();
        Search::new(self.forward_rule(), state.clone(), targets, least_contractions)
    }
}
