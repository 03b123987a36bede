//! A what-if in the studio. It changes no file.

use super::Studio;
use super::parts::{Edit, Tool};
use super::rewrite::rig::Place;
use crate::diagnostic::Error;
use crate::kinematics::{BoneId, MuscleId};
use crate::loads::Weight;
use crate::model::Model;
use crate::spec::text::number;
use crate::what_if::{Change, Comparison, WhatIf};

#[derive(Default)]
pub struct Experiment {
    what_if: Option<Box<WhatIf>>,
    /// As of the last [`Studio::advance`].
    pub comparison: Comparison,
    /// Those that its loads were prepared with.
    weights: Vec<Weight>,
    /// Whether the next click of the tool starts a new route.
    is_route_new: bool,
}

impl Studio {
    pub fn what_if(&self) -> Option<&WhatIf> {
        self.experiment.what_if.as_deref()
    }

    /// A copy that will prepare its loads anew, with the options that the job gives it.
    pub fn what_if_for_job(&self) -> Option<WhatIf> {
        let mut copy = self.what_if()?.clone();
        copy.forget_loads();
        Some(copy)
    }

    pub fn changes(&self) -> &[Change] {
        self.what_if().map_or(&[], |what_if| &what_if.changes)
    }

    /// With none, the what-if ends. It can be undone.
    pub fn change_to(&mut self, changes: Vec<Change>) {
        if let Err(error) = self.make(Edit::WhatIf([self.changes().to_vec(), changes])) {
            self.tell(Err(error));
        }
    }

    pub fn set_changes(&mut self, changes: Vec<Change>) -> Result<(), Error> {
        let build = || WhatIf::new(self.model(), &changes, &mut self.origin.files(&[])).map(Box::new);
        // While a route is being clicked, both figures stay where they are.
        let is_wanted = !changes.is_empty() || matches!(self.editing.tool, Tool::Reattach(_));
        self.experiment.what_if = is_wanted.then(build).transpose()?;
        self.editing.is_on &= !is_wanted;
        self.physics.restart();
        self.update_what_if();
        Ok(())
    }

    /// After a reload.
    pub(super) fn rebuild_what_if(&mut self) {
        if let Some(Err(error)) = self.experiment.what_if.take().map(|old| self.set_changes(old.changes)) {
            self.tell(Err(error));
        }
    }

    pub fn weaken(&mut self, muscle: MuscleId, share: f64) {
        let name = self.model().controls.muscle_label(muscle).name.clone();
        let mut changes = self.changes().to_vec();
        changes.retain(|change| !matches!(change, Change::Weaken { name: own, .. } if *own == name));
        changes.push(Change::Weaken { name, share });
        self.change_to(changes);
    }

    pub fn begin_route(&mut self, muscle: MuscleId) {
        (self.editing.tool, self.experiment.is_route_new) = (Tool::Reattach(muscle), true);
        self.playhead.is_playing = false;
        if let Err(error) = self.set_changes(self.changes().to_vec()) {
            self.tell(Err(error));
        }
    }

    /// Whether the pointer's tool may aim at a bone. For a tendon, those are its origin's and the limb's beyond that.
    pub fn can_aim_at(&self, bone: BoneId) -> bool {
        let Tool::Reattach(muscle) = self.editing.tool else { return true };
        let Model { skeleton, muscles, .. } = self.model();
        let points = &muscles.points[muscles.paths[muscle.0].points.clone()];
        let (origin, attachment) = (points[0].bone, points[points.len() - 1].bone);
        let carries_origin = |own: &BoneId| skeleton.ancestry(origin).any(|other| other == *own);
        let limb = skeleton.ancestry(attachment).take_while(|own| !carries_origin(own)).last().unwrap_or(attachment);
        bone == origin || (limb.0..skeleton.bones[limb.0].subtree_end).contains(&bone.0)
    }

    /// The tendon now attaches here, and runs through the places of the clicks before.
    pub(super) fn extend_route(&mut self, muscle: MuscleId, (bone, at): Place) {
        let name = self.model().controls.muscle_label(muscle).name.clone();
        let (mut changes, mut route) = (Vec::new(), Vec::new());
        for change in self.changes().to_vec() {
            match change {
                Change::Reattach { name: own, .. } if own == name && self.experiment.is_route_new => {}
                Change::Reattach { name: own, route: earlier } if own == name => route = earlier,
                other => changes.push(other),
            }
        }
        let position: Vec<String> = at.iter().map(|&part| number(part, 4)).collect();
        route.push(format!("{}@{}", self.model().skeleton.bones[bone.0].label.name, position.join(",")));
        changes.push(Change::Reattach { name, route });
        self.experiment.is_route_new = false;
        self.change_to(changes);
    }

    /// With the effort shown, both figures make the same motion. Otherwise they get the same contractions.
    pub(super) fn update_what_if(&mut self) {
        let is_routing = matches!(self.editing.tool, Tool::Reattach(_));
        self.experiment.what_if.take_if(|what_if| what_if.changes.is_empty() && !is_routing);
        let Experiment { what_if: Some(what_if), comparison, weights, .. } = &mut self.experiment else { return };
        if weights[..] != *self.effort.weights() {
            *weights = self.effort.weights().to_vec();
            what_if.forget_loads();
        }
        let (pose, analysis) = (self.project.model.last_pose(&self.state), self.effort.analysis());
        let after = analysis.and_then(|analysis| what_if.work_as(analysis, self.effort.options()).ok().cloned());
        *comparison =
            Comparison::new(pose, what_if, analysis.zip(after.as_ref()).map(|(before, after)| [&before.loads, after]));
        if analysis.is_some() {
            what_if.stand_as(pose);
        }
    }
}
