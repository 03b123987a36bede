//! Points one limb of a human skeleton as a motion's limb points, and curls its fingers.

use super::body::{BodyPose, LimbPose};
use super::human::REST;
use super::joint::turn_joint;
use super::solver::{Aim, Solver};
use crate::character::human::{Human, Limb, Rig};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Rotation, Vec3};
use crate::kinematics::{Bone, Skeleton, Unit};

// The aims' weights, against 1 for the direction of a long bone.
/// It decides the twist of a straight limb. A bent one takes that from its plane.
const TWIST: f64 = 0.15;
const COLLARBONE: f64 = 0.15;
const HAND_OR_FOOT: f64 = 0.12;

/// A cost above this may be a local minimum against a range's end, so every few frames it gets a fresh start.
const POOR_COST: f64 = 0.005;
const RETRY_EVERY: usize = 4;
/// Radians. A limb that misses by more gets a warning.
const WORTH_A_WARNING: f64 = 0.17;

/// The skeleton's side of one limb.
pub(super) struct TargetLimb {
    pub limb: Limb,
    pub carrier: usize,
    axes: [Rotation; 3],
    body: Rotation,
    /// Of its two long bones, at rest.
    directions: [Vec3; 2],
}

/// A limb's coordinates through a motion.
pub(super) struct LimbMotion {
    /// Among the skeleton's coordinates.
    indices: Vec<usize>,
    /// Their values in each frame.
    values: Vec<Vec<f64>>,
    /// The most radians by which a long bone points off, and in which frame.
    worst: (f64, usize),
}

impl LimbMotion {
    pub fn write_into(&self, rows: &mut [Vec<f64>]) {
        for (row, values) in rows.iter_mut().zip(&self.values) {
            self.indices.iter().zip(values).for_each(|(&index, &value)| row[index] = value);
        }
    }
}

impl TargetLimb {
    pub fn new(limb: &Limb, human: &Human, rig: &Rig, skeleton: &Skeleton) -> TargetLimb {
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

    /// `index` is its place among each pose's limbs, and `rows` have the trunk posed.
    pub fn follow(
        &self,
        index: usize,
        poses: &[BodyPose],
        rows: &[Vec<f64>],
        trunk: &Solver<'_>,
        rig: &Rig,
    ) -> LimbMotion {
        let skeleton = trunk.skeleton();
        let first = self.first_bone(rig);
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
        LimbMotion { indices, values: all, worst }
    }

    /// The collarbone or the upper bone, or one above it that starts in the same place. Such joints share the work of a
    /// hip or a shoulder.
    fn first_bone(&self, rig: &Rig) -> usize {
        let first = self.limb.girdle.filter(|&girdle| rig.carries(girdle, self.limb.upper)).unwrap_or(self.limb.upper);
        let shares_its_place =
            |&bone: &usize| rig.joints[bone].start == rig.joints[first].start && rig.joints[bone].children.len() < 2;
        rig.ancestry(first).take_while(shares_its_place).last().unwrap_or(first)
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

    pub fn warning(&self, solved: &LimbMotion, times: &[f64], motion: &str, skeleton: &Skeleton) -> Option<Diagnostic> {
        let (miss, frame) = solved.worst;
        let coordinates = solved.indices.iter().map(|&index| &skeleton.coordinates[index]);
        let clamped: Vec<String> = coordinates
            .zip(solved.values[frame].iter().copied())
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

    pub fn curl_fingers<'a>(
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
