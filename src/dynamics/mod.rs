//! From forces to motion: a body with weight that falls, is pushed, and holds itself up by its muscles.
//!
//! docs/dynamics.md has the method.

mod body;
mod collision;
mod equations;
mod impulses;
mod options;
mod outputs;
mod report;
mod rig;
mod roots;
mod run;
mod start;
mod stepping;
mod tracking;

use std::fmt;
use std::sync::Arc;

use crate::diagnostic::Error;
use crate::geometry::{Point, Vec3, clamp_finite, clamp_non_negative};
use crate::kinematics::{BoneId, MuscleId, Twist};
use crate::loads::Loads;
use crate::model::{Model, Pose};
use crate::sequence::{Script, Sequence, play};
use crate::spec::LARGEST_NUMBER;
use crate::spec::sequence::DynamicsMode;
use crate::state::State;
pub(crate) use body::Body;
use body::Grip;
use equations::Equations;
use impulses::Impulses;
pub use options::DynamicsOptions;
pub use report::DynamicsReport;
use rig::Rig;
pub(crate) use start::Start;
use tracking::Tracker;

/// Seconds. A longer frame is a stall, and simulating all of it would only cause the next.
const LONGEST_FRAME: f64 = 0.5;
const GREATEST_STRENGTH: f64 = 100.0;

/// A body with weight, stepped from a game loop.
///
/// ```
/// use sinew::{Dynamics, DynamicsMode, DynamicsOptions, Model, Sequence};
///
/// let model = Model::load("skeletons/humanoid.toml")?;
/// let walk = Sequence::load("sequences/walk.toml", &model)?;
/// let mut body = Dynamics::new(&model, Some(&walk), &DynamicsOptions::new(DynamicsMode::Tracking))?;
/// for frame in 0..180 {
///     if frame == 60 {
///         body.push(model.bone("thorax")?, [0.0, 0.0, -40.0]); // N s
///         body.set_mode(&model, DynamicsMode::Limp)?;
///     }
///     body.advance(&model, 1.0 / 60.0)?;
/// }
/// let head = body.pose(&model).bone(model.bone("head")?);
/// assert!(head.end[1] < 0.4); // it lies on the ground
/// # Ok::<(), sinew::Error>(())
/// ```
///
/// A clone carries on exactly as the original does, to the bit. It borrows nothing, so give it only the model that it was
/// made for, and that model's ids and poses; others may make it panic.
#[derive(Clone)]
pub struct Dynamics {
    rig: Arc<Rig>,
    options: DynamicsOptions,
    sequence: Option<Sequence>,
    /// Seconds into the sequence at which it started, and those that are yet to be stepped.
    start: f64,
    owed: f64,
    body: Body,
    equations: Equations,
    impulses: Impulses,
    /// Once it has been asked to track.
    tracker: Option<Box<Tracker>>,
    shown: State,
    loads: Loads,
    /// Room for the coordinates and the speeds before a step, and for the twists of the file's skeleton.
    before: [Vec<f64>; 2],
    twists: Vec<Twist>,
}

impl Dynamics {
    /// It starts from the sequence's pose at time 0, or with none from the rest pose. In tracking it starts with the
    /// motion's speed, and otherwise at rest.
    pub fn new(model: &Model, sequence: Option<&Sequence>, options: &DynamicsOptions) -> Result<Dynamics, Error> {
        let posing = |time, state: &mut State| play(sequence, time, state);
        Dynamics::starting(&Script { model, sequence, posing: &posing }, &Start::default(), options)
    }

    /// It starts at rest in this pose, with no sequence. In tracking it holds that pose.
    pub fn from_pose(pose: Pose<'_>, options: &DynamicsOptions) -> Result<Dynamics, Error> {
        let start = Start {
            coordinates: pose.state.kinematics.coordinates.iter().copied().enumerate().collect(),
            ..Start::default()
        };
        Dynamics::starting(
            &Script { model: pose.model, sequence: None, posing: &|_, state| state.relax() },
            &start,
            options,
        )
    }

    /// Gives it the speeds of a figure that was in the pose `earlier` so many `seconds` ago. With [`Dynamics::from_pose`],
    /// that turns an animated figure into a ragdoll in mid-stride.
    pub fn set_speeds_from(&mut self, earlier: Pose<'_>, seconds: f64) {
        let coordinates = &mut self.before[0];
        coordinates.copy_from_slice(&earlier.state.kinematics.coordinates);
        self.rig.refitted.iter().for_each(|root| root.read([&earlier.model.skeleton, &self.rig.skeleton], coordinates));
        self.body.set_speeds_from(&self.rig, coordinates, if seconds > 0.0 { seconds } else { f64::INFINITY });
        self.refresh(earlier.model);
    }

    /// Takes one step. It allocates nothing.
    ///
    /// It fails if a bone moves too fast to be simulated, and then leaves the pose as it was.
    pub fn step(&mut self, model: &Model) -> Result<(), Error> {
        self.with_script(model, |own, script| own.step_under(script, own.options.step))
    }

