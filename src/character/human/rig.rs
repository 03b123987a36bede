//! A tree of named joints, whether a character's or a skeleton's.

use super::words::Words;
use crate::character::Character;
use crate::geometry::{Frame, Point};
use crate::kinematics::Skeleton;

/// In its rest pose, with parents first. The indices are those of the character's joints or of the skeleton's bones.
#[derive(Clone, Debug)]
pub(crate) struct Rig {
    pub joints: Vec<RigJoint>,
}

#[derive(Clone, Debug)]
pub(crate) struct RigJoint {
    pub name: String,
    pub words: Words,
    pub parent: Option<usize>,
    /// Those that lead to any skin, the one that reaches farthest first.
    pub children: Vec<usize>,
    pub start: Point,
    /// Where its bone ends, if that is known.
    pub tip: Option<Point>,
    /// Metres along the joints from its start to the farthest tip below it.
    pub reach: f64,
}

/// What a character or a skeleton says of a joint.
struct Listed<'a> {
    name: &'a str,
    parent: Option<usize>,
    start: Point,
    tip: Option<Point>,
    is_helper: bool,
}

impl Rig {
    pub fn of_character(character: &Character) -> Rig {
        let joints = character.joints.iter().map(|joint| Listed {
            name: &joint.name,
            parent: joint.parent,
            start: joint.start(),
            tip: joint.tip(),
            is_helper: joint.is_helper,
        });
        Rig::new(joints.collect())
    }

    pub fn of_skeleton(skeleton: &Skeleton) -> Rig {
        let bones = skeleton.bones.iter().enumerate().map(|(index, bone)| {
            let parent = bone.parent.map(|parent| parent.0);
            let is_only_child = parent
                .is_some_and(|parent| parent + 1 == index && skeleton.bones[parent].subtree_end == bone.subtree_end);
            // A bone with no coordinate of its own only goes along, unless it leads to one that has.
            let is_fixed = bone.joint.is_none_or(|joint| skeleton.joints[joint.0].coordinates.is_empty());
            let is_helper = is_fixed && !is_only_child;
            Listed { name: &bone.label.name, parent, start: bone.start, tip: Some(bone.end), is_helper }
        });
        Rig::new(bones.collect())
    }

    fn new(all: Vec<Listed<'_>>) -> Rig {
        let words = Words::of_all(all.iter().map(|joint| joint.name));
        let joint = |(&Listed { name, parent, start, tip, .. }, words): (&Listed<'_>, Words)| {
            let reach = tip.map_or(0.0, |tip| (tip - start).norm());
            RigJoint { name: name.to_owned(), words, parent, children: Vec::new(), start, tip, reach }
        };
        let mut joints: Vec<RigJoint> = all.iter().zip(words).map(joint).collect();
        let mut child_counts = vec![0; joints.len()];
        joints.iter().filter_map(|joint| joint.parent).for_each(|parent| child_counts[parent] += 1);
        for index in (0..joints.len()).rev() {
            let reach_through =
                |child: &usize| (joints[*child].start - joints[index].start).norm() + joints[*child].reach;
            let mut children = joints[index].children.clone();
            children.sort_by(|a, b| reach_through(b).total_cmp(&reach_through(a)).then(a.cmp(b)));
            let reach = children.first().map_or(joints[index].reach, reach_through);
            (joints[index].reach, joints[index].children) = (reach, children);
            // A lone helper at the end of a chain marks its tip.
            let leads_on = !all[index].is_helper || !joints[index].children.is_empty();
            let marks_tip = |parent: &usize| child_counts[*parent] == 1 && !all[*parent].is_helper;
            if let Some(parent) = joints[index].parent.filter(|parent| leads_on || marks_tip(parent)) {
                joints[parent].children.push(index);
            }
        }
        Rig { joints }
    }

    /// With each joint moved by its frame.
    pub fn posed(&self, frames: &[Frame]) -> Rig {
        let mut posed = self.clone();
        for (joint, frame) in posed.joints.iter_mut().zip(frames) {
            (joint.start, joint.tip) = (frame * joint.start, joint.tip.map(|tip| frame * tip));
        }
        posed
    }

    /// The joint, its parent, and so on.
    pub fn ancestry(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    pub fn carries(&self, joint: usize, other: usize) -> bool {
        self.ancestry(other).any(|own| own == joint)
    }

    /// The joint, its child that reaches farthest, and so on.
    pub fn chain(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].children.first().copied())
    }

    /// The last joint that carries both.
    pub fn fork(&self, a: usize, b: usize) -> Option<usize> {
        self.ancestry(a).find(|&joint| self.carries(joint, b))
    }

    /// From the first joint after `from` down to `to`. With no `from` above it, they start at its root.
    pub fn between(&self, from: Option<usize>, to: usize) -> Vec<usize> {
        let mut joints: Vec<usize> =
            self.ancestry(to).take_while(|&joint| from.is_none_or(|from| !self.carries(joint, from))).collect();
        joints.reverse();
        joints
    }

    /// Where its chain ends.
    pub fn far_end(&self, joint: usize) -> Point {
        let last = &self.joints[self.chain(joint).last().unwrap_or(joint)];
        last.tip.unwrap_or(last.start)
    }
}
