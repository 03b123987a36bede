//! Follows a taut string along a solid's skin, where it has no closed form.

use std::f64::consts::TAU;

use super::{Solid, Vec2};
use crate::geometry::Vec3;

/// Radians that the normal may turn in one step. Fourth-order steps then lose under 1e-6 of a length.
const STEP_TURN: f64 = 0.15;
const MAX_STEPS: usize = 150;
const FIXED_STEPS: u32 = 24;
/// Radians still to go, at which the string counts as leaving the skin.
const ARRIVED: f64 = 1e-10;

#[derive(Clone, Copy)]
pub(super) enum Skin {
    /// `|x ∘ scale| = 1`. A cylinder's scale has no Z.
    Quadric {
        scale: Vec3,
    },
    Torus {
        radius: f64,
        tube: f64,
    },
}

/// A string from one end, followed until it sees the other.
#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub entry: Vec3,
    pub exit: Vec3,
    /// Along the skin. It is negative where the other end was in sight before the entry.
    pub length: f64,
    /// How far the other end lies to the left of the string's heading, seen from outside.
    pub miss: f64,
}

impl Shot {
    pub fn whole_length(&self, ends: &[Vec3; 2]) -> f64 {
        (self.entry - ends[0]).norm() + self.length + (ends[1] - self.exit).norm()
    }
}

fn outwards(point: &Vec3) -> Vec3 {
    Vec3::new(point.x, point.y, 0.0).try_normalize(0.0).unwrap_or_else(Vec3::x)
}

impl Skin {
    pub fn of(solid: &Solid) -> Skin {
        match *solid {
            Solid::Sphere { radius } => Skin::Quadric { scale: Vec3::repeat(radius.recip()) },
            Solid::Cylinder { radius, .. } => Skin::Quadric { scale: Vec3::new(1.0, 1.0, 0.0) / radius },
            Solid::Ellipsoid { radii } => Skin::Quadric { scale: radii.map(f64::recip) },
            Solid::Torus { radius, tube } => Skin::Torus { radius, tube },
        }
    }

    pub fn normal(&self, point: &Vec3) -> Vec3 {
        self.bend(point, &Vec3::zeros()).0
    }

    /// The normal, and its rate of change along `heading`.
    fn bend(&self, point: &Vec3, heading: &Vec3) -> (Vec3, Vec3) {
        let (gradient, rate) = match self {
            Skin::Quadric { scale } => {
                let squares = scale.component_mul(scale);
                (point.component_mul(&squares), heading.component_mul(&squares))
            }
            Skin::Torus { radius, .. } => {
                let out = outwards(point);
                let along = Vec3::new(-out.y, out.x, 0.0);
                (point - out * *radius, heading - along * (radius * along.dot(heading) / out.dot(point)))
            }
        };
        let inverse = gradient.norm().recip();
        let normal = gradient * inverse;
        (normal, (rate - normal * normal.dot(&rate)) * inverse)
    }

    fn project(&self, point: &Vec3) -> Vec3 {
        match self {
            Skin::Quadric { scale } => {
                let size = point.component_mul(scale).norm();
                point.zip_map(scale, |part, scale| if scale > 0.0 { part / size } else { part })
            }
            Skin::Torus { radius, tube } => outwards(point) * *radius + self.normal(point) * *tube,
        }
    }

    /// One Runge-Kutta step of `x″ = −curvature × normal`.
    fn advance(&self, point: Vec3, heading: Vec3, step: f64) -> (Vec3, Vec3) {
        let pull = |point: Vec3, heading: Vec3| {
            let (normal, rate) = self.bend(&point, &heading);
            (heading, normal * -rate.dot(&heading))
        };
        let from =
            |(velocity, acceleration): (Vec3, Vec3), by: f64| pull(point + velocity * by, heading + acceleration * by);
        let first = pull(point, heading);
        let second = from(first, 0.5 * step);
        let third = from(second, 0.5 * step);
        let fourth = from(third, step);
        let point = self.project(&(point + (first.0 + (second.0 + third.0) * 2.0 + fourth.0) * (step / 6.0)));
        (point, self.flatten(&point, heading + (first.1 + (second.1 + third.1) * 2.0 + fourth.1) * (step / 6.0)))
    }

