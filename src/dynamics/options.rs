//! How a body is simulated.

use crate::diagnostic::Error;
use crate::kinematics::BoneId;
use crate::loads::LoadOptions;
use crate::spec::sequence::DynamicsMode;
use crate::spec::text::number;

const USUAL_STEP: f64 = 1.0 / 240.0;
/// Seconds. In a longer step than this a muscle's whole twitch goes by, and tracking overshoots.
const STEPS: [f64; 2] = [1e-7, 0.02];
const USUAL_ASSIST: f64 = 0.3;
const LARGEST_ASSIST: f64 = 10.0;

/// The settings of a [`Dynamics`](crate::Dynamics). Each method is a flag of the commands.
#[derive(Clone, Debug)]
#[must_use]
pub struct DynamicsOptions {
    pub(crate) mode: DynamicsMode,
    pub(crate) step: f64,
    pub(crate) assist: f64,
    /// Only its weights count.
    pub(crate) loading: LoadOptions,
}

impl DynamicsOptions {
    /// With the mode to start in.
    pub fn new(mode: DynamicsMode) -> DynamicsOptions {
        DynamicsOptions { mode, step: USUAL_STEP, assist: USUAL_ASSIST, loading: LoadOptions::new() }
    }

    /// Seconds in one step: 1/240 unless this says otherwise, and at most 0.02.
    pub fn step(self, seconds: f64) -> DynamicsOptions {
        DynamicsOptions { step: seconds, ..self }
    }

    /// In tracking, lets an outside force of up to this share of the body's weight help the root. It is 0.3 unless this
    /// says otherwise, and 0 is honest physics.
    pub fn assist(self, share: f64) -> DynamicsOptions {
        DynamicsOptions { assist: share, ..self }
    }

    /// Adds a weight, `along` a bone from 0 at its start to 1 at its end.
    pub fn hold(self, bone: BoneId, along: f64, kilograms: f64) -> DynamicsOptions {
        DynamicsOptions { loading: self.loading.hold(bone, along, kilograms), ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let [shortest, longest] = STEPS;
        if !(shortest..=longest).contains(&self.step) {
            let fault = if self.step > longest { "too long to be stable" } else { "too short" };
            let help = format!("give from {shortest} to {longest} s, or leave it at {}", number(USUAL_STEP, 5));
            return Err(Error::new(format!("a --step of {} s is {fault}", self.step), help));
        }
        if !(0.0..=LARGEST_ASSIST).contains(&self.assist) {
            let help = format!("give a share of the body's weight, from 0 to {LARGEST_ASSIST}");
            return Err(Error::new(format!("--assist cannot be {}", self.assist), help));
        }
        self.loading.check()
    }
}
