//! The steps from one instant of a motion to its loads.

use std::sync::Arc;

use super::floor::Floor;
use super::motion::Motion;
use super::plates::Plates;
use super::sharing::{Sharing, Supplies};
use super::{GroundForce, LoadOptions, Loads, Weight};
use crate::diagnostic::{Diagnostic, Error};
use crate::geometry::{Point, Vec3};
use crate::kinematics::{BoneId, CoordinateId, FreeRoot, KinematicState, MomentArms, Wrench};
use crate::mechanics::{MassProperties, Mechanics, Movement, NewtonEuler};
use crate::model::Model;
use crate::sequence::{Activations, Script, Sequence, Simulated};
use crate::spec::text::number;
use crate::state::State;

/// Seconds by which a time may lie outside the motion, since files round theirs.
const TIME_SLACK: f64 = 1e-6;

/// It borrows nothing, so each call takes the model or the script that it was made with.
#[derive(Clone)]
pub(crate) struct Analysis {
    pub warnings: Vec<Diagnostic>,
    /// On the motion's own clock.
    pub time_range: [f64; 2],
    /// What [`Analysis::solve`] works on.
    pub instant: Instant,
    pub loads: Loads,
    /// The model's, with the held weights added.
    mechanics: Mechanics,
    motion: Option<Motion>,
    plates: Option<Plates>,
    activations: Option<Arc<Activations>>,
    simulated: Option<Arc<Simulated>>,
    roots: Vec<FreeRoot>,
    state: State,
    arms: MomentArms,
    newton_euler: NewtonEuler,
    sharing: Sharing,
}

/// Radians or metres, with one for each coordinate.
#[derive(Clone, Debug)]
pub(crate) struct Instant {
    pub coordinates: Vec<f64>,
    pub speeds: Vec<f64>,
    pub accelerations: Vec<f64>,
    /// On the motion's own clock, at which to read measured forces and activations.
    time: f64,
    /// Where the motion has the ground.
    floor: Floor,
}

impl Instant {
    fn still(coordinates: &[f64], time: f64) -> Instant {
        let zeros = vec![0.0; coordinates.len()];
        Instant {
            coordinates: coordinates.to_vec(),
            speeds: zeros.clone(),
            accelerations: zeros,
            time,
            floor: Floor::default(),
        }
    }

    /// Takes all motion out, a treadmill's too.
    pub fn stop(&mut self) {
        self.speeds.fill(0.0);
        self.accelerations.fill(0.0);
        self.floor.velocity = Vec3::zeros();
    }
}

impl Analysis {
    pub fn new(script: &Script<'_>, options: &LoadOptions) -> Result<Analysis, Error> {
        options.check()?;
        let Script { model, sequence, .. } = *script;
        let mut warnings = model.mechanics.warnings.clone();
        let time_range = time_range(sequence, options)?;
        if let Some(forces) = &options.forces {
            warnings.extend_from_slice(forces.warnings());
        }
        let motion = sequence.and_then(|sequence| Motion::new(script, sequence, options, &mut warnings));

        let mut mechanics = model.mechanics.clone();
        if options.forces.is_some() {
            mechanics.soles.clear();
        }
        let weights = hang_weights(&options.weights, model, &mut mechanics);
        let plates = options.forces.clone().map(Plates::new);
        let activations = sequence.and_then(Sequence::activations).filter(|_| options.is_for_showing).cloned();
        let mut loads = Loads {
            are_activations_recorded: activations.is_some(),
            are_forces_measured: options.forces.is_some(),
            ground: unloaded_ground(&mechanics, plates.as_ref()),
            weights,
            ..zero_loads(model)
        };
        let state = model.state();
        Ok(Analysis {
            sharing: Sharing::new(model, &mechanics.soles, options.reserve, &mut loads)?,
            instant: Instant::still(&state.kinematics.coordinates, time_range[0]),
            activations,
            simulated: sequence.and_then(|own| own.simulated.clone()).filter(|_| options.is_for_showing),
            roots: FreeRoot::all(&model.skeleton),
            arms: MomentArms::new(&model.skeleton, &model.muscles),
            newton_euler: NewtonEuler::new(&model.skeleton),
            warnings,
            time_range,
            loads,
            mechanics,
            motion,
            plates,
            state,
        })
    }

