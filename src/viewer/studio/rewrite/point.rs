//! Moves one point of a muscle in a skeleton's text, and leaves every other byte as it is.

use std::ops::Range;

use toml_edit::{Document, Item};

use super::document::as_number;
use crate::compile::mirror::Side;
use crate::diagnostic::Span;
use crate::geometry::Vec3;
use crate::kinematics::MuscleId;
use crate::model::Model;

/// The model's text with point `index` of the muscle's path at `rest`, a position in the rest pose.
/// A twin's point is written as its mirror image, so both sides move.
pub fn with_point_moved(model: &Model, muscle: MuscleId, index: usize, rest: Vec3) -> Option<String> {
    let (text, label, points) =
        (&model.source().text, model.controls.muscle_label(muscle), &model.muscles.paths[muscle.0].points);
    let document = Document::parse(text.as_str()).ok()?;
    let is_this = |table: &&Item| table.get("name").and_then(Item::span).map(Span::from) == Some(label.span);
    let table = (0..).map_while(|place: usize| document.get("muscle")?.get(place)).find(is_this)?;
    let point = match index {
        0 => table.get("origin")?,
        _ if index + 1 == points.len() => table.get("tendon")?,
        _ => {
            let via = table.get("via")?;
            (0..)
                .map_while(|place: usize| via.get(place))
                .filter(|stop| stop.get("wrap").is_none())
                .nth(index - 1)
                .unwrap_or(via)
        }
    };

    let position = if label.is_twin { Side::Twin } else { Side::Written }.vector(rest);
    let bone_name = point.get("bone").unwrap_or(point);
    let bone = &model.skeleton.bones[model.skeleton.find_bone(bone_name.as_str()?).ok()?.0];
    let along = point.get("along").and_then(Item::as_value).and_then(as_number);
    let offset = position - bone.start.coords.lerp(&bone.end.coords, along.unwrap_or(0.5));
    // Three or four figures of the muscle's length are finer than a pointer can drag.
    let scale = 10f64.powf((3.0 - model.muscles.paths[muscle.0].rest_length.log10()).ceil());
    let numbers =
        |vector: Vec3| vector.iter().map(|part| ((part * scale).round() / scale + 0.0).to_string()).collect::<Vec<_>>();

    let existing = point.get("at").map(|at| (at, position)).or(point.get("offset").map(|list| (list, offset)));
    let splices: Vec<(Range<usize>, String)> = match existing {
        Some((list, vector)) => list
            .as_array()?
            .iter()
            .zip(numbers(vector))
            .map(|(old, new)| Some((old.span()?, new)))
            .collect::<Option<_>>()?,
        None => {
            vec![new_offset(text, point, bone_name.span()?, &format!("offset = [{}]", numbers(offset).join(", ")))?]
        }
    };
    let mut text = text.clone();
    splices.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
    Some(text)
}

/// Adds `entry` to a point in the style that it is written in. `name` is where its bone is named.
fn new_offset(text: &str, point: &Item, name: Range<usize>, entry: &str) -> Option<(Range<usize>, String)> {
    if point.is_str() {
        return Some((name.clone(), format!("{{ bone = {}, {entry} }}", &text[name])));
    }
    if let Some(table) = point.as_inline_table() {
        let end = table.iter().filter_map(|(_, value)| value.span()).map(|span| span.end).max()?;
        return Some((end..end, format!(", {entry}")));
    }
    // A line of its own above the bone's, with the same indent or dotted prefix.
    let line_start = text[..name.start].rfind('\n').map_or(0, |newline| newline + 1);
    let prefix = &text[line_start..line_start + text[line_start..name.start].rfind("bone")?];
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    Some((line_start..line_start, format!("{prefix}{entry}{newline}")))
}
