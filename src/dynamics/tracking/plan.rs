//! The motion to track, worked out in advance: a pose 120 times a second, with where its mass and its soles are.

use super::feet::Feet;
use super::planting::{Planting, stand_on_ground};
use super::rebalancing::rebalance;
use super::support::level;
use crate::diagnostic::Error;
use crate::dynamics::collision::{Pair, axis};
use crate::dynamics::rig::Freedom;
use crate::dynamics::{Body, Rig};
use crate::geometry::{Frame, GroundPose, Point, Rotation, Vec3, angle_near, nearest_points, twist_about};
use crate::kinematics::{KinematicState, Muscles};
use crate::loads::Motion;
use crate::sequence::{Script, Sequence};

const RATE: f64 = 120.0;
/// Hertz. Sharper changes would take spikes of force.
const CUTOFF: f64 = 8.0;
/// Seconds of a loop that are planned on each side of its cycle, so that both ends of that agree.
const MARGIN: f64 = 2.0;
/// Seconds in which a human's foot hands its load to the other.
const HANDING_OVER: f64 = 0.2;
const LONGEST_MOTION: f64 = 600.0;
/// Of the nearest that two limbs come in the motion itself.
const SLACK: f64 = 0.85;

#[derive(Debug)]
pub(super) struct Plan {
    pub feet: Feet,
    pub pairs: Vec<Pair>,
    /// Of the centre of mass above the ground, in metres.
    pub height: f64,
    /// Seconds from row to row. The second row is at time 0, and the last but one at the end.
    step: f64,
    rows: Vec<Row>,
    /// If it loops: how far one cycle takes the figure.
    stride: Option<GroundPose>,
}

#[derive(Debug)]
struct Row {
    coordinates: Vec<f64>,
    /// Of the root.
    turn: Rotation,
    center: Vec3,
    corners: Vec<Vec3>,
    phases: Vec<Phase>,
}

/// Of one foot.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Phase {
    pub is_planted: bool,
    /// Seconds until it lifts or lands, and since it last did.
    pub left: f64,
    pub age: f64,
}

impl Phase {
    /// Of its load, which a planted foot should still carry. That is 1, but falls to 0 as it is about to lift, if one of
    /// `all` the feet is there to take over.
    pub fn share(&self, all: &[Phase], scale: f64) -> f64 {
        let time = HANDING_OVER * scale.sqrt();
        let is_relieved = all.len() == 2 && all.iter().any(|other| other.is_planted && other.left > time);
        if is_relieved { (self.left / time).min(1.0) } else { 1.0 }
    }
}

/// What the body should do at one instant. Each list of three is a value, its speed and its acceleration.
#[derive(Clone, Debug)]
pub(super) struct Target {
    pub coordinates: Vec<[f64; 3]>,
    /// The root's, with its angular velocity and acceleration in the world.
    pub turn: Rotation,
    pub spin: [Vec3; 2],
    pub center: [Vec3; 3],
    pub corners: Vec<[Vec3; 3]>,
    pub phases: Vec<Phase>,
    /// From the plan's first cycle to this one.
    pub cycle: Frame,
}

impl Target {
    /// Makes the limbs go through the motion so many times as fast. The centre of mass keeps its own speed.
    pub fn hasten(&mut self, pace: f64) {
        self.coordinates.iter_mut().for_each(|own| *own = [own[0], own[1] * pace, own[2] * pace * pace]);
        self.corners.iter_mut().for_each(|own| *own = [own[0], own[1] * pace, own[2] * pace * pace]);
        self.spin = [self.spin[0] * pace, self.spin[1] * pace * pace];
        self.phases.iter_mut().for_each(|phase| phase.left /= pace);
    }

    /// How far the freedom has to go. One that turns all the way round takes the short way.
    pub fn error(&self, freedom: &Freedom, coordinates: &[f64]) -> f64 {
        let error = self.coordinates[freedom.coordinate][0] - coordinates[freedom.coordinate];
        if freedom.limits.is_none() && freedom.per_unit == 1.0 { angle_near(error, 0.0) } else { error }
    }
}

