//! Sorts a list of files into skeletons and the sequences that play on them.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::character::{Character, is_character};
use crate::diagnostic::{Diagnostic, Error, Source, Span};
use crate::files::Files;
use crate::import::is_foreign_model;
use crate::model::Model;
use crate::sequence::{ClipOptions, Loader, RecordedMotion, Sequence};
use crate::spec::recording::{Recording, is_recording};
use crate::spec::{self, Document, Parsed};

/// The built-in demo: its skeleton, then its sequences.
pub(crate) const DEMO: [(&str, &str); 7] = [
    ("humanoid.toml", spec::HUMANOID),
    ("walk.toml", include_str!("../sequences/walk.toml")),
    ("wave.toml", include_str!("../sequences/wave.toml")),
    ("reach.toml", include_str!("../sequences/reach.toml")),
    ("squat.toml", include_str!("../sequences/squat.toml")),
    ("kick.toml", include_str!("../sequences/kick.toml")),
    ("flex.toml", include_str!("../sequences/flex.toml")),
];

/// One skeleton, and the sequences that play on it: what the `sinew` command makes of the files that it is given.
///
/// ```
/// // A sequence that names its skeleton can stand alone.
/// let project = sinew::Project::load(&["sequences/walk.toml"], &mut sinew::Files::on_disk())?;
/// assert_eq!(project.sequences[0].name(), "walk");
/// assert!(project.model.bone("pelvis").is_ok());
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Project {
    /// The compiled skeleton.
    pub model: Model,
    /// In the order in which they were given.
    pub sequences: Vec<Sequence>,
    /// The skeleton's file, or `None` for the built-in demo.
    pub skeleton_path: Option<PathBuf>,
}

/// A project's files, parsed but not yet compiled.
struct Uncompiled {
    skeleton_path: PathBuf,
    /// `None` for another program's model, which is read when it is compiled.
    skeleton: Option<Box<Parsed<spec::skeleton::Skeleton>>>,
    sequences: Vec<SequenceFile>,
}

enum SequenceFile {
    Written(Box<Parsed<spec::sequence::Sequence>>),
    Recorded(Recording),
    Clips(Box<Character>),
}

enum AnyFile {
    Skeleton(Uncompiled),
    Sequence(SequenceFile),
    /// A skeleton if no other is given, and otherwise a motion.
    Character(PathBuf, Box<Character>),
}

impl Project {
    /// The humanoid that is built in, with its walk and five other motions.
    pub fn demo() -> Result<Project, Error> {
        let [skeleton, sequences @ ..] = DEMO.map(|(name, text)| Source::new(name, text));
        let model = Model::from_source(skeleton, &mut Files::in_memory())?;
        // Those with goals take most of the time before the first window.
        let load = |source| Sequence::from_source(source, &model, &mut Files::in_memory());
        let sequences = all_or_errors(sequences.into_par_iter().map(load).collect::<Vec<_>>().into_iter())?;
        Ok(Project { model, sequences, skeleton_path: None })
    }

    /// Loads one skeleton and any sequences, in any order.
    pub fn load(paths: &[impl AsRef<Path>], files: &mut Files) -> Result<Project, Error> {
        Project::load_with(paths, &ClipOptions::new(), files)
    }

    /// As [`Project::load`], with a choice of the clip and of its matching.
    pub fn load_with(paths: &[impl AsRef<Path>], options: &ClipOptions, files: &mut Files) -> Result<Project, Error> {
        let mut projects = sort_files(paths, options, files)?.into_iter();
        match (projects.next(), projects.next()) {
            (Some(only), None) => only.compile(options, files),
            (Some(first), Some(second)) => {
                let [first, second] = [&first, &second].map(|project| project.skeleton_path.display());
                let message = format!("there are two skeletons here: {first} and {second}");
                Err(Error::new(message, "give one skeleton, with the sequences that play on it"))
            }
            (None, _) => Err(Error::new("there is no skeleton here", "name a skeleton file")),
        }
    }

    /// As [`Project::load`], but the files may belong to several skeletons.
    pub fn load_all(paths: &[impl AsRef<Path>], files: &mut Files) -> Result<Vec<Project>, Error> {
        Project::load_all_with(paths, &ClipOptions::new(), files)
    }

