//! Turns the goals of steps into ramps of muscles.
//!
//! A goal stands until another takes its place, or a step names a muscle that moves it. Each step is solved
//! together with the standing goals that it could disturb.

mod route;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Sequence;
use super::ramps::Ramp;
use crate::compile::mirror::Side;
use crate::compile::paths::place_on_bone;
use crate::diagnostic::{Report, Span};
use crate::inverse::{Aim, Goal, MAX_GOALS, Patience, Search, misses};
use crate::model::{CoordinateId, Model, MuscleId};
use crate::pose::State;
use crate::spec::path::Point;
use crate::spec::sequence::Step;
use route::{Route, Turns};

/// Each takes some milliseconds.
const MAX_STEPS: usize = 2000;
/// How many of the first answers, and of the latest, a later step can come back to.
const REMEMBERED: usize = 16;

/// A contraction that changes by less needs no ramp.
const UNCHANGED: f64 = 1e-7;

/// A step's goals, and its timing in a ramp.
pub(super) struct Aiming {
    pub ramp: Ramp,
    pub goals: Vec<(Goal, Span)>,
}

/// All the goals that stood after a step, and the contractions found for them.
struct Answer {
    goals: Vec<Goal>,
    contractions: Vec<f64>,
}

/// A muscle's last ramp so far, and the level that it starts from.
#[derive(Clone, Default)]
struct Latest(Option<(Ramp, f64)>);

impl Latest {
    fn value(&self, time: f64) -> f64 {
        self.0.as_ref().map_or(0.0, |(ramp, from)| ramp.value(*from, time))
    }

    fn heading(&self) -> f64 {
        self.value(f64::INFINITY)
    }

    fn go_on(&mut self, ramp: Ramp) {
        let from = self.value(ramp.at);
        self.0 = Some((ramp, from));
    }
}

pub(super) fn goals_of(step: &Step, side: Side, model: &Model, report: &mut Report) -> Vec<(Goal, Span)> {
    let mut goals = Vec::new();
    for (name, value) in step.poses() {
        goals.extend(report.look_up(name.span, || model.find_free_coordinate(&side.name(&name))).map(|id| {
            let sign = side.axis_sign(model.coordinates[id.0].place.unwrap_or(0));
            (Goal::coordinate(model, id, sign * value.value), value.span)
        }));
    }
    for reach in step.reaches() {
        let place = place_on_bone(&Point::new(&reach.bone, &reach.along, &reach.offset, &None), side, model, report);
        let at = side.vector(reach.at.value.into()).into();
        goals.extend(place.map(|(bone, rest)| (Goal(Aim::Point { bone, rest, at }), reach.at.span)));
    }
    goals
}

/// Adds to `ramps`, which holds those of the plain steps. `tracks` plays what the goals must work around,
/// `delay` seconds on.
pub(super) fn add_ramps(
    mut aimings: Vec<Aiming>,
    ramps: &mut BTreeMap<MuscleId, Vec<Ramp>>,
    (tracks, delay): (&Sequence, f64),
    model: &Model,
    report: &mut Report,
) {
    let timing = |ramp: &Ramp| (ramp.at, ramp.over, ramp.ease);
    aimings.sort_by(|a, b| timing(&a.ramp).partial_cmp(&timing(&b.ramp)).unwrap_or(std::cmp::Ordering::Equal));
    aimings.dedup_by(|later, earlier| {
        timing(&later.ramp) == timing(&earlier.ramp) && {
            // A step's twin gives way where the step itself names that coordinate or bone.
            let is_twin = earlier.goals.iter().any(|own| own.1 == later.goals[0].1);
            later
                .goals
                .retain(|(goal, _)| !is_twin || earlier.goals.iter().all(|own| own.0.subject() != goal.subject()));
            earlier.goals.append(&mut later.goals);
            true
        }
    });
    let mut plain: Vec<(MuscleId, Ramp)> =
        ramps.iter().flat_map(|(&id, own)| own.iter().map(move |ramp| (id, ramp.clone()))).collect();
    let rank = |ramp: &Ramp| (ramp.at, ramp.over > 0.0, ramp.to);
    plain.sort_by(|a, b| rank(&a.1).partial_cmp(&rank(&b.1)).unwrap_or(std::cmp::Ordering::Equal));
    let mut plain = plain.into_iter().peekable();
    let (mut latest, mut turns) = (vec![Latest::default(); model.muscles.len()], Turns::default());
    let (mut standing, mut named_at) = (Vec::<(Goal, Span)>::new(), vec![(f64::NAN, 0.0); model.muscles.len()]);
    let mut answers = vec![Answer { goals: Vec::new(), contractions: vec![0.0; model.muscles.len()] }];
    for (count, Aiming { ramp, goals }) in aimings.into_iter().enumerate() {
        if count == MAX_STEPS || goals.len() + standing.len() > MAX_GOALS {
            let message =
                format!("this is past the limit of {MAX_STEPS} steps with goals, or of {MAX_GOALS} goals at once");
            return report.error(goals[0].1, message, "write the poses as a table, and convert it with `sinew fit`");
        }
        while let Some((id, own)) = plain.next_if(|(_, own)| own.at <= ramp.at) {
            named_at[id.0] = (own.at, own.to);
            latest[id.0].go_on(own);
            standing.retain(|(goal, _)| !can_move(model, &[id], goal));
        }
        standing.retain(|(old, _)| goals.iter().all(|(new, _)| new.subject() != old.subject()));
        let mut state = model.state();
        tracks.apply(ramp.at + ramp.over + delay, &mut state);
        // Tracks win anyway, and a muscle that is named at the same moment is meant to keep its level.
        let floor =
            |(&tracked, &(at, level)): (&f64, &(f64, f64))| if at == ramp.at { tracked.max(level) } else { tracked };
        let floors: Vec<f64> = state.contractions.iter().zip(&named_at).map(floor).collect();
        let posed = |level: &dyn Fn(&Latest) -> f64| {
            let mut state = state.clone();
            state.contractions.iter_mut().zip(&latest).for_each(|(own, latest)| *own = own.max(level(latest)));
            model.pose(&mut state);
            state
        };
        let (now, heading) = (posed(&|own| own.value(ramp.at)), posed(&Latest::heading));

        let asked = asked_coordinates(model, &goals, &standing);
        let (search, end) = solve(model, &heading, &floors, goals, &mut standing, &mut answers, report);
        let Route { ramp, levels } = turns.route(model, search, [&now, &end], &ramp, &asked);
        for (id, mut route) in levels {
            // What a track holds up needs no step to do it.
            let own = if named_at[id.0].0 == ramp.at { named_at[id.0].1 } else { 0.0 };
            let is_held_up = |level: &&mut f64| **level <= floors[id.0] + UNCHANGED && floors[id.0] > own;
            route.iter_mut().filter(is_held_up).for_each(|level| *level = own);
            let (from, to, last) = (latest[id.0].value(ramp.at), route[route.len() - 1], route.len() as f64 - 1.0);
            if route[0] <= floors[id.0] + UNCHANGED {
                route[0] = from;
            }
            if route.iter().chain([&latest[id.0].heading()]).any(|level| (level - from).abs() > UNCHANGED) {
                let bends =
                    route.iter().zip(0..).map(|(level, step)| level - from - (to - from) * f64::from(step) / last);
                let (own, ramp) = (ramps.entry(id).or_default(), Ramp { to, bends: bends.collect(), ..ramp });
                own.retain(|earlier| earlier.at != ramp.at || (earlier.over == 0.0 && ramp.over > 0.0));
                own.push(ramp.clone());
                latest[id.0].go_on(ramp);
            }
        }
    }
}

