//! Which parts of a figure must keep out of each other, and how far apart they are.

use crate::geometry::{Frame, Vec3, nearest_points};
use crate::kinematics::{BoneId, FreeRoot, Skeleton};
use crate::mechanics::{Limb, Mechanics};

/// Of its radius: how near to a limb's axis another may press, since flesh yields to flesh.
const YIELDING: f64 = 0.8;
/// Of the figure's mass. Lighter parts, such as fingers, pass through the others.
const LEAST_MASS: f64 = 0.003;
/// Of their distance at rest: how near two limbs may come that overlap from the start.
const SLACK: f64 = 0.8;

/// Two limbs, by their places in the hull.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub limbs: [usize; 2],
    /// Metres between their axes when they touch.
    pub touching: f64,
}

/// Those of free figures. Neighbours are left to their joint's limits.
pub(super) fn pairs(skeleton: &Skeleton, mechanics: &Mechanics, roots: &[FreeRoot]) -> Vec<Pair> {
    let limbs = &mechanics.hull.limbs;
    let total: f64 = mechanics.masses.iter().map(|body| body.mass).sum();
    let is_free = |bone: BoneId| {
        let root = skeleton.ancestry(bone).last();
        roots.iter().any(|own| Some(skeleton.joints[own.joint.0].bone) == root)
    };
    let counts =
        |&index: &usize| mechanics.masses[limbs[index].bone.0].mass > LEAST_MASS * total && is_free(limbs[index].bone);
    let solid: Vec<usize> = (0..limbs.len()).filter(counts).collect();
    let joints_up_to = |from: BoneId, other: BoneId| {
        let below =
            skeleton.ancestry(from).take_while(|own| !(own.0..skeleton.bones[own.0].subtree_end).contains(&other.0));
        below.filter(|own| !skeleton.bones[own.0].axes.is_empty()).count()
    };
    let mut pairs = Vec::new();
    for (place, &first) in solid.iter().enumerate() {
        for &second in &solid[place + 1..] {
            let [a, b] = [&limbs[first], &limbs[second]];
            if joints_up_to(a.bone, b.bone) + joints_up_to(b.bone, a.bone) > 1 {
                let [from, to] = nearest_points(&axis(a, &Frame::identity()), &axis(b, &Frame::identity()));
                let touching = (YIELDING * (a.radius + b.radius)).min(SLACK * (to - from).norm());
                pairs.push(Pair { limbs: [first, second], touching });
            }
        }
    }
    pairs
}

/// Its ends in the world.
pub(super) fn axis(limb: &Limb, frame: &Frame) -> [Vec3; 2] {
    limb.ends.map(|end| (frame * end).coords)
}
