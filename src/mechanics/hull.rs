//! The solid shapes of a figure that meet the ground and each other, in the world at rest.

use crate::geometry::Point;
use crate::kinematics::BoneId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Hull {
    /// A capsule touches a plane only at its ends, so spheres are all that the ground needs.
    pub spheres: Vec<Sphere>,
    pub limbs: Vec<Limb>,
}

/// The corner of a sole or of a mesh has no radius.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    pub bone: BoneId,
    pub center: Point,
    pub radius: f64,
}

/// A capsule: a bone with its flesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limb {
    pub bone: BoneId,
    pub ends: [Point; 2],
    pub half_length: f64,
    pub radius: f64,
}
