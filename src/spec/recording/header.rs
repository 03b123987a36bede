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

pub(super) fn is_time(name: &str) -> bool {
    ["time", "time (s)", "t"].iter().any(|own| name.eq_ignore_ascii_case(own))
}

impl<'a> Header<'a> {
    /// The names are the first line with a column for the time, after `endheader` if there is one.
    pub fn find(file: &'a str) -> Option<Header<'a>> {
        let is_end = |line: &str| line.get(..9).is_some_and(|word| word.eq_ignore_ascii_case("endheader"));
        let settings = lines(file).position(|line| is_end(&line)).map_or(0, |last| last + 1);
        // This quick look spares most lines a reader of their own.
        let mentions_time = |line: &Located<&str>| line.split([',', ';', ' ', '\t', '"']).any(is_time);
        lines(file).skip(settings).filter(mentions_time).find_map(|line| {
            let separator = Separator::of(&line);
            let has_time = rows(file, line.span, separator).next()?.cells().into_iter().any(is_time);
            has_time.then_some(Header { file, names: line.span, separator })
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

fn lines(file: &str) -> impl Iterator<Item = Located<&str>> {
    file.split(['\n', '\r']).filter(|line| !is_blank(line)).map(move |line| located(file, line.trim()))
}

/// `part` is a slice of `file`.
fn located<'a>(file: &str, part: &'a str) -> Located<&'a str> {
    let start = part.as_ptr().addr() - file.as_ptr().addr();
    Located { value: part, span: Span::from(start..start + part.len()) }
}
