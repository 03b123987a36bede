//! A rigid box, and the corrections that position-based dynamics makes to one or two of them.

use super::Prop;
use super::Substep;
use crate::geometry::{Frame, Rotation, Vec3, rotation_from_vector};

/// Moves in a substep, as multiples of gravity's: below these, a body in contact is damped, stops, and
/// stays stopped.
const ROCKING: f64 = 2.0;
const STOPPING: f64 = 0.06;
const STAYING: f64 = 0.15;

#[derive(Clone, Debug)]
pub(super) struct Body {
    /// From its own axes, about its centre, to the world.
    pub frame: Frame,
    /// At the start of the substep.
    before: Frame,
    pub half_size: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
    inverse_mass: f64,
    /// About its own axes.
    inverse_inertia: Vec3,
}

/// One side of a constraint.
#[derive(Clone, Copy)]
pub(super) enum ConstraintPoint {
    /// A point of a body, in its own axes.
    Body(usize, Vec3),
    /// A point that nothing moves, and how far it has come in this substep.
    Fixed(Vec3, Vec3),
}

impl Body {
    pub fn new(prop: &Prop) -> Body {
        let frame = Frame::from_parts(prop.center.into(), Rotation::identity());
        let mut body = Body {
            frame,
            before: frame,
            half_size: prop.half_size,
            velocity: Vec3::zeros(),
            spin: Vec3::zeros(),
            inverse_mass: 0.0,
            inverse_inertia: Vec3::zeros(),
        };
        body.set_mass_properties(prop);
        body
    }

    pub fn set_mass_properties(&mut self, prop: &Prop) {
        self.half_size = prop.half_size;
        let squares = prop.half_size.map(|half| half * half);
        self.inverse_mass = prop.mass.recip();
        self.inverse_inertia = squares.map(|own| 3.0 / (prop.mass * (squares.sum() - own)));
    }

    pub fn center(&self) -> Vec3 {
        self.frame.translation.vector
    }

    pub fn point(&self, own: &Vec3) -> Vec3 {
        self.center() + self.frame.rotation * own
    }

    pub fn own(&self, point: &Vec3) -> Vec3 {
        self.frame.rotation.inverse_transform_vector(&(point - self.center()))
    }

    pub fn energy(&self) -> f64 {
        let spin = self.frame.rotation.inverse_transform_vector(&self.spin);
        0.5 * (self.velocity.norm_squared() / self.inverse_mass + spin.dot(&spin.component_div(&self.inverse_inertia)))
    }

    /// The gyroscopic term is left out: taken explicitly, it adds energy.
    pub fn predict(&mut self, substep: &Substep) {
        self.before = self.frame;
        self.frame.translation.vector += self.velocity * (substep.kept * substep.seconds) + substep.fall;
        self.turn(&(self.spin * (substep.kept * substep.seconds)));
    }

    pub fn take_velocities(&mut self, substep: &Substep) {
        self.frame.rotation.renormalize_fast();
        self.velocity = (self.center() - self.before.translation.vector) / substep.seconds;
        let turn = self.frame.rotation * self.before.rotation.inverse();
        self.spin = turn.imag() * (2.0 * turn.w.signum() / substep.seconds);
    }

    /// For a body in contact, of this `radius`: damps away the slight rocking that the solver leaves, and
    /// then holds it still. `fall` is gravity's displacement in a substep.
    pub fn come_to_rest(&mut self, fall: f64, radius: f64) {
        let turn = 2.0 * (self.frame.rotation * self.before.rotation.inverse()).imag().norm();
        let moved = (self.center() - self.before.translation.vector).norm() + turn * radius;
        let was_still = self.velocity == Vec3::zeros();
        if moved < fall * if was_still { STAYING } else { STOPPING } {
            self.frame = self.before;
        } else if moved < fall * ROCKING {
            self.before = self.before.lerp_slerp(&self.frame, 0.05);
        }
    }

    fn turn(&mut self, by: &Vec3) {
        self.frame.rotation = rotation_from_vector(by) * self.frame.rotation;
    }

    /// What a unit push at a point of it does: the move of its centre, and its turn.
    fn response(&self, own: &Vec3, push: &Vec3) -> (Vec3, Vec3) {
        let torque = own.cross(&self.frame.rotation.inverse_transform_vector(push));
        (push * self.inverse_mass, self.frame.rotation * torque.component_mul(&self.inverse_inertia))
    }

    /// Changes the velocity of the point nearest to `at` by `push`, along `push`.
    pub fn poke(&mut self, prop: &Prop, at: Option<Vec3>, push: &Vec3) {
        let Some(direction) = push.try_normalize(f64::MIN_POSITIVE) else { return };
        let own = at.map_or(Vec3::zeros(), |at| self.own(&at).inf(&prop.half_size).sup(&-prop.half_size));
        let (shift, turn) = self.response(&own, &(push / self.inverse_mass_along(&own, &direction)));
        self.velocity += shift;
        self.spin += turn;
    }

    /// The generalised inverse mass: how far a unit push along `direction` moves the point that it acts on.
    fn inverse_mass_along(&self, own: &Vec3, direction: &Vec3) -> f64 {
        let (shift, turn) = self.response(own, direction);
        direction.dot(&(shift + turn.cross(&(self.frame.rotation * own))))
    }
}

impl ConstraintPoint {
    pub fn position(&self, bodies: &[Body]) -> Vec3 {
        match self {
            ConstraintPoint::Body(index, own) => bodies[*index].point(own),
            ConstraintPoint::Fixed(position, _) => *position,
        }
    }

    /// In this substep so far.
    pub fn moved(&self, bodies: &[Body]) -> Vec3 {
        match self {
            ConstraintPoint::Body(index, own) => {
                bodies[*index].point(own) - (bodies[*index].before * nalgebra::Point3::from(*own)).coords
            }
            ConstraintPoint::Fixed(_, moved) => *moved,
        }
    }
}

/// The generalised inverse mass of a constraint: how far a unit push along `direction` moves its points apart.
pub(super) fn inverse_mass_along(bodies: &[Body], points: &[ConstraintPoint; 2], direction: &Vec3) -> f64 {
    points
        .iter()
        .map(|point| {
            if let ConstraintPoint::Body(index, own) = point {
                bodies[*index].inverse_mass_along(own, direction)
            } else {
                0.0
            }
        })
        .sum()
}

/// Pushes the first point one way, and the second the other.
pub(super) fn push(bodies: &mut [Body], points: &[ConstraintPoint; 2], push: Vec3) {
    for (point, sign) in points.iter().zip([1.0, -1.0]).filter(|_| push != Vec3::zeros()) {
        if let ConstraintPoint::Body(index, own) = point {
            let (shift, turn) = bodies[*index].response(own, &(push * sign));
            bodies[*index].frame.translation.vector += shift;
            bodies[*index].turn(&turn);
        }
    }
}

/// Moves the first point by `change` relative to the second, with a push of at most `limit`. `compliance`
/// is how much of it a unit push leaves undone.
pub(super) fn correct(bodies: &mut [Body], points: [ConstraintPoint; 2], change: Vec3, compliance: f64, limit: f64) {
    if let Some(direction) = change.try_normalize(f64::MIN_POSITIVE) {
        let size = (change.norm() / (inverse_mass_along(bodies, &points, &direction) + compliance)).min(limit);
        push(bodies, &points, direction * size);
    }
}
