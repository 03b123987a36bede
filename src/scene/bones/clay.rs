//! Sculpting with signed distances: forms are blended into a body or carved out of it.

use fast_surface_nets::ndshape::{RuntimeShape, Shape};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};

use crate::geometry::Vec3;
use crate::geometry::{Mesh, Vertex};

/// Only the side x ≥ 0 is sculpted; the other is its mirror image.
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

/// The distance from a segment, and how far along it the nearest point is.
fn from_segment(point: &Vec3, start: Vec3, end: Vec3) -> (f64, f64) {
    let t = ((point - start).dot(&(end - start)) / (end - start).norm_squared()).clamp(0.0, 1.0);
    ((point - start.lerp(&end, t)).norm(), t)
}

impl Form {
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

fn smooth_min(a: f64, b: f64, blend: f64) -> f64 {
    a.min(b) - (blend - (a - b).abs()).max(0.0).powi(2) / (4.0 * blend)
}

fn distance(strokes: &[Stroke], point: &Vec3) -> f64 {
    let point = Vec3::new(point.x.abs(), point.y, point.z);
    strokes.iter().fold(1.0, |body, stroke| match stroke {
        Stroke::Add(form, blend) => smooth_min(body, form.distance(&point), *blend),
        Stroke::Carve(form, blend) => -smooth_min(-body, form.distance(&point), *blend),
    })
}

/// Meshes what lies between the corners `low` and `high`, on a grid of cubes `cell` wide.
pub(super) fn sculpt(strokes: &[Stroke], [low, high]: [[f64; 3]; 2], cell: f64) -> Mesh {
    let counts = [0, 1, 2].map(|axis| ((high[axis] - low[axis]) / cell).ceil() as u32 + 1);
    let grid = RuntimeShape::<u32, 3>::new(counts);
    let place = |at: [f64; 3]| Vec3::from(low) + Vec3::from(at) * cell;
    let samples: Vec<f32> = (0..grid.size())
        .map(|index| distance(strokes, &place(grid.delinearize(index).map(f64::from))) as f32)
        .collect();
    let mut surface = SurfaceNetsBuffer::default();
    surface_nets(&samples, &grid, [0; 3], counts.map(|count| count - 1), &mut surface);

    let depth_of_hollows = 0.06 * (Vec3::from(high) - Vec3::from(low)).max();
    let vertices = surface.positions.iter().map(|at| {
        let rough = place(at.map(f64::from));
        let step = |axis: usize| Vec3::ith(axis, 0.3 * cell);
        let slope = Vec3::from_fn(|axis, _| {
            distance(strokes, &(rough + step(axis))) - distance(strokes, &(rough - step(axis)))
        });
        let normal = slope.try_normalize(f64::MIN_POSITIVE).unwrap_or_else(Vec3::y);
        let position = rough - normal * distance(strokes, &rough).clamp(-0.5 * cell, 0.5 * cell);
        // In a hollow, a step outwards gets less far from the surface than it is long.
        let clearance = |reach: f64| (distance(strokes, &(position + normal * reach)) / reach).clamp(0.0, 1.0);
        Vertex {
            normal,
            openness: clearance(depth_of_hollows).min(0.3 + clearance(2.0 * depth_of_hollows)),
            ..Vertex::at(position)
        }
    });
    Mesh { vertices: vertices.collect(), triangles: surface.indices.as_chunks().0.to_vec() }
}
