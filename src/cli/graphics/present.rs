//! `view` and `render`.

use crate::cli::arguments::{Input, Render, View, has_extension};
use crate::cli::loading::Coloring;
use crate::cli::{first_sequence, load, terminal};
use crate::diagnostic::Error;
use crate::loads::{Analysis, LoadAnalysis, LoadOptions};
use crate::project::Project;
use crate::scene::Show;
use crate::simulation::Script;
use crate::viewer::{self, Film, Opening, Origin, Viewpoint};

const PICTURE_SIZE: [u32; 2] = [1280, 720];
const GIF_SIZE: [u32; 2] = [640, 480];

pub fn view(input: &Input, is_paused: bool, show: Option<Show>, coloring: &Coloring) -> Result<(), Error> {
    let request = coloring.request();
    let (project, options, files) = load(input, &request, None)?;
    let shows_effort = coloring.shows_effort(&project);
    if shows_effort {
        terminal::report(LoadAnalysis::new(&project.model, project.sequences.first(), &options)?.warnings());
    }
    let origin =
        Origin { request, clips: input.clips.options(), ..Origin::new(input.files.clone(), input.in_place, &files) };
    viewer::open(project, origin, Opening { is_paused, shows_effort, show, options }, &terminal::report)
}

pub fn view_demo(project: Project) -> Result<(), Error> {
    let options = LoadOptions::new();
    viewer::open(
        project,
        Origin::default(),
        Opening { is_paused: false, shows_effort: false, show: None, options },
        &terminal::report,
    )
}

pub fn render(Render { input, output, posing, size, view, joints, show, fps, coloring }: &Render) -> Result<(), Error> {
    let (project, options, _) = load(input, &coloring.request(), Some(output))?;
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

    let script = Script { model, sequence, posing: &fill };
    let mut analysis = coloring.shows_effort(&project).then(|| Analysis::new(&script, &options)).transpose()?;
    if let Some(analysis) = &mut analysis {
        terminal::report(&analysis.warnings);
        analysis.go_to(&script, posing.time);
        terminal::report(analysis.solve(model).doubt_about_reserves(model).as_slice());
    }
    let mut film = Film::new(script, analysis, show.unwrap_or(Show::usual(model)), viewpoint, size)?;
    film.options.axes = *joints;
    if is_gif {
        film.save_gif(posing.time, *fps, output, terminal::progress())?;
    } else {
        film.save_png(posing.time, output)?;
    }
    terminal::note(&format!("Wrote {}", output.display()));
    Ok(())
}
