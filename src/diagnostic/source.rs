//! The text of a user's file, and places in it.

use std::sync::Arc;

use super::Diagnostic;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    /// Which of a report's sources it is in. Only a model that includes other files has more than one.
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Self {
        Span { file: 0, start: range.start, end: range.end }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Source {
    /// The file's path as the user gave it.
    pub name: String,
    /// Without a byte-order mark.
    pub text: String,
    /// The encoding that its bytes were taken to have, where that is a guess.
    pub guessed_encoding: Option<&'static str>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Source> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Arc::new(Source { name: name.into(), text: text.to_owned(), guessed_encoding: None })
    }

    /// A warning, if `name` has a character that may have been guessed wrongly.
    pub fn doubt_about(&self, name: &str) -> Option<Diagnostic> {
        let encoding = self.guessed_encoding.filter(|_| !name.is_ascii())?;
        let message = format!("`{name}` may be misspelt: this file is not UTF-8, and was read as {encoding}");
        Some(Diagnostic::warning(message, "save it again with the encoding UTF-8"))
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        let before = &self.text.as_bytes()[..span.start.min(self.text.len())];
        1 + before.iter().filter(|&&byte| byte == b'\n').count()
    }
}
