//! `view` and `render` in a build without the feature `viewer`.

use crate::cli::arguments::{Input, Render};
use crate::cli::dynamics::Physics;
use crate::cli::loading::Coloring;
use crate::diagnostic::Error;
use crate::project::Project;

fn no_graphics() -> Result<(), Error> {
    let help = "build it without --no-default-features for `view` and `render`; `pose` and `export` work as it is";
    Err(Error::new("this Sinew was built without graphics and can use no display", help))
}

pub fn view(_: &Input, _: bool, _: Option<crate::Show>, _: &Coloring, _: &Physics) -> Result<(), Error> {
    no_graphics()
}

pub fn view_demo(_: Project) -> Result<(), Error> {
    no_graphics()
}

pub fn render(_: &Render) -> Result<(), Error> {
    no_graphics()
}
