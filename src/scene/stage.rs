//! The space that a rig moves in: what a camera must frame, and where the ground lies.

use super::bones::Dimensions;
use crate::geometry::{NO_LENGTH, Vec3};
use crate::model::Model;
use crate::pose::{Pose, State};
use crate::sequence::Sequence;

const SAMPLES: u32 = 32;

#[derive(Clone, Debug)]
pub(crate) struct Stage {
    /// Balls that hold the rig in every pose seen, with the root's drift taken out.
    pub balls: Vec<(Vec3, f64)>,
    pub low: Vec3,
    pub high: Vec3,
    pub ground: f64,
}

impl Stage {
    /// Holds the rig all through a sequence, or at time 0 with none. `posing` fills a state for a time.
    pub fn new(model: &Model, sequence: Option<&Sequence>, posing: &dyn Fn(f64, &mut State)) -> Stage {
        let (mut balls, mut state) = (Vec::new(), model.state());
        for sample in 0..=sequence.map_or(0, |_| SAMPLES) {
            let time = sequence.map_or(0.0, Sequence::duration) * f64::from(sample) / f64::from(SAMPLES);
            let drift = sequence.map_or_else(Vec3::zeros, |sequence| sequence.drift(model, time));
            posing(time, &mut state);
            balls.extend(enclosing_balls(model.pose(&mut state)).map(|(center, radius)| (center - drift, radius)));
        }
        Stage::around(balls)
    }

    /// Holds the rig all through each of `sequences`, and as each key alone leaves it.
    pub fn for_viewer(model: &Model, sequences: &[Sequence]) -> Stage {
        let played = sequences
            .iter()
            .map(|sequence| Stage::new(model, Some(sequence), &|time, state| sequence.apply(time, state)));
        let keyed = model.controls.iter().filter(|control| control.key.is_some());
        let held = keyed.map(|control| Stage::new(model, None, &|_, state| state.raise(&control.members, 1.0)));
        let rest = Stage::new(model, None, &|_, _| {});
        let stands = rest.ground == 0.0 && rest.low.y < 0.05 * rest.high.y;
        let stage = Stage::around(played.chain(held).chain([rest]).flat_map(|stage| stage.balls).collect());
        // A toe that a key points through the floor is no reason to lower the floor.
        Stage { ground: if stands { 0.0 } else { stage.ground }, ..stage }
    }

    fn around(balls: Vec<(Vec3, f64)>) -> Stage {
        let bound = |sign: f64| {
            let farthest = |axis: usize| {
                balls.iter().map(|(center, radius)| sign * center[axis] + radius).fold(f64::MIN, f64::max)
            };
            Vec3::from_fn(|axis, _| sign * farthest(axis))
        };
        let (low, high) = (bound(-1.0), bound(1.0));
        // A rig that stands on or near y = 0 keeps that ground. Any other gets one just below it.
        let lowest_point = balls.iter().map(|(center, _)| center.y).fold(f64::MAX, f64::min);
        let size = (high - low).max();
        let ground = if (-0.02 * size..0.3 * size).contains(&lowest_point) { 0.0 } else { low.y - 0.03 * size };
        Stage { balls, low, high, ground }
    }

    pub fn center(&self) -> Vec3 {
        0.5 * (self.low + self.high)
    }

    pub fn radius(&self) -> f64 {
        (0.5 * (self.high - self.low).norm()).max(1e3 * NO_LENGTH)
    }
}

fn enclosing_balls(pose: Pose<'_>) -> impl Iterator<Item = (Vec3, f64)> {
    let bones = pose.model.bones.iter().zip(&pose.state.frames).flat_map(|(bone, frame)| {
        let size = Dimensions::of(bone);
        let girth = 0.5 * size.width.max(size.depth);
        let (start, end) = ((frame * bone.start).coords, (frame * bone.end).coords);
        [(start, 0.5 * girth), (0.5 * (start + end), girth), (end, 0.25 * girth)]
    });
    let bellies =
        pose.model.muscles().map(move |(id, _)| pose.belly_shape(id)).map(|belly| (belly.center.coords, belly.radius));
    bones.chain(bellies).chain(pose.state.points.iter().map(|point| (point.coords, 0.0)))
}
