//! What a pose is made from: contractions, and coordinates that are set outright.

use crate::kinematics::{MuscleId, Skeleton};

#[derive(Clone, Debug)]
pub(crate) struct Inputs {
    /// One for each muscle, from 0 to 1.
    pub contractions: Vec<f64>,
    /// One for each coordinate.
    pub overrides: Vec<Override>,
    /// Whether dynamics has set the coordinates. They then stand as they are, even a hair past a limit.
    pub are_simulated: bool,
}

/// A value that takes the place of what the muscles give a coordinate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Override {
    /// Radians or metres.
    pub value: f64,
    /// At 1 the value stands, and at 0 the muscles decide. It lies between them during a fade.
    pub weight: f64,
    /// Added to the result, whatever the weight.
    pub offset: f64,
}

impl Override {
    pub const NONE: Override = Override { value: 0.0, weight: 0.0, offset: 0.0 };

    pub fn to(value: f64) -> Override {
        Override { value, weight: 1.0, offset: 0.0 }
    }

    /// Whether it has any say.
    pub fn is_set(self) -> bool {
        self.weight > 0.0
    }

    /// Whether it leaves the muscles no say.
    pub fn is_full(self) -> bool {
        self.weight >= 1.0
    }

    /// The coordinate's value, where the muscles alone would give it `by_muscles`.
    #[inline]
    pub fn over(self, by_muscles: f64) -> f64 {
        self.offset + if self.is_full() { self.value } else { by_muscles + (self.value - by_muscles) * self.weight }
    }
}

impl Inputs {
    /// With every muscle relaxed, and no coordinate set.
    pub fn new(skeleton: &Skeleton, muscle_count: usize) -> Inputs {
        Inputs {
            contractions: vec![0.0; muscle_count],
            overrides: vec![Override::NONE; skeleton.coordinates.len()],
            are_simulated: false,
        }
    }

    pub fn relax(&mut self) {
        self.contractions.fill(0.0);
        self.overrides.fill(Override::NONE);
        self.are_simulated = false;
    }

    pub fn set_contraction(&mut self, muscle: MuscleId, contraction: f64) {
        self.contractions[muscle.0] = if contraction.is_nan() { 0.0 } else { contraction.clamp(0.0, 1.0) };
    }

    /// Contracts the members of a control. Where several controls drive one muscle, the highest wins.
    pub fn raise(&mut self, members: &[(MuscleId, f64)], contraction: f64) {
        for &(muscle, weight) in members {
            self.set_contraction(muscle, self.contractions[muscle.0].max(weight * contraction));
        }
    }
}
