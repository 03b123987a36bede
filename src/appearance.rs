//! How a model looks. None of it bears on motion: only `scene` reads it.

use std::sync::Arc;

use crate::geometry::{Placement, Point, Surface, Vec3};
use crate::kinematics::BoneId;
use crate::spec::Color;
use crate::spec::secondary::RopeStyle;
use crate::spec::skeleton::BoneShape;

/// Each list is in the order of the model's own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Appearance {
    pub bones: Vec<BoneLook>,
    pub muscles: Vec<MuscleLook>,
    pub ropes: Vec<RopeLook>,
    pub props: Vec<PropLook>,
    pub soft_bodies: Vec<SoftBodyLook>,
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
