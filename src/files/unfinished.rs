//! The temporary files that are being written, so that an interrupted command can remove them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn paths() -> MutexGuard<'static, Vec<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a path on the list for as long as it lives.
pub(super) struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        paths().retain(|path| *path != self.0);
    }
}

pub(super) fn create(builder: &tempfile::Builder<'_, '_>, folder: &Path) -> io::Result<(NamedTempFile, Listed)> {
    // Holding the lock leaves no moment in which the file exists and is not listed.
    let mut paths = paths();
    let file = builder.tempfile_in(folder)?;
    let path = file.path().to_owned();
    paths.push(path.clone());
    Ok((file, Listed(path)))
}

/// From now on, Ctrl+C or a request to end the process removes those files first. Only the command calls this, since a
/// library must leave its program's signals alone.
#[cfg(unix)]
pub(crate) fn remove_on_interrupt() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let paths = paths();
            for path in paths.iter() {
                let _ = std::fs::remove_file(path);
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}
