//! Grows one closed surface over the bones and the bellies.
//!
//! A ball is rolled over them, which closes the gaps that it cannot enter. The fat is added to what it leaves.

use super::padding;
use super::tidying::{largest_piece, smoothed};
use crate::diagnostic::Error;
use crate::geometry::{Detail, Grid, Mesh, Placement, Vec3, bounds, nearest_on_segment, smooth_min};
use crate::model::Pose;
use crate::scene::{bone_mesh, is_sheet};
use crate::spec::skeleton::BoneShape;

// Metres, on an adult.
const CELL: f64 = 0.007;
const BALL: f64 = 0.024;
const FINGER_FAT: f64 = 0.003;
/// A coarser grid keeps a bulky rig within this many cells.
const MAX_CELLS: f64 = 3.5e6;

/// `bellies` are in the `pose`, and `scale` is the figure's size over an adult's.
pub(super) fn grow(pose: Pose<'_>, bellies: &[Mesh], scale: f64, fat: f64) -> Result<Mesh, Error> {
    if fat > 0.3 * scale {
        let message = format!("a `fat` of {fat} m is past the limit of {:.3} m for a figure of this size", 0.3 * scale);
        return Err(Error::past_limit(message, "give it in metres, such as 0.006"));
    }
    let (solids, cords) = under_the_skin(pose);
    let meshes = || bellies.iter().chain(&solids);
    let points: Vec<Vec3> = meshes()
        .flat_map(|mesh| &mesh.vertices)
        .map(|vertex| vertex.position)
        .chain(cords.iter().flatten().copied())
        .collect();
    let [low, high] = bounds(&points);
    let cell = (CELL * scale).max(((high - low).add_scalar(2.0 * fat + 0.1 * scale).product() / MAX_CELLS).cbrt());
    let ball = (BALL * scale).max(2.0 * cell).max(fat + cell);
    let margin = Vec3::repeat(ball + 5.0 * cell);
    let mut grid = Grid::new([low - margin, high + margin], cell);
    for (mesh, triangle) in meshes().flat_map(|mesh| mesh.triangles.iter().map(move |triangle| (mesh, triangle))) {
        seed_triangle(&mut grid, triangle.map(|index| mesh.vertices[index as usize].position), cell);
    }
    cords.iter().for_each(|&[from, to]| seed_triangle(&mut grid, [from, to, to], cell));

    grid.measure(ball + cell);
    grid.seed_outside(ball);
    grid.measure(ball + 4.0 * cell);
    // The first corner that is outside lies about half a cell beyond the ball's reach.
    grid.values.iter_mut().for_each(|depth| *depth = (ball + 0.5 * cell - fat) as f32 - *depth);
    grid.blur();
    add_fine_parts(&mut grid, pose, cell, scale);
    let mesh = largest_piece(grid.surface());
    if mesh.triangles.is_empty() {
        return Err(Error::new(
            "the bones and the muscles are too thin to grow a skin over",
            "give [skin] more `fat`, or the bones a larger `size`",
        ));
    }
    Ok(smoothed(mesh))
}

fn is_a_finger(shape: BoneShape) -> bool {
    shape == BoneShape::Phalanx
}

