//! Masses, Hill muscles, and the equations of motion. Kilograms, newtons, metres, radians and seconds.
//!
//! Nothing here knows of contractions or of `moves`: a force acts through its real moment arms.

pub(crate) mod cholesky;
mod curves;
mod hill;
mod hull;
mod inertia;
mod mass;
mod millard;
mod newton_euler;
mod room;
mod solver;

use crate::diagnostic::Diagnostic;
use crate::geometry::{Point, Rotation};
use crate::kinematics::BoneId;
pub(crate) use curves::{ForceCurves, Thelen};
pub(crate) use hill::{HillMuscle, Pull};
pub(crate) use hull::{Hull, Limb, Sphere};
pub(crate) use inertia::{MassMatrix, mass_matrix, own_inertias};
pub(crate) use mass::MassProperties;
pub(crate) use millard::{Millard, MillardConstants};
pub(crate) use newton_euler::{Movement, NewtonEuler};
pub(crate) use solver::Solver;

/// All that forces need of a model, besides its kinematics and its gravity.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mechanics {
    /// One for each bone, in the world at rest.
    pub masses: Vec<MassProperties>,
    /// For each bone, the turn at rest from the ground's axes to its own, in which a file may give a force on it.
    pub force_axes: Vec<Rotation>,
    pub muscles: Vec<HillMuscle>,
    /// One for each coordinate.
    pub resistances: Vec<Resistance>,
    pub soles: Vec<Sole>,
    pub hull: Hull,
    pub ground: Ground,
    /// What is doubtful only once forces are asked for.
    pub warnings: Vec<Diagnostic>,
}

/// What a joint itself puts up against one coordinate's motion.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Resistance {
    /// N m s per radian, or N s per metre. Where the file states none, loads take 0 and dynamics a usual one.
    pub damping: Option<f64>,
    /// Inertia that the coordinate has besides its bones', in kg m² or kg.
    pub armature: f64,
}

/// The part of a bone that can stand on the ground.
#[derive(Clone, Debug)]
pub(crate) struct Sole {
    pub bone: BoneId,
    /// The bone that its force is listed under: itself, or the foot whose toes it is.
    pub foot: BoneId,
    /// In the world at rest.
    pub corners: [Point; 4],
    /// Of the whole figure at rest, in metres.
    pub figure_height: f64,
}

/// What the file says of the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Ground {
    /// Nothing, so it lies where the motion puts the feet.
    #[default]
    Unstated,
    At(f64),
    Absent,
}
