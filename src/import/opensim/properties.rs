//! OpenSim writes each of an object's properties as a child element.

use super::offset;
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Vec3};
use crate::spec::xml::Element;

/// Radians or metres.
const NO_LIMIT: f64 = 1000.0;

/// OpenSim also reads a vector written as `(1, 2, 3)`.
fn with_spaces(text: &str) -> String {
    text.replace([',', '(', ')'], " ")
}

impl Properties for Element {
    fn element(&self) -> &Element {
        self
    }
}

pub(super) trait Properties {
    fn element(&self) -> &Element;

    fn word(&self, tag: &str) -> Option<&str> {
        self.element().child(tag).map(|child| child.text.trim()).filter(|text| !text.is_empty())
    }

    fn socket(&self, name: &str) -> Option<&str> {
        self.word(&format!("socket_{name}")).or_else(|| self.word(&format!("socket_{name}_connectee_name")))
    }

    /// What format 30501 has in place of a socket.
    fn connector(&self, name: &str) -> Option<&str> {
        let connectors = &self.element().child("connectors")?.children;
        connectors.iter().find(|connector| connector.name() == name)?.word("connectee_name")
    }

    fn flag(&self, tag: &str) -> Result<Option<bool>, Diagnostic> {
        match self.word(tag).map(str::to_lowercase).as_deref() {
            None => Ok(None),
            Some("true" | "1") => Ok(Some(true)),
            Some("false" | "0") => Ok(Some(false)),
            Some(_) => Err(self
                .element()
                .child(tag)
                .unwrap_or(self.element())
                .error(format!("`{tag}` is not a flag"), "write true or false")),
        }
    }

    /// Format 4 switches an object off by a false `flag`, and older ones by `isDisabled`.
    fn is_enabled(&self, flag: &str) -> Result<bool, Diagnostic> {
        Ok(self.flag(flag)? != Some(false) && self.flag("isDisabled")? != Some(true))
    }

    fn values<const N: usize>(&self, tag: &str) -> Result<Option<[f64; N]>, Diagnostic> {
        let written = self.element().child(tag).filter(|child| !child.text.trim().is_empty());
        written.map(|child| child.array(tag, &with_spaces(&child.text))).transpose()
    }

    /// Its `range`, in which a limit such as `1e10` or `Inf` stands for none.
    fn range(&self) -> Result<Option<[f64; 2]>, Diagnostic> {
        let text = with_spaces(self.word("range").unwrap_or_default());
        match text.split_whitespace().map(str::parse::<f64>).collect::<Result<Vec<_>, _>>().as_deref() {
            Ok(&[least, most]) if !least.is_nan() && !most.is_nan() => {
                Ok(Some([least, most].map(|limit| limit.clamp(-NO_LIMIT, NO_LIMIT))))
            }
            _ => self.values("range"),
        }
    }

    fn list(&self, tag: &str) -> Result<Vec<f64>, Diagnostic> {
        self.element().child(tag).map_or(Ok(Vec::new()), |child| child.numbers(tag, &with_spaces(&child.text)))
    }

    fn value(&self, tag: &str) -> Result<Option<f64>, Diagnostic> {
        Ok(self.values(tag)?.map(|[value]| value))
    }

    fn vector(&self, tag: &str) -> Result<Vec3, Diagnostic> {
        Ok(self.values(tag)?.map_or(Vec3::zeros(), Vec3::from))
    }

    fn offset(&self, translation: &str, orientation: &str) -> Result<Frame, Diagnostic> {
        Ok(offset(self.vector(translation)?, self.vector(orientation)?))
    }

    /// What a set holds.
    fn objects(&self) -> &[Element] {
        self.element().child("objects").map_or(&[], |objects| &objects.children)
    }

    fn set(&self, tag: &str) -> &[Element] {
        self.element().child(tag).map_or(&[], Element::objects)
    }
}
