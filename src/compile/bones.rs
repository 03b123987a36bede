//! Puts bones in order, parents first, and finds where each one starts.

use std::collections::HashMap;

use super::limits;
use super::mirror::{Side, report_duplicate, with_twins};
use crate::diagnostic::{Report, suggestion};
use crate::geometry::{Frame, NO_LENGTH, Point, Vec3};
use crate::model::{Bone, BoneId, BoneLook, Label, Model};
use crate::spec::skeleton::{self, BoneShape};

pub(super) type SidedBone<'a> = (&'a skeleton::Bone, Side);

/// Fills the model's bones, and returns their specs in the same order.
pub(super) fn add_bones<'a>(specs: &'a [skeleton::Bone], model: &mut Model, report: &mut Report) -> Vec<SidedBone<'a>> {
    let mut listed: Vec<(SidedBone<'a>, Label)> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    for (spec, side) in with_twins(specs, |bone| (&bone.name, &bone.mirror), report) {
        let label = side.label(&spec.name, &spec.description);
        if let Some(&first) = places.get(&label.name) {
            report_duplicate("bone", &listed[first].1, &label, report);
        } else {
            places.insert(label.name.clone(), listed.len());
            listed.push(((spec, side), label));
        }
    }
    let mut parents: Vec<Option<usize>> = listed
        .iter()
        .map(|((spec, side), _)| {
            let parent = spec.parent.as_ref()?;
            let name = side.name(parent);
            let place = places.get(name.as_ref()).copied();
            if place.is_none() && !report.is_full() {
                let help = suggestion(&name, listed.iter().map(|(_, label)| label.name.as_str()), "bones");
                report.error(parent.span, format!("there is no bone named `{name}` to be the parent"), help);
            }
            place
        })
        .collect();
    break_cycles(&mut parents, &listed, report);

    let order = depth_first(&parents);
    let mut ids = vec![BoneId(0); listed.len()];
    for (index, &place) in order.iter().enumerate() {
        let ((spec, side), label) = &listed[place];
        ids[place] = BoneId(index);
        // The twin of a bone starts at the mirror image of its start, whichever parent it gets.
        let written_parent = spec.parent.as_ref().and_then(|parent| places.get(&parent.value));
        let parent_end = written_parent.map(|&parent| {
            let (parent, parent_side) = listed[parent].0;
            parent_side.vector(parent.end.value.into())
        });
        let start = spec.start.as_ref().map(|start| Vec3::from(start.value)).or(parent_end);
        let has_known_start = start.is_some() || spec.parent.is_none();
        let [start, end] = [start.unwrap_or_default(), spec.end.value.into()].map(|at| Point::from(side.vector(at)));
        if has_known_start && (end - start).norm() < NO_LENGTH && spec.shape != BoneShape::None {
            let help = "move its `end` (a world position, not an offset), or hide it with `shape = \"none\"`";
            report.error(
                spec.end.span,
                format!("the bone `{}` has no length: it ends where it starts", label.name),
                help,
            );
        }
        model.bone_ids.insert(label.name.clone(), BoneId(index));
        let bone = model.bones.push_mut(Bone {
            label: label.clone(),
            parent: parents[place].map(|parent| ids[parent]),
            subtree_end: index + 1,
            start,
            end,
            rest_joint: Frame::identity(),
            joint: None,
            motions: Vec::new(),
            twists: 0..0,
            collision_radius: limits::not_negative("collision_radius", spec.collision_radius.as_ref(), report),
            look: look(spec, *side, report),
        });
        bone.rest_joint = bone.joint_at_rest();
    }
    for index in (0..model.bones.len()).rev() {
        let Bone { parent, subtree_end, .. } = model.bones[index];
        if let Some(parent) = parent.map(|parent| &mut model.bones[parent.0]) {
            parent.subtree_end = parent.subtree_end.max(subtree_end);
        }
    }
    order.into_iter().map(|place| listed[place].0).collect()
}

fn look(spec: &skeleton::Bone, side: Side, report: &mut Report) -> BoneLook {
    BoneLook {
        shape: spec.shape,
        meshes: Vec::new(),
        outline: Vec::new(),
        size: spec.size.as_ref().and_then(|size| limits::size(size, report)),
        facing: limits::direction("facing", spec.facing.as_ref(), report).map(|facing| side.vector(facing)),
        color: spec.color,
    }
}

/// Reports each cycle of parents, and opens it so that the other checks can go on.
fn break_cycles(parents: &mut [Option<usize>], listed: &[(SidedBone<'_>, Label)], report: &mut Report) {
    const MAX_NAMED: usize = 8;
    let mut first_walk: Vec<Option<usize>> = vec![None; parents.len()];
    for walk in 0..parents.len() {
        let mut at = Some(walk);
        while let Some(bone) = at.filter(|&bone| first_walk[bone].is_none()) {
            first_walk[bone] = Some(walk);
            at = parents[bone];
        }
        let Some(entry) = at.filter(|&bone| first_walk[bone] == Some(walk)) else { continue };
        let members = std::iter::successors(Some(entry), |&bone| parents[bone].filter(|&next| next != entry));
        let names: Vec<&str> =
            members.take(MAX_NAMED).chain([entry]).map(|bone| listed[bone].1.name.as_str()).collect();
        let ((spec, _), label) = &listed[entry];
        report.error(
            spec.parent.as_ref().map_or(label.span, |parent| parent.span),
            format!("the parents form a cycle: {}", names.join(" → ")),
            "remove `parent` from the bone that should be the root",
        );
        parents[entry] = None;
    }
}

/// Siblings keep the order of the file. No recursion, since a chain can be very deep.
fn depth_first(parents: &[Option<usize>]) -> Vec<usize> {
    let mut children = vec![Vec::new(); parents.len()];
    let mut stack = Vec::new();
    for (bone, parent) in parents.iter().enumerate().rev() {
        parent.map_or(&mut stack, |parent| &mut children[parent]).push(bone);
    }
    let mut order = Vec::with_capacity(parents.len());
    while let Some(bone) = stack.pop() {
        order.push(bone);
        stack.append(&mut children[bone]);
    }
    order
}
