//! Reads a glTF file's joints in their bind pose, its meshes and its clips.

mod clips;
mod file;
mod meshes;

use std::path::Path;
use std::sync::Arc;

use gltf::accessor::{DataType, Dimensions};
use nalgebra::{Matrix3, Matrix4, Quaternion};

use super::{Character, Joint, MAX_JOINTS, Node, nearest_rotation, place_nodes, too_many_joints};
use crate::diagnostic::Diagnostic;
use crate::files::Files;
use crate::geometry::{Placement, Rotation, Vec3};
use crate::spec::LARGEST_NUMBER;
pub(crate) use file::GltfFile;
use file::OpenFile;

/// The file's nodes, with parents first.
struct Tree {
    nodes: Vec<Node>,
    /// Where no clip moves them.
    placed: Vec<Placement>,
    /// For each node, its index in the file, and the reverse.
    in_file: Vec<usize>,
    of_file: Vec<usize>,
}

/// A skin of the file.
struct Skin {
    /// Indices among the character's joints.
    joints: Vec<usize>,
    /// From its meshes' vertices to the bind pose.
    bind_shape: Placement,
}

pub(super) fn read(path: &Path, files: &mut Files) -> Result<Character, Diagnostic> {
    let mut open = OpenFile::read(path, files)?;
    let tree = Tree::new(&open)?;
    let (mut joints, joint_of_node) = find_joints(&open, &tree)?;
    let skins = bind_joints(&open, &tree, &joint_of_node, &mut joints)?;
    let (parts, warnings) = meshes::read(&open, &tree, &skins, &joint_of_node, &joints)?;
    if !skins.is_empty() && !parts.is_empty() {
        joints.iter_mut().for_each(|joint| joint.is_helper = true);
        let carrying = parts.iter().flat_map(|part| &part.weights).flatten().filter(|(_, weight)| *weight > 0.0);
        carrying.for_each(|&(joint, _)| joints[joint as usize].is_helper = false);
    }
    let clips = clips::read(&open, &tree)?;
    let warnings = [warnings, Vec::from_iter(clips::left_out(&open, &clips))].concat();

    let in_file = |node: usize| tree.in_file[node];
    open.file.nodes =
        tree.of_file.iter().map(|&node| (tree.nodes[node].parent.map(in_file), tree.placed[node])).collect();
    open.file.joint_nodes = joints.iter().map(|joint| in_file(joint.node)).collect();
    let (source, warnings) = (open.file.source.clone(), [open.warnings, warnings].concat());
    let gltf = (!skins.is_empty()).then(|| Arc::new(open.file));
    Ok(Character { source, nodes: tree.nodes, joints, clips, parts, world: Placement::identity(), gltf, warnings })
}

fn placement(columns: [[f32; 4]; 4]) -> Placement {
    let matrix = Matrix4::from(columns).cast::<f64>();
    Placement { axes: matrix.fixed_view::<3, 3>(0, 0).into(), origin: matrix.column(3).xyz() }
}

fn is_sound(placement: &Placement) -> bool {
    placement.axes.iter().chain(&placement.origin).all(|number| number.abs() <= LARGEST_NUMBER)
}

impl Tree {
    fn new(open: &OpenFile) -> Result<Tree, Diagnostic> {
        let all: Vec<gltf::Node<'_>> = open.document.nodes().collect();
        let mut is_child = vec![false; all.len()];
        if all.iter().flat_map(gltf::Node::children).any(|child| std::mem::replace(&mut is_child[child.index()], true))
        {
            return Err(open.damaged("a node has two parents"));
        }
        let (mut nodes, mut in_file, mut of_file) = (Vec::new(), Vec::new(), vec![0; all.len()]);
        let mut waiting: Vec<(usize, Option<usize>)> =
            (0..all.len()).rev().filter(|&node| !is_child[node]).map(|node| (node, None)).collect();
        while let Some((node, parent)) = waiting.pop() {
            of_file[node] = nodes.len();
            let children: Vec<_> = all[node].children().map(|child| (child.index(), Some(nodes.len()))).collect();
            waiting.extend(children.into_iter().rev());
            nodes.push(read_node(&all[node], parent));
            in_file.push(node);
        }
        let placed = place_nodes(&nodes, &Placement::identity());
        if nodes.len() < all.len() || !placed.iter().all(is_sound) {
            return Err(open.damaged("its nodes form a cycle, or one is larger or farther off than 1e9"));
        }
        Ok(Tree { nodes, placed, in_file, of_file })
    }
}

fn read_node(node: &gltf::Node<'_>, parent: Option<usize>) -> Node {
    match node.transform() {
        gltf::scene::Transform::Decomposed { translation, rotation, scale } => {
            let rotation = Rotation::try_new(Quaternion::from(rotation).cast(), 1e-12).unwrap_or_default();
            Node {
                parent,
                translation: Vec3::from(translation.map(f64::from)),
                rotation,
                scale: Vec3::from(scale.map(f64::from)),
            }
        }
        gltf::scene::Transform::Matrix { matrix } => {
            let Placement { axes, origin } = placement(matrix);
            let rotation = nearest_rotation(&axes);
            Node {
                parent,
                translation: origin,
                rotation,
                scale: (rotation.inverse().to_rotation_matrix() * axes).diagonal(),
            }
        }
    }
}

