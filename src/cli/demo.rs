//! `sinew` with no command: the demo in a window, or else as a table.

use super::graphics;
use super::terminal::{self, table};
use crate::diagnostic::{Diagnostic, Error};
use crate::kinematics::Unit;
use crate::project::Project;

const ROWS: usize = 12;
const COLUMNS: usize = 6;

pub(super) fn run() -> Result<(), Error> {
    let Err(no_window) = graphics::view_demo() else { return Ok(()) };
    let cause = &no_window.diagnostics()[0];
    terminal::report(&[Diagnostic::warning(
        format!("{}, so here is the demo as a table", cause.message()),
        cause.help(),
    )]);
    terminal::print(&motion_table(&Project::demo()?))
}

/// The first sequence, by the angles that change most.
fn motion_table(Project { model, sequences, .. }: &Project) -> String {
    let mut state = model.state();
    let samples: Vec<(f64, Vec<f64>)> = (0..=ROWS)
        .map(|row| {
            let time = sequences[0].duration() * row as f64 / ROWS as f64;
            sequences[0].apply(time, &mut state);
            (time, model.pose(&mut state).state.kinematics.coordinates.clone())
        })
        .collect();
    let swing = |index: usize| {
        samples.iter().map(|(_, values)| (values[index] - samples[0].1[index]).abs()).fold(0.0, f64::max)
    };
    let mut shown: Vec<usize> = (0..model.skeleton.coordinates.len())
        .filter(|&index| model.skeleton.coordinates[index].unit == Unit::Angle)
        .collect();
    shown.sort_by(|&a, &b| swing(b).total_cmp(&swing(a)));
    shown.truncate(COLUMNS);
    shown.sort();
    let header: Vec<&str> = ["time"]
        .into_iter()
        .chain(shown.iter().map(|&index| model.skeleton.coordinates[index].name.as_str()))
        .collect();
    let rows = samples.iter().map(|(time, values)| {
        [format!("{time:.2} s")].into_iter().chain(shown.iter().map(|&index| Unit::Angle.show(values[index]))).collect()
    });
    table(&header, rows)
}
