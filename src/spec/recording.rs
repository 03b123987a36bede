//! A table of recorded values: OpenSim's `.mot` and `.sto`, or a CSV file.

use std::path::Path;
use std::sync::Arc;

use super::mesh::extension;
use super::{LARGEST_NUMBER, Located, Name};
use crate::diagnostic::{Diagnostic, Source, Span};

/// OpenSim's states files have a few for each muscle.
const MAX_COLUMNS: usize = 100_000;

pub(crate) struct Recording {
    pub source: Arc<Source>,
    /// Rising, as written. There is at least one.
    pub times: Vec<f64>,
    pub columns: Vec<Column>,
    /// What the header says of its angles.
    pub in_degrees: Option<Located<bool>>,
    pub warnings: Vec<Diagnostic>,
}

pub(crate) struct Column {
    pub name: Name,
    /// One for each time, or the first cell that holds no number. That matters only if the column is used.
    pub values: Result<Vec<f64>, Span>,
}

pub(crate) fn is_recording(path: &Path) -> bool {
    matches!(extension(path).as_str(), "mot" | "sto" | "csv")
}

impl Recording {
    pub fn parse(source: Arc<Source>) -> Result<Recording, Diagnostic> {
        let text = &source.text;
        let span = |part: &str| {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            Span { start, end: start + part.len() }
        };
        let fail = |part: &str, message: String, help: &str| Diagnostic::error(message, help).at(&source, span(part));
        // A spreadsheet saves an empty row as its separators.
        let is_blank = |line: &str| line.trim_matches([',', ';', ' ', '\t']).is_empty();
        let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !is_blank(line));
        let is_end = |line: &str| line.get(..9).is_some_and(|word| word.eq_ignore_ascii_case("endheader"));
        let header_length = lines().position(is_end).map_or(0, |last| last + 1);
        let is_time = |name: &str| matches!(name.to_lowercase().as_str(), "time" | "time (s)" | "t");
        let names_at = lines().skip(header_length).position(|line| cells(line, separator(line)).any(is_time));
        let Some(names_at) = names_at.map(|skipped| header_length + skipped) else {
            let help =
                "after `endheader`, put one line of column names that starts with `time`, then a row for each time";
            return Err(fail(&text[..0], "this motion has no column named `time`".to_owned(), help));
        };
        let setting = |keys: &[&str]| {
            let mut settings = lines().take(names_at).filter_map(|line| line.split_once(['=', ' ', '\t']));
            let (_, value) = settings.find(|(key, _)| keys.iter().any(|own| key.eq_ignore_ascii_case(own)))?;
            Some(value.trim_matches(['=', ' ', '\t', ',']))
        };
        let in_degrees = setting(&["inDegrees"]).map(|word| match word.to_lowercase().as_str() {
            "yes" | "y" | "true" => Ok(Located { value: true, span: span(word) }),
            "no" | "n" | "false" => Ok(Located { value: false, span: span(word) }),
            _ => Err(fail(word, "`inDegrees` is neither yes nor no".to_owned(), "write inDegrees=yes or inDegrees=no")),
        });

        let mut rows = lines().skip(names_at);
        let names = rows.next().unwrap_or_default();
        let column = |name: &str| Column {
            name: Located { value: name.replace("\"\"", "\""), span: span(name) },
            values: Ok(Vec::new()),
        };
        let mut columns: Vec<Column> = cells(names, separator(names)).take(MAX_COLUMNS + 1).map(column).collect();
        if columns.len() > MAX_COLUMNS {
            return Err(fail(
                &names[..0],
                format!("this motion is past the limit of {MAX_COLUMNS} columns"),
                "keep only its coordinates",
            ));
        }
        let time_at = columns.iter().position(|column| is_time(&column.name)).unwrap_or(0);
        // Only names can hold spaces, so rows may mix them with tabs.
        let between = separator(names).filter(|&mark| mark != '\t');
        let (mut times, mut row, mut row_count) = (Vec::<f64>::new(), Vec::new(), 0);
        for line in rows {
            row.clear();
            row.extend(cells(line, between));
            if row.len() < columns.len() && separator(names) == Some('\t') {
                // Then the tabs count, with those that were trimmed off its end: some cells are empty.
                let whole = text[span(line).start..].split(['\n', '\r']).next().unwrap_or(line);
                row = whole.split('\t').take(columns.len()).map(str::trim).collect();
            }
            row_count += 1;
            if row.len() != columns.len() {
                let message = format!("this row has {} values, and there are {} columns", row.len(), columns.len());
                return Err(fail(
                    line,
                    message,
                    "give it one for each column; if the file was cut short, copy it again",
                ));
            }
            let number = |cell: &str| {
                // Semicolons part the cells where commas mark decimals.
                let with_comma = || cell.replace(',', ".").parse().ok().filter(|_| between == Some(';'));
                cell.parse().ok().or_else(with_comma).filter(|number: &f64| number.abs() <= LARGEST_NUMBER)
            };
            let Some(time) = number(row[time_at]).filter(|time| times.last().is_none_or(|last| time >= last)) else {
                let message = "this is not a time that comes after the one before it".to_owned();
                return Err(fail(
                    row[time_at],
                    message,
                    "write seconds with a point for decimals, and sort the rows by time",
                ));
            };
            // Integrators write a row twice where they start again.
            if times.last() == Some(&time) {
                continue;
            }
            times.push(time);
            for (column, cell) in columns.iter_mut().zip(&row) {
                match (&mut column.values, number(cell)) {
                    (Ok(values), Some(value)) => values.push(value),
                    (Ok(_), None) => column.values = Err(span(cell)),
                    (Err(_), _) => {}
                }
            }
        }
        if times.is_empty() {
            return Err(fail(names, "this motion has no rows".to_owned(), "add a row of numbers for each time"));
        }
        let promised =
            setting(&["nRows", "datarows"]).filter(|count| count.parse().is_ok_and(|count: usize| count > row_count));
        let warnings = promised.map(|count| {
            let message = format!("the header promises {count} rows, and there are {row_count}");
            Diagnostic::warning(message, "if the file was cut short, copy it again").at(&source, span(count))
        });
        columns.remove(time_at);
        let (in_degrees, warnings) = (in_degrees.transpose()?, warnings.into_iter().collect());
        Ok(Recording { source: source.clone(), times, columns, in_degrees, warnings })
    }
}

/// `None` for runs of white space.
fn separator(names: &str) -> Option<char> {
    let is_padded = |name: &str| name.trim().contains("  ") || name.trim().to_lowercase().starts_with("time ");
    let has_tabs = names.contains('\t') && !names.split('\t').any(is_padded);
    has_tabs.then_some('\t').or([',', ';'].into_iter().find(|&mark| names.contains(mark)))
}

/// Each is a slice of the line, so that it knows its place.
fn cells(line: &str, separator: Option<char>) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let parts = line.split(move |letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted && separator.map_or(letter.is_whitespace(), |mark| letter == mark)
    });
    let keeps_blanks = separator.is_some_and(|mark| mark != '\t');
    parts.map(|cell| cell.trim().trim_matches('"')).filter(move |cell| keeps_blanks || !cell.is_empty())
}
