//! Decides which joint of a motion plays which bone of a skeleton.

use std::collections::HashMap;

use super::SourceMotion;
use super::map::Pair;
use crate::character::human::{Human, Rig, Roles, without_prefix};
use crate::diagnostic::{Diagnostic, Error};
use crate::spec::text::quoted;

/// The part of a motion's joints that must have a bone of their name, for the names to decide.
const MOST_NAMES: f64 = 0.8;
const MAX_LINES: usize = 120;

pub(super) enum Matching {
    Humans(Box<Humans>),
    /// For each bone, its joint.
    Joints(Vec<Option<usize>>),
}

pub(super) struct Humans {
    pub source: Human,
    pub target: Human,
    /// A joint and its bone, for each bone of the spine and the neck between those with a part of their own.
    pub spine: Vec<[usize; 2]>,
    /// The same, for those with such a part.
    parts: Vec<[usize; 2]>,
}

/// For each bone, the joint of its name, whatever their prefixes. `None` if few joints have such a bone.
pub(super) fn same_names(source: &Rig, target: &Rig) -> Option<Vec<Option<usize>>> {
    let joints = by_name(source, target);
    let count = joints.iter().flatten().count();
    (count > 0 && count as f64 >= MOST_NAMES * source.joints.len().min(target.joints.len()) as f64).then_some(joints)
}

fn by_name(source: &Rig, target: &Rig) -> Vec<Option<usize>> {
    let plain = |name: &str| without_prefix(name).to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let exact: HashMap<&str, usize> = source.joints.iter().map(|joint| joint.name.as_str()).zip(0..).collect();
    let loose: HashMap<String, usize> = source.joints.iter().map(|joint| plain(&joint.name)).zip(0..).collect();
    let mut joints: Vec<Option<usize>> =
        target.joints.iter().map(|bone| exact.get(bone.name.as_str()).copied()).collect();
    for (index, bone) in target.joints.iter().enumerate() {
        joints[index] =
            joints[index].or(loose.get(&plain(&bone.name)).copied().filter(|&joint| !joints.contains(&Some(joint))));
    }
    joints
}

