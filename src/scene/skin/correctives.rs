//! Morph targets that keep a joint's volume.
//!
//! Halfway between two bones that are turned by θ against each other, linear blending shrinks the skin towards the axis
//! by cos(θ/2). That makes an elbow collapse and a forearm pinch. Each target swells the skin about one axis beforehand.

use super::graph::Graph;
use super::{Driver, MorphTarget};
use crate::character::Weights;
use crate::geometry::{Frame, Vec3};
use crate::kinematics::{AxisKind, Bone, BoneId, Skeleton};
use crate::model::Pose;

/// Radians. Beyond this bend the flesh is pressed together, and swells no more.
const FULL_BEND: f64 = 2.0;
/// A target that would shift nothing by this part of the largest one's shift is left out.
const LEAST_SHOWING: f64 = 0.02;

pub(super) struct Corrective {
    bone: usize,
    parent: usize,
    /// In the bind pose.
    axis: Vec3,
}

fn swelling(angle: f64) -> f64 {
    (0.5 * angle.min(FULL_BEND)).cos().recip() - 1.0
}

impl Corrective {
    pub fn weight(&self, frames: &[Frame], bind: &[Frame]) -> f64 {
        let [own, parent] = [self.bone, self.parent].map(|bone| frames[bone].rotation * bind[bone].rotation.inverse());
        (parent.inverse() * own)
            .axis_angle()
            .map_or(0.0, |(axis, angle)| swelling(angle) * axis.dot(&self.axis).powi(2))
    }
}

/// The axes that a bone turns about at rest, each with its widest turn.
fn turns(bone: &Bone, skeleton: &Skeleton) -> Vec<(Vec3, f64)> {
    let widest = |index: usize| {
        let own = &skeleton.coordinates[index];
        (own.max - own.rest).max(own.rest - own.min)
    };
    let of_axis = |kind: &AxisKind| match kind {
        AxisKind::Turn { axis, driver } if driver.functions.is_empty() => vec![(*axis, widest(driver.coordinate.0))],
        AxisKind::Ball(first) => {
            let axes = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| bone.rest_frame.rotation * axis);
            axes.map(|axis| (axis, Vec3::from_fn(|part, _| widest(first.0 + part)).component_mul(&axis).norm()))
                .to_vec()
        }
        _ => Vec::new(),
    };
    bone.axes.iter().flat_map(|own| of_axis(&own.kind)).collect()
}

/// For each bone, the points that it and the bones below it carry in part, with how much those shrink from 0 to 1.
fn blended_points(skeleton: &Skeleton, graph: &Graph, weights: &[Weights]) -> Vec<Vec<(u32, f64)>> {
    let mut blended: Vec<Vec<(u32, f64)>> = vec![Vec::new(); skeleton.bones.len()];
    for (point, vertices) in (0u32..).zip(&graph.vertices) {
        let Some(&vertex) = vertices.first() else { continue };
        let own = &weights[vertex as usize];
        for &(bone, _) in own.iter().filter(|(_, weight)| *weight > 0.0) {
            for BoneId(above) in skeleton.ancestry(BoneId(bone as usize)) {
                let subtree = above..skeleton.bones[above].subtree_end;
                let below = own.iter().filter(|(other, _)| subtree.contains(&(*other as usize)));
                let part: f64 = below.map(|&(_, weight)| f64::from(weight)).sum();
                if part > 0.995 || blended[above].last().is_some_and(|last| last.0 == point) {
                    break;
                }
                if part > 0.005 {
                    blended[above].push((point, 4.0 * part * (1.0 - part)));
                }
            }
        }
    }
    blended
}

/// A target that may be chosen.
struct Candidate {
    /// Its largest shift, weighted by how far its joint can turn.
    showing: f64,
    name: String,
    corrective: Corrective,
    shifts: Vec<(u32, Vec3)>,
}

/// The `most` that show best. `weights` are those of the vertices.
pub(super) fn targets(pose: Pose<'_>, graph: &Graph, weights: &[Weights], most: usize) -> Vec<MorphTarget> {
    let (skeleton, bind) = (&pose.model.skeleton, &pose.state.kinematics.frames);
    let blended = blended_points(skeleton, graph, weights);
    let mut candidates = Vec::new();
    for (index, bone) in skeleton.bones.iter().enumerate() {
        let Some(BoneId(parent)) = bone.parent.filter(|_| !skeleton.places_figure(BoneId(index))) else { continue };
        let pivot = (bind[index] * bone.pivot()).coords;
        for (number, (axis, widest)) in (1..).zip(turns(bone, skeleton)) {
            let axis = bind[index].rotation * axis;
            let shift = |&(point, shrinking): &(u32, f64)| {
                let offset = graph.points[point as usize] - pivot;
                (point, (offset - axis * offset.dot(&axis)) * shrinking)
            };
            let shifts: Vec<(u32, Vec3)> = blended[index].iter().map(shift).collect();
            let largest = shifts.iter().map(|(_, shift)| shift.norm()).fold(0.0, f64::max);
            candidates.push(Candidate {
                showing: swelling(widest).sqrt() * largest,
                name: format!("{} volume {number}", bone.label.name),
                corrective: Corrective { bone: index, parent, axis },
                shifts,
            });
        }
    }
    candidates.sort_by(|a, b| b.showing.total_cmp(&a.showing));
    let least = LEAST_SHOWING * candidates.first().map_or(0.0, |best| best.showing);
    let chosen = candidates.into_iter().filter(|own| own.showing > least).take(most);
    chosen.map(|own| graph.morph_target(own.name, Driver::Joint(own.corrective), &own.shifts)).collect()
}
