//! A table of recorded values: OpenSim's `.mot` and `.sto`, or a CSV file.

mod header;
mod rows;

use std::path::Path;
use std::sync::Arc;

use super::{LARGEST_NUMBER, Located, Name};
use crate::diagnostic::{Diagnostic, ErrorKind, Source, Span};
use crate::files::{Files, extension};
use header::{Header, time_column};
use rows::{Row, Separator, rows};

/// OpenSim's states files have a few for each muscle.
const MAX_COLUMNS: usize = 100_000;
/// Values that differ by no more than this are the same but for rounding.
const SAME_VALUE: f64 = 1e-6;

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

impl Column {
    /// Its values, or the error for its first cell that holds no number. `source` is its recording's.
    pub fn numbers(&self, source: &Arc<Source>) -> Result<&[f64], Diagnostic> {
        self.values.as_deref().map_err(|&cell| {
            let message = format!("this value of `{}` is not an ordinary number", self.name.value);
            Diagnostic::error(message, "fill the gap, and write numbers with a point for decimals").at(source, cell)
        })
    }
}

pub(crate) fn is_recording(path: &Path) -> bool {
    matches!(extension(path).as_str(), "mot" | "sto" | "csv" | "tsv") || is_workbook(path)
}

fn is_workbook(path: &Path) -> bool {
    matches!(extension(path).as_str(), "xlsx" | "xlsm" | "xls" | "ods" | "numbers")
}

impl Recording {
    pub fn read(path: &Path, files: &mut Files) -> Result<Recording, Diagnostic> {
        if is_workbook(path) {
            let message = format!("{} is a spreadsheet's workbook, which Sinew does not read", path.display());
            return Err(Diagnostic::error(message, "save the sheet as CSV").of_kind(ErrorKind::Syntax));
        }
        Recording::parse(files.read_table(path)?)
    }

    fn parse(source: Arc<Source>) -> Result<Recording, Diagnostic> {
        let text = &source.text;
        let Some(header) = Header::find(text) else {
            let help =
                "after `endheader`, put one line of column names that starts with `time`, then a row for each time";
            return Err(Diagnostic::error("this motion has no column named `time`", help).at(&source, Span::default()));
        };
        let in_degrees = in_degrees(&header, &source)?;
        let columns = named_columns(&header, &source)?;
        let time_column = time_column(columns.iter().map(|column| column.name.as_str())).unwrap_or(0);
        let mut recording =
            Recording { source: source.clone(), times: Vec::new(), columns, in_degrees, warnings: Vec::new() };

        let mut row_count = 0;
        for row in rows(text, Span::from(header.names.end..text.len()), header.separator) {
            recording.add_row(&row, header.separator, time_column)?;
            row_count += 1;
        }
        if row_count == 0 {
            let error = Diagnostic::error("this motion has no rows", "add a row of numbers for each time");
            return Err(error.at(&source, header.names));
        }
        recording.columns.remove(time_column);
        let mut names = recording.columns.iter().map(|column| &column.name);
        recording.warnings.extend(names.find_map(|name| Some(source.doubt_about(name)?.at(&source, name.span))));
        recording.warnings.extend(missing_rows(&header, row_count, &source));
        Ok(recording)
    }

    fn add_row(&mut self, row: &Row<'_>, separator: Separator, time_column: usize) -> Result<(), Diagnostic> {
        if row.has_open_quote() {
            let error = Diagnostic::error("a quote in this row is never closed", "close it, or remove it");
            return Err(error.at(&self.source, Span::from(row.span().start..row.span().start)));
        }
        let cells = match separator {
            Separator::Tab => cells_between_tabs(row, self.columns.len()),
            _ => row.cells(),
        };
        if cells.len() != self.columns.len() {
            let message = format!("this row has {} values, and there are {} columns", cells.len(), self.columns.len());
            let help = "give it one for each column; if the file was cut short, copy it again";
            return Err(Diagnostic::error(message, help).at(&self.source, row.span()));
        }
        let last_time = self.times.last().copied().unwrap_or(f64::NEG_INFINITY);
        let time_error = |message: &str, help: &str| {
            Diagnostic::error(message, help).at(&self.source, row.spans(&cells).nth(time_column).unwrap_or(row.span()))
        };
        let time = seconds(cells[time_column]).ok_or_else(|| {
            time_error("this time is not a number", "write it in seconds, or remove the row if it holds units or notes")
        })?;
        if time < last_time {
            return Err(time_error("this time is earlier than the one before it", "sort the rows by time"));
        }
        if time == last_time {
            self.check_repeated_row(row, &cells);
            return Ok(());
        }
        self.times.push(time);
        let mut spans = Vec::new();
        for (index, column) in self.columns.iter_mut().enumerate() {
            let Ok(values) = &mut column.values else { continue };
            if let Some(value) = number(cells[index]) {
                values.push(value);
                continue;
            }
            if spans.is_empty() {
                spans.extend(row.spans(&cells));
            }
            column.values = Err(spans[index]);
        }
        Ok(())
    }

