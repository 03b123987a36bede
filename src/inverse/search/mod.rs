//! The search for each muscle's progress: its errors, their Jacobian, and the descent along that.

mod holding;
mod strategy;
mod weights;

use super::columns::Columns;
use super::jacobian::coordinate_jacobian;
use super::progress::{TravelCurve, TravelPoint};
use super::step::bounded_step;
use super::{ForwardRule, ReachableRanges, Target};
use crate::geometry::{Frame, NO_LENGTH};
use crate::kinematics::{CoordinateId, MuscleId, Twist, Unit};
use crate::state::State;
pub(crate) use strategy::SearchLimits;

/// Radians. No error above this, and the targets count as met: 0.006°.
const MET: f64 = 1e-4;
const MAX_STEPS: usize = 30;
const FIRST_DAMPING: f64 = 1e-2;
const MOST_DAMPING: f64 = 1e3;
/// A step that keeps more than this part of the cost has stalled, and a few such in a row end a descent.
const STALLED: f64 = 0.999;
const MAX_STALLS: usize = 3;

/// Keeps its answer from call to call, to start the next from.
pub(crate) struct Search<'a> {
    rule: ForwardRule<'a>,
    pub state: State,
    pub targets: Vec<Target>,
    /// Coordinates that should stay where they are, as far as the targets allow.
    holds: Vec<Target>,
    /// Those that can move a target; the others stay as they are. The lists down to `home` have an entry for each.
    pub muscles: Vec<MuscleId>,
    curves: Vec<TravelCurve<'a>>,
    /// The unknowns.
    pub(super) progress: Vec<f64>,
    points: Vec<TravelPoint<'a>>,
    /// From 0 to 1: a step changes a muscle with a larger weight more.
    pub(super) weights: Vec<f64>,
    /// The least and the greatest progress that is allowed.
    floors: Vec<f64>,
    ceilings: Vec<f64>,
    /// Radians. With no error above this, the targets count as met.
    pub(super) tolerance: f64,
    /// The progress that relaxing heads for.
    home: Vec<f64>,
    /// The bones' frames there.
    home_frames: Vec<Frame>,
    ranges: ReachableRanges,
    /// Errors are in radians. A metre counts as this many.
    radians_per_metre: f64,
    twists: Vec<Twist>,
    /// One for each target on a coordinate, and three for each on a point.
    errors: Vec<f64>,
    random: fastrand::Rng,
}

impl<'a> Search<'a> {
    /// Starts from the state's contractions. None may go below its entry in `least_contractions`.
    pub fn new(rule: ForwardRule<'a>, state: State, targets: Vec<Target>, least_contractions: Option<&[f64]>) -> Self {
        let ForwardRule { skeleton, tables } = rule;
        let holds = holding::holds(rule, &state, &targets);
        let muscles = helpful_muscles(rule, &state, &[&targets[..], &holds].concat());
        let curves: Vec<TravelCurve<'a>> = muscles.iter().map(|id| TravelCurve::new(&tables.travels[id.0])).collect();
        let floor = |(id, curve): (&MuscleId, &TravelCurve<'_>)| {
            least_contractions.map_or(0.0, |least| curve.progress(least[id.0]))
        };
        let floors: Vec<f64> = muscles.iter().zip(&curves).map(floor).collect();
        let has_points = targets.iter().any(Target::is_point);
        let [low, high] = skeleton.bounds();
        let mut search = Search {
            progress: Vec::new(),
            points: Vec::new(),
            weights: if has_points { weights::limbs_first(rule, &muscles) } else { vec![1.0; muscles.len()] },
            home: floors.clone(),
            ceilings: vec![1.0; muscles.len()],
            tolerance: MET,
            home_frames: vec![Frame::identity(); skeleton.bones.len()],
            ranges: ReachableRanges::new(rule),
            // So a quarter of the figure's size counts as a radian.
            radians_per_metre: 4.0 / (high - low).norm().max(NO_LENGTH),
            twists: vec![Twist::default(); skeleton.twist_coordinates.len()],
            errors: Vec::new(),
            random: fastrand::Rng::with_seed(1),
            rule,
            state,
            targets,
            holds,
            muscles,
            curves,
            floors,
        };
        search.progress = search.progress_of(&search.state.inputs.contractions);
        search
    }

