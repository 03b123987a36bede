//! Posing by hand: the pointer pulls a point of a bone, and the muscles take it there.

use super::Studio;
use crate::geometry::{Point, Vec3, nearest_on_segment};
use crate::inverse::{Aim, Goal, MAX_GOALS, Patience, Reach, Search, misses};
use crate::model::BoneId;
use crate::pose::State;
use crate::scene::Part;

#[derive(Default)]
pub struct Posing {
    /// In place of the sequence's, for as long as the play head stays in this sequence at this time.
    posed: Option<(Vec<f64>, (usize, f64))>,
    /// Points that stay where they are while another is pulled, each where it is on its bone at rest.
    pins: Vec<(BoneId, Point)>,
    pull: Option<Pull>,
    /// Why the held point is not at the pointer.
    pub miss: Option<String>,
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

    pub(super) fn contractions(&mut self, place: (usize, f64)) -> Option<&[f64]> {
        if self.posed.take_if(|(_, own)| *own != place).is_some() {
            self.pull = None;
        }
        self.posed.as_ref().map(|(contractions, _)| &contractions[..])
    }

    pub(super) fn relax(&mut self) {
        (self.posed, self.pull) = (None, None);
    }
}

impl Studio {
    /// The point of a bone that is at `at`, if muscles can move it. On a muscle, it is that of the nearest bone.
    fn movable_point(&self, part: Part, at: Vec3) -> Option<(BoneId, Point)> {
        let (model, pose) = (self.model(), self.pose());
        let distance = |&id: &BoneId| {
            (nearest_on_segment(&at, &[pose.bone(id).start.into(), pose.bone(id).end.into()]) - at).norm()
        };
        let bone = match part {
            Part::Bone(bone) => bone,
            Part::Muscle(id) => {
                let carriers = model.points[model.muscles[id.0].path.points.clone()].iter().map(|point| point.bone);
                let carriers = carriers.flat_map(|bone| [Some(bone), model.parent(bone)]).flatten();
                carriers.min_by(|a, b| distance(a).total_cmp(&distance(b)))?
            }
            Part::Thing(_) | Part::Scenery => return None,
        };
        let reach = Reach::new(model);
        let can_move = model.carrying_twists(bone).any(|twist| reach.can_move(model.twist_coordinates[twist]));
        can_move.then(|| (bone, self.state.frames[bone.0].inverse_transform_point(&at.into())))
    }

    /// Where the pins are, and then the held point with the place that it is pulled to.
    pub fn posing_marks(&self) -> (Vec<Vec3>, Option<[Vec3; 2]>) {
        let placed = |bone: BoneId, rest: &Point| (self.state.frames[bone.0] * rest).coords;
        let held = self.posing.pull.as_ref().and_then(|pull| match pull.goals[0].0 {
            Aim::Point { bone, rest, at } => Some([placed(bone, &rest), at.coords]),
            Aim::Coordinate(..) => None,
        });
        (self.posing.pins.iter().map(|(bone, rest)| placed(*bone, rest)).collect(), held)
    }

    /// A bone has one pin at most.
    pub fn toggle_pin(&mut self, part: Part, at: Vec3) {
        let Some((bone, rest)) = self.movable_point(part, at) else { return };
        let pins = &mut self.posing.pins;
        if pins.extract_if(.., |(own, _)| *own == bone).count() == 0 && pins.len() + 1 < MAX_GOALS {
            pins.push((bone, rest));
        }
    }

    /// Returns whether it took hold. The sequence pauses, and its pose is the one to start from.
    pub(super) fn begin_pull(&mut self, part: Part, at: Vec3) -> bool {
        let Some(held) = self.movable_point(part, at).filter(|_| !self.editing.is_on && !self.recording.is_running())
        else {
            return false;
        };
        let points = [held].into_iter().chain(self.posing.pins.iter().copied().filter(|(bone, _)| *bone != held.0));
        let goals =
            points.map(|(bone, rest)| Goal(Aim::Point { bone, rest, at: self.state.frames[bone.0] * rest })).collect();
        self.playhead.is_playing = false;
        self.posing.posed = Some((self.state.contractions.clone(), (self.playhead.index, self.playhead.time)));
        self.posing.pull = Some(Pull { goals, before: self.state.clone() });
        true
    }

    pub(super) fn pull_to(&mut self, position: Vec3) {
        let (Some(pull), Some((posed, _))) = (&mut self.posing.pull, &mut self.posing.posed) else { return };
        if let Aim::Point { at, .. } = &mut pull.goals[0].0 {
            at.coords = position;
        }
        let (model, mut state) = (&self.project.model, self.state.clone());
        state.contractions.clone_from(posed);

        model.follow(&mut state, &pull.goals, &pull.before);
        posed.clone_from(&state.contractions);
        let miss = misses(model, &mut state, &pull.goals).into_iter().flatten().next();
        self.posing.miss = miss.map(|miss| format!("{}: {}", miss.message(), miss.help()));
    }

    /// Keeps the pose, and lets go of any tension that it does not need.
    pub(super) fn end_pull(&mut self) {
        self.posing.miss = None;
        let (Some(_), Some((posed, _))) = (self.posing.pull.take(), &mut self.posing.posed) else { return };
        let (model, mut state) = (&self.project.model, self.state.clone());
        state.contractions.clone_from(posed);
        model.settle_coordinates(&mut state);
        if model.coordinates.len() <= MAX_GOALS {
            let goals = model.coordinates().map(|(id, _)| Goal(Aim::Coordinate(id, state.coordinates[id.0]))).collect();
            let mut search = Search::new(model, state, goals, None);
            search.run(Patience::FULL);
            search.drop_faint_efforts();
            *posed = search.state.contractions;
        }
    }

    pub fn cancel_pull(&mut self) {
        self.posing.miss = None;
        if let (Some(pull), Some((posed, _))) = (self.posing.pull.take(), &mut self.posing.posed) {
            *posed = pull.before.contractions;
        }
    }
}
