//! Rigged characters and their clips, from glTF and BVH files.
//!
//! A character is kept as its file has it: a tree of nodes, which clips move. Its joints are some of those nodes.
//! `human` finds the parts of a human body among them, or among a skeleton's bones.

mod bvh;
mod clip;
mod exported;
mod gltf;
pub(crate) mod human;
mod standing;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use nalgebra::Matrix3;

use crate::diagnostic::{Diagnostic, Error, Source};
use crate::files::{Files, extension};
use crate::geometry::{Frame, Mesh, Placement, Point, Rotation, Vec3};
pub(crate) use clip::Clip;
pub(crate) use gltf::GltfFile;

const MAX_JOINTS: usize = 2_000;

#[derive(Clone)]
pub(crate) struct Character {
    /// It names the file, and has no text.
    pub source: Arc<Source>,
    /// Parents come first, here and among the joints.
    nodes: Vec<Node>,
    pub joints: Vec<Joint>,
    pub clips: Vec<Clip>,
    /// In the bind pose.
    pub parts: Vec<MeshPart>,
    /// From the file's world to Sinew's.
    pub world: Placement,
    /// The file itself, if it is a glTF file with a skin.
    pub gltf: Option<Arc<GltfFile>>,
    /// What cannot be shown as the file has it.
    pub warnings: Vec<Diagnostic>,
}

/// Its place on its parent, where no clip moves it.
#[derive(Clone, Copy, Debug)]
struct Node {
    parent: Option<usize>,
    translation: Vec3,
    rotation: Rotation,
    scale: Vec3,
}

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    /// No two are the same.
    pub name: String,
    pub parent: Option<usize>,
    node: usize,
    /// From its own axes to the world, in the bind pose. It may scale and mirror.
    pub bind: Placement,
    /// In its own axes: where a BVH file's `End Site` is.
    end_site: Option<Vec3>,
    /// Whether no vertex hangs on it. In a file with no mesh, no joint is a helper.
    pub is_helper: bool,
}

/// A mesh of one material.
#[derive(Clone, Debug)]
pub(crate) struct MeshPart {
    pub mesh: Mesh,
    /// One for each vertex.
    pub weights: Vec<Weights>,
    /// Linear red, green and blue for each vertex, or none.
    pub colors: Vec<[f32; 3]>,
    pub material: Material,
    /// Whether it hangs from a joint as a helmet does, and is no skin.
    pub is_rigid: bool,
    pub in_file: PlaceInFile,
}

/// Where a glTF file has a [`MeshPart`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlaceInFile {
    pub node: usize,
    /// Of that node's mesh.
    pub primitive: usize,
    /// From the file's vertices to the bind pose.
    pub to_bind: Placement,
}

/// The joints or the bones that carry a vertex, with weights that add up to 1. The heaviest comes first.
pub(crate) type Weights = [(u32, f32); 4];

#[derive(Clone, Debug, Default)]
pub(crate) struct Material {
    /// Linear red, green and blue, unless the mesh has no material.
    pub color: Option<[f32; 3]>,
    /// The bytes of a PNG or a JPEG file.
    pub texture: Option<Arc<[u8]>>,
    /// Whether the texture's alpha cuts holes.
    #[cfg(feature = "viewer")]
    pub has_holes: bool,
    pub is_double_sided: bool,
}

impl MeshPart {
    /// With no weights and no material.
    pub fn plain(mesh: Mesh) -> MeshPart {
        let (weights, colors, material) = Default::default();
        let in_file = PlaceInFile { node: 0, primitive: 0, to_bind: Placement::identity() };
        MeshPart { mesh, weights, colors, material, is_rigid: false, in_file }
    }
}

pub(crate) fn is_character(path: &Path) -> bool {
    matches!(extension(path).as_str(), "glb" | "gltf" | "bvh" | "fbx")
}

impl Character {
    pub fn read(path: &Path, files: &mut Files) -> Result<Character, Error> {
        let mut character = match extension(path).as_str() {
            "bvh" => bvh::read(path, files)?,
            "fbx" => {
                let message = format!("{} is an FBX file, which Sinew does not read", path.display());
                return Err(Error::new(message, "open it in Blender, and export it as glTF 2.0 (.glb)"));
            }
            _ => gltf::read(path, files)?,
        };
        character.make_names_unique();
        if extension(path) == "bvh" {
            standing::stand_up(&mut character);
        }
        Ok(character)
    }

    fn make_names_unique(&mut self) {
        let written: HashSet<String> = self.joints.iter().map(|joint| joint.name.clone()).collect();
        let mut taken = HashSet::new();
        for joint in &mut self.joints {
            if !taken.insert(joint.name.clone()) {
                let mut numbered = (2..).map(|number| format!("{}_{number}", joint.name));
                joint.name = numbered.find(|name| !written.contains(name) && !taken.contains(name)).unwrap_or_default();
                taken.insert(joint.name.clone());
            }
        }
    }

