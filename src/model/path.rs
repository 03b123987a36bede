//! What a muscle's path is made of, sorted by how much work a pose needs to measure it.

use std::ops::{Range, RangeInclusive};

use super::{BoneId, CoordinateId, Driver};
use crate::geometry::{Convention, Passage, Placement, Point, Solid};

/// Radians or metres. A range copied from its joint's, and rounded, still covers the joint's limit.
const CONDITION_SLACK: f64 = 1e-5;

#[derive(Clone, Debug, Default)]
pub(crate) struct Path {
    /// Its part of the model's points, from the origin to the tendon's attachment.
    pub points: Range<usize>,
    /// Of the spans that no joint changes.
    pub fixed_length: f64,
    pub spans: Vec<Span>,
    pub detours: Vec<Detour>,
    /// One, unless it has pulleys. Each has its points, and the part of its length that counts.
    pub branches: Vec<(Range<usize>, f64)>,
    /// Each rigid body that it pulls on or reaches across is a link. This holds each one's parent, which
    /// comes before it. Link 0 carries all the others.
    pub link_parents: Vec<usize>,
    pub crossings: Vec<Crossing>,
    /// The coordinates that change its length, in order.
    pub crossed: Vec<CoordinateId>,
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

/// A stretch whose stops depend on the pose, because it has wraps or conditional points.
#[derive(Clone, Debug)]
pub(crate) struct Detour {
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
            let value = when.value.value_and_slope(coordinates).0;
            when.range[0] - CONDITION_SLACK <= value && value <= when.range[1] + CONDITION_SLACK
        })
    }
}

impl Path {
    pub fn is_wrapped(&self) -> bool {
        self.detours.iter().any(|detour| !detour.wraps.is_empty())
    }
}
