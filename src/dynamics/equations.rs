//! The equations of motion at one instant: `matrix × acceleration + needs = muscles + reserves + contacts`.

use nalgebra::DMatrix;

use super::body::Body;
use super::rig::Rig;
use crate::geometry::Vec3;
use crate::kinematics::{KinematicState, MomentArms, Muscles};
use crate::mechanics::{MassMatrix, Movement, NewtonEuler, Pull};

#[derive(Clone, Debug)]
pub(super) struct Equations {
    pub pose: KinematicState,
    pub arms: MomentArms,
    /// Each muscle's, at the strength that it has left.
    pub pulls: Vec<Pull>,
    /// For each muscle in turn: each freedom that it crosses, in order, with its moment arm.
    levers: Vec<(usize, f64)>,
    /// Where each muscle's levers start, and where the last one's end.
    lever_starts: Vec<usize>,
    /// The mass matrix of the freedoms. All damping over one step is part of it, which keeps a light bone on a strong
    /// muscle stable.
    pub matrix: DMatrix<f64>,
    /// For each muscle, the activation whose damping that holds.
    damped: Vec<f64>,
    /// For each freedom: what gravity, the speeds, the joints' damping and the muscles' passive pull take.
    pub needs: Vec<f64>,
    /// It holds each bone's velocity, and its acceleration while the coordinates have none.
    pub newton_euler: NewtonEuler,
    mass_matrix: MassMatrix,
    /// Room, with one for each coordinate.
    moments: Vec<f64>,
    zeros: Vec<f64>,
}

impl Equations {
    pub fn new(rig: &Rig, muscles: &Muscles) -> Equations {
        let (mut levers, mut lever_starts) = (Vec::new(), vec![0]);
        for path in &muscles.paths {
            levers.extend(path.crossed.iter().filter_map(|id| Some((rig.places[id.0]?, 0.0))));
            lever_starts.push(levers.len());
        }
        let count = rig.freedoms.len();
        Equations {
            pose: KinematicState::new(&rig.skeleton, muscles),
            arms: MomentArms::new(&rig.skeleton, muscles),
            pulls: vec![Pull::default(); muscles.paths.len()],
            levers,
            lever_starts,
            matrix: DMatrix::zeros(count, count),
            damped: vec![0.0; muscles.paths.len()],
            needs: vec![0.0; count],
            newton_euler: NewtonEuler::new(&rig.skeleton),
            mass_matrix: MassMatrix::new(&rig.skeleton, &rig.mechanics, &rig.places),
            moments: vec![0.0; rig.places.len()],
            zeros: vec![0.0; rig.places.len()],
        }
    }

    pub fn levers(&self, muscle: usize) -> &[(usize, f64)] {
        &self.levers[self.lever_starts[muscle]..self.lever_starts[muscle + 1]]
    }

    /// Brings the pose and the pulls up to date.
    pub fn measure(&mut self, rig: &Rig, muscles: &Muscles, body: &Body) {
        self.pose.coordinates.copy_from_slice(&body.coordinates);
        self.pose.update_with_moment_arms(&rig.skeleton, muscles, &mut self.arms);
        let mut levers = self.levers.iter_mut();
        for (index, arms) in self.arms.by_muscle(muscles).enumerate() {
            let mut shortening = 0.0;
            for ((id, arm), (_, lever)) in arms.filter(|(id, _)| rig.places[id.0].is_some()).zip(&mut levers) {
                *lever = arm;
                shortening += arm * body.speeds[id.0];
            }
            let pull = rig.mechanics.muscles[index].pull(self.pose.lengths[index], -shortening);
            self.pulls[index] = pull.scaled(body.strengths[index]);
        }
    }

    /// Sets up the matrix and the needs of the measured pose, for a step of so many `seconds`.
    pub fn set_up(&mut self, rig: &Rig, body: &Body, seconds: f64) {
        let Equations { pose, arms, matrix, needs, .. } = self;
        let movement = Movement { pose, twists: &arms.twists, speeds: &body.speeds, accelerations: &self.zeros };
        self.newton_euler.moments(&rig.skeleton, &rig.mechanics, &rig.gravity, movement, &mut self.moments);
        needs.iter_mut().zip(&rig.freedoms).for_each(|(need, own)| *need = self.moments[own.coordinate]);
        self.mass_matrix.fill(&rig.mechanics, &pose.frames, &arms.twists, matrix);
        rig.add_joint_terms(&pose.coordinates, seconds, matrix);

        for (pull, ends) in self.pulls.iter().zip(self.lever_starts.windows(2)).filter(|(pull, _)| pull.passive > 0.0) {
            self.levers[ends[0]..ends[1]].iter().for_each(|&(place, arm)| needs[place] -= arm * pull.passive);
        }
        self.damped.fill(0.0);
        self.add_muscle_damping(&body.activations, seconds);
    }

    /// Call it again once activations have risen.
    pub fn add_muscle_damping(&mut self, activations: &[f64], seconds: f64) {
        let (count, cells) = (self.needs.len(), self.matrix.as_mut_slice());
        for (muscle, (damped, &activation)) in self.damped.iter_mut().zip(activations).enumerate() {
            if activation <= *damped {
                continue;
            }
            let damping = seconds * (activation - std::mem::replace(damped, activation)) * self.pulls[muscle].damping;
            let levers = &self.levers[self.lever_starts[muscle]..self.lever_starts[muscle + 1]];
            for &(place, arm) in levers {
                let (column, factor) = (&mut cells[place * count..][..count], damping * arm);
                levers.iter().for_each(|&(row, other)| column[row] += factor * other);
            }
        }
    }

    /// Adds to `rows`, for each freedom, `factor` times the velocity that its unit rate gives a point of a bone.
    pub fn add_jacobian(&self, rig: &Rig, bone: usize, point: &Vec3, factor: f64, rows: &mut [Vec3]) {
        for &(place, twist) in &rig.carriers[bone] {
            rows[place] += self.arms.twists[twist].velocity(point) * factor;
        }
    }

    /// Of a point of a bone, at the body's speeds.
    pub fn velocity(&self, rig: &Rig, body: &Body, bone: usize, point: &Vec3) -> Vec3 {
        let by_each = rig.carriers[bone].iter().map(|&(place, twist)| {
            self.arms.twists[twist].velocity(point) * body.speeds[rig.freedoms[place].coordinate]
        });
        by_each.sum()
    }

    /// The acceleration that the speeds alone give a point of a bone, as of the last [`Equations::set_up`].
    pub fn drift(&self, bone: usize, point: &Vec3) -> Vec3 {
        let velocity = &self.newton_euler.velocities[bone];
        self.newton_euler.accelerations[bone].velocity(point) + velocity.angular.cross(&velocity.velocity(point))
    }
}

/// The entries of a Jacobian along a direction, without the zeros.
pub(super) fn along(rows: &[Vec3], direction: Vec3) -> impl Iterator<Item = (usize, f64)> {
    rows.iter().map(move |row| row.dot(&direction)).enumerate().filter(|&(_, entry)| entry != 0.0)
}
