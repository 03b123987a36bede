//! What comes before a recording's numbers: a title, settings, and the line of column names.

use super::rows::{Separator, is_blank, rows};
use crate::diagnostic::Span;
use crate::spec::Located;

pub(super) struct Header<'a> {
    file: &'a str,
    /// The line of column names.
    pub names: Span,
    pub separator: Separator,
}

const TIME_NAMES: [&str; 7] = ["time", "time (s)", "time(s)", "time [s]", "time (sec)", "time (seconds)", "time_s"];

pub(super) fn is_time(name: &str) -> bool {
    TIME_NAMES.iter().any(|own| name.eq_ignore_ascii_case(own))
}

/// A bare `t` counts only where nothing else does, since it may be a temperature or a torque.
pub(super) fn time_column<'a>(mut names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    names.clone().position(is_time).or_else(|| names.position(|name| name.eq_ignore_ascii_case("t")))
}

impl<'a> Header<'a> {
    /// The names are the line with a column for the time that has the first row of numbers below it, after `endheader`
    /// if there is one. A title above it may mention time too.
    pub fn find(file: &'a str) -> Option<Header<'a>> {
        let is_end = |line: &str| line.get(..9).is_some_and(|word| word.eq_ignore_ascii_case("endheader"));
        let settings = lines(file).position(|line| is_end(&line)).map_or(0, |last| last + 1);
        let mut lines = lines(file).skip(settings).peekable();
        let mut found = None;
        while let Some(line) = lines.next() {
            // Some programs write the names as a comment.
            let Some(header) = Header::of_names(file, located(file, line.value.trim_start_matches(['#', ' ']))) else {
                continue;
            };
            found = Some(header);
            if lines.peek().is_some_and(|next| holds_numbers(next)) {
                break;
            }
        }
        found
    }

    fn of_names(file: &'a str, line: Located<&str>) -> Option<Header<'a>> {
        // This quick look spares most lines a reader of their own.
        time_column(line.split([',', ';', ' ', '\t', '"']))?;
        // A name may hold a comma where semicolons part the names.
        [Separator::of(&line), Separator::Semicolon].into_iter().find_map(|separator| {
            time_column(rows(file, line.span, separator).next()?.cells().into_iter())?;
            Some(Header { file, names: line.span, separator })
        })
    }

    /// The value on a line such as `inDegrees=yes`, whose key is one of `keys` in any letter case.
    pub fn setting(&self, keys: &[&str]) -> Option<Located<&'a str>> {
        lines(&self.file[..self.names.start]).find_map(|line| {
            let (key, value) = line.value.split_once(['=', ' ', '\t'])?;
            let is_wanted = keys.iter().any(|own| key.eq_ignore_ascii_case(own));
            is_wanted.then(|| located(self.file, value.trim_matches(['=', ' ', '\t', ',', ';'])))
        })
    }
}

/// Whether it has two numbers or more, as a time and a value are.
fn holds_numbers(line: &str) -> bool {
    line.split([',', ';', ' ', '\t', '"', ':']).filter(|word| word.parse::<f64>().is_ok()).nth(1).is_some()
}

fn lines(file: &str) -> impl Iterator<Item = Located<&str>> {
    file.split(['\n', '\r']).filter(|line| !is_blank(line)).map(move |line| located(file, line.trim()))
}

/// `part` is a slice of `file`.
fn located<'a>(file: &str, part: &'a str) -> Located<&'a str> {
    let start = part.as_ptr().addr() - file.as_ptr().addr();
    Located { value: part, span: Span::from(start..start + part.len()) }
}
