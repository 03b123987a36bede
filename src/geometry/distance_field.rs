//! Distances on a grid of cubic cells, and the surface at one of them.

use fast_surface_nets::ndshape::RuntimeShape;
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};

use super::{Mesh, Vec3, Vertex};

/// A squared distance in cells that stands for none.
const FAR: f32 = 1e12;

/// The lesser of two distances, with the crease between them rounded over the distance `blend`.
pub(crate) fn smooth_min(a: f64, b: f64, blend: f64) -> f64 {
    a.min(b) - (blend - (a - b).abs()).max(0.0).powi(2) / (4.0 * blend)
}

/// A value at each corner of its cells, with x changing fastest.
pub(crate) struct Grid {
    low: Vec3,
    cell: f64,
    counts: [usize; 3],
    pub values: Vec<f32>,
}

impl Grid {
    /// Over a box, with no seeds yet.
    pub fn new([low, high]: [Vec3; 2], cell: f64) -> Grid {
        let counts: [usize; 3] = (high - low).map(|side| (side / cell).ceil() as usize + 1).into();
        Grid { low, cell, counts, values: vec![FAR; counts.iter().product()] }
    }

    fn strides(&self) -> [usize; 3] {
        [1, self.counts[0], self.counts[0] * self.counts[1]]
    }

    /// Calls `visit` with the place and the value of each corner within a box.
    pub fn each_within(&mut self, [from, to]: [Vec3; 2], mut visit: impl FnMut(Vec3, &mut f32)) {
        let range = |axis: usize| {
            let cells = |at: &Vec3| (at[axis] - self.low[axis]) / self.cell;
            cells(&from).ceil() as usize..(cells(&to) as usize + 1).min(self.counts[axis])
        };
        let (xs, ys, zs, [_, row, layer]) = (range(0), range(1), range(2), self.strides());
        for (y, z) in zs.flat_map(|z| ys.clone().map(move |y| (y, z))) {
            for x in xs.clone() {
                visit(
                    self.low + Vec3::new(x as f64, y as f64, z as f64) * self.cell,
                    &mut self.values[x + row * y + layer * z],
                );
            }
        }
    }

    /// Makes the corner that is nearest to a point a seed.
    pub fn seed(&mut self, point: &Vec3) {
        let strides = self.strides();
        let index = |axis: usize| {
            (((point[axis] - self.low[axis]) / self.cell).round() as usize).min(self.counts[axis] - 1) * strides[axis]
        };
        let index = index(0) + index(1) + index(2);
        self.values[index] = 0.0;
    }

    /// Calls `change` on each line of values along each axis in turn.
    fn each_line(&mut self, mut change: impl FnMut(&[f32], &mut [f32])) {
        for (count, stride) in self.counts.into_iter().zip(self.strides()) {
            let (mut line, mut changed) = (vec![0.0; count], vec![0.0; count]);
            for block in self.values.chunks_exact_mut(count * stride) {
                for first in 0..stride {
                    line.iter_mut().zip(block[first..].iter().step_by(stride)).for_each(|(own, value)| *own = *value);
                    change(&line, &mut changed);
                    block[first..].iter_mut().step_by(stride).zip(&changed).for_each(|(value, own)| *value = *own);
                }
            }
        }
    }

    /// From seeds, which are 0, to the metres from the nearest one. Distances beyond `farthest` come out as about that.
    pub fn measure(&mut self, farthest: f64) {
        let reach = (farthest / self.cell).ceil() as usize + 1;
        self.each_line(|line, changed| {
            changed.copy_from_slice(line);
            for step in 1..reach.min(line.len()) {
                let squared = (step * step) as f32;
                changed.iter_mut().zip(&line[step..]).for_each(|(own, other)| *own = own.min(other + squared));
                changed[step..].iter_mut().zip(line).for_each(|(own, other)| *own = own.min(other + squared));
            }
        });
        self.values.iter_mut().for_each(|value| *value = value.sqrt().min(reach as f32) * self.cell as f32);
    }

    /// Makes seeds of all that a ball of this radius can reach from outside, and of nothing else.
    pub fn seed_outside(&mut self, radius: f64) {
        let (strides, mut is_outside, mut waiting) = (self.strides(), vec![false; self.values.len()], vec![0usize]);
        while let Some(index) = waiting.pop() {
            // The grid's rim is all outside, so a step that wraps round an edge does no harm.
            for next in strides.into_iter().flat_map(|stride| [index.wrapping_sub(stride), index + stride]) {
                if self.values.get(next).is_some_and(|&distance| f64::from(distance) > radius)
                    && !std::mem::replace(&mut is_outside[next], true)
                {
                    waiting.push(next);
                }
            }
        }
        self.values
            .iter_mut()
            .zip(is_outside)
            .for_each(|(value, is_outside)| *value = if is_outside { 0.0 } else { FAR });
    }

    /// A binomial blur, over about one cell.
    pub fn blur(&mut self) {
        self.each_line(|line, changed| {
            changed.copy_from_slice(line);
            for (own, near) in changed.iter_mut().skip(2).zip(line.windows(5)) {
                *own = (near[0] + near[4] + 4.0 * (near[1] + near[3]) + 6.0 * near[2]) / 16.0;
            }
        });
    }

    /// Where the values pass 0. The inside is negative. It has no normals yet.
    pub fn surface(&self) -> Mesh {
        let (counts, mut found) = (self.counts.map(|count| count as u32), SurfaceNetsBuffer::default());
        surface_nets(
            &self.values,
            &RuntimeShape::<u32, 3>::new(counts),
            [0; 3],
            counts.map(|count| count - 1),
            &mut found,
        );
        let vertices =
            found.positions.iter().map(|at| Vertex::at(self.low + Vec3::from(at.map(f64::from)) * self.cell));
        Mesh { vertices: vertices.collect(), triangles: found.indices.as_chunks().0.to_vec() }
    }
}
