//! How a bone moves on its parent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::skeleton::{Number, Triple};
use super::value::{Extras, Located, Name, TableOr, is_default};

pub(crate) type Keys = Located<Vec<Located<[f64; 2]>>>;
pub(crate) type Range = Located<TableOr<[f64; 2], AxisRanges>>;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Joint {
    /// The bone's name, if left out.
    pub name: Option<Name>,
    #[serde(rename = "type")]
    pub kind: JointKind,
    /// What a hinge turns about, or a slide goes along.
    pub axis: Option<Triple>,
    /// `[least, greatest]` in degrees or metres, or one for each of a ball's x, y and z.
    pub range: Option<Range>,
    /// The coordinate's value in the pose as written.
    pub rest: Option<Number>,
    /// Holds the coordinate at its rest value.
    pub locked: Option<Located<bool>>,
    /// With `false`, the range bounds only the muscles, and tracks and recordings may go beyond it.
    pub clamped: Option<Located<bool>>,
    /// Makes it echo another coordinate.
    pub follows: Option<Located<Drive>>,
    /// N m s per radian, or N s per metre.
    pub damping: Option<Number>,
    /// Inertia besides that of the bones, such as a motor's: kg m², or kg.
    pub armature: Option<Number>,
    /// Degrees by which muscles may together turn a ball; as far as the farthest one of them would, if that is more.
    pub max_turn: Option<Number>,
    /// Lets the pointer spin a hinge in the studio.
    pub draggable: Option<Located<bool>>,
    /// The coordinates that a custom joint adds to the skeleton.
    pub coordinates: Option<Located<Vec<Located<Coordinate>>>>,
    /// A custom joint's turns and slides, from the parent outwards.
    pub motions: Option<Located<Vec<Located<Motion>>>>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JointKind {
    #[default]
    Hinge,
    Slide,
    Ball,
    Free,
    Custom,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct AxisRanges {
    pub x: Option<Located<[f64; 2]>>,
    pub y: Option<Located<[f64; 2]>>,
    pub z: Option<Located<[f64; 2]>>,
    pub tx: Option<Located<[f64; 2]>>,
    pub ty: Option<Located<[f64; 2]>>,
    pub tz: Option<Located<[f64; 2]>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Coordinate {
    pub name: Name,
    #[serde(rename = "type", default, skip_serializing_if = "is_default")]
    pub kind: CoordinateKind,
    pub range: Option<Range>,
    pub rest: Option<Number>,
    pub locked: Option<Located<bool>>,
    pub clamped: Option<Located<bool>>,
    /// With `true`, `.mot` and `.sto` files hold this angle in radians whatever their header says, as OpenSim does
    /// for one whose motion type is Coupled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recorded_in_radians: bool,
    /// In place of the joint's, as `armature` is.
    pub damping: Option<Number>,
    pub armature: Option<Number>,
    pub follows: Option<Located<Drive>>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CoordinateKind {
    #[default]
    Angle,
    Length,
    Ball,
}

/// A value that a coordinate sets: the same, or through one function of it.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Drive {
    pub coordinate: Name,
    /// `[least, greatest]`. Beyond them, the coordinate counts as at the nearer one.
    pub within: Option<Located<[f64; 2]>>,
    pub ratio: Option<Number>,
    /// `[input, output]` keys of a smooth curve that never overshoots them.
    pub curve: Option<Keys>,
    /// Keys of a cubic spline, as OpenSim's SimmSpline.
    pub spline: Option<Keys>,
    /// Keys joined by straight lines.
    pub lines: Option<Keys>,
    /// Coefficients, from the constant one up.
    pub polynomial: Option<Located<Vec<f64>>>,
}

/// A turn or a slide that a coordinate drives. With neither, it is the turn of a ball's three coordinates.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Motion {
    /// The axis to turn about.
    pub turn: Option<Triple>,
    /// The direction to slide in.
    pub slide: Option<Triple>,
    /// A point on the axis; the bone's start, if left out.
    pub pivot: Option<Triple>,
    pub coordinate: Name,
    /// `[least, greatest]`. Beyond them, the coordinate counts as at the nearer one.
    pub within: Option<Located<[f64; 2]>>,
    pub ratio: Option<Number>,
    pub curve: Option<Keys>,
    pub spline: Option<Keys>,
    pub lines: Option<Keys>,
    pub polynomial: Option<Located<Vec<f64>>>,
}

impl Motion {
    /// With no axis yet.
    pub fn driven_by(Drive { coordinate, within, ratio, curve, spline, lines, polynomial }: Drive) -> Motion {
        Motion { turn: None, slide: None, pivot: None, coordinate, within, ratio, curve, spline, lines, polynomial }
    }

    pub fn drive(&self) -> Drive {
        Drive {
            coordinate: self.coordinate.clone(),
            within: self.within.clone(),
            ratio: self.ratio.clone(),
            curve: self.curve.clone(),
            spline: self.spline.clone(),
            lines: self.lines.clone(),
            polynomial: self.polynomial.clone(),
        }
    }
}
