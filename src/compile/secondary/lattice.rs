//! Fills a closed surface with a lattice of cells.

use std::collections::{BTreeMap, BTreeSet};

use crate::geometry::{Surface, Vec3};
use crate::secondary::Embedding;

/// Nodes outside the surface move this much of the way to it, so that the body rests on its skin.
/// All the way could flatten a cell.
const SNAP: f64 = 0.9;

type Place = [usize; 3];

pub(super) struct Lattice {
    pub nodes: Vec<Vec3>,
    pub cells: Vec<[u32; 8]>,
    /// Each cell's edges and the diagonals of its faces, with a cell that it belongs to.
    pub springs: Vec<([u32; 2], u32)>,
    pub embedding: Vec<Embedding>,
}

/// The number of cells along each axis, for cells about `cell_size` wide.
pub(super) fn counts(surface: &Surface, cell_size: f64) -> Place {
    let [low, high] = surface.bounds();
    [0, 1, 2].map(|axis| ((high - low)[axis] / cell_size).round().max(1.0) as usize)
}

fn corner_of(cell: Place, corner: usize) -> Place {
    [0, 1, 2].map(|axis| cell[axis] + (corner >> axis & 1))
}

/// `snaps` is false for a surface that the lattice already fits.
pub(super) fn fill(surface: &Surface, counts: Place, snaps: bool) -> Lattice {
    let [low, high] = surface.bounds();
    let step = (high - low).component_div(&Vec3::from(counts.map(|count| count as f64)));
    let position = |place: Place| low + Vec3::from(place.map(|index| index as f64)).component_mul(&step);
    let in_cells: Vec<Vec3> = surface.positions.iter().map(|vertex| (vertex - low).component_div(&step)).collect();
    let homes: Vec<Place> =
        in_cells.iter().map(|at| [0, 1, 2].map(|axis| (at[axis] as usize).min(counts[axis] - 1))).collect();

    let crossings = crossings(surface, &in_cells, counts);
    let is_inside = |[x, y, z]: Place| {
        crossings[y * (counts[2] + 1) + z].iter().filter(|&&crossing| crossing < x as f64).count() % 2 == 1
    };
    let every_cell =
        (0..counts[0]).flat_map(|x| (0..counts[1]).flat_map(move |y| (0..counts[2]).map(move |z| [x, y, z])));
    let filled = every_cell.filter(|&cell| (0..8).any(|corner| is_inside(corner_of(cell, corner))));
    let places: Vec<Place> = filled.chain(homes.iter().copied()).collect::<BTreeSet<_>>().into_iter().collect();

    let (mut ids, mut node_places) = (BTreeMap::new(), Vec::new());
    let mut id_of = |place: Place| {
        *ids.entry(place).or_insert_with(|| {
            node_places.push(place);
            node_places.len() as u32 - 1
        })
    };
    let cells: Vec<[u32; 8]> =
        places.iter().map(|&cell| std::array::from_fn(|corner| id_of(corner_of(cell, corner)))).collect();
    let cell_of = |home: &Place| places.partition_point(|place| place < home);

    let mut nodes: Vec<Vec3> = node_places.iter().map(|&place| position(place)).collect();
    if snaps {
        // For each node: how far its nearest vertex is, and the way to the surface there.
        let mut nearest = vec![(f64::MAX, Vec3::zeros()); nodes.len()];
        for (vertex, home) in surface.mesh().vertices.iter().zip(&homes) {
            for node in cells[cell_of(home)].map(|node| node as usize) {
                let away = nodes[node] - vertex.position;
                if away.norm() < nearest[node].0 && !is_inside(node_places[node]) {
                    nearest[node] = (away.norm(), vertex.normal * away.dot(&vertex.normal).max(0.0));
                }
            }
        }
        nodes.iter_mut().zip(nearest).for_each(|(node, (_, outside))| *node -= outside * SNAP);
    }

    let embedding = (0..homes.len()).map(|vertex| {
        let (cell, blend) =
            (cell_of(&homes[vertex]), in_cells[vertex] - Vec3::from(homes[vertex].map(|index| index as f64)));
        let (base, axes) = Embedding::base(&blend, &cells[cell].map(|node| nodes[node as usize]));
        Embedding { cell, blend, remainder: axes.tr_mul(&(surface.positions[vertex] - base)) }
    });
    Lattice { embedding: embedding.collect(), springs: springs(&cells), nodes, cells }
}

/// For each row of nodes along x, where it crosses the surface. `vertices` are in cells.
fn crossings(surface: &Surface, vertices: &[Vec3], counts: Place) -> Vec<Vec<f64>> {
    let mut rows = vec![Vec::new(); (counts[1] + 1) * (counts[2] + 1)];
    // Rows are nudged by an odd amount, so that none runs exactly through an edge.
    let nudge = Vec3::new(0.0, 1.234_567e-7, 2.718_281e-7);
    for triangle in &surface.triangles {
        let [a, b, c] = triangle.map(|index| vertices[index as usize] - nudge);
        let (low, high) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c));
        let range = |axis: usize| low[axis].ceil() as usize..=(high[axis] as usize).min(counts[axis]);
        for (y, z) in range(1).flat_map(|y| range(2).map(move |z| (y, z))) {
            let area = |from: Vec3, to: Vec3| {
                (from.y - y as f64) * (to.z - z as f64) - (from.z - z as f64) * (to.y - y as f64)
            };
            let weights = Vec3::new(area(b, c), area(c, a), area(a, b));
            if weights.min() > 0.0 || weights.max() < 0.0 {
                rows[y * (counts[2] + 1) + z].push(weights.dot(&Vec3::new(a.x, b.x, c.x)) / weights.sum());
            }
        }
    }
    rows
}

fn springs(cells: &[[u32; 8]]) -> Vec<([u32; 2], u32)> {
    let mut springs = BTreeMap::new();
    for (index, cell) in cells.iter().enumerate() {
        for (a, b) in (0..8_usize).flat_map(|a| (0..a).map(move |b| (a, b))) {
            // One diagonal to a face would be cheaper, but dimples the surface like a quilt.
            if (a ^ b).count_ones() <= 2 {
                springs.entry([cell[a].min(cell[b]), cell[a].max(cell[b])]).or_insert(index as u32);
            }
        }
    }
    // Neighbours in the list then share no node, so the processor can work on several at once.
    let sorted: Vec<_> = springs.into_iter().collect();
    let stride = 37;
    sorted
        .chunks(stride * 16)
        .flat_map(|block| (0..stride).flat_map(move |first| block.iter().skip(first).step_by(stride)))
        .copied()
        .collect()
}
