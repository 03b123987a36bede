//! One problem for the whole body: the activations, the ground's forces and the reserves that best give every task the
//! acceleration that it wants.
//!
//! The tasks cost `(a − a*)ᵀ W (a − a*)`, where `a` holds the freedoms' accelerations. With the mass matrix `M`, that is the
//! solver's problem with the matrix `M W⁻¹ M`.

mod tasks;

use nalgebra::{DMatrix, DVector};

use super::feet::{Feet, touching_height};
use super::plan::{Plan, Target};
use super::sensed::Sensed;
use crate::dynamics::equations::{Equations, along};
use crate::dynamics::{Body, Rig};
use crate::geometry::{Vec3, friction_pyramid};
use crate::kinematics::CoordinateId;
use crate::mechanics::{Solver, cholesky};
use crate::model::Model;

/// Of a coordinate's capacity: the reserve that costs as much as an activation, and the largest.
const USUAL_RESERVE: f64 = 0.01;
const LARGEST_RESERVE: f64 = 0.3;
/// Of the body's weight: the assist that costs as much as an activation.
const USUAL_ASSIST: f64 = 0.005;
/// Of the body's weight: what each edge of a foot's friction pyramid may carry as it starts to hand over.
const EDGE_SHARE: f64 = 0.4;
/// Less than the ground's, which leaves a margin.
const FRICTION: f64 = 0.6;
const EDGES: [Vec3; 4] = friction_pyramid(FRICTION);

#[derive(Clone, Copy)]
enum Assist {
    /// At the root's pivot.
    Force,
    Torque,
}

#[derive(Clone, Debug)]
pub(super) struct Controller {
    /// Of the body's weight, in the last answer.
    pub assist_used: f64,
    solver: Solver,
    /// `W`, and `W a*`.
    weights: DMatrix<f64>,
    weighted: DVector<f64>,
    /// Room for `L⁻¹ M`, where `W = L Lᵀ`.
    scaled: DMatrix<f64>,
    demands: DVector<f64>,
    jacobian: Vec<Vec3>,
    /// For each freedom, as the next two have.
    capacities: Vec<f64>,
    /// Whether no muscle crosses it, so that its reserve is a motor.
    is_motorised: Vec<bool>,
    /// Room for what its muscles can give in each direction: as they are, and if all were whole.
    strengths: Vec<[[f64; 2]; 2]>,
}

impl Controller {
    pub fn new(model: &Model, rig: &Rig, feet: &Feet, capacities: &[f64]) -> Controller {
        let count = rig.freedoms.len();
        let mut solver = Solver::with_matrix(count);
        let levers: usize = model.muscles.paths.iter().map(|path| path.crossed.len()).sum();
        let others = EDGES.len() * feet.corners.len() + 6;
        solver.make_room(model.muscles().len() + count + others, levers + count + others * count);
        Controller {
            assist_used: 0.0,
            solver,
            weights: DMatrix::zeros(count, count),
            weighted: DVector::zeros(count),
            scaled: DMatrix::zeros(count, count),
            demands: DVector::zeros(count),
            jacobian: vec![Vec3::zeros(); count],
            capacities: rig.freedoms.iter().map(|own| capacities[own.coordinate]).collect(),
            is_motorised: rig
                .freedoms
                .iter()
                .map(|own| !model.muscles.any_crosses(CoordinateId(own.coordinate)))
                .collect(),
            strengths: vec![Default::default(); count],
        }
    }

    pub fn share_of_capacity(&self, place: usize, reserve: f64) -> f64 {
        if self.is_motorised[place] { 0.0 } else { reserve.abs() / self.capacities[place] }
    }

    fn find_jacobian(&mut self, rig: &Rig, equations: &Equations, bone: usize, point: &Vec3) {
        self.jacobian.fill(Vec3::zeros());
        equations.add_jacobian(rig, bone, point, 1.0, &mut self.jacobian);
    }

    fn find_turning_jacobian(&mut self, rig: &Rig, equations: &Equations, bone: usize) {
        self.jacobian.fill(Vec3::zeros());
        rig.carriers[bone]
            .iter()
            .for_each(|&(place, twist)| self.jacobian[place] += equations.arms.twists[twist].angular);
    }

    /// Gives the body its reserves and its activations. The `assist` is a share of its weight, and the
    /// activations may change as much as they can in `rise_time`.
    pub fn solve(
        &mut self,
        rig: &Rig,
        plan: &Plan,
        equations: &Equations,
        body: &mut Body,
        aims: (&Target, &Sensed),
        [assist, rise_time]: [f64; 2],
    ) {
        self.set_matrix_and_demands(rig, equations);
        self.solver.clear();
        self.add_muscles(rig, equations, body, rise_time);
        self.add_reserves(rig);
        let assist_sizes = [(Assist::Force, 1.0), (Assist::Torque, plan.height)]
            .map(|(kind, lever)| (kind, USUAL_ASSIST * rig.weight() * lever));
        let most_assist = assist / USUAL_ASSIST;
        let root = rig.roots.first().map(|root| rig.bone_of(root)).filter(|_| assist > 0.0);
        if let Some(root) = root {
            for (kind, size) in assist_sizes {
                self.find_assist_jacobian(rig, equations, root, kind);
                for axis in 0..3 {
                    self.solver.add_unknown([-most_assist, most_assist], along(&self.jacobian, Vec3::ith(axis, size)));
                }
            }
        }
        self.add_contacts(rig, &plan.feet, equations, aims);
        self.solver.solve(self.demands.as_mut_slice());

        let mut values = self.solver.values();
        body.activations.iter_mut().zip(&mut values).for_each(|(activation, value)| *activation = value);
        for ((place, own), value) in rig.freedoms.iter().enumerate().zip(&mut values) {
            body.reserves[own.coordinate] = if own.is_of_root { 0.0 } else { value * self.reserve_size(place) };
        }
        let Some(root) = root else { return };
        let helps = [(); 2].map(|()| Vec3::from_iterator(values.by_ref().take(3)).cap_magnitude(most_assist));
        drop(values);
        self.assist_used = helps[0].norm() * USUAL_ASSIST;
        for (help, (kind, size)) in helps.into_iter().zip(assist_sizes) {
            self.find_assist_jacobian(rig, equations, root, kind);
            for (place, load) in along(&self.jacobian, help * size) {
                body.reserves[rig.freedoms[place].coordinate] += load;
            }
        }
    }

