//! Dynamics in the studio: its mode, and all that the user does to a body with weight.

use std::collections::BTreeMap;

use super::Studio;
use super::parts::Simulated;
use crate::diagnostic::Error;
use crate::dynamics::{Dynamics, DynamicsOptions};
use crate::geometry::{Point, Vec3};
use crate::kinematics::{BoneId, MuscleId};
use crate::model::Model;
use crate::scene::Part;
use crate::spec::sequence::DynamicsMode;

/// Metres a second that a shove would give the whole body.
const SHOVE_SPEED: f64 = 0.5;

pub(in crate::viewer) struct Physics {
    /// The mode that the user has chosen. With none, the sequence may still ask for one.
    pub chosen: Option<DynamicsMode>,
    /// For the step and the assist.
    pub settings: DynamicsOptions,
    /// By name, the share of its force that each weakened muscle has left.
    pub strengths: BTreeMap<String, f64>,
    pub body: Option<Box<Simulated>>,
    /// The held point, at rest.
    grip: Option<(BoneId, Point)>,
    /// The contractions of the keys and the sliders, as the body last got them.
    held: Vec<f64>,
    /// The sequence and the revision that the body was made for.
    made_for: Option<(usize, u64)>,
}

impl Default for Physics {
    fn default() -> Physics {
        Physics::new(None, DynamicsOptions::new(DynamicsMode::Tracking))
    }
}

impl Physics {
    pub fn new(chosen: Option<DynamicsMode>, settings: DynamicsOptions) -> Physics {
        Physics {
            chosen,
            settings,
            strengths: BTreeMap::new(),
            body: None,
            grip: None,
            held: Vec::new(),
            made_for: None,
        }
    }

    pub fn mode(&self) -> Option<DynamicsMode> {
        self.body.as_ref().map(|body| body.dynamics.mode())
    }

    /// The next frame makes the body anew, at the play head.
    pub fn restart(&mut self) {
        self.made_for = None;
    }

    pub fn is_gripping(&self) -> bool {
        self.grip.is_some()
    }
}

impl Studio {
    /// With `None`, the figure is posed by its contractions again.
    pub fn set_dynamics(&mut self, mode: Option<DynamicsMode>) {
        let is_down = self.physics.mode() == Some(DynamicsMode::Limp) && mode == Some(DynamicsMode::Tracking);
        self.physics.chosen = mode;
        self.playhead.is_playing |= mode.is_some();
        match mode {
            // A figure cannot get up by itself, so it starts again.
            Some(_) if is_down || self.physics.body.is_none() => self.physics.restart(),
            Some(mode) => {
                if let Some(Err(error)) = self.intervene(|body, model| body.set_mode(model, mode)) {
                    self.tell(Err(error));
                }
            }
            None => self.end_dynamics(),
        }
    }

    /// Goes round tracking, limp, driven and none.
    pub fn next_dynamics(&mut self) {
        self.set_dynamics(match self.physics.mode() {
            None => Some(DynamicsMode::Tracking),
            Some(DynamicsMode::Tracking) => Some(DynamicsMode::Limp),
            Some(DynamicsMode::Limp) => Some(DynamicsMode::Driven),
            Some(DynamicsMode::Driven) => None,
        });
    }

    fn end_dynamics(&mut self) {
        if self.physics.body.take().is_some() {
            (self.physics.grip, self.playhead.is_endless) = (None, false);
            self.playhead.seek(self.playhead.time());
            self.effort.simulated = None;
            self.live.reset();
        }
    }

    /// Makes the body anew if the sequence or the files have changed.
    pub(super) fn prepare_dynamics(&mut self) {
        let wanted = Some((self.playhead.index(), self.sequence_revision));
        if std::mem::replace(&mut self.physics.made_for, wanted) == wanted {
            return;
        }
        let was_on = self.physics.body.is_some();
        self.end_dynamics();
        let is_otherwise_engaged = self.editing.is_on || self.recording.is_running() || self.what_if().is_some();
        let own_mode = self.playhead.sequence().and_then(|sequence| sequence.starting_mode());
        let Some(mode) = self.physics.chosen.or(own_mode).filter(|_| !is_otherwise_engaged) else {
            return;
        };
        // A sequence's pushes and changes of mode make sense only from its start.
        let starts_again = self.playhead.sequence().is_none_or(|sequence| sequence.needs_dynamics());
        let time = if starts_again { 0.0 } else { self.playhead.shown_time() };
        self.playhead.restart(&self.project);
        let options = DynamicsOptions { mode, loading: self.effort.options().clone(), ..self.physics.settings.clone() };
        match Simulated::new(&self.project.model, self.playhead.sequence(), time, &options, &mut self.live) {
            Ok(body) => {
                self.stage.ground = body.dynamics.floor().unwrap_or(self.stage.ground);
                (self.physics.body, self.playhead.is_endless) = (Some(Box::new(body)), true);
                self.effort.is_shown |= !was_on;
                self.input.posing = Default::default();
                self.pass_input_to_body();
            }
            Err(error) => {
                self.physics.chosen = None;
                self.tell(Err(error));
            }
        }
        self.playhead.seek(time);
    }