impl Plan {
    /// With no sequence, it is to hold the coordinates `held`.
    pub fn new(script: &Script<'_>, rig: &Rig, held: &[f64], assist: f64) -> Result<Plan, Error> {
        let duration = script.sequence.map_or(0.0, Sequence::duration);
        if rig.roots.len() > 1 {
            let message = format!("tracking balances one free figure, and this file has {}", rig.roots.len());
            return Err(Error::past_limit(message, "give each its own file, or use --dynamics driven"));
        }
        if duration > LONGEST_MOTION {
            let message = format!("this motion is past the limit of {LONGEST_MOTION} s for tracking");
            return Err(Error::past_limit(message, "[[include]] a stretch of it, with `from` and `to`"));
        }
        let moving = script.sequence.filter(|_| duration * RATE >= 4.0);
        let is_looping = moving.is_some_and(Sequence::is_looping);
        let steps = (duration * RATE).ceil().max(1.0) as usize;
        let step = if moving.is_some() { duration / steps as f64 } else { 1.0 / RATE };
        let margin = if is_looping { (MARGIN / step) as usize } else { 1 };
        let times = (0..=steps + 2 * margin).map(|index| (index as f64 - margin as f64) * step);
        let mut poses = sample(script, rig, held, moving.is_some(), times);

        let feet = Feet::new(rig);
        let mut phases = vec![Vec::new(); poses.len()];
        if !feet.all.is_empty() {
            stand_on_ground(rig, &feet, &mut poses, step);
            let planting = Planting::new(rig, &feet, &poses, step);
            rebalance(rig, &feet, &planting, &mut poses, step, assist);
            phases = planting.phases(step);
        }
        let mut pairs = rig.pairs.clone();
        let mut pose = KinematicState::new(&rig.skeleton, &Muscles::default());
        let row = |(coordinates, phases): (Vec<f64>, Vec<Phase>)| {
            pose.coordinates.clone_from(&coordinates);
            rig.skeleton.place_bones(&mut pose, None);
            make_room_for_motion(rig, &pose.frames, &mut pairs);
            let turn =
                rig.roots.first().map_or_else(Rotation::identity, |root| pose.frames[rig.bone_of(root)].rotation);
            Row {
                coordinates,
                turn,
                center: rig.center_of_mass(&pose),
                corners: feet.placed(&pose.frames).collect(),
                phases,
            }
        };
        let rows: Vec<Row> = poses.into_iter().zip(phases).skip(margin - 1).take(steps + 3).map(row).collect();
        let highest = rows.iter().map(|row| row.center.y).fold(f64::MIN, f64::max);
        let height = rig.ground.map_or(rig.scale, |ground| (highest - ground).max(0.02 * rig.scale));
        let stride = is_looping.then(|| stride(&rows[1], &rows[steps + 1], !rig.roots.is_empty()));
        Ok(Plan { feet, pairs, height, step, rows, stride })
    }

    pub fn empty_target(&self) -> Target {
        let first = &self.rows[0];
        Target {
            coordinates: vec![[0.0; 3]; first.coordinates.len()],
            turn: first.turn,
            spin: Default::default(),
            center: Default::default(),
            corners: vec![Default::default(); first.corners.len()],
            phases: first.phases.clone(),
            cycle: Frame::identity(),
        }
    }

    /// The nearest row with its two neighbours, the seconds past it, and the whole cycles before. After the end of a
    /// motion, all three are its last row.
    fn around(&self, time: f64) -> ([&Row; 3], f64, f64) {
        let last = self.rows.len() - 2;
        let duration = self.step * (last - 1) as f64;
        let cycles = if self.stride.is_some() { (time / duration).floor() } else { 0.0 };
        let place = (time - cycles * duration) / self.step;
        let index = place.round() as usize + 1;
        match index > last {
            true => ([&self.rows[last]; 3], 0.0, 0.0),
            false => {
                ([index - 1, index, index + 1].map(|own| &self.rows[own]), (place - place.round()) * self.step, cycles)
            }
        }
    }

