//! Finds and solves the props' contacts in one substep.

use super::Prop;
use super::Substep;
use super::boxes::{Cuboid, overlap};
use super::obstacles::Obstacles;
use super::rigid::{Body, ConstraintPoint, inverse_mass_along, push};
use crate::geometry::{Vec3, nearest_on_segment};

/// Sizes of a prop a second, at which one that starts inside something comes out.
const EMERGING_RATE: f64 = 2.0;
/// A box rests on several contacts, which must share its weight evenly or it would creep.
const PASSES: usize = 8;
/// Of a prop's size. A contact this near counts, since another may push it in.
const SKIN: f64 = 0.002;

/// Keeps the first point on the side of the second that `normal` points to.
struct Contact {
    points: [ConstraintPoint; 2],
    normal: Vec3,
    /// The depth that is left for later substeps.
    allowance: f64,
    /// The pushes so far.
    pressure: f64,
    friction: Vec3,
}

pub(super) struct Contacts<'a> {
    bodies: &'a mut [Body],
    props: &'a [Prop],
    substep: &'a Substep,
    found: Vec<Contact>,
}

fn depth(points: &[ConstraintPoint; 2], normal: &Vec3, bodies: &[Body]) -> f64 {
    normal.dot(&(points[1].position(bodies) - points[0].position(bodies)))
}

fn moved(points: &[ConstraintPoint; 2], bodies: &[Body]) -> Vec3 {
    points[0].moved(bodies) - points[1].moved(bodies)
}

impl<'a> Contacts<'a> {
    pub fn new(bodies: &'a mut [Body], props: &'a [Prop], substep: &'a Substep) -> Self {
        Contacts { bodies, props, substep, found: Vec::new() }
    }

    pub fn find_between(&mut self, pair: [usize; 2]) {
        let [first, second] =
            pair.map(|index| Cuboid { frame: self.bodies[index].frame, half_size: self.props[index].half_size });
        let Some((normal, touching)) = overlap(first, second, SKIN * first.half_size.norm()) else { return };
        for at in touching {
            self.add(
                [0, 1].map(|side| ConstraintPoint::Body(pair[side], self.bodies[pair[side]].own(&at[side]))),
                normal,
                pair[0],
            );
        }
    }

    pub fn find_with(&mut self, index: usize, obstacles: &Obstacles, part: f64) {
        let half_size = self.props[index].half_size;
        for capsule in &obstacles.capsules {
            // The nearest points of a box and a segment, by going back and forth between them.
            let (body, ends) = (&self.bodies[index], capsule.ends(part));
            let (mut own, mut on_axis) = (Vec3::zeros(), Vec3::zeros());
            for _ in 0..4 {
                on_axis = nearest_on_segment(&body.point(&own), &ends);
                own = body.own(&on_axis).inf(&half_size).sup(&-half_size);
            }
            let outwards = [body.point(&own), body.center()]
                .into_iter()
                .find_map(|point| (point - on_axis).try_normalize(1e-6 * capsule.radius));
            let normal = outwards.unwrap_or_else(Vec3::y);
            let surface = ConstraintPoint::Fixed(
                on_axis + normal * capsule.radius,
                capsule.movement(&on_axis) / self.substep.count as f64,
            );
            self.add([ConstraintPoint::Body(index, own), surface], normal, index);
        }
        for plane in &obstacles.planes {
            for corner in self.props[index].corners() {
                self.add(
                    [
                        ConstraintPoint::Body(index, corner),
                        ConstraintPoint::Fixed(plane.normal * plane.offset, Vec3::zeros()),
                    ],
                    plane.normal,
                    index,
                );
            }
        }
    }

    fn add(&mut self, points: [ConstraintPoint; 2], normal: Vec3, prop: usize) {
        let (depth, size) = (depth(&points, &normal, self.bodies), self.props[prop].half_size.norm());
        if depth > -SKIN * size {
            let most = EMERGING_RATE * size * self.substep.seconds - normal.dot(&moved(&points, self.bodies));
            self.found.push(Contact {
                points,
                normal,
                allowance: (depth - most.max(0.0)).max(0.0),
                pressure: 0.0,
                friction: Vec3::zeros(),
            });
        }
    }

    pub fn solve(mut self, friction: f64) {
        let bodies = &mut *self.bodies;
        for _ in 0..PASSES {
            for Contact { points, normal, allowance, pressure, .. } in &mut self.found {
                let change = ((depth(points, normal, bodies) - *allowance)
                    / inverse_mass_along(bodies, points, normal))
                .max(-*pressure);
                *pressure += change;
                push(bodies, points, *normal * change);
            }
            for Contact { points, normal, pressure, friction: so_far, .. } in &mut self.found {
                let slip = moved(points, bodies) - *normal * normal.dot(&moved(points, bodies));
                let Some(direction) = slip.try_normalize(f64::MIN_POSITIVE) else { continue };
                let total = (*so_far - slip / inverse_mass_along(bodies, points, &direction))
                    .cap_magnitude(friction * *pressure);
                push(bodies, points, total - std::mem::replace(so_far, total));
            }
        }
        let pressed = self.found.iter().filter(|contact| contact.pressure > 0.0).flat_map(|contact| contact.points);
        let mut touching: Vec<usize> = pressed
            .filter_map(|point| if let ConstraintPoint::Body(index, _) = point { Some(index) } else { None })
            .collect();
        touching.sort_unstable();
        touching.dedup();
        for index in touching {
            bodies[index].come_to_rest(self.substep.fall.norm(), self.props[index].half_size.norm());
        }
    }
}
