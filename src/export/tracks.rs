//! Writes sampled values as a sequence's tracks, with as few keys as will play them back.

use crate::geometry::{Curve, Ends};
use crate::model::{CoordinateId, Model, MuscleId, Unit};
use crate::pose::State;
use crate::spec::text::{list, number, quoted};

/// Metres. How closely the tracks play a slide back.
const LENGTH_TOLERANCE: f64 = 5e-4;
/// A level that stays for this many samples is a hold. It gets a key at each end that the curve soon leaves.
const HOLD_SAMPLES: usize = 4;
const LEAVING_SAMPLES: usize = 20;
/// How far a track may stray where that changes no coordinate.
const LOOSEST: f64 = 0.03;
const KEYS_PER_LINE: usize = 6;

/// What becomes one track.
pub(crate) struct Column {
    pub names: Vec<String>,
    pub subject: Subject,
    /// One for each time: contractions, radians or metres.
    pub values: Vec<f64>,
}

pub(crate) enum Subject {
    Muscles(Vec<(MuscleId, f64)>),
    Coordinate(CoordinateId),
}

/// A column's curve so far.
struct Draft {
    tolerances: Vec<f64>,
    /// The samples that are keys, and the curve's value at every sample.
    kept: Vec<usize>,
    played: Vec<f64>,
    is_linear: bool,
}

/// The start of a sequence file. `skeleton` is the path to write into it.
pub(crate) fn heading(about: &str, model: &Model, skeleton: Option<&str>, duration: f64) -> String {
    let skeleton = match skeleton {
        Some(path) => format!("skeleton = {}", quoted(path)),
        None => format!("# Play it beside skeletons/{} from Sinew's source.", model.source.name),
    };
    let duration = if duration > 0.0 { format!("duration = {}\n", number(duration, 9)) } else { String::new() };
    format!("{}format = 1\n{skeleton}\n{duration}", crate::spec::text::comment(about))
}

/// An angle can hang steeply on a contraction, so each try is played back, and wherever a coordinate
/// strays by more than `degrees`, the column that is most to blame gets more keys there.
pub(crate) fn thinned(model: &Model, times: &[f64], mut columns: Vec<Column>, degrees: f64) -> String {
    for column in &mut columns {
        column.values = column.values.iter().map(|&value| column.rounded(value, model)).collect();
    }
    let mut drafts: Vec<Draft> = columns.iter().map(|column| Draft::new(times, &column.values)).collect();
    let (mut exact, mut state) = (model.state(), model.state());
    let mut sayers = vec![Vec::new(); model.joints.len()];
    for (index, column) in columns.iter().enumerate() {
        column.coordinates(model).into_iter().for_each(|id| sayers[model.coordinates[id.0].joint.0].push(index));
    }
    loop {
        let mut is_stale = vec![false; columns.len()];
        for sample in 0..times.len() {
            play(model, &columns, columns.iter().map(|column| column.values[sample]), &mut exact);
            play(model, &columns, drafts.iter().map(|draft| draft.played[sample]), &mut state);
            for (index, coordinate) in model.coordinates.iter().enumerate() {
                let tolerance = if coordinate.unit == Unit::Angle { degrees.to_radians() } else { LENGTH_TOLERANCE };
                if (state.coordinates[index] - exact.coordinates[index]).abs() <= tolerance {
                    continue;
                }
                let leader = coordinate.follows.as_ref().map_or(coordinate, |own| &model.coordinates[own.coordinate.0]);
                let errors = sayers[leader.joint.0]
                    .iter()
                    .map(|&own| (own, (drafts[own].played[sample] - columns[own].values[sample]).abs()));
                if let Some((own, error)) =
                    errors.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|&(_, error)| error > 1e-12)
                {
                    (drafts[own].tolerances[sample], is_stale[own]) = (0.6 * error, true);
                }
            }
        }
        if !is_stale.contains(&true) {
            let matters = |(column, draft): &(&Column, &Draft)| {
                matches!(column.subject, Subject::Coordinate(_)) || draft.played.iter().any(|&level| level > 0.0)
            };
            return columns
                .iter()
                .zip(&drafts)
                .filter(matters)
                .map(|(column, draft)| column.track(model, times, &draft.kept, draft.is_linear))
                .collect();
        }
        for ((draft, column), _) in drafts.iter_mut().zip(&columns).zip(is_stale).filter(|(_, is_stale)| *is_stale) {
            draft.refine(times, &column.values);
        }
    }
}

