//! `sinew export`.

use super::dynamics::{simulate, usual_duration};
use super::posing::Posing;
use super::{arguments, first_sequence, load, terminal};
use crate::files::output::check_output;
use crate::{Error, Export, ExportFormat, LoadAnalysis, LoadOptions, Model, Sequence, Show};

pub(super) fn run(arguments: &arguments::Export) -> Result<(), Error> {
    let arguments::Export { input, output, fps, scale, bones_only, show, coloring, .. } = arguments;
    let (project, options, _) = load(input, &coloring.request(), Some(output))?;
    let format = ExportFormat::of_path(output);
    let is_table = matches!(format, Some(ExportFormat::Csv | ExportFormat::Mot));
    if (scale.is_some() && format != Some(ExportFormat::Bvh))
        || (*bones_only && is_table)
        || (show.is_some() && !format.is_some_and(ExportFormat::holds_clips))
    {
        let help = "--scale is for .bvh, and --show and --bones-only for .glb and .gltf";
        return Err(Error::new(format!("that flag means nothing for {}", output.display()), help));
    }
    let has_bellies = format.is_some_and(ExportFormat::holds_clips) && !bones_only && *show != Some(Show::Bones);
    let is_simulated = arguments.physics.mode(project.sequences.first()).is_some();
    // A table of activations beside the motion is no reason to refuse the other formats.
    let carries_activations = coloring.shows_effort(&project, is_simulated)
        && (has_bellies || if is_simulated { coloring.color.is_some() } else { coloring.is_given() });
    if carries_activations && !has_bellies {
        let help =
            "only the muscles of a .glb or a .gltf file carry their effort; `sinew loads -o` writes it as a table";
        return Err(Error::new(format!("{} cannot hold loads or activations", output.display()), help));
    }
    if carries_activations && !is_simulated {
        terminal::report(LoadAnalysis::new(&project.model, project.sequences.first(), &options)?.warnings());
    }
    let sequences = match format.is_some_and(ExportFormat::holds_clips) {
        true => project.sequences.as_slice(),
        false => first_sequence(&project).map(std::slice::from_ref).unwrap_or_default(),
    };

    check_output(output)?;
    let sequences = with_dynamics(&project.model, sequences, arguments, &options)?;

    let progress = terminal::progress();
    let export = Export::new(&project.model, &sequences).fps(*fps).scale(scale.unwrap_or(1.0)).bones_only(*bones_only);
    let export = show.iter().copied().fold(export, Export::show);
    let export = if carries_activations { export.activations(&options) } else { export };
    export.on_progress(&progress).save(output)?;
    drop(progress);
    terminal::note_written(output);
    Ok(())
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
