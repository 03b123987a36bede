//! Posing by hand: the pointer pulls a point of a bone, and the muscles take it there.

use super::Renames;
use crate::geometry::{Point, Vec3, nearest_on_segment};
use crate::inverse::{MAX_GOALS, ReachableRanges, Search, SearchLimits, Target};
use crate::kinematics::BoneId;
use crate::model::{Goal, Model, Pose};
use crate::scene::Part;
use crate::state::State;

#[derive(Default)]
pub struct Posing {
    posed: Option<Posed>,
    /// Points that stay where they are while another is pulled, each where it is on its bone at rest.
    pins: Vec<(BoneId, Point)>,
    pull: Option<Pull>,
    /// Why the held point is not at the pointer.
    pub miss: Option<String>,
}

struct Posed {
    /// They take the place of the sequence's.
    contractions: Vec<f64>,
    /// The pose lasts for as long as the play head stays here.
    playhead: (usize, f64),
}

struct Pull {
    /// The held point's, and then the pins'.
    goals: Vec<Goal>,
    before: State,
}

impl Posing {
    pub fn is_pulling(&self) -> bool {
        self.pull.is_some()
    }

    pub fn is_posed(&self) -> bool {
        self.posed.is_some()
    }

    /// Those of the pose, unless the play head has moved on, which ends it.
    pub fn contractions(&mut self, playhead: (usize, f64)) -> Option<&[f64]> {
        if self.posed.as_ref().is_some_and(|posed| posed.playhead != playhead) {
            self.relax();
        }
        self.posed.as_ref().map(|posed| &posed.contractions[..])
    }

    pub fn relax(&mut self) {
        (self.posed, self.pull) = (None, None);
    }

    /// For the model that a reload has made of `old`. The pose stays, and the pins go.
    pub fn reloaded(&self, old: &Model, new: &Model, renames: &Renames) -> Posing {
        let posed = self.posed.as_ref().map(|posed| {
            let mut contractions = vec![0.0; new.muscles().len()];
            for (id, name) in old.muscles() {
                if let Some(own) = new.controls.muscle_named(&renames.controls.apply(name)) {
                    contractions[own.0] = posed.contractions[id.0];
                }
            }
            Posed { contractions, playhead: posed.playhead }
        });
        Posing { posed, ..Posing::default() }
    }

    /// Where the pins are, and then the held point with the place that it is pulled to.
    pub fn marks(&self, pose: Pose<'_>) -> (Vec<Vec3>, Option<[Vec3; 2]>) {
        let placed = |bone: BoneId, rest: &Point| (pose.state.kinematics.frames[bone.0] * rest).coords;
        let held = self.pull.as_ref().and_then(|pull| match pull.goals[0].0 {
            Target::Point { bone, rest, at } => Some([placed(bone, &rest), at.coords]),
            Target::Coordinate(..) => None,
        });
        (self.pins.iter().map(|(bone, rest)| placed(*bone, rest)).collect(), held)
    }

    /// A bone has one pin at most.
    pub fn toggle_pin(&mut self, pose: Pose<'_>, part: Part, at: Vec3) {
        let Some((bone, rest)) = movable_point(pose, part, at) else { return };
        if let Some(pinned) = self.pins.iter().position(|(own, _)| *own == bone) {
            self.pins.remove(pinned);
        } else if self.pins.len() + 1 < MAX_GOALS {
            self.pins.push((bone, rest));
        }
    }

    /// Starts from `pose`, which is at this position of the play head. Returns whether it took hold.
    pub fn begin_pull(&mut self, pose: Pose<'_>, playhead: (usize, f64), part: Part, at: Vec3) -> bool {
        let Some(held) = movable_point(pose, part, at) else { return false };
        let other_pins = self.pins.iter().copied().filter(|(bone, _)| *bone != held.0);
        let stay = |(bone, rest): (BoneId, Point)| {
            Goal(Target::Point { bone, rest, at: pose.state.kinematics.frames[bone.0] * rest })
        };
        self.pull =
            Some(Pull { goals: [held].into_iter().chain(other_pins).map(stay).collect(), before: pose.state.clone() });
        self.posed = Some(Posed { contractions: pose.state.inputs.contractions.clone(), playhead });
        true
    }

    pub fn pull_to(&mut self, Pose { model, state }: Pose<'_>, position: Vec3) {
        let (Some(pull), Some(posed)) = (&mut self.pull, &mut self.posed) else { return };
        if let Target::Point { at, .. } = &mut pull.goals[0].0 {
            at.coords = position;
        }
        let mut state = state.clone();
        state.inputs.contractions.clone_from(&posed.contractions);
        model.follow(&mut state, &pull.goals, &pull.before);
        posed.contractions.clone_from(&state.inputs.contractions);
        let misses = model.misses(&mut state, &pull.goals);
        self.miss = misses.first().map(|miss| format!("{}: {}", miss.message(), miss.help()));
    }

    /// Keeps the pose, and lets go of any contraction that it does not need.
    pub fn end_pull(&mut self, Pose { model, state }: Pose<'_>) {
        self.miss = None;
        let (Some(_), Some(posed)) = (self.pull.take(), &mut self.posed) else { return };
        if model.coordinates().len() > MAX_GOALS {
            return;
        }
        let mut state = state.clone();
        state.inputs.contractions.clone_from(&posed.contractions);
        model.update_coordinates(&mut state);
        let targets =
            model.coordinates().map(|(id, _)| Target::Coordinate(id, state.kinematics.coordinates[id.0])).collect();
        let mut search = Search::new(model.forward_rule(), state, targets, None);
        search.run(SearchLimits::THOROUGH);
        search.drop_slight_contractions();
        posed.contractions = search.state.inputs.contractions;
    }

    pub fn cancel_pull(&mut self) {
        self.miss = None;
        if let (Some(pull), Some(posed)) = (self.pull.take(), &mut self.posed) {
            posed.contractions = pull.before.inputs.contractions;
        }
    }
}

/// The point of a bone that is at `at`, as it lies at rest, if muscles can move it.
fn movable_point(pose: Pose<'_>, part: Part, at: Vec3) -> Option<(BoneId, Point)> {
    let (bone, skeleton) = (bone_near(pose, part, at)?, &pose.model.skeleton);
    let ranges = ReachableRanges::new(pose.model.forward_rule());
    let can_move = skeleton.carrying_twists(bone).any(|twist| ranges.can_move(skeleton.twist_coordinates[twist]));
    can_move.then(|| (bone, pose.state.kinematics.frames[bone.0].inverse_transform_point(&at.into())))
}

/// The bone itself, or for a muscle the one of its bones that is nearest to `at`.
pub fn bone_near(pose: Pose<'_>, part: Part, at: Vec3) -> Option<BoneId> {
    let (model, skeleton) = (pose.model, &pose.model.skeleton);
    let distance =
        |&id: &BoneId| (nearest_on_segment(&at, &[pose.bone(id).start.into(), pose.bone(id).end.into()]) - at).norm();
    match part {
        Part::Bone(bone) => Some(bone),
        Part::Muscle(id) => {
            let points = &model.muscles.points[model.muscles.paths[id.0].points.clone()];
            let bones_and_parents = points.iter().flat_map(|point| skeleton.ancestry(point.bone).take(2));
            bones_and_parents.min_by(|a, b| distance(a).total_cmp(&distance(b)))
        }
        Part::Object(_) | Part::Skin(_) | Part::Scenery => None,
    }
}
