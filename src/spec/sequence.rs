//! A sequence file. Seconds, and degrees or metres for coordinates.

use serde::Deserialize;

use super::skeleton::{ByCoordinate, Number, Triple, entries};
use super::value::{Extras, Located, Name, TableOr, every_element};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Sequence {
    pub skeleton: Option<Name>,
    pub duration: Option<Number>,
    #[serde(rename = "loop")]
    pub looping: Option<Located<bool>>,
    pub mirror_phase: Option<Number>,
    pub ground: Option<Located<Ground>>,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ease {
    Linear,
    #[default]
    Smooth,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Step {
    pub at: Option<Number>,
    #[serde(default)]
    pub contract: Vec<Name>,
    #[serde(default)]
    pub release: Vec<Name>,
    #[serde(default)]
    pub cut: Vec<Name>,
    #[serde(default)]
    pub attach: Vec<Name>,
    pub poke: Option<Poke>,
    /// Values for muscles to take coordinates to.
    #[serde(default)]
    pub pose: ByCoordinate,
    /// Positions for muscles to take bones to.
    pub reach: Option<TableOr<Vec<Reach>, Reach>>,
    pub amount: Option<Number>,
    pub over: Option<Number>,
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

#[derive(Debug, Deserialize)]
pub(crate) struct Track {
    #[serde(default)]
    pub muscle: Vec<Name>,
    pub coordinate: Option<Name>,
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

#[derive(Debug, Deserialize)]
pub(crate) struct Reach {
    pub bone: Name,
    /// Which point of the bone: from 0 at its start to 1 at its end; 0.5 if left out.
    pub along: Option<Number>,
    pub offset: Option<Triple>,
    /// Where that point should go, in the world.
    pub at: Triple,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Poke {
    pub name: Name,
    pub at: Option<[f64; 3]>,
    /// Metres a second.
    pub push: [f64; 3],
}

/// Plays a stretch of the sequence several times over.
#[derive(Debug, Deserialize)]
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
#[derive(Debug, Deserialize)]
pub(crate) struct Ground {
    pub feet: Located<Vec<Name>>,
    #[serde(default)]
    pub flat: bool,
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
