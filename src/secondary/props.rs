//! One step of all the props: their ropes, the pointer, and their contacts.

use super::Prop;
use super::Substep;
use super::contacts::Contacts;
use super::obstacles::Obstacles;
use super::rigid::{Body, ConstraintPoint, correct};
use crate::geometry::Vec3;

/// The pointer is a spring of this many radians a second: a grip sags by half a millimetre.
const GRIP_RATE: f64 = 130.0;
/// m/s². The pointer pulls no harder, so a rope always wins.
const GRIP_ACCELERATION: f64 = 250.0;

/// Testing this many pairs of boxes costs as much as solving a contact.
const PAIRS_PER_CONTACT: usize = 8;

/// The pointer's hold on a prop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grab {
    pub prop: usize,
    /// The spot that is held, in the prop's own axes.
    pub spot: Vec3,
    /// Where the pointer is at the start of the step, and at its end.
    pub path: [Vec3; 2],
}

/// One end of a rope that holds a prop.
#[derive(Clone, Copy)]
pub(super) enum End {
    Prop(usize, Vec3),
    /// At the start of the step, and at its end.
    Moving([Vec3; 2]),
}

/// A rope, as its prop feels it: a distance that cannot be exceeded.
pub(super) struct Tether {
    pub ends: [End; 2],
    /// At the start of the step, and at its end.
    pub lengths: [f64; 2],
    pub compliance: f64,
}

impl End {
    pub fn point(self, fraction: f64, substep: &Substep) -> ConstraintPoint {
        match self {
            End::Prop(index, own) => ConstraintPoint::Body(index, own),
            End::Moving([from, to]) => {
                ConstraintPoint::Fixed(from.lerp(&to, fraction), (to - from) / substep.count as f64)
            }
        }
    }
}

/// Returns how many contacts it solved, over all substeps.
pub(super) fn step(
    bodies: &mut [Body],
    props: &[Prop],
    tethers: &[Tether],
    grab: Option<Grab>,
    obstacles: &Obstacles,
    substep: &Substep,
) -> usize {
    let margins: Vec<f64> = bodies
        .iter()
        .zip(props)
        .map(|(body, prop)| 1.5 * prop.half_size.norm() + 2.0 * super::STEP * body.velocity.norm())
        .collect();
    let near: Vec<Obstacles> =
        bodies.iter().zip(&margins).map(|(body, &margin)| obstacles.near(&[body.center()], margin, &[])).collect();
    let pairs = close_pairs(bodies, &margins);
    let mut solved = 0;
    for fraction in substep.fractions() {
        bodies.iter_mut().for_each(|body| body.predict(substep));
        if let Some(grab) = grab {
            pull(bodies, grab, props[grab.prop].mass, fraction, substep);
        }
        for tether in tethers {
            let points = tether.ends.map(|end| end.point(fraction, substep));
            let span = points[1].position(bodies) - points[0].position(bodies);
            let length = tether.lengths[0] + (tether.lengths[1] - tether.lengths[0]) * fraction;
            correct(
                bodies,
                points,
                span - span.cap_magnitude(length),
                tether.compliance / substep.seconds.powi(2),
                f64::INFINITY,
            );
        }
        let mut contacts = Contacts::new(bodies, props, substep);
        near.iter().enumerate().for_each(|(index, near)| contacts.find_with(index, near, fraction));
        pairs.iter().for_each(|&pair| contacts.find_between(pair));
        solved += contacts.len() + pairs.len() / PAIRS_PER_CONTACT;
        contacts.solve(obstacles.friction);
        bodies.iter_mut().for_each(|body| body.take_velocities(substep));
    }
    solved
}

/// Sorting along x keeps the cost near linear.
fn close_pairs(bodies: &[Body], margins: &[f64]) -> Vec<[usize; 2]> {
    let left = |index: usize| bodies[index].center().x - margins[index];
    let mut order: Vec<usize> = (0..bodies.len()).collect();
    order.sort_by(|&a, &b| left(a).total_cmp(&left(b)));
    let mut pairs = Vec::new();
    for (place, &first) in order.iter().enumerate() {
        let beside = order[place + 1..].iter().take_while(|&&second| left(second) < left(first) + 2.0 * margins[first]);
        let is_close = |second: &&usize| {
            (bodies[first].center() - bodies[**second].center()).norm() < margins[first] + margins[**second]
        };
        pairs.extend(beside.filter(is_close).map(|&second| [first.min(second), first.max(second)]));
    }
    pairs.sort_unstable();
    pairs
}

fn pull(bodies: &mut [Body], grab: Grab, mass: f64, fraction: f64, substep: &Substep) {
    let points = [ConstraintPoint::Body(grab.prop, grab.spot), End::Moving(grab.path).point(fraction, substep)];
    let rate = (GRIP_RATE * substep.seconds).min(0.4);
    let change = (points[1].position(bodies) - points[0].position(bodies)) * rate * rate
        + (points[1].moved(bodies) - points[0].moved(bodies)) * 2.0 * rate;
    correct(bodies, points, change, 0.0, mass * GRIP_ACCELERATION * substep.seconds.powi(2));
}