/// Those of all skins, and for each node its joint. A file of clips alone has no skin, so its joints are its nodes.
fn find_joints(open: &OpenFile, tree: &Tree) -> Result<(Vec<Joint>, Vec<Option<usize>>), Diagnostic> {
    let all: Vec<gltf::Node<'_>> = open.document.nodes().collect();
    let is_clips_alone = open.document.skins().len() == 0 && open.document.animations().len() > 0;
    let mut is_joint: Vec<bool> = all.iter().map(|node| is_clips_alone && node.mesh().is_none()).collect();
    open.document.skins().for_each(|skin| skin.joints().for_each(|node| is_joint[node.index()] = true));

    let mut joints: Vec<Joint> = Vec::new();
    // For each node, the nearest joint at or above it.
    let mut carriers: Vec<Option<usize>> = Vec::new();
    for (node, &index) in tree.in_file.iter().enumerate() {
        let parent = tree.nodes[node].parent.and_then(|parent| carriers[parent]);
        carriers.push(if is_joint[index] { Some(joints.len()) } else { parent });
        if is_joint[index] {
            let name = all[index].name().filter(|name| !name.trim().is_empty());
            let name = name.map_or_else(|| format!("joint_{index}"), str::to_owned);
            joints.push(Joint { name, parent, node, bind: tree.placed[node], end_site: None, is_helper: false });
        }
    }
    if joints.len() > MAX_JOINTS { Err(too_many_joints(&open.file.source)) } else { Ok((joints, carriers)) }
}

/// Moves each joint from the nodes' pose to the bind pose.
fn bind_joints(
    open: &OpenFile,
    tree: &Tree,
    carriers: &[Option<usize>],
    joints: &mut [Joint],
) -> Result<Vec<Skin>, Diagnostic> {
    let mut is_bound = vec![false; joints.len()];
    let mut skins = Vec::new();
    for skin in open.document.skins() {
        let own: Vec<usize> = skin.joints().filter_map(|node| carriers[tree.of_file[node.index()]]).collect();
        let inverses = inverse_binds(open, &skin)?;
        if own.is_empty() || inverses.len() < own.len() {
            return Err(open.damaged("a skin has no joints, or too few inverse bind matrices"));
        }
        // A joint that an earlier skin has bound ties this one to it. Otherwise the topmost decides.
        let (anchor, inverse) = own
            .iter()
            .zip(&inverses)
            .min_by_key(|&(&joint, _)| (!is_bound[joint], joint))
            .unwrap_or((&own[0], &inverses[0]));
        let mut bind_shape = joints[*anchor].bind.after(inverse);
        let by_nodes = || own.iter().zip(&inverses).map(|(&joint, inverse)| joints[joint].bind.after(inverse));
        if !is_bound[*anchor] && by_nodes().any(|other| difference(&other, &bind_shape) > 1e-3) {
            bind_shape = unposed_bind_shape(open, tree, &skin, joints[*anchor].node, bind_shape);
        }
        for (&joint, inverse) in own.iter().zip(&inverses) {
            let bind = inverse.inverse().map(|bind| bind_shape.after(&bind)).filter(is_sound);
            if !std::mem::replace(&mut is_bound[joint], true) {
                joints[joint].bind = bind
                    .ok_or_else(|| open.damaged(format!("the joint `{}` is bound with no size", joints[joint].name)))?;
            }
        }
        skins.push(Skin { joints: own, bind_shape });
    }
    Ok(skins)
}

fn inverse_binds(open: &OpenFile, skin: &gltf::Skin<'_>) -> Result<Vec<Placement>, Diagnostic> {
    let Some(accessor) = skin.inverse_bind_matrices() else {
        return Ok(vec![Placement::identity(); skin.joints().count()]);
    };
    open.check(&accessor, &[Dimensions::Mat4], &[DataType::F32], "inverse bind matrices")?;
    Ok(skin
        .reader(|buffer| open.buffer(buffer))
        .read_inverse_bind_matrices()
        .into_iter()
        .flatten()
        .map(placement)
        .collect())
}

/// How far two placements differ in their turn and their scale, as a part of the second.
fn difference(own: &Placement, other: &Placement) -> f64 {
    (own.axes - other.axes).norm() / other.axes.norm()
}

/// Where the nodes are posed, the top joint's own turn and shift are in `by_top_joint` too. The meshes were then bound
/// in the world, or in the axes of their own node or of the armature, whichever is nearest to that.
fn unposed_bind_shape(
    open: &OpenFile,
    tree: &Tree,
    skin: &gltf::Skin<'_>,
    top: usize,
    by_top_joint: Placement,
) -> Placement {
    let users = open.document.nodes().filter(|node| node.skin().is_some_and(|own| own.index() == skin.index()));
    let nodes = users.map(|node| tree.of_file[node.index()]).chain(tree.nodes[top].parent);
    let choices = [Placement::identity()].into_iter().chain(nodes.map(|node| tree.placed[node]));
    // The inverse bind matrices may hold a scale of their own.
    let size = |axes: &Matrix3<f64>| axes.determinant().abs().cbrt();
    let scaled = choices.map(|own| Placement { axes: own.axes * (size(&by_top_joint.axes) / size(&own.axes)), ..own });
    let is_right_handed = |own: &Placement| own.axes.determinant() > 0.0;
    let fitting = scaled.filter(|own| is_sound(own) && is_right_handed(own) == is_right_handed(&by_top_joint));
    fitting.min_by(|a, b| difference(a, &by_top_joint).total_cmp(&difference(b, &by_top_joint))).unwrap_or(by_top_joint)
}
