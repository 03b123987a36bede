//! Moment arms, from the pull of a path on the bones.
//!
//! A taut path is as short as it can be, so its contacts may be held still on their bones for that.

use std::ops::{AddAssign, Sub};

use super::{Path, Twist};
use crate::geometry::{Point, Vec3};

/// A force, with its moment about the world's origin.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wrench {
    force: Vec3,
    moment: Vec3,
}

impl Wrench {
    /// A force that acts at `point`, and a torque besides.
    #[inline]
    pub fn new(point: &Vec3, force: Vec3, torque: Vec3) -> Wrench {
        Wrench { force, moment: point.cross(&force) + torque }
    }

    #[inline(always)]
    pub fn power(&self, twist: &Twist) -> f64 {
        self.force.dot(&twist.linear) + self.moment.dot(&twist.angular)
    }
}

impl AddAssign for Wrench {
    #[inline(always)]
    fn add_assign(&mut self, other: Wrench) {
        self.force += other.force;
        self.moment += other.moment;
    }
}

impl Sub for Wrench {
    type Output = Wrench;

    #[inline]
    fn sub(self, other: Wrench) -> Wrench {
        Wrench { force: self.force - other.force, moment: self.moment - other.moment }
    }
}

/// Collects forces along lines: each acts on one link, and its opposite on another. `()` ignores them, which
/// lets one piece of code measure a path with or without its moment arms, at no cost.
pub(super) trait Tensions {
    const ARE_WANTED: bool;
    fn add(&mut self, links: [usize; 2], through: &Point, force: Vec3);
}

impl Tensions for () {
    const ARE_WANTED: bool = false;
    fn add(&mut self, _: [usize; 2], _: &Point, _: Vec3) {}
}

impl Tensions for [Wrench] {
    const ARE_WANTED: bool = true;

    #[inline(always)]
    fn add(&mut self, [pulled, other]: [usize; 2], through: &Point, force: Vec3) {
        let moment = through.coords.cross(&force);
        self[pulled].force += force;
        self[pulled].moment += moment;
        self[other].force -= force;
        self[other].moment -= moment;
    }
}

/// The weighted length of a straight span. A unit tension in it pulls its two links together.
#[inline(always)]
pub(super) fn straight<T: Tensions + ?Sized>(
    [from, to]: [&Point; 2],
    links: [usize; 2],
    weight: f64,
    tensions: &mut T,
) -> f64 {
    let span = to - from;
    let length = span.norm();
    if T::ARE_WANTED && links[0] != links[1] && length > 0.0 {
        tensions.add(links, from, span * (weight / length));
    }
    weight * length
}

impl Path {
    /// Adds −d(length)/d(coordinate) to `arms` for each crossed coordinate, given the pull on each link.
    #[inline(always)]
    pub(super) fn add_moment_arms(&self, wrenches: &mut [Wrench], twists: &[Twist], arms: &mut [f64]) {
        // Each link passes what pulls on it to the link that carries it.
        for (link, &parent) in self.link_parents.iter().enumerate().rev().filter(|&(_, &parent)| parent > 0) {
            let carried = wrenches[link];
            wrenches[parent] += carried;
        }
        // A moment arm is the power of that pull at a unit rate of the coordinate.
        for crossing in &self.crossings {
            arms[crossing.slot] += wrenches[crossing.link].power(&twists[crossing.twist]);
        }
    }
}
