//! Matches a recording's columns to a model's coordinates.

use std::collections::HashMap;

use crate::diagnostic::{Report, Span, nearest};
use crate::kinematics::CoordinateId;
use crate::model::Model;
use crate::spec::recording::{Column, Recording};

const MAX_NAMED: usize = 12;

/// A coordinate, its values as written, and the span of its column's name.
pub(super) type Matched<'a> = (CoordinateId, &'a [f64], Span);

pub(super) fn match_columns<'a>(recording: &'a Recording, model: &Model, report: &mut Report) -> Vec<Matched<'a>> {
    let skeleton = &model.skeleton;
    // A name in other capitals counts, unless two coordinates share it.
    let mut in_lower_case = HashMap::new();
    for (id, name) in model.coordinates() {
        in_lower_case.entry(name.to_lowercase()).and_modify(|own| *own = None).or_insert(Some(id));
    }
    let find = |name: &str| {
        let exact = skeleton.coordinate_ids.get(name).or_else(|| skeleton.coordinate_ids.get(bare(name)));
        exact.copied().or_else(|| *in_lower_case.get(&bare(name).to_lowercase())?)
    };

    let (mut matched, mut unmatched) = (Vec::new(), Vec::new());
    let mut is_taken = vec![false; skeleton.coordinates.len()];
    for column @ Column { name, values } in &recording.columns {
        match (find(name), values) {
            (None, _) if is_derived(name, model) => {}
            (None, _) => unmatched.push(column),
            (Some(id), _) if skeleton.coordinates[id.0].follows.is_some() => {}
            (Some(id), _) if std::mem::replace(&mut is_taken[id.0], true) => {
                report.error(name.span, format!("there are two columns for `{}`", bare(name)), "remove one of them");
            }
            (Some(id), Ok(values)) => matched.push((id, &values[..], name.span)),
            (Some(_), Err(cell)) => {
                let message = format!("this value of `{}` is not an ordinary number", name.value);
                report.error(*cell, message, "fill the gap, and write numbers with a point for decimals");
            }
        }
    }
    report_unmatched(&unmatched, !is_taken.contains(&true), model, report);
    matched
}

/// OpenSim 4 may name a column `/jointset/knee_r/knee_angle_r/value`.
fn bare(name: &str) -> &str {
    name.strip_suffix("/value").and_then(|path| path.rsplit('/').next()).unwrap_or(name)
}

/// Speeds and muscles' states follow from the coordinates, so nobody expects them to be played.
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
