//! From a state to its pose. Nothing here remembers an earlier pose, and posing allocates nothing.

use rayon::prelude::*;

use super::{Model, Pose, SkeletonPose};
use crate::contraction::Override;
use crate::diagnostic::Error;
use crate::kinematics::CoordinateId;
use crate::state::State;

/// Degrees or metres: far enough for any scene, and near enough that squares stay finite.
const LARGEST_COORDINATE: f64 = 1e12;

impl Model {
    /// A state with every muscle relaxed.
    pub fn state(&self) -> State {
        let mut state = State::new(&self.skeleton, &self.muscles);
        self.pose(&mut state);
        state
    }

    /// Sets the contraction of the muscle or the group of this name, from 0 to 1. It replaces what each of those
    /// muscles had, so where groups overlap, the last call wins.
    pub fn contract(&self, state: &mut State, name: &str, contraction: f64) -> Result<(), Error> {
        let control = self.controls.find(name)?;
        for &(muscle, weight) in &self.controls.all[control.0].members {
            state.set_contraction(muscle, weight * contraction.clamp(0.0, 1.0));
        }
        Ok(())
    }

    /// As [`Model::contract`], but a muscle that is already contracted by more stays so. Use it for held keys, on top of
    /// a sequence or after [`State::relax`].
    pub fn contract_at_least(&self, state: &mut State, name: &str, contraction: f64) -> Result<(), Error> {
        let control = self.controls.find(name)?;
        state.inputs.raise(&self.controls.all[control.0].members, contraction.clamp(0.0, 1.0));
        Ok(())
    }

    /// Sets a coordinate outright, in degrees or metres, whatever the muscles do. It stays within its
    /// range, unless it has `clamped = false`. A value that is not finite hands it back to the muscles.
    pub fn set_coordinate(&self, state: &mut State, coordinate: CoordinateId, value: f64) {
        let unit = self.skeleton.coordinates[coordinate.0].unit;
        state.inputs.overrides[coordinate.0] = if value.is_finite() {
            Override::to(unit.to_model(value.clamp(-LARGEST_COORDINATE, LARGEST_COORDINATE)))
        } else {
            Override::NONE
        };
    }

    /// Works out the pose that the state's contractions give.
    ///
    /// # Panics
    ///
    /// If the state belongs to a model of another size.
    pub fn pose<'a>(&'a self, state: &'a mut State) -> Pose<'a> {
        self.assert_owns(state);
        self.update_coordinates(state);
        state.kinematics.update(&self.skeleton, &self.muscles);
        Pose { model: self, state }
    }

    /// As [`Model::pose`], for the bones alone. That saves measuring the muscles' paths. Until the next whole pose,
    /// read the state with [`Model::last_skeleton_pose`], since the muscles in [`Model::last_pose`] are out of date.
    ///
    /// ```
    /// let model = sinew::Model::load("skeletons/arm.toml")?;
    /// let mut state = model.state();
    /// model.contract(&mut state, "biceps", 0.5)?;
    /// let forearm = model.pose_bones(&mut state).local_transform(model.bone("forearm")?);
    /// # assert_eq!(forearm, model.pose(&mut state).local_transform(model.bone("forearm")?));
    /// # Ok::<(), sinew::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the state belongs to a model of another size.
    pub fn pose_bones<'a>(&'a self, state: &'a mut State) -> SkeletonPose<'a> {
        self.assert_owns(state);
        self.update_coordinates(state);
        self.skeleton.place_bones(&mut state.kinematics, None);
        SkeletonPose { skeleton: &self.skeleton, state: &state.kinematics }
    }

    /// Poses many states on rayon's threads, each after `prepare` has set it up, given its index. The results
    /// are the same to the bit with any number of threads. Read them with [`Model::last_pose`].
    ///
    /// # Panics
    ///
    /// If a state belongs to a model of another size.
    pub fn pose_all(&self, states: &mut [State], prepare: impl Fn(usize, &mut State) + Sync) {
        states.par_iter_mut().enumerate().for_each(|(index, state)| {
            prepare(index, state);
            self.pose(state);
        });
    }

    /// As [`Model::pose_all`], for the bones alone. Read them with [`Model::last_skeleton_pose`].
    ///
    /// # Panics
    ///
    /// If a state belongs to a model of another size.
    pub fn pose_all_bones(&self, states: &mut [State], prepare: impl Fn(usize, &mut State) + Sync) {
        states.par_iter_mut().enumerate().for_each(|(index, state)| {
            prepare(index, state);
            self.pose_bones(state);
        });
    }

    /// The pose that the state was last given, or the rest pose, with no work done.
    ///
    /// # Panics
    ///
    /// If the state belongs to a model of another size.
    pub fn last_pose<'a>(&'a self, state: &'a State) -> Pose<'a> {
        self.assert_owns(state);
        Pose { model: self, state }
    }

    /// As [`Model::last_pose`], for the bones alone.
    ///
    /// # Panics
    ///
    /// If the state belongs to a model of another size.
    pub fn last_skeleton_pose<'a>(&'a self, state: &'a State) -> SkeletonPose<'a> {
        self.last_pose(state).skeleton()
    }

    /// The first stage of posing alone: from the contractions to the coordinates.
    pub(crate) fn update_coordinates(&self, state: &mut State) {
        state.update_coordinates(&self.skeleton, &self.contraction);
    }

    fn assert_owns(&self, state: &State) {
        let pose = &state.kinematics;
        let is_own = pose.lengths.len() == self.muscles.paths.len()
            && pose.coordinates.len() == self.skeleton.coordinates.len()
            && pose.frames.len() == self.skeleton.bones.len()
            && pose.paths.points.len() == self.muscles.points.len();
        assert!(is_own, "this state was made by another model");
    }
}
