//! `view` and `render`.

use crate::cli::arguments::{Input, Posing, Render, View, has_extension};
use crate::cli::dynamics::{Physics, simulate, usual_duration};
use crate::cli::loading::Coloring;
use crate::cli::{first_sequence, load, terminal};
use crate::diagnostic::Error;
use crate::loads::{Analysis, LoadAnalysis, LoadOptions};
use crate::project::Project;
use crate::scene::Show;
use crate::simulation::Script;
use crate::viewer::{self, Film, Opening, Origin, Viewpoint};
use crate::{Dynamics, DynamicsMode, DynamicsOptions, Sequence};

const PICTURE_SIZE: [u32; 2] = [1280, 720];
const GIF_SIZE: [u32; 2] = [640, 480];

pub fn view(
    input: &Input,
    is_paused: bool,
    show: Option<Show>,
    coloring: &Coloring,
    physics: &Physics,
) -> Result<(), Error> {
    let request = coloring.request();
    let (project, options, files) = load(input, &request, None)?;
    let simulated = physics.options(project.sequences.first(), &options)?;
    if let Some(options) = &simulated {
        Dynamics::new(&project.model, project.sequences.first(), options)?;
    }
    let shows_effort = coloring.shows_effort(&project, simulated.is_some());
    if shows_effort && simulated.is_none() {
        terminal::report(LoadAnalysis::new(&project.model, project.sequences.first(), &options)?.warnings());
    }
    let origin =
        Origin { request, clips: input.clips.options(), ..Origin::new(input.files.clone(), input.in_place, &files) };
    let dynamics = (physics.dynamics, physics.settings(DynamicsMode::Tracking, &options));
    viewer::open(project, origin, Opening { is_paused, shows_effort, show, options, dynamics }, &terminal::report)
}

pub fn view_demo(project: Project) -> Result<(), Error> {
    let options = LoadOptions::new();
    viewer::open(
        project,
        Origin::default(),
        Opening {
            is_paused: false,
            shows_effort: false,
            show: None,
            options,
            dynamics: (None, DynamicsOptions::new(DynamicsMode::Tracking)),
        },
        &terminal::report,
    )
}

pub fn render(arguments: &Render) -> Result<(), Error> {
    let Render { input, output, posing, size, view, joints, show, fps, coloring, physics, duration } = arguments;
    let (project, options, _) = load(input, &coloring.request(), Some(output))?;
    let (model, sequence, is_gif) = (&project.model, first_sequence(&project), has_extension(output, "gif"));
    let dynamics = physics.options(sequence, &options)?;
    let usual = if dynamics.is_some() { usual_duration(sequence) } else { sequence.map_or(0.0, Sequence::duration) };
    let times @ [start, length] = [posing.time, if is_gif { duration.unwrap_or(usual) } else { 0.0 }];
    let simulated = dynamics.map(|options| simulate(model, sequence, posing, &options, start + length)).transpose()?;
    let as_simulated = Posing { time: start, ..Posing::default() };
    let (sequence, posing) = simulated.as_ref().map_or((sequence, posing), |(_, own)| (Some(own), &as_simulated));
    let fill = posing.prepare(model, sequence)?;
    let viewpoint = match view {
        View::Free => Viewpoint::Free,
        View::Front => Viewpoint::Front,
        View::Back => Viewpoint::Back,
        View::Side => Viewpoint::Left,
        View::Right => Viewpoint::Right,
        View::Top => Viewpoint::Top,
    };
    let size = size.unwrap_or(if is_gif { GIF_SIZE } else { PICTURE_SIZE });

    let script = Script { model, sequence, posing: &fill };
    let mut analysis =
        coloring.shows_effort(&project, simulated.is_some()).then(|| Analysis::new(&script, &options)).transpose()?;
    if let Some(analysis) = &mut analysis {
        terminal::report(if simulated.is_some() { &[] } else { &analysis.warnings });
        analysis.go_to(&script, posing.time);
        terminal::report(analysis.solve(model).doubt_about_reserves(model).as_slice());
    }
    let mut film = Film::new(script, analysis, show.unwrap_or(Show::usual(model)), viewpoint, size)?;
    film.options.axes = *joints;
    if is_gif {
        film.save_gif(times, *fps, output, terminal::progress())?;
    } else {
        film.save_png(posing.time, output)?;
    }
    terminal::note(&format!("Wrote {}", output.display()));
    Ok(())
}
