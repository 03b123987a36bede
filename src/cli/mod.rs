//! The `sinew` command. Results go to stdout; warnings, errors and progress to stderr.

mod arguments;
mod bench;
mod check;
mod demo;
mod fit;
mod graphics;
mod import;
mod new;
mod pose;
mod posing;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::diagnostic::{Diagnostic, Error, is_same_file};
use crate::export::output::Existing;
use crate::export::{Export, FORMATS, Format};
use crate::load::Project;
use crate::sequence::Sequence;
use crate::spec::{self, schema};
use arguments::{Arguments, Command, Input, Kind, has_extension};

/// Runs the command in this process's arguments. It is the binary's entry point, and no part of the
/// library's API.
pub fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        None => demo::run(),
        Some(Command::View { input, paused }) => graphics::view(&input, paused),
        Some(Command::New { name, from }) => new::run(&name, from.as_deref()),
        Some(Command::Check { files }) => check::run(&files),
        Some(Command::Pose { input, posing, json }) => pose::run(&input, &posing, json),
        Some(Command::Render(render)) => graphics::render(&render),
        Some(Command::Export(arguments)) => export(&arguments),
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

/// Loads the input and shows its warnings. It also returns the files read, none of which may be `output`.
fn load(input: &Input, output: Option<&Path>) -> Result<(Project, Vec<PathBuf>), Error> {
    let mut read = Vec::new();
    let mut project = Project::load(&input.files, &mut read)?;
    output.map_or(Ok(()), |output| refuse_as_output(output, &read))?;
    project.set_in_place(input.in_place);
    terminal::report(&project.warnings());
    Ok((project, read))
}

fn refuse_as_output(output: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    if inputs.iter().any(|path| is_same_file(path, output)) {
        return Err(Error::new(format!("{} is one of the inputs", output.display()), "choose another output file"));
    }
    Ok(())
}

/// For commands that play one sequence.
fn first_sequence(project: &Project) -> Option<&Sequence> {
    if let [first, _, ..] = &project.sequences[..] {
        let message = format!("only the first sequence, `{}`, is used", first.name);
        terminal::report(&[Diagnostic::warning(message, "run the command once for each sequence")]);
    }
    project.sequences.first()
}

fn export(arguments::Export { input, output, fps, scale, bones_only }: &arguments::Export) -> Result<(), Error> {
    let (project, _) = load(input, Some(output))?;
    let format = FORMATS
        .into_iter()
        .find(|(extension, _)| has_extension(output, extension))
        .map_or(Format::Csv, |(_, format)| format);
    if (scale.is_some() && format != Format::Bvh) || (*bones_only && matches!(format, Format::Csv | Format::Mot)) {
        let help = "--scale is for .bvh, and --bones-only for .glb and .gltf";
        return Err(Error::new(format!("that flag means nothing for {}", output.display()), help));
    }
    let sequences = if format.holds_clips() {
        &project.sequences[..]
    } else {
        first_sequence(&project).map_or(&[][..], std::slice::from_ref)
    };
    let (model, progress) = (&project.model, terminal::progress());
    Export {
        model,
        sequences,
        format,
        fps: *fps,
        scale: scale.unwrap_or(1.0),
        bones_only: *bones_only,
        progress: &progress,
    }
    .save(output, Existing::Replace)?;
    drop(progress);
    terminal::note(&format!("Wrote {}", output.display()));
    Ok(())
}
