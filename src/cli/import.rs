//! `sinew import`.

use super::arguments::Import;
use super::terminal::{self, count};
use crate::diagnostic::Error;
use crate::export::output::{Existing, check_folder, write_file};
use crate::import::import;

/// A longer list of names is cut short.
const MAX_NAMED: usize = 6;

pub(super) fn run(Import { model: path, output, geometry }: &Import) -> Result<(), Error> {
    if let Some(folder) = geometry.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(Error::new(
            format!("{} is not a folder", folder.display()),
            "give --geometry the folder that holds the meshes",
        ));
    }
    check_folder(output)?;
    let mut read = vec![path.clone()];
    let imported = import(path, output, geometry.as_deref(), &mut read)?;
    super::refuse_as_output(output, &read)?;
    write_file(output, Existing::Replace, |out| out.write_all(imported.toml.as_bytes()))?;

    let model = &imported.model;
    terminal::report(model.warnings());
    let counts = [
        count(model.bones.len(), "bone"),
        count(model.coordinates.len(), "coordinate"),
        count(model.muscles.len(), "muscle"),
        count(model.surfaces.len(), "wrap surface"),
        count(model.bones.iter().map(|bone| bone.look.meshes.len()).sum(), "mesh file"),
        count(model.controls.len() - model.muscles.len(), "group"),
    ];
    let mut summary = format!("Wrote {}\nConverted: {}\nLeft out:\n", output.display(), counts.join(", "));
    summary += "  masses, contact shapes, and muscles' force curves, since forces are not simulated\n";
    for (kind, names) in &imported.left_out {
        let shown: Vec<&str> =
            names.iter().map(String::as_str).filter(|name| !name.is_empty()).take(MAX_NAMED).collect();
        let more = if names.len() > shown.len() { ", ..." } else { "" };
        let shown = if shown.is_empty() { String::new() } else { format!(": {}{more}", shown.join(", ")) };
        summary += &format!("  {} × {kind}{shown}", names.len()).replace(char::is_control, " ");
        summary += "\n";
    }
    if !model.warnings().is_empty() {
        summary += &format!("  and see the {} above\n", count(model.warnings().len(), "warning"));
    }
    terminal::print(&summary)
}
