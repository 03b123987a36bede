//! The loads of every frame, as a CSV file or as OpenSim's `.sto`.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use super::csv::as_text;
use super::frames::Frames;
use super::mot::{is_safe_in_a_name, write_header};
use super::names::safe_and_unique;
use crate::diagnostic::Error;
use crate::files::extension;
use crate::files::output::{Existing, check_output, write_file};
use crate::loads::{LoadAnalysis, Loads};
use crate::model::Model;
use crate::spec::text::rounded;

/// Steps through a motion's frames, and hands on or saves the loads of each. It keeps only one frame at a time.
///
/// ```
/// use sinew::{Files, LoadAnalysis, LoadOptions, LoadTable, Project};
///
/// let project = Project::load(&["sequences/arm_curl.toml"], &mut Files::on_disk())?;
/// let mut analysis = LoadAnalysis::new(&project.model, project.sequences.first(), &LoadOptions::new())?;
/// let (biceps, mut peak) = (project.model.muscle("biceps")?, 0.0_f64);
/// LoadTable::new(&mut analysis).fps(60.0).each(|_time, loads| peak = peak.max(loads.force(biceps)))?;
/// # assert!(peak > 10.0);
/// # Ok::<(), sinew::Error>(())
/// ```
#[must_use]
pub struct LoadTable<'t, 'a> {
    analysis: &'t mut LoadAnalysis<'a>,
    fps: f64,
    /// In place of all the frames.
    only_time: Option<f64>,
    on_progress: &'t dyn Fn(usize, usize),
}

type Times = Box<dyn ExactSizeIterator<Item = f64>>;

impl<'t, 'a> LoadTable<'t, 'a> {
    /// A recording has its own frames. A still pose has one.
    pub fn new(analysis: &'t mut LoadAnalysis<'a>) -> Self {
        LoadTable { analysis, fps: 30.0, only_time: None, on_progress: &|_, _| {} }
    }

    /// Frames a second of a written sequence; 30 unless this says otherwise.
    pub fn fps(self, fps: f64) -> Self {
        LoadTable { fps, ..self }
    }

    /// It hears how many frames are done, and of how many.
    pub fn on_progress(self, on_progress: &'t dyn Fn(usize, usize)) -> Self {
        LoadTable { on_progress, ..self }
    }

    pub(crate) fn only_at(self, only_time: Option<f64>) -> Self {
        LoadTable { only_time, ..self }
    }

    /// `visit` gets each frame's time and loads.
    pub fn each(self, mut visit: impl FnMut(f64, &Loads)) -> Result<(), Error> {
        let times = self.times()?;
        let count = times.len();
        for (done, time) in times.enumerate() {
            (self.on_progress)(done, count);
            visit(time, self.analysis.at(time)?);
        }
        Ok(())
    }

    /// Writes a `.csv` or a `.sto` file. An earlier one is replaced only once the new one is whole.
    pub fn save(self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_and_visit(path.as_ref(), |_, _| {})
    }

    pub(crate) fn save_and_visit(self, path: &Path, mut visit: impl FnMut(f64, &Loads)) -> Result<(), Error> {
        let is_sto = match extension(path).as_str() {
            "sto" => true,
            "csv" => false,
            _ => {
                return Err(Error::new(
                    format!("{} cannot hold loads", path.display()),
                    "end its name in .csv or .sto",
                ));
            }
        };
        check_output(path)?;
        let (model, mut times) = (self.analysis.model, self.times()?.peekable());
        let (count, first_time) = (times.len(), times.peek().copied().unwrap_or_default());
        let names = column_names(model, self.analysis.at(first_time)?);
        write_file(path, Existing::Replace, |out| {
            let mut writer = if is_sto { start_sto(&names, count, out)? } else { start_csv(names, out)? };
            let mut row = Vec::new();
            for (done, time) in times.enumerate() {
                (self.on_progress)(done, count);
                let loads = self.analysis.at(time).map_err(io::Error::other)?;
                visit(time, loads);
                fill_row(&mut row, time, loads);
                writer.serialize(&row)?;
            }
            writer.flush()
        })
    }

    fn times(&self) -> Result<Times, Error> {
        let [start, end] = self.analysis.time_range();
        let Some(sequence) = self.analysis.sequence.filter(|_| self.only_time.is_none()) else {
            return Ok(Box::new([self.only_time.unwrap_or(start)].into_iter()));
        };
        Ok(match sequence.recorded_times().cloned() {
            Some(rows) => Box::new((0..rows.len()).map(move |row| rounded(start + rows[row], 9))),
            None => Box::new(Frames::new(end - start, self.fps)?.times()),
        })
    }
}

impl fmt::Debug for LoadTable<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadTable").field("analysis", &self.analysis).field("fps", &self.fps).finish_non_exhaustive()
    }
}

/// In the order of [`fill_row`].
fn column_names(model: &Model, loads: &Loads) -> Vec<String> {
    let pair = |name: &str, endings: [&str; 2]| endings.map(|ending| format!("{name}.{ending}"));
    let coordinates = loads.coordinates().iter().map(|id| &model.skeleton.coordinates[id.0].name);
    let feet = loads.ground().iter().map(|own| &model.skeleton.bones[own.bone.0].label.name);
    let mut names = vec!["time".to_owned()];
    names.extend(coordinates.flat_map(|name| pair(name, ["moment", "reserve"])));
    names.extend(model.muscles().flat_map(|(_, name)| pair(name, ["activation", "force"])));
    names.extend(feet.flat_map(|name| ["x", "y", "z"].map(|axis| format!("ground.{name}.{axis}"))));
    names
}

fn fill_row(row: &mut Vec<f64>, time: f64, loads: &Loads) {
    row.clear();
    row.push(time);
    row.extend(loads.coordinates().iter().flat_map(|&id| [loads.moment(id), loads.reserve(id)]));
    row.extend(loads.activations.iter().zip(&loads.forces).flat_map(|(&activation, &force)| [activation, force]));
    row.extend(loads.ground().iter().flat_map(|own| own.force));
}

fn start_csv(names: Vec<String>, out: &mut dyn Write) -> io::Result<csv::Writer<&mut dyn Write>> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(names.into_iter().map(as_text))?;
    Ok(writer)
}

fn start_sto<'w>(names: &[String], rows: usize, out: &'w mut dyn Write) -> io::Result<csv::Writer<&'w mut dyn Write>> {
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    write_header("Loads", [rows, names.len()], false, out)?;
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(out);
    writer.write_record(safe_and_unique(&names, &[], is_safe_in_a_name))?;
    Ok(writer)
}
