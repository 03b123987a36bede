//! The tables of `sinew loads`: of one instant, or of the peaks over a motion.

use super::terminal::{count, table};
use crate::geometry::Vec3;
use crate::kinematics::CoordinateId;
use crate::spec::text::{number, rounded};
use crate::{Loads, Model, Sequence};

/// Rows of a table. JSON and the files have all the rest.
const MAX_ROWS: usize = 15;
/// A muscle below this rounds to rest.
const LEAST_ACTIVATION: f64 = 0.0005;
const BAR_WIDTH: f64 = 20.0;

#[derive(Default)]
pub(super) struct Summary {
    first: Option<(f64, Loads)>,
    last_time: f64,
    frames: usize,
    /// One for each muscle.
    activations: Vec<Peak>,
    forces: Vec<Peak>,
    /// One for each free coordinate.
    moments: Vec<Peak>,
    reserves: Vec<Peak>,
    /// The frames in which it leans on its reserve.
    leaning: Vec<usize>,
    /// Of the size of each ground force.
    ground: Vec<Peak>,
}

/// The value that is farthest from 0, and the sum of them all.
#[derive(Clone, Copy, Default)]
struct Peak {
    value: f64,
    time: f64,
    sum: f64,
}

fn track(peaks: &mut Vec<Peak>, time: f64, values: impl ExactSizeIterator<Item = f64>) {
    peaks.resize(values.len(), Peak { time, ..Peak::default() });
    for (peak, value) in peaks.iter_mut().zip(values) {
        peak.sum += value;
        if value.abs() > peak.value.abs() {
            (peak.value, peak.time) = (value, time);
        }
    }
}

impl Summary {
    pub fn add(&mut self, time: f64, loads: &Loads) {
        self.first.get_or_insert_with(|| (time, loads.clone()));
        (self.last_time, self.frames) = (time, self.frames + 1);
        let coordinates = || loads.coordinates().iter();
        track(&mut self.activations, time, loads.activations.iter().copied());
        track(&mut self.forces, time, loads.forces.iter().copied());
        track(&mut self.moments, time, coordinates().map(|&id| loads.moment(id)));
        track(&mut self.reserves, time, coordinates().map(|&id| loads.reserve(id)));
        track(&mut self.ground, time, loads.ground().iter().map(|own| Vec3::from(own.force).norm()));
        self.leaning.resize(coordinates().len(), 0);
        for (frames, &id) in self.leaning.iter_mut().zip(coordinates()) {
            *frames += usize::from(loads.leans_on_reserve(id));
        }
    }

    pub fn to_tables(&self, model: &Model, sequence: Option<&Sequence>) -> String {
        let Some((start, loads)) = &self.first else { return String::new() };
        let when = match sequence.map(Sequence::name) {
            None => "held still".to_owned(),
            Some(name) if self.frames == 1 => format!("at {} s of {name}", number(*start, 4)),
            Some(name) => {
                let [start, end] = [*start, self.last_time].map(|time| number(time, 4));
                format!("over the {} of {name}, from {start} to {end} s", count(self.frames, "frame"))
            }
        };
        let heading = format!("{:.1} kg, {when}\n\n", loads.mass());
        let ground = self.ground(model, loads, if loads.are_forces_measured { "measured" } else { "estimated" });
        [heading, self.muscles(model), self.coordinates(model, loads), ground, self.reserves(model, loads)].concat()
    }

    /// Over a motion, a table gets the `more` columns too.
    fn table(&self, [always, more]: [&[&str]; 2], rows: impl Iterator<Item = Vec<String>>) -> String {
        let header = if self.frames > 1 { [always, more].concat() } else { always.to_vec() };
        table(&header, rows.map(|row| row[..header.len()].to_vec()))
    }

    fn heading(&self, noun: &str) -> String {
        if self.frames > 1 { format!("peak {noun}") } else { noun.to_owned() }
    }