    /// From the motion's own clock to the sequence's. It refuses a time at which nothing was recorded.
    pub fn since_start(&self, sequence: Option<&Sequence>, time: f64) -> Result<f64, Error> {
        let [start, end] = self.time_range;
        let has_an_end = self.plates.is_some() || sequence.is_some_and(|sequence| sequence.recorded_times().is_some());
        if time.is_finite() && time >= start - TIME_SLACK && (time <= end + TIME_SLACK || !has_an_end) {
            return Ok((time - start).max(0.0));
        }
        let [time, start, end] = [time, start, end].map(|seconds| number(seconds, 6));
        let help = "give a time between those; for loads, a recording keeps its own clock";
        Err(Error::new(format!("{time} s is outside the motion, which runs from {start} to {end} s"), help))
    }

    /// Makes the instant that of the script at `time`, in seconds from its start.
    pub fn go_to(&mut self, script: &Script<'_>, time: f64) {
        let [start, end] = self.time_range;
        let is_looping = script.sequence.is_some_and(Sequence::is_looping) && end > start;
        let Instant { coordinates, speeds, accelerations, floor, .. } = &mut self.instant;
        match self.motion.as_mut().filter(|_| is_looping || time <= end - start + TIME_SLACK) {
            Some(motion) => {
                *floor = motion.sample(script, &self.mechanics.soles, time, [coordinates, speeds, accelerations]);
            }
            None => {
                (script.posing)(time, &mut self.state);
                script.model.update_coordinates(&mut self.state);
                coordinates.copy_from_slice(&self.state.kinematics.coordinates);
                *floor = Floor::default();
                self.instant.stop();
            }
        }
        self.instant.time =
            start + if is_looping && time > end - start { time % (end - start) } else { time.min(end - start) };
    }

    pub fn hold_still(&mut self, model: &Model, coordinates: &[f64]) {
        assert!(coordinates.len() == model.coordinates().len(), "this pose was made by another model");
        self.instant.coordinates.copy_from_slice(coordinates);
        self.instant.floor = Floor::default();
        self.instant.stop();
    }

    pub fn solve(&mut self, model: &Model) -> &Loads {
        let Analysis { instant, loads, mechanics, state, arms, newton_euler, .. } = self;
        let pose = &mut state.kinematics;
        pose.coordinates.copy_from_slice(&instant.coordinates);
        pose.update_with_moment_arms(&model.skeleton, &model.muscles, arms);
        weigh(mechanics, pose, loads);
        let root = self.roots.first().map(|root| model.skeleton.joints[root.joint.0].bone);
        loads.root = root.map(|bone| (bone, pose.frames[bone.0]));

        loads.ground.iter_mut().for_each(|own| *own = GroundForce::none_on(own.bone));
        newton_euler.applied.fill(Wrench::default());
        if let Some(plates) = &mut self.plates {
            plates.apply(model, &pose.frames, instant.time, &mut newton_euler.applied, &mut loads.ground);
        }
        let movement =
            Movement { pose, twists: &arms.twists, speeds: &instant.speeds, accelerations: &instant.accelerations };
        newton_euler.moments(&model.skeleton, mechanics, &model.secondary.gravity, movement, &mut loads.moments);

        // Until the load is shared, each force is the one at full activation.
        for (index, own_arms) in arms.by_muscle(&model.muscles).enumerate() {
            let shortening: f64 = own_arms.map(|(coordinate, arm)| arm * instant.speeds[coordinate.0]).sum();
            loads.forces[index] = mechanics.muscles[index].available_force(pose.lengths[index], -shortening);
        }
        let floor = instant.floor.under(mechanics, self.roots.first(), pose);
        let supplies = Supplies { model, mechanics, pose, arms, velocities: &newton_euler.velocities, floor };
        self.sharing.share(&supplies, loads);
        if let Some(recorded) = &self.activations {
            recorded.sample(instant.time, &mut loads.activations);
        }
        if let Some(simulated) = &self.simulated {
            let (activations, ground) = simulated.efforts(instant.time);
            loads.activations.copy_from_slice(activations);
            loads.are_simulated = true;
            loads.ground.clear();
            let feet = simulated.feet.iter().zip(ground);
            loads.ground.extend(feet.map(|(&bone, &[force, point])| GroundForce { bone, force, point }));
        }
        loads.forces.iter_mut().zip(&loads.activations).for_each(|(force, activation)| *force *= activation);
        loads
    }
}

