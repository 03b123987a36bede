//! What lies under a skin besides muscle: the organs, the face, and the pads of the hands and the feet.

use crate::appearance::{BoneLook, Dimensions};
use crate::geometry::{Placement, Vec3};
use crate::spec::skeleton::BoneShape;

/// An ellipsoid's centre and its radii, as parts of a bone's width, length and depth. Y runs along the bone, and Z to its front.
type Egg = ([f64; 3], [f64; 3]);

const HEAD: &[Egg] = &[
    ([0.0, 0.47, 0.02], [0.49, 0.53, 0.5]),
    // The face, the jaw and the chin.
    ([0.0, 0.14, 0.2], [0.42, 0.52, 0.3]),
    ([0.0, -0.1, 0.16], [0.36, 0.26, 0.29]),
    ([0.0, -0.28, 0.37], [0.15, 0.11, 0.1]),
    // The throat.
    ([0.0, -0.35, 0.0], [0.3, 0.5, 0.25]),
];
/// The nose, the brow, the lips and the ears. They are too fine for the closing of gaps, and are added after it.
const FACE: &[Egg] = &[
    ([0.0, 0.2, 0.5], [0.06, 0.17, 0.075]),
    ([0.0, 0.09, 0.55], [0.1, 0.065, 0.075]),
    ([0.17, 0.37, 0.46], [0.2, 0.05, 0.07]),
    ([-0.17, 0.37, 0.46], [0.2, 0.05, 0.07]),
    ([0.0, -0.09, 0.47], [0.16, 0.05, 0.06]),
    ([0.51, 0.2, -0.02], [0.07, 0.17, 0.085]),
    ([-0.51, 0.2, -0.02], [0.07, 0.17, 0.085]),
];
const CHEST: &[Egg] = &[([0.0, 0.42, 0.28], [0.47, 0.6, 0.5]), ([0.0, -0.15, 0.3], [0.44, 0.5, 0.43])];
const HIPS: &[Egg] = &[([0.0, 0.35, 0.0], [0.5, 1.2, 0.52])];
const PALM: &[Egg] = &[([0.0, 0.28, 0.1], [0.5, 0.3, 0.55])];
const FOOT: &[Egg] = &[([0.0, 0.45, -0.25], [0.45, 0.65, 0.42])];

fn placed(eggs: &'static [Egg], look: &BoneLook, start: Vec3) -> impl Iterator<Item = Placement> {
    let (size, bone) = (Dimensions::scale(look.size), Placement { origin: start, ..look.shape_axes });
    eggs.iter().map(move |&(center, radii)| {
        bone.after(&Placement::scaled(Vec3::from(center).component_mul(&size), Vec3::from(radii).component_mul(&size)))
    })
}

/// Each takes the unit sphere to its place in the rest pose.
pub(super) fn fillings(look: &BoneLook, start: Vec3) -> impl Iterator<Item = Placement> {
    let eggs = match look.shape {
        BoneShape::Skull => HEAD,
        BoneShape::Ribcage => CHEST,
        BoneShape::Pelvis => HIPS,
        BoneShape::Palm | BoneShape::Hand => PALM,
        BoneShape::Instep | BoneShape::Foot => FOOT,
        _ => &[],
    };
    placed(eggs, look, start)
}

pub(super) fn features(look: &BoneLook, start: Vec3) -> impl Iterator<Item = Placement> {
    placed(if look.shape == BoneShape::Skull { FACE } else { &[] }, look, start)
}
