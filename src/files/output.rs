//! Writes a file whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::unfinished;
use crate::diagnostic::{Diagnostic, Error, ErrorKind};

/// What to do about a file that is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Existing {
    Replace,
    Keep,
}

/// Lets `write` fill a temporary file beside `path`, and then renames it into place.
pub(crate) fn write_file(
    path: &Path,
    existing: Existing,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    #[cfg(all(target_arch = "wasm32", feature = "viewer"))]
    if super::IS_IN_BROWSER {
        return super::downloads::offer(path, write);
    }
    fill_and_rename(path, existing, |temporary| {
        let mut buffered = BufWriter::new(temporary.as_file_mut());
        write(&mut buffered)?;
        buffered.flush()
    })
}

/// As [`write_file`], for a writer such as another program, which needs the temporary file's path. An [`Error`] inside the
/// `io::Error` that it fails with is handed on as it is.
pub(crate) fn fill_and_rename(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut NamedTempFile) -> io::Result<()>,
) -> Result<(), Error> {
    let (target, folder) = check_output(path)?;
    let attempt = || {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".sinew-").suffix(".tmp");
        // A temporary file is private by default; this one gets what the umask allows.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let (mut temporary, _listed) = unfinished::create(&builder, &folder)?;
        if let Ok(earlier) = target.metadata() {
            if !earlier.is_file() {
                return Err(io::Error::other("it is not an ordinary file"));
            }
            temporary.as_file().set_permissions(earlier.permissions())?;
        }
        fill(&mut temporary)?;
        temporary.as_file().sync_all()?;
        match existing {
            Existing::Replace => temporary.persist(&target)?,
            Existing::Keep => temporary.persist_noclobber(&target)?,
        };
        Ok(())
    };
    attempt().map_err(|cause: io::Error| match cause.downcast::<Error>() {
        Ok(own) => own,
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => already_exists(path),
        Err(cause) => failure(
            format!("cannot write {}: {cause}", path.display()),
            "check that you may write to that folder, and that the disk has room",
        ),
    })
}

/// The file to write and its folder, which must exist. A read-only file is refused.
/// Through a link, it is the file that the link points to.
pub(crate) fn check_output(path: &Path) -> Result<(PathBuf, PathBuf), Error> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")).to_owned();
    if !folder.is_dir() {
        return Err(failure(format!("the folder {} does not exist", folder.display()), "create it, or choose another"));
    }
    // Renaming over a file needs no right to write to it, so this is checked here.
    if target.metadata().is_ok_and(|earlier| earlier.permissions().readonly()) {
        let message = format!("{} is read-only, and was left as it is", path.display());
        return Err(failure(message, "choose another name, or make it writable"));
    }
    Ok((target, folder))
}

pub(crate) fn already_exists(path: &Path) -> Error {
    failure(format!("{} already exists, and was left as it is", path.display()), "choose another name")
}

/// `stem_1.extension` in `folder`, or the first such name that is free.
#[cfg(feature = "viewer")]
pub(crate) fn unused_path(folder: &Path, stem: &str, extension: &str) -> PathBuf {
    unused_paths(folder, stem, extension).next().unwrap_or_default()
}

/// All such names that no file has, in order.
#[cfg(feature = "viewer")]
pub(crate) fn unused_paths(folder: &Path, stem: &str, extension: &str) -> impl Iterator<Item = PathBuf> {
    let paths = (1..).map(move |number: u64| folder.join(format!("{stem}_{number}.{extension}")));
    paths.filter(|path| path.symlink_metadata().is_err())
}

pub(super) fn failure(message: String, help: &str) -> Error {
    Diagnostic::error(message, help).of_kind(ErrorKind::Io).into()
}
