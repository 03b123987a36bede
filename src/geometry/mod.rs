//! Kernels that take numbers and know nothing of the model. Metres and radians throughout.

mod clamp;
mod curve;
mod distance_field;
mod function;
mod ground_pose;
pub(crate) mod lanes;
mod low_pass;
mod mesh;
mod quintic;
mod raster;
mod root;
mod rotation;
mod space_curve;
mod surface;
mod wrap;

pub(crate) use clamp::{clamp_finite, clamp_non_negative};
pub(crate) use curve::{Curve, Ends, smoothstep};
pub(crate) use distance_field::Grid;
pub(crate) use function::Function;
pub(crate) use ground_pose::GroundPose;
pub(crate) use low_pass::{low_pass, padded};
pub use mesh::{Detail, Mesh};
pub(crate) use mesh::{Placement, Vertex};
pub(crate) use quintic::QuinticSpline;
pub(crate) use raster::each_cell;
pub(crate) use root::find_root;
pub(crate) use rotation::{
    angle_near, nearest_axis, rotation_between, rotation_from_vector, rotation_vector_axes, turn_between, twist_about,
    vector_near,
};
pub(crate) use space_curve::{catmull_rom, chord_knots};
pub(crate) use surface::{Surface, Uv};
pub(crate) use wrap::{BatchKind, Convention, Passage, Solid, SolidBatch, Touch};

pub(crate) type Vec3 = nalgebra::Vector3<f64>;
pub(crate) type Point = nalgebra::Point3<f64>;
pub(crate) type Rotation = nalgebra::UnitQuaternion<f64>;
/// Carries a point of the rest pose to where it is now.
pub(crate) type Frame = nalgebra::Isometry3<f64>;

/// Anything shorter has no direction. In metres: far below any rig, and far above rounding.
pub(crate) const NO_LENGTH: f64 = 1e-9;

/// The point of a segment that is nearest to `point`.
pub(crate) fn nearest_on_segment(point: &Vec3, [start, end]: &[Vec3; 2]) -> Vec3 {
    let span = end - start;
    start + span * ((point - start).dot(&span) / span.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

pub(crate) fn line_length(line: &[Point]) -> f64 {
    line.windows(2).map(|ends| (ends[1] - ends[0]).norm()).sum()
}

/// The least and the greatest corner of the box around `points`.
pub(crate) fn bounds(points: &[Vec3]) -> [Vec3; 2] {
    let widen = |[low, high]: [Vec3; 2], point: &Vec3| [low.inf(point), high.sup(point)];
    points.iter().fold([Vec3::repeat(f64::MAX), Vec3::repeat(f64::MIN)], widen)
}

/// ±1 on each axis, for one of a box's eight corners, with x changing fastest and then y.
pub(crate) fn corner_signs(corner: usize) -> Vec3 {
    Vec3::from_fn(|axis, _| if corner >> axis & 1 == 1 { 1.0 } else { -1.0 })
}
