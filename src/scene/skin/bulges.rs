//! A morph target for each muscle near the surface. It lifts the skin over the belly along its normals.

use std::collections::HashMap;

use rayon::prelude::*;

use super::graph::Graph;
use super::{Driver, MorphTarget, USUAL_FAT};
use crate::geometry::{Detail, Mesh, NO_LENGTH, Vec3, bounds, smoothstep};
use crate::kinematics::MuscleId;
use crate::model::Pose;
use crate::scene::bellies::{belly_mesh, ellipsoid};

// Metres, on an adult.
/// A belly that lies deeper under the fat shows less, and fades by 1/e with each `HIDING` more.
const SHALLOW: f64 = 0.008;
const HIDING: f64 = 0.02;
/// A character's muscles were only fitted to its mesh, so more depth is forgiven there.
const LOOSE_FIT: f64 = 0.012;
/// A bulge spreads this far, and by its belly's thickness.
const SPREAD: f64 = 0.012;
const DEEPEST: f64 = 0.045;
const THICKEST: f64 = 0.019;
/// A belly cannot swell into its bone, so all of its growth goes outwards. Its taper and the smoothing take some back.
const GAIN: f64 = 2.0;
/// A smaller shift is left out.
const LEAST_SHIFT: f64 = 1.5e-4;
/// This much more fat halves a bulge.
const HALVING_FAT: f64 = 0.02;
const SMOOTHING_ROUNDS: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Depth {
    /// The figure's size over an adult's.
    pub scale: f64,
    pub fat: f64,
    pub is_grown: bool,
}

/// The points over one belly.
struct Patch {
    /// Each with how near it lies to the flesh, from 0 to 1.
    points: Vec<(u32, f64)>,
    /// Metres that a point at 1 rises, at a weight of 1.
    height: f64,
}

/// Each muscle's, in the world.
pub(super) fn bellies(pose: Pose<'_>) -> Vec<Mesh> {
    let (sphere, ids) = (ellipsoid(16), pose.model.muscles().map(|(id, _)| id));
    let stretched = |id: MuscleId| {
        let mut mesh = Mesh::default();
        mesh.add_placed(&sphere, &pose.posed().belly_placement(id));
        mesh
    };
    ids.map(|id| belly_mesh(pose, id, Detail::Fine).unwrap_or_else(|| stretched(id))).collect()
}

/// The targets of the `most` muscles that show best, and the vertices over every muscle.
pub(super) fn targets(
    pose: Pose<'_>,
    bellies: &[Mesh],
    graph: &Graph,
    depth: Depth,
    most: usize,
) -> (Vec<MorphTarget>, Vec<Vec<(u32, f32)>>) {
    let patches: Vec<Patch> = bellies.par_iter().map(|belly| Patch::new(belly, graph, depth)).collect();
    let showing = |index: usize| {
        let (peak, extent) = patches[index]
            .points
            .iter()
            .fold((0.0, 0.0), |(peak, sum): (f64, f64), &(_, own)| (peak.max(own), sum + own));
        let swelling = pose.model.contraction.travels[index].max_contraction.clamp(0.12, 0.3);
        patches[index].height * peak * extent.powf(0.3) * swelling.sqrt()
    };
    let mut chosen: Vec<(f64, usize)> =
        (0..patches.len()).map(|index| (showing(index), index)).filter(|own| own.0 > 0.0).collect();
    chosen.sort_by(|a, b| b.0.total_cmp(&a.0));
    chosen.truncate(most);
    chosen.sort_by_key(|own| own.1);

    let target = |&(_, index): &(f64, usize)| {
        let Patch { points, height } = &patches[index];
        let rises = points
            .iter()
            .map(|&(point, own)| (point, own * height - LEAST_SHIFT * depth.scale))
            .filter(|own| own.1 > 0.0);
        let shifts: Vec<(u32, Vec3)> =
            rises.map(|(point, rise)| (point, graph.normals[point as usize] * rise)).collect();
        graph.morph_target(
            pose.model.controls.muscle_label(MuscleId(index)).name.clone(),
            Driver::Muscle(MuscleId(index)),
            &shifts,
        )
    };
    let cover = |patch: &Patch| {
        patch
            .points
            .iter()
            .flat_map(|&(point, own)| graph.vertices[point as usize].iter().map(move |&vertex| (vertex, own as f32)))
            .collect()
    };
    (
        chosen.par_iter().map(target).filter(|target| !target.vertices.is_empty()).collect(),
        patches.iter().map(cover).collect(),
    )
}

