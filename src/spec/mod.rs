//! What a file says: names, degrees and options, each with its place in the text.

pub(crate) mod curves;
mod examples;
pub(crate) mod joint;
pub(crate) mod mesh;
mod mistake;
pub(crate) mod path;
mod reader;
pub(crate) mod recording;
pub(crate) mod schema;
pub(crate) mod secondary;
pub(crate) mod sequence;
pub(crate) mod skeleton;
pub(crate) mod text;
mod value;
pub(crate) mod writer;
pub(crate) mod xml;

use std::cell::RefCell;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::{Error, ErrorKind, Report, Source, Span, nearest};
pub(crate) use reader::LARGEST_NUMBER;
pub(crate) use value::{Color, Located, Name, OneOr, TableOr, placeless};

/// The newest version of the file formats.
pub(crate) const FORMAT: i64 = 1;

/// The skeleton file that is built in.
pub(crate) const HUMANOID: &str = include_str!("../../skeletons/humanoid.toml");

/// Of the parsed tree. That is three hundred humanoids, or a sequence of 400,000 keys, and parses within a second.
const MAX_TREE_BYTES: usize = 200 << 20;

const SKELETON_KEYS: [&str; 9] = ["bone", "skin", "muscle", "group", "wrap", "rope", "prop", "soft_body", "physics"];
const SEQUENCE_KEYS: [&str; 8] = ["include", "step", "track", "skeleton", "duration", "loop", "repeat", "ground"];

/// A file that had the right shape. Its report may hold errors already, such as misspelt keys, which
/// are shown together with what the compiler finds.
pub(crate) struct Parsed<T> {
    pub spec: T,
    pub report: Report,
}

pub(crate) enum Document {
    Skeleton(Box<Parsed<skeleton::Skeleton>>),
    Sequence(Box<Parsed<sequence::Sequence>>),
}

impl Document {
    /// Reads either kind of file, and tells them apart by their keys.
    pub fn parse(source: Arc<Source>) -> Result<Document, Error> {
        let mut report = Report::new(source.clone());
        let Some(table) = parse_table(&source, &mut report)? else { return Err(report.into_error()) };
        if !has_known_format(&table, &mut report) {
            return Err(report.into_error());
        }
        let meant: Vec<&str> = table
            .keys()
            .take(100)
            .filter_map(|key| nearest(key.get_ref(), SKELETON_KEYS.into_iter().chain(SEQUENCE_KEYS)))
            .collect();
        let votes = |keys: &[&str]| meant.iter().filter(|key| keys.contains(key)).count();
        match (votes(&SKELETON_KEYS), votes(&SEQUENCE_KEYS)) {
            (0, 0) => {
                let message = if table.is_empty() {
                    "this file is empty"
                } else {
                    "this file is neither a skeleton nor a sequence"
                };
                let help = "add a [[bone]] to make a skeleton or a [[step]] to make a sequence; \
                            `sinew new NAME` writes one of each";
                report.error(Span::default(), message, help);
                Err(report.into_error())
            }
            (skeleton, sequence) if skeleton >= sequence => read(table, report).map(Box::new).map(Document::Skeleton),
            _ => read(table, report).map(Box::new).map(Document::Sequence),
        }
    }

    pub fn into_skeleton(self) -> Result<Parsed<skeleton::Skeleton>, Error> {
        match self {
            Document::Skeleton(parsed) => Ok(*parsed),
            Document::Sequence(parsed) => Err(wrong_kind(&parsed.report, "sequence", "skeleton", "[[bone]]")),
        }
    }

    pub fn into_sequence(self) -> Result<Parsed<sequence::Sequence>, Error> {
        match self {
            Document::Sequence(parsed) => Ok(*parsed),
            Document::Skeleton(parsed) => {
                Err(wrong_kind(&parsed.report, "skeleton", "sequence", "[[step]] or [[track]]"))
            }
        }
    }
}

/// A file whose kind is known beforehand: a camera, or a map from a motion's joints to a skeleton's bones.
pub(crate) fn parse_as<T: DeserializeOwned>(source: Arc<Source>) -> Result<Parsed<T>, Error> {
    let mut report = Report::new(source.clone());
    match parse_table(&source, &mut report)? {
        Some(table) => read(table, report),
        None => Err(report.into_error()),
    }
}

