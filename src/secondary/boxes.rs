//! Where two boxes overlap.
//!
//! Which points touch, and which axis wins a near tie, decide how props come to rest. Format 1 files must keep their
//! results, so this cannot be swapped for a collision library that chooses differently.

use crate::geometry::{Frame, Point, Vec3, corner_signs};

#[derive(Clone, Copy)]
pub(super) struct Cuboid {
    pub frame: Frame,
    pub half_size: Vec3,
}

impl Cuboid {
    /// How far it reaches from its centre along a unit vector.
    fn reach(&self, direction: &Vec3) -> f64 {
        self.frame.rotation.inverse_transform_vector(direction).abs().dot(&self.half_size)
    }

    /// The ends of the parts of its edges that lie inside `other`.
    fn edges_inside(self, other: Cuboid) -> impl Iterator<Item = Vec3> {
        let into_other = other.frame.inv_mul(&self.frame);
        let corners: [Point; 8] =
            std::array::from_fn(|corner| into_other * Point::from(corner_signs(corner).component_mul(&self.half_size)));
        let edges = (0..8).flat_map(|corner| {
            [1, 2, 4].into_iter().filter(move |bit| corner & bit == 0).map(move |bit| (corner, corner | bit))
        });
        let clipped = edges.filter_map(move |(from, to)| {
            let (start, span, mut inside) = (corners[from], corners[to] - corners[from], [0.0_f64, 1.0]);
            for axis in 0..3 {
                // An edge that is parallel to a slab divides by zero, and is all in or all out.
                let [a, b] = [-1.0, 1.0].map(|side| (side * other.half_size[axis] - start[axis]) / span[axis]);
                inside = [inside[0].max(a.min(b)), inside[1].min(a.max(b))];
            }
            (inside[0] <= inside[1]).then(|| inside.map(|fraction| (other.frame * (start + span * fraction)).coords))
        });
        clipped.flatten()
    }
}

/// The direction that parts `first` from `second` soonest, and pairs of points on each that have passed
/// each other along it. By the separating axis theorem.
/// Boxes within `margin` of each other count too.
pub(super) fn overlap(first: Cuboid, second: Cuboid, margin: f64) -> Option<(Vec3, Vec<[Vec3; 2]>)> {
    let [first_center, second_center] = [first, second].map(|cuboid| cuboid.frame.translation.vector);
    let apart = first_center - second_center;
    if apart.norm() > first.half_size.norm() + second.half_size.norm() + margin {
        return None;
    }
    let [own, others] =
        [first, second].map(|cuboid| [0, 1, 2].map(|axis| cuboid.frame.rotation * Vec3::ith(axis, 1.0)));
    let crossed = own.iter().flat_map(|a| others.iter().filter_map(|b| a.cross(b).try_normalize(1e-3)));
    let mut least = (f64::MAX, Vec3::zeros());
    for axis in own.into_iter().chain(others).chain(crossed) {
        let depth = first.reach(&axis) + second.reach(&axis) - apart.dot(&axis).abs() + margin;
        if depth <= 0.0 {
            return None;
        }
        // The margin lets a face win over an edge that is nearly as good, which keeps a stack still.
        if depth < 0.95 * least.0 {
            least = (depth, axis * apart.dot(&axis).signum());
        }
    }
    let (depth, normal) = (least.0 - margin, least.1);
    let grown = |cuboid: Cuboid| Cuboid { half_size: cuboid.half_size.add_scalar(margin), ..cuboid };
    let (top, bottom) =
        (normal.dot(&second_center) + second.reach(&normal), normal.dot(&first_center) - first.reach(&normal));
    let of_first =
        first.edges_inside(grown(second)).map(|point| [point, point + normal * (top - normal.dot(&point)).min(depth)]);
    let of_second = second
        .edges_inside(grown(first))
        .map(|point| [point - normal * (normal.dot(&point) - bottom).min(depth), point]);
    Some((normal, of_first.chain(of_second).collect()))
}
