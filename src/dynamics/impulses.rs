//! The speeds at the end of a step, with the impulses of the ground, the joints' limits and the other limbs.
//!
//! Each is a very stiff spring and damper that only pushes, taken implicitly. One that is not yet touching lets the gap
//! close within the step, and no more. Friction is bounded by the normal force of the last step, or of the last pass.

use super::body::{Body, Grip};
use super::collision::{Pair, axis};
use super::equations::{Equations, along};
use super::rig::Rig;
use crate::geometry::{NO_LENGTH, Vec3, nearest_points};
use crate::mechanics::Solver;

/// Per second squared, times the figure's mass. At rest on one point it sinks by a tenth of a millimetre.
const STIFFNESS: f64 = 1e5;
/// The same for limbs, whose flesh is softer.
const FLESH_STIFFNESS: f64 = 5e3;
/// Seconds in which an overlap is worked off.
const RECOVERY_TIME: f64 = 0.02;
/// Metres or radians a second. A deep overlap is worked off no faster, so that nothing jumps out of it.
const FASTEST_RECOVERY: f64 = 0.2;
const FRICTION: f64 = 0.9;
/// Metres. Nearer things are watched, and so are those that the fastest could reach in three steps.
const MARGIN: f64 = 0.01;
const MAX_PASSES: usize = 3;
/// Limbs that are watched in one step, at most. With this, a step needs no new memory.
const MAX_PAIRS: usize = 64;
/// Of a grip: its strongest pull in body weights, and the seconds by which it trails.
const GRIP_STRENGTH: f64 = 2.0;
const GRIP_LAG: f64 = 0.08;
const PUSHING: [f64; 2] = [0.0, f64::INFINITY];

#[derive(Clone, Debug)]
pub(super) struct Impulses {
    solver: Solver,
    /// One for each freedom, as the next three have: the momentum at the step's end if nothing touches.
    momentum: Vec<f64>,
    demands: Vec<f64>,
    /// The solver's multipliers are the speeds with their signs turned.
    guess: Vec<f64>,
    jacobian: Vec<Vec3>,
    /// One for each sphere of the hull.
    contacts: Vec<Contact>,
    /// One for each limb of the hull.
    axes: Vec<[Vec3; 2]>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Contact {
    is_watched: bool,
    /// The sphere's lowest point, and its height above the ground.
    point: Vec3,
    gap: f64,
    /// The way in which it slides, and the way across that.
    tangents: [Vec3; 2],
}

/// A spring and damper over one step.
#[derive(Clone, Copy)]
struct Spring {
    /// The root of its impulse for each m/s of approach. The solver's unknown is the impulse over this.
    root: f64,
    seconds: f64,
    fastest_recovery: f64,
}

impl Spring {
    fn new(stiffness: f64, seconds: f64, scale: f64) -> Spring {
        let root = (seconds * stiffness * (seconds + RECOVERY_TIME)).sqrt();
        Spring { root, seconds, fastest_recovery: FASTEST_RECOVERY * scale }
    }

    /// The solver's offset: the least speed of parting that leaves it slack, times the root.
    fn offset(self, gap: f64) -> f64 {
        let recovery = (-gap / (self.seconds + RECOVERY_TIME)).min(self.fastest_recovery);
        self.root * if gap > 0.0 { -gap / self.seconds } else { recovery }
    }
}

impl Impulses {
    pub fn new(rig: &Rig) -> Impulses {
        let (count, hull) = (rig.freedoms.len(), &rig.mechanics.hull);
        let mut solver = Solver::with_matrix(count);
        let depth = rig.carriers.iter().map(Vec::len).max().unwrap_or(0);
        let of_points = 3 * hull.spheres.len() + 2 * MAX_PAIRS + 3;
        solver.make_room(of_points + 2 * count, of_points * depth + 2 * count);
        Impulses {
            solver,
            momentum: vec![0.0; count],
            demands: vec![0.0; count],
            guess: vec![0.0; count],
            jacobian: vec![Vec3::zeros(); count],
            contacts: vec![Contact::default(); hull.spheres.len()],
            axes: vec![[Vec3::zeros(); 2]; hull.limbs.len()],
        }
    }

    /// Changes the speeds by the pushes that are waiting. The equations must be set up for a step of no time.
    pub fn push(&mut self, rig: &Rig, equations: &Equations, body: &mut Body) {
        self.find_momentum(rig, equations, body, 0.0);
        for (bone, impulse) in body.pushes.iter_mut().enumerate().filter(|(_, impulse)| **impulse != Vec3::zeros()) {
            let own = &rig.skeleton.bones[bone];
            let middle = equations.pose.frames[bone] * nalgebra::center(&own.start, &own.end);
            self.find_jacobian(rig, equations, bone, &middle.coords);
            along(&self.jacobian, std::mem::take(impulse)).for_each(|(place, entry)| self.momentum[place] += entry);
        }
        self.solver.clear();
        self.solve(equations);
        self.write_speeds(rig, body);
    }

