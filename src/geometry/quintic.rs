//! Quintic splines through samples, whose second derivatives are smooth enough to serve as accelerations.

use nalgebra::{Matrix2, Vector2};

/// Several tracks over the same knots. The ends are natural: the third and fourth derivatives are zero there.
#[derive(Clone, Debug)]
pub(crate) struct QuinticSpline {
    knots: Vec<f64>,
    /// For each track, its value and its first two derivatives at each knot.
    tracks: Vec<Vec<[f64; 3]>>,
}

impl QuinticSpline {
    /// `knots` rise, and each track has a value for each of them. Through two knots it is straight, and through one level.
    pub fn new(knots: Vec<f64>, tracks: impl IntoIterator<Item = Vec<f64>>) -> QuinticSpline {
        let widths: Vec<f64> = knots.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let elimination = Elimination::new(&widths);
        let through = |values: Vec<f64>| match values[..] {
            [only] => vec![[only, 0.0, 0.0]],
            [first, last] => [first, last].map(|value| [value, (last - first) / widths[0], 0.0]).to_vec(),
            _ => values.iter().zip(elimination.derivatives(&values)).map(|(&y, own)| [y, own.x, own.y]).collect(),
        };
        QuinticSpline { tracks: tracks.into_iter().map(through).collect(), knots }
    }

    /// Each track's value and its first two derivatives. Outside the knots, they are those at the nearer end.
    pub fn at(&self, x: f64) -> impl Iterator<Item = [f64; 3]> {
        let last = self.knots.len() - 1;
        let next = self.knots.partition_point(|&knot| knot <= x).max(1).min(last);
        let before = next.saturating_sub(1);
        let width = if last == 0 { 1.0 } else { self.knots[next] - self.knots[before] };
        let t = ((x - self.knots[before]) / width).clamp(0.0, 1.0);
        let per_width = width.recip();
        self.tracks.iter().map(move |track| {
            let [value, slope, bend] = hermite(track[before], track[next], width, t);
            [value, slope * per_width, bend * per_width * per_width]
        })
    }
}

/// The quintic between two knots, with its derivatives by `t`, which goes from 0 to 1.
fn hermite([start, slope, bend]: [f64; 3], [end, end_slope, end_bend]: [f64; 3], width: f64, t: f64) -> [f64; 3] {
    let (linear, square) = (slope * width, 0.5 * bend * width * width);
    // What the parabola from the start misses at the end.
    let missed_value = end - start - linear - square;
    let missed_slope = end_slope * width - linear - 2.0 * square;
    let missed_bend = end_bend * width * width - 2.0 * square;
    let cube = 10.0 * missed_value - 4.0 * missed_slope + 0.5 * missed_bend;
    let fourth = -15.0 * missed_value + 7.0 * missed_slope - missed_bend;
    let fifth = 6.0 * missed_value - 3.0 * missed_slope + 0.5 * missed_bend;
    [
        start + t * (linear + t * (square + t * (cube + t * (fourth + t * fifth)))),
        linear + t * (2.0 * square + t * (3.0 * cube + t * (4.0 * fourth + t * 5.0 * fifth))),
        2.0 * square + t * (6.0 * cube + t * (12.0 * fourth + t * 20.0 * fifth)),
    ]
}

// The spline has the least integral of its squared third derivative. That makes a symmetric, block tridiagonal system in
// each knot's slope and bend, to which each interval adds the three blocks below.

/// An interval's block for the knot at its start (`sign` 1) or at its end (−1).
fn own_block(width: f64, sign: f64) -> Matrix2<f64> {
    let mixed = sign * 36.0 / width.powi(2);
    Matrix2::new(192.0 / width.powi(3), mixed, mixed, 9.0 / width)
}

/// Its rows belong to the interval's start, and its columns to the end.
fn coupling(width: f64) -> Matrix2<f64> {
    Matrix2::new(168.0 / width.powi(3), -24.0 / width.powi(2), 24.0 / width.powi(2), -3.0 / width)
}

/// The part of solving that system which is the same for every track.
struct Elimination {
    /// For each knot.
    inverse_pivots: Vec<Matrix2<f64>>,
    intervals: Vec<Interval>,
}

struct Interval {
    /// What a rise of 1 adds to the right-hand sides of the knot at its start. At its end, the bend's has the other sign.
    side_per_rise: Vector2<f64>,
    /// Its coupling, times the inverse pivot of the knot at its start.
    multiplier: Matrix2<f64>,
}

impl Elimination {
    fn new(widths: &[f64]) -> Elimination {
        let (mut inverse_pivots, mut intervals) = (Vec::new(), Vec::new());
        let mut from_before = Matrix2::zeros();
        for &width in widths {
            let inverse_pivot = (from_before + own_block(width, 1.0)).try_inverse().unwrap_or_default();
            let multiplier = inverse_pivot * coupling(width);
            from_before = own_block(width, -1.0) - coupling(width).tr_mul(&multiplier);
            inverse_pivots.push(inverse_pivot);
            intervals.push(Interval { side_per_rise: Vector2::new(360.0 / width, 60.0) / width.powi(3), multiplier });
        }
        inverse_pivots.push(from_before.try_inverse().unwrap_or_default());
        Elimination { inverse_pivots, intervals }
    }

    /// The slope and the bend at each knot.
    fn derivatives(&self, values: &[f64]) -> Vec<Vector2<f64>> {
        let mut sides = Vec::with_capacity(values.len());
        let mut from_before = Vector2::zeros();
        for (interval, ends) in self.intervals.iter().zip(values.windows(2)) {
            let of_rise = interval.side_per_rise * (ends[1] - ends[0]);
            let side = from_before + of_rise;
            from_before = Vector2::new(of_rise.x, -of_rise.y) - interval.multiplier.tr_mul(&side);
            sides.push(side);
        }
        let mut next = self.inverse_pivots[sides.len()] * from_before;
        sides.push(next);
        for (knot, interval) in self.intervals.iter().enumerate().rev() {
            next = self.inverse_pivots[knot] * sides[knot] - interval.multiplier * next;
            sides[knot] = next;
        }
        sides
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parabola_is_exact_to_the_ends_and_a_sine_is_close_between_uneven_knots() {
        let knots: Vec<f64> = (0..100).map(|index| 0.02 * f64::from(index) + 0.005 * f64::from(index % 3)).collect();
        let tracks = [|x: f64| 1.0 + 2.0 * x - 3.0 * x * x, |x: f64| (5.0 * x).sin()];
        let spline = QuinticSpline::new(knots.clone(), tracks.map(|track| knots.iter().map(|&x| track(x)).collect()));
        for x in [0.0, 0.013, 1.0, 1.98] {
            let [value, slope, bend] = spline.at(x).next().unwrap();
            assert!((value - tracks[0](x)).abs() + (slope - 2.0 + 6.0 * x).abs() + (bend + 6.0).abs() < 1e-8);
        }
        let [_, slope, bend] = spline.at(1.011).nth(1).unwrap();
        assert!((slope - 5.0 * 5.055f64.cos()).abs() < 1e-6 && (bend + 25.0 * 5.055f64.sin()).abs() < 1e-4);
    }
}
