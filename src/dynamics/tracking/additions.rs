//! What held keys, or a game's own poses, add to the plan.

use super::feet::Feet;
use super::plan::{Plan, Target};
use crate::dynamics::{Body, Rig};
use crate::geometry::Vec3;
use crate::kinematics::{KinematicState, Muscles};
use crate::model::Model;
use crate::state::State;

/// Per second: how briskly the target goes after what is added. It is critically damped.
const BRISKNESS: f64 = 14.0;
/// Metres, on a human. A foot that is raised by more no longer stands.
const RAISED: f64 = 0.01;

#[derive(Clone, Debug)]
pub(super) struct Additions {
    /// For each coordinate, what should be added to it in the end.
    wanted: Vec<f64>,
    /// Room for the plan's pose, and for that with the additions.
    poses: [KinematicState; 2],
}

/// What has been added so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Added {
    /// A value and its speed.
    coordinates: Vec<[f64; 2]>,
    /// How far that has moved each corner, and last the centre of mass.
    points: Vec<Vec3>,
}

impl Added {
    pub fn new(coordinates: usize, feet: &Feet) -> Added {
        Added { coordinates: vec![[0.0; 2]; coordinates], points: vec![Vec3::zeros(); feet.corners.len() + 1] }
    }
}

impl Additions {
    pub fn new(rig: &Rig) -> Additions {
        let pose = KinematicState::new(&rig.skeleton, &Muscles::default());
        Additions { wanted: vec![0.0; rig.places.len()], poses: [pose.clone(), pose] }
    }

    /// `played` holds the script's inputs, and is left with the held contractions on top.
    pub fn find(&mut self, model: &Model, body: &Body, played: &mut State) {
        if !body.is_following && body.held.iter().all(|&level| level == 0.0) {
            return self.wanted.fill(0.0);
        }
        model.update_coordinates(played);
        self.wanted.copy_from_slice(&played.kinematics.coordinates);
        played.inputs.contractions.iter_mut().zip(&body.held).for_each(|(own, held)| *own = own.max(*held));
        model.update_coordinates(played);
        let goals = if body.is_following { &body.followed } else { &played.kinematics.coordinates };
        self.wanted.iter_mut().zip(goals).for_each(|(wanted, goal)| *wanted = goal - *wanted);
    }

    pub fn apply(&mut self, rig: &Rig, plan: &Plan, added: &mut Added, target: &mut Target, seconds: f64) {
        let is_idle = |&[value, speed]: &[f64; 2]| value.abs() + speed.abs() < 1e-6;
        if self.wanted.iter().all(|&wanted| wanted == 0.0) && added.coordinates.iter().all(is_idle) {
            return;
        }
        self.place(rig, 0, target);
        for own in rig.freedoms.iter().filter(|own| !own.is_of_root) {
            let ([value, speed], planned) =
                (&mut added.coordinates[own.coordinate], &mut target.coordinates[own.coordinate]);
            let [least, most] = own.limits.unwrap_or([f64::MIN, f64::MAX]);
            let goal = (planned[0] + self.wanted[own.coordinate]).clamp(least, most) - planned[0];
            let acceleration = BRISKNESS * (BRISKNESS * (goal - *value) - 2.0 * *speed);
            *planned = [planned[0] + *value, planned[1] + *speed, planned[2] + acceleration];
            *speed += acceleration * seconds;
            *value += *speed * seconds;
        }
        self.place(rig, 1, target);
        self.move_points(rig, &plan.feet, added, target, seconds);
    }

    fn place(&mut self, rig: &Rig, which: usize, target: &Target) {
        let pose = &mut self.poses[which];
        pose.coordinates.iter_mut().zip(&target.coordinates).for_each(|(value, own)| *value = own[0]);
        rig.skeleton.place_bones(pose, None);
    }

    /// The lowest planted foot stays where it is, and the body goes with it. The centre of mass keeps over the feet.
    fn move_points(&self, rig: &Rig, feet: &Feet, added: &mut Added, target: &mut Target, seconds: f64) {
        let ([planned, changed], cycle) = (&self.poses, target.cycle.rotation);
        let moved = |corner: usize| {
            let (bone, rest) = &feet.corners[corner];
            cycle * (changed.frames[*bone] * rest - planned.frames[*bone] * rest)
        };
        let height = |corner: usize| target.corners[corner][0].y + moved(corner).y;
        let planted = feet.all.iter().zip(&target.phases).filter(|(_, phase)| phase.is_planted);
        let lowest = planted.flat_map(|(own, _)| own.clone()).min_by(|&a, &b| height(a).total_cmp(&height(b)));
        let anchor = lowest.map_or_else(Vec3::zeros, moved);
        let rise = (rig.center_of_mass(changed) - rig.center_of_mass(planned)).y - anchor.y;
        let shifts = (0..feet.corners.len()).map(|corner| moved(corner) - anchor).chain([Vec3::y() * rise]);
        for ((path, last), shift) in
            target.corners.iter_mut().chain([&mut target.center]).zip(&mut added.points).zip(shifts)
        {
            path[0] += shift;
            path[1] += (shift - std::mem::replace(last, shift)) / seconds;
        }
        for (own, phase) in feet.all.iter().zip(&mut target.phases) {
            if phase.is_planted && added.points[own.clone()].iter().all(|shift| shift.y > RAISED * rig.scale) {
                (phase.is_planted, phase.left) = (false, f64::INFINITY);
            }
        }
    }
}
