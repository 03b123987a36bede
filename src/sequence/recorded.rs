//! Matches a recording's columns to a model's coordinates, and plays them.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use super::{CoordinateTrack, Sequence};
use crate::diagnostic::{Diagnostic, Error, Report, Span, nearest};
use crate::geometry::Curve;
use crate::model::{CoordinateId, Model, Unit};
use crate::spec::recording::{Column, Recording};

/// Radians or metres. Recordings stray past a limit by this much from noise alone.
const NOISE: f64 = 2e-3;
const MAX_NAMED: usize = 12;

/// Recorded values of the coordinates that can be set.
pub(crate) struct Motion {
    /// From 0.
    pub times: Vec<f64>,
    /// Radians or metres, with one for each time.
    pub tracks: Vec<(CoordinateId, Vec<f64>)>,
    pub warnings: Vec<Diagnostic>,
}

impl Motion {
    pub fn new(recording: &Recording, model: &Model) -> Result<Motion, Error> {
        let mut report = Report::new(recording.source.clone());
        let mut matched: Vec<(CoordinateId, &[f64], Span)> = Vec::new();
        let (mut unmatched, mut is_taken) = (Vec::new(), vec![false; model.coordinates.len()]);
        // A name in other capitals counts, unless two coordinates share it.
        let mut in_lower_case = HashMap::new();
        for (id, name) in model.coordinates() {
            in_lower_case.entry(name.to_lowercase()).and_modify(|own| *own = None).or_insert(Some(id));
        }
        for column @ Column { name, values } in &recording.columns {
            let exact = model.coordinate_ids.get(&name.value).or_else(|| model.coordinate_ids.get(bare(name)));
            match (exact.or_else(|| in_lower_case.get(&bare(name).to_lowercase())?.as_ref()), values) {
                (None, _) if is_derived(name, model) => {}
                (None, _) => unmatched.push(column),
                (Some(id), _) if model.coordinates[id.0].follows.is_some() => {}
                (Some(id), _) if std::mem::replace(&mut is_taken[id.0], true) => {
                    report.error(
                        name.span,
                        format!("there are two columns for `{}`", bare(name)),
                        "remove one of them",
                    );
                }
                (Some(&id), Ok(values)) => matched.push((id, values, name.span)),
                (Some(_), Err(cell)) => {
                    let message = format!("this value of `{}` is not an ordinary number", name.value);
                    report.error(*cell, message, "fill the gap, and write numbers with a point for decimals");
                }
            }
        }
        report_unmatched(&unmatched, !is_taken.contains(&true), model, &mut report);
        let in_degrees = are_degrees(recording, &matched, model, &mut report);
        let tracks = matched.iter().map(|&(id, values, span)| {
            let coordinate = &model.coordinates[id.0];
            let values: Vec<f64> =
                values.iter().map(|&value| if in_degrees { coordinate.unit.to_model(value) } else { value }).collect();
            let excess = |value: &f64| (coordinate.clamp(*value) - value).abs();
            if let Some(&stray) =
                values.iter().max_by(|a, b| excess(a).total_cmp(&excess(b))).filter(|own| excess(own) > NOISE)
            {
                let message = format!(
                    "`{}` reaches {}, which is outside its range and is clamped",
                    coordinate.name,
                    coordinate.unit.show(stray)
                );
                let help = match coordinate.is_locked() {
                    true => "it is locked; unlock it in the skeleton to play this column".to_owned(),
                    false => format!("its range is {}; widen it in the skeleton", coordinate.show_range()),
                };
                report.warn(span, message, help);
            }
            (id, values)
        });
        let tracks = tracks.collect();
        let times = recording.times.iter().map(|time| ((time - recording.times[0]) * 1e9).round() / 1e9).collect();
        Ok(Motion { times, tracks, warnings: [recording.warnings.clone(), report.finish()?].concat() })
    }
}

impl Sequence {
    pub(crate) fn from_recording(recording: &Recording, model: &Model) -> Result<Sequence, Error> {
        let Motion { times, tracks, warnings } = Motion::new(recording, model)?;
        let tracks = tracks.into_iter().map(|(coordinate, values)| CoordinateTrack {
            coordinate,
            rest: model.coordinates[coordinate.0].rest,
            curve: Curve::linear(times.iter().zip(values).map(|(&time, value)| [time, value]).collect()),
            delay: 0.0,
            travels: model.is_travel(coordinate),
        });
        let clock = super::Clock { written: times[times.len() - 1], is_looping: false, repeats: Vec::new() };
        Ok(Sequence { tracks: tracks.collect(), warnings, ..Sequence::empty(&recording.source, clock) })
    }
}

/// OpenSim 4 may name a column `/jointset/knee_r/knee_angle_r/value`.
fn bare(name: &str) -> &str {
    name.strip_suffix("/value").and_then(|path| path.rsplit('/').next()).unwrap_or(name)
}

/// Speeds and muscles' states follow from the coordinates, so nobody expects them to be played.
fn is_derived(name: &str, model: &Model) -> bool {
    let of_muscle = name.rsplit_once('.').is_some_and(|(muscle, _)| model.control_ids.contains_key(muscle));
    of_muscle
        || name.ends_with("/speed")
        || name.strip_suffix("_u").is_some_and(|own| model.coordinate_ids.contains_key(own))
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
            format!("no column matches a coordinate of {}: {names}", model.source.name),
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

/// The header is believed unless the angles cannot be radians.
fn are_degrees(
    recording: &Recording,
    matched: &[(CoordinateId, &[f64], Span)],
    model: &Model,
    report: &mut Report,
) -> bool {
    let angles = || {
        matched
            .iter()
            .map(|(id, values, _)| (&model.coordinates[id.0], values))
            .filter(|(own, _)| own.unit == Unit::Angle)
    };
    let strays = |least: f64| {
        angles().any(|(own, values)| {
            values.iter().any(|&value| value.abs() > least && (own.clamp(value) - value).abs() > 0.5)
        })
    };
    match &recording.in_degrees {
        Some(said) if said.value => true,
        Some(said) if strays(TAU) => {
            let message =
                "this motion says `inDegrees=no`, but its angles are too large for radians, and are read as degrees";
            report.warn(said.span, message, "write inDegrees=yes");
            true
        }
        Some(_) => false,
        None if angles().next().is_none() => true,
        None if recording.source.name.to_lowercase().ends_with(".csv") => {
            let largest = angles().flat_map(|(_, values)| *values).fold(0.0, |most, value| value.abs().max(most));
            if largest > 0.0 && largest <= PI {
                let help = "if they are radians, add a first line inDegrees=no; or confirm it with inDegrees=yes";
                report.warn(Span::default(), "these angles are read as degrees, and none is above 3.2", help);
            }
            true
        }
        None => {
            let is_large = angles().any(|(_, values)| values.iter().any(|value| value.abs() > TAU));
            let in_degrees = is_large || strays(0.0) || recording.source.text.contains("are in degrees");
            let unit = if in_degrees { "degrees" } else { "radians" };
            let message =
                format!("this motion has no `inDegrees` line, so its angles are read as {unit}, going by their size");
            report.warn(Span::default(), message, "add inDegrees=yes or inDegrees=no above `endheader`");
            in_degrees
        }
    }
}
