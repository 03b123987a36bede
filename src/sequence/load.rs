//! From a file or a text to a sequence.

use std::path::Path;
use std::sync::Arc;

use super::{RecordedMotion, Sequence, compile};
use crate::diagnostic::{Error, Source};
use crate::files::Files;
use crate::model::Model;
use crate::spec::Document;
use crate::spec::recording::is_recording;

impl Sequence {
    /// Reads a sequence file or a recorded motion (`.mot`, `.sto`, `.csv`), and compiles it for `model`,
    /// whichever skeleton the file names.
    pub fn load(path: impl AsRef<Path>, model: &Model) -> Result<Sequence, Error> {
        Sequence::load_from(path, model, &mut Files::on_disk())
    }

    /// As [`Sequence::load`], but the file comes from `files`, which may be in memory.
    pub fn load_from(path: impl AsRef<Path>, model: &Model, files: &mut Files) -> Result<Sequence, Error> {
        let path = path.as_ref();
        if is_recording(path) {
            return Ok(RecordedMotion::read(path, model, files)?.to_sequence(model));
        }
        Sequence::from_source(files.read_utf8(path)?, model)
    }

    /// Compiles a sequence for `model` from its TOML text.
    pub fn from_toml(text: &str, model: &Model) -> Result<Sequence, Error> {
        Sequence::from_source(Source::new("the sequence", text), model)
    }

    pub(crate) fn from_source(source: Arc<Source>, model: &Model) -> Result<Sequence, Error> {
        compile(Document::parse(source)?.into_sequence()?, model)
    }
}
