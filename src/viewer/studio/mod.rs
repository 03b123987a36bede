//! All that the viewer knows and does, with no window.
//!
//! [`Studio`] is a front over its `parts`. The files beside this one hold the actions that involve several of them.

mod building;
mod edits;
mod jobs;
mod opening;
mod parts;
mod performances;
mod physics;
mod plots;
mod pointer;
mod recovery;
mod reload;
mod rewrite;
mod saving;
#[cfg(test)]
mod tests;
mod timeline;
mod what_if;

use super::presentation::{Dressing, Presentation};
use crate::diagnostic::Error;
use crate::geometry::Vec3;
use crate::model::{Model, Pose};
use crate::project::Project;
use crate::scene::{Part, Scene, SceneOptions, Show, Skin, Stage};
use crate::state::State;
use jobs::Finish;
pub(super) use opening::Opened;
pub(super) use parts::Aim;
#[cfg(target_arch = "wasm32")]
pub(super) use parts::Draft;
pub(crate) use parts::Origin;
use parts::{Drivers, Editing, Job, KeyPoses, Live, Playhead, Showing, UserInput};
pub(super) use parts::{Effort, Handle, Handles, History, Moment, Recording, SPEEDS, Tool, take_path};
pub(super) use physics::Physics;
pub(super) use plots::{PlotKind, Plots};
pub(super) use recovery::Recovery;
pub(super) use rewrite::dope_sheet::{DopeSheet, Mark, Selection};
use what_if::Experiment;

/// A line for the user about what just happened.
pub(super) struct Notice {
    pub text: String,
    pub is_failure: bool,
}

pub(super) struct Studio {
    pub project: Project,
    pub origin: Origin,
    pub opened: Opened,
    /// Counts loads, so that what is derived from the project can tell when it is stale.
    pub revision: u64,
    /// The same for the sequences, which stored poses change too.
    pub sequence_revision: u64,
    /// The same for the bones' meshes, which a drag changes too.
    pub shape_revision: u64,
    /// The files that the studio itself has just saved, which then need no reload.
    pub just_saved: Vec<std::path::PathBuf>,
    /// Why the files on disk are not what is shown.
    pub load_error: Option<Error>,
    pub notice: Option<Notice>,
    pub selected: Option<Part>,
    pub stage: Stage,
    pub playhead: Playhead,
    pub input: UserInput,
    pub live: Live,
    pub recording: Recording,
    pub key_poses: KeyPoses,
    pub editing: Editing,
    pub history: History,
    pub effort: Effort,
    pub showing: Showing,
    pub physics: Physics,
    pub presentation: Presentation,
    pub experiment: Experiment,
    pub plots: Plots,
    pub jobs: Vec<Job<Finish>>,
    state: State,
}

impl Studio {
    pub fn new(project: Project, origin: Origin) -> Studio {
        let playhead = Playhead::new(&project);
        let live = Live::new(&project.model, &playhead, None);
        let mut studio = Studio {
            stage: Stage::for_viewer(&project.model, &project.sequences, &live.particles, Vec3::zeros()),
            state: project.model.state(),
            project,
            origin,
            opened: Opened::default(),
            revision: 0,
            sequence_revision: 0,
            shape_revision: 0,
            just_saved: Vec::new(),
            load_error: None,
            notice: None,
            selected: None,
            playhead,
            input: UserInput::default(),
            live,
            recording: Recording::Off,
            key_poses: KeyPoses::default(),
            editing: Editing::default(),
            history: History::default(),
            showing: Showing::default(),
            effort: Effort::default(),
            physics: Physics::default(),
            presentation: Presentation::default(),
            experiment: Experiment::default(),
            plots: Plots::default(),
            jobs: Vec::new(),
        };
        studio.advance(0.0);
        studio
    }

    pub fn model(&self) -> &Model {
        &self.project.model
    }

    /// As of the last [`Studio::advance`].
    pub fn pose(&self) -> Pose<'_> {
        self.model().last_pose(&self.state)
    }

    pub fn shown(&self) -> (Show, Option<&Skin>) {
        self.showing.now(self.model(), self.revision)
    }

    /// Of that pose, with its loads if they are shown. A what-if's figure follows it.
    pub fn scenes(&self, options: SceneOptions) -> Vec<Scene> {
        let (show, skin) = self.shown();
        let mut only = self.presentation.muscles(self.model());
        // Other muscles would hide the bones that the pointer aims at.
        if let Tool::Reattach(muscle) = self.editing.tool {
            only = vec![muscle];
        }
        let (dressing, loads) = (Dressing { options, show, skin, only: &only }, self.effort.loads());
        let changed = self.what_if().map(|what_if| dressing.changed_scene(what_if, loads.is_some()));
        let mut scenes = vec![dressing.scene(self.pose(), Some(&self.live.particles), loads)];
        scenes.extend(changed);
        for scene in &mut scenes {
            scene.shapes.retain(|shape| !matches!(shape.part, Part::Bone(bone) if !self.can_aim_at(bone)));
        }
        scenes
    }

    /// Lets time pass and poses the rig. Returns whether anything is still on the move.
    pub fn advance(&mut self, seconds: f64) -> bool {
        self.finish_jobs(std::time::Duration::ZERO);
        self.prepare_skin();
        self.prepare_sheet();
        self.prepare_dynamics();
        let is_moving = match (&self.physics.body, self.recording.is_running()) {
            (Some(_), _) => self.simulate_for(seconds),
            (None, true) => self.record_for(seconds),
            (None, false) => self.let_time_pass(seconds),
        };
        let model = &self.project.model;
        if self.physics.body.is_none() {
            self.playhead.apply_at(self.playhead.time(), &mut self.state);
            self.input.apply(model, &self.playhead, &mut self.state);
            model.pose(&mut self.state);
        }
        self.live.place_particles(self.playhead.time(), model.last_pose(&self.state));
        let shown = model.last_pose(&self.state);
        if let Err(error) =
            self.effort.update(shown, &self.playhead, self.sequence_revision, self.input.posing.is_posed())
        {
            self.tell(Err(error));
        }
        self.history.add(seconds, is_moving, &self.state.kinematics, self.effort.loads());
        self.update_what_if();
        self.update_plot();
        is_moving
    }

    fn let_time_pass(&mut self, seconds: f64) -> bool {
        let Studio { project: Project { model, .. }, playhead, input, state, live, .. } = self;
        if !model.secondary.is_empty() {
            return live.advance(seconds, Drivers { model, playhead, input, state });
        }
        let has_played = playhead.advance(seconds);
        input.advance(model, seconds) || has_played
    }

    /// Goes round the sequences and the rest pose.
    pub fn switch_sequence(&mut self, steps: isize) {
        let count = self.project.sequences.len() as isize + 1;
        self.playhead.choose(&self.project, (self.playhead.index() as isize + steps).rem_euclid(count) as usize);
    }

    /// Starts the sequence again, and lets go of all but the keys.
    pub fn reset(&mut self) {
        self.playhead.restart(&self.project);
        self.live.reset();
        self.physics.restart();
        self.input.performer.clear_sliders();
        self.input.posing = Default::default();
        self.input.spin = None;
    }

    pub fn tell(&mut self, outcome: Result<String, Error>) {
        let is_failure = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| {
            let first = error.diagnostics().iter().find(|own| own.is_error()).unwrap_or(&error.diagnostics()[0]);
            format!("{}: {}", first.message(), first.help())
        });
        self.notice = Some(Notice { text, is_failure });
    }
}
