//! A character's own file again, with Sinew's clips on its joints and the skin's morph targets after its own.

mod joints;
mod targets;

use serde_json::{Value, json};

use super::add_clips;
use super::document::Document;
use super::rigging::{Rigging, decompose};
use crate::character::GltfFile;
use crate::diagnostic::Error;
use crate::export::Clip;
use crate::geometry::Placement;
use crate::loads::LoadOptions;
use crate::scene::{Original, Skin};
use joints::Joints;
use targets::add_targets;

/// By how much dropping keys may change a joint's rotation, and its place and its scale as parts of their own size.
const TOLERANCE: f64 = 4e-6;

pub(super) fn build(
    skin: &Skin,
    original: &Original,
    clips: &[Clip<'_>],
    loading: Option<&LoadOptions>,
) -> Result<Document, Error> {
    let mut rigging = Rigging { document: Document::from_original(&original.file), ..Rigging::default() };
    let joints = Joints::new(original);
    original.file.joint_nodes.iter().for_each(|&node| add_joint(&mut rigging, node, &joints.local_at_rest(node)));
    move_skinned_nodes_to_the_scene(&mut rigging.document, &original.file);
    let own_weights = add_targets(&mut rigging, skin, original);

    add_clips(&mut rigging, clips, loading, |rigging, pose, loads| {
        rigging.add_frame(joints.locals(&pose.state.kinematics.frames).iter());
        let with_skins = |own: &Vec<f32>| own.iter().copied().chain(skin.morph_weights(pose, loads)).collect();
        rigging.add_weights_frame(own_weights.iter().map(with_skins));
    })?;
    Ok(rigging.document)
}

/// A node that is animated cannot have a matrix.
fn add_joint(rigging: &mut Rigging, node: usize, at_rest: &Placement) {
    let object = rigging.document.node(node);
    if object.as_object_mut().and_then(|own| own.remove("matrix")).is_some() {
        let (translation, rotation, scale) = decompose(at_rest);
        (object["translation"], object["rotation"], object["scale"]) =
            (json!(translation), json!(rotation), json!(scale));
    }
    fn numbers<const N: usize>(written: &Value, usual: [f32; N]) -> [f32; N] {
        std::array::from_fn(|index| written[index].as_f64().map_or(usual[index], |own| own as f32))
    }
    let rest = (
        numbers(&object["translation"], [0.0; 3]),
        numbers(&object["rotation"], [0.0, 0.0, 0.0, 1.0]),
        numbers(&object["scale"], [1.0; 3]),
    );
    rigging.add_channels(node, rest, [at_rest.origin.norm(), 1.0, at_rest.axes.amax()].map(|size| size * TOLERANCE));
}

/// Only its joints place a skinned mesh, and Khronos's validator warns of one that seems to have another place.
fn move_skinned_nodes_to_the_scene(document: &mut Document, file: &GltfFile) {
    let scene = file.json["scene"].as_u64().unwrap_or(0) as usize;
    for (node, &(parent, _)) in file.nodes.iter().enumerate().filter(|_| file.json["scenes"][scene]["nodes"].is_array())
    {
        let written = &file.json["nodes"][node];
        if written["skin"].is_null() || !written["children"].is_null() || file.joint_nodes.contains(&node) {
            continue;
        }
        let is_kept = |key: &str| !["matrix", "translation", "rotation", "scale"].contains(&key);
        document.node(node).as_object_mut().into_iter().for_each(|own| own.retain(|key, _| is_kept(key)));
        if let Some(parent) = parent.and_then(|parent| document.node(parent).as_object_mut()) {
            parent["children"].as_array_mut().into_iter().for_each(|children| children.retain(|child| *child != node));
            parent.retain(|key, value| key != "children" || *value != json!([]));
            document.object("scenes", scene)["nodes"]
                .as_array_mut()
                .into_iter()
                .for_each(|roots| roots.push(node.into()));
        }
    }
}
