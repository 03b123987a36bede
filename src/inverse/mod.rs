//! From goals to the contractions that reach them with the least effort.

mod effort;
mod follow;
mod misses;
mod search;
mod slopes;
mod step;

use crate::diagnostic::Diagnostic;
use crate::geometry::Point;
use crate::model::{BoneId, CoordinateId, Model, MuscleId};
use crate::pose::State;
pub(crate) use follow::follow;
pub(crate) use misses::misses;
pub(crate) use search::{Patience, Search};

/// Solved together. Each step factors a matrix of this size squared.
pub(crate) const MAX_GOALS: usize = 500;

/// Something for [`Model::solve`] to reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal(pub(crate) Aim);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    /// Radians or metres.
    Coordinate(CoordinateId, f64),
    /// The point of a bone that is at `rest` in the rest pose.
    Point { bone: BoneId, rest: Point, at: Point },
}

/// For each coordinate, the least and the greatest value that any one muscle gives it. A follower has no limit.
pub(crate) struct Reach(Vec<[f64; 2]>);

impl Goal {
    /// A coordinate's value, in degrees or metres.
    pub fn coordinate(model: &Model, coordinate: CoordinateId, value: f64) -> Goal {
        Goal(Aim::Coordinate(coordinate, model.coordinates[coordinate.0].unit.to_model(ordinary(value))))
    }

    /// A world position for a point on a bone, `along` it from 0 at its start to 1 at its end.
    pub fn point(model: &Model, bone: BoneId, along: f64, at: [f64; 3]) -> Goal {
        let rest = model.bones[bone.0].start.lerp(&model.bones[bone.0].end, ordinary(along));
        Goal(Aim::Point { bone, rest, at: at.map(ordinary).into() })
    }

    /// Those that it depends on. A ball's three are scaled back together, so each depends on all.
    pub(crate) fn coordinates(&self, model: &Model) -> Vec<CoordinateId> {
        match self.0 {
            Aim::Coordinate(id, _) => match model.coordinates[id.0].ball {
                Some(first) => (first.0..first.0 + 3).map(CoordinateId).collect(),
                None => vec![model.coordinates[id.0].follows.as_ref().map_or(id, |leader| leader.coordinate)],
            },
            Aim::Point { bone, .. } => {
                model.carrying_twists(bone).map(|twist| model.twist_coordinates[twist]).collect()
            }
        }
    }

    /// Goals with the same subject take each other's place.
    pub(crate) fn subject(&self) -> Result<CoordinateId, BoneId> {
        match self.0 {
            Aim::Coordinate(id, _) => Ok(id),
            Aim::Point { bone, .. } => Err(bone),
        }
    }
}

fn ordinary(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(-1e9, 1e9) }
}

/// Each muscle's readiness. Bending the trunk would be the cheapest way to move a hand, so a joint that carries
/// much of the figure is used only when the limb cannot do it.
fn limbs_first(model: &Model, muscles: &[MuscleId]) -> Vec<f64> {
    /// The part of all bones' length that a limb has.
    const LIMB: f64 = 0.2;
    const MOST_HEFT: f64 = 60.0;
    let mut carried: Vec<f64> = model.bones.iter().map(|bone| (bone.end - bone.start).norm()).collect();
    let whole = carried.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    for (index, bone) in model.bones.iter().enumerate().rev() {
        bone.parent.into_iter().for_each(|parent| carried[parent.0] += carried[index]);
    }
    let heft = |id: &MuscleId| {
        let joints = model.muscles[id.0]
            .travel
            .pulls
            .iter()
            .map(|pull| (&model.joints[model.coordinates[pull.coordinate.0].joint.0], pull.share));
        1.0 + joints
            .map(|(joint, share)| share * (carried[joint.bone.0] / (LIMB * whole)).powi(5).min(MOST_HEFT))
            .fold(0.0, f64::max)
    };
    let lightest = muscles.iter().map(heft).fold(f64::INFINITY, f64::min);
    muscles.iter().map(|id| lightest / heft(id)).collect()
}

impl Reach {
    pub fn new(model: &Model) -> Reach {
        let mut limits: Vec<[f64; 2]> = model
            .coordinates
            .iter()
            .map(|own| if own.follows.is_some() { [own.min, own.max] } else { [own.rest; 2] })
            .collect();
        for (pull, offset) in model.muscles.iter().flat_map(|muscle| muscle.travel.offsets(muscle.rest_length, 1.0)) {
            let ([least, most], value) =
                (&mut limits[pull.coordinate.0], model.coordinates[pull.coordinate.0].rest + offset);
            (*least, *most) = (least.min(value), most.max(value));
        }
        Reach(limits)
    }

    pub fn clamp(&self, id: CoordinateId, value: f64) -> f64 {
        value.max(self.0[id.0][0]).min(self.0[id.0][1])
    }

    pub fn can_move(&self, id: CoordinateId) -> bool {
        self.0[id.0][0] < self.0[id.0][1]
    }
}

impl Model {
    /// Changes the state's contractions to those that reach the goals with the least effort, or come nearest.
    /// Muscles that can move no goal stay as they are. It takes some milliseconds, and aims for 500 goals at most.
    ///
    /// Returns a warning for each goal that is missed, which says by how much and why.
    pub fn solve(&self, state: &mut State, goals: &[Goal]) -> Vec<Diagnostic> {
        let mut search = Search::new(self, state.clone(), goals.iter().copied().take(MAX_GOALS).collect(), None);
        search.run(Patience::FULL);
        *state = search.state;
        misses(self, state, goals).into_iter().flatten().collect()
    }

    /// A quick [`Model::solve`] for goals that move a little each frame, as in a drag. It starts from the state's
    /// contractions, and keeps as near as it can to those of `home`, such as the pose before the drag.
    pub fn follow(&self, state: &mut State, goals: &[Goal], home: &State) {
        let mut search = Search::new(self, state.clone(), goals.iter().copied().take(MAX_GOALS).collect(), None);
        search.stay_near(home);
        // A dead end then gets another try in each frame, and the answer still depends on the arguments alone.
        search.reseed(
            goals
                .iter()
                .map(|goal| match goal.0 {
                    Aim::Coordinate(_, value) => value.to_bits(),
                    Aim::Point { at, .. } => at.coords.sum().to_bits(),
                })
                .fold(0, u64::wrapping_add),
        );
        search.run(Patience { jumps: 1, easings: 2, ease: 0.15 });
        *state = search.state;
    }

    /// The twists of a bone and of all that carry it.
    pub(crate) fn carrying_twists(&self, bone: BoneId) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.parent(bone)).flat_map(|bone| self.bones[bone.0].twists.clone())
    }
}
