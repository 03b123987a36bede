//! A free root's travel and heading, which add up where a loop or a repeat jumps back.

use super::animation::CoordinateTrack;
use super::clock::Clock;
use crate::contraction::{Inputs, Override};
use crate::geometry::{Curve, GroundPose, Vec3, rotation_from_vector};
use crate::kinematics::{CoordinateId, FreeRoot};

#[derive(Clone)]
pub(super) struct RootTracks {
    pub root: FreeRoot,
    pub translations: Vec<CoordinateTrack>,
    /// Radians about +Y.
    pub heading: Option<Curve>,
}

impl RootTracks {
    pub fn new(root: FreeRoot) -> RootTracks {
        RootTracks { root, translations: Vec::new(), heading: None }
    }

    /// What the tracks say at a written time.
    fn written_pose(&self, time: f64) -> GroundPose {
        let mut shift = Vec3::zeros();
        for track in &self.translations {
            if let Some(slide) = self.root.slides.iter().find(|slide| slide.coordinate == track.coordinate) {
                shift += slide.direction * (track.curve.value(time) - slide.rest);
            }
        }
        GroundPose { shift, heading: self.heading.as_ref().map_or(0.0, |curve| curve.value(time)) }
    }

    /// Where the written motion has been put by `time`, and the written time. Each jump back moves it so that the
    /// root starts again where it had got to, facing as it did.
    pub fn placement(&self, clock: &Clock, time: f64) -> (GroundPose, f64) {
        let step = |from: f64, to: f64| GroundPose::between(self.written_pose(from), self.written_pose(to));
        let (cycles, time_in_cycle) = clock.cycles(time);
        let (mut in_this_cycle, mut all_repeats) = (GroundPose::default(), GroundPose::default());
        let written = clock.undo_repeats(time_in_cycle, |repeat, count| {
            let step = step(repeat.from, repeat.to);
            in_this_cycle = in_this_cycle * step.repeated(count);
            all_repeats = all_repeats * step.repeated(repeat.extra);
        });
        let whole_cycle = all_repeats * step(0.0, clock.written);
        (whole_cycle.repeated(cycles) * in_this_cycle, written)
    }

    /// The root's shift from rest, and its heading.
    pub fn pose(&self, clock: &Clock, time: f64, in_place: bool) -> GroundPose {
        let (placement, written) = self.placement(clock, time);
        let mut pose = placement * self.written_pose(written);
        if in_place {
            pose.shift -= self.steady_position(clock, time);
        }
        pose
    }

    /// How far the root would have come at a steady speed and a steady rate of turn.
    pub fn steady_position(&self, clock: &Clock, time: f64) -> Vec3 {
        if time <= 0.0 {
            return Vec3::zeros();
        }
        let [start, end] = [0.0, clock.duration()].map(|time| self.pose(clock, time, false));
        GroundPose::between(start, end).repeated(time / clock.duration()).point(&start.shift) - start.shift
    }

    pub fn set_translation(&self, clock: &Clock, time: f64, in_place: bool, inputs: &mut Inputs) {
        if self.heading.is_some() {
            let shift = self.pose(clock, time, in_place).shift;
            for slide in &self.root.slides {
                inputs.overrides[slide.coordinate.0] = Override::to(slide.rest + slide.direction.dot(&shift));
            }
            return;
        }
        // With no turn, each coordinate adds up by itself. That holds for any joint, and needs no trigonometry.
        for CoordinateTrack { coordinate, curve, .. } in &self.translations {
            let mut value = added_up(curve, clock, time);
            if in_place && time > 0.0 {
                let per_cycle = added_up(curve, clock, clock.duration()) - added_up(curve, clock, 0.0);
                value -= per_cycle * time / clock.duration();
            }
            inputs.overrides[coordinate.0] = Override::to(value);
        }
    }
}

/// The curve's value, with all that it has gained over the stretches that were played before.
fn added_up(curve: &Curve, clock: &Clock, time: f64) -> f64 {
    let gain = |from: f64, to: f64| curve.value(to) - curve.value(from);
    let (cycles, time_in_cycle) = clock.cycles(time);
    let mut gained = if cycles > 0.0 { cycles * gain(0.0, clock.written) } else { 0.0 };
    let written = clock.undo_repeats(time_in_cycle, |repeat, count| {
        gained += (count + cycles * repeat.extra) * gain(repeat.from, repeat.to);
    });
    gained + curve.value(written)
}

/// Moves the root in `inputs` by a vector of the world. A coordinate that this leaves alone is not set.
pub(crate) fn shift_root(root: &FreeRoot, by: &Vec3, inputs: &mut Inputs) {
    for slide in &root.slides {
        let (set, distance) = (&mut inputs.overrides[slide.coordinate.0], slide.direction.dot(by));
        if distance != 0.0 {
            *set = Override::to(set.over(slide.rest) + distance);
        }
    }
}

/// Moves and turns the root in `coordinates`, which are a pose's.
pub(super) fn move_root(root: &FreeRoot, by: GroundPose, coordinates: &mut [f64]) {
    let shift: Vec3 =
        root.slides.iter().map(|slide| slide.direction * (coordinates[slide.coordinate.0] - slide.rest)).sum();
    for slide in &root.slides {
        coordinates[slide.coordinate.0] += slide.direction.dot(&(by.point(&shift) - shift));
    }
    if let Some(CoordinateId(first)) = root.rotation {
        let vector = &mut coordinates[first..first + 3];
        let turned = by.rotation() * rotation_from_vector(&Vec3::from_column_slice(vector));
        vector.copy_from_slice(turned.scaled_axis().as_slice());
    }
}

/// Turns the root in `inputs` about +Y, after its own rotation.
pub(crate) fn turn_root(root: &FreeRoot, heading: f64, inputs: &mut Inputs) {
    if let Some(first) = root.rotation.filter(|_| heading != 0.0) {
        let turn = GroundPose { heading, ..GroundPose::default() }.rotation();
        let turned = turn * rotation_from_vector(&rotation_vector(first, inputs));
        set_rotation_vector(first, &turned.scaled_axis(), inputs);
    }
}

/// Of the three coordinates from `first`. They rest at 0.
pub(super) fn rotation_vector(first: CoordinateId, inputs: &Inputs) -> Vec3 {
    Vec3::from_fn(|axis, _| inputs.overrides[first.0 + axis].over(0.0))
}

pub(super) fn set_rotation_vector(first: CoordinateId, vector: &Vec3, inputs: &mut Inputs) {
    for (set, &component) in inputs.overrides[first.0..first.0 + 3].iter_mut().zip(vector) {
        *set = Override::to(component);
    }
}
