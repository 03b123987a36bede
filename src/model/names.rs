//! From names to ids and back.

use super::Model;
use crate::diagnostic::Error;
use crate::kinematics::{BoneId, CoordinateId, MuscleId, Unit};

impl Model {
    /// Every bone with its name, parents before their children.
    pub fn bones(&self) -> impl ExactSizeIterator<Item = (BoneId, &str)> {
        self.skeleton.bones.iter().enumerate().map(|(index, bone)| (BoneId(index), bone.label.name.as_str()))
    }

    /// Every coordinate with its full name, such as `elbow` or `shoulder.x`.
    pub fn coordinates(&self) -> impl ExactSizeIterator<Item = (CoordinateId, &str)> {
        self.skeleton.coordinates.iter().enumerate().map(|(index, each)| (CoordinateId(index), each.name.as_str()))
    }

    /// Every muscle with its name.
    pub fn muscles(&self) -> impl ExactSizeIterator<Item = (MuscleId, &str)> {
        (0..self.controls.muscle_count).map(MuscleId).map(|id| (id, self.controls.muscle_label(id).name.as_str()))
    }

    /// The bone of this name. The error suggests the nearest one.
    pub fn bone(&self, name: &str) -> Result<BoneId, Error> {
        Ok(self.skeleton.find_bone(name)?)
    }

    /// `BONE` for a bone's middle, or `BONE@ALONG`.
    pub(crate) fn find_place(&self, place: &str) -> Result<(BoneId, f64), Error> {
        let along = place.rsplit_once('@').and_then(|(bone, along)| Some((bone, along.parse().ok()?)));
        let (bone, along) = along.filter(|_| !self.skeleton.bone_ids.contains_key(place)).unwrap_or((place, 0.5));
        Ok((self.bone(bone)?, along))
    }

    /// The coordinate of this full name. The error suggests the nearest one.
    pub fn coordinate(&self, name: &str) -> Result<CoordinateId, Error> {
        Ok(self.skeleton.find_coordinate(name)?)
    }

    /// The muscle of this name. The error suggests the nearest one.
    pub fn muscle(&self, name: &str) -> Result<MuscleId, Error> {
        Ok(self.controls.find_muscle(name)?)
    }

    /// What the file says about a bone, for a reader.
    pub fn bone_description(&self, bone: BoneId) -> Option<&str> {
        self.skeleton.bones[bone.0].label.description.as_deref()
    }

    /// What the file says about a muscle, for a reader.
    pub fn muscle_description(&self, muscle: MuscleId) -> Option<&str> {
        self.controls.muscle_label(muscle).description.as_deref()
    }

    /// The bone that `bone` hangs from, or `None` for a root.
    pub fn parent(&self, bone: BoneId) -> Option<BoneId> {
        self.skeleton.bones[bone.0].parent
    }

    /// Whether a coordinate is in degrees, and not in metres.
    pub fn is_angle(&self, coordinate: CoordinateId) -> bool {
        self.skeleton.coordinates[coordinate.0].unit == Unit::Angle
    }

    /// A coordinate's least and greatest value, in degrees or metres. They are infinite where it has no limit.
    pub fn range(&self, coordinate: CoordinateId) -> [f64; 2] {
        let own = &self.skeleton.coordinates[coordinate.0];
        [own.min, own.max].map(|limit| own.unit.to_file(limit))
    }
}
