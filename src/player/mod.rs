//! Plays sequences one after another, with the memory that a [`Sequence`] lacks.

mod fade;
mod layers;
mod root_motion;

use crate::geometry::{GroundPose, clamp_non_negative};
use crate::kinematics::FreeRoot;
use crate::model::Model;
use crate::sequence::{Sequence, cross_fade, shift_root, turn_root};
use crate::state::State;
use fade::Playing;
use layers::Layer;
pub use layers::LayerId;
pub use root_motion::RootMotion;

/// Seconds, or a speed: small enough to add up without overflow.
const LARGEST_TIME: f64 = 1e9;

/// Plays sequences on one figure, and cross-fades between them. Each starts where the last one left the figure, facing
/// as its `heading` left it.
///
/// ```
/// use sinew::{Model, Player, Sequence};
///
/// let model = Model::load("skeletons/humanoid.toml")?;
/// let walk = Sequence::load("sequences/walk.toml", &model)?;
/// let squat = Sequence::load("sequences/squat.toml", &model)?;
/// let mut state = model.state();
///
/// let mut player = Player::new(&model);
/// player.play(&walk, 0.0); // seconds of cross-fade
/// player.advance(10.0, &mut state);
/// player.play(&squat, 0.3);
/// player.advance(1.0, &mut state);
///
/// let pelvis = model.pose(&mut state).bone(model.bone("pelvis")?);
/// assert!(pelvis.start[2] > 10.0); // it squats where the walk took it
/// # Ok::<(), sinew::Error>(())
/// ```
///
/// It borrows nothing, so it can live beside its state in a game's entity. Give it only sequences, masks and states of
/// the model that it was made for; others may make it panic.
#[derive(Clone, Debug)]
pub struct Player {
    /// The sequence that was started last.
    current: Playing,
    /// Those that it is fading from, oldest first.
    fading_out: Vec<Playing>,
    layers: Vec<Layer>,
    layers_started: u64,
    roots: Vec<FreeRoot>,
    /// For each root: from where the current sequence has it to where it is.
    root_offsets: Vec<GroundPose>,
    /// Whether the figure has a place of its own yet, to carry on from.
    is_placed: bool,
    speed: f64,
    extracts_root_motion: bool,
    root_motion: RootMotion,
}

impl Player {
    /// It starts in the rest pose, with nothing playing.
    pub fn new(model: &Model) -> Player {
        let roots = FreeRoot::all(&model.skeleton);
        Player {
            current: Playing::new(None, 0.0),
            fading_out: Vec::new(),
            layers: Vec::new(),
            layers_started: 0,
            root_offsets: vec![GroundPose::default(); roots.len()],
            roots,
            is_placed: false,
            speed: 1.0,
            extracts_root_motion: false,
            root_motion: RootMotion::default(),
        }
    }

    /// Starts a sequence from its beginning, and cross-fades to it over `fade` seconds. The root carries on from where
    /// it is. Only a new player that cuts to its first sequence starts wherever that one does.
    pub fn play(&mut self, sequence: &Sequence, fade: f64) {
        self.switch_to(Playing::new(Some(sequence.clone()), fade));
    }

    /// Fades to the rest pose over `fade` seconds, where the figure stands.
    pub fn stop(&mut self, fade: f64) {
        self.switch_to(Playing::new(None, fade));
    }

    fn switch_to(&mut self, next: Playing) {
        if self.is_placed || !next.has_faded_in() {
            for root in 0..self.roots.len() {
                self.root_offsets[root] =
                    GroundPose::between(next.root_motion(root, 0.0), self.root_pose(root, self.time()));
            }
        }
        self.is_placed = true;
        self.fading_out.push(std::mem::replace(&mut self.current, next));
        self.drop_what_has_faded_out();
    }

    /// Lets `seconds` pass, and fills the state's contractions and set coordinates. Pose it afterwards. It allocates
    /// nothing.
    pub fn advance(&mut self, seconds: f64, state: &mut State) {
        self.skip(seconds);
        self.apply(state);
    }

    /// Lets `seconds` pass and fills no state, as for a figure that is out of sight.
    pub fn skip(&mut self, seconds: f64) {
        let seconds = clamp_non_negative(seconds * self.speed, LARGEST_TIME);
        self.move_roots(seconds);
        self.current.time += seconds;
        self.fading_out.iter_mut().for_each(|playing| playing.time += seconds);
        self.drop_what_has_faded_out();
        self.advance_layers(seconds);
    }

    /// Fills the state's contractions and set coordinates as they are now.
    pub fn apply(&self, state: &mut State) {
        self.apply_at(self.time(), state);
    }

    /// As [`Player::apply`], at another time of the current sequence.
    pub(crate) fn apply_at(&self, time: f64, state: &mut State) {
        for (playing, own_time, weight) in self.blend_at(time) {
            playing.sample(own_time, state);
            cross_fade(&mut state.inputs, &mut state.incoming, weight, None, self.roots.iter());
        }
        self.apply_layers(state);
        for (index, root) in self.roots.iter().enumerate().filter(|_| !self.extracts_root_motion) {
            let pose = self.root_pose(index, time);
            shift_root(root, &pose.shift, &mut state.inputs);
            turn_root(root, pose.heading, &mut state.inputs);
        }
    }

    /// All that plays at a time of the current sequence, oldest first. Each comes with its own time, and the weight
    /// with which it covers those before it.
    fn blend_at(&self, time: f64) -> impl Iterator<Item = (&Playing, f64, f64)> {
        let earlier = self.fading_out.iter().map(move |playing| (playing, playing.time + (time - self.time())));
        let all = earlier.chain([(&self.current, time)]).enumerate();
        all.map(|(index, (playing, time))| (playing, time, if index == 0 { 1.0 } else { playing.weight(time) }))
    }

    /// The sequence that was started last, or `None` for the rest pose.
    pub fn sequence(&self) -> Option<&Sequence> {
        self.current.sequence.as_ref()
    }

    /// Seconds into that sequence. It runs on through a loop's cycles, and past the end of any other.
    pub fn time(&self) -> f64 {
        self.current.time
    }

    /// Jumps to a time in that sequence, and ends any cross-fade. The root goes to where it is at that time.
    pub fn seek(&mut self, time: f64) {
        self.current =
            Playing { time: clamp_non_negative(time, LARGEST_TIME), ..Playing::new(self.current.sequence.take(), 0.0) };
        self.fading_out.clear();
    }

    /// Whether a cross-fade is under way.
    pub fn is_fading(&self) -> bool {
        !self.fading_out.is_empty()
    }

    /// Whether the sequence has ended and does not loop, and the fade to it is over. Layers may still be playing.
    pub fn is_finished(&self) -> bool {
        let has_ended = |sequence: &Sequence| !sequence.is_looping() && self.time() >= sequence.duration();
        self.sequence().is_none_or(has_ended) && !self.is_fading()
    }

    /// How many seconds of the sequences pass in one second.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Makes everything run faster or slower, fades and layers included. 0 pauses, and so does a negative speed.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = clamp_non_negative(speed, LARGEST_TIME);
    }

    /// Takes all travel and heading out of the pose, so that a game can move the figure itself by
    /// [`Player::root_motion`].
    pub fn set_extract_root_motion(&mut self, extract: bool) {
        self.extracts_root_motion = extract;
    }

    /// A sequence that has faded in fully hides all before it.
    fn drop_what_has_faded_out(&mut self) {
        if self.current.has_faded_in() {
            self.fading_out.clear();
        } else if let Some(last_full) = self.fading_out.iter().rposition(Playing::has_faded_in) {
            self.fading_out.drain(..last_full);
        }
    }
}
