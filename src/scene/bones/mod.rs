//! A mesh for each kind of bone.
//!
//! Each is built in the bone's own frame: it starts at the origin and runs along +Y, with its front
//! towards +Z.

mod clay;
mod human;
mod limbs;
mod sculpted;
mod trunk;

use crate::appearance::BoneLook;
use crate::geometry::{Detail, Mesh, NO_LENGTH, Placement, Point};
use crate::spec::skeleton::BoneShape;

/// In the world's axes at rest, relative to the bone's start.
pub(super) fn mesh(look: &BoneLook, start: &Point, detail: Detail) -> Mesh {
    let size = look.size;
    let mut placed = Mesh::default();
    for (surface, placement) in &look.meshes {
        placed.add_placed(&surface.mesh(), &Placement { origin: placement.origin - start.coords, ..*placement });
    }
    if size.length < NO_LENGTH || !look.meshes.is_empty() {
        return placed;
    }
    let own = match look.shape {
        BoneShape::None => return placed,
        BoneShape::Long => limbs::long(size, detail),
        BoneShape::Paired => limbs::paired(size, detail),
        BoneShape::Blade => limbs::blade(size, detail),
        BoneShape::Hand => limbs::hand(size, detail),
        BoneShape::Foot => limbs::foot(size, detail),
        BoneShape::Cluster => limbs::cluster(size, detail),
        BoneShape::Ellipsoid => limbs::ellipsoid(size, detail),
        BoneShape::Panel => limbs::panel(size, detail),
        BoneShape::Spine => trunk::spine(size, detail),
        BoneShape::Ribcage => trunk::ribcage(size, detail),
        BoneShape::Pelvis => sculpted::pelvis(size, detail),
        BoneShape::Skull => sculpted::skull(size, detail),
        BoneShape::Femur => human::FEMUR.mesh(look.shape, size, detail),
        BoneShape::Tibia => human::TIBIA.mesh(look.shape, size, detail),
        BoneShape::Instep => human::INSTEP.mesh(look.shape, size, detail),
        BoneShape::Clavicle => human::CLAVICLE.mesh(look.shape, size, detail),
        BoneShape::Scapula => human::SCAPULA.mesh(look.shape, size, detail),
        BoneShape::Humerus => human::HUMERUS.mesh(look.shape, size, detail),
        BoneShape::Ulna => human::ULNA.mesh(look.shape, size, detail),
        BoneShape::Radius => human::RADIUS.mesh(look.shape, size, detail),
        BoneShape::Toes => limbs::toes(size, detail),
        BoneShape::Palm => limbs::palm(size, detail),
        BoneShape::Patella => limbs::patella(size, detail),
        BoneShape::Phalanx => limbs::phalanx(size, detail),
        BoneShape::Muzzle => sculpted::muzzle(size, detail),
    };
    placed.add_placed(&own, &look.shape_axes);
    placed
}
