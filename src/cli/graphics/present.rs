//! `view` and `render`.

use crate::cli::arguments::{Input, Render, View, has_extension};
use crate::cli::{first_sequence, load, terminal};
use crate::diagnostic::Error;
use crate::project::Project;
use crate::simulation::Script;
use crate::viewer::{self, Film, Origin, Viewpoint};

const PICTURE_SIZE: [u32; 2] = [1280, 720];
const GIF_SIZE: [u32; 2] = [640, 480];

pub fn view(input: &Input, is_paused: bool) -> Result<(), Error> {
    let (project, files) = load(input, None)?;
    viewer::open(project, Origin::new(input.files.clone(), input.in_place, &files), is_paused, &terminal::report)
}

pub fn view_demo(project: Project) -> Result<(), Error> {
    viewer::open(project, Origin::default(), false, &terminal::report)
}

pub fn render(Render { input, output, posing, size, view, fps }: &Render) -> Result<(), Error> {
    let (project, _) = load(input, Some(output))?;
    let (model, sequence) = (&project.model, first_sequence(&project));
    let fill = posing.prepare(model, sequence)?;
    let viewpoint = match view {
        View::Free => Viewpoint::Free,
        View::Front => Viewpoint::Front,
        View::Back => Viewpoint::Back,
        View::Side => Viewpoint::Left,
        View::Right => Viewpoint::Right,
        View::Top => Viewpoint::Top,
    };
    let is_gif = has_extension(output, "gif");
    let size = size.unwrap_or(if is_gif { GIF_SIZE } else { PICTURE_SIZE });

    let film = Film::new(Script { model, sequence, posing: &fill }, viewpoint, size)?;
    if is_gif {
        film.save_gif(posing.time, *fps, output, terminal::progress())?;
    } else {
        film.save_png(posing.time, output)?;
    }
    terminal::note(&format!("Wrote {}", output.display()));
    Ok(())
}
