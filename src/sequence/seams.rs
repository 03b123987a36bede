//! Warns of a loop or a repeat that will jump.

use std::collections::BTreeMap;

use super::animation::Animation;
use crate::diagnostic::Report;
use crate::kinematics::{MuscleId, Unit};
use crate::model::Model;
use crate::spec::sequence as spec;

/// A contraction, or radians or metres. A smaller jump at a seam cannot be seen.
pub(super) const SEAM_TOLERANCE: f64 = 1e-6;

/// The values that a muscle or a coordinate has at the start of a stretch and at its end.
struct Ends<'a> {
    name: &'a str,
    values: [f64; 2],
    /// `None` for a muscle.
    unit: Option<Unit>,
}

impl Ends<'_> {
    fn jump(&self) -> f64 {
        let [start, end] = self.values;
        // As a chord, so that a whole turn ends where it began.
        if self.unit == Some(Unit::Angle) { (2.0 * (0.5 * (end - start)).sin()).abs() } else { (end - start).abs() }
    }
}

pub(super) fn check(animation: &Animation, spec: &spec::Sequence, model: &Model, report: &mut Report) {
    let has_goals = spec.steps.iter().any(|step| !step.pose.is_empty() || step.reach.is_some());
    let clock = &animation.clock;
    let mut warn = |span, what: &str, end_time: f64, worst: Option<Ends<'_>>| {
        let Some(worst) = worst.filter(|worst| worst.jump() > SEAM_TOLERANCE) else { return };
        let decimals = if worst.jump() < 2e-3 { 6 } else { 3 };
        let show = |value: f64| worst.unit.map_or_else(|| format!("{value:.decimals$}"), |unit| unit.show(value));
        let [start, end] = worst.values.map(show);
        let message = format!(
            "this {what} does not close: `{}` starts at {start} and ends at {end}, so it will jump",
            worst.name
        );
        let help = match has_goals && worst.unit.is_none() {
            true => format!("start with a step that sets the goals that stand at {end_time} s, with no `over`"),
            false => format!("bring it back to {start} by {end_time} s"),
        };
        report.warn(span, message, help);
    };
    if let Some(looping) = spec.looping.as_ref().filter(|looping| looping.value) {
        // A delayed track has its seam in mid-cycle, at the ends of its own keys.
        warn(looping.span, "loop", clock.written, largest_jump(animation, model, |_| [0.0, clock.written]));
    }
    for spec::Repeat { from, to, .. } in &spec.repeats {
        let times = |delay: f64| [from.value, to.value].map(|time| clock.delayed(time, delay));
        warn(to.span, "repeat", to.value, largest_jump(animation, model, times));
    }
}

/// `times` gives the two written times to compare, for a track's delay. A root's travel adds up, and never jumps.
fn largest_jump<'a>(animation: &Animation, model: &'a Model, times: impl Fn(f64) -> [f64; 2]) -> Option<Ends<'a>> {
    // The highest track wins on a muscle, and each delay is compared by itself.
    let mut contractions: BTreeMap<(MuscleId, u64), [f64; 2]> = BTreeMap::new();
    for track in &animation.muscle_tracks {
        let values = times(track.delay).map(|time| track.signal.value(time));
        for &(muscle, weight) in &track.members {
            let highest = contractions.entry((muscle, track.delay.to_bits())).or_default();
            *highest = [0, 1].map(|end| highest[end].max(weight * values[end]));
        }
    }
    let muscles = contractions.into_iter().map(|((muscle, _), values)| Ends {
        name: &model.controls.muscle_label(muscle).name,
        values,
        unit: None,
    });
    let coordinates = animation.coordinate_tracks.iter().map(|track| {
        let coordinate = &model.skeleton.coordinates[track.coordinate.0];
        let values = times(track.delay).map(|time| track.curve.value(time));
        Ends { name: &coordinate.name, values, unit: Some(coordinate.unit) }
    });
    muscles.chain(coordinates).max_by(|a, b| a.jump().total_cmp(&b.jump()))
}
