//! Contractions and coordinates as a pure function of time.

mod animation;
mod blend;
mod clips;
mod clock;
mod compile;
mod events;
mod footholds;
mod goals;
mod ground;
mod include;
mod load;
mod mask;
mod ramps;
mod recorded;
mod root;
mod script;
mod seams;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source};
use crate::geometry::{Frame, GroundPose, Vec3};
use crate::state::State;
use animation::Animation;
pub(crate) use blend::{cross_fade, fraction};
pub use clips::ClipOptions;
use compile::compile;
pub(crate) use events::BodyEvent;
pub(crate) use load::Loader;
pub use mask::Mask;
pub use recorded::RecordedMotion;
pub(crate) use recorded::{Activations, Simulated};
pub(crate) use root::{shift_root, turn_root};
pub(crate) use script::Script;

/// A motion, compiled for one model. Clones share their curves, and so are cheap.
///
/// It has no memory: the same time always gives the same pose. A [`Player`](crate::Player) adds what needs memory,
/// such as carrying on from where the last sequence left the figure.
#[derive(Clone)]
pub struct Sequence {
    name: Arc<str>,
    animation: Arc<Animation>,
    is_in_place: bool,
    warnings: Arc<[Diagnostic]>,
    /// Whether loads should smooth it: a clip is noisy, and a root that `ground` places jerks a little with each key.
    pub(crate) needs_smoothing: bool,
    /// For a retargeted motion, each joint of its source with the bone that plays it.
    pub(crate) matching: Arc<[[String; 2]]>,
    /// What a recording's own clock reads at time 0.
    start_time: f64,
    /// Those of a recording's rows, from 0.
    recorded_times: Option<Arc<[f64]>>,
    /// On that clock. They only colour the muscles.
    activations: Option<Arc<Activations>>,
    /// Where dynamics has made it, the efforts that it took.
    pub(crate) simulated: Option<Arc<Simulated>>,
    /// The sequence file that it was loaded from, for the studio to edit.
    #[cfg(feature = "viewer")]
    pub(crate) file: Option<Arc<Source>>,
}

impl Sequence {
    fn new(source: &Source, animation: Animation, warnings: Vec<Diagnostic>) -> Sequence {
        let name = Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy().into();
        Sequence {
            name,
            animation: Arc::new(animation),
            is_in_place: false,
            warnings: warnings.into(),
            needs_smoothing: false,
            matching: Arc::default(),
            start_time: 0.0,
            recorded_times: None,
            activations: None,
            simulated: None,
            #[cfg(feature = "viewer")]
            file: None,
        }
    }

    /// Its file's name without the folder or the extension. An exported clip gets this name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Renames it.
    pub fn set_name(&mut self, name: &str) {
        self.name = name.into();
    }

    /// Seconds until it ends, or starts again.
    pub fn duration(&self) -> f64 {
        self.animation.clock.duration()
    }

    /// Whether it starts again at its end, instead of holding its last pose.
    pub fn is_looping(&self) -> bool {
        self.animation.clock.is_looping
    }

    /// Warnings from loading, such as a loop that does not close.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Takes out the root's mean travel, so that a walk stays on the spot. Its sway and its heading stay.
    pub fn set_in_place(&mut self, in_place: bool) {
        self.is_in_place = in_place;
    }

    /// Replaces the state's contractions and set coordinates with those at `time`, in seconds.
    ///
    /// # Panics
    ///
    /// It may, if the state belongs to another model than the sequence.
    pub fn apply(&self, time: f64, state: &mut State) {
        self.animation.sample(time, self.is_in_place, &mut state.inputs);
    }

    /// Plays it on top of what the state holds, scaled by a `weight` from 0 to 1. On each muscle the highest
    /// contraction wins. Coordinates that it sets go that part of the way to its values.
    ///
    /// # Panics
    ///
    /// As [`Sequence::apply`].
    pub fn layer(&self, time: f64, weight: f64, state: &mut State) {
        self.animation.sample(time, self.is_in_place, &mut state.incoming);
        blend::add_layer(&mut state.inputs, &state.incoming, fraction(weight));
    }

    /// Cross-fades from the pose that the state holds, at a `weight` of 0, to this sequence's at 1.
    ///
    /// If it does not move the root itself, the figure stays where it stands and faces as it does. If it does, the
    /// root is drawn to where this sequence has it: use a [`Player`](crate::Player) to carry on instead.
    ///
    /// # Panics
    ///
    /// As [`Sequence::apply`].
    pub fn fade_in(&self, time: f64, weight: f64, state: &mut State) {
        self.fade(time, weight, None, state);
    }

