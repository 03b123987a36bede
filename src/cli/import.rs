//! `sinew import`.

use super::arguments;
use super::terminal::{self, count};
use crate::compile::Fault;
use crate::files::output::check_output;
use crate::{Error, Files, Import, ImportOptions};

/// A longer list of names is cut short.
const MAX_NAMED: usize = 6;

pub(super) fn run(
    arguments::Import { model: path, output, geometry, muscles, scale }: &arguments::Import,
) -> Result<(), Error> {
    if let Some(folder) = geometry.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(Error::new(
            format!("{} is not a folder", folder.display()),
            "give --geometry the folder that holds the meshes",
        ));
    }
    check_output(output)?;
    let mut files = Files::on_disk();
    let mut options = ImportOptions::new();
    if let Some(folder) = geometry {
        options = options.geometry(folder);
    }
    if let Some(kind) = *muscles {
        options = options.muscles(kind);
    }
    if let Some(metres) = *scale {
        options = options.scale(metres);
    }
    let imported = Import::read_with(path, &options, &mut files)?;
    super::refuse_as_output(output, &files)?;
    super::write_generated(output, &imported.to_toml(output))?;

    let faults = imported.model().path_faults().into_iter();
    let slack = faults.filter(|fault| matches!(fault.kind, Fault::SlackInOpenSim(_))).map(|fault| fault.warning);
    let warnings: Vec<_> = imported.model().warnings().iter().cloned().chain(slack).collect();
    terminal::report(&warnings);
    terminal::print(&format!("Wrote {}\n{}", output.display(), summary(&imported, warnings.len())))
}

fn summary(imported: &Import, warning_count: usize) -> String {
    let model = imported.model();
    let counts = [
        count(model.bones().len(), "bone"),
        count(model.coordinates().len(), "coordinate"),
        count(model.muscles().len(), "muscle"),
        count(model.muscles.surfaces.len(), "wrap surface"),
        count(imported.mesh_count(), "mesh file"),
        count(model.groups().len(), "group"),
    ];
    let mut summary = format!("Converted: {}\nLeft out:\n", counts.join(", "));
    summary += match crate::character::is_character(model.source().name.as_ref()) {
        true => {
            "  its clips, which play when you give its file beside this one; its joints' scale; cameras and lights\n"
        }
        false => "  contact shapes, tendons' stretch, and muscles' passive forces\n",
    };
    for (kind, names) in imported.left_out() {
        let shown: Vec<&str> =
            names.iter().map(String::as_str).filter(|name| !name.is_empty()).take(MAX_NAMED).collect();
        let more = if names.len() > shown.len() { ", ..." } else { "" };
        let shown = if shown.is_empty() { String::new() } else { format!(": {}{more}", shown.join(", ")) };
        summary += &format!("  {} × {kind}{shown}", names.len()).replace(char::is_control, " ");
        summary += "\n";
    }
    // These bear only on loads, where they are warnings.
    let doubts = &model.mechanics.warnings;
    for doubt in doubts.iter().take(MAX_NAMED) {
        summary += &format!("  {}\n", doubt.message().replace(char::is_control, " "));
    }
    if doubts.len() > MAX_NAMED {
        summary += &format!("  and {} more of that kind\n", doubts.len() - MAX_NAMED);
    }
    if warning_count > 0 {
        summary += &format!("  and see the {} above\n", count(warning_count, "warning"));
    }
    summary
}
