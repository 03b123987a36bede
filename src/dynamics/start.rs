//! How a simulation begins, and how it changes its mode.

use std::sync::Arc;

use super::outputs::empty_loads;
use super::{Body, Dynamics, DynamicsOptions, Equations, Impulses, Rig, Tracker};
use crate::diagnostic::Error;
use crate::geometry::Vec3;
use crate::kinematics::Twist;
use crate::loads::capacities;
use crate::model::Model;
use crate::sequence::{Script, play};
use crate::spec::sequence::DynamicsMode;
use crate::state::State;

/// Seconds, for the speeds of a sequence that is joined part of the way through.
const GLANCE: f64 = 1.0 / 60.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Start {
    /// Seconds into the sequence, within its first cycle. Later than 0, the body has the motion's speed in every mode.
    pub time: f64,
    /// Each coordinate that starts elsewhere than the script has it, with its value in radians or metres.
    pub coordinates: Vec<(usize, f64)>,
}

impl Dynamics {
    pub(crate) fn starting(script: &Script<'_>, start: &Start, options: &DynamicsOptions) -> Result<Dynamics, Error> {
        options.check()?;
        let Script { model, sequence, .. } = *script;
        let mut shown = model.state();
        let [scripted, earlier] = [start.time, (start.time - GLANCE).max(0.0)]
            .map(|time| scripted_coordinates(script, options.mode, time, &mut shown));
        let mut written = scripted.clone();
        start.coordinates.iter().for_each(|&(index, value)| written[index] = value);
        let mut coordinates = written.clone();
        let rig = Arc::new(Rig::new(model, options, &mut coordinates)?);
        let mut own = Dynamics {
            options: options.clone(),
            sequence: sequence.cloned(),
            start: start.time,
            owed: 0.0,
            before: [coordinates.clone(), coordinates.clone()],
            body: Body::new(&rig, options.mode, start.time, coordinates, written),
            equations: Equations::new(&rig, &model.muscles),
            impulses: Impulses::new(&rig),
            tracker: None,
            shown,
            loads: empty_loads(&rig, capacities(model)),
            twists: vec![Twist::default(); model.skeleton.twist_coordinates.len()],
            rig,
        };
        if start.time > 0.0 {
            own.take_speeds(model, earlier);
        }
        own.take_first_pose(script, scripted)?;
        Ok(own)
    }

    /// Gives the body the motion's speeds, from the script's coordinates a glance `earlier`.
    fn take_speeds(&mut self, model: &Model, mut earlier: Vec<f64>) {
        self.rig.refitted.iter().for_each(|root| root.read([&model.skeleton, &self.rig.skeleton], &mut earlier));
        self.body.set_speeds_from(&self.rig, &mut earlier, GLANCE.min(self.start));
    }

    /// Out of the ground and, in tracking, on its plan and with its muscles already bearing its weight.
    fn take_first_pose(&mut self, script: &Script<'_>, scripted: Vec<f64>) -> Result<(), Error> {
        let Script { model, sequence, .. } = *script;
        let is_tracking = self.options.mode == DynamicsMode::Tracking;
        if is_tracking || sequence.is_some_and(|own| own.changes_to(DynamicsMode::Tracking)) {
            self.plan(script)?;
        }
        if is_tracking {
            self.join_plan(model, scripted);
        }
        self.lift_out_of_ground(model);
        self.read_script(script);
        if let Some(tracker) = self.tracker.as_mut().filter(|_| is_tracking) {
            tracker.brace(&self.rig, &mut self.equations, &mut self.body, self.options.step);
        }
        self.show(model);
        self.route_shown_paths(model);
        Ok(())
    }

    /// With no sequence, the plan is to hold the pose that the body is in.
    fn plan(&mut self, script: &Script<'_>) -> Result<(), Error> {
        if self.tracker.is_none() {
            let tracker = Tracker::new(script, &self.rig, &self.body, &self.options, &self.loads.capacities)?;
            self.tracker = Some(Box::new(tracker));
        }
        self.body.memory = self.tracker.as_ref().map(|tracker| tracker.fresh_memory(&self.body)).unwrap_or_default();
        Ok(())
    }

    /// Puts the body where the plan has it, with the plan's speeds. What was set apart from the `scripted` pose stays so.
    fn join_plan(&mut self, model: &Model, mut scripted: Vec<f64>) {
        let Dynamics { rig, body, tracker: Some(tracker), .. } = self else { return };
        rig.refitted.iter().for_each(|root| root.read([&model.skeleton, &rig.skeleton], &mut scripted));
        let started = body.coordinates.clone();
        tracker.place(rig, body);
        for own in rig.freedoms.iter().filter(|_| self.sequence.is_some()) {
            let (value, set) = (&mut body.coordinates[own.coordinate], started[own.coordinate]);
            *value = if set == scripted[own.coordinate] { *value } else { set };
        }
        if self.sequence.is_none() {
            // It holds its joints as they were given, and may still be dropped from a height.
            let slides = rig.roots.iter().flat_map(|root| &root.slides).filter(|own| own.direction.y > 0.5);
            for index in slides.map(|own| own.coordinate.0).filter(|&index| started[index] > scripted[index]) {
                body.coordinates[index] = started[index];
            }
        }
    }

    /// A figure that starts in the ground would otherwise creep up out of it.
    fn lift_out_of_ground(&mut self, model: &Model) {
        let Dynamics { rig, body, equations, .. } = self;
        equations.measure(rig, &model.muscles, body);
        let Some(ground) = rig.ground else { return };
        for root in &rig.roots {
            let figure = rig.bone_of(root)..rig.skeleton.bones[rig.bone_of(root)].subtree_end;
            let spheres = rig.mechanics.hull.spheres.iter().filter(|sphere| figure.contains(&sphere.bone.0));
            let depths = spheres.map(|own| ground + own.radius - (equations.pose.frames[own.bone.0] * own.center).y);
            rig.shift_root(root, &(Vec3::y() * depths.fold(0.0, f64::max)), &mut body.coordinates);
        }
        equations.measure(rig, &model.muscles, body);
    }

    pub(super) fn change_mode(&mut self, script: &Script<'_>, mode: DynamicsMode) -> Result<(), Error> {
        if mode == DynamicsMode::Tracking && self.body.mode != mode {
            self.plan(script)?;
        }
        if self.body.mode != mode {
            self.body.reserves.fill(0.0);
        }
        self.body.mode = mode;
        Ok(())
    }
}

/// Those that the script gives the body at a time, with any travel that `in_place` took out. It leaves `state` so.
fn scripted_coordinates(script: &Script<'_>, mode: DynamicsMode, time: f64, state: &mut State) -> Vec<f64> {
    match mode {
        // What else the script contracts is an excitation, and so does not pose the body.
        DynamicsMode::Driven => play(script.sequence, time, state),
        DynamicsMode::Limp | DynamicsMode::Tracking => (script.posing)(time, state),
    }
    script.model.update_coordinates(state);
    script.sequence.iter().for_each(|own| own.restore_travel(time, 0.0, &mut state.kinematics.coordinates));
    state.kinematics.coordinates.clone()
}
