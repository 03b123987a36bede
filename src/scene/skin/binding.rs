//! Finds the bones that carry each vertex.
//!
//! Each point first goes to the nearest bone behind it. A bone's weight then fades out along the surface, and never
//! through the air, so an arm that hangs beside the trunk takes none of the trunk with it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use rayon::prelude::*;

use super::graph::Graph;
use crate::character::Weights;
use crate::geometry::{NO_LENGTH, Vec3, nearest_on_segment, smoothstep};
use crate::model::Pose;
use crate::spec::skeleton::BoneShape;

/// How far a weight reaches past its own points, as a part of their distance from the bone.
const REACH: f64 = 1.15;
/// A bone that lies in front of a point's normal is in another part of the body, and counts as so many times farther.
const IN_FRONT: f64 = 4.0;
const SMOOTHING_ROUNDS: usize = 4;

/// A bone as the skin sees it, in the bind pose.
struct Core {
    bone: u32,
    ends: [Vec3; 2],
    radius: f64,
}

/// Bones with their weights, in any order.
type Shares = Vec<(u32, f64)>;

/// One for each vertex.
pub(super) fn bind(pose: Pose<'_>, graph: &Graph) -> Vec<Weights> {
    let cores = cores(pose);
    let owners: Vec<(u32, f64)> =
        graph.points.par_iter().zip(&graph.normals).map(|(point, normal)| nearest(&cores, point, normal)).collect();
    let mut shares = faded(graph, &owners);
    // On a coarse mesh, a neighbour is too far away to smooth with.
    let is_near = |point: usize, other: &&u32| {
        (graph.points[**other as usize] - graph.points[point]).norm() < 0.5 * owners[point].1
    };
    for _ in 0..SMOOTHING_ROUNDS {
        let mean = |point: usize| {
            let near =
                graph.neighbours[point].iter().filter(|other| is_near(point, other)).map(|&other| other as usize);
            let mut sum = Shares::new();
            near.chain([point]).flat_map(|own| &shares[own]).for_each(|&(bone, weight)| add(&mut sum, bone, weight));
            normalised(sum)
        };
        shares = (0..shares.len()).into_par_iter().map(mean).collect();
    }
    spread_twists(pose, graph, &mut shares);
    let weights: Vec<Weights> = shares.into_iter().map(heaviest).collect();
    graph.point_of.iter().map(|&point| weights[point as usize]).collect()
}

fn cores(pose: Pose<'_>) -> Vec<Core> {
    let (model, frames) = (pose.model, &pose.state.kinematics.frames);
    let core = |index: usize| {
        let (bone, look) = (&model.skeleton.bones[index], &model.appearance.bones[index]);
        let is_chest = look.shape == BoneShape::Ribcage;
        let radius =
            0.5 * if is_chest { look.size.width.max(look.size.depth) } else { look.size.width.min(look.size.depth) };
        // The bone of a rib cage is its spine.
        let shift = look.shape_axes.axes.column(2) * if is_chest { 0.3 * look.size.depth } else { 0.0 };
        let inset = (radius / bone.length().max(NO_LENGTH)).min(0.5);
        // The bone of a palm runs on to the tips of the fingers.
        let reach = if look.shape == BoneShape::Palm { 0.5 } else { 1.0 };
        let ends = [inset, (reach - inset).max(inset)]
            .map(|along| (frames[index] * (bone.start.lerp(&bone.end, along) + shift)).coords);
        Core { bone: index as u32, ends, radius }
    };
    // A shoulder blade slides under the skin, and a radius gets its share later.
    let carries_skin = |index: &usize| {
        let look = &model.appearance.bones[*index];
        !matches!(look.shape, BoneShape::None | BoneShape::Scapula | BoneShape::Radius) || !look.meshes.is_empty()
    };
    let cores: Vec<Core> = (0..frames.len()).filter(carries_skin).map(core).collect();
    if cores.is_empty() { (0..frames.len()).map(core).collect() } else { cores }
}

