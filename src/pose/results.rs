//! Reading a pose.

use super::State;
use crate::geometry::{Placement, Point};
use crate::model::{BellyShape, BoneId, CoordinateId, Model, MuscleId, Twist};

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

    /// A muscle's contraction and length.
    pub fn muscle(&self, id: MuscleId) -> MusclePose {
        MusclePose { contraction: self.state.contractions[id.0], length: self.state.lengths[id.0] }
    }

    /// The points of a muscle's path, from its origin to where its tendon attaches.
    pub fn path(&self, id: MuscleId) -> impl Iterator<Item = [f64; 3]> + 'a {
        self.points(id).iter().map(|&point| point.into())
    }

    /// A muscle's belly.
    pub fn belly(&self, id: MuscleId) -> BellyPose {
        let BellyShape { center, direction, length, radius, .. } = self.belly_shape(id);
        BellyPose { center: center.into(), direction: direction.into(), length, radius }
    }

    /// −d(length)/d(coordinate) for every muscle and each coordinate that it crosses, in metres per
    /// radian, or per metre on a slide.
    pub fn moment_arms(&self) -> Vec<(MuscleId, CoordinateId, f64)> {
        let mut twists = vec![Twist::default(); self.model.twist_coordinates.len()];
        for bone in &self.model.bones {
            bone.write_twists(&self.state.frames, &self.state.coordinates, &mut twists);
        }
        let (mut all, mut arms) = (Vec::new(), Vec::new());
        for (index, muscle) in self.model.muscles.iter().enumerate() {
            arms.resize(muscle.crossed.len(), 0.0);
            muscle.write_moment_arms(self.points(MuscleId(index)), &twists, &mut arms);
            all.extend(muscle.crossed.iter().zip(&arms).map(|(&coordinate, &arm)| (MuscleId(index), coordinate, arm)));
        }
        all
    }

    pub(crate) fn points(&self, id: MuscleId) -> &'a [Point] {
        &self.state.points[self.model.muscles[id.0].points.clone()]
    }

    pub(crate) fn belly_placement(&self, id: MuscleId) -> Placement {
        let muscle = &self.model.muscles[id.0];
        muscle.belly.placement(&self.belly_shape(id), &self.state.frames[self.model.points[muscle.points.start].bone.0])
    }

    pub(crate) fn belly_shape(&self, id: MuscleId) -> BellyShape {
        let muscle = &self.model.muscles[id.0];
        muscle.belly.shape(self.points(id), self.state.lengths[id.0], muscle.rest_length)
    }
}
