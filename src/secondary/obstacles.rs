//! The ground, the walls and the capsules on the bones.

use super::SecondaryMotion;
use crate::geometry::{Frame, Vec3, bounds, nearest_on_segment};

/// A solid half of space: all that has `normal · point < offset`.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub normal: Vec3,
    pub offset: f64,
}

/// A capsule over one step.
#[derive(Clone, Copy)]
pub(super) struct MovingCapsule {
    index: usize,
    from: [Vec3; 2],
    to: [Vec3; 2],
    /// The corners of the box around all of it.
    bounds: [Vec3; 2],
    pub radius: f64,
}

#[derive(Clone, Default)]
pub(super) struct Obstacles {
    pub planes: Vec<Plane>,
    pub capsules: Vec<MovingCapsule>,
    pub friction: f64,
    substeps: f64,
}

impl MovingCapsule {
    pub fn ends(&self, fraction: f64) -> [Vec3; 2] {
        [0, 1].map(|end| self.from[end].lerp(&self.to[end], fraction))
    }

    /// How far the point of its axis nearest to `point` moves in the whole step.
    pub fn movement(&self, point: &Vec3) -> Vec3 {
        let axis = self.to[1] - self.to[0];
        let along = ((point - self.to[0]).dot(&axis) / axis.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (self.to[0] - self.from[0]).lerp(&(self.to[1] - self.from[1]), along)
    }
}

impl Obstacles {
    /// Over a step that takes the bones from `before` to `after`.
    pub fn new(secondary: &SecondaryMotion, before: &[Frame], after: &[Frame]) -> Self {
        let mut planes: Vec<Plane> =
            secondary.ground.map(|offset| Plane { normal: Vec3::y(), offset }).into_iter().collect();
        for (axis, walls) in [Vec3::x(), Vec3::z()].into_iter().zip(secondary.walls) {
            planes.extend(walls.into_iter().flat_map(|[least, most]| {
                [Plane { normal: axis, offset: least }, Plane { normal: -axis, offset: -most }]
            }));
        }
        let capsules = secondary.capsules.iter().enumerate().map(|(index, capsule)| {
            let [from, to] =
                [before, after].map(|frames| capsule.ends.map(|end| (frames[capsule.bone.0] * end).coords));
            // A bone that jumps is simply there: it does not bat away what it passes.
            let has_jumped =
                (0..2).any(|end| (to[end] - from[end]).norm() > 2.0 * capsule.radius + 0.25 * (to[1] - to[0]).norm());
            let (from, radius) = (if has_jumped { to } else { from }, capsule.radius);
            let [low, high] = bounds(&[from[0], from[1], to[0], to[1]]);
            MovingCapsule { index, from, to, bounds: [low.add_scalar(-radius), high.add_scalar(radius)], radius }
        });
        Obstacles {
            planes,
            capsules: capsules.collect(),
            friction: secondary.friction,
            substeps: secondary.substeps as f64,
        }
    }

    /// Those that could touch `points` in this step, if they move no farther than `margin`.
    pub fn near(&self, points: &[Vec3], margin: f64, ignored: &[usize]) -> Obstacles {
        let [low, high] = bounds(points);
        let (middle, half) = (0.5 * (low + high), (0.5 * (high - low)).add_scalar(margin));
        let planes =
            self.planes.iter().filter(|plane| plane.normal.dot(&middle) - plane.normal.abs().dot(&half) < plane.offset);
        let (low, high) = (middle - half, middle + half);
        let capsules = self.capsules.iter().filter(|capsule| {
            (0..3).all(|axis| capsule.bounds[0][axis] <= high[axis] && capsule.bounds[1][axis] >= low[axis])
                && !ignored.contains(&capsule.index)
        });
        Obstacles { planes: planes.copied().collect(), capsules: capsules.copied().collect(), ..*self }
    }

    /// Keeps balls of `radius` out. `before` is where each was at the start of the substep.
    pub fn collide(&self, points: &mut [Vec3], before: &mut [Vec3], radius: f64, fraction: f64) {
        for capsule in &self.capsules {
            let (ends, reach) = (capsule.ends(fraction), capsule.radius + radius);
            for (point, before) in points.iter_mut().zip(&mut *before) {
                let away = *point - nearest_on_segment(point, &ends);
                if away.norm_squared() < reach * reach {
                    let normal = away.try_normalize(f64::MIN_POSITIVE).unwrap_or_else(Vec3::y);
                    self.touch(point, before, normal, reach - away.norm(), capsule.movement(point) / self.substeps);
                }
            }
        }
        for plane in &self.planes {
            for (point, before) in points.iter_mut().zip(&mut *before) {
                let depth = plane.offset + radius - plane.normal.dot(point);
                if depth > 0.0 {
                    self.touch(point, before, plane.normal, depth, Vec3::zeros());
                }
            }
        }
    }

    /// `carried` is how far the surface itself moves in the substep.
    fn touch(&self, point: &mut Vec3, before: &mut Vec3, normal: Vec3, depth: f64, carried: Vec3) {
        let moved = *point - *before - carried;
        let approach = (-moved.dot(&normal)).clamp(0.0, depth);
        let slip = moved - normal * moved.dot(&normal);
        *point += normal * depth - slip.cap_magnitude(self.friction * approach);
        // Depth that this substep did not cause is undone without a velocity, or it would pop out.
        *before += normal * (depth - approach);
    }
}
