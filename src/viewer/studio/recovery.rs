//! Keeps a copy of all unsaved work on the disk, and offers it at the next start if the program did not end as it should.
//!
//! Each running studio holds a lock on a file beside its copy. A copy whose lock is free was left by a crash.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use web_time::Instant;

use super::parts::Draft;
use super::{Origin, Studio};
use crate::diagnostic::Error;
use crate::files::output::{Existing, write_file};
use crate::what_if::Change;

/// Between two copies. A long take waits a tenth of its length more, since it takes a while to write.
const LEAST_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Default, PartialEq, serde::Deserialize, serde::Serialize)]
#[serde(default)]
struct Work {
    paths: Vec<PathBuf>,
    changes: Vec<Change>,
    drafts: BTreeMap<PathBuf, Draft>,
}

/// A copy's file, and the lock that says it is in use.
struct Slot {
    path: PathBuf,
    lock: File,
}

pub struct Recovery {
    folder: PathBuf,
    own: Option<Slot>,
    /// What crashes have left, and nobody has answered for.
    left: Vec<(Slot, Work)>,
    /// What the last copy held: all but a take, and that take's seconds.
    copied: Option<(Work, Option<f64>)>,
    copied_at: Option<Instant>,
    writer: Option<JoinHandle<Result<(), Error>>>,
}

impl Slot {
    fn take(path: PathBuf) -> Option<Slot> {
        let lock = File::create(path.with_extension("lock")).ok()?;
        lock.try_lock().ok().map(|()| Slot { path, lock })
    }

    fn remove(self) {
        // What cannot be removed is only offered again.
        let _ = fs::remove_file(&self.path);
        let _ = self.lock.unlock();
        let _ = fs::remove_file(self.path.with_extension("lock"));
    }
}

impl Work {
    /// With the stored poses as a sequence. `None` if nothing is unsaved.
    fn of(studio: &Studio) -> Option<Work> {
        let has_edits = studio.origin.drafts.values().any(|draft| draft.is_edited);
        if !(has_edits
            || studio.key_poses.is_unsaved
            || studio.recording.take().is_some()
            || studio.what_if().is_some())
        {
            return None;
        }
        let mut origin = studio.origin.clone();
        origin
            .paths
            .splice(..0, studio.project.skeleton_path.clone().filter(|path| !studio.origin.paths.contains(path)));
        if studio.key_poses.is_unsaved {
            origin.add_draft("poses.toml", studio.key_poses.to_toml(studio.model(), None, 0.0), true);
        }
        let anywhere =
            |path: &PathBuf| std::path::absolute(path).ok().filter(|_| !origin.is_draft(path)).unwrap_or(path.clone());
        Some(Work {
            paths: origin.paths.iter().map(anywhere).collect(),
            changes: studio.changes().to_vec(),
            drafts: origin.drafts,
        })
    }

    fn origin(self) -> Origin {
        Origin { paths: self.paths, drafts: self.drafts, ..Origin::default() }
    }
}

impl Recovery {
    pub fn new(folder: PathBuf) -> Recovery {
        let files = fs::read_dir(&folder).into_iter().flatten().filter_map(|entry| Some(entry.ok()?.path()));
        let copies = files.filter(|path| path.extension().is_some_and(|ending| ending == "toml"));
        let read = |slot: Slot| toml::from_str(&fs::read_to_string(&slot.path).ok()?).ok().map(|work| (slot, work));
        let left = copies.filter_map(Slot::take).filter_map(read).collect();
        Recovery { folder, own: None, left, copied: None, copied_at: None, writer: None }
    }

    /// What the next copy on offer holds.
    pub fn offer(&self) -> Option<Vec<String>> {
        let (_, work) = self.left.last()?;
        let edited =
            work.drafts.iter().filter(|(_, draft)| draft.is_edited).map(|(path, _)| path.display().to_string());
        let on_disk = work.paths.iter().find(|path| !work.drafts.contains_key(*path));
        let changes = work.changes.iter().map(|change| format!("what if: {}", change.describe()));
        Some(edited.chain(changes).chain(on_disk.map(|path| format!("for {}", path.display()))).collect())
    }

    /// The copy stays on the disk until its work is open, and so is copied anew.
    pub fn restore(&mut self, studio: &mut Studio) {
        let Some((slot, work)) = self.left.pop() else { return };
        let (changes, path) = (work.changes.clone(), slot.path.clone());
        studio.tell(Ok(format!("If it does not open, its text is in {}", path.display())));
        studio.open_first_of(vec![work.origin()], move |studio| {
            slot.remove();
            let is_edited = |name: &str| studio.origin.drafts.get(Path::new(name)).is_some_and(|draft| draft.is_edited);
            let mut files = studio.project.sequences.iter().map(|sequence| sequence.file.as_ref());
            if let Some(index) = files.rposition(|file| file.is_some_and(|file| is_edited(&file.name))) {
                studio.playhead.reopen(&studio.project, (index, 0.0));
            }
            let outcome = studio.set_changes(changes);
            studio.tell(outcome.map(|()| "Your work is back. Ctrl+Shift+S saves it.".to_owned()));
        });
        self.left.clear();
    }

    pub fn discard(&mut self) {
        self.left.pop().into_iter().for_each(|(slot, _)| slot.remove());
    }

    /// They are offered again at the next start.
    pub fn put_off(&mut self) {
        self.left.clear();
    }

    /// Call it often. It writes on a thread of its own, and only what has changed.
    pub fn keep_up(&mut self, studio: &mut Studio) {
        if let Some(Ok(Err(error))) = self.writer.take_if(|writer| writer.is_finished()).map(JoinHandle::join) {
            studio.tell(Err(error));
        }
        let take = studio.recording.take();
        let interval = LEAST_INTERVAL + Duration::from_secs_f64(take.map_or(0.0, |take| 0.1 * take.duration()));
        if self.writer.is_some() || self.copied_at.is_some_and(|at| at.elapsed() < interval) {
            return;
        }
        self.copied_at = Some(Instant::now());
        let now = Work::of(studio).map(|work| (work, take.map(|take| take.duration())));
        if now == self.copied {
            return;
        }
        self.copied.clone_from(&now);
        let Some((mut work, _)) = now else { return self.remove_own() };
        let (path, take) = (self.own_path(), take.cloned());
        self.writer = Some(std::thread::spawn(move || {
            if let Some(take) = take {
                let mut origin = Work { changes: Vec::new(), ..work.clone() }.origin();
                origin.add_draft("take.toml", take.to_toml(None), true);
                (work.paths, work.drafts) = (origin.paths, origin.drafts);
            }
            let text = toml_edit::ser::to_string_pretty(&work).map_err(std::io::Error::other);
            write_file(&path, Existing::Replace, |out| out.write_all(text?.as_bytes()))
        }));
    }

    /// If the folder cannot be made, writing to this path fails and says so.
    fn own_path(&mut self) -> PathBuf {
        let numbered = |number: u32| self.folder.join(format!("unsaved_{number}.toml"));
        if self.own.is_none() && fs::create_dir_all(&self.folder).is_ok() {
            self.own = (1..1000).map(numbered).filter(|path| !path.exists()).find_map(Slot::take);
        }
        self.own.as_ref().map_or_else(|| numbered(0), |slot| slot.path.clone())
    }

    /// Call it when the user has chosen to quit.
    pub fn remove_own(&mut self) {
        self.writer.take().map(JoinHandle::join);
        self.own.take().into_iter().for_each(Slot::remove);
    }
}
