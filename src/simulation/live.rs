//! Secondary motion that follows poses as they come.

use crate::geometry::{Vec3, clamp_finite, clamp_non_negative};
use crate::kinematics::{FreeRoot, KinematicState, Posed};
use crate::model::{Model, Pose};
use crate::secondary::{Event, ObjectId, Particles, STEP, World};

/// Seconds. A longer frame is a stall, and simulating all of it would only cause the next.
const LONGEST_FRAME: f64 = 0.5;
/// Seconds. A step that ends on a frame belongs to that frame, whatever the rounding.
const ROUNDING: f64 = 1e-9;
/// Metres and metres a second. It keeps a poke's squares finite.
const LARGEST_POKE: f64 = 1e6;

/// A model's ropes, props and soft bodies, stepped from a game loop under any poses.
///
/// ```
/// use sinew::{LiveSimulation, Model};
///
/// let model = Model::load("skeletons/lanyard.toml")?;
/// let mut state = model.state();
/// let mut simulation = LiveSimulation::new(model.pose(&mut state));
///
/// let badge = model.object("badge")?;
/// let hanging = simulation.particles().points(badge)[0];
/// simulation.cut(&model, badge);
/// for _ in 0..15 {
///     // Set the state here, by keys or with a `Player`.
///     simulation.advance(1.0 / 60.0, model.pose(&mut state));
/// }
/// assert!(simulation.particles().points(badge)[0][1] < hanging[1] - 0.02);
/// # Ok::<(), sinew::Error>(())
/// ```
///
/// It takes 120 steps a second at any frame rate, and between two frames it takes the joints to move evenly. Use it
/// only with the model that it was made for; another may make it panic.
#[derive(Clone, Debug)]
pub struct LiveSimulation {
    world: World,
    /// Where the objects were one step earlier.
    before_last_step: Particles,
    /// Where they are at the last frame.
    particles: Particles,
    /// Seconds from the last step to the last frame.
    since_last_step: f64,
    /// Those of the last frame.
    coordinates: Vec<f64>,
    /// Room for the poses between two frames.
    between: KinematicState,
    roots: Vec<FreeRoot>,
}

impl LiveSimulation {
    /// With everything settled in this pose.
    pub fn new(pose: Pose<'_>) -> LiveSimulation {
        LiveSimulation::with_world(World::settled(&pose.model.secondary, pose.posed()), pose)
    }

    /// For a model that was loaded again, in `pose`. Each object that `old_model` also has carries on as it was moving.
    pub fn resumed(&self, old_model: &Model, pose: Pose<'_>) -> LiveSimulation {
        let world = World::resumed(&pose.model.secondary, pose.posed(), &self.world, &old_model.secondary);
        LiveSimulation::with_world(world, pose)
    }

    fn with_world(world: World, pose: Pose<'_>) -> LiveSimulation {
        LiveSimulation {
            before_last_step: world.particles(),
            particles: world.particles(),
            world,
            since_last_step: 0.0,
            coordinates: pose.state.kinematics.coordinates.clone(),
            between: pose.state.kinematics.clone(),
            roots: FreeRoot::all(&pose.model.skeleton),
        }
    }

    /// Lets `seconds` pass, at the end of which the skeleton is in `pose`. More than half a second counts as that much.
    pub fn advance(&mut self, seconds: f64, pose: Pose<'_>) {
        let Model { skeleton, muscles, secondary, .. } = pose.model;
        let seconds = clamp_non_negative(seconds, LONGEST_FRAME);
        let to = &pose.state.kinematics.coordinates;
        self.roots.iter().for_each(|root| root.unwrap(to, &mut self.coordinates));

        // Seconds from the last frame to the end of the next step.
        let mut step_end = STEP - self.since_last_step;
        while step_end <= seconds + ROUNDING && !secondary.is_empty() {
            let fraction = (step_end / seconds).min(1.0);
            for ((value, from), to) in self.between.coordinates.iter_mut().zip(&self.coordinates).zip(to) {
                *value = from + (to - from) * fraction;
            }
            self.between.update(skeleton, muscles);
            self.before_last_step = self.world.particles();
            self.world.step(secondary, Posed { skeleton, muscles, state: &self.between }, None);
            step_end += STEP;
        }
        self.since_last_step = (seconds - (step_end - STEP)).clamp(0.0, STEP);
        self.coordinates.clone_from(to);

        // The frame lies a little past the last step, so the objects carry on as they were going.
        let fraction = 1.0 + self.since_last_step / STEP;
        self.particles = self.before_last_step.towards(self.world.particles(), fraction, secondary, pose.posed());
    }

    /// Where everything is, as of the last [`LiveSimulation::advance`].
    pub fn particles(&self) -> &Particles {
        &self.particles
    }

    /// Whether everything has come to rest, so that another frame would look the same.
    pub fn is_still(&self) -> bool {
        self.world.is_still()
    }

    /// Whether an object has been [`cut`](LiveSimulation::cut) loose.
    pub fn is_cut(&self, model: &Model, object: ObjectId) -> bool {
        self.world.is_cut(&model.secondary, object)
    }

    /// Frees a rope's `to` end, or cuts a prop or a soft body from its ropes.
    pub fn cut(&mut self, model: &Model, object: ObjectId) {
        self.world.apply(&model.secondary, Event::Cut(object));
    }

    /// Undoes a [`cut`](LiveSimulation::cut): the ropes wind back in.
    pub fn attach(&mut self, model: &Model, object: ObjectId) {
        self.world.apply(&model.secondary, Event::Attach(object));
    }

    /// Changes an object's velocity by `push`, in metres a second: most at the world position `at`, or all over with
    /// none.
    pub fn poke(&mut self, model: &Model, object: ObjectId, at: Option<[f64; 3]>, push: [f64; 3]) {
        let finite = |vector: [f64; 3]| Vec3::from(vector).map(|component| clamp_finite(component, LARGEST_POKE));
        self.world.apply(&model.secondary, Event::Poke { object, at: at.map(finite), push: finite(push) });
    }
}
