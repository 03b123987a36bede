//! Gives each bone the solid shape with which it meets the ground and the other limbs.

use std::f64::consts::PI;

use super::Parts;
use super::bones::SidedBone;
use crate::geometry::{NO_LENGTH, Point, Vec3};
use crate::kinematics::BoneId;
use crate::mechanics::{Hull, Limb, Sphere};

/// kg/m³.
const FLESH_DENSITY: f64 = 1060.0;
/// Of a capsule's radius. A bone that is wider than this, such as a rib cage, is two capsules side by side.
const WIDE: f64 = 1.2;
/// Of the figure's height: how near to y = 0 the soles of a figure are that is written standing, and how far the rest of it
/// then keeps above them.
const STANDING: f64 = 0.1;
const CLEARANCE: f64 = 0.004;

/// `carriers` has the bone of each belly.
pub(super) fn hull(bones: &[SidedBone<'_>], carriers: &[BoneId], parts: &Parts) -> Hull {
    let (mut hull, mut has_flesh) = (Hull::default(), vec![false; bones.len()]);
    carriers.iter().for_each(|bone| has_flesh[bone.0] = bones[bone.0].0.collision_radius.is_none());
    let mut capsules = parts.secondary.capsules.iter().peekable();
    for (index, bone) in parts.skeleton.bones.iter().enumerate() {
        let (id, capsule) = (BoneId(index), capsules.next_if(|own| own.bone.0 == index));
        // Others only carry points, or lead to a joint.
        if capsule.is_none() && parts.mechanics.masses[index].mass <= 0.0 {
            continue;
        }
        let (ends, radius) = capsule.map_or(([bone.start, bone.end], 0.0), |own| (own.ends, own.radius));
        let flesh =
            if has_flesh[index] && bone.length() > NO_LENGTH { flesh(index, radius, parts) } else { Vec::new() };
        let limbs = if flesh.is_empty() { vec![limb(id, ends, radius)] } else { flesh };
        let is_inside =
            |point: &Point| limbs.iter().any(|own| own.ends.iter().any(|end| (end - point).norm() <= own.radius));
        let points = [bone.start, bone.end].into_iter().chain(parts.appearance.bones[index].outline.iter().copied());
        hull.spheres.extend(points.filter(|point| !is_inside(point)).map(|center| Sphere {
            bone: id,
            center,
            radius: 0.0,
        }));
        for own in &limbs {
            let count = if own.half_length > NO_LENGTH { 2 } else { 1 };
            hull.spheres.extend(own.ends[..count].iter().map(|&center| Sphere {
                bone: id,
                center,
                radius: own.radius,
            }));
        }
        hull.limbs.extend(limbs);
    }
    stand_on_soles(&mut hull.spheres, parts);
    hull
}

fn limb(bone: BoneId, ends: [Point; 2], radius: f64) -> Limb {
    Limb { bone, ends, half_length: 0.5 * (ends[1] - ends[0]).norm(), radius }
}

/// Along the bone, through its centre of mass, and as thick as both its mass and its inertia allow. Nothing, if that is
/// no thicker than the `bare` bone.
fn flesh(index: usize, bare: f64, parts: &Parts) -> Vec<Limb> {
    let (bone, body, look) =
        (&parts.skeleton.bones[index], &parts.mechanics.masses[index], &parts.appearance.bones[index]);
    let by_mass = (body.mass / (FLESH_DENSITY * PI * bone.length())).sqrt();
    // A cylinder's mean square across its axis is a quarter of its radius squared.
    let least_spread = (0.5 * body.inertia.trace() - body.inertia.symmetric_eigenvalues().max()) / body.mass;
    let radius = by_mass.min(2.0 * least_spread.max(0.0).sqrt());
    if radius <= bare {
        return Vec::new();
    }
    let (along, from_start) = ((bone.end - bone.start).normalize(), body.center - bone.start);
    let off_axis = from_start - along * from_start.dot(&along);
    let inset = (radius / bone.length()).min(0.5);
    let beside = |shift: Vec3| {
        limb(
            BoneId(index),
            [inset, 1.0 - inset].map(|part| bone.start.lerp(&bone.end, part) + off_axis + shift),
            radius,
        )
    };
    let (half_width, across) = (0.5 * look.size.width, look.shape_axes.axes.column(0).into_owned());
    match half_width > WIDE * radius {
        true => [-1.0, 1.0].map(|side| beside(across * side * (half_width - radius))).to_vec(),
        false => vec![beside(Vec3::zeros())],
    }
}

/// A figure that is written standing touches the ground with its soles' corners, and with nothing else.
fn stand_on_soles(spheres: &mut Vec<Sphere>, parts: &Parts) {
    let bones = &parts.skeleton.bones;
    let standing =
        parts.mechanics.soles.iter().filter(|sole| {
            sole.corners[0].y.abs() < STANDING * sole.figure_height && bones[sole.bone.0].parent.is_some()
        });
    for sole in standing.clone() {
        let Some(BoneId(root)) = parts.skeleton.ancestry(sole.bone).last() else { continue };
        let lowest = sole.corners[0].y + CLEARANCE * sole.figure_height;
        for sphere in spheres.iter_mut().filter(|own| (root..bones[root].subtree_end).contains(&own.bone.0)) {
            sphere.center.y = sphere.center.y.max(lowest);
            sphere.radius = sphere.radius.min(sphere.center.y - lowest);
        }
    }
    spheres
        .extend(standing.flat_map(|sole| sole.corners.map(|center| Sphere { bone: sole.bone, center, radius: 0.0 })));
}
