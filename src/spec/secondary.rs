//! The parts of a skeleton file that have secondary motion: ropes, props and soft bodies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::path::Point;
use super::skeleton::{Number, Triple};
use super::value::{Color, Extras, Located, Name, OneOr, TableOr, is_default};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Physics {
    /// Metres a second squared.
    pub gravity: Option<Triple>,
    /// The part of a velocity that is lost in 1/60 s.
    pub damping: Option<Number>,
    /// In each step of 1/120 s.
    pub substeps: Option<Number>,
    /// Coulomb's coefficient.
    pub friction: Option<Number>,
    /// Its height, or `false`.
    pub ground: Option<Ground>,
    pub walls: Option<Walls>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

/// The ground's height, or none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ground(pub Option<f64>);

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Walls {
    pub x: Option<Located<[f64; 2]>>,
    pub z: Option<Located<[f64; 2]>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Rope {
    pub name: Name,
    pub from: Located<End>,
    /// With none, it hangs free.
    pub to: Option<Located<End>>,
    pub length: Number,
    pub links: Option<Number>,
    /// Newtons per metre of stretch; rigid, if left out.
    pub stiffness: Option<Number>,
    /// Kilograms.
    pub mass: Option<Number>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub style: RopeStyle,
    pub radius: Option<Number>,
    pub color: Option<Color>,
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

pub(crate) type End = TableOr<Place, Attachment>;

/// A position in the world, or a bone's midpoint.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Place {
    World([f64; 3]),
    Bone(String),
}

/// A point on one of four kinds of holder.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Attachment {
    pub bone: Option<Name>,
    pub muscle: Option<Name>,
    pub prop: Option<Name>,
    pub soft_body: Option<Name>,
    pub along: Option<Number>,
    pub offset: Option<Triple>,
    pub at: Option<Triple>,
}

/// What a rope looks like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RopeStyle {
    /// A smooth tube.
    #[default]
    Cord,
    /// A chain.
    Links,
    /// A flat band.
    Ribbon,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Prop {
    pub name: Name,
    /// Its centre.
    pub at: Triple,
    pub size: Located<OneOr<3>>,
    /// Kilograms.
    pub mass: Option<Number>,
    pub color: Option<Color>,
    /// Two lines, printed on its +Z face.
    pub text: Option<Located<Vec<String>>>,
    /// The text's colour.
    pub ink: Option<Color>,
    /// From 0 to 1. Puts it in a clear sleeve.
    pub sheen: Option<Number>,
    /// A metal clip on top.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clip: bool,
    /// A click in the studio cuts it loose.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detachable: bool,
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct SoftBody {
    pub name: Name,
    pub shape: Option<Located<SoftShape>>,
    /// A closed mesh, in place of `shape`.
    pub mesh: Option<Name>,
    /// Its centre.
    pub at: Option<Triple>,
    pub size: Option<Located<OneOr<3>>>,
    /// Cells along its longest side.
    pub resolution: Option<Number>,
    /// Kilograms.
    pub mass: Option<Number>,
    pub springs: Option<Springs>,
    pub poke: Option<Sensitivity>,
    #[serde(default, rename = "region", skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<Located<Region>>,
    pub color: Option<Color>,
    /// A PNG file, relative to this one.
    pub texture: Option<Name>,
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SoftShape {
    Box,
    Sphere,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Springs {
    /// Roughly Young's modulus, in pascals.
    pub stiffness: Option<Number>,
    /// Seconds.
    pub damping: Option<Number>,
    /// A multiple of the rest length, as `max_length` and `breaks_at` are.
    pub min_length: Option<Number>,
    pub max_length: Option<Number>,
    pub breaks_at: Option<Number>,
    /// The part of any strain past `yields_at` that lasts.
    pub plasticity: Option<Number>,
    pub yields_at: Option<Number>,
}

/// How a node takes a poke.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Sensitivity {
    pub falloff: Option<Falloff>,
    pub reach: Option<Number>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Falloff {
    Linear,
    Exponential,
}

/// A box in which a soft body differs from the rest of it.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Region {
    pub at: Triple,
    pub size: Located<OneOr<3>>,
    /// The bone that holds its nodes.
    pub pin: Option<Name>,
    pub springs: Option<Springs>,
    pub poke: Option<Sensitivity>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

impl Attachment {
    pub fn on_bone(&self, bone: &Name) -> Point {
        Point::new(bone, &self.along, &self.offset, &self.at)
    }
}

impl Default for Place {
    fn default() -> Self {
        Place::World([0.0; 3])
    }
}

impl Serialize for Ground {
    fn serialize<S: serde::Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Some(height) => writer.serialize_f64(height),
            None => writer.serialize_bool(false),
        }
    }
}

impl<'de> Deserialize<'de> for Ground {
    fn deserialize<D: serde::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(reader)? {
            toml::Value::Float(height) => Ok(Ground(Some(height))),
            toml::Value::Boolean(exists) => Ok(Ground(exists.then_some(0.0))),
            _ => Err(serde::de::Error::custom("the ground is a height, or false")),
        }
    }
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: serde::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(reader)? {
            toml::Value::String(bone) => Ok(Place::Bone(bone)),
            other => {
                other.try_into().ok().and_then(|at: Vec<f64>| at.try_into().ok()).map(Place::World).ok_or_else(|| {
                    serde::de::Error::custom("a rope's end is [x, y, z] in the world, or a point on something")
                })
            }
        }
    }
}
