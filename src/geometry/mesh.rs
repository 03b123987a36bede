//! Triangle meshes, and the round forms that everything is built from.

use std::f64::consts::{PI, TAU};

use nalgebra::Matrix3;

use super::{Uv, Vec3};

/// How finely round things are cut into triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// For files and crowds, where size counts.
    Sparse,
    /// What the viewer draws with no GPU.
    Coarse,
    /// For close-ups.
    Fine,
}

impl Detail {
    /// The number of steps for a form that has `coarse` of them at that detail.
    pub(crate) fn steps(self, coarse: usize) -> usize {
        match self {
            Detail::Sparse => (3 * coarse).div_ceil(4).max(coarse.min(4)),
            Detail::Coarse => coarse,
            Detail::Fine => 2 * coarse,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// How much light reaches it, from 0 in a deep hollow to 1.
    pub openness: f64,
    pub uv: Uv,
    /// Linear red, green and blue, which multiply its shape's colour.
    pub tint: [f32; 3],
}

impl Vertex {
    /// In the open, and with no normal yet.
    pub fn at(position: Vec3) -> Vertex {
        Vertex { position, normal: Vec3::zeros(), openness: 1.0, uv: Uv::zeros(), tint: [1.0; 3] }
    }
}

/// A triangle mesh, in its own axes.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// A linear map and then a shift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub axes: Matrix3<f64>,
    pub origin: Vec3,
}

impl Placement {
    pub fn identity() -> Self {
        Placement { axes: Matrix3::identity(), origin: Vec3::zeros() }
    }

    pub fn inverse(&self) -> Option<Placement> {
        self.axes.try_inverse().map(|axes| Placement { axes, origin: -axes * self.origin })
    }

    pub fn scaled(origin: Vec3, scale: Vec3) -> Self {
        Placement { axes: Matrix3::from_diagonal(&scale), origin }
    }

    #[inline]
    pub fn rigid(frame: &super::Frame) -> Self {
        Placement { axes: frame.rotation.to_rotation_matrix().into_inner(), origin: frame.translation.vector }
    }

    /// Takes Y to `along`, and scales the other two axes by `radii`, with Z as near to `front` as it can be.
    pub fn along(origin: Vec3, along: Vec3, front: Vec3, [x_radius, z_radius]: [f64; 2]) -> Self {
        let y = along.try_normalize(f64::MIN_POSITIVE).unwrap_or_else(Vec3::y);
        let x = y.cross(&front).try_normalize(1e-9).unwrap_or_else(|| y.cross(&Vec3::ith(y.iamin(), 1.0)).normalize());
        Placement { axes: Matrix3::from_columns(&[x * x_radius, along, x.cross(&y) * z_radius]), origin }
    }

    #[inline]
    pub fn point(&self, point: &Vec3) -> Vec3 {
        self.axes * point + self.origin
    }

    /// The inverse of [`Placement::point`], where the axes only turn.
    #[inline]
    pub fn undo_rigid(&self, point: &Vec3) -> Vec3 {
        self.undo_turn(&(point - self.origin))
    }

    /// The same for a vector.
    #[inline]
    pub fn undo_turn(&self, vector: &Vec3) -> Vec3 {
        Vec3::new(self.axes.column(0).dot(vector), self.axes.column(1).dot(vector), self.axes.column(2).dot(vector))
    }

    #[inline]
    pub fn after(&self, first: &Placement) -> Placement {
        Placement { axes: self.axes * first.axes, origin: self.point(&first.origin) }
    }

    /// Maps normals, up to their length. Unlike an inverse, it exists for a flattened form too.
    pub fn normal_map(&self) -> Matrix3<f64> {
        let [x, y, z] = [0, 1, 2].map(|axis| self.axes.column(axis).into_owned());
        let cofactors = Matrix3::from_columns(&[y.cross(&z), z.cross(&x), x.cross(&y)]);
        cofactors * (self.axes.determinant().signum() / cofactors.amax().max(f64::MIN_POSITIVE))
    }
}

impl Mesh {
    /// Each vertex's position.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = [f32; 3]> {
        self.vertices.iter().map(|vertex| vertex.position.cast().into())
    }

