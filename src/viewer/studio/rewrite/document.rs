//! Changes to a TOML document that keep its style, whether its elements have headers or are written inline.

use toml_edit::{Array, ArrayOfTables, Decor, DocumentMut, InlineTable, Item, RawString, Table, Value};

use crate::diagnostic::Error;
use crate::spec::text::number;

pub type Entries = Vec<(String, Value)>;

/// `change` returns `None` if the text does not hold what it looks for.
pub fn edit(text: &str, change: impl FnOnce(&mut DocumentMut) -> Option<()>) -> Result<String, Error> {
    let failure = || Error::new("the studio cannot make this edit to the file", "make it in your editor");
    let mut document: DocumentMut = text.parse().map_err(|_| failure())?;
    let uses_crlf = 2 * text.matches("\r\n").count() > text.matches('\n').count();
    let print = |document: &DocumentMut| {
        let mut printed = document.to_string();
        if !text.ends_with('\n') {
            printed.truncate(printed.trim_end().len());
        }
        if uses_crlf { printed.replace("\r\n", "\n").replace('\n', "\r\n") } else { printed }
    };
    let unchanged = print(&document);
    change(&mut document).ok_or_else(failure)?;
    let changed = print(&document);
    // Printing alone evens out line endings and gathers dotted keys. The merge takes that back.
    Ok(diffy::merge(&unchanged, text, &changed).unwrap_or(changed))
}

pub fn entries<const COUNT: usize>(pairs: [(&str, Value); COUNT]) -> Entries {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

pub fn inline(entries: Entries) -> Value {
    InlineTable::from_iter(entries).into()
}

/// `90`, and not `90.0`.
pub fn decimal(value: f64, decimals: i32) -> Value {
    number(value, decimals).parse().unwrap_or_else(|_| value.into())
}

pub fn decimals(values: impl IntoIterator<Item = f64>, decimals: i32) -> Value {
    values.into_iter().map(|value| decimal(value, decimals)).collect()
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

pub fn child<'a>(table: &'a mut Item, key: &str) -> Option<&'a mut Item> {
    table.as_table_like_mut()?.get_mut(key)
}

/// One of the `[[kind]]` tables.
pub fn element<'a>(document: &'a mut DocumentMut, kind: &str, index: usize) -> Option<&'a mut Item> {
    document.get_mut(kind)?.get_mut(index)
}

pub fn elements<'a>(document: &'a DocumentMut, kind: &'a str) -> impl Iterator<Item = &'a Item> {
    (0..).map_while(move |index: usize| document.get(kind)?.get(index))
}

pub fn index_of(document: &DocumentMut, kind: &str, name: &str) -> Option<usize> {
    elements(document, kind).position(|element| element.get("name").and_then(Item::as_str) == Some(name))
}

pub fn set(table: &mut Item, key: &str, value: impl Into<Value>) -> Option<()> {
    if let Some(old) = child(table, key).and_then(Item::as_value_mut) {
        replace(old, value.into());
        return Some(());
    }
    // The space before a closing brace belongs to the last value.
    let last = table.as_inline_table_mut().filter(|own| !own.is_dotted()).and_then(|own| own.iter_mut().last());
    last.into_iter()
        .filter(|(_, last)| !has_comment(last.decor().suffix()))
        .for_each(|(_, last)| last.decor_mut().set_suffix(""));
    table.as_table_like_mut()?.insert(key, Item::Value(value.into()));
    Some(())
}

/// The spaces and the comment around it stay, and so does the spelling of any number in it that is the same.
pub fn replace(old: &mut Value, mut new: Value) {
    let is_same_number = as_number(old).is_some() && as_number(old) == as_number(&new);
    match (&mut *old, &new) {
        (Value::Array(olds), Value::Array(news)) if olds.len() == news.len() => {
            olds.iter_mut().zip(news).for_each(|(old, new)| replace(old, new.clone()));
        }
        _ if is_same_number => {}
        _ => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
    }
}

