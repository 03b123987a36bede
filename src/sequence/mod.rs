//! Contractions as a pure function of time.

mod clock;
mod compile;
mod events;
mod goals;
mod ground;
mod ramps;
mod recorded;
mod seams;

use std::fmt;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Source};
use crate::geometry::{Curve, Vec3};
use crate::model::{CoordinateId, Model, MotionKind, MuscleId};
use crate::pose::State;
use clock::Clock;
pub(crate) use compile::compile;
pub(crate) use events::Event;
use ramps::Ramps;
pub(crate) use recorded::Motion;

/// A motion, compiled for one model.
#[derive(Clone)]
pub struct Sequence {
    /// The file's name without its folder or extension.
    pub(crate) name: String,
    clock: Clock,
    layers: Vec<Layer>,
    tracks: Vec<CoordinateTrack>,
    /// With their times as played, in one cycle.
    events: Vec<(f64, Event)>,
    is_in_place: bool,
    warnings: Vec<Diagnostic>,
}

/// One contraction over time, for some muscles.
#[derive(Clone)]
struct Layer {
    members: Vec<(MuscleId, f64)>,
    /// Seconds by which it runs late, around the loop.
    delay: f64,
    signal: Signal,
}

#[derive(Clone)]
enum Signal {
    Keys(Curve),
    Steps(Ramps),
}

#[derive(Clone)]
struct CoordinateTrack {
    coordinate: CoordinateId,
    rest: f64,
    /// Radians or metres.
    curve: Curve,
    delay: f64,
    /// A free root's travel, which adds up instead of jumping back.
    travels: bool,
}

impl Signal {
    fn value(&self, time: f64) -> f64 {
        match self {
            Signal::Keys(curve) => curve.value(time),
            Signal::Steps(ramps) => ramps.value(time),
        }
    }
}

impl Sequence {
    fn empty(source: &Source, clock: Clock) -> Sequence {
        Sequence {
            name: Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            clock,
            layers: Vec::new(),
            tracks: Vec::new(),
            events: Vec::new(),
            is_in_place: false,
            warnings: Vec::new(),
        }
    }

    /// Seconds until it ends, or starts again.
    pub fn duration(&self) -> f64 {
        self.clock.duration()
    }

    /// Whether it starts again at its end, instead of holding its last pose.
    pub fn is_looping(&self) -> bool {
        self.clock.is_looping
    }

    /// What the file got away with, such as a loop that does not close.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Takes out the root's travel, so that a walk stays on the spot.
    pub fn set_in_place(&mut self, in_place: bool) {
        self.is_in_place = in_place;
    }

    /// Replaces the state's contractions and set coordinates with those at `time`, in seconds.
    ///
    /// # Panics
    ///
    /// It may, if the state belongs to another model than the sequence.
    pub fn apply(&self, time: f64, state: &mut State) {
        state.relax();
        self.layer(time, 1.0, state);
    }

    /// Plays it on top of what the state holds, scaled by a `weight` from 0 to 1. On each muscle the highest
    /// contraction wins. Coordinates that it sets go that part of the way to its values.
    ///
    /// # Panics
    ///
    /// As [`Sequence::apply`].
    pub fn layer(&self, time: f64, weight: f64, state: &mut State) {
        let (time, weight) = (self.clock.bounded(time), fraction(weight));
        let written = self.clock.written_time(time, |_, _, _| {});
        for layer in &self.layers {
            state.raise(&layer.members, weight * layer.signal.value(self.clock.delayed(written, layer.delay)));
        }
        for track in self.tracks.iter().filter(|_| weight > 0.0) {
            let value = if track.travels {
                self.travel(track, time) - if self.is_in_place { self.steady_travel(track, time) } else { 0.0 }
            } else {
                track.curve.value(self.clock.delayed(written, track.delay))
            };
            let set = &mut state.set_coordinates[track.coordinate.0];
            *set = Some(value + (set.unwrap_or(track.rest) - value) * (1.0 - weight));
        }
    }

    /// Cross-fades from what the state holds, at a `weight` of 0, to this sequence at 1. A coordinate that only
    /// the state sets stays, so a figure that stops walking is not drawn back to the origin.
    ///
    /// # Panics
    ///
    /// As [`Sequence::apply`].
    pub fn fade_in(&self, time: f64, weight: f64, state: &mut State) {
        std::mem::swap(&mut state.contractions, &mut state.faded);
        state.contractions.fill(0.0);
        self.layer(time, weight, state);
        for (level, earlier) in state.contractions.iter_mut().zip(&state.faded) {
            *level = (*level + earlier * (1.0 - fraction(weight))).min(1.0);
        }
    }

    /// How far the first root has come by `time` at its mean velocity: what a camera should follow.
    pub(crate) fn drift(&self, model: &Model, time: f64) -> Vec3 {
        let motions = model.bones.first().filter(|_| !self.is_in_place).into_iter().flat_map(|root| &root.motions);
        let slides = motions.filter_map(|motion| {
            let MotionKind::Slide { axis, driver } = &motion.kind else { return None };
            let track = self.tracks.iter().find(|track| track.travels && track.coordinate == driver.coordinate)?;
            Some(axis * self.steady_travel(track, self.clock.bounded(time)))
        });
        slides.sum()
    }

    fn steady_travel(&self, track: &CoordinateTrack, time: f64) -> f64 {
        let whole = self.travel(track, self.duration()) - self.travel(track, 0.0);
        if time > 0.0 { whole * time / self.duration() } else { 0.0 }
    }

    fn travel(&self, track: &CoordinateTrack, time: f64) -> f64 {
        let mut behind = 0.0;
        let written = self.clock.written_time(time, |from, to, count| {
            behind += count * (track.curve.value(to) - track.curve.value(from));
        });
        behind + track.curve.value(written)
    }
}

fn fraction(weight: f64) -> f64 {
    if weight > 0.0 { weight.min(1.0) } else { 0.0 }
}

/// Fills `state` for `time` in a sequence, or for the rest pose with none.
pub(crate) fn play(sequence: Option<&Sequence>, time: f64, state: &mut State) {
    match sequence {
        Some(sequence) => sequence.apply(time, state),
        None => state.relax(),
    }
}

impl fmt::Debug for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sequence").field("name", &self.name).field("duration", &self.duration()).finish_non_exhaustive()
    }
}
