//! A glTF file's meshes in the bind pose, with their weights and their materials.

use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};

use super::file::OpenFile;
use super::{Skin, Tree};
use crate::character::{Joint, Material, MeshPart, PlaceInFile, Weights};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Mesh, Placement, Uv, Vec3, Vertex};
use crate::spec::LARGEST_NUMBER;

const MAX_VERTICES: usize = 2_000_000;

/// What carries a mesh.
#[derive(Clone, Copy)]
enum Carrier<'a> {
    Skin(&'a Skin),
    /// As a helmet hangs from the head.
    Joint(usize),
    /// In a file with no skin.
    Nothing,
}

/// With warnings of what is left out. `carriers` has each node's nearest joint.
pub(super) fn read(
    open: &OpenFile,
    tree: &Tree,
    skins: &[Skin],
    carriers: &[Option<usize>],
    joints: &[Joint],
) -> Result<(Vec<MeshPart>, Vec<Diagnostic>), Diagnostic> {
    let (mut parts, mut left_out, mut vertex_count) = (Vec::new(), Vec::new(), 0_usize);
    let mut has_more_weights = false;
    for (node, mesh) in open.document.nodes().filter_map(|node| Some((node.clone(), node.mesh()?))) {
        let (own, name) = (tree.of_file[node.index()], node.name().or(mesh.name()).unwrap_or("a mesh"));
        let (carrier, placement) = match (node.skin(), carriers[own]) {
            (Some(skin), _) => (Carrier::Skin(&skins[skin.index()]), skins[skin.index()].bind_shape),
            _ if skins.is_empty() => (Carrier::Nothing, tree.placed[own]),
            (None, Some(joint)) => {
                let unpose = tree.placed[joints[joint].node].inverse().unwrap_or(Placement::identity());
                (Carrier::Joint(joint), joints[joint].bind.after(&unpose).after(&tree.placed[own]))
            }
            (None, None) => {
                left_out.push(name);
                continue;
            }
        };
        for primitive in mesh.primitives() {
            let count = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
            vertex_count = vertex_count.saturating_add(count);
            if vertex_count > MAX_VERTICES {
                let message = format!("{} is past the limit of {MAX_VERTICES} vertices", open.file.source.name);
                return Err(Diagnostic::past_limit(message, "export a lighter mesh"));
            }
            has_more_weights |= primitive.get(&Semantic::Weights(1)).is_some();
            let in_file = PlaceInFile { node: node.index(), primitive: primitive.index(), to_bind: placement };
            match read_part(open, &primitive, carrier, in_file)? {
                Some(part) => parts.push(part),
                None => left_out.push(name),
            }
        }
    }
    Ok((parts, warnings(&open.file.source.name, &left_out, has_more_weights)))
}

/// `left_out` names the meshes that are not drawn.
fn warnings(file: &str, left_out: &[&str], has_more_weights: bool) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if !left_out.is_empty() {
        let names: Vec<String> = left_out.iter().take(8).map(|name| format!("`{name}`")).collect();
        let message = format!(
            "these meshes of {file} hang from no joint or have no triangles, and are not drawn: {}",
            names.join(", ")
        );
        warnings.push(Diagnostic::warning(message, "to see one, parent it to a bone"));
    }
    if has_more_weights {
        let message = format!("{file} has more than four weights on a vertex, and only the first four are used");
        warnings.push(Diagnostic::warning(message, "limit the weights to four when you export it"));
    }
    warnings
}

fn check_attributes(open: &OpenFile, primitive: &gltf::Primitive<'_>, uv_set: u32) -> Result<(), Diagnostic> {
    use DataType::{F32, U8, U16, U32};
    use Dimensions::{Scalar, Vec2, Vec3, Vec4};
    let count = primitive.get(&Semantic::Positions).map(|positions| positions.count());
    let attributes: [(_, &[_], &[_], _); 6] = [
        (Semantic::Positions, &[Vec3], &[F32], "positions"),
        (Semantic::Normals, &[Vec3], &[F32], "normals"),
        (Semantic::TexCoords(uv_set), &[Vec2], &[F32, U8, U16], "texture coordinates"),
        (Semantic::Colors(0), &[Vec3, Vec4], &[F32, U8, U16], "colours"),
        (Semantic::Joints(0), &[Vec4], &[U8, U16], "joints"),
        (Semantic::Weights(0), &[Vec4], &[F32, U8, U16], "weights"),
    ];
    for (semantic, shapes, types, what) in attributes {
        let Some(accessor) = primitive.get(&semantic) else { continue };
        open.check(&accessor, shapes, types, what)?;
        if Some(accessor.count()) != count {
            return Err(open.damaged(format!("a mesh has more or fewer {what} than positions")));
        }
    }
    primitive.indices().map_or(Ok(()), |indices| open.check(&indices, &[Scalar], &[U8, U16, U32], "indices"))
}

