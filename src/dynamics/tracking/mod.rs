//! Tracking: the muscles work to follow a motion, and to keep the balance.
//!
//! A `plan` is made once: the motion with its feet `planting` firmly, after `rebalancing`. Then, 120 times a second, the
//! user's `additions` and the `footwork` of a recovery change the plan's target, and the `controller` finds the
//! activations that come nearest to it.

mod additions;
mod controller;
mod feet;
mod footwork;
mod pendulum;
mod plan;
mod planting;
mod rebalancing;
mod sensed;
mod support;

use std::sync::Arc;

use super::collision::Pair;
use super::equations::Equations;
use super::{Body, DynamicsOptions, Rig};
use crate::diagnostic::Error;
use crate::kinematics::CoordinateId;
use crate::model::Model;
use crate::sequence::Script;
use crate::spec::sequence::DynamicsMode;
use crate::state::State;
use additions::{Added, Additions};
use controller::Controller;
use footwork::Footwork;
use plan::{Plan, Target};
use sensed::Sensed;

/// Seconds from one run of the controller to the next, unless a step is longer. A smaller figure is quicker.
const PERIOD: f64 = 1.0 / 120.0;
/// A figure has fallen when its centre of mass is lower than it should be by this share of its height, or when its root
/// is turned this many radians out.
const FALLEN_DROP: f64 = 0.4;
const FALLEN_TURN: f64 = 1.3;
/// A coordinate has lost the motion once it is this many radians out for this many seconds.
const STRAYED: f64 = 0.35;
const STRAYING_TIME: f64 = 0.3;

#[derive(Clone, Debug)]
pub(super) struct Tracker {
    plan: Arc<Plan>,
    /// A share of the body's weight.
    assist: f64,
    target: Target,
    sensed: Sensed,
    additions: Additions,
    controller: Controller,
}

/// What tracking remembers from step to step.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    steps_to_next_run: u32,
    /// Seconds for which some coordinate has been far from the motion.
    astray: f64,
    added: Added,
    footwork: Footwork,
}

impl Tracker {
    pub fn new(
        script: &Script<'_>,
        rig: &Rig,
        body: &Body,
        options: &DynamicsOptions,
        capacities: &[f64],
    ) -> Result<Tracker, Error> {
        let plan = Plan::new(script, rig, &body.coordinates, options.assist)?;
        Ok(Tracker {
            assist: options.assist,
            target: plan.empty_target(),
            sensed: Sensed::new(&plan.feet),
            additions: Additions::new(rig),
            controller: Controller::new(script.model, rig, &plan.feet, capacities),
            plan: Arc::new(plan),
        })
    }

    pub fn fresh_memory(&self, body: &Body) -> Memory {
        Memory {
            steps_to_next_run: 0,
            astray: 0.0,
            added: Added::new(body.coordinates.len(), &self.plan.feet),
            footwork: Footwork::new(&self.plan.feet),
        }
    }

    /// The limbs that keep out of each other, as far as the motion itself does.
    pub fn pairs(&self) -> &[Pair] {
        &self.plan.pairs
    }

    /// Gives the body the plan's coordinates and speeds at its time, which is within the first cycle.
    pub fn place(&self, rig: &Rig, body: &mut Body) {
        self.plan.place(rig, body);
    }

    /// `played` holds the script's inputs at the body's time.
    pub fn find_additions(&mut self, model: &Model, body: &Body, played: &mut State) {
        if body.memory.steps_to_next_run == 0 {
            self.additions.find(model, body, played);
        }
    }

    /// Gives the muscles the activations that the body starts with, so that it does not sag first.
    pub fn brace(&mut self, rig: &Rig, equations: &mut Equations, body: &mut Body, step: f64) {
        let (memory, tally) = (body.memory.clone(), body.tally.clone());
        equations.set_up(rig, body, step);
        self.run(rig, equations, body, PERIOD, f64::INFINITY);
        (body.memory, body.tally, body.mode) = (memory, tally, DynamicsMode::Tracking);
    }

    /// At the start of a step of so many `seconds`, with the equations set up.
    pub fn control(&mut self, rig: &Rig, equations: &Equations, body: &mut Body, seconds: f64) {
        if body.memory.steps_to_next_run == 0 {
            let steps = (PERIOD * rig.scale.sqrt().min(1.0) / seconds + 0.2).floor().max(1.0);
            self.run(rig, equations, body, steps * seconds, steps * seconds);
            body.memory.steps_to_next_run = steps as u32;
        }
        body.memory.steps_to_next_run -= 1;
    }

    /// For the next so many `seconds`. The activations may change as much as they can in `rise_time`.
    fn run(&mut self, rig: &Rig, equations: &Equations, body: &mut Body, seconds: f64, rise_time: f64) {
        let Tracker { plan, target, sensed, .. } = self;
        let (lead, pace) = body.memory.footwork.keep_time(seconds);
        plan.sample(body.time + lead, target);
        target.hasten(pace);
        self.additions.apply(rig, plan, &mut body.memory.added, target, seconds);
        sensed.update(rig, &plan.feet, equations);
        let demand = body.memory.footwork.adjust(rig, plan, sensed, self.assist, target, seconds);
        self.controller.set_tasks(rig, plan, equations, body, (target, sensed), &demand);
        self.controller.solve(rig, plan, equations, body, (target, sensed), [self.assist, rise_time]);
        self.keep_tally(rig, equations, body, seconds);
    }

    fn keep_tally(&self, rig: &Rig, equations: &Equations, body: &mut Body, seconds: f64) {
        let Body { tally, .. } = body;
        tally.seconds += seconds;
        tally.add_activations(&body.activations, seconds);
        tally.assist += self.controller.assist_used * seconds;
        tally.peak_assist = tally.peak_assist.max(self.controller.assist_used);
        let joints = rig.freedoms.iter().enumerate().filter(|(_, own)| !own.is_of_root);
        let count = joints.clone().count() as f64;
        let mut farthest = None;
        for (place, own) in joints {
            let (id, error) = (CoordinateId(own.coordinate), self.target.error(own, &body.coordinates) * own.per_unit);
            tally.squared_error += error * error * seconds / count;
            let reserve = self.controller.share_of_capacity(place, body.reserves[id.0]);
            if tally.largest_reserve.is_none_or(|(_, largest)| reserve > largest) {
                tally.largest_reserve = Some((id, reserve));
            }
            if error.abs() > farthest.map_or(STRAYED, |(_, error)| error) {
                farthest = Some((id, error.abs()));
            }
        }
        // A step to catch a fall leaves the motion on purpose.
        let farthest = farthest.filter(|_| !body.memory.footwork.is_recovering());
        body.memory.astray = farthest.map_or(0.0, |_| body.memory.astray + seconds);
        if body.memory.astray > STRAYING_TIME && tally.strayed_at.is_none() {
            tally.strayed_at = farthest.map(|(id, _)| (id, body.time - body.memory.astray));
            tally.note_mishap();
        }
        let Some(root) = rig.roots.first().filter(|_| rig.ground.is_some()) else { return };
        let turned = equations.pose.frames[rig.bone_of(root)].rotation.angle_to(&self.target.turn);
        if self.target.center[0].y - self.sensed.center[0].y > FALLEN_DROP * self.plan.height || turned > FALLEN_TURN {
            tally.fell_at.get_or_insert(body.time);
            tally.note_mishap();
            body.mode = DynamicsMode::Limp;
            body.reserves.fill(0.0);
        }
    }
}
