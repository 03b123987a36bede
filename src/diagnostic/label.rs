//! What an element is called, and where it is written.

use super::Span;

#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub name: String,
    pub description: Option<String>,
    pub span: Span,
    /// Made by `mirror` from the element at `span`.
    pub is_twin: bool,
}