    /// As [`Sequence::fade_in`], on the part of the body that `mask` holds. The rest is left as it is.
    ///
    /// # Panics
    ///
    /// It may, if the state or the mask belongs to another model than the sequence.
    pub fn fade_in_masked(&self, time: f64, weight: f64, mask: &Mask, state: &mut State) {
        self.fade(time, weight, Some(mask), state);
    }

    /// The time in its file that plays at `time`, through loops and repeats.
    #[cfg(feature = "viewer")]
    pub(crate) fn written_time(&self, time: f64) -> f64 {
        self.animation.clock.written_time(self.animation.clock.bounded(time))
    }

    /// When a time in its file first plays.
    #[cfg(feature = "viewer")]
    pub(crate) fn played_time(&self, written: f64) -> f64 {
        self.animation.clock.played_time(written)
    }

    fn fade(&self, time: f64, weight: f64, mask: Option<&Mask>, State { inputs, incoming, .. }: &mut State) {
        self.animation.sample(time, self.is_in_place, incoming);
        let roots = self.animation.roots.iter().map(|tracks| &tracks.root);
        roots.clone().for_each(|root| blend::keep_standing(root, inputs, incoming));
        cross_fade(inputs, incoming, fraction(weight), mask, roots);
    }

    /// Fills the state's `incoming` inputs with the pose at `time`, less each root's [`Sequence::root_motion`].
    pub(crate) fn sample_without_root_motion(&self, time: f64, state: &mut State) {
        self.animation.sample_without_heading(time, self.is_in_place, &mut state.incoming);
        for (index, tracks) in self.animation.roots.iter().enumerate() {
            shift_root(&tracks.root, &-self.root_motion(index, time).shift, &mut state.incoming);
        }
    }

    /// How far a free root has come over the ground by `time`, and its heading. Of its height, this holds only what
    /// whole cycles have gained, as on stairs: a crouch or a bob is part of the pose.
    pub(crate) fn root_motion(&self, root: usize, time: f64) -> GroundPose {
        let (tracks, clock) = (&self.animation.roots[root], &self.animation.clock);
        let time = clock.bounded(time);
        let mut motion = tracks.pose(clock, time, self.is_in_place);
        motion.shift.y = if self.is_in_place { 0.0 } else { tracks.placement(clock, time).0.shift.y };
        motion
    }

    /// How far the first free root has come by `time` if it went steadily: what a camera should follow.
    pub(crate) fn steady_position(&self, time: f64) -> Vec3 {
        let clock = &self.animation.clock;
        let first = self.animation.roots.first().filter(|_| !self.is_in_place);
        let position = first.map_or_else(Vec3::zeros, |tracks| tracks.steady_position(clock, clock.bounded(time)));
        // A body that falls has not gone down any stairs.
        if self.simulated.is_some() { Vec3::new(position.x, 0.0, position.z) } else { position }
    }

    /// Takes the roots in `coordinates`, as they play at `time`, to where they would be with no `in_place`, and so many
    /// `cycles_earlier`.
    pub(crate) fn restore_travel(&self, time: f64, cycles_earlier: f64, coordinates: &mut [f64]) {
        let clock = &self.animation.clock;
        for tracks in self.animation.roots.iter().filter(|_| self.is_in_place || cycles_earlier > 0.0) {
            let taken_out =
                if self.is_in_place { tracks.steady_position(clock, clock.bounded(time)) } else { Vec3::zeros() };
            let [start, end] = [0.0, clock.duration()].map(|time| tracks.pose(clock, time, false));
            let back = GroundPose::between(start, end).repeated(-cycles_earlier);
            root::move_root(&tracks.root, back * GroundPose { shift: taken_out, heading: 0.0 }, coordinates);
        }
    }

    pub(crate) fn start_time(&self) -> f64 {
        self.start_time
    }

    pub(crate) fn recorded_times(&self) -> Option<&Arc<[f64]>> {
        self.recorded_times.as_ref()
    }

    pub(crate) fn activations(&self) -> Option<&Arc<Activations>> {
        self.activations.as_ref()
    }

    /// Fails if they are of another time.
    pub(crate) fn set_activations(&mut self, activations: Arc<Activations>) -> Result<(), Diagnostic> {
        let gap = activations.compare_times([self.start_time, self.start_time + self.duration()])?;
        self.warnings = self.warnings.iter().chain(&activations.warnings).cloned().chain(gap).collect();
        self.activations = Some(activations);
        Ok(())
    }

    /// The motion of the world that takes the first cycle of a loop to the one after so many `cycles`.
    pub(crate) fn cycle_frame(&self, cycles: f64) -> Frame {
        let Some(tracks) = self.animation.roots.first() else { return Frame::identity() };
        let clock = &self.animation.clock;
        let [start, end] = [0.0, clock.duration()].map(|time| tracks.pose(clock, time, self.is_in_place));
        GroundPose::between(start, end).repeated(cycles).about(&tracks.root.pivot)
    }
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
