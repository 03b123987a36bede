//! The one place that touches files. [`Files`] hands out their bytes, and `output` writes them.

#[cfg(all(target_arch = "wasm32", feature = "viewer"))]
pub(crate) mod downloads;
pub(crate) mod generated;
pub(crate) mod output;
pub(crate) mod unfinished;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::diagnostic::{Diagnostic, ErrorKind, Source, Span};

/// There is then no disk, no other program and only one thread.
pub(crate) const IS_IN_BROWSER: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));

/// Some hundred times the largest published anatomy, and still quick to refuse.
pub(crate) const MAX_FILE_BYTES: u64 = 32 << 20;

/// Ten minutes of two force plates at 1,000 Hz, or a character with large textures.
const MAX_TABLE_BYTES: u64 = 128 << 20;

/// Where loading finds files: on the disk, or in memory.
///
/// A skeleton's meshes and textures, and the files that a model includes, are all looked for here. Their names are
/// relative to the file that names them, in memory as on a disk.
///
/// ```
/// use sinew::{Files, Model};
///
/// let mut files = Files::in_memory();
/// files.insert("rig/flag.toml", "[[bone]]\nname = 'flag'\nend = [0, 1, 0]\nmesh = '../art/flag.obj'");
/// files.insert("art/flag.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
///
/// let model = Model::load_from("rig/flag.toml", &mut files)?;
/// assert!(model.warnings().is_empty());
/// assert_eq!(files.paths_read().count(), 2);
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone)]
pub struct Files {
    /// By their paths, with no `.` or `..` that can be left out.
    memory: HashMap<PathBuf, Arc<[u8]>>,
    has_disk: bool,
    paths_read: BTreeSet<PathBuf>,
}

impl Files {
    /// The file system. A file that you [`insert`](Files::insert) hides the one of that path on the disk.
    pub fn on_disk() -> Files {
        Files { has_disk: !IS_IN_BROWSER, ..Files::in_memory() }
    }

    /// Only the files that you [`insert`](Files::insert). The disk is never touched.
    pub fn in_memory() -> Files {
        Files { memory: HashMap::new(), has_disk: false, paths_read: BTreeSet::new() }
    }

