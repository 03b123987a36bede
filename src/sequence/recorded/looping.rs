//! Closes a retargeted loop, whose figure may end up turned.

use crate::geometry::{Curve, Rotation, Vec3, rotation_from_vector, twist_about};
use crate::kinematics::{CoordinateId, Skeleton};
use crate::sequence::animation::Animation;

use super::RecordedMotion;

/// Radians or metres. A wider gap at the seam belongs to the motion.
const WIDEST_GAP: f64 = 0.05;

/// Returns the motion less the steady turn of its root, which becomes a heading of the `animation`. What is left of a
/// gap between its ends is spread over the cycle.
pub(super) fn closed(motion: &RecordedMotion, animation: &mut Animation, skeleton: &Skeleton) -> RecordedMotion {
    let mut closed = motion.clone();
    let (last, duration) = (motion.times.len() - 1, motion.duration());
    for root in &mut animation.roots {
        let Some(CoordinateId(first)) = root.root.rotation else { continue };
        let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(|axis| motion.track_of(CoordinateId(first + axis))) else {
            continue;
        };
        let rotation =
            |row: usize| rotation_from_vector(&Vec3::from([x, y, z].map(|track| motion.tracks[track].1[row])));
        let turn = twist_about(&(rotation(last) * rotation(0).inverse()), &Vec3::y());
        if turn.abs() < 0.1 * WIDEST_GAP {
            continue;
        }
        root.heading = Some(Curve::linear(vec![[0.0, 0.0], [duration, turn]]));
        for (row, &time) in motion.times.iter().enumerate() {
            let own = (Rotation::new(Vec3::y() * -turn * time / duration) * rotation(row)).scaled_axis();
            [x, y, z].into_iter().zip(&own).for_each(|(track, &component)| closed.tracks[track].1[row] = component);
        }
    }
    for (id, values) in &mut closed.tracks {
        let gap = values[last] - values[0];
        // Travel adds up from cycle to cycle, and so would the least gap in height.
        let is_travel = skeleton.is_root_translation(*id) && gap.abs() > 0.1 * WIDEST_GAP;
        if gap.abs() < WIDEST_GAP && !is_travel {
            values.iter_mut().zip(&motion.times).for_each(|(value, time)| *value -= gap * time / duration);
        }
    }
    closed
}
