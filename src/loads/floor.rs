//! Where the ground is, how fast it goes if it is a treadmill, and how firmly a sole stands on it.

use crate::geometry::{Point, Vec3, quantile};
use crate::kinematics::{FreeRoot, KinematicState};
use crate::mechanics::{Ground, Mechanics, Sole};

/// A corner of a sole loses its hold over this height in metres, and over this speed of sliding in m/s.
const FADE_HEIGHT: f64 = 0.03;
const FADE_SPEED: f64 = 1.0;
/// In place of that height. Markers put a foot a centimetre or two out.
const RECORDED_FADE_HEIGHT: f64 = 0.05;
/// Metres: the heights of figure for which those hold as they are. They scale for a mouse or a giant.
const HUMAN_HEIGHTS: [f64; 2] = [0.8, 2.5];
/// In a recording, the lowest corner is under the ground for this part of the time, since soles yield and markers err.
const SUNKEN_SHARE: f64 = 0.25;

/// A level plane.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Floor {
    pub height: f64,
    /// Of its surface, in m/s.
    pub velocity: Vec3,
    is_recorded: bool,
}

impl Floor {
    /// From the height and the velocity of the lowest corner at many times. Only a recording's height is in doubt.
    pub fn estimate(lowest_corners: &[(f64, Vec3)], is_recorded: bool) -> Floor {
        let stance_height = quantile(lowest_corners.iter().map(|(height, _)| *height), SUNKEN_SHARE);
        let standing = lowest_corners.iter().filter(|(height, _)| *height < stance_height + 0.5 * FADE_HEIGHT);
        let median = |axis: usize| quantile(standing.clone().map(|(_, velocity)| velocity[axis]), 0.5);
        Floor {
            height: if is_recorded { stance_height } else { 0.0 },
            velocity: Vec3::new(median(0), 0.0, median(2)),
            is_recorded,
        }
    }

    /// This one, unless the file states the ground, or nothing has set the root's height. The figure then stands on its
    /// lowest corner, wherever bent knees have put that.
    pub fn under(self, mechanics: &Mechanics, root: Option<&FreeRoot>, pose: &KinematicState) -> Option<Floor> {
        let root = root.filter(|_| !mechanics.soles.is_empty())?;
        let mut upward_slides = root.slides.iter().filter(|slide| slide.direction.y.abs() > 0.5);
        let is_at_rest = upward_slides.all(|slide| (pose.coordinates[slide.coordinate.0] - slide.rest).abs() < 1e-9);
        let height = match mechanics.ground {
            Ground::Absent => return None,
            Ground::At(height) => height,
            Ground::Unstated if is_at_rest => corners(&mechanics.soles, pose).map(|at| at.y).fold(f64::MAX, f64::min),
            Ground::Unstated => self.height,
        };
        Some(Floor { height, ..self })
    }

    /// From 1 for a corner that stands, to 0 for one that is lifted or slides.
    pub fn grip(&self, sole: &Sole, corner: &Point, velocity: &Vec3) -> f64 {
        let size = sole.figure_height / sole.figure_height.clamp(HUMAN_HEIGHTS[0], HUMAN_HEIGHTS[1]);
        let size = if size > 0.0 { size } else { 1.0 };
        let by_height =
            1.0 - (corner.y - self.height) / (if self.is_recorded { RECORDED_FADE_HEIGHT } else { FADE_HEIGHT } * size);
        let by_speed = 1.0 - (velocity - self.velocity).xz().norm() / (FADE_SPEED * size.sqrt());
        by_height.clamp(0.0, 1.0) * by_speed.clamp(0.0, 1.0)
    }
}

/// Those of every sole, in the world.
pub(super) fn corners(soles: &[Sole], pose: &KinematicState) -> impl Iterator<Item = Point> {
    soles.iter().flat_map(|sole| sole.corners.map(|corner| pose.frames[sole.bone.0] * corner))
}
