//! The nodes of the bones and the bellies. A bone's node has the bone's own index.

use serde_json::json;

use super::bellies::Bellies;
use super::rigging::Rigging;
use crate::geometry::{Frame, Placement};
use crate::kinematics::{Bone, MuscleId, Skeleton};
use crate::loads::Loads;
use crate::model::{Model, Pose};

/// Each joint relative to its parent, and then each belly relative to its origin's joint.
pub(super) fn placements(pose: Pose<'_>, with_bellies: bool) -> Vec<Placement> {
    let (bones, posed) = (&pose.model.skeleton.bones, pose.posed());
    let joints: Vec<Frame> =
        posed.state.frames.iter().zip(bones).map(|(frame, bone)| frame * bone.rest_frame).collect();
    let in_parent = |(bone, joint): (&Bone, &Frame)| Placement::rigid(&bone.parent_frame(&joints).inv_mul(joint));
    let mut placements: Vec<Placement> = bones.iter().zip(&joints).map(in_parent).collect();
    for (id, _) in pose.model.muscles().filter(|_| with_bellies) {
        let into_joint = Placement::rigid(&joints[posed.muscles.origin(id).bone.0].inverse());
        placements.push(into_joint.after(&posed.belly_placement(id)));
    }
    placements
}

/// `rest` has the [`placements`] of the rest pose.
pub(super) fn add_bones(rigging: &mut Rigging, model: &Model, rest: &[Placement]) {
    let bones = &model.skeleton.bones;
    let depth = longest_chain(&model.skeleton) + 1;
    for ((bone, rest), reach) in bones.iter().zip(rest).zip(reaches(model)) {
        rigging.add_moving(&bone.label.name, bone.parent.map(|parent| parent.0), rest, reach, depth);
    }
    // A skin's joints must have one root.
    let armature = rigging.document.add("nodes", json!({ "name": "Armature", "children": rigging.roots }));
    rigging.roots = vec![armature];
}

/// After the bones. `loads` are those of the `rest` pose, if the bellies carry activations.
pub(super) fn add_bellies(rigging: &mut Rigging, rest: Pose<'_>, bellies: &mut Bellies, loads: Option<&Loads>) {
    let (model, placements) = (rest.model, placements(rest, true));
    for ((id, name), placement) in model.muscles().zip(&placements[model.bones().len()..]) {
        let mesh = bellies.mesh(&mut rigging.document, model, id);
        let reach = 0.5 * model.muscles.paths[id.0].rest_length;
        let node = rigging.add_moving(name, Some(model.muscles.origin(id).bone.0), placement, reach, 3);
        rigging.document.node(node)["mesh"] = mesh.into();
        rigging.add_weights(node, bellies.weights(rest, id, loads), 5e-4);
    }
}

/// In bones.
fn longest_chain(skeleton: &Skeleton) -> usize {
    let mut depths: Vec<usize> = Vec::new();
    for bone in &skeleton.bones {
        depths.push(1 + bone.parent.map_or(0, |parent| depths[parent.0]));
    }
    depths.into_iter().max().unwrap_or(0)
}

/// For each bone, how far what it carries can be from its start: a limb can straighten, and muscles stand out from it.
fn reaches(model: &Model) -> Vec<f64> {
    let bones = &model.skeleton.bones;
    let mut reaches: Vec<f64> = bones.iter().map(Bone::length).collect();
    for (index, path) in model.muscles.paths.iter().enumerate() {
        let origin = model.muscles.origin(MuscleId(index));
        let reach = (origin.rest - bones[origin.bone.0].start).norm() + path.rest_length;
        reaches[origin.bone.0] = reaches[origin.bone.0].max(reach);
    }
    for (index, bone) in bones.iter().enumerate().rev() {
        if let Some(parent) = bone.parent {
            reaches[parent.0] = reaches[parent.0].max(reaches[index] + (bone.start - bones[parent.0].start).norm());
        }
    }
    reaches
}
