//! A sequence's `[[step]]` tables.

use std::collections::BTreeMap;

use super::Builder;
use crate::compile::budget::Budget;
use crate::compile::limits;
use crate::compile::mirror::Side;
use crate::kinematics::MuscleId;
use crate::sequence::animation::{MuscleTrack, Signal};
use crate::sequence::events;
use crate::sequence::goals::{self, GoalStep};
use crate::sequence::ramps::{Ramp, Ramps};
use crate::spec::Located;
use crate::spec::sequence::Step;

/// The steps that have one delay, which continue from each other.
#[derive(Default)]
struct Steps {
    ramps: BTreeMap<MuscleId, Vec<Ramp>>,
    with_goals: Vec<GoalStep>,
}

impl Builder<'_> {
    pub(super) fn add_steps(&mut self) {
        // The bits of a positive float sort as it does.
        let mut by_delay: BTreeMap<u64, Steps> = BTreeMap::new();
        let mut event_budget = Budget::EVENTS;
        for step in &self.spec.steps {
            let ramp = self.ramp(step);
            for (side, delay) in self.sides(&step.mirror, &step.phase, &step.mirror_phase) {
                self.add_events(step, side, ramp.at, delay, &mut event_budget);
                let steps = by_delay.entry(delay.to_bits()).or_default();
                for (names, amount) in [(&step.contract, ramp.to), (&step.release, 0.0)] {
                    for (muscle, weight) in self.members(names, side) {
                        steps.ramps.entry(muscle).or_default().push(Ramp { to: amount * weight, ..ramp.clone() });
                    }
                }
                let goals = goals::goals_of(step, side, &self.model.skeleton, self.report);
                if !goals.is_empty() {
                    steps.with_goals.push(GoalStep { ramp: ramp.clone(), goals });
                }
            }
        }

        // Goals work around the tracks alone, so the steps' own are added last.
        let mut tracks = Vec::new();
        for (delay, Steps { mut ramps, with_goals }) in by_delay {
            let delay = f64::from_bits(delay);
            if !with_goals.is_empty() && self.report.error_count() == 0 {
                let mut unrepeated = self.animation.clone();
                unrepeated.clock.repeats.clear();
                goals::add_ramps(with_goals, &mut ramps, &unrepeated, delay, self.model, self.report);
            }
            for (muscle, ramps) in ramps {
                tracks.push(MuscleTrack {
                    members: vec![(muscle, 1.0)],
                    delay,
                    signal: Signal::Steps(Ramps::new(ramps)),
                });
            }
        }
        self.animation.muscle_tracks.extend(tracks);
    }

    fn add_events(&mut self, step: &Located<Step>, side: Side, at: f64, delay: f64, budget: &mut Budget) {
        let clock = &self.animation.clock;
        let written = if delay > 0.0 { (at + delay) % clock.written } else { at };
        for event in events::events_of(step, side, self.model, self.report) {
            let times = events::played_times(clock, written);
            if written <= clock.written && budget.spend(times.size_hint().0, step.span, self.report) {
                self.animation.events.extend(times.map(|time| (time, event)));
            }
        }
    }

    fn ramp(&mut self, step: &Located<Step>) -> Ramp {
        let report = &mut *self.report;
        if [&step.contract, &step.release, &step.cut, &step.attach].iter().all(|names| names.is_empty())
            && step.poke.is_none()
            && step.push.is_none()
            && step.dynamics.is_none()
            && step.pose.is_empty()
            && step.reaches().is_empty()
        {
            report.error(
                step.span,
                "this step does nothing",
                "name a muscle or a group in `contract` or `release`, a goal in `pose` or `reach`, something to `cut`, `attach`, `poke` or `push`, or a mode in `dynamics`",
            );
        } else if let (Some(amount), true) = (&step.amount, step.contract.is_empty()) {
            report.error(
                amount.span,
                "a release goes to 0 and a goal finds its own level, so this step has no `amount`",
                "to ease off in part, `contract` to the lower amount",
            );
        }
        if let Some(at) = step.at.as_ref().filter(|at| at.value > self.animation.clock.written) {
            report.warn(
                at.span,
                "this step starts after the sequence has ended",
                "start it earlier, or raise `duration`",
            );
        }
        Ramp {
            at: limits::not_negative("at", step.at.as_ref(), report).unwrap_or(0.0),
            over: limits::not_negative("over", step.over.as_ref(), report).unwrap_or(0.0),
            to: limits::fraction("amount", step.amount.as_ref(), report).unwrap_or(1.0),
            ease: step.ease,
            deviations: Vec::new(),
        }
    }
}
