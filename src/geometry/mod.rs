//! Kernels that take numbers and know nothing of the model. Metres and radians throughout.

mod circle;
mod curve;
mod root;
mod rotation;
mod table;

pub(crate) use circle::{Circle, Rail};
pub(crate) use curve::{Curve, Ends};
pub(crate) use root::find_root;
pub(crate) use rotation::{rotation_from_vector, rotation_vector_axes};
pub(crate) use table::LengthTable;

pub(crate) type Vec3 = nalgebra::Vector3<f64>;
pub(crate) type Point = nalgebra::Point3<f64>;
pub(crate) type Rotation = nalgebra::UnitQuaternion<f64>;
/// Carries a point of the rest pose to where it is now.
pub(crate) type Frame = nalgebra::Isometry3<f64>;

/// Anything shorter has no direction. In metres: far below any rig, and far above rounding.
pub(crate) const NO_LENGTH: f64 = 1e-9;
