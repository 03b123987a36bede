//! Lengths and moment arms for many frames at once, on all cores.

use rayon::prelude::*;

use super::Model;
use crate::geometry::clamp_finite;
use crate::kinematics::{KinematicState, MomentArms};
use crate::spec::LARGEST_NUMBER;

/// Fewer frames than these are not worth a task and its working memory.
const FRAMES_PER_TASK: usize = 64;

impl Model {
    /// Fills `lengths` with each muscle's, in metres, frame after frame.
    ///
    /// `coordinates` has a value for each of [`Model::coordinates`] in each frame, in degrees or metres. They are set as by
    /// [`Model::set_coordinate`]: a clamped one stays in its range, and a follower's own value counts for nothing.
    ///
    /// ```
    /// let model = sinew::Model::load("skeletons/finger.toml")?;
    /// let frames = vec![10.0; 100 * model.coordinates().len()];
    /// let mut lengths = vec![0.0; 100 * model.muscles().len()];
    /// model.lengths_at(&frames, &mut lengths);
    /// # assert!(lengths.iter().all(|&length| length > 0.0));
    /// # Ok::<(), sinew::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the two lists do not hold the same number of frames.
    pub fn lengths_at(&self, coordinates: &[f64], lengths: &mut [f64]) {
        self.each_frame(coordinates, lengths, self.muscles().len(), |pose, _, own| {
            self.skeleton.update_followers(&mut pose.coordinates);
            pose.update(&self.skeleton, &self.muscles);
            own.copy_from_slice(&pose.lengths);
        });
    }

    /// As [`Model::lengths_at`], for the moment arms: in each frame, a row for each muscle with a value for each coordinate,
    /// in metres per radian or per metre.
    ///
    /// # Panics
    ///
    /// If the two lists do not hold the same number of frames.
    pub fn moment_arms_at(&self, coordinates: &[f64], moment_arms: &mut [f64]) {
        let row = self.coordinates().len();
        self.each_frame(coordinates, moment_arms, self.muscles().len() * row, |pose, arms, own| {
            pose.update_with_moment_arms(&self.skeleton, &self.muscles, arms);
            own.fill(0.0);
            for (muscle, crossed) in arms.by_muscle(&self.muscles).enumerate() {
                crossed.for_each(|(coordinate, arm)| own[muscle * row + coordinate.0] = arm);
            }
        });
    }

    /// `measure` gets a pose that has a frame's coordinates, and that frame's `size` results to fill.
    fn each_frame(
        &self,
        coordinates: &[f64],
        results: &mut [f64],
        size: usize,
        measure: impl Fn(&mut KinematicState, &mut MomentArms, &mut [f64]) + Sync,
    ) {
        let (all, frames) = (&self.skeleton.coordinates, results.len() / size.max(1));
        assert!(
            size == 0 || (coordinates.len(), results.len()) == (frames * all.len(), frames * size),
            "the lists do not fit this model"
        );
        let room =
            || (KinematicState::new(&self.skeleton, &self.muscles), MomentArms::new(&self.skeleton, &self.muscles));
        let frames = results.par_chunks_mut(size.max(1)).with_min_len(FRAMES_PER_TASK).enumerate();
        frames.for_each_init(room, |(pose, arms), (frame, own)| {
            for ((value, &given), coordinate) in
                pose.coordinates.iter_mut().zip(&coordinates[frame * all.len()..]).zip(all)
            {
                *value = coordinate.clamp_override(coordinate.unit.to_model(clamp_finite(given, LARGEST_NUMBER)));
            }
            measure(pose, arms, own);
        });
    }
}
