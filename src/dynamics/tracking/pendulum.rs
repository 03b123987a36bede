//! The body at one instant as an inverted pendulum, and where a foot can go to catch it.
//!
//! Lengths and times are a human's, and scale with the figure.

use super::feet::Feet;
use super::plan::Target;
use super::sensed::Sensed;
use super::support::{level, mean, nearest_within};
use crate::geometry::Vec3;

/// Seconds for a landed foot to take the load.
pub(super) const LANDING_TIME: f64 = 0.04;
/// Metres by which a foot lands beyond the capture point, and to its own side of it.
const BEYOND: f64 = 0.02;
const BESIDE: f64 = 0.07;
/// Of a sole: the part about its middle that is counted on to hold the body back.
const TRUSTED_SOLE: f64 = 0.8;
/// Metres a second, below which the body has been caught.
const CALM_SPEED: f64 = 0.35;
/// Of the height of the centre of mass.
const LONGEST_STEP: f64 = 0.7;
/// Metres sideways between the middles of the feet, at least.
pub(super) const NARROWEST: f64 = 0.11;

pub(super) struct Pendulum<'a> {
    pub feet: &'a Feet,
    pub sensed: &'a Sensed,
    /// The figure's size over a human's.
    pub scale: f64,
    /// Of the centre of mass, in metres.
    pub height: f64,
    /// `ω = √(g / h)`, per second.
    pub rate: f64,
    /// The capture point `c + ċ / ω`, seen from above.
    pub capture: Vec3,
}

impl Pendulum<'_> {
    /// The corners of the part of a sole that is counted on.
    pub fn trusted_sole(&self, foot: usize) -> impl Iterator<Item = Vec3> + Clone {
        let middle = self.sensed.middle(self.feet, foot);
        self.sensed.foot(self.feet, foot).map(move |corner| middle.lerp(&corner, TRUSTED_SOLE))
    }

    /// The point of that part that is nearest to `point`.
    pub fn nearest_on_sole(&self, foot: usize, point: Vec3) -> Vec3 {
        nearest_within(self.trusted_sole(foot), point).unwrap_or(point)
    }

    /// Metres by which the capture point lies outside the hull of these corners.
    pub fn capture_outside(&self, corners: impl Iterator<Item = Vec3> + Clone) -> f64 {
        nearest_within(corners, self.capture).map_or(0.0, |nearest| (nearest - self.capture).norm())
    }

    /// Whether the body has been caught.
    pub fn is_calm(&self) -> bool {
        level(self.sensed.center[1]).norm() < CALM_SPEED * self.scale.sqrt()
    }

    /// A little beyond where the capture point will be in so many `seconds`, while the other foot alone holds it back.
    pub fn catching_place(&self, target: &Target, foot: usize, seconds: f64) -> Vec3 {
        let pressure = self.nearest_on_sole(1 - foot, self.capture);
        let away = self.capture - pressure;
        let beyond = away.cap_magnitude(BEYOND * self.scale) + self.outwards(target, foot) * BESIDE * self.scale;
        pressure + away * (self.rate * (seconds + LANDING_TIME)).exp() + beyond
    }

    /// The nearest to `place` that a foot can go, without crossing the other.
    pub fn within_reach(&self, target: &Target, foot: usize, place: Vec3) -> Vec3 {
        let (other, outwards) = (self.sensed.middle(self.feet, 1 - foot), self.outwards(target, foot));
        let apart = place - other;
        let uncrossed = apart + outwards * (NARROWEST * self.scale - apart.dot(&outwards)).max(0.0);
        other + uncrossed.cap_magnitude(LONGEST_STEP * self.height)
    }

    /// From the other foot's side of the body towards this one's.
    pub fn outwards(&self, target: &Target, foot: usize) -> Vec3 {
        let at_rest = |foot: usize| mean(self.feet.corners[self.feet.all[foot].clone()].iter().map(|own| own.1.coords));
        let apart = at_rest(foot).unwrap_or_default() - at_rest(1 - foot).unwrap_or_default();
        level(target.turn * apart).try_normalize(1e-12).unwrap_or_default()
    }
}
