//! Reading a pose.

use super::{Measures, State};
use crate::geometry::{Placement, Point};
use crate::model::{ARC_STEP, BellyShape, BoneId, CoordinateId, Model, MuscleId, Skeleton};

/// A finished pose, in world coordinates: right-handed, Y up, in metres.
///
/// Its methods may panic on an id from another model.
#[derive(Clone, Copy, Debug)]
pub struct Pose<'a> {
    pub(crate) model: &'a Model,
    pub(crate) state: &'a State,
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

impl<'a> Pose<'a> {
    /// A coordinate's value, in degrees or metres.
    pub fn coordinate(&self, id: CoordinateId) -> f64 {
        self.model.coordinates[id.0].unit.to_file(self.state.coordinates[id.0])
    }

    /// A bone's place and turn.
    pub fn bone(&self, id: BoneId) -> BonePose {
        let (bone, frame) = (&self.model.bones[id.0], &self.state.frames[id.0]);
        BonePose {
            start: (frame * bone.start).into(),
            end: (frame * bone.end).into(),
            rotation: frame.rotation.coords.into(),
        }
    }

    /// A bone's joint, relative to its parent's.
    pub fn local_transform(&self, id: BoneId) -> Transform {
        let joint = |BoneId(index)| self.state.frames[index] * self.model.bones[index].rest_joint;
        let local = self.model.parent(id).map_or(joint(id), |parent| joint(parent).inv_mul(&joint(id))).cast::<f32>();
        Transform { translation: local.translation.vector.into(), rotation: local.rotation.coords.into() }
    }

    /// A muscle's contraction and length.
    pub fn muscle(&self, id: MuscleId) -> MusclePose {
        MusclePose { contraction: self.state.contractions[id.0], length: self.state.lengths[id.0] }
    }

    /// The points of a muscle's path, from its origin to where its tendon attaches, with many along each
    /// wrap. Of a path with pulleys, it is the first branch.
    pub fn path(&self, id: MuscleId) -> Vec<[f64; 3]> {
        self.line(id, 0, ARC_STEP).into_iter().map(Into::into).collect()
    }

    /// A muscle's belly.
    pub fn belly(&self, id: MuscleId) -> BellyPose {
        let BellyShape { center, direction, length, radius, .. } = self.belly_shape(id);
        BellyPose { center: center.into(), direction: direction.into(), length, radius }
    }

    /// −d(length)/d(coordinate) for every muscle and each coordinate that it crosses, in metres per
    /// radian, or per metre on a slide.
    pub fn moment_arms(&self) -> Vec<(MuscleId, CoordinateId, f64)> {
        let mut measures = Measures::new(self.model);
        self.model.measure(&mut self.state.clone(), &mut measures);
        let muscles = self.model.muscles.iter().enumerate();
        let pairs =
            muscles.flat_map(|(index, muscle)| muscle.path.crossed.iter().map(move |&id| (MuscleId(index), id)));
        pairs.zip(measures.moment_arms).map(|((muscle, coordinate), arm)| (muscle, coordinate, arm)).collect()
    }

    /// One branch of a path, with a point every `turn` radians along its wraps.
    pub(crate) fn line(&self, id: MuscleId, branch: usize, turn: f64) -> Vec<Point> {
        self.carried_line(id, branch, turn).into_iter().map(|(point, _)| point).collect()
    }

    /// As [`Pose::line`], with the bone that each point lies on.
    pub(crate) fn carried_line(&self, id: MuscleId, branch: usize, turn: f64) -> Vec<(Point, BoneId)> {
        let skeleton =
            Skeleton { model: self.model, placements: &self.state.placements, coordinates: &self.state.coordinates };
        self.state.routes.trace(&self.model.muscles[id.0].path, branch, skeleton, turn)
    }

    /// The points that the file lists, whether or not they are part of the path now.
    pub(crate) fn points(&self, id: MuscleId) -> &'a [Point] {
        &self.state.routes.points[self.model.muscles[id.0].path.points.clone()]
    }

    pub(crate) fn belly_placement(&self, id: MuscleId) -> Placement {
        let muscle = &self.model.muscles[id.0];
        muscle.belly.placement(&self.belly_shape(id), &self.state.frames[self.model.origin(id).bone.0])
    }

    pub(crate) fn belly_shape(&self, id: MuscleId) -> BellyShape {
        self.model.muscles[id.0].belly.shape(&self.line(id, 0, ARC_STEP))
    }
}
