//! The force curves of Millard and others, 2013: knots with slopes, joined by quintic Bézier corners.

use crate::geometry::find_root;

/// Half the width of the force-length curve's plateau, in optimal lengths.
const PLATEAU: f64 = 0.05;
/// The speed at which the force-velocity curve has its slopes "near the fastest".
const NEAR_FASTEST: f64 = 0.9;

#[derive(Clone, Copy, Debug)]
pub(crate) struct MillardConstants {
    /// Where the force starts, and where it ends.
    pub lengths: [f64; 2],
    /// The length at which its steep rise turns into the shallow one.
    pub transition: f64,
    pub shallow_slope: f64,
    /// Outside those lengths.
    pub least_force: f64,
    /// Of the force-velocity curve: at the fastest shortening, near that, at a standstill, near the fastest
    /// lengthening, and at that.
    pub slopes: [f64; 5],
    pub eccentric_force: f64,
    /// From 0 for nearly straight to 1 for a sharp corner: in shortening, and in lengthening.
    pub curviness: [f64; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Millard {
    by_length: [Corner; 5],
    by_speed: [Corner; 4],
}

#[derive(Clone, Copy, Debug)]
struct Knot {
    x: f64,
    y: f64,
    slope: f64,
}

/// Its inner control points lie in two pairs, one on each knot's tangent.
#[derive(Clone, Copy, Debug)]
struct Corner {
    from: Knot,
    to: Knot,
    xs: [f64; 4],
    ys: [f64; 4],
}

impl MillardConstants {
    /// As OpenSim has them for a muscle with damping.
    pub const USUAL: MillardConstants = MillardConstants {
        lengths: [0.4441, 1.8123],
        transition: 0.73,
        shallow_slope: 0.8616,
        least_force: 0.0,
        slopes: [0.0, 0.25, 5.0, 0.15, 0.0],
        eccentric_force: 1.4,
        curviness: [0.6, 0.9],
    };
}

impl Millard {
    /// `None` if the constants make a curve that turns back on itself.
    pub fn new(constants: &MillardConstants) -> Option<Millard> {
        let (length_knots, speed_knots) = (length_knots(constants), speed_knots(constants));
        let by_length = std::array::from_fn(|index| Corner::new(length_knots[index], length_knots[index + 1], 1.0));
        let by_speed = std::array::from_fn(|index| {
            Corner::new(speed_knots[index], speed_knots[index + 1], constants.curviness[index / 2])
        });
        let goes_forwards = |corner: &Corner| corner.from.x < corner.to.x && corner.xs.is_sorted();
        (by_length.iter().chain(&by_speed).all(goes_forwards)).then_some(Millard { by_length, by_speed })
    }

    pub(super) fn force_length(&self, length: f64) -> f64 {
        value(&self.by_length, length)
    }

    pub(super) fn force_velocity(&self, speed: f64) -> f64 {
        value(&self.by_speed, speed)
    }
}

fn length_knots(constants: &MillardConstants) -> [Knot; 6] {
    let MillardConstants { lengths: [shortest, longest], transition, shallow_slope, least_force, .. } = *constants;
    let [plateau_start, plateau_end] = [1.0 - PLATEAU, 1.0 + PLATEAU];
    let at_transition = 1.0 - shallow_slope * (plateau_start - transition);
    let steep_slope = 1.25 * at_transition / (transition - shortest);
    [
        Knot { x: shortest, y: least_force, slope: 0.0 },
        Knot { x: 0.5 * (shortest + transition), y: 0.5 * at_transition, slope: steep_slope },
        Knot { x: 0.5 * (transition + plateau_start), y: 0.5 * (at_transition + 1.0), slope: shallow_slope },
        Knot { x: 1.0, y: 1.0, slope: 0.0 },
        Knot { x: 0.5 * (plateau_end + longest), y: 0.5, slope: -1.0 / (longest - plateau_end - PLATEAU) },
        Knot { x: longest, y: least_force, slope: 0.0 },
    ]
}

fn speed_knots(MillardConstants { slopes, eccentric_force, .. }: &MillardConstants) -> [Knot; 5] {
    let rise = |outer: f64, near: f64| 0.5 * (outer + near) * (1.0 - NEAR_FASTEST);
    [
        Knot { x: -1.0, y: 0.0, slope: slopes[0] },
        Knot { x: -NEAR_FASTEST, y: rise(slopes[0], slopes[1]), slope: slopes[1] },
        Knot { x: 0.0, y: 1.0, slope: slopes[2] },
        Knot { x: NEAR_FASTEST, y: eccentric_force - rise(slopes[4], slopes[3]), slope: slopes[3] },
        Knot { x: 1.0, y: *eccentric_force, slope: slopes[4] },
    ]
}

/// It goes on straight beyond the outer knots.
fn value(corners: &[Corner], x: f64) -> f64 {
    let corner = corners.iter().find(|corner| x < corner.to.x).unwrap_or(&corners[corners.len() - 1]);
    let Corner { from, to, xs, ys } = corner;
    if x <= from.x || x >= to.x {
        let knot = if x <= from.x { from } else { to };
        return knot.y + knot.slope * (x - knot.x);
    }
    let guess = (x - from.x) / (to.x - from.x);
    bezier(ys, find_root(|along| bezier(xs, along) - x, (0.0, from.x - x), (1.0, to.x - x), guess, 1e-11))
}

/// With each inner control point taken twice.
fn bezier([start, leaving, arriving, end]: &[f64; 4], along: f64) -> f64 {
    let left = 1.0 - along;
    let first_half = left.powi(3) * (start * left * left + leaving * 5.0 * along * (left + 2.0 * along));
    let second_half = along.powi(3) * (end * along * along + arriving * 5.0 * left * (along + 2.0 * left));
    first_half + second_half
}

impl Corner {
    fn new(from: Knot, to: Knot, curviness: f64) -> Corner {
        // Where the two tangents cross.
        let x = match (from.slope - to.slope).abs() > 1e-8 {
            true => (to.y - from.y - to.x * to.slope + from.x * from.slope) / (from.slope - to.slope),
            false => 0.5 * (from.x + to.x),
        };
        let y = to.y + (x - to.x) * to.slope;
        let reach = 0.1 + 0.8 * curviness;
        let controls =
            |start: f64, apex: f64, end: f64| [start, start + reach * (apex - start), end + reach * (apex - end), end];
        Corner { from, to, xs: controls(from.x, x, to.x), ys: controls(from.y, y, to.y) }
    }
}
