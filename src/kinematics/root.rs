//! Roots that both turn and slide, and so place a whole figure.

use std::f64::consts::TAU;

use super::{AxisKind, BoneId, CoordinateId, JointId, JointKind, Skeleton};
use crate::geometry::{Point, Vec3, angle_near, rotation_from_vector, vector_near};

#[derive(Clone, Debug)]
pub(crate) struct FreeRoot {
    pub joint: JointId,
    /// What it turns about, at rest.
    pub pivot: Point,
    /// Those that come before any turn, and so keep their directions in the world.
    pub slides: Vec<RootAxis>,
    /// The first coordinate of a `free` joint's rotation vector.
    pub rotation: Option<CoordinateId>,
    /// A custom joint's turns, as an imported OpenSim model has.
    pub turns: Vec<RootAxis>,
}

/// A slide or a turn that one coordinate drives directly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RootAxis {
    pub coordinate: CoordinateId,
    pub direction: Vec3,
    pub rest: f64,
    /// Whether the coordinate's range is a whole turn or more.
    pub goes_round: bool,
}

impl FreeRoot {
    /// In the order of their bones.
    pub fn all(skeleton: &Skeleton) -> Vec<FreeRoot> {
        let is_free = |&index: &usize| {
            let first = skeleton.joints[index].coordinates.clone().next();
            first.is_some_and(|first| skeleton.is_of_free_root(CoordinateId(first)))
        };
        (0..skeleton.joints.len()).filter(is_free).map(|index| FreeRoot::new(skeleton, JointId(index))).collect()
    }

    fn new(skeleton: &Skeleton, id: JointId) -> FreeRoot {
        let joint = &skeleton.joints[id.0];
        let BoneId(bone) = joint.bone;
        let mut root = FreeRoot {
            joint: id,
            pivot: skeleton.bones[bone].pivot(),
            slides: Vec::new(),
            rotation: (joint.kind == JointKind::Free).then_some(CoordinateId(joint.coordinates.start)),
            turns: Vec::new(),
        };
        let mut has_turned = false;
        for own in &skeleton.bones[bone].axes {
            let is_slide = matches!(own.kind, AxisKind::Slide { .. });
            has_turned |= !is_slide;
            let (AxisKind::Slide { axis, driver } | AxisKind::Turn { axis, driver }) = &own.kind else { continue };
            if !driver.functions.is_empty() || (is_slide && has_turned) {
                continue;
            }
            let coordinate = &skeleton.coordinates[driver.coordinate.0];
            let goes_round = coordinate.max - coordinate.min >= TAU - 1e-4;
            let axis = RootAxis { coordinate: driver.coordinate, direction: *axis, rest: coordinate.rest, goes_round };
            if is_slide { root.slides.push(axis) } else { root.turns.push(axis) }
        }
        root
    }

    /// Adds whole turns to its rotation in `coordinates`, so that this lies nearest to the one in `previous`. A
    /// straight line between the two then takes the short way.
    pub fn unwrap(&self, previous: &[f64], coordinates: &mut [f64]) {
        if let Some(CoordinateId(first)) = self.rotation {
            let [before, now] =
                [previous, coordinates].map(|values| Vec3::from_column_slice(&values[first..first + 3]));
            if (now - before).norm() > 0.5 * TAU {
                let nearest = vector_near(&rotation_from_vector(&now), &before);
                coordinates[first..first + 3].copy_from_slice(nearest.as_slice());
            }
        }
        for turn in self.turns.iter().filter(|turn| turn.goes_round) {
            coordinates[turn.coordinate.0] = angle_near(coordinates[turn.coordinate.0], previous[turn.coordinate.0]);
        }
    }
}
