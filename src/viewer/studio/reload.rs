//! Loading the files again, while all else stays as it is.

use super::Studio;
use super::parts::{History, Live, Renames, Tool};
use crate::diagnostic::{Diagnostic, Error};
use crate::loads::LoadOptions;
use crate::model::Model;
use crate::project::Project;
use crate::scene::{Part, Stage};

impl Studio {
    /// Reads the files again. If they are broken, the last good rig stays.
    pub fn reload(&mut self) {
        match self.origin.load() {
            Ok((project, options)) => self.adopt(project, options),
            Err(error) => self.load_error = Some(error),
        }
    }

    /// The errors of the last reload, or else the warnings of what is shown.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.load_error.as_ref().map_or_else(|| self.project.warnings(), |error| error.diagnostics().to_vec())
    }

    pub(super) fn adopt(&mut self, project: Project, options: LoadOptions) {
        let old = std::mem::replace(&mut self.project, project).model;
        let renames = Renames::between(&old, &self.project.model);
        self.key_poses.rename(&renames);
        self.recording.stop(self.origin.folder());
        if let Some(take) = self.recording.take_mut() {
            take.rename(&renames);
        }
        self.editing.end_drag();
        self.editing.tool = match self.editing.tool {
            Tool::Reattach(_) => Tool::Select,
            Tool::Muscle(_) => Tool::Muscle(None),
            other => other,
        };
        self.presentation.only.iter_mut().for_each(|name| *name = renames.controls.apply(name));
        self.project.sequences.extend(self.key_poses.to_sequence(&self.project.model));
        self.playhead.reopen(&self.project, self.playhead.position());

        let Project { model, sequences, .. } = &self.project;
        self.selected = self.selected.and_then(|part| same_part(part, &old, model, &renames));
        self.input.posing = self.input.posing.reloaded(&old, model, &renames);
        self.input.spin = None;
        self.effort = self.effort.reloaded(options, &old, model);
        self.live = Live::new(model, &self.playhead, Some((&self.live, &old)));
        self.stage = Stage::for_viewer(model, sequences, &self.live.particles, self.playhead.steady_position());
        self.state = model.state();
        self.history = History::default();
        self.load_error = None;
        self.revision += 1;
        self.sequence_revision += 1;
        self.shape_revision += 1;

        let missing = Vec::from_iter(self.key_poses.missing_names(model)).join("`, `");
        self.tell(match missing.as_str() {
            "" => Ok(format!("Reloaded {}", model.source().name)),
            _ => Err(Error::new(
                format!("the stored poses use `{missing}`, which the skeleton no longer has"),
                "they play without that until it is back",
            )),
        });
        self.rebuild_what_if();
        self.advance(0.0);
    }
}

fn same_part(part: Part, old: &Model, new: &Model, renames: &Renames) -> Option<Part> {
    match part {
        Part::Bone(id) => new.skeleton.bone_ids.get(&old.skeleton.bones[id.0].label.name).copied().map(Part::Bone),
        Part::Muscle(id) => {
            new.controls.muscle_named(&renames.controls.apply(&old.controls.muscle_label(id).name)).map(Part::Muscle)
        }
        Part::Object(_) | Part::Skin(_) | Part::Scenery => None,
    }
}
