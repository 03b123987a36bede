//! All that the viewer knows and does, with no window.
//!
//! [`Studio`] is a front over its `parts`. The files beside this one hold the actions that involve several of them.

mod dropping;
mod parts;
mod physics;
mod pointer;
mod reload;
mod saving;
#[cfg(test)]
mod tests;

use crate::diagnostic::Error;
use crate::geometry::Vec3;
use crate::model::{Model, Pose};
use crate::project::Project;
use crate::scene::{Part, Scene, SceneOptions, Stage};
use crate::state::State;
use parts::Showing;
use parts::{Drivers, Editing, KeyPoses, Live, Playhead, TICK, UserInput};
pub(super) use parts::{Effort, History, Moment, Recording, SPEEDS, take_path};
pub(super) use physics::Physics;
pub(crate) use reload::Origin;

/// A line for the user about what just happened.
pub(super) struct Notice {
    pub text: String,
    pub is_failure: bool,
}

pub(super) struct Studio {
    pub project: Project,
    pub origin: Origin,
    /// Counts loads, so that what is derived from the project can tell when it is stale.
    pub revision: u64,
    /// The same for the sequences, which stored poses change too.
    pub sequence_revision: u64,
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
            revision: 0,
            sequence_revision: 0,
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

    /// Of that pose, with its loads if they are shown.
    pub fn scene(&self, options: SceneOptions) -> Scene {
        let (show, skin) = self.showing.now(self.model());
        let mut scene = Scene::new(self.pose(), Some(&self.live.particles), show.limit(options));
        self.effort.loads().into_iter().for_each(|loads| scene.show_loads(self.pose(), loads));
        skin.into_iter().for_each(|skin| scene.show_skin(skin, show, self.pose(), self.effort.loads()));
        scene
    }

    /// Lets time pass and poses the rig. Returns whether anything is still on the move.
    pub fn advance(&mut self, seconds: f64) -> bool {
        if let Err(error) = self.showing.prepare(&self.project.model, self.revision) {
            self.tell(Err(error));
        }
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

    /// Time passes in whole ticks, so that a take is the same at any frame rate.
    fn record_for(&mut self, seconds: f64) -> bool {
        if let Recording::Running { mut take, mut owed } = std::mem::replace(&mut self.recording, Recording::Off) {
            owed += seconds;
            while owed >= TICK && !take.is_full() {
                owed -= TICK;
                self.let_time_pass(TICK);
                take.sample(&self.playhead, &mut self.input, &mut self.state);
            }
            let is_full = take.is_full();
            self.recording = Recording::Running { take, owed };
            if is_full {
                self.recording.stop(self.origin.folder());
            }
        }
        true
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
        let text = outcome
            .unwrap_or_else(|error| format!("{}: {}", error.diagnostics()[0].message(), error.diagnostics()[0].help()));
        self.notice = Some(Notice { text, is_failure });
    }
}
