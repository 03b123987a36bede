//! Errors and warnings that name the file, the line and the remedy.

mod label;
mod report;
mod source;
mod suggest;

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

pub(crate) use label::Label;
pub(crate) use report::Report;
pub(crate) use source::{Source, Span};
pub(crate) use suggest::{nearest, suggestion, unknown_name};

/// More than this scroll the first ones, which matter most, off the screen.
const MAX_SHOWN: usize = 50;

/// What sort of thing went wrong, for a program to act on without reading the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file that was named is not there.
    FileNotFound,
    /// A file could not be read or written.
    Io,
    /// A file is not well-formed text, TOML or XML.
    Syntax,
    /// A file was written for a later version of Sinew.
    NewerFormat,
    /// There is no bone, coordinate, muscle or other element of the name that was given.
    UnknownName,
    /// The input is past one of the limits that the manual states.
    Limit,
    /// A goal was not reached. This is only ever a warning.
    MissedGoal,
    /// Anything else that is wrong with the input, such as an unknown key or a value out of range.
    Invalid,
}

/// One error or warning. It displays as a compiler's would, with the source line and a remedy.
#[derive(Clone)]
pub struct Diagnostic {
    is_error: bool,
    kind: ErrorKind,
    message: String,
    help: String,
    place: Option<(Arc<Source>, Span)>,
}

impl Diagnostic {
    /// An error that belongs to no line of a file.
    pub(crate) fn error(message: impl Into<String>, help: impl Into<String>) -> Self {
        Diagnostic { is_error: true, kind: ErrorKind::Invalid, message: message.into(), help: help.into(), place: None }
    }

    /// A warning that belongs to no line of a file.
    pub(crate) fn warning(message: impl Into<String>, help: impl Into<String>) -> Self {
        Diagnostic { is_error: false, ..Diagnostic::error(message, help) }
    }

    /// The error for input that is past a stated limit.
    pub(crate) fn past_limit(message: impl Into<String>, help: impl Into<String>) -> Self {
        Diagnostic::error(message, help).of_kind(ErrorKind::Limit)
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Diagnostic { kind, ..self }
    }

    pub(crate) fn as_warning(&self) -> Self {
        Diagnostic { is_error: false, ..self.clone() }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Diagnostic { help: help.into(), ..self }
    }

    pub(crate) fn at(self, source: &Arc<Source>, span: Span) -> Self {
        Diagnostic { place: Some((source.clone(), span)), ..self }
    }

    /// The same, with its place told in words, so that it keeps no file's text in memory.
    pub(crate) fn without_source(&self) -> Self {
        let place = self.location().map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
        Diagnostic { message: format!("{place}{}", self.message), place: None, ..self.clone() }
    }

    /// Whether this is an error rather than a warning.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// What sort of thing it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// The file and the line, counted from 1, if it has a place.
    pub fn location(&self) -> Option<(&str, usize)> {
        let (source, span) = self.place.as_ref()?;
        Some((&source.name, source.line(*span)))
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let level = if self.is_error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some((source, span)) = &self.place {
            group = group.element(excerpt(source, *span));
        }
        // A name may hold control characters, which a message would pass on to the terminal.
        let help = annotate_snippets::normalize_untrusted_str(&self.help);
        renderer.render(&[group.element(Level::HELP.message(help))])
    }
}

/// The lines of `span`, with it marked. Where they are blank, or the file is not text, this only names the place.
fn excerpt(source: &Source, span: Span) -> Element<'_> {
    let text = source.text.as_str();
    if text.is_empty() {
        return Origin::path(&source.name).into();
    }
    let start = text.floor_char_boundary(span.start);
    let end = text.ceil_char_boundary(span.end).max(start);
    // The end of a file belongs to its last line.
    let before = if start == text.len() { text.strip_suffix('\n').unwrap_or(text) } else { &text[..start] };
    let first = before.rfind('\n').map_or(0, |newline| newline + 1);
    let last = text[end..].find('\n').map_or(text.len(), |newline| end + newline);
    if text[first..last].trim().is_empty() {
        return Origin::path(&source.name).line(source.line(Span::from(first..last))).char_column(1).into();
    }
    Snippet::source(text).path(&source.name).annotation(AnnotationKind::Primary.span(start..end)).into()
}

/// Renders a list, cut short where it is too long to read.
pub(crate) fn render_all(diagnostics: &[Diagnostic], renderer: &Renderer) -> String {
    let mut parts: Vec<String> = diagnostics.iter().take(MAX_SHOWN).map(|each| each.render(renderer)).collect();
    if diagnostics.len() > MAX_SHOWN {
        parts.push(format!("... and {} more", diagnostics.len() - MAX_SHOWN));
    }
    parts.join("\n\n")
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Everything that is wrong with the input: at least one error, and any warnings.
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Diagnostic::error(message, help).into()
    }

    pub(crate) fn past_limit(message: impl Into<String>, help: impl Into<String>) -> Self {
        Diagnostic::past_limit(message, help).into()
    }

    /// One error for all of `errors`, if there are any.
    pub(crate) fn gather(errors: Vec<Error>) -> Result<(), Error> {
        let diagnostics: Vec<_> = errors.into_iter().flat_map(|error| error.diagnostics).collect();
        if diagnostics.is_empty() { Ok(()) } else { Err(Error { diagnostics }) }
    }

    /// That of its first diagnostic.
    pub fn kind(&self) -> ErrorKind {
        self.diagnostics.first().map_or(ErrorKind::Invalid, Diagnostic::kind)
    }

    /// The errors in the order of the file, then the warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Error { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render_all(&self.diagnostics, &Renderer::plain()))
    }
}

/// As `Display`, so that `?` in `main` prints something readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