    fn muscles(&self, model: &Model) -> String {
        let mut working: Vec<_> =
            model.muscles().filter(|(id, _)| self.activations[id.0].value >= LEAST_ACTIVATION).collect();
        working.sort_by(|a, b| self.activations[b.0.0].value.total_cmp(&self.activations[a.0.0].value));
        let rows = working.iter().take(MAX_ROWS).map(|&(id, name)| {
            let Peak { value, time, sum } = self.activations[id.0];
            let bar = "█".repeat((value * BAR_WIDTH).round() as usize);
            let force = format!("{:.0} N", self.forces[id.0].value);
            vec![
                name.to_owned(),
                format!("{value:.3} {bar}"),
                force,
                seconds(time),
                format!("{:.3}", sum / self.frames as f64),
            ]
        });
        let header = ["muscle", &self.heading("activation"), &self.heading("force")];
        let listed = self.table([&header, &["at", "mean activation"]], rows);
        with_rest(if listed.is_empty() { "No muscle works.\n\n".to_owned() } else { listed }, working.len(), "muscle")
    }

    fn coordinates(&self, model: &Model, loads: &Loads) -> String {
        let all = loads.coordinates().iter().copied().zip(&self.moments);
        let mut loaded: Vec<_> =
            all.filter(|(id, peak)| !model.skeleton.is_unactuated(*id) && peak.value.abs() >= 0.005).collect();
        loaded.sort_by(|a, b| b.1.value.abs().total_cmp(&a.1.value.abs()));
        let rows = loaded.iter().take(MAX_ROWS).map(|&(id, peak)| {
            vec![model.skeleton.coordinates[id.0].name.clone(), moment(model, id, peak.value), seconds(peak.time)]
        });
        with_rest(self.table([&["coordinate", &self.heading("moment")], &["at"]], rows), loaded.len(), "coordinate")
    }

    fn ground(&self, model: &Model, loads: &Loads, source: &str) -> String {
        let weight = loads.mass() * model.secondary.gravity.norm();
        let rows = loads.ground().iter().zip(&self.ground).map(|(own, peak)| {
            let share = if weight > 0.0 { format!("{:.2}", peak.value / weight) } else { String::new() };
            vec![
                model.skeleton.bones[own.bone.0].label.name.clone(),
                format!("{:.0} N", peak.value),
                share,
                seconds(peak.time),
            ]
        });
        self.table([&[&format!("ground, {source}"), &self.heading("force"), "body weights"], &["at"]], rows)
    }

    fn reserves(&self, model: &Model, loads: &Loads) -> String {
        let leaning = loads
            .coordinates()
            .iter()
            .zip(self.reserves.iter().zip(&self.leaning))
            .filter(|(_, (_, frames))| **frames > 0);
        let rows = leaning.map(|(&id, (peak, frames))| {
            let cause = match (model.skeleton.is_unactuated(id), model.muscles.any_crosses(id)) {
                (true, _) => "the ground does not balance the body",
                (false, true) => "its muscles cannot bear the load",
                (false, false) => "no muscle crosses it",
            };
            let (name, share) = (model.skeleton.coordinates[id.0].name.clone(), format!("{frames} of {}", self.frames));
            vec![name, moment(model, id, peak.value), cause.to_owned(), seconds(peak.time), share]
        });
        let listed =
            self.table([&["leans on its reserve", &self.heading("reserve"), "because"], &["at", "frames"]], rows);
        if listed.is_empty() { "No coordinate leans on its reserve.\n".to_owned() } else { listed }
    }
}

/// A table, with a line for the rows that it leaves out.
fn with_rest(table: String, rows: usize, noun: &str) -> String {
    match rows.checked_sub(MAX_ROWS).filter(|&rest| rest > 0) {
        Some(rest) => format!("{}\n... and {} with less\n\n", table.trim_end(), count(rest, noun)),
        None => table,
    }
}

fn moment(model: &Model, id: CoordinateId, value: f64) -> String {
    format!("{:.2} {}", rounded(value, 2), model.skeleton.coordinates[id.0].unit.of_load())
}

fn seconds(time: f64) -> String {
    format!("{time:.2} s")
}
