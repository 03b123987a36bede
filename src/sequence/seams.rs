//! Warns of a loop or a repeat that will jump.

use std::collections::BTreeMap;

use super::Sequence;
use crate::diagnostic::{Report, Span};
use crate::model::{Model, MuscleId, Unit};
use crate::spec::sequence as spec;

/// A contraction, or radians or metres. A smaller jump at a seam cannot be seen.
pub(super) const SEAM_TOLERANCE: f64 = 1e-6;

pub(super) fn check(sequence: &Sequence, spec: &spec::Sequence, model: &Model, report: &mut Report) {
    let has_goals = spec.steps.iter().any(|step| !step.pose.is_empty() || step.reach.is_some());
    if let Some(looping) = spec.looping.as_ref().filter(|looping| looping.value) {
        check_seam((sequence, has_goals), "loop", [0.0, sequence.clock.written], looping.span, model, report);
    }
    for repeat in &spec.repeats {
        check_seam(
            (sequence, has_goals),
            "repeat",
            [repeat.from.value, repeat.to.value],
            repeat.to.span,
            model,
            report,
        );
    }
}

fn check_seam(
    (sequence, has_goals): (&Sequence, bool),
    what: &str,
    times: [f64; 2],
    span: Span,
    model: &Model,
    report: &mut Report,
) {
    let Sequence { layers, tracks, clock, .. } = sequence;
    // A delayed part of a loop has its seam in mid-cycle, so each delay is compared by itself.
    let time_of = |time: f64, delay: f64| if what == "loop" { time } else { clock.delayed(time, delay) };
    let mut levels: BTreeMap<(MuscleId, u64), [f64; 2]> = BTreeMap::new();
    for layer in layers {
        for &(muscle, weight) in &layer.members {
            let highest = levels.entry((muscle, layer.delay.to_bits())).or_default();
            *highest =
                [0, 1].map(|end| highest[end].max(weight * layer.signal.value(time_of(times[end], layer.delay))));
        }
    }
    let muscles = levels.iter().map(|(&(muscle, _), &ends)| (&model.muscle_label(muscle).name, ends, None));
    let coordinates = tracks.iter().filter(|track| !track.travels).map(|track| {
        let coordinate = &model.coordinates[track.coordinate.0];
        (&coordinate.name, times.map(|time| track.curve.value(time_of(time, track.delay))), Some(coordinate.unit))
    });
    // A whole turn ends where it began.
    let jump = |[start, end]: [f64; 2], unit| match unit {
        Some(Unit::Angle) => (0.5 * (end - start)).sin() * 2.0,
        _ => end - start,
    };
    let seams = muscles.chain(coordinates).map(|(name, ends, unit)| (jump(ends, unit).abs(), name, ends, unit));
    if let Some((size, name, ends, unit)) =
        seams.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|seam| seam.0 > SEAM_TOLERANCE)
    {
        let decimals = if size < 2e-3 { 6 } else { 3 };
        let [start, end] =
            ends.map(|value| unit.map_or_else(|| format!("{value:.decimals$}"), |unit| unit.show(value)));
        let message =
            format!("this {what} does not close: `{name}` starts at {start} and ends at {end}, so it will jump");
        let help = match has_goals && unit.is_none() {
            true => format!("start with a step that sets the goals that stand at {} s, with no `over`", times[1]),
            false => format!("bring it back to {start} by {} s", times[1]),
        };
        report.warn(span, message, help);
    }
}
