//! Turns the goals of steps into ramps of muscles.
//!
//! Steps are taken in the order of time. For each, `standing` finds the contractions at its end, and `transition`
//! those on the way there.

mod standing;
mod transition;

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::animation::Animation;
use super::ramps::Ramp;
use crate::compile::mirror::Side;
use crate::compile::paths::place_on_bone;
use crate::diagnostic::{ErrorKind, Report, Span};
use crate::inverse::{MAX_GOALS, Target};
use crate::kinematics::{MuscleId, Skeleton};
use crate::model::Model;
use crate::spec::path::Point;
use crate::spec::sequence::Step;
use crate::state::State;
use standing::StandingGoals;
use transition::{Transition, Turns};

/// Each takes some milliseconds.
const MAX_STEPS: usize = 2000;
/// A contraction that changes by less needs no ramp.
const UNCHANGED: f64 = 1e-7;

/// A step's goals, and its timing in a ramp.
pub(super) struct GoalStep {
    pub ramp: Ramp,
    pub goals: Vec<WrittenGoal>,
}

#[derive(Clone, Copy)]
pub(super) struct WrittenGoal {
    target: Target,
    span: Span,
}

/// What the steps so far have done to one muscle.
#[derive(Clone, Default)]
struct MuscleHistory {
    /// Its last ramp, and the contraction that this starts from.
    last_ramp: Option<(Ramp, f64)>,
    /// The time of the last step that named it, and the contraction that this asked for.
    last_named: Option<(f64, f64)>,
}

impl MuscleHistory {
    fn contraction(&self, time: f64) -> f64 {
        self.last_ramp.as_ref().map_or(0.0, |(ramp, from)| ramp.value(*from, time))
    }

    fn final_contraction(&self) -> f64 {
        self.contraction(f64::INFINITY)
    }

    fn add(&mut self, ramp: Ramp) {
        let from = self.contraction(ramp.at);
        self.last_ramp = Some((ramp, from));
    }

    /// What a step asks of it by name at this very time, or else 0.
    fn asked_at(&self, time: f64) -> f64 {
        self.last_named.filter(|&(at, _)| at == time).map_or(0.0, |(_, contraction)| contraction)
    }
}

pub(super) fn goals_of(step: &Step, side: Side, skeleton: &Skeleton, report: &mut Report) -> Vec<WrittenGoal> {
    let mut goals = Vec::new();
    for (name, value) in step.poses() {
        if let Some(id) = report.look_up(name.span, || skeleton.find_independent_coordinate(&side.name(&name))) {
            let coordinate = &skeleton.coordinates[id.0];
            let sign = side.axis_sign(coordinate.component.unwrap_or(0));
            let target = Target::Coordinate(id, coordinate.unit.to_model(sign * value.value));
            goals.push(WrittenGoal { target, span: value.span });
        }
    }
    for reach in step.reaches() {
        let point = Point::new(&reach.bone, &reach.along, &reach.offset, &None);
        if let Some((bone, rest)) = place_on_bone(&point, side, skeleton, report) {
            let at = side.vector(reach.at.value.into()).into();
            goals.push(WrittenGoal { target: Target::Point { bone, rest, at }, span: reach.at.span });
        }
    }
    goals
}

