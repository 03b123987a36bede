//! From a file or a text to a model.

use std::path::Path;
use std::sync::Arc;

use super::Model;
use crate::character::is_character;
use crate::compile::compile;
use crate::diagnostic::{Error, Source};
use crate::files::Files;
use crate::import::{ImportOptions, import, is_foreign_model};
use crate::spec::skeleton::Skeleton;
use crate::spec::{Document, Parsed};

impl Model {
    /// Reads and compiles a skeleton file, an OpenSim model (`.osim`), a MuJoCo model (`.xml`) or a character (`.glb`,
    /// `.gltf`, `.bvh`).
    pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
        Model::load_from(path, &mut Files::on_disk())
    }

    /// As [`Model::load`], but it and all that it names come from `files`, which may be in memory.
    pub fn load_from(path: impl AsRef<Path>, files: &mut Files) -> Result<Model, Error> {
        let path = path.as_ref();
        if is_foreign_model(path) || is_character(path) {
            let mut conversion = import(path, &ImportOptions::new(), files)?;
            conversion.warnings.extend(conversion.left_out_warning);
            return Ok(Model::new(conversion.parts, conversion.sources, conversion.warnings));
        }
        Model::from_source(files.read_utf8(path)?, files)
    }

    /// Compiles a skeleton from its TOML text. Any meshes that it names are read from the current folder.
    pub fn from_toml(text: &str) -> Result<Model, Error> {
        Model::from_source(Source::new("the skeleton", text), &mut Files::on_disk())
    }

    pub(crate) fn from_source(source: Arc<Source>, files: &mut Files) -> Result<Model, Error> {
        Model::from_parsed(Document::parse(source)?.into_skeleton()?, files)
    }

    pub(crate) fn from_parsed(
        Parsed { spec, mut report }: Parsed<Skeleton>,
        files: &mut Files,
    ) -> Result<Model, Error> {
        let parts = compile(&spec, files, &mut report);
        let sources = report.sources().to_vec();
        Ok(Model::new(parts, sources, report.finish()?))
    }
}
