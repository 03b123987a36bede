//! Poses one human as another: the trunk first, and then each limb by its directions.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::body::{self, BodyPose};
use super::joint::{frame_at, set_joint, turn_joint};
use super::limb::TargetLimb;
use super::matching::Humans;
use super::series::smooth;
use super::solver::{Aim, Solver};
use super::{SourceMotion, at_rest, feet};
use crate::character::human::{Human, Rig};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Point, Rotation, Vec3, angle_near};
use crate::kinematics::{AxisKind, BoneId, FreeRoot, Skeleton, Unit};

// The aims' weights, against 1 for the direction of a long bone.
const PELVIS: f64 = 3.0;
const HEAD: f64 = 0.4;
const SPINE: f64 = 0.15;
/// The pull of each coordinate towards its rest.
pub(super) const REST: f64 = 0.01;

/// Seconds of a loop that are solved before and after it, so that it closes.
const LOOP_MARGIN: f64 = 1.0;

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
    for (limb, solved) in limbs.iter().zip(solved) {
        solved.write_into(&mut rows);
        warnings.extend(limb.warning(&solved, &times, source.name, skeleton));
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
