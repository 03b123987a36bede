//! The `sinew` command. Results go to stdout; warnings, errors and progress to stderr.

mod arguments;
mod check;
mod demo;
mod graphics;
mod new;
mod pose;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use indicatif::ProgressIterator;

use crate::diagnostic::{Diagnostic, Error, is_same_file};
use crate::export::output::{Existing, write_file};
use crate::export::{self, Frames};
use crate::load::Project;
use crate::sequence::Sequence;
use arguments::{Arguments, Command, Input};

/// Runs the command in this process's arguments. It is the binary's entry point, and no part of the
/// library's API.
pub fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        None => demo::run(),
        Some(Command::View { input, paused }) => graphics::view(&input, paused),
        Some(Command::New { name }) => new::run(&name),
        Some(Command::Check { files }) => check::run(&files),
        Some(Command::Pose { input, posing, json }) => pose::run(&input, &posing, json),
        Some(Command::Render(render)) => graphics::render(&render),
        Some(Command::Export { input, output, fps }) => export(&input, &output, fps),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::report(error.diagnostics());
            ExitCode::FAILURE
        }
    }
}

/// Loads the input and shows its warnings. It also returns the files read, none of which may be `output`.
fn load(input: &Input, output: Option<&Path>) -> Result<(Project, Vec<PathBuf>), Error> {
    let mut read = Vec::new();
    let mut project = Project::load(&input.files, &mut read)?;
    if let Some(output) = output.filter(|output| read.iter().any(|path| is_same_file(path, output))) {
        return Err(Error::new(format!("{} is one of the inputs", output.display()), "choose another output file"));
    }
    project.set_in_place(input.in_place);
    terminal::report(&project.warnings());
    Ok((project, read))
}

/// For commands that play one sequence.
fn first_sequence(project: &Project) -> Option<&Sequence> {
    if let [first, _, ..] = &project.sequences[..] {
        let message = format!("only the first sequence, `{}`, is used", first.name);
        terminal::report(&[Diagnostic::warning(message, "run the command once for each sequence")]);
    }
    project.sequences.first()
}

fn export(input: &Input, output: &Path, fps: f64) -> Result<(), Error> {
    let (project, _) = load(input, Some(output))?;
    let sequence = first_sequence(&project);
    let times = Frames::new(sequence.map_or(0.0, Sequence::duration), fps)?.times();
    let count = times.len();
    let times = times.progress_with(terminal::progress_bar(count));
    write_file(output, Existing::Replace, |out| export::csv::write(&project.model, sequence, times, out))?;
    terminal::note(&format!("Wrote {} to {}", terminal::count(count, "frame"), output.display()));
    Ok(())
}
