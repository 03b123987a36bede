//! Gives a limb or a muscle its twin across the plane x = 0.

use std::ops::Range;

use super::document::{self, element, set};
use super::rename::{self, Kind, Rename};
use super::rig::free_keys;
use crate::compile::mirror::other_side;
use crate::diagnostic::Error;
use crate::geometry::Point;
use crate::kinematics::{BoneId, MuscleId};
use crate::model::Model;
use crate::scene::Part;

/// Of its size. A part that is nearer to the plane than this would lie on its own twin.
const LEAST_OFFSET: f64 = 0.02;

/// The skeleton's new text, and the names that have gained a side. A bone takes along all that hangs from it and every
/// muscle that pulls on those. A muscle takes along its wrap surfaces.
pub fn mirror(model: &Model, part: Part) -> Result<(String, Vec<Rename>), Error> {
    let side = side_of(model, part)?;
    let names = names_taken_along(model, part);
    let text = marked_as_mirrored(model, &names)?;
    if text == model.source().text {
        return Err(Error::new("this has its twin already", "select a part that has none"));
    }
    let sideless = names.into_iter().filter(|(_, name)| other_side(name).is_none());
    let renames: Vec<_> =
        sideless.map(|(kind, name)| Rename { kind, old: name.to_owned(), new: format!("{name}{side}") }).collect();
    Ok((rename::apply(&text, &renames), renames))
}

/// The indices of a bone and of all that hang from it. A muscle has none.
fn limb_of(model: &Model, part: Part) -> Range<usize> {
    match part {
        Part::Bone(id) => id.0..model.skeleton.bones[id.0].subtree_end,
        _ => 0..0,
    }
}

/// `_l` or `_r`. The figure's left is +x.
fn side_of(model: &Model, part: Part) -> Result<&'static str, Error> {
    let Model { skeleton, muscles, .. } = model;
    let positions: Vec<Point> = match part {
        Part::Muscle(id) => muscles.points[muscles.paths[id.0].points.clone()].iter().map(|point| point.rest).collect(),
        _ => skeleton.bones[limb_of(model, part)].iter().flat_map(|bone| [bone.start, bone.end]).collect(),
    };
    let size = positions.iter().map(|position| (position - positions[0]).norm()).fold(0.0, f64::max);
    let mean_x = positions.iter().map(|position| position.x).sum::<f64>() / positions.len().max(1) as f64;
    if mean_x.abs() <= LEAST_OFFSET * size {
        return Err(Error::new(
            "this lies on the plane x = 0, so its twin would lie on it too",
            "drag it to one side first",
        ));
    }
    Ok(if mean_x > 0.0 { "_l" } else { "_r" })
}

/// Of the bones, joints, muscles and wrap surfaces that get a twin.
fn names_taken_along(model: &Model, part: Part) -> Vec<(Kind, &str)> {
    let Model { skeleton, muscles, controls, .. } = model;
    let limb = limb_of(model, part);
    let points_of = |id: MuscleId| &muscles.points[muscles.paths[id.0].points.clone()];
    let is_in_limb = |bone: BoneId| limb.contains(&bone.0);
    let is_taken =
        |id: &MuscleId| part == Part::Muscle(*id) || points_of(*id).iter().any(|point| is_in_limb(point.bone));
    let taken: Vec<MuscleId> = model.muscles().map(|(id, _)| id).filter(is_taken).collect();
    let is_used = |surface: usize| {
        let mut wraps = taken.iter().flat_map(|id| muscles.wraps_of(&muscles.paths[id.0]));
        is_in_limb(muscles.surfaces[surface].bone) || wraps.any(|wrap| wrap.surface == surface)
    };

    let bones = &skeleton.bones[limb.clone()];
    let mut names: Vec<(Kind, &str)> = bones.iter().map(|bone| (Kind::Bone, &*bone.label.name)).collect();
    names.extend(bones.iter().filter_map(|bone| Some((Kind::Joint, &*skeleton.joints[bone.joint?.0].name))));
    names.extend(taken.iter().map(|&id| (Kind::Control, &*controls.muscle_label(id).name)));
    names.extend(
        (0..muscles.surfaces.len()).filter(|&own| is_used(own)).map(|own| (Kind::Wrap, &*muscles.surfaces[own].name)),
    );
    names
}

/// The skeleton's text with `mirror` on each of these, and a free key for the twin of each that has a key.
fn marked_as_mirrored(model: &Model, names: &[(Kind, &str)]) -> Result<String, Error> {
    let mut keys = free_keys(model);
    document::edit(&model.source().text, |document| {
        for &(kind, name) in names {
            let table = match kind {
                Kind::Bone => "bone",
                Kind::Control => "muscle",
                Kind::Wrap => "wrap",
                Kind::Joint => continue,
            };
            // One that is not written is a twin already.
            let Some(index) = document::index_of(document, table, name) else { continue };
            let written = element(document, table, index)?;
            let needs_a_key = written.get("key").is_some() && written.get("mirror").is_none();
            set(written, "mirror", true)?;
            if needs_a_key && let Some(key) = keys.next() {
                set(written, "mirror_key", key)?;
            }
        }
        Some(())
    })
}
