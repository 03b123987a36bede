//! The kinds of value that both formats are made of.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use crate::diagnostic::Span;

/// Asks the reader for `(start, end, is_table)` and then the value.
pub(super) const WITH_PLACE: &str = "$with_place";

/// A value and where it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(transparent)]
pub(crate) struct Located<T> {
    pub value: T,
    #[serde(skip)]
    pub span: Span,
}

pub(crate) type Name = Located<String>;

/// A value that code has made, and that no file holds yet.
pub(crate) fn placeless<T>(value: T) -> Located<T> {
    Located { value, span: Span::default() }
}

/// A free table for users' own tools.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(transparent)]
pub(crate) struct Extras {
    _entries: BTreeMap<String, IgnoredAny>,
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A value with a short form and a table form.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum TableOr<Short, Table> {
    Short(Short),
    Table(Table),
}

impl<Short: Default, Table> Default for TableOr<Short, Table> {
    fn default() -> Self {
        TableOr::Short(Short::default())
    }
}

/// A key that holds its default is not written.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Red, green and blue in sRGB, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Color(pub [f32; 3]);

impl Color {
    /// That `part` of the way to `other`.
    pub fn towards(self, other: Color, part: f32) -> Color {
        Color([0, 1, 2].map(|channel| self.0[channel] + (other.0[channel] - self.0[channel]) * part))
    }
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(items: &mut A) -> Result<T, A::Error> {
    items.next_element()?.ok_or_else(|| A::Error::custom("a value is missing"))
}

/// Reads a value once its place and kind are known.
trait FromPlace<'de>: Sized {
    fn read<A: SeqAccess<'de>>(span: Span, is_table: bool, value: &mut A) -> Result<Self, A::Error>;
}

struct PlaceVisitor<T>(PhantomData<T>);

impl<'de, T: FromPlace<'de>> Visitor<'de> for PlaceVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<T, A::Error> {
        let span = Span::from(next(&mut items)?..next(&mut items)?);
        T::read(span, next(&mut items)?, &mut items)
    }
}

impl<'de, T: Deserialize<'de>> FromPlace<'de> for Located<T> {
    fn read<A: SeqAccess<'de>>(span: Span, _: bool, value: &mut A) -> Result<Self, A::Error> {
        Ok(Located { value: next(value)?, span })
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_newtype_struct(WITH_PLACE, PlaceVisitor(PhantomData))
    }
}

impl<'de, S: Deserialize<'de>, T: Deserialize<'de>> FromPlace<'de> for TableOr<S, T> {
    fn read<A: SeqAccess<'de>>(_: Span, is_table: bool, value: &mut A) -> Result<Self, A::Error> {
        if is_table { next(value).map(TableOr::Table) } else { next(value).map(TableOr::Short) }
    }
}

impl<'de, S: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for TableOr<S, T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_newtype_struct(WITH_PLACE, PlaceVisitor(PhantomData))
    }
}

/// Reads on past a broken element, which the reader has logged, to find the mistakes in the others.
pub(super) fn every_element<'de, D: Deserializer<'de>, T: Deserialize<'de>>(reader: D) -> Result<Vec<T>, D::Error> {
    struct Elements<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Elements<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list of tables")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
            Ok(std::iter::from_fn(|| items.next_element().transpose()).flatten().collect())
        }
    }

    reader.deserialize_seq(Elements(PhantomData))
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        // Seven decimals hold an `f32` of this size, and hide the digits that widening it adds.
        writer.collect_seq(self.0.map(|channel| super::text::rounded(channel.into(), 7)))
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct HexOrChannels;

        impl<'de> Visitor<'de> for HexOrChannels {
            type Value = Color;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a colour")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Color, E> {
                let digits = text.strip_prefix('#').filter(|hex| hex.len() == 6 && !hex.starts_with('+'));
                let packed = digits.and_then(|hex| u32::from_str_radix(hex, 16).ok());
                let [_, rgb @ ..] = packed.ok_or_else(|| E::custom(format!("`{text}` is not a colour")))?.to_be_bytes();
                Ok(Color(rgb.map(|channel| f32::from(channel) / 255.0)))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Color, A::Error> {
                let channels: Vec<f64> =
                    std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>()?;
                match <[f64; 3]>::try_from(channels) {
                    Ok(rgb) if rgb.iter().all(|channel| (0.0..=1.0).contains(channel)) => {
                        Ok(Color(rgb.map(|c| c as f32)))
                    }
                    _ => Err(A::Error::custom("a colour has three channels, each from 0 to 1")),
                }
            }
        }

        reader.deserialize_any(HexOrChannels)
    }
}

/// `N` numbers, or one for all of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OneOr<const N: usize>(pub [f64; N]);

impl<const N: usize> Default for OneOr<N> {
    fn default() -> Self {
        OneOr([1.0; N])
    }
}

impl<const N: usize> Serialize for OneOr<N> {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        writer.collect_seq(self.0)
    }
}

impl<'de, const N: usize> Deserialize<'de> for OneOr<N> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct Numbers<const N: usize>;

        impl<'de, const N: usize> Visitor<'de> for Numbers<N> {
            type Value = OneOr<N>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a size")
            }

            fn visit_f64<E>(self, all: f64) -> Result<OneOr<N>, E> {
                Ok(OneOr([all; N]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<OneOr<N>, A::Error> {
                let mut numbers = [0.0; N];
                for number in &mut numbers {
                    *number = next(&mut items)?;
                }
                Ok(OneOr(numbers))
            }
        }

        reader.deserialize_tuple(N, Numbers)
    }
}
