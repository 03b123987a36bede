//! The mass, the centre and the inertia of a rigid body.

use std::f64::consts::PI;

use nalgebra::Matrix3;

use crate::geometry::{Frame, Placement, Point, Vec3};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MassProperties {
    pub mass: f64,
    pub center: Point,
    /// About the centre.
    pub inertia: Matrix3<f64>,
}

impl MassProperties {
    pub fn point(mass: f64, center: Point) -> Self {
        MassProperties { mass, center, inertia: Matrix3::zeros() }
    }

    /// The unit sphere, stretched by `placement`. `density` is in kg/m³.
    pub fn ellipsoid(placement: &Placement, density: f64) -> Self {
        Self::stretched(4.0 / 3.0 * PI, Vec3::repeat(1.0 / 5.0), placement, density)
    }

    /// The cylinder of radius 1 from y = −1 to 1, stretched by `placement`.
    pub fn cylinder(placement: &Placement, density: f64) -> Self {
        Self::stretched(2.0 * PI, Vec3::new(1.0 / 4.0, 1.0 / 3.0, 1.0 / 4.0), placement, density)
    }

    /// The cube from −1 to 1, stretched by `placement`.
    pub fn cuboid(placement: &Placement, density: f64) -> Self {
        Self::stretched(8.0, Vec3::repeat(1.0 / 3.0), placement, density)
    }

    /// `mean_squares` are those of x, y and z over the solid before it is stretched.
    fn stretched(volume: f64, mean_squares: Vec3, Placement { axes, origin }: &Placement, density: f64) -> Self {
        let mass = density * volume * axes.determinant().abs();
        let spread = axes * Matrix3::from_diagonal(&mean_squares) * axes.transpose();
        let inertia = (Matrix3::identity() * spread.trace() - spread) * mass;
        MassProperties { mass, center: Point::from(*origin), inertia }
    }

    /// From `[xx, yy, zz, xy, xz, yz]`.
    pub fn inertia_from([xx, yy, zz, xy, xz, yz]: [f64; 6]) -> Matrix3<f64> {
        Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz)
    }

    /// Whether some body has this inertia. None has a principal moment above the sum of the other two, and so none
    /// has a negative one.
    pub fn is_possible(inertia: &Matrix3<f64>) -> bool {
        /// Of the sum of all three. A rod or a plate lies on the boundary, and its figures are rounded.
        const ROUNDING: f64 = 1e-4;
        let moments = inertia.symmetric_eigenvalues();
        2.0 * moments.max() <= moments.sum() + ROUNDING * moments.sum().abs()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.mass == 0.0 && self.inertia.trace() == 0.0
    }

    #[inline]
    pub fn moved(&self, frame: &Frame) -> Self {
        let turn = frame.rotation.to_rotation_matrix().into_inner();
        MassProperties { mass: self.mass, center: frame * self.center, inertia: turn * self.inertia * turn.transpose() }
    }

    /// The same shape at another density. With no mass to scale, it is a point.
    pub fn with_mass(&self, mass: f64) -> Self {
        let factor = if self.mass > 0.0 { mass / self.mass } else { 0.0 };
        MassProperties { mass, center: self.center, inertia: self.inertia * factor }
    }

    /// The two as one rigid body.
    #[inline]
    pub fn joined(&self, other: &Self) -> Self {
        let mass = self.mass + other.mass;
        let share = if mass > 0.0 { other.mass / mass } else { 0.0 };
        let apart = other.center - self.center;
        // The parallel axis theorem, with the reduced mass.
        let of_centers = (Matrix3::identity() * apart.norm_squared() - apart * apart.transpose()) * (self.mass * share);
        MassProperties { mass, center: self.center + apart * share, inertia: self.inertia + other.inertia + of_centers }
    }
}