    /// Gives the body its speeds after so many `seconds`, and the ground's forces.
    pub fn apply(&mut self, rig: &Rig, pairs: &[Pair], equations: &Equations, body: &mut Body, seconds: f64) {
        self.find_momentum(rig, equations, body, seconds);
        let is_alone = rig.ground.is_none() && pairs.is_empty();
        let margin = if is_alone { 0.0 } else { MARGIN * rig.scale + 3.0 * seconds * fastest_point(rig, equations) };
        self.find_contacts(rig, equations, body, margin);
        let spring = Spring::new(STIFFNESS * rig.mass, seconds, rig.scale);
        for _ in 0..MAX_PASSES {
            self.solver.clear();
            self.add_ground(rig, equations, body, spring);
            self.add_limits(rig, body, seconds);
            self.add_limbs(rig, pairs, equations, seconds, margin);
            body.grip.iter().for_each(|grip| self.add_grip(rig, equations, grip, seconds));
            self.solve(equations);
            if self.read_ground(rig, body, spring) {
                break;
            }
        }
        self.write_speeds(rig, body);
    }

    fn find_momentum(&mut self, rig: &Rig, equations: &Equations, body: &Body, seconds: f64) {
        for ((momentum, need), own) in self.momentum.iter_mut().zip(&equations.needs).zip(&rig.freedoms) {
            *momentum = seconds * (body.reserves[own.coordinate] - need);
        }
        for (muscle, (pull, activation)) in equations.pulls.iter().zip(&body.activations).enumerate() {
            let impulse = seconds * activation * pull.active;
            equations.levers(muscle).iter().for_each(|&(place, arm)| self.momentum[place] += arm * impulse);
        }
        let columns = equations.matrix.as_slice().chunks_exact(rig.freedoms.len().max(1));
        for ((column, guess), own) in columns.zip(&mut self.guess).zip(&rig.freedoms) {
            let speed = body.speeds[own.coordinate];
            *guess = -speed;
            self.momentum.iter_mut().zip(column).for_each(|(momentum, entry)| *momentum += entry * speed);
        }
    }

    fn find_jacobian(&mut self, rig: &Rig, equations: &Equations, bone: usize, point: &Vec3) {
        self.jacobian.fill(Vec3::zeros());
        equations.add_jacobian(rig, bone, point, 1.0, &mut self.jacobian);
    }

    fn find_contacts(&mut self, rig: &Rig, equations: &Equations, body: &mut Body, margin: f64) {
        let Some(ground) = rig.ground else { return };
        for ((sphere, contact), force) in
            rig.mechanics.hull.spheres.iter().zip(&mut self.contacts).zip(&mut body.contact_forces)
        {
            let bone = sphere.bone.0;
            contact.point = equations.pose.placements[bone].point(&sphere.center.coords) - Vec3::y() * sphere.radius;
            contact.gap = contact.point.y - ground;
            contact.is_watched = contact.gap < margin && !rig.carriers[bone].is_empty();
            if !contact.is_watched {
                *force = Vec3::zeros();
                continue;
            }
            // With one tangent along the slide, two bounds act as a round cone does.
            let velocity = equations.newton_euler.velocities[bone].velocity(&contact.point);
            let way = Vec3::new(velocity.x, 0.0, velocity.z).try_normalize(1e-3 * rig.scale).unwrap_or_else(Vec3::x);
            contact.tangents = [way, Vec3::y().cross(&way)];
        }
    }

    fn add_ground(&mut self, rig: &Rig, equations: &Equations, body: &Body, spring: Spring) {
        for (index, sphere) in rig.mechanics.hull.spheres.iter().enumerate() {
            let Contact { is_watched: true, point, gap, tangents } = self.contacts[index] else { continue };
            self.find_jacobian(rig, equations, sphere.bone.0, &point);
            self.solver.add_offset_unknown(PUSHING, spring.offset(gap), along(&self.jacobian, Vec3::y() * spring.root));
            let most = FRICTION * body.contact_forces[index].y * spring.seconds / spring.root;
            for tangent in tangents.into_iter().filter(|_| most > 0.0) {
                self.solver.add_offset_unknown([-most, most], 0.0, along(&self.jacobian, tangent * spring.root));
            }
        }
    }

    /// Returns whether the bounds on friction were near enough.
    fn read_ground(&mut self, rig: &Rig, body: &mut Body, spring: Spring) -> bool {
        let mut forces = self.solver.values().map(|value| value * spring.root / spring.seconds);
        let (mut misjudged, mut total) = (0.0, 0.05 * rig.weight());
        for (contact, force) in self.contacts.iter().zip(&mut body.contact_forces).filter(|(own, _)| own.is_watched) {
            let (assumed, normal) = (force.y, forces.next().unwrap_or(0.0));
            let tangents = contact.tangents.iter().take(if assumed > 0.0 { 2 } else { 0 });
            let friction: Vec3 = tangents.zip(&mut forces).map(|(tangent, amount)| tangent * amount).sum();
            let is_sliding = friction.norm() >= 0.999 * FRICTION * assumed.min(normal);
            misjudged += if is_sliding { (normal - assumed).abs() } else { 0.0 };
            total += normal;
            *force = friction + Vec3::y() * normal;
        }
        misjudged < 0.2 * total
    }