fn play(model: &Model, columns: &[Column], values: impl Iterator<Item = f64>, state: &mut State) {
    state.relax();
    for (column, value) in columns.iter().zip(values) {
        match &column.subject {
            Subject::Muscles(members) => state.raise(members, value),
            Subject::Coordinate(id) => state.set_coordinates[id.0] = Some(value),
        }
    }
    model.settle_coordinates(state);
}

impl Column {
    fn coordinates(&self, model: &Model) -> Vec<CoordinateId> {
        match &self.subject {
            Subject::Coordinate(id) => vec![*id],
            Subject::Muscles(members) => members
                .iter()
                .flat_map(|(id, _)| &model.muscles[id.0].travel.pulls)
                .map(|pull| pull.coordinate)
                .collect(),
        }
    }

    /// The value as the file will hold it. A contraction gets more decimals near 0 and 1, where angles hang most on it.
    fn written(&self, value: f64, model: &Model) -> String {
        match self.subject {
            Subject::Coordinate(id) if model.coordinates[id.0].unit == Unit::Angle => number(value.to_degrees(), 3),
            Subject::Coordinate(_) => number(value, 5),
            Subject::Muscles(_) => number(value, (3.3 - value.min(1.0 - value).log10()).min(7.0) as i32),
        }
    }

    fn rounded(&self, value: f64, model: &Model) -> f64 {
        let written = self.written(value, model).parse().unwrap_or(value);
        if let Subject::Coordinate(id) = self.subject {
            model.coordinates[id.0].unit.to_model(written)
        } else {
            written
        }
    }

    /// With a key for each of the samples in `kept`.
    pub fn track(&self, model: &Model, times: &[f64], kept: &[usize], is_linear: bool) -> String {
        let key = |&sample: &usize| list([number(times[sample], 6), self.written(self.values[sample], model)]);
        let lines: Vec<String> =
            kept.chunks(KEYS_PER_LINE).map(|line| line.iter().map(key).collect::<Vec<_>>().join(", ")).collect();
        let keys = if lines.len() > 1 { format!("\n  {},\n", lines.join(",\n  ")) } else { lines.concat() };
        let names: Vec<String> = self.names.iter().map(|name| quoted(name)).collect();
        format!(
            "\n[[track]]\n{} = {}\n{}keys = [{keys}]\n",
            if matches!(self.subject, Subject::Coordinate(_)) { "coordinate" } else { "muscle" },
            if names.len() > 1 { list(names) } else { names.concat() },
            if is_linear { "ease = \"linear\"\n" } else { "" },
        )
    }
}

impl Draft {
    /// Smooth, unless straight lines need far fewer keys.
    fn new(times: &[f64], values: &[f64]) -> Draft {
        let (mut kept, mut start) = (vec![0, values.len() - 1], 0);
        for run in values.chunk_by(|a, b| a == b) {
            let (end, leaves) = (start + run.len(), |value: &f64| (value - run[0]).abs() > LOOSEST);
            if run.len() >= HOLD_SAMPLES {
                kept.extend(values[..start].iter().rev().take(LEAVING_SAMPLES).any(leaves).then_some(start));
                kept.extend(values[end..].iter().take(LEAVING_SAMPLES).any(leaves).then_some(end - 1));
            }
            start += run.len();
        }
        let draft = |is_linear: bool, tolerance: f64| {
            let mut draft =
                Draft { tolerances: vec![tolerance; values.len()], kept: kept.clone(), played: Vec::new(), is_linear };
            draft.refine(times, values);
            draft
        };
        let [smooth, linear] = [false, true].map(|is_linear| draft(is_linear, 0.1 * LOOSEST).kept.len());
        draft(3 * linear < 2 * smooth, LOOSEST)
    }

    /// Adds a key where each stretch strays most, until none does.
    fn refine(&mut self, times: &[f64], values: &[f64]) {
        loop {
            self.kept.sort_unstable();
            self.kept.dedup();
            let keys = self.kept.iter().map(|&sample| [times[sample], values[sample]]).collect();
            let curve = if self.is_linear { Curve::linear(keys) } else { Curve::smooth(keys, Ends::Level) };
            self.played = times.iter().map(|&time| curve.value(time)).collect();
            let excess = |sample: usize| (self.played[sample] - values[sample]).abs() / self.tolerances[sample];
            let worst = self
                .kept
                .windows(2)
                .filter_map(|pair| (pair[0] + 1..pair[1]).max_by(|&a, &b| excess(a).total_cmp(&excess(b))));
            let added: Vec<usize> = worst.filter(|&sample| excess(sample) > 1.0).collect();
            if added.is_empty() {
                return;
            }
            self.kept.extend(added);
        }
    }
}
