//! From a file or a text to a sequence.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::clips::{ClipOptions, is_for_another_human, is_human};
use super::{RecordedMotion, Sequence, compile};
use crate::character::is_character;
use crate::diagnostic::{Error, ErrorKind, Source};
use crate::files::Files;
use crate::model::Model;
use crate::spec::recording::is_recording;
use crate::spec::{self, Document, HUMANOID, Parsed};

impl Sequence {
    /// Reads a sequence file, a recorded motion (`.mot`, `.sto`, `.csv`) or the first clip of a glTF or a BVH file, and
    /// compiles it for `model`. A motion for another human is retargeted.
    pub fn load(path: impl AsRef<Path>, model: &Model) -> Result<Sequence, Error> {
        Sequence::load_from(path, model, &mut Files::on_disk())
    }

    /// As [`Sequence::load`], but the file comes from `files`, which may be in memory.
    pub fn load_from(path: impl AsRef<Path>, model: &Model, files: &mut Files) -> Result<Sequence, Error> {
        Sequence::load_with(path, model, &ClipOptions::new(), files)
    }

    /// As [`Sequence::load_from`], with a choice of the clip and of its matching.
    pub fn load_with(
        path: impl AsRef<Path>,
        model: &Model,
        options: &ClipOptions,
        files: &mut Files,
    ) -> Result<Sequence, Error> {
        Loader::new(files).load(path.as_ref(), model, options)
    }

    /// Compiles a sequence for `model` from its TOML text. Any files that it includes are read from the current folder.
    pub fn from_toml(text: &str, model: &Model) -> Result<Sequence, Error> {
        Sequence::from_source(Source::new("the sequence", text), model, &mut Files::on_disk())
    }

    pub(crate) fn from_source(source: Arc<Source>, model: &Model, files: &mut Files) -> Result<Sequence, Error> {
        compile(Document::parse(source)?.into_sequence()?, model, &mut Loader::new(files))
    }
}

/// Loads sequences, and those that they include.
pub(crate) struct Loader<'a> {
    pub files: &'a mut Files,
    /// The files whose includes are being loaded, outermost first.
    pub(super) including: Vec<PathBuf>,
    /// How many have been included so far.
    pub(super) include_count: usize,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a mut Files) -> Self {
        Loader { files, including: Vec::new(), include_count: 0 }
    }

    pub(super) fn load(&mut self, path: &Path, model: &Model, options: &ClipOptions) -> Result<Sequence, Error> {
        if is_recording(path) || is_character(path) {
            return Ok(RecordedMotion::read_with(path, model, options, self.files)?.to_sequence(model));
        }
        let parsed = Document::parse(self.files.read_utf8(path)?)?.into_sequence()?;
        self.compile(parsed, model, options)
    }

    pub fn compile(
        &mut self,
        parsed: Parsed<spec::sequence::Sequence>,
        model: &Model,
        options: &ClipOptions,
    ) -> Result<Sequence, Error> {
        #[cfg(feature = "viewer")]
        let file = Some(parsed.report.source().clone());
        let sequence = self.compile_or_retarget(parsed, model, options);
        #[cfg(feature = "viewer")]
        let sequence = sequence.map(|sequence| Sequence { file, ..sequence });
        sequence
    }

    /// On `model` itself if it can be, and otherwise on the human that it was written for.
    fn compile_or_retarget(
        &mut self,
        parsed: Parsed<spec::sequence::Sequence>,
        model: &Model,
        options: &ClipOptions,
    ) -> Result<Sequence, Error> {
        let source = parsed.report.source().clone();
        let named = parsed.spec.skeleton.as_ref().map(|name| self.files.beside(&source, name));
        let is_its_own =
            named.as_ref().is_some_and(|path| self.files.is_same_file(path, Path::new(&model.source().name)));
        if is_its_own || (options.map.is_none() && !is_human(model)) {
            return compile(parsed, model, self);
        }
        // The skeleton beside it wins, so one that it names and that cannot be read is no fault.
        let own =
            named.filter(|path| self.files.contains(path)).and_then(|path| Model::load_from(path, self.files).ok());
        if let Some(own) = own {
            return match is_for_another_human(&own, model) || (options.map.is_some() && parsed.spec.includes.is_empty())
            {
                true => self.retarget(parsed, &own, model, options).map(|motion| motion.to_sequence(model)),
                false => compile(parsed, model, self),
            };
        }
        compile(parsed, model, self).or_else(|error| {
            let humanoid = Model::from_source(Source::new("humanoid.toml", HUMANOID), self.files)?;
            if error.kind() != ErrorKind::UnknownName || !is_for_another_human(&humanoid, model) {
                return Err(error);
            }
            let motion = self.retarget(Document::parse(source)?.into_sequence()?, &humanoid, model, options);
            motion.map(|motion| motion.to_sequence(model)).map_err(|_| error)
        })
    }

    fn retarget(
        &mut self,
        parsed: Parsed<spec::sequence::Sequence>,
        own: &Model,
        model: &Model,
        options: &ClipOptions,
    ) -> Result<RecordedMotion, Error> {
        let (source, map) = (parsed.report.source().clone(), options.read_map(self.files)?);
        compile(parsed, own, self)?.retargeted(&source, own, model, map.as_ref())
    }
}
