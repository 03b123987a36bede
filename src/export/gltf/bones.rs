//! The bones and the tendons, as one mesh that is skinned to the joints.

use serde_json::{Value, json};

use super::document::{Document, Use};
use crate::geometry::{Detail, Mesh, NO_LENGTH, Placement, Vec3};
use crate::kinematics::{BoneId, MuscleId};
use crate::model::Model;
use crate::scene::{self, Finish};
use crate::spec::Color;

/// A mesh of one colour, and the joint of each of its vertices.
struct Piece {
    name: &'static str,
    color: Color,
    mesh: Mesh,
    joints: Vec<u32>,
}

/// The bones' nodes must be the first ones. Returns the node of the mesh, if anything shows.
pub(super) fn add(document: &mut Document, model: &Model, with_tendons: bool) -> Option<usize> {
    let inverses = model
        .skeleton
        .bones
        .iter()
        .flat_map(|bone| <[[f32; 4]; 4]>::from(bone.rest_frame.inverse().to_homogeneous().cast()))
        .flatten();
    let inverses = document.floats(&inverses.collect::<Vec<f32>>(), 16, Use::Other, false);
    let joints: Value = (0..model.skeleton.bones.len()).collect();
    let skin = document.add("skins", json!({ "name": "skeleton", "inverseBindMatrices": inverses, "joints": joints }));

    let mut pieces: Vec<Piece> = Vec::new();
    for (index, bone) in model.skeleton.bones.iter().enumerate() {
        let color = scene::bone_color(model, BoneId(index));
        let place = pieces.iter().position(|piece| piece.color == color).unwrap_or_else(|| {
            pieces.push(Piece { name: "bone", color, mesh: Mesh::default(), joints: Vec::new() });
            pieces.len() - 1
        });
        let Piece { mesh, joints, .. } = &mut pieces[place];
        mesh.add_placed(
            &scene::bone_mesh(model, BoneId(index), Detail::Sparse),
            &Placement::scaled(bone.start.coords, Vec3::repeat(1.0)),
        );
        joints.resize(mesh.vertices.len(), index as u32);
    }
    pieces.extend(with_tendons.then(|| tendons(model)));
    let primitives: Vec<Value> = pieces
        .iter()
        .filter(|piece| !piece.mesh.triangles.is_empty())
        .map(|piece| primitive(document, piece))
        .collect();
    if primitives.is_empty() {
        return None;
    }
    let mesh = document.add("meshes", json!({ "name": "skeleton", "primitives": primitives }));
    Some(document.add("nodes", json!({ "name": "skeleton mesh", "mesh": mesh, "skin": skin })))
}

fn primitive(document: &mut Document, piece: &Piece) -> Value {
    let material = document.material(piece.name, piece.color, Finish::Matte, None);
    let mut primitive = document.primitive(&piece.mesh, material);
    let joints: Vec<u32> = piece.joints.iter().flat_map(|&joint| [joint, 0, 0, 0]).collect();
    primitive["attributes"]["JOINTS_0"] = document.whole_numbers(&joints, 4, Use::Vertices).into();
    primitive["attributes"]["WEIGHTS_0"] = document.whole_weights(piece.joints.len()).into();
    primitive
}

/// A tube along each whole path, whose ends ride on their bones. It needs no keys, and follows any pose
/// that an engine gives the skeleton.
fn tendons(model: &Model) -> Piece {
    const SIDES: usize = 5;
    const ARC_TURN: f64 = 0.5;
    let mut piece = Piece { name: "tendon", color: scene::TENDON, mesh: Mesh::default(), joints: Vec::new() };
    let tube = Mesh::lathe(&[[1.0, 0.0], [1.0, 1.0]], SIDES);
    let mut state = model.state();
    let pose = model.pose(&mut state);
    for (index, path) in
        model.muscles.paths.iter().enumerate().filter(|&(index, _)| !scene::is_sheet(model, MuscleId(index)))
    {
        let lines: Vec<_> = (0..path.branches.len())
            .map(|branch| pose.posed().line_on_bones(MuscleId(index), branch, ARC_TURN))
            .collect();
        for ends in
            lines.iter().flat_map(|line| line.windows(2)).filter(|ends| (ends[1].0 - ends[0].0).norm() > NO_LENGTH)
        {
            let radii = [scene::tendon_radius(&model.muscles.bellies[index]); 2];
            piece.mesh.add_placed(&tube, &Placement::along(ends[0].0.coords, ends[1].0 - ends[0].0, Vec3::z(), radii));
            piece.joints.extend(ends.iter().flat_map(|end| [end.1.0 as u32; SIDES]));
        }
    }
    piece
}