/// `None` after an error in the `report`.
fn parse_table<'a>(source: &'a Source, report: &mut Report) -> Result<Option<DeTable<'a>>, Error> {
    if tree_bytes(&source.text) > MAX_TREE_BYTES {
        let message = format!("{} is past the limit of about 200000 tables, or 400000 lists", source.name);
        return Err(Error::past_limit(message, "check that it is the right file, or split it"));
    }
    let parsed = DeTable::parse(&source.text).map_err(|error| {
        let span = error.span().map(Span::from).unwrap_or_default();
        let message = format!("this is not valid TOML: {}", error.message());
        report.error_of_kind(ErrorKind::Syntax, span, message, syntax_help(error.message(), &source.text, span));
    });
    Ok(parsed.ok().map(toml::Spanned::into_inner))
}

/// Roughly what the parser will take, which for a file of tiny tables is hundreds of times its size.
fn tree_bytes(text: &str) -> usize {
    let cost = |byte: &[u8]| match *byte {
        // A dot in a key opens a table. A number's has digits on both sides, and no other dot near it.
        [b'.', _, b'.', _] | [_, _, b'{', _] => 1000,
        [b'\n', b'[', b'[', _] => 700,
        [_, before, b'.', after] if !(before.is_ascii_digit() && after.is_ascii_digit()) => 1000,
        [_, _, b'[', _] => 300,
        [_, _, b',' | b'=' | b'.', _] => 60,
        _ => 4,
    };
    text.as_bytes().windows(4).map(cost).sum()
}

fn wrong_kind(of: &Report, found: &str, wanted: &str, tables: &str) -> Error {
    let mut report = Report::new(of.source().clone());
    let message = format!("this file is a {found}, where a {wanted} is needed");
    report.error(Span::default(), message, format!("name a file with {tables} tables"));
    report.into_error()
}

fn read<T: DeserializeOwned>(table: DeTable<'_>, report: Report) -> Result<Parsed<T>, Error> {
    let log = RefCell::new(reader::Log { report, lost_a_value: false });
    let spec = T::deserialize(reader::Reader::new(&DeValue::Table(table), &log));
    let reader::Log { report, lost_a_value } = log.into_inner();
    match spec {
        // With an element missing, every mention of it would be reported as well.
        Ok(spec) if !lost_a_value => Ok(Parsed { spec, report }),
        _ => Err(report.into_error()),
    }
}

/// Checked before all else: a newer file's keys would each be reported as a mistake.
fn has_known_format(table: &DeTable<'_>, report: &mut Report) -> bool {
    let Some(value) = table.get("format") else { return true };
    match reader::number(value.get_ref()) {
        Some(format) if format == FORMAT as f64 => return true,
        Some(format) if format > FORMAT as f64 && format.fract() == 0.0 => report.error_of_kind(
            ErrorKind::NewerFormat,
            value.span().into(),
            format!("this file is in format {format}, and this Sinew reads up to format {FORMAT}"),
            "install a newer Sinew",
        ),
        _ => report.error(value.span().into(), "this is not a format number", format!("write `format = {FORMAT}`")),
    }
    false
}

fn syntax_help(message: &str, text: &str, span: Span) -> &'static str {
    let line_start = text[..text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    if text.lines().take(50).any(|line| line.trim() == "endheader" || line.starts_with("time\t")) {
        "if this is a recorded motion, give its name the ending .mot"
    } else if line.contains(['\u{a0}', '\u{201c}', '\u{201d}', '\r']) {
        "this line has a no-break space, curly quotes or an old Mac line ending: retype it in plain text"
    } else if message.contains("duplicate") {
        "write each key once in a table; a new element starts with its own header, such as [[bone]]"
    } else if message.contains("float") || message.contains("mantissa") || message.contains("number") {
        "write numbers with a digit on each side of the point and no unit, such as 0.5"
    } else {
        "write `key = value`, with text in double quotes, commas between items, and every bracket closed"
    }
}
