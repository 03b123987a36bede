//! Sinew's errors and warnings, as Python's.

use pyo3::prelude::*;

/// So that `?` turns a Sinew error into a `sinew.Error`.
pub enum Failure {
    Sinew(sinew::Error),
    Python(PyErr),
}

pub type Outcome<T> = Result<T, Failure>;

impl From<sinew::Error> for Failure {
    fn from(error: sinew::Error) -> Failure {
        Failure::Sinew(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Failure {
        Failure::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> PyErr {
        let error = match failure {
            Failure::Python(error) => return error,
            Failure::Sinew(error) => error,
        };
        let (file, line) = error.diagnostics().iter().find(|own| own.is_error()).and_then(|own| own.location()).unzip();
        Python::attach(|py| {
            let made = py
                .import("sinew._errors")
                .and_then(|module| module.call_method1("Error", (error.to_string(), file, line)));
            made.map_or_else(|cause| cause, PyErr::from_value)
        })
    }
}

pub fn warn(py: Python<'_>, warnings: &[sinew::Diagnostic]) -> PyResult<()> {
    warnings
        .iter()
        .try_for_each(|warning| py.import("sinew._errors")?.call_method1("warn", (warning.to_string(),)).map(drop))
}