/// After the last of its kind. Returns its index.
pub fn push_element(document: &mut DocumentMut, kind: &str, entries: Entries) -> Option<usize> {
    let index = elements(document, kind).count();
    match document.entry(kind).or_insert(ArrayOfTables::new().into()) {
        Item::ArrayOfTables(tables) => tables.push(Table::from_iter(entries)),
        other => insert_in_list(other.as_array_mut()?, index, inline(entries)),
    }
    Some(index)
}

/// A comment above it stays, since it may be the heading of a whole section.
pub fn remove_element(document: &mut DocumentMut, kind: &str, index: usize) -> Option<()> {
    let tables = match document.get_mut(kind)? {
        Item::ArrayOfTables(tables) => tables,
        other => return remove_from_list(other.as_array_mut()?, index),
    };
    let removed = tables.get(index)?.clone();
    tables.remove(index);
    let comment = text_of(removed.decor().prefix());
    if comment.contains('#') {
        let headed = document.iter_mut().flat_map(|(_, item)| match item {
            Item::Table(table) => vec![table],
            Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
            _ => Vec::new(),
        });
        match headed.filter(|table| table.position() > removed.position()).min_by_key(|table| table.position()) {
            Some(next) => prepend(next.decor_mut(), &comment),
            None => document.set_trailing(comment + &text_of(Some(document.trailing()))),
        }
    }
    Some(())
}

/// On a line of its own, if its neighbours are.
pub fn insert_in_list(list: &mut Array, index: usize, mut value: Value) {
    let before_others = text_of(list.iter().last().and_then(|last| last.decor().prefix()));
    let gap = before_others.rfind('\n').map_or(" ", |newline| &before_others[newline..]);
    let (is_last, is_only) = (index == list.len(), list.is_empty());
    // A comment at the end of a line is held by what comes next.
    let taken_over = match list.get_mut(index) {
        Some(next) => {
            let before_next = text_of(next.decor().prefix());
            next.decor_mut().set_prefix(gap);
            before_next
        }
        None if is_only => String::new(),
        None => gap.to_owned(),
    };
    *value.decor_mut() = Decor::new(taken_over, "");
    if let Some(last) = list.iter_mut().last().filter(|_| is_last) {
        let after_last = text_of(last.decor().suffix());
        last.decor_mut().set_suffix("");
        let closing = after_last + &text_of(Some(list.trailing()));
        let (comment, closing) = closing.split_at(closing.rfind('\n').unwrap_or(0));
        prepend(
            value.decor_mut(),
            &format!("{comment}{}", if comment.contains('#') && gap == " " { "\n" } else { "" }),
        );
        list.set_trailing(closing);
    }
    list.insert_formatted(index, value);
}

pub fn remove_from_list(list: &mut Array, index: usize) -> Option<()> {
    let before = text_of(list.get(index)?.decor().prefix());
    let after = text_of(list.remove(index).decor().suffix());
    let comment = before.rfind('\n').map_or("", |newline| &before[..newline]);
    let keeping_comment = |own: String| {
        let line_break = if comment.contains('#') && !own.contains('\n') { "\n" } else { "" };
        format!("{comment}{line_break}{own}")
    };
    match list.get_mut(index) {
        Some(next) if has_comment(next.decor().prefix()) => {
            let prefix = keeping_comment(text_of(next.decor().prefix()));
            next.decor_mut().set_prefix(prefix);
        }
        Some(next) => next.decor_mut().set_prefix(before.clone()),
        None => list.set_trailing(keeping_comment(after + &text_of(Some(list.trailing())))),
    }
    Some(())
}

fn text_of(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().to_owned()
}

fn has_comment(raw: Option<&RawString>) -> bool {
    text_of(raw).contains('#')
}

fn prepend(decor: &mut Decor, text: &str) {
    decor.set_prefix(format!("{text}{}", text_of(decor.prefix())));
}
