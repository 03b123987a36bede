//! Poses one human as another: the trunk first, and then each limb by its directions.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::body::{self, BodyPose, LimbPose};
use super::joint::{frame_at, set_joint, turn_joint};
use super::matching::Humans;
use super::series::smooth;
use super::solver::{Aim, Solver};
use super::{SourceMotion, at_rest, feet};
use crate::character::human::{Human, Limb, Rig};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Point, Rotation, Vec3, angle_near};
use crate::kinematics::{AxisKind, Bone, BoneId, FreeRoot, Skeleton, Unit};

// The aims' weights, against 1 for the direction of a long bone.
const PELVIS: f64 = 3.0;
const HEAD: f64 = 0.4;
const SPINE: f64 = 0.15;
/// It decides the twist of a straight limb. A bent one takes that from its plane.
const TWIST: f64 = 0.15;
const COLLARBONE: f64 = 0.15;
const HAND_OR_FOOT: f64 = 0.12;
pub(super) const REST: f64 = 0.01;

/// A cost above this may be a local minimum against a range's end, so every few frames it gets a fresh start.
const POOR_COST: f64 = 0.005;
const RETRY_EVERY: usize = 4;
/// Radians. A limb that misses by more gets a warning.
const WORTH_A_WARNING: f64 = 0.17;
/// Seconds of a loop that are solved before and after it, so that it closes.
const LOOP_MARGIN: f64 = 1.0;

/// The skeleton's side of one limb.
pub(super) struct TargetLimb {
    pub limb: Limb,
    pub carrier: usize,
    axes: [Rotation; 3],
    body: Rotation,
    /// Of its two long bones, at rest.
    directions: [Vec3; 2],
}

/// Returns the times, and all coordinates at each.
pub(super) fn retarget(
    source: &SourceMotion<'_>,
    humans: &Humans,
    rig: &Rig,
    skeleton: &Skeleton,
    warnings: &mut Vec<Diagnostic>,
) -> (Vec<f64>, Vec<Vec<f64>>) {
    let (human, count) = (&humans.target, source.even_times.len());
    let step = source.even_times.get(1).map_or(1.0, |second| second - source.even_times[0]);
    let margin = if source.is_looping { (LOOP_MARGIN / step).ceil().min(1000.0) as usize } else { 0 };
    let times: Vec<f64> =
        (0..count + 2 * margin).map(|index| source.even_times[0] + (index as f64 - margin as f64) * step).collect();
    let poses = body::read(source, humans, &times, heading_into_range(source, humans, skeleton));

    let scale = human.leg_length(rig) / humans.source.leg_length(&source.rig);
    let start = poses[margin].hips.coords.component_mul(&Vec3::new(1.0, 0.0, 1.0));
    let (mut rows, trunk) = pose_trunk(&poses, humans, rig, skeleton, |hips| (hips - start) * scale);
    let limbs: Vec<TargetLimb> =
        human.limbs().take(poses[0].limbs.len()).map(|limb| TargetLimb::new(limb, human, rig, skeleton)).collect();
    let solved: Vec<_> =
        limbs.par_iter().enumerate().map(|(index, limb)| limb.follow(index, &poses, &rows, &trunk, rig)).collect();
    for (limb, (indices, values, miss)) in limbs.iter().zip(solved) {
        for (row, own) in rows.iter_mut().zip(values) {
            indices.iter().zip(own).for_each(|(&index, value)| row[index] = value);
        }
        warnings.extend(limb.warning(miss, &indices, &rows, &times, source.name, skeleton));
    }
    feet::plant(&poses, &limbs[..2], (human, rig, skeleton), scale, step, &mut rows);
    for (index, arm) in limbs.iter().enumerate().skip(2) {
        arm.curl_fingers(poses.iter().map(|pose| &pose.limbs[index]), rig, skeleton, &mut rows);
    }
    hand_travel_to_the_root(&poses, human, skeleton, step, &mut rows);
    let times = source.even_times.iter().map(|time| time - source.even_times[0]).collect();
    (times, rows.drain(margin..margin + count).collect())
}

/// The bone whose joint places the body: the lowest such one above the pelvis, or else the root.
pub(super) fn carrier(human: &Human, skeleton: &Skeleton) -> usize {
    let above = || skeleton.ancestry(BoneId(human.pelvis));
    above().find(|&bone| skeleton.places_figure(bone)).or(above().last()).map_or(human.pelvis, |bone| bone.0)
}

