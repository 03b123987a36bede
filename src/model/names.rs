//! From names to ids and back.

use super::{BoneId, ControlId, CoordinateId, Model, MuscleId, ThingId};
use crate::diagnostic::{Diagnostic, Error, suggestion};

impl Model {
    /// Every bone with its name, parents before their children.
    pub fn bones(&self) -> impl ExactSizeIterator<Item = (BoneId, &str)> {
        self.bones.iter().enumerate().map(|(index, bone)| (BoneId(index), bone.label.name.as_str()))
    }

    /// Every coordinate with its full name, such as `elbow` or `shoulder.x`.
    pub fn coordinates(&self) -> impl ExactSizeIterator<Item = (CoordinateId, &str)> {
        self.coordinates.iter().enumerate().map(|(index, each)| (CoordinateId(index), each.name.as_str()))
    }

    /// Every muscle with its name.
    pub fn muscles(&self) -> impl ExactSizeIterator<Item = (MuscleId, &str)> {
        (0..self.muscles.len()).map(MuscleId).map(|id| (id, self.muscle_label(id).name.as_str()))
    }

    /// The bone of this name. The error suggests the nearest one.
    pub fn bone(&self, name: &str) -> Result<BoneId, Error> {
        Ok(self.find_bone(name)?)
    }

    /// The coordinate of this full name. The error suggests the nearest one.
    pub fn coordinate(&self, name: &str) -> Result<CoordinateId, Error> {
        Ok(self.find_coordinate(name)?)
    }

    /// The muscle of this name. The error suggests the nearest one.
    pub fn muscle(&self, name: &str) -> Result<MuscleId, Error> {
        Ok(self.find_muscle(name)?)
    }

    /// The bone that `bone` hangs from, or `None` for a root.
    pub fn parent(&self, bone: BoneId) -> Option<BoneId> {
        self.bones[bone.0].parent
    }

    /// A coordinate's least and greatest value, in degrees or metres. They are infinite where it has no limit.
    pub fn range(&self, coordinate: CoordinateId) -> [f64; 2] {
        let own = &self.coordinates[coordinate.0];
        [own.min, own.max].map(|limit| own.unit.to_file(limit))
    }

    pub(crate) fn find_bone(&self, name: &str) -> Result<BoneId, Diagnostic> {
        let unknown = || self.unknown("bone", "bones", name, self.bones().map(|(_, name)| name));
        self.bone_ids.get(name).copied().ok_or_else(unknown)
    }

    pub(crate) fn find_muscle(&self, name: &str) -> Result<MuscleId, Diagnostic> {
        match self.control_ids.get(name) {
            Some(&control) if !self.is_group(control) => Ok(MuscleId(control.0)),
            _ => Err(self.unknown("muscle", "muscles", name, self.muscles().map(|(_, name)| name))),
        }
    }

    /// `kind` is "rope", "prop", "soft body", or a list of those.
    pub(crate) fn find_thing(&self, name: &str, kind: &str) -> Result<ThingId, Diagnostic> {
        let known = || {
            self.things.labels().filter(|(id, _)| {
                kind.contains(match id {
                    ThingId::Rope(_) => "rope",
                    ThingId::Prop(_) => "prop",
                    ThingId::Soft(_) => "soft body",
                })
            })
        };
        let unknown = || self.unknown(kind, "names", name, known().map(|(_, label)| label.name.as_str()));
        known().find(|(_, label)| label.name == name).map(|(id, _)| id).ok_or_else(unknown)
    }

    pub(crate) fn find_coordinate(&self, name: &str) -> Result<CoordinateId, Diagnostic> {
        let unknown = || self.unknown("coordinate", "coordinates", name, self.coordinates().map(|(_, name)| name));
        self.coordinate_ids.get(name).copied().ok_or_else(unknown)
    }

    /// As [`Model::find_coordinate`], but for one that can be set.
    pub(crate) fn find_free_coordinate(&self, name: &str) -> Result<CoordinateId, Diagnostic> {
        let id = self.find_coordinate(name)?;
        let Some(leader) = &self.coordinates[id.0].follows else { return Ok(id) };
        let leader = &self.coordinates[leader.coordinate.0].name;
        Err(Diagnostic::error(format!("`{name}` only follows `{leader}`"), format!("name `{leader}` instead")))
    }

    pub(crate) fn find_control(&self, name: &str) -> Result<ControlId, Diagnostic> {
        let known = self.controls.iter().map(|control| control.label.name.as_str());
        let unknown = || self.unknown("muscle or group", "muscles and groups", name, known);
        self.control_ids.get(name).copied().ok_or_else(unknown)
    }

    fn unknown<'a>(&self, kind: &str, kinds: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
        Diagnostic::error(format!("{} has no {kind} named `{name}`", self.source.name), suggestion(name, known, kinds))
    }
}
