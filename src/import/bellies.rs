//! Gives each muscle a belly with the volume that its force and its fibres imply.

use std::f64::consts::PI;

use super::anatomy::Anatomy;
use super::hill::Hill;
use crate::compile::{Parts, STRESS};
use crate::geometry::line_length;
use crate::kinematics::point_along;
use crate::spec::placeless;
use crate::spec::skeleton::Skeleton;
use crate::spec::text::{rounded, significant};

/// A belly's length over its radius. Short fibres lie slanted along an inner tendon, so their belly is far longer than
/// they are.
const SLENDERNESS: f64 = 10.0;
/// Parts of the path: the longest belly, and the fibres of a muscle whose model gives none that could fit.
const LONGEST_BELLY: f64 = 0.86;
const FIBERS: [f64; 2] = [0.08, 0.9];
const USUAL_FIBERS: f64 = 0.35;
/// Of all the tendon, the part that lies at the origin. Most muscles are fleshy there.
const TENDON_AT_ORIGIN: f64 = 0.1;
/// Of the belly's length. A line of pull that stands for a part of a broad muscle can be very short.
const THICKEST: f64 = 0.22;

/// `survey` is the spec as it compiles now. Call it once the fibres' lengths are known.
pub(super) fn add_bellies(spec: &mut Skeleton, anatomy: &Anatomy, survey: &Parts) {
    for (index, muscle) in spec.muscles.iter_mut().enumerate() {
        let line = &survey.muscles.bellies[index].rest_line;
        let path_length = line_length(line);
        let Some((volume, fiber_length)) = flesh(&anatomy.muscles[index].hill, path_length) else { continue };
        // An ellipsoid's volume is 2/3 π × radius² × length.
        let slender_length = (1.5 * volume * SLENDERNESS.powi(2) / PI).cbrt();
        let part = (slender_length.max(fiber_length) / path_length).min(LONGEST_BELLY);
        let start = TENDON_AT_ORIGIN * (1.0 - part);
        let ends = [start, start + part].map(|end| rounded(end, 3));
        let [from, to] = ends.map(|end| point_along(line, end * path_length));
        let chord = (to - from).norm().max(0.25 * part * path_length);
        let radius = (1.5 * volume / (PI * chord)).sqrt().min(THICKEST * part * path_length);
        muscle.belly = Some(placeless(ends));
        muscle.radius = Some(placeless(significant(radius, 4)));
        muscle.bend = !muscle.via.is_empty();
    }
}

/// The volume, as the cross-section that gives the force times the fibres' length; and that length.
fn flesh(hill: &Hill, path_length: f64) -> Option<(f64, f64)> {
    let force = hill.max_force.filter(|force| (1.0..1e9).contains(force) && path_length > 1e-6)?;
    let [shortest, longest] = FIBERS.map(|part| part * path_length);
    let stated = hill.fiber_length.filter(|length| *length > 0.0);
    let fiber_length = stated.map_or(USUAL_FIBERS * path_length, |length| length.clamp(shortest, longest));
    Some((force / STRESS * fiber_length, fiber_length))
}
