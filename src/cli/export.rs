//! `sinew export`.

use super::{arguments, first_sequence, load, terminal};
use crate::{Error, Export, ExportFormat};

pub(super) fn run(
    arguments::Export { input, output, fps, scale, bones_only }: &arguments::Export,
) -> Result<(), Error> {
    let (project, _) = load(input, Some(output))?;
    let format = ExportFormat::of_path(output);
    let is_table = matches!(format, Some(ExportFormat::Csv | ExportFormat::Mot));
    if (scale.is_some() && format != Some(ExportFormat::Bvh)) || (*bones_only && is_table) {
        let help = "--scale is for .bvh, and --bones-only for .glb and .gltf";
        return Err(Error::new(format!("that flag means nothing for {}", output.display()), help));
    }
    let sequences = match format.is_some_and(ExportFormat::holds_clips) {
        true => project.sequences.as_slice(),
        false => first_sequence(&project).map(std::slice::from_ref).unwrap_or_default(),
    };

    let progress = terminal::progress();
    let export = Export::new(&project.model, sequences).fps(*fps).scale(scale.unwrap_or(1.0)).bones_only(*bones_only);
    export.on_progress(&progress).save(output)?;
    drop(progress);
    terminal::note(&format!("Wrote {}", output.display()));
    Ok(())
}