    /// Gives the solver `M W⁻¹ M`, and works out the loads that would give the accelerations `a*` exactly.
    fn set_matrix_and_demands(&mut self, rig: &Rig, equations: &Equations) {
        cholesky::factor(&mut self.weights);
        cholesky::solve(&self.weights, self.weighted.as_mut_slice());
        self.demands.copy_from_slice(&equations.needs);
        self.demands.gemv(1.0, &equations.matrix, &self.weighted, 1.0);
        self.scaled.copy_from(&equations.matrix);
        let columns = self.scaled.as_mut_slice().chunks_exact_mut(rig.freedoms.len().max(1));
        columns.for_each(|column| cholesky::solve_lower(&self.weights, column));
        let matrix = self.solver.matrix();
        for (row, column) in (0..matrix.nrows()).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            let entry = self.scaled.column(row).dot(&self.scaled.column(column));
            (matrix[(row, column)], matrix[(column, row)]) = (entry, entry);
        }
    }

    fn find_assist_jacobian(&mut self, rig: &Rig, equations: &Equations, root: usize, kind: Assist) {
        match kind {
            Assist::Force => {
                let pivot = equations.pose.frames[root] * rig.skeleton.bones[root].pivot();
                self.find_jacobian(rig, equations, root, &pivot.coords);
            }
            Assist::Torque => self.find_turning_jacobian(rig, equations, root),
        }
    }

    fn add_muscles(&mut self, rig: &Rig, equations: &Equations, body: &Body, rise_time: f64) {
        self.strengths.fill(Default::default());
        for (index, (muscle, pull)) in rig.mechanics.muscles.iter().zip(&equations.pulls).enumerate() {
            let reachable = |excitation: f64| match rise_time.is_finite() {
                true => muscle.activation_after(body.activations[index], excitation, rise_time),
                false => excitation,
            };
            let levers = equations.levers(index);
            self.solver
                .add_unknown([0.0, 1.0].map(reachable), levers.iter().map(|&(place, arm)| (place, arm * pull.active)));
            for &(place, arm) in levers {
                let [left, whole] = &mut self.strengths[place][usize::from(arm > 0.0)];
                *left += arm.abs() * muscle.max_force * body.strengths[index].min(1.0);
                *whole += arm.abs() * muscle.max_force;
            }
        }
    }

    /// The one that costs as much as a whole activation. A motor is as cheap as a muscle.
    fn reserve_size(&self, place: usize) -> f64 {
        self.capacities[place] * if self.is_motorised[place] { 1.0 } else { USUAL_RESERVE }
    }

    fn add_reserves(&mut self, rig: &Rig) {
        for (place, own) in rig.freedoms.iter().enumerate() {
            // A direction that has no muscle is as weakened as the other.
            let [back, forwards] = self.strengths[place];
            let shares = [[back, forwards], [forwards, back]].map(|[own, other]| {
                [own, other].iter().find(|[_, whole]| *whole > 0.0).map_or(1.0, |[left, whole]| left / whole)
            });
            let most = if self.is_motorised[place] { f64::INFINITY } else { LARGEST_RESERVE / USUAL_RESERVE };
            // Only the assist may push a root.
            let supply = (!own.is_of_root).then_some((place, self.reserve_size(place)));
            self.solver.add_unknown([-most * shares[0].powi(2), most * shares[1].powi(2)], supply.into_iter());
        }
    }

    fn add_contacts(&mut self, rig: &Rig, feet: &Feet, equations: &Equations, (target, sensed): (&Target, &Sensed)) {
        let touching = touching_height(rig);
        for (foot, phase) in feet.all.iter().zip(&target.phases) {
            let touches = |&corner: &usize| phase.is_planted && sensed.corners[corner][0].y < touching;
            // In body weights. Muscles let go slowly, so a foot hands over its load before it lifts.
            let most = match phase.share(&target.phases, rig.scale) {
                share if share < 1.0 => share * EDGE_SHARE / foot.clone().filter(touches).count().max(1) as f64,
                _ => f64::INFINITY,
            };
            for corner in foot.clone() {
                self.jacobian.fill(Vec3::zeros());
                // A lifted corner supplies nothing, and keeps its place among the unknowns.
                if touches(&corner) {
                    let position = sensed.corners[corner][0];
                    equations.add_jacobian(rig, feet.corners[corner].0, &position, rig.weight(), &mut self.jacobian);
                }
                EDGES.iter().for_each(|&edge| self.solver.add_unknown([0.0, most], along(&self.jacobian, edge)));
            }
        }
    }
}
