//! Measures a character's mesh around its bones.

use crate::character::Character;
use crate::geometry::{Vec3, nearest_on_segment};

/// For each joint, the vertices that it carries most of.
pub(super) fn vertices_by_joint(character: &Character) -> Vec<Vec<Vec3>> {
    let mut all = vec![Vec::new(); character.joints.len()];
    for part in &character.parts {
        part.mesh
            .vertices
            .iter()
            .zip(&part.weights)
            .for_each(|(vertex, weights)| all[weights[0].0 as usize].push(vertex.position));
    }
    all
}

/// The median distance of the vertices from a bone, and of those beside its middle if there are any.
pub(super) fn radius<'a>(vertices: impl Iterator<Item = &'a Vec3>, bone: &[Vec3; 2]) -> Option<f64> {
    let (middle, length) = (0.5 * (bone[0] + bone[1]), (bone[1] - bone[0]).norm());
    let measure = |vertex: &Vec3| {
        let nearest = nearest_on_segment(vertex, bone);
        ((nearest - middle).norm() < 0.25 * length, (vertex - nearest).norm())
    };
    let mut all: Vec<(bool, f64)> = vertices.map(measure).collect();
    if all.iter().filter(|(is_beside, _)| *is_beside).count() >= 6 {
        all.retain(|(is_beside, _)| *is_beside);
    }
    all.sort_by(|a, b| a.1.total_cmp(&b.1));
    all.get(all.len() / 2).map(|&(_, distance)| distance).filter(|&distance| distance > 0.0)
}
