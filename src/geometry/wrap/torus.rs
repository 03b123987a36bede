//! A string through a torus. One angle round the ring names each place where it could meet the tube.
//!
//! This finds one touch, the earliest. A slanting string has a second on the far rim, so a path lists a
//! torus twice. That one is `Inside`: the string is through the hole already.

use std::f64::consts::TAU;

use super::disc::{sense_on_side, tangent_point};
use super::geodesic::{Shot, Skin};
use super::{Passage, Touch, Vec2};
use crate::geometry::{Vec3, find_root};

const SAMPLES: usize = 32;
/// In tube radii. A sample of the string this near to the centre line may have a neighbour in the tube.
const NEAR: f64 = 1.3;
/// Of the tube's radius.
const MISS_TOLERANCE: f64 = 1e-9;

#[inline(never)]
pub(super) fn touch(radius: f64, tube: f64, ends: &[Vec3; 2], passage: Passage) -> Option<Touch> {
    let [from, to] = ends;
    // A string that is known to come from one face stays hooked while an end goes round the outside of the ring.
    let has_gone_round = |face: &f64| {
        [from.z * face, -to.z * face].iter().zip(ends).any(|(&height, end)| height <= 0.0 && end.xy().norm() > radius)
    };
    let hooked = if let Passage::Side(face) = passage { Some(face.z.signum()) } else { None };
    let hooked = hooked.filter(|face| from.z * to.z >= 0.0 && has_gone_round(face));
    let solve = |angle: f64| settle(radius, tube, ends, angle, hooked).filter(|shot| shot.length > 0.0);
    let misses_hole = from.z * to.z < 0.0 && from.lerp(to, from.z / (from.z - to.z)).xy().norm() > radius;
    let passes_outside = hooked.is_some() || misses_hole && !matches!(passage, Passage::Inside);
    let shot = if passes_outside {
        let angle = |sample: usize| TAU * sample as f64 / SAMPLES as f64;
        let detours: [f64; SAMPLES + 2] = std::array::from_fn(|sample| {
            let on_ring = Vec3::new(angle(sample).cos(), angle(sample).sin(), 0.0) * radius;
            (on_ring - from).norm() + (to - on_ring).norm()
        });
        let shots = dips(&detours).filter_map(|sample| solve(angle(sample)));
        shots.min_by(|a, b| a.whole_length(ends).total_cmp(&b.whole_length(ends)))
    } else {
        // Only the part of the string within reach of the torus is sampled.
        let span = to - from;
        let (foot, half) = (-from.dot(&span) / span.norm_squared(), (radius + 2.0 * tube) / span.norm());
        let [first, last] = [foot - half, foot + half].map(|part| part.clamp(0.0, 1.0));
        let point = |sample: usize| from + span * (first + (last - first) * sample as f64 / SAMPLES as f64);
        let gaps: [f64; SAMPLES + 1] =
            std::array::from_fn(|sample| Vec2::new(point(sample).xy().norm() - radius, point(sample).z).norm());
        let near = dips(&gaps).filter(|&sample| gaps[sample] < NEAR * tube);
        near.map(point).find_map(|point| solve(point.y.atan2(point.x)))
    }?;
    Some(Touch {
        entry: shot.entry,
        exit: shot.exit,
        length: shot.length,
        shrink: 1.0,
        cuts: !passes_outside,
        lead: None,
    })
}

fn dips(values: &[f64]) -> impl Iterator<Item = usize> {
    (1..values.len() - 1).filter(|&index| values[index] < values[index - 1] && values[index] <= values[index + 1])
}

/// Lets the string slide round the ring from `start` until it is taut.
fn settle(radius: f64, tube: f64, ends: &[Vec3; 2], start: f64, sense: Option<f64>) -> Option<Shot> {
    let outwards = |angle: f64| Vec3::new(angle.cos(), angle.sin(), 0.0);
    let in_meridian = |end: &Vec3, angle: f64| Vec2::new(outwards(angle).dot(end) - radius, end.z);
    let [from, to] = ends.map(|end| in_meridian(&end, start));
    let sense = sense.unwrap_or_else(|| sense_on_side(&from, &to, &-Vec2::x()));
    let shoot = |angle: f64| {
        let on_tube = tangent_point(tube, &in_meridian(&ends[0], angle), sense).normalize() * tube;
        Skin::Torus { radius, tube }.shoot(ends, outwards(angle) * (radius + on_tube.x) + Vec3::z() * on_tube.y)
    };
    // Positive where the far end pulls it towards greater angles.
    let pull = |angle: f64| shoot(angle).map(|shot| -sense * shot.miss);
    let tolerance = MISS_TOLERANCE * tube;
    let mut here = (start, pull(start)?);
    let mut stride = (0.25 * tube / radius).min(0.1).copysign(here.1);
    for _ in 0..SAMPLES {
        if here.1.abs() <= tolerance {
            return shoot(here.0);
        }
        let Some(next) = pull(here.0 + stride).map(|pull| (here.0 + stride, pull)) else {
            stride *= 0.25;
            continue;
        };
        if next.1 * here.1 < 0.0 {
            let [low, high] = if stride > 0.0 { [here, next] } else { [next, here] };
            let between = low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1);
            return shoot(find_root(|angle| pull(angle).unwrap_or(0.0), low, high, between, tolerance));
        }
        (here, stride) = (next, (1.5 * stride).clamp(-0.3, 0.3));
    }
    None
}
