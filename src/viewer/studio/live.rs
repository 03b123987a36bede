//! Physics in the viewer. Left alone it matches the timeline; keys and the pointer take it elsewhere,
//! until a seek brings it back.

use std::path::Path;

use super::Studio;
use super::spin::Spin;
use crate::diagnostic::Error;
use crate::export::output::{Existing, unused_path, write_file};
use crate::geometry::{Point, Vec3};
use crate::load::Project;
use crate::model::{Model, ThingId};
use crate::physics::{Grab, Particles, STEP, Script, Timeline, World, step_after};
use crate::scene::Part;
use crate::sequence::{Event, play};

/// Seconds of physics in one frame, at most. A scene too heavy to keep up slows down instead.
const LONGEST_FRAME: f64 = 0.125;
/// A seek later than this goes to the same place in the first cycle, which is quicker to reach.
const FARTHEST_SEEK: f64 = 20.0;
/// Seconds by which a grip trails the pointer, which moves only once a frame.
const GRIP_LAG: f64 = 0.045;

pub struct Live {
    pub world: World,
    /// As of the last [`Studio::advance`].
    pub particles: Particles,
    timeline: Timeline,
    /// The steps that the world has taken, and where things were before the last one.
    steps: u64,
    before: Particles,
    /// The sequence and the time that it has caught up with. `None` asks for a seek.
    pub(super) place: Option<(usize, f64)>,
    /// Seconds yet to be simulated while paused.
    owed: f64,
    /// Whether the user's hands may still be moving something. A quick frame can pass with no step in it,
    /// so this holds until a step shows otherwise.
    pub is_stirred: bool,
    /// With where the pointer is.
    grab: Option<(Grab, Vec3)>,
    pub(super) spin: Option<Spin>,
}

