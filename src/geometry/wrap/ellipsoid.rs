//! A string over an ellipsoid. It meets the skin on the outline that its first end sees, so one angle
//! round that outline names each candidate, and those that go on to hit the other end are geodesics.

use std::f64::consts::{PI, TAU};

use super::geodesic::{Shot, Skin};
use super::swing::{LIFT, strain};
use super::{Convention, Passage, Touch};
use crate::geometry::{Vec3, find_root, nearest_on_segment};

/// Round the outline. Two geodesics that start closer than this are all but equally long.
const SECTORS: usize = 16;
const SECTOR: f64 = TAU / SECTORS as f64;
/// Of the largest radius.
const MISS_TOLERANCE: f64 = 1e-8;
/// Of the same. The steps of a shot make its miss jump a little; a larger jump is no hit at all.
const FALSE_HIT: f64 = 1e-3;
/// Of the radius: how far before the centre a string starts to be held to its side.
const HELD_FROM: f64 = 0.1;
/// Radians from its side, within which a string settles where the skin holds it firmly.
const GROOVE: f64 = 0.8;

/// Squeezed to a unit sphere, an ellipsoid is touched by the same strings on the same sides. The outline is then a
/// circle, whose angle 0 is where the short way round that sphere starts.
struct Outline<'a> {
    radii: &'a Vec3,
    ends: &'a [Vec3; 2],
    squeezed: [Vec3; 2],
    /// Towards the first end, and then towards the angles 0 and a quarter turn.
    axes: [Vec3; 3],
    /// The straight string's point that is nearest to the centre, squeezed.
    nearest: Vec3,
}

#[inline(never)]
pub(super) fn touch(radii: &Vec3, ends: &[Vec3; 2], passage: Passage, convention: Convention) -> Option<Touch> {
    let outline = Outline::new(radii, ends)?;
    match passage {
        Passage::Side(side) if convention == Convention::Continuous => outline.held(&side.component_div(radii)),

        _ if !outline.cuts() => None,
        Passage::Side(side) => outline.on_half(&side.try_normalize(0.0)?),
        _ => outline.free(),
    }
}

/// Where a guided string is, `lead` along the skin from its entry, and its touch from there on.
pub(super) fn onwards(radii: &Vec3, ends: &[Vec3; 2], entry: Vec3, lead: f64) -> (Vec3, Option<Touch>) {
    let guide = LIFT * if lead > 0.0 { skin(radii).follow(entry, entry - ends[0], lead) } else { entry };
    (guide, touch(radii, &[guide, ends[1]], Passage::Shortest, Convention::Continuous))
}

fn skin(radii: &Vec3) -> Skin {
    Skin::Quadric { scale: radii.map(f64::recip) }
}

impl<'a> Outline<'a> {
    fn new(radii: &'a Vec3, ends: &'a [Vec3; 2]) -> Option<Self> {
        let squeezed = ends.map(|end| end.component_div(radii));
        let towards = squeezed[0].try_normalize(0.0)?;
        let across = |vector: Vec3| (vector - towards * towards.dot(&vector)).try_normalize(1e-9 * vector.norm());
        let first = across(squeezed[1]).or_else(|| across(Vec3::ith(towards.iamin(), 1.0)))?;
        let nearest = nearest_on_segment(&Vec3::zeros(), &squeezed);
        Some(Outline { radii, ends, squeezed, axes: [towards, first, towards.cross(&first)], nearest })
    }

    fn cuts(&self) -> bool {
        self.nearest.norm_squared() < 1.0
    }

    fn angle_of(&self, direction: &Vec3) -> f64 {
        self.axes[2].dot(direction).atan2(self.axes[1].dot(direction))
    }

    /// A point of the outline. With `lift` it goes that part of the way to a straight string that clears the skin.
    fn point(&self, angle: f64, lift: f64) -> Vec3 {
        let height = self.squeezed[0].norm().recip().min(1.0);
        let on_skin = self.axes[0] * height + self.axes[1] * (1.0 - height * height).sqrt();
        let point = on_skin.lerp(&self.nearest, lift);
        let round = self.axes[1] * angle.cos() + self.axes[2] * angle.sin();
        let turned = self.axes[0] * self.axes[0].dot(&point) + round * self.axes[1].dot(&point);
        turned.component_mul(self.radii) / point.norm().min(1.0)
    }

    fn whole_length(&self, touch: &Touch) -> f64 {
        (touch.entry - self.ends[0]).norm() + touch.length + (self.ends[1] - touch.exit).norm()
    }

    fn shortest(&self, touches: impl Iterator<Item = Touch>) -> Option<Touch> {
        touches.min_by(|a, b| self.whole_length(a).total_cmp(&self.whole_length(b)))
    }

    /// The shortest on any side. A string that lies shallower than the sharpest curve has one geodesic near it, and
    /// the others are far longer.
    fn free(&self) -> Option<Touch> {
        let depth = 1.0 - self.nearest.norm();
        let is_shallow = depth > 0.0 && depth < 0.12 && depth * (self.radii.max() / self.radii.min()).powi(2) < 0.5;
        is_shallow.then(|| self.shortest_within(0.0, SECTOR)).flatten().or_else(|| self.shortest_within(0.0, PI))
    }

    /// For other programs' rules: the shortest string that would stay on this half by itself, or else the shortest.
    fn on_half(&self, side: &Vec3) -> Option<Touch> {
        let (free, is_on_half) = (self.free()?, |touch: &Touch| side.dot(&(touch.entry + touch.exit)) >= 0.0);
        if is_on_half(&free) {
            return Some(free);
        }
        let angle = |point: &Vec3| self.angle_of(&point.component_div(self.radii));
        let stays = |touch: &Touch| is_on_half(touch) && self.convergence(angle(&touch.entry)) > 0.0;
        self.shortest_within(angle(side), 0.5 * PI).filter(stays).or(Some(free))
    }

