//! Loading the files again, while all else stays as it is.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Studio;
use super::parts::{History, Live, Renames};
use crate::diagnostic::Error;
use crate::files::Files;
use crate::loads::{LoadOptions, Request};
use crate::model::Model;
use crate::project::Project;
use crate::scene::{Part, Stage};
use crate::sequence::ClipOptions;

/// Where a project came from, to load it again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// As given on the command line; none for the built-in demo.
    pub paths: Vec<PathBuf>,
    pub in_place: bool,
    pub clips: ClipOptions,
    /// The flags for loads. Its weights are only the first ones: from then on, the studio keeps them.
    pub request: Request,
    /// Every file that the last load read or looked for.
    pub watched: BTreeSet<PathBuf>,
}

impl Origin {
    /// `files` has just loaded `paths`.
    pub fn new(paths: Vec<PathBuf>, in_place: bool, files: &Files) -> Origin {
        Origin {
            paths,
            in_place,
            clips: ClipOptions::new(),
            request: Request::default(),
            watched: files.paths_read().map(Path::to_owned).collect(),
        }
    }

    /// Where new sequences are offered a name.
    pub fn folder(&self) -> &Path {
        self.paths.last().and_then(|path| path.parent()).unwrap_or(Path::new(""))
    }

    pub(super) fn load(&mut self) -> Result<(Project, LoadOptions), Error> {
        let mut files = Files::on_disk();
        let request = Request { weights: Vec::new(), ..self.request.clone() };
        let outcome = Project::load_with(&self.paths, &self.clips, &mut files).and_then(|mut project| {
            request.read_for_showing(&mut project, &mut files).map(|options| (project, options))
        });
        // A broken sequence no longer names its skeleton, which must stay watched all the same.
        if outcome.is_ok() {
            self.watched.clear();
        }
        self.watched.extend(files.paths_read().map(Path::to_owned));
        let (mut project, options) = outcome?;
        project.set_in_place(self.in_place);
        Ok((project, options))
    }
}

impl Studio {
    /// Reads the files again. If they are broken, the last good rig stays.
    pub fn reload(&mut self) {
        match self.origin.load() {
            Ok((project, options)) => self.adopt(project, options),
            Err(error) => self.load_error = Some(error),
        }
    }

    fn adopt(&mut self, project: Project, options: LoadOptions) {
        let old = std::mem::replace(&mut self.project, project).model;
        let renames = Renames::between(&old, &self.project.model);
        self.key_poses.rename(&renames);
        self.recording.stop(self.origin.folder());
        if let Some(take) = self.recording.take_mut() {
            take.rename(&renames);
        }
        self.editing.end_drag();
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

        let missing = Vec::from_iter(self.key_poses.missing_names(model)).join("`, `");
        self.tell(match missing.as_str() {
            "" => Ok(format!("Reloaded {}", model.source().name)),
            _ => Err(Error::new(
                format!("the stored poses use `{missing}`, which the skeleton no longer has"),
                "they play without that until it is back",
            )),
        });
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