    /// Returns whether anything is still on the move.
    pub(super) fn simulate_for(&mut self, seconds: f64) -> bool {
        let model = &self.project.model;
        let is_pressing = self.input.performer.advance(model, seconds);
        self.state.relax();
        self.input.performer.apply(model, &mut self.state);
        if self.state.inputs.contractions != self.physics.held {
            self.physics.held.clone_from(&self.state.inputs.contractions);
            self.playhead.is_playing |= is_pressing;
            self.pass_input_to_body();
        }
        self.playhead.advance_past_end(seconds);
        let (model, Some(body)) = (&self.project.model, &mut self.physics.body) else { return false };
        let had_fallen = body.dynamics.report().fell_at.is_some();
        let outcome = body.go_to(model, &mut self.live, self.playhead.time().max(body.known_times()[0]));
        if self.playhead.is_playing && !matches!(outcome, Ok(true)) {
            self.playhead.seek(body.dynamics.time());
        }
        self.state.clone_from(body.dynamics.pose(model).state);
        self.effort.simulated = Some(body.dynamics.loads().clone());
        let report = body.dynamics.report();
        let fall = report.warning(model).filter(|_| report.fell_at.is_some() && !had_fallen);
        let is_behind = matches!(outcome, Ok(false));
        self.playhead.is_playing &= outcome.is_ok();
        let fall = fall.map(|warning| Error::new(warning.message(), "Home starts again, and the timeline goes back"));
        if let Some(error) = outcome.err().or(fall) {
            self.tell(Err(error));
        }
        self.playhead.is_playing || is_pressing || is_behind
    }

    /// Gives the body the keys, the strengths and the grip that the user holds now.
    fn pass_input_to_body(&mut self) {
        self.intervene(|_, _| {});
    }

    /// The body also gets all that the user holds now, which may differ from what it had at that time.
    fn intervene<T>(&mut self, change: impl FnOnce(&mut Dynamics, &Model) -> T) -> Option<T> {
        let (model, Physics { body, strengths, held, grip, .. }) = (&self.project.model, &mut self.physics);
        Some(body.as_mut()?.intervene(model, &self.live, |body| {
            for (id, name) in model.muscles() {
                body.excite(id, held.get(id.0).copied().unwrap_or(0.0));
                body.set_strength(id, strengths.get(name).copied().unwrap_or(1.0));
            }
            if grip.is_none() {
                body.let_go();
            }
            change(body, model)
        }))
    }

    pub fn set_strength(&mut self, muscle: MuscleId, share: f64) {
        self.physics.strengths.insert(self.model().controls.muscle_label(muscle).name.clone(), share);
        self.pass_input_to_body();
    }

    /// Strikes the selected bone along `direction`, or else the heaviest one.
    pub(super) fn shove(&mut self, direction: Vec3) {
        let masses = &self.model().mechanics.masses;
        let heaviest = (0..masses.len()).max_by(|&a, &b| masses[a].mass.total_cmp(&masses[b].mass)).map(BoneId);
        let Some(bone) = (if let Some(Part::Bone(bone)) = self.selected { Some(bone) } else { heaviest }) else {
            return;
        };
        // A light bone is struck more gently.
        let mass = masses.iter().map(|body| body.mass).sum::<f64>().min(12.0 * masses[bone.0].mass);
        let impulse = direction.try_normalize(1e-9).unwrap_or_default() * SHOVE_SPEED * mass;
        self.playhead.is_playing |= self.intervene(|body, _| body.push(bone, impulse.into())).is_some();
    }

    /// Returns whether there is a body, and a bone of it there.
    pub(super) fn grip_body(&mut self, part: Part, at: Vec3) -> bool {
        let bone = super::parts::bone_near(self.pose(), part, at).filter(|_| self.physics.body.is_some());
        self.physics.grip =
            bone.map(|bone| (bone, self.state.kinematics.frames[bone.0].inverse_transform_point(&at.into())));
        self.playhead.is_playing |= bone.is_some();
        bone.is_some()
    }

    pub(super) fn drag_body(&mut self, to: Vec3) {
        if let Some((bone, rest)) = self.physics.grip {
            self.intervene(|body, _| body.drag(bone, rest.into(), to.into()));
        }
    }

    pub(super) fn release_body(&mut self) {
        if self.physics.grip.take().is_some() {
            self.pass_input_to_body();
        }
    }

    /// The held point of the body, with the place that it is pulled to.
    pub fn body_grip(&self) -> Option<[Vec3; 2]> {
        let (bone, rest) = self.physics.grip?;
        Some([(self.state.kinematics.frames[bone.0] * rest).coords, self.physics.body.as_ref()?.dynamics.grip_goal()?])
    }

    /// What the camera follows.
    pub fn steady_position(&self) -> Vec3 {
        self.physics.body.as_ref().map_or_else(|| self.playhead.steady_position(), |body| body.steady_position)
    }
}
