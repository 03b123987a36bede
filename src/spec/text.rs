//! Numbers, names and comments as a person would type them in TOML.

const COMMENT_WIDTH: usize = 110;

pub(crate) fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

pub(crate) fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    // Adding zero turns −0 into 0.
    (value * scale).round() / scale + 0.0
}

/// To so many significant digits.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0
}

/// With no more decimals than it needs.
pub(crate) fn number(value: f64, decimals: i32) -> String {
    shortest(rounded(value, decimals))
}

/// The fewest digits that read back as `value`.
pub(super) fn shortest(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-9..1e15).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}").to_lowercase() }
}

pub(crate) fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<T> = items.into_iter().collect();
    format!("[{}]", items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", "))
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
