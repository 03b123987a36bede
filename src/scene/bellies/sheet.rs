//! A broad muscle: a smooth surface through lines of points, thickened to the belly's volume.

use super::profile::{Station, stations};
use super::{circle, volume};
use crate::appearance::{MuscleLook, Sheet, SheetLine};
use crate::geometry::{Detail, Frame, Mesh, Point, Uv, Vec3, Vertex, catmull_rom, chord_knots, line_length};
use crate::kinematics::{MuscleId, point_along};
use crate::model::Pose;

/// Of the greatest thickness: that of the flat tendon beyond the flesh.
const APONEUROSIS: f64 = 0.12;
/// Of the line before it: the width at which a fan meets its tendon's attachment.
const TIP_WIDTH: f64 = 0.14;
/// Where a sheet with no lines of its own follows the path, in parts of the path's length.
const PATH_STOPS: [f64; 4] = [0.2, 0.4, 0.6, 0.8];

pub(super) fn mesh(pose: Pose<'_>, id: MuscleId, look: &MuscleLook, sheet: &Sheet, detail: Detail) -> Mesh {
    let belly = &pose.model.muscles.bellies[id.0];
    // Each fibre is seen twice in a ring: on the outer face and on the inner one.
    let circle = circle(2 * detail.steps(7));
    let fibres: Vec<f64> = circle[..=circle.len() / 2].iter().map(|(_, cosine)| 0.5 - 0.5 * cosine).collect();
    let at_rest = cross_sections(sheet, None, &belly.rest_line, &fibres);
    let now = cross_sections(sheet, Some(&pose.state.kinematics.frames), &pose.posed().line(id, 0), &fibres);
    let knots = chord_knots(&at_rest.iter().map(|line| mean(line)).collect::<Vec<_>>());

    let rows = rows(look, belly.rest_part(), detail);
    let middle = |row: &Station| {
        (0..fibres.len()).map(|fibre| catmull_rom(|line| now[line][fibre], &knots, row.along)).collect()
    };
    let middles: Vec<Vec<Vec3>> = rows.iter().map(middle).collect();
    let normals = normals(&middles);
    let widths: Vec<f64> = middles.iter().map(|row| (row[row.len() - 1] - row[0]).norm()).collect();
    let widest = widths.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    // As many fibres to a metre as on a round belly of this volume.
    let across = (0.12 * (at_rest[1][fibres.len() - 1] - at_rest[1][0]).norm() / belly.rest_radius).min(1.5);

    // A ring of no thickness closes each end.
    let place = |ring: usize, side: usize| (ring.saturating_sub(1).min(rows.len() - 1), side.min(circle.len() - side));
    let mut mesh = Mesh::from_rings(rows.len() + 2, circle.len(), |ring, side| {
        let ((row, fibre), (sine, _)) = (place(ring, side), circle[side]);
        let Station { swell, groove, paleness, .. } = rows[row];
        // Where a fan narrows, it must not end up thicker than it is wide.
        let thickness = (APONEUROSIS + groove * swell.powf(0.6)) * (3.0 * widths[row] / widest).min(1.0).sqrt();
        let height = if ring == 0 || ring > rows.len() { 0.0 } else { 0.1 * belly.rest_radius * thickness };
        Vertex {
            openness: 0.7 + 0.3 * sine.abs().sqrt(),
            uv: Uv::new(across * fibres[fibre], paleness),
            ..Vertex::at(middles[row][fibre] + normals[row][fibre] * height * sine.signum() * sine.abs().powf(0.7))
        }
    });
    // A sheet with hardly any area cannot hold the volume, and is drawn no thicker than a ball would be.
    let scale = (volume(belly) / mesh.volume().max(f64::MIN_POSITIVE)).min(30.0);
    for (index, vertex) in mesh.vertices.iter_mut().enumerate() {
        let (row, fibre) = place(index / circle.len(), index % circle.len());
        vertex.position = middles[row][fibre].lerp(&vertex.position, scale);
    }
    mesh.smooth_normals();
    mesh
}

/// Where each of the `fibres` is on each line across the sheet, from its origin to its end. With no `frames`, at rest.
fn cross_sections(sheet: &Sheet, frames: Option<&[Frame]>, path: &[Point], fibres: &[f64]) -> Vec<Vec<Vec3>> {
    let sampled = |line: &SheetLine| -> Vec<Vec3> {
        let knots = chord_knots(&line.iter().map(|(_, rest)| rest.coords).collect::<Vec<_>>());
        let placed: Vec<Vec3> =
            line.iter().map(|(bone, rest)| frames.map_or(*rest, |frames| frames[bone.0] * rest).coords).collect();
        fibres.iter().map(|&fibre| catmull_rom(|index| placed[index], &knots, fibre)).collect()
    };
    let mut lines: Vec<Vec<Vec3>> = [&sheet.origin].into_iter().chain(&sheet.via).map(sampled).collect();
    let [start, tip] = [path[0], path[path.len() - 1]].map(|end| end.coords);
    let narrowed = |line: &[Vec3]| line.iter().map(|point| tip + (point - mean(line)) * TIP_WIDTH).collect();
    let end: Vec<Vec3> = sheet.insertion.as_ref().map_or_else(|| narrowed(&lines[lines.len() - 1]), sampled);
    for along in PATH_STOPS.into_iter().filter(|_| sheet.via.is_empty()) {
        let bend = point_along(path, along * line_length(path)).coords - start.lerp(&tip, along);
        lines.push(lines[0].iter().zip(&end).map(|(from, to)| from.lerp(to, along) + bend).collect());
    }
    lines.push(end);
    lines
}

fn mean(line: &[Vec3]) -> Vec3 {
    line.iter().sum::<Vec3>() / line.len() as f64
}

/// The belly's stations as parts of the whole sheet, and those of the flat tendon before it and after it.
fn rows(look: &MuscleLook, flesh @ [start, end]: [f64; 2], detail: Detail) -> Vec<Station> {
    let count = detail.steps(9);
    let own =
        stations(look, flesh, count).into_iter().map(|own| Station { along: start + (end - start) * own.along, ..own });
    let tendon = |outer: f64, inner: f64| {
        let steps = ((inner - outer).abs() * count as f64 - 0.1).ceil() as usize;
        (0..steps).map(move |step| {
            let along = outer + (inner - outer) * step as f64 / steps as f64;
            Station { along, swell: 0.0, groove: 1.0, paleness: 1.0 }
        })
    };
    tendon(0.0, start).chain(own).chain(tendon(1.0, end).rev()).collect()
}

/// Of a grid of points. They are the cross product of the ways across and along it, which makes its mesh face outwards.
fn normals(grid: &[Vec<Vec3>]) -> Vec<Vec<Vec3>> {
    let neighbours = |index: usize, count: usize| (index.saturating_sub(1), (index + 1).min(count - 1));
    let normal = |row: usize, fibre: usize| {
        let ((before, after), (left, right)) = (neighbours(row, grid.len()), neighbours(fibre, grid[row].len()));
        let normal = (grid[row][right] - grid[row][left]).cross(&(grid[after][fibre] - grid[before][fibre]));
        normal.try_normalize(f64::MIN_POSITIVE).unwrap_or_default()
    };
    (0..grid.len()).map(|row| (0..grid[row].len()).map(|fibre| normal(row, fibre)).collect()).collect()
}
