//! In a browser, a file that is written waits here for the page to download it.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;

use super::output::failure;
use crate::diagnostic::Error;

thread_local! {
    static WAITING: RefCell<Vec<(String, Vec<u8>)>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn offer(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let (name, mut bytes) = (path.file_name().unwrap_or_default().display().to_string(), Vec::new());
    write(&mut bytes).map_err(|cause| {
        cause
            .downcast::<Error>()
            .unwrap_or_else(|cause| failure(format!("cannot write {name}: {cause}"), "try a shorter motion"))
    })?;
    WAITING.with_borrow_mut(|waiting| waiting.push((name, bytes)));
    Ok(())
}

/// Each file's name and bytes.
pub(crate) fn take() -> Vec<(String, Vec<u8>)> {
    WAITING.take()
}
