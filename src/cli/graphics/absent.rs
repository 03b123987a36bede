//! `view`, `render` and plots as pictures, in a build without the feature `viewer`.

use std::path::Path;

use crate::cli::arguments::{Render, Viewing};
use crate::diagnostic::Error;
use crate::export::plot::Plot;

fn no_graphics() -> Result<(), Error> {
    let help = "build it without --no-default-features for `view` and `render`; `pose` and `export` work as it is";
    Err(Error::new("this Sinew was built without graphics and can use no display", help))
}

pub fn view(_: &Viewing) -> Result<(), Error> {
    no_graphics()
}

pub fn view_demo() -> Result<(), Error> {
    no_graphics()
}

pub fn render(_: &Render) -> Result<(), Error> {
    no_graphics()
}

pub fn save_plot(_: &Plot, _: &Path) -> Result<(), Error> {
    Err(Error::new("this Sinew was built without graphics and can draw no PNG", "end the plot's name in .svg"))
}