    /// Each vertex's unit normal.
    pub fn normals(&self) -> impl ExactSizeIterator<Item = [f32; 3]> {
        self.vertices.iter().map(|vertex| vertex.normal.cast().into())
    }

    /// Each vertex's place in a texture, with v upwards. They are 0 on a mesh that has no picture.
    pub fn texture_coordinates(&self) -> impl ExactSizeIterator<Item = [f32; 2]> {
        self.vertices.iter().map(|vertex| vertex.uv.cast().into())
    }

    /// Each vertex's linear red, green and blue, which multiply its shape's colour. They are 1 on all but a skin.
    pub fn tints(&self) -> impl ExactSizeIterator<Item = [f32; 3]> {
        self.vertices.iter().map(|vertex| vertex.tint)
    }

    /// Indices of vertices, counter-clockwise as seen from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// A closed-around surface through `rings` rings of `sides` points. `point` gets the ring's index and
    /// the cosine and sine of an angle that runs from +Z towards +X as the rings rise along +Y.
    pub(crate) fn rings(rings: usize, sides: usize, point: impl Fn(usize, f64, f64) -> Vec3) -> Mesh {
        let mut mesh = Mesh::from_rings(rings, sides, |ring, side| {
            let (sine, cosine) = (TAU * side as f64 / sides as f64).sin_cos();
            Vertex::at(point(ring, cosine, sine))
        });
        mesh.smooth_normals();
        mesh
    }

    /// As [`Mesh::rings`], with each whole `vertex` by its ring and its side.
    pub(crate) fn from_rings(rings: usize, sides: usize, vertex: impl Fn(usize, usize) -> Vertex) -> Mesh {
        let mut mesh =
            Mesh { vertices: Vec::with_capacity(rings * sides), triangles: Vec::with_capacity(2 * rings * sides) };
        for (ring, side) in (0..rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            mesh.vertices.push(vertex(ring, side));
            if ring > 0 {
                let index = |ring: usize, side: usize| (ring * sides + side % sides) as u32;
                let [a, b, c, d] =
                    [index(ring - 1, side), index(ring - 1, side + 1), index(ring, side + 1), index(ring, side)];
                mesh.triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        mesh
    }

    /// Turns a profile of `[radius, y]` about the Y axis.
    pub(crate) fn lathe(profile: &[[f64; 2]], sides: usize) -> Mesh {
        Mesh::rings(profile.len(), sides, |ring, cosine, sine| {
            let [radius, y] = profile[ring];
            Vec3::new(radius * sine, y, radius * cosine)
        })
    }

    /// Of radius 1, with its poles on Y.
    pub(crate) fn sphere(sides: usize) -> Mesh {
        let steps = (sides * 3).div_ceil(4);
        let profile: Vec<_> =
            (0..=steps).map(|step| (PI * step as f64 / steps as f64).sin_cos()).map(|(sin, cos)| [sin, -cos]).collect();
        let mut mesh = Mesh::lathe(&profile, sides);
        mesh.vertices.iter_mut().for_each(|vertex| vertex.normal = vertex.position);
        mesh
    }

    /// A box about the origin, with rounded corners around Z and bevelled edges.
    pub(crate) fn slab(half: Vec3, detail: Detail) -> Mesh {
        let corner = 0.12 * half.xy().min();
        let bevel = (0.4 * half.z).min(0.4 * corner);
        // Each ring's inset from the outline and its z, from the front's middle to the back's. Doubled
        // rings keep the flat faces' normals flat.
        let front = [
            (f64::MAX, half.z),
            (1.3 * bevel, half.z),
            (bevel, half.z),
            (0.0, half.z - bevel),
            (0.0, half.z - 1.3 * bevel),
        ];
        let rings: Vec<(f64, f64)> =
            front.into_iter().chain(front.into_iter().rev().map(|(inset, z)| (inset, -z))).collect();
        Mesh::rings(rings.len(), 4 * detail.steps(4), |ring, cosine, sine| {
            // Half a step round, so that no point lies on an axis.
            let turn =
                nalgebra::Rotation2::new(PI / (4 * detail.steps(4)) as f64) * nalgebra::Vector2::new(cosine, sine);
            let (inset, z) = rings[rings.len() - 1 - ring];
            let outline = turn.map(f64::signum).component_mul(&half.xy().add_scalar(-corner))
                + turn * (corner - inset.min(corner));
            if inset == f64::MAX { Vec3::z() * z } else { outline.push(z) }
        })
    }

    /// A closed tube through at least two centres. `radii` are across `front` and along it.
    pub(crate) fn tube(centres: &[Vec3], front: Vec3, radii: impl Fn(f64) -> [f64; 2], sides: usize) -> Mesh {
        let last = centres.len() - 1;
        Mesh::rings(last + 3, sides, |ring, cosine, sine| {
            let index = ring.saturating_sub(1).min(last);
            let along = (centres[(index + 1).min(last)] - centres[index.saturating_sub(1)]).normalize();
            let radii = radii(index as f64 / last as f64);
            let tip = 0.6 * radii[0].min(radii[1]);
            let local = match ring {
                0 => Vec3::new(0.0, -tip, 0.0),
                _ if ring == last + 2 => Vec3::new(0.0, tip, 0.0),
                _ => Vec3::new(sine, 0.0, cosine),
            };
            Placement::along(centres[index], along, front, radii).point(&local)
        })
    }

    /// Each vertex's normal becomes the mean of its triangles', by area.
    pub(crate) fn smooth_normals(&mut self) {
        self.vertices.iter_mut().for_each(|vertex| vertex.normal = Vec3::zeros());
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position);
            triangle.iter().for_each(|&index| self.vertices[index as usize].normal += (b - a).cross(&(c - a)));
        }
        for vertex in &mut self.vertices {
            vertex.normal = vertex.normal.try_normalize(f64::MIN_POSITIVE).unwrap_or_else(Vec3::y);
        }
    }