    /// `contractions` are those of all muscles.
    fn progress_of(&self, contractions: &[f64]) -> Vec<f64> {
        let progress = self.muscles.iter().zip(&self.curves).map(|(id, curve)| curve.progress(contractions[id.0]));
        progress.zip(&self.floors).map(|(progress, floor)| progress.max(*floor)).collect()
    }

    /// Keeps each contraction near that of other answers. Each comes as its progress, with the largest difference.
    /// Each muscle's factor in `hastes` widens that. An answer that is `present` already stays allowed, so that a
    /// fast change beside it does not spread.
    pub(super) fn stay_within<'p>(
        &mut self,
        others: impl Iterator<Item = (&'p [f64], f64)>,
        hastes: &[f64],
        present: Option<&[f64]>,
    ) {
        self.floors.fill(0.0);
        self.ceilings.fill(1.0);
        for (progress, most) in others {
            for (index, (curve, &own)) in self.curves.iter().zip(progress).enumerate() {
                let [low, high] = curve.near(own, most * hastes[index]);
                let [low, high] = present.map_or([low, high], |own| [low.min(own[index]), high.max(own[index])]);
                self.floors[index] = self.floors[index].max(low);
                self.ceilings[index] = self.ceilings[index].min(high).max(self.floors[index]);
            }
        }
    }

    /// Makes the next run start from these contractions.
    pub fn start_from(&mut self, contractions: &[f64]) {
        self.progress = self.progress_of(contractions);
    }

    /// Makes relaxing head for this posed state, so that a pose changes no more than it must.
    pub fn stay_near(&mut self, home: &State) {
        self.home = self.progress_of(&home.inputs.contractions);
        self.home_frames.clone_from(&home.kinematics.frames);
    }

    /// Makes its random restarts depend on the targets, and on nothing else.
    pub fn seed_from_targets(&mut self) {
        let bits = self.targets.iter().map(|target| match target {
            Target::Coordinate(_, value) => value.to_bits(),
            Target::Point { at, .. } => at.coords.sum().to_bits(),
        });
        self.random.seed(bits.fold(0, u64::wrapping_add));
    }

    pub(super) fn worst_error(&self) -> f64 {
        self.errors.iter().fold(0.0, |worst, error| error.abs().max(worst))
    }

    fn is_met(&self) -> bool {
        self.worst_error() <= self.tolerance
    }

    /// From a coordinate's own unit to that of the errors.
    fn error_scale(&self, id: CoordinateId) -> f64 {
        if self.rule.skeleton.coordinates[id.0].unit == Unit::Length { self.radians_per_metre } else { 1.0 }
    }

    /// Moves the search to this progress, and returns its cost: the sum of the squared errors.
    pub(super) fn evaluate(&mut self, progress: Vec<f64>) -> f64 {
        self.points.clear();
        self.points.extend(self.curves.iter().zip(&progress).map(|(curve, &progress)| curve.at(progress)));
        self.progress = progress;
        for (&id, point) in self.muscles.iter().zip(&self.points) {
            self.state.set_contraction(id, point.contraction);
        }
        self.state.update_coordinates(self.rule.skeleton, self.rule.tables);
        if self.targets.iter().any(Target::is_point) {
            self.rule.skeleton.place_bones(&mut self.state.kinematics, Some(&mut self.twists));
        }

        self.errors.clear();
        for target in &self.targets {
            match *target {
                Target::Coordinate(id, _) if self.state.inputs.overrides[id.0].is_full() => self.errors.push(0.0),
                Target::Coordinate(id, value) => {
                    // Aiming only as far as any muscle goes lets a target out of reach count as met.
                    let error = self.state.kinematics.coordinates[id.0] - self.ranges.clamp(id, value);
                    self.errors.push(error * self.error_scale(id));
                }
                Target::Point { bone, rest, at } => {
                    let error = self.state.kinematics.frames[bone.0] * rest - at;
                    self.errors.extend(&(error * self.radians_per_metre));
                }
            }
        }
        self.errors.iter().map(|error| error * error).sum()
    }

