//! Works out the root's travel from the feet: the lowest one stands on the ground and does not slide.
//!
//! The result is baked into tracks, so the sequence stays a pure function of time.

use nalgebra::Quaternion;

use super::animation::{Animation, CoordinateTrack};
use crate::diagnostic::Report;
use crate::geometry::{Curve, Frame, Point, Rotation, Vec3};
use crate::kinematics::{BoneId, CoordinateId, Joint, JointKind, Skeleton};
use crate::model::Model;
use crate::spec::Located;
use crate::spec::sequence::Ground;

/// Between samples a foot strays by well under a millimetre.
const SAMPLES_PER_SECOND: f64 = 120.0;
const MAX_SAMPLES: f64 = 100_000.0;
/// Of the root's height. A sole this far above the lowest one holds the ground 1/e as firmly, which
/// hands the weight from foot to foot without a jolt.
const GRIP_HEIGHT: f64 = 0.002;

pub(super) fn add_root_tracks(ground: &Located<Ground>, animation: &mut Animation, model: &Model, report: &mut Report) {
    let skeleton = &model.skeleton;
    let feet: Vec<BoneId> =
        ground.feet.iter().filter_map(|name| report.look_up(name.span, || skeleton.find_bone(name))).collect();
    if ground.feet.is_empty() {
        report.error(ground.feet.span, "`feet` lists no bones", "name the bones that stand on the ground");
    }
    let Some(joint) = root_joint(&feet, ground, skeleton, report).filter(|_| report.error_count() == 0) else { return };

    let samples = root_samples(&feet, joint.bone, ground.flat, animation, model);
    for component in if ground.flat { 0..6 } else { 3..6 } {
        let coordinate = CoordinateId(joint.coordinates.start + component);
        // A written track has the last word.
        if !animation.has_track(coordinate) {
            let curve = Curve::linear(samples.iter().map(|(time, values)| [*time, values[component]]).collect());
            animation.add_coordinate_track(CoordinateTrack { coordinate, curve, delay: 0.0 }, skeleton);
        }
    }
    if ground.hold {
        let times: Vec<f64> = samples.iter().map(|(time, _)| *time).collect();
        animation.corrections = super::footholds::corrections(&feet, &times, animation, model);
    }
}

/// The free joint that all the feet hang from.
fn root_joint<'a>(feet: &[BoneId], ground: &Ground, skeleton: &'a Skeleton, report: &mut Report) -> Option<&'a Joint> {
    let root_of = |&foot: &BoneId| skeleton.ancestry(foot).last();
    let root = root_of(feet.first()?)?;
    let joint = skeleton.bones[root.0].joint.map(|joint| &skeleton.joints[joint.0]);
    let joint =
        joint.filter(|joint| joint.kind == JointKind::Free && feet.iter().all(|foot| root_of(foot) == Some(root)));
    if joint.is_none() {
        let name = &skeleton.bones[root.0].label.name;
        let help = format!("give `{name}` the joint {{ type = \"free\" }}, and name only bones below it");
        report.error(ground.feet.span, "`ground` needs the feet to hang from one root that can travel", help);
    }
    joint
}

/// The root's x, y, z, tx, ty and tz over the written time.
fn root_samples(
    feet: &[BoneId],
    root: BoneId,
    flat: bool,
    animation: &Animation,
    model: &Model,
) -> Vec<(f64, [f64; 6])> {
    let bones = &model.skeleton.bones;
    let mut on_the_spot = animation.clone();
    on_the_spot.clock.repeats.clear();
    on_the_spot.roots.iter_mut().for_each(|tracks| tracks.translations.clear());
    let own_tracks = animation.roots.iter().find(|tracks| Some(tracks.root.joint) == bones[root.0].joint);
    let heading = own_tracks.and_then(|tracks| tracks.heading.as_ref());

    let carried = feet.iter().flat_map(|foot| foot.0..bones[foot.0].subtree_end);
    let soles: Vec<(usize, Point)> = carried.flat_map(|bone| bones[bone].sole.map(|spot| (bone, spot))).collect();
    let pivot = bones[root.0].start;
    let grip_height = GRIP_HEIGHT * pivot.y.abs().max(1e-3);

    let duration = on_the_spot.clock.duration();
    let steps = (duration * SAMPLES_PER_SECOND).ceil().clamp(1.0, MAX_SAMPLES);
    let mut state = model.state();
    let mut samples = Vec::new();
    let mut before: Vec<Point> = Vec::new();
    let mut translation = Vec3::zeros();
    for time in (0..=steps as usize).map(|step| duration * step as f64 / steps) {
        on_the_spot.sample_without_heading(time, false, &mut state.inputs);
        model.pose_bones(&mut state);
        let frames = &state.kinematics.frames;
        // The root tips so that the feet stay level, and then turns by its heading.
        let tip = if flat { levelling(feet, frames) } else { Rotation::identity() };
        let turn = heading.map_or(tip, |curve| Rotation::new(Vec3::y() * curve.value(time)) * tip);
        let now: Vec<Point> = soles.iter().map(|&(bone, sole)| pivot + turn * (frames[bone] * sole - pivot)).collect();

        undo_sliding(&before, &now, grip_height, &mut translation);
        translation.y = -now.iter().map(|sole| sole.y).fold(f64::INFINITY, f64::min);
        before = now;
        let rotation = (tip * frames[root.0].rotation).scaled_axis();
        samples.push((time, [rotation.x, rotation.y, rotation.z, translation.x, translation.y, translation.z]));
    }
    samples
}

/// The rotation that undoes the feet's mean one.
fn levelling(feet: &[BoneId], frames: &[Frame]) -> Rotation {
    let sum = Quaternion::from_vector(feet.iter().map(|foot| frames[foot.0].rotation.coords).sum());
    Rotation::try_new(sum, 1e-6).map_or_else(Rotation::identity, |mean| mean.inverse())
}

/// Moves the root against the soles' mean movement, in which the lowest count most.
fn undo_sliding(before: &[Point], now: &[Point], grip_height: f64, translation: &mut Vec3) {
    let heights = now.iter().zip(before).map(|(now, before)| 0.5 * (now.y + before.y));
    let lowest = heights.clone().fold(f64::INFINITY, f64::min);
    let grips = heights.map(|height| ((lowest - height) / grip_height).exp());
    let total: f64 = grips.clone().sum();
    for ((now, before), grip) in now.iter().zip(before).zip(grips) {
        *translation -= (now - before) * (grip / total);
    }
}