impl Matching {
    pub fn new(
        motion: &SourceMotion<'_>,
        target: &Rig,
        map: Option<&[Pair]>,
        skeleton_file: &str,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Matching, Error> {
        let (source, lines) = (&motion.rig, map.unwrap_or_default());
        let [mut from, mut to] = [source, target].map(|rig| match Human::new(&Human::roles(rig)) {
            Some(_) if Human::find(rig).is_none() => Roles::default(),
            _ => Human::roles(rig),
        });
        apply_map(lines, &mut from, &mut to);
        let parts: Vec<[usize; 2]> =
            from.all().zip(to.all()).filter_map(|(joint, bone)| Some([joint?, bone?])).collect();
        if let Some((from, to)) = Human::new(&from).zip(Human::new(&to)) {
            let humans = Humans { spine: spine(&from, &to, source, target, lines), source: from, target: to, parts };
            warnings.extend(humans.doubts(lines, motion, target));
            return Ok(Matching::Humans(Box::new(humans)));
        }

        let mut joints = by_name(source, target);
        for &(joint, bone) in lines {
            joints.iter_mut().filter(|own| **own == Some(joint)).for_each(|own| *own = None);
            bone.into_iter().for_each(|bone| joints[bone] = Some(joint));
        }
        if same_names(source, target).is_some() || (map.is_some() && joints.iter().any(Option::is_some)) {
            return Ok(Matching::Joints(joints));
        }
        parts.iter().for_each(|&[joint, bone]| joints[bone] = Some(joint));
        Err(unmatched(motion, target, &joints, skeleton_file))
    }

    /// Each joint's name, with its bone's, in the order of the bones.
    pub fn names(&self, source: &Rig, target: &Rig) -> Vec<[String; 2]> {
        let mut pairs: Vec<[usize; 2]> = match self {
            Matching::Humans(humans) => [&humans.parts[..], &humans.spine].concat(),
            Matching::Joints(joints) => {
                joints.iter().enumerate().filter_map(|(bone, &joint)| Some([joint?, bone])).collect()
            }
        };
        pairs.sort_by_key(|&[_, bone]| bone);
        pairs.dedup_by_key(|&mut [_, bone]| bone);
        pairs
            .into_iter()
            .map(|[joint, bone]| [source.joints[joint].name.clone(), target.joints[bone].name.clone()])
            .collect()
    }
}

/// A joint takes the part of the bone that it is mapped to. If the skeleton is not known as a human, the bone takes the
/// joint's part instead.
fn apply_map(lines: &[Pair], from: &mut Roles, to: &mut Roles) {
    let is_target_known = Human::new(to).is_some();
    for (joint, _) in lines.iter().filter(|_| is_target_known) {
        from.all_mut().filter(|own| **own == Some(*joint)).for_each(|own| *own = None);
    }
    for &(joint, bone) in lines {
        for (source, target) in from.all_mut().zip(to.all_mut()) {
            if is_target_known && bone.is_some() && *target == bone {
                *source = Some(joint);
            } else if !is_target_known && *source == Some(joint) {
                *target = bone;
            }
        }
    }
}

/// Each bone between the pelvis and the chest, and between that and the head, goes with the joint that is as far along.
fn spine(from: &Human, to: &Human, source: &Rig, target: &Rig, lines: &[Pair]) -> Vec<[usize; 2]> {
    let stretches = |human: &Human, rig: &Rig| {
        [(human.pelvis, Some(human.chest)), (human.chest, human.head)].map(|(base, top)| {
            let mut joints = top.map_or_else(Vec::new, |top| rig.between(Some(base), top));
            joints.pop();
            joints
        })
    };
    let mut pairs = Vec::new();
    for (joints, bones) in stretches(from, source).into_iter().zip(stretches(to, target)) {
        for (index, &bone) in bones.iter().enumerate() {
            let mapped = lines.iter().find(|(_, own)| *own == Some(bone)).map(|&(joint, _)| joint);
            let joint = mapped.or(joints.get((2 * index + 1) * joints.len() / (2 * bones.len())).copied());
            pairs.extend(joint.map(|joint| [joint, bone]));
        }
    }
    pairs
}

impl Humans {
    fn doubts(&self, lines: &[Pair], motion: &SourceMotion<'_>, target: &Rig) -> Vec<Diagnostic> {
        let is_used = |bone: usize| self.parts.iter().chain(&self.spine).any(|&[_, own]| own == bone);
        let unused = lines.iter().filter_map(|&(_, bone)| bone.filter(|&bone| !is_used(bone)));
        let mut doubts: Vec<Diagnostic> = unused
            .map(|bone| {
                let message = format!(
                    "the map's line for `{}` has no effect: that bone goes with its neighbours",
                    target.joints[bone].name
                );
                Diagnostic::warning(message, "`sinew check` lists the bones that take a joint")
            })
            .collect();
        if self.source.arms.is_none() && self.target.arms.is_some() {
            let message = format!("no pair of arms is found in {}, so the arms stay at rest", motion.name);
            doubts
                .push(Diagnostic::warning(message, "if it has arms, name each upper arm, forearm and hand with --map"));
        }
        doubts
    }
}

/// Lists what did match, as a map to fill in.
fn unmatched(motion: &SourceMotion<'_>, target: &Rig, joints: &[Option<usize>], skeleton_file: &str) -> Error {
    let line = |(joint, name): (usize, &str)| {
        let bone =
            joints.iter().position(|own| *own == Some(joint)).map_or("", |bone| target.joints[bone].name.as_str());
        let is_bare = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        format!("{} = {}", if is_bare { name.to_owned() } else { quoted(name) }, quoted(bone))
    };
    let lines: Vec<String> =
        motion.rig.joints.iter().map(|joint| joint.name.as_str()).enumerate().take(MAX_LINES).map(line).collect();
    let bones: Vec<&str> = target.joints.iter().take(MAX_LINES).map(|bone| bone.name.as_str()).collect();
    let message = format!(
        "the joints of {} cannot be matched to the bones of {skeleton_file}: they are not both humans, and only {} of {} matched",
        motion.name,
        joints.iter().flatten().count(),
        motion.rig.joints.len()
    );
    let help = format!(
        "save this map as a .toml file, fill in the bones that you need, and give it with --map\n\n{}\n\n# The bones: {}",
        lines.join("\n"),
        bones.join(", ")
    );
    Error::new(message, help)
}