/// A point of the skin, as seen from the nearest vertex of a belly.
struct NearPoint {
    point: u32,
    /// Metres.
    distance: f64,
    /// Of the belly there: from 0 in its tendon to 1 in its flesh.
    fullness: f64,
}

impl Patch {
    fn new(belly: &Mesh, graph: &Graph, Depth { scale, fat, is_grown }: Depth) -> Patch {
        let thickness = thickness(belly).min(THICKEST * scale);
        let under = if is_grown { fat } else { LOOSE_FIT * scale };
        let spread = SPREAD * scale + thickness;
        let reach = under + DEEPEST * scale;

        let found = near_points(belly, graph, reach, spread);
        let over_flesh = found.iter().filter(|near| near.fullness > 0.6);
        let shallowest = over_flesh.map(|near| near.distance).fold(reach, f64::min).max(under);
        let showing = (-(shallowest - under - SHALLOW * scale).max(0.0) / (HIDING * scale)).exp();
        let nearness = |near: &NearPoint| {
            let fade = smoothstep((1.0 - (near.distance - shallowest) / spread).clamp(0.0, 1.0));
            (near.point, showing * near.fullness.max(0.0) * fade)
        };
        let points = smoothed(found.iter().map(nearness).collect(), graph, 0.6 * spread);
        Patch { points, height: GAIN * thickness * (HALVING_FAT + USUAL_FAT) * scale / (HALVING_FAT * scale + fat) }
    }
}

/// Twice the volume over the area: a spindle's radius, or a sheet's thickness.
fn thickness(belly: &Mesh) -> f64 {
    let corners = belly.triangles.iter().map(|triangle| triangle.map(|index| belly.vertices[index as usize].position));
    let area: f64 = corners.map(|[a, b, c]| 0.5 * (b - a).cross(&(c - a)).norm()).sum();
    2.0 * belly.volume().abs() / area.max(NO_LENGTH * NO_LENGTH)
}

/// The points that have the belly behind them within `reach`, or in front of them within `spread`.
fn near_points(belly: &Mesh, graph: &Graph, reach: f64, spread: f64) -> Vec<NearPoint> {
    let positions: Vec<Vec3> = belly.vertices.iter().map(|vertex| vertex.position).collect();
    let [low, high] = bounds(&positions);
    let near_box = (0u32..).zip(&graph.points).filter(|(_, at)| (*at - high).sup(&(low - *at)).max() < reach);
    let measure = |(point, at): (u32, &Vec3)| {
        let distances = positions.iter().map(|position| (position - at).norm_squared()).enumerate();
        let (nearest, _) = distances.reduce(|a, b| if b.1 < a.1 { b } else { a })?;
        let offset = at - positions[nearest];
        let distance = offset.norm();
        let fullness = 1.0 - belly.vertices[nearest].uv.y.powi(2);
        if offset.dot(&graph.normals[point as usize]) > 0.0 {
            (distance < reach).then_some(NearPoint { point, distance, fullness })
        } else {
            // A belly in front of the skin is another limb's, unless it only pokes through.
            (distance < spread).then_some(NearPoint { point, distance: 0.5 * distance, fullness })
        }
    };
    near_box.filter_map(measure).collect()
}

/// Means over the neighbours that are nearer than `within`. Points that are not listed count as 0.
fn smoothed(mut values: Vec<(u32, f64)>, graph: &Graph, within: f64) -> Vec<(u32, f64)> {
    let places: HashMap<u32, usize> = values.iter().map(|own| own.0).zip(0..).collect();
    let near = |&(point, _): &(u32, f64)| -> Vec<Option<usize>> {
        let is_near = |other: &&u32| (graph.points[**other as usize] - graph.points[point as usize]).norm() < within;
        graph.neighbours[point as usize]
            .iter()
            .filter(is_near)
            .chain([&point])
            .map(|other| places.get(other).copied())
            .collect()
    };
    let near: Vec<Vec<Option<usize>>> = values.iter().map(near).collect();
    for _ in 0..SMOOTHING_ROUNDS {
        let mean = |own: &Vec<Option<usize>>| {
            own.iter().flatten().map(|&place| values[place].1).sum::<f64>() / own.len() as f64
        };
        values = values.iter().zip(&near).map(|(value, own)| (value.0, mean(own))).collect();
    }
    values.retain(|own| own.1 > 2e-3);
    values
}
