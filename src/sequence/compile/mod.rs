//! Checks a sequence's spec against a model, and resolves its names.

mod steps;
mod tracks;

use super::animation::Animation;
use super::clock::{Clock, Repeat};
use super::include::{self, Play};
use super::seams::SEAM_TOLERANCE;
use super::{Loader, Sequence, ground, seams};
use crate::compile::budget::Budget;
use crate::compile::limits;
use crate::compile::mirror::Side;
use crate::diagnostic::{Error, Report};
use crate::kinematics::MuscleId;
use crate::model::Model;
use crate::spec::sequence as spec;
use crate::spec::skeleton::Number;
use crate::spec::{Located, Name, Parsed};

pub(super) fn compile(
    Parsed { spec, mut report }: Parsed<spec::Sequence>,
    model: &Model,
    loader: &mut Loader<'_>,
) -> Result<Sequence, Error> {
    let plays = include::load_plays(&spec.includes, model, loader, &mut report)?;
    let clock = clock(&spec, plays.iter().map(Play::end).fold(0.0, f64::max), &mut report);
    let animation = Animation::new(clock, &model.skeleton);
    let mut builder = Builder { animation, spec: &spec, model, report: &mut report, budget: Budget::MEMBERS };
    spec.tracks.iter().for_each(|track| builder.add_track(track));
    builder.add_steps();
    let mut animation = builder.animation;
    // With errors about, a seam would be judged on what is left.
    if report.error_count() == 0 {
        seams::check(&animation, &spec, model, &mut report);
    }
    let needs_smoothing = spec.ground.is_some() || !plays.is_empty();
    if !plays.is_empty() && report.error_count() == 0 {
        include::join_plays(plays, spec.ground.is_none(), &mut animation, model);
    }
    if let Some(ground) = &spec.ground {
        ground::add_root_tracks(ground, &mut animation, model, &mut report);
    }
    let source = report.source().clone();
    Ok(Sequence { needs_smoothing, ..Sequence::new(&source, animation, report.finish()?) })
}

/// `included` is the time at which the last include ends.
fn clock(spec: &spec::Sequence, included: f64, report: &mut Report) -> Clock {
    let seconds = |number: &Option<Number>| number.as_ref().map_or(0.0, |number| number.value);
    let step_ends = spec.steps.iter().map(|step| seconds(&step.at) + seconds(&step.over));
    let track_ends = spec.tracks.iter().filter_map(|track| Some(track.keys.last()?[0]));
    // To the nanosecond, so that 0.1 + 0.2 ends at 0.3.
    let last_change = step_ends.map(|end| (end * 1e9).round() / 1e9).chain(track_ends).fold(included, f64::max);
    let written = limits::positive("duration", spec.duration.as_ref(), report).unwrap_or(last_change);

    let mut listed: Vec<&spec::Repeat> = spec.repeats.iter().collect();
    listed.sort_by(|a, b| a.from.total_cmp(&b.from));
    let mut repeats: Vec<Repeat> = Vec::new();
    for spec::Repeat { from, to, times, .. } in listed {
        if times.value < 1.0 || times.fract() != 0.0 {
            report.error(
                times.span,
                "`times` must be a whole number, 1 or more",
                "say how often the stretch plays in all",
            );
        } else if from.value < 0.0 || to.value <= from.value || to.value > written + SEAM_TOLERANCE {
            let help = format!("give `from` and a later `to`, both between 0 and {written}");
            report.error(to.span, "this is not a stretch of the sequence", help);
        } else if repeats.last().is_some_and(|earlier| earlier.to > from.value) {
            report.error(
                from.span,
                "this stretch overlaps another repeat",
                "start it where the other one ends, or later",
            );
        } else {
            repeats.push(Repeat { from: from.value, to: to.value, extra: times.value - 1.0 });
        }
    }
    Clock { written, is_looping: spec.looping.as_ref().is_some_and(|looping| looping.value), repeats }
}

struct Builder<'a> {
    animation: Animation,
    spec: &'a spec::Sequence,
    model: &'a Model,
    report: &'a mut Report,
    budget: Budget,
}

impl Builder<'_> {
    /// Each side that an element plays on, and the seconds by which it runs late there.
    fn sides(
        &mut self,
        mirror: &Option<Located<bool>>,
        phase: &Option<Number>,
        mirror_phase: &Option<Number>,
    ) -> Vec<(Side, f64)> {
        let sides = Side::of(mirror);
        if let (Some(unused), [_]) = (mirror_phase, sides) {
            self.report.error(
                unused.span,
                "`mirror_phase` delays a twin, and there is none",
                "add `mirror = true`, or use `phase`",
            );
        }
        let clock = &self.animation.clock;
        let mut checked = |key: &str, phase: Option<&Number>| {
            if let Some(phase) = phase.filter(|_| !clock.is_looping) {
                self.report.error(
                    phase.span,
                    format!("`{key}` is a part of a loop, and this is none"),
                    "add `loop = true` at the top",
                );
            }
            limits::fraction(key, phase, self.report).unwrap_or(0.0)
        };
        let own = checked("phase", phase.as_ref());
        let twin = own + checked("mirror_phase", mirror_phase.as_ref().or(self.spec.mirror_phase.as_ref()));
        sides.iter().zip([own, twin]).map(|(&side, phase)| (side, phase.fract() * clock.written)).collect()
    }

    fn members(&mut self, names: &[Name], side: Side) -> Vec<(MuscleId, f64)> {
        let mut members = Vec::new();
        for name in names {
            let Some(control) = self.report.look_up(name.span, || self.model.controls.find(&side.name(name))) else {
                continue;
            };
            let own = &self.model.controls.all[control.0].members;
            if self.budget.spend(own.len(), name.span, self.report) {
                members.extend(own);
            }
        }
        members
    }
}
