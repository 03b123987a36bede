//! The inertia that coordinates meet, by the composite rigid body algorithm.

use nalgebra::DMatrix;

use super::{MassProperties, Mechanics};
use crate::geometry::Frame;
use crate::kinematics::{BoneId, Skeleton, Twist};

/// Each coordinate's inertia while all the others are held: the diagonal of the mass matrix.
pub(crate) fn own_inertias(skeleton: &Skeleton, mechanics: &Mechanics, frames: &[Frame], twists: &[Twist]) -> Vec<f64> {
    let mut inertias: Vec<f64> = mechanics.resistances.iter().map(|own| own.armature).collect();
    // A coordinate that drives two bones of one chain also couples them, which this leaves out.
    for (bone, carried) in skeleton.bones.iter().zip(composites(skeleton, mechanics, frames)) {
        for index in bone.twists.clone() {
            inertias[skeleton.twist_coordinates[index].0] += product(&carried, &twists[index], &twists[index]);
        }
    }
    inertias
}

/// A coordinate that follows another has only its armature here: its bones count for the one that it follows.
pub(crate) fn mass_matrix(
    skeleton: &Skeleton,
    mechanics: &Mechanics,
    frames: &[Frame],
    twists: &[Twist],
) -> DMatrix<f64> {
    let armatures: Vec<f64> = mechanics.resistances.iter().map(|own| own.armature).collect();
    let mut matrix = DMatrix::from_diagonal(&armatures.into());
    for (index, carried) in composites(skeleton, mechanics, frames).iter().enumerate() {
        let own_twists = skeleton.bones[index].twists.clone();
        for own in own_twists.clone() {
            for other in skeleton.carrying_twists(BoneId(index)) {
                let [row, column] = [own, other].map(|twist| skeleton.twist_coordinates[twist].0);
                let entry = product(carried, &twists[own], &twists[other]);
                matrix[(row, column)] += entry;
                if !own_twists.contains(&other) {
                    matrix[(column, row)] += entry;
                }
            }
        }
    }
    matrix
}

/// Each bone with all that it carries, as one rigid body.
fn composites(skeleton: &Skeleton, mechanics: &Mechanics, frames: &[Frame]) -> Vec<MassProperties> {
    let mut bodies: Vec<_> = mechanics.masses.iter().zip(frames).map(|(body, frame)| body.moved(frame)).collect();
    for (index, bone) in skeleton.bones.iter().enumerate().rev() {
        if let Some(BoneId(parent)) = bone.parent {
            bodies[parent] = bodies[parent].joined(&bodies[index]);
        }
    }
    bodies
}

/// The momentum that one twist gives the body, measured along the other.
fn product(body: &MassProperties, first: &Twist, second: &Twist) -> f64 {
    let center = &body.center.coords;
    body.mass * first.velocity(center).dot(&second.velocity(center))
        + first.angular.dot(&(body.inertia * second.angular))
}
