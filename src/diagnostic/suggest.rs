//! Guesses what a misspelt word was meant to be.

use super::{Diagnostic, ErrorKind};

/// Longer lists are cut short in a remedy.
const MAX_LISTED: usize = 20;
/// Comparing costs the product of two lengths, and nobody misspells a word this long.
const MAX_WORD_BYTES: usize = 200;
/// Only so many are compared, so that a huge file of mistakes is refused quickly.
const MAX_CANDIDATES: usize = 2000;

/// The known word that is a plausible slip away from `word`.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > MAX_WORD_BYTES {
        return None;
    }
    let word = word.to_lowercase();
    let allowed = word.chars().count().div_ceil(3);
    known
        .into_iter()
        .take(MAX_CANDIDATES)
        .filter(|candidate| candidate.len() <= MAX_WORD_BYTES)
        .filter_map(|candidate| {
            let lower = candidate.to_lowercase();
            let distance = strsim::osa_distance(&word, &lower);
            let abbreviates = word.len() >= 3 && lower.starts_with(&word);
            (distance <= allowed || abbreviates).then_some((distance, candidate))
        })
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// A remedy for an unknown word: the nearest one, or else the choices. `kinds` is a plural noun.
pub(crate) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>, kinds: &str) -> String {
    let known: Vec<&str> = known.into_iter().take(MAX_CANDIDATES).collect();
    if let Some(nearest) = nearest(word, known.iter().copied()) {
        return format!("did you mean `{nearest}`?");
    }
    if known.is_empty() {
        return format!("there are no {kinds} yet: add one, or remove this");
    }
    let listed: Vec<String> = known.iter().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    let more = if known.len() > MAX_LISTED { ", ..." } else { "" };
    format!("use one of the {kinds}: {}{more}", listed.join(", "))
}

/// The error for a `name` that `file` does not have. `kind` and `kinds` are what it should name, such as "bone" and
/// "bones".
pub(crate) fn unknown_name<'a>(
    file: &str,
    [kind, kinds]: [&str; 2],
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    Diagnostic::error(format!("{file} has no {kind} named `{name}`"), suggestion(name, known, kinds))
        .of_kind(ErrorKind::UnknownName)
}
