//! A human motion, told without its rig: how each part is turned from the neutral pose, and where the limbs point.

use rayon::prelude::*;

use super::SourceMotion;
use super::matching::Humans;
use crate::character::human::{Limb, Rig, hanging};
use crate::geometry::{Frame, NO_LENGTH, Point, Rotation, Vec3, quantile, turn_between};

/// Radians. A foot that seems to stand more askew than this is really standing so.
const MOST_LEVELLING: f64 = 0.5;

pub(super) struct BodyPose {
    pub hips: Point,
    pub pelvis: Rotation,
    pub chest: Rotation,
    pub head: Option<Rotation>,
    /// For each pair of the matching's spine.
    pub spine: Vec<Rotation>,
    /// The legs, and then any arms.
    pub limbs: Vec<LimbPose>,
}

pub(super) struct LimbPose {
    pub girdle: Option<Rotation>,
    pub upper: Rotation,
    /// Those of its two long bones.
    pub directions: [Vec3; 2],
    pub end: Rotation,
    /// The ankle and the ball of a foot.
    pub points: [Point; 2],
    /// Each joint of each finger. They are turned from rest, in the hand's own axes.
    pub fingers: [Vec<Rotation>; 5],
}

/// What reading a limb needs to know.
struct LimbReader<'a> {
    limb: &'a Limb,
    axes: [Rotation; 3],
    carrier: usize,
    ball: Point,
    fingers: [Vec<usize>; 5],
}

/// Where the toes start, or else where the foot ends, at rest.
pub(super) fn ball_of(leg: &Limb, rig: &Rig) -> Point {
    leg.toes.map_or_else(|| rig.far_end(leg.end), |toes| rig.joints[toes].start)
}

/// All of it is turned by `heading`.
pub(super) fn read(source: &SourceMotion<'_>, humans: &Humans, times: &[f64], heading: Rotation) -> Vec<BodyPose> {
    let (rig, human) = (&source.rig, &humans.source);
    let body = human.body_axes(rig);
    let reader = |limb| LimbReader {
        limb,
        axes: human.limb_axes(limb, rig),
        carrier: limb.carrier(rig),
        ball: ball_of(limb, rig),
        fingers: limb.fingers(rig),
    };
    let readers: Vec<LimbReader<'_>> = human.limbs().map(reader).collect();
    let pose = |&time: &f64| {
        let frames: Vec<Frame> = (source.frames_at)(time).into_iter().map(|frame| heading * frame).collect();
        let turn = |joint: usize| frames[joint].rotation * body;
        let [left, right] = human.legs.map(|leg| frames[leg.upper] * rig.joints[leg.upper].start);
        BodyPose {
            hips: nalgebra::center(&left, &right),
            pelvis: turn(human.pelvis),
            chest: turn(human.chest),
            head: human.head.map(turn),
            spine: humans.spine.iter().map(|&[joint, _]| turn(joint)).collect(),
            limbs: readers.iter().map(|reader| reader.pose(&frames, rig, body)).collect(),
        }
    };
    let mut poses: Vec<BodyPose> = times.par_iter().map(pose).collect();
    for (index, reader) in readers.iter().enumerate() {
        twist_into_the_bend(&mut poses, index, reader.limb);
        if reader.limb.is_leg {
            level_foot(&mut poses, index, human.leg_length(rig));
        }
    }
    poses
}

impl LimbReader<'_> {
    fn pose(&self, frames: &[Frame], rig: &Rig, body: Rotation) -> LimbPose {
        let LimbReader { limb, axes: [upper_axes, _, end_axes], .. } = self;
        let [upper, lower, end] =
            [limb.upper, limb.lower, limb.end].map(|joint| frames[joint] * rig.joints[joint].start);
        let end_turn = frames[self.carrier].rotation * end_axes;
        let in_hand = |joint: &usize| end_turn.inverse() * frames[*joint].rotation * end_axes;
        LimbPose {
            girdle: limb.girdle.map(|joint| frames[joint].rotation * body),
            upper: frames[limb.upper].rotation * upper_axes,
            directions: [lower - upper, end - lower].map(|bone| bone.try_normalize(NO_LENGTH).unwrap_or(-Vec3::y())),
            end: end_turn,
            points: [end, frames[self.carrier] * self.ball],
            fingers: self.fingers.each_ref().map(|joints| joints.iter().map(in_hand).collect()),
        }
    }
}

/// A straight limb at rest does not show which way it bends, and its motion does.
fn twist_into_the_bend(poses: &mut [BodyPose], index: usize, limb: &Limb) {
    let fronts = poses.iter().map(|pose| {
        let LimbPose { upper, directions, .. } = &pose.limbs[index];
        let front = upper.inverse() * limb.front_by_bend(&directions[0], &directions[1]);
        front * front.norm_squared()
    });
    // A limb that hardly bends keeps the front that its rest pose suggests.
    let front = fronts.sum::<Vec3>() / poses.len() as f64 + Vec3::z() * 0.002;
    let twist = hanging(&-Vec3::y(), &front);
    poses.iter_mut().for_each(|pose| pose.limbs[index].upper *= twist);
}

/// Many captured skeletons have a foot that is tipped at rest. It lies flat when both of its points are at their lowest.
fn level_foot(poses: &mut [BodyPose], index: usize, leg_length: f64) {
    let heights = |pose: &BodyPose| pose.limbs[index].points.map(|point| point.y);
    let lowest = [0, 1].map(|point| quantile(poses.iter().map(|pose| heights(pose)[point]), 0.15));
    let is_down = |pose: &&BodyPose| (0..2).all(|point| heights(pose)[point] < lowest[point] + 0.015 * leg_length);
    let up: Vec3 = poses.iter().filter(is_down).map(|pose| pose.limbs[index].end.inverse() * Vec3::y()).sum();
    let levelling = turn_between(&Vec3::y(), &up);
    if up.norm() > 0.05 * poses.len() as f64 && levelling.angle() < MOST_LEVELLING {
        poses.iter_mut().for_each(|pose| pose.limbs[index].end *= levelling);
    }
}