/// The meshes of the bones and their fillings, and the lines of the tendons and from each bone to its parent.
fn under_the_skin(pose: Pose<'_>) -> (Vec<Mesh>, Vec<[Vec3; 2]>) {
    let (model, frames, sphere) = (pose.model, &pose.state.kinematics.frames, Mesh::sphere(24));
    let (mut solids, mut cords) = (Vec::new(), Vec::new());
    let is_solid = |index: usize| {
        model.appearance.bones[index].shape != BoneShape::None || !model.appearance.bones[index].meshes.is_empty()
    };
    for ((id, _), (bone, look)) in model.bones().zip(model.skeleton.bones.iter().zip(&model.appearance.bones)) {
        if !is_solid(id.0) || is_a_finger(look.shape) {
            continue;
        }
        let (placement, mut solid) = (Placement::rigid(&frames[id.0]), Mesh::default());
        if look.shape != BoneShape::Skull || !look.meshes.is_empty() {
            solid.add_placed(
                &bone_mesh(model, id, Detail::Coarse),
                &placement.after(&Placement { origin: bone.start.coords, ..Placement::identity() }),
            );
        }
        padding::fillings(look, bone.start.coords)
            .filter(|_| look.meshes.is_empty())
            .for_each(|egg| solid.add_placed(&sphere, &placement.after(&egg)));
        solids.push(solid);
        let start = (frames[id.0] * bone.start).coords;
        if let Some(parent) = model.skeleton.ancestry(id).skip(1).find(|parent| is_solid(parent.0)) {
            let ends = [model.skeleton.bones[parent.0].start, model.skeleton.bones[parent.0].end]
                .map(|end| (frames[parent.0] * end).coords);
            cords.push([start, nearest_on_segment(&start, &ends)]);
        }
    }
    for (id, _) in model.muscles().filter(|(id, _)| !is_sheet(model, *id)) {
        let line = pose.posed().line_on_bones(id, 0, 0.3);
        let is_on_the_body =
            |span: &&[(_, crate::kinematics::BoneId)]| !is_a_finger(model.appearance.bones[span[1].1.0].shape);
        cords.extend(line.windows(2).filter(is_on_the_body).map(|span| [span[0].0.coords, span[1].0.coords]));
    }
    (solids, cords)
}

fn seed_triangle(grid: &mut Grid, [a, b, c]: [Vec3; 3], cell: f64) {
    let steps = |length: f64| (length / cell * 1.3).ceil().clamp(1.0, 2000.0) as usize;
    let rows = steps((b - a).norm().max((c - a).norm()));
    for row in 0..=rows {
        let [from, to] = [b, c].map(|corner| a.lerp(&corner, row as f64 / rows as f64));
        let count = steps((to - from).norm());
        (0..=count).for_each(|step| grid.seed(&from.lerp(&to, step as f64 / count as f64)));
    }
}

/// Fingers and the features of a face, by their exact distances.
fn add_fine_parts(grid: &mut Grid, pose: Pose<'_>, cell: f64, scale: f64) {
    let mut add = |center: Vec3, reach: f64, blend: f64, distance: &dyn Fn(&Vec3) -> f64| {
        let corners = [-1.0, 1.0].map(|sign| center + Vec3::repeat(sign * (reach + 3.0 * cell)));
        grid.each_within(corners, |place, value| {
            *value = smooth_min(f64::from(*value), distance(&place), blend) as f32
        });
    };
    let bones = pose.model.skeleton.bones.iter().zip(&pose.model.appearance.bones);
    for ((bone, look), frame) in bones.zip(&pose.state.kinematics.frames) {
        if is_a_finger(look.shape) {
            let ends = [bone.start, bone.end].map(|end| (frame * end).coords);
            let radius = (0.5 * look.size.width + FINGER_FAT * scale).max(cell);
            let distance = |place: &Vec3| (place - nearest_on_segment(place, &ends)).norm() - radius;
            add(0.5 * (ends[0] + ends[1]), 0.5 * bone.length() + radius, 0.2 * cell, &distance);
        }
        for at_rest in padding::features(look, bone.start.coords).filter(|_| look.meshes.is_empty()) {
            let egg = Placement::rigid(frame).after(&at_rest);
            let Some(inverse) = egg.inverse() else { continue };
            // The implicit function over its gradient.
            let distance = |place: &Vec3| {
                let own = inverse.point(place);
                own.norm() * (own.norm() - 1.0) / (inverse.axes.transpose() * own).norm().max(1e-9)
            };
            add(egg.origin, egg.axes.norm(), 1.5 * cell, &distance);
        }
    }
}
