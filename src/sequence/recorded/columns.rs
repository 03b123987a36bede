//! Matches a recording's columns to a model's coordinates.

use std::collections::HashMap;

use super::activations::{ControlNames, is_of_loads};
use crate::diagnostic::{Report, Span, nearest};
use crate::kinematics::{CoordinateId, MuscleId};
use crate::model::Model;
use crate::spec::recording::{Column, Recording};

const MAX_NAMED: usize = 12;

/// A coordinate, its values as written, and the span of its column's name.
pub(super) type Matched<'a> = (CoordinateId, &'a [f64], Span);

#[derive(Default)]
pub(super) struct Columns<'a> {
    pub coordinates: Vec<Matched<'a>>,
    /// Those of coordinates that follow others, and so cannot be set.
    pub followers: Vec<Matched<'a>>,
    pub contractions: Vec<(MuscleId, Vec<f64>)>,
    /// The indices of those that are named after a muscle or a group.
    pub activations: Vec<usize>,
}

pub(super) fn match_columns<'a>(recording: &'a Recording, model: &Model, report: &mut Report) -> Columns<'a> {
    let skeleton = &model.skeleton;
    // Another spelling counts, unless two coordinates share it.
    let mut by_plain_name = HashMap::new();
    for (id, name) in model.coordinates() {
        for spelling in [plain(name), name.to_lowercase()] {
            by_plain_name
                .entry(spelling)
                .and_modify(|own: &mut Option<_>| *own = own.filter(|&own| own == id))
                .or_insert(Some(id));
        }
    }
    let find = |name: &str| {
        let exact = skeleton.coordinate_ids.get(name).or_else(|| skeleton.coordinate_ids.get(bare(name)));
        // Other scripts have no plain spelling: any two such names of one length would match.
        let other_spelling =
            || *by_plain_name.get(&if name.is_ascii() { plain(bare(name)) } else { bare(name).to_lowercase() })?;
        exact.copied().or_else(other_spelling)
    };

    let (mut columns, mut unmatched) = (Columns::default(), Vec::new());
    let mut is_taken = vec![false; skeleton.coordinates.len()];
    let control_names = ControlNames::new(model);
    for (index, column) in recording.columns.iter().enumerate() {
        let (name, span) = (bare(&column.name), column.name.span);
        let muscle = name.strip_suffix(".contraction").and_then(|muscle| model.controls.muscle_named(muscle));
        match (find(&column.name), muscle) {
            (Some(id), _) if std::mem::replace(&mut is_taken[id.0], true) => {
                report.error(span, format!("there are two columns for `{name}`"), "remove one of them");
            }
            (Some(id), _) if skeleton.coordinates[id.0].follows.is_some() => {
                columns.followers.extend(column.values.as_ref().ok().map(|values| (id, &values[..], span)));
            }
            (Some(id), _) => columns.coordinates.extend(numbers(column, report).map(|values| (id, values, span))),
            (None, Some(muscle)) => {
                columns.contractions.extend(contractions(column, report).map(|values| (muscle, values)))
            }
            (None, None) if control_names.find(&column.name).is_some() => columns.activations.push(index),
            (None, None) if is_derived(name, model) || is_of_loads(name) => {}
            (None, None) => unmatched.push(column),
        }
    }
    let plays_nothing = columns.coordinates.is_empty() && columns.contractions.is_empty() && report.error_count() == 0;
    // A table of activations alone has its own words for the columns that it leaves out.
    if !plays_nothing || columns.activations.is_empty() {
        report_unmatched(&unmatched, plays_nothing, model, report);
    }
    columns
}

fn numbers<'a>(column: &'a Column, report: &mut Report) -> Option<&'a [f64]> {
    let source = report.source().clone();
    column.numbers(&source).map_err(|error| report.add(column.name.span, error)).ok()
}

fn contractions(column: &Column, report: &mut Report) -> Option<Vec<f64>> {
    let values = numbers(column, report)?;
    if let Some(stray) = values.iter().find(|value| !(0.0..=1.0).contains(*value)) {
        let message = format!("a contraction must be between 0 and 1, and this column has {stray}");
        report.error(column.name.span, message, "if it holds percentages, divide them by 100");
    }
    Some(values.to_vec())
}

/// As a `.mot` file spells it, in lower case.
pub(super) fn plain(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "_").to_lowercase()
}

/// OpenSim 4 may name a column `/jointset/knee_r/knee_angle_r/value`. An apostrophe keeps a spreadsheet from
/// taking a name such as `-wrist` for a formula.
pub(super) fn bare(name: &str) -> &str {
    let name = name.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(name);
    name.strip_suffix("/value").and_then(|path| path.rsplit('/').next()).unwrap_or(name)
}

/// Speeds and muscles' lengths follow from the coordinates, so nobody expects them to be played.
fn is_derived(name: &str, model: &Model) -> bool {
    let of_muscle = name.rsplit_once('.').is_some_and(|(muscle, _)| model.controls.ids.contains_key(muscle));
    of_muscle
        || name.ends_with("/speed")
        || name.strip_suffix("_u").is_some_and(|own| model.skeleton.coordinate_ids.contains_key(own))
}

fn report_unmatched(columns: &[&Column], is_all: bool, model: &Model, report: &mut Report) {
    let known = || model.coordinates().map(|(_, name)| name);
    let named = columns.iter().enumerate().map(|(index, Column { name, .. })| {
        match (index < 10 * MAX_NAMED).then(|| nearest(bare(name), known())).flatten() {
            Some(near) => format!("`{}` (did you mean `{near}`?)", name.value),
            None => format!("`{}`", name.value),
        }
    });
    let (names, span) =
        (named.take(10 * MAX_NAMED).collect::<Vec<_>>().join(", "), columns.first().map(|first| first.name.span));
    if is_all {
        let help = format!(
            "name the columns after its coordinates: {}",
            known().take(MAX_NAMED).collect::<Vec<_>>().join(", ")
        );
        report.error(
            span.unwrap_or_default(),
            format!("no column matches a coordinate of {}: {names}", model.source().name),
            help,
        );
    } else if let Some(span) = span {
        report.warn(
            span,
            format!("these columns match no coordinate, and are left out: {names}"),
            "rename any that should play",
        );
    }
}
