//! Saves a plot as the kind of file that its name says.

use std::path::Path;

use super::arguments::has_extension;
use super::graphics;
use crate::Error;
use crate::export::plot::Plot;
use crate::files::output::Existing;

pub(super) fn is_plot(path: &Path) -> bool {
    has_extension(path, "svg") || has_extension(path, "png")
}

pub(super) fn save(plot: &Plot, path: &Path) -> Result<(), Error> {
    if has_extension(path, "svg") { plot.save_svg(path, Existing::Replace) } else { graphics::save_plot(plot, path) }
}