    /// Lets `seconds` pass in whole steps, and keeps the rest for the next call. More than half a second counts as that much.
    pub fn advance(&mut self, model: &Model, seconds: f64) -> Result<(), Error> {
        self.owed += clamp_non_negative(seconds, LONGEST_FRAME);
        self.with_script(model, |own, script| {
            while own.owed >= own.options.step * (1.0 - 1e-9) {
                own.owed -= own.options.step;
                own.step_under(script, own.options.step)?;
            }
            Ok(())
        })
    }

    /// It leaves the pose whole, however many steps `work` takes.
    fn with_script<T>(&mut self, model: &Model, work: impl FnOnce(&mut Dynamics, &Script<'_>) -> T) -> T {
        let sequence = self.sequence.take();
        let posing = |time, state: &mut State| play(sequence.as_ref(), time, state);
        let outcome = work(self, &Script { model, sequence: sequence.as_ref(), posing: &posing });
        self.sequence = sequence;
        self.route_shown_paths(model);
        outcome
    }

    /// Seconds that have been stepped.
    pub fn time(&self) -> f64 {
        self.body.time
    }

    /// A figure that falls while it tracks goes limp.
    pub fn mode(&self) -> DynamicsMode {
        self.body.mode
    }

    /// The body keeps its speed. The first change to tracking plans the motion, which takes some time and may fail.
    pub fn set_mode(&mut self, model: &Model, mode: DynamicsMode) -> Result<(), Error> {
        self.with_script(model, |own, script| own.change_mode(script, mode))
    }

    /// Strikes a bone's middle at the start of the next step, with an impulse in N s.
    pub fn push(&mut self, bone: BoneId, impulse: [f64; 3]) {
        self.body.pushes[bone.0] += finite(impulse);
    }

    /// Pulls a point of a bone towards a position, with up to twice the body's weight, until [`Dynamics::let_go`]. The
    /// point is given where it lies in the rest pose.
    pub fn drag(&mut self, bone: BoneId, point_at_rest: [f64; 3], to: [f64; 3]) {
        self.body.grip = Some(Grip { bone, rest: Point::from(finite(point_at_rest)), to: finite(to) });
    }

    /// Ends a [`Dynamics::drag`].
    pub fn let_go(&mut self) {
        self.body.grip = None;
    }

    /// Leaves a muscle this share of its force: 1 is whole, and 0 is cut. The reserves of its joints shrink with it.
    pub fn set_strength(&mut self, muscle: MuscleId, share: f64) {
        self.body.strengths[muscle.0] = clamp_non_negative(share, GREATEST_STRENGTH);
    }

    /// Excites a muscle by 0 to 1, where the sequence does not by more. In tracking, the body then goes for the pose that
    /// such a contraction gives.
    pub fn excite(&mut self, muscle: MuscleId, excitation: f64) {
        self.body.held[muscle.0] = clamp_non_negative(excitation, 1.0);
    }

    /// Takes a pose that the game has made, until the next call. In tracking, its joints' angles take the place of the
    /// sequence's, and a driven body takes its contractions as excitations.
    pub fn follow(&mut self, pose: Pose<'_>) {
        self.body.held.copy_from_slice(&pose.state.inputs.contractions);
        self.body.followed.copy_from_slice(&pose.state.kinematics.coordinates);
        self.body.is_following = true;
    }

    /// Where the body is. A muscle's contraction in this pose is only what the sequence or the game asks of it.
    pub fn pose<'a>(&'a self, model: &'a Model) -> Pose<'a> {
        model.last_pose(&self.shown)
    }

    /// The muscles' activations and forces, the reserves, and the ground's force on each foot.
    pub fn loads(&self) -> &Loads {
        &self.loads
    }

    /// Of the centre of mass, in metres a second.
    pub fn velocity(&self) -> [f64; 3] {
        let Dynamics { rig, equations, body, .. } = self;
        let center = |bone: usize| (equations.pose.frames[bone] * rig.mechanics.masses[bone].center).coords;
        rig.mean_over_mass(|bone| equations.velocity(rig, body, bone, &center(bone))).into()
    }

    /// How tracking has gone so far.
    pub fn report(&self) -> DynamicsReport {
        self.body.tally.report()
    }

    /// The height of the ground.
    #[cfg(feature = "viewer")]
    pub(crate) fn floor(&self) -> Option<f64> {
        self.rig.ground
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn is_free(&self) -> bool {
        !self.rig.roots.is_empty()
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn step_length(&self) -> f64 {
        self.options.step
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn grip_goal(&self) -> Option<Vec3> {
        self.body.grip.map(|grip| grip.to)
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn body(&self) -> &Body {
        &self.body
    }

    /// Goes back or on to a body that this one has been.
    #[cfg(feature = "viewer")]
    pub(crate) fn restore(&mut self, model: &Model, body: &Body) {
        self.body.clone_from(body);
        self.with_script(model, |own, script| own.read_script(script));
        self.refresh(model);
    }
}

fn finite(vector: [f64; 3]) -> Vec3 {
    Vec3::from(vector).map(|component| clamp_finite(component, LARGEST_NUMBER))
}

impl fmt::Debug for Dynamics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dynamics").field("mode", &self.mode()).field("time", &self.time()).finish_non_exhaustive()
    }
}
