//! Recorded activations, such as OpenSim's results or an EMG envelope, matched to a model's muscles.

use std::collections::HashMap;

use super::columns::{bare, plain};
use crate::contraction::ControlId;
use crate::diagnostic::{Diagnostic, Error, Report, Span};
use crate::kinematics::MuscleId;
use crate::model::Model;
use crate::spec::recording::{Column, Recording};
use crate::spec::text::number;

/// An envelope strays a little below 0 from its filter, and above 1 where the muscle beat its test. Further out, the
/// numbers are something else, such as percentages or newtons.
const PLAUSIBLE: [f64; 2] = [-0.2, 2.0];
/// Seconds for which the first and the last row hold. Results often end a frame or two before their motion.
const HOLD: f64 = 0.05;
const MAX_NAMED: usize = 12;

#[derive(Debug)]
pub(crate) struct Activations {
    pub file_name: String,
    /// On the file's own clock.
    times: Vec<f64>,
    /// Each with one value for each time. Those of groups come first, so that a muscle's own column wins.
    tracks: Vec<(Vec<MuscleId>, Vec<f64>)>,
    pub warnings: Vec<Diagnostic>,
}

/// Finds the muscle or the group that a column is named after.
pub(super) struct ControlNames<'a> {
    model: &'a Model,
    /// `None` where two share a spelling.
    by_plain_name: HashMap<String, Option<ControlId>>,
}

impl<'a> ControlNames<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut by_plain_name = HashMap::new();
        for (index, control) in model.controls.all.iter().enumerate().filter(|(_, own)| own.label.name.is_ascii()) {
            by_plain_name
                .entry(plain(&control.label.name))
                .and_modify(|own| *own = None)
                .or_insert(Some(ControlId(index)));
        }
        ControlNames { model, by_plain_name }
    }

    /// It may be `soleus`, `soleus.activation`, `/forceset/soleus` or `/forceset/soleus/activation`.
    pub fn find(&self, column: &str) -> Option<ControlId> {
        let name = bare(column);
        let (stem, ending) = name.rsplit_once(['.', '/', '_', ' ']).unwrap_or((name, ""));
        let spellings = [Some(name), ending.eq_ignore_ascii_case("activation").then_some(stem)];
        spellings.into_iter().flatten().flat_map(|path| [path, path.rsplit('/').next().unwrap_or(path)]).find_map(
            |name| {
                let other_spelling = || *self.by_plain_name.get(&plain(name)).filter(|_| name.is_ascii())?;
                self.model.controls.ids.get(name).copied().or_else(other_spelling)
            },
        )
    }
}

impl Activations {
    pub fn new(recording: &Recording, model: &Model) -> Result<Activations, Error> {
        let mut activations = Activations::of_columns(recording, recording.columns.iter(), model)?;
        activations.warnings.extend_from_slice(&recording.warnings);
        Ok(activations)
    }

