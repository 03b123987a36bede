//! From contractions to a pose. Nothing here remembers an earlier pose, and posing allocates nothing.

mod balance;
mod results;

use rayon::prelude::*;

use crate::diagnostic::Error;
use crate::geometry::{Frame, Placement};
use crate::model::{ControlId, CoordinateId, Model, Muscle, MuscleId, Routes, Skeleton, Twist, Wrench};
pub use results::{BellyPose, BonePose, MusclePose, Pose, Transform};

/// All that changes: the contractions, any coordinates that are set outright, and room for the pose.
///
/// Make one with [`Model::state`], and use it with that model only.
#[derive(Clone, Debug)]
pub struct State {
    pub(crate) contractions: Vec<f64>,
    /// Room for the contractions that a cross-fade starts from.
    pub(crate) faded: Vec<f64>,
    /// Radians or metres.
    pub(crate) set_coordinates: Vec<Option<f64>>,
    pub(crate) tugs: Vec<balance::Tug>,
    pub(crate) coordinates: Vec<f64>,
    pub(crate) frames: Vec<Frame>,
    /// The frames again, in the form that moves many points faster.
    placements: Vec<Placement>,
    pub(crate) routes: Routes,
    pub(crate) lengths: Vec<f64>,
}

/// Room for what [`Model::measure`] finds.
#[derive(Clone, Debug)]
pub(crate) struct Measures {
    pub twists: Vec<Twist>,
    /// For each muscle in turn, one for each of its links.
    wrenches: Vec<Wrench>,
    /// For each muscle in turn, one for each coordinate that it crosses.
    pub moment_arms: Vec<f64>,
}

impl Measures {
    pub fn new(model: &Model) -> Self {
        let paths = || model.muscles.iter().map(|muscle| &muscle.path);
        Measures {
            twists: vec![Twist::default(); model.twist_coordinates.len()],
            wrenches: vec![Wrench::default(); paths().map(|path| path.link_parents.len()).sum()],
            moment_arms: vec![0.0; paths().map(|path| path.crossed.len()).sum()],
        }
    }
}

impl State {
    /// Sets one muscle's contraction, clamped to between 0 and 1.
    pub fn set_contraction(&mut self, muscle: MuscleId, contraction: f64) {
        self.contractions[muscle.0] = if contraction.is_nan() { 0.0 } else { contraction.clamp(0.0, 1.0) };
    }

    /// Relaxes every muscle, and hands every coordinate back to the muscles.
    pub fn relax(&mut self) {
        self.contractions.fill(0.0);
        self.set_coordinates.fill(None);
    }

    /// Where several things drive one muscle, the highest wins.
    pub(crate) fn raise(&mut self, members: &[(MuscleId, f64)], contraction: f64) {
        for &(muscle, weight) in members {
            self.set_contraction(muscle, self.contractions[muscle.0].max(weight * contraction));
        }
    }
}

impl Model {
    /// A state with every muscle relaxed.
    pub fn state(&self) -> State {
        let mut routes = Routes::default();
        routes.fit(self);
        let mut state = State {
            contractions: vec![0.0; self.muscles.len()],
            faded: vec![0.0; self.muscles.len()],
            set_coordinates: vec![None; self.coordinates.len()],
            tugs: vec![balance::Tug::default(); self.coordinates.len()],
            coordinates: vec![0.0; self.coordinates.len()],
            frames: vec![Frame::identity(); self.bones.len()],
            placements: vec![Placement::rigid(&Frame::identity()); self.bones.len()],
            routes,
            lengths: vec![0.0; self.muscles.len()],
        };
        self.pose(&mut state);
        state
    }

    /// Sets the contraction of the muscle or the group of this name, from 0 to 1.
    pub fn contract(&self, state: &mut State, name: &str, contraction: f64) -> Result<(), Error> {
        let ControlId(control) = self.find_control(name)?;
        for &(muscle, weight) in &self.controls[control].members {
            state.set_contraction(muscle, weight * contraction.clamp(0.0, 1.0));
        }
        Ok(())
    }

