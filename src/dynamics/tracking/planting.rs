//! Where the soles must be for a motion to be walked: flat on the ground and still in each stance, and clear of it between.
//!
//! Lengths and speeds here are a human's, and scale with the figure.

use super::feet::Feet;
use super::plan::Phase;
use super::support::{level, mean};
use crate::dynamics::Rig;
use crate::geometry::{Vec3, quantile, smoothstep};
use crate::kinematics::{KinematicState, Muscles};

/// A foot that is lower than this in metres, and slower in m/s, stands.
const STANDING_HEIGHT: f64 = 0.025;
const STANDING_SPEED: f64 = 0.6;
/// Seconds. A shorter stance or swing is noise.
const SHORTEST_PHASE: f64 = 0.08;
/// Metres. A corner that is no higher than this above its foot's lowest is laid on the ground.
const FLAT: f64 = 0.008;
/// Metres by which a foot clears the ground in mid-swing.
const CLEARANCE: f64 = 0.025;
/// Seconds over which a stance's corrections fade in the air.
const FADE: f64 = 0.1;
/// A corner this many metres above the lowest one holds the ground 1/e as firmly.
const GRIP_HEIGHT: f64 = 0.003;
/// Metres a second, from which the floor of a motion is a treadmill.
const TREADMILL_SPEED: f64 = 0.3;

pub(super) struct Planting {
    /// For each pose, each corner.
    pub corners: Vec<Vec<Vec3>>,
    /// For each foot, each pose.
    pub is_planted: Vec<Vec<bool>>,
}

fn corner_paths(rig: &Rig, feet: &Feet, poses: &[Vec<f64>]) -> Vec<Vec<Vec3>> {
    let mut state = KinematicState::new(&rig.skeleton, &Muscles::default());
    let corners = |pose: &Vec<f64>| {
        state.coordinates.clone_from(pose);
        rig.skeleton.place_bones(&mut state, None);
        feet.placed(&state.frames).collect()
    };
    poses.iter().map(corners).collect()
}

fn lowest(corners: &[Vec3]) -> f64 {
    corners.iter().map(|corner| corner.y).fold(f64::MAX, f64::min)
}

/// How far the lowest of the corners slide from one pose to the next.
fn slide(before: &[Vec3], now: &[Vec3], scale: f64) -> Vec3 {
    let least = lowest(now);
    let grips = now.iter().map(|corner| ((least - corner.y) / (GRIP_HEIGHT * scale)).exp());
    let moves = now.iter().zip(before).zip(grips.clone()).map(|((now, before), grip)| level(now - before) * grip);
    moves.sum::<Vec3>() / grips.sum::<f64>()
}

/// Moves the root so that the figure is on the ground. A treadmill's walk is made to travel.
pub(super) fn stand_on_ground(rig: &Rig, feet: &Feet, poses: &mut [Vec<f64>], step: f64) {
    let (root, ground, paths) = (&rig.roots[0], rig.ground.unwrap_or(0.0), corner_paths(rig, feet, poses));
    let slides: Vec<Vec3> =
        (0..paths.len()).map(|now| slide(&paths[now.saturating_sub(1)], &paths[now], rig.scale)).collect();
    let is_placed = root
        .slides
        .iter()
        .any(|own| poses.iter().any(|pose| (pose[own.coordinate.0] - poses[0][own.coordinate.0]).abs() > 1e-9));
    let floor = quantile(paths.iter().map(|corners| lowest(corners)), 0.4);
    let standing = slides.iter().zip(&paths).filter(|(_, corners)| lowest(corners) <= floor + FLAT * rig.scale);
    let belt = Vec3::from_fn(|axis, _| quantile(standing.clone().map(|(slide, _)| slide[axis]), 0.5));
    let is_treadmill = belt.norm() > TREADMILL_SPEED * rig.scale.sqrt() * step;
    let mut travel = Vec3::zeros();
    for ((pose, corners), slide) in poses.iter_mut().zip(&paths).zip(&slides) {
        // Where nothing moves the root, bent knees would lift the feet off the ground.
        let (slid, height) =
            if is_placed { (belt * f64::from(is_treadmill), floor) } else { (*slide, lowest(corners)) };
        travel -= slid;
        rig.shift_root(root, &(travel + Vec3::y() * (ground - height)), pose);
    }
}

