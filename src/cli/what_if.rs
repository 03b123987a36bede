//! `sinew what-if`, and its three flags, which `view`, `render` and `sweep` share.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::arguments::Input;
use super::loading::Loading;
use super::plot;
use super::posing::Posing;
use super::terminal::{self, table};
use super::values::{name, named_number, output_path};
use crate::export::plot::LoadCurves;
use crate::loads::Analysis;
use crate::sequence::Script;
use crate::what_if::{Change, Comparison, WhatIf};
use crate::{Error, Files, Model};

#[derive(Debug, Args)]
#[command(next_help_heading = "What if")]
pub(super) struct Changes {
    /// Leave a muscle or a group this share of its force, from 0 to 1
    #[arg(long, value_name = "NAME=SHARE", value_parser = named_number)]
    weaken: Vec<(String, f64)>,
    /// Leave these muscles or groups no force at all
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = name)]
    cut: Vec<String>,
    /// Attach a tendon at BONE, BONE@ALONG or BONE@X,Y,Z; repeat it to route the tendon through the earlier places
    #[arg(long, value_name = "NAME=PLACE", value_parser = named_place)]
    reattach: Vec<(String, String)>,
}

#[derive(Debug, Args)]
#[group(id = "what-if")]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    posing: Posing,
    /// Print JSON at full precision
    #[arg(long)]
    json: bool,
    /// Also plot the effort over the whole motion, in a .svg or a .png
    #[arg(short, long, value_name = "OUT", value_parser = |text: &str| output_path(text, &["svg", "png"]))]
    output: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    loading: Loading,
}

impl Changes {
    fn list(&self) -> Vec<Change> {
        let shares = self.weaken.iter().cloned().chain(self.cut.iter().map(|name| (name.clone(), 0.0)));
        let mut changes: Vec<Change> = shares.map(|(name, share)| Change::Weaken { name, share }).collect();
        let mut routes: Vec<(String, Vec<String>)> = Vec::new();
        for (name, place) in &self.reattach {
            match routes.iter_mut().find(|(own, _)| own == name) {
                Some((_, route)) => route.push(place.clone()),
                None => routes.push((name.clone(), vec![place.clone()])),
            }
        }
        changes.extend(routes.into_iter().map(|(name, route)| Change::Reattach { name, route }));
        changes
    }

    /// `None` where no flag changes anything.
    pub fn apply(&self, model: &Model, files: &mut Files) -> Result<Option<WhatIf>, Error> {
        let changes = self.list();
        let what_if = (!changes.is_empty()).then(|| WhatIf::new(model, &changes, files)).transpose()?;
        what_if.iter().for_each(|what_if| terminal::report(&what_if.warnings));
        Ok(what_if)
    }
}

fn named_place(text: &str) -> Result<(String, String), String> {
    let (name, place) = text.split_once('=').ok_or("write a muscle, `=` and a place, such as biceps=forearm@0.4")?;
    Ok((name.to_owned(), place.to_owned()))
}

pub(super) fn run(Arguments { input, posing, json, output, changes, loading }: &Arguments) -> Result<(), Error> {
    let (project, options, mut files) = super::load(input, &loading.request(), output.as_deref())?;
    let (model, sequence) = (&project.model, super::first_sequence(&project));
    let nothing =
        || Error::new("nothing is changed, so there is nothing to compare", "add --weaken, --cut or --reattach");
    let mut what_if = changes.apply(model, &mut files)?.ok_or_else(nothing)?;
    let fill = posing.prepare(model, sequence)?;
    let script = Script { model, sequence, posing: &fill };
    let mut analysis = Analysis::new(&script, &options)?;
    terminal::report(&analysis.warnings);

    if let Some(output) = output {
        let progress = terminal::uncancelled_progress();
        let curves = LoadCurves::of_motion(&script, &options, Some(what_if.clone()), &progress)?;
        drop(progress);
        plot::save(&curves.plot(model, sequence.map_or("", |own| own.name()), &[])?, output)?;
        terminal::note_written(output);
    }
    let mut state = model.state();
    fill(posing.time, &mut state);
    analysis.go_to(&script, posing.time);
    analysis.solve(model);
    let after = what_if.work_as(&analysis, &options)?.clone();
    terminal::report(after.doubt_about_reserves(model).as_slice());
    let comparison = Comparison::new(model.pose(&mut state), &mut what_if, Some([&analysis.loads, &after]));
    terminal::print(&if *json { format!("{:#}\n", to_json(model, &comparison)) } else { to_tables(model, &comparison) })
}

fn to_json(model: &Model, comparison: &Comparison) -> Value {
    let pair = |[before, after]: [f64; 2]| json!({ "before": before, "after": after });
    let coordinate = |id: crate::CoordinateId| &model.skeleton.coordinates[id.0];
    let coordinates = comparison
        .coordinates
        .iter()
        .map(|&(id, values)| (&coordinate(id).name, pair(values.map(|value| coordinate(id).unit.to_file(value)))));
    let mut muscles = json!({});
    let name = |id| model.controls.muscle_label(id).name.as_str();
    for &(muscle, id, arms) in &comparison.moment_arms {
        muscles[name(muscle)]["moment_arms"][&coordinate(id).name] = pair(arms);
    }
    for &(muscle, activations, forces) in &comparison.efforts {
        muscles[name(muscle)]["activation"] = pair(activations);
        muscles[name(muscle)]["force"] = pair(forces);
    }
    json!({ "coordinates": coordinates.collect::<Value>(), "muscles": muscles })
}

fn to_tables(model: &Model, comparison: &Comparison) -> String {
    let coordinate = |id: crate::CoordinateId| &model.skeleton.coordinates[id.0];
    let name = |id| model.controls.muscle_label(id).name.clone();
    let poses = comparison.coordinates.iter().map(|&(id, [before, after])| {
        vec![coordinate(id).name.clone(), coordinate(id).unit.show(before), coordinate(id).unit.show(after)]
    });
    let arms = comparison.moment_arms.iter().map(|&(muscle, id, arms)| {
        let [before, after] = arms.map(|arm| coordinate(id).unit.show_moment_arm(arm));
        vec![name(muscle), coordinate(id).name.clone(), before, after]
    });
    let efforts = comparison.efforts.iter().map(|&(muscle, activations, forces)| {
        let [before, after] = [0, 1].map(|side| format!("{:.2}, {:.0} N", activations[side], forces[side]));
        vec![name(muscle), before, after]
    });
    let poses = match comparison.coordinates.is_empty() {
        true => "These contractions give the same pose. Try --contract or --time.\n\n".to_owned(),
        false => table(&["pose, by the same contractions", "before", "after"], poses),
    };
    poses
        + &table(&["moment arm, in the old pose", "about", "before", "after"], arms)
        + &table(&["effort, for the old motion", "before", "after"], efforts)
}
