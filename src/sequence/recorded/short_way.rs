//! Makes a root take the short way between two rows of a recording, so that 179° to −179° is a turn of 2°.
//!
//! The rows keep their values. Between them comes a pair of keys at one time: two values of the same rotation, a whole
//! turn apart. The curve jumps there, and the pose does not.

use std::f64::consts::PI;

use super::RecordedMotion;
use crate::geometry::{Vec3, angle_near, rotation_between, vector_near};
use crate::kinematics::{CoordinateId, FreeRoot};

type Keys = Vec<[f64; 2]>;

/// `all_keys` has those of each of the motion's tracks.
pub(super) fn add_keys(root: &FreeRoot, motion: &RecordedMotion, all_keys: &mut [Keys]) {
    if let Some(first) = root.rotation {
        let tracks = [0, 1, 2].map(|axis| motion.track_of(CoordinateId(first.0 + axis)));
        add_for_rotation_vector(tracks, motion, all_keys);
    }
    for turn in root.turns.iter().filter(|turn| turn.goes_round) {
        if let Some(track) = motion.track_of(turn.coordinate) {
            all_keys[track] = with_jumps(&all_keys[track]);
        }
    }
}

/// `tracks` are those of its x, y and z, where they were recorded.
fn add_for_rotation_vector(tracks: [Option<usize>; 3], motion: &RecordedMotion, all_keys: &mut [Keys]) {
    let vector = |row: usize| Vec3::from(tracks.map(|track| track.map_or(0.0, |track| motion.tracks[track].1[row])));
    let mut keys = vec![(motion.times[0], vector(0))];
    for row in 1..motion.times.len() {
        let (from, to) = (vector(row - 1), vector(row));
        if (to - from).norm() > PI {
            let (time, halfway) =
                (0.5 * (motion.times[row - 1] + motion.times[row]), rotation_between(&from, &to, 0.5));
            keys.extend([from, to].map(|near| (time, vector_near(&halfway, &near))));
        }
        keys.push((motion.times[row], to));
    }
    for (axis, track) in tracks.into_iter().enumerate() {
        if let Some(track) = track {
            all_keys[track] = keys.iter().map(|(time, vector)| [*time, vector[axis]]).collect();
        }
    }
}

/// For one angle. It jumps at ±180° if it passes that, since its range may end there.
fn with_jumps(keys: &[[f64; 2]]) -> Keys {
    let mut all = vec![keys[0]];
    for pair in keys.windows(2) {
        let ([start, from], [end, to]) = (pair[0], pair[1]);
        let turn = angle_near(to, from) - from;
        if (to - from).abs() > PI {
            let to_half_turn = (PI.copysign(turn) - from) / turn;
            let fraction = if (0.0..1.0).contains(&to_half_turn) { to_half_turn } else { 0.5 };
            let time = start + (end - start) * fraction;
            all.extend([[time, from + turn * fraction], [time, to - turn * (1.0 - fraction)]]);
        }
        all.push(pair[1]);
    }
    all
}
