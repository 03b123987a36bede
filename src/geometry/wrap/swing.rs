//! How a string gets from the short way round a sphere to the long way, without a jump.
//!
//! The shortest string slips round the sphere's flank as its ends move. Once it would leave its side, it is
//! led through a point that swings back over that side, until it lies on the long great circle.

use std::f64::consts::PI;

use super::{Convention, Passage, Touch, over_sphere};
use crate::geometry::{Vec3, nearest_on_segment};

/// Keeps a point that lies on the skin outside it, despite rounding.
pub(super) const LIFT: f64 = 1.0 + 1e-9;

/// How far the ray away from `side` points in between the ends, and how far out of their plane.
pub(super) fn strain(ends: &[Vec3; 2], side: &Vec3) -> Option<[f64; 2]> {
    let [from, to] = [ends[0].try_normalize(0.0)?, ends[1].try_normalize(0.0)?];
    let normal = from.cross(&to).try_normalize(1e-12)?;
    Some([side.cross(&from).dot(&normal).min(to.cross(side).dot(&normal)), side.dot(&normal)])
}

/// The point that leads the string, if it is between the two ways.
pub(super) fn guide(radius: f64, ends: &[Vec3; 2], side: &Vec3) -> Option<Vec3> {
    let ([between, aside], normal) = (strain(ends, side)?, ends[0].cross(&ends[1]).try_normalize(0.0)?);
    let part = Some(between / aside.abs()).filter(|part| *part > 0.0 && *part < 1.0)?;
    let (nearest, (sine, cosine)) = (nearest_on_segment(&Vec3::zeros(), ends), (PI * part).sin_cos());
    let distance = radius * LIFT + (nearest.norm() - radius).max(0.0) * (1.0 - part);
    Some((nearest.try_normalize(0.0)? * cosine + normal * (sine * aside.signum())) * distance)
}

/// The touches before the guide and after it.
pub(super) fn halves(radius: f64, ends: &[Vec3; 2], guide: Vec3) -> [Option<Touch>; 2] {
    [[ends[0], guide], [guide, ends[1]]]
        .map(|half| over_sphere(radius, &half, Passage::Shortest, Convention::Continuous))
}

pub(super) fn touch(radius: f64, ends: &[Vec3; 2], guide: Vec3) -> Touch {
    let [first, second] = halves(radius, ends, guide);
    let lengths =
        [first.map(|on| on.length + (guide - on.exit).norm()), second.map(|on| on.length + (on.entry - guide).norm())];
    Touch {
        entry: first.map_or(guide, |on| on.entry),
        exit: second.map_or(guide, |on| on.exit),
        length: lengths.into_iter().flatten().sum(),
        shrink: 1.0,
        cuts: first.or(second).is_some(),
        lead: Some(0.0),
    }
}