    fn flatten(&self, point: &Vec3, heading: Vec3) -> Vec3 {
        let normal = self.normal(point);
        (heading - normal * normal.dot(&heading)).normalize()
    }

    /// The skin ahead, seen as a unit circle from its point (0, 1) heading along X: where `target` lies
    /// then, and how many of its radians a metre is. A tangent plane of the skin is a tangent of that circle.
    fn as_circle(&self, point: &Vec3, heading: &Vec3, target: &Vec3) -> (Vec2, f64) {
        let (up, ahead, target) = match self {
            Skin::Quadric { scale } => {
                (point.component_mul(scale), heading.component_mul(scale), target.component_mul(scale))
            }
            Skin::Torus { radius, tube } => {
                let out = outwards(point);
                let in_meridian = |vector: &Vec3| (out * out.dot(vector) + Vec3::z() * vector.z) / *tube;
                let centre = out * *radius;
                (in_meridian(&(point - centre)), in_meridian(heading), in_meridian(&(target - centre)))
            }
        };
        let rate = ahead.norm().max(f64::MIN_POSITIVE);
        (Vec2::new(target.dot(&ahead) / rate, target.dot(&up)), rate)
    }

    /// The string from `ends[0]` that meets the skin at `entry`. `None` if it never sees the other end.
    pub fn shoot(&self, ends: &[Vec3; 2], entry: Vec3) -> Option<Shot> {
        let (mut point, mut heading, mut length) = (entry, self.flatten(&entry, entry - ends[0]), 0.0);
        let mut before: Option<(f64, f64)> = None;
        for _ in 0..MAX_STEPS {
            let (target, rate) = self.as_circle(&point, &heading, &ends[1]);
            let bearing = target.x.atan2(target.y);
            // A target that the string will never see counts as reached where it is passed.
            let turn = bearing + if bearing < -0.5 { TAU } else { 0.0 } - target.norm().recip().min(1.0).acos();
            let (normal, normal_rate) = self.bend(&point, &heading);
            if turn.abs() < ARRIVED {
                return Some(Shot { entry, exit: point, length, miss: normal.cross(&heading).dot(&(ends[1] - point)) });
            }
            let measured = before.map(|(turn_before, step)| (turn_before - turn) / step);
            let slope = measured.filter(|slope| (0.05 * rate..20.0 * rate).contains(slope)).unwrap_or(rate);
            let longest = STEP_TURN / normal_rate.norm().max(rate);
            let step = (turn / slope).min(longest).max(-longest);
            (point, heading) = self.advance(point, heading, step);
            length += step;
            before = Some((turn, step));
        }
        None
    }

    /// Where a geodesic ends. The count of steps is fixed, so that the end moves smoothly with the start.
    pub fn follow(&self, point: Vec3, heading: Vec3, length: f64) -> Vec3 {
        let start = (point, self.flatten(&point, heading));
        (0..FIXED_STEPS).fold(start, |(at, heading), _| self.advance(at, heading, length / f64::from(FIXED_STEPS))).0
    }

    pub fn trace(&self, mut point: Vec3, mut heading: Vec3, mut length: f64, turn: f64) -> Vec<Vec3> {
        let mut points = Vec::new();
        while points.len() < 8 * MAX_STEPS {
            let rate = self.bend(&point, &heading).1.norm().max(self.as_circle(&point, &heading, &point).1);
            let steps = (length * rate / turn).ceil();
            if steps <= 1.0 || steps.is_nan() {
                break;
            }
            (point, heading) = self.advance(point, heading, length / steps);
            length -= length / steps;
            points.push(point);
        }
        points
    }
}
