//! Words a value of the wrong shape as an author would want to read it.

use std::fmt;

use serde::de::{Expected, Unexpected};
use toml::de::DeValue;

use super::examples::example;
use crate::diagnostic::suggestion;

#[derive(Debug)]
pub(super) enum Mistake {
    /// Already in the report, at the innermost value that it concerns.
    Logged,
    WrongKind,
    WrongCount {
        wanted: usize,
        found: usize,
    },
    MissingKey(&'static str),
    UnknownWord {
        word: String,
        known: &'static [&'static str],
    },
    Other(String),
}

impl Mistake {
    /// The message and the remedy for this mistake in the `value` of `key`.
    pub fn explain(self, key: &str, value: &DeValue<'_>) -> Option<(String, String)> {
        let like = |key: &str| format!("write it like this: {}", example(key));
        Some(match self {
            Mistake::Logged => return None,
            Mistake::WrongKind => (format!("`{key}` cannot hold {} here", kind_of(value)), like(key)),
            Mistake::WrongCount { wanted, found } => {
                (format!("`{key}` needs {wanted} numbers here, and has {found}"), like(key))
            }
            Mistake::MissingKey(missing) => {
                (format!("this `{key}` has no `{missing}`"), format!("add it, like this: {}", example(missing)))
            }
            Mistake::UnknownWord { word, known } => {
                (format!("`{word}` is not a known `{key}`"), suggestion(&word, known.iter().copied(), "choices"))
            }
            Mistake::Other(message) => (message, like(key)),
        })
    }
}

fn kind_of(value: &DeValue<'_>) -> &'static str {
    match value {
        DeValue::String(_) => "text",
        DeValue::Integer(_) | DeValue::Float(_) => "a number",
        DeValue::Boolean(_) => "true or false",
        DeValue::Datetime(_) => "a date",
        DeValue::Array(_) => "a list",
        DeValue::Table(_) => "a single table",
    }
}

impl serde::de::Error for Mistake {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Mistake::Other(message.to_string())
    }

    fn invalid_type(_: Unexpected<'_>, _: &dyn Expected) -> Self {
        Mistake::WrongKind
    }

    fn missing_field(key: &'static str) -> Self {
        Mistake::MissingKey(key)
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Mistake::UnknownWord { word: word.to_owned(), known }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Mistake {}