    /// Scales the character and its clips about the origin.
    pub fn scale_by(&mut self, factor: f64) {
        let scaling = Placement::scaled(Vec3::zeros(), Vec3::repeat(factor));
        self.world = scaling.after(&self.world);
        self.joints.iter_mut().for_each(|joint| joint.bind = scaling.after(&joint.bind));
        for part in &mut self.parts {
            part.mesh.vertices.iter_mut().for_each(|vertex| vertex.position *= factor);
            part.in_file.to_bind = scaling.after(&part.in_file.to_bind);
        }
    }

    /// The metres in one of the file's units.
    pub fn scale(&self) -> f64 {
        self.world.axes.column(0).norm()
    }

    /// What takes each joint from the bind pose to a pose of a clip.
    pub fn player<'a>(&'a self, clip: &'a Clip) -> ClipPlayer<'a> {
        let unbind = self.joints.iter().map(|joint| joint.bind.axes.try_inverse().unwrap_or_else(Matrix3::identity));
        ClipPlayer { character: self, clip, unbind: unbind.collect() }
    }
}

impl Joint {
    /// In the bind pose.
    pub fn start(&self) -> Point {
        self.bind.origin.into()
    }

    pub fn tip(&self) -> Option<Point> {
        self.end_site.map(|site| self.bind.point(&site).into())
    }
}

/// Each node's placement in the `world`.
fn place_nodes(nodes: &[Node], world: &Placement) -> Vec<Placement> {
    let mut placed: Vec<Placement> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let axes = node.rotation.to_rotation_matrix() * Matrix3::from_diagonal(&node.scale);
        let parent = node.parent.map_or(world, |parent| &placed[parent]);
        placed.push(parent.after(&Placement { axes, origin: node.translation }));
    }
    placed
}

pub(crate) struct ClipPlayer<'a> {
    character: &'a Character,
    clip: &'a Clip,
    unbind: Vec<Matrix3<f64>>,
}

impl ClipPlayer<'_> {
    fn place_nodes(&self, time: f64) -> Vec<Placement> {
        let mut nodes = self.character.nodes.clone();
        self.clip.apply(time, &mut nodes);
        place_nodes(&nodes, &self.character.world)
    }

    /// A frame is rigid, so a joint that the clip scales keeps its place and its turn, and loses that scale.
    pub fn frames(&self, time: f64) -> Vec<Frame> {
        let placed = self.place_nodes(time);
        let frame = |(joint, unbind): (&Joint, &Matrix3<f64>)| {
            let rotation = nearest_rotation(&(placed[joint.node].axes * unbind));
            Frame::from_parts((placed[joint.node].origin - rotation * joint.bind.origin).into(), rotation)
        };
        self.character.joints.iter().zip(&self.unbind).map(frame).collect()
    }

    /// A joint that carries skin, and that the clip scales by over 2% at this time.
    pub fn scaled_joint(&self, time: f64) -> Option<&Joint> {
        let placed = self.place_nodes(time);
        let is_scaled = |(joint, unbind): &(&Joint, &Matrix3<f64>)| {
            let axes = placed[joint.node].axes * *unbind;
            !joint.is_helper && axes.column_iter().any(|axis| (axis.norm() - 1.0).abs() > 0.02)
        };
        self.character.joints.iter().zip(&self.unbind).find(is_scaled).map(|(joint, _)| joint)
    }
}

/// The rotation that keeps the direction of the Y axis, and as much as it can of the Z axis.
fn nearest_rotation(axes: &Matrix3<f64>) -> Rotation {
    let y = axes.column(1).try_normalize(f64::MIN_POSITIVE).unwrap_or_else(Vec3::y);
    let turn = Placement::along(Vec3::zeros(), y, axes.column(2).into(), [1.0; 2]).axes;
    Rotation::from_rotation_matrix(&nalgebra::Rotation3::from_matrix_unchecked(turn))
}

fn too_many_joints(source: &Source) -> Diagnostic {
    let message = format!("{} is past the limit of {MAX_JOINTS} joints", source.name);
    Diagnostic::past_limit(message, "export only the joints that deform the mesh")
}

/// Keys that are each within the limit can still pass it together, since scales multiply down a chain of nodes.
pub(crate) fn moves_too_far(motion: &str) -> Diagnostic {
    let message = format!("{motion} moves a joint farther than the limit of 1e9 m");
    Diagnostic::past_limit(message, "check its keys of position and of scale, and export it again")
}