    fn add_limits(&mut self, rig: &Rig, body: &Body, seconds: f64) {
        // Radians in which no step but the wildest gets there.
        const FAR: f64 = 0.5;
        let spring = Spring::new(STIFFNESS * rig.mass * rig.scale.powi(2), seconds, 5.0);
        for (place, own) in rig.freedoms.iter().enumerate() {
            let (Some([least, most]), value) = (own.limits, body.coordinates[own.coordinate]) else { continue };
            for (gap, sign) in [(value - least, own.per_unit), (most - value, -own.per_unit)] {
                if gap * own.per_unit < FAR {
                    let entry = std::iter::once((place, sign * spring.root));
                    self.solver.add_offset_unknown(PUSHING, spring.offset(gap * own.per_unit), entry);
                }
            }
        }
    }

    fn add_limbs(&mut self, rig: &Rig, pairs: &[Pair], equations: &Equations, seconds: f64, margin: f64) {
        if pairs.is_empty() {
            return;
        }
        let (limbs, spring) = (&rig.mechanics.hull.limbs, Spring::new(FLESH_STIFFNESS * rig.mass, seconds, rig.scale));
        self.axes.iter_mut().zip(limbs).for_each(|(own, limb)| *own = axis(limb, &equations.pose.frames[limb.bone.0]));
        let mut count = 0;
        for &Pair { limbs: [first, second], touching } in pairs {
            let [a, b] = [&self.axes[first], &self.axes[second]];
            let reach = touching + margin + limbs[first].half_length + limbs[second].half_length;
            if (a[0] + a[1] - b[0] - b[1]).norm_squared() > 4.0 * reach * reach {
                continue;
            }
            let [from, to] = nearest_points(a, b);
            let (gap, middle) = ((to - from).norm() - touching, 0.5 * (from + to));
            let Some(normal) = (to - from).try_normalize(NO_LENGTH).filter(|_| gap < margin) else { continue };
            self.find_jacobian(rig, equations, limbs[second].bone.0, &middle);
            equations.add_jacobian(rig, limbs[first].bone.0, &middle, -1.0, &mut self.jacobian);
            let parting: f64 = along(&self.jacobian, normal).map(|(place, entry)| -entry * self.guess[place]).sum();
            if gap + 3.0 * seconds * parting.min(0.0) < MARGIN * rig.scale && count < MAX_PAIRS {
                self.solver.add_offset_unknown(
                    PUSHING,
                    spring.offset(gap),
                    along(&self.jacobian, normal * spring.root),
                );
                count += 1;
            }
        }
    }

    fn add_grip(&mut self, rig: &Rig, equations: &Equations, grip: &Grip, seconds: f64) {
        let point = (equations.pose.frames[grip.bone.0] * grip.rest).coords;
        self.find_jacobian(rig, equations, grip.bone.0, &point);
        let root = (rig.mass * seconds / RECOVERY_TIME).sqrt();
        let wanted = ((grip.to - point) / GRIP_LAG).cap_magnitude(4.0 * rig.scale);
        let most = GRIP_STRENGTH * rig.weight() * seconds / root;
        for axis in 0..3 {
            self.solver.add_offset_unknown(
                [-most, most],
                root * wanted[axis],
                along(&self.jacobian, Vec3::ith(axis, root)),
            );
        }
    }

    fn solve(&mut self, equations: &Equations) {
        self.demands.iter_mut().zip(&self.momentum).for_each(|(demand, momentum)| *demand = -momentum);
        self.solver.matrix().as_mut_slice().copy_from_slice(equations.matrix.as_slice());
        self.solver.solve_from(&self.guess, &self.demands);
        self.guess.copy_from_slice(self.solver.multipliers());
    }

    fn write_speeds(&self, rig: &Rig, body: &mut Body) {
        rig.freedoms.iter().zip(&self.guess).for_each(|(own, multiplier)| body.speeds[own.coordinate] = -multiplier);
    }
}

/// Metres a second, among the ends of the limbs.
fn fastest_point(rig: &Rig, equations: &Equations) -> f64 {
    let speeds = rig.mechanics.hull.limbs.iter().flat_map(|limb| {
        let velocity = &equations.newton_euler.velocities[limb.bone.0];
        axis(limb, &equations.pose.frames[limb.bone.0]).map(|end| velocity.velocity(&end).norm_squared())
    });
    speeds.fold(0.0, f64::max).sqrt()
}
