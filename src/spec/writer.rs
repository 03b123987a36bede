//! Writes a skeleton's spec as TOML, laid out as a person would write it.

use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Array, DocumentMut, Item, Table, Value};

use super::skeleton::Skeleton;
use super::text::{comment, shortest};

const NAMES_PER_LINE: usize = 6;

/// `heading` becomes a comment at the top.
pub(crate) fn to_toml(skeleton: &Skeleton, heading: &str) -> String {
    let mut document: DocumentMut = toml_edit::ser::to_document(skeleton).expect("a spec holds only what TOML can");
    for (_, item) in document.iter_mut() {
        // Each element gets a header of its own, such as [[bone]] or [physics].
        *item = match std::mem::take(item).into_array_of_tables() {
            Ok(tables) => Item::ArrayOfTables(tables),
            Err(other) => other.into_table().map_or_else(|value| value, Item::Table),
        };
    }
    Layout.visit_document_mut(&mut document);
    if heading.is_empty() { document.to_string() } else { format!("{}\n{document}", comment(heading)) }
}

struct Layout;

impl VisitMut for Layout {
    fn visit_table_mut(&mut self, table: &mut Table) {
        // A custom joint is too long for one line, so it is written as `joint.motions = …` and so on.
        if let Some(joint) = table.get_mut("joint").and_then(Item::as_inline_table_mut) {
            joint.set_dotted(joint.contains_key("motions"));
        }
        visit_mut::visit_table_mut(self, table);
    }

    fn visit_array_mut(&mut self, array: &mut Array) {
        visit_mut::visit_array_mut(self, array);
        let per_line = match array.get(0) {
            Some(Value::InlineTable(_)) => 1,
            Some(Value::String(_)) => NAMES_PER_LINE,
            _ => return,
        };
        if array.len() > per_line {
            array.iter_mut().step_by(per_line).for_each(|item| item.decor_mut().set_prefix("\n    "));
            array.set_trailing("\n");
            array.set_trailing_comma(true);
        }
    }

    /// `90`, and not `90.0`.
    fn visit_value_mut(&mut self, value: &mut Value) {
        match value.as_float().and_then(|number| shortest(number).parse().ok()) {
            Some(shorter) => *value = shorter,
            None => visit_mut::visit_value_mut(self, value),
        }
    }
}
