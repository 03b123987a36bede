//! Gives values their spans, and rounds them as the file will hold them. So a model that is opened directly is the
//! same as its converted file, to the bit.

use std::cell::Cell;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span};
use crate::geometry::Vec3;
use crate::import::anatomy::Origin;
use crate::spec::skeleton::{Number, Triple};
use crate::spec::text::{rounded, significant};
use crate::spec::{LARGEST_NUMBER, Located, Name};

/// The decimals of a length: a nanometre.
pub(super) const FINE: i32 = 9;
/// The decimals of what needs less, such as a limit.
pub(super) const COARSE: i32 = 6;

pub(super) struct Values {
    sources: Vec<Arc<Source>>,
    /// Of the element that is being converted.
    span: Span,
    /// The first element that gave a number which a skeleton file cannot hold.
    overflow: Cell<Option<Span>>,
}

impl Values {
    pub fn new(main: &Arc<Source>) -> Values {
        Values { sources: vec![main.clone()], span: Span::default(), overflow: Cell::new(None) }
    }

    /// The values that follow come from this element.
    pub fn move_to(&mut self, origin: &Origin) {
        let known = self.sources.iter().rposition(|source| Arc::ptr_eq(source, &origin.source));
        let file = known.unwrap_or_else(|| {
            self.sources.push(origin.source.clone());
            self.sources.len() - 1
        });
        self.span = Span { file, ..origin.span };
    }

    pub fn located<T>(&self, value: T) -> Located<T> {
        Located { value, span: self.span }
    }

    pub fn name(&self, name: &str) -> Name {
        self.located(name.to_owned())
    }

    pub fn rounded(&self, value: f64, decimals: i32) -> f64 {
        self.checked(rounded(value, decimals))
    }

    /// To thirteen significant digits, which hides the rounding of a change of units.
    pub fn significant(&self, value: f64) -> f64 {
        self.checked(significant(value, 13))
    }

    pub fn number(&self, value: f64, decimals: i32) -> Number {
        self.located(self.rounded(value, decimals))
    }

    pub fn triple(&self, vector: Vec3, decimals: i32) -> Triple {
        self.located(vector.map(|part| self.rounded(part, decimals)).into())
    }

    /// A position or a direction.
    pub fn vector(&self, vector: Vec3) -> Triple {
        self.triple(vector, FINE)
    }

    fn checked(&self, value: f64) -> f64 {
        if value.is_nan() || value.abs() > LARGEST_NUMBER {
            self.overflow.set(self.overflow.get().or(Some(self.span)));
        }
        value
    }

    pub fn finish(self) -> Result<Vec<Arc<Source>>, Diagnostic> {
        let Some(span) = self.overflow.get() else { return Ok(self.sources) };
        let help = "keep its sizes, ranges and functions between -1e9 and 1e9, in metres and degrees";
        Err(Diagnostic::past_limit("this gives a number that is too large", help).at(&self.sources[span.file], span))
    }
}
