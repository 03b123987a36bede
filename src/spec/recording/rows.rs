//! Splits a table's text into rows of cells that know their place in the file.

use super::header::is_time;
use crate::diagnostic::Span;

/// What stands between two cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    Comma,
    /// Spreadsheets use it where commas mark decimals.
    Semicolon,
    Tab,
    /// Any run of spaces and tabs.
    WhiteSpace,
}

impl Separator {
    /// The one that a line of column names uses.
    pub fn of(names: &str) -> Separator {
        // Names that are lined up with spaces may have a tab among them.
        let is_padded =
            |name: &str| name.contains("  ") || (name.get(..5).is_some_and(starts_with_time) && !is_time(name));
        if names.contains('\t') && !names.split('\t').map(str::trim).any(is_padded) {
            Separator::Tab
        } else if names.contains(',') {
            Separator::Comma
        } else if names.contains(';') {
            Separator::Semicolon
        } else {
            Separator::WhiteSpace
        }
    }

    fn delimiter(self) -> u8 {
        match self {
            Separator::Comma => b',',
            Separator::Semicolon => b';',
            Separator::Tab => b'\t',
            Separator::WhiteSpace => b' ',
        }
    }
}

fn starts_with_time(start: &str) -> bool {
    start.eq_ignore_ascii_case("time ")
}

pub(super) struct Row<'a> {
    /// As written, without its line break.
    pub text: &'a str,
    /// Of `text`, in bytes from the start of the file.
    start: usize,
    record: csv::StringRecord,
    separator: Separator,
}

/// The rows in a part of `file`, but for the empty ones.
pub(super) fn rows(file: &str, part: Span, separator: Separator) -> impl Iterator<Item = Row<'_>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator.delimiter()).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(&file.as_bytes()[part.start..part.end]);
    let mut record = csv::StringRecord::new();
    let all = std::iter::from_fn(move || {
        let from = part.start + reader.position().byte() as usize;
        // Text in memory, with rows of any length, gives the reader nothing to fail on.
        reader.read_record(&mut record).ok().filter(|&has_read| has_read)?;
        let to = part.start + reader.position().byte() as usize;
        let text = file[from..to].trim_start();
        Some(Row { text: text.trim_end(), start: to - text.len(), record: record.clone(), separator })
    });
    all.filter(|row| !is_blank(row.text))
}

/// A spreadsheet saves an empty row as its separators.
pub(super) fn is_blank(line: &str) -> bool {
    line.trim_matches([',', ';', ' ', '\t']).is_empty()
}

impl Row<'_> {
    pub fn span(&self) -> Span {
        Span::from(self.start..self.start + self.text.len())
    }

    /// Whether a quote has taken all the lines after it into one cell.
    pub fn has_open_quote(&self) -> bool {
        self.text.contains(['\n', '\r']) && self.text.matches('"').count() % 2 == 1
    }

    /// Its cells, with the empty ones where a separator can leave one.
    pub fn cells(&self) -> Vec<&str> {
        // The reader keeps the quotes of a cell that has a space before it.
        let cells = self.record.iter().map(|cell| match cell.starts_with(' ') {
            true => cell.trim().trim_matches('"'),
            false => cell.trim(),
        });
        match self.separator {
            Separator::WhiteSpace => cells.flat_map(|cell| cell.split('\t')).filter(|cell| !cell.is_empty()).collect(),
            _ => cells.collect(),
        }
    }

    /// Where each of `cells` is in the file. They must be this row's, in their order.
    pub fn spans<'a>(&'a self, cells: &'a [&str]) -> impl Iterator<Item = Span> + 'a {
        let mut end = 0;
        cells.iter().map(move |cell| {
            // Only a quote is written differently from how it reads.
            let plain = cell.split('"').next().unwrap_or_default();
            let start = end + self.text[end..].find(plain).unwrap_or(0);
            end = start + if self.text[start..].starts_with(plain) { plain.len() } else { 0 };
            Span::from(self.start + start..self.start + end)
        })
    }
}
