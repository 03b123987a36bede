//! Feeds a parsed TOML tree to serde.
//!
//! The `toml` crate's own deserializer stops at the first mistake, takes `nan` for a number and
//! ignores a list's surplus items. This one logs each mistake at its place and reads on.

use std::cell::RefCell;

use serde::de::{DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::mistake::Mistake;
use super::value::WITH_PLACE;
use crate::diagnostic::{Report, Span, nearest, suggestion};

/// Products and squares of numbers this large are still far from overflow.
pub(crate) const LARGEST_NUMBER: f64 = 1e9;
/// Takes the place of a number that is none. Most keys accept it.
const STAND_IN: f64 = 0.5;

pub(super) struct Log {
    pub report: Report,
    pub lost_a_value: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    value: &'a DeValue<'a>,
    span: Span,
    /// The key that holds this value, or the list that it is in.
    key: &'a str,
    log: &'a RefCell<Log>,
}

pub(super) fn number(value: &DeValue<'_>) -> Option<f64> {
    match value {
        DeValue::Integer(integer) => {
            Some(i128::from_str_radix(integer.as_str(), integer.radix()).map_or(f64::INFINITY, |whole| whole as f64))
        }
        DeValue::Float(float) => Some(float.as_str().parse().unwrap_or(f64::NAN)),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a DeValue<'a>, log: &'a RefCell<Log>) -> Self {
        Reader { value: document, span: Span::default(), key: "file", log }
    }

    fn child(self, key: &'a str, value: &'a Spanned<DeValue<'a>>) -> Self {
        Reader { value: value.get_ref(), span: value.span().into(), key, ..self }
    }

    fn logged<T>(self, result: Result<T, Mistake>) -> Result<T, Mistake> {
        result.map_err(|mistake| {
            let mut log = self.log.borrow_mut();
            log.lost_a_value = true;
            if let Some((message, help)) = mistake.explain(self.key, self.value) {
                log.report.error(self.span, message, help);
            }
            Mistake::Logged
        })
    }

    fn usable(self, number: f64) -> f64 {
        if number.abs() <= LARGEST_NUMBER {
            return number;
        }
        let message = if number.is_finite() {
            format!("`{}` holds a number that is too large", self.key)
        } else {
            format!("`{}` holds `{}`, which is not a finite number", self.key, number.to_string().to_lowercase())
        };
        let report = &mut self.log.borrow_mut().report;
        report.error(self.span, message, "write an ordinary number, between -1e9 and 1e9");
        report.mark_replaced(self.span);
        STAND_IN
    }

    /// The table's entries. With `known` keys, any other is reported, and a misspelt one is then read
    /// as what it was meant to be.
    fn entries(self, table: &'a DeTable<'a>, known: Option<&'static [&'static str]>) -> Entries<'a> {
        let mut entries: Vec<(Span, Reader<'a>)> = Vec::with_capacity(table.len());
        for (written, value) in table {
            let (mut key, span): (&str, Span) = (written.get_ref(), written.span().into());
            if let Some(known) = known.filter(|known| !known.contains(&key)) {
                if self.log.borrow().report.is_full() {
                    continue;
                }
                let help = suggestion(key, known.iter().copied(), "keys");
                self.log.borrow_mut().report.error(span, format!("unknown key `{key}` in this {}", self.key), help);
                let is_free =
                    |meant: &&str| !table.contains_key(*meant) && entries.iter().all(|(_, e)| e.key != *meant);
                match nearest(key, known.iter().copied()).filter(is_free) {
                    Some(meant) => key = meant,
                    None => continue,
                }
            }
            entries.push((span, self.child(key, value)));
        }
        Entries { entries: entries.into_iter(), current: self }
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.logged(match self.value {
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Boolean(flag) => visitor.visit_bool(*flag),
            DeValue::Array(items) => visitor.visit_seq(Items(items.iter().map(|item| self.child(self.key, item)))),
            DeValue::Table(table) => visitor.visit_map(self.entries(table, None)),
            other => number(other).ok_or(Mistake::WrongKind).and_then(|number| visitor.visit_f64(self.usable(number))),
        })
    }

    /// One name may stand for a list of one.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.value {
            DeValue::String(_) => self.logged(visitor.visit_seq(Items(std::iter::once(self)))),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, wanted: usize, visitor: V) -> Result<V::Value, Mistake> {
        match self.value {
            DeValue::Array(items) if items.len() != wanted => {
                self.logged(Err(Mistake::WrongCount { wanted, found: items.len() }))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        self.logged(match self.value {
            DeValue::Table(table) => visitor.visit_map(self.entries(table, Some(keys))),
            _ => Err(Mistake::WrongKind),
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        self.logged(match self.value {
            DeValue::String(word) => visitor.visit_enum(word.as_ref().into_deserializer()),
            _ => Err(Mistake::WrongKind),
        })
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Mistake> {
        if name == WITH_PLACE {
            visitor.visit_seq(PlaceThenValue { reader: self, served: 0 })
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_some(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        tuple_struct map identifier
    }
}

struct Items<I>(I);

impl<'de, 'a, I: Iterator<Item = Reader<'a>>> SeqAccess<'de> for Items<I> {
    type Error = Mistake;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mistake> {
        let Some(item) = self.0.next() else { return Ok(None) };
        if item.value.is_table() && item.log.borrow().report.is_full() {
            item.log.borrow_mut().lost_a_value = true;
            return Ok(None);
        }
        seed.deserialize(item).map(Some)
    }
}

struct Entries<'a> {
    /// The span of each key, and its value.
    entries: std::vec::IntoIter<(Span, Reader<'a>)>,
    current: Reader<'a>,
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Mistake;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mistake> {
        let Some((span, entry)) = self.entries.next() else { return Ok(None) };
        self.current = entry;
        seed.deserialize(Reader { value: &DeValue::String(entry.key.into()), span, ..entry }).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mistake> {
        self.current.logged(seed.deserialize(self.current))
    }
}

/// The answer to [`WITH_PLACE`].
struct PlaceThenValue<'a> {
    reader: Reader<'a>,
    served: usize,
}

impl<'de> SeqAccess<'de> for PlaceThenValue<'_> {
    type Error = Mistake;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mistake> {
        self.served += 1;
        match self.served {
            1 => seed.deserialize(self.reader.span.start.into_deserializer()),
            2 => seed.deserialize(self.reader.span.end.into_deserializer()),
            3 => seed.deserialize(self.reader.value.is_table().into_deserializer()),
            _ => seed.deserialize(self.reader),
        }
        .map(Some)
    }
}
