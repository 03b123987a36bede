//! Runs long work on all cores, with Python free to do other things.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// With the process that made it. A fork has none of its parent's threads, so rayon's global pool would hang there.
static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);

/// The lock is held only together with the GIL, as a fork is made, so a child never finds it taken.
fn pool(_: Python<'_>) -> PyResult<&'static ThreadPool> {
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = known.filter(|(process, _)| *process == std::process::id()) {
        return Ok(pool);
    }
    // Compiling a deep skeleton takes as much stack here as on a main thread.
    let pool =
        ThreadPoolBuilder::new().stack_size(8 << 20).build().map_err(|cause| PyOSError::new_err(cause.to_string()))?;
    Ok(known.insert((std::process::id(), Box::leak(pool.into()))).1)
}

pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = pool(py)?;
    Ok(py.detach(|| pool.install(work)))
}
