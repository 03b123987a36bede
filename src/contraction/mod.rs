//! The contraction rule: from muscles' contractions to coordinates, with no forces and no memory.
//!
//! Each muscle's [`Travel`] says where it would take its coordinates alone, and `balance` settles muscles that
//! disagree. `docs/solver.md` states the rule's laws, and `docs/glossary.md` its words.

mod balance;
mod closed_form;
mod controls;
mod inputs;
mod table;
mod travel;

pub(crate) use balance::Balance;
pub(crate) use closed_form::{Circle, Line};
pub(crate) use controls::{Control, ControlId, Controls};
pub(crate) use inputs::{Inputs, Override};
pub(crate) use table::LengthTable;
pub(crate) use travel::{Action, LengthCurve, Segment, Travel};

use crate::kinematics::Skeleton;

/// What the rule works out once, when a skeleton is compiled.
#[derive(Clone, Debug, Default)]
pub(crate) struct ContractionTables {
    /// One for each muscle.
    pub travels: Vec<Travel>,
    /// Whether a goal for a coordinate holds the others still.
    pub isolates_goals: bool,
}

impl ContractionTables {
    /// Fills `coordinates` with the values that `inputs` give. `balances` has one entry for each of them.
    pub fn find_coordinates(
        &self,
        skeleton: &Skeleton,
        inputs: &Inputs,
        balances: &mut [Balance],
        coordinates: &mut [f64],
    ) {
        balance::add_up_muscles(skeleton, &self.travels, &inputs.contractions, balances);
        for ((value, balance), coordinate) in coordinates.iter_mut().zip(&*balances).zip(&skeleton.coordinates) {
            *value = coordinate.rest + balance.offset();
        }
        balance::limit_ball_turns(skeleton, balances, coordinates);
        for ((value, set), coordinate) in coordinates.iter_mut().zip(&inputs.overrides).zip(&skeleton.coordinates) {
            *value = if coordinate.is_clamped && !inputs.are_simulated {
                coordinate.clamp(set.over(*value))
            } else {
                set.over(coordinate.clamp(*value))
            };
        }
        skeleton.update_followers(coordinates);
    }
}
