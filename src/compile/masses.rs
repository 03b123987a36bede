//! Gives each bone its mass, its centre and its inertia, from the file or else from its size and its muscles.

use nalgebra::Matrix3;

use super::bones::SidedBone;
use super::mirror::Side;
use super::{Parts, limits};
use crate::diagnostic::Report;
use crate::geometry::{Frame, NO_LENGTH, Placement, Rotation, Vec3, nearest_on_segment};
use crate::kinematics::{Belly, Bone, BoneId, Skeleton};
use crate::mechanics::MassProperties;
use crate::spec::Located;

/// kg/m³. It is above that of flesh, since it also stands for the fat and the skin that are not drawn.
const DENSITY: f64 = 1200.0;

/// The bone that carries a belly's mass: the nearest one in the muscle's `chain`, or that the chain hangs from.
pub(super) fn carrier(belly: &Belly, origin: BoneId, chain: &[BoneId], skeleton: &Skeleton) -> BoneId {
    let center = belly.shape(&belly.rest_line).center.coords;
    let distance = |id: &BoneId| {
        let Bone { start, end, .. } = &skeleton.bones[id.0];
        (nearest_on_segment(&center, &[start.coords, end.coords]) - center).norm()
    };
    let crossed = chain.iter().flat_map(|&bone| skeleton.ancestry(bone).take(2));
    let with_length = crossed.filter(|id| skeleton.bones[id.0].length() > NO_LENGTH);
    with_length.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(origin)
}

/// `carriers` has one for each belly.
pub(super) fn add_masses(bones: &[SidedBone<'_>], carriers: &[BoneId], parts: &mut Parts, report: &mut Report) {
    for (&(spec, side), estimate) in bones.iter().zip(estimates(carriers, parts)) {
        let mass = limits::not_negative("mass", spec.mass.as_ref(), report);
        let mut body = mass.map_or(estimate, |mass| estimate.with_mass(mass));
        if let Some(center) = &spec.center_of_mass {
            body.center = side.vector(center.value.into()).into();
        }
        if let Some(inertia) = spec.inertia.as_ref().and_then(|inertia| read_inertia(inertia, side, report)) {
            body.inertia = inertia;
        }
        parts.mechanics.masses.push(body);
        let turn = spec.force_axes.as_ref().map_or(Vec3::zeros(), |turn| turn.value.map(f64::to_radians).into());
        parts.mechanics.force_axes.push(Rotation::new(side.turn_axis(turn)));
    }
}

/// An elliptic cylinder of each bone's size, with the bellies that it carries.
fn estimates(carriers: &[BoneId], parts: &Parts) -> Vec<MassProperties> {
    let bones = parts.skeleton.bones.iter().zip(&parts.appearance.bones);
    let cylinders = bones.map(|(bone, look)| {
        let axes = look.shape_axes.axes * Matrix3::from_diagonal(&(0.5 * look.size.scale()));
        MassProperties::cylinder(&Placement { axes, origin: nalgebra::center(&bone.start, &bone.end).coords }, DENSITY)
    });
    let mut bodies: Vec<MassProperties> = cylinders.collect();
    for (belly, carrier) in parts.muscles.bellies.iter().zip(carriers) {
        let placement = belly.placement(&belly.shape(&belly.rest_line), &Frame::identity());
        bodies[carrier.0] = bodies[carrier.0].joined(&MassProperties::ellipsoid(&placement, DENSITY));
    }
    bodies
}

fn read_inertia(written: &Located<Vec<f64>>, side: Side, report: &mut Report) -> Option<Matrix3<f64>> {
    // A mirror across x = 0 turns the sign of each product that has one x in it.
    let sign = side.vector(Vec3::x()).x;
    let inertia = match written.value[..] {
        [xx, yy, zz] => MassProperties::inertia_from([xx, yy, zz, 0.0, 0.0, 0.0]),
        [xx, yy, zz, xy, xz, yz] => MassProperties::inertia_from([xx, yy, zz, sign * xy, sign * xz, yz]),
        _ => {
            let message = format!("`inertia` has 3 numbers or 6, and this has {}", written.len());
            report.error(written.span, message, "write [xx, yy, zz] or [xx, yy, zz, xy, xz, yz], in kg m²");
            return None;
        }
    };
    if !MassProperties::is_possible(&inertia) {
        let help = "no principal moment may be negative, or larger than the other two together";
        report.error(written.span, "no body can have this `inertia`", help);
        return None;
    }
    Some(inertia)
}
