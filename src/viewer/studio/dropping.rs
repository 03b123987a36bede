//! Opens files that are dropped on the window.

use std::path::{Path, PathBuf};

use super::parts::Effort;
use super::{Origin, Recording, Studio};
use crate::diagnostic::Error;
use crate::files::extension;

impl Studio {
    /// A motion plays on the figure that is open, and a character takes over the BVH file that is playing. Anything else
    /// opens by itself. Returns whether they opened; if not, all stays as it was.
    pub fn open_dropped(&mut self, dropped: &[PathBuf]) -> bool {
        if !matches!(self.recording, Recording::Off) || self.key_poses.is_unsaved {
            self.tell(Err(Error::new(
                "there is a take or a stored pose that is not saved",
                "save or discard it, and drop the file again",
            )));
            return false;
        }
        let mut first_error = None;
        for paths in self.ways_to_open(dropped) {
            let mut origin = Origin { paths, in_place: self.origin.in_place, ..Origin::default() };
            match origin.load() {
                Ok((project, options)) => {
                    let mut opened = Studio::new(project, origin);
                    (opened.revision, opened.sequence_revision) = (self.revision + 1, self.sequence_revision + 1);
                    opened.effort = Effort::new(options, self.effort.loads().is_some());
                    opened.tell(Ok(format!("Opened {}", dropped[0].display())));
                    *self = opened;
                    return true;
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        first_error.into_iter().for_each(|error| self.tell(Err(error)));
        false
    }

    /// The lists of files to try, in turn.
    fn ways_to_open(&self, dropped: &[PathBuf]) -> Vec<Vec<PathBuf>> {
        let is_capture = |path: &Path| extension(path) == "bvh";
        let figure = Vec::from_iter(self.project.skeleton_path.clone().filter(|path| !is_capture(path)));
        let captures: Vec<PathBuf> = self.origin.paths.iter().filter(|path| is_capture(path)).cloned().collect();
        let (on_the_figure, alone) = ([&figure, dropped].concat(), dropped.to_vec());
        match dropped.iter().any(|path| matches!(extension(path).as_str(), "glb" | "gltf")) {
            true => vec![[dropped, &captures].concat(), alone, on_the_figure],
            false => vec![on_the_figure, alone],
        }
    }
}
