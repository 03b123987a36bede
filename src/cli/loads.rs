//! `sinew loads`.

use serde_json::{Value, json};

use super::load_summary::Summary;
use super::posing::Posing;
use super::{arguments, plot, terminal};
use crate::export::plot::LoadCurves;
use crate::files::output::check_output;
use crate::{Error, Files, LoadAnalysis, LoadTable, Loads, Model, Project};

pub(super) fn run(arguments: &arguments::Loads) -> Result<(), Error> {
    let arguments::Loads { files: paths, loading, time, output, fps, json: as_json, .. } = arguments;
    output.as_deref().map(check_output).transpose()?;
    let mut files = Files::on_disk();
    let mut project = Project::load_with(paths, &arguments.clips.options(), &mut files)?;
    let options = loading.request().read(&mut project, &mut files)?;
    output.as_deref().map(|output| super::refuse_as_output(output, &files)).transpose()?;
    terminal::report(&project.warnings());

    let (model, sequence) = (&project.model, super::first_sequence(&project));
    let only = model.controls.find_all(&arguments.only)?;
    if !only.is_empty() && !output.as_deref().is_some_and(plot::is_plot) {
        return Err(Error::new("--only chooses the muscles of a plot", "add -o with a name that ends in .svg or .png"));
    }
    let since_start = time.map_or(0.0, |time| time - sequence.map_or(0.0, |sequence| sequence.start_time()));
    let posing = Posing { time: since_start, changes: arguments.changes.clone() };
    let fill = posing.prepare(model, sequence)?;
    let mut analysis = LoadAnalysis::with_posing(model, sequence, &fill, &options)?;
    terminal::report(analysis.warnings());

    let mut summary = Summary::default();
    let progress = terminal::progress();
    let table = LoadTable::new(&mut analysis).fps(*fps).only_at(*time).on_progress(&progress);
    match output {
        Some(output) if plot::is_plot(output) => {
            let mut curves = LoadCurves::default();
            table.each(|time, loads| {
                summary.add(time, loads);
                curves.add(time, loads);
            })?;
            plot::save(&curves.plot(model, sequence.map_or("", |own| own.name()), &only)?, output)?;
        }
        Some(output) => table.save_and_visit(output, |time, loads| summary.add(time, loads))?,
        None if *as_json => {}
        None => table.each(|time, loads| summary.add(time, loads))?,
    }
    drop(progress);
    if let Some(output) = output {
        terminal::note_written(output);
    }
    if *as_json {
        let time = time.unwrap_or(analysis.time_range()[0]);
        return terminal::print(&format!("{:#}\n", to_json(model, time, analysis.at(time)?)));
    }
    terminal::print(&summary.to_tables(model, sequence))
}

fn to_json(model: &Model, time: f64, loads: &Loads) -> Value {
    let coordinates = loads.coordinates().iter().map(|&id| {
        (&model.skeleton.coordinates[id.0].name, json!({ "moment": loads.moment(id), "reserve": loads.reserve(id) }))
    });
    let muscles = model
        .muscles()
        .map(|(id, name)| (name, json!({ "activation": loads.activation(id), "force": loads.force(id) })));
    json!({
        "time": time,
        "mass": loads.mass(),
        "center_of_mass": loads.center_of_mass(),
        "coordinates": coordinates.collect::<Value>(),
        "muscles": muscles.collect::<Value>(),
        "ground": ground_to_json(model, loads),
    })
}

/// Each ground force in newtons, under the name of its bone.
pub(super) fn ground_to_json(model: &Model, loads: &Loads) -> Value {
    loads.ground().iter().map(|own| (&model.skeleton.bones[own.bone.0].label.name, json!(own.force))).collect()
}