    /// Of the geodesics that start within `spread` of the angle `middle`.
    fn shortest_within(&self, middle: f64, spread: f64) -> Option<Touch> {
        let skin = skin(self.radii);
        let shoot = |angle: f64| skin.shoot(self.ends, self.point(angle, 0.0));
        let count = (2.0 * spread / SECTOR - 1e-9).ceil().clamp(1.0, SECTORS as f64);
        let misses: [(f64, f64); SECTORS + 1] = std::array::from_fn(|index| {
            let angle = middle + spread * (2.0 * index as f64 / count - 1.0);
            (angle, (index as f64 <= count).then(|| shoot(angle)).flatten().map_or(f64::NAN, |shot| shot.miss))
        });
        let hits = misses.windows(2).filter(|pair| pair[0].1 * pair[1].1 <= 0.0).filter_map(|pair| {
            let [low, high] = [pair[0], pair[1]];
            let between = low.0 + (high.0 - low.0) * low.1.abs() / (low.1 - high.1).abs().max(f64::MIN_POSITIVE);
            let miss = |angle| shoot(angle).map_or(0.0, |shot| shot.miss);
            shoot(find_root(miss, low, high, between, MISS_TOLERANCE * self.radii.max()))
                .filter(|shot| shot.miss.abs() < FALSE_HIT * self.radii.max() && (self.cuts() || shot.length > 0.0))
        });
        let touch = |Shot { entry, exit, length, .. }| Touch {
            entry,
            exit,
            length: length.max(0.0),
            shrink: 1.0,
            cuts: self.cuts(),
            lead: None,
        };
        self.shortest(hits.map(touch))
    }

    /// The string that meets the outline at `angle`, whether or not it would stay there. It has a kink where its
    /// geodesic ends. At the angle 0, a string that clears the skin is the straight one.
    fn guided(&self, angle: f64) -> Touch {
        let (far, radii) = (self.squeezed[1], self.radii);
        let (on_skin, facing) = (self.point(angle, 0.0), self.axes[0].dot(&far.normalize()));
        // How far the second end is above the skin's tangent plane. The lift is gone before a geodesic begins.
        let view = |point: Vec3| far.dot(&point.component_div(radii)) - 1.0 + 2.0 * facing.max(0.0) * far.norm();
        let lift = angle.cos().max(0.0) * (view(on_skin) / view(self.point(0.0, 0.0))).clamp(0.0, 1.0);
        let entry = if self.cuts() || lift.is_nan() { on_skin } else { self.point(angle, lift) };
        // With both ends before the solid, a shot would change from no way round to a whole turn at once.
        let longest = TAU * radii.max() * ((-facing).max(0.0) + (-angle.cos()).max(0.0));
        let lead = skin(radii).shoot(self.ends, on_skin).map_or(0.0, |shot| shot.length.clamp(0.0, longest));
        let (guide, rest) = onwards(radii, self.ends, entry, lead);
        let (exit, length) = rest.map_or((guide, 0.0), |on| (on.exit, (on.entry - guide).norm() + on.length));
        Touch { entry, exit, length: lead + length, shrink: 1.0, cuts: self.cuts(), lead: Some(lead) }
    }

    /// Positive where strings beside `angle` are drawn back to it, and about 1 on a cylinder.
    fn convergence(&self, angle: f64) -> f64 {
        let miss = |by: f64| Some(skin(self.radii).shoot(self.ends, self.point(angle + by, 0.0))?.miss);
        let apart = miss(-0.5 * SECTOR).zip(miss(0.5 * SECTOR)).map_or(0.0, |(before, after)| before - after);
        apart / (SECTOR * self.ends[1].norm())
    }

    /// From 0 where a string at `angle` would slide away, to 1 where the skin holds it.
    fn firmness(&self, angle: f64) -> f64 {
        // Round a narrow rim, strings also meet again, but only after they have crossed.
        let width = |angle: f64| (self.point(angle, 0.0) - self.point(angle + PI, 0.0)).norm();
        let breadth = 4.0 * (width(angle + 0.5 * PI) / width(angle).max(f64::MIN_POSITIVE) - 1.0);
        self.convergence(angle).min(breadth).clamp(0.0, 1.0)
    }

    /// 1 while the short way is on `side`, and 0 once the string has to go the long way.
    fn openness(&self, side: &Vec3) -> f64 {
        let Some([between, aside]) = strain(&self.squeezed, &side.normalize()) else { return f64::from(!self.cuts()) };
        // This goes to 0 where the centre is in line, and the ends' plane turns over.
        let bend = (self.axes[0] + self.squeezed[1].normalize()).norm();
        let margin = HELD_FROM * (1.0 - self.nearest.norm()).max(0.0);
        ((aside.abs() - between) * bend / (aside.abs() * bend + margin).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    /// The shortest string that meets the outline within a gate round `side`. Geodesics come and go with a jump, but
    /// the least length over a gate that moves smoothly cannot. As the string would slip off round a flank, the
    /// gate closes.
    fn held(&self, side: &Vec3) -> Option<Touch> {
        let (middle, openness) = (self.angle_of(side), self.openness(side));
        let mut gate = openness * (middle.abs() + SECTOR).clamp(0.5 * PI, PI);
        if gate < GROOVE {
            gate = gate.max(GROOVE * self.firmness(middle));
        }
        if !self.cuts() && middle.abs() <= gate {
            return None;
        }
        let posts = [middle - gate, middle + gate].map(|angle| self.guided(angle));
        self.shortest(self.shortest_within(middle, gate).into_iter().chain(posts))
    }
}
