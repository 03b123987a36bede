//! The coordinates that give a bone a wanted frame, in closed form.

use crate::geometry::{Frame, Rotation, Vec3, rotation_from_vector, twist_about, vector_near};
use crate::kinematics::{AxisKind, Bone, CoordinateId, Driver, Skeleton};

/// Each of the joint's own slides and turns takes what it can of the way that is left, and a ball takes all. So this is
/// exact for a joint that ends in a ball, and has slides if its bone's start moves. Returns the frame that results.
pub(super) fn set_joint(skeleton: &Skeleton, bone: &Bone, parent: Frame, wanted: &Frame, values: &mut [f64]) -> Frame {
    let is_own = |id: CoordinateId| Some(skeleton.coordinates[id.0].joint) == bone.joint;
    let is_direct = |driver: &Driver| driver.functions.is_empty() && is_own(driver.coordinate);
    let ends_in_a_ball = bone.axes.last().is_some_and(|last| matches!(last.kind, AxisKind::Ball(_)));
    let mut frame = parent;
    for own in &bone.axes {
        let turn_left = frame.rotation.inverse() * wanted.rotation;
        frame *= match &own.kind {
            AxisKind::Slide { axis, driver } => {
                if is_direct(driver) {
                    let distance = (frame.rotation * axis).dot(&(wanted * bone.start - frame * bone.start));
                    values[driver.coordinate.0] =
                        skeleton.coordinates[driver.coordinate.0].clamp_override(driver.rest + distance);
                }
                Frame::from(axis * driver.offset_and_derivative(values).0)
            }
            AxisKind::Turn { axis, driver } => {
                if is_direct(driver) {
                    let (coordinate, angle) =
                        (&skeleton.coordinates[driver.coordinate.0], driver.rest + twist_about(&turn_left, axis));
                    values[driver.coordinate.0] =
                        if ends_in_a_ball { coordinate.clamp(angle) } else { coordinate.clamp_override(angle) };
                }
                Frame::rotation_wrt_point(Rotation::new(axis * driver.offset_and_derivative(values).0), own.pivot)
            }
            &AxisKind::Ball(id @ CoordinateId(first)) => {
                if is_own(id) {
                    // A sequence takes a root the short way by itself. Any other ball must run on past half a turn.
                    let runs_on = !skeleton.is_of_free_root(id) && !skeleton.coordinates[first].is_clamped;
                    let near = if runs_on { Vec3::from_column_slice(&values[first..first + 3]) } else { Vec3::zeros() };
                    for (index, &component) in (first..).zip(&vector_near(&turn_left, &near)) {
                        values[index] = skeleton.coordinates[index].clamp_override(component);
                    }
                }
                Frame::rotation_wrt_point(
                    rotation_from_vector(&Vec3::from_column_slice(&values[first..first + 3])),
                    own.pivot,
                )
            }
        };
    }
    frame
}

/// As [`set_joint`] for a rotation alone. The bone's start stays where its parent has it.
pub(super) fn turn_joint(
    skeleton: &Skeleton,
    bone: &Bone,
    parent: Frame,
    wanted: Rotation,
    values: &mut [f64],
) -> Frame {
    set_joint(skeleton, bone, parent, &frame_at(bone, (parent * bone.start).coords, wanted), values)
}

/// The frame that puts the bone's start at a position.
pub(super) fn frame_at(bone: &Bone, start: Vec3, rotation: Rotation) -> Frame {
    Frame::from_parts((start - rotation * bone.start.coords).into(), rotation)
}
