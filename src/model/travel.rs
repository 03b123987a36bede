//! What one muscle does alone: the route that it takes its coordinates along, and how far it gets.

use super::CoordinateId;
use crate::geometry::{Circle, LengthTable, Rail, Vec3, find_root, rotation_from_vector};

/// A thousandth of the 1e-9 promised over one joint, and well above rounding.
const SPAN_TOLERANCE: f64 = 1e-12;

#[derive(Clone, Debug, Default)]
pub(crate) struct Travel {
    /// In the order of their coordinates.
    pub pulls: Vec<Pull>,
    /// Straight pieces of the route, end to end from rest. None where there is no room to move.
    pub legs: Vec<Leg>,
    /// Metres that a full contraction asks the path to lose.
    pub full_shortening: f64,
}

/// A muscle's hold on one coordinate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pull {
    pub coordinate: CoordinateId,
    /// Whether it makes the coordinate grow.
    pub is_positive: bool,
    /// Metres of shortening per radian or metre.
    pub leverage: f64,
    /// The offset at the end of its sweep, and the part of that which its full travel aims for.
    pub sweep: f64,
    pub share: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Leg {
    /// For each pull, the offset from rest at the leg's start and at its end.
    pub offsets: Vec<[f64; 2]>,
    /// The path's length at the leg's end.
    pub end_length: f64,
    pub rule: Rule,
}

/// How far along a leg the path has a given length. `fixed` is the length of the spans that the leg
/// leaves alone, and `extent` the leg's own.
#[derive(Clone, Debug)]
pub(crate) enum Rule {
    Turn {
        circle: Circle,
        fixed: f64,
        extent: f64,
    },
    Slide {
        rail: Rail,
        fixed: f64,
        extent: f64,
    },
    /// One span over a ball whose rotation vector goes `from` one value `to` another, off any fixed
    /// axis. The span's ends are relative to the joint, at rest.
    Ball {
        table: LengthTable,
        fixed: f64,
        moving: Vec3,
        still: Vec3,
        from: Vec3,
        to: Vec3,
    },
    Table(LengthTable),
    /// Where the path does not shorten steadily: as if it went evenly from one length to the other.
    Proportional([f64; 2]),
}

impl Travel {
    /// For each pull, the offset from rest at this contraction.
    pub fn offsets(&self, rest_length: f64, contraction: f64) -> impl Iterator<Item = (&Pull, f64)> {
        let shortening = contraction * self.full_shortening;
        // Shortenings are compared, not lengths, so that a worked-out limit lands exactly on a leg's end.
        let reaching = self.legs.iter().find(|leg| shortening <= rest_length - leg.end_length);
        let place = reaching.or(self.legs.last()).filter(|_| shortening > 0.0).map(|leg| {
            let is_spent = shortening >= rest_length - leg.end_length;
            (leg, if is_spent { 1.0 } else { leg.rule.progress(rest_length - shortening) })
        });
        self.pulls.iter().enumerate().map(move |(index, pull)| {
            let offset = place.map_or(0.0, |(leg, progress)| {
                let [from, to] = leg.offsets[index];
                from + (to - from) * progress
            });
            (pull, offset)
        })
    }
}

impl Rule {
    /// The inverse of [`Rule::progress`], and its slope.
    pub fn length(&self, progress: f64) -> (f64, f64) {
        let whole = |(span, slope): (f64, f64), fixed: f64, extent: f64| (fixed + span, slope * extent);
        match self {
            Rule::Turn { circle, fixed, extent } => whole(circle.span_after(progress * extent), *fixed, *extent),
            Rule::Slide { rail, fixed, extent } => whole(rail.span_after(progress * extent), *fixed, *extent),
            Rule::Proportional([from, to]) => (from + (to - from) * progress, to - from),
            Rule::Table(table) | Rule::Ball { table, .. } => table.length(progress),
        }
    }

    /// From 0 at the leg's start to 1 at its end.
    pub fn progress(&self, length: f64) -> f64 {
        let progress = match self {
            Rule::Turn { circle, fixed, extent } => circle.turn_to(length - fixed) / extent,
            Rule::Slide { rail, fixed, extent } => rail.slide_to(length - fixed) / extent,
            Rule::Proportional([from, to]) => (from - length) / (from - to),
            Rule::Table(table) => table.piece(length).parameter(length),
            Rule::Ball { table, fixed, moving, still, from, to } => {
                let excess = |progress: f64| {
                    fixed + (rotation_from_vector(&from.lerp(to, progress)) * moving - still).norm() - length
                };
                let piece = table.piece(length);
                let [start, end] = [piece.start, piece.end].map(|(progress, there)| (progress, there - length));
                find_root(excess, start, end, piece.parameter(length), SPAN_TOLERANCE * length)
            }
        };
        progress.clamp(0.0, 1.0)
    }
}