impl Planting {
    pub fn new(rig: &Rig, feet: &Feet, poses: &[Vec<f64>], step: f64) -> Planting {
        let (mut corners, ground) = (corner_paths(rig, feet, poses), rig.ground.unwrap_or(0.0));
        let mut is_planted = Vec::new();
        for own in &feet.all {
            let of_foot = |pose: usize| &corners[pose][own.clone()];
            let heights: Vec<f64> = (0..poses.len()).map(|pose| lowest(of_foot(pose)) - ground).collect();
            let slides: Vec<Vec3> =
                (0..poses.len()).map(|pose| slide(of_foot(pose.max(1) - 1), of_foot(pose.max(1)), rig.scale)).collect();
            let stands = |(height, slide): (&f64, &Vec3)| {
                *height < STANDING_HEIGHT * rig.scale && slide.norm() < STANDING_SPEED * rig.scale.sqrt() * step
            };
            let planted = without_flickers(heights.iter().zip(&slides).map(stands).collect(), step);
            let changes = changes(&planted, &heights, &slides, step, rig.scale);
            for ((corners, height), (shift, flatness)) in corners.iter_mut().zip(&heights).zip(changes) {
                for corner in &mut corners[own.clone()] {
                    let above = corner.y - ground - height;
                    let kept = smoothstep(((above / (FLAT * rig.scale) - 1.0) / 3.0).clamp(0.0, 1.0));
                    *corner += shift - Vec3::y() * above * (1.0 - kept) * flatness;
                }
            }
            is_planted.push(planted);
        }
        Planting { corners, is_planted }
    }

    /// For each pose, each foot's.
    pub fn phases(&self, step: f64) -> Vec<Vec<Phase>> {
        let mut phases = vec![Vec::new(); self.corners.len()];
        for planted in &self.is_planted {
            for span in spans(planted) {
                for pose in span.clone() {
                    let left = if span.end == planted.len() { f64::INFINITY } else { (span.end - pose) as f64 * step };
                    phases[pose].push(Phase {
                        is_planted: planted[pose],
                        left,
                        age: (pose - span.start) as f64 * step,
                    });
                }
            }
        }
        phases
    }
}

/// The stances and the swings, in turn.
fn spans(planted: &[bool]) -> Vec<std::ops::Range<usize>> {
    let mut end = 0;
    let span = |run: &[bool]| {
        end += run.len();
        end - run.len()..end
    };
    planted.chunk_by(|a, b| a == b).map(span).collect()
}

fn without_flickers(mut planted: Vec<bool>, step: f64) -> Vec<bool> {
    for kind in [false, true] {
        for span in spans(&planted) {
            let is_inner = span.start > 0 && span.end < planted.len();
            if planted[span.start] == kind && is_inner && (span.len() as f64) * step < SHORTEST_PHASE {
                planted[span].fill(!kind);
            }
        }
    }
    planted
}

/// For each pose: how far to move a foot, and from 0 to 1 how firmly to lay it flat.
fn changes(planted: &[bool], heights: &[f64], slides: &[Vec3], step: f64, scale: f64) -> Vec<(Vec3, f64)> {
    let mut changes = vec![(Vec3::zeros(), 1.0); planted.len()];
    let (stances, swings): (Vec<_>, Vec<_>) = spans(planted).into_iter().partition(|span| planted[span.start]);
    for stance in stances {
        let mut held_back = Vec3::zeros();
        for pose in stance.clone() {
            held_back -= slides[pose];
            changes[pose].0 = held_back;
        }
        let middle = mean(changes[stance.clone()].iter().map(|own| own.0)).unwrap_or_default();
        stance.for_each(|pose| changes[pose].0 -= middle + Vec3::y() * heights[pose]);
    }
    for swing in swings {
        let ends = [swing.start.checked_sub(1), Some(swing.end).filter(|&end| end < planted.len())];
        let fade = (FADE / step).min(0.5 * (swing.len() + 1) as f64);
        for pose in swing.clone() {
            let (mut shift, mut flatness) = (Vec3::zeros(), 0.0);
            for end in ends.into_iter().flatten() {
                let nearness = 1.0 - smoothstep((pose.abs_diff(end) as f64 / fade).min(1.0));
                // The foot leaves and lands at no speed, whatever it was doing.
                let undone: Vec3 = slides[pose.min(end) + 1..=pose.max(end)].iter().take(fade as usize + 1).sum();
                let still = changes[end].0 + if pose < end { undone } else { -undone };
                let carried = 1.0 - smoothstep((pose.abs_diff(end) as f64 / (2.0 * fade)).min(1.0));
                shift += level(changes[end].0) * carried + (level(still) - level(changes[end].0)) * nearness * nearness;
                shift.y += changes[end].0.y * nearness;
                flatness += nearness;
            }
            let least = CLEARANCE * scale * (1.0 - flatness).max(0.0) * (swing.len() as f64 * step / 0.3).min(1.0);
            shift.y = shift.y.max(least - heights[pose]);
            changes[pose] = (shift, flatness.min(1.0));
        }
    }
    changes
}
