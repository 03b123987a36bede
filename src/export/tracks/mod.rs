//! Writes sampled values as a sequence's tracks, with as few keys as will play them back.

mod pruning;

use crate::contraction::Override;
use crate::geometry::{Curve, Ends};
use crate::kinematics::{CoordinateId, MuscleId, Unit};
use crate::model::Model;
use crate::spec::text::{comment, list, number, quoted};
use crate::state::State;

/// Metres by which a slide may stray, for each degree that an angle may.
const METRES_PER_DEGREE: f64 = 1e-3;
/// A level that stays for this many samples is a hold. It gets a key at each end that the curve soon leaves.
const HOLD_SAMPLES: usize = 4;
const LEAVING_SAMPLES: usize = 20;
/// How far a track may stray where that changes no coordinate, and the same for each degree that those may.
const LOOSEST: f64 = 0.03;
const LOOSEST_PER_DEGREE: f64 = 0.06;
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
struct Thinning {
    tolerances: Vec<f64>,
    /// The samples that are keys, and the curve's value at every sample.
    kept: Vec<usize>,
    played: Vec<f64>,
    is_linear: bool,
}

/// The start of a sequence file. `skeleton` is the path to write into it; the built-in demo has none.
pub(crate) fn file_header(about: &str, skeleton: Option<&str>, duration: f64) -> String {
    let skeleton = match skeleton {
        Some(path) => format!("skeleton = {}", quoted(path)),
        None => "# Play it beside skeletons/humanoid.toml from Sinew's source.".to_owned(),
    };
    let duration = if duration > 0.0 { format!("duration = {}\n", number(duration, 9)) } else { String::new() };
    format!("{}format = 1\n{skeleton}\n{duration}", comment(about))
}

/// The text of the columns' tracks.
///
/// An angle can depend steeply on a contraction, so each try is played back. Wherever a coordinate strays by more than
/// `degrees`, the column that is most to blame gets more keys there.
/// With `pruned_to`, every key is then left out whose loss keeps the pose within that many degrees.
pub(crate) fn thinned(
    model: &Model,
    times: &[f64],
    mut columns: Vec<Column>,
    degrees: f64,
    pruned_to: Option<f64>,
) -> Vec<String> {
    for column in &mut columns {
        column.values = column.values.iter().map(|&value| column.rounded(value, model)).collect();
    }
    let mut thinnings: Vec<Thinning> = columns
        .iter()
        .map(|column| Thinning::new(times, &column.values, LOOSEST.max(LOOSEST_PER_DEGREE * degrees)))
        .collect();
    loop {
        let needs_keys = tighten_where_strayed(model, &columns, &mut thinnings, degrees);
        if !needs_keys.contains(&true) {
            break;
        }
        for index in (0..columns.len()).filter(|&index| needs_keys[index]) {
            thinnings[index].refine(times, &columns[index].values);
        }
    }
    if let Some(degrees) = pruned_to {
        pruning::prune(model, times, &columns, &mut thinnings, degrees);
    }
    let does_something = |(column, thinning): &(&Column, &Thinning)| {
        matches!(column.subject, Subject::Coordinate(_)) || thinning.played.iter().any(|&contraction| contraction > 0.0)
    };
    let kept = columns.iter().zip(&thinnings).filter(does_something);
    kept.map(|(column, thinning)| column.track(model, times, &thinning.kept, thinning.is_linear)).collect()
}

