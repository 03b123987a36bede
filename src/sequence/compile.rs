//! Checks a sequence's spec against a model, and resolves its names.

use std::collections::BTreeMap;

use super::clock::{Clock, Repeat};
use super::goals::{self, Aiming};
use super::ramps::{Ramp, Ramps};
use super::seams::SEAM_TOLERANCE;
use super::{CoordinateTrack, Layer, Sequence, Signal, events, ground, seams};
use crate::compile::budget::Budget;
use crate::compile::limits;
use crate::compile::mirror::Side;
use crate::diagnostic::{Error, Report};
use crate::geometry::{Curve, Ends};
use crate::model::{Model, MuscleId};

use crate::spec::sequence::{self as spec, Ease, Step, Track};
use crate::spec::skeleton::Number;
use crate::spec::{Located, Name, Parsed};

pub(crate) fn compile(Parsed { spec, mut report }: Parsed<spec::Sequence>, model: &Model) -> Result<Sequence, Error> {
    let clock = clock(&spec, &mut report);
    let sequence = Sequence::empty(report.source(), clock);
    let mut builder = Builder { sequence, spec: &spec, model, report: &mut report, budget: Budget::MEMBERS };
    spec.tracks.iter().for_each(|track| builder.add_track(track));
    builder.add_steps();
    // With errors about, a seam would be judged on what is left.
    if builder.report.error_count() == 0 {
        seams::check(&builder.sequence, &spec, model, builder.report);
    }
    let mut sequence = builder.sequence;
    if let Some(ground) = &spec.ground {
        ground::add_root_tracks(ground, &mut sequence, model, &mut report);
    }
    sequence.warnings = report.finish()?;
    Ok(sequence)
}

