//! All that changes in one figure.

use crate::contraction::{Balance, ContractionTables, Inputs};
use crate::kinematics::{KinematicState, MuscleId, Muscles, Skeleton};

/// All that changes: the contractions, any coordinates that are set outright, and room for the pose.
///
/// Make one with [`Model::state`](crate::Model::state), and use it with that model only.
#[derive(Clone, Debug)]
pub struct State {
    pub(crate) inputs: Inputs,
    /// Room for the inputs that a fade or a layer mixes in, so that playing allocates nothing.
    pub(crate) incoming: Inputs,
    /// One for each coordinate.
    pub(crate) balances: Vec<Balance>,
    pub(crate) kinematics: KinematicState,
}

impl State {
    pub(crate) fn new(skeleton: &Skeleton, muscles: &Muscles) -> State {
        let inputs = Inputs::new(skeleton, muscles.paths.len());
        State {
            incoming: inputs.clone(),
            inputs,
            balances: vec![Balance::default(); skeleton.coordinates.len()],
            kinematics: KinematicState::new(skeleton, muscles),
        }
    }

    /// Sets one muscle's contraction, clamped to between 0 and 1.
    pub fn set_contraction(&mut self, muscle: MuscleId, contraction: f64) {
        self.inputs.set_contraction(muscle, contraction);
    }

    /// One muscle's contraction, from 0 to 1.
    pub fn contraction(&self, muscle: MuscleId) -> f64 {
        self.inputs.contractions[muscle.0]
    }

    /// Relaxes every muscle, and hands every coordinate back to the muscles.
    pub fn relax(&mut self) {
        self.inputs.relax();
    }

    /// From the inputs to the coordinates. The bones and the paths are left as they were.
    pub(crate) fn update_coordinates(&mut self, skeleton: &Skeleton, tables: &ContractionTables) {
        tables.find_coordinates(skeleton, &self.inputs, &mut self.balances, &mut self.kinematics.coordinates);
    }
}
