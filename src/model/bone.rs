//! Bones, and how coordinates move them.
//!
//! Axes and pivots are in the world frame of the rest pose, so a bone's frame is its parent's frame
//! times each of its motions in turn, and every frame is the identity at rest.

use std::ops::Range;

use nalgebra::Translation3;

use super::{BoneId, CoordinateId, JointId, Label};
use crate::geometry::{Curve, Frame, Point, Rotation, Vec3, rotation_from_vector, rotation_vector_axes};
use crate::spec::Color;
use crate::spec::skeleton::{BoneShape, JointKind};

#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub label: Label,
    pub parent: Option<BoneId>,
    /// The index after its last descendant.
    pub subtree_end: usize,
    pub start: Point,
    pub end: Point,
    pub joint: Option<JointId>,
    /// Applied in order. None fixes the bone to its parent.
    pub motions: Vec<Motion>,
    /// Its part of the model's twists: one for a turn or a slide, and three for a ball.
    pub twists: Range<usize>,
    /// Of the capsule that things bump into, if the file gives it.
    pub collision_radius: Option<f64>,
    pub look: BoneLook,
}

#[derive(Clone, Debug)]
pub(crate) struct BoneLook {
    pub shape: BoneShape,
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
pub(crate) struct Coordinate {
    pub name: String,
    pub joint: JointId,
    pub unit: Unit,
    pub min: f64,
    pub max: f64,
    pub rest: f64,
    /// Set where its value only echoes another coordinate's.
    pub follows: Option<Driver>,
    /// The first of the three coordinates of the rotation vector that it is part of.
    pub ball: Option<CoordinateId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Angle,
    Length,
}

#[derive(Clone, Debug)]
pub(crate) enum Motion {
    /// About the bone's start.
    Turn {
        axis: Vec3,
        driver: Driver,
    },
    Slide {
        axis: Vec3,
        driver: Driver,
    },
    /// About the bone's start, by the rotation vector in three coordinates from this one.
    Ball(CoordinateId),
}

/// A coordinate, directly or through a curve.
#[derive(Clone, Debug)]
pub(crate) struct Driver {
    pub coordinate: CoordinateId,
    pub curve: Option<Curve>,
    /// Its output in the rest pose.
    pub rest: f64,
}

/// How a unit rate of one coordinate moves a bone: the point `p` goes at `linear + angular × p`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Twist {
    pub angular: Vec3,
    pub linear: Vec3,
}

impl Unit {
    /// From radians or metres to what files and people use.
    pub fn to_file(self, value: f64) -> f64 {
        if self == Unit::Angle { value.to_degrees() } else { value }
    }

    pub fn to_model(self, value: f64) -> f64 {
        if self == Unit::Angle { value.to_radians() } else { value }
    }

    /// `value` is in radians or metres.
    pub fn show(self, value: f64) -> String {
        let (decimals, symbol) = if self == Unit::Angle { (1, "°") } else { (3, " m") };
        let scale = 10f64.powi(decimals as i32);
        // Adding zero turns −0 into 0.
        format!("{:.decimals$}{symbol}", (self.to_file(value) * scale).round() / scale + 0.0)
    }
}

impl Coordinate {
    pub fn clamp(&self, value: f64) -> f64 {
        value.clamp(self.min, self.max)
    }

    pub fn show_range(&self) -> String {
        if self.min.is_finite() {
            format!("{} to {}", self.unit.show(self.min), self.unit.show(self.max))
        } else {
            "unlimited".to_owned()
        }
    }
}

impl Driver {
    /// The change from rest, and its rate of change with the coordinate.
    pub fn offset_and_slope(&self, coordinates: &[f64]) -> (f64, f64) {
        let input = coordinates[self.coordinate.0];
        let (output, slope) = self.curve.as_ref().map_or((input, 1.0), |curve| curve.value_and_slope(input));
        (output - self.rest, slope)
    }
}

impl Motion {
    fn frame(&self, pivot: &Point, coordinates: &[f64]) -> Frame {
        let turn = |rotation: Rotation| Frame::rotation_wrt_point(rotation, *pivot);
        match self {
            Motion::Turn { axis, driver } => {
                turn(rotation_from_vector(&(axis * driver.offset_and_slope(coordinates).0)))
            }
            Motion::Slide { axis, driver } => Translation3::from(axis * driver.offset_and_slope(coordinates).0).into(),
            Motion::Ball(first) => turn(rotation_from_vector(&rotation_vector(*first, coordinates))),
        }
    }
}

fn rotation_vector(first: CoordinateId, coordinates: &[f64]) -> Vec3 {
    Vec3::from_column_slice(&coordinates[first.0..first.0 + 3])
}

impl Bone {
    /// `frames` must hold its parent's.
    pub fn frame(&self, frames: &[Frame], coordinates: &[f64]) -> Frame {
        let parent = self.parent_frame(frames);
        self.motions.iter().fold(parent, |frame, motion| frame * motion.frame(&self.start, coordinates))
    }

    pub fn parent_frame(&self, frames: &[Frame]) -> Frame {
        self.parent.map_or_else(Frame::identity, |parent| frames[parent.0])
    }

    /// Fills its part of the model's `twists`.
    pub fn write_twists(&self, frames: &[Frame], coordinates: &[f64], twists: &mut [Twist]) {
        let mut frame = self.parent_frame(frames);
        let mut next = self.twists.start;
        for motion in &self.motions {
            let pivot = frame * self.start;
            let turn = |axis: Vec3| {
                let angular = frame * axis;
                Twist { angular, linear: pivot.coords.cross(&angular) }
            };
            let mut push = |twist| {
                twists[next] = twist;
                next += 1;
            };
            match motion {
                Motion::Turn { axis, driver } => push(turn(axis * driver.offset_and_slope(coordinates).1)),
                Motion::Slide { axis, driver } => {
                    push(Twist {
                        angular: Vec3::zeros(),
                        linear: frame * (axis * driver.offset_and_slope(coordinates).1),
                    });
                }
                Motion::Ball(first) => {
                    let axes = rotation_vector_axes(&rotation_vector(*first, coordinates));
                    axes.column_iter().for_each(|axis| push(turn(axis.into_owned())));
                }
            }
            if next < self.twists.end {
                frame *= motion.frame(&self.start, coordinates);
            }
        }
    }
}
