//! Reads a skeleton's `[skin]`, and ties a character's joints to the bones of their names.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::limits;
use crate::appearance::{Original, OwnMesh, SkinLook};
use crate::character::{Character, MeshPart, is_character};
use crate::diagnostic::{Diagnostic, ErrorKind, Report, Span};
use crate::files::Files;
use crate::geometry::bounds;
use crate::kinematics::{BoneId, Skeleton};
use crate::spec::skeleton::Skin;
use crate::spec::{Located, mesh};

/// Of the skeleton's size. A joint that lies farther from its bone was made at another scale, or for another skeleton.
const ASTRAY: f64 = 0.2;
/// Of a mesh, against its skeleton. Inches for metres are well outside.
const LIKELY_SIZES: std::ops::Range<f64> = 0.1..8.0;

pub(super) fn look(spec: &Located<Skin>, skeleton: &Skeleton, files: &mut Files, report: &mut Report) -> SkinLook {
    let scale = limits::positive("scale", spec.scale.as_ref(), report).unwrap_or(1.0);
    if let (Some(unused), None) = (&spec.scale, &spec.mesh) {
        report.error(unused.span, "`scale` is for a `mesh`, and this skin is grown", "remove it, or name a mesh");
    }
    if skeleton.bones.is_empty() {
        report.error(spec.span, "a skin needs bones", "add a [[bone]], or remove [skin]");
    }
    let mesh = spec.mesh.as_ref().and_then(|name| {
        let path = files.beside(report.source(), name);
        let read = read(&path, scale, skeleton, files, (name.span, report));
        let with_help = |cause: Diagnostic| match cause.kind() {
            ErrorKind::FileNotFound if !files.contains(&path) => {
                cause.with_help("give its path relative to this file, or remove `mesh` to grow a skin")
            }
            _ => cause,
        };
        read.map_err(|cause| report.add(name.span, with_help(cause))).ok().map(Arc::new)
    });
    SkinLook {
        mesh,
        fat: limits::not_negative("fat", spec.fat.as_ref(), report),
        bulge: limits::not_negative("bulge", spec.bulge.as_ref(), report),
        color: spec.color,
    }
}

fn read(
    path: &Path,
    scale: f64,
    skeleton: &Skeleton,
    files: &mut Files,
    (span, report): (Span, &mut Report),
) -> Result<OwnMesh, Diagnostic> {
    let own = if is_character(path) {
        let mut character = Character::read(path, files).map_err(|error| error.diagnostics()[0].clone())?;
        character.scale_by(scale);
        character.warnings.iter().for_each(|warning| report.pass_on(warning.clone()));
        on_bones(character, skeleton, scale, span, report)
    } else {
        let mut mesh = mesh::read(path, files)?.mesh();
        mesh.vertices.iter_mut().for_each(|vertex| vertex.position *= scale);
        OwnMesh { parts: vec![MeshPart::plain(mesh)], original: None }
    };
    if own.parts.iter().all(|part| part.mesh.triangles.is_empty()) {
        return Err(Diagnostic::error(
            format!("{} has no triangles to make a skin of", path.display()),
            "name a glTF or an OBJ file with a mesh",
        ));
    }
    if own.original.is_none() {
        check_fit(&own.parts, skeleton, span, report);
        check_closed(&own.parts, span, report);
    }
    Ok(own)
}

fn check_fit(parts: &[MeshPart], skeleton: &Skeleton, span: Span, report: &mut Report) {
    let vertices: Vec<_> = parts.iter().flat_map(|part| &part.mesh.vertices).map(|vertex| vertex.position).collect();
    let ([low, high], [mesh_low, mesh_high]) = (skeleton.bounds(), bounds(&vertices));
    let (size, mesh_size) = ((high - low).norm(), (mesh_high - mesh_low).norm());
    let gap = (low - mesh_high).sup(&(mesh_low - high)).max();
    if !LIKELY_SIZES.contains(&(mesh_size / size)) {
        let message =
            format!("this mesh seems to be in other units: it is {mesh_size:.3} m across, and the bones {size:.3} m");
        report.warn(span, message, "give `scale`, the metres in one of its units, such as 0.01 for centimetres");
    } else if gap > 0.0 {
        let message = format!("this mesh lies {gap:.3} m away from the bones");
        report.warn(span, message, "model it around the skeleton's rest pose, with Y up");
    }
}

/// In a closed surface each edge has two triangles. Vertices in one place, as along a texture's seam, count as one.
fn check_closed(parts: &[MeshPart], span: Span, report: &mut Report) {
    let mut open_edges = HashSet::new();
    for mesh in parts.iter().map(|part| &part.mesh) {
        let place = |index: u32| {
            <[u32; 3]>::from(mesh.vertices[index as usize].position.map(|own| (own as f32 + 0.0).to_bits()))
        };
        for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(place)) {
            for edge in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                let edge = (edge.0.min(edge.1), edge.0.max(edge.1));
                if !open_edges.remove(&edge) {
                    open_edges.insert(edge);
                }
            }
        }
    }
    if !open_edges.is_empty() {
        let message = format!("this mesh is not closed: {} of its edges border on a hole", open_edges.len());
        report.warn(
            span,
            message,
            "it still moves, but pieces that do not join may part; fill the holes to prevent that",
        );
    }
}

/// A joint with no bone of its name goes with the one above it. If the joints are not this skeleton's, the weights go.
fn on_bones(character: Character, skeleton: &Skeleton, scale: f64, span: Span, report: &mut Report) -> OwnMesh {
    let named: Vec<Option<BoneId>> =
        character.joints.iter().map(|joint| skeleton.bone_ids.get(&joint.name).copied()).collect();
    let size = skeleton.bones.iter().map(|bone| (bone.end - skeleton.bones[0].start).norm()).fold(0.0, f64::max);
    let is_in_place = |(joint, bone): &(&crate::character::Joint, &Option<BoneId>)| {
        bone.is_some_and(|bone| (skeleton.bones[bone.0].start - joint.start()).norm() <= ASTRAY * size)
    };
    let is_its_rig = 2 * character.joints.iter().zip(&named).filter(is_in_place).count() > named.len();
    if !is_its_rig && character.gltf.is_some() {
        let message =
            "this mesh's joints are not this skeleton's bones, by their names or their places, so it is bound anew";
        report.warn(
            span,
            message,
            "to keep its weights, make the skeleton with `sinew import`, and keep the `scale` that it writes",
        );
    }
    let mut bones: Vec<BoneId> = Vec::new();
    for (joint, own) in character.joints.iter().zip(named) {
        bones.push(own.or(joint.parent.map(|parent| bones[parent])).unwrap_or(BoneId(0)));
    }
    let mut parts = character.parts;
    for part in &mut parts {
        part.weights.retain(|_| is_its_rig);
        part.weights.iter_mut().flatten().for_each(|(joint, _)| *joint = bones[*joint as usize].0 as u32);
    }
    let joints = bones.into_iter().zip(character.joints.iter().map(|joint| joint.bind)).collect();
    OwnMesh { parts, original: character.gltf.filter(|_| is_its_rig).map(|file| Original { file, joints, scale }) }
}
