//! What the pointer does in a view: it holds props, spins hinges, poses limbs and drags handles.

use super::Studio;
use super::parts::{Handle, Spin};
use super::rewrite::Rewrite;
use crate::geometry::Vec3;
use crate::model::Pose;
use crate::scene::Part;
use crate::secondary::ObjectId;

impl Studio {
    /// Takes hold of a prop at that very spot, of a hinge that can be spun, or of a limb. Returns whether it did.
    pub fn take_hold(&mut self, part: Part, at: Vec3) -> bool {
        if self.grip_body(part, at) {
            return true;
        }
        let pose = Pose { model: &self.project.model, state: &self.state };
        match part {
            Part::Object(ObjectId::Prop(prop)) => self.live.grab(prop, at),
            Part::Bone(bone) if let Some(new) = Spin::of(pose.model, bone) => {
                self.input.spin = self.input.spin.take().filter(|old| old.is_on(&new)).or(Some(new));
            }
            // The sequence pauses, and its pose is the one to start from.
            _ if !self.editing.is_on && self.input.posing.begin_pull(pose, self.playhead.position(), part, at) => {
                self.playhead.is_playing = false;
            }
            _ => return false,
        }
        true
    }

    /// The pointer is at `position`, and has moved `across` radians' worth to the right.
    pub fn pull(&mut self, position: Vec3, across: f64) {
        if self.physics.is_gripping() {
            self.drag_body(position);
        } else if self.input.posing.is_pulling() {
            self.input.posing.pull_to(Pose { model: &self.project.model, state: &self.state }, position);
        } else if !self.live.pull_to(position)
            && let Some(spin) = &mut self.input.spin
        {
            spin.drag(across);
        }
    }

    pub fn let_go(&mut self) {
        self.input.posing.end_pull(Pose { model: &self.project.model, state: &self.state });
        self.live.let_go();
        self.release_body();
        self.input.spin.iter_mut().for_each(Spin::let_go);
    }

    pub fn toggle_pin(&mut self, part: Part, at: Vec3) {
        self.input.posing.toggle_pin(Pose { model: &self.project.model, state: &self.state }, part, at);
    }

    pub fn click(&mut self, object: ObjectId, at: Vec3, direction: Vec3) {
        self.live.click(&self.project.model, object, at, direction);
    }

    pub fn nudge(&mut self, direction: Vec3, is_off_centre: bool) {
        self.live.nudge(&self.project.model, direction, is_off_centre);
        self.shove(direction);
    }

    /// In edit mode only.
    pub fn begin_drag(&mut self, handle: Handle) {
        self.editing.begin_drag(Pose { model: &self.project.model, state: &self.state }, handle);
    }

    /// Shows the rig with the held handle at `position`, as seen from `eye`.
    pub fn drag_to(&mut self, position: Vec3, eye: Vec3) {
        if let Some(model) = self.editing.preview(position, eye, &mut self.origin.files(&[])) {
            self.shape_revision += u64::from(self.editing.is_reshaping());
            self.project.model = model;
            self.effort.forget();
        }
    }

    pub fn cancel_drag(&mut self) {
        self.shape_revision += u64::from(self.editing.is_reshaping());
        if let Some(original) = self.editing.end_drag() {
            self.project.model = original;
            self.effort.forget();
        }
    }

    /// Saves the skeleton, if the handle has moved.
    pub fn finish_drag(&mut self) {
        let after = self.model().source().text.clone();
        self.cancel_drag();
        self.edit_files(Ok(vec![Rewrite::new(self.model().source(), after)]));
    }
}
