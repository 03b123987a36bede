//! Gives something a new name, wherever a skeleton or a sequence mentions it.

use std::ops::Range;

use toml_edit::{Document, Item};

use crate::spec::text::quoted;

/// Each has names of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Bone,
    Joint,
    /// A muscle or a group.
    Control,
    Wrap,
}

#[derive(Clone, Debug)]
pub struct Rename {
    pub kind: Kind,
    pub old: String,
    pub new: String,
}

/// What the text under `key` names, in a table that is under `outer`.
fn kind_of_value(outer: &str, key: &str) -> Option<Kind> {
    match (outer, key) {
        ("bone", "name") | (_, "parent" | "bone" | "origin" | "tendon" | "via" | "feet") => Some(Kind::Bone),
        ("joint", "name") | (_, "coordinate" | "moves") => Some(Kind::Joint),
        ("muscle" | "group", "name") | (_, "muscle" | "muscles" | "contract" | "release") => Some(Kind::Control),
        ("wrap", "name") | (_, "wrap") => Some(Kind::Wrap),
        _ => None,
    }
}

/// What the keys of the table under `key` name.
fn kind_of_keys(key: &str) -> Option<Kind> {
    match key {
        "moves" | "pose" => Some(Kind::Joint),
        "weights" => Some(Kind::Control),
        _ => None,
    }
}

/// A text that is not TOML stays as it is.
pub fn apply(text: &str, renames: &[Rename]) -> String {
    let mut splices = Vec::new();
    if let Ok(document) = Document::parse(text) {
        find_mentions(document.as_item(), ["", ""], renames, &mut splices);
    }
    splices.sort_by_key(|(range, _)| range.start);
    let mut text = text.to_owned();
    splices.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
    text
}

fn find_mentions(item: &Item, [outer, key]: [&str; 2], renames: &[Rename], splices: &mut Vec<(Range<usize>, String)>) {
    let renamed = |kind: Option<Kind>, name: &str| {
        let own = renames.iter().filter(|rename| Some(rename.kind) == kind);
        own.into_iter().find_map(|Rename { kind, old, new }| {
            // A ball's coordinates are its joint's name, a dot and an axis.
            let axis = name
                .strip_prefix(old.as_str())
                .filter(|rest| rest.is_empty() || (*kind == Kind::Joint && rest.starts_with('.')))?;
            Some(format!("{new}{axis}"))
        })
    };
    if let Some(name) = item.as_str() {
        splices.extend(item.span().zip(renamed(kind_of_value(outer, key), name).as_deref().map(quoted)));
    } else if let Some(table) = item.as_table_like().filter(|_| key != "extras") {
        for (inner, value) in table.iter() {
            let new_key = renamed(kind_of_keys(key), inner).map(|new| toml_edit::Key::new(new).to_string());
            splices.extend(table.key(inner).and_then(toml_edit::Key::span).zip(new_key));
            find_mentions(value, [key, inner], renames, splices);
        }
    } else {
        (0..)
            .map_while(|index: usize| item.get(index))
            .for_each(|own| find_mentions(own, [outer, key], renames, splices));
    }
}
