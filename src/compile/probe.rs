//! Poses only the bones that one muscle crosses, to measure its path.

use crate::geometry::{Frame, Point, Vec3, find_root};
use crate::model::{BoneId, Crossing, Model, Muscle, Twist, Unit};

/// A straight span's length has one minimum in a whole turn, so steps of 10° cannot pass over it.
const ANGLE_STEP: f64 = 10.0 * std::f64::consts::PI / 180.0;
const MIN_STEPS: f64 = 4.0;
/// A slope below this part of the path's length per radian is rounding, not a pull.
const LEVEL: f64 = 1e-10;

/// Scratch space the size of the model, left at rest between muscles.
pub(super) struct Workbench {
    coordinates: Vec<f64>,
    frames: Vec<Frame>,
    twists: Vec<Twist>,
}

/// Its methods take offsets from rest, one for each of the muscle's crossed coordinates.
pub(super) struct Probe<'a> {
    pub model: &'a Model,
    pub muscle: &'a Muscle,
    bench: &'a mut Workbench,
    /// Parents first.
    chain: Vec<BoneId>,
    path: Vec<Point>,
    arms: Vec<f64>,
}

/// A span's ends relative to the start of a bone that it crosses, while no other bone has moved.
pub(super) struct SpanEnds {
    pub moving: Vec3,
    pub still: Vec3,
}

impl Workbench {
    pub fn new(model: &Model) -> Self {
        Workbench {
            coordinates: model.coordinates.iter().map(|coordinate| coordinate.rest).collect(),
            frames: vec![Frame::identity(); model.bones.len()],
            twists: vec![Twist::default(); model.twist_coordinates.len()],
        }
    }

    pub fn probe<'a>(&'a mut self, model: &'a Model, muscle: &'a Muscle, chain: Vec<BoneId>) -> Probe<'a> {
        Probe { model, muscle, bench: self, chain, path: Vec::new(), arms: vec![0.0; muscle.crossed.len()] }
    }
}

impl Probe<'_> {
    pub fn rest(&self) -> Vec<f64> {
        vec![0.0; self.arms.len()]
    }

    fn place(&mut self, offsets: impl Iterator<Item = f64>) {
        let Workbench { coordinates, frames, .. } = &mut *self.bench;
        for (id, offset) in self.muscle.crossed.iter().zip(offsets) {
            coordinates[id.0] = self.model.coordinates[id.0].rest + offset;
        }
        for bone in &self.chain {
            frames[bone.0] = self.model.bones[bone.0].frame(frames, coordinates);
        }
        self.path.clear();
        self.path.extend(
            self.model.points[self.muscle.points.clone()].iter().map(|point| frames[point.bone.0] * point.rest),
        );
    }

    pub fn length(&mut self, offsets: &[f64]) -> f64 {
        self.length_between(offsets, offsets, 0.0)
    }

    pub fn length_between(&mut self, from: &[f64], to: &[f64], progress: f64) -> f64 {
        self.place(between(from, to, progress));
        Muscle::path_length(&self.path)
    }

    pub fn moment_arms(&mut self, offsets: impl Iterator<Item = f64>) -> &[f64] {
        self.place(offsets);
        let Workbench { coordinates, frames, twists } = &mut *self.bench;
        for bone in &self.chain {
            self.model.bones[bone.0].write_twists(frames, coordinates, twists);
        }
        self.muscle.write_moment_arms(&self.path, twists, &mut self.arms);
        &self.arms
    }

    /// The least moment arm that counts as one, about the coordinate in `slot`.
    pub fn least_arm(&self, slot: usize) -> f64 {
        match self.model.coordinates[self.muscle.crossed[slot].0].unit {
            Unit::Angle => LEVEL * self.muscle.rest_length,
            Unit::Length => LEVEL,
        }
    }

    /// Goes straight `from` one place `to` another, and returns where the path stops shortening.
    pub fn descend(&mut self, from: &[f64], to: &[f64]) -> Vec<f64> {
        let change: Vec<f64> = from.iter().zip(to).map(|(from, to)| to - from).collect();
        // In radians, with a slide by the path's whole length counted as one.
        let extent =
            change.iter().enumerate().map(|(slot, step)| step.abs() * self.least_arm(slot)).fold(0.0, f64::max)
                / (LEVEL * self.muscle.rest_length);
        let level = LEVEL * self.muscle.rest_length * extent;
        let mut gain = |progress: f64| -> f64 {
            self.moment_arms(between(from, to, progress)).iter().zip(&change).map(|(arm, step)| arm * step).sum()
        };
        let steps = (extent / ANGLE_STEP).ceil().max(MIN_STEPS);
        let mut before = (0.0, gain(0.0));
        if extent == 0.0 || before.1 < -level {
            return from.to_vec();
        }
        for progress in (1..=steps as usize).map(|step| step as f64 / steps) {
            let here = (progress, gain(progress));
            if here.1 <= level {
                let end = match () {
                    _ if before.1 <= level => before.0,
                    _ if here.1 >= 0.0 => here.0,
                    _ => find_root(&mut gain, before, here, 0.5 * (before.0 + here.0), 1e-5 * level),
                };
                return between(from, to, end).collect();
            }
            before = here;
        }
        to.to_vec()
    }

    /// If one span alone is changed by the coordinates in `slots`, and through one bone, its crossing
    /// and that bone.
    pub fn sole_crossing(&self, slots: &[usize]) -> Option<(Crossing, BoneId)> {
        let mut crossings = self.muscle.crossings.iter().filter(|crossing| slots.contains(&crossing.slot));
        let first = *crossings.next()?;
        let bone = *self.chain.iter().find(|bone| self.model.bones[bone.0].twists.contains(&first.twist))?;
        let twists = &self.model.bones[bone.0].twists;
        crossings.all(|other| other.span == first.span && twists.contains(&other.twist)).then_some((first, bone))
    }

    pub fn span_ends(&mut self, offsets: &[f64], crossing: Crossing, bone: BoneId) -> SpanEnds {
        self.place(offsets.iter().copied());
        let pivot = self.model.bones[bone.0].start;
        let [start, end] = [0, 1].map(|end| self.path[crossing.span + end] - pivot);
        if crossing.sign > 0.0 {
            SpanEnds { moving: start, still: end }
        } else {
            SpanEnds { moving: end, still: start }
        }
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        self.place(std::iter::repeat(0.0));
        self.chain.iter().for_each(|bone| self.bench.frames[bone.0] = Frame::identity());
    }
}

fn between<'a>(from: &'a [f64], to: &'a [f64], progress: f64) -> impl Iterator<Item = f64> + 'a {
    from.iter().zip(to).map(move |(from, to)| from + (to - from) * progress)
}
