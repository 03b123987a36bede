//! What acts on a body besides its own weight, and how its loads are worked out.

use super::ExternalLoads;
use crate::diagnostic::Error;
use crate::kinematics::BoneId;
use crate::spec::LARGEST_NUMBER;

/// Hertz. A lower cutoff leaves no motion, and each stretch of it would need minutes of margin.
const LOWEST_CUTOFF: f64 = 0.1;
/// N m or N. A smaller reserve would cost so much that rounding decides the answer.
const SMALLEST_RESERVE: f64 = 1e-6;

/// The settings of a [`LoadAnalysis`](crate::LoadAnalysis). Each method is a flag of `sinew loads`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LoadOptions {
    pub(crate) weights: Vec<Weight>,
    pub(crate) forces: Option<ExternalLoads>,
    pub(crate) filter: Option<f64>,
    pub(crate) reserve: Option<f64>,
    /// For colours, activations that came with the sequence take the place of those that are worked out. The motion is
    /// then always filtered, or noise and sharp keys would make them flicker.
    pub(crate) is_for_showing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Weight {
    pub bone: BoneId,
    pub along: f64,
    pub kilograms: f64,
}

impl LoadOptions {
    /// With nothing held, and the ground's forces estimated.
    pub fn new() -> LoadOptions {
        LoadOptions::default()
    }

    /// Adds a weight, `along` a bone from 0 at its start to 1 at its end. It moves with the bone.
    pub fn hold(mut self, bone: BoneId, along: f64, kilograms: f64) -> LoadOptions {
        self.weights.push(Weight { bone, along, kilograms });
        self
    }

    /// Measured forces, in place of the estimate of the ground's.
    pub fn forces(self, forces: ExternalLoads) -> LoadOptions {
        LoadOptions { forces: Some(forces), ..self }
    }

    /// Smooths the motion, with this cutoff in hertz. 6 suits walking, and is what a sequence with `ground` gets anyway.
    pub fn filter(self, hertz: f64) -> LoadOptions {
        LoadOptions { filter: Some(hertz), ..self }
    }

    /// The reserve, in N m or N, that costs as much as a muscle's whole activation. It is 1% of each coordinate's
    /// capacity unless this says otherwise.
    pub fn reserve(self, size: f64) -> LoadOptions {
        LoadOptions { reserve: Some(size), ..self }
    }

    /// For one of several sequences. Measured forces belong to the first.
    pub(crate) fn for_sequence(&self, index: usize) -> LoadOptions {
        LoadOptions { forces: self.forces.clone().filter(|_| index == 0), ..self.clone() }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let within = |value: f64, [least, most]: [f64; 2], what: &str| match (least..=most).contains(&value) {
            true => Ok(()),
            false => {
                Err(Error::new(format!("{value} cannot be {what}"), format!("give a number from {least} to {most}")))
            }
        };
        for weight in &self.weights {
            within(weight.kilograms, [0.0, LARGEST_NUMBER], "the mass of a held weight, in kilograms")?;
            within(weight.along, [0.0, 1.0], "a weight's place along its bone")?;
        }
        self.filter
            .map_or(Ok(()), |hertz| within(hertz, [LOWEST_CUTOFF, LARGEST_NUMBER], "a filter's cutoff, in hertz"))?;
        self.reserve.map_or(Ok(()), |size| within(size, [SMALLEST_RESERVE, LARGEST_NUMBER], "a reserve"))
    }
}
