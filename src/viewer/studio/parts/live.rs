//! Secondary motion in the viewer. Left alone it matches the timeline; keys and the pointer take it elsewhere,
//! until a seek brings it back.

use std::path::Path;

use super::{Playhead, UserInput};
use crate::diagnostic::Error;
use crate::export::obj;
use crate::files::output::{Existing, unused_path, write_file};
use crate::geometry::{Point, Vec3};
use crate::model::{Model, Pose};
use crate::secondary::{Event, Grab, ObjectId, Particles, STEP, World};
use crate::sequence::{Script, Sequence};
use crate::simulation::{Timeline, apply_events, begin_step, step_after};
use crate::state::State;

/// Seconds of secondary motion in one frame, at most. A scene too heavy to keep up slows down instead.
const LONGEST_FRAME: f64 = 0.125;
/// Of [`World::work`], for one frame. A frame takes one step even if that is more.
const FRAME_WORK: usize = 10_000_000;
/// A seek later than this goes to the same place in the first cycle, which is quicker to reach.
const FARTHEST_SEEK: f64 = 20.0;
/// Seconds by which a grip trails the pointer, which moves only once a frame.
const GRIP_LAG: f64 = 0.045;

pub struct Live {
    pub world: World,
    /// As of the last [`Live::place_particles`].
    pub particles: Particles,
    timeline: Timeline,
    /// The steps that the world has taken, and where the objects were before the last one.
    steps: u64,
    before: Particles,
    /// The position of the play head that it has caught up with. `None` asks for a seek.
    caught_up_with: Option<(usize, f64)>,
    /// Seconds yet to be simulated while paused.
    owed: f64,
    /// Whether the user may still be moving something. A quick frame can pass with no step in it, so this holds
    /// until a step shows otherwise.
    pub is_disturbed: bool,
    /// With where the pointer is.
    grab: Option<(Grab, Vec3)>,
}

/// What moves the skeleton that the objects follow, with a state to pose it in.
pub struct Drivers<'a> {
    pub model: &'a Model,
    pub playhead: &'a mut Playhead,
    pub input: &'a mut UserInput,
    pub state: &'a mut State,
}

