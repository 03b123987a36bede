//! What a muscle's path is made of, sorted by how much work a pose needs to measure it.

use std::ops::{Range, RangeInclusive};

use super::{Batches, Belly, BoneId, CoordinateId, Driver, MuscleId};
use crate::geometry::{Convention, Passage, Placement, Point, Solid};

/// Radians or metres. A range copied from its joint's, and rounded, still covers the joint's limit.
const CONDITION_SLACK: f64 = 1e-5;

/// The geometry of all muscles, in flat lists.
#[derive(Clone, Debug, Default)]
pub(crate) struct Muscles {
    /// One for each muscle, as `bellies` is.
    pub paths: Vec<Path>,
    pub bellies: Vec<Belly>,
    /// Every path's, end to end, as the next two are. A pose then reads memory in order, which a large rig needs.
    pub points: Vec<PathPoint>,
    pub spans: Vec<Span>,
    pub sections: Vec<Section>,
    pub surfaces: Vec<WrapSurface>,
    /// Every path's, each in the order of its path.
    pub wraps: Vec<Wrap>,
    /// The room that all sections need for their stops.
    pub stop_count: usize,
    /// The paths again, laid out for finding all their moment arms.
    pub batches: Batches,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Path {
    pub rest_length: f64,
    /// Its part of [`Muscles::points`], from the origin to the tendon's attachment.
    pub points: Range<usize>,
    /// Its parts of the lists of these names.
    pub spans: Range<usize>,
    pub sections: Range<usize>,
    pub wraps: Range<usize>,
    /// Of the spans that no joint changes.
    pub fixed_length: f64,
    /// One, unless it has pulleys.
    pub branches: Vec<Branch>,
    /// Each rigid body that it pulls on or reaches across is a link. This holds each one's parent, which
    /// comes before it. Link 0 carries all the others.
    pub link_parents: Vec<usize>,
    pub crossings: Vec<Crossing>,
    /// The coordinates that change its length, in order.
    pub crossed: Vec<CoordinateId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub points: Range<usize>,
    /// The part of its length that counts: one over its pulley's divisor.
    pub weight: f64,
}

/// A point that moves with a coordinate sits on a bone of no shape whose joint follows that coordinate.
#[derive(Clone, Debug)]
pub(crate) struct PathPoint {
    pub bone: BoneId,
    pub rest: Point,
    pub link: usize,
    pub when: Option<Box<Condition>>,
}

/// The range of a coordinate in which a point is part of its path.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub value: Driver,
    pub range: [f64; 2],
}

/// Always straight, from a point to the next, which is on another link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub from: usize,
    pub links: [usize; 2],
    pub weight: f64,
}

/// A part of a path that has wraps or conditional points. Which of those it stops at depends on the pose.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub points: RangeInclusive<usize>,
    pub wraps: Range<usize>,
    /// Its room in the list of stops.
    pub stops: Range<usize>,
    pub weight: f64,
    /// One wrap between two plain points, which needs no search.
    pub is_single: bool,
}

/// A solid on a bone, for paths to wrap over.
#[derive(Clone, Debug)]
pub(crate) struct WrapSurface {
    pub name: String,
    pub bone: BoneId,
    pub solid: Solid,
    /// From its own frame to the world's at rest.
    pub placement: Placement,
    pub convention: Convention,
}

/// One path's use of a surface.
#[derive(Clone, Debug)]
pub(crate) struct Wrap {
    pub surface: usize,
    pub link: usize,
    /// In the surface's frame.
    pub passage: Passage,
    /// Set where the side is that of a point on another bone.
    pub side_point: Option<(BoneId, Point)>,
    /// The point that it comes after.
    pub after: usize,
    /// Set where it takes whichever span needs it, up to this point.
    pub until: Option<usize>,
}

/// A twist that moves a link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub link: usize,
    pub twist: usize,
    /// The twist's coordinate, as an index into [`Path::crossed`].
    pub slot: usize,
}

impl PathPoint {
    pub fn is_active(&self, coordinates: &[f64]) -> bool {
        self.when.as_ref().is_none_or(|when| {
            let value = when.value.value_and_derivative(coordinates).0;
            when.range[0] - CONDITION_SLACK <= value && value <= when.range[1] + CONDITION_SLACK
        })
    }
}

impl Muscles {
    pub fn any_crosses(&self, coordinate: CoordinateId) -> bool {
        self.paths.iter().any(|path| path.crossed.binary_search(&coordinate).is_ok())
    }

    #[inline]
    pub fn spans_of(&self, path: &Path) -> &[Span] {
        &self.spans[path.spans.clone()]
    }

    #[inline]
    pub fn sections_of(&self, path: &Path) -> &[Section] {
        &self.sections[path.sections.clone()]
    }

    pub fn wraps_of(&self, path: &Path) -> &[Wrap] {
        &self.wraps[path.wraps.clone()]
    }

    pub fn origin(&self, muscle: MuscleId) -> &PathPoint {
        &self.points[self.paths[muscle.0].points.start]
    }
}

impl Path {
    pub fn is_wrapped(&self) -> bool {
        !self.wraps.is_empty()
    }
}
