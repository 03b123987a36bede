//! Bones, and how coordinates move them.
//!
//! Axes and pivots are in the world frame of the rest pose. So a bone's frame is its parent's frame times the
//! movement along each of its joint's axes in turn, and every frame is the identity at rest.

use std::ops::Range;

use nalgebra::Quaternion;

use super::{BoneId, CoordinateId, Driver, JointId};
use crate::diagnostic::Label;
use crate::geometry::{Frame, Point, Rotation, Vec3, rotation_from_vector, rotation_vector_axes};

#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub label: Label,
    pub parent: Option<BoneId>,
    /// The index after its last descendant.
    pub subtree_end: usize,
    pub start: Point,
    pub end: Point,
    /// Its own frame at rest: at its start, with +Y along it and +Z towards its front.
    pub rest_frame: Frame,
    /// The heel and the toe that it stands on if it is a foot: spots of the plane y = 0, at rest.
    pub sole: [Point; 2],
    pub joint: Option<JointId>,
    /// Applied in order. With none, the bone is fixed to its parent.
    pub axes: Vec<JointAxis>,
    /// Its part of the skeleton's twists: one for each coordinate that moves it.
    pub twists: Range<usize>,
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

/// How a joint lets its bone move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointKind {
    /// It turns about one axis.
    Hinge,
    /// It slides along one axis.
    Slide,
    /// It turns about every axis.
    Ball,
    /// It turns about every axis, and slides along them.
    Free,
    /// It has its own list of turns and slides.
    Custom,
}

/// One turn or slide of a joint: an entry of a custom joint's `motions`.
#[derive(Clone, Debug)]
pub(crate) struct JointAxis {
    pub kind: AxisKind,
    /// What a turn or a ball turns about.
    pub pivot: Point,
    /// The twist that it adds to, or the first of a ball's three.
    pub twist: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum AxisKind {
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

    /// How fast `carried` changes, where a body that moves by this twist carries it along.
    #[inline]
    pub fn cross(&self, carried: &Twist) -> Twist {
        let linear = self.angular.cross(&carried.linear) + self.linear.cross(&carried.angular);
        Twist { angular: self.angular.cross(&carried.angular), linear }
    }

    #[inline]
    pub fn add_scaled(&mut self, other: &Twist, factor: f64) {
        self.angular += other.angular * factor;
        self.linear += other.linear * factor;
    }

    #[inline]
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
    /// Its frame, given its parent's. It also fills its part of the skeleton's `twists`, if they are wanted.
    #[inline(always)]
    pub fn place(&self, frame: Frame, coordinates: &[f64], mut twists: Option<&mut [Twist]>) -> Frame {
        if let Some(twists) = &mut twists {
            twists[self.twists.clone()].fill(Twist::default());
        }
        self.place_adding_twists(frame, coordinates, twists)
    }

    /// As [`Bone::place`], where its twists are zero already.
    #[inline(always)]
    pub(super) fn place_adding_twists(
        &self,
        mut frame: Frame,
        coordinates: &[f64],
        mut twists: Option<&mut [Twist]>,
    ) -> Frame {
        for JointAxis { kind, pivot, twist } in &self.axes {
            let twists = twists.as_deref_mut().map(|twists| &mut twists[*twist..]);
            match kind {
                AxisKind::Slide { axis, driver } => {
                    let (distance, derivative) = driver.offset_and_derivative(coordinates);
                    let direction = frame.rotation * axis;
                    frame.translation.vector += direction * distance;
                    if let Some(twists) = twists {
                        twists[0].linear += direction * derivative;
                    }
                }
                AxisKind::Turn { axis, driver } => {
                    let (angle, derivative) = driver.offset_and_derivative(coordinates);
                    let (sine, cosine) = (0.5 * angle).sin_cos();
                    let turn = Rotation::new_unchecked(Quaternion::from_parts(cosine, axis * sine));
                    let centre = turn_about(&mut frame, pivot, turn);
                    if let Some(twists) = twists {
                        twists[0].add_turn(frame.rotation * (axis * derivative), &centre);
                    }
                }
                AxisKind::Ball(first) => {
                    let vector = Vec3::from_column_slice(&coordinates[first.0..first.0 + 3]);
                    let before = frame.rotation;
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

    /// Whether each of its axes has a coordinate of its own that drives it directly, as a hinge's does.
    pub fn has_plain_axes(&self) -> bool {
        let is_direct = |axis: &JointAxis| match &axis.kind {
            AxisKind::Turn { driver, .. } | AxisKind::Slide { driver, .. } => driver.functions.is_empty(),
            AxisKind::Ball(_) => false,
        };
        self.axes.len() == self.twists.len() && self.axes.iter().all(is_direct)
    }

    #[inline]
    pub fn parent_frame(&self, frames: &[Frame]) -> Frame {
        self.parent.map_or_else(Frame::identity, |parent| frames[parent.0])
    }

    pub fn length(&self) -> f64 {
        (self.end - self.start).norm()
    }

    /// Where its joint is at rest.
    pub fn pivot(&self) -> Point {
        self.axes.last().map_or(self.start, |axis| axis.pivot)
    }

    /// Whether its start stays in one place on its parent.
    pub fn only_turns(&self) -> bool {
        self.axes.iter().all(|axis| axis.pivot == self.start && !matches!(axis.kind, AxisKind::Slide { .. }))
    }
}
