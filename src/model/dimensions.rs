//! How large a bone is, and which way it faces.

use super::Bone;
use crate::geometry::{Frame, NO_LENGTH, Placement, Rotation, Vec3};
use crate::spec::skeleton::BoneShape;

/// Metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dimensions {
    pub length: f64,
    pub width: f64,
    pub depth: f64,
}

impl Bone {
    pub fn dimensions(&self) -> Dimensions {
        let length = (self.end - self.start).norm();
        // A human's proportions, where the file gives no size.
        let usual = match self.look.shape {
            BoneShape::Long | BoneShape::None => [0.15, 0.15],
            BoneShape::Paired => [0.19, 0.11],
            BoneShape::Spine => [0.25, 0.25],
            BoneShape::Ribcage => [0.85, 0.6],
            BoneShape::Pelvis => [2.9, 1.6],
            BoneShape::Skull => [0.95, 1.25],
            BoneShape::Muzzle => [0.48, 0.48],
            BoneShape::Panel => [2.0, 0.15],
            BoneShape::Blade => [0.6, 0.1],
            BoneShape::Hand => [0.42, 0.12],
            BoneShape::Foot => [0.42, 0.3],
            BoneShape::Cluster => [1.3, 0.5],
            BoneShape::Ellipsoid => [0.6, 0.6],
        };
        let [width, depth] = self.look.size.unwrap_or(usual.map(|part| part * length));
        Dimensions { length, width, depth }
    }

    pub fn joint_at_rest(&self) -> Frame {
        let axes = self.axes().axes;
        // A right-hand bone's shape is mirrored, and its joint must not be.
        let (y, z) = (axes.column(1).into_owned(), axes.column(2).into_owned());
        Frame::from_parts(self.start.coords.into(), Rotation::from_basis_unchecked(&[y.cross(&z), y, z]))
    }

    /// From a shape's own axes, with the bone along Y and its front towards Z, to the world's at rest.
    pub fn axes(&self) -> Placement {
        let along = (self.end - self.start).try_normalize(NO_LENGTH).unwrap_or_else(Vec3::y);
        let facing = self.look.facing.unwrap_or(if along.z.abs() > 0.75 { Vec3::y() } else { Vec3::z() });
        // The shapes are of the left side.
        let handedness = if self.label.name.ends_with("_r") { -1.0 } else { 1.0 };
        Placement::along(Vec3::zeros(), along, facing, [handedness, 1.0])
    }
}

impl Dimensions {
    pub fn scale(self) -> Vec3 {
        Vec3::new(self.width, self.length, self.depth)
    }
}
