//! A skin as a net of points. Vertices in one place, as along a texture's seam, are one point, so that it never tears.

use std::collections::HashMap;

use super::{Driver, MorphTarget};
use crate::character::MeshPart;
use crate::geometry::Vec3;

pub(super) struct Graph {
    pub points: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub neighbours: Vec<Vec<u32>>,
    /// For each point, its vertices. A part that is rigid has none, so no morph target moves it.
    pub vertices: Vec<Vec<u32>>,
    /// For each vertex, its point.
    pub point_of: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    /// For each point, its triangles.
    fans: Vec<Vec<u32>>,
}

impl Graph {
    pub fn new(parts: &[MeshPart]) -> Graph {
        let (mut known, mut points, mut vertices) = (HashMap::new(), Vec::new(), Vec::<Vec<u32>>::new());
        let (mut point_of, mut triangles) = (Vec::new(), Vec::new());
        for part in parts {
            let first = point_of.len();
            for vertex in &part.mesh.vertices {
                let point = *known
                    .entry(<[u32; 3]>::from(vertex.position.map(|own| (own as f32 + 0.0).to_bits())))
                    .or_insert_with(|| {
                        points.push(vertex.position);
                        vertices.push(Vec::new());
                        points.len() as u32 - 1
                    });
                vertices[point as usize].extend((!part.is_rigid).then_some(point_of.len() as u32));
                point_of.push(point);
            }
            triangles.extend(
                part.mesh.triangles.iter().map(|triangle| triangle.map(|index| point_of[first + index as usize])),
            );
        }
        let (mut neighbours, mut fans) = (vec![Vec::new(); points.len()], vec![Vec::new(); points.len()]);
        for (index, triangle) in triangles.iter().enumerate() {
            for (corner, &point) in triangle.iter().enumerate() {
                fans[point as usize].push(index as u32);
                neighbours[point as usize].extend([triangle[(corner + 1) % 3], triangle[(corner + 2) % 3]]);
            }
        }
        for own in &mut neighbours {
            own.sort_unstable();
            own.dedup();
        }
        let mut graph = Graph { points, normals: Vec::new(), neighbours, vertices, point_of, triangles, fans };
        graph.normals = (0..graph.points.len()).map(|point| graph.normal(point, |_| Vec3::zeros())).collect();
        graph
    }

    /// With each point moved by its `shift`.
    fn normal(&self, point: usize, shift: impl Fn(u32) -> Vec3) -> Vec3 {
        let corners = self.fans[point]
            .iter()
            .map(|&triangle| self.triangles[triangle as usize].map(|own| self.points[own as usize] + shift(own)));
        corners
            .map(|[a, b, c]| (b - a).cross(&(c - a)))
            .sum::<Vec3>()
            .try_normalize(f64::MIN_POSITIVE)
            .unwrap_or_default()
    }

    /// From the shifts of some points.
    pub fn morph_target(&self, name: String, driver: Driver, shifts: &[(u32, Vec3)]) -> MorphTarget {
        let by_point: HashMap<u32, Vec3> = shifts.iter().copied().collect();
        let mut all: Vec<(u32, [f32; 3], [f32; 3])> = Vec::new();
        for &(point, shift) in shifts {
            // Half of the way is as far as most weights go.
            let halfway =
                self.normal(point as usize, |own| by_point.get(&own).map_or(Vec3::zeros(), |shift| shift * 0.5));
            let turn = ((halfway - self.normals[point as usize]) * 2.0).cap_magnitude(0.8);
            all.extend(
                self.vertices[point as usize].iter().map(|&vertex| (vertex, shift.cast().into(), turn.cast().into())),
            );
        }
        all.sort_unstable_by_key(|own| own.0);
        let (vertices, positions, normals) = all.into_iter().collect();
        MorphTarget { name, driver, vertices, positions, normals }
    }
}
