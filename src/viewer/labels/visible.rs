//! Which part is seen at each place of a picture, and a good spot on each to point at.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Page, Pixel};
use crate::geometry::{Vec3, each_cell};
use crate::scene::{Figure, Finish, Part, Scene};

/// Cells up the picture. That finds a tendon, and takes about ten milliseconds for a whole body.
const ROWS: usize = 360;
const MOST_COLUMNS: usize = 4 * ROWS;

/// A coarse depth buffer, sampled at the middle of each cell.
pub(super) struct PartMap {
    /// The part, and whether it is its flesh.
    cells: Vec<Option<(Part, bool)>>,
    columns: usize,
    /// In pixels.
    cell_size: Pixel,
}

pub(super) struct PartSpot {
    pub part: Part,
    pub at: Pixel,
}

impl PartMap {
    pub fn new(scene: &Scene, figure: &Figure, Page { camera, size: [width, height], .. }: Page) -> PartMap {
        let aspect = f64::from(width / height);
        let columns = ((ROWS as f64 * aspect).round() as usize).clamp(1, MOST_COLUMNS);
        let cell_size = [width / columns as f32, height / ROWS as f32];
        let mut map = PartMap { cells: vec![None; columns * ROWS], columns, cell_size };
        let mut nearness = vec![0.0; map.cells.len()];
        let (to_view, eye, lens) = (camera.axes().transpose(), camera.eye(), camera.lens());
        for shape in scene.shapes.iter().filter(|shape| !matches!(shape.finish, Finish::Clear { .. })) {
            let (axes, origin) = (to_view * shape.placement.axes, to_view * (shape.placement.origin - eye));
            // Its column, its row, and one over its depth, which changes evenly across a triangle.
            let on_map = |position: &Vec3| {
                let local = axes * position + origin;
                let near = -local.z.recip();
                let (across, up) = (local.x * near / (lens * aspect), local.y * near / lens);
                Vec3::new(0.5 * (1.0 + across) * columns as f64 - 0.5, 0.5 * (1.0 - up) * ROWS as f64 - 0.5, near)
            };
            let mesh = scene.mesh(figure, shape.mesh);
            let corners: Vec<Vec3> = mesh.vertices.iter().map(|vertex| on_map(&vertex.position)).collect();
            let triangles = mesh.triangles().iter().map(|own| own.map(|index| corners[index as usize]));
            for triangle in triangles.filter(|corners| corners.iter().all(|corner| corner.z > 0.0)) {
                each_cell(triangle.map(|corner| corner.xy()), [columns, ROWS], |cell, shares| {
                    let near = shares.dot(&Vec3::from(triangle.map(|corner| corner.z)));
                    // Signs are drawn in front of all else.
                    let near = if shape.finish == Finish::Overlay { f64::INFINITY } else { near };
                    if near > nearness[cell] {
                        (nearness[cell], map.cells[cell]) = (near, Some((shape.part, shape.finish == Finish::Flesh)));
                    }
                });
            }
        }
        map
    }

    pub fn parts(&self) -> HashSet<Part> {
        self.cells.chunk_by(|a, b| a == b).filter_map(|run| Some(run[0]?.0)).collect()
    }

    /// The leftmost and the rightmost pixel that shows anything.
    pub fn extent(&self) -> [f32; 2] {
        let filled = (0..self.cells.len()).filter(|&cell| self.cells[cell].is_some()).map(|cell| self.middle(cell)[0]);
        filled.fold([f32::MAX, 0.0], |[left, right], x| [left.min(x), right.max(x)])
    }

    /// One for each part that shows between these distances from the left, with the most visible part first.
    pub fn spots(&self, across: Range<f32>) -> Vec<PartSpot> {
        let mut cells_of: HashMap<Part, Vec<usize>> = HashMap::new();
        for (cell, seen) in self.cells.iter().enumerate().filter(|(cell, _)| across.contains(&self.middle(*cell)[0])) {
            seen.iter().for_each(|(part, _)| cells_of.entry(*part).or_default().push(cell));
        }
        let mut regions: Vec<(Part, Vec<usize>)> = cells_of.into_iter().collect();
        regions.sort_by_key(|(_, cells)| (std::cmp::Reverse(cells.len()), cells[0]));
        let insets = self.insets();
        regions
            .into_iter()
            .map(|(part, cells)| PartSpot { part, at: self.middle(self.best_cell(cells, &insets)) })
            .collect()
    }

    /// On flesh if there is any, well inside the region, and near its middle, which keeps it steady in a video.
    fn best_cell(&self, mut cells: Vec<usize>, insets: &[u16]) -> usize {
        let is_flesh = |cell: &usize| matches!(self.cells[*cell], Some((_, true)));
        if cells.iter().any(is_flesh) {
            cells.retain(is_flesh);
        }
        let middle =
            [0, 1].map(|axis| cells.iter().map(|&cell| self.middle(cell)[axis]).sum::<f32>() / cells.len() as f32);
        let deepest = cells.iter().map(|&cell| insets[cell]).max().unwrap_or(0);
        let distance = |&cell: &usize| (self.middle(cell)[0] - middle[0]).hypot(self.middle(cell)[1] - middle[1]);
        let inner = cells.iter().copied().filter(|&cell| 3 * insets[cell] >= 2 * deepest);
        inner.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(cells[0])
    }

    /// For each cell, the steps to the edge of its region: one pass from the upper left, and one back.
    fn insets(&self) -> Vec<u16> {
        let (count, mut insets) = (self.cells.len(), vec![u16::MAX; self.cells.len()]);
        let forwards = (0..count).map(|cell| (cell, [cell.wrapping_sub(1), cell.wrapping_sub(self.columns)]));
        let backwards = (0..count).rev().map(|cell| (cell, [cell + 1, cell + self.columns]));
        for (cell, neighbours) in forwards.chain(backwards) {
            for other in neighbours {
                let beyond = if self.cells.get(other) == Some(&self.cells[cell]) { insets[other] } else { 0 };
                insets[cell] = insets[cell].min(beyond.saturating_add(1));
            }
        }
        insets
    }

    fn middle(&self, cell: usize) -> Pixel {
        let [column, row] = [cell % self.columns, cell / self.columns].map(|index| index as f32 + 0.5);
        [column * self.cell_size[0], row * self.cell_size[1]]
    }
}
