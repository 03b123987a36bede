//! One pose of the bones and the paths, and the stages that work it out. They allocate nothing.

use super::{
    ARC_STEP, BellyShape, BoneId, CoordinateId, MuscleId, Muscles, PathGeometry, PlacedBones, Skeleton, Twist, Wrench,
};
use crate::geometry::{Frame, Placement, Point};

#[derive(Clone, Debug)]
pub(crate) struct KinematicState {
    /// Radians or metres. All else follows from these.
    pub coordinates: Vec<f64>,
    /// For each bone: from the rest pose to this one.
    pub frames: Vec<Frame>,
    /// The frames again as matrices, which move many points faster.
    pub placements: Vec<Placement>,
    pub paths: PathGeometry,
    /// Of each muscle's whole path.
    pub lengths: Vec<f64>,
}

/// Every moment arm of a pose, and the room that finding them needs.
#[derive(Clone, Debug)]
pub(crate) struct MomentArms {
    /// For each muscle in turn, one for each coordinate that it crosses.
    pub values: Vec<f64>,
    pub twists: Vec<Twist>,
    /// For each muscle in turn, one for each of its links.
    wrenches: Vec<Wrench>,
}

/// A finished pose, with the parts that it belongs to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Posed<'a> {
    pub skeleton: &'a Skeleton,
    pub muscles: &'a Muscles,
    pub state: &'a KinematicState,
}

impl KinematicState {
    /// The bones at rest. The paths are yet to be measured.
    pub fn new(skeleton: &Skeleton, muscles: &Muscles) -> KinematicState {
        KinematicState {
            coordinates: skeleton.coordinates.iter().map(|coordinate| coordinate.rest).collect(),
            frames: vec![Frame::identity(); skeleton.bones.len()],
            placements: vec![Placement::rigid(&Frame::identity()); skeleton.bones.len()],
            paths: PathGeometry::new(muscles),
            lengths: vec![0.0; muscles.paths.len()],
        }
    }

    /// As `clone_from`, for a state of the same model. It allocates nothing.
    pub fn copy_from(&mut self, other: &KinematicState) {
        self.coordinates.copy_from_slice(&other.coordinates);
        self.frames.copy_from_slice(&other.frames);
        self.placements.copy_from_slice(&other.placements);
        self.paths.copy_from(&other.paths);
        self.lengths.copy_from_slice(&other.lengths);
    }

    /// From the coordinates to the bones, the paths and their lengths.
    pub fn update(&mut self, skeleton: &Skeleton, muscles: &Muscles) {
        skeleton.place_bones(self, None);
        let bones = PlacedBones { muscles, placements: &self.placements, coordinates: &self.coordinates };
        self.paths.place_points(0..muscles.points.len(), bones);
        for (length, path) in self.lengths.iter_mut().zip(&muscles.paths) {
            *length = self.paths.measure(path, bones);
        }
    }

    /// As [`KinematicState::update`], and finds every moment arm too.
    pub fn update_with_moment_arms(&mut self, skeleton: &Skeleton, muscles: &Muscles, arms: &mut MomentArms) {
        let MomentArms { values, twists, wrenches } = arms;
        wrenches.fill(Wrench::default());
        values.fill(0.0);
        skeleton.update_followers(&mut self.coordinates);
        skeleton.place_bones(self, Some(twists));

        // Each stage runs over all muscles before the next, so that none waits for a result just written.
        let bones = PlacedBones { muscles, placements: &self.placements, coordinates: &self.coordinates };
        self.paths.place_points(0..muscles.points.len(), bones);
        let mut first_link = 0;
        for (length, path) in self.lengths.iter_mut().zip(&muscles.paths) {
            *length = self.paths.measure_with_wrenches(path, bones, &mut wrenches[first_link..]);
            first_link += path.link_parents.len();
        }
        let (mut first_link, mut first_arm) = (0, 0);
        for path in &muscles.paths {
            path.add_moment_arms(&mut wrenches[first_link..], twists, &mut values[first_arm..]);
            first_link += path.link_parents.len();
            first_arm += path.crossed.len();
        }
    }
}

impl MomentArms {
    pub fn new(skeleton: &Skeleton, muscles: &Muscles) -> Self {
        MomentArms {
            values: vec![0.0; muscles.paths.iter().map(|path| path.crossed.len()).sum()],
            twists: vec![Twist::default(); skeleton.twist_coordinates.len()],
            wrenches: vec![Wrench::default(); muscles.paths.iter().map(|path| path.link_parents.len()).sum()],
        }
    }

    /// For each muscle, the coordinates that it crosses, each with its moment arm.
    pub fn by_muscle<'a>(
        &'a self,
        muscles: &'a Muscles,
    ) -> impl Iterator<Item = impl Iterator<Item = (CoordinateId, f64)> + Clone> {
        let mut rest = &self.values[..];
        muscles.paths.iter().map(move |path| {
            let own;
            (own, rest) = rest.split_at(path.crossed.len());
            path.crossed.iter().copied().zip(own.iter().copied())
        })
    }
}

impl<'a> Posed<'a> {
    /// One branch of a path as a line of points, with many along each wrap.
    pub fn line(&self, id: MuscleId, branch: usize) -> Vec<Point> {
        self.line_on_bones(id, branch, ARC_STEP).into_iter().map(|(point, _)| point).collect()
    }

    /// As [`Posed::line`], with a point every `arc_step` radians, and with the bone that each point lies on.
    pub fn line_on_bones(&self, id: MuscleId, branch: usize, arc_step: f64) -> Vec<(Point, BoneId)> {
        let KinematicState { placements, coordinates, paths, .. } = self.state;
        let bones = PlacedBones { muscles: self.muscles, placements, coordinates };
        paths.trace(&self.muscles.paths[id.0], branch, bones, arc_step)
    }

    pub fn belly_shape(&self, id: MuscleId) -> BellyShape {
        self.muscles.bellies[id.0].shape(&self.line(id, 0))
    }

    /// Takes the unit sphere to the belly.
    pub fn belly_placement(&self, id: MuscleId) -> Placement {
        let origin_frame = &self.state.frames[self.muscles.origin(id).bone.0];
        self.muscles.bellies[id.0].placement(&self.belly_shape(id), origin_frame)
    }
}
