//! Edits of a skeleton's bones, joints, muscles and wrap surfaces.
//!
//! Positions and directions are in the world frame of the rest pose. An edit of a twin is written as its mirror image, so
//! both sides change.

use std::f64::consts::PI;

use toml_edit::{Array, DocumentMut, Item, Value};

use super::document::{self, Entries, child, decimal, decimals, element, entries, inline, set};
use crate::compile::mirror::{Side, other_side};
use crate::diagnostic::Error;
use crate::geometry::{NO_LENGTH, Point, Rotation, Vec3, nearest_on_segment};
use crate::kinematics::{BoneId, JointKind, MuscleId};
use crate::model::Model;
use crate::scene::Part;
use crate::spec::text::rounded;

/// A bone, and a position that it carries.
pub type Place = (BoneId, Vec3);

/// The file's new text, and the name of what was added.
pub type Added = Result<(String, String), Error>;

/// Degrees, and shares of the bone's length.
const NEW_RANGE: [f64; 2] = [-90.0, 90.0];
const NEW_SLIDE: [f64; 2] = [-0.5, 0.5];
const KEYS: &str = "QWERTYUIOPASDFGHJKLZXCVBNM1234567890";

pub struct Rig<'a> {
    model: &'a Model,
    /// Of a length. That is finer than a pointer can aim, on a rig of any size.
    decimals: i32,
}

/// The index of the table that makes the element of this name, and which of its twins that is.
pub(super) fn find(document: &DocumentMut, kind: &str, name: &str) -> Option<(usize, Side)> {
    let as_twin = || Some((document::index_of(document, kind, &other_side(name)?)?, Side::Twin));
    document::index_of(document, kind, name).map(|index| (index, Side::Written)).or_else(as_twin)
}

fn table<'d>(document: &'d mut DocumentMut, kind: &str, name: &str) -> Option<(&'d mut Item, Side)> {
    let (index, side) = find(document, kind, name)?;
    Some((element(document, kind, index)?, side))
}

impl<'a> Rig<'a> {
    pub fn new(model: &'a Model) -> Rig<'a> {
        let longest = model.skeleton.bones.iter().map(|bone| (bone.end - bone.start).norm()).fold(1e-6, f64::max);
        Rig { model, decimals: (2.5 - longest.log10()).ceil() as i32 }
    }

    fn edit(&self, change: impl FnOnce(&mut DocumentMut) -> Option<()>) -> Result<String, Error> {
        document::edit(&self.model.source().text, change)
    }

    fn bone_name(&self, bone: BoneId) -> &'a str {
        &self.model.skeleton.bones[bone.0].label.name
    }

    fn position(&self, position: Vec3, side: Side) -> Value {
        decimals(side.vector(position).iter().copied(), self.decimals)
    }

    /// It is written relative to its bone, so that it follows when that is dragged.
    fn point(&self, (id, at): Place, side: Side) -> Entries {
        let (start, end) = (self.model.skeleton.bones[id.0].start.coords, self.model.skeleton.bones[id.0].end.coords);
        let along =
            rounded((nearest_on_segment(&at, &[start, end]) - start).norm() / (end - start).norm().max(NO_LENGTH), 2);
        entries([
            ("bone", side.name(self.bone_name(id)).as_ref().into()),
            ("along", decimal(along, 2)),
            ("offset", self.position(at - start.lerp(&end, along), side)),
        ])
    }

    fn stop(&self, place: Place, side: Side) -> Value {
        inline(self.point(place, side))
    }

