//! From files to a model and its sequences.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compile::compile;
use crate::diagnostic::{Diagnostic, Error, Report, Source, Span, is_same_file};
use crate::import::{import, is_model};
use crate::model::Model;
use crate::sequence::{self, Sequence};
use crate::spec::recording::{Recording, is_recording};
use crate::spec::{self, Document, Parsed};

/// The built-in demo: its skeleton, then its sequences.
const DEMO: [(&str, &str); 7] = [
    ("humanoid.toml", include_str!("../skeletons/humanoid.toml")),
    ("walk.toml", include_str!("../sequences/walk.toml")),
    ("wave.toml", include_str!("../sequences/wave.toml")),
    ("reach.toml", include_str!("../sequences/reach.toml")),
    ("squat.toml", include_str!("../sequences/squat.toml")),
    ("kick.toml", include_str!("../sequences/kick.toml")),
    ("flex.toml", include_str!("../sequences/flex.toml")),
];

impl Model {
    /// Reads and compiles a skeleton file, an OpenSim model (`.osim`) or a MuJoCo model (`.xml`).
    pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
        Rig::read(path.as_ref())?.compile(path.as_ref(), &mut Vec::new())
    }

    /// Compiles a skeleton from its TOML text. Any meshes that it names are read from the current folder.
    pub fn from_toml(text: &str) -> Result<Model, Error> {
        Model::from_source(Source::new("the skeleton", text))
    }

    pub(crate) fn from_source(source: Arc<Source>) -> Result<Model, Error> {
        compile(Document::parse(source)?.into_skeleton()?, &mut Vec::new())
    }
}

impl Sequence {
    /// Reads a sequence file or a recorded motion (`.mot`, `.sto`, `.csv`), and compiles it for `model`,
    /// whichever skeleton the file names.
    pub fn load(path: impl AsRef<Path>, model: &Model) -> Result<Sequence, Error> {
        match path.as_ref() {
            path if is_recording(path) => Clip::recorded(path)?.compile(model),
            path => Sequence::from_source(Source::read(path)?, model),
        }
    }

    /// Compiles a sequence for `model` from its TOML text.
    pub fn from_toml(text: &str, model: &Model) -> Result<Sequence, Error> {
        Sequence::from_source(Source::new("the sequence", text), model)
    }

    fn from_source(source: Arc<Source>, model: &Model) -> Result<Sequence, Error> {
        sequence::compile(Document::parse(source)?.into_sequence()?, model)
    }
}

/// One skeleton, and the sequences that play on it.
#[derive(Clone, Debug)]
pub(crate) struct Project {
    pub model: Model,
    pub sequences: Vec<Sequence>,
    /// `None` for the built-in demo.
    pub skeleton_path: Option<PathBuf>,
}

/// A project's files, parsed but not yet compiled.
struct Draft {
    path: PathBuf,
    rig: Rig,
    clips: Vec<Clip>,
}

enum Rig {
    Written(Box<Parsed<spec::skeleton::Skeleton>>),
    /// Another program's model, which is read when it is compiled.
    Foreign,
}

enum Clip {
    Written(Box<Parsed<spec::sequence::Sequence>>),
    Recorded(Recording),
}

enum Input {
    Rig(Rig),
    Clip(Clip),
}

impl Rig {
    fn read(path: &Path) -> Result<Rig, Error> {
        if is_model(path) {
            return Ok(Rig::Foreign);
        }
        Ok(Rig::Written(Document::parse(Source::read(path)?)?.into_skeleton()?.into()))
    }

    fn compile(self, path: &Path, touched: &mut Vec<PathBuf>) -> Result<Model, Error> {
        match self {
            Rig::Written(parsed) => compile(*parsed, touched),
            Rig::Foreign => Ok(import(path, path, None, touched)?.model),
        }
    }
}

impl Clip {
    fn recorded(path: &Path) -> Result<Clip, Error> {
        Ok(Clip::Recorded(Recording::parse(Source::read_any_text(path)?)?))
    }

    fn compile(self, model: &Model) -> Result<Sequence, Error> {
        match self {
            Clip::Written(parsed) => sequence::compile(*parsed, model),
            Clip::Recorded(recording) => Sequence::from_recording(&recording, model),
        }
    }
}

impl Input {
    fn read(path: &Path) -> Result<Input, Error> {
        Ok(match () {
            _ if is_model(path) => Input::Rig(Rig::Foreign),
            _ if is_recording(path) => Input::Clip(Clip::recorded(path)?),
            _ => match Document::parse(Source::read(path)?)? {
                Document::Skeleton(parsed) => Input::Rig(Rig::Written(parsed.into())),
                Document::Sequence(parsed) => Input::Clip(Clip::Written(parsed.into())),
            },
        })
    }
}

