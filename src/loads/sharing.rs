//! Static optimisation: shares the moments among the muscles, the ground and the reserves, at the least effort.
//!
//! Coordinates that no muscle and no sole joins are separate problems, so each limb of a figure is solved by itself.

use super::Loads;
use super::floor::Floor;
use crate::diagnostic::Error;
use crate::geometry::{Point, Vec3, friction_pyramid};
use crate::kinematics::{BoneId, CoordinateId, KinematicState, MomentArms, Twist, Unit};
use crate::mechanics::{Mechanics, Sole, Solver, own_inertias};
use crate::model::Model;

/// One problem costs the cube of its coordinates.
const MAX_JOINED_COORDINATES: usize = 500;
/// Per second squared. A coordinate's capacity is at least this times its inertia.
const LEAST_ACCELERATION: f64 = 10.0;
/// Of the capacity.
const USUAL_RESERVE: f64 = 0.01;
/// Of the body's weight. For a turn of the root, that force is taken at [`ROOT_LEVER`] metres.
const ROOT_RESERVE: f64 = 0.03;
const ROOT_LEVER: f64 = 1.0;
/// m/s². Sizes that are set by a weight stay the same under another gravity.
const EARTH_GRAVITY: f64 = 9.81;
/// The force along one edge of a corner's friction pyramid that costs as much as a whole activation, in body weights.
const EDGE_FORCE: f64 = 1.0;
const FRICTION: f64 = 0.8;
const EDGES: [Vec3; 4] = friction_pyramid(FRICTION);

/// What can bear the load at one instant.
pub(super) struct Supplies<'a> {
    pub model: &'a Model,
    pub mechanics: &'a Mechanics,
    pub pose: &'a KinematicState,
    pub arms: &'a MomentArms,
    /// Each bone's.
    pub velocities: &'a [Twist],
    pub floor: Option<Floor>,
}

#[derive(Clone, Debug)]
pub(super) struct Sharing {
    problems: Vec<Problem>,
    /// For each free coordinate, its problem and its equation there.
    places: Vec<Option<(usize, usize)>>,
    /// For each muscle that crosses a free coordinate, its problem.
    problem_of_muscle: Vec<Option<usize>>,
    /// For each sole that a free coordinate carries.
    soles: Vec<Option<Carriers>>,
    /// Room for how one corner moves with each of its coordinates.
    levers: Vec<(usize, Vec3)>,
}

#[derive(Clone, Debug)]
struct Problem {
    /// The last comes first. With each limb before the trunk that carries it, the zeros between limbs survive factorisation.
    coordinates: Vec<CoordinateId>,
    solver: Solver,
    demands: Vec<f64>,
    /// Its first unknowns. Four for each contact follow them.
    muscles: Vec<usize>,
    contacts: Vec<Contact>,
}

#[derive(Clone, Debug)]
struct Carriers {
    problem: usize,
    /// The equation and the index of each twist that carries the sole, in the order of the equations.
    twists: Vec<(usize, usize)>,
}

/// A corner of a sole.
#[derive(Clone, Copy, Debug)]
struct Contact {
    sole: usize,
    point: Point,
    /// Upward newtons for each unit of an edge's unknown.
    scale: f64,
}

