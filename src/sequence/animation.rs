//! A sequence's compiled curves, and sampling them.

use super::clock::Clock;
use super::events::Event;
use super::include::Included;
use super::ramps::Ramps;
use super::root::{RootTracks, turn_root};
use crate::contraction::{Inputs, Override};
use crate::geometry::Curve;
use crate::kinematics::{CoordinateId, FreeRoot, MuscleId, Skeleton};

#[derive(Clone)]
pub(super) struct Animation {
    pub clock: Clock,
    /// What it includes. Its own tracks play on top.
    pub included: Included,
    /// What holds the planted feet: each is added to what the muscles give its coordinate.
    pub corrections: Vec<(CoordinateId, Curve)>,
    pub muscle_tracks: Vec<MuscleTrack>,
    /// All but those that translate a free root.
    pub coordinate_tracks: Vec<CoordinateTrack>,
    /// One for each free root of the model, whether or not this moves it.
    pub roots: Vec<RootTracks>,
    /// With their times as played, in one cycle.
    pub events: Vec<(f64, Event)>,
    pub is_simulated: bool,
}

/// One contraction over time, for some muscles.
#[derive(Clone)]
pub(super) struct MuscleTrack {
    /// Each with the weight that multiplies the contraction.
    pub members: Vec<(MuscleId, f64)>,
    /// Seconds by which it runs late, around the loop.
    pub delay: f64,
    pub signal: Signal,
}

#[derive(Clone)]
pub(super) enum Signal {
    Keys(Curve),
    Steps(Ramps),
}

#[derive(Clone)]
pub(super) struct CoordinateTrack {
    pub coordinate: CoordinateId,
    /// Radians or metres.
    pub curve: Curve,
    /// Seconds by which it runs late, around the loop.
    pub delay: f64,
}

impl Signal {
    pub fn value(&self, time: f64) -> f64 {
        match self {
            Signal::Keys(curve) => curve.value(time),
            Signal::Steps(ramps) => ramps.value(time),
        }
    }
}

impl Animation {
    /// With no tracks yet.
    pub fn new(clock: Clock, skeleton: &Skeleton) -> Animation {
        let roots = FreeRoot::all(skeleton).into_iter().map(RootTracks::new).collect();
        Animation {
            clock,
            included: Included::default(),
            corrections: Vec::new(),
            muscle_tracks: Vec::new(),
            coordinate_tracks: Vec::new(),
            roots,
            events: Vec::new(),
            is_simulated: false,
        }
    }

    pub fn add_coordinate_track(&mut self, track: CoordinateTrack, skeleton: &Skeleton) {
        let joint = skeleton.coordinates[track.coordinate.0].joint;
        let root = self.roots.iter_mut().find(|tracks| tracks.root.joint == joint);
        match root.filter(|_| skeleton.is_root_translation(track.coordinate)) {
            Some(tracks) => tracks.translations.push(track),
            None => self.coordinate_tracks.push(track),
        }
    }

    pub fn has_track(&self, coordinate: CoordinateId) -> bool {
        let translations = self.roots.iter().flat_map(|tracks| &tracks.translations);
        self.coordinate_tracks.iter().chain(translations).any(|track| track.coordinate == coordinate)
    }

    /// Replaces `inputs` with those at `time`.
    pub fn sample(&self, time: f64, in_place: bool, inputs: &mut Inputs) {
        self.sample_without_heading(time, in_place, inputs);
        for tracks in self.roots.iter().filter(|tracks| tracks.heading.is_some()) {
            let heading = tracks.pose(&self.clock, self.clock.bounded(time), in_place).heading;
            turn_root(&tracks.root, heading, inputs);
        }
    }

    /// As [`Animation::sample`], but each root keeps its own rotation.
    pub fn sample_without_heading(&self, time: f64, in_place: bool, inputs: &mut Inputs) {
        let time = self.clock.bounded(time);
        let written = self.clock.written_time(time);
        self.included.sample(written, inputs);
        inputs.are_simulated = self.is_simulated;
        for track in &self.muscle_tracks {
            inputs.raise(&track.members, track.signal.value(self.clock.delayed(written, track.delay)));
        }
        for track in &self.coordinate_tracks {
            let value = track.curve.value(self.clock.delayed(written, track.delay));
            inputs.overrides[track.coordinate.0] = Override::to(value);
        }
        for (coordinate, curve) in &self.corrections {
            inputs.overrides[coordinate.0].offset = curve.value(written);
        }
        for tracks in &self.roots {
            tracks.set_translation(&self.clock, time, in_place, inputs);
        }
    }
}
