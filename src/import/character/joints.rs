//! The joints of a character's bones.
//!
//! None is clamped, so a clip plays as it does elsewhere. What muscles should not do has the range [0, 0]: in loads the
//! joint bears that itself, as ligaments would.

use super::survey::JointUse;
use super::{name, placeless, triple};
use crate::geometry::Vec3;
use crate::spec::joint::{AxisRanges, Coordinate, CoordinateKind, Joint, JointKind, Motion, Range};
use crate::spec::text::significant;
use crate::spec::{Located, TableOr};

/// Outwards, to whole degrees.
fn degrees([low, high]: [f64; 2]) -> [f64; 2] {
    [(low.min(0.0).to_degrees() + 1e-6).floor(), (high.max(0.0).to_degrees() - 1e-6).ceil()]
        .map(|own| own.clamp(-180.0, 180.0) + 0.0)
}

fn turn_ranges([low, high]: [Vec3; 2]) -> AxisRanges {
    let [x, y, z] = [0, 1, 2].map(|axis| Some(placeless(degrees([low[axis], high[axis]]))));
    AxisRanges { x, y, z, ..AxisRanges::default() }
}

fn unclamped(kind: JointKind, range: Option<AxisRanges>) -> Joint {
    Joint {
        kind,
        range: range.map(|range| placeless(TableOr::Table(range))),
        clamped: Some(placeless(false)),
        ..Joint::default()
    }
}

/// For a root, or for the hips under one.
pub(super) fn free() -> Located<Joint> {
    placeless(unclamped(JointKind::Free, None))
}

/// For a joint with no muscles. It can turn any way, and shift as its clips do.
pub(super) fn open(used: &JointUse) -> Located<Joint> {
    if !used.is_shifted {
        return placeless(unclamped(JointKind::Ball, None));
    }
    let [tx, ty, tz] =
        [0, 1, 2].map(|axis| Some(placeless(used.shifts.map(|corner| significant(1.01 * corner[axis], 3)))));
    placeless(unclamped(JointKind::Free, Some(AxisRanges { tx, ty, tz, ..AxisRanges::default() })))
}

/// A joint that muscles move.
#[derive(Default)]
pub(super) struct Driven {
    coordinates: Vec<Coordinate>,
    motions: Vec<Motion>,
}

fn coordinate(own_name: &str, kind: CoordinateKind, range: Range) -> Coordinate {
    Coordinate {
        name: name(own_name),
        kind,
        range: Some(range),
        clamped: Some(placeless(false)),
        ..Coordinate::default()
    }
}

fn locked() -> Range {
    placeless(TableOr::Short([0.0; 2]))
}

impl Driven {
    /// Adds a turn with a coordinate of its own. Radians.
    pub fn turn(mut self, own_name: &str, axis: &Vec3, range: [f64; 2], rest: f64) -> Driven {
        let rest = rest.to_degrees().round() + 0.0;
        let [low, high] = degrees(range);
        let range = placeless(TableOr::Short([low.min(rest), high.max(rest)]));
        self.coordinates.push(Coordinate {
            rest: (rest != 0.0).then(|| placeless(rest)),
            ..coordinate(own_name, CoordinateKind::Angle, range)
        });
        self.follow(own_name, axis, 1.0)
    }

    /// Adds a turn by any joint's coordinate.
    pub fn follow(mut self, leader: &str, axis: &Vec3, ratio: f64) -> Driven {
        let (turn, ratio) =
            (Some(triple(&axis.map(|own| (own * 1e4).round() / 1e4))), (ratio != 1.0).then(|| placeless(ratio)));
        self.motions.push(Motion { turn, coordinate: name(leader), ratio, ..Motion::default() });
        self
    }

    /// As a custom joint that does no more than its turns.
    pub fn alone(self) -> Joint {
        let coordinates =
            (!self.coordinates.is_empty()).then(|| placeless(self.coordinates.into_iter().map(placeless).collect()));
        let motions = Some(placeless(self.motions.into_iter().map(placeless).collect()));
        Joint { kind: JointKind::Custom, coordinates, motions, ..Joint::default() }
    }

    /// With a locked ball of this name after its turns, for whatever else a clip does.
    pub fn with_slack(self, ball: &str, used: &JointUse) -> Located<Joint> {
        if self.motions.is_empty() && !used.is_shifted {
            return placeless(Joint {
                name: Some(name(ball)),
                range: Some(locked()),
                ..unclamped(JointKind::Ball, None)
            });
        }
        self.with_ball(ball, locked(), used)
    }

    /// Before all else come locked slides, if clips shift it.
    fn with_ball(mut self, ball: &str, range: Range, used: &JointUse) -> Located<Joint> {
        self.coordinates.push(coordinate(ball, CoordinateKind::Ball, range));
        self.motions.push(Motion { coordinate: name(ball), ..Motion::default() });
        for (axis, ending) in ["tx", "ty", "tz"].into_iter().enumerate().filter(|_| used.is_shifted) {
            let slide = format!("{ball}.{ending}");
            self.coordinates.push(coordinate(&slide, CoordinateKind::Length, locked()));
            self.motions.insert(
                axis,
                Motion { slide: Some(triple(&Vec3::ith(axis, 1.0))), coordinate: name(&slide), ..Motion::default() },
            );
        }
        placeless(Joint { name: Some(name(ball)), ..self.alone() })
    }
}

/// A ball that muscles move within these corners of its rotation vector, or as far as its clips go on any axis that
/// has a range.
pub(super) fn ball(own_name: &str, [mut low, mut high]: [Vec3; 2], used: &JointUse) -> Located<Joint> {
    for axis in (0..3).filter(|&axis| high[axis] - low[axis] > 1e-3).collect::<Vec<_>>() {
        (low[axis], high[axis]) = (low[axis].min(used.turns[0][axis]), high[axis].max(used.turns[1][axis]));
    }
    let (range, max_turn) =
        (turn_ranges([low, high]), Some(placeless(low.abs().sup(&high).norm().to_degrees().ceil().max(1.0))));
    let joint = match used.is_shifted {
        true => Driven::default().with_ball(own_name, placeless(TableOr::Table(range)), used).value,
        false => Joint { name: Some(name(own_name)), ..unclamped(JointKind::Ball, Some(range)) },
    };
    placeless(Joint { max_turn, ..joint })
}
