//! `sinew sweep`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::Input;
use super::posing::Posing;
use super::values::{name, number, output_path};
use super::what_if::Changes;
use super::{plot, terminal};
use crate::export::plot::Sweep;
use crate::files::output::{Existing, write_file};
use crate::loads::Request;
use crate::{Diagnostic, Error};

#[derive(Debug, Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The coordinate to sweep. The others stay as the sequence and the flags pose them
    #[arg(long, value_name = "COORDINATE")]
    over: String,
    /// Only these muscles or groups [default: all that cross it]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = name)]
    only: Vec<String>,
    /// A table (.csv) or a plot (.svg, .png) [default: print the table]
    #[arg(short, long, value_name = "OUT", value_parser = |text: &str| output_path(text, &["csv", "svg", "png"]))]
    output: Option<PathBuf>,
    /// In degrees or metres [default: the start of its range]
    #[arg(long, value_name = "V", value_parser = number, allow_negative_numbers = true)]
    from: Option<f64>,
    /// [default: the end of its range]
    #[arg(long, value_name = "V", value_parser = number, allow_negative_numbers = true)]
    to: Option<f64>,
    /// The table has one more row than this [default: one for each degree, or else 100]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    #[command(flatten)]
    posing: Posing,
    #[command(flatten)]
    changes: Changes,
}

pub(super) fn run(arguments: &Arguments) -> Result<(), Error> {
    let Arguments { input, over, only, output, from, to, steps, posing, changes } = arguments;
    let (project, _, mut files) = super::load(input, &Request::default(), output.as_deref())?;
    let model = &project.model;
    let (coordinate, only) = (model.skeleton.find_independent_coordinate(over)?, model.controls.find_all(only)?);
    let values = Sweep::values(model, coordinate, [*from, *to], *steps)?;
    let mut state = model.state();
    posing.prepare(model, super::first_sequence(&project))?(posing.time, &mut state);
    let what_if = changes.apply(model, &mut files)?;
    let sweep = Sweep::new(model.pose(&mut state), coordinate, values, &only, what_if.as_ref())?;

    let chosen = only.iter().map(|&id| model.controls.muscle_label(id).name.as_str());
    let left_out: Vec<&str> = chosen.filter(|name| !sweep.names().iter().any(|own| own == name)).collect();
    if !left_out.is_empty() {
        let message = format!("these do not cross `{over}`, and are left out: `{}`", left_out.join("`, `"));
        terminal::report(&[Diagnostic::warning(message, "`sinew check` lists what each muscle moves")]);
    }
    let Some(output) = output else {
        let mut table = Vec::new();
        // Writing to memory cannot fail.
        let _ = sweep.write_csv(&mut table);
        return terminal::print(&String::from_utf8_lossy(&table));
    };
    match plot::is_plot(output) {
        true => plot::save(&sweep.plot(), output)?,
        false => write_file(output, Existing::Replace, |out| sweep.write_csv(out))?,
    }
    terminal::note_written(output);
    Ok(())
}
