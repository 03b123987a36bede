//! Reading a pose.

use super::{BonePose, Model, SkeletonPose, Transform};
use crate::kinematics::{BellyShape, BoneId, Branch, CoordinateId, MomentArms, MuscleId, Posed};
use crate::state::State;

/// A finished pose, in world coordinates: right-handed, Y up, in metres.
///
/// Its methods may panic on an id from another model.
#[derive(Clone, Copy, Debug)]
pub struct Pose<'a> {
    pub(crate) model: &'a Model,
    pub(crate) state: &'a State,
}

/// What a muscle is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MusclePose {
    /// From 0 to 1.
    pub contraction: f64,
    /// Of the whole path, tendons included.
    pub length: f64,
}

/// A muscle's belly: an ellipsoid that keeps its volume.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct BellyPose {
    /// Midway between its two ends.
    pub center: [f64; 3],
    /// The unit vector along it, away from the origin.
    pub direction: [f64; 3],
    /// From end to end.
    pub length: f64,
    /// At its thickest. A flattened belly has the cross-section area of a circle of this radius.
    pub radius: f64,
}

/// One branch of a muscle's path.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct BranchPose {
    /// Its length counts divided by this.
    pub pulley: f64,
    /// Its points, with many along each wrap.
    pub path: Vec<[f64; 3]>,
}

impl<'a> Pose<'a> {
    /// The bones and the coordinates alone.
    pub fn skeleton(&self) -> SkeletonPose<'a> {
        SkeletonPose { skeleton: &self.model.skeleton, state: &self.state.kinematics }
    }

    /// A coordinate's value, in degrees or metres.
    pub fn coordinate(&self, id: CoordinateId) -> f64 {
        self.skeleton().coordinate(id)
    }

    /// A bone's place and turn.
    pub fn bone(&self, id: BoneId) -> BonePose {
        self.skeleton().bone(id)
    }

    /// A bone's joint, relative to its parent's.
    pub fn local_transform(&self, id: BoneId) -> Transform {
        self.skeleton().local_transform(id)
    }

    /// A bone's joint, in the world.
    pub fn world_transform(&self, id: BoneId) -> Transform {
        self.skeleton().world_transform(id)
    }

    /// A muscle's contraction and length.
    pub fn muscle(&self, id: MuscleId) -> MusclePose {
        MusclePose { contraction: self.state.inputs.contractions[id.0], length: self.state.kinematics.lengths[id.0] }
    }

    /// The points of a muscle's path, from its origin to where its tendon attaches, with many along each
    /// wrap. Of a path with pulleys, it is the first branch.
    pub fn path(&self, id: MuscleId) -> Vec<[f64; 3]> {
        self.posed().line(id, 0).into_iter().map(Into::into).collect()
    }

    /// Every branch of a muscle's path. There is one, unless it has pulleys.
    pub fn branches(&self, id: MuscleId) -> Vec<BranchPose> {
        let branch = |(index, branch): (usize, &Branch)| BranchPose {
            pulley: branch.weight.recip(),
            path: self.posed().line(id, index).into_iter().map(Into::into).collect(),
        };
        self.model.muscles.paths[id.0].branches.iter().enumerate().map(branch).collect()
    }

    /// A muscle's belly.
    pub fn belly(&self, id: MuscleId) -> BellyPose {
        let BellyShape { center, direction, length, radius, .. } = self.posed().belly_shape(id);
        BellyPose { center: center.into(), direction: direction.into(), length, radius }
    }

    /// −d(length)/d(coordinate) for every muscle and each coordinate that it crosses, in metres per
    /// radian, or per metre on a slide.
    pub fn moment_arms(&self) -> Vec<(MuscleId, CoordinateId, f64)> {
        let Model { skeleton, muscles, .. } = self.model;
        let mut arms = MomentArms::new(skeleton, muscles);
        self.state.kinematics.clone().update_with_moment_arms(skeleton, muscles, &mut arms);
        let of_muscles = arms.by_muscle(muscles).enumerate();
        of_muscles.flat_map(|(index, own)| own.map(move |(id, arm)| (MuscleId(index), id, arm))).collect()
    }

    /// What the earlier stages take.
    pub(crate) fn posed(&self) -> Posed<'a> {
        Posed { skeleton: &self.model.skeleton, muscles: &self.model.muscles, state: &self.state.kinematics }
    }
}
