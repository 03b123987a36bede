//! A skin on Sinew's own joints: a node `Skin`, with sparse morph targets.

use serde_json::{Value, json};

use super::document::{Document, Use};
use super::rigging::Rigging;
use crate::character::MeshPart;
use crate::geometry::{Placement, Vec3};
use crate::model::Pose;
use crate::scene::{Finish, MorphTarget, Show, Skin};

/// By how much dropping keys may change a weight. A target shifts by up to 10 cm.
pub(super) const WEIGHT_TOLERANCE: f32 = 5e-4;

pub(super) fn add(rigging: &mut Rigging, rest: Pose<'_>, skin: &Skin, show: Show) {
    let (document, bones) = (&mut rigging.document, &rest.model.skeleton.bones);
    let inverses = bones
        .iter()
        .zip(skin.bind_frames())
        .map(|(bone, bind)| (bind * bone.rest_frame).inverse().to_homogeneous().cast::<f32>());
    let numbers: Vec<f32> = inverses.flat_map(|matrix| matrix.as_slice().to_vec()).collect();
    let inverse_binds = document.floats(&numbers, 16, Use::Other, false);
    let joints = document
        .add("skins", json!({ "joints": (0..bones.len()).collect::<Vec<_>>(), "inverseBindMatrices": inverse_binds }));

    let primitives: Vec<Value> =
        skin.parts().map(|(first, part)| primitive(document, skin, first, part, show)).collect();
    let (mut mesh, weights): (_, Vec<f32>) =
        (json!({ "name": "Skin", "primitives": primitives }), skin.morph_weights(rest, None).collect());
    if !weights.is_empty() {
        (mesh["weights"], mesh["extras"]) =
            (json!(weights), json!({ "targetNames": skin.morph_names().collect::<Vec<_>>() }));
    }
    let mesh = document.add("meshes", mesh);
    let node = document.add("nodes", json!({ "name": "Skin", "mesh": mesh, "skin": joints }));
    rigging.roots.push(node);
    if !weights.is_empty() {
        rigging.add_weights(node, weights, WEIGHT_TOLERANCE);
    }
}

fn primitive(document: &mut Document, skin: &Skin, first: usize, part: &MeshPart, show: Show) -> Value {
    let texture = part.material.texture.as_ref().filter(|_| show == Show::Skin).map(|bytes| document.texture(bytes));
    let finish = if show == Show::Xray { Finish::Clear { sheen: 0.3 } } else { Finish::Matte };
    let material = document.material("skin", skin.color(&part.material, show), finish, texture);
    let mut primitive = document.primitive(&part.mesh, material);

    add_weights(document, &mut primitive, part, |bone| bone);
    if texture.is_some() {
        primitive["attributes"]["TEXCOORD_0"] = document.texture_coordinates(&part.mesh).into();
    }
    if !part.colors.is_empty() {
        primitive["attributes"]["COLOR_0"] =
            document.floats(part.colors.as_flattened(), 3, Use::Vertices, false).into();
    }
    if !skin.targets().is_empty() {
        let range = first..first + part.mesh.vertices.len();
        primitive["targets"] = skin
            .targets()
            .iter()
            .map(|own| target(document, own, range.clone(), &Placement::identity(), true))
            .collect();
    }
    primitive
}

/// `joint_of` gives a bone's place among the joints of the primitive's skin.
pub(super) fn add_weights(
    document: &mut Document,
    primitive: &mut Value,
    part: &MeshPart,
    joint_of: impl Fn(u32) -> u32,
) {
    let slots = || part.weights.iter().flatten();
    let joints: Vec<u32> = slots().map(|&(bone, weight)| if weight > 0.0 { joint_of(bone) } else { 0 }).collect();
    primitive["attributes"]["JOINTS_0"] = document.whole_numbers(&joints, 4, Use::Vertices).into();
    primitive["attributes"]["WEIGHTS_0"] =
        document.floats(&slots().map(|slot| slot.1).collect::<Vec<_>>(), 4, Use::Vertices, false).into();
}

/// For a primitive that has this `range` of the skin's vertices, and that `placement` takes to the bind pose.
pub(super) fn target(
    document: &mut Document,
    own: &MorphTarget,
    range: std::ops::Range<usize>,
    placement: &Placement,
    has_normals: bool,
) -> Value {
    let [from, to] =
        [range.start, range.end].map(|end| own.vertices.partition_point(|&vertex| (vertex as usize) < end));
    let indices: Vec<u32> = own.vertices[from..to].iter().map(|vertex| vertex - range.start as u32).collect();
    let mut accessor = |vectors: &[[f32; 3]], map: nalgebra::Matrix3<f64>| {
        let mapped: Vec<[f32; 3]> =
            vectors[from..to].iter().map(|own| (map * Vec3::from(own.map(f64::from))).cast().into()).collect();
        document.sparse_vectors(range.len(), &indices, &mapped)
    };
    let mut target = json!({ "POSITION": accessor(&own.positions, placement.axes.try_inverse().unwrap_or_default()) });
    if has_normals {
        target["NORMAL"] = accessor(&own.normals, placement.axes.transpose() / placement.axes.column(0).norm()).into();
    }
    target
}
