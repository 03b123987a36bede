//! Physics as a pure function of time: fixed steps from a settled start, with snapshots to seek from.

use super::rope::shift_with_ends;
use super::{STEP, STEPS_PER_SECOND, World};
use crate::diagnostic::Error;
use crate::geometry::{Frame, Point, Vec3};
use crate::model::{Anchor, Model, ThingId};
use crate::pose::{Pose, State};
use crate::sequence::Sequence;

const LONGEST_TIME: f64 = 3600.0;
const FIRST_SPACING: u64 = 30;
/// With more than this, every other one is dropped, so memory stays flat.
const MAX_SNAPSHOTS: usize = 64;
/// Seconds. An event that is written on a step's start belongs to that step, whatever the rounding.
const EARLY: f64 = 1e-7;

/// What moves the things.
pub(crate) struct Script<'a> {
    pub model: &'a Model,
    /// For its events.
    pub sequence: Option<&'a Sequence>,
    /// Fills a state for a time.
    pub posing: &'a dyn Fn(f64, &mut State),
}

/// Where everything is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Particles {
    pub ropes: Vec<Vec<Vec3>>,
    pub cuts: Vec<[bool; 2]>,
    pub props: Vec<Frame>,
    pub soft_bodies: Vec<Vec<Vec3>>,
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// The world after every `FIRST_SPACING << thinnings` steps, from none.
    snapshots: Vec<World>,
    thinnings: u32,
    latest: Option<(u64, World)>,
    /// Where things were one step before the last time asked for, which may be asked for again.
    before: Option<(u64, Particles)>,
}

pub(crate) fn check_time(model: &Model, time: f64) -> Result<(), Error> {
    if time > LONGEST_TIME && !model.things.is_empty() {
        return Err(Error::new(
            format!("{time} s is past the limit of an hour for ropes, props and soft bodies"),
            "choose an earlier time",
        ));
    }
    Ok(())
}

/// The number of steps that reach `time` or just pass it, and how far through the last one it lies.
pub(crate) fn step_after(time: f64) -> (u64, f64) {
    let steps = time.max(0.0) * STEPS_PER_SECOND;
    (steps.ceil() as u64, 1.0 - (steps.ceil() - steps))
}

impl Script<'_> {
    fn settle(&self) -> World {
        let mut state = self.model.state();
        (self.posing)(0.0, &mut state);
        World::settled(self.model.pose(&mut state))
    }

    /// Applies the events of the step that follows `done` others, and fills `state` for its end.
    pub fn begin_step(&self, world: &mut World, done: u64, state: &mut State) {
        let [from, to] = [done, done + 1].map(|steps| steps as f64 * STEP);
        for event in self.sequence.into_iter().flat_map(|sequence| sequence.events(from - EARLY, to - EARLY)) {
            world.apply(&self.model.things, event);
        }
        (self.posing)(to, state);
    }
}

impl Timeline {
    /// Every call must pass the same script.
    pub fn world(&mut self, script: &Script<'_>, steps: u64) -> &World {
        if self.snapshots.is_empty() {
            self.snapshots.push(script.settle());
        }
        let nearest = ((steps / self.spacing()) as usize).min(self.snapshots.len() - 1);
        let saved_at = nearest as u64 * self.spacing();
        let latest = self.latest.take().filter(|(done, _)| (saved_at..=steps).contains(done));
        let (start, mut world) = latest.unwrap_or_else(|| (saved_at, self.snapshots[nearest].clone()));
        let mut state = script.model.state();
        for done in start..steps {
            script.begin_step(&mut world, done, &mut state);
            world.step(script.model.pose(&mut state), None);
            if done + 1 == self.snapshots.len() as u64 * self.spacing() {
                self.keep(world.clone());
            }
        }
        &self.latest.insert((steps, world)).1
    }

    fn spacing(&self) -> u64 {
        FIRST_SPACING << self.thinnings
    }

    fn keep(&mut self, world: World) {
        self.snapshots.push(world);
        if self.snapshots.len() > MAX_SNAPSHOTS {
            self.snapshots = std::mem::take(&mut self.snapshots).into_iter().step_by(2).collect();
            self.thinnings += 1;
        }
    }

    pub fn particles(&mut self, script: &Script<'_>, time: f64) -> Particles {
        if script.model.things.is_empty() {
            return Particles::default();
        }
        let (steps, part) = step_after(time);
        let kept = self.before.take().filter(|(kept_for, _)| *kept_for == steps);
        let before = kept.map_or_else(|| self.world(script, steps.saturating_sub(1)).particles(), |(_, before)| before);
        let after = self.world(script, steps).particles();
        let mut state = script.model.state();
        (script.posing)(time, &mut state);
        self.before.insert((steps, before)).1.towards(after, part, script.model.pose(&mut state))
    }
}

pub(super) fn anchor_position<'a>(
    anchor: &Anchor,
    pose: Pose<'_>,
    prop: impl Fn(usize) -> Frame,
    nodes: impl Fn(usize) -> &'a [Vec3],
) -> Vec3 {
    match *anchor {
        Anchor::World(at) => at,
        Anchor::Bone(bone, rest) => (pose.state.frames[bone.0] * rest).coords,
        Anchor::Belly(muscle, spot) => pose.belly_placement(muscle).point(&spot),
        Anchor::Soft(body, vertex) => pose.model.things.soft_bodies[body].vertex(vertex, nodes(body)),
        Anchor::Prop(index, own) => (prop(index) * Point::from(own)).coords,
    }
}

impl Particles {
    /// `part` of the way to `next`, with each rope's ends exactly on their anchors in `pose`.
    pub fn towards(&self, mut next: Particles, part: f64, pose: Pose<'_>) -> Particles {
        let own = self.ropes.iter().chain(&self.soft_bodies).flatten();
        next.ropes
            .iter_mut()
            .chain(&mut next.soft_bodies)
            .flatten()
            .zip(own)
            .for_each(|(to, from)| *to = from.lerp(to, part));
        next.props
            .iter_mut()
            .zip(&self.props)
            .for_each(|(to, from)| *to = from.try_lerp_slerp(to, part, 1e-9).unwrap_or(*to));
        for ((points, cuts), rope) in next.ropes.iter_mut().zip(&next.cuts).zip(&pose.model.things.ropes) {
            let gaps = [(0, 0), (1, rope.links)].map(|(end, index)| {
                let anchor = rope.anchors()[end].filter(|_| !cuts[end])?;
                Some(
                    anchor_position(anchor, pose, |prop| next.props[prop], |body| &next.soft_bodies[body])
                        - points[index],
                )
            });
            // The whole rope moves with its ends, so that no link is drawn stretched.
            shift_with_ends(points, gaps);
        }
        next
    }

    /// A rope's points, a prop's corners, or a soft body's nodes.
    pub fn of(&self, model: &Model, thing: ThingId) -> Vec<Vec3> {
        match thing {
            ThingId::Rope(index) => self.ropes[index].clone(),
            ThingId::Prop(index) => {
                model.things.props[index].corners().map(|own| (self.props[index] * Point::from(own)).coords).to_vec()
            }
            ThingId::Soft(index) => self.soft_bodies[index].clone(),
        }
    }

    pub fn named<'a>(&self, model: &'a Model) -> impl Iterator<Item = (&'a str, Vec<[f64; 3]>)> {
        model.things.labels().map(move |(thing, label)| {
            (label.name.as_str(), self.of(model, thing).into_iter().map(Into::into).collect())
        })
    }
}
