//! A string round a disc in its plane: the two ways round, and each convention's choice between them.
//!
//! `batch` follows the same rules for four strings at once.

use std::f64::consts::TAU;

use super::Vec2;
use crate::geometry::find_root;

/// Of the radius. The length's error goes with its square.
const RING_TOLERANCE: f64 = 1e-9;
pub(super) const MAX_NEWTON_STEPS: usize = 6;
/// Radians. What is left after such a step is about its square.
pub(super) const LAST_NEWTON_TURN: f64 = 3e-4;

/// A string's ends, both outside the disc.
pub(super) struct Ends {
    radius: f64,
    from: Vec2,
    to: Vec2,
    /// Where the line through them passes the centre, from 0 at one to 1 at the other.
    foot: f64,
    pub cuts: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub entry: Vec2,
    pub exit: Vec2,
    pub length: f64,
    /// The lengths of the straight parts before and after it.
    pub tangents: [f64; 2],
}

/// Where the string from `point` meets the disc, if it then turns anticlockwise (`sense` 1) or clockwise (−1).
#[inline(always)]
pub(super) fn tangent_point(radius: f64, point: &Vec2, sense: f64) -> Vec2 {
    let squared = point.norm_squared();
    let reach = (squared - radius * radius).max(0.0).sqrt();
    (point * radius + Vec2::new(-point.y, point.x) * (sense * reach)) * (radius / squared)
}

/// The way round from one point to another that does not cross the ray away from `side`.
pub(super) fn sense_on_side(from: &Vec2, to: &Vec2, side: &Vec2) -> f64 {
    let short = short_sense(from, to);
    if short * side.perp(from) > 0.0 && short * to.perp(side) > 0.0 { -short } else { short }
}

fn short_sense(from: &Vec2, to: &Vec2) -> f64 {
    if from.perp(to) >= 0.0 { 1.0 } else { -1.0 }
}

impl Ends {
    #[inline(always)]
    pub fn new(radius: f64, from: Vec2, to: Vec2) -> Option<Ends> {
        let (span, squared) = (to - from, radius * radius);
        if from.norm_squared() < squared || to.norm_squared() < squared || span.norm_squared() < 1e-24 * squared {
            return None;
        }
        let foot = -from.dot(&span) / span.norm_squared();
        let cuts = foot > 0.0 && foot < 1.0 && (from + span * foot).norm_squared() < squared;
        Some(Ends { radius, from, to, foot, cuts })
    }

    #[inline(always)]
    fn touch_points(&self, sense: f64) -> [Vec2; 2] {
        [tangent_point(self.radius, &self.from, sense), tangent_point(self.radius, &self.to, -sense)]
    }

    #[inline(always)]
    fn arc(&self, sense: f64, [entry, exit]: [Vec2; 2]) -> Arc {
        let angle = (sense * entry.perp(&exit)).atan2(entry.dot(&exit));
        // Rounding must not make a whole turn of a string that only grazes.
        let grazes = self.cuts && sense == short_sense(&self.from, &self.to);
        let angle = if angle >= 0.0 || grazes { angle.abs() } else { angle + TAU };
        let reach = |end: &Vec2| (end.norm_squared() - self.radius * self.radius).max(0.0).sqrt();
        Arc { entry, exit, length: self.radius * angle, tangents: [reach(&self.from), reach(&self.to)] }
    }

    #[inline(always)]
    fn round(&self, sense: f64) -> Arc {
        self.arc(sense, self.touch_points(sense))
    }

    #[inline(always)]
    pub fn shortest(&self) -> Option<Arc> {
        self.cuts.then(|| self.round(short_sense(&self.from, &self.to)))
    }

    #[inline(always)]
    pub fn on_side(&self, side: &Vec2) -> Option<Arc> {
        let sense = sense_on_side(&self.from, &self.to, side);
        (self.cuts || sense != short_sense(&self.from, &self.to)).then(|| self.round(sense))
    }

    /// A string that misses the disc is drawn to its rim, where both its parts make one angle with it.
    #[inline(always)]
    pub fn through(&self) -> Option<Arc> {
        if self.cuts {
            return None;
        }
        let point = self.rim_point_by_newton().unwrap_or_else(|| self.rim_point_in_bracket());
        let tangents = [(self.from - point).norm(), (self.to - point).norm()];
        Some(Arc { entry: point, exit: point, length: 0.0, tangents })
    }

    /// From the rim's point that is nearest to the string. `None` where an end close to the rim makes it overshoot.
    #[inline(always)]
    fn rim_point_by_newton(&self) -> Option<Vec2> {
        let mut point = self.from.lerp(&self.to, self.foot.clamp(0.0, 1.0));
        for _ in 0..MAX_NEWTON_STEPS {
            point *= self.radius / point.norm();
            // The rates at which one part of the string shortens, and that slows, as the point goes round.
            let rates = |end: &Vec2| {
                let inverse = (end - point).norm().recip();
                let pull = point.perp(end) * inverse;
                (pull, (point.dot(end) - pull * pull) * inverse)
            };
            let (first, second) = (rates(&self.from), rates(&self.to));
            let turn = Some((first.0 + second.0) / (first.1 + second.1)).filter(|_| first.1 + second.1 > 0.0)?;
            point += Vec2::new(-point.y, point.x) * turn;
            if turn.abs() < LAST_NEWTON_TURN {
                return Some(point * (1.0 - 0.5 * turn * turn));
            }
        }
        None
    }