    /// Integrators write a row twice where they start again. Two rows that differ have lost the decimals of their times.
    fn check_repeated_row(&mut self, row: &Row<'_>, cells: &[&str]) {
        let differs = |(column, cell): (&Column, &&str)| {
            let last = column.values.as_ref().ok().and_then(|values| values.last());
            last.zip(number(cell)).is_some_and(|(last, value)| (value - last).abs() > SAME_VALUE)
        };
        if self.warnings.is_empty() && self.columns.iter().zip(cells).any(differs) {
            let message = "this row has the time of the one before it and other values; each such row is left out";
            let warning = Diagnostic::warning(message, "save the times with more decimals");
            self.warnings.push(warning.at(&self.source, row.span()));
        }
    }
}

fn in_degrees(header: &Header<'_>, source: &Arc<Source>) -> Result<Option<Located<bool>>, Diagnostic> {
    let Some(word) = header.setting(&["inDegrees"]) else { return Ok(None) };
    match word.to_lowercase().as_str() {
        "yes" | "y" | "true" => Ok(Some(Located { value: true, span: word.span })),
        "no" | "n" | "false" => Ok(Some(Located { value: false, span: word.span })),
        _ => {
            let error = Diagnostic::error("`inDegrees` is neither yes nor no", "write inDegrees=yes or inDegrees=no");
            Err(error.at(source, word.span))
        }
    }
}

fn named_columns(header: &Header<'_>, source: &Arc<Source>) -> Result<Vec<Column>, Diagnostic> {
    let Some(row) = rows(&source.text, header.names, header.separator).next() else { return Ok(Vec::new()) };
    let mut names = row.cells();
    // Some programs line their names up with several tabs.
    names.retain(|name| header.separator != Separator::Tab || !name.is_empty());
    if names.len() > MAX_COLUMNS {
        let message = format!("this motion is past the limit of {MAX_COLUMNS} columns");
        let line_start = Span::from(header.names.start..header.names.start);
        return Err(Diagnostic::past_limit(message, "keep only its coordinates").at(source, line_start));
    }
    let column = |(name, span): (&&str, Span)| Column {
        name: Located { value: name.to_string(), span },
        values: Ok(Vec::new()),
    };
    Ok(names.iter().zip(row.spans(&names)).map(column).collect())
}

/// Under names that have tabs between them, rows of numbers may mix tabs with spaces. Only where that does not give a
/// number for each column do the tabs alone count, since a cell may then be empty or hold words.
fn cells_between_tabs<'a>(row: &'a Row<'_>, columns: usize) -> Vec<&'a str> {
    let mut cells = row.cells();
    let words: Vec<&str> = cells.iter().flat_map(|cell| cell.split_whitespace()).collect();
    while cells.len() > columns && cells.last() == Some(&"") {
        cells.pop();
    }
    let are_numbers = || words.len() == columns && words.iter().all(|word| word.parse::<f64>().is_ok());
    if cells.len() == columns && (cells == words || !are_numbers()) { cells } else { words }
}

/// A comma that is left inside a cell marks its decimals.
fn number(cell: &str) -> Option<f64> {
    let with_decimal_comma = || cell.replace(',', ".").parse().ok();
    cell.parse().ok().or_else(with_decimal_comma).filter(|number: &f64| number.abs() <= LARGEST_NUMBER)
}

/// A number, or a clock's time such as `1:02.5` or `14:01:02.5`.
fn seconds(cell: &str) -> Option<f64> {
    let Some((larger_units, last)) = cell.rsplit_once(':') else { return number(cell) };
    let (hours, minutes) = larger_units.split_once(':').unwrap_or(("0", larger_units));
    let whole = |text: &str| text.parse::<u16>().ok().map(f64::from);
    let seconds = number(last).filter(|seconds| (0.0..60.0).contains(seconds))?;
    Some(3600.0 * whole(hours)? + 60.0 * whole(minutes)? + seconds)
}

/// A warning, if the header promises more rows than there are.
fn missing_rows(header: &Header<'_>, row_count: usize, source: &Arc<Source>) -> Option<Diagnostic> {
    let promised = header.setting(&["nRows", "datarows"])?;
    let count = promised.parse().ok().filter(|&count: &usize| count > row_count)?;
    let message = format!("the header promises {count} rows, and there are {row_count}");
    Some(Diagnostic::warning(message, "if the file was cut short, copy it again").at(source, promised.span))
}
