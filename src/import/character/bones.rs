//! A bone for each joint of a character, with no muscles yet.

use super::flesh::{radius, vertices_by_joint};
use super::survey::Survey;
use super::{joints, name, placeless, triple};
use crate::character::Character;
use crate::character::human::Rig;
use crate::geometry::{NO_LENGTH, Vec3};
use crate::spec::OneOr;
use crate::spec::skeleton::{Bone, BoneShape};
use crate::spec::text::significant;

/// kg/m³.
const FLESH: f64 = 1000.0;
/// Of the character's size: a shorter bone is only a place.
const SHORTEST: f64 = 1e-4;

pub(super) fn of_joints(character: &Character, rig: &Rig, survey: &Survey) -> Vec<Bone> {
    let (vertices, counts) = (vertices_by_joint(character), descendant_counts(rig));
    let bone = |(index, joint): (usize, &crate::character::Joint)| {
        let (start, end) = (joint.bind.origin, end_of(index, rig, &counts, &vertices[index]));
        let length = (end - start).norm();
        let mut bone = Bone {
            name: name(&joint.name),
            parent: joint.parent.map(|parent| name(&character.joints[parent].name)),
            start: Some(triple(&start)),
            end: triple(&end),
            joint: Some(if joint.parent.is_none() { joints::free() } else { joints::open(&survey.joints[index]) }),
            ..Bone::default()
        };
        if joint.is_helper || length <= (SHORTEST * survey.size).max(1e3 * NO_LENGTH) {
            (bone.shape, bone.mass) = (BoneShape::None, Some(placeless(0.0)));
        } else if let Some(radius) = radius(vertices[index].iter(), &[start, end]) {
            bone.size = Some(placeless(OneOr([significant((0.55 * radius).min(0.3 * length), 3); 2])));
            bone.mass =
                Some(placeless(significant(FLESH * std::f64::consts::PI * radius * radius * length, 3).min(1e9)));
        }
        bone
    };
    character.joints.iter().enumerate().map(bone).collect()
}

pub(super) fn descendant_counts(rig: &Rig) -> Vec<usize> {
    let mut counts = vec![0; rig.joints.len()];
    for (index, joint) in rig.joints.iter().enumerate().rev() {
        joint.parent.into_iter().for_each(|parent| counts[parent] += counts[index] + 1);
    }
    counts
}

/// At the child that carries most. A last bone runs on from its parent for as far as its skin does.
fn end_of(index: usize, rig: &Rig, counts: &[usize], vertices: &[Vec3]) -> Vec3 {
    let joint = &rig.joints[index];
    let onward = joint.parent.and_then(|parent| (joint.start - rig.joints[parent].start).try_normalize(NO_LENGTH));
    // Of a neck and two arms, the neck goes straight on.
    let merit = |&child: &usize| {
        let straightness = (rig.joints[child].start - joint.start)
            .try_normalize(NO_LENGTH)
            .zip(onward)
            .map_or(0.0, |(own, onward)| own.dot(&onward));
        let has_twin = joint.children.iter().any(|&other| other != child && counts[other] == counts[child]);
        if has_twin { straightness - 2.0 } else { counts[child] as f64 }
    };
    if let Some(child) = joint.children.iter().max_by(|a, b| merit(a).total_cmp(&merit(b))) {
        return rig.joints[*child].start.coords;
    }
    let mean = vertices.iter().map(|vertex| vertex - joint.start.coords).sum::<Vec3>() / vertices.len().max(1) as f64;
    let along = mean.try_normalize(NO_LENGTH).or(onward).unwrap_or_default();
    let reach = vertices.iter().map(|vertex| (vertex - joint.start.coords).dot(&along)).fold(0.0, f64::max);
    joint.tip.map_or(joint.start.coords + along * 0.9 * reach, |tip| tip.coords)
}

/// The camera follows the first root, which should not be a control for inverse kinematics.
pub(super) fn put_the_body_first(bones: &mut [Bone], rig: &Rig) {
    let counts = descendant_counts(rig);
    let largest = (0..counts.len()).rev().max_by_key(|&index| counts[index]).unwrap_or(0);
    bones[..=largest].rotate_right(1);
}
