//! Bones, and how coordinates move them.
//!
//! Axes and pivots are in the world frame of the rest pose, so a bone's frame is its parent's frame
//! times each of its motions in turn, and every frame is the identity at rest.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::Quaternion;

use super::{BoneId, CoordinateId, Driver, JointId, Label};
use crate::geometry::{Frame, Placement, Point, Rotation, Surface, Vec3, rotation_from_vector, rotation_vector_axes};
use crate::spec::Color;
use crate::spec::joint::JointKind;
use crate::spec::skeleton::BoneShape;

#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub label: Label,
    pub parent: Option<BoneId>,
    /// The index after its last descendant.
    pub subtree_end: usize,
    pub start: Point,
    pub end: Point,
    /// At its start, with +Y along it and +Z towards its `facing`.
    pub rest_joint: Frame,
    pub joint: Option<JointId>,
    /// Applied in order. None fixes the bone to its parent.
    pub motions: Vec<Motion>,
    /// Its part of the model's twists: one for each coordinate that moves it.
    pub twists: Range<usize>,
    /// Of the capsule that things bump into, if the file gives it.
    pub collision_radius: Option<f64>,
    pub look: BoneLook,
}

#[derive(Clone, Debug)]
pub(crate) struct BoneLook {
    pub shape: BoneShape,
    /// Drawn in place of its shape, each with its place in the rest pose.
    pub meshes: Vec<(Arc<Surface>, Placement)>,
    /// The meshes' outermost points in a few directions.
    pub outline: Vec<Point>,
    /// Width and depth, if the file gives them.
    pub size: Option<[f64; 2]>,
    /// Where its front points at rest, if the file says.
    pub facing: Option<Vec3>,
    pub color: Option<Color>,
}

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub name: String,
    pub kind: JointKind,
    pub bone: BoneId,
    pub coordinates: Range<usize>,
    /// Whether the pointer can spin it in the viewer.
    pub is_draggable: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Motion {
    pub kind: MotionKind,
    /// What a turn or a ball turns about.
    pub pivot: Point,
    /// The twist that it adds to, or the first of a ball's three.
    pub twist: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum MotionKind {
    Turn {
        axis: Vec3,
        driver: Driver,
    },
    Slide {
        axis: Vec3,
        driver: Driver,
    },
    /// By the rotation vector in three coordinates from this one.
    Ball(CoordinateId),
}

/// How a unit rate of one coordinate moves a bone: the point `p` goes at `linear + angular × p`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Twist {
    pub angular: Vec3,
    pub linear: Vec3,
}

impl Twist {
    #[inline]
    fn add_turn(&mut self, angular: Vec3, pivot: &Point) {
        self.angular += angular;
        self.linear += pivot.coords.cross(&angular);
    }

    pub fn velocity(&self, point: &Vec3) -> Vec3 {
        self.linear + self.angular.cross(point)
    }
}

/// Returns where the pivot is now.
#[inline(always)]
fn turn_about(frame: &mut Frame, pivot: &Point, turn: Rotation) -> Point {
    let centre = *frame * pivot;
    frame.rotation *= turn;
    frame.translation.vector = centre - frame.rotation * pivot;
    centre
}

impl Bone {
    /// Its frame, given its parent's. It also fills its part of the model's `twists`, if they are wanted.
    #[inline(always)]
    pub fn place(&self, mut frame: Frame, coordinates: &[f64], mut twists: Option<&mut [Twist]>) -> Frame {
        if let Some(twists) = &mut twists {
            twists[self.twists.clone()].fill(Twist::default());
        }
        for Motion { kind, pivot, twist } in &self.motions {
            let twists = twists.as_deref_mut().map(|twists| &mut twists[*twist..]);
            match kind {
                MotionKind::Slide { axis, driver } => {
                    let ((offset, slope), direction) = (driver.offset_and_slope(coordinates), frame.rotation * axis);
                    frame.translation.vector += direction * offset;
                    twists.into_iter().for_each(|twists| twists[0].linear += direction * slope);
                }
                MotionKind::Turn { axis, driver } => {
                    let (angle, slope) = driver.offset_and_slope(coordinates);
                    let (sine, cosine) = (0.5 * angle).sin_cos();
                    let centre = turn_about(
                        &mut frame,
                        pivot,
                        Rotation::new_unchecked(Quaternion::from_parts(cosine, axis * sine)),
                    );
                    twists.into_iter().for_each(|twists| twists[0].add_turn(frame.rotation * (axis * slope), &centre));
                }
                MotionKind::Ball(first) => {
                    let (vector, before) =
                        (Vec3::from_column_slice(&coordinates[first.0..first.0 + 3]), frame.rotation);
                    let centre = turn_about(&mut frame, pivot, rotation_from_vector(&vector));
                    if let Some(twists) = twists {
                        for (twist, axis) in twists.iter_mut().zip(rotation_vector_axes(&vector).column_iter()) {
                            twist.add_turn(before * axis.into_owned(), &centre);
                        }
                    }
                }
            }
        }
        frame
    }

    pub fn parent_frame(&self, frames: &[Frame]) -> Frame {
        self.parent.map_or_else(Frame::identity, |parent| frames[parent.0])
    }

    /// Where its joint is at rest.
    pub fn pivot(&self) -> Point {
        self.motions.last().map_or(self.start, |motion| motion.pivot)
    }

    /// Whether its start stays in one place on its parent.
    pub fn only_turns(&self) -> bool {
        self.motions.iter().all(|motion| motion.pivot == self.start && !matches!(motion.kind, MotionKind::Slide { .. }))
    }
}
