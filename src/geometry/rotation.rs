//! Rotation vectors: an axis scaled by an angle.

use std::f64::consts::TAU;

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

/// The rotation vector of `rotation` that is nearest to `near`. Vectors that differ by whole turns give one rotation.
pub(crate) fn vector_near(rotation: &Rotation, near: &Vec3) -> Vec3 {
    let shortest = rotation.scaled_axis();
    let Some(axis) = shortest.try_normalize(1e-12).or(near.try_normalize(1e-12)) else { return shortest };
    axis * angle_near(shortest.norm(), near.dot(&axis))
}

/// `angle` plus the whole turns that take it nearest to `near`.
pub(crate) fn angle_near(angle: f64, near: f64) -> f64 {
    angle + TAU * ((near - angle) / TAU).round()
}

/// The rotation at a fraction of the short way `from` one rotation vector `to` another.
pub(crate) fn rotation_between(from: &Vec3, to: &Vec3, fraction: f64) -> Rotation {
    let start = rotation_from_vector(from);
    let turn = (rotation_from_vector(to) * start.inverse()).scaled_axis();
    rotation_from_vector(&(turn * fraction)) * start
}

/// The shortest turn from one direction to another. Opposite ones get half a turn about any axis across them.
pub(crate) fn turn_between(from: &Vec3, to: &Vec3) -> Rotation {
    let normal = from.cross(to);
    let any_across = || from.cross(&Vec3::ith(from.iamin(), 1.0)).try_normalize(f64::MIN_POSITIVE).unwrap_or_default();
    let axis = normal.try_normalize(f64::MIN_POSITIVE).unwrap_or_else(any_across);
    rotation_from_vector(&(axis * normal.norm().atan2(from.dot(to))))
}

/// The angle of the part of `rotation` that is about a unit `axis`, from −π to π.
pub(crate) fn twist_about(rotation: &Rotation, axis: &Vec3) -> f64 {
    angle_near(2.0 * rotation.imag().dot(axis).atan2(rotation.w), 0.0)
}

/// The one of ±X, ±Y and ±Z that is nearest to `direction`.
pub(crate) fn nearest_axis(direction: &Vec3) -> Vec3 {
    Vec3::ith(direction.iamax(), direction[direction.iamax()].signum())
}
