//! Saves a skeleton or a sequence under a new name, and exports the project.

use std::path::{Path, PathBuf};

use super::Studio;
use super::rewrite::paths;
use crate::diagnostic::Error;
use crate::export::{Export, ExportFormat};
use crate::files::Files;
use crate::files::output::{Existing, write_file};
use crate::model::Import;
use crate::project::Project;

impl Studio {
    pub(super) fn skeleton_on_disk(&self) -> Option<&Path> {
        self.project.skeleton_path.as_deref().filter(|path| !self.origin.is_draft(path))
    }

    /// From then on, edits go to the new file. Another program's model is converted.
    pub fn save_skeleton_as(&mut self, path: &Path) -> Result<(), Error> {
        let old = PathBuf::from(&self.model().source().name);
        let text = match self.has_skeleton_file() {
            true => paths::moved(self.model().source(), path, None)?,
            false => Import::read(&old, None, &mut Files::on_disk())?.to_toml(path),
        };
        self.name_skeleton();
        self.save_as(&old, path, &text)
    }

    /// The one that is playing.
    pub fn save_sequence_as(&mut self, path: &Path) -> Result<(), Error> {
        let no_file = || Error::new("no sequence file is playing", "`sinew fit` makes one from a recording");
        let source = self.playhead.sequence().and_then(|sequence| sequence.file.clone()).ok_or_else(no_file)?;
        let unsaved = || Error::new("the skeleton has no file for this sequence to name", "save the skeleton first");
        let text = paths::moved(&source, path, Some(self.skeleton_on_disk().ok_or_else(unsaved)?))?;
        self.save_as(Path::new(&source.name), path, &text)
    }

    pub fn refuse_if_open(&self, path: &Path) -> Result<(), Error> {
        let files = Files::on_disk();
        if self.origin.watched.iter().any(|open| !self.origin.is_draft(open) && files.is_same_file(open, path)) {
            return Err(Error::new(
                format!("{} is open, and has every edit already", path.display()),
                "choose another name",
            ));
        }
        Ok(())
    }

    /// The user has agreed to replace a file of that name.
    fn save_as(&mut self, old: &Path, path: &Path, text: &str) -> Result<(), Error> {
        self.refuse_if_open(path)?;
        write_file(path, Existing::Replace, |out| out.write_all(text.as_bytes()))?;
        self.origin.paths.iter_mut().filter(|own| *own == old).for_each(|own| *own = path.to_owned());
        self.origin.drafts.remove(old);
        self.editing.undo_stack.follow(old, path);
        self.reload();
        Ok(())
    }

    /// Every sequence as a clip of one .glb, under the next free name in the current folder.
    pub fn export(&mut self) {
        let Project { model, sequences, .. } = self.project.clone();
        let stem = Path::new(&model.source().name).file_stem().unwrap_or_default().to_string_lossy();
        let path = self.unused_path(&stem, "glb");
        let effort = self.effort.is_shown.then(|| self.effort.options().clone());
        let show = self.showing.for_export(&model);
        let warning = Export::new(&model, &sequences).show(show).gltf_warning();
        self.start_saving_with_warning(&path.clone(), warning, move |progress| {
            let (tell, mut bytes) = (|done, count| drop(progress(done, count)), Vec::new());
            let export = Export::new(&model, &sequences).show(show).on_progress(&tell);
            effort
                .as_ref()
                .map_or(export, |options| export.activations(options))
                .write(ExportFormat::Glb, &mut bytes)?;
            progress(1, 1)?;
            write_file(&path, Existing::Keep, |out| out.write_all(&bytes))
        });
    }
}