    /// Sets a coordinate outright, in degrees or metres, whatever the muscles do. It stays within its
    /// range. A value that is not finite hands it back to the muscles.
    pub fn set_coordinate(&self, state: &mut State, coordinate: CoordinateId, value: f64) {
        let unit = self.coordinates[coordinate.0].unit;
        // Far enough for any scene, and near enough that squares stay finite.
        state.set_coordinates[coordinate.0] = value.is_finite().then(|| unit.to_model(value.clamp(-1e12, 1e12)));
    }

    /// Works out the pose that the state's contractions give.
    ///
    /// # Panics
    ///
    /// If the state belongs to a model of another size.
    pub fn pose<'a>(&'a self, state: &'a mut State) -> Pose<'a> {
        self.assert_owns(state);
        self.settle_coordinates(state);
        self.place_bones(state, None);
        let skeleton = Skeleton { model: self, placements: &state.placements, coordinates: &state.coordinates };
        state.routes.place(0..self.points.len(), skeleton);
        for (length, muscle) in state.lengths.iter_mut().zip(&self.muscles) {
            *length = state.routes.lay(&muscle.path, skeleton);
        }
        Pose { model: self, state }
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

    /// The pose that the state was last given, or the rest pose, with no work done.
    ///
    /// # Panics
    ///
    /// If the state belongs to a model of another size.
    pub fn last_pose<'a>(&'a self, state: &'a State) -> Pose<'a> {
        self.assert_owns(state);
        Pose { model: self, state }
    }

    fn assert_owns(&self, state: &State) {
        let sizes = [state.contractions.len(), state.coordinates.len(), state.frames.len(), state.routes.points.len()];
        let own = [self.muscles.len(), self.coordinates.len(), self.bones.len(), self.points.len()];
        assert!(sizes == own, "this state was made by another model");
    }

    /// From the state's coordinates to its bones, its lengths and every moment arm.
    pub(crate) fn measure(&self, state: &mut State, measures: &mut Measures) {
        let Measures { twists, wrenches, moment_arms } = measures;
        wrenches.fill(Wrench::default());
        moment_arms.fill(0.0);
        self.settle_followers(&mut state.coordinates);
        self.place_bones(state, Some(twists));
        let skeleton = Skeleton { model: self, placements: &state.placements, coordinates: &state.coordinates };
        // Each stage runs over all muscles before the next, so that none waits for a result just written.
        state.routes.place(0..self.points.len(), skeleton);
        let mut first_link = 0;
        for (length, Muscle { path, .. }) in state.lengths.iter_mut().zip(&self.muscles) {
            *length = state.routes.lay_and_pull(path, skeleton, &mut wrenches[first_link..]);
            first_link += path.link_parents.len();
        }
        let (mut first_link, mut first_arm) = (0, 0);
        for Muscle { path, .. } in &self.muscles {
            path.add_moment_arms(&mut wrenches[first_link..], twists, &mut moment_arms[first_arm..]);
            (first_link, first_arm) = (first_link + path.link_parents.len(), first_arm + path.crossed.len());
        }
    }

    pub(crate) fn settle_coordinates(&self, state: &mut State) {
        balance::balance(self, &state.contractions, &mut state.tugs, &mut state.coordinates);
        for (index, coordinate) in self.coordinates.iter().enumerate() {
            state.coordinates[index] =
                coordinate.clamp(state.set_coordinates[index].unwrap_or(state.coordinates[index]));
        }
        self.settle_followers(&mut state.coordinates);
    }

    fn settle_followers(&self, values: &mut [f64]) {
        for (index, coordinate) in self.coordinates.iter().enumerate() {
            if let Some(leader) = &coordinate.follows {
                values[index] = leader.value_and_slope(values).0;
            }
        }
    }

    #[inline]
    pub(crate) fn place_bones(&self, state: &mut State, mut twists: Option<&mut [Twist]>) {
        for (index, bone) in self.bones.iter().enumerate() {
            if let Some(parent) = bone.parent.filter(|_| bone.motions.is_empty()) {
                (state.frames[index], state.placements[index]) = (state.frames[parent.0], state.placements[parent.0]);
                continue;
            }
            let frame = bone.place(bone.parent_frame(&state.frames), &state.coordinates, twists.as_deref_mut());
            (state.frames[index], state.placements[index]) = (frame, Placement::rigid(&frame));
        }
    }
}
