//! `sinew export`.

use std::path::Path;

use super::dynamics::{simulate, usual_duration};
use super::posing::Posing;
use super::{arguments, first_sequence, load, terminal};
use crate::files::output::check_output;
use crate::{Error, Export, ExportFormat, LoadAnalysis, LoadOptions, Model, Project, Sequence, Show};

pub(super) fn run(arguments: &arguments::Export) -> Result<(), Error> {
    let arguments::Export { input, output, fps, scale, bones_only, show, coloring, .. } = arguments;
    let (project, options, _) = load(input, &coloring.request(), Some(output))?;
    refuse_flags_of_other_formats(arguments)?;
    let is_simulated = arguments.physics.mode(project.sequences.first()).is_some();
    let carries_activations = carries_activations(arguments, &project, is_simulated)?;
    if carries_activations && !is_simulated {
        terminal::report(LoadAnalysis::new(&project.model, project.sequences.first(), &options)?.warnings());
    }
    let sequences = match holds_clips(output) {
        true => project.sequences.as_slice(),
        false => first_sequence(&project).map(std::slice::from_ref).unwrap_or_default(),
    };
    check_output(output)?;
    let sequences = with_dynamics(&project.model, sequences, arguments, &options)?;
    let progress = terminal::progress();
    let mut export =
        Export::new(&project.model, &sequences).fps(*fps).scale(scale.unwrap_or(1.0)).bones_only(*bones_only);
    if let Some(show) = *show {
        export = export.show(show);
    }
    if carries_activations {
        export = export.activations(&options);
    }
    if holds_clips(output) {
        terminal::report(export.gltf_warning().as_slice());
    }
    export.on_progress(&progress).save(output)?;
    drop(progress);
    terminal::note_written(output);
    Ok(())
}

fn holds_clips(output: &Path) -> bool {
    ExportFormat::of_path(output).is_some_and(ExportFormat::holds_clips)
}

fn refuse_flags_of_other_formats(arguments: &arguments::Export) -> Result<(), Error> {
    let arguments::Export { output, scale, bones_only, show, .. } = arguments;
    let format = ExportFormat::of_path(output);
    let is_table = matches!(format, Some(ExportFormat::Csv | ExportFormat::Mot));
    if (scale.is_some() && format != Some(ExportFormat::Bvh))
        || (*bones_only && is_table)
        || (show.is_some() && !holds_clips(output))
    {
        let help = "--scale is for .bvh, and --show and --bones-only for .glb and .gltf";
        return Err(Error::new(format!("that flag means nothing for {}", output.display()), help));
    }
    Ok(())
}

/// Whether the file's muscles show their effort. It fails if a flag asks that of a file with no muscles.
fn carries_activations(arguments: &arguments::Export, project: &Project, is_simulated: bool) -> Result<bool, Error> {
    let arguments::Export { output, bones_only, show, coloring, .. } = arguments;
    if !coloring.shows_effort(project, is_simulated) {
        return Ok(false);
    }
    let has_bellies = holds_clips(output) && !bones_only && *show != Some(Show::Bones);
    // A table of activations beside the motion is no such request, and nor is a weight that dynamics bears.
    let is_asked_for = if is_simulated { coloring.color.is_some() } else { coloring.is_given() };
    if is_asked_for && !has_bellies {
        let help =
            "only the muscles of a .glb or a .gltf file carry their effort; `sinew loads -o` writes it as a table";
        return Err(Error::new(format!("{} cannot hold loads or activations", output.display()), help));
    }
    Ok(has_bellies)
}

/// Each sequence that asks for dynamics gives way to its simulation. With none, the rest pose may be simulated.
fn with_dynamics(
    model: &Model,
    sequences: &[Sequence],
    arguments::Export { physics, duration, changes, .. }: &arguments::Export,
    loading: &LoadOptions,
) -> Result<Vec<Sequence>, Error> {
    let posing = Posing { time: 0.0, changes: changes.clone() };
    let played = sequences.iter().map(Some).chain(sequences.is_empty().then_some(None));
    let simulated = played.map(|sequence| match physics.options(sequence, loading)? {
        Some(options) => {
            Ok(Some(simulate(model, sequence, &posing, &options, duration.unwrap_or(usual_duration(sequence)))?.1))
        }
        None if duration.is_some() || !changes.is_empty() => Err(Error::new(
            "in an export, --duration and the flags that pose a figure are for dynamics",
            "add --dynamics, or write the pose into a sequence",
        )),
        None => Ok(sequence.cloned()),
    });
    simulated.filter_map(Result::transpose).collect()
}
