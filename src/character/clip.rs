//! A clip's keys, and glTF's three ways of going between them.

use nalgebra::{Quaternion, Vector4};

use super::Node;
use crate::geometry::Rotation;

#[derive(Clone, Debug)]
pub(crate) struct Clip {
    pub name: String,
    /// Seconds, from 0 to its last key.
    pub duration: f64,
    /// A BVH file's seconds from frame to frame.
    pub frame_time: Option<f64>,
    pub(super) channels: Vec<Channel>,
}

#[derive(Clone, Debug)]
pub(super) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Rising, and at least one. They are shared, since all the channels of a BVH file have the same.
    pub times: std::sync::Arc<[f64]>,
    /// One for each time. A cubic channel has three: the slope before, the value, and the slope after.
    pub values: Vec<Vector4<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Property {
    Translation,
    /// A quaternion's x, y, z and w.
    Rotation,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// Seconds before a step at which the value before it is taken.
const BEFORE_A_STEP: f64 = 1e-7;

impl Clip {
    pub(super) fn apply(&self, time: f64, nodes: &mut [Node]) {
        for channel in &self.channels {
            let (node, value) = (&mut nodes[channel.node], channel.value(time));
            match channel.property {
                Property::Translation => node.translation = value.xyz(),
                Property::Rotation => node.rotation = rotation(&value),
                Property::Scale => node.scale = value.xyz(),
            }
        }
    }

    /// Rising from 0: the times of all keys, and of the moments just before a value jumps.
    pub fn key_times(&self) -> Vec<f64> {
        let mut times = vec![0.0, self.duration];
        let mut last: &[f64] = &[];
        for channel in &self.channels {
            if std::mem::replace(&mut last, &channel.times).as_ptr() != channel.times.as_ptr() {
                times.extend(channel.times.iter());
            }
            if channel.interpolation == Interpolation::Step {
                let jumps = (1..channel.times.len()).filter(|&key| channel.values[key] != channel.values[key - 1]);
                times.extend(jumps.map(|key| channel.times[key] - BEFORE_A_STEP));
            }
        }
        times.retain(|&time| time >= 0.0);
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }
}

fn rotation(value: &Vector4<f64>) -> Rotation {
    Rotation::try_new(Quaternion::from(*value), 1e-12).unwrap_or_default()
}

impl Channel {
    fn value(&self, time: f64) -> Vector4<f64> {
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let at_key = |key: usize| self.values[if is_cubic { 3 * key + 1 } else { key }];
        let next = self.times.partition_point(|&key| key <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || time == self.times[key] {
            return at_key(key);
        }
        let (from, to, width) = (at_key(key), at_key(next), self.times[next] - self.times[key]);
        let t = (time - self.times[key]) / width;
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.property == Property::Rotation => {
                rotation(&from).try_slerp(&rotation(&to), t, 1e-9).map_or(from, |between| between.coords)
            }
            Interpolation::Linear => from.lerp(&to, t),
            Interpolation::Cubic => {
                let (leave, arrive, rise) =
                    (self.values[3 * key + 2] * width, self.values[3 * next] * width, to - from);
                from + (leave + (rise * 3.0 - leave * 2.0 - arrive + (leave + arrive - rise * 2.0) * t) * t) * t
            }
        }
    }
}
