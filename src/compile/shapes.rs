//! Turns a bone's `shape`, `size` and `facing` into its look, and into the facts of motion that they imply: its
//! rest frame, its sole and its collision capsule. Nothing that moves a figure needs the look itself.

use super::limits;
use super::mirror::Side;
use crate::appearance::{BoneLook, Dimensions};
use crate::diagnostic::Report;
use crate::geometry::{Frame, NO_LENGTH, Placement, Point, Rotation, Vec3};
use crate::kinematics::BoneId;
use crate::secondary::Capsule;
use crate::spec::skeleton::{self as spec, BoneShape};

/// How far a heel reaches back from the ankle, as a part of the foot's reach forwards.
const HEEL: f64 = 0.3;
/// The same, where that reach ends at the ball.
const HEEL_OF_INSTEP: f64 = 0.42;
/// How far the middle of a rib cage lies in front of the spine that is its bone, as a part of its depth.
const RIBCAGE_SHIFT: f64 = 0.3;

/// `name` is the bone's on this `side`.
pub(super) fn look(
    spec: &spec::Bone,
    side: Side,
    name: &str,
    [start, end]: [Point; 2],
    report: &mut Report,
) -> BoneLook {
    let length = (end - start).norm();
    let written_size = spec.size.as_ref().and_then(|size| limits::size(size, report));
    let [width, depth] = written_size.unwrap_or(usual_proportions(spec.shape).map(|part| part * length));

    let along = (end - start).try_normalize(NO_LENGTH).unwrap_or_else(Vec3::y);
    let usual_facing = if along.z.abs() > 0.75 { Vec3::y() } else { Vec3::z() };
    let facing = limits::direction("facing", spec.facing.as_ref(), report).map_or(usual_facing, |own| side.vector(own));
    // The shapes are of the left side.
    let handedness = if name.ends_with("_r") { -1.0 } else { 1.0 };
    BoneLook {
        shape: spec.shape,
        size: Dimensions { length, width, depth },
        shape_axes: Placement::along(Vec3::zeros(), along, facing, [handedness, 1.0]),
        meshes: Vec::new(),
        outline: Vec::new(),
        color: spec.color,
    }
}

/// A human's width and depth, as parts of the bone's length.
pub(crate) fn usual_proportions(shape: BoneShape) -> [f64; 2] {
    match shape {
        BoneShape::Long | BoneShape::None | BoneShape::Femur | BoneShape::Humerus | BoneShape::Clavicle => [0.15, 0.15],
        BoneShape::Ulna | BoneShape::Radius => [0.11, 0.11],
        BoneShape::Paired | BoneShape::Tibia => [0.19, 0.11],
        BoneShape::Spine => [0.25, 0.25],
        BoneShape::Ribcage => [0.85, 0.6],
        BoneShape::Pelvis => [2.9, 1.6],
        BoneShape::Skull => [0.95, 1.25],
        BoneShape::Muzzle => [0.48, 0.48],
        BoneShape::Panel => [2.0, 0.15],
        BoneShape::Blade => [0.6, 0.1],
        BoneShape::Hand | BoneShape::Palm => [0.42, 0.12],
        BoneShape::Foot => [0.42, 0.3],
        BoneShape::Cluster => [1.3, 0.5],
        BoneShape::Ellipsoid => [0.6, 0.6],
        BoneShape::Instep => [0.62, 0.45],
        BoneShape::Toes => [1.4, 0.3],
        BoneShape::Scapula => [0.7, 0.1],
        BoneShape::Patella => [0.84, 0.92],
        BoneShape::Phalanx => [0.36, 0.36],
    }
}

pub(super) fn rest_frame(start: Point, look: &BoneLook) -> Frame {
    // A right-hand bone's shape is mirrored and its frame must not be, so X is made anew.
    let y = look.shape_axes.axes.column(1).into_owned();
    let z = look.shape_axes.axes.column(2).into_owned();
    Frame::from_parts(start.coords.into(), Rotation::from_basis_unchecked(&[y.cross(&z), y, z]))
}

/// The spots of the plane y = 0 that lie under its heel and its toe.
pub(super) fn sole([start, end]: [Point; 2], shape: BoneShape) -> [Point; 2] {
    let is_upright = (end - start).normalize().y < -0.5;
    let heel = match shape {
        BoneShape::Foot => start + (start - end) * HEEL,
        BoneShape::Instep => start + (start - end) * HEEL_OF_INSTEP,
        // Such as a hoof's, which stands on its tip alone.
        _ if is_upright => end,
        _ => start,
    };
    [heel, end].map(|point| Point::new(point.x, 0.0, point.z))
}

/// Its round ends stop at the bone's own, so that what hangs from a bone's tip hangs clear.
pub(super) fn capsule(
    bone: BoneId,
    [start, end]: [Point; 2],
    written_radius: Option<f64>,
    look: &BoneLook,
) -> Option<Capsule> {
    let Dimensions { length, width, depth } = look.size;
    let usual_radius = if look.shape == BoneShape::None { 0.0 } else { 0.5 * width.min(depth) };
    let radius = written_radius.unwrap_or(usual_radius);
    if radius <= 0.0 {
        return None;
    }
    let inset = (radius / length).min(0.5);
    let front = look.shape_axes.axes.column(2);
    let shift = if look.shape == BoneShape::Ribcage { front * RIBCAGE_SHIFT * depth } else { Vec3::zeros() };
    Some(Capsule { bone, ends: [inset, 1.0 - inset].map(|along| start.lerp(&end, along) + shift), radius })
}
