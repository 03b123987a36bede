//! Sculpting with signed distances: forms are blended into a body or carved out of it.

use fast_surface_nets::ndshape::{RuntimeShape, Shape};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};

use crate::geometry::{Mesh, Vec3, Vertex, bounds, smooth_min};

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// A centre and three radii.
    Egg([f64; 3], [f64; 3]),
    /// Two ends, and the radius at each.
    Rod([f64; 3], [f64; 3], [f64; 2]),
    /// Three corners, and half the thickness.
    Plate([[f64; 3]; 3], f64),
}

/// Applied in order, each with the distance over which it blends.
#[derive(Clone, Copy)]
pub(super) enum Stroke {
    Add(Form, f64),
    Carve(Form, f64),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symmetry {
    /// Only the side x ≥ 0 is sculpted, and the other is its mirror image.
    Mirrored,
    OneSided,
}

/// The distance from a segment, and how far along it the nearest point is.
fn from_segment(point: &Vec3, start: Vec3, end: Vec3) -> (f64, f64) {
    let t = ((point - start).dot(&(end - start)) / (end - start).norm_squared()).clamp(0.0, 1.0);
    ((point - start.lerp(&end, t)).norm(), t)
}

impl Form {
    /// Points whose bounding box holds it.
    fn extremes(&self) -> Vec<Vec3> {
        let around = |center: [f64; 3], radii: Vec3| [Vec3::from(center) - radii, Vec3::from(center) + radii];
        match *self {
            Form::Egg(center, radii) => around(center, radii.into()).to_vec(),
            Form::Rod(start, end, [first, last]) => {
                [around(start, Vec3::repeat(first)), around(end, Vec3::repeat(last))].concat()
            }
            Form::Plate(corners, half) => corners.map(|corner| around(corner, Vec3::repeat(half))).concat(),
        }
    }

    fn distance(&self, point: &Vec3) -> f64 {
        match *self {
            Form::Egg(center, radii) => {
                // The implicit function over its gradient: exact on the surface, and fair near it.
                let radii = Vec3::from(radii);
                let scaled = (point - Vec3::from(center)).component_div(&radii);
                let size = scaled.norm();
                if size < 1e-6 { -radii.min() } else { size * (size - 1.0) / scaled.component_div(&radii).norm() }
            }
            Form::Rod(start, end, [first, last]) => {
                let (distance, t) = from_segment(point, start.into(), end.into());
                distance - (first + (last - first) * t)
            }
            Form::Plate(corners, half_thickness) => {
                let [a, b, c] = corners.map(Vec3::from);
                let (edges, normal) = ([(a, b), (b, c), (c, a)], (b - a).cross(&(c - a)));
                let distance = if edges.iter().all(|(from, to)| (to - from).cross(&(point - from)).dot(&normal) >= 0.0)
                {
                    (point - a).dot(&normal).abs() / normal.norm()
                } else {
                    edges.iter().map(|&(from, to)| from_segment(point, from, to).0).fold(f64::INFINITY, f64::min)
                };
                distance - half_thickness
            }
        }
    }
}

fn distance(strokes: &[Stroke], symmetry: Symmetry, point: &Vec3) -> f64 {
    let point = Vec3::new(if symmetry == Symmetry::Mirrored { point.x.abs() } else { point.x }, point.y, point.z);
    strokes.iter().fold(1.0, |body, stroke| match stroke {
        Stroke::Add(form, blend) => smooth_min(body, form.distance(&point), *blend),
        Stroke::Carve(form, blend) => -smooth_min(-body, form.distance(&point), *blend),
    })
}

/// Meshes the strokes, on a grid whose cells have the sides `cell`.
pub(super) fn sculpt(strokes: &[Stroke], symmetry: Symmetry, cell: Vec3) -> Mesh {
    let added = strokes.iter().filter_map(|stroke| if let Stroke::Add(form, _) = stroke { Some(form) } else { None });
    let [mut low, high] = bounds(&added.flat_map(Form::extremes).collect::<Vec<_>>());
    low.x = if symmetry == Symmetry::Mirrored { -high.x } else { low.x };
    // Blends swell a little beyond their forms, and the outer cells get no faces.
    let margin = cell * 1.5 + Vec3::repeat(0.002);
    let counts: [u32; 3] = (high - low + margin * 2.0).component_div(&cell).map(|cells| cells.ceil() as u32 + 1).into();
    let grid = RuntimeShape::<u32, 3>::new(counts);
    let place = |at: [f64; 3]| low - margin + Vec3::from(at).component_mul(&cell);
    let distance = |point: &Vec3| distance(strokes, symmetry, point);
    let samples: Vec<f32> =
        (0..grid.size()).map(|index| distance(&place(grid.delinearize(index).map(f64::from))) as f32).collect();
    let mut surface = SurfaceNetsBuffer::default();
    surface_nets(&samples, &grid, [0; 3], counts.map(|count| count - 1), &mut surface);

    let depth_of_hollows = (0.06 * (high - low).max()).min(0.2 * (high - low).min());
    let cell = cell.min();
    let vertices = surface.positions.iter().map(|at| {
        let rough = place(at.map(f64::from));
        let step = |axis: usize| Vec3::ith(axis, 0.3 * cell);
        let slope = Vec3::from_fn(|axis, _| distance(&(rough + step(axis))) - distance(&(rough - step(axis))));
        let normal = slope.try_normalize(f64::MIN_POSITIVE).unwrap_or_else(Vec3::y);
        let position = rough - normal * distance(&rough).clamp(-0.5 * cell, 0.5 * cell);
        // In a hollow, a step outwards gets less far from the surface than it is long.
        let clearance = |reach: f64| (distance(&(position + normal * reach)) / reach).clamp(0.0, 1.0);
        Vertex {
            normal,
            openness: clearance(depth_of_hollows).min(0.3 + clearance(2.0 * depth_of_hollows)),
            ..Vertex::at(position)
        }
    });
    Mesh { vertices: vertices.collect(), triangles: surface.indices.as_chunks().0.to_vec() }
}
