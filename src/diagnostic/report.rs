//! Collects one file's mistakes, so that they are shown together.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Diagnostic, Error, ErrorKind, Source, Span};

/// Past this many errors, looking for more only takes time.
const MAX_ERRORS: usize = 200;

pub(crate) struct Report {
    /// The main file, and then any that it includes.
    sources: Vec<Arc<Source>>,
    diagnostics: Vec<Diagnostic>,
    /// Values that were replaced by a stand-in. What follows from them is not worth reporting.
    replaced: Vec<Span>,
    /// A mirrored element makes each mistake twice at one place; the first tells it all.
    seen: HashSet<(Span, &'static std::panic::Location<'static>)>,
    errors: usize,
}

impl Report {
    pub fn new(source: Arc<Source>) -> Self {
        Report::with_sources(vec![source])
    }

    pub fn with_sources(sources: Vec<Arc<Source>>) -> Self {
        Report { sources, diagnostics: Vec::new(), replaced: Vec::new(), seen: HashSet::new(), errors: 0 }
    }

    /// The main file.
    pub fn source(&self) -> &Arc<Source> {
        &self.sources[0]
    }

    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    pub fn line(&self, span: Span) -> usize {
        self.sources[span.file].line(span)
    }

    #[track_caller]
    pub fn error(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(span, Diagnostic::error(message, help));
    }

    #[track_caller]
    pub fn error_of_kind(&mut self, kind: ErrorKind, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(span, Diagnostic::error(message, help).of_kind(kind));
    }

    #[track_caller]
    pub fn warn(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(span, Diagnostic::warning(message, help));
    }

    /// The outcome of looking up the name at `span`, with a failure reported there unless it has a place of its own.
    #[track_caller]
    pub fn look_up<T>(&mut self, span: Span, lookup: impl FnOnce() -> Result<T, Diagnostic>) -> Option<T> {
        if self.is_full() {
            return None;
        }
        match lookup() {
            Ok(found) => Some(found),
            Err(unknown) => {
                self.add(span, unknown);
                None
            }
        }
    }

    /// Notes that the value at `span`, already reported, now holds a stand-in.
    pub fn mark_replaced(&mut self, span: Span) {
        if !self.is_full() {
            self.replaced.push(span);
        }
    }

    /// At `span`, unless it has a place of its own.
    #[track_caller]
    pub fn add(&mut self, span: Span, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error);
        if self.errors > MAX_ERRORS && !self.diagnostics.is_empty() {
            return;
        }
        let follows_from_stand_in = self.replaced.iter().any(|&replaced| span.contains(replaced));
        if !follows_from_stand_in && self.seen.insert((span, std::panic::Location::caller())) {
            self.diagnostics.push(if diagnostic.place.is_some() {
                diagnostic
            } else {
                diagnostic.at(&self.sources[span.file], span)
            });
        }
    }

    /// Keeps a warning about another file as it is.
    pub fn pass_on(&mut self, warning: Diagnostic) {
        if self.diagnostics.iter().all(|known| known.message != warning.message) {
            self.diagnostics.push(warning);
        }
    }

    /// Grows with every error, so that a caller can tell whether its own part was sound.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether a loop over a file's elements may as well stop.
    pub fn is_full(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    /// The warnings, or everything if there was an error.
    pub fn finish(self) -> Result<Vec<Diagnostic>, Error> {
        let failed = self.errors > 0;
        let all = self.into_error();
        if failed { Err(all) } else { Ok(all.diagnostics) }
    }

    pub fn into_error(mut self) -> Error {
        self.diagnostics
            .sort_by_key(|each| (!each.is_error, each.place.as_ref().map(|(_, span)| (span.file, span.start))));
        Error { diagnostics: self.diagnostics }
    }
}