/// Plays every sample as it is and as it is thinned, and tightens the tolerances that are to blame for a difference.
/// Returns which columns those belong to.
fn tighten_where_strayed(model: &Model, columns: &[Column], thinnings: &mut [Thinning], degrees: f64) -> Vec<bool> {
    let skeleton = &model.skeleton;
    let mut columns_of_joint = vec![Vec::new(); skeleton.joints.len()];
    for (index, column) in columns.iter().enumerate() {
        for id in column.coordinates(model) {
            columns_of_joint[skeleton.coordinates[id.0].joint.0].push(index);
        }
    }

    let (mut exact, mut thinned) = (model.state(), model.state());
    let mut needs_keys = vec![false; columns.len()];
    for sample in 0..columns.first().map_or(0, |column| column.values.len()) {
        play(model, columns, columns.iter().map(|column| column.values[sample]), &mut exact);
        play(model, columns, thinnings.iter().map(|thinning| thinning.played[sample]), &mut thinned);
        for (index, coordinate) in skeleton.coordinates.iter().enumerate() {
            let tolerance =
                if coordinate.unit == Unit::Angle { degrees.to_radians() } else { degrees * METRES_PER_DEGREE };
            if (thinned.kinematics.coordinates[index] - exact.kinematics.coordinates[index]).abs() <= tolerance {
                continue;
            }
            let leader = coordinate.follows.as_ref().map_or(coordinate, |own| &skeleton.coordinates[own.coordinate.0]);
            let error = |column: usize| (thinnings[column].played[sample] - columns[column].values[sample]).abs();
            // A slide's track is never to blame for an angle, nor the other way round.
            let may_be_to_blame = |column: &usize| match columns[*column].subject {
                Subject::Coordinate(id) => skeleton.coordinates[id.0].unit == leader.unit,
                Subject::Muscles(_) => true,
            };
            let suspects = columns_of_joint[leader.joint.0].iter().copied().filter(may_be_to_blame);
            let worst = suspects.map(|column| (column, error(column))).max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((worst, error)) = worst.filter(|&(_, error)| error > 1e-12) {
                thinnings[worst].tolerances[sample] = 0.6 * error;
                needs_keys[worst] = true;
            }
        }
    }
    needs_keys
}

fn play(model: &Model, columns: &[Column], values: impl Iterator<Item = f64>, state: &mut State) {
    state.relax();
    for (column, value) in columns.iter().zip(values) {
        match &column.subject {
            Subject::Muscles(members) => state.inputs.raise(members, value),
            Subject::Coordinate(id) => state.inputs.overrides[id.0] = Override::to(value),
        }
    }
    model.update_coordinates(state);
}

impl Column {
    fn coordinates(&self, model: &Model) -> Vec<CoordinateId> {
        match &self.subject {
            Subject::Coordinate(id) => vec![*id],
            Subject::Muscles(members) => members
                .iter()
                .flat_map(|(id, _)| &model.contraction.travels[id.0].actions)
                .map(|action| action.coordinate)
                .collect(),
        }
    }

    /// The value as the file will hold it. A contraction gets more decimals near 0 and 1, where angles hang most on it.
    fn written(&self, value: f64, model: &Model) -> String {
        match self.subject {
            Subject::Coordinate(id) if model.skeleton.coordinates[id.0].unit == Unit::Angle => {
                number(value.to_degrees(), 3)
            }
            Subject::Coordinate(_) => number(value, 5),
            Subject::Muscles(_) => number(value, (3.3 - value.min(1.0 - value).log10()).min(7.0) as i32),
        }
    }

    fn rounded(&self, value: f64, model: &Model) -> f64 {
        let written = self.written(value, model).parse().unwrap_or(value);
        if let Subject::Coordinate(id) = self.subject {
            model.skeleton.coordinates[id.0].unit.to_model(written)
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

impl Thinning {
    /// Smooth, unless straight lines need far fewer keys.
    fn new(times: &[f64], values: &[f64], loosest: f64) -> Thinning {
        let (mut kept, mut start) = (vec![0, values.len() - 1], 0);
        for run in values.chunk_by(|a, b| a == b) {
            let (end, leaves) = (start + run.len(), |value: &f64| (value - run[0]).abs() > loosest);
            if run.len() >= HOLD_SAMPLES {
                kept.extend(values[..start].iter().rev().take(LEAVING_SAMPLES).any(leaves).then_some(start));
                kept.extend(values[end..].iter().take(LEAVING_SAMPLES).any(leaves).then_some(end - 1));
            }
            start += run.len();
        }
        let thinning = |is_linear: bool, tolerance: f64| {
            let mut thinning = Thinning {
                tolerances: vec![tolerance; values.len()],
                kept: kept.clone(),
                played: Vec::new(),
                is_linear,
            };
            thinning.refine(times, values);
            thinning
        };
        let [smooth, linear] = [false, true].map(|is_linear| thinning(is_linear, 0.1 * loosest).kept.len());
        thinning(3 * linear < 2 * smooth, loosest)
    }

    /// As a sequence will play these keys.
    fn curve(&self, keys: Vec<[f64; 2]>) -> Curve {
        if self.is_linear { Curve::linear(keys) } else { Curve::smooth(keys, Ends::Level) }
    }

    /// Adds a key where each stretch strays most, until none does.
    fn refine(&mut self, times: &[f64], values: &[f64]) {
        loop {
            self.kept.sort_unstable();
            self.kept.dedup();
            let keys = self.kept.iter().map(|&sample| [times[sample], values[sample]]).collect();
            let curve = self.curve(keys);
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
