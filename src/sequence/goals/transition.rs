//! The way from one pose to the next. Each coordinate keeps the timing of the step that asked for it, also where
//! a later step takes over its muscles.

use std::collections::{BTreeMap, BTreeSet};

use crate::inverse::{MAX_GOALS, Search, SearchLimits, Target};
use crate::kinematics::{CoordinateId, MuscleId};
use crate::model::Model;
use crate::sequence::ramps::Ramp;
use crate::spec::sequence::Ease;
use crate::state::State;

const WAYPOINTS_IN_SHORTEST_TURN: f64 = 16.0;
const MAX_WAYPOINTS: f64 = 128.0;
/// Radians or metres. A smaller turn need not be kept to its time.
const SLIGHT: f64 = 1e-3;

/// For each coordinate, the turns that may be under way. Each ramp's `to` is the size of its turn.
#[derive(Default)]
pub(super) struct Turns(BTreeMap<CoordinateId, Vec<Ramp>>);

pub(super) struct Transition {
    /// It lasts until every turn has ended.
    pub ramp: Ramp,
    /// Each muscle's contraction at even parts of the ramp, from its start to its end.
    pub waypoints: Vec<(MuscleId, Vec<f64>)>,
}

/// Seconds from a step's start until its own turns end, and the earlier ones that it overlaps.
struct Durations {
    shortest: f64,
    longest: f64,
    overlaps: bool,
}

impl Turns {
    /// `asked` are the coordinates that this step takes over. The others only get what it adds to their turns.
    pub fn transition(
        &mut self,
        model: &Model,
        mut search: Search<'_>,
        [start, end]: [&State; 2],
        step: &Ramp,
        asked: &BTreeSet<CoordinateId>,
    ) -> Transition {
        let actions = search.muscles.iter().flat_map(|id| &model.contraction.travels[id.0].actions);
        let turned: BTreeSet<CoordinateId> = actions.map(|action| action.coordinate).collect();
        let whole_turn = |id: CoordinateId| end.kinematics.coordinates[id.0] - start.kinematics.coordinates[id.0];
        let Durations { shortest, longest, overlaps } = self.add(step, &turned, asked, whole_turn);
        let count = if longest == 0.0 || turned.len() > MAX_GOALS {
            1.0
        } else {
            (WAYPOINTS_IN_SHORTEST_TURN * longest / shortest).ceil().min(MAX_WAYPOINTS)
        };

        let mut waypoints: Vec<(MuscleId, Vec<f64>)> = search.muscles.iter().map(|&id| (id, Vec::new())).collect();
        let mut add_waypoint = |state: &State| {
            waypoints.iter_mut().for_each(|(id, contractions)| contractions.push(state.inputs.contractions[id.0]));
        };
        for part in (0..count as usize).map(|waypoint| waypoint as f64 / count) {
            if part == 0.0 && (step.over > 0.0 || count == 1.0) {
                add_waypoint(start);
                continue;
            }
            let turn_left = |id: CoordinateId| match overlaps {
                true => self.left(id, step.at + longest * part),
                false => whole_turn(id) * (1.0 - part),
            };
            // A first guess: each muscle is as far along as the coordinates that it turns.
            let mut guess = end.inputs.contractions.clone();
            for id in &search.muscles {
                let (mut whole, mut left) = (0.0, 0.0);
                for action in &model.contraction.travels[id.0].actions {
                    whole += action.share * whole_turn(action.coordinate).abs();
                    left += action.share * turn_left(action.coordinate).abs();
                }
                let part_left = if whole > SLIGHT { f64::min(left / whole, 1.0) } else { 1.0 - part };
                guess[id.0] += (start.inputs.contractions[id.0] - end.inputs.contractions[id.0]) * part_left;
            }
            let target = |&id: &CoordinateId| Target::Coordinate(id, end.kinematics.coordinates[id.0] - turn_left(id));
            search.targets = turned.iter().map(target).collect();
            search.start_from(&guess);
            search.run(SearchLimits::DESCENT_ONLY);
            add_waypoint(&search.state);
        }
        add_waypoint(end);
        // Overlapping turns have each been eased already.
        let ease = if overlaps { Ease::Linear } else { step.ease };
        Transition { ramp: Ramp { over: longest, ease, ..step.clone() }, waypoints }
    }

    /// Gives each of the `turned` coordinates a turn with the step's timing, for what its earlier turns leave to do.
    fn add(
        &mut self,
        step: &Ramp,
        turned: &BTreeSet<CoordinateId>,
        asked: &BTreeSet<CoordinateId>,
        whole_turn: impl Fn(CoordinateId) -> f64,
    ) -> Durations {
        let mut durations = Durations { shortest: step.over, longest: step.over, overlaps: false };
        for &id in turned {
            let earlier = self.0.entry(id).or_default();
            earlier.retain(|turn| !asked.contains(&id) && (turn.to * (1.0 - turn.fraction(step.at))).abs() > SLIGHT);
            for seconds in earlier.iter().map(|turn| turn.at + turn.over - step.at) {
                durations.longest = durations.longest.max(seconds);
                durations.shortest = if durations.shortest > 0.0 { durations.shortest.min(seconds) } else { seconds };
                durations.overlaps = true;
            }
            let to = whole_turn(id) - self.left(id, step.at);
            self.0.entry(id).or_default().push(Ramp { to, ..step.clone() });
        }
        durations
    }

    /// How far a coordinate has yet to turn at `time`.
    fn left(&self, id: CoordinateId, time: f64) -> f64 {
        self.0[&id].iter().map(|turn| turn.to * (1.0 - turn.fraction(time))).sum()
    }
}