/// On the motion's own clock. With no motion, it is that of any measured forces.
fn time_range(sequence: Option<&Sequence>, options: &LoadOptions) -> Result<[f64; 2], Error> {
    let start = sequence.map_or(0.0, Sequence::start_time);
    let of_motion = [start, start + sequence.map_or(0.0, Sequence::duration)];
    match (&options.forces, sequence) {
        (Some(forces), Some(_)) => forces.check_covers(of_motion)?,
        (Some(forces), None) => return Ok(forces.time_range()),
        (None, _) => {}
    }
    Ok(of_motion)
}

/// With room for each coordinate and each muscle.
fn zero_loads(model: &Model) -> Loads {
    let (coordinates, muscles) = (model.coordinates().len(), model.muscles().len());
    let is_free = |id: &CoordinateId| {
        let coordinate = &model.skeleton.coordinates[id.0];
        !coordinate.is_locked() && coordinate.follows.is_none()
    };
    Loads {
        free_coordinates: (0..coordinates).map(CoordinateId).filter(is_free).collect(),
        moments: vec![0.0; coordinates],
        reserves: vec![0.0; coordinates],
        activations: vec![0.0; muscles],
        forces: vec![0.0; muscles],
        ..Loads::default()
    }
}

/// One for each foot, and for each other bone that a measured force acts on.
fn unloaded_ground(mechanics: &Mechanics, plates: Option<&Plates>) -> Vec<GroundForce> {
    let mut ground: Vec<GroundForce> = Vec::new();
    let feet = mechanics.soles.iter().map(|sole| sole.foot);
    for bone in feet.chain(plates.into_iter().flat_map(Plates::bones)) {
        if ground.iter().all(|known| known.bone != bone) {
            ground.push(GroundForce::none_on(bone));
        }
    }
    ground
}

/// Adds each to its bone's mass, and returns where it is at rest.
pub(crate) fn hang_weights(weights: &[Weight], model: &Model, mechanics: &mut Mechanics) -> Vec<(BoneId, Point, f64)> {
    let hang = |&Weight { bone, along, kilograms }: &Weight| {
        let own = &model.skeleton.bones[bone.0];
        let point = own.start.lerp(&own.end, along);
        mechanics.masses[bone.0] = mechanics.masses[bone.0].joined(&MassProperties::point(kilograms, point));
        (bone, point, kilograms)
    };
    weights.iter().map(hang).collect()
}

fn weigh(mechanics: &Mechanics, pose: &KinematicState, loads: &mut Loads) {
    let bodies = mechanics.masses.iter().zip(&pose.placements);
    let first_moment: Vec3 = bodies.map(|(body, placement)| placement.point(&body.center.coords) * body.mass).sum();
    loads.mass = mechanics.masses.iter().map(|body| body.mass).sum();
    loads.center_of_mass = Point::from(first_moment / loads.mass.max(f64::MIN_POSITIVE));
}
