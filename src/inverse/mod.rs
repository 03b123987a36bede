//! The inverse of the contraction rule: from targets for joints and bones to contractions that reach them.
//!
//! It is a bounded least-squares search. Of the many answers, it prefers small contractions of few muscles. The
//! rule has no forces, so that says nothing of a real body's effort.

mod columns;
mod jacobian;
mod misses;
mod progress;
mod ranges;
mod search;
mod step;
mod tracking;

use crate::contraction::ContractionTables;
use crate::geometry::Point;
use crate::kinematics::{BoneId, CoordinateId, Skeleton};
pub(crate) use misses::misses;
pub(crate) use ranges::ReachableRanges;
pub(crate) use search::{Search, SearchLimits};
pub(crate) use tracking::{Closeness, independent_groups, track};

/// Solved together. Each step factors a matrix of this size squared.
pub(crate) const MAX_GOALS: usize = 500;

/// The parts of a model that take contractions to coordinates and bones.
#[derive(Clone, Copy)]
pub(crate) struct ForwardRule<'a> {
    pub skeleton: &'a Skeleton,
    pub tables: &'a ContractionTables,
}

/// A goal, in the model's own units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    /// Radians or metres.
    Coordinate(CoordinateId, f64),
    /// The point of a bone that is at `rest` in the rest pose should go to `at`.
    Point { bone: BoneId, rest: Point, at: Point },
}

impl Target {
    /// Those that it depends on. A ball's three are scaled back together, so each depends on all.
    pub fn coordinates(&self, skeleton: &Skeleton) -> Vec<CoordinateId> {
        match *self {
            Target::Coordinate(id, _) => match skeleton.coordinates[id.0].ball {
                Some(first) => (first.0..first.0 + 3).map(CoordinateId).collect(),
                None => vec![skeleton.coordinates[id.0].follows.as_ref().map_or(id, |driver| driver.coordinate)],
            },
            Target::Point { bone, .. } => {
                skeleton.carrying_twists(bone).map(|twist| skeleton.twist_coordinates[twist]).collect()
            }
        }
    }

    pub fn is_point(&self) -> bool {
        matches!(self, Target::Point { .. })
    }

    /// Whether both are for the same coordinate or the same bone, so that one takes the other's place.
    pub fn replaces(&self, other: &Target) -> bool {
        match (self, other) {
            (Target::Coordinate(own, _), Target::Coordinate(other, _)) => own == other,
            (Target::Point { bone: own, .. }, Target::Point { bone: other, .. }) => own == other,
            _ => false,
        }
    }
}
