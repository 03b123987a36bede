//! Saves a plot as the kind of file that its name says.

use std::path::Path;

use super::graphics;
use crate::Error;
use crate::export::plot::Plot;
use crate::files::extension;
use crate::files::output::Existing;

pub(super) fn is_plot(path: &Path) -> bool {
    matches!(extension(path).as_str(), "svg" | "png")
}

pub(super) fn save(plot: &Plot, path: &Path) -> Result<(), Error> {
    if extension(path) == "svg" { plot.save_svg(path, Existing::Replace) } else { graphics::save_plot(plot, path) }
}
