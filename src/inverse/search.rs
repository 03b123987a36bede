//! The search for efforts: descend to the goals, jump out of dead ends, and then ease off.

use super::effort::{Place, Stroke};
use super::slopes::{Column, coordinate_slopes};
use super::step::bounded_step;
use super::{Aim, Goal, Reach, limbs_first};
use crate::geometry::{NO_LENGTH, bounds};
use crate::model::{Model, MuscleId, Twist, Unit};
use crate::pose::State;

/// Radians. No error above this, and the goals count as met: 0.006°.
const MET: f64 = 1e-4;
const MAX_STEPS: usize = 30;
const FIRST_DAMPING: f64 = 1e-2;
const MOST_DAMPING: f64 = 1e3;
/// A step that keeps more than this part of the cost gains nothing worth another.
const STALLED: f64 = 0.999;
/// A jump changes the pose, so it must leave less than this part of the cost.
const WORTH_A_JUMP: f64 = 0.9;

/// How hard to look.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// Tries at leaving a dead end.
    pub jumps: usize,
    /// Tries at keeping the goals with less effort, and the part of it that the first one gives up.
    pub easings: usize,
    pub ease: f64,
}

impl Patience {
    pub const FULL: Patience = Patience { jumps: 300, easings: 40, ease: 0.5 };
    /// Only the nearest answer.
    pub const NONE: Patience = Patience { jumps: 0, easings: 0, ease: 0.0 };
}

/// Keeps its answer from call to call, to start the next from.
pub(crate) struct Search<'a> {
    model: &'a Model,
    pub state: State,
    pub goals: Vec<Goal>,
    /// Those that can move a goal. The others stay as they are.
    pub muscles: Vec<MuscleId>,
    strokes: Vec<Stroke<'a>>,
    pub efforts: Vec<f64>,
    /// From 0 to 1: how willingly a step changes each effort.
    pub readiness: Vec<f64>,
    floors: Vec<f64>,
    /// What easing off heads for.
    homes: Vec<f64>,
    reach: Reach,
    /// The radians that count as much as a metre.
    per_metre: f64,
    places: Vec<Place<'a>>,
    twists: Vec<Twist>,
    errors: Vec<f64>,
    random: fastrand::Rng,
}

impl<'a> Search<'a> {
    /// From the state's contractions, none of which may go below its floor.
    pub fn new(model: &'a Model, state: State, goals: Vec<Goal>, floors: Option<&[f64]>) -> Self {
        let mut matters = vec![false; model.coordinates.len()];
        goals
            .iter()
            .flat_map(|goal| goal.coordinates(model))
            .for_each(|id| matters[id.0] = state.set_coordinates[id.0].is_none());
        let helps = |id: &MuscleId| model.muscles[id.0].travel.pulls.iter().any(|pull| matters[pull.coordinate.0]);
        let muscles: Vec<MuscleId> = model.muscles().map(|(id, _)| id).filter(helps).collect();
        let strokes: Vec<Stroke<'a>> = muscles.iter().map(|id| Stroke::new(&model.muscles[id.0])).collect();
        let efforts = |levels: &[f64]| {
            muscles.iter().zip(&strokes).map(|(id, stroke)| stroke.effort(levels[id.0])).collect::<Vec<f64>>()
        };
        let floors = floors.map_or_else(|| vec![0.0; muscles.len()], efforts);
        let [low, high] =
            bounds(&model.bones.iter().flat_map(|bone| [bone.start.coords, bone.end.coords]).collect::<Vec<_>>());
        Search {
            efforts: efforts(&state.contractions)
                .into_iter()
                .zip(&floors)
                .map(|(effort, floor)| effort.max(*floor))
                .collect(),
            homes: floors.clone(),
            readiness: if goals.iter().any(|goal| goal.subject().is_err()) {
                limbs_first(model, &muscles)
            } else {
                vec![1.0; muscles.len()]
            },
            floors,
            reach: Reach::new(model),
            per_metre: 4.0 / (high - low).norm().max(NO_LENGTH),
            places: Vec::new(),
            twists: vec![Twist::default(); model.twist_coordinates.len()],
            errors: Vec::new(),
            random: fastrand::Rng::with_seed(1),
            model,
            state,
            goals,
            muscles,
            strokes,
        }
    }