fn with_script<T>(project: &Project, index: usize, work: impl FnOnce(&Script<'_>) -> T) -> T {
    let sequence = project.sequences.get(index);
    let posing = |time, state: &mut _| play(sequence, time, state);
    work(&Script { model: &project.model, sequence, posing: &posing })
}

impl Live {
    /// In the pose that a sequence has at `time`: settled, or carrying on from before a reload.
    pub(super) fn new(project: &Project, index: usize, time: f64, earlier: Option<(&Live, &Model)>) -> Live {
        let mut state = project.model.state();
        play(project.sequences.get(index), time, &mut state);
        let pose = project.model.pose(&mut state);
        let world = earlier
            .map_or_else(|| World::settled(pose), |(old, old_model)| World::resumed(pose, &old.world, old_model));
        let (particles, place) = (world.particles(), Some((index, time)));
        Live {
            before: particles.clone(),
            particles,
            world,
            timeline: Timeline::default(),
            steps: step_after(time).0,
            place,
            owed: 0.0,
            is_stirred: false,
            grab: None,
            spin: None,
        }
    }

    /// Call it after changing the model's physics, since the snapshots were made without that.
    pub fn forget_timeline(&mut self) {
        self.timeline = Timeline::default();
    }
}

impl Studio {
    /// Moves the play head, the hands and the physics together. Returns whether anything still moves.
    pub(super) fn simulate_for(&mut self, seconds: f64) -> bool {
        let seconds = seconds.min(LONGEST_FRAME);
        self.follow_seek();
        let sequence = self.project.sequences.get(self.playhead.index);
        let has_more = sequence.is_some_and(|sequence| !self.playhead.is_still(sequence));
        // Things swing on after the sequence has ended, so the time does too.
        self.playhead.time += if self.playhead.is_playing { seconds * self.playhead.speed } else { 0.0 };

        while self.live.steps < step_after(self.playhead.time).0 {
            self.live.is_stirred = self.move_hands(STEP / self.playhead.speed);
            let (live, state) = (&mut self.live, &mut self.state);
            with_script(&self.project, self.playhead.index, |script| {
                script.begin_step(&mut live.world, live.steps, state)
            });
            self.step_world();
            self.live.steps += 1;
        }
        // While paused, time stands still except for what the user is moving.
        self.live.owed += if self.playhead.is_playing { 0.0 } else { seconds };
        while self.live.owed >= STEP {
            self.live.owed -= STEP;
            self.live.is_stirred = self.move_hands(STEP);
            if self.live.is_stirred {
                self.play_sequence();
                self.step_world();
            }
        }
        self.live.place = Some((self.playhead.index, self.playhead.time));
        has_more || self.live.is_stirred || (self.playhead.is_playing && !self.live.world.is_still())
    }

    pub(super) fn move_hands(&mut self, seconds: f64) -> bool {
        let spins = self.live.spin.as_mut().is_some_and(|spin| spin.advance(seconds, self.camera_yaw));
        self.performer.advance(&self.project.model, seconds)
            || spins
            || self.live.grab.is_some()
            || self.posing.is_pulling()
    }

    /// The state must hold what the sequence does at the end of the step.
    fn step_world(&mut self) {
        self.apply_hands();
        let Live { world, before, grab, .. } = &mut self.live;
        if let Some((Grab { path, .. }, pointer)) = grab {
            *path = [path[1], path[1].lerp(pointer, 1.0 - (-STEP / GRIP_LAG).exp())];
        }
        *before = world.particles();
        world.step(self.project.model.pose(&mut self.state), grab.map(|(grab, _)| grab));
    }

    fn follow_seek(&mut self) {
        let (index, time) = (self.playhead.index, self.playhead.time);
        if self.live.place.is_some_and(|(was, reached)| was == index && (0.0..=0.1).contains(&(time - reached))) {
            return;
        }
        if self.live.place.is_none_or(|(was, _)| was != index) {
            self.live.forget_timeline();
        }
        if let Some(sequence) = self.project.sequences.get(index).filter(|_| time > FARTHEST_SEEK) {
            self.playhead.time = self.playhead.shown_time(sequence);
        }
        let live = &mut self.live;
        (live.steps, live.spin) = (step_after(self.playhead.time).0, None);
        with_script(&self.project, index, |script| {
            live.before = live.timeline.world(script, live.steps.saturating_sub(1)).particles();
            live.world = live.timeline.world(script, live.steps).clone();
        });
    }

    /// The state must be posed.
    pub(super) fn place_particles(&mut self) {
        let part = step_after(self.playhead.time).1;
        self.live.particles = self.live.before.towards(self.live.world.particles(), part, self.pose());
    }

    /// Takes hold of a prop at that very spot, of a hinge that can be spun, or of a limb. Returns whether it did.
    pub fn take_hold(&mut self, part: Part, at: Vec3) -> bool {
        match part {
            Part::Thing(ThingId::Prop(prop)) => {
                let spot = self.live.particles.props[prop].inverse_transform_point(&Point::from(at)).coords;
                self.live.grab = Some((Grab { prop, spot, path: [at; 2] }, at));
                true
            }
            Part::Bone(bone) if let Some(new) = Spin::of(self.model(), bone) => {
                self.live.spin = self.live.spin.take().filter(|old| old.is_on(&new)).or(Some(new));
                true
            }
            _ => self.begin_pull(part, at),
        }
    }

    /// The pointer is at `position`, and has moved `across` radians' worth to the right.
    pub fn pull(&mut self, position: Vec3, across: f64) {
        if self.posing.is_pulling() {
            return self.pull_to(position);
        }
        match (&mut self.live.grab, &mut self.live.spin) {
            (Some((_, pointer)), _) => *pointer = position,
            (_, Some(spin)) => spin.drag(across),
            _ => {}
        }
    }

    pub fn let_go(&mut self) {
        self.end_pull();
        self.live.grab = None;
        self.live.spin.iter_mut().for_each(Spin::let_go);
    }

    /// A click cuts a detachable prop loose or hangs it back, and pokes anything else along `direction`.
    pub fn click(&mut self, thing: ThingId, at: Vec3, direction: Vec3) {
        let things = &self.project.model.things;
        let event = match thing {
            ThingId::Prop(prop) if things.props[prop].is_detachable => {
                if self.live.world.is_cut(things, thing) {
                    Event::Attach(thing)
                } else {
                    Event::Cut(thing)
                }
            }
            _ => {
                let firmness = if matches!(thing, ThingId::Soft(_)) { 4.0 } else { 0.5 };
                Event::Poke { thing, at: Some(at), push: direction.normalize() * firmness * self.brisk_speed(thing) }
            }
        };
        self.live.world.apply(things, event);
    }

    /// Pushes every thing along `direction`, at its middle or off to one side so that it turns too.
    pub fn nudge(&mut self, direction: Vec3, is_off_centre: bool) {
        for (thing, _) in self.project.model.things.labels() {
            let at = self.live.particles.of(&self.project.model, thing).first().copied().filter(|_| is_off_centre);
            let push = direction * self.brisk_speed(thing);
            self.live.world.apply(&self.project.model.things, Event::Poke { thing, at, push });
        }
    }

    /// What a fall through its own size on Earth would give a thing, in metres a second.
    fn brisk_speed(&self, thing: ThingId) -> f64 {
        let points = self.live.particles.of(self.model(), thing);
        (9.81 * points.iter().map(|point| (point - points[0]).norm()).fold(0.0, f64::max)).sqrt()
    }

    /// As it is now, under the next free name in `folder`.
    pub fn save_soft_body(&self, index: usize, folder: &Path) -> Result<String, Error> {
        let body = &self.model().things.soft_bodies[index];
        let path = unused_path(folder, &body.label.name.replace(|letter: char| !letter.is_alphanumeric(), "_"), "obj");
        write_file(&path, Existing::Keep, |out| {
            crate::export::obj::write(&body.deformed(&self.live.particles.soft_bodies[index]), out)
        })?;
        Ok(format!("Saved {}", path.display()))
    }
}
