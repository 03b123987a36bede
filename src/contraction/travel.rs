//! What one muscle does alone: the route that it takes its coordinates along, and how far it gets.

use super::{Circle, LengthTable, Line};
use crate::geometry::{Vec3, find_root, rotation_from_vector};
use crate::kinematics::CoordinateId;

/// Of the length. A thousandth of the 1e-9 promised over one joint, and well above rounding.
const SPAN_TOLERANCE: f64 = 1e-12;

#[derive(Clone, Debug)]
pub(crate) struct Travel {
    /// In the order of their coordinates.
    pub actions: Vec<Action>,
    /// Straight pieces of the route, end to end from rest. None where there is no room to move.
    pub segments: Vec<Segment>,
    /// Of the whole path, in metres.
    pub rest_length: f64,
    /// Metres that a full contraction asks the path to lose.
    pub full_shortening: f64,
    /// The same, as a part of the rest length.
    pub max_contraction: f64,
    /// Its weight against an opponent.
    pub strength: f64,
    /// Whether the file says what it `moves`.
    pub is_narrowed: bool,
}

/// What a muscle does to one coordinate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Action {
    pub coordinate: CoordinateId,
    /// Whether it makes the coordinate grow.
    pub is_positive: bool,
    /// Metres of shortening per radian or metre.
    pub leverage: f64,
    /// The offset from rest at which the path is shortest, if only this joint moves.
    pub sweep: f64,
    /// The part of `sweep` that the full travel aims for.
    pub share: f64,
}

/// A straight piece of a route, in the space of the coordinates.
#[derive(Clone, Debug)]
pub(crate) struct Segment {
    /// For each action, the offset from rest at the segment's start and at its end.
    pub offsets: Vec<[f64; 2]>,
    /// The path's length at the segment's end.
    pub end_length: f64,
    pub curve: LengthCurve,
}

/// How the path's length falls along a segment. `fixed` is the length of the spans that the segment leaves
/// alone, and `extent` is the segment's size in radians or metres.
#[derive(Clone, Debug)]
pub(crate) enum LengthCurve {
    /// One span over a hinge: the atan2 rule.
    Turn { circle: Circle, fixed: f64, extent: f64 },
    /// One span over a slide.
    Slide { line: Line, fixed: f64, extent: f64 },
    /// One span over a ball whose rotation vector goes `from` one value `to` another, off any fixed
    /// axis. The span's ends are relative to the joint, at rest.
    Ball { table: LengthTable, fixed: f64, moving: Vec3, still: Vec3, from: Vec3, to: Vec3 },
    /// Any other path, by samples.
    Table(LengthTable),
    /// Where the path does not shorten steadily: as if it went evenly from one length to the other.
    Proportional([f64; 2]),
}

impl Action {
    /// 0 for the negative side of its coordinate, and 1 for the positive.
    pub fn side(&self) -> usize {
        usize::from(self.is_positive)
    }
}

impl Travel {
    /// Each action, with the offset from rest that this contraction gives its coordinate.
    #[inline]
    pub fn offsets(&self, contraction: f64) -> impl Iterator<Item = (&Action, f64)> {
        let position = self.position(contraction * self.full_shortening);
        self.actions.iter().enumerate().map(move |(index, action)| {
            let offset = position.map_or(0.0, |(segment, fraction)| {
                let [from, to] = segment.offsets[index];
                from + (to - from) * fraction
            });
            (action, offset)
        })
    }

    /// The segment in which the path has lost `shortening` metres, and how far along it that is. `None` at rest.
    #[inline]
    fn position(&self, shortening: f64) -> Option<(&Segment, f64)> {
        if shortening <= 0.0 {
            return None;
        }
        // Shortenings are compared, not lengths, so that a worked-out limit lands exactly on a segment's end.
        let at_end = |segment: &Segment| self.rest_length - segment.end_length;
        let segment = self.segments.iter().find(|segment| shortening <= at_end(segment)).or(self.segments.last())?;
        if shortening >= at_end(segment) {
            return Some((segment, 1.0));
        }
        Some((segment, segment.curve.fraction(self.rest_length - shortening)))
    }

    pub fn is_proportional(&self) -> bool {
        self.segments.iter().any(|segment| matches!(segment.curve, LengthCurve::Proportional(_)))
    }
}

impl LengthCurve {
    /// The path's length at a fraction of the segment, and its derivative by that fraction.
    pub fn length(&self, fraction: f64) -> (f64, f64) {
        let whole = |(span, slope): (f64, f64), fixed: f64, extent: f64| (fixed + span, slope * extent);
        match self {
            Self::Turn { circle, fixed, extent } => whole(circle.span_after(fraction * extent), *fixed, *extent),
            Self::Slide { line, fixed, extent } => whole(line.span_after(fraction * extent), *fixed, *extent),
            Self::Proportional([from, to]) => (from + (to - from) * fraction, to - from),
            Self::Table(table) | Self::Ball { table, .. } => table.length(fraction),
        }
    }

    /// Where the path has this length: from 0 at the segment's start to 1 at its end.
    pub fn fraction(&self, length: f64) -> f64 {
        let fraction = match self {
            Self::Turn { circle, fixed, extent } => circle.turn_to(length - fixed) / extent,
            Self::Slide { line, fixed, extent } => line.slide_to(length - fixed) / extent,
            Self::Proportional([from, to]) => (from - length) / (from - to),
            Self::Table(table) => table.piece(length).parameter(length),
            Self::Ball { table, fixed, moving, still, from, to } => {
                let excess = |fraction: f64| {
                    let turned = rotation_from_vector(&from.lerp(to, fraction)) * moving;
                    fixed + (turned - still).norm() - length
                };
                // The table brackets the root, and gives a first guess.
                let piece = table.piece(length);
                let [start, end] = [piece.start, piece.end].map(|(fraction, there)| (fraction, there - length));
                find_root(excess, start, end, piece.parameter(length), SPAN_TOLERANCE * length)
            }
        };
        fraction.clamp(0.0, 1.0)
    }
}
