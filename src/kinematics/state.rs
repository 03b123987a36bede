//! One pose of the bones and the paths, and the stages that work it out. They allocate nothing.

use super::batches::Sums;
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
    /// The frames again as matrices, which move many points faster. Placing the bones alone leaves them as they were.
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
    /// One for each muscle.
    pub(super) needs_routing: Vec<bool>,
    /// One for each link of the path that is being routed.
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

    /// Takes all but the paths from a state of the same model. It allocates nothing.
    pub fn copy_bones_and_lengths(&mut self, other: &KinematicState) {
        self.coordinates.copy_from_slice(&other.coordinates);
        self.frames.copy_from_slice(&other.frames);
        self.placements.copy_from_slice(&other.placements);
        self.lengths.copy_from_slice(&other.lengths);
    }

    pub fn update_placements(&mut self) {
        for (placement, frame) in self.placements.iter_mut().zip(&self.frames) {
            *placement = Placement::rigid(frame);
        }
    }

    /// From the coordinates to the bones, the paths and their lengths.
    pub fn update(&mut self, skeleton: &Skeleton, muscles: &Muscles) {
        skeleton.place_bones(self, None);
        self.update_placements();
        self.route_paths(muscles);
    }

    /// From the placements to the paths and their lengths.
    pub fn route_paths(&mut self, muscles: &Muscles) {
        let bones = PlacedBones { muscles, placements: &self.placements, coordinates: &self.coordinates };
        self.paths.place_points(0..muscles.points.len(), bones);
        for (length, path) in self.lengths.iter_mut().zip(&muscles.paths) {
            *length = self.paths.measure(path, bones);
        }
    }

    /// From the coordinates to the bones, the lengths and every moment arm. It leaves `paths` unfit to be drawn.
    pub fn update_with_moment_arms(&mut self, skeleton: &Skeleton, muscles: &Muscles, arms: &mut MomentArms) {
        let MomentArms { values, twists, needs_routing, wrenches } = arms;
        skeleton.update_followers(&mut self.coordinates);
        skeleton.place_bones(self, Some(twists));
        self.update_placements();
        muscles.batches.measure(
            &self.placements,
            twists,
            Sums { lengths: &mut self.lengths, arms: values, needs_routing },
        );

        let bones = PlacedBones { muscles, placements: &self.placements, coordinates: &self.coordinates };
        for muscle in (0..needs_routing.len()).filter(|&muscle| needs_routing[muscle]) {
            let path = &muscles.paths[muscle];
            let own = &mut values[muscles.batches.arm_starts[muscle]..][..path.crossed.len()];
            self.paths.place_points(path.points.clone(), bones);
            self.lengths[muscle] = self.paths.measure_with_moment_arms(path, bones, twists, wrenches, own);
        }
    }
}

impl MomentArms {
    pub fn new(skeleton: &Skeleton, muscles: &Muscles) -> Self {
        MomentArms {
            values: vec![0.0; muscles.paths.iter().map(|path| path.crossed.len()).sum()],
            twists: vec![Twist::default(); skeleton.twist_coordinates.len()],
            needs_routing: vec![false; muscles.paths.len()],
            wrenches: vec![
                Wrench::default();
                muscles.paths.iter().map(|path| path.link_parents.len()).max().unwrap_or(0)
            ],
        }
    }

    /// For each muscle, the coordinates that it crosses, each with its moment arm.
    pub fn by_muscle<'a>(
        &'a self,
        muscles: &'a Muscles,
    ) -> impl Iterator<Item = impl DoubleEndedIterator<Item = (CoordinateId, f64)> + Clone> {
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
