//! An XML file as a tree whose elements know their lines.
//!
//! Names are plain text, since some OpenSim files have `::` in them, and entities are never expanded.

use std::sync::Arc;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::reader::LARGEST_NUMBER;
use crate::diagnostic::{Diagnostic, ErrorKind, Source, Span, suggestion};

/// A chain of bodies nests one deep for each. Dropping the tree recurses this far.
pub(crate) const MAX_NESTING: usize = 1000;
/// Over ten times the largest published model.
pub(crate) const MAX_ELEMENTS: usize = 250_000;

#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
    pub source: Arc<Source>,
    pub span: Span,
}

pub(crate) fn parse(source: &Arc<Source>) -> Result<Element, Diagnostic> {
    let mut reader = Reader::from_str(&source.text);
    reader.config_mut().allow_dangling_amp = true;
    // Counted first, so that a refusal is quick. Only a large file can have so many.
    let tags = || source.text.as_bytes().windows(2).filter(|pair| pair[0] == b'<' && !b"/!?".contains(&pair[1]));
    let is_too_large = source.text.len() > 4 * MAX_ELEMENTS && tags().count() > MAX_ELEMENTS;
    let mut open: Vec<Element> = Vec::new();
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let span = Span::from(start..(reader.buffer_position() as usize).min(start + 120));
        let fail =
            |message: &str, help: &str| Diagnostic::error(message, help).of_kind(ErrorKind::Syntax).at(source, span);
        let broken = |cause: &dyn std::fmt::Display| {
            fail(&format!("this is not valid XML: {cause}"), "mend this tag; if the file was cut short, copy it again")
        };
        let finished = match event.map_err(|cause| broken(&cause))? {
            Event::Start(_) | Event::Empty(_) if open.len() >= MAX_NESTING || is_too_large => {
                let message =
                    format!("this XML is past the limit of {MAX_ELEMENTS} elements, nested {MAX_NESTING} deep");
                return Err(fail(&message, "check that it is a model, or split it").of_kind(ErrorKind::Limit));
            }
            Event::Start(tag) => {
                open.push(Element::new(&tag, source, span).map_err(|cause| broken(&cause))?);
                None
            }
            Event::Empty(tag) => Some(Element::new(&tag, source, span).map_err(|cause| broken(&cause))?),
            Event::End(_) => open.pop(),
            Event::DocType(declarations) if declarations.windows(8).any(|word| word == b"<!ENTITY") => {
                return Err(fail(
                    "this XML declares entities, which no model needs",
                    "remove the DOCTYPE, and write their values out",
                ));
            }
            event @ (Event::Text(_) | Event::GeneralRef(_) | Event::CData(_)) => {
                let written = source.text.get(start..reader.buffer_position() as usize).unwrap_or_default();
                if let Some(parent) = open.last_mut() {
                    parent.add_text(&event, written);
                }
                None
            }
            Event::Eof => return Err(early_end(open.last(), source)),
            _ => None,
        };
        match (finished, open.last_mut()) {
            (Some(child), Some(parent)) => parent.children.push(child),
            (Some(root), None) => return Ok(root),
            (None, _) => {}
        }
    }
}

/// The error for a file that ends inside an `open` element, or before it has any.
fn early_end(open: Option<&Element>, source: &Arc<Source>) -> Diagnostic {
    let error = match open {
        Some(inner) => inner.error(
            format!("the file ends before this <{}> does", inner.tag),
            "it was cut short: copy or save it again",
        ),
        None => {
            Diagnostic::error("this file holds no XML", "check that it is the right file").at(source, Span::default())
        }
    };
    error.of_kind(ErrorKind::Syntax)
}

impl Element {
    fn new(tag: &BytesStart<'_>, source: &Arc<Source>, span: Span) -> Result<Element, String> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        // The check for repeated names is quadratic, so the count is bounded first.
        const MAX_ATTRIBUTES: usize = 200;
        let attributes = tag.attributes().enumerate().map(|(index, attribute)| {
            let attribute = attribute.map_err(|cause| cause.to_string())?;
            if index == MAX_ATTRIBUTES {
                return Err(format!("a tag has over {MAX_ATTRIBUTES} attributes"));
            }
            let value = text(&attribute.value);
            let value = if value.contains('&') {
                unescape(&value).map_or_else(|_| value.clone(), |plain| plain.into_owned())
            } else {
                value
            };
            Ok((text(attribute.key.as_ref()), value))
        });
        Ok(Element {
            tag: text(tag.name().as_ref()),
            attributes: attributes.collect::<Result<_, _>>()?,
            text: String::new(),
            children: Vec::new(),
            source: source.clone(),
            span,
        })
    }

    /// `written` is the event as the file has it. White space before any text is left out.
    fn add_text(&mut self, event: &Event<'_>, written: &str) {
        if self.text.is_empty() && written.trim_ascii().is_empty() {
            return;
        }
        self.text += &match event {
            Event::CData(data) => String::from_utf8_lossy(data),
            Event::GeneralRef(_) => unescape(written).unwrap_or(written.into()),
            _ => written.into(),
        };
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn name(&self) -> &str {
        self.attribute("name").unwrap_or_default()
    }

    pub fn child(&self, tag: &str) -> Option<&Element> {
        self.children.iter().find(|child| child.tag == tag)
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message, help).at(&self.source, self.span)
    }

    pub fn past_limit(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.error(message, help).of_kind(ErrorKind::Limit)
    }

    /// The error for a `name` in this element that is none of the `known` ones of its `kind`.
    pub fn unknown_name<'a>(&self, kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        let help = suggestion(name, known, "names");
        self.error(format!("there is no {kind} named `{name}`"), help).of_kind(ErrorKind::UnknownName)
    }

    /// The numbers in `text`, which is this element's `what`.
    pub fn numbers(&self, what: &str, text: &str) -> Result<Vec<f64>, Diagnostic> {
        let number = |word: &str| {
            // Most of a mesh is indices, which read faster as whole numbers.
            let number = word.parse::<u32>().map(f64::from).ok().or_else(|| word.parse().ok());
            number.filter(|number| number.abs() <= LARGEST_NUMBER).ok_or_else(|| {
                let word: String = word.chars().take(40).collect();
                self.error(
                    format!("`{what}` holds `{word}`, which is not an ordinary number"),
                    "write numbers between -1e9 and 1e9, with a point for decimals and spaces between them",
                )
            })
        };
        text.split_ascii_whitespace().map(number).collect()
    }

    /// As [`Element::numbers`], for exactly `N`.
    pub fn array<const N: usize>(&self, what: &str, text: &str) -> Result<[f64; N], Diagnostic> {
        <[f64; N]>::try_from(self.numbers(what, text)?).map_err(|found| {
            self.error(
                format!("`{what}` needs {N} numbers here, and has {}", found.len()),
                format!("give it {N}, with spaces between them"),
            )
        })
    }
}
