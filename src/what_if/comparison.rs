//! What a what-if changes at one instant.

use std::collections::BTreeMap;

use super::WhatIf;
use crate::kinematics::{CoordinateId, MuscleId};
use crate::loads::Loads;
use crate::model::Pose;

/// Radians or metres. A smaller change rounds to nothing where it is shown.
const LEAST_MOVE: f64 = 5e-4;
const LEAST_ACTIVATION: f64 = 5e-3;

/// Each pair is the value before and after.
#[derive(Default)]
pub(crate) struct Comparison {
    /// Those that the same contractions take somewhere else, farthest first. In radians or metres.
    pub coordinates: Vec<(CoordinateId, [f64; 2])>,
    /// Of the changed muscles, in the original's pose.
    pub moment_arms: Vec<(MuscleId, CoordinateId, [f64; 2])>,
    /// Activations and forces: of the changed muscles, and then of the others by how much more or less they work.
    pub efforts: Vec<(MuscleId, [f64; 2], [f64; 2])>,
}

impl Comparison {
    /// It leaves `what_if` with the original's contractions.
    pub fn new(original: Pose<'_>, what_if: &mut WhatIf, loads: Option<[&Loads; 2]>) -> Comparison {
        what_if.stand_as(original);
        let mut arms: BTreeMap<(usize, usize), [f64; 2]> = BTreeMap::new();
        for (side, pose) in [original, what_if.pose()].into_iter().enumerate() {
            for (muscle, coordinate, arm) in
                pose.moment_arms().into_iter().filter(|arm| what_if.changed.contains(&arm.0))
            {
                arms.entry((muscle.0, coordinate.0)).or_default()[side] = arm;
            }
        }
        let moment_arms = arms.into_iter().map(|((muscle, about), pair)| (MuscleId(muscle), CoordinateId(about), pair));

        what_if.contract_as(original);
        let values = |id: CoordinateId| [original, what_if.pose()].map(|pose| pose.state.kinematics.coordinates[id.0]);
        let mut coordinates: Vec<_> = original.model.coordinates().map(|(id, _)| (id, values(id))).collect();
        coordinates.retain(|(_, pair)| difference(pair) > LEAST_MOVE);
        coordinates.sort_by(|a, b| difference(&b.1).total_cmp(&difference(&a.1)));

        let of_muscle =
            |id: MuscleId| Some((id, loads?.map(|own| own.activation(id)), loads?.map(|own| own.force(id))));
        let mut efforts: Vec<_> = original.model.muscles().filter_map(|(id, _)| of_muscle(id)).collect();
        let note = |id: &MuscleId, pair| if what_if.changed.contains(id) { f64::INFINITY } else { difference(pair) };
        let notes: Vec<f64> = efforts.iter().map(|(id, activations, _)| note(id, activations)).collect();
        efforts.retain(|(id, ..)| notes[id.0] > LEAST_ACTIVATION);
        efforts.sort_by(|a, b| notes[b.0.0].total_cmp(&notes[a.0.0]));
        Comparison { coordinates, moment_arms: moment_arms.collect(), efforts }
    }
}

fn difference([before, after]: &[f64; 2]) -> f64 {
    (after - before).abs()
}
