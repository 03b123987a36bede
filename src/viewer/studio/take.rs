//! Records a performance, and writes it as a sequence with as few keys as will play it back.

use std::fmt::Write;

use super::performer::Performer;
use crate::diagnostic::Error;
use crate::geometry::{Curve, Ends};
use crate::model::{Model, Unit};
use crate::pose::State;
use crate::sequence::Sequence;

/// Seconds between samples, so that the times in the file are round.
pub const TICK: f64 = 0.01;
const MAX_TICKS: usize = 30_000;
/// How closely the file plays the take back, in radians or metres: 0.3°, or 0.5 mm on a slide.
const ANGLE_TOLERANCE: f64 = 0.3 * std::f64::consts::PI / 180.0;
const LENGTH_TOLERANCE: f64 = 5e-4;
/// A level that stays for this many ticks is a hold, and gets a key at each end.
const HOLD_TICKS: usize = 4;
const KEYS_PER_LINE: usize = 6;

pub struct Take {
    model: Model,
    /// For each tick: each control as performed, each muscle as the sequence played it, each coordinate.
    samples: Vec<Vec<f64>>,
    /// The coordinates that a sequence set outright at some time.
    was_set: Vec<bool>,
}

impl Take {
    pub fn new(model: &Model) -> Take {
        Take { model: model.clone(), samples: Vec::new(), was_set: vec![false; model.coordinates.len()] }
    }

    /// `state` holds what the sequence alone does, and gains the performance.
    pub fn sample(&mut self, performer: &Performer, state: &mut State) {
        let mut sample: Vec<f64> = self.model.controls.iter().map(|control| performer.level(control)).collect();
        sample.extend(&state.contractions);
        self.was_set.iter_mut().zip(&state.set_coordinates).for_each(|(was_set, now)| *was_set |= now.is_some());
        performer.apply(&self.model, state);
        sample.extend(&self.model.pose(state).state.coordinates);
        self.samples.push(sample);
    }

    pub fn duration(&self) -> f64 {
        self.samples.len().saturating_sub(1).max(1) as f64 * TICK
    }

    pub fn is_full(&self) -> bool {
        self.samples.len() > MAX_TICKS
    }

    /// `skeleton` is the path to write into the file.
    pub fn to_toml(&self, skeleton: Option<&str>) -> Result<String, Error> {
        let header = match skeleton {
            Some(path) => format!("skeleton = {}", toml::Value::from(path)),
            None => format!("# Play it beside skeletons/{} from Sinew's source.", self.model.source.name),
        };
        // An angle can hang steeply on a contraction, so each try is played back and measured.
        let mut tolerance = 0.01;
        loop {
            let text = format!(
                "# A recorded take.\nformat = 1\n{header}\nduration = {:.2}\n{}",
                self.duration(),
                self.tracks(tolerance)
            );
            if tolerance < 1e-12 || self.is_played_back_by(&Sequence::from_toml(&text, &self.model)?) {
                return Ok(text);
            }
            tolerance /= 2.5;
        }
    }

    fn tracks(&self, tolerance: f64) -> String {
        let Model { controls, muscles, coordinates, .. } = &self.model;
        let contractions =
            controls.iter().chain(&controls[..muscles.len()]).map(|control| ("muscle", &control.label.name, None));
        let columns = contractions
            .chain(coordinates.iter().map(|coordinate| ("coordinate", &coordinate.name, Some(coordinate.unit))));
        let mut text = String::new();
        for (column, (key, name, unit)) in columns.enumerate() {
            let values: Vec<f64> = self.samples.iter().map(|sample| sample[column]).collect();
            let is_needed = match column.checked_sub(controls.len() + muscles.len()) {
                Some(coordinate) => self.was_set[coordinate],
                None => values.iter().any(|&value| value > 0.0),
            };
            if !is_needed {
                continue;
            }
            let scale = 10f64.powf((0.5 - tolerance.log10()).ceil());
            let keys: Vec<String> = thinned(&values, tolerance)
                .into_iter()
                .map(|tick| {
                    let value = unit.map_or(values[tick], |unit| unit.to_file(values[tick]));
                    format!("[{}, {}]", tick as f64 / TICK.recip(), (value * scale).round() / scale + 0.0)
                })
                .collect();
            let lines: Vec<String> = keys.chunks(KEYS_PER_LINE).map(|line| line.join(", ")).collect();
            let keys = if lines.len() > 1 { format!("\n  {},\n", lines.join(",\n  ")) } else { lines.concat() };
            let _ = write!(text, "\n[[track]]\n{key} = {}\nkeys = [{keys}]\n", toml::Value::from(name.as_str()));
        }
        text
    }

    fn is_played_back_by(&self, sequence: &Sequence) -> bool {
        let mut state = self.model.state();
        self.samples.iter().enumerate().all(|(tick, sample)| {
            sequence.apply(tick as f64 * TICK, &mut state);
            let played = &self.model.pose(&mut state).state.coordinates;
            let performed = &sample[sample.len() - played.len()..];
            self.model.coordinates.iter().zip(played.iter().zip(performed)).all(|(coordinate, (played, performed))| {
                (played - performed).abs()
                    <= if coordinate.unit == Unit::Angle { ANGLE_TOLERANCE } else { LENGTH_TOLERANCE }
            })
        })
    }
}

/// The ticks whose values, as a smooth track, pass within `tolerance` of all the others.
fn thinned(values: &[f64], tolerance: f64) -> Vec<usize> {
    let mut kept = vec![0, values.len() - 1];
    let mut start = 0;
    for run in values.chunk_by(|a, b| (a - b).abs() < 1e-12) {
        if run.len() >= HOLD_TICKS {
            kept.extend([start, start + run.len() - 1]);
        }
        start += run.len();
    }
    loop {
        kept.sort_unstable();
        kept.dedup();
        let curve = Curve::smooth(kept.iter().map(|&tick| [tick as f64, values[tick]]).collect(), Ends::Level);
        let error = |tick: usize| (curve.value(tick as f64) - values[tick]).abs();
        let worst =
            kept.windows(2).filter_map(|pair| (pair[0] + 1..pair[1]).max_by(|&a, &b| error(a).total_cmp(&error(b))));
        let added: Vec<usize> = worst.filter(|&tick| error(tick) > tolerance).collect();
        if added.is_empty() {
            return kept;
        }
        kept.extend(added);
    }
}
