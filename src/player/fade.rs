//! One sequence that is playing, and how far it has faded in.

use super::LARGEST_TIME;
use crate::geometry::{GroundPose, Vec3, clamp_non_negative, smoothstep};
use crate::sequence::Sequence;
use crate::state::State;

#[derive(Clone, Debug)]
pub(super) struct Playing {
    /// `None` for the rest pose.
    pub sequence: Option<Sequence>,
    /// Seconds since it started.
    pub time: f64,
    /// Seconds that it takes to fade in.
    pub fade: f64,
}

impl Playing {
    pub fn new(sequence: Option<Sequence>, fade: f64) -> Playing {
        Playing { sequence, time: 0.0, fade: clamp_non_negative(fade, LARGEST_TIME) }
    }

    pub fn has_faded_in(&self) -> bool {
        self.time >= self.fade
    }

    /// From 0 to 1.
    pub fn weight(&self, time: f64) -> f64 {
        faded(time, self.fade)
    }

    /// The mean of its weight over the next so many seconds. It is exact, so that how far a fade carries the figure does
    /// not depend on the frame rate.
    pub fn mean_weight(&self, seconds: f64) -> f64 {
        let integral = |time: f64| {
            if time >= self.fade {
                return time - 0.5 * self.fade;
            }
            let part = time / self.fade;
            self.fade * part.powi(3) * (1.0 - 0.5 * part)
        };
        if seconds > 0.0 {
            (integral(self.time + seconds) - integral(self.time)) / seconds
        } else {
            self.weight(self.time)
        }
    }

    /// Fills the state's `incoming` inputs.
    pub fn sample(&self, time: f64, state: &mut State) {
        match &self.sequence {
            Some(sequence) => sequence.sample_without_root_motion(time, state),
            None => state.incoming.relax(),
        }
    }

    pub fn root_motion(&self, root: usize, time: f64) -> GroundPose {
        self.sequence.as_ref().map_or_else(GroundPose::default, |sequence| sequence.root_motion(root, time))
    }

    pub fn steady_position(&self) -> Vec3 {
        self.sequence.as_ref().map_or_else(Vec3::zeros, |sequence| sequence.steady_position(self.time))
    }
}

/// From 0 to 1 over `fade` seconds, starting and ending gently.
pub(super) fn faded(time: f64, fade: f64) -> f64 {
    if time >= fade || fade == 0.0 { 1.0 } else { smoothstep(time.max(0.0) / fade) }
}
