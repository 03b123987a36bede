//! A belly, and the tendons that run from it along the path to the bones.

use super::{BEAD, BELLY, CONE, CYLINDER, Finish, Layers, Part, Shape};
use crate::geometry::{NO_LENGTH, Placement, Vec3, nearest_on_segment};
use crate::model::{ARC_STEP, Belly, MuscleId, point_along};
use crate::pose::Pose;
use crate::spec::Color;

const RELAXED: Color = Color([0.83, 0.5, 0.46]);
const CONTRACTED: Color = Color([0.78, 0.06, 0.09]);
pub(crate) const TENDON: Color = Color([0.9, 0.86, 0.83]);
/// Of the belly's radius at rest.
const TENDON_RADIUS: f64 = 0.17;
/// Where the tendon leaves the belly's surface, in half lengths from its middle.
const SHOULDER: f64 = 0.9;
/// The profile of a tendon's first part, as `[radius, y]`: it leaves along the belly and flattens out.
pub(super) const TAPER: [[f64; 2]; 5] = [[1.0, 0.0], [0.7, 0.2], [0.46, 0.45], [0.3, 0.75], [0.0, 1.1]];

/// A muscle's own colour deepens as the usual one does: its weaker channels fade.
pub(crate) fn flesh(own: Option<Color>, contraction: f64) -> Color {
    let (relaxed, contracted) = own.map_or((RELAXED, CONTRACTED), |Color(own)| {
        let peak = own.into_iter().fold(1e-3, f32::max);
        (Color(own), Color(own.map(|channel| 0.9 * peak * (channel / peak).powi(3))))
    });
    // Most work is done at light contractions, so those must show too.
    let depth = contraction.powf(0.7) as f32;
    Color([0, 1, 2].map(|channel| relaxed.0[channel] + (contracted.0[channel] - relaxed.0[channel]) * depth))
}

/// Thinner on a flattened belly, which it must not stick out of.
pub(crate) fn tendon_radius(belly: &Belly) -> f64 {
    TENDON_RADIUS * belly.rest_radius * belly.flatten.min(belly.flatten.recip()).powf(0.25)
}

pub(super) fn add_muscle(pose: Pose<'_>, id: MuscleId, layers: Layers, shapes: &mut Vec<Shape>) {
    let (muscle, path) = (&pose.model.muscles[id.0], &pose.line(id, 0, ARC_STEP));
    let shape = muscle.belly.shape(path);
    let mut add =
        |mesh, placement, color, finish| shapes.push(Shape { mesh, placement, color, finish, part: Part::Muscle(id) });

    let belly = muscle.belly.placement(&shape, &pose.state.frames[pose.model.origin(id).bone.0]);
    let half = shape.direction * 0.5 * shape.length;
    if layers.muscles {
        add(BELLY, belly, flesh(muscle.color, pose.state.contractions[id.0]), Finish::Flesh);
    }
    if !layers.tendons {
        return;
    }

    let radius = tendon_radius(&muscle.belly);
    for branch in 1..muscle.path.branches.len() {
        let line: Vec<Vec3> = pose.line(id, branch, ARC_STEP).iter().map(|point| point.coords).collect();
        add_cord(line[0], line, radius, &mut add);
    }
    let mut station = 0.0;
    let stations = path.iter().enumerate().map(|(index, point)| {
        station += (point - path[index.saturating_sub(1)]).norm();
        (station, point.coords)
    });
    let stations: Vec<(f64, Vec3)> = stations.collect();
    let before = stations.iter().rev().filter(|(station, _)| *station <= shape.stations[0]);
    let after = stations.iter().filter(|(station, _)| *station >= shape.stations[1].min(stations[path.len() - 1].0));
    let sides: [(f64, Vec<Vec3>); 2] =
        [(-1.0, before.map(|&(_, at)| at).collect()), (1.0, after.map(|&(_, at)| at).collect())];
    for ((sign, outward), station) in sides.into_iter().zip(shape.stations) {
        let shoulder = shape.center.coords + half * SHOULDER * sign;
        let tip = point_along(path, station).coords;
        if layers.muscles {
            // Sheared towards the next point of the path, so that its base stays on the belly.
            let onward = (outward[0] - tip).cap_magnitude(0.2 * half.norm());
            let mut taper = Placement { axes: belly.axes * (1.0 - SHOULDER * SHOULDER).sqrt(), origin: shoulder };
            taper.axes.set_column(1, &(half * (1.0 - SHOULDER) * sign * 1.3 + onward));
            if taper.axes.determinant() < 0.0 {
                taper.axes.column_mut(0).neg_mut();
            }
            add(CONE, taper, TENDON, Finish::Glossy);
        }
        // With the bellies hidden, the two tendons meet in the middle and show the whole line of pull.
        add_cord(shape.center.coords, [tip].into_iter().chain(outward).collect(), radius, &mut add);
    }
}

/// Rods through `points`, with a bead at each but the first. Points of an arc are passed over while the
/// rod stays within a small part of its radius of them.
fn add_cord(mut from: Vec3, points: Vec<Vec3>, radius: f64, add: &mut impl FnMut(usize, Placement, Color, Finish)) {
    let mut passed = 1;
    for (index, &to) in points.iter().enumerate() {
        let is_near = |next: &Vec3| {
            points[passed..=index]
                .iter()
                .all(|point| (nearest_on_segment(point, &[from, *next]) - point).norm() < 0.15 * radius)
        };
        if index > 0 && points.get(index + 1).is_some_and(is_near) {
            continue;
        }
        if (to - from).norm() > NO_LENGTH {
            add(CYLINDER, Placement::along(from, to - from, Vec3::z(), [radius; 2]), TENDON, Finish::Glossy);
            if index > 0 {
                add(BEAD, Placement::scaled(to, Vec3::repeat(radius)), TENDON, Finish::Glossy);
            }
        }
        (from, passed) = (to, index + 1);
    }
}