impl Sharing {
    /// It also fills in the capacities of `loads`.
    pub fn new(model: &Model, soles: &[Sole], reserve: Option<f64>, loads: &mut Loads) -> Result<Sharing, Error> {
        let skeleton = &model.skeleton;
        let is_free = |id: &CoordinateId| loads.free_coordinates.binary_search(id).is_ok();
        let of_muscles = model.muscles.paths.iter().map(|path| path.crossed.clone());
        let of_soles = soles.iter().map(|sole| {
            skeleton.carrying_twists(sole.bone).map(|twist| skeleton.twist_coordinates[twist]).collect::<Vec<_>>()
        });
        let links: Vec<Vec<CoordinateId>> =
            of_muscles.chain(of_soles).map(|crossed| crossed.into_iter().filter(is_free).collect()).collect();
        let groups = joined_groups(&loads.free_coordinates, &links, skeleton.coordinates.len());
        if groups.iter().any(|group| group.len() > MAX_JOINED_COORDINATES) {
            let message = format!(
                "for loads, this is past the limit of {MAX_JOINED_COORDINATES} coordinates that muscles or feet join"
            );
            return Err(Error::past_limit(message, "lock some joints, or split the skeleton"));
        }

        loads.capacities = capacities(model);
        let size = |id: &CoordinateId| match skeleton.is_unactuated(*id) {
            true => ROOT_RESERVE * loads.capacities[id.0],
            // Far below the capacity, rounding would decide the answer.
            false => reserve.unwrap_or(USUAL_RESERVE * loads.capacities[id.0]).max(1e-5 * loads.capacities[id.0]),
        };
        let (mut problems, mut places) = (Vec::new(), vec![None; skeleton.coordinates.len()]);
        for coordinates in groups {
            coordinates.iter().enumerate().for_each(|(equation, id)| places[id.0] = Some((problems.len(), equation)));
            let solver = Solver::new(&coordinates.iter().map(size).collect::<Vec<_>>());
            let demands = vec![0.0; coordinates.len()];
            problems.push(Problem { coordinates, solver, demands, muscles: Vec::new(), contacts: Vec::new() });
        }
        let mut problem_of_muscle: Vec<_> = links.iter().map(|link| Some(places[link.first()?.0]?.0)).collect();
        let problem_of_sole = problem_of_muscle.split_off(model.muscles.paths.len());
        let carriers = |(sole, problem): (&Sole, Option<usize>)| {
            let with_equation = |twist: usize| Some((places[skeleton.twist_coordinates[twist].0]?.1, twist));
            let mut twists: Vec<_> = skeleton.carrying_twists(sole.bone).filter_map(with_equation).collect();
            twists.sort_unstable();
            Some(Carriers { problem: problem?, twists })
        };
        let soles = soles.iter().zip(problem_of_sole).map(carriers).collect();
        Ok(Sharing { problems, places, problem_of_muscle, soles, levers: Vec::new() })
    }

    /// `loads` comes with the moments and each muscle's force at full activation. It gets the activations, the reserves
    /// and the ground's forces, whose own moments are taken off.
    pub fn share(&mut self, supplies: &Supplies<'_>, loads: &mut Loads) {
        for problem in &mut self.problems {
            problem.solver.clear();
            problem.muscles.clear();
            problem.contacts.clear();
        }
        self.add_muscles(supplies, loads);
        self.add_contacts(supplies, loads.mass);
        for Problem { coordinates, solver, demands, muscles, contacts } in &mut self.problems {
            demands.iter_mut().zip(&*coordinates).for_each(|(demand, id)| *demand = loads.moments[id.0]);
            solver.solve(demands);
            demands.iter().zip(&*coordinates).for_each(|(reserve, id)| loads.reserves[id.0] = *reserve);
            let mut values = solver.values();
            muscles
                .iter()
                .zip(&mut values)
                .for_each(|(&muscle, activation)| loads.activations[muscle] = activation.abs());
            for contact in &*contacts {
                let force: Vec3 =
                    EDGES.iter().zip(&mut values).map(|(edge, amount)| edge * (amount * contact.scale)).sum();
                if force == Vec3::zeros() {
                    continue;
                }
                for &(equation, twist) in self.soles[contact.sole].iter().flat_map(|carriers| &carriers.twists) {
                    loads.moments[coordinates[equation].0] -=
                        supplies.arms.twists[twist].velocity(&contact.point.coords).dot(&force);
                }
                let foot = supplies.mechanics.soles[contact.sole].foot;
                loads.ground.iter_mut().filter(|own| own.bone == foot).for_each(|own| own.add(&force, &contact.point));
            }
        }
        // A lock bears its own load.
        loads
            .moments
            .iter_mut()
            .zip(&self.places)
            .filter(|(_, place)| place.is_none())
            .for_each(|(moment, _)| *moment = 0.0);
    }

    fn add_muscles(&mut self, Supplies { model, mechanics, arms, .. }: &Supplies<'_>, loads: &mut Loads) {
        for (index, own_arms) in arms.by_muscle(&model.muscles).enumerate() {
            let (least, force) = (mechanics.muscles[index].min_activation, loads.forces[index]);
            loads.activations[index] = least;
            let Some(problem) = self.problem_of_muscle[index].map(|problem| &mut self.problems[problem]) else {
                continue;
            };
            let moments = own_arms.rev().filter_map(|(id, arm)| Some((self.places[id.0]?.1, arm * force)));
            problem.solver.add_unknown([least, 1.0], moments);
            problem.muscles.push(index);
        }
    }