    /// Of a closed mesh, by the divergence theorem. It is negative if the triangles face inwards.
    pub(crate) fn volume(&self) -> f64 {
        let corner = |index: u32| self.vertices[index as usize].position - self.vertices[0].position;
        self.triangles.iter().map(|&[a, b, c]| corner(a).dot(&corner(b).cross(&corner(c))) / 6.0).sum()
    }

    pub(crate) fn shaded(mut self, openness: f64) -> Mesh {
        self.vertices.iter_mut().for_each(|vertex| vertex.openness *= openness);
        self
    }

    pub(crate) fn add(&mut self, other: &Mesh) {
        self.add_placed(other, &Placement::identity());
    }

    pub(crate) fn add_placed(&mut self, other: &Mesh, placement: &Placement) {
        let (first, normals) = (self.vertices.len() as u32, placement.normal_map());
        self.vertices.extend(other.vertices.iter().map(|vertex| Vertex {
            position: placement.point(&vertex.position),
            normal: (normals * vertex.normal).try_normalize(f64::MIN_POSITIVE).unwrap_or_else(Vec3::y),
            ..*vertex
        }));
        let is_mirrored = placement.axes.determinant() < 0.0;
        let wound = other.triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        self.triangles.extend(wound.map(|triangle| triangle.map(|index| first + index)));
    }

    /// The least `t` above 0 at which `origin + t × direction` meets it (Möller and Trumbore).
    pub(crate) fn hit(&self, origin: &Vec3, direction: &Vec3) -> Option<f64> {
        let hits = self.triangles.iter().filter_map(|triangle| {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position);
            let (across, from_corner) = (direction.cross(&(c - a)), origin - a);
            let (scale, up) = (1.0 / across.dot(&(b - a)), from_corner.cross(&(b - a)));
            let (u, v, t) = (scale * from_corner.dot(&across), scale * direction.dot(&up), scale * up.dot(&(c - a)));
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 0.0).then_some(t)
        });
        hits.min_by(f64::total_cmp)
    }
}
