//! Secondary motion as a pure function of time: fixed steps from a settled start, with snapshots to seek from.

use crate::diagnostic::Error;
use crate::model::Model;
use crate::secondary::{Particles, STEP, STEPS_PER_SECOND, World};
use crate::sequence::Script;
use crate::state::State;

const LONGEST_TIME: f64 = 3600.0;
const FIRST_SPACING: u64 = 30;
/// With more than this, every other one is dropped, so memory stays flat.
const MAX_SNAPSHOTS: usize = 64;
/// Seconds. An event that is written on a step's start belongs to that step, whatever the rounding.
const EARLY: f64 = 1e-7;

#[derive(Default)]
pub(crate) struct Timeline {
    /// The world after every `FIRST_SPACING << thinnings` steps, from none.
    snapshots: Vec<World>,
    thinnings: u32,
    latest: Option<(u64, World)>,
    /// Where the objects were one step before the last time asked for, which may be asked for again.
    before: Option<(u64, Particles)>,
}

pub(crate) fn check_time(model: &Model, time: f64) -> Result<(), Error> {
    if time > LONGEST_TIME && !model.secondary.is_empty() {
        return Err(Error::past_limit(
            format!("{time} s is past the limit of an hour for ropes, props and soft bodies"),
            "choose an earlier time",
        ));
    }
    Ok(())
}

/// The number of steps that reach `time` or just pass it, and how far through the last one it lies.
pub(crate) fn step_after(time: f64) -> (u64, f64) {
    let steps = time.max(0.0) * STEPS_PER_SECOND;
    (steps.ceil() as u64, 1.0 - (steps.ceil() - steps))
}

fn settle(script: &Script<'_>) -> World {
    let mut state = script.model.state();
    (script.posing)(0.0, &mut state);
    World::settled(&script.model.secondary, script.model.pose(&mut state).posed())
}

/// Applies the events of the step that follows `done` others, and fills `state` for its end.
pub(crate) fn begin_step(script: &Script<'_>, world: &mut World, done: u64, state: &mut State) {
    apply_events(script, world, done);
    (script.posing)((done + 1) as f64 * STEP, state);
}

pub(crate) fn apply_events(script: &Script<'_>, world: &mut World, done: u64) {
    let [from, to] = [done, done + 1].map(|steps| steps as f64 * STEP);
    for event in script.sequence.into_iter().flat_map(|sequence| sequence.events(from - EARLY, to - EARLY)) {
        world.apply(&script.model.secondary, event);
    }
}

impl Timeline {
    /// Every call must pass the same script.
    pub fn world(&mut self, script: &Script<'_>, steps: u64) -> &World {
        if self.snapshots.is_empty() {
            self.snapshots.push(settle(script));
        }
        let nearest = ((steps / self.spacing()) as usize).min(self.snapshots.len() - 1);
        let saved_at = nearest as u64 * self.spacing();
        let latest = self.latest.take().filter(|(done, _)| (saved_at..=steps).contains(done));
        let (start, mut world) = latest.unwrap_or_else(|| (saved_at, self.snapshots[nearest].clone()));
        let mut state = script.model.state();
        for done in start..steps {
            begin_step(script, &mut world, done, &mut state);
            world.step(&script.model.secondary, script.model.pose(&mut state).posed(), None);
            if done + 1 == self.snapshots.len() as u64 * self.spacing() {
                self.keep(world.clone());
            }
        }
        &self.latest.insert((steps, world)).1
    }

    fn spacing(&self) -> u64 {
        FIRST_SPACING << self.thinnings
    }

    fn keep(&mut self, world: World) {
        self.snapshots.push(world);
        if self.snapshots.len() > MAX_SNAPSHOTS {
            self.snapshots = std::mem::take(&mut self.snapshots).into_iter().step_by(2).collect();
            self.thinnings += 1;
        }
    }

    pub fn particles(&mut self, script: &Script<'_>, time: f64) -> Particles {
        if script.model.secondary.is_empty() {
            return Particles::default();
        }
        let (steps, fraction) = step_after(time);
        let kept = self.before.take().filter(|(kept_for, _)| *kept_for == steps);
        let before = kept.map_or_else(|| self.world(script, steps.saturating_sub(1)).particles(), |(_, before)| before);
        let after = self.world(script, steps).particles();
        let mut state = script.model.state();
        (script.posing)(time, &mut state);
        self.before.insert((steps, before)).1.towards(
            after,
            fraction,
            &script.model.secondary,
            script.model.pose(&mut state).posed(),
        )
    }
}
