//! Finds what a figure with a free root stands on: its feet, or else the bones that are lowest at rest.

use std::ops::Range;

use super::Parts;
use crate::geometry::{NO_LENGTH, Point, Vec3};
use crate::kinematics::{Bone, BoneId, FreeRoot};
use crate::mechanics::Sole;
use crate::spec::skeleton::BoneShape;

/// Of the figure's height. An end of a bone that is no higher than this above the lowest one is on the ground.
const LOW: f64 = 0.03;
/// The sine of the steepest slope at which a bone lies on the ground, and does not stand on its end.
const LYING: f64 = 0.5;
/// A human foot's width over its length from the heel to the ball.
const FOOT_WIDTH: f64 = 0.42;

pub(super) fn add_soles(parts: &mut Parts) {
    for root in FreeRoot::all(&parts.skeleton) {
        let BoneId(first) = parts.skeleton.joints[root.joint.0].bone;
        let soles = soles_of(first..parts.skeleton.bones[first].subtree_end, parts);
        parts.mechanics.soles.extend(soles);
    }
}

/// `figure` is a root with all that it carries.
fn soles_of(figure: Range<usize>, parts: &Parts) -> Vec<Sole> {
    let (bones, looks) = (&parts.skeleton.bones, &parts.appearance.bones);
    // Others only carry points, or lead to a joint.
    let is_solid = |&index: &usize| bones[index].length() > NO_LENGTH && parts.mechanics.masses[index].mass > 0.0;
    let heights = || figure.clone().filter(is_solid).flat_map(|index| [bones[index].start.y, bones[index].end.y]);
    let (lowest, highest) = (heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max));
    let figure_height = highest - lowest;
    let is_low = |point: &Point| point.y <= lowest + LOW * figure_height;
    // A figure that is written standing on y = 0 has flesh between its bones and that ground.
    let level = if (0.0..=LOW * figure_height).contains(&lowest) { 0.0 } else { lowest };

    let mut soles: Vec<Sole> = Vec::new();
    for index in figure.clone().filter(is_solid) {
        let (bone @ Bone { start, end, .. }, look) = (&bones[index], &looks[index]);
        let is_foot = matches!(look.shape, BoneShape::Foot | BoneShape::Instep);
        let lies = is_low(start) && is_low(end) && (end.y - start.y).abs() < LYING * bone.length();
        let stands = is_low(end) && !(index + 1..bone.subtree_end).any(|other| is_solid(&other));
        if !(is_foot || lies || stands) {
            continue;
        }
        let last_foot = soles.last().map(|sole| sole.foot).filter(|foot| index < bones[foot.0].subtree_end);
        // A bone that is fixed at its parent's start, as in an imported character, is part of that parent.
        let is_part =
            |parent: &BoneId| bone.axes.is_empty() && (bones[parent.0].start - start).norm() < 1e-4 * figure_height;
        let foot = last_foot.or(bone.parent.filter(is_part)).unwrap_or(BoneId(index));
        let width =
            if lies && !is_foot { look.size.width.max(FOOT_WIDTH * bones[foot.0].length()) } else { look.size.width };
        soles.push(Sole { bone: BoneId(index), foot, corners: corners(bone.sole, width, level), figure_height });
    }
    // Toes may come before the sole of the foot that carries them.
    let feet: Vec<BoneId> = soles.iter().map(|sole| sole.foot).collect();
    for sole in &mut soles {
        sole.foot =
            parts.skeleton.ancestry(sole.foot).take(4).filter(|bone| feet.contains(bone)).last().unwrap_or(sole.foot);
    }
    soles
}

/// A rectangle from the heel to the toe, or a square where those are one spot.
fn corners([heel, toe]: [Point; 2], width: f64, level: f64) -> [Point; 4] {
    let (forwards, overhang) = (toe - heel).try_normalize(NO_LENGTH).map_or((Vec3::z(), 0.5 * width), |way| (way, 0.0));
    let across = Vec3::y().cross(&forwards) * 0.5 * width;
    let [back, front] = [heel - forwards * overhang, toe + forwards * overhang].map(|end| end + Vec3::y() * level);
    [back - across, back + across, front - across, front + across]
}
