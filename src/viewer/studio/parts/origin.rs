//! Where a project comes from: its files, and the texts that have no file yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::diagnostic::Error;
use crate::files::Files;
use crate::files::output::{Existing, check_output, write_file};
use crate::loads::{LoadOptions, Request};
use crate::project::{DEMO, Project};
use crate::sequence::ClipOptions;
use crate::viewer::studio::rewrite::Rewrite;

const NEW_RIG: &str = "format = 1\n\n[[bone]]\nname = \"trunk\"\nstart = [0, 0.9, 0]\nend = [0, 1.4, 0]\n";

#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// As given on the command line.
    pub paths: Vec<PathBuf>,
    pub in_place: bool,
    pub clips: ClipOptions,
    /// The flags for loads. Its weights are only the first ones: from then on, the studio keeps them.
    pub request: Request,
    /// Every file that the last load read or looked for.
    pub watched: BTreeSet<PathBuf>,
    /// The TOML files that are only in memory, such as the demo's.
    pub drafts: BTreeMap<PathBuf, Draft>,
    /// In a browser, all the files that are not TOML.
    pub attachments: Option<Files>,
}

#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub(crate) struct Draft {
    pub text: String,
    /// Whether it holds any of the user's work.
    pub is_edited: bool,
}

impl Origin {
    /// `files` has just loaded `paths`.
    pub fn new(paths: Vec<PathBuf>, in_place: bool, files: &Files) -> Origin {
        Origin { paths, in_place, watched: files.paths_read().map(Path::to_owned).collect(), ..Origin::default() }
    }

    pub fn demo() -> Origin {
        let mut origin = Origin::default();
        for (name, text) in DEMO {
            origin.add_draft(name, text.replace("../skeletons/", ""), false);
        }
        origin
    }

    /// With one bone, to build on.
    pub fn new_rig() -> Origin {
        let mut origin = Origin::default();
        origin.add_draft("untitled.toml", NEW_RIG.to_owned(), false);
        origin
    }

    /// Under `name`, or with a number after it if that is taken.
    pub fn add_draft(&mut self, name: &str, text: String, is_edited: bool) {
        let numbered = (2..).map(|number: u32| name.replace('.', &format!("_{number}.")));
        let mut names = [name.to_owned()].into_iter().chain(numbered).map(PathBuf::from);
        let path = names
            .find(|path| !self.is_draft(path) && !self.paths.contains(path) && !self.watched.contains(path))
            .unwrap_or_default();
        self.paths.push(path.clone());
        self.drafts.insert(path, Draft { text, is_edited });
    }

    pub fn is_draft(&self, path: &Path) -> bool {
        self.drafts.contains_key(path)
    }

    /// Those that the last load did not read.
    pub fn drop_unused_drafts(&mut self) {
        self.drafts.retain(|path, _| self.watched.contains(path));
    }

    /// Where new files are offered a name.
    pub fn folder(&self) -> &Path {
        self.paths.iter().rfind(|path| !self.is_draft(path)).and_then(|path| path.parent()).unwrap_or(Path::new(""))
    }

    /// The disk, with the drafts and the outcome of these rewrites over it.
    pub fn files(&self, rewrites: &[Rewrite]) -> Files {
        let mut files = self.attachments.clone().unwrap_or_else(Files::on_disk);
        self.drafts.iter().for_each(|(path, draft)| files.insert(path, &draft.text));
        rewrites.iter().for_each(|rewrite| files.insert(&rewrite.path, &rewrite.after));
        files
    }

    pub fn load(&mut self) -> Result<(Project, LoadOptions), Error> {
        self.load_rewritten(&[])
    }

    /// As it would be after these rewrites.
    pub fn load_rewritten(&mut self, rewrites: &[Rewrite]) -> Result<(Project, LoadOptions), Error> {
        let mut files = self.files(rewrites);
        let request = Request { weights: Vec::new(), ..self.request.clone() };
        let outcome = Project::load_with(&self.paths, &self.clips, &mut files).and_then(|mut project| {
            request.read_for_showing(&mut project, &mut files).map(|options| (project, options))
        });
        // A broken sequence no longer names its skeleton, which must stay watched all the same.
        if outcome.is_ok() {
            self.watched.clear();
        }
        self.watched.extend(files.paths_read().map(Path::to_owned));
        let (mut project, options) = outcome?;
        project.set_in_place(self.in_place);
        Ok((project, options))
    }

    /// If any of the files has changed elsewhere, none is touched.
    pub fn write(&mut self, rewrites: &[Rewrite]) -> Result<(), Error> {
        let texts: Vec<String> =
            rewrites.iter().map(|rewrite| self.text_to_write(rewrite)).collect::<Result<_, _>>()?;
        for (Rewrite { path, .. }, text) in rewrites.iter().zip(texts) {
            match self.drafts.get_mut(path) {
                Some(draft) => *draft = Draft { text, is_edited: true },
                None => write_file(path, Existing::Replace, |out| out.write_all(text.as_bytes()))?,
            }
        }
        Ok(())
    }

    /// With the byte-order mark that the file has.
    fn text_to_write(&self, Rewrite { path, before, after }: &Rewrite) -> Result<String, Error> {
        let now = match self.drafts.get(path) {
            Some(draft) => draft.text.clone(),
            None => check_output(path).map(|_| std::fs::read_to_string(path).unwrap_or_default())?,
        };
        let text = now.strip_prefix('\u{feff}').unwrap_or(&now);
        if text != before {
            let message = format!("{} has been changed elsewhere, and was left as it is", path.display());
            return Err(Error::new(message, "make this edit in your editor, or again once the file has reloaded"));
        }
        Ok([&now[..now.len() - text.len()], after].concat())
    }
}
