//! Animation channels, with the keys that add nothing left out.

use serde_json::{Value, json};

use super::document::{Document, Use};

/// A longer run is rare, and checking it costs its square.
const LONGEST_RUN: usize = 48;
/// Of a quaternion's components. Over less, a straight blend is a reader's slerp to within 1e-6 rad.
const LONGEST_TURN: f32 = 0.015;

/// One property of one node, at every frame of a clip.
pub(super) struct Channel {
    pub node: usize,
    pub path: &'static str,
    /// Its value in the node itself, which holds wherever a clip has no channel for it.
    pub rest: Vec<f32>,
    /// How far each number may stray.
    pub tolerance: f32,
    pub values: Vec<f32>,
}

impl Channel {
    pub fn push(&mut self, value: &[f32]) {
        let previous = self.values.rchunks(value.len()).next().unwrap_or(&self.rest);
        // q and −q are one rotation, and a blend between them would go the long way round.
        let is_flipped = self.path == "rotation" && previous.iter().zip(value).map(|(a, b)| a * b).sum::<f32>() < 0.0;
        self.values.extend(value.iter().map(|&part| if is_flipped { -part } else { part }));
    }

    fn frame(&self, index: usize) -> &[f32] {
        &self.values[index * self.rest.len()..][..self.rest.len()]
    }

    fn is_at_rest(&self) -> bool {
        self.values.iter().zip(self.rest.iter().cycle()).all(|(value, rest)| (value - rest).abs() <= self.tolerance)
    }

    /// Whether the frames between these two lie on the line between them.
    fn spans(&self, from: usize, to: usize, times: &[f32]) -> bool {
        let ends = || self.frame(from).iter().zip(self.frame(to));
        let fits = |between: usize| {
            let part = (times[between] - times[from]) / (times[to] - times[from]);
            ends().zip(self.frame(between)).all(|((a, b), value)| (a + (b - a) * part - value).abs() <= self.tolerance)
        };
        to - from <= LONGEST_RUN
            && (self.path != "rotation" || ends().all(|(a, b)| (a - b).abs() < LONGEST_TURN))
            && (from + 1..to).all(fits)
    }

    fn kept_frames(&self, times: &[f32]) -> Vec<usize> {
        let (mut kept, mut is_level) = (vec![0], true);
        for frame in 1..times.len() {
            let from = kept[kept.len() - 1];
            let holds = |frame: usize| self.frame(frame) == self.frame(from);
            is_level &= holds(frame);
            if frame + 1 == times.len() || !((is_level && holds(frame + 1)) || self.spans(from, frame + 1, times)) {
                kept.push(frame);
                is_level = true;
            }
        }
        kept
    }
}

/// Adds a clip, and empties the channels for the next one.
pub(super) fn add_clip<'a>(
    document: &mut Document,
    name: &str,
    times: &[f32],
    channels: impl Iterator<Item = &'a mut Channel>,
) {
    let (mut samplers, mut targets): (Vec<Value>, Vec<Value>) = Default::default();
    for (index, channel) in channels.enumerate() {
        // The first is always there, since a clip must have a channel to have a length.
        if index == 0 || !channel.is_at_rest() {
            let kept = channel.kept_frames(times);
            let input = document.key_times(&kept.iter().map(|&frame| times[frame]).collect::<Vec<_>>());
            let values: Vec<f32> = kept.iter().flat_map(|&frame| channel.frame(frame)).copied().collect();
            let output = document.floats(
                &values,
                if channel.path == "weights" { 1 } else { channel.rest.len() },
                Use::Keys,
                false,
            );
            targets
                .push(json!({ "sampler": samplers.len(), "target": { "node": channel.node, "path": channel.path } }));
            samplers.push(json!({ "input": input, "output": output }));
        }
        channel.values.clear();
    }
    document.add("animations", json!({ "name": name, "samplers": samplers, "channels": targets }));
}