/// The bone, and the distance from its axis.
fn nearest(cores: &[Core], point: &Vec3, normal: &Vec3) -> (u32, f64) {
    let measure = |core: &Core| {
        let offset = point - nearest_on_segment(point, &core.ends);
        let distance = offset.norm().max(NO_LENGTH);
        let penalty = 1.0 + (IN_FRONT - 1.0) * smoothstep((-2.0 * offset.dot(normal) / distance).clamp(0.0, 1.0));
        (distance * penalty - core.radius, core.bone, distance)
    };
    cores
        .iter()
        .map(measure)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or((0, 1.0), |(_, bone, distance)| (bone, distance))
}

/// Dijkstra's search, from the rim of each bone's own points.
fn faded(graph: &Graph, owners: &[(u32, f64)]) -> Vec<Shares> {
    let mut shares: Vec<Shares> = owners.iter().map(|&(bone, _)| vec![(bone, 1.0)]).collect();
    // The search goes by millionths of a reach. That is set at the rim, by the slimmer side.
    let step = |from: usize, to: u32, reach: f64| {
        (1e6 * (graph.points[to as usize] - graph.points[from]).norm() / reach) as u64
    };
    let mut waiting = BinaryHeap::new();
    for (point, near) in graph.neighbours.iter().enumerate() {
        for &other in near.iter().filter(|&&other| owners[other as usize].0 != owners[point].0) {
            let reach = REACH * owners[point].1.min(owners[other as usize].1);
            waiting.push(Reverse((step(point, other, reach) / 2, other, owners[point].0, reach.to_bits())));
        }
    }
    let mut reached = HashSet::new();
    while let Some(Reverse((far, point, bone, reach))) = waiting.pop().filter(|next| next.0.0 < 1_000_000) {
        if owners[point as usize].0 != bone && reached.insert((point, bone)) {
            shares[point as usize].push((bone, (1.0 - far as f64 / 1e6).powi(2)));
            for &other in graph.neighbours[point as usize].iter().filter(|&&other| !reached.contains(&(other, bone))) {
                let farther = far.saturating_add(step(point as usize, other, f64::from_bits(reach)));
                waiting.push(Reverse((farther, other, bone, reach)));
            }
        }
    }
    shares.into_iter().map(normalised).collect()
}

/// A forearm twists along its whole length: the radius takes more of its weight towards the wrist.
fn spread_twists(pose: Pose<'_>, graph: &Graph, shares: &mut [Shares]) {
    let (bones, looks) = (&pose.model.skeleton.bones, &pose.model.appearance.bones);
    for (radius, bone) in bones.iter().enumerate().filter(|(index, _)| looks[*index].shape == BoneShape::Radius) {
        let is_ulna = |other: u32| {
            bone.parent.is_some_and(|parent| {
                parent.0 == other as usize
                    || (bones[other as usize].parent == Some(parent) && looks[other as usize].shape == BoneShape::Ulna)
            })
        };
        let [start, end] = [bone.start, bone.end].map(|point| (pose.state.kinematics.frames[radius] * point).coords);
        for (own, point) in shares.iter_mut().zip(&graph.points) {
            let Some((_, weight)) = own.iter_mut().find(|(other, _)| is_ulna(*other)) else { continue };
            let taken = *weight * ((point - start).dot(&(end - start)) / (end - start).norm_squared()).clamp(0.0, 1.0);
            *weight -= taken;
            add(own, radius as u32, taken);
        }
    }
}

fn add(shares: &mut Shares, bone: u32, weight: f64) {
    match shares.iter_mut().find(|(own, _)| *own == bone) {
        Some((_, sum)) => *sum += weight,
        None => shares.push((bone, weight)),
    }
}

fn normalised(mut shares: Shares) -> Shares {
    let total: f64 = shares.iter().map(|(_, weight)| weight).sum();
    shares.iter_mut().for_each(|(_, weight)| *weight /= total);
    shares
}

/// The fifth weight is taken off the first four, so that none jumps where the fourth and the fifth change places.
fn heaviest(mut shares: Shares) -> Weights {
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let fifth = shares.get(4).map_or(0.0, |own| 0.999 * own.1);
    let kept = normalised(
        shares.into_iter().take(4).map(|(bone, weight)| (bone, weight - fifth)).filter(|own| own.1 > 1e-9).collect(),
    );
    std::array::from_fn(|slot| kept.get(slot).map_or((0, 0.0), |&(bone, weight)| (bone, weight as f32)))
}
