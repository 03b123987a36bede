//! A mesh for each kind of bone.
//!
//! Each is built in the bone's own frame: it starts at the origin and runs along +Y, with its front
//! towards +Z.

mod clay;
mod limbs;
mod sculpted;
mod trunk;

use super::mesh::{Detail, Mesh, Placement};
use crate::geometry::{NO_LENGTH, Vec3};
use crate::model::Bone;
use crate::spec::skeleton::BoneShape;

/// Metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dimensions {
    pub length: f64,
    pub width: f64,
    pub depth: f64,
}

impl Dimensions {
    pub fn of(bone: &Bone) -> Dimensions {
        let length = (bone.end - bone.start).norm();
        // A human's proportions, where the file gives no size.
        let usual = match bone.look.shape {
            BoneShape::Long | BoneShape::None => [0.15, 0.15],
            BoneShape::Paired => [0.19, 0.11],
            BoneShape::Spine => [0.25, 0.25],
            BoneShape::Ribcage => [0.85, 0.6],
            BoneShape::Pelvis => [2.9, 1.6],
            BoneShape::Skull => [0.95, 1.25],
            BoneShape::Muzzle => [0.48, 0.48],
            BoneShape::Blade => [0.6, 0.1],
            BoneShape::Hand => [0.42, 0.12],
            BoneShape::Foot => [0.42, 0.3],
            BoneShape::Cluster => [1.3, 0.5],
            BoneShape::Ellipsoid => [0.6, 0.6],
        };
        let [width, depth] = bone.look.size.unwrap_or(usual.map(|part| part * length));
        Dimensions { length, width, depth }
    }

    fn scale(self) -> Vec3 {
        Vec3::new(self.width, self.length, self.depth)
    }
}

/// In the world's axes at rest, relative to the bone's start.
pub(super) fn mesh(bone: &Bone, detail: Detail) -> Mesh {
    let size = Dimensions::of(bone);
    let mut placed = Mesh::default();
    if size.length < NO_LENGTH {
        return placed;
    }
    let own = match bone.look.shape {
        BoneShape::None => return placed,
        BoneShape::Long => limbs::long(size, detail),
        BoneShape::Paired => limbs::paired(size, detail),
        BoneShape::Blade => limbs::blade(size, detail),
        BoneShape::Hand => limbs::hand(size, detail),
        BoneShape::Foot => limbs::foot(size, detail),
        BoneShape::Cluster => limbs::cluster(size, detail),
        BoneShape::Ellipsoid => limbs::ellipsoid(size, detail),
        BoneShape::Spine => trunk::spine(size, detail),
        BoneShape::Ribcage => trunk::ribcage(size, detail),
        BoneShape::Pelvis => sculpted::pelvis(size, detail),
        BoneShape::Skull => sculpted::skull(size, detail),
        BoneShape::Muzzle => sculpted::muzzle(size, detail),
    };
    let along = (bone.end - bone.start) / size.length;
    let facing = bone.look.facing.unwrap_or(if along.z.abs() > 0.75 { Vec3::y() } else { Vec3::z() });
    // The meshes are of the left side.
    let handedness = if bone.label.name.ends_with("_r") { -1.0 } else { 1.0 };
    placed.add_placed(&own, &Placement::along(Vec3::zeros(), along, facing, [handedness, 1.0]));
    placed
}