    pub fn sample(&self, time: f64, target: &mut Target) {
        let (rows @ [before, now, after], past, cycles) = self.around(time);
        let cycle = self.stride.unwrap_or_default().repeated(cycles).about(&Point::origin());
        let parabola = |[before, now, after]: [f64; 3]| {
            let (speed, acceleration) =
                ((after - before) / (2.0 * self.step), (after - 2.0 * now + before) / self.step.powi(2));
            [now + past * (speed + 0.5 * past * acceleration), speed + past * acceleration, acceleration]
        };
        let rates = |points: [Vec3; 3]| {
            let by_axis = [0, 1, 2].map(|axis| parabola(points.map(|point| point[axis])));
            [0, 1, 2].map(|order| cycle.rotation * Vec3::from(by_axis.map(|own| own[order])))
        };
        let path = |points: [Vec3; 3]| {
            let [position, velocity, acceleration] = rates(points);
            [position + cycle.translation.vector, velocity, acceleration]
        };
        for (index, own) in target.coordinates.iter_mut().enumerate() {
            *own = parabola(rows.map(|row| row.coordinates[index]));
        }
        target.corners.iter_mut().enumerate().for_each(|(index, own)| *own = path(rows.map(|row| row.corners[index])));
        target.center = path(rows.map(|row| row.center));
        let from_now = |row: &Row| (row.turn * now.turn.inverse()).scaled_axis();
        let [turned, spin, spin_rate] = rates([from_now(before), Vec3::zeros(), from_now(after)]);
        (target.turn, target.spin) = (Rotation::new(turned) * cycle.rotation * now.turn, [spin, spin_rate]);
        target.phases.copy_from_slice(&now.phases);
        target.cycle = cycle;
    }

    /// Gives the body the coordinates and the speeds of its time, within the first cycle.
    pub fn place(&self, rig: &Rig, body: &mut Body) {
        let ([before, now, _], ..) = self.around(body.time);
        body.coordinates.clone_from(&now.coordinates);
        body.set_speeds_from(rig, &mut before.coordinates.clone(), self.step);
    }
}

/// The simulation's coordinates at these times, smoothed. Those that cannot move stay as in `held`.
fn sample(
    script: &Script<'_>,
    rig: &Rig,
    held: &[f64],
    is_moving: bool,
    times: impl Iterator<Item = f64>,
) -> Vec<Vec<f64>> {
    let Some(sequence) = script.sequence.filter(|_| is_moving) else { return times.map(|_| held.to_vec()).collect() };
    let mut motion = Motion::filtered(script.model, sequence, CUTOFF);
    let pose_at = |time: f64| {
        let [mut values, mut speeds, mut accelerations] = [(); 3].map(|()| vec![0.0; held.len()]);
        // Beyond its ends, a motion carries straight on.
        let within = if sequence.is_looping() { time } else { time.clamp(0.0, sequence.duration()) };
        motion.sample(script, &[], within, [&mut values, &mut speeds, &mut accelerations]);
        values.iter_mut().zip(speeds).for_each(|(value, speed)| *value += speed * (time - within));
        rig.refitted.iter().for_each(|root| root.read([&script.model.skeleton, &rig.skeleton], &mut values));
        let mut pose = held.to_vec();
        for own in &rig.freedoms {
            let value = values[own.coordinate];
            pose[own.coordinate] = own.limits.map_or(value, |[least, most]| value.clamp(least, most));
        }
        pose
    };
    times.map(pose_at).collect()
}

/// An animator's limbs may overlap, and pushing them apart would only fight the muscles.
fn make_room_for_motion(rig: &Rig, frames: &[Frame], pairs: &mut [Pair]) {
    let axes: Vec<_> = rig.mechanics.hull.limbs.iter().map(|limb| axis(limb, &frames[limb.bone.0])).collect();
    for pair in pairs {
        let [from, to] = nearest_points(&axes[pair.limbs[0]], &axes[pair.limbs[1]]);
        pair.touching = pair.touching.min(SLACK * (to - from).norm());
    }
}

fn stride(first: &Row, last: &Row, is_free: bool) -> GroundPose {
    let turn =
        GroundPose { heading: twist_about(&(last.turn * first.turn.inverse()), &Vec3::y()), shift: Vec3::zeros() };
    GroundPose { shift: level(last.center - turn.point(&first.center)) * f64::from(is_free), ..turn }
}
