//! Opens other files in the window that is there.

use std::path::{Path, PathBuf};

use super::parts::{Effort, Purpose};
use super::{Origin, Recording, Studio};
use crate::diagnostic::Error;
use crate::files::{IS_IN_BROWSER, extension};
use crate::loads::LoadOptions;
use crate::project::Project;

/// Counts the projects that a window has opened, so that it can tell when to frame anew.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Opened(u64);

impl Studio {
    /// What would be lost if the studio closed now, with the way to save it. In a browser, the page keeps the drafts.
    pub fn unsaved_work(&self) -> Option<[String; 2]> {
        let draft = self.origin.drafts.iter().find(|(_, draft)| draft.is_edited && !IS_IN_BROWSER);
        let (what, remedy) = match draft {
            _ if !matches!(self.recording, Recording::Off) => {
                ("there is a take".to_owned(), "save or discard it first")
            }
            _ if self.key_poses.is_unsaved => ("the poses are not saved".to_owned(), "Ctrl+Shift+K saves them"),
            Some((path, _)) => (format!("{} is not saved", path.display()), "Ctrl+Shift+S saves it"),
            None if self.is_working_on(Purpose::Saving) => ("a file is still being written".to_owned(), "wait for it"),
            None => return None,
        };
        Some([what, remedy.to_owned()])
    }

    /// A motion plays on the figure that is open, and a character takes over the BVH file that is playing. Anything else
    /// opens by itself. If they cannot be read, all stays as it was.
    pub fn open(&mut self, paths: &[PathBuf]) {
        let figure = self.project.skeleton_path.as_ref();
        let mut drafts = self.origin.drafts.clone();
        drafts.retain(|path, _| Some(path) == figure);
        self.open_among(paths, Origin { drafts, ..Origin::default() });
    }

    /// As [`Studio::open`], with the drafts and the attachments of `at_hand`.
    pub fn open_among(&mut self, paths: &[PathBuf], at_hand: Origin) {
        let origin = |paths: Vec<PathBuf>| Origin { paths, in_place: self.origin.in_place, ..at_hand.clone() };
        self.open_first_of(self.ways_to_open(paths).into_iter().map(origin).collect(), |_| {});
    }

    /// The lists of files to try, in turn.
    fn ways_to_open(&self, given: &[PathBuf]) -> Vec<Vec<PathBuf>> {
        let is_capture = |path: &Path| extension(path) == "bvh";
        let figure = Vec::from_iter(self.project.skeleton_path.clone().filter(|path| !is_capture(path)));
        let captures: Vec<PathBuf> = self.origin.paths.iter().filter(|path| is_capture(path)).cloned().collect();
        let (on_the_figure, alone) = ([&figure, given].concat(), given.to_vec());
        match given.iter().map(|path| extension(path)).collect::<Vec<_>>() {
            kinds if kinds.iter().any(|kind| kind == "glb" || kind == "gltf") => {
                vec![[given, &captures].concat(), alone, on_the_figure]
            }
            // A sequence that names its skeleton plays on that one, so that both can be edited.
            kinds if kinds.iter().all(|kind| kind == "toml") => vec![alone, on_the_figure],
            _ => vec![on_the_figure, alone],
        }
    }

    /// The first that loads. `then` runs once it is open.
    pub fn open_first_of(&mut self, origins: Vec<Origin>, then: impl FnOnce(&mut Studio) + Send + 'static) {
        let name = origins
            .first()
            .and_then(|origin| origin.paths.last()?.file_name())
            .unwrap_or_default()
            .display()
            .to_string();
        self.start_job(
            (Purpose::Opening, format!("Opening {name}")),
            move |_| {
                let mut errors = Vec::new();
                for mut origin in origins {
                    match origin.load() {
                        Ok((project, options)) => {
                            origin.drop_unused_drafts();
                            return Ok((origin, project, options));
                        }
                        Err(error) => errors.push(error),
                    }
                }
                Err(errors
                    .into_iter()
                    .next()
                    .unwrap_or_else(|| Error::new("there is nothing to open", "choose a file")))
            },
            move |studio, (origin, project, options)| {
                studio.start_over(origin, project, options);
                studio.tell(Ok(format!("Opened {name}")));
                then(studio);
            },
        );
    }

    fn start_over(&mut self, origin: Origin, project: Project, options: LoadOptions) {
        let mut old = std::mem::replace(self, Studio::new(project, origin));
        // What was made for the old project must not pass for the new one's.
        self.showing = Default::default();
        self.jobs = old.jobs.drain(..).filter(|job| job.purpose == Purpose::Saving).collect();
        self.opened = Opened(old.opened.0 + 1);
        (self.revision, self.sequence_revision) = (old.revision + 1, old.sequence_revision + 1);
        self.shape_revision = old.shape_revision + 1;
        self.effort = Effort::new(options, old.effort.loads().is_some());
        self.presentation.background = old.presentation.background;
    }
}
