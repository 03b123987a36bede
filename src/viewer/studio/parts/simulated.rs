//! The body under dynamics, with the moments that it has been through, so that the play head can go back to them.

use std::collections::VecDeque;

use super::Live;
use crate::diagnostic::Error;
use crate::dynamics::{Body, Dynamics, DynamicsOptions, Start};
use crate::geometry::Vec3;
use crate::model::Model;
use crate::secondary::World;
use crate::sequence::{Script, Sequence, play};
use crate::state::State;

/// Seconds between snapshots, besides those of each thing that the user does.
const SPACING: f64 = 0.2;
const MOST_SNAPSHOTS: usize = 3000;
/// With ropes or soft bodies, each is far larger.
const MOST_SNAPSHOTS_WITH_OBJECTS: usize = 200;
/// Seconds that one frame may simulate. A rig too heavy to keep up slows down instead.
const LONGEST_FRAME: f64 = 0.25;
/// Seconds by which the camera trails the body.
const CAMERA_LAG: f64 = 0.5;

pub struct Simulated {
    pub dynamics: Dynamics,
    sequence: Option<Sequence>,
    /// How far the camera has followed, and where the centre of mass was when it had not.
    pub steady_position: Vec3,
    home: Vec3,
    /// Oldest first. Those after the body's time are played again, until the user does something else.
    snapshots: VecDeque<Snapshot>,
}

struct Snapshot {
    time: f64,
    body: Body,
    world: World,
    steady_position: Vec3,
}

impl Simulated {
    /// From a `time` within the sequence's first cycle.
    pub fn new(
        model: &Model,
        sequence: Option<&Sequence>,
        time: f64,
        options: &DynamicsOptions,
        live: &mut Live,
    ) -> Result<Simulated, Error> {
        let posing = |time, state: &mut State| play(sequence, time, state);
        let start = Start { time, ..Start::default() };
        let dynamics = Dynamics::starting(&Script { model, sequence, posing: &posing }, &start, options)?;
        let mut travelling = sequence.cloned();
        travelling.iter_mut().for_each(|own| own.set_in_place(false));
        let steady_position = travelling.map_or_else(Vec3::zeros, |own| own.steady_position(time));
        live.restore(World::settled(&model.secondary, dynamics.pose(model).posed()), time);
        let home = Vec3::from(dynamics.loads().center_of_mass()) - steady_position;
        let mut own =
            Simulated { dynamics, sequence: sequence.cloned(), steady_position, home, snapshots: VecDeque::new() };
        own.keep(model, live);
        Ok(own)
    }

    /// The earliest and the latest time that the play head can go to without new work.
    pub fn known_times(&self) -> [f64; 2] {
        let now = self.dynamics.time();
        [self.snapshots.front().map_or(now, |own| own.time), self.snapshots.back().map_or(now, |own| own.time.max(now))]
    }

    /// Goes back or on towards `time`. Returns whether it got there.
    pub fn go_to(&mut self, model: &Model, live: &mut Live, time: f64) -> Result<bool, Error> {
        let half_step = 0.5 * self.dynamics.step_length();
        let nearest = self.snapshots.partition_point(|own| own.time <= time + half_step).saturating_sub(1);
        let now = self.dynamics.time();
        if let Some(own) =
            self.snapshots.get(nearest).filter(|own| own.time > now + half_step || time < now - 2.0 * half_step)
        {
            self.dynamics.restore(model, &own.body);
            self.steady_position = own.steady_position;
            live.restore(own.world.clone(), own.time);
        }
        let end = time.min(self.dynamics.time() + LONGEST_FRAME);
        while self.dynamics.time() + half_step < end {
            self.dynamics.step(model)?;
            live.follow(self.sequence.as_ref(), self.dynamics.pose(model), self.dynamics.time());
            self.follow_with_camera(2.0 * half_step);
            if self.snapshots.back().is_none_or(|last| self.dynamics.time() >= last.time + SPACING) {
                self.keep(model, live);
            }
        }
        Ok(end == time)
    }

    /// Over the ground only. It aims ahead by most of its lag, so that a walker stays in the middle.
    fn follow_with_camera(&mut self, seconds: f64) {
        if self.dynamics.is_free() {
            let ahead = Vec3::from(self.dynamics.loads().center_of_mass())
                + Vec3::from(self.dynamics.velocity()) * 0.7 * CAMERA_LAG;
            let apart = ahead - self.home - self.steady_position;
            self.steady_position += Vec3::new(apart.x, 0.0, apart.z) * seconds / CAMERA_LAG;
        }
    }

    /// Does something to the body, which makes all that came later untrue.
    pub fn intervene<T>(&mut self, model: &Model, live: &Live, change: impl FnOnce(&mut Dynamics) -> T) -> T {
        let now = self.dynamics.time();
        self.snapshots.truncate(self.snapshots.partition_point(|own| own.time < now));
        let outcome = change(&mut self.dynamics);
        self.keep(model, live);
        outcome
    }

    fn keep(&mut self, model: &Model, live: &Live) {
        let (time, body) = (self.dynamics.time(), self.dynamics.body().clone());
        self.snapshots.push_back(Snapshot {
            time,
            body,
            world: live.world.clone(),
            steady_position: self.steady_position,
        });
        let most = if model.secondary.is_empty() { MOST_SNAPSHOTS } else { MOST_SNAPSHOTS_WITH_OBJECTS };
        if self.snapshots.len() > most {
            self.snapshots.pop_front();
        }
    }
}
