//! The search for efforts: its errors, their slopes, and the descent along them.

mod strategy;

use super::effort::{Place, Stroke};
use super::slopes::{Column, coordinate_slopes};
use super::step::bounded_step;
use super::{Aim, Goal, Reach, limbs_first};
use crate::geometry::{Frame, NO_LENGTH, bounds};
use crate::model::{Model, MuscleId, Twist, Unit};
use crate::pose::State;
pub(crate) use strategy::Patience;

/// Radians. No error above this, and the goals count as met: 0.006°.
const MET: f64 = 1e-4;
const MAX_STEPS: usize = 30;
const FIRST_DAMPING: f64 = 1e-2;
const MOST_DAMPING: f64 = 1e3;
/// A step that keeps more than this part of the cost gains nothing worth another.
const STALLED: f64 = 0.999;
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
    /// The bones at home.
    home_frames: Vec<Frame>,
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
            home_frames: vec![Frame::identity(); model.bones.len()],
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

    /// Makes easing off head for this posed state, so that a pose changes no more than it must.
    pub fn stay_near(&mut self, home: &State) {
        self.homes = self.efforts_of(&home.contractions);
        self.home_frames.clone_from(&home.frames);
    }

    pub fn reseed(&mut self, seed: u64) {
        self.random.seed(seed);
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
}
