//! How a model looks. None of it bears on motion: only `scene` reads it.

use std::sync::Arc;

use crate::character::{GltfFile, MeshPart};
use crate::geometry::{Placement, Point, Surface, Vec3};
use crate::kinematics::BoneId;
use crate::spec::Color;
use crate::spec::secondary::RopeStyle;
use crate::spec::skeleton::BoneShape;

/// The half width of a chain's link, as a part of the distance from one link to the next.
pub(crate) const LINK_WIDTH: f64 = 0.36;

/// Each list is in the order of the model's own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Appearance {
    pub bones: Vec<BoneLook>,
    pub muscles: Vec<MuscleLook>,
    pub ropes: Vec<RopeLook>,
    pub props: Vec<PropLook>,
    pub soft_bodies: Vec<SoftBodyLook>,
    /// Where the file has a `[skin]`.
    pub skin: Option<SkinLook>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SkinLook {
    /// With none, it is grown.
    pub mesh: Option<Arc<OwnMesh>>,
    /// Metres.
    pub fat: Option<f64>,
    pub bulge: Option<f64>,
    pub color: Option<Color>,
}

/// A user's mesh, in the rest pose.
#[derive(Debug)]
pub(crate) struct OwnMesh {
    /// Their weights are on bones, or are empty where they are yet to be found.
    pub parts: Vec<MeshPart>,
    pub original: Option<Original>,
}

/// The file of a character whose joints are all bones, so that it can be written back.
#[derive(Clone)]
pub(crate) struct Original {
    pub file: Arc<GltfFile>,
    /// For each of its joints: the bone, and the joint's own axes at rest.
    pub joints: Vec<(BoneId, Placement)>,
    /// The metres in one of the file's units.
    pub scale: f64,
}

impl std::fmt::Debug for Original {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.file.source.name)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BoneLook {
    pub shape: BoneShape,
    pub size: Dimensions,
    /// From the shape's own axes, with the bone along Y and its front towards Z, to the world's at rest.
    pub shape_axes: Placement,
    /// Drawn in place of its shape, each with its place in the rest pose.
    pub meshes: Vec<(Arc<Surface>, Placement)>,
    /// The meshes' outermost points in a few directions.
    pub outline: Vec<Point>,
    pub color: Option<Color>,
}

/// Metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dimensions {
    pub length: f64,
    pub width: f64,
    pub depth: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct MuscleLook {
    /// At rest, where the file gives one.
    pub color: Option<Color>,
    pub form: BellyForm,
    /// From 0 at the belly's start to 1 at its end.
    pub thickest: f64,
    /// Bands of tendon across it.
    pub intersections: usize,
    /// In place of the skin's.
    pub bulge: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) enum BellyForm {
    Ellipsoid,
    Bent,
    Sheet(Sheet),
}

/// Each line has two points or more, in the world at rest.
#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub origin: SheetLine,
    pub via: Vec<SheetLine>,
    pub insertion: Option<SheetLine>,
}

pub(crate) type SheetLine = Vec<(BoneId, Point)>;

#[derive(Clone, Debug)]
pub(crate) struct RopeLook {
    pub style: RopeStyle,
    /// Half its width, in metres.
    pub radius: f64,
    pub color: Option<Color>,
}

#[derive(Clone, Debug)]
pub(crate) struct PropLook {
    pub color: Color,
    /// Written on its +Z face.
    pub text: Option<[String; 2]>,
    pub ink: Color,
    /// Of its clear sleeve, if it has one.
    pub sheen: Option<f64>,
    /// How far its clip reaches above its top edge, in metres; 0 with none.
    pub clip_height: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct SoftBodyLook {
    pub color: Color,
    /// The bytes of a PNG file.
    pub texture: Option<Arc<[u8]>>,
}

impl Dimensions {
    pub fn scale(self) -> Vec3 {
        Vec3::new(self.width, self.length, self.depth)
    }
}
