//! Works out the root's travel from the feet: the lowest one stands on the ground and does not slide.
//!
//! The result is baked into tracks, so the sequence stays a pure function of time.

use nalgebra::Quaternion;

use super::{CoordinateTrack, Sequence};
use crate::diagnostic::Report;
use crate::geometry::{Curve, Point, Rotation, Vec3};
use crate::model::{BoneId, CoordinateId, Model};
use crate::spec::Located;
use crate::spec::joint::JointKind;
use crate::spec::sequence::Ground;
use crate::spec::skeleton::BoneShape;

/// Between samples a foot strays by well under a millimetre.
const SAMPLES_PER_SECOND: f64 = 120.0;
const MAX_SAMPLES: f64 = 100_000.0;
/// Of the root's height. A sole this far above the lowest one holds the ground 1/e as firmly, which
/// hands the weight from foot to foot without a jolt.
const GRIP_HEIGHT: f64 = 0.002;
/// How far a heel reaches back from the ankle, as a part of the foot's reach forwards.
const HEEL: f64 = 0.3;

pub(super) fn add_root_tracks(ground: &Located<Ground>, sequence: &mut Sequence, model: &Model, report: &mut Report) {
    let feet: Vec<BoneId> =
        ground.feet.iter().filter_map(|name| report.look_up(name.span, || model.find_bone(name))).collect();
    if ground.feet.is_empty() {
        report.error(ground.feet.span, "`feet` lists no bones", "name the bones that stand on the ground");
    }
    let root_of = |&foot: &BoneId| std::iter::successors(Some(foot), |&bone| model.parent(bone)).last();
    let Some(root) = feet.first().and_then(root_of) else { return };
    let joint = model.bones[root.0].joint.map(|joint| &model.joints[joint.0]);
    let Some(joint) =
        joint.filter(|joint| joint.kind == JointKind::Free && feet.iter().all(|foot| root_of(foot) == Some(root)))
    else {
        let help = format!(
            "give `{}` the joint {{ type = \"free\" }}, and name only bones below it",
            model.bones[root.0].label.name
        );
        return report.error(ground.feet.span, "`ground` needs the feet to hang from one root that can travel", help);
    };
    if report.error_count() > 0 {
        return;
    }

    let samples = root_samples(&feet, root, ground.flat, sequence, model);
    for place in if ground.flat { 0..6 } else { 3..6 } {
        let coordinate = CoordinateId(joint.coordinates.start + place);
        // A written track has the last word.
        if sequence.tracks.iter().all(|track| track.coordinate != coordinate) {
            let curve = Curve::linear(samples.iter().map(|(time, values)| [*time, values[place]]).collect());
            sequence.tracks.push(CoordinateTrack { coordinate, rest: 0.0, curve, delay: 0.0, travels: place >= 3 });
        }
    }
}

/// The spots of the plane y = 0 that lie under the feet at rest, each with the bone that carries it.
fn soles(feet: &[BoneId], model: &Model) -> Vec<(usize, Point)> {
    let carried = feet.iter().flat_map(|foot| foot.0..model.bones[foot.0].subtree_end);
    let under = |index: usize| {
        let bone = &model.bones[index];
        let heel = match bone.look.shape {
            BoneShape::Foot => bone.start + (bone.start - bone.end) * HEEL,
            // An upright bone, such as a hoof's, stands on its tip alone.
            _ if (bone.end - bone.start).normalize().y < -0.5 => bone.end,
            _ => bone.start,
        };
        [heel, bone.end].map(|point| (index, Point::new(point.x, 0.0, point.z)))
    };
    carried.flat_map(under).collect()
}

/// The root's x, y, z, tx, ty and tz over the written time.
fn root_samples(feet: &[BoneId], root: BoneId, flat: bool, sequence: &Sequence, model: &Model) -> Vec<(f64, [f64; 6])> {
    let mut unrepeated = sequence.clone();
    unrepeated.clock.repeats.clear();
    unrepeated.tracks.retain(|track| !track.travels);
    let duration = unrepeated.duration();
    let steps = (duration * SAMPLES_PER_SECOND).ceil().clamp(1.0, MAX_SAMPLES);
    let (soles, pivot) = (soles(feet, model), model.bones[root.0].start);
    let grip_height = GRIP_HEIGHT * pivot.y.abs().max(1e-3);

    let mut state = model.state();
    let mut before: Vec<Point> = Vec::new();
    let mut travel = Vec3::zeros();
    let samples = (0..=steps as usize).map(|step| {
        let time = duration * step as f64 / steps;
        unrepeated.apply(time, &mut state);
        let frames = &model.pose(&mut state).state.frames;
        let mean_turn = Quaternion::from_vector(feet.iter().map(|foot| frames[foot.0].rotation.coords).sum());
        let level =
            Rotation::try_new(mean_turn, 1e-6).filter(|_| flat).map_or_else(Rotation::identity, |turn| turn.inverse());
        let now: Vec<Point> = soles.iter().map(|&(bone, sole)| pivot + level * (frames[bone] * sole - pivot)).collect();

        let heights = now.iter().zip(&before).map(|(now, before)| 0.5 * (now.y + before.y));
        let lowest = heights.clone().fold(f64::INFINITY, f64::min);
        let grips = heights.map(|height| ((lowest - height) / grip_height).exp());
        let total: f64 = grips.clone().sum();
        for ((now, before), grip) in now.iter().zip(&before).zip(grips) {
            travel -= (now - before) * (grip / total);
        }
        travel.y = -now.iter().map(|sole| sole.y).fold(f64::INFINITY, f64::min);
        before = now;
        let turn = (level * frames[root.0].rotation).scaled_axis();
        (time, [turn.x, turn.y, turn.z, travel.x, travel.y, travel.z])
    });
    samples.collect()
}
