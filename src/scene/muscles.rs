//! A belly, and the tendons that run from it along the path to the bones.

use super::figure::{BEAD, CONE, CYLINDER, SPHERE};
use super::{Finish, Part, Scene, SceneOptions, Shape, belly_color, belly_mesh, is_sheet};
use crate::geometry::{NO_LENGTH, Placement, Point, Vec3, nearest_on_segment};
use crate::kinematics::{Belly, BellyShape, MuscleId, point_along};
use crate::model::Pose;
use crate::spec::Color;

pub(crate) const TENDON: Color = Color([0.9, 0.86, 0.83]);
/// Of the belly's radius at rest.
const TENDON_RADIUS: f64 = 0.17;
/// Where the tendon leaves the belly's surface, in half lengths from its middle.
const SHOULDER: f64 = 0.9;
/// The profile of a tendon's first part, as `[radius, y]`: it leaves along the belly and flattens out.
pub(super) const TAPER: [[f64; 2]; 5] = [[1.0, 0.0], [0.7, 0.2], [0.46, 0.45], [0.3, 0.75], [0.0, 1.1]];

/// Thinner on a flattened belly, which it must not stick out of.
pub(crate) fn tendon_radius(belly: &Belly) -> f64 {
    TENDON_RADIUS * belly.rest_radius * belly.flatten.min(belly.flatten.recip()).powf(0.25)
}

pub(super) fn add_muscle(pose: Pose<'_>, id: MuscleId, options: SceneOptions, scene: &mut Scene) {
    let (muscles, posed) = (&pose.model.muscles, pose.posed());
    let (belly, path) = (&muscles.bellies[id.0], posed.line(id, 0));
    let shape = belly.shape(&path);
    let placement = belly.placement(&shape, &posed.state.frames[muscles.origin(id).bone.0]);
    let (part, color) = (Part::Muscle(id), belly_color(pose.model, id, pose.muscle(id).contraction));
    let own_mesh = options.muscles.then(|| belly_mesh(pose, id, options.detail)).flatten();
    let is_ellipsoid = options.muscles && own_mesh.is_none();
    own_mesh.into_iter().for_each(|mesh| scene.add_mesh(mesh, color, Finish::Flesh, part));
    let mut add = |mesh, placement, color, finish| scene.shapes.push(Shape { mesh, placement, color, finish, part });
    if is_ellipsoid {
        add(SPHERE, placement, color, Finish::Flesh);
    }
    if !options.tendons || (options.muscles && is_sheet(pose.model, id)) {
        return;
    }

    let radius = tendon_radius(belly);
    for branch in 1..muscles.paths[id.0].branches.len() {
        let line: Vec<Vec3> = posed.line(id, branch).iter().map(|point| point.coords).collect();
        add_cord(line[0], line, radius, &mut add);
    }
    let ends = [-1.0, 1.0].into_iter().zip(shape.distances);
    for ((sign, distance), outward) in ends.zip(points_beyond_belly(&path, &shape)) {
        let tip = point_along(&path, distance).coords;
        if is_ellipsoid {
            add(CONE, taper(&shape, &placement, sign, outward[0] - tip), TENDON, Finish::Glossy);
        }
        // With the bellies hidden, the two tendons meet in the middle and show the whole line of pull.
        match options.muscles && !is_ellipsoid {
            true => add_cord(tip, outward, radius, &mut add),
            false => add_cord(shape.center.coords, [tip].into_iter().chain(outward).collect(), radius, &mut add),
        }
    }
}

/// Those from the belly back to the origin, and those from the belly on to the attachment. Neither list is empty.
fn points_beyond_belly(path: &[Point], shape: &BellyShape) -> [Vec<Vec3>; 2] {
    let mut distances = vec![0.0];
    for (index, ends) in path.windows(2).enumerate() {
        distances.push(distances[index] + (ends[1] - ends[0]).norm());
    }
    let (start, end) = (shape.distances[0], shape.distances[1].min(distances[path.len() - 1]));
    let points = || distances.iter().zip(path).map(|(&distance, point)| (distance, point.coords));
    let before = points().rev().filter(|&(distance, _)| distance <= start);
    let after = points().filter(|&(distance, _)| distance >= end);
    [before.map(|(_, point)| point).collect(), after.map(|(_, point)| point).collect()]
}

/// The cone in which a tendon leaves the belly's start (`sign` −1) or its end (1). It is sheared along `onward`, the
/// way to the path's next point, so that its base stays on the belly.
fn taper(shape: &BellyShape, belly: &Placement, sign: f64, onward: Vec3) -> Placement {
    let half = shape.direction * 0.5 * shape.length;
    let base = shape.center.coords + half * SHOULDER * sign;
    let mut taper = Placement { axes: belly.axes * (1.0 - SHOULDER * SHOULDER).sqrt(), origin: base };
    taper.axes.set_column(1, &(half * (1.0 - SHOULDER) * sign * 1.3 + onward.cap_magnitude(0.2 * half.norm())));
    if taper.axes.determinant() < 0.0 {
        taper.axes.column_mut(0).neg_mut();
    }
    taper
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
