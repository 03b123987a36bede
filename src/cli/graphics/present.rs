//! `view`, `render`, and plots as pictures.

use std::path::Path;

use crate::cli::arguments::{Render, View, Viewing};
use crate::cli::dynamics::{simulate, usual_duration};
use crate::cli::posing::Posing;
use crate::cli::staging::Staging;
use crate::cli::{first_sequence, load, refuse_as_output, terminal, write_generated};
use crate::diagnostic::Error;
use crate::export::plot::Plot;
use crate::files::output::{Existing, check_output};
use crate::loads::{Analysis, LoadAnalysis, LoadOptions};
use crate::scene::{Part, Show};
use crate::sequence::Script;
use crate::spec::Color;
use crate::viewer::{self, Background, CameraSetting, Film, Footage, Opening, Origin, Presentation, Viewpoint};
use crate::what_if::WhatIf;
use crate::{Dynamics, DynamicsMode, Files, Model, Sequence};

pub fn view(Viewing { input, paused, staging, coloring, physics, changes }: &Viewing) -> Result<(), Error> {
    let request = coloring.request();
    let (project, options, mut files) = load(input, &request, None)?;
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
    let what_if = changes.apply(&project.model, &mut files)?;
    refuse_what_if_with_dynamics(what_if.as_ref(), simulated.is_some())?;
    let opening = Opening {
        is_paused: *paused,
        shows_effort,
        show: show(staging),
        presentation: presentation(staging, &project.model)?,
        camera: camera(staging, &mut files)?,
        changes: what_if.map_or_else(Vec::new, |what_if| what_if.changes),
        dynamics: Some((physics.dynamics, physics.settings(DynamicsMode::Tracking, &options))),
        options,
    };
    viewer::open(project, origin, opening, &terminal::report)
}

pub fn view_demo() -> Result<(), Error> {
    let mut origin = Origin::demo();
    let (project, _) = origin.load()?;
    viewer::open(project, origin, Opening::default(), &terminal::report)
}

pub fn save_plot(plot: &Plot, path: &Path) -> Result<(), Error> {
    viewer::save_plot(plot, path, Existing::Replace)
}

pub fn render(arguments: &Render) -> Result<(), Error> {
    let Render { input, output, posing, staging, coloring, physics, .. } = arguments;
    let (project, options, mut files) = load(input, &coloring.request(), Some(output))?;
    let (model, sequence, footage) = (&project.model, first_sequence(&project), Footage::of(output));
    let presentation = presentation(staging, model)?;
    footage.check(output, presentation.background)?;
    if let Some(path) = &arguments.save_camera {
        refuse_as_output(path, &files)?;
        check_output(path)?;
    }
    let (setting, framed) = (camera(staging, &mut files)?, framed_parts(arguments, model)?);
    let (dynamics, what_if) = (physics.options(sequence, &options)?, arguments.changes.apply(model, &mut files)?);
    refuse_what_if_with_dynamics(what_if.as_ref(), dynamics.is_some())?;

    let usual = if dynamics.is_some() { usual_duration(sequence) } else { sequence.map_or(0.0, Sequence::duration) };
    let length = if footage == Footage::Still { 0.0 } else { arguments.duration.unwrap_or(usual) };
    let times @ [start, _] = [posing.time, length];
    let simulated = dynamics.map(|options| simulate(model, sequence, posing, &options, start + length)).transpose()?;
    let as_simulated = Posing { time: start, ..Posing::default() };
    let (sequence, posing) = simulated.as_ref().map_or((sequence, posing), |(_, own)| (Some(own), &as_simulated));
    let fill = posing.prepare(model, sequence)?;
    let script = Script { model, sequence, posing: &fill };
    let shows_effort = coloring.shows_effort(&project, simulated.is_some());
    let analysis = shows_effort.then(|| analyse(&script, &options, start, simulated.is_some())).transpose()?;

    let (show, size) = (show(staging).unwrap_or(Show::usual(model)), arguments.size.unwrap_or(footage.usual_size()));
    let mut film = Film::new(script, analysis.map(|analysis| (analysis, options)), what_if, show, presentation, size)?;
    film.options.axes = arguments.joints;
    film.aim(viewpoint(arguments.view), &setting, &framed, times);
    let progress = terminal::uncancelled_progress();
    film.save(times, arguments.fps, output, &progress)?;
    drop(progress);
    terminal::report(&film.warnings());
    terminal::note_written(output);
    arguments.save_camera.iter().try_for_each(|path| write_generated(path, &film.camera.to_toml()))
}