    fn efforts_of(&self, contractions: &[f64]) -> Vec<f64> {
        let efforts = self.muscles.iter().zip(&self.strokes).map(|(id, stroke)| stroke.effort(contractions[id.0]));
        efforts.zip(&self.floors).map(|(effort, floor)| effort.max(*floor)).collect()
    }

    pub fn restart(&mut self, contractions: &[f64]) {
        self.efforts = self.efforts_of(contractions);
    }

    /// Makes easing off head for these contractions, so that a pose changes no more than it must.
    pub fn stay_near(&mut self, contractions: &[f64]) {
        self.homes = self.efforts_of(contractions);
    }

    pub fn reseed(&mut self, seed: u64) {
        self.random.seed(seed);
    }

    /// Leaves the answer in its state, with the coordinates settled. Returns the worst error, in radians.
    pub fn run(&mut self, Patience { jumps, easings, mut ease }: Patience) -> f64 {
        let mut cost = self.descend(self.efforts.clone());
        for _ in 0..jumps {
            if self.is_met() {
                break;
            }
            let (before, start) = (self.efforts.clone(), self.jump());
            let landed = self.descend(start);
            cost = if landed < WORTH_A_JUMP * cost { landed } else { self.visit(before) };
        }
        for _ in 0..easings {
            let (before, effort) = (self.efforts.clone(), self.effort());
            // The constant part takes a muscle that does no good all the way home.
            let eased = |(effort, home): (&f64, &f64)| {
                home + (effort - home).signum() * ((effort - home).abs() * (1.0 - ease) - 0.1 * ease).max(0.0)
            };
            let landed = self.descend(before.iter().zip(&self.homes).map(eased).collect());
            if (self.is_met() || landed <= cost * (1.0 + 1e-6)) && self.effort() < effort - 1e-6 {
                cost = cost.min(landed);
            } else {
                self.visit(before);
                ease *= 0.5;
            }
            if ease < 2e-3 {
                break;
            }
        }
        self.worst_error()
    }

