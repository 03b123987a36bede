//! A skeleton file. Metres and degrees, in the world frame of the rest pose.
//!
//! Fields that start with an underscore are checked for their kind and otherwise left to the user.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::things::{Physics, Prop, Rope, SoftBody};
use super::value::{Color, Extras, Located, Name, OneOr, TableOr, every_element};

pub(crate) type Number = Located<f64>;
pub(crate) type Triple = Located<[f64; 3]>;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Skeleton {
    #[serde(rename = "bone", deserialize_with = "every_element")]
    pub bones: Vec<Bone>,
    #[serde(rename = "muscle", deserialize_with = "every_element")]
    pub muscles: Vec<Muscle>,
    #[serde(rename = "group", deserialize_with = "every_element")]
    pub groups: Vec<Group>,
    #[serde(rename = "rope", deserialize_with = "every_element")]
    pub ropes: Vec<Rope>,
    #[serde(rename = "prop", deserialize_with = "every_element")]
    pub props: Vec<Prop>,
    #[serde(rename = "soft_body", deserialize_with = "every_element")]
    pub soft_bodies: Vec<SoftBody>,
    pub physics: Option<Physics>,
    #[serde(rename = "format")]
    _format: Option<f64>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Bone {
    pub name: Name,
    pub parent: Option<Name>,
    pub start: Option<Triple>,
    pub end: Triple,
    pub joint: Option<Located<Joint>>,
    #[serde(default)]
    pub shape: BoneShape,
    pub size: Option<Located<OneOr<2>>>,
    pub collision_radius: Option<Number>,
    pub facing: Option<Triple>,
    pub color: Option<Color>,
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BoneShape {
    #[default]
    Long,
    Paired,
    Spine,
    Ribcage,
    Pelvis,
    Skull,
    Muzzle,
    Blade,
    Hand,
    Foot,
    Cluster,
    Ellipsoid,
    Panel,
    None,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Joint {
    pub name: Option<Name>,
    #[serde(rename = "type")]
    pub kind: JointKind,
    pub axis: Option<Triple>,
    pub range: Option<Located<TableOr<[f64; 2], AxisRanges>>>,
    pub rest: Option<Number>,
    pub follows: Option<Located<Follows>>,
    pub draggable: Option<Located<bool>>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JointKind {
    Hinge,
    Slide,
    Ball,
    Free,
}

#[derive(Debug, Deserialize)]
pub(crate) struct AxisRanges {
    pub x: Option<Located<[f64; 2]>>,
    pub y: Option<Located<[f64; 2]>>,
    pub z: Option<Located<[f64; 2]>>,
    pub tx: Option<Located<[f64; 2]>>,
    pub ty: Option<Located<[f64; 2]>>,
    pub tz: Option<Located<[f64; 2]>>,
}

/// Ties a joint's coordinate to another one, by a ratio or through a curve.
#[derive(Debug, Deserialize)]
pub(crate) struct Follows {
    pub coordinate: Name,
    pub ratio: Option<Number>,
    pub curve: Option<Located<Vec<Located<[f64; 2]>>>>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Muscle {
    pub name: Name,
    pub origin: Located<TableOr<Name, Point>>,
    #[serde(default)]
    pub via: Vec<Located<TableOr<Name, Point>>>,
    pub tendon: Located<TableOr<Name, Tendon>>,
    pub max_contraction: Option<Number>,
    pub strength: Option<Number>,
    pub moves: Option<Located<Moves>>,
    pub radius: Option<Number>,
    pub belly: Option<Located<[f64; 2]>>,
    pub flatten: Option<Number>,
    pub facing: Option<Triple>,
    pub color: Option<Color>,
    pub key: Option<Name>,
    pub mirror_key: Option<Name>,
    pub contract_time: Option<Number>,
    pub release_time: Option<Number>,
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

/// Joints or coordinates, or a share for each. TOML reads an unquoted `shoulder.x = 1` as a table.
pub(crate) type Moves = TableOr<Vec<Name>, BTreeMap<Name, TableOr<Number, BTreeMap<Name, Number>>>>;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Point {
    pub bone: Name,
    pub along: Option<Number>,
    pub offset: Option<Triple>,
    pub at: Option<Triple>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

/// A [`Point`], and the tendon that ends there.
#[derive(Debug, Deserialize)]
pub(crate) struct Tendon {
    bone: Name,
    along: Option<Number>,
    offset: Option<Triple>,
    at: Option<Triple>,
    pub length: Option<Number>,
    pub stretch: Option<Number>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Group {
    pub name: Name,
    pub muscles: Located<Vec<Name>>,
    pub weights: Option<Located<Weights>>,
    pub key: Option<Name>,
    pub mirror_key: Option<Name>,
    pub contract_time: Option<Number>,
    pub release_time: Option<Number>,
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

/// One for each member in order, or some by name.
pub(crate) type Weights = TableOr<Vec<Number>, BTreeMap<Name, Number>>;

impl Point {
    pub fn new(bone: &Name, along: &Option<Number>, offset: &Option<Triple>, at: &Option<Triple>) -> Point {
        Point {
            bone: bone.clone(),
            along: along.clone(),
            offset: offset.clone(),
            at: at.clone(),
            _description: None,
            _extras: None,
        }
    }

    pub fn midpoint(bone: &Name) -> Point {
        Point::new(bone, &None, &None, &None)
    }
}

impl Muscle {
    /// The origin, the via points and the tendon's attachment.
    pub fn path(&self) -> Vec<Point> {
        let before_tendon = [&self.origin].into_iter().chain(&self.via).map(|point| match &point.value {
            TableOr::Short(bone) => Point::midpoint(bone),
            TableOr::Table(point) => point.clone(),
        });
        let tendon = match &self.tendon.value {
            TableOr::Short(bone) => Point::midpoint(bone),
            TableOr::Table(Tendon { bone, along, offset, at, .. }) => Point::new(bone, along, offset, at),
        };
        before_tendon.chain([tendon]).collect()
    }
}
