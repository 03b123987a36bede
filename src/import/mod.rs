//! Converts OpenSim and MuJoCo models, and rigged characters, to the spec of a skeleton file.

mod anatomy;
mod bellies;
mod character;
mod controls;
mod convert;
mod hill;
mod layout;
mod mjcf;
mod model;
mod opensim;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::character::is_character;
use crate::compile::Parts;
use crate::diagnostic::{Diagnostic, Error, Source};
use crate::files::{Files, extension};
use crate::spec::skeleton::Skeleton;
pub use character::CharacterMuscles;
pub(crate) use opensim::{ExternalForce, opensim_upright, read_external_loads};

pub(crate) struct Conversion {
    /// Its meshes are named relative to the model's file.
    pub spec: Skeleton,
    pub parts: Parts,
    /// The model's file, and then those that it includes.
    pub sources: Vec<Arc<Source>>,
    pub warnings: Vec<Diagnostic>,
    pub credits: String,
    /// Names, by kind, of what has no bearing on the geometry.
    pub left_out: BTreeMap<String, Vec<String>>,
    /// For a user who is not shown that list.
    pub left_out_warning: Option<Diagnostic>,
}

pub(crate) fn is_foreign_model(path: &Path) -> bool {
    matches!(extension(path).as_str(), "osim" | "xml" | "mjcf")
}

/// How to convert another program's file.
///
/// ```
/// use sinew::{CharacterMuscles, ImportOptions};
///
/// let options = ImportOptions::new().muscles(CharacterMuscles::Generic).scale(0.01);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportOptions {
    geometry: Option<PathBuf>,
    muscles: Option<CharacterMuscles>,
    scale: Option<f64>,
}

impl ImportOptions {
    /// As a file is opened directly.
    pub fn new() -> ImportOptions {
        ImportOptions::default()
    }

    /// The folder in which an OpenSim or a MuJoCo model's meshes are looked for first.
    #[must_use]
    pub fn geometry(self, folder: impl Into<PathBuf>) -> ImportOptions {
        ImportOptions { geometry: Some(folder.into()), ..self }
    }

    /// For a character. By default a human gets human muscles, and anything else generic ones.
    #[must_use]
    pub fn muscles(self, muscles: CharacterMuscles) -> ImportOptions {
        ImportOptions { muscles: Some(muscles), ..self }
    }

    /// The metres in one unit of a character's file.
    #[must_use]
    pub fn scale(self, metres: f64) -> ImportOptions {
        ImportOptions { scale: Some(metres), ..self }
    }
}

pub(crate) fn import(path: &Path, options: &ImportOptions, files: &mut Files) -> Result<Conversion, Error> {
    let ImportOptions { geometry, muscles, scale } = options;
    if scale.is_some_and(|scale| !(1e-9..=1e9).contains(&scale)) {
        return Err(Error::new("a scale must lie between 1e-9 and 1e9", "give the metres in one unit, such as 0.01"));
    }
    if (is_character(path) && geometry.is_some()) || (!is_character(path) && (muscles.is_some() || scale.is_some())) {
        let help =
            "--muscles and --scale are for glTF and BVH characters, and --geometry for OpenSim and MuJoCo models";
        return Err(Error::new(format!("that option means nothing for {}", path.display()), help));
    }
    if is_character(path) {
        character::convert(path, *muscles, *scale, files)
    } else {
        model::import_model(path, geometry.as_deref(), files)
    }
}

/// Writes `proportional = true` on each muscle that has turned out so. Returns whether any lacked it.
fn accept_proportional_muscles(spec: &mut Skeleton, parts: &Parts) -> bool {
    let mut has_changed = false;
    for (muscle, travel) in spec.muscles.iter_mut().zip(&parts.contraction.travels) {
        if travel.is_proportional() && !muscle.proportional {
            muscle.proportional = true;
            has_changed = true;
        }
    }
    has_changed
}
