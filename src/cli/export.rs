//! `sinew export`.

use super::{arguments, first_sequence, load, terminal};
use crate::{Error, Export, ExportFormat, LoadAnalysis, Show};

pub(super) fn run(
    arguments::Export { input, output, fps, scale, bones_only, show, coloring }: &arguments::Export,
) -> Result<(), Error> {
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
    // A table of activations beside the motion is no reason to refuse the other formats.
    let carries_activations = coloring.shows_effort(&project) && (has_bellies || coloring.is_given());
    if carries_activations && !has_bellies {
        let help =
            "only the muscles of a .glb or a .gltf file carry their effort; `sinew loads -o` writes it as a table";
        return Err(Error::new(format!("{} cannot hold loads or activations", output.display()), help));
    }
    if carries_activations {
        terminal::report(LoadAnalysis::new(&project.model, project.sequences.first(), &options)?.warnings());
    }
    let sequences = match format.is_some_and(ExportFormat::holds_clips) {
        true => project.sequences.as_slice(),
        false => first_sequence(&project).map(std::slice::from_ref).unwrap_or_default(),
    };

    let progress = terminal::progress();
    let export = Export::new(&project.model, sequences).fps(*fps).scale(scale.unwrap_or(1.0)).bones_only(*bones_only);
    let export = show.iter().copied().fold(export, Export::show);
    let export = if carries_activations { export.activations(&options) } else { export };
    export.on_progress(&progress).save(output)?;
    drop(progress);
    terminal::note(&format!("Wrote {}", output.display()));
    Ok(())
}