/// `None` if it has no triangles.
fn read_part(
    open: &OpenFile,
    primitive: &gltf::Primitive<'_>,
    carrier: Carrier<'_>,
    in_file: PlaceInFile,
) -> Result<Option<MeshPart>, Diagnostic> {
    let (material, uv_set) = read_material(open, primitive.material().index());
    check_attributes(open, primitive, uv_set)?;
    let mesh = read_mesh(open, primitive, uv_set, &in_file.to_bind)?;
    let reader = primitive.reader(|buffer| open.buffer(buffer));
    let whole = |joint: usize| vec![[(joint as u32, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]; mesh.vertices.len()];
    let weights = match (carrier, reader.read_joints(0).zip(reader.read_weights(0))) {
        (Carrier::Skin(skin), Some((joints, weights))) => {
            let all =
                joints.into_u16().zip(weights.into_f32()).map(|(joints, weights)| normalised(joints, weights, skin));
            all.collect::<Option<_>>()
                .ok_or_else(|| open.damaged("a vertex hangs on a joint that its skin does not have"))?
        }
        (Carrier::Skin(skin), None) => whole(skin.joints[0]),
        (Carrier::Joint(joint), _) => whole(joint),
        (Carrier::Nothing, _) => Vec::new(),
    };
    let colors: Vec<[f32; 3]> = reader.read_colors(0).into_iter().flat_map(|colors| colors.into_rgb_f32()).collect();
    if !colors.as_flattened().iter().all(|channel| channel.is_finite()) {
        return Err(open.damaged("a vertex's colour is not finite"));
    }
    Ok((!mesh.triangles.is_empty()).then_some(MeshPart {
        mesh,
        weights,
        colors,
        material,
        is_rigid: matches!(carrier, Carrier::Joint(_)),
        in_file,
    }))
}

/// Its attributes must have been checked. `placement` takes its vertices to the bind pose.
fn read_mesh(
    open: &OpenFile,
    primitive: &gltf::Primitive<'_>,
    uv_set: u32,
    placement: &Placement,
) -> Result<Mesh, Diagnostic> {
    let reader = primitive.reader(|buffer| open.buffer(buffer));
    let positions = reader.read_positions().into_iter().flatten();
    let mut vertices: Vec<Vertex> = positions.map(|position| Vertex::at(Vec3::from(position.map(f64::from)))).collect();
    for (vertex, normal) in vertices.iter_mut().zip(reader.read_normals().into_iter().flatten()) {
        vertex.normal = Vec3::from(normal.map(f64::from));
    }
    for (vertex, [u, v]) in
        vertices.iter_mut().zip(reader.read_tex_coords(uv_set).into_iter().flat_map(|uvs| uvs.into_f32()))
    {
        // glTF's v runs downwards.
        vertex.uv = Uv::new(u.into(), 1.0 - f64::from(v));
    }
    let indices: Vec<u32> =
        reader.read_indices().map_or_else(|| (0..vertices.len() as u32).collect(), |own| own.into_u32().collect());
    if indices.iter().any(|&index| index as usize >= vertices.len()) {
        return Err(open.damaged("a triangle refers to a vertex that is not there"));
    }
    let mut own = Mesh { vertices, triangles: triangles(primitive.mode(), &indices) };
    if primitive.get(&Semantic::Normals).is_none() {
        own.smooth_normals();
    }
    let mut mesh = Mesh::default();
    mesh.add_placed(&own, placement);
    let mut numbers = mesh.vertices.iter().flat_map(|vertex| vertex.position.iter().chain(&vertex.normal));
    if !numbers.all(|number| number.abs() <= LARGEST_NUMBER) {
        return Err(open.damaged("a vertex is not finite, or is farther off than 1e9"));
    }
    if !mesh.vertices.iter().flat_map(|vertex| vertex.uv.iter()).all(|number| number.is_finite()) {
        return Err(open.damaged("a texture coordinate is not finite"));
    }
    Ok(mesh)
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let in_strip = |(index, own): (usize, &[u32])| [own[0], own[1 + index % 2], own[2 - index % 2]];
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => indices.windows(3).enumerate().map(in_strip).collect(),
        Mode::TriangleFan => indices.windows(2).skip(1).map(|pair| [pair[0], pair[1], indices[0]]).collect(),
        _ => Vec::new(),
    }
}

/// A vertex with no weight at all goes with the first of its joints, as in three.js.
fn normalised(joints: [u16; 4], weights: [f32; 4], skin: &Skin) -> Option<Weights> {
    let weights = weights.map(|weight| if weight.is_finite() { weight.clamp(0.0, 1e6) } else { 0.0 });
    let total: f32 = weights.iter().sum();
    let weights = if total > 0.0 { weights.map(|weight| weight / total) } else { [1.0, 0.0, 0.0, 0.0] };
    let mut all = [(0, 0.0); 4];
    for slot in (0..4).filter(|&slot| weights[slot] > 0.0) {
        all[slot] = (*skin.joints.get(usize::from(joints[slot]))? as u32, weights[slot]);
    }
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    Some(all)
}

/// With the set of texture coordinates that its texture uses.
fn read_material(open: &OpenFile, index: Option<usize>) -> (Material, u32) {
    let json = &open.file.json;
    let material = index.map_or(&serde_json::Value::Null, |index| &json["materials"][index]);
    let (factor, texture) =
        ["baseColorFactor", "baseColorTexture"].map(|key| &material["pbrMetallicRoughness"][key]).into();
    let image = texture["index"].as_u64().and_then(|index| json["textures"][index as usize]["source"].as_u64());
    let material = Material {
        color: index.map(|_| [0, 1, 2].map(|channel| factor[channel].as_f64().unwrap_or(1.0).clamp(0.0, 1.0) as f32)),
        texture: image.and_then(|image| open.file.images.get(image as usize)?.clone()),
        #[cfg(feature = "viewer")]
        has_holes: material["alphaMode"].as_str().is_some_and(|mode| mode != "OPAQUE"),
        is_double_sided: material["doubleSided"] == true,
    };
    (material, texture["texCoord"].as_u64().unwrap_or(0) as u32)
}
