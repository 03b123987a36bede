//! Adds the skin's morph targets to a character's meshes, after their own.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use crate::character::MeshPart;
use crate::export::gltf::document::Document;
use crate::export::gltf::rigging::Rigging;
use crate::export::gltf::skin::{WEIGHT_TOLERANCE, add_weights, target};
use crate::geometry::Placement;
use crate::scene::{Original, Skin};

/// Those of one node, each with the number of its first vertex in the skin.
type Parts<'a> = Vec<(usize, &'a MeshPart)>;

/// Returns the weights of each morphing node's own targets, in the order of its channels.
pub(super) fn add_targets(rigging: &mut Rigging, skin: &Skin, original: &Original) -> Vec<Vec<f32>> {
    let mut by_node: BTreeMap<usize, Parts<'_>> = BTreeMap::new();
    for (first, part) in skin.parts().filter(|(_, part)| !part.is_rigid) {
        by_node.entry(part.in_file.node).or_default().push((first, part));
    }
    let size = |parts: &Parts<'_>| parts.iter().map(|(_, part)| part.mesh.vertices.len()).sum::<usize>();
    if let Some((&largest, _)) = by_node.iter().max_by_key(|(_, parts)| size(parts)) {
        rigging.document.node(largest)["name"] = "Skin".into();
    }
    if skin.targets().is_empty() {
        return Vec::new();
    }

    let mut own_weights = Vec::new();
    let mut used_meshes = Vec::new();
    for (node, parts) in by_node {
        let written = &original.file.json["nodes"][node];
        let index = written["mesh"].as_u64().unwrap_or(0) as usize;
        let mut mesh = original.file.json["meshes"][index].clone();
        let own = weights_as_written(written, &mesh);
        for (place, primitive) in mesh["primitives"].as_array_mut().into_iter().flatten().enumerate() {
            let part = parts.iter().copied().find(|(_, part)| part.in_file.primitive == place);
            extend_primitive(&mut rigging.document, primitive, part, skin, original);
        }
        name_targets(&mut mesh, own.len(), skin);
        let weights: Vec<f32> = own.iter().copied().chain(skin.targets().iter().map(|_| 0.0)).collect();
        mesh["weights"] = json!(weights);
        // Two nodes that share a mesh bulge in different places.
        if used_meshes.contains(&index) {
            rigging.document.node(node)["mesh"] = rigging.document.add("meshes", mesh).into();
        } else {
            *rigging.document.object("meshes", index) = mesh;
        }
        used_meshes.push(index);
        rigging.document.node(node).as_object_mut().map(|own| own.remove("weights"));
        rigging.add_weights(node, weights, WEIGHT_TOLERANCE);
        own_weights.push(own);
    }
    own_weights
}

/// One for each of the mesh's own targets. A node's weights take the place of its mesh's.
fn weights_as_written(node: &Value, mesh: &Value) -> Vec<f32> {
    let count = mesh["primitives"][0]["targets"].as_array().map_or(0, Vec::len);
    let written = if node["weights"].is_array() { &node["weights"] } else { &mesh["weights"] };
    (0..count).map(|target| written[target].as_f64().unwrap_or(0.0) as f32).collect()
}

/// A primitive of lines or points has no `part` in the skin, and gets targets that are empty.
fn extend_primitive(
    document: &mut Document,
    primitive: &mut Value,
    part: Option<(usize, &MeshPart)>,
    skin: &Skin,
    original: &Original,
) {
    let positions = primitive["attributes"]["POSITION"].as_u64().unwrap_or(0) as usize;
    let length = original.file.json["accessors"][positions]["count"].as_u64().unwrap_or(1) as usize;
    let (first, placement) = match part {
        Some((first, part)) => {
            rewrite_weights(document, primitive, part, original);
            (first, part.in_file.to_bind)
        }
        None => (skin.bind_positions().len(), Placement::identity()),
    };
    let has_normals = !primitive["attributes"]["NORMAL"].is_null();
    let added = skin.targets().iter().map(|own| target(document, own, first..first + length, &placement, has_normals));
    primitive["targets"] = primitive["targets"].as_array().into_iter().flatten().cloned().chain(added).collect();
}

/// The mesh's first `count` targets are its own, and keep any names that they have.
fn name_targets(mesh: &mut Value, count: usize, skin: &Skin) {
    let name = |target: usize| {
        mesh["extras"]["targetNames"][target].as_str().map_or_else(|| format!("target {target}"), str::to_owned)
    };
    let names: Vec<String> = (0..count).map(name).chain(skin.morph_names().map(str::to_owned)).collect();
    if !mesh["extras"].is_object() {
        mesh["extras"] = json!({});
    }
    mesh["extras"]["targetNames"] = json!(names);
}

/// Writes the weights as Sinew plays them, adding up to 1, where the file has no more than four on a vertex.
fn rewrite_weights(
    document: &mut Document,
    primitive: &mut Value,
    part: &MeshPart,
    Original { file, joints, .. }: &Original,
) {
    let skin = &file.json["skins"][file.json["nodes"][part.in_file.node]["skin"].as_u64().unwrap_or(0) as usize];
    let bone_of: HashMap<u64, u32> =
        file.joint_nodes.iter().zip(joints).map(|(&node, (bone, _))| (node as u64, bone.0 as u32)).collect();
    let nodes: Vec<u64> = skin["joints"].as_array().into_iter().flatten().filter_map(Value::as_u64).collect();
    let slot_of: HashMap<u32, u32> =
        nodes.iter().enumerate().rev().filter_map(|(slot, node)| Some((*bone_of.get(node)?, slot as u32))).collect();
    if primitive["attributes"]["WEIGHTS_1"].is_null() {
        add_weights(document, primitive, part, |bone| slot_of.get(&bone).copied().unwrap_or(0));
    }
}
