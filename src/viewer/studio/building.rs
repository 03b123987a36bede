//! Building a rig with the pointer: what a click with each tool does, and the edits of the selected part.

use super::Studio;
use super::parts::{Aim, Tool, at_rest};
use super::rewrite::rename::{self, Kind, Rename};
use super::rewrite::rig::{Added, Place, Rig};
use super::rewrite::{Rewrite, mirror};
use crate::compile::mirror::other_side;
use crate::diagnostic::Error;
use crate::geometry::{Vec3, nearest_axis};
use crate::kinematics::{AxisKind, BoneId, JointKind, MuscleId};
use crate::scene::Part;

impl Studio {
    /// Another program's model must be converted first.
    fn rig(&self) -> Result<Rig<'_>, Error> {
        let help = "save it as one first, with Ctrl+Shift+S or `sinew import`";
        self.has_skeleton_file()
            .then(|| Rig::new(self.model()))
            .ok_or_else(|| Error::new("only a skeleton file can be edited", help))
    }

    fn edit_rig(&mut self, edit: impl FnOnce(&Rig<'_>) -> Result<String, Error>) -> bool {
        let text = self.rig().and_then(|rig| edit(&rig));
        self.edit_files(text.map(|text| vec![Rewrite::new(self.model().source(), text)]))
    }

    /// Returns the new name, if it was added.
    fn add_to_rig(&mut self, add: impl FnOnce(&Rig<'_>) -> Added) -> Option<String> {
        let mut added = None;
        let is_done = self.edit_rig(|rig| {
            let (text, name) = add(rig)?;
            added = Some(name);
            Ok(text)
        });
        added.filter(|_| is_done)
    }

    /// On a new rig's one bone.
    pub fn begin_building(&mut self) {
        self.toggle_editing();
        self.selected = Some(Part::Bone(BoneId(0)));
        // One bone alone would fill the view, and leave no room to build in.
        self.stage.balls.extend([(Vec3::new(0.0, 1.05, 0.0), 0.55)]);
    }

    /// `is_on_changed` says that the click is on a what-if's figure.
    pub fn use_tool(&mut self, aim: Aim, is_on_changed: bool) {
        let pose = self.what_if().filter(|_| is_on_changed).map_or(self.pose(), |what_if| what_if.pose());
        let place = aim.place(pose, |bone| self.can_aim_at(bone));
        match (self.editing.tool, self.selected, place) {
            (Tool::Bone(start), ..) => self.add_bone(aim, start),
            (Tool::Muscle(None), ..) => self.editing.tool = Tool::Muscle(place),
            (Tool::Muscle(Some(origin)), _, Some(tendon)) => self.add_muscle(origin, tendon),
            (Tool::Via, Some(Part::Muscle(muscle)), Some(place)) => {
                self.edit_rig(|rig| rig.add_via(muscle, place));
                self.editing.tool = Tool::Select;
            }
            (Tool::Wrap, Some(Part::Muscle(muscle)), _) => self.add_wrap(muscle, aim),
            (Tool::Reattach(muscle), _, Some(place)) => self.extend_route(muscle, place),
            _ => self.editing.tool = Tool::Select,
        }
    }

    /// From the selected bone's end. With none selected, the first click starts a new root.
    fn add_bone(&mut self, aim: Aim, start: Option<Vec3>) {
        let (parent, end) = match (self.selected, start) {
            (_, Some(start)) => (None, aim.on_plane(start)),
            (Some(Part::Bone(parent)), None) => {
                (Some(parent), at_rest(self.pose(), parent, aim.on_plane(self.pose().bone(parent).end.into())))
            }
            _ => return self.editing.tool = Tool::Bone(Some(aim.on_plane(Vec3::zeros()))),
        };
        if let Some(name) = self.add_to_rig(|rig| rig.add_bone(parent, start, end, aim.facing())) {
            self.selected = self.model().bone(&name).ok().map(Part::Bone);
        }
        self.editing.tool = Tool::Bone(None);
    }

    fn add_muscle(&mut self, origin: Place, tendon: Place) {
        if origin.0 == tendon.0 {
            return self.tell(Err(Error::new("both ends are on one bone", "click on or beside a bone beyond a joint")));
        }
        self.editing.tool = Tool::Select;
        if let Some(id) =
            self.add_to_rig(|rig| rig.add_muscle(origin, tendon)).and_then(|name| self.model().muscle(&name).ok())
        {
            self.selected = Some(Part::Muscle(id));
            let key = self.model().controls.all[id.0].key;
            key.into_iter().for_each(|key| self.tell(Ok(format!("Added the muscle. Hold {key} to contract it."))));
        }
    }

    /// On the nearest of the joints that the muscle crosses, and reaching out to the click.
    fn add_wrap(&mut self, muscle: MuscleId, aim: Aim) {
        self.editing.tool = Tool::Select;
        let (pose, skeleton) = (self.pose(), &self.model().skeleton);
        let crossed = self.model().muscles.paths[muscle.0].crossed.iter().map(|&id| skeleton.joint_of(id).bone);
        let joints = crossed.map(|bone| (bone, Vec3::from(pose.bone(bone).start)));
        let Some((id, center)) = joints.min_by(|a, b| aim.distance(&a.1).total_cmp(&aim.distance(&b.1))) else {
            return self.tell(Err(Error::new("this muscle crosses no joint", "select one that does")));
        };
        let bone = &skeleton.bones[id.0];
        let axis = match &bone.axes[..] {
            [only] if let AxisKind::Turn { axis, .. } = only.kind => Some(axis),
            _ => None,
        };
        let reach = at_rest(pose, bone.parent.unwrap_or(id), aim.on_plane(center)) - bone.start.coords;
        let reach = reach - axis.map_or(Vec3::zeros(), |axis| axis * axis.dot(&reach));
        self.add_to_rig(|rig| rig.add_wrap(muscle, id, reach, axis));
    }

    /// A new hinge turns about `axis`.
    pub fn set_joint(&mut self, bone: BoneId, kind: Option<JointKind>, axis: Vec3) {
        self.edit_rig(|rig| rig.set_joint(bone, kind, nearest_axis(&axis)));
    }

    pub fn set_axis(&mut self, bone: BoneId, axis: Vec3) {
        self.edit_rig(|rig| rig.set_axis(bone, axis));
    }

    pub(super) fn delete_part(&mut self) {
        let Some(part) = self.selected.filter(|_| self.editing.is_on) else { return };
        let text = self.rig().and_then(|rig| rig.delete(part));
        let outcome = text.and_then(|text| {
            let rewrite = Rewrite::new(self.model().source(), text);
            self.try_to_edit_files(vec![rewrite]).map_err(as_refusal_to_delete)
        });
        if let Err(error) = outcome {
            self.tell(Err(error));
        }
    }

    pub fn mirror(&mut self) {
        let Some(part) = self.selected else { return };
        let mirrored = self.rig().and_then(|_| mirror::mirror(self.model(), part));
        self.edit_files(mirrored.map(|(text, renames)| self.with_sequences(text, &renames)));
    }

    /// Its twin is renamed too, and so is a joint that has its bone's name.
    pub fn rename(&mut self, part: Part, new: &str) {
        let skeleton = &self.model().skeleton;
        let (old, kinds) = match part {
            Part::Muscle(id) => (&self.model().controls.muscle_label(id).name, vec![Kind::Control]),
            Part::Bone(id) => {
                let bone = &skeleton.bones[id.0];
                let names_its_joint = bone.joint.is_some_and(|joint| skeleton.joints[joint.0].name == bone.label.name);
                (&bone.label.name, if names_its_joint { vec![Kind::Bone, Kind::Joint] } else { vec![Kind::Bone] })
            }
            _ => return,
        };
        let pairs = [(old.clone(), new.to_owned())].into_iter().chain(other_side(old).zip(other_side(new)));
        let renames: Vec<Rename> = pairs
            .flat_map(|(old, new)| kinds.iter().map(move |&kind| Rename { kind, old: old.clone(), new: new.clone() }))
            .collect();
        let text = self.rig().map(|_| rename::apply(&self.model().source().text, &renames));
        if self.edit_files(text.map(|text| self.with_sequences(text, &renames))) {
            self.selected = Some(part);
        }
    }

    /// The skeleton's new text, and the open sequences with the new names.
    fn with_sequences(&self, skeleton: String, renames: &[Rename]) -> Vec<Rewrite> {
        let mut rewrites = vec![Rewrite::new(self.model().source(), skeleton)];
        for file in self.project.sequences.iter().filter_map(|sequence| sequence.file.as_ref()) {
            if rewrites.iter().all(|known| known.path != std::path::Path::new(&file.name)) {
                rewrites.push(Rewrite::new(file, rename::apply(&file.text, renames)));
            }
        }
        rewrites
    }
}

/// An error on a line is one that the files would have without the part. Any other, such as a failure to save, stays.
fn as_refusal_to_delete(error: Error) -> Error {
    match error.diagnostics().iter().find(|own| own.is_error() && own.location().is_some()) {
        Some(cause) => {
            Error::new(format!("it cannot be deleted, since then {}", cause.message()), "first take out what uses it")
        }
        None => error,
    }
}
