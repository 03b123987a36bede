//! Copies a motion joint by joint.

use super::joint::{frame_at, set_joint};
use super::matching::same_names;
use super::{Retargeted, SourceMotion, at_rest, check_size};
use crate::character::human::{Human, Rig};
use crate::diagnostic::{Diagnostic, Error};
use crate::geometry::{Frame, NO_LENGTH, Point, Rotation, Vec3, bounds, turn_between};
use crate::kinematics::{Bone, BoneId, Skeleton, Unit};

/// Of the rig's size. Two rigs whose joints lie this near at rest are one rig, and a copy must be this good.
const SAME_PLACE: f64 = 1e-3;
/// With a copy that is worse, a human is retargeted instead.
const POOR_COPY: f64 = 0.02;
/// Radians, or parts of the size, by which a straight line between two rows may miss the pose halfway.
const SAG: f64 = 6e-5;
const MAX_HALVINGS: u32 = 5;
/// Seconds. Rows that are nearer lie on either side of a step.
const SHORTEST_STEP: f64 = 1e-3;

struct Copier<'a> {
    source: &'a SourceMotion<'a>,
    skeleton: &'a Skeleton,
    /// For each bone, its joint of the source.
    joints: &'a [Option<usize>],
    /// From the source's positions to the skeleton's.
    scale: f64,
    shift: Vec3,
    size: f64,
    /// The farthest that a bone has been from its place, and that bone.
    worst: (f64, usize),
}

fn size(points: &[Vec3]) -> f64 {
    let [low, high] = bounds(points);
    (high - low).amax()
}

fn scale_between(from: &[Vec3], to: &[Vec3]) -> f64 {
    if size(from) > NO_LENGTH { size(to) / size(from) } else { 1.0 }
}

/// The rest positions of the matched joints: the source's, and the target's.
fn matched_starts(joints: &[Option<usize>], source: &Rig, target: &Rig) -> (Vec<Vec3>, Vec<Vec3>) {
    let pairs = joints.iter().zip(&target.joints).filter_map(|(&joint, bone)| Some((&source.joints[joint?], bone)));
    pairs.map(|(joint, bone)| (joint.start.coords, bone.start.coords)).unzip()
}

/// `None` unless the skeleton was made from the source's rig, at whatever scale.
pub(super) fn own_clip(
    source: &SourceMotion<'_>,
    target: &Rig,
    skeleton: &Skeleton,
) -> Option<Result<Retargeted, Error>> {
    let joints = same_names(&source.rig, target)?;
    let (from, to) = matched_starts(&joints, &source.rig, target);
    let scale = scale_between(&from, &to);
    let shift = to[0] - from[0] * scale;
    let size = size(&to).max(skeleton.bones[0].length()).max(NO_LENGTH);
    if from.iter().zip(&to).any(|(from, to)| (from * scale + shift - to).norm() > SAME_PLACE * size) {
        return None;
    }

    let root = *joints.iter().flatten().next()?;
    let shift = if holds_whole_positions(source, root, scale, &to[0]) { Vec3::zeros() } else { shift };
    let mut copier = Copier { source, skeleton, joints: &joints, scale, shift, size, worst: (0.0, 0) };
    let (mut times, mut rows) = (vec![0.0], vec![copier.row(0.0, &at_rest(skeleton))]);
    for &time in &source.key_times[1..] {
        let row = copier.row(time, &rows[rows.len() - 1]);
        copier.add_up_to(time, row, MAX_HALVINGS, &mut times, &mut rows);
        if let Err(too_long) = check_size(rows.len(), source, skeleton) {
            return Some(Err(too_long));
        }
    }
    let (miss, bone) = copier.worst;
    if miss > POOR_COPY * size && Human::find(target).is_some() {
        return None;
    }
    let message = format!("in {}, `{}` is up to {miss:.3} m from its place", source.name, target.joints[bone].name);
    let warning = Diagnostic::warning(
        message,
        "give it or a bone above it a freer joint or a wider range, or import the character again",
    );
    let warnings = Vec::from_iter((miss > SAME_PLACE * size).then_some(warning));
    Some(Ok(Retargeted { times, rows, matching: Vec::new(), warnings }))
}

/// A BVH file's root often rests at the origin, with its whole position in each frame. The motion then starts nearer to
/// the root's `place` in the skeleton than to the origin, and a shift to that place would count it twice.
fn holds_whole_positions(source: &SourceMotion<'_>, root: usize, scale: f64, place: &Vec3) -> bool {
    let rest = source.rig.joints[root].start;
    let start = ((source.frames_at)(0.0)[root] * rest).coords * scale;
    rest.coords == Vec3::zeros() && (start - place).norm() < start.norm()
}

