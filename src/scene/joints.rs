//! A bone in its pose, and on request the marker and the axes of its joint.

use super::figure::{CONE, CYLINDER, FIRST_BONE, SPHERE};
use super::{Finish, Part, SceneOptions, Shape, bone_color};
use crate::geometry::{Placement, Vec3};
use crate::kinematics::{AxisKind, BoneId};
use crate::model::Pose;
use crate::spec::Color;

const JOINT: Color = Color([0.42, 0.66, 0.76]);
/// For x, y and z, as in most 3D tools.
const AXES: [Color; 3] = [Color([0.95, 0.35, 0.3]), Color([0.45, 0.85, 0.35]), Color([0.3, 0.55, 1.0])];

pub(super) fn add_bone(pose: Pose<'_>, id: BoneId, options: SceneOptions, shapes: &mut Vec<Shape>) {
    let (bone, looks) = (&pose.model.skeleton.bones[id.0], &pose.model.appearance.bones);
    let frames = &pose.state.kinematics.frames;
    let [start, pivot] = [bone.start, bone.pivot()].map(|point| (frames[id.0] * point).coords);
    let mut add =
        |mesh, placement, color, finish| shapes.push(Shape { mesh, placement, color, finish, part: Part::Bone(id) });
    if options.bones {
        let placement = Placement { origin: start, ..Placement::rigid(&frames[id.0]) };
        add(FIRST_BONE + id.0, placement, bone_color(pose.model, id), Finish::Matte);
    }

    // A joint is sized by the slimmer of the bones that meet there. A root's has nothing to meet.
    let Some(parent) = bone.parent.filter(|_| options.axes) else { return };
    let [own, parents] = [id, parent].map(|id| looks[id.0].size).map(|size| size.width.min(3.5 * size.depth));
    let girth = parents.max(0.25 * own).min(own);
    if !bone.axes.is_empty() {
        let radius = 0.34 * girth.min(1.1 * looks[id.0].size.depth);
        add(SPHERE, Placement::scaled(pivot, Vec3::repeat(radius)), JOINT, Finish::Glossy);
    }
    for joint_axis in &bone.axes {
        let directions: Vec<(Vec3, Color)> = match &joint_axis.kind {
            AxisKind::Turn { axis, .. } | AxisKind::Slide { axis, .. } => vec![(*axis, AXES[axis.iamax()])],
            AxisKind::Ball(_) => (0..3).map(|axis| (Vec3::ith(axis, 1.0), AXES[axis])).collect(),
        };
        for (direction, color) in directions {
            // Its ends and its radius are in girths.
            let along = bone.parent_frame(frames) * direction * girth;
            let rod = |from: f64, to: f64, radius: f64| {
                Placement::along(pivot + along * from, along * (to - from), Vec3::z(), [radius * girth; 2])
            };
            add(CYLINDER, rod(-1.5, 1.7, 0.045), color, Finish::Glossy);
            add(CONE, rod(1.7, 2.15, 0.16), color, Finish::Glossy);
        }
    }
}