    /// After a run, changes to the first of these contractions that meets the goals as well, if any does.
    pub fn prefer<'c>(&mut self, choices: impl Iterator<Item = &'c [f64]>) {
        let (found, good_enough) = (self.efforts.clone(), (self.worst_error() + MET / 10.0).max(MET));
        for contractions in choices {
            self.visit(self.efforts_of(contractions));
            if self.worst_error() <= good_enough {
                return;
            }
        }
        self.visit(found);
    }

    fn effort(&self) -> f64 {
        let apart = self.efforts.iter().zip(&self.homes).map(|(effort, home)| (effort - home).abs());
        apart.zip(&self.readiness).map(|(apart, readiness)| apart * (apart + 0.2) / readiness).sum()
    }

    pub(super) fn worst_error(&self) -> f64 {
        self.errors.iter().fold(0.0, |worst, error| error.abs().max(worst))
    }

    fn is_met(&self) -> bool {
        self.worst_error() <= MET
    }

    /// Poses these efforts, and returns the sum of the squared errors.
    pub(super) fn visit(&mut self, efforts: Vec<f64>) -> f64 {
        let Search { model, state, places, errors, .. } = self;
        places.clear();
        places.extend(self.strokes.iter().zip(&efforts).map(|(stroke, &effort)| stroke.at(effort)));
        self.muscles.iter().zip(&*places).for_each(|(&id, place)| state.set_contraction(id, place.contraction));
        model.settle_coordinates(state);
        if self.goals.iter().any(|goal| matches!(goal.0, Aim::Point { .. })) {
            model.place_bones(state, Some(&mut self.twists));
        }
        errors.clear();
        for goal in &self.goals {
            match goal.0 {
                Aim::Coordinate(id, _) if state.set_coordinates[id.0].is_some() => errors.push(0.0),
                // Aiming only as far as any muscle goes lets a goal out of reach count as met.
                Aim::Coordinate(id, value) => errors.push(
                    (state.coordinates[id.0] - self.reach.clamp(id, value))
                        * if model.coordinates[id.0].unit == Unit::Length { self.per_metre } else { 1.0 },
                ),
                Aim::Point { bone, rest, at } => errors.extend(&((state.frames[bone.0] * rest - at) * self.per_metre)),
            }
        }
        self.efforts = efforts;
        errors.iter().map(|error| error * error).sum()
    }

    /// For each coordinate, the slopes of the errors that it changes.
    fn error_slopes(&self) -> Vec<Column> {
        let (model, mut row) = (self.model, 0);
        let mut columns = vec![Column::new(); model.coordinates.len()];
        for goal in &self.goals {
            match goal.0 {
                Aim::Coordinate(id, _) => {
                    let (leader, slope) = model.coordinates[id.0]
                        .follows
                        .as_ref()
                        .map_or((id, 1.0), |own| (own.coordinate, own.value_and_slope(&self.state.coordinates).1));
                    columns[leader.0].push((
                        row,
                        slope * if model.coordinates[id.0].unit == Unit::Length { self.per_metre } else { 1.0 },
                    ));
                    row += 1;
                }
                Aim::Point { bone, rest, .. } => {
                    let point = self.state.frames[bone.0] * rest;
                    for twist in model.carrying_twists(bone) {
                        let velocity = self.twists[twist].velocity(&point.coords) * self.per_metre;
                        columns[model.twist_coordinates[twist].0].extend((row..).zip(velocity.iter().copied()));
                    }
                    row += 3;
                }
            }
        }
        columns
    }

    fn effort_slopes(&self, blur: f64) -> Vec<Column> {
        let (by_coordinate, mut columns) = (self.error_slopes(), vec![Column::new(); self.muscles.len()]);
        coordinate_slopes(self.model, &self.state, &self.muscles, &self.places, blur, &mut columns);
        let mut sums = vec![0.0; self.errors.len()];
        for column in &mut columns {
            let entries = || {
                column
                    .iter()
                    .flat_map(|&(own, slope)| by_coordinate[own].iter().map(move |&(row, rate)| (row, rate * slope)))
            };
            entries().for_each(|(row, slope)| sums[row] += slope);
            let summed = entries().map(|(row, _)| (row, std::mem::take(&mut sums[row])));
            *column = summed.filter(|&(_, slope)| slope != 0.0).collect();
        }
        columns
    }

    /// Levenberg-Marquardt from `start`. Returns the cost where it ends.
    fn descend(&mut self, start: Vec<f64>) -> f64 {
        let (mut cost, mut damping, mut stalls) = (self.visit(start), FIRST_DAMPING, 0);
        for _ in 0..MAX_STEPS {
            if self.worst_error() <= 0.3 * MET || stalls == 3 {
                break;
            }
            let blur = (0.5 * self.worst_error()).clamp(1e-4, 0.03);
            let (columns, from, errors) = (self.effort_slopes(blur), self.efforts.clone(), self.errors.clone());
            loop {
                let landed =
                    self.visit(bounded_step(&columns, &errors, &from, [&self.floors, &self.readiness], damping));
                if landed < cost {
                    stalls = if landed > STALLED * cost { stalls + 1 } else { 0 };
                    damping = (damping * if landed < 0.5 * cost { 0.1 } else { 0.4 }).max(1e-9);
                    cost = landed;
                    break;
                }
                damping = (8.0 * damping).max(1e-4);
                if damping > MOST_DAMPING {
                    return self.visit(from);
                }
            }
        }
        cost
    }

    /// A slack muscle has no slope, so no descent would call on it. This tries others around one large error.
    fn jump(&mut self) -> Vec<f64> {
        let draws: Vec<f64> = self.errors.iter().map(|error| error.abs() * self.random.f64()).collect();
        let row = (0..draws.len()).max_by(|&a, &b| draws[a].total_cmp(&draws[b])).unwrap_or(0);
        let (model, slopes) = (self.model, self.error_slopes());
        let mut is_near: Vec<bool> = slopes.iter().map(|column| column.iter().any(|&(own, _)| own == row)).collect();
        let pulled = |id: &MuscleId| model.muscles[id.0].travel.pulls.iter().map(|pull| pull.coordinate.0);
        if self.random.bool() {
            let near: Vec<&MuscleId> = self.muscles.iter().filter(|id| pulled(id).any(|own| is_near[own])).collect();
            near.into_iter().flat_map(pulled).for_each(|own| is_near[own] = true);
        }
        let (chance, mut efforts) = (0.2 + 0.8 * self.random.f64(), self.efforts.clone());
        let size = self.random.f64().sqrt();
        for (((effort, floor), id), readiness) in
            efforts.iter_mut().zip(&self.floors).zip(&self.muscles).zip(&self.readiness)
        {
            if pulled(id).any(|own| is_near[own]) && self.random.f64() < chance * readiness.sqrt() {
                *effort = (size * self.random.f64()).max(*floor);
            }
        }
        efforts
    }
}