    #[cold]
    fn rim_point_in_bracket(&self) -> Vec2 {
        let (first, last) = (self.from.normalize(), self.to.normalize());
        let on_rim = |part: f64| first.lerp(&last, part).normalize() * self.radius;
        let slip = |part: f64| {
            let point = on_rim(part);
            let pull = |end: &Vec2| point.perp(end) / (end - point).norm().max(f64::MIN_POSITIVE);
            pull(&self.from) + pull(&self.to)
        };
        on_rim(find_root(slip, (0.0, slip(0.0)), (1.0, slip(1.0)), 0.5, RING_TOLERANCE * self.radius))
    }

    /// MuJoCo wraps a string that cuts the disc or passes behind it. It takes the way whose chord lies
    /// more towards `side`, and never one on which the string crosses itself.
    #[inline(always)]
    pub fn on_mujoco_side(&self, side: &Vec2) -> Option<Arc> {
        if !self.cuts && self.from.lerp(&self.to, self.foot.clamp(0.0, 1.0)).dot(side) >= 0.0 {
            return None;
        }
        let (_, sense, points) = match (self.mujoco_way(1.0, side), self.mujoco_way(-1.0, side)) {
            (Some(left), Some(right)) => Some(if left.0 > right.0 { left } else { right }),
            (left, right) => left.or(right),
        }?;
        Some(self.arc(sense, points))
    }

    /// How much one way round lies towards `side`, unless it crosses itself.
    #[inline(always)]
    fn mujoco_way(&self, sense: f64, side: &Vec2) -> Option<(f64, f64, [Vec2; 2])> {
        let [entry, exit] = self.touch_points(sense);
        let middle = entry + exit;
        // The signed square orders them as the cosine does.
        let towards = middle.dot(side) * middle.dot(side).abs() / middle.norm_squared().max(f64::MIN_POSITIVE);
        (!segments_cross([self.from, entry], [self.to, exit])).then_some((towards, sense, [entry, exit]))
    }

    /// OpenSim leaves a string alone that clears a cylinder on its active half. Otherwise the way round is
    /// the one that meets that half, or failing that, leaves from it.
    ///
    /// The half may also be one end of the cylinder. `heights` are then how far the string's ends lie towards that.
    pub fn on_opensim_cylinder(&self, side: &Vec2, heights: [f64; 2]) -> Option<Arc> {
        let is_active = |point: &Vec2, height: f64| point.dot(side) + height >= 0.0;
        let is_clear = match (is_active(&self.from, heights[0]), is_active(&self.to, heights[1])) {
            (true, true) => true,
            (false, false) => false,
            _ => is_active(&self.from.lerp(&self.to, self.foot), heights[0] + (heights[1] - heights[0]) * self.foot),
        };
        if is_clear && !self.cuts {
            return None;
        }
        let (left, right) = (self.touch_points(1.0), self.touch_points(-1.0));
        let [left_is_active, right_is_active] =
            [left, right].map(|way| [0, 1].map(|end| is_active(&way[end], heights[end])));
        let goes_left = match (left_is_active[0], right_is_active[0]) {
            (true, true) => !right_is_active[1],
            (false, false) => {
                !right_is_active[1] && (left_is_active[1] || left[0].dot(&left[1]) < right[0].dot(&right[1]))
            }
            (meets_left, _) => meets_left,
        };
        Some(if goes_left { self.arc(1.0, left) } else { self.arc(-1.0, right) })
    }

    /// OpenSim wraps a sphere only where it is cut, and goes the long way if that bulges towards `side`.
    pub fn on_opensim_sphere(&self, side: &Vec2) -> Option<Arc> {
        let long = -short_sense(&self.from, &self.to);
        let [entry, exit] = self.touch_points(long);
        let has_end_behind = self.from.dot(side) < 0.0 || self.to.dot(side) < 0.0;
        if self.cuts && has_end_behind && (entry - self.from + exit - self.to).dot(side) >= 0.0 {
            return Some(self.arc(long, [entry, exit]));
        }
        self.shortest()
    }
}

#[inline(always)]
fn segments_cross([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> bool {
    let (first, second, apart) = (b - a, d - c, c - a);
    let scale = first.perp(&second);
    let is_within = |part: f64| part * scale >= 0.0 && part.abs() <= scale.abs();
    scale != 0.0 && is_within(apart.perp(&second)) && is_within(apart.perp(&first))
}