/// A root that cannot turn all the way round, as in OpenSim's gait models, starts the motion facing straight ahead.
fn heading_into_range(source: &SourceMotion<'_>, humans: &Humans, skeleton: &Skeleton) -> Rotation {
    let can_turn = |root: &FreeRoot| {
        root.rotation.is_some() || root.turns.iter().any(|turn| turn.goes_round && turn.direction.y.abs() > 0.9)
    };
    if FreeRoot::all(skeleton).iter().any(can_turn) {
        return Rotation::identity();
    }
    let front = |&time: &f64| {
        (source.frames_at)(time)[humans.source.pelvis].rotation * humans.source.body_axes(&source.rig) * Vec3::z()
    };
    let mean: Vec3 = source.even_times.iter().step_by(source.even_times.len().div_ceil(100)).map(front).sum();
    Rotation::new(Vec3::y() * -mean.x.atan2(mean.z))
}

/// Returns the rows, and the solver, which knows the coordinates that it has taken.
fn pose_trunk<'a>(
    poses: &[BodyPose],
    humans: &Humans,
    rig: &Rig,
    skeleton: &'a Skeleton,
    hips_at: impl Fn(Point) -> Point,
) -> (Vec<Vec<f64>>, Solver<'a>) {
    let (human, carrier) = (&humans.target, carrier(&humans.target, skeleton));
    let ends = [human.pelvis, human.chest, human.head.unwrap_or(human.chest)];
    let mut solver = Solver::new(skeleton, &ends, REST, |bone, id| {
        bone >= carrier && skeleton.coordinates[id.0].unit == Unit::Angle
    });
    let (from_body, hips, bone) = (human.body_axes(rig).inverse(), human.hips(rig), &skeleton.bones[carrier]);
    for own in &mut solver.unknowns {
        let is_of_carrier = Some(skeleton.coordinates[own.index].joint) == bone.joint;
        own.weight = if is_of_carrier { 0.0 } else { 2.0 * REST / (own.range[1] - own.range[0]) };
    }
    let has_ball =
        bone.joint.is_some_and(|joint| skeleton.coordinates[skeleton.joints[joint.0].coordinates.start].ball.is_some());

    let mut values = at_rest(skeleton);
    let mut row = |pose: &BodyPose| {
        let spine = humans.spine.iter().zip(&pose.spine).map(|(&[_, bone], &turn)| (bone, turn, SPINE));
        let head = human.head.zip(pose.head).map(|(bone, turn)| (bone, turn, HEAD));
        let aims =
            [(human.pelvis, pose.pelvis, PELVIS), (human.chest, pose.chest, 1.0)].into_iter().chain(head).chain(spine);
        solver.aims = aims.map(|(bone, turn, weight)| (bone, Aim::Rotation(turn * from_body), weight)).collect();
        if has_ball {
            solver.place(&values);
            let first = skeleton.joints[bone.joint.map_or(0, |joint| joint.0)].coordinates.start;
            values[first..first + 3].fill(0.0);
            turn_joint(skeleton, bone, bone.parent_frame(&solver.frames), pose.pelvis * from_body, &mut values);
        }
        solver.solve(&mut values);
        shift_by(skeleton, carrier, &(hips_at(pose.hips) - solver.frames[human.pelvis] * hips), &mut values);
        values.clone()
    };
    (poses.iter().map(&mut row).collect(), solver)
}

/// Slides the `carrier`, whose parents are at rest, by a vector of the world.
pub(super) fn shift_by(skeleton: &Skeleton, carrier: usize, by: &Vec3, values: &mut [f64]) {
    for own in &skeleton.bones[carrier].axes {
        if let AxisKind::Slide { axis, driver } = &own.kind {
            values[driver.coordinate.0] += axis.dot(by);
        }
    }
}

impl TargetLimb {
    fn new(limb: &Limb, human: &Human, rig: &Rig, skeleton: &Skeleton) -> TargetLimb {
        let (axes, body) = (human.limb_axes(limb, rig), human.body_axes(rig));
        let own = TargetLimb { limb: *limb, carrier: limb.carrier(rig), axes, body, directions: Default::default() };
        TargetLimb {
            directions: own.directions_as_posed(&vec![Frame::identity(); rig.joints.len()], rig, skeleton),
            ..own
        }
    }

