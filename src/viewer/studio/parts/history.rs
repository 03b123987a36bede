//! The last few seconds of motion, for the live plots.

use std::collections::VecDeque;

use crate::kinematics::KinematicState;
use crate::loads::Loads;

#[derive(Default)]
pub struct History {
    /// Oldest first.
    pub moments: VecDeque<Moment>,
}

pub struct Moment {
    /// Seconds during which something moved.
    pub clock: f64,
    pub coordinates: Vec<f64>,
    pub lengths: Vec<f64>,
    /// If the effort was shown.
    pub loads: Option<Loads>,
}

impl History {
    pub const SECONDS: f64 = 5.0;

    /// While all is still, its clock stops too.
    pub fn add(&mut self, seconds: f64, is_moving: bool, pose: &KinematicState, loads: Option<&Loads>) {
        let last = self.moments.back();
        let is_same = |last: &Moment| {
            last.coordinates == pose.coordinates
                && last.loads.as_ref().map(|own| &own.moments) == loads.map(|own| &own.moments)
        };
        if !is_moving && last.is_some_and(is_same) {
            return;
        }
        let clock = last.map_or(0.0, |last| last.clock + seconds);
        self.moments.push_back(Moment {
            clock,
            coordinates: pose.coordinates.clone(),
            lengths: pose.lengths.clone(),
            loads: loads.cloned(),
        });
        self.moments.drain(..self.moments.partition_point(|moment| moment.clock < clock - History::SECONDS));
    }
}
