//! Records a performance, and writes it as a sequence with as few keys as will play it back.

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
/// How far a track may first stray from its column.
const FIRST_TOLERANCE: f64 = 0.015;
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
        // An angle can hang steeply on a contraction, so each try is played back, and the columns behind
        // any coordinate that strays get more keys.
        let mut columns = self.columns();
        loop {
            let tracks: String = columns.iter().map(Column::track).collect();
            let text = format!("# A recorded take.\nformat = 1\n{header}\nduration = {:.2}\n{tracks}", self.duration());
            let strays = self.strays(&Sequence::from_toml(&text, &self.model)?);
            let to_blame = columns
                .iter_mut()
                .filter(|column| column.tolerance > 1e-12 && column.moves.iter().any(|&index| strays[index]));
            if to_blame.map(|column| column.tolerance /= 1.6).count() == 0 {
                return Ok(text);
            }
        }
    }

    /// Those that do something. Muscles that move as one share a column.
    fn columns(&self) -> Vec<Column> {
        let Model { controls, muscles, coordinates, .. } = &self.model;
        let values = |index: usize| self.samples.iter().map(|sample| sample[index]).collect::<Vec<f64>>();
        let mut columns: Vec<Column> = Vec::new();
        for (index, control) in controls.iter().chain(&controls[..muscles.len()]).enumerate() {
            let (values, name) = (values(index), toml::Value::from(control.label.name.as_str()).to_string());
            // Through a ball, or a joint that follows, a muscle also moves coordinates that it does not pull.
            let joints: Vec<_> = control
                .members
                .iter()
                .flat_map(|(id, _)| &muscles[id.0].travel.pulls)
                .map(|pull| coordinates[pull.coordinate.0].joint)
                .collect();
            let leader = |index: usize| coordinates[index].follows.as_ref().map_or(index, |leader| leader.coordinate.0);
            let moves = (0..coordinates.len()).filter(|&index| joints.contains(&coordinates[leader(index)].joint));
            if let Some(same) = columns.iter_mut().find(|column| column.values == values) {
                same.names.push(name);
                same.moves.extend(moves);
            } else if values.iter().any(|&value| value > 0.0) {
                columns.push(Column {
                    names: vec![name],
                    unit: None,
                    values,
                    moves: moves.collect(),
                    tolerance: FIRST_TOLERANCE,
                });
            }
        }
        for (index, coordinate) in coordinates.iter().enumerate().filter(|&(index, _)| self.was_set[index]) {
            let (names, values) = (
                vec![toml::Value::from(coordinate.name.as_str()).to_string()],
                values(controls.len() + muscles.len() + index),
            );
            let follows_it =
                |other: usize| coordinates[other].follows.as_ref().is_some_and(|leader| leader.coordinate.0 == index);
            let moves = (0..coordinates.len()).filter(|&other| other == index || follows_it(other)).collect();
            columns.push(Column { names, unit: Some(coordinate.unit), values, moves, tolerance: FIRST_TOLERANCE });
        }
        columns
    }

    /// For each coordinate, whether `sequence` ever takes it too far from the performance.
    fn strays(&self, sequence: &Sequence) -> Vec<bool> {
        let (mut state, mut strays) = (self.model.state(), vec![false; self.was_set.len()]);
        for (tick, sample) in self.samples.iter().enumerate() {
            sequence.apply(tick as f64 * TICK, &mut state);
            let played = &self.model.pose(&mut state).state.coordinates;
            for (index, performed) in sample[sample.len() - played.len()..].iter().enumerate() {
                let tolerance =
                    if self.model.coordinates[index].unit == Unit::Angle { ANGLE_TOLERANCE } else { LENGTH_TOLERANCE };
                strays[index] |= (played[index] - performed).abs() > tolerance;
            }
        }
        strays
    }
}

/// What becomes one track.
struct Column {
    /// Quoted.
    names: Vec<String>,
    /// `None` for a contraction.
    unit: Option<Unit>,
    values: Vec<f64>,
    /// The coordinates that it has a say in.
    moves: Vec<usize>,
    tolerance: f64,
}

impl Column {
    fn track(&self) -> String {
        let smooth = thinned(&self.values, self.tolerance, |keys| Curve::smooth(keys, Ends::Level));
        let linear = thinned(&self.values, self.tolerance, Curve::linear);
        let (ticks, ease) = if linear.len() < smooth.len() { (linear, "ease = \"linear\"\n") } else { (smooth, "") };
        let scale = 10f64.powf((0.5 - self.tolerance.log10()).ceil());
        let key = |tick: usize| {
            let value = self.unit.map_or(self.values[tick], |unit| unit.to_file(self.values[tick]));
            format!("[{}, {}]", tick as f64 / TICK.recip(), (value * scale).round() / scale + 0.0)
        };
        let lines: Vec<String> = ticks
            .chunks(KEYS_PER_LINE)
            .map(|line| line.iter().copied().map(key).collect::<Vec<_>>().join(", "))
            .collect();
        let keys = if lines.len() > 1 { format!("\n  {},\n", lines.join(",\n  ")) } else { lines.concat() };
        let names = if self.names.len() > 1 { format!("[{}]", self.names.join(", ")) } else { self.names.concat() };
        format!(
            "\n[[track]]\n{} = {names}\n{ease}keys = [{keys}]\n",
            if self.unit.is_some() { "coordinate" } else { "muscle" }
        )
    }
}

/// The ticks whose values, as keys of a curve, pass within `tolerance` of all the others.
fn thinned(values: &[f64], tolerance: f64, curve: impl Fn(Vec<[f64; 2]>) -> Curve) -> Vec<usize> {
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
        let curve = curve(kept.iter().map(|&tick| [tick as f64, values[tick]]).collect());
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
