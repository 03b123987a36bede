//! The stops of a muscle's path: points on bones, and surfaces to wrap over.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::skeleton::{Number, Triple};
use super::value::{Extras, Located, Name, TableOr, is_default};

/// A place on a bone.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Point {
    pub bone: Name,
    /// From 0 at the bone's start to 1 at its end; 0.5 if left out.
    pub along: Option<Number>,
    pub offset: Option<Triple>,
    /// A world position in the rest pose, in place of `along` and `offset`.
    pub at: Option<Triple>,
}

/// A point on a bone, or in `via` a surface to `wrap` over.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Stop {
    pub bone: Option<Name>,
    /// From 0 at the bone's start to 1 at its end; 0.5 if left out.
    pub along: Option<Number>,
    pub offset: Option<Triple>,
    /// A world position in the rest pose, in place of `along` and `offset`.
    pub at: Option<Triple>,
    pub when: Option<Located<When>>,
    /// Starts a new branch here, whose length counts divided by this number.
    pub pulley: Option<Number>,
    /// The name of a surface.
    pub wrap: Option<Name>,
    /// Overrides the surface's own.
    pub side: Option<Located<WrapSide>>,
    /// Makes the path go through a sphere or a cylinder, as through a ring.
    pub inside: Option<Located<bool>>,
    /// Lets the surface take whichever of this many spans needs it.
    pub spans: Option<Number>,
    /// The tendon's rest length.
    pub length: Option<Number>,
    /// The part of the path that is not fibre, for forces; what the fibres leave at rest, if left out.
    pub slack_length: Option<Number>,
    /// The tendon's share of the path's change in length.
    pub stretch: Option<Number>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

/// A broad muscle's surface, as lines of points across it. All of them run from the same edge to the other.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Sheet {
    /// Where its fibres start.
    pub origin: Located<Vec<Point>>,
    /// Lines that they run through. With none, they bend as the path does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<Located<Vec<Point>>>,
    /// Where they end. With none, they narrow to the tendon's attachment.
    pub insertion: Option<Located<Vec<Point>>>,
}

/// The point is part of the path only while a coordinate is in this range.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub(crate) struct When {
    pub coordinate: Name,
    pub range: Located<[f64; 2]>,
}

/// A direction from the surface's centre, or a point on that side.
pub(crate) type WrapSide = TableOr<[f64; 3], Point>;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Wrap {
    pub name: Name,
    #[serde(rename = "type")]
    pub kind: WrapKind,
    pub bone: Name,
    pub along: Option<Number>,
    pub offset: Option<Triple>,
    pub at: Option<Triple>,
    /// Of a sphere, a cylinder, or a torus's ring.
    pub radius: Option<Number>,
    /// An ellipsoid's three.
    pub radii: Option<Triple>,
    /// The radius of a torus's tube.
    pub tube: Option<Number>,
    /// Of a cylinder or a torus, or of an ellipsoid's third radius.
    pub axis: Option<Triple>,
    /// The direction of an ellipsoid's first radius.
    pub facing: Option<Triple>,
    /// A cylinder's. Only OpenSim's rule lets a path slip off its ends.
    pub length: Option<Number>,
    /// The side that paths pass on; the shorter one, if left out.
    pub side: Option<Located<WrapSide>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rule: WrapRule,
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WrapKind {
    #[default]
    Sphere,
    Cylinder,
    Ellipsoid,
    Torus,
}

/// Whose rule decides when a path wraps, and which way round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum WrapRule {
    #[default]
    Continuous,
    OpenSim,
    MuJoCo,
}

impl Point {
    pub fn new(bone: &Name, along: &Option<Number>, offset: &Option<Triple>, at: &Option<Triple>) -> Point {
        Point { bone: bone.clone(), along: along.clone(), offset: offset.clone(), at: at.clone() }
    }
}

impl Stop {
    /// A bare name is that bone's midpoint.
    pub fn of(written: &Located<TableOr<Name, Stop>>) -> Located<Stop> {
        let value = match &written.value {
            TableOr::Short(bone) => Stop { bone: Some(bone.clone()), ..Stop::default() },
            TableOr::Table(stop) => stop.clone(),
        };
        Located { value, span: written.span }
    }

    pub fn point(&self) -> Option<Point> {
        Some(Point::new(self.bone.as_ref()?, &self.along, &self.offset, &self.at))
    }
}