    pub(crate) fn load_all_with(
        paths: &[impl AsRef<Path>],
        options: &ClipOptions,
        files: &mut Files,
    ) -> Result<Vec<Project>, Error> {
        all_or_errors(sort_files(paths, options, files)?.into_iter().map(|project| project.compile(options, files)))
    }

    /// Those of the model, and then those of each sequence.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.model.warnings().iter().chain(self.sequences.iter().flat_map(Sequence::warnings)).cloned().collect()
    }

    /// Calls [`Sequence::set_in_place`] on each sequence.
    pub fn set_in_place(&mut self, in_place: bool) {
        self.sequences.iter_mut().for_each(|sequence| sequence.set_in_place(in_place));
    }
}

impl Uncompiled {
    fn new(path: &Path, skeleton: Option<Parsed<spec::skeleton::Skeleton>>) -> Uncompiled {
        Uncompiled { skeleton_path: path.to_owned(), skeleton: skeleton.map(Box::new), sequences: Vec::new() }
    }

    /// Fails if `options` ask for a clip that no file has, or if a file that was given as a motion has none.
    fn check_clips(&self, options: &ClipOptions) -> Result<(), Error> {
        let characters = self
            .sequences
            .iter()
            .filter_map(|file| if let SequenceFile::Clips(own) = file { Some(&**own) } else { None });
        let characters: Vec<&Character> = characters.collect();
        if let Some(empty) = characters.iter().find(|own| own.clips.is_empty()) {
            return Err(options.missing(&[empty]));
        }
        let is_found = options.clip.is_none() || characters.iter().any(|own| !options.choose(own).is_empty());
        if is_found { Ok(()) } else { Err(options.missing(&characters)) }
    }

    fn compile(self, options: &ClipOptions, files: &mut Files) -> Result<Project, Error> {
        self.check_clips(options)?;
        let map = options.read_map(files)?;
        let model = match self.skeleton {
            Some(parsed) => Model::from_parsed(*parsed, files)?,
            None => Model::load_from(&self.skeleton_path, files)?,
        };
        let mut project = Project { model, sequences: Vec::new(), skeleton_path: Some(self.skeleton_path) };
        // Each with the number of sequences before it.
        let mut tables_of_activations = Vec::new();
        all_or_errors(self.sequences.into_iter().map(|file| {
            match file {
                SequenceFile::Written(parsed) => {
                    project.sequences.push(Loader::new(files).compile(*parsed, &project.model, options)?)
                }
                SequenceFile::Clips(character) => {
                    for clip in options.choose(&character) {
                        let motion = RecordedMotion::of_clip(&character, clip, &project.model, map.as_ref())?;
                        project.sequences.push(motion.to_sequence(&project.model));
                    }
                }
                SequenceFile::Recorded(recording) => {
                    let motion = RecordedMotion::new(&recording, &project.model)?;
                    drop(recording);
                    match motion.only_activations() {
                        Some(_) => tables_of_activations.push((motion, project.sequences.len())),
                        None => project.sequences.push(motion.to_sequence(&project.model)),
                    }
                }
            }
            Ok(())
        }))?;
        for (table, sequences_before) in tables_of_activations {
            // They belong to the motion before them. With no motion at all, they play on the rest pose.
            match (project.sequences.get_mut(sequences_before.saturating_sub(1)), table.only_activations()) {
                (Some(sequence), Some(activations)) => sequence.set_activations(activations.clone())?,
                _ => project.sequences.push(table.to_sequence(&project.model)),
            }
        }
        Ok(project)
    }
}

impl AnyFile {
    fn read(path: &Path, files: &mut Files) -> Result<AnyFile, Error> {
        if is_foreign_model(path) {
            return Ok(AnyFile::Skeleton(Uncompiled::new(path, None)));
        }
        if is_character(path) {
            return Ok(AnyFile::Character(path.to_owned(), Character::read(path, files)?.into()));
        }
        if is_recording(path) {
            return Ok(AnyFile::Sequence(SequenceFile::Recorded(Recording::read(path, files)?)));
        }
        Ok(match Document::parse(files.read_utf8(path)?)? {
            Document::Skeleton(parsed) => AnyFile::Skeleton(Uncompiled::new(path, Some(*parsed))),
            Document::Sequence(parsed) => AnyFile::Sequence(SequenceFile::Written(parsed)),
        })
    }
}

