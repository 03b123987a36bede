//! Kernels that take numbers and know nothing of the model. Metres and radians throughout.

mod clamp;
mod curve;
mod distance_field;
mod function;
mod ground_pose;
pub(crate) mod lanes;
mod low_pass;
mod mesh;
mod quantile;
mod quintic;
mod raster;
mod root;
mod rotation;
mod segment;
mod space_curve;
mod surface;
mod wrap;

pub(crate) use clamp::{clamp_finite, clamp_non_negative};
pub(crate) use curve::{Curve, Ends, smoothstep};
pub(crate) use distance_field::{Grid, smooth_min};
pub(crate) use function::Function;
pub(crate) use ground_pose::GroundPose;
pub(crate) use low_pass::{low_pass, padded};
pub use mesh::{Detail, Mesh};
pub(crate) use mesh::{Placement, Vertex};
pub(crate) use quantile::quantile;
pub(crate) use quintic::QuinticSpline;
pub(crate) use raster::each_cell;
pub(crate) use root::find_root;
pub(crate) use rotation::{
    angle_near, nearest_axis, rotation_between, rotation_from_vector, rotation_vector_axes, turn_between, twist_about,
    vector_near,
};
pub(crate) use segment::{nearest_on_segment, nearest_points};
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

/// The four edges of the pyramid that stands for a friction cone on level ground. Each rises by 1.
pub(crate) const fn friction_pyramid(friction: f64) -> [Vec3; 4] {
    [
        Vec3::new(friction, 1.0, 0.0),
        Vec3::new(-friction, 1.0, 0.0),
        Vec3::new(0.0, 1.0, friction),
        Vec3::new(0.0, 1.0, -friction),
    ]
}
