//! A spindle that lies along its path.

use super::profile::stations;
use super::{around, circle, volume};
use crate::appearance::MuscleLook;
use crate::geometry::{Detail, Mesh, NO_LENGTH, Point, Rotation, Uv, Vec3, Vertex};
use crate::kinematics::{MuscleId, point_along};
use crate::model::Pose;
use crate::scene::tendon_radius;

/// Flesh cannot turn a corner, so the path is averaged to each side: over this part of the belly's length, or over
/// that many radii if they are less.
const SMOOTHING: f64 = 0.2;
const SMOOTHING_RADII: f64 = 3.0;

pub(super) fn mesh(pose: Pose<'_>, id: MuscleId, look: &MuscleLook, detail: Detail) -> Mesh {
    let (belly, path) = (&pose.model.muscles.bellies[id.0], pose.posed().line(id, 0));
    let shape = belly.shape(&path);
    let (stations, circle) = (stations(look, belly.rest_part(), detail.steps(9)), circle(detail.steps(8)));
    let smoothing = SMOOTHING.min(SMOOTHING_RADII * shape.radius / (shape.distances[1] - shape.distances[0]));
    let centers: Vec<Vec3> =
        stations.iter().map(|station| center(&path, shape.distances, station.along, smoothing)).collect();

    // The broad side turns with the origin's bone, then swings with the belly, and then follows its bends.
    let turn = pose.state.kinematics.frames[pose.model.muscles.origin(id).bone.0].rotation;
    let (mut heading, mut front) = (turn * belly.shape(&belly.rest_line).direction, turn * belly.facing);
    let mut head_towards = |direction: Vec3| {
        if let Some(direction) = direction.try_normalize(NO_LENGTH) {
            (front, heading) =
                (Rotation::rotation_between(&heading, &direction).unwrap_or_default() * front, direction);
        }
        let across = heading.cross(&front).try_normalize(NO_LENGTH);
        let across = across.unwrap_or_else(|| heading.cross(&Vec3::ith(heading.iamin(), 1.0)).normalize());
        [across, across.cross(&heading)]
    };
    head_towards(shape.direction);
    let last = centers.len() - 1;
    let axes: Vec<[Vec3; 2]> =
        (0..=last).map(|index| head_towards(centers[last.min(index + 1)] - centers[index.saturating_sub(1)])).collect();

    // A ring of no size closes each end.
    let station_of = |ring: usize| ring.saturating_sub(1).min(last);
    let (squash, tendon) = (belly.flatten.sqrt(), tendon_radius(belly));
    let radii = stations.iter().map(|station| {
        let radius = 0.9 * shape.radius * station.swell.powf(0.7);
        [radius / squash, radius * squash * station.groove].map(|own| own.hypot(tendon))
    });
    let radii: Vec<[f64; 2]> = [[0.0; 2]].into_iter().chain(radii).chain([[0.0; 2]]).collect();
    let mut mesh = Mesh::from_rings(radii.len(), circle.len(), |ring, side| {
        let (index, (sine, cosine)) = (station_of(ring), circle[side]);
        let position =
            centers[index] + axes[index][0] * radii[ring][0] * sine + axes[index][1] * radii[ring][1] * cosine;
        Vertex { uv: Uv::new(around(side, circle.len()), stations[index].paleness), ..Vertex::at(position) }
    });
    let scale = (volume(belly) / mesh.volume().max(0.25 * volume(belly))).sqrt();
    for (index, vertex) in mesh.vertices.iter_mut().enumerate() {
        vertex.position = centers[station_of(index / circle.len())].lerp(&vertex.position, scale);
    }
    mesh.smooth_normals();
    mesh
}

/// The belly lies between the two `distances` of the path. Its ends stay on the path, to meet the tendons.
fn center(path: &[Point], [start, end]: [f64; 2], along: f64, smoothing: f64) -> Vec3 {
    const TAPS: [(f64, f64); 5] = [(-1.0, 0.125), (-0.5, 0.25), (0.0, 0.25), (0.5, 0.25), (1.0, 0.125)];
    let reach = smoothing.min(along).min(1.0 - along);
    let tap = |&(offset, weight): &(f64, f64)| {
        point_along(path, start + (end - start) * (along + offset * reach)).coords * weight
    };
    TAPS.iter().map(tap).sum()
}