/// Adds to `ramps`, which holds those of the plain steps. The goals must work around what `tracks` play, `delay`
/// seconds on.
pub(super) fn add_ramps(
    steps: Vec<GoalStep>,
    ramps: &mut BTreeMap<MuscleId, Vec<Ramp>>,
    tracks: &Animation,
    delay: f64,
    model: &Model,
    report: &mut Report,
) {
    let mut plain = in_order(ramps).into_iter().peekable();
    let mut histories = vec![MuscleHistory::default(); model.muscles().len()];
    let mut standing = StandingGoals::new(model);
    let mut turns = Turns::default();
    for (count, GoalStep { ramp, goals }) in merged(steps).into_iter().enumerate() {
        if count == MAX_STEPS || goals.len() + standing.len() > MAX_GOALS {
            let message =
                format!("this is past the limit of {MAX_STEPS} steps with goals, or of {MAX_GOALS} goals at once");
            let help = "write the poses as a table, and convert it with `sinew fit`";
            return report.error_of_kind(ErrorKind::Limit, goals[0].span, message, help);
        }
        while let Some((muscle, earlier)) = plain.next_if(|(_, own)| own.at <= ramp.at) {
            histories[muscle.0].last_named = Some((earlier.at, earlier.to));
            histories[muscle.0].add(earlier);
            standing.drop_those_moved_by(muscle);
        }
        standing.drop_those_replaced_by(&goals);

        let mut tracked = model.state();
        tracks.sample(ramp.at + ramp.over + delay, false, &mut tracked.inputs);
        // Tracks win anyway, and a muscle that is named at the same moment is meant to keep its contraction.
        let pairs = tracked.inputs.contractions.iter().zip(&histories);
        let floors: Vec<f64> = pairs.map(|(tracked, history)| tracked.max(history.asked_at(ramp.at))).collect();
        let start = with_steps(model, &tracked, histories.iter().map(|history| history.contraction(ramp.at)));
        let undisturbed_end = with_steps(model, &tracked, histories.iter().map(MuscleHistory::final_contraction));

        let asked = standing.coordinates_asked_by(&goals);
        let (search, end) = standing.solve(goals, &undisturbed_end, &floors, report);
        let Transition { ramp, waypoints } = turns.transition(model, search, [&start, &end], &ramp, &asked);
        for (muscle, waypoints) in waypoints {
            let history = &mut histories[muscle.0];
            if let Some(new) = ramp_through(waypoints, &ramp, floors[muscle.0], history) {
                // It takes the place of a ramp that starts with it, but follows a jump.
                let own = ramps.entry(muscle).or_default();
                own.retain(|earlier| earlier.at != new.at || (earlier.over == 0.0 && new.over > 0.0));
                own.push(new.clone());
                history.add(new);
            }
        }
    }
}

/// In the order of time, with steps of the same timing made one.
fn merged(mut steps: Vec<GoalStep>) -> Vec<GoalStep> {
    let timing = |step: &GoalStep| (step.ramp.at, step.ramp.over, step.ramp.ease);
    steps.sort_by(|a, b| timing(a).partial_cmp(&timing(b)).unwrap_or(Ordering::Equal));
    let mut merged: Vec<GoalStep> = Vec::new();
    for mut step in steps {
        let Some(earlier) = merged.last_mut().filter(|earlier| timing(earlier) == timing(&step)) else {
            merged.push(step);
            continue;
        };
        // A step's twin gives way where the step itself names that coordinate or bone.
        let is_twin = earlier.goals.iter().any(|own| own.span == step.goals[0].span);
        if is_twin {
            step.goals.retain(|goal| !earlier.goals.iter().any(|own| own.target.replaces(&goal.target)));
        }
        earlier.goals.append(&mut step.goals);
    }
    merged
}

/// All muscles' ramps in the order in which they start.
fn in_order(ramps: &BTreeMap<MuscleId, Vec<Ramp>>) -> Vec<(MuscleId, Ramp)> {
    let mut all: Vec<(MuscleId, Ramp)> =
        ramps.iter().flat_map(|(&muscle, own)| own.iter().map(move |ramp| (muscle, ramp.clone()))).collect();
    all.sort_by(|a, b| a.1.order(&b.1));
    all
}

/// The pose of the tracks, with each muscle at least as contracted as the steps make it.
fn with_steps(model: &Model, tracked: &State, by_steps: impl Iterator<Item = f64>) -> State {
    let mut state = tracked.clone();
    for (contraction, by_step) in state.inputs.contractions.iter_mut().zip(by_steps) {
        *contraction = contraction.max(by_step);
    }
    model.pose_bones(&mut state);
    state
}

/// The ramp that takes one muscle through its waypoints, with the `timing` of that ramp. `None` if it stays as it is.
fn ramp_through(mut waypoints: Vec<f64>, timing: &Ramp, floor: f64, history: &MuscleHistory) -> Option<Ramp> {
    // What a track holds up needs no step to do it.
    let asked = history.asked_at(timing.at);
    for contraction in waypoints.iter_mut().filter(|own| **own <= floor + UNCHANGED && floor > asked) {
        *contraction = asked;
    }
    let (from, to) = (history.contraction(timing.at), waypoints[waypoints.len() - 1]);
    if waypoints[0] <= floor + UNCHANGED {
        waypoints[0] = from;
    }
    let differs = |contraction: &f64| (contraction - from).abs() > UNCHANGED;
    if !waypoints.iter().any(differs) && !differs(&history.final_contraction()) {
        return None;
    }
    let last = waypoints.len() as f64 - 1.0;
    let deviations = waypoints.iter().zip(0..).map(|(own, index)| own - from - (to - from) * f64::from(index) / last);
    Some(Ramp { to, deviations: deviations.collect(), ..*timing })
}