impl Copier<'_> {
    fn row(&mut self, time: f64, before: &[f64]) -> Vec<f64> {
        let (source, mut values) = ((self.source.frames_at)(time), before.to_vec());
        let mut frames = Vec::with_capacity(self.joints.len());
        for (bone, joint) in self.skeleton.bones.iter().zip(self.joints) {
            let parent = bone.parent_frame(&frames);
            frames.push(match *joint {
                Some(joint) => {
                    let wanted = frame_at(bone, self.start_of(joint, &source), source[joint].rotation);
                    set_joint(self.skeleton, bone, parent, &wanted, &mut values)
                }
                None => bone.place(parent, &values, None),
            });
        }
        self.measure_misses(&source, &values);
        values
    }

    /// Where the `source`'s frames put a joint, in the skeleton's world.
    fn start_of(&self, joint: usize, source: &[Frame]) -> Vec3 {
        (source[joint] * self.source.rig.joints[joint].start).coords * self.scale + self.shift
    }

    /// It needs the whole row, since a later bone's coordinate may move an earlier bone, as a shoulder's does its scapula.
    fn measure_misses(&mut self, source: &[Frame], values: &[f64]) {
        let mut frames = Vec::with_capacity(self.joints.len());
        for (index, (bone, joint)) in self.skeleton.bones.iter().zip(self.joints).enumerate() {
            let frame = bone.place(bone.parent_frame(&frames), values, None);
            frames.push(frame);
            let miss = joint.map_or(0.0, |joint| ((frame * bone.start).coords - self.start_of(joint, source)).norm());
            if miss > self.worst.0 {
                self.worst = (miss, index);
            }
        }
    }

    /// Adds `row`, after any rows that are needed since the last one.
    fn add_up_to(&mut self, time: f64, row: Vec<f64>, halvings: u32, times: &mut Vec<f64>, rows: &mut Vec<Vec<f64>>) {
        let (before, last) = (times[times.len() - 1], &rows[rows.len() - 1]);
        if halvings > 0 && time - before > SHORTEST_STEP && self.may_sag(last, &row, time - before) {
            let middle = self.row(0.5 * (before + time), last);
            let line: Vec<f64> = last.iter().zip(&row).map(|(from, to)| 0.5 * (from + to)).collect();
            // A cubic can cross the line in its middle, so a long step is split whatever that shows.
            let is_long = time - before > 0.1 && last != &row;
            if is_long || self.distance(&middle, &line) > SAG {
                self.add_up_to(0.5 * (before + time), middle, halvings - 1, times, rows);
                return self.add_up_to(time, row, halvings - 1, times, rows);
            }
        }
        times.push(time);
        rows.push(row);
    }

    /// Motion capture has so many frames that most of them need no second look.
    fn may_sag(&self, from: &[f64], to: &[f64], seconds: f64) -> bool {
        seconds > 0.02 || self.distance(from, to) > 0.03
    }

    fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let units = self.skeleton.coordinates.iter().map(|own| if own.unit == Unit::Length { self.size } else { 1.0 });
        a.iter().zip(b).zip(units).map(|((a, b), unit)| (a - b).abs() / unit).fold(0.0, f64::max)
    }
}

/// For rigs of other proportions or in another rest pose: each bone points as its joint's does, and only the root travels.
pub(super) fn by_directions(
    source: &SourceMotion<'_>,
    joints: &[Option<usize>],
    target: &Rig,
    skeleton: &Skeleton,
) -> (Vec<f64>, Vec<Vec<f64>>) {
    let (from, to) = matched_starts(joints, &source.rig, target);
    let scale = scale_between(&from, &to);
    let direction = |rig: &Rig, joint: usize| {
        let own = &rig.joints[joint];
        own.children.first().map(|&child| rig.joints[child].start).or(own.tip).map(|end| end - own.start)
    };
    let mut alignments: Vec<Rotation> = Vec::new();
    for (index, bone) in skeleton.bones.iter().enumerate() {
        let is_in_a_chain = target.joints[index].children.len() <= 1 && !skeleton.places_figure(BoneId(index));
        let both = joints[index]
            .filter(|_| is_in_a_chain)
            .and_then(|joint| direction(target, index).zip(direction(&source.rig, joint)));
        let inherited = bone.parent.map_or_else(Rotation::identity, |parent| alignments[parent.0]);
        alignments.push(both.map_or(inherited, |(own, wanted)| turn_between(&(inherited * own), &wanted) * inherited));
    }

    // What the travel of each bone that places the figure is added to.
    let home = |(index, bone): (usize, &Bone)| {
        let root = joints[index].filter(|_| skeleton.places_figure(BoneId(index)));
        let is_whole = root.is_some_and(|root| holds_whole_positions(source, root, scale, &bone.start.coords));
        if is_whole { Point::origin() } else { bone.start }
    };
    let homes: Vec<Point> = skeleton.bones.iter().enumerate().map(home).collect();

    let mut values = at_rest(skeleton);
    let mut row = |time: f64| {
        let (source_frames, mut frames) = ((source.frames_at)(time), Vec::new());
        for (index, bone) in skeleton.bones.iter().enumerate() {
            let parent = bone.parent_frame(&frames);
            frames.push(match joints[index] {
                Some(joint) => {
                    let (frame, rest) = (source_frames[joint], source.rig.joints[joint].start);
                    let start = if skeleton.places_figure(BoneId(index)) {
                        homes[index] + (frame * rest - rest) * scale
                    } else {
                        parent * bone.start
                    };
                    let wanted: Frame = frame_at(bone, start.coords, frame.rotation * alignments[index]);
                    set_joint(skeleton, bone, parent, &wanted, &mut values)
                }
                None => bone.place(parent, &values, None),
            });
        }
        values.clone()
    };
    (source.even_times.clone(), source.even_times.iter().map(|&time| row(time)).collect())
}
