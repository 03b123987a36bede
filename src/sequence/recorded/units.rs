//! Tells whether a recording's angles are degrees or radians.

use std::f64::consts::{PI, TAU};
use std::path::Path;

use super::columns::Matched;
use crate::diagnostic::{Report, Span};
use crate::files::extension;
use crate::kinematics::{Coordinate, Unit};
use crate::model::Model;
use crate::spec::recording::Recording;

/// What a recording's numbers are in.
#[derive(Clone, Copy)]
pub(super) struct Units {
    in_degrees: bool,
    /// A `.mot` or `.sto` file, as against a spreadsheet's.
    is_opensims: bool,
}

impl Units {
    pub fn of(recording: &Recording, matched: &[Matched<'_>], model: &Model, report: &mut Report) -> Units {
        let is_opensims = !matches!(extension(Path::new(&recording.source.name)).as_str(), "csv" | "tsv");
        Units { in_degrees: are_degrees(recording, is_opensims, matched, model, report), is_opensims }
    }

    /// To radians or metres.
    pub fn to_model(self, coordinate: &Coordinate, value: f64) -> f64 {
        let stays = !self.in_degrees || (self.is_opensims && coordinate.is_recorded_in_radians);
        if stays { value } else { coordinate.unit.to_model(value) }
    }
}

/// The header is always believed. With none, the angles' size decides.
fn are_degrees(
    recording: &Recording,
    is_opensims: bool,
    matched: &[Matched<'_>],
    model: &Model,
    report: &mut Report,
) -> bool {
    let angles = || {
        matched
            .iter()
            .map(|(id, values, _)| (&model.skeleton.coordinates[id.0], values))
            .filter(|(own, _)| own.unit == Unit::Angle && !(is_opensims && own.is_recorded_in_radians))
    };
    let strays = |least: f64| {
        angles().any(|(own, values)| {
            values.iter().any(|&value| value.abs() > least && (own.clamp(value) - value).abs() > 0.5)
        })
    };
    match &recording.in_degrees {
        Some(said) if said.value => true,
        Some(said) if strays(TAU) => {
            let message = "this motion says `inDegrees=no`, but its angles look too large for radians";
            report.warn(said.span, message, "if they are degrees, write inDegrees=yes");
            false
        }
        Some(_) => false,
        None if angles().next().is_none() => true,
        None if !is_opensims => {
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
