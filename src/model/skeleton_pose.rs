//! Reading the bones of a pose.

use crate::geometry::Frame;
use crate::kinematics::{BoneId, CoordinateId, KinematicState, Skeleton};

/// The bones and the coordinates of a pose, from [`Model::pose_bones`](crate::Model::pose_bones).
///
/// Its methods may panic on an id from another model.
#[derive(Clone, Copy, Debug)]
pub struct SkeletonPose<'a> {
    pub(super) skeleton: &'a Skeleton,
    pub(super) state: &'a KinematicState,
}

/// Where a bone is.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct BonePose {
    /// The end at its joint.
    pub start: [f64; 3],
    /// The far end.
    pub end: [f64; 3],
    /// Its turn from the rest pose, as a quaternion's x, y, z and w.
    pub rotation: [f64; 4],
}

/// A joint's place in its parent's joint, or a root's in the world, as an engine's scene graph takes it.
///
/// A joint lies at its bone's start with +Y along the bone. These are the nodes of an exported glTF file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// Metres.
    pub translation: [f32; 3],
    /// A quaternion's x, y, z and w.
    pub rotation: [f32; 4],
}

impl SkeletonPose<'_> {
    /// A coordinate's value, in degrees or metres.
    pub fn coordinate(&self, id: CoordinateId) -> f64 {
        self.skeleton.coordinates[id.0].unit.to_file(self.state.coordinates[id.0])
    }

    /// A bone's place and turn.
    pub fn bone(&self, id: BoneId) -> BonePose {
        let (bone, frame) = (&self.skeleton.bones[id.0], &self.state.frames[id.0]);
        BonePose {
            start: (frame * bone.start).into(),
            end: (frame * bone.end).into(),
            rotation: frame.rotation.coords.into(),
        }
    }

    /// A bone's joint, relative to its parent's.
    pub fn local_transform(&self, id: BoneId) -> Transform {
        match self.skeleton.bones[id.0].parent {
            Some(parent) => transform(self.joint_frame(parent).inv_mul(&self.joint_frame(id))),
            None => self.world_transform(id),
        }
    }

    /// A bone's joint, in the world.
    pub fn world_transform(&self, id: BoneId) -> Transform {
        transform(self.joint_frame(id))
    }

    fn joint_frame(&self, id: BoneId) -> Frame {
        self.state.frames[id.0] * self.skeleton.bones[id.0].rest_frame
    }
}

fn transform(frame: Frame) -> Transform {
    let frame = frame.cast::<f32>();
    Transform { translation: frame.translation.vector.into(), rotation: frame.rotation.coords.into() }
}
