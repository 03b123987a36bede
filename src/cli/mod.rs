//! The `sinew` command. Results go to stdout; warnings, errors and progress to stderr.

mod arguments;
mod bench;
mod check;
mod demo;
mod dynamics;
mod export;
mod fit;
mod graphics;
mod import;
mod load_summary;
mod loading;
mod loads;
mod new;
mod plot;
mod pose;
mod posing;
mod staging;
mod sweep;
mod terminal;
mod values;
mod what_if;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::files::generated;
use crate::loads::Request;
use crate::spec::{self, schema};
use crate::{Diagnostic, Error, Files, LoadOptions, Project, Sequence};
use arguments::{Arguments, Command, Input, Kind};

/// Runs the command in this process's arguments. It is the binary's entry point, and no part of the
/// library's API.
pub fn main() -> ExitCode {
    #[cfg(unix)]
    crate::files::unfinished::remove_on_interrupt();
    let outcome = match Arguments::parse().command {
        None => demo::run(),
        Some(Command::View(arguments)) => graphics::view(&arguments),
        Some(Command::New { name, from }) => new::run(&name, from.as_deref()),
        Some(Command::Check { files, clips }) => check::run(&files, &clips.options()),
        Some(Command::Pose { input, posing, json, physics }) => pose::run(&input, &posing, &physics, json),
        Some(Command::Loads(arguments)) => loads::run(&arguments),
        Some(Command::Sweep(arguments)) => sweep::run(&arguments),
        Some(Command::WhatIf(arguments)) => what_if::run(&arguments),
        Some(Command::Render(render)) => graphics::render(&render),
        Some(Command::Export(arguments)) => export::run(&arguments),
        Some(Command::Import(arguments)) => import::run(&arguments),
        Some(Command::Fit(arguments)) => fit::run(&arguments),
        Some(Command::Bench { files, json }) => bench::run(&files, json),
        Some(Command::Schema { kind: Kind::Skeleton }) => terminal::print(&schema::of::<spec::skeleton::Skeleton>()),
        Some(Command::Schema { kind: Kind::Sequence }) => terminal::print(&schema::of::<spec::sequence::Sequence>()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "sinew", &mut script);
            terminal::print(&String::from_utf8_lossy(&script))
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::report(error.diagnostics());
            ExitCode::FAILURE
        }
    }
}

/// Loads the input and shows its warnings. None of the files that it reads may be `output`.
fn load(input: &Input, request: &Request, output: Option<&Path>) -> Result<(Project, LoadOptions, Files), Error> {
    let mut files = Files::on_disk();
    let mut project = Project::load_with(&input.files, &input.clips.options(), &mut files)?;
    let options = request.read_for_showing(&mut project, &mut files)?;
    if let Some(output) = output {
        refuse_as_output(output, &files)?;
    }
    project.set_in_place(input.in_place);
    terminal::report(&project.warnings());
    Ok((project, options, files))
}

fn refuse_as_output(output: &Path, inputs: &Files) -> Result<(), Error> {
    if inputs.paths_read().any(|path| inputs.is_same_file(path, output)) {
        return Err(Error::new(format!("{} is one of the inputs", output.display()), "choose another output file"));
    }
    Ok(())
}

/// Writes what `import` or `fit` has made, and says so if that took the place of the user's own work.
fn write_generated(output: &Path, text: &str) -> Result<(), Error> {
    if let Some(backup) = generated::write(output, text)? {
        terminal::note(&format!(
            "The earlier {} may hold your own work, and is kept as {}",
            output.display(),
            backup.display()
        ));
    }
    Ok(())
}

/// For commands that play one sequence.
fn first_sequence(project: &Project) -> Option<&Sequence> {
    if let [first, _, ..] = &project.sequences[..] {
        let message = format!("only the first sequence, `{}`, is used", first.name());
        terminal::report(&[Diagnostic::warning(
            message,
            "choose a clip with --clip, or run the command once for each sequence",
        )]);
    }
    project.sequences.first()
}
