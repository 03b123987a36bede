//! A string over an ellipsoid. It meets the skin on the outline that its first end sees, so one angle
//! round that outline names each candidate, and those that go on to hit the other end are geodesics.

use std::f64::consts::TAU;

use super::geodesic::{Shot, Skin};
use super::{Convention, Passage, Touch, over_sphere};
use crate::geometry::{Vec3, find_root, nearest_on_segment};

/// Round the outline. Two geodesics that start closer than this are all but equally long.
const SECTORS: i32 = 16;
/// Of the largest radius.
const MISS_TOLERANCE: f64 = 1e-8;
/// Of the same. The steps of a shot make its miss jump a little; a larger jump is no hit at all.
const FALSE_HIT: f64 = 1e-3;

#[inline(never)]
pub(super) fn touch(radii: &Vec3, ends: &[Vec3; 2], passage: Passage, convention: Convention) -> Option<Touch> {
    // Squeezed to a unit sphere, it is touched by the same strings on the same sides, and that gives a first guess.
    let squeezed = ends.map(|end| end.component_div(radii));
    let passage = match passage {
        Passage::Side(side) => Passage::Side(side.component_div(radii)),
        _ => Passage::Shortest,
    };
    let guess = over_sphere(1.0, &squeezed, passage, Convention::Continuous)?;
    if convention == Convention::OpenSim && !guess.cuts {
        return None;
    }
    let centre = squeezed[0] / squeezed[0].norm_squared();
    let first = guess.entry - centre;
    let second = squeezed[0].normalize().cross(&first);
    let skin = Skin::Quadric { scale: radii.map(f64::recip) };
    let shoot =
        |angle: f64| skin.shoot(ends, (centre + first * angle.cos() + second * angle.sin()).component_mul(radii));

    let shortest_within = |middle: f64, sectors: i32| {
        let angles = (-sectors..=sectors).map(|sector| middle + TAU * f64::from(sector) / f64::from(SECTORS));
        let misses: [(f64, f64); SECTORS as usize + 1] = {
            let mut shots = angles.map(|angle| (angle, shoot(angle).map_or(f64::NAN, |shot| shot.miss)));
            std::array::from_fn(|_| shots.next().unwrap_or((0.0, f64::NAN)))
        };
        let tolerance = MISS_TOLERANCE * radii.max();
        let hits = misses.windows(2).filter(|pair| pair[0].1 * pair[1].1 <= 0.0).filter_map(|pair| {
            let [low, high] = [pair[0], pair[1]];
            let between = low.0 + (high.0 - low.0) * low.1.abs() / (low.1 - high.1).abs().max(f64::MIN_POSITIVE);
            let miss = |angle| shoot(angle).map_or(0.0, |shot| shot.miss);
            shoot(find_root(miss, low, high, between, tolerance))
                .filter(|shot| shot.miss.abs() < FALSE_HIT * radii.max())
        });
        hits.min_by(|a: &Shot, b: &Shot| a.whole_length(ends).total_cmp(&b.whole_length(ends)))
    };
    // A string that lies shallower than the sharpest curve has one geodesic near it, and the others are far longer.
    let depth = 1.0 - nearest_on_segment(&Vec3::zeros(), &squeezed).norm();
    let is_shallow = guess.cuts && guess.length < 1.0 && depth * (radii.max() / radii.min()).powi(2) < 0.5;
    let on_side = || match passage {
        Passage::Side(side) => shortest_within(second.dot(&side).atan2(first.dot(&side)), SECTORS / 4),
        _ => None,
    };
    let shot = (is_shallow.then(|| shortest_within(0.0, 1)).flatten())
        .or_else(on_side)
        .or_else(|| shortest_within(0.0, SECTORS / 2))?;
    Some(Touch { entry: shot.entry, exit: shot.exit, length: shot.length.max(0.0), ..guess })
}
