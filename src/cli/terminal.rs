//! Writing to the terminal, without a panic when nobody is listening.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use annotate_snippets::Renderer;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tabwriter::TabWriter;

use crate::diagnostic::{Diagnostic, Error, render_all};

/// Writes a result to stdout. A reader that has gone away, such as `head`, is no error.
pub(super) fn print(text: &str) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the result: {cause}"), "check that the disk has room"))
        }
        _ => Ok(()),
    }
}

/// Writes a line to stderr. If that fails, there is nowhere left to say so.
pub(super) fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub(super) fn note_written(path: &Path) {
    note(&format!("Wrote {}", path.display()));
}

pub(super) fn report(diagnostics: &[Diagnostic]) {
    if !diagnostics.is_empty() {
        let in_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let renderer = if in_colour { Renderer::styled() } else { Renderer::plain() };
        note(&format!("{}\n", render_all(diagnostics, &renderer)));
    }
}

/// A bar that is told how many frames are done, and of how many. It shows on a terminal only.
pub(super) fn progress() -> impl Fn(usize, usize) {
    let style = ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
    move |done, count| {
        if bar.length() != Some(count as u64) {
            bar.set_length(count as u64);
        }
        bar.set_position(done as u64);
    }
}

/// The same bar, for work that its listener could cancel. This one never does.
pub(super) fn uncancelled_progress() -> impl Fn(usize, usize) -> Result<(), Error> {
    let bar = progress();
    move |done, count| {
        bar(done, count);
        Ok(())
    }
}

/// Aligned columns under a header, or nothing if there are no rows.
pub(super) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        cells.iter().map(|cell| cell.replace(char::is_control, " ")).collect::<Vec<_>>().join("\t")
    };
    let rows: Vec<String> = rows.into_iter().map(line).collect();
    if rows.is_empty() {
        return String::new();
    }
    let mut aligned = TabWriter::new(Vec::new());
    // Writing to memory cannot fail.
    let _ = writeln!(aligned, "{}\n{}\n", header.join("\t"), rows.join("\n"));
    let text = String::from_utf8_lossy(&aligned.into_inner().unwrap_or_default()).into_owned();
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// "1 bone" or "2 bones".
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
