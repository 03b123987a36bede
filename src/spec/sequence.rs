//! A sequence file. Seconds, and degrees or metres for coordinates.

use schemars::JsonSchema;
use serde::Deserialize;

use super::skeleton::{ByCoordinate, Number, Triple, entries};
use super::value::{Extras, Located, Name, TableOr, every_element};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Sequence {
    /// A path, relative to this file.
    pub skeleton: Option<Name>,
    /// When the last change ends, if left out.
    pub duration: Option<Number>,
    #[serde(rename = "loop")]
    pub looping: Option<Located<bool>>,
    /// The part of the loop by which twins play later.
    pub mirror_phase: Option<Number>,
    pub ground: Option<Located<Ground>>,
    #[serde(rename = "include", deserialize_with = "every_element")]
    pub includes: Vec<Include>,
    #[serde(rename = "step", deserialize_with = "every_element")]
    pub steps: Vec<Located<Step>>,
    #[serde(rename = "track", deserialize_with = "every_element")]
    pub tracks: Vec<Located<Track>>,
    #[serde(rename = "repeat", deserialize_with = "every_element")]
    pub repeats: Vec<Repeat>,
    #[serde(rename = "format")]
    _format: Option<f64>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ease {
    Linear,
    #[default]
    Smooth,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Step {
    /// When it starts.
    pub at: Option<Number>,
    /// Muscles or groups.
    #[serde(default)]
    pub contract: Vec<Name>,
    #[serde(default)]
    pub release: Vec<Name>,
    /// Ropes, props or soft bodies to let go of.
    #[serde(default)]
    pub cut: Vec<Name>,
    #[serde(default)]
    pub attach: Vec<Name>,
    pub poke: Option<Poke>,
    /// Strikes a bone, under dynamics.
    pub push: Option<Push>,
    /// Changes the mode of dynamics. At time 0, it turns dynamics on.
    pub dynamics: Option<DynamicsMode>,
    /// Values for muscles to take coordinates to.
    #[serde(default)]
    pub pose: ByCoordinate,
    /// Positions for muscles to take bones to.
    pub reach: Option<TableOr<Vec<Reach>, Reach>>,
    /// The contraction to reach; 1 if left out.
    pub amount: Option<Number>,
    /// How long it takes; no time, if left out.
    pub over: Option<Number>,
    #[serde(default)]
    pub ease: Ease,
    /// Plays it this part of the loop later.
    pub phase: Option<Number>,
    /// Also plays it with `_l` and `_r` swapped.
    pub mirror: Option<Located<bool>>,
    pub mirror_phase: Option<Number>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Track {
    /// Muscles or groups.
    #[serde(default)]
    pub muscle: Vec<Name>,
    /// Sets this outright, in place of driving muscles.
    pub coordinate: Option<Name>,
    /// `[time, value]` pairs, in rising time.
    pub keys: Located<Vec<Located<[f64; 2]>>>,
    #[serde(default)]
    pub ease: Ease,
    pub phase: Option<Number>,
    pub mirror: Option<Located<bool>>,
    pub mirror_phase: Option<Number>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Reach {
    pub bone: Name,
    /// Which point of the bone: from 0 at its start to 1 at its end; 0.5 if left out.
    pub along: Option<Number>,
    pub offset: Option<Triple>,
    /// Where that point should go, in the world.
    pub at: Triple,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Poke {
    pub name: Name,
    pub at: Option<[f64; 3]>,
    /// Metres a second.
    pub push: [f64; 3],
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Push {
    pub bone: Name,
    /// N s, at the bone's middle.
    pub impulse: [f64; 3],
}

/// What the muscles of a body with weight do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DynamicsMode {
    /// They relax: a ragdoll
    Limp,
    /// The contractions of the sequence and the keys are their excitations
    Driven,
    /// They work to follow the sequence's poses, and to keep the balance
    Tracking,
}

impl DynamicsMode {
    /// As files and flags spell it.
    pub fn name(self) -> &'static str {
        match self {
            DynamicsMode::Limp => "limp",
            DynamicsMode::Driven => "driven",
            DynamicsMode::Tracking => "tracking",
        }
    }
}

/// Plays a clip, a recording or another sequence within this one.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Include {
    /// A path, relative to this file.
    pub file: Name,
    /// Which of a glTF file's clips; the first, if left out.
    pub clip: Option<Name>,
    /// A file that says which bone each of the clip's joints plays, relative to this one.
    pub map: Option<Name>,
    /// When it starts; as the one before it starts to fade, if left out.
    pub at: Option<Number>,
    /// The stretch to play, in its own seconds; all of it, if left out.
    pub from: Option<Number>,
    pub to: Option<Number>,
    /// 2 plays it twice as fast.
    pub speed: Option<Number>,
    /// How often it plays in all.
    pub times: Option<Number>,
    /// Seconds of cross-fade from what played before.
    pub fade: Option<Number>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

/// Plays a stretch of the sequence several times over.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Repeat {
    pub from: Number,
    pub to: Number,
    pub times: Number,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

/// Moves the root so that the lowest foot stands on the ground and does not slide.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Ground {
    pub feet: Located<Vec<Name>>,
    #[serde(default)]
    pub flat: bool,
    /// Also bends the legs, so that no planted foot slides where several stand at once.
    #[serde(default)]
    pub hold: bool,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "extras")]
    _extras: Option<Extras>,
}

impl Step {
    pub fn poses(&self) -> Vec<(Name, &Number)> {
        entries(&self.pose)
    }

    pub fn reaches(&self) -> &[Reach] {
        match &self.reach {
            None => &[],
            Some(TableOr::Short(list)) => list,
            Some(TableOr::Table(one)) => std::slice::from_ref(one),
        }
    }
}