    /// Those of its long bones in their own rest frames, where the joints below have these `frames`. A wrist lies beside the
    /// end of the ulna, and goes round it, so a forearm points between the two.
    fn directions_as_posed(&self, frames: &[Frame], rig: &Rig, skeleton: &Skeleton) -> [Vec3; 2] {
        [(self.limb.upper, self.limb.lower), (self.limb.lower, self.limb.end)].map(|(bone, next)| {
            let Bone { start, end, .. } = skeleton.bones[bone];
            let to_next = frames[bone].inv_mul(&frames[next]) * rig.joints[next].start - start;
            let is_beside = (end - start - to_next).norm() < 0.15 * to_next.norm();
            (if is_beside { end - start + to_next } else { to_next }).try_normalize(0.0).unwrap_or(-Vec3::y())
        })
    }

    pub fn aims(&self, pose: &LimbPose) -> impl Iterator<Item = (usize, Aim, f64)> + use<> {
        self.aims_along(pose, self.directions)
    }

    /// The first two are for the long bones' `directions`.
    fn aims_along(&self, pose: &LimbPose, directions: [Vec3; 2]) -> impl Iterator<Item = (usize, Aim, f64)> + use<> {
        let (limb, [upper_axes, _, end_axes]) = (&self.limb, self.axes);
        let along = |part: usize| Aim::Direction { rest: directions[part], wanted: pose.directions[part] };
        let girdle = limb
            .girdle
            .zip(pose.girdle)
            .map(|(bone, turn)| (bone, Aim::Rotation(turn * self.body.inverse()), COLLARBONE));
        [
            (limb.upper, along(0), 1.0),
            (limb.lower, along(1), 1.0),
            (limb.upper, Aim::Direction { rest: upper_axes * Vec3::z(), wanted: pose.upper * Vec3::z() }, TWIST),
            (self.carrier, Aim::Rotation(pose.end * end_axes.inverse()), HAND_OR_FOOT),
        ]
        .into_iter()
        .chain(girdle)
    }

    /// Returns its coordinates, their values in each frame, and its worst miss with that frame.
    fn follow(
        &self,
        index: usize,
        poses: &[BodyPose],
        rows: &[Vec<f64>],
        trunk: &Solver<'_>,
        rig: &Rig,
    ) -> (Vec<usize>, Vec<Vec<f64>>, (f64, usize)) {
        let skeleton = trunk.skeleton();
        let first = self.limb.girdle.filter(|&girdle| rig.carries(girdle, self.limb.upper)).unwrap_or(self.limb.upper);
        // Joints in one place share the work of a hip or a shoulder.
        let first = rig
            .ancestry(first)
            .take_while(|&bone| {
                rig.joints[bone].start == rig.joints[first].start && rig.joints[bone].children.len() < 2
            })
            .last()
            .unwrap_or(first);
        let is_free =
            |bone: usize, id| bone >= first && !trunk.moves(id) && skeleton.coordinates[id.0].unit == Unit::Angle;
        let mut solver = Solver::new(skeleton, &[self.carrier], REST, is_free);
        let indices: Vec<usize> = solver.unknowns.iter().map(|own| own.index).collect();
        let (mut all, mut worst): (Vec<Vec<f64>>, _) = (Vec::new(), (0.0, 0));
        let mut directions = self.directions;
        for (frame, (pose, row)) in poses.iter().zip(rows).enumerate() {
            solver.aims = self.aims_along(&pose.limbs[index], directions).collect();
            let mut values = row.clone();
            indices.iter().zip(all.last().into_iter().flatten()).for_each(|(&index, &before)| values[index] = before);
            let cost = solver.solve(&mut values);
            if cost > POOR_COST && frame % RETRY_EVERY == 0 {
                let mut fresh = self.fresh_start(&pose.limbs[index], row, &mut solver);
                values = if solver.solve(&mut fresh) < 0.6 * cost { fresh } else { values };
                solver.place(&values);
            }
            let miss =
                solver.aims[..2].iter().map(|(bone, aim, _)| solver.error(*bone, aim).norm()).fold(0.0, f64::max);
            worst = if miss > worst.0 { (miss, frame) } else { worst };
            directions = self.directions_as_posed(&solver.frames, rig, skeleton);
            all.push(indices.iter().map(|&index| values[index]).collect());
        }
        (indices, all, worst)
    }