    /// Adds a file, or replaces the one of that path.
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        self.memory.insert(without_dots(path.as_ref()), bytes.as_ref().into());
    }

    /// Every path that a load has read or tried to read, whether or not it succeeded. Watch these to reload on a save.
    pub fn paths_read(&self) -> impl Iterator<Item = &Path> {
        self.paths_read.iter().map(PathBuf::as_path)
    }

    pub(crate) fn read(&mut self, path: &Path) -> Result<Arc<[u8]>, Diagnostic> {
        Ok(self.read_up_to(path, MAX_FILE_BYTES)?.into())
    }

    fn read_up_to(&mut self, path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
        self.paths_read.insert(path.to_owned());
        let outcome = match self.memory.get(&without_dots(path)) {
            Some(bytes) => Ok(bytes.to_vec()),
            None if self.has_disk => read_from_disk(path, limit),
            None => Err(io::Error::new(io::ErrorKind::NotFound, "it is not among the files in memory")),
        };
        let bytes = outcome.map_err(|cause| unreadable(path, &cause))?;
        if bytes.len() as u64 > limit {
            let message = format!("{} is larger than the limit of {} MB", path.display(), limit >> 20);
            return Err(Diagnostic::past_limit(message, "check that it is the right file"));
        }
        Ok(bytes)
    }

    /// For Sinew's own files, since TOML is always UTF-8.
    pub(crate) fn read_utf8(&mut self, path: &Path) -> Result<Arc<Source>, Diagnostic> {
        let bytes = self.read(path)?;
        let source = Source::new(path.display().to_string(), &String::from_utf8_lossy(&bytes));
        if std::str::from_utf8(&bytes).is_ok() {
            return Ok(source);
        }
        let start = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let error = Diagnostic::error("this file is not UTF-8 text", "save it again with the encoding UTF-8");
        Err(error.of_kind(ErrorKind::Syntax).at(&source, Span::from(start..start + 1)))
    }

    /// For other programs' files, in whichever encoding they are.
    pub(crate) fn read_text(&mut self, path: &Path) -> Result<Arc<Source>, Diagnostic> {
        Ok(decode(path, self.read_up_to(path, MAX_FILE_BYTES)?))
    }

    /// As [`Files::read_text`], for a recording, which may be larger.
    pub(crate) fn read_table(&mut self, path: &Path) -> Result<Arc<Source>, Diagnostic> {
        Ok(decode(path, self.read_up_to(path, MAX_TABLE_BYTES)?))
    }

    /// As [`Files::read`], for a glTF file or one that it names, which may be larger.
    pub(crate) fn read_character(&mut self, path: &Path) -> Result<Vec<u8>, Diagnostic> {
        self.read_up_to(path, MAX_TABLE_BYTES)
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        self.memory.contains_key(&without_dots(path)) || (self.has_disk && path.is_file())
    }

    /// `path`, or else the file in its folder whose name differs only in letter case, as Windows and macOS would find.
    pub(crate) fn find_in_any_case(&self, path: &Path) -> Option<PathBuf> {
        if self.contains(path) {
            return Some(path.to_owned());
        }
        let (folder, name) = (path.parent()?, path.file_name()?);
        let entries = self.has_disk.then(|| Path::new(".").join(folder).read_dir().ok()).flatten();
        let on_disk = entries.into_iter().flatten().filter_map(|entry| Some(entry.ok()?.file_name()));
        let in_memory = self.memory.keys().filter_map(|path| Some(path.file_name()?.to_owned()));
        let namesakes = on_disk.chain(in_memory).filter(|other| other.eq_ignore_ascii_case(name));
        namesakes.map(|other| folder.join(other)).filter(|path| self.contains(path)).min()
    }

    /// The one path that all the paths of a file have in common, through any links.
    pub(crate) fn real_path(&self, path: &Path) -> PathBuf {
        match self.has_disk {
            true => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            false => without_dots(path),
        }
    }

    pub(crate) fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        a == b || self.real_path(a) == self.real_path(b)
    }

    /// The file that `source` refers to as `name`. One written on Windows may use backslashes.
    pub(crate) fn beside(&self, source: &Source, name: &str) -> PathBuf {
        let folder = Path::new(&source.name).parent().unwrap_or(Path::new(""));
        let path = folder.join(name.replace('\\', "/"));
        // `b/c` reads better than `a/../b/c`, unless a link makes them different files.
        let shorter = without_dots(&path);
        if self.is_same_file(&shorter, &path) { shorter } else { path }
    }

    /// How the file `from`, which need not exist yet, refers to `path`.
    pub(crate) fn relative_path(&self, path: &Path, from: &Path) -> String {
        let folder = from.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let path = self.real_path(path);
        pathdiff::diff_paths(&path, self.real_path(folder)).unwrap_or(path).to_string_lossy().replace('\\', "/")
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Files").field("has_disk", &self.has_disk).field("in_memory", &self.memory.keys()).finish()
    }
}

fn decode(path: &Path, bytes: Vec<u8>) -> Arc<Source> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(&bytes);
    let is_unicode = encoding.output_encoding() == encoding_rs::UTF_8;
    let guessed_encoding = (!is_unicode).then(|| encoding.name());
    // Text that needs no change keeps its own bytes, since a recording can be large.
    let is_unchanged = text.as_bytes() == bytes;
    let text = if is_unchanged { String::from_utf8(bytes).unwrap_or_default() } else { text.into_owned() };
    Arc::new(Source { name: path.display().to_string(), text, guessed_encoding })
}

/// In lower case, and empty where there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Stops a byte past the limit, so that a huge file or a device costs no more than that.
fn read_from_disk(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(path: &Path, cause: &io::Error) -> Diagnostic {
    let (kind, help) = match cause.kind() {
        io::ErrorKind::NotFound => {
            (ErrorKind::FileNotFound, "check the path, or start a new rig with `sinew new NAME`")
        }
        io::ErrorKind::IsADirectory => (ErrorKind::Io, "name the .toml files inside it"),
        _ => (ErrorKind::Io, "check that you may read the file"),
    };
    Diagnostic::error(format!("cannot read {}: {cause}", path.display()), help).of_kind(kind)
}

fn without_dots(path: &Path) -> PathBuf {
    let mut shorter = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if shorter.file_name().is_some() => drop(shorter.pop()),
            _ => shorter.push(part),
        }
    }
    shorter
}