/// Calls `work` with what is playing, and nothing that the user does.
fn with_script<T>(model: &Model, playhead: &Playhead, work: impl FnOnce(&Script<'_>) -> T) -> T {
    let posing = |time, state: &mut _| playhead.apply_at(time, state);
    work(&Script { model, sequence: playhead.sequence(), posing: &posing })
}

impl Live {
    /// In the pose at the play head: settled, or carrying on from before a reload.
    pub fn new(model: &Model, playhead: &Playhead, earlier: Option<(&Live, &Model)>) -> Live {
        let mut state = model.state();
        playhead.apply_at(playhead.time(), &mut state);
        let pose = model.pose(&mut state).posed();
        let world = match earlier {
            Some((old, old_model)) => World::resumed(&model.secondary, pose, &old.world, &old_model.secondary),
            None => World::settled(&model.secondary, pose),
        };
        Live {
            before: world.particles(),
            particles: world.particles(),
            world,
            timeline: Timeline::default(),
            steps: step_after(playhead.time()).0,
            caught_up_with: Some(playhead.position()),
            owed: 0.0,
            is_disturbed: false,
            grab: None,
        }
    }

    /// Call it after changing the model's `[physics]` or its objects, since the snapshots were made without that.
    pub fn forget_timeline(&mut self) {
        self.timeline = Timeline::default();
    }

    /// Undoes all that the user has done to the objects.
    pub fn reset(&mut self) {
        self.caught_up_with = None;
    }

    /// Moves the play head, the user's input and the objects together. Returns whether anything still moves.
    pub fn advance(&mut self, seconds: f64, mut drivers: Drivers<'_>) -> bool {
        let affordable_steps = (FRAME_WORK / self.world.work.max(1)).max(1);
        let seconds = seconds.min(LONGEST_FRAME).min(affordable_steps as f64 * STEP);
        self.follow_seek(&mut drivers);
        let has_more_to_play = !drivers.playhead.is_still();
        drivers.playhead.advance_past_end(seconds);

        while self.steps < step_after(drivers.playhead.time()).0 {
            self.advance_input(STEP / drivers.playhead.speed(), &mut drivers);
            let Drivers { model, playhead, state, .. } = &mut drivers;
            with_script(model, playhead, |script| begin_step(script, &mut self.world, self.steps, state));
            self.step(&mut drivers);
            self.steps += 1;
        }
        // While paused, time stands still except for what the user is moving.
        self.owed += if drivers.playhead.is_playing { 0.0 } else { seconds };
        while self.owed >= STEP {
            self.owed -= STEP;
            self.advance_input(STEP, &mut drivers);
            if self.is_disturbed {
                drivers.playhead.apply_at(drivers.playhead.time(), drivers.state);
                self.step(&mut drivers);
            }
        }
        self.caught_up_with = Some(drivers.playhead.position());
        has_more_to_play || self.is_disturbed || (drivers.playhead.is_playing && !self.world.is_still())
    }

    fn advance_input(&mut self, seconds: f64, drivers: &mut Drivers<'_>) {
        self.is_disturbed = drivers.input.advance(drivers.model, seconds) || self.grab.is_some();
    }

    /// The state must hold what is playing at the end of the step.
    fn step(&mut self, Drivers { model, playhead, input, state }: &mut Drivers<'_>) {
        input.apply(model, playhead, state);
        self.step_world(model.pose(state));
    }

    fn step_world(&mut self, pose: Pose<'_>) {
        if let Some((Grab { path, .. }, pointer)) = &mut self.grab {
            *path = [path[1], path[1].lerp(pointer, 1.0 - (-STEP / GRIP_LAG).exp())];
        }
        self.before = self.world.particles();
        self.world.step(&pose.model.secondary, pose.posed(), self.grab.map(|(grab, _)| grab));
    }

    /// If the play head has jumped, takes the world from the timeline.
    fn follow_seek(&mut self, Drivers { model, playhead, input, .. }: &mut Drivers<'_>) {
        let (index, time) = playhead.position();
        let in_this_sequence = self.caught_up_with.filter(|&(earlier_index, _)| earlier_index == index);
        match in_this_sequence {
            Some((_, earlier_time)) if (0.0..=0.1).contains(&(time - earlier_time)) => return,
            Some(_) => {}
            None => self.forget_timeline(),
        }
        if playhead.sequence().is_some() && time > FARTHEST_SEEK {
            playhead.seek(playhead.shown_time());
        }
        input.spin = None;
        self.steps = step_after(playhead.time()).0;
        with_script(model, playhead, |script| {
            self.before = self.timeline.world(script, self.steps.saturating_sub(1)).particles();
            self.world = self.timeline.world(script, self.steps).clone();
        });
        // A later seek ends the fade, which these snapshots were made in.
        if playhead.is_fading() {
            self.forget_timeline();
        }
    }

    /// Under dynamics, takes a world of this `time`.
    pub fn restore(&mut self, world: World, time: f64) {
        (self.before, self.steps, self.world) = (world.particles(), step_after(time).0, world);
    }

    /// Under dynamics, steps on to a `time` at which the body is in `pose`.
    pub fn follow(&mut self, sequence: Option<&Sequence>, pose: Pose<'_>, time: f64) {
        let script = Script { model: pose.model, sequence, posing: &|_, _| {} };
        while self.steps < step_after(time).0 && !pose.model.secondary.is_empty() {
            apply_events(&script, &mut self.world, self.steps);
            self.step_world(pose);
            self.steps += 1;
        }
    }

    /// `pose` is the one at `time`.
    pub fn place_particles(&mut self, time: f64, pose: Pose<'_>) {
        self.particles =
            self.before.towards(self.world.particles(), step_after(time).1, &pose.model.secondary, pose.posed());
    }

    /// Takes hold of a prop at that very spot.
    pub fn grab(&mut self, prop: usize, at: Vec3) {
        let spot = self.particles.props[prop].inverse_transform_point(&Point::from(at)).coords;
        self.grab = Some((Grab { prop, spot, path: [at; 2] }, at));
    }

    /// Returns whether a prop is held.
    pub fn pull_to(&mut self, position: Vec3) -> bool {
        self.grab.as_mut().map(|(_, pointer)| *pointer = position).is_some()
    }

    pub fn let_go(&mut self) {
        self.grab = None;
    }

    /// A click cuts a detachable prop loose or hangs it back, and pokes anything else along `direction`.
    pub fn click(&mut self, model: &Model, object: ObjectId, at: Vec3, direction: Vec3) {
        let secondary = &model.secondary;

        let event = if !model.is_detachable(object) {
            let firmness = if matches!(object, ObjectId::SoftBody(_)) { 4.0 } else { 0.5 };
            Event::Poke { object, at: Some(at), push: direction.normalize() * firmness * self.brisk_speed(object) }
        } else if self.world.is_cut(secondary, object) {
            Event::Attach(object)
        } else {
            Event::Cut(object)
        };
        self.world.apply(secondary, event);
    }

    /// Pushes every object along `direction`, at its middle or off to one side so that it turns too.
    pub fn nudge(&mut self, model: &Model, direction: Vec3, is_off_centre: bool) {
        for (object, _) in model.objects() {
            let at = self.particles.of(object).first().copied().filter(|_| is_off_centre);
            self.world.apply(&model.secondary, Event::Poke { object, at, push: direction * self.brisk_speed(object) });
        }
    }

    /// What a fall through its own size on Earth would give an object, in metres a second.
    fn brisk_speed(&self, object: ObjectId) -> f64 {
        let points = self.particles.of(object);
        (9.81 * points.iter().map(|point| (point - points[0]).norm()).fold(0.0, f64::max)).sqrt()
    }

    /// As it is now, under the next free name in `folder`.
    pub fn save_soft_body(&self, model: &Model, index: usize, folder: &Path) -> Result<String, Error> {
        let body = &model.secondary.soft_bodies[index];
        let path = unused_path(folder, &body.label.name.replace(|letter: char| !letter.is_alphanumeric(), "_"), "obj");
        write_file(&path, Existing::Keep, |out| obj::write(&body.deformed(&self.particles.soft_bodies[index]), out))?;
        Ok(format!("Saved {}", path.display()))
    }
}
