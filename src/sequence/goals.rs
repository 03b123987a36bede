//! Turns the goals of steps into ramps of muscles.
//!
//! A goal stands until another takes its place, or a step names a muscle that moves it. Each step is solved
//! together with the standing goals that it could disturb, and at waypoints, so that joints turn evenly.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Sequence;
use super::ramps::Ramp;
use crate::compile::mirror::Side;
use crate::compile::paths::place_on_bone;
use crate::diagnostic::{Report, Span};
use crate::inverse::{Aim, Goal, MAX_GOALS, Patience, Search, misses};
use crate::model::{Model, MuscleId};
use crate::pose::State;
use crate::spec::path::Point;
use crate::spec::sequence::Step;

const WAYPOINTS: usize = 16;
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
            earlier.goals.append(&mut later.goals);
            true
        }
    });
    let mut plain: Vec<(MuscleId, Ramp)> =
        ramps.iter().flat_map(|(&id, own)| own.iter().map(move |ramp| (id, ramp.clone()))).collect();
    plain.sort_by(|a, b| a.1.at.total_cmp(&b.1.at).then(a.1.to.total_cmp(&b.1.to)));
    let mut plain = plain.into_iter().peekable();
    // Where each muscle's last ramp is heading.
    let (mut levels, mut standing) = (vec![0.0; model.muscles.len()], Vec::<(Goal, Span)>::new());
    let mut named_at = vec![(f64::NAN, 0.0); model.muscles.len()];
    let mut answers = vec![Answer { goals: Vec::new(), contractions: levels.clone() }];
    for (count, Aiming { ramp, goals }) in aimings.into_iter().enumerate() {
        if count == MAX_STEPS || goals.len() + standing.len() > MAX_GOALS {
            let message =
                format!("this is past the limit of {MAX_STEPS} steps with goals, or of {MAX_GOALS} goals at once");
            return report.error(goals[0].1, message, "write the poses as a table, and convert it with `sinew fit`");
        }
        while let Some((id, own)) = plain.next_if(|(_, own)| own.at <= ramp.at) {
            (levels[id.0], named_at[id.0]) = (own.to, (own.at, own.to));
            standing.retain(|(goal, _)| !can_move(model, &[id], goal));
        }
        standing.retain(|(old, _)| goals.iter().all(|(new, _)| new.subject() != old.subject()));
        let mut state = model.state();
        tracks.apply(ramp.at + ramp.over + delay, &mut state);
        // Tracks win anyway, and a muscle that is named at the same moment is meant to keep its level.
        let floor =
            |(&tracked, &(at, level)): (&f64, &(f64, f64))| if at == ramp.at { tracked.max(level) } else { tracked };
        let floors: Vec<f64> = state.contractions.iter().zip(&named_at).map(floor).collect();
        state.contractions.iter_mut().zip(&levels).for_each(|(own, level)| *own = own.max(*level));
        model.pose(&mut state);

        let (mut search, spans) = search_for(model, &state, &floors, &goals, &standing);
        standing.extend(goals);
        let mut end = answer(&mut search, &standing, &mut answers);
        for (miss, span) in misses(model, &mut end, &search.goals).into_iter().zip(spans) {
            miss.into_iter().for_each(|miss| report.warn(span, miss.message(), miss.help()));
        }
        for (id, mut route) in routes(model, search, [&state, &end], ramp.over > 0.0) {
            // What a track holds up needs no step to do it.
            let own = if named_at[id.0].0 == ramp.at { named_at[id.0].1 } else { 0.0 };
            route
                .iter_mut()
                .filter(|level| **level <= floors[id.0] + UNCHANGED && floors[id.0] > own)
                .for_each(|level| *level = own);
            let (from, to, last) = (levels[id.0], route[route.len() - 1], route.len() as f64);
            if route.iter().any(|level| (level - from).abs() > UNCHANGED) {
                let bends =
                    route.iter().zip(1..).map(|(level, step)| level - from - (to - from) * f64::from(step) / last);
                let own = ramps.entry(id).or_default();
                own.retain(|earlier| earlier.at != ramp.at || (earlier.over == 0.0 && ramp.over > 0.0));
                own.push(Ramp { to, bends: [0.0].into_iter().chain(bends).collect(), ..ramp });
                levels[id.0] = to;
            }
        }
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

/// Many contractions give one pose. Goals that were asked for before get the same ones again, so that loops close.
fn answer(search: &mut Search<'_>, standing: &[(Goal, Span)], answers: &mut Vec<Answer>) -> State {
    let goals: Vec<Goal> = standing.iter().map(|&(goal, _)| goal).collect();
    search.run(Patience::FULL);
    let earlier = answers.iter().filter(|earlier| earlier.goals.iter().all(|goal| goals.contains(goal)));
    search.prefer(earlier.map(|earlier| &earlier.contractions[..]));
    if answers.len() == 2 * REMEMBERED {
        answers.remove(REMEMBERED);
    }
    answers.push(Answer { goals, contractions: search.state.contractions.clone() });
    search.state.clone()
}

/// Each muscle's contraction at each waypoint after the start. On the way, every joint that these muscles turn goes
/// evenly from the one pose to the other.
fn routes(
    model: &Model,
    mut search: Search<'_>,
    [start, end]: [&State; 2],
    has_waypoints: bool,
) -> Vec<(MuscleId, Vec<f64>)> {
    let pulls = search.muscles.iter().flat_map(|id| &model.muscles[id.0].travel.pulls);
    let turned: BTreeSet<_> = pulls.map(|pull| pull.coordinate).collect();
    let mut routes: Vec<(MuscleId, Vec<f64>)> = search.muscles.iter().map(|&id| (id, Vec::new())).collect();
    let steps = if has_waypoints && turned.len() <= MAX_GOALS { WAYPOINTS } else { 1 };
    for part in (1..steps).map(|step| step as f64 / steps as f64) {
        let value =
            |index: usize| start.coordinates[index] + (end.coordinates[index] - start.coordinates[index]) * part;
        search.goals = turned.iter().map(|&id| Goal(Aim::Coordinate(id, value(id.0)))).collect();
        let between = start.contractions.iter().zip(&end.contractions).map(|(from, to)| from + (to - from) * part);
        search.restart(&between.collect::<Vec<_>>());
        search.run(Patience::NONE);
        routes.iter_mut().for_each(|(id, route)| route.push(search.state.contractions[id.0]));
    }
    routes.iter_mut().for_each(|(id, route)| route.push(end.contractions[id.0]));
    routes
}
