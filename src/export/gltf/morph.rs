//! A mesh's changes of shape as a few morph targets, which blend into every frame.

use nalgebra::DVector;

use crate::geometry::{Mesh, Vec3};

/// Readers handle this many with ease. The frames that are worst off get one first.
pub(super) const MAX_TARGETS: usize = 96;
/// Of the frames that targets are chosen from at one time: 32 MB.
const MAX_HELD_NUMBERS: usize = 8_000_000;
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

/// The targets, and each frame's weight on each. `difference` gives a frame by its index.
///
/// It is Gram-Schmidt, always on the frame that is missed most. Of a long clip, evenly spread frames are tried first,
/// and then those that the targets so far miss most.
pub(super) fn reduce(
    count: usize,
    difference: impl Fn(usize) -> Vec<f32>,
    tolerance: f32,
) -> (Vec<Vec<f32>>, Vec<Vec<f32>>) {
    let Some(size) = (count > 0).then(|| difference(0).len()) else { return Default::default() };
    let held = (MAX_HELD_NUMBERS / size).max(1);
    let mut targets = Vec::new();
    let mut candidates: Vec<usize> = (0..count).step_by(count.div_ceil(held)).collect();
    loop {
        let missed = candidates.iter().map(|&frame| project(difference(frame), &targets).1).collect();
        add_targets(missed, tolerance, MAX_TARGETS, &mut targets);
        let measure = |frame: usize| {
            let (weights, missed) = project(difference(frame), &targets);
            (weights, missed.amax())
        };
        let (weights, misses): (Vec<_>, Vec<_>) = (0..count).map(measure).unzip();
        candidates = (0..count).filter(|&frame| misses[frame] > tolerance).collect();
        if candidates.is_empty() || targets.len() == MAX_TARGETS {
            return (targets.into_iter().map(|target| target.data.into()).collect(), weights);
        }
        candidates.sort_by(|&a, &b| misses[b].total_cmp(&misses[a]));
        candidates.truncate(held);
    }
}

/// `missed` is what the targets so far leave of each frame.
pub(super) fn add_targets(mut missed: Vec<DVector<f32>>, tolerance: f32, most: usize, targets: &mut Vec<DVector<f32>>) {
    while targets.len() < most {
        let worst = missed.iter().map(|frame| (frame.amax(), frame)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some(target) = worst.filter(|(miss, _)| *miss > tolerance).map(|(_, frame)| frame.clone()) else { break };
        let size = target.norm_squared();
        missed.iter_mut().for_each(|frame| _ = take_out(&target, size, frame));
        targets.push(target);
    }
}

/// A frame's weights, and what they leave of it.
pub(super) fn project(frame: Vec<f32>, targets: &[DVector<f32>]) -> (Vec<f32>, DVector<f32>) {
    let mut missed = DVector::from_vec(frame);
    (targets.iter().map(|target| take_out(target, target.norm_squared(), &mut missed)).collect(), missed)
}

/// Returns the weight of `target`, whose squared norm is `size`.
fn take_out(target: &DVector<f32>, size: f32, frame: &mut DVector<f32>) -> f32 {
    let weight = frame.dot(target) / size;
    frame.axpy(-weight, target, 1.0);
    weight
}
