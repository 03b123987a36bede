//! The text of a user's file, and places in it.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{Error, Report};

/// Some hundred times the largest published anatomy, and still quick to refuse.
pub(crate) const MAX_FILE_BYTES: u64 = 32 << 20;
pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Self {
        Span { start: range.start, end: range.end }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Source {
    /// The file's path as the user gave it.
    pub name: String,
    /// Without a byte-order mark.
    pub text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Source> {
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        Arc::new(Source { name: name.into(), text: text.to_owned() })
    }

    pub fn read(path: &Path) -> Result<Arc<Source>, Error> {
        let name = path.display().to_string();
        let bytes = read_bytes(path)?;
        match std::str::from_utf8(&bytes) {
            Ok(text) => Ok(Source::new(name, text)),
            Err(_) => {
                let source = Source::new(name, &String::from_utf8_lossy(&bytes));
                let start = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
                let span = Span { start, end: start + char::REPLACEMENT_CHARACTER.len_utf8() };
                let mut report = Report::new(source);
                report.error(span, "this file is not UTF-8 text", "save it again with the encoding UTF-8");
                Err(report.into_error())
            }
        }
    }

    /// For other programs' files, which may be in UTF-16 or Latin-1.
    pub fn read_any_text(path: &Path) -> Result<Arc<Source>, Error> {
        let bytes = read_bytes(path)?;
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
        };
        let text = match bytes[..] {
            [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
            [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
            _ => String::from_utf8(bytes)
                .unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect()),
        };
        Ok(Source::new(path.display().to_string(), &text))
    }

    /// The file that this one refers to as `name`. One written on Windows may use backslashes.
    pub fn beside(&self, name: &str) -> PathBuf {
        let path = Path::new(&self.name).parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"));
        let mut short = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir && short.file_name().is_some() {
                short.pop();
            } else {
                short.push(part);
            }
        }
        // `b/c` reads better than `a/../b/c`, unless a link makes them different files.
        if is_same_file(&short, &path) { short } else { path }
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        let before = &self.text.as_bytes()[..span.start.min(self.text.len())];
        1 + before.iter().filter(|&&byte| byte == b'\n').count()
    }
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let read = File::open(path).and_then(|file| {
        bytes.reserve(file.metadata()?.len().min(MAX_FILE_BYTES) as usize + 1);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)
    });
    if let Err(cause) = read {
        let help = match cause.kind() {
            ErrorKind::NotFound => "check the path, or start a new rig with `sinew new NAME`",
            ErrorKind::IsADirectory => "name the .toml files inside it",
            _ => "check that you may read the file",
        };
        return Err(Error::new(format!("cannot read {name}: {cause}"), help));
    }
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let message = format!("{name} is larger than the limit of {} MB", MAX_FILE_BYTES >> 20);
        return Err(Error::new(message, "check that it is the right file"));
    }
    Ok(bytes)
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