/// Those of the new goals, less any that a bone's goal only passes through and that have a goal of their own.
fn asked_coordinates(model: &Model, new: &[(Goal, Span)], standing: &[(Goal, Span)]) -> BTreeSet<CoordinateId> {
    let named = |goals: &[(Goal, Span)]| goals.iter().filter_map(|(goal, _)| goal.subject().ok()).collect();
    let (own, others): (BTreeSet<_>, BTreeSet<_>) = (named(new), named(standing));
    let points = new.iter().filter(|(goal, _)| goal.subject().is_err());
    points.flat_map(|(goal, _)| goal.coordinates(model)).filter(|id| !others.contains(id)).chain(own).collect()
}

/// Adds the new goals to those that stand. A bone's earlier goal that cannot be kept with them is let go.
fn solve<'a>(
    model: &'a Model,
    start: &State,
    floors: &[f64],
    new: Vec<(Goal, Span)>,
    standing: &mut Vec<(Goal, Span)>,
    answers: &mut Vec<Answer>,
    report: &mut Report,
) -> (Search<'a>, State) {
    loop {
        let (mut search, spans) = search_for(model, start, floors, &new, standing);
        let goals: Vec<Goal> = standing.iter().chain(&new).map(|&(goal, _)| goal).collect();
        search.run(Patience::FULL);
        // Many contractions give one pose. Goals that were asked for before get the same ones again, so loops close.
        let earlier = answers.iter().filter(|earlier| earlier.goals.iter().all(|goal| goals.contains(goal)));
        search.prefer(earlier.map(|earlier| &earlier.contractions[..]));
        let mut end = search.state.clone();
        let misses = misses(model, &mut end, &search.goals);
        let is_lost = |goal: &Goal| search.goals.iter().zip(&misses).any(|(own, miss)| own == goal && miss.is_some());
        if standing.extract_if(.., |(goal, _)| goal.subject().is_err() && is_lost(goal)).count() > 0 {
            continue;
        }
        for (miss, span) in misses.into_iter().zip(spans) {
            miss.into_iter().for_each(|miss| report.warn(span, miss.message(), miss.help()));
        }
        if answers.len() == 2 * REMEMBERED {
            answers.remove(REMEMBERED);
        }
        answers.push(Answer { goals, contractions: end.contractions.clone() });
        standing.extend(new);
        return (search, end);
    }
}

fn can_move(model: &Model, muscles: &[MuscleId], goal: &Goal) -> bool {
    let own: HashSet<_> = goal.coordinates(model).into_iter().collect();
    muscles.iter().flat_map(|id| &model.muscles[id.0].travel.pulls).any(|pull| own.contains(&pull.coordinate))
}

/// For the new goals, and the standing ones that their muscles could disturb. It also returns where each is written.
fn search_for<'a>(
    model: &'a Model,
    start: &State,
    floors: &[f64],
    new: &[(Goal, Span)],
    standing: &[(Goal, Span)],
) -> (Search<'a>, Vec<Span>) {
    let (mut goals, mut waiting) = (new.to_vec(), standing.to_vec());
    loop {
        let search = Search::new(model, start.clone(), goals.iter().map(|&(goal, _)| goal).collect(), Some(floors));
        let count = goals.len();
        goals.extend(waiting.extract_if(.., |(goal, _)| can_move(model, &search.muscles, goal)));
        if goals.len() == count {
            return (search, goals.into_iter().map(|(_, span)| span).collect());
        }
    }
}
