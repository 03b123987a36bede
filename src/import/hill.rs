//! Carries each muscle's force, fibres and curves into the spec, and works out those that MuJoCo leaves unwritten.

use nalgebra::{Cholesky, DVector};

use super::anatomy::Anatomy;
use crate::compile::{MAX_VELOCITY, Parts, read_curves};
use crate::diagnostic::Report;
use crate::geometry::NO_LENGTH;
use crate::kinematics::{KinematicState, MomentArms, Path, PlacedBones};
use crate::mechanics::mass_matrix;
use crate::spec::curves::{CurveFamily, Curves};
use crate::spec::skeleton::{Muscle, Skeleton};
use crate::spec::text::significant;
use crate::spec::{LARGEST_NUMBER, Located, TableOr, placeless};

/// Across each coordinate's range, in the search for a path's shortest and longest length.
const RANGE_STEPS: u32 = 32;
/// The mass matrix costs the cube of their number.
const MAX_COORDINATES: usize = 1000;

/// What a model says of a muscle's force. Newtons, metres and radians.
#[derive(Default)]
pub(super) struct Hill {
    pub max_force: Option<f64>,
    pub fiber_length: Option<f64>,
    pub slack_length: Option<f64>,
    pub pennation: f64,
    pub max_velocity: Option<f64>,
    pub min_activation: f64,
    pub curves: Option<Curves>,
    /// MuJoCo's: the fibre's lengths, in optimal ones, where the path is shortest and where it is longest.
    pub operating_range: Option<[f64; 2]>,
    /// Those two lengths of the path, if the model states them.
    pub length_range: Option<[f64; 2]>,
    /// MuJoCo's, in place of a force: the acceleration that the muscle can give the joints at rest.
    pub acceleration: Option<f64>,
}

/// `survey` is the spec as it compiles now. Constants that no muscle can have are left out, with a warning.
pub(super) fn add_constants(spec: &mut Skeleton, anatomy: &mut Anatomy, survey: &Parts) {
    derive_forces(anatomy, survey);
    let mut state = KinematicState::new(&survey.skeleton, &survey.muscles);
    for (index, muscle) in spec.muscles.iter_mut().enumerate() {
        let origin = anatomy.muscles[index].origin.clone();
        let hill = &mut anatomy.muscles[index].hill;
        if let Some([shortest_fiber, longest_fiber]) = hill.operating_range {
            let [shortest, longest] =
                hill.length_range.unwrap_or_else(|| length_range(&survey.muscles.paths[index], survey, &mut state));
            let fiber_length = (longest - shortest) / (longest_fiber - shortest_fiber);
            (hill.fiber_length, hill.slack_length) =
                (Some(fiber_length), Some(shortest - shortest_fiber * fiber_length));
        }
        let mut report = Report::new(origin.source.clone());
        hill.curves.iter().for_each(|curves| drop(read_curves(&placeless(curves.clone()), &mut report)));
        muscle.max_force = hill.max_force.filter(|force| (0.0..=LARGEST_NUMBER).contains(force)).map(number);
        if report.error_count() == 0 && hill.has_possible_fibers() {
            hill.write_fibers(muscle);
        } else {
            let message =
                format!("no muscle can have the fibres or the curves of `{}`, so they are estimated", origin.name);
            anatomy.doubt(&origin, message, "check its lengths, its pennation and its curves' constants");
        }
    }
}

fn number(value: f64) -> Located<f64> {
    placeless(significant(value, 9))
}

impl Hill {
    fn has_possible_fibers(&self) -> bool {
        let is_mujocos = self.curves.as_ref().is_some_and(|curves| curves.kind == CurveFamily::MuJoCo);
        let least_slack = if is_mujocos { -LARGEST_NUMBER } else { 0.0 };
        let is_positive = |value: f64| (10.0 * NO_LENGTH..=LARGEST_NUMBER).contains(&value);
        self.fiber_length.is_none_or(is_positive)
            && self.max_velocity.is_none_or(is_positive)
            && self.slack_length.is_none_or(|length| (least_slack..=LARGEST_NUMBER).contains(&length))
            && (0.0..89.99).contains(&self.pennation.to_degrees())
            && self.min_activation <= 1.0
    }

    fn write_fibers(&self, muscle: &mut Muscle) {
        muscle.fiber_length = self.fiber_length.map(number);
        muscle.pennation = (self.pennation > 0.0).then(|| number(self.pennation.to_degrees()));
        muscle.max_velocity = self.max_velocity.filter(|&own| own != MAX_VELOCITY).map(number);
        muscle.min_activation = (self.min_activation > 0.0).then(|| number(self.min_activation));
        muscle.curves = self.curves.clone().map(placeless);
        if let TableOr::Table(tendon) = &mut muscle.tendon.value {
            tendon.slack_length = self.slack_length.map(number);
        }
    }
}

/// From each muscle's `acceleration`, through the mass matrix at rest.
fn derive_forces(anatomy: &mut Anatomy, Parts { skeleton, muscles, mechanics, .. }: &Parts) {
    let is_wanted = anatomy.muscles.iter().any(|muscle| muscle.hill.acceleration.is_some());
    if !is_wanted || skeleton.coordinates.len() > MAX_COORDINATES {
        return;
    }
    let (mut state, mut arms) = (KinematicState::new(skeleton, muscles), MomentArms::new(skeleton, muscles));
    state.update_with_moment_arms(skeleton, muscles, &mut arms);
    let mut matrix = mass_matrix(skeleton, mechanics, &state.frames, &arms.twists);
    // A coordinate that follows another would otherwise leave an empty row.
    for index in (0..skeleton.coordinates.len()).filter(|&index| skeleton.coordinates[index].follows.is_some()) {
        matrix[(index, index)] = 1.0;
    }
    let Some(factored) = Cholesky::new(matrix) else { return };
    for (muscle, own_arms) in anatomy.muscles.iter_mut().zip(arms.by_muscle(muscles)) {
        let Some(acceleration) = muscle.hill.acceleration else { continue };
        let mut moments = DVector::zeros(skeleton.coordinates.len());
        own_arms.for_each(|(coordinate, arm)| moments[coordinate.0] = arm);
        muscle.hill.max_force = Some(acceleration / factored.solve(&moments).norm());
    }
}

/// Its shortest and its longest length within the joints' ranges, found by moving one coordinate at a time.
fn length_range(path: &Path, Parts { skeleton, muscles, .. }: &Parts, state: &mut KinematicState) -> [f64; 2] {
    [-1.0, 1.0].map(|sign: f64| {
        path.crossed.iter().for_each(|id| state.coordinates[id.0] = skeleton.coordinates[id.0].rest);
        let mut best = sign * path.rest_length;
        // Twice, since where one coordinate is best may depend on the others.
        for id in path.crossed.iter().chain(&path.crossed).filter(|id| skeleton.coordinates[id.0].min.is_finite()) {
            let (coordinate, mut best_value) = (&skeleton.coordinates[id.0], state.coordinates[id.0]);
            for step in 0..=RANGE_STEPS {
                let value =
                    coordinate.min + (coordinate.max - coordinate.min) * f64::from(step) / f64::from(RANGE_STEPS);
                state.coordinates[id.0] = value;
                skeleton.place_bones(state, None);
                state.update_placements();
                let bones = PlacedBones { muscles, placements: &state.placements, coordinates: &state.coordinates };
                state.paths.place_points(path.points.clone(), bones);
                let length = sign * state.paths.measure(path, bones);
                if length > best {
                    (best, best_value) = (length, value);
                }
            }
            state.coordinates[id.0] = best_value;
        }
        sign * best
    })
}
