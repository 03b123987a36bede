//! Tidies the mesh that comes from the grid.

use super::graph::Graph;
use crate::character::MeshPart;
use crate::geometry::{Mesh, Vec3};

const SMOOTHING_ROUNDS: usize = 4;

/// A stray bubble would be a second surface.
pub(super) fn largest_piece(mesh: Mesh) -> Mesh {
    let mut leaders: Vec<u32> = (0..mesh.vertices.len() as u32).collect();
    fn leader(leaders: &mut [u32], mut vertex: u32) -> u32 {
        while leaders[vertex as usize] != vertex {
            leaders[vertex as usize] = leaders[leaders[vertex as usize] as usize];
            vertex = leaders[vertex as usize];
        }
        vertex
    }
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|vertex| leader(&mut leaders, vertex));
        (leaders[b as usize], leaders[c as usize]) = (a, a);
    }
    let pieces: Vec<u32> = (0..leaders.len() as u32).map(|vertex| leader(&mut leaders, vertex)).collect();
    let mut sizes = vec![0; pieces.len()];
    pieces.iter().for_each(|&piece| sizes[piece as usize] += 1);
    let largest = (0..sizes.len() as u32).max_by_key(|&piece| sizes[piece as usize]);

    let (mut kept, mut numbers) = (Mesh::default(), Vec::new());
    for (vertex, &piece) in mesh.vertices.iter().zip(&pieces) {
        numbers.push(kept.vertices.len() as u32);
        kept.vertices.extend((Some(piece) == largest).then_some(vertex));
    }
    let own = mesh.triangles.iter().filter(|triangle| Some(pieces[triangle[0] as usize]) == largest);
    kept.triangles = own.map(|triangle| triangle.map(|vertex| numbers[vertex as usize])).collect();
    kept
}

/// Taubin's smoothing takes out the ripples of the grid, and shrinks nothing.
pub(super) fn smoothed(mesh: Mesh) -> Mesh {
    let mut parts = [MeshPart::plain(mesh)];
    let mut graph = Graph::new(&parts);
    for step in [0.6, -0.62].repeat(SMOOTHING_ROUNDS) {
        let mean = |near: &Vec<u32>| {
            near.iter().map(|&other| graph.points[other as usize]).sum::<Vec3>() / near.len().max(1) as f64
        };
        graph.points =
            graph.points.iter().zip(&graph.neighbours).map(|(point, near)| point.lerp(&mean(near), step)).collect();
    }
    let mut mesh = std::mem::take(&mut parts[0].mesh);
    for (vertex, &point) in mesh.vertices.iter_mut().zip(&graph.point_of) {
        vertex.position = graph.points[point as usize];
    }
    mesh.smooth_normals();
    for _ in 0..2 {
        blur_normals(&mut mesh);
    }
    mesh
}

/// Each becomes the mean of itself and its neighbours.
fn blur_normals(mesh: &mut Mesh) {
    let mut sums: Vec<Vec3> = mesh.vertices.iter().map(|vertex| vertex.normal).collect();
    for &[a, b, c] in &mesh.triangles {
        for (own, other) in [(a, b), (b, c), (c, a)] {
            sums[own as usize] += mesh.vertices[other as usize].normal;
        }
    }
    for (vertex, sum) in mesh.vertices.iter_mut().zip(sums) {
        vertex.normal = sum.try_normalize(1e-9).unwrap_or(vertex.normal);
    }
}