    fn add_contacts(&mut self, supplies: &Supplies<'_>, mass: f64) {
        let Some(floor) = supplies.floor else { return };
        for (index, (sole, carriers)) in supplies.mechanics.soles.iter().zip(&self.soles).enumerate() {
            let Some(Carriers { problem, twists }) = carriers else { continue };
            let problem = &mut self.problems[*problem];
            for point in sole.corners.map(|corner| supplies.pose.frames[sole.bone.0] * corner) {
                let grip = floor.grip(sole, &point, &supplies.velocities[sole.bone.0].velocity(&point.coords));
                let scale = grip * EDGE_FORCE * mass * EARTH_GRAVITY;
                // A coordinate has several twists where it both turns and slides a bone, as at a knee.
                let lever = |of_coordinate: &[(usize, usize)]| {
                    let each =
                        of_coordinate.iter().map(|&(_, twist)| supplies.arms.twists[twist].velocity(&point.coords));
                    (of_coordinate[0].0, each.sum::<Vec3>() * scale)
                };
                self.levers.clear();
                // A lifted corner supplies nothing, and keeps its place among the unknowns.
                if grip > 0.0 {
                    self.levers.extend(twists.chunk_by(|a, b| a.0 == b.0).map(lever));
                }
                for edge in EDGES {
                    let moments = self.levers.iter().map(|(equation, lever)| (*equation, lever.dot(&edge)));
                    problem.solver.add_unknown([0.0, f64::INFINITY], moments);
                }
                problem.contacts.push(Contact { sole: index, point, scale });
            }
        }
    }
}

/// The muscles' torque at rest in each coordinate's stronger direction. A free root's is the body's weight.
pub(crate) fn capacities(model: &Model) -> Vec<f64> {
    let Model { skeleton, muscles, mechanics, .. } = model;
    let (mut pose, mut arms) = (KinematicState::new(skeleton, muscles), MomentArms::new(skeleton, muscles));
    pose.update_with_moment_arms(skeleton, muscles, &mut arms);
    let mut torques = vec![[0.0; 2]; skeleton.coordinates.len()];
    for ((muscle, &length), own_arms) in mechanics.muscles.iter().zip(&pose.lengths).zip(arms.by_muscle(muscles)) {
        let force = muscle.available_force(length, 0.0);
        own_arms.for_each(|(id, arm)| torques[id.0][usize::from(arm > 0.0)] += arm.abs() * force);
    }
    let inertias = own_inertias(skeleton, mechanics, &pose.frames, &arms.twists);
    let capacity = |index: usize| {
        let id = CoordinateId(index);
        if !skeleton.is_unactuated(id) {
            return torques[index][0].max(torques[index][1]).max(LEAST_ACCELERATION * inertias[index]);
        }
        let BoneId(root) = skeleton.joint_of(id).bone;
        let mass: f64 = mechanics.masses[root..skeleton.bones[root].subtree_end].iter().map(|body| body.mass).sum();
        mass * EARTH_GRAVITY * if skeleton.coordinates[index].unit == Unit::Angle { ROOT_LEVER } else { 1.0 }
    };
    // A coordinate may move no mass at all.
    (0..skeleton.coordinates.len()).map(|index| capacity(index).max(1e-9)).collect()
}

/// The `coordinates` in groups of falling order, such that each of the `links` lies within one. `count` is that of all
/// coordinates.
fn joined_groups(coordinates: &[CoordinateId], links: &[Vec<CoordinateId>], count: usize) -> Vec<Vec<CoordinateId>> {
    let mut neighbours = vec![Vec::new(); count];
    for pair in links.iter().flat_map(|link| link.windows(2)) {
        neighbours[pair[0].0].push(pair[1]);
        neighbours[pair[1].0].push(pair[0]);
    }
    let mut is_seen = vec![false; count];
    let mut groups = Vec::new();
    for &first in coordinates {
        let (mut group, mut waiting) = (Vec::new(), vec![first]);
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut is_seen[id.0], true) {
                group.push(id);
                waiting.append(&mut neighbours[id.0]);
            }
        }
        group.sort_unstable_by(|a, b| b.cmp(a));
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}