/// Reports what is doubtful in the loads at `time`. A simulation has given the model's own warnings already.
fn analyse(script: &Script<'_>, options: &LoadOptions, time: f64, is_simulated: bool) -> Result<Analysis, Error> {
    let mut analysis = Analysis::new(script, options)?;
    if !is_simulated {
        terminal::report(&analysis.warnings);
    }
    analysis.go_to(script, time);
    terminal::report(analysis.solve(script.model).doubt_about_reserves(script.model).as_slice());
    Ok(analysis)
}

fn refuse_what_if_with_dynamics(what_if: Option<&WhatIf>, has_dynamics: bool) -> Result<(), Error> {
    if what_if.is_some() && has_dynamics {
        let help = "leave out one of them; under dynamics, the studio's inspector can weaken a muscle";
        return Err(Error::new("a what-if compares figures with no dynamics", help));
    }
    Ok(())
}

/// A skin would hide the muscles that `--only` asks for.
fn show(staging: &Staging) -> Option<Show> {
    staging.show.or((!staging.only.is_empty()).then_some(Show::Muscles))
}

fn presentation(staging: &Staging, model: &Model) -> Result<Presentation, Error> {
    model.controls.find_all(&staging.only)?;
    let background = match staging.background {
        None => Background::Studio,
        Some([.., 0.0]) => Background::Transparent,
        Some([red, green, blue, _]) => Background::Color(Color([red, green, blue])),
    };
    Ok(Presentation { only: staging.only.clone(), has_labels: staging.labels, background })
}

fn camera(staging: &Staging, files: &mut Files) -> Result<CameraSetting, Error> {
    match &staging.camera {
        None => Ok(CameraSetting::default()),
        Some((numbers, path)) => match numbers[..] {
            [yaw, pitch, ..] => CameraSetting::new(yaw, pitch, numbers.get(2).copied()),
            _ => CameraSetting::read(path, files),
        },
    }
}

/// Those that `--frame` names.
fn framed_parts(arguments: &Render, model: &Model) -> Result<Vec<Part>, Error> {
    let Some(names) = &arguments.frame else { return Ok(Vec::new()) };
    let names = if names.is_empty() { &arguments.staging.only } else { names };
    if names.is_empty() {
        return Err(Error::new("--frame has nothing to frame", "name some muscles or bones after it, or add --only"));
    }
    let mut parts = Vec::new();
    for name in names {
        match (model.controls.find_all(std::slice::from_ref(name)), model.bone(name)) {
            (Ok(muscles), _) => parts.extend(muscles.into_iter().map(Part::Muscle)),
            (_, Ok(bone)) => parts.push(Part::Bone(bone)),
            _ => {
                let controls = model.controls.all.iter().map(|control| control.label.name.as_str());
                let known = controls.chain(model.bones().map(|(_, name)| name));
                let kinds = ["muscle, group or bone", "muscles, groups and bones"];
                return Err(crate::diagnostic::unknown_name(&model.source().name, kinds, name, known).into());
            }
        }
    }
    Ok(parts)
}

fn viewpoint(view: View) -> Viewpoint {
    match view {
        View::Free => Viewpoint::Free,
        View::Front => Viewpoint::Front,
        View::Back => Viewpoint::Back,
        View::Side => Viewpoint::Left,
        View::Right => Viewpoint::Right,
        View::Top => Viewpoint::Top,
    }
}
