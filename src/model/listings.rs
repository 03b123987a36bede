//! What a model holds besides bones, coordinates and muscles, for a program to list.

use super::Model;
use crate::diagnostic::Error;
use crate::kinematics::{BoneId, CoordinateId, JointKind, MuscleId};
use crate::secondary::ObjectId;

/// A joint: see [`Model::joints`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointInfo<'a> {
    /// Its own name, or else its bone's.
    pub name: &'a str,
    /// How it lets its bone move.
    pub kind: JointKind,
    /// The bone that it joins to its parent.
    pub bone: BoneId,
    /// One for a hinge or a slide, three for a ball, and six for a free joint.
    pub coordinates: Vec<CoordinateId>,
    /// Whether the file lets the pointer spin it.
    pub is_draggable: bool,
}

/// A group of muscles: see [`Model::groups`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupInfo<'a> {
    /// What [`Model::contract`] takes.
    pub name: &'a str,
    /// Each muscle once, through any groups that it lists, with the weight that multiplies its contraction.
    pub muscles: &'a [(MuscleId, f64)],
}

/// A key that contracts a muscle or a group while it is held: see [`Model::keys`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeyInfo<'a> {
    /// An upper-case letter or a digit.
    pub key: char,
    /// Of the muscle or the group, as [`Model::contract`] takes it.
    pub name: &'a str,
    /// Seconds for the contraction to rise from 0 to 1.
    pub contract_time: f64,
    /// Seconds for it to fall back.
    pub release_time: f64,
}

impl Model {
    /// Whether its file has a `[skin]`, as an imported character does.
    pub fn has_skin(&self) -> bool {
        self.appearance.skin.is_some()
    }

    /// Every joint, in the order of their bones.
    ///
    /// ```
    /// let model = sinew::Model::load("skeletons/arm.toml")?;
    /// let elbow = model.joints().find(|joint| joint.name == "elbow").unwrap();
    /// assert_eq!(elbow.kind, sinew::JointKind::Hinge);
    /// assert_eq!(elbow.coordinates, [model.coordinate("elbow")?]);
    /// # Ok::<(), sinew::Error>(())
    /// ```
    pub fn joints(&self) -> impl ExactSizeIterator<Item = JointInfo<'_>> {
        self.skeleton.joints.iter().map(|joint| JointInfo {
            name: &joint.name,
            kind: joint.kind,
            bone: joint.bone,
            is_draggable: joint.is_draggable,
            coordinates: joint.coordinates.clone().map(CoordinateId).collect(),
        })
    }

    /// Every group, in the order of the file.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = GroupInfo<'_>> {
        self.controls.groups().iter().map(|group| GroupInfo { name: &group.label.name, muscles: &group.members })
    }

    /// Every key that the file binds: the muscles' first, and then the groups'.
    pub fn keys(&self) -> impl Iterator<Item = KeyInfo<'_>> {
        self.controls.all.iter().filter_map(|control| {
            Some(KeyInfo {
                key: control.key?,
                name: &control.label.name,
                contract_time: control.contract_time,
                release_time: control.release_time,
            })
        })
    }

    /// Every rope, prop and soft body with its name.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &str)> {
        self.secondary.labels().map(|(id, label)| (id, label.name.as_str()))
    }

    /// The rope, the prop or the soft body of this name. The error suggests the nearest one.
    pub fn object(&self, name: &str) -> Result<ObjectId, Error> {
        Ok(self.secondary.find(name)?)
    }

    /// Whether the file asks that a click cuts this object loose.
    pub fn is_detachable(&self, object: ObjectId) -> bool {
        matches!(object, ObjectId::Prop(prop) if self.secondary.props[prop].is_detachable)
    }
}
