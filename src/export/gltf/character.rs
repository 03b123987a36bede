//! A character's own file again, with Sinew's clips on its joints and the skin's morph targets after its own.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::add_clips;
use super::document::Document;
use super::rigging::{Rigging, decompose};
use super::skin::{WEIGHT_TOLERANCE, add_weights, target};
use crate::character::{GltfFile, MeshPart};
use crate::diagnostic::Error;
use crate::export::Clip;
use crate::geometry::{Frame, Placement, Vec3};
use crate::loads::LoadOptions;
use crate::scene::{Original, Skin};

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

/// Writes the weights as Sinew plays them, adding up to 1, where the file has no more than four on a vertex.
fn rewrite_weights(
    document: &mut Document,
    primitive: &mut Value,
    part: &MeshPart,
    Original { file, joints, .. }: &Original,
) {
    let skin = &file.json["skins"][file.json["nodes"][part.origin.0]["skin"].as_u64().unwrap_or(0) as usize];
    let bone_of: HashMap<u64, u32> =
        file.joint_nodes.iter().zip(joints).map(|(&node, (bone, _))| (node as u64, bone.0 as u32)).collect();
    let nodes: Vec<u64> = skin["joints"].as_array().into_iter().flatten().filter_map(Value::as_u64).collect();
    let slot_of: HashMap<u32, u32> =
        nodes.iter().enumerate().rev().filter_map(|(slot, node)| Some((*bone_of.get(node)?, slot as u32))).collect();
    if primitive["attributes"]["WEIGHTS_1"].is_null() {
        add_weights(document, primitive, part, |bone| slot_of.get(&bone).copied().unwrap_or(0));
    }
}

/// Returns the weights of each morphing node's own targets, in the order of its channels.
fn add_targets(rigging: &mut Rigging, skin: &Skin, original: &Original) -> Vec<Vec<f32>> {
    let file = &original.file;
    let mut by_node: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    skin.parts()
        .filter(|(_, part)| !part.is_rigid)
        .for_each(|(first, part)| by_node.entry(part.origin.0).or_default().push((first, part)));
    let size = |parts: &[(usize, &MeshPart)]| parts.iter().map(|(_, part)| part.mesh.vertices.len()).sum::<usize>();
    let body = by_node.iter().max_by_key(|(_, parts)| size(parts)).map(|(&node, _)| node);
    body.into_iter().for_each(|node| rigging.document.node(node)["name"] = "Skin".into());

    let mut own_weights = Vec::new();
    let mut used_meshes = Vec::new();
    for (node, parts) in by_node.into_iter().filter(|_| !skin.targets().is_empty()) {
        let index = file.json["nodes"][node]["mesh"].as_u64().unwrap_or(0) as usize;
        let mut mesh = file.json["meshes"][index].clone();
        let count = mesh["primitives"][0]["targets"].as_array().map_or(0, Vec::len);
        for (place, primitive) in mesh["primitives"].as_array_mut().into_iter().flatten().enumerate() {
            let positions = primitive["attributes"]["POSITION"].as_u64().unwrap_or(0) as usize;
            let length = file.json["accessors"][positions]["count"].as_u64().unwrap_or(1) as usize;
            // A primitive of lines or points is not part of the skin, and gets targets that are empty.
            let part = parts.iter().find(|(_, part)| part.origin.1 == place);
            let (first, placement) = part
                .map_or((skin.bind_positions().len(), Placement::identity()), |(first, part)| (*first, part.origin.2));
            part.into_iter().for_each(|(_, part)| rewrite_weights(&mut rigging.document, primitive, part, original));
            let has_normals = !primitive["attributes"]["NORMAL"].is_null();
            let added = skin
                .targets()
                .iter()
                .map(|own| target(&mut rigging.document, own, first..first + length, &placement, has_normals));
            primitive["targets"] =
                primitive["targets"].as_array().into_iter().flatten().cloned().chain(added).collect();
        }

        let written =
            Some(&file.json["nodes"][node]["weights"]).filter(|own| own.is_array()).unwrap_or(&mesh["weights"]);
        let own: Vec<f32> = (0..count).map(|target| written[target].as_f64().unwrap_or(0.0) as f32).collect();
        let name = |target: usize| {
            mesh["extras"]["targetNames"][target].as_str().map_or_else(|| format!("target {target}"), str::to_owned)
        };
        let names: Vec<String> = (0..count).map(name).chain(skin.morph_names().map(str::to_owned)).collect();
        let weights: Vec<f32> = own.iter().copied().chain(skin.targets().iter().map(|_| 0.0)).collect();
        if !mesh["extras"].is_object() {
            mesh["extras"] = json!({});
        }
        (mesh["extras"]["targetNames"], mesh["weights"]) = (json!(names), json!(weights));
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

/// From bones' frames to the joints' places on their parent nodes, in the file's own units.
struct Joints<'a> {
    original: &'a Original,
    /// For each joint: the joint above it, and the placement of its parent node on that, or in the world.
    parents: Vec<(Option<usize>, Placement)>,
}

fn relative(parent: &Placement, own: &Placement) -> Placement {
    parent.inverse().unwrap_or(Placement::identity()).after(own)
}

impl<'a> Joints<'a> {
    fn new(original: &'a Original) -> Self {
        let nodes = &original.file.nodes;
        let joint_of: HashMap<usize, usize> = original.file.joint_nodes.iter().copied().zip(0..).collect();
        let parent = |&node: &usize| {
            let placed = nodes[node].0.map_or(Placement::identity(), |parent| nodes[parent].1);
            let above =
                std::iter::successors(nodes[node].0, |&own| nodes[own].0).find(|own| joint_of.contains_key(own));
            (above.map(|own| joint_of[&own]), above.map_or(placed, |own| relative(&nodes[own].1, &placed)))
        };
        Joints { original, parents: original.file.joint_nodes.iter().map(parent).collect() }
    }

    fn local_at_rest(&self, node: usize) -> Placement {
        let nodes = &self.original.file.nodes;
        nodes[node].0.map_or(nodes[node].1, |parent| relative(&nodes[parent].1, &nodes[node].1))
    }

    fn locals(&self, frames: &[Frame]) -> Vec<Placement> {
        let unscale = Placement::scaled(Vec3::zeros(), Vec3::repeat(self.original.scale.recip()));
        let placed: Vec<Placement> = self
            .original
            .joints
            .iter()
            .map(|(bone, bind)| unscale.after(&Placement::rigid(&frames[bone.0])).after(bind))
            .collect();
        let local = |(own, (above, between)): (&Placement, &(Option<usize>, Placement))| {
            relative(&above.map_or(*between, |above| placed[above].after(between)), own)
        };
        placed.iter().zip(&self.parents).map(local).collect()
    }
}
