//! The way from one pose to the next. Each coordinate keeps the timing of the step that asked for it, also where
//! a later step takes over its muscles.

use std::collections::{BTreeMap, BTreeSet};

use crate::inverse::{Aim, Goal, MAX_GOALS, Patience, Search};
use crate::model::{CoordinateId, Model, MuscleId};
use crate::pose::State;
use crate::sequence::ramps::Ramp;
use crate::spec::sequence::Ease;

/// In the shortest turn, and at most in all.
const WAYPOINTS: [f64; 2] = [16.0, 128.0];
/// Radians or metres. A smaller turn need not be kept to its time.
const SLIGHT: f64 = 1e-3;

/// For each coordinate, the turns that may be under way. Each ramp's `to` is the size of its turn.
#[derive(Default)]
pub(super) struct Turns(BTreeMap<CoordinateId, Vec<Ramp>>);

pub(super) struct Route {
    /// It lasts until every turn has ended.
    pub ramp: Ramp,
    /// Each muscle's contraction at even parts of the ramp, from its start to its end.
    pub levels: Vec<(MuscleId, Vec<f64>)>,
}

impl Turns {
    fn left(&self, id: CoordinateId, time: f64) -> f64 {
        self.0[&id].iter().map(|turn| turn.to * (1.0 - turn.part(time))).sum()
    }

    /// `asked` are the coordinates that this step takes over. The others only get what it adds to their turns.
    pub fn route(
        &mut self,
        model: &Model,
        mut search: Search<'_>,
        [start, end]: [&State; 2],
        step: &Ramp,
        asked: &BTreeSet<CoordinateId>,
    ) -> Route {
        let pulls = |id: &MuscleId| &model.muscles[id.0].travel.pulls;
        let turned: BTreeSet<_> = search.muscles.iter().flat_map(pulls).map(|pull| pull.coordinate).collect();
        let (mut last, mut shortest, mut overlaps) = (step.over, step.over, false);
        for &id in &turned {
            let own = self.0.entry(id).or_default();
            own.retain(|turn| !asked.contains(&id) && (turn.to * (1.0 - turn.part(step.at))).abs() > SLIGHT);
            for rest in own.iter().map(|turn| turn.at + turn.over - step.at) {
                (last, shortest, overlaps) =
                    (last.max(rest), if shortest > 0.0 { shortest.min(rest) } else { rest }, true);
            }
            let to = end.coordinates[id.0] - start.coordinates[id.0] - self.left(id, step.at);
            self.0.entry(id).or_default().push(Ramp { to, ..step.clone() });
        }
        let count = match () {
            _ if last == 0.0 || turned.len() > MAX_GOALS => 1.0,
            _ => (WAYPOINTS[0] * last / shortest).ceil().min(WAYPOINTS[1]),
        };

        let mut levels: Vec<(MuscleId, Vec<f64>)> = search.muscles.iter().map(|&id| (id, Vec::new())).collect();
        let mut add = |state: &State| levels.iter_mut().for_each(|(id, own)| own.push(state.contractions[id.0]));
        for part in (0..count as usize).map(|waypoint| waypoint as f64 / count) {
            if part == 0.0 && (step.over > 0.0 || count == 1.0) {
                add(start);
                continue;
            }
            let whole = |id: CoordinateId| end.coordinates[id.0] - start.coordinates[id.0];
            let left = |id| if overlaps { self.left(id, step.at + last * part) } else { whole(id) * (1.0 - part) };
            // A first guess: each muscle is as far along as the coordinates that it turns.
            let mut guess = end.contractions.clone();
            for id in &search.muscles {
                let sum = |of: &dyn Fn(CoordinateId) -> f64| {
                    pulls(id).iter().map(|pull| pull.share * of(pull.coordinate).abs()).sum::<f64>()
                };
                let to_go = if sum(&whole) > SLIGHT { (sum(&left) / sum(&whole)).min(1.0) } else { 1.0 - part };
                guess[id.0] += (start.contractions[id.0] - end.contractions[id.0]) * to_go;
            }
            search.goals =
                turned.iter().map(|&id| Goal(Aim::Coordinate(id, end.coordinates[id.0] - left(id)))).collect();
            search.restart(&guess);
            search.run(Patience::NONE);
            add(&search.state);
        }
        add(end);
        Route {
            ramp: Ramp { over: last, ease: if overlaps { Ease::Linear } else { step.ease }, ..step.clone() },
            levels,
        }
    }
}
