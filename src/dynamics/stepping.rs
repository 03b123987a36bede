//! One step: the sequence's events, the muscles, and semi-implicit Euler.

use super::Dynamics;
use crate::diagnostic::{Diagnostic, Error};
use crate::geometry::Vec3;
use crate::kinematics::CoordinateId;
use crate::model::Model;
use crate::sequence::{BodyEvent, Script};
use crate::spec::sequence::DynamicsMode;

/// Radians. A step in which something would turn farther is taken in parts.
const LARGEST_TURN: f64 = 0.05;
const MAX_PARTS: usize = 5000;
/// Seconds. An event that is written on a step's start belongs to that step, whatever the rounding.
const EARLY: f64 = 1e-9;

impl Dynamics {
    /// `seconds` is the usual step, or less for a last one. A failure leaves the body as it was before.
    pub(crate) fn step_under(&mut self, script: &Script<'_>, seconds: f64) -> Result<(), Error> {
        let (model, time) = (script.model, self.body.time);
        for event in script.sequence.into_iter().flat_map(|own| own.body_events(time - EARLY, time + seconds - EARLY)) {
            match event {
                BodyEvent::Push(bone, impulse) => self.body.pushes[bone.0] += impulse,
                BodyEvent::Mode(mode) => self.change_mode(script, mode)?,
            }
        }
        self.before[0].copy_from_slice(&self.body.coordinates);
        self.before[1].copy_from_slice(&self.body.speeds);
        if self.body.pushes.iter().any(|impulse| *impulse != Vec3::zeros()) {
            self.equations.set_up(&self.rig, &self.body, 0.0);
            self.impulses.push(&self.rig, &self.equations, &mut self.body);
            self.equations.measure(&self.rig, &model.muscles, &self.body);
        }
        self.read_script(script);
        if let Err(place) = self.take_parts(model, seconds) {
            self.body.coordinates.copy_from_slice(&self.before[0]);
            self.body.speeds.copy_from_slice(&self.before[1]);
            self.refresh(model);
            return Err(self.runaway(model, place).into());
        }
        self.body.steps += 1;
        let is_whole = seconds == self.options.step;
        self.body.time = if is_whole { self.start + self.body.steps as f64 * seconds } else { time + seconds };
        self.show(model);
        Ok(())
    }

    /// For `sinew bench`: a step from a state that is set outright, which measures the muscles once, as any step does. It
    /// leaves the body unfit for anything else. Speeds are in radians or metres a second.
    pub(crate) fn step_from(
        &mut self,
        model: &Model,
        coordinates: &[f64],
        speeds: &[f64],
        excitations: &[f64],
    ) -> Result<(), Error> {
        let Dynamics { rig, body, equations, impulses, .. } = self;
        body.coordinates.copy_from_slice(coordinates);
        rig.refitted.iter().for_each(|root| root.read([&model.skeleton, &rig.skeleton], &mut body.coordinates));
        rig.freedoms.iter().for_each(|own| body.speeds[own.coordinate] = speeds[own.coordinate]);
        equations.measure(rig, &model.muscles, body);
        equations.set_up(rig, body, self.options.step);
        impulses.apply(rig, &rig.pairs, equations, body, self.options.step);
        body.glide(rig, self.options.step);
        body.excite(rig, excitations, self.options.step);
        let (fastest, place) = body.fastest(rig);
        if fastest.is_finite() { Ok(()) } else { Err(self.runaway(model, place).into()) }
    }

    /// Fills the shown state's contractions, and in tracking finds what the user adds to the motion.
    pub(super) fn read_script(&mut self, script: &Script<'_>) {
        let Dynamics { body, shown, .. } = self;
        match body.mode {
            DynamicsMode::Limp => shown.relax(),
            DynamicsMode::Driven | DynamicsMode::Tracking => (script.posing)(body.time, shown),
        }
        if let Some(tracker) = self.tracker.as_mut().filter(|_| body.mode == DynamicsMode::Tracking) {
            tracker.find_additions(script.model, body, shown);
        }
        for (contraction, held) in shown.inputs.contractions.iter_mut().zip(&body.held) {
            *contraction = if body.mode == DynamicsMode::Limp { 0.0 } else { contraction.max(*held) };
        }
    }

    /// Fails with the place of the freedom that has run away.
    fn take_parts(&mut self, model: &Model, seconds: f64) -> Result<(), usize> {
        let mut left = seconds;
        for part in 0..MAX_PARTS {
            let (fastest, place) = self.body.fastest(&self.rig);
            if !fastest.is_finite() {
                return Err(place);
            }
            if left <= 0.0 {
                return Ok(());
            }
            let length = left / (left * fastest / LARGEST_TURN).ceil().max(1.0);
            self.take_part(model, length, (part == 0).then_some(seconds));
            left -= length;
        }
        Err(self.body.fastest(&self.rig).1)
    }

    /// The first part of a step comes with the length of the `whole`.
    fn take_part(&mut self, model: &Model, seconds: f64, whole: Option<f64>) {
        let Dynamics { rig, body, equations, impulses, shown, .. } = self;
        equations.set_up(rig, body, seconds);
        let mut tracker = self.tracker.as_mut().filter(|_| body.mode == DynamicsMode::Tracking);
        if let Some((tracker, whole)) = tracker.as_mut().zip(whole) {
            tracker.control(rig, equations, body, whole);
            equations.add_muscle_damping(&body.activations, seconds);
        }
        let is_tracking = body.mode == DynamicsMode::Tracking;
        let pairs = self.tracker.as_ref().map_or(&rig.pairs[..], |tracker| tracker.pairs());
        impulses.apply(rig, pairs, equations, body, seconds);
        body.glide(rig, seconds);
        if !is_tracking {
            body.excite(rig, &shown.inputs.contractions, seconds);
        }
        if body.fastest(rig).0.is_finite() {
            equations.measure(rig, &model.muscles, body);
        }
    }

    fn runaway(&self, model: &Model, place: usize) -> Diagnostic {
        let bone = model.skeleton.joint_of(CoordinateId(self.rig.freedoms[place].coordinate)).bone;
        let label = &model.skeleton.bones[bone.0].label;
        let message = format!("at {:.3} s, the bone `{}` moves too fast to be simulated", self.body.time, label.name);
        let help = "push it less hard, give it more `mass` or its joint more `damping`, or shorten --step";
        Diagnostic::error(message, help).at(&model.sources[label.span.file], label.span)
    }
}