    /// The derivatives of the errors, with a column for each coordinate.
    fn jacobian_by_coordinates(&self) -> Columns {
        let (skeleton, pose) = (self.rule.skeleton, &self.state.kinematics);
        let mut entries = Vec::with_capacity(2 * self.errors.len());
        let mut row = 0;
        for target in &self.targets {
            match *target {
                Target::Coordinate(id, _) => {
                    let (leader, derivative) = skeleton.coordinates[id.0].leader(id.0, &pose.coordinates);
                    entries.push((leader, row, derivative * self.error_scale(id)));
                    row += 1;
                }
                Target::Point { bone, rest, .. } => {
                    let point = pose.frames[bone.0] * rest;
                    for twist in skeleton.carrying_twists(bone) {
                        let velocity = self.twists[twist].velocity(&point.coords) * self.radians_per_metre;
                        let CoordinateId(column) = skeleton.twist_coordinates[twist];
                        entries.extend((0..3).map(|axis| (column, row + axis, velocity[axis])));
                    }
                    row += 3;
                }
            }
        }
        Columns::from_entries(skeleton.coordinates.len(), entries)
    }

    /// The derivatives of the errors, with a column for each muscle's progress, by the chain rule.
    fn jacobian(&self, smoothing: f64) -> Columns {
        let of_coordinates = coordinate_jacobian(self.rule, &self.state, &self.muscles, &self.points, smoothing);
        self.jacobian_by_coordinates().times(&of_coordinates, self.errors.len())
    }

    /// Levenberg-Marquardt from `start`. Returns the cost where it ends.
    fn descend(&mut self, mut start: Vec<f64>) -> f64 {
        for ((own, floor), ceiling) in start.iter_mut().zip(&self.floors).zip(&self.ceilings) {
            *own = own.max(*floor).min(*ceiling);
        }
        let mut cost = self.evaluate(start);
        let (mut damping, mut stalls) = (FIRST_DAMPING, 0);
        for _ in 0..MAX_STEPS {
            if self.worst_error() <= 0.3 * self.tolerance || stalls == MAX_STALLS {
                break;
            }
            let smoothing = (0.5 * self.worst_error()).clamp(1e-4, 0.03);
            let jacobian = self.jacobian(smoothing);
            let (from, errors) = (self.progress.clone(), self.errors.clone());
            // More damping gives a shorter step, until one goes downhill.
            loop {
                let to =
                    bounded_step(&jacobian, &errors, &from, [&self.floors, &self.ceilings], &self.weights, damping);
                let new_cost = self.evaluate(to);
                if new_cost < cost {
                    stalls = if new_cost > STALLED * cost { stalls + 1 } else { 0 };
                    damping = (damping * if new_cost < 0.5 * cost { 0.1 } else { 0.4 }).max(1e-9);
                    cost = new_cost;
                    break;
                }
                damping = (8.0 * damping).max(1e-4);
                if damping > MOST_DAMPING {
                    return self.evaluate(from);
                }
            }
        }
        cost
    }
}

/// Those that act on a coordinate which a target depends on, and which is not set outright.
fn helpful_muscles(rule: ForwardRule<'_>, state: &State, targets: &[Target]) -> Vec<MuscleId> {
    let mut matters = vec![false; rule.skeleton.coordinates.len()];
    for id in targets.iter().flat_map(|target| target.coordinates(rule.skeleton)) {
        matters[id.0] = !state.inputs.overrides[id.0].is_full();
    }
    let travels = &rule.tables.travels;
    let helps = |&index: &usize| travels[index].actions.iter().any(|action| matters[action.coordinate.0]);
    (0..travels.len()).filter(helps).map(MuscleId).collect()
}