    /// The upper bone in closed form, and all else at rest.
    fn fresh_start(&self, pose: &LimbPose, row: &[f64], solver: &mut Solver<'_>) -> Vec<f64> {
        let (skeleton, mut turned, mut values) = (solver.skeleton(), row.to_vec(), row.to_vec());
        let bone = &skeleton.bones[self.limb.upper];
        solver.place(row);
        turn_joint(skeleton, bone, bone.parent_frame(&solver.frames), pose.upper * self.axes[0].inverse(), &mut turned);
        solver.unknowns.iter().for_each(|own| values[own.index] = turned[own.index].clamp(own.range[0], own.range[1]));
        values
    }

    fn warning(
        &self,
        (miss, frame): (f64, usize),
        indices: &[usize],
        rows: &[Vec<f64>],
        times: &[f64],
        motion: &str,
        skeleton: &Skeleton,
    ) -> Option<Diagnostic> {
        let at_an_end = indices.iter().map(|&index| (&skeleton.coordinates[index], rows[frame][index]));
        let clamped: Vec<String> = at_an_end
            .filter(|(own, value)| *value <= own.min || *value >= own.max)
            .map(|(own, _)| format!("`{}`", own.name))
            .collect();
        let (name, time) = (&skeleton.bones[self.limb.upper].label.name, times[frame].max(0.0));
        let cause = if clamped.is_empty() {
            "its joints cannot turn that way".to_owned()
        } else {
            format!("{} is clamped to its range", clamped.join(" and "))
        };
        let message =
            format!("at {time:.2} s of {motion}, the limb of `{name}` points {:.0}° off: {cause}", miss.to_degrees());
        (miss > WORTH_A_WARNING)
            .then(|| Diagnostic::warning(message, "to follow it more closely, widen that range in the skeleton"))
    }

    fn curl_fingers<'a>(
        &self,
        poses: impl Iterator<Item = &'a LimbPose>,
        rig: &Rig,
        skeleton: &Skeleton,
        rows: &mut [Vec<f64>],
    ) {
        let (fingers, hand) = (self.limb.fingers(rig), self.axes[2]);
        let mut joints: Vec<(usize, usize, usize)> = (0..5)
            .flat_map(|finger| fingers[finger].iter().enumerate().map(move |(place, &bone)| (bone, finger, place)))
            .collect();
        joints.sort_unstable();
        let mut frames = vec![Frame::identity(); skeleton.bones.len()];
        for (pose, row) in poses.zip(rows) {
            for &(index, finger, place) in &joints {
                let (bone, Some(turn)) = (&skeleton.bones[index], pose.fingers[finger].get(place)) else { continue };
                frames[index] =
                    turn_joint(skeleton, bone, bone.parent_frame(&frames), hand * turn * hand.inverse(), row);
            }
        }
    }
}

/// A game character's root stands on the ground below its hips. It gets the travel and the heading, and the hips the rest.
fn hand_travel_to_the_root(poses: &[BodyPose], human: &Human, skeleton: &Skeleton, step: f64, rows: &mut [Vec<f64>]) {
    let carrier = carrier(human, skeleton);
    let Some(root) = skeleton.ancestry(BoneId(carrier)).last().filter(|root| root.0 != carrier) else { return };
    let (root, hips) = (&skeleton.bones[root.0], &skeleton.bones[carrier]);
    let mut heading = 0.0;
    let mut next_heading = |pose: &BodyPose| {
        let left = pose.pelvis * Vec3::x();
        heading = if left.xz().norm() > 0.3 { angle_near((-left.z).atan2(left.x), heading) } else { heading };
        Vec3::y() * heading
    };
    let mut headings: Vec<Vec3> = poses.iter().map(&mut next_heading).collect();
    smooth(&mut headings, (0.1 / step) as usize);
    let first = skeleton.joints[hips.joint.map_or(0, |joint| joint.0)].coordinates.start;
    for (row, heading) in rows.iter_mut().zip(headings) {
        let wanted = hips.place(Frame::identity(), row, None);
        let travel = (wanted * hips.start - hips.start).component_mul(&Vec3::new(1.0, 0.0, 1.0));
        let on_the_ground = frame_at(root, root.start.coords + travel, Rotation::new(Vec3::y() * (heading.y % TAU)));
        let parent = set_joint(skeleton, root, Frame::identity(), &on_the_ground, row);
        row[first..first + 3].fill(0.0);
        set_joint(skeleton, hips, parent, &wanted, row);
    }
}