fn clock(spec: &spec::Sequence, report: &mut Report) -> Clock {
    let seconds = |number: &Option<Number>| number.as_ref().map_or(0.0, |number| number.value);
    let step_ends = spec.steps.iter().map(|step| seconds(&step.at) + seconds(&step.over));
    let track_ends = spec.tracks.iter().filter_map(|track| Some(track.keys.last()?[0]));
    // To the nanosecond, so that 0.1 + 0.2 ends at 0.3.
    let last_change = step_ends.map(|end| (end * 1e9).round() / 1e9).chain(track_ends).fold(0.0, f64::max);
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
    sequence: Sequence,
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
        let clock = &self.sequence.clock;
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
            let Some(control) = self.report.look_up(name.span, || self.model.find_control(&side.name(name))) else {
                continue;
            };
            let own = &self.model.controls[control.0].members;
            if self.budget.spend(own.len(), name.span, self.report) {
                members.extend(own);
            }
        }
        members
    }

    fn add_steps(&mut self) {
        // Steps with one delay continue from each other; the bits of a positive float are a fair key.
        let mut by_delay: BTreeMap<u64, (BTreeMap<MuscleId, Vec<Ramp>>, Vec<_>)> = BTreeMap::new();
        let mut events = Budget::EVENTS;
        for step in &self.spec.steps {
            let ramp = self.ramp(step);
            for (side, delay) in self.sides(&step.mirror, &step.phase, &step.mirror_phase) {
                let clock = &self.sequence.clock;
                let written = if delay > 0.0 { (ramp.at + delay) % clock.written } else { ramp.at };
                for event in events::events_of(step, side, self.model, self.report)
                    .into_iter()
                    .filter(|_| written <= clock.written)
                {
                    let times = events::played_times(clock, written);
                    if events.spend(times.size_hint().0, step.span, self.report) {
                        self.sequence.events.extend(times.map(|time| (time, event)));
                    }
                }
                let (ramps, aimings) = by_delay.entry(delay.to_bits()).or_default();
                for (names, amount) in [(&step.contract, ramp.to), (&step.release, 0.0)] {
                    for (muscle, weight) in self.members(names, side) {
                        ramps.entry(muscle).or_default().push(Ramp { to: amount * weight, ..ramp.clone() });
                    }
                }
                let goals = goals::goals_of(step, side, self.model, self.report);
                aimings.extend((!goals.is_empty()).then(|| Aiming { ramp: ramp.clone(), goals }));
            }
        }
        let mut layers = Vec::new();
        for (delay, (mut ramps, aimings)) in by_delay {
            let delay = f64::from_bits(delay);
            if !aimings.is_empty() && self.report.error_count() == 0 {
                let mut tracks = self.sequence.clone();
                tracks.clock.repeats.clear();
                goals::add_ramps(aimings, &mut ramps, (&tracks, delay), self.model, self.report);
            }
            let layer = |(muscle, ramps)| Layer {
                members: vec![(muscle, 1.0)],
                delay,
                signal: Signal::Steps(Ramps::new(ramps)),
            };
            layers.extend(ramps.into_iter().map(layer));
        }
        self.sequence.layers.extend(layers);
    }

    fn ramp(&mut self, step: &Located<Step>) -> Ramp {
        let report = &mut *self.report;
        if [&step.contract, &step.release, &step.cut, &step.attach].iter().all(|names| names.is_empty())
            && step.poke.is_none()
            && step.pose.is_empty()
            && step.reaches().is_empty()
        {
            report.error(
                step.span,
                "this step does nothing",
                "name a muscle or a group in `contract` or `release`, a goal in `pose` or `reach`, or something to `cut`, `attach` or `poke`",
            );
        } else if let (Some(amount), true) = (&step.amount, step.contract.is_empty()) {
            report.error(
                amount.span,
                "a release goes to 0 and a goal finds its own level, so this step has no `amount`",
                "to ease off in part, `contract` to the lower amount",
            );
        }
        if let Some(at) = step.at.as_ref().filter(|at| at.value > self.sequence.clock.written) {
            report.warn(
                at.span,
                "this step starts after the sequence has ended",
                "start it earlier, or raise `duration`",
            );
        }
        Ramp {
            at: limits::not_negative("at", step.at.as_ref(), report).unwrap_or(0.0),
            over: limits::not_negative("over", step.over.as_ref(), report).unwrap_or(0.0),
            to: limits::fraction("amount", step.amount.as_ref(), report).unwrap_or(1.0),
            ease: step.ease,
            bends: Vec::new(),
        }
    }

    fn add_track(&mut self, track: &Located<Track>) {
        if track.muscle.is_empty() == track.coordinate.is_none() {
            self.report.error(
                track.span,
                "a track needs either a `muscle` or a `coordinate`",
                "give exactly one of the two",
            );
        }
        if let Some(first) = track.keys.first().filter(|first| first[0] < 0.0) {
            self.report.error(first.span, "this key comes before time 0", "start the keys at 0 or later");
        }
        // A stand-in for bad keys lets the names be checked all the same.
        let keys = limits::rising_keys(&track.keys, "time", self.report).unwrap_or_else(|| vec![[0.0; 2]]);
        for (side, delay) in self.sides(&track.mirror, &track.phase, &track.mirror_phase) {
            if let Some(name) = &track.coordinate {
                self.add_coordinate_track(track, name, &keys, side, delay);
                continue;
            }
            for key in track.keys.iter().filter(|key| !(0.0..=1.0).contains(&key[1])) {
                let message = format!("a contraction must be between 0 and 1, and this key has {}", key[1]);
                self.report.error(key.span, message, "write each key as [seconds, contraction], with 1 for a full one");
            }
            let signal = Signal::Keys(self.curve(keys.clone(), track.ease, false));
            let members = self.members(&track.muscle, side);
            self.sequence.layers.push(Layer { members, delay, signal });
        }
    }

    fn add_coordinate_track(&mut self, track: &Track, name: &Name, keys: &[[f64; 2]], side: Side, delay: f64) {
        let Some(id) = self.report.look_up(name.span, || self.model.find_free_coordinate(&side.name(name))) else {
            return;
        };
        let coordinate = &self.model.coordinates[id.0];
        let travels = self.model.is_travel(id);
        if self.sequence.tracks.iter().any(|other| other.coordinate == id) {
            self.report.error(
                name.span,
                format!("`{}` already has a track", coordinate.name),
                "put all its keys in one track",
            );
        } else if travels && delay > 0.0 {
            self.report.error(name.span, "a root's travel cannot be delayed", "remove `phase` from this track");
        }
        let sign = side.axis_sign(coordinate.place.unwrap_or(0));
        let keys: Vec<_> = keys.iter().map(|&[time, value]| [time, coordinate.unit.to_model(sign * value)]).collect();
        if let Some((_, written)) =
            keys.iter().zip(track.keys.iter()).find(|(key, _)| coordinate.clamp(key[1]) != key[1])
        {
            let message = format!("this key is outside the range of `{}`, and is clamped", coordinate.name);
            self.report.warn(
                written.span,
                message,
                format!("keep it within {}, or widen the range", coordinate.show_range()),
            );
        }
        let curve = self.curve(keys, track.ease, travels);
        self.sequence.tracks.push(CoordinateTrack { coordinate: id, rest: coordinate.rest, curve, delay, travels });
    }

    fn curve(&self, keys: Vec<[f64; 2]>, ease: Ease, travels: bool) -> Curve {
        let (clock, first, last) = (&self.sequence.clock, keys[0], keys[keys.len() - 1]);
        let fills_loop = clock.is_looping && first[0] == 0.0 && last[0] == clock.written;
        match ease {
            Ease::Linear => Curve::linear(keys),
            Ease::Smooth if fills_loop && (travels || first[1] == last[1]) => Curve::smooth(keys, Ends::Cyclic),
            Ease::Smooth => Curve::smooth(keys, Ends::Level),
        }
    }
}
