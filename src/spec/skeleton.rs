//! A skeleton file. Metres and degrees, in the world frame of the rest pose.
//!
//! `extras` tables are checked for their kind and otherwise left to the user's own tools. They are not kept.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::curves::Curves;
use super::joint::Joint;
use super::path::{Sheet, Stop, Wrap};
use super::secondary::{Physics, Prop, Rope, SoftBody};
use super::value::{Color, Extras, Located, Name, OneOr, TableOr, every_element, is_default};

pub(crate) type Number = Located<f64>;
pub(crate) type Triple = Located<[f64; 3]>;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Skeleton {
    #[serde(rename = "bone", deserialize_with = "every_element", skip_serializing_if = "Vec::is_empty")]
    pub bones: Vec<Bone>,
    #[serde(rename = "muscle", deserialize_with = "every_element", skip_serializing_if = "Vec::is_empty")]
    pub muscles: Vec<Muscle>,
    #[serde(rename = "group", deserialize_with = "every_element", skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    #[serde(rename = "wrap", deserialize_with = "every_element", skip_serializing_if = "Vec::is_empty")]
    pub wraps: Vec<Wrap>,
    #[serde(rename = "rope", deserialize_with = "every_element", skip_serializing_if = "Vec::is_empty")]
    pub ropes: Vec<Rope>,
    #[serde(rename = "prop", deserialize_with = "every_element", skip_serializing_if = "Vec::is_empty")]
    pub props: Vec<Prop>,
    #[serde(rename = "soft_body", deserialize_with = "every_element", skip_serializing_if = "Vec::is_empty")]
    pub soft_bodies: Vec<SoftBody>,
    pub physics: Option<Physics>,
    pub skin: Option<Located<Skin>>,
    /// Makes a goal for a coordinate hold the other coordinates still, where muscles move several at once.
    #[serde(skip_serializing_if = "is_default")]
    pub isolate_goals: bool,
    pub format: Option<f64>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

/// The surface that the bones and the muscles move.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Skin {
    /// A glTF or an OBJ file, relative to this one; the skin is grown over the bones and the muscles, if left out.
    pub mesh: Option<Name>,
    /// The metres in one of the mesh's units; 1 if left out.
    pub scale: Option<Number>,
    /// Metres between the muscles and the skin. More hides them.
    pub fat: Option<Number>,
    /// How strongly muscles show: 1 is true to their volume; 3 if left out.
    pub bulge: Option<Number>,
    /// Of a mesh that has no material of its own.
    pub color: Option<Color>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Bone {
    pub name: Name,
    /// The bone that carries it.
    pub parent: Option<Name>,
    /// Where its joint sits; the parent's end, if left out.
    pub start: Option<Triple>,
    /// A world position.
    pub end: Triple,
    /// With none, it is fixed to its parent.
    pub joint: Option<Located<Joint>>,
    /// Kilograms, with the flesh on it; estimated from its size and its muscles, if left out.
    pub mass: Option<Number>,
    /// A world position.
    pub center_of_mass: Option<Triple>,
    /// `[xx, yy, zz]` or `[xx, yy, zz, xy, xz, yz]` in kg m², about that centre and in the world's axes.
    pub inertia: Option<Located<Vec<f64>>>,
    /// A rotation vector in degrees, from the ground's axes to those in which an ExternalLoads file gives forces on it.
    pub force_axes: Option<Triple>,
    /// What it looks like.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: BoneShape,
    /// Drawn in place of its shape.
    pub mesh: Option<Meshes>,
    /// Its width, or `[width, depth]`.
    pub size: Option<Located<OneOr<2>>>,
    /// Of the capsule that ropes and props bump into.
    pub collision_radius: Option<Number>,
    /// Where the front of its shape points.
    pub facing: Option<Triple>,
    pub color: Option<Color>,
    /// Also makes its twin across x = 0, with `_l` and `_r` swapped.
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

/// What a bone looks like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BoneShape {
    /// One plain shaft.
    #[default]
    Long,
    /// Two shafts side by side, as in a forearm.
    Paired,
    /// A run of vertebrae.
    Spine,
    /// Ribs that reach forwards from the spine.
    Ribcage,
    /// From between the hips to the top of the sacrum.
    Pelvis,
    /// A human's, from the neck to the crown.
    Skull,
    /// An animal's skull, from the neck to the nose.
    Muzzle,
    /// A shoulder blade.
    Blade,
    /// From the wrist to the fingertips.
    Hand,
    /// From the ankle to the toes. It stands on its heel too.
    Foot,
    /// Small bones, as in a wrist.
    Cluster,
    /// One round bone, such as a kneecap.
    Ellipsoid,
    /// A flat slab.
    Panel,
    /// Not drawn. Such a bone may have no length.
    None,
    /// A human thigh bone, from the hip to the knee, with its neck and its condyles.
    Femur,
    /// A human tibia with its fibula, from the knee to the ankle.
    Tibia,
    /// A human foot without its toes, from the ankle to the ball. It stands on its heel too.
    Instep,
    /// Five toes side by side, from the ball of the foot to their tips.
    Toes,
    /// A human collarbone, from the breastbone to the shoulder.
    Clavicle,
    /// A human shoulder blade with its socket, from its top to its tip.
    Scapula,
    /// From the shoulder to the elbow.
    Humerus,
    /// From the elbow to the wrist.
    Ulna,
    /// From below the elbow to the wrist.
    Radius,
    /// A `hand` without its fingers and its thumb. The bone still runs to the fingertips.
    Palm,
    /// One small bone of a finger.
    Phalanx,
    /// A kneecap, at the end of a bone that starts in the middle of the knee.
    Patella,
}

/// One file, one table, or a list of either.
pub(crate) type Meshes = TableOr<Vec<TableOr<Name, BoneMesh>>, BoneMesh>;

/// A mesh is scaled, then turned about the world's origin, and then moved.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct BoneMesh {
    /// An OBJ, STL or VTP file, relative to this one.
    pub file: Name,
    pub scale: Option<OneOr<3>>,
    /// A rotation vector, in degrees.
    pub rotation: Option<Triple>,
    /// Where the mesh's origin goes.
    pub at: Option<Triple>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Muscle {
    pub name: Name,
    /// Where its path starts.
    pub origin: Located<TableOr<Name, Stop>>,
    /// Points that it runs through, and surfaces that it wraps over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<Located<TableOr<Name, Stop>>>,
    /// Where its path ends.
    pub tendon: Located<TableOr<Name, Stop>>,
    /// How much shorter the whole path is at full contraction, from 0 to 1.
    pub max_contraction: Option<Number>,
    /// Its weight against an opponent; 1 if left out.
    pub strength: Option<Number>,
    /// Newtons, at the optimal length and a standstill; from its `strength` and its `radius`, if left out.
    pub max_force: Option<Number>,
    /// The fibres' optimal length; the belly's length at rest, if left out.
    pub fiber_length: Option<Number>,
    /// Degrees between the fibres and the tendon, at that length.
    pub pennation: Option<Number>,
    /// The fastest shortening, in optimal lengths a second; 10 if left out.
    pub max_velocity: Option<Number>,
    /// The activation that it has at least; 0 if left out.
    pub min_activation: Option<Number>,
    /// How its force depends on its length and its speed; Thelen's curves, if left out.
    pub curves: Option<Located<Curves>>,
    /// The joints that it may turn, or their shares.
    pub moves: Option<Located<Moves>>,
    /// Moves its joints in proportion to the contraction, whatever length that gives its path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proportional: bool,
    /// Of the belly at rest.
    pub radius: Option<Number>,
    /// The part of the path that is flesh.
    pub belly: Option<Located<[f64; 2]>>,
    /// Thickness over width.
    pub flatten: Option<Number>,
    /// Where a flattened belly's broad side points.
    pub facing: Option<Triple>,
    /// Draws the belly along its path, with the same volume, so that it goes round a joint and not through it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bend: bool,
    /// Draws the belly as a broad surface, with the same volume.
    pub sheet: Option<Located<Sheet>>,
    /// Where a bent belly or a sheet is thickest, from 0 at its start to 1 at its end; 0.5 if left out.
    pub thickest: Option<Number>,
    /// The bands of tendon across a bent belly or a sheet, as the rectus abdominis has three.
    pub intersections: Option<Number>,
    /// How strongly it shows under the skin, in place of the skin's own `bulge`.
    pub bulge: Option<Number>,
    pub color: Option<Color>,
    /// A letter or a digit to hold in the studio.
    pub key: Option<Name>,
    /// The twin's key.
    pub mirror_key: Option<Name>,
    /// Seconds, when its key drives it.
    pub contract_time: Option<Number>,
    /// Seconds, when its key comes up.
    pub release_time: Option<Number>,
    /// Also makes its twin across x = 0, with `_l` and `_r` swapped.
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

/// Joints or coordinates, or a share for each.
pub(crate) type Moves = TableOr<Vec<Name>, ByCoordinate>;

/// TOML reads an unquoted `shoulder.x = 1` as a table.
pub(crate) type ByCoordinate = BTreeMap<Name, TableOr<Number, BTreeMap<Name, Number>>>;

/// Each value, with its full name.
pub(crate) fn entries<T>(table: &BTreeMap<Name, TableOr<T, BTreeMap<Name, T>>>) -> Vec<(Name, &T)> {
    let mut all = Vec::new();
    for (name, entry) in table {
        match entry {
            TableOr::Short(number) => all.push((name.clone(), number)),
            TableOr::Table(axes) => all.extend(axes.iter().map(|(axis, number)| {
                (Name { value: format!("{}.{}", name.value, axis.value), span: axis.span }, number)
            })),
        }
    }
    all
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Group {
    pub name: Name,
    /// Muscles or other groups.
    pub muscles: Located<Vec<Name>>,
    /// Multiply the contraction.
    pub weights: Option<Located<Weights>>,
    /// A letter or a digit to hold in the studio.
    pub key: Option<Name>,
    pub mirror_key: Option<Name>,
    pub contract_time: Option<Number>,
    pub release_time: Option<Number>,
    pub mirror: Option<Located<bool>>,
    pub description: Option<String>,
    #[serde(rename = "extras", skip_serializing)]
    pub _extras: Option<Extras>,
}

/// One for each member in order, or some by name.
pub(crate) type Weights = TableOr<Vec<Number>, BTreeMap<Name, Number>>;

impl Bone {
    pub fn meshes(&self) -> Vec<BoneMesh> {
        let whole = |mesh: &TableOr<Name, BoneMesh>| match mesh {
            TableOr::Short(file) => BoneMesh { file: file.clone(), scale: None, rotation: None, at: None },
            TableOr::Table(mesh) => mesh.clone(),
        };
        match &self.mesh {
            None => Vec::new(),
            Some(TableOr::Short(list)) => list.iter().map(whole).collect(),
            Some(TableOr::Table(mesh)) => vec![mesh.clone()],
        }
    }
}

impl Muscle {
    /// The origin, the `via` list and the tendon's attachment.
    pub fn path(&self) -> Vec<Located<Stop>> {
        [&self.origin].into_iter().chain(&self.via).chain([&self.tendon]).map(Stop::of).collect()
    }

    /// With `moves = []`, it only stretches along.
    pub fn is_passive(&self) -> bool {
        matches!(&self.moves, Some(Located { value: TableOr::Short(joints), .. }) if joints.is_empty())
    }
}
