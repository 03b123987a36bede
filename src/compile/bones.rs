//! Puts bones in order, parents first, and finds where each one starts.

use std::collections::HashMap;

use super::mirror::{Side, report_duplicate, with_twins};
use super::{Parts, limits, shapes};
use crate::diagnostic::{ErrorKind, Label, Report, suggestion};
use crate::geometry::{NO_LENGTH, Point, Vec3};
use crate::kinematics::{Bone, BoneId};
use crate::spec::skeleton::{self, BoneShape};

pub(super) type SidedBone<'a> = (&'a skeleton::Bone, Side);

/// The bones and their twins, in the order of the file.
#[derive(Default)]
struct Listing<'a> {
    bones: Vec<(SidedBone<'a>, Label)>,
    /// Indices into `bones`, by name.
    places: HashMap<String, usize>,
}

/// Adds each bone with its look and its capsule, and returns their specs in the same order.
pub(super) fn add_bones<'a>(specs: &'a [skeleton::Bone], parts: &mut Parts, report: &mut Report) -> Vec<SidedBone<'a>> {
    let listing = Listing::new(specs, report);
    let mut parents = listing.parents(report);
    break_cycles(&mut parents, &listing.bones, report);

    let order = depth_first(&parents);
    let mut ids = vec![BoneId(0); order.len()];
    for (index, &place) in order.iter().enumerate() {
        let ((spec, side), label) = &listing.bones[place];
        ids[place] = BoneId(index);
        let ends @ [start, end] = listing.ends(place, report);
        let collision_radius = limits::not_negative("collision_radius", spec.collision_radius.as_ref(), report);
        let look = shapes::look(spec, *side, &label.name, ends, report);
        parts.skeleton.bone_ids.insert(label.name.clone(), BoneId(index));
        parts.skeleton.bones.push(Bone {
            label: label.clone(),
            parent: parents[place].map(|parent| ids[parent]),
            subtree_end: index + 1,
            start,
            end,
            rest_frame: shapes::rest_frame(start, &look),
            sole: shapes::sole(ends, spec.shape),
            joint: None,
            axes: Vec::new(),
            twists: 0..0,
        });
        parts.secondary.capsules.extend(shapes::capsule(BoneId(index), ends, collision_radius, &look));
        parts.appearance.bones.push(look);
    }
    find_subtree_ends(&mut parts.skeleton.bones);
    order.into_iter().map(|place| listing.bones[place].0).collect()
}

impl<'a> Listing<'a> {
    fn new(specs: &'a [skeleton::Bone], report: &mut Report) -> Self {
        let mut listing = Listing::default();
        for (spec, side) in with_twins(specs, |bone| (&bone.name, &bone.mirror), report) {
            let label = side.label(&spec.name, &spec.description);
            if let Some(&first) = listing.places.get(&label.name) {
                report_duplicate("bone", &listing.bones[first].1, &label, report);
            } else {
                listing.places.insert(label.name.clone(), listing.bones.len());
                listing.bones.push(((spec, side), label));
            }
        }
        listing
    }

    fn parents(&self, report: &mut Report) -> Vec<Option<usize>> {
        let parent_of = |((spec, side), _): &(SidedBone<'_>, Label)| {
            let parent = spec.parent.as_ref()?;
            let name = side.name(parent);
            let place = self.places.get(name.as_ref()).copied();
            if place.is_none() && !report.is_full() {
                let help = suggestion(&name, self.bones.iter().map(|(_, label)| label.name.as_str()), "bones");
                report.error_of_kind(
                    ErrorKind::UnknownName,
                    parent.span,
                    format!("there is no bone named `{name}` to be the parent"),
                    help,
                );
            }
            place
        };
        self.bones.iter().map(parent_of).collect()
    }

    /// Its start and its end, in the world.
    fn ends(&self, place: usize, report: &mut Report) -> [Point; 2] {
        let ((spec, side), label) = &self.bones[place];
        // The twin of a bone starts at the mirror image of its start, whichever parent it gets.
        let written_parent = spec.parent.as_ref().and_then(|parent| self.places.get(&parent.value));
        let parent_end = written_parent.map(|&parent| {
            let (parent, parent_side) = self.bones[parent].0;
            parent_side.vector(parent.end.value.into())
        });
        let start = spec.start.as_ref().map(|start| Vec3::from(start.value)).or(parent_end);
        let has_known_start = start.is_some() || spec.parent.is_none();
        let [start, end] = [start.unwrap_or_default(), spec.end.value.into()].map(|at| Point::from(side.vector(at)));
        if has_known_start && (end - start).norm() < NO_LENGTH && spec.shape != BoneShape::None {
            let message = format!("the bone `{}` has no length: it ends where it starts", label.name);
            let help = "move its `end` (a world position, not an offset), or hide it with `shape = \"none\"`";
            report.error(spec.end.span, message, help);
        }
        [start, end]
    }
}

fn find_subtree_ends(bones: &mut [Bone]) {
    for index in (0..bones.len()).rev() {
        if let Some(BoneId(parent)) = bones[index].parent {
            bones[parent].subtree_end = bones[parent].subtree_end.max(bones[index].subtree_end);
        }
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