impl Project {
    pub fn demo() -> Result<Project, Error> {
        let [skeleton, sequences @ ..] = DEMO.map(|(name, text)| Source::new(name, text));
        let model = Model::from_source(skeleton)?;
        let sequences =
            sequences.into_iter().map(|source| Sequence::from_source(source, &model)).collect::<Result<_, _>>()?;
        Ok(Project { model, sequences, skeleton_path: None })
    }

    /// Loads a skeleton and any sequences, in any order. `touched` gains every path that was read or
    /// tried, whether or not the load succeeds.
    pub fn load(files: &[PathBuf], touched: &mut Vec<PathBuf>) -> Result<Project, Error> {
        let mut drafts = drafts(files, touched)?.into_iter();
        match (drafts.next(), drafts.next()) {
            (Some(only), None) => only.compile(touched),
            (Some(first), Some(second)) => Err(Error::new(
                format!("there are two skeletons here: {} and {}", first.path.display(), second.path.display()),
                "give one skeleton, with the sequences that play on it",
            )),
            (None, _) => Err(Error::new("there is no skeleton here", "name a skeleton file")),
        }
    }

    /// As [`Project::load`], but the files may belong to several skeletons.
    pub fn load_all(files: &[PathBuf]) -> Result<Vec<Project>, Error> {
        all_or_errors(drafts(files, &mut Vec::new())?.into_iter().map(|draft| draft.compile(&mut Vec::new())))
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.model.warnings().iter().chain(self.sequences.iter().flat_map(Sequence::warnings)).cloned().collect()
    }

    pub fn set_in_place(&mut self, in_place: bool) {
        self.sequences.iter_mut().for_each(|sequence| sequence.set_in_place(in_place));
    }
}

impl Draft {
    fn compile(self, touched: &mut Vec<PathBuf>) -> Result<Project, Error> {
        let model = self.rig.compile(&self.path, touched)?;
        let sequences = all_or_errors(self.clips.into_iter().map(|clip| clip.compile(&model)))?;
        Ok(Project { model, sequences, skeleton_path: Some(self.path) })
    }
}

fn all_or_errors<T>(results: impl Iterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    let mut errors = Vec::new();
    let all = results.filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect();
    Error::gather(errors).map(|()| all)
}

fn drafts(files: &[PathBuf], touched: &mut Vec<PathBuf>) -> Result<Vec<Draft>, Error> {
    touched.extend_from_slice(files);
    let documents = all_or_errors(files.iter().map(|path| Input::read(path)))?;
    let (mut drafts, mut sequences): (Vec<Draft>, Vec<_>) = (Vec::new(), Vec::new());
    for (path, document) in files.iter().zip(documents) {
        match document {
            Input::Rig(_) if drafts.iter().any(|draft| is_same_file(&draft.path, path)) => {}
            Input::Rig(rig) => drafts.push(Draft { path: path.clone(), rig, clips: Vec::new() }),
            Input::Clip(clip) => sequences.push(clip),
        }
    }
    // A lone skeleton on the command line wins over those that the sequences name.
    let has_lone_skeleton = drafts.len() == 1;
    let placed = sequences.into_iter().map(|sequence| {
        let index = if has_lone_skeleton { 0 } else { named_skeleton(&sequence, &mut drafts, touched)? };
        drafts[index].clips.push(sequence);
        Ok(())
    });
    all_or_errors(placed)?;
    Ok(drafts)
}

/// The index of the draft for the skeleton that a sequence names, which is read if it is new.
fn named_skeleton(clip: &Clip, drafts: &mut Vec<Draft>, touched: &mut Vec<PathBuf>) -> Result<usize, Error> {
    let sequence = match clip {
        Clip::Written(sequence) => sequence,
        Clip::Recorded(recording) => {
            let message = format!("{} does not say which skeleton it plays on", recording.source.name);
            return Err(Error::new(message, "give one skeleton or model beside it on the command line"));
        }
    };
    let fail = |span: Span, message: &str, help: &str| {
        let mut report = Report::new(sequence.report.source().clone());
        report.error(span, message, help);
        report.into_error()
    };
    let Some(name) = &sequence.spec.skeleton else {
        let help = "give one skeleton file beside it on the command line, or add `skeleton = \"PATH\"` at its top";
        return Err(fail(Span::default(), "this sequence does not say which skeleton it plays on", help));
    };
    let path = sequence.report.source().beside(name);
    if let Some(index) = drafts.iter().position(|draft| is_same_file(&draft.path, &path)) {
        return Ok(index);
    }
    touched.push(path.clone());
    if let Err(cause) = std::fs::File::open(&path) {
        let message = format!("cannot read {}: {cause}", path.display());
        return Err(fail(name.span, &message, "give the skeleton's path relative to this file"));
    }
    drafts.push(Draft { rig: Rig::read(&path)?, path, clips: Vec::new() });
    Ok(drafts.len() - 1)
}
