//! Poses only the bones that one muscle crosses, to measure its path.

use crate::geometry::{Frame, Placement, Point, Vec3};
use crate::kinematics::{
    ARC_STEP, BoneId, Coordinate, KinematicState, Muscles, Path, PathGeometry, PlacedBones, Skeleton, Twist, Unit,
    Wrench,
};

/// A moment arm below this part of the path's length is rounding, not a pull.
pub(super) const NO_PULL: f64 = 1e-10;

/// Scratch space the size of the model, which each probe leaves at rest for the next.
pub(in crate::compile) struct ProbeSpace {
    state: KinematicState,
    twists: Vec<Twist>,
    wrenches: Vec<Wrench>,
    /// For each joint, the result of [`Probe::carried_length`] once that is known.
    carried_lengths: Vec<Option<f64>>,
}

/// Its methods take offsets from rest: one for each of the path's crossed coordinates. A *slot* is an index into
/// those.
pub(in crate::compile) struct Probe<'a> {
    pub skeleton: &'a Skeleton,
    pub muscles: &'a Muscles,
    pub path: &'a Path,
    pub rest_length: f64,
    /// The bones that can change the path's length, parents first.
    chain: Vec<BoneId>,
    space: &'a mut ProbeSpace,
    moment_arms: Vec<f64>,
}

/// A straight span, and the one bone whose joint changes it.
#[derive(Clone, Copy)]
pub(super) struct SingleSpan {
    from: usize,
    start_moves: bool,
    pub bone: BoneId,
}

/// A span's ends relative to the pivot of a bone that it crosses, while no other bone has moved.
pub(super) struct SpanEnds {
    pub moving: Vec3,
    pub still: Vec3,
}

impl ProbeSpace {
    pub fn new(skeleton: &Skeleton, muscles: &Muscles) -> Self {
        ProbeSpace {
            state: KinematicState::new(skeleton, muscles),
            twists: vec![Twist::default(); skeleton.twist_coordinates.len()],
            wrenches: Vec::new(),
            carried_lengths: vec![None; skeleton.joints.len()],
        }
    }
}

impl<'a> Probe<'a> {
    pub fn new(
        skeleton: &'a Skeleton,
        muscles: &'a Muscles,
        path: &'a Path,
        chain: Vec<BoneId>,
        space: &'a mut ProbeSpace,
    ) -> Self {
        let moment_arms = vec![0.0; path.crossed.len()];
        let mut probe = Probe { skeleton, muscles, path, rest_length: 0.0, chain, space, moment_arms };
        probe.rest_length = probe.length(&probe.rest());
        probe
    }

    /// The offsets of the rest pose.
    pub fn rest(&self) -> Vec<f64> {
        vec![0.0; self.path.crossed.len()]
    }

