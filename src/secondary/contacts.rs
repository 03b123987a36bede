//! Finds and solves the props' contacts in one substep.

use super::Prop;
use super::Substep;
use super::boxes::{Cuboid, overlap};
use super::obstacles::Obstacles;
use super::rigid::{Body, ConstraintPoint, inverse_mass_along, push};
use crate::geometry::{Vec3, nearest_on_segment};

/// Sizes of a prop a second, at which one that starts inside something comes out.
const MAX_DEPENETRATION_RATE: f64 = 2.0;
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
    /// The pushes so far in this substep, along the normal and across it.
    normal_impulse: f64,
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

    pub fn len(&self) -> usize {
        self.found.len()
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

    pub fn find_with(&mut self, index: usize, obstacles: &Obstacles, fraction: f64) {
        let half_size = self.props[index].half_size;
        for capsule in &obstacles.capsules {
            // The nearest points of a box and a segment, by going back and forth between them.
            let (body, ends) = (&self.bodies[index], capsule.ends(fraction));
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
            let most = MAX_DEPENETRATION_RATE * size * self.substep.seconds - normal.dot(&moved(&points, self.bodies));
            self.found.push(Contact {
                points,
                normal,
                allowance: (depth - most.max(0.0)).max(0.0),
                normal_impulse: 0.0,
                friction: Vec3::zeros(),
            });
        }
    }

    /// `friction` is Coulomb's coefficient.
    pub fn solve(mut self, friction: f64) {
        for _ in 0..PASSES {
            self.solve_normals();
            self.solve_friction(friction);
        }
        self.calm_touching_bodies();
    }

    /// A contact may take back what it has pushed so far, but never pulls.
    fn solve_normals(&mut self) {
        for Contact { points, normal, allowance, normal_impulse, .. } in &mut self.found {
            let excess = depth(points, normal, self.bodies) - *allowance;
            let change = (excess / inverse_mass_along(self.bodies, points, normal)).max(-*normal_impulse);
            *normal_impulse += change;
            push(self.bodies, points, *normal * change);
        }
    }

    /// Undoes each contact's slip, as far as the friction cone allows.
    fn solve_friction(&mut self, coefficient: f64) {
        for Contact { points, normal, normal_impulse, friction, .. } in &mut self.found {
            let movement = moved(points, self.bodies);
            let slip = movement - *normal * normal.dot(&movement);
            let Some(direction) = slip.try_normalize(f64::MIN_POSITIVE) else { continue };
            let needed = *friction - slip / inverse_mass_along(self.bodies, points, &direction);
            let allowed = needed.cap_magnitude(coefficient * *normal_impulse);
            push(self.bodies, points, allowed - *friction);
            *friction = allowed;
        }
    }

    fn calm_touching_bodies(&mut self) {
        let pressed =
            self.found.iter().filter(|contact| contact.normal_impulse > 0.0).flat_map(|contact| contact.points);
        let mut touching: Vec<usize> = pressed
            .filter_map(|point| if let ConstraintPoint::Body(index, _) = point { Some(index) } else { None })
            .collect();
        touching.sort_unstable();
        touching.dedup();
        for index in touching {
            self.bodies[index].come_to_rest(self.substep.fall.norm(), self.props[index].half_size.norm());
        }
    }
}
