//! Writes values as a person would type them in TOML.

use std::path::Path;

use crate::geometry::Vec3;

const COMMENT_WIDTH: usize = 110;

pub(crate) fn quoted(text: &str) -> String {
    if text.chars().all(|letter| !letter.is_control() && !matches!(letter, '"' | '\\')) {
        return format!("\"{text}\"");
    }
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// As the key of a table.
pub(crate) fn bare_or_quoted(key: &str) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_bare { key.to_owned() } else { quoted(key) }
}

/// With no more decimals than it needs.
pub(crate) fn number(value: f64, decimals: i32) -> String {
    let scale = 10f64.powi(decimals);
    // Adding zero turns −0 into 0.
    shortest((value * scale).round() / scale + 0.0)
}

/// To thirteen significant digits, which hides the rounding of a change of units.
pub(crate) fn digits(value: f64) -> String {
    shortest(format!("{value:.12e}").parse().unwrap_or(value) + 0.0)
}

fn shortest(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-9..1e15).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}").to_lowercase() }
}

pub(crate) fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<T> = items.into_iter().collect();
    format!("[{}]", items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", "))
}

/// To the nanometre.
pub(crate) fn vector(vector: &Vec3) -> String {
    list(vector.iter().map(|&part| number(part, 9)))
}

/// Lines that start with `#`, with long ones folded.
pub(crate) fn comment(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for written in text.trim().lines() {
        lines.push("#".to_owned());
        for word in
            written.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty())
        {
            match lines.last_mut().filter(|line| line.len() == 1 || line.len() + word.len() < COMMENT_WIDTH) {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(format!("# {word}")),
            }
        }
    }
    lines.dedup();
    lines.into_iter().map(|line| line + "\n").collect()
}

/// How the file `from`, which need not exist yet, refers to `path`.
pub(crate) fn relative_path(path: &Path, from: &Path) -> String {
    let folder = from.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let [path, folder] = [path, folder].map(|own| own.canonicalize().unwrap_or_else(|_| own.to_owned()));
    pathdiff::diff_paths(&path, folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
}