fn all_or_errors<T>(results: impl Iterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    let mut errors = Vec::new();
    let all = results.filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect();
    Error::gather(errors).map(|()| all)
}

/// Where no other skeleton is given, that is the first character with a skin, or else the first of all.
fn character_as_skeleton(all: &[AnyFile]) -> Option<usize> {
    let characters = all.iter().enumerate().filter_map(|(index, file)| match file {
        AnyFile::Character(_, character) => Some((character.gltf.is_none(), !character.parts.is_empty(), index)),
        _ => None,
    });
    characters.min().map(|(.., index)| index).filter(|_| !all.iter().any(|file| matches!(file, AnyFile::Skeleton(_))))
}

fn sort_files(paths: &[impl AsRef<Path>], options: &ClipOptions, files: &mut Files) -> Result<Vec<Uncompiled>, Error> {
    let mut projects: Vec<Uncompiled> = Vec::new();
    let (mut sequences, mut own_clips) = (Vec::new(), None);
    let all = all_or_errors(paths.iter().map(|path| AnyFile::read(path.as_ref(), files)))?;
    let skeleton = character_as_skeleton(&all);
    for (index, file) in all.into_iter().enumerate() {
        match file {
            AnyFile::Character(path, character) if Some(index) == skeleton => {
                projects.push(Uncompiled::new(&path, None));
                own_clips = Some(character);
            }
            AnyFile::Character(_, character) => sequences.push(SequenceFile::Clips(character)),
            AnyFile::Skeleton(project) if find(&projects, &project.skeleton_path, files).is_some() => {}
            AnyFile::Skeleton(project) => projects.push(project),
            AnyFile::Sequence(sequence) => sequences.push(sequence),
        }
    }
    // A character plays its own clips unless it is given another motion.
    let is_wanted = |own: &Character| match options.clip {
        Some(_) => sequences.is_empty() || !options.choose(own).is_empty(),
        None => sequences.is_empty() && !own.clips.is_empty(),
    };
    let own_clips = own_clips.filter(|own| is_wanted(own));
    sequences.extend(own_clips.map(SequenceFile::Clips));
    // A lone skeleton among the paths wins over those that the sequences name.
    let has_lone_skeleton = projects.len() == 1;
    all_or_errors(sequences.into_iter().map(|sequence| {
        let index = if has_lone_skeleton { 0 } else { named_skeleton(&sequence, &mut projects, files)? };
        projects[index].sequences.push(sequence);
        Ok(())
    }))?;
    Ok(projects)
}

fn find(projects: &[Uncompiled], skeleton_path: &Path, files: &Files) -> Option<usize> {
    projects.iter().position(|project| files.is_same_file(&project.skeleton_path, skeleton_path))
}

fn without_skeleton(motion: &Source) -> Error {
    let message = format!("{} does not say which skeleton it plays on", motion.name);
    Error::new(message, "give one skeleton or model beside it on the command line")
}

/// The index of the project whose skeleton a sequence names, which is read if it is new.
fn named_skeleton(file: &SequenceFile, projects: &mut Vec<Uncompiled>, files: &mut Files) -> Result<usize, Error> {
    let sequence = match file {
        SequenceFile::Written(sequence) => sequence,
        SequenceFile::Recorded(recording) => return Err(without_skeleton(&recording.source)),
        SequenceFile::Clips(character) => return Err(without_skeleton(&character.source)),
    };
    let source = sequence.report.source();
    let Some(name) = &sequence.spec.skeleton else {
        let message = "this sequence does not say which skeleton it plays on";
        let help = "give one skeleton file beside it on the command line, or add `skeleton = \"PATH\"` at its top";
        return Err(Diagnostic::error(message, help).at(source, Span::default()).into());
    };
    let path = files.beside(source, name);
    if let Some(index) = find(projects, &path, files) {
        return Ok(index);
    }
    if let Err(unreadable) = files.read(&path) {
        return Err(unreadable
            .with_help("give the skeleton's path relative to this file")
            .at(source, name.span)
            .into());
    }
    let parsed = if is_foreign_model(&path) || is_character(&path) {
        None
    } else {
        Some(Document::parse(files.read_utf8(&path)?)?.into_skeleton()?)
    };
    projects.push(Uncompiled::new(&path, parsed));
    Ok(projects.len() - 1)
}