    pub fn coordinate(&self, slot: usize) -> &'a Coordinate {
        &self.skeleton.coordinates[self.path.crossed[slot].0]
    }

    /// Returns the path's length. It also finds the moment arms, if they are wanted.
    fn measure(&mut self, offsets: impl Iterator<Item = f64>, with_arms: bool) -> f64 {
        let ProbeSpace { state, twists, wrenches, .. } = &mut *self.space;
        let KinematicState { coordinates, frames, placements, paths, .. } = state;
        for (id, offset) in self.path.crossed.iter().zip(offsets) {
            coordinates[id.0] = self.skeleton.coordinates[id.0].rest + offset;
        }
        for &BoneId(index) in &self.chain {
            let bone = &self.skeleton.bones[index];
            frames[index] = bone.place(bone.parent_frame(frames), coordinates, with_arms.then_some(&mut twists[..]));
            placements[index] = Placement::rigid(&frames[index]);
        }
        let bones = PlacedBones { muscles: self.muscles, placements, coordinates };
        paths.place_points(self.path.points.clone(), bones);
        if !with_arms {
            return paths.measure(self.path, bones);
        }
        wrenches.resize(self.path.link_parents.len(), Wrench::default());
        paths.measure_with_moment_arms(self.path, bones, twists, wrenches, &mut self.moment_arms)
    }

    pub fn length(&mut self, offsets: &[f64]) -> f64 {
        self.length_between(offsets, offsets, 0.0)
    }

    pub fn length_between(&mut self, from: &[f64], to: &[f64], fraction: f64) -> f64 {
        self.measure(between(from, to, fraction), false)
    }

    pub fn length_and_moment_arms(&mut self, offsets: impl Iterator<Item = f64>) -> (f64, &[f64]) {
        (self.measure(offsets, true), &self.moment_arms)
    }

    /// The points of the first branch, at rest.
    pub fn rest_line(&mut self) -> Vec<Point> {
        let (path, rest) = (self.path, self.rest());
        let (paths, bones) = self.routed(&rest);
        paths.trace(path, 0, bones, ARC_STEP).into_iter().map(|(point, _)| point).collect()
    }

    /// Where the path runs at these offsets, and the bones that it runs over.
    pub fn routed(&mut self, offsets: &[f64]) -> (&PathGeometry, PlacedBones<'_>) {
        self.measure(offsets.iter().copied(), false);
        let KinematicState { coordinates, placements, paths, .. } = &self.space.state;
        (paths, PlacedBones { muscles: self.muscles, placements, coordinates })
    }

    /// The distance from the joint of the coordinate in `slot` to the farthest end of a bone that it carries.
    pub fn carried_length(&mut self, slot: usize) -> f64 {
        let (skeleton, joint) = (self.skeleton, self.coordinate(slot).joint);
        *self.space.carried_lengths[joint.0].get_or_insert_with(|| {
            let BoneId(first) = skeleton.joints[joint.0].bone;
            let pivot = skeleton.bones[first].pivot();
            let carried = &skeleton.bones[first..skeleton.bones[first].subtree_end];
            let ends = carried.iter().flat_map(|bone| [&bone.start, &bone.end]);
            ends.map(|end| (end - pivot).norm_squared()).fold(0.0, f64::max).sqrt()
        })
    }

    /// The least moment arm that counts as one, about the coordinate in `slot`.
    pub fn least_arm(&self, slot: usize) -> f64 {
        match self.coordinate(slot).unit {
            Unit::Angle => NO_PULL * self.rest_length,
            Unit::Length => NO_PULL,
        }
    }

    /// The span that the coordinates in `slots` change, if it is the only one, and they move one bone. Only then is
    /// there a closed form.
    pub(super) fn single_span(&self, slots: &[usize]) -> Option<SingleSpan> {
        let mut crossings = self.path.crossings.iter().filter(|crossing| slots.contains(&crossing.slot));
        let first = *crossings.next()?;
        if crossings.any(|other| other.link != first.link) || self.has_section_changed_by(first.link) {
            return None;
        }
        let is_moved = |link: usize| self.is_carried_by(link, first.link);
        let mut changed =
            self.muscles.spans_of(self.path).iter().filter(|span| is_moved(span.links[0]) != is_moved(span.links[1]));
        let span = changed.next()?;
        if span.weight != 1.0 || changed.next().is_some() {
            return None;
        }
        let bone = *self.chain.iter().find(|bone| self.skeleton.bones[bone.0].twists.contains(&first.twist))?;
        Some(SingleSpan { from: span.from, start_moves: is_moved(span.links[0]), bone })
    }

    /// Whether `link` is `ancestor`, or hangs from it.
    fn is_carried_by(&self, mut link: usize, ancestor: usize) -> bool {
        // Parents come before their children.
        while link > ancestor {
            link = self.path.link_parents[link];
        }
        link == ancestor
    }

    /// Whether moving this link may change a part of the path that has wraps or conditional points.
    fn has_section_changed_by(&self, moved: usize) -> bool {
        self.muscles.sections_of(self.path).iter().any(|section| {
            let points = &self.muscles.points[section.points.clone()];
            let wraps = &self.muscles.wraps[section.wraps.clone()];
            let mut links = points.iter().map(|point| point.link).chain(wraps.iter().map(|wrap| wrap.link));
            let start_moves = self.is_carried_by(points[0].link, moved);
            links.any(|link| self.is_carried_by(link, moved) != start_moves)
                || points.iter().any(|point| point.when.is_some())
                || wraps.iter().any(|wrap| wrap.side_point.is_some())
        })
    }

    pub(super) fn span_ends(&mut self, offsets: &[f64], span: SingleSpan) -> SpanEnds {
        self.measure(offsets.iter().copied(), false);
        let pivot = self.skeleton.bones[span.bone.0].pivot();
        let [start, end] = [0, 1].map(|end| self.space.state.paths.points[span.from + end] - pivot);
        if span.start_moves { SpanEnds { moving: start, still: end } } else { SpanEnds { moving: end, still: start } }
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        let state = &mut self.space.state;
        for id in &self.path.crossed {
            state.coordinates[id.0] = self.skeleton.coordinates[id.0].rest;
        }
        for bone in &self.chain {
            state.frames[bone.0] = Frame::identity();
            state.placements[bone.0] = Placement::rigid(&Frame::identity());
        }
    }
}

/// The offsets at a fraction of the straight way `from` some `to` others.
pub(super) fn between<'a>(from: &'a [f64], to: &'a [f64], fraction: f64) -> impl Iterator<Item = f64> + 'a {
    from.iter().zip(to).map(move |(from, to)| from + (to - from) * fraction)
}