    pub(super) fn of_columns<'a>(
        recording: &Recording,
        columns: impl Iterator<Item = &'a Column>,
        model: &Model,
    ) -> Result<Activations, Error> {
        let (names, mut report) = (ControlNames::new(model), Report::new(recording.source.clone()));
        let (mut matched, mut unmatched): (Vec<(ControlId, Vec<f64>)>, Vec<&Column>) = Default::default();
        let mut is_taken = vec![false; model.controls.all.len()];
        for column in columns {
            match names.find(&column.name) {
                Some(id) if std::mem::replace(&mut is_taken[id.0], true) => {
                    let message = format!("there are two columns for `{}`", model.controls.all[id.0].label.name);
                    report.error(column.name.span, message, "remove one of them");
                }
                Some(id) => matched.extend(levels(column, recording, &mut report).map(|levels| (id, levels))),
                None if is_of_loads(&column.name) => {}
                None => unmatched.push(column),
            }
        }
        report_unmatched(&unmatched, !is_taken.contains(&true), model, &mut report);
        matched.sort_by_key(|(id, _)| std::cmp::Reverse(*id));
        let members = |id: ControlId| model.controls.all[id.0].members.iter().map(|&(muscle, _)| muscle).collect();
        Ok(Activations {
            file_name: recording.source.name.clone(),
            times: recording.times.clone(),
            tracks: matched.into_iter().map(|(id, levels)| (members(id), levels)).collect(),
            warnings: report.finish()?,
        })
    }

    pub fn time_range(&self) -> [f64; 2] {
        [self.times[0], self.times[self.times.len() - 1]]
    }

    /// Fails if they have no time in common with a motion's, and warns if they leave a part of it out.
    pub fn compare_times(&self, [start, end]: [f64; 2]) -> Result<Option<Diagnostic>, Diagnostic> {
        let [first, last] = self.time_range();
        let shown = [first, last, start, end].map(|seconds| number(seconds, 4));
        let message = format!(
            "{} runs from {} to {} s, and the motion from {} to {} s",
            self.file_name, shown[0], shown[1], shown[2], shown[3]
        );
        if last + HOLD < start || first - HOLD > end {
            return Err(Diagnostic::error(message, "check that both are of one trial, and in seconds on one clock"));
        }
        let is_partial = first - HOLD > start || last + HOLD < end;
        Ok(is_partial.then(|| Diagnostic::warning(message, "the muscles are grey where there is no record")))
    }

    /// Fills in one for each muscle, which is NaN where there is no record.
    pub fn sample(&self, time: f64, activations: &mut [f64]) {
        activations.fill(f64::NAN);
        let [first, last] = self.time_range();
        if time < first - HOLD || time > last + HOLD {
            return;
        }
        let next = self.times.partition_point(|&row| row < time).min(self.times.len() - 1);
        let before = next.saturating_sub(1);
        let part =
            if next == before { 0.0 } else { (time - self.times[before]) / (self.times[next] - self.times[before]) };
        for (members, levels) in &self.tracks {
            let level = levels[before] + (levels[next] - levels[before]) * part.min(1.0);
            members.iter().for_each(|muscle| activations[muscle.0] = level);
        }
    }
}

fn levels(column: &Column, recording: &Recording, report: &mut Report) -> Option<Vec<f64>> {
    let (name, span) = (&column.name.value, column.name.span);
    let values = report.look_up(span, || column.numbers(&recording.source))?;
    if let Some(stray) = values.iter().find(|value| !(PLAUSIBLE[0]..=PLAUSIBLE[1]).contains(*value)) {
        let message = format!("an activation is between 0 and 1, and `{name}` has {stray}");
        report.error(span, message, "divide percentages by 100; rectify and smooth EMG, and divide it by its maximum");
    }
    Some(values.iter().map(|value| value.clamp(0.0, 1.0)).collect())
}

/// The other columns that `sinew loads` writes.
pub(super) fn is_of_loads(name: &str) -> bool {
    name.starts_with("ground.") || [".moment", ".reserve", ".force"].iter().any(|ending| name.ends_with(ending))
}

fn report_unmatched(columns: &[&Column], is_all: bool, model: &Model, report: &mut Report) {
    let mut names: Vec<String> =
        columns.iter().take(MAX_NAMED).map(|column| format!("`{}`", column.name.value)).collect();
    names.extend((columns.len() > MAX_NAMED).then(|| format!("and {} more", columns.len() - MAX_NAMED)));
    let (names, span) = (names.join(", "), columns.first().map_or(Span::default(), |first| first.name.span));
    if is_all {
        let known: Vec<&str> = model.muscles().map(|(_, name)| name).take(MAX_NAMED).collect();
        let message = format!("no column matches a muscle of {}: {names}", model.source().name);
        report.error(span, message, format!("name the columns after its muscles or groups: {}", known.join(", ")));
    } else if !columns.is_empty() {
        let message = format!("these columns match no muscle or group, and are left out: {names}");
        report.warn(span, message, "rename any that should colour a muscle");
    }
}