    /// `_l` or `_r`, if `mirror` makes a twin of the bone.
    fn mirrored_side(&self, bone: BoneId) -> Option<&'a str> {
        let (skeleton, name) = (&self.model.skeleton, self.bone_name(bone));
        let twin = &skeleton.bones[skeleton.bone_ids.get(&other_side(name)?)?.0];
        (twin.label.span == skeleton.bones[bone.0].label.span).then(|| &name[name.len() - 2..])
    }

    /// The first free name such as `bone_1`. With a side, the element is mirrored as its bone is.
    fn name_entries(&self, stem: &str, side: Option<&str>) -> (String, Entries) {
        let text = &self.model.source().text;
        let number = (1..).find(|number: &u32| !text.contains(&format!("{stem}_{number}"))).unwrap_or(0);
        let name = format!("{stem}_{number}{}", side.unwrap_or_default());
        let mut written = entries([("name", name.as_str().into())]);
        written.extend(side.map(|_| ("mirror".to_owned(), true.into())));
        (name, written)
    }

    /// A child hinges about `axis`. With no `start`, it starts at its parent's end.
    pub fn add_bone(&self, parent: Option<BoneId>, start: Option<Vec3>, end: Vec3, axis: Vec3) -> Added {
        let (name, mut written) = self.name_entries("bone", parent.and_then(|parent| self.mirrored_side(parent)));
        written.extend(parent.map(|parent| ("parent".to_owned(), self.bone_name(parent).into())));
        written.extend(start.map(|start| ("start".to_owned(), self.position(start, Side::Written))));
        written.push(("end".to_owned(), self.position(end, Side::Written)));
        written.extend(parent.map(|_| ("joint".to_owned(), inline(new_joint(JointKind::Hinge, axis, 0.0)))));
        Ok((self.edit(|document| document::push_element(document, "bone", written).map(drop))?, name))
    }

    pub fn move_end(&self, bone: BoneId, to: Vec3) -> Result<String, Error> {
        self.edit(|document| {
            let (table, side) = table(document, "bone", self.bone_name(bone))?;
            set(table, "end", self.position(to, side))
        })
    }

    /// A joint at its parent's end takes that end along.
    pub fn move_joint(&self, id: BoneId, to: Vec3) -> Result<String, Error> {
        let bones = &self.model.skeleton.bones;
        let is_alike = |parent: &BoneId| self.mirrored_side(*parent).is_some() == self.mirrored_side(id).is_some();
        let carried = bones[id.0].parent.filter(|parent| bones[parent.0].end == bones[id.0].start).filter(is_alike);
        self.edit(|document| {
            let (own, side) = table(document, "bone", self.bone_name(id))?;
            if own.get("start").is_some() || carried.is_none() {
                set(own, "start", self.position(to, side))?;
            }
            carried.into_iter().try_for_each(|parent| {
                let (parent, side) = table(document, "bone", self.bone_name(parent))?;
                set(parent, "end", self.position(to, side))
            })
        })
    }

    /// With `None`, the bone is fixed to its parent. The joint's name stays.
    pub fn set_joint(&self, id: BoneId, kind: Option<JointKind>, axis: Vec3) -> Result<String, Error> {
        let bone = &self.model.skeleton.bones[id.0];
        self.edit(|document| {
            let (table, side) = table(document, "bone", self.bone_name(id))?;
            let Some(kind) = kind else { return table.as_table_like_mut()?.remove("joint").map(drop) };
            let name = table.get("joint").and_then(|joint| joint.get("name")?.as_str());
            let mut written = Vec::from_iter(name.map(|name| ("name".to_owned(), name.into())));
            let along = bone.end - bone.start;
            let axis = if kind == JointKind::Slide { side.vector(along) } else { side.turn_axis(axis) };
            written.extend(new_joint(kind, axis, along.norm()));
            set(table, "joint", inline(written))
        })
    }

    pub fn set_axis(&self, bone: BoneId, axis: Vec3) -> Result<String, Error> {
        self.edit(|document| {
            let (table, side) = table(document, "bone", self.bone_name(bone))?;
            let joint = child(table, "joint")?;
            let slides = joint.get("type")?.as_str() == Some("slide");
            set(joint, "axis", direction(if slides { side.vector(axis) } else { side.turn_axis(axis) }))
        })
    }

    /// In degrees or metres. `component` is which of a ball's x, y and z it is for.
    pub fn set_range(&self, bone: BoneId, component: Option<usize>, range: [f64; 2]) -> Result<String, Error> {
        self.edit(|document| {
            let (table, side) = table(document, "bone", self.bone_name(bone))?;
            let joint = child(table, "joint")?;
            let Some(component) = component else { return set(joint, "range", decimals(range, self.decimals.max(0))) };
            if joint.get("range").is_none_or(|range| !range.is_table_like()) {
                let for_all = joint.get("range").and_then(Item::as_value).cloned();
                let each = |axis: &str| Some((axis.to_owned(), for_all.clone()?.decorated(" ", "")));
                set(joint, "range", inline(["x", "y", "z"].into_iter().filter_map(each).collect()))?;
            }
            let range = if side.axis_sign(component) < 0.0 { [-range[1], -range[0]] } else { range };
            set(child(joint, "range")?, ["x", "y", "z"][component], decimals(range, 0))
        })
    }

    pub fn add_muscle(&self, origin: Place, tendon: Place) -> Added {
        let side = self.mirrored_side(tendon.0).or(self.mirrored_side(origin.0));
        let (name, mut written) = self.name_entries("muscle", side);
        written.extend(entries([
            ("origin", self.stop(origin, Side::Written)),
            ("tendon", self.stop(tendon, Side::Written)),
        ]));
        let keys = ["key"].into_iter().chain(side.map(|_| "mirror_key")).zip(free_keys(self.model));
        written.extend(keys.map(|(entry, key)| (entry.to_owned(), key.into())));
        Ok((self.edit(|document| document::push_element(document, "muscle", written).map(drop))?, name))
    }

    pub fn add_via(&self, muscle: MuscleId, place: Place) -> Result<String, Error> {
        self.edit(|document| self.insert_stop(document, muscle, place.1, |side| self.stop(place, side)))
    }

    /// A surface on a joint, which the muscle passes on the side of `reach`, at that distance. A hinge gets a cylinder.
    pub fn add_wrap(&self, muscle: MuscleId, joint_of: BoneId, reach: Vec3, hinge_axis: Option<Vec3>) -> Added {
        let bone = &self.model.skeleton.bones[joint_of.0];
        let carrier = bone.parent.unwrap_or(joint_of);
        let muscle_name = &self.model.controls.muscle_label(muscle).name;
        let is_mirrored = other_side(muscle_name).and_then(|twin| self.model.controls.muscle_named(&twin)).is_some();
        let (name, mut written) = self.name_entries("wrap", is_mirrored.then(|| &muscle_name[muscle_name.len() - 2..]));
        written.push(("type".to_owned(), if hinge_axis.is_some() { "cylinder" } else { "sphere" }.into()));
        written.extend(self.point((carrier, bone.start.coords), Side::Written));
        let side = hinge_axis.map_or(reach, |axis| self.side_through_range(joint_of, axis, reach));
        written.extend(entries([("radius", decimal(reach.norm(), self.decimals)), ("side", direction(side))]));
        written.extend(hinge_axis.map(|axis| ("axis".to_owned(), direction(axis))));
        let text = self.edit(|document| {
            document::push_element(document, "wrap", written)?;
            let stop = |side: Side| inline(entries([("wrap", side.name(&name).as_ref().into())]));
            self.insert_stop(document, muscle, bone.start.coords, stop)
        })?;
        Ok((text, name))
    }

    /// As a hinge bends away from `reach`, the path winds further round. The side is turned part of that way, so that it stays
    /// within the arc that the path lies on.
    fn side_through_range(&self, id: BoneId, axis: Vec3, reach: Vec3) -> Vec3 {
        let skeleton = &self.model.skeleton;
        let bone = &skeleton.bones[id.0];
        let Some(angle) =
            bone.joint.and_then(|joint| skeleton.coordinates.get(skeleton.joints[joint.0].coordinates.start))
        else {
            return reach;
        };
        let limit = if reach.dot(&axis.cross(&(bone.end - bone.start))) < 0.0 { angle.max } else { angle.min };
        Rotation::from_scaled_axis(axis * (limit - angle.rest).clamp(-PI, PI) / 3.0) * reach
    }

    /// Into the span of the path that is nearest to `near`.
    fn insert_stop(
        &self,
        document: &mut DocumentMut,
        muscle: MuscleId,
        near: Vec3,
        stop: impl Fn(Side) -> Value,
    ) -> Option<()> {
        let muscles = &self.model.muscles;
        let points: Vec<Point> =
            muscles.points[muscles.paths[muscle.0].points.clone()].iter().map(|own| own.rest).collect();
        let distance =
            |&span: &usize| (nearest_on_segment(&near, &[points[span].coords, points[span + 1].coords]) - near).norm();
        let span = (0..points.len() - 1).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;

        let (table, side) = table(document, "muscle", &self.model.controls.muscle_label(muscle).name)?;
        let mut via = table.get("via").cloned().map_or(Ok(Array::new().into()), Item::into_value).ok()?;
        if !via.is_array() {
            via = Array::from_iter([via.decorated("", "")]).into();
        }
        let list = via.as_array_mut()?;
        let is_point = |stop: &Value| stop.as_inline_table().is_none_or(|table| !table.contains_key("wrap"));
        let index =
            (0..list.len()).filter(|&index| list.get(index).is_some_and(is_point)).nth(span).unwrap_or(list.len());
        document::insert_in_list(list, index, stop(side));
        set(table, "via", via)
    }

    pub fn move_wrap(&self, index: usize, to: Vec3) -> Result<String, Error> {
        let surface = &self.model.muscles.surfaces[index];
        self.edit(|document| {
            let (table, side) = table(document, "wrap", &surface.name)?;
            if table.get("at").is_some() {
                return set(table, "at", self.position(to, side));
            }
            self.point((surface.bone, to), side)
                .into_iter()
                .skip(1)
                .try_for_each(|(key, value)| set(table, &key, value))
        })
    }

    pub fn set_wrap_radius(&self, surface: usize, radius: f64) -> Result<String, Error> {
        let name = &self.model.muscles.surfaces[surface].name;
        self.edit(|document| set(table(document, "wrap", name)?.0, "radius", decimal(radius, self.decimals)))
    }

    /// With its twin.
    pub fn delete(&self, part: Part) -> Result<String, Error> {
        self.edit(|document| {
            let (kind, name) = match part {
                Part::Bone(id) => ("bone", self.bone_name(id)),
                Part::Muscle(id) => ("muscle", self.model.controls.muscle_label(id).name.as_str()),
                _ => return None,
            };
            let (index, _) = find(document, kind, name)?;
            document::remove_element(document, kind, index)
        })
    }
}

/// In the order of a keyboard's rows.
pub(super) fn free_keys(model: &Model) -> impl Iterator<Item = String> {
    KEYS.chars().filter(|key| model.controls.all.iter().all(|control| control.key != Some(*key))).map(String::from)
}

fn direction(vector: Vec3) -> Value {
    decimals(vector.try_normalize(0.0).unwrap_or(Vec3::x()).iter().copied(), 2)
}

fn new_joint(kind: JointKind, axis: Vec3, bone_length: f64) -> Entries {
    let (word, range) = match kind {
        JointKind::Slide => ("slide", decimals(NEW_SLIDE.map(|share| share * bone_length), 4)),
        JointKind::Ball => return entries([("type", "ball".into()), ("range", decimals(NEW_RANGE, 0))]),
        JointKind::Free => return entries([("type", "free".into())]),
        _ => ("hinge", decimals(NEW_RANGE, 0)),
    };
    entries([("type", word.into()), ("axis", direction(axis)), ("range", range)])
}
