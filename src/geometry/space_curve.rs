//! A smooth curve through points in space.

use super::Vec3;

/// For each point, the part of the way along the straight lines between them, from 0 to 1. There are two or more.
pub(crate) fn chord_knots(points: &[Vec3]) -> Vec<f64> {
    let chords: Vec<f64> = points.windows(2).map(|pair| (pair[1] - pair[0]).norm()).collect();
    // Points that coincide still get knots that rise.
    let least = (1e-3 * chords.iter().sum::<f64>()).max(f64::MIN_POSITIVE);
    let mut knots = vec![0.0];
    chords.iter().for_each(|chord| knots.push(knots[knots.len() - 1] + chord.max(least)));
    knots.iter().map(|knot| knot / knots[chords.len()]).collect()
}

/// The Catmull-Rom spline that is at `point(index)` at each of the rising `knots`, taken `at` a place among those.
pub(crate) fn catmull_rom(point: impl Fn(usize) -> Vec3, knots: &[f64], at: f64) -> Vec3 {
    let last = knots.len() - 1;
    let next = knots.partition_point(|&knot| knot <= at).clamp(1, last);
    let width = knots[next] - knots[next - 1];
    let tangent = |index: usize| {
        let (before, after) = (index.saturating_sub(1), last.min(index + 1));
        (point(after) - point(before)) * (width / (knots[after] - knots[before]))
    };
    let (rise, leave, arrive) = (point(next) - point(next - 1), tangent(next - 1), tangent(next));
    let t = (at - knots[next - 1]) / width;
    point(next - 1) + (leave + (rise * 3.0 - leave * 2.0 - arrive + (leave + arrive - rise * 2.0) * t) * t) * t
}
