//! A closed triangle surface whose vertices are shared, with texture coordinates at each corner.

use std::collections::HashMap;

use nalgebra::Vector2;

use super::{Mesh, Vec3, Vertex, bounds, corner_signs};

pub(crate) type Uv = Vector2<f64>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Surface {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// One for each triangle, with v upwards.
    pub uvs: Vec<[Uv; 3]>,
}

impl Surface {
    /// From −1 to 1.
    pub fn cube() -> Surface {
        let positions = (0..8).map(corner_signs).collect();
        let faces = [[4, 5, 7, 6], [1, 0, 2, 3], [5, 1, 3, 7], [0, 4, 6, 2], [6, 7, 3, 2], [0, 1, 5, 4]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        let mut cube = Surface { positions, triangles, uvs: Vec::new() };
        cube.project_uvs();
        cube
    }

    pub fn corners(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.positions[index as usize])
    }

    pub fn bounds(&self) -> [Vec3; 2] {
        bounds(&self.positions)
    }

    /// Negative if the triangles face inwards.
    pub fn volume(&self) -> f64 {
        let volumes =
            self.triangles.iter().map(|triangle| self.corners(triangle).map(|corner| corner - self.positions[0]));
        volumes.map(|[a, b, c]| a.dot(&b.cross(&c)) / 6.0).sum()
    }

    pub fn turn_inside_out(&mut self) {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        self.uvs.iter_mut().for_each(|corners| corners.swap(1, 2));
    }

    /// Lays the texture on from each side of the bounding box.
    pub fn project_uvs(&mut self) {
        let [low, high] = self.bounds();
        let project = |triangle: &[u32; 3]| {
            let [a, b, c] = self.corners(triangle);
            let normal = (b - a).cross(&(c - a));
            let (axis, sign) = (normal.iamax(), normal[normal.iamax()].signum());
            [a, b, c].map(|corner| (corner - 0.5 * (low + high)).component_div(&(high - low))).map(|at| {
                [Uv::new(-sign * at.z, at.y), Uv::new(at.x, -sign * at.z), Uv::new(sign * at.x, at.y)][axis]
                    .add_scalar(0.5)
            })
        };
        self.uvs = self.triangles.iter().map(project).collect();
    }

    pub fn longest_edge(&self) -> f64 {
        let edges =
            self.triangles.iter().map(|triangle| self.corners(triangle)).flat_map(|[a, b, c]| [a - b, b - c, c - a]);
        edges.map(|edge| edge.norm()).fold(0.0, f64::max)
    }

    /// Cuts each triangle into four.
    pub fn subdivide(&mut self) {
        fn quarters<T: Copy>([a, b, c]: [T; 3], mut middle: impl FnMut(T, T) -> T) -> [[T; 3]; 4] {
            let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        }
        let (positions, mut middles) = (&mut self.positions, HashMap::new());
        let mut middle = |a: u32, b: u32| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                positions.push(0.5 * (positions[a as usize] + positions[b as usize]));
                positions.len() as u32 - 1
            })
        };
        self.triangles = self.triangles.iter().flat_map(|&triangle| quarters(triangle, &mut middle)).collect();
        self.uvs = self.uvs.iter().flat_map(|&corners| quarters(corners, |a, b| 0.5 * (a + b))).collect();
    }

    /// A triangle with an edge that no other triangle runs back along: the rim of a hole.
    pub fn open_triangle(&self) -> Option<usize> {
        let edges = |&[a, b, c]: &[u32; 3]| [(a, b), (b, c), (c, a)];
        let mut counts: HashMap<(u32, u32), u32> = HashMap::new();
        self.triangles.iter().flat_map(edges).for_each(|edge| *counts.entry(edge).or_default() += 1);
        self.triangles
            .iter()
            .position(|triangle| edges(triangle).iter().any(|&(a, b)| counts.get(&(a, b)) != counts.get(&(b, a))))
    }

    /// Smoothly shaded, with the same vertices and no texture coordinates.
    pub fn mesh(&self) -> Mesh {
        let mut mesh = Mesh {
            vertices: self.positions.iter().map(|&position| Vertex::at(position)).collect(),
            triangles: self.triangles.clone(),
        };
        mesh.smooth_normals();
        mesh
    }

    /// As [`Surface::mesh`], with a vertex on each side of the texture's seams.
    pub fn textured_mesh(&self) -> Mesh {
        let shared = self.mesh().vertices;
        let (mut vertices, mut known) = (Vec::new(), HashMap::new());
        let mut vertex = |index: u32, uv: Uv| {
            *known.entry((index, uv.map(f64::to_bits))).or_insert_with(|| {
                vertices.push(Vertex { uv, ..shared[index as usize] });
                vertices.len() as u32 - 1
            })
        };
        let triangles = self
            .triangles
            .iter()
            .zip(&self.uvs)
            .map(|(triangle, uvs)| [0, 1, 2].map(|corner| vertex(triangle[corner], uvs[corner])));
        Mesh { triangles: triangles.collect(), vertices }
    }
}
