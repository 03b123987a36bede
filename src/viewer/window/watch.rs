//! Notices when any of some files has been saved.
//!
//! It watches their folders, not the files: an editor that saves by renaming leaves a watch on the
//! file behind.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant, SystemTime};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// A save is several events. Waiting for a lull spares the user a flash of the half-written file.
const LULL: Duration = Duration::from_millis(20);
/// A file that is written without pause is still shown this often.
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// Network drives, and folders that were deleted and made again, send no events.
const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// A file's time, size and real path, if it exists. The last changes when a link on the way to it is swapped.
type Stamp = Option<(SystemTime, u64, PathBuf)>;

pub(super) struct Watch {
    /// `None` where the system refused one; polling then does the work.
    watcher: Option<RecommendedWatcher>,
    /// When each event came, and its paths.
    events: Receiver<(Instant, Vec<PathBuf>)>,
    files: Vec<(PathBuf, Stamp)>,
    polled: Instant,
    /// The first and the latest sign of a change that is yet to be reported.
    pending: Option<[Instant; 2]>,
    /// Whether the next events may be only those of a save that is known.
    expects_echo: bool,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len(), path.canonicalize().ok()?))
}

impl Watch {
    pub fn new<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Watch {
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Reading a file is an event too, and must not set off another reload.
            if let Some(event) = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_))) {
                let _ = sender.send((Instant::now(), event.paths));
            }
        });
        let mut watch = Watch {
            watcher: watcher.ok(),
            events,
            files: Vec::new(),
            polled: Instant::now(),
            pending: None,
            expects_echo: false,
        };
        watch.add(files);
        watch
    }

    /// Also watches those of `files` that are new, and what they link to.
    pub fn add<'a>(&mut self, files: impl IntoIterator<Item = &'a PathBuf>) {
        for file in files {
            let Ok(absolute) = std::path::absolute(file) else { continue };
            let in_real_folder = absolute
                .parent()
                .zip(absolute.file_name())
                .and_then(|(folder, name)| Some(folder.canonicalize().ok()?.join(name)));
            for path in in_real_folder.into_iter().chain(file.canonicalize()).chain([absolute]) {
                if self.files.iter().all(|(known, _)| *known != path) {
                    if let Some((watcher, folder)) = self.watcher.as_mut().zip(path.parent()) {
                        // A folder that cannot be watched is still polled.
                        let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
                    }
                    self.files.push((path.clone(), stamp(&path)));
                }
            }
        }
    }

    /// Whether it is time to reload. Call it often.
    pub fn has_changed(&mut self) -> bool {
        let now = Instant::now();
        let is_ours = |paths: &[PathBuf]| self.files.iter().any(|(file, _)| paths.contains(file));
        let mut signs: Vec<Instant> =
            self.events.try_iter().filter(|(_, paths)| is_ours(paths)).map(|(at, _)| at).collect();
        if self.pending.is_none() && signs.is_empty() && now - self.polled >= POLL_INTERVAL {
            self.polled = now;
            signs.extend(self.files.iter().any(|(path, known)| stamp(path) != *known).then_some(now));
        }
        for at in signs {
            self.pending = Some([self.pending.map_or(at, |[first, _]| first), at]);
        }
        if self.pending.take_if(|[first, latest]| now - *latest >= LULL || now - *first >= LONGEST_WAIT).is_none() {
            return false;
        }
        let is_echo =
            std::mem::take(&mut self.expects_echo) && self.files.iter().all(|(path, known)| stamp(path) == *known);
        self.files.iter_mut().for_each(|(path, known)| *known = stamp(path));
        !is_echo
    }

    /// Takes these files as they are now, since the studio has just saved them itself.
    pub fn accept(&mut self, saved: &[PathBuf]) {
        if saved.is_empty() {
            return;
        }
        let real: Vec<PathBuf> = saved.iter().filter_map(|path| path.canonicalize().ok()).collect();
        for (path, known) in &mut self.files {
            *known = stamp(path).filter(|(.., own)| real.contains(own)).or(known.take());
        }
        self.expects_echo |= !real.is_empty();
    }

    /// Whether a save has begun, so that a slow frame should wait for it.
    pub fn is_settling(&self) -> bool {
        self.pending.is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    type Save<'a> = dyn Fn(&str) -> std::io::Result<()> + 'a;

    fn fires_within(watch: &mut Watch, limit: Duration) -> bool {
        let start = Instant::now();
        while start.elapsed() < limit {
            if watch.has_changed() {
                return true;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        false
    }

    #[test]
    fn every_way_of_saving_fires_again_and_again_and_reading_does_not() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("rigs");
        let (file, other) = (folder.join("arm.toml"), folder.join("arm.toml~"));
        fs::create_dir(&folder).unwrap();
        fs::write(&file, "").unwrap();
        let mut watch = Watch::new(std::slice::from_ref(&file));
        let saves: [&Save<'_>; 4] = [
            &|text| fs::write(&file, text),
            &|text| fs::write(&other, text).and_then(|()| fs::rename(&other, &file)),
            &|text| fs::rename(&file, &other).and_then(|()| fs::write(&file, text)),
            &|text| {
                fs::remove_dir_all(&folder).and_then(|()| fs::create_dir(&folder)).and_then(|()| fs::write(&file, text))
            },
        ];
        for (count, save) in saves.iter().chain(&saves).enumerate() {
            save(&"#".repeat(count + 1)).unwrap();
            assert!(fires_within(&mut watch, Duration::from_secs(10)), "save {count}");
            while fires_within(&mut watch, 2 * LULL) {}
        }
        while fires_within(&mut watch, 2 * POLL_INTERVAL) {}
        fs::read(&file).unwrap();
        fs::write(&other, "a neighbour").unwrap();
        assert!(!fires_within(&mut watch, 2 * POLL_INTERVAL));
    }

    #[test]
    #[cfg(unix)]
    fn swapping_a_folders_link_fires_and_so_does_a_save_behind_the_new_link() {
        let root = tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().join(name);
        for version in ["one", "two"] {
            fs::create_dir(path(version)).unwrap();
            fs::write(path(version).join("arm.toml"), "").unwrap();
            std::os::unix::fs::symlink(path(version), path(&format!("to_{version}"))).unwrap();
        }
        let mut watch = Watch::new(&[path("to_one/arm.toml")]);
        fs::rename(path("to_two"), path("to_one")).unwrap();
        assert!(fires_within(&mut watch, Duration::from_secs(10)));
        fs::write(path("two/arm.toml"), "#").unwrap();
        assert!(fires_within(&mut watch, Duration::from_secs(10)));
    }
}
