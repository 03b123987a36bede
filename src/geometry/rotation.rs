//! Rotation vectors: an axis scaled by an angle.

use nalgebra::{Matrix3, Quaternion};

use super::{Rotation, Vec3};

/// Below this squared angle, two terms of a series are exact to rounding, and the closed forms are not.
const SERIES_BELOW: f64 = 1e-8;

pub(crate) fn rotation_from_vector(vector: &Vec3) -> Rotation {
    let squared = vector.norm_squared();
    let (scale, cosine) = if squared < SERIES_BELOW {
        (0.5 - squared / 48.0, 1.0 - squared / 8.0)
    } else {
        let angle = squared.sqrt();
        let (sine, cosine) = (0.5 * angle).sin_cos();
        (sine / angle, cosine)
    };
    Rotation::new_unchecked(Quaternion::from_parts(cosine, vector * scale))
}

/// Column `i` is the angular velocity that a unit rate of the vector's component `i` gives: the left
/// Jacobian of SO(3).
pub(crate) fn rotation_vector_axes(vector: &Vec3) -> Matrix3<f64> {
    let squared = vector.norm_squared();
    let (first, second) = if squared < SERIES_BELOW {
        (0.5 - squared / 24.0, 1.0 / 6.0 - squared / 120.0)
    } else {
        let angle = squared.sqrt();
        let (sine, cosine) = (0.5 * angle).sin_cos();
        (2.0 * sine * sine / squared, (angle - 2.0 * sine * cosine) / (squared * angle))
    };
    let cross = vector.cross_matrix();
    Matrix3::identity() + cross * first + cross * cross * second
}
