//! A soft body's motion as a few morph targets, which blend into every frame.

use crate::geometry::{Mesh, Vec3};

/// Readers handle this many with ease. The frames that are worst off get one first.
const MAX_TARGETS: usize = 96;
/// Metres. Normals are blended along with positions, and weighed as a lever of this length.
pub(super) const NORMAL_LEVER: f32 = 0.001;

/// The middle of its vertices.
pub(super) fn center(mesh: &Mesh) -> Vec3 {
    mesh.vertices.iter().map(|vertex| vertex.position).sum::<Vec3>() / mesh.vertices.len() as f64
}

/// How `mesh` differs from `rest`, each about its own centre: all positions, and then all normals.
pub(super) fn difference(mesh: &Mesh, rest: &Mesh) -> Vec<f32> {
    let (pairs, shift) = (|| mesh.vertices.iter().zip(&rest.vertices), center(mesh) - center(rest));
    let positions = pairs().map(|(now, rest)| (now.position - shift - rest.position).cast::<f32>());
    positions
        .chain(pairs().map(|(now, rest)| (now.normal - rest.normal).cast() * NORMAL_LEVER))
        .flat_map(<[f32; 3]>::from)
        .collect()
}

/// The targets, and each frame's weight on each. Gram-Schmidt, always on the frame that is missed most.
pub(super) fn reduce(frames: Vec<Vec<f32>>, tolerance: f32) -> (Vec<Vec<f32>>, Vec<Vec<f32>>) {
    let mut missed: Vec<nalgebra::DVector<f32>> = frames.into_iter().map(nalgebra::DVector::from_vec).collect();
    let (mut targets, mut weights) = (Vec::new(), vec![Vec::new(); missed.len()]);
    while targets.len() < MAX_TARGETS {
        let worst = missed.iter().map(|frame| (frame.amax(), frame)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some(target) = worst.filter(|(miss, _)| *miss > tolerance).map(|(_, frame)| frame.clone()) else { break };
        let size = target.norm_squared();
        for (frame, weights) in missed.iter_mut().zip(&mut weights) {
            let weight = frame.dot(&target) / size;
            frame.axpy(-weight, &target, 1.0);
            weights.push(weight);
        }
        targets.push(target.data.into());
    }
    (targets, weights)
}
