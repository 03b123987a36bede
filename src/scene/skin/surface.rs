//! Makes the part of a skin that no pose changes: its mesh, its weights and its morph targets.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::graph::Graph;
use super::{MorphTarget, binding, bulges, correctives, deform, growing};
use crate::appearance::OwnMesh;
use crate::character::{MeshPart, Weights};
use crate::diagnostic::Error;
use crate::geometry::{Frame, Mesh};
use crate::model::{Model, Pose};

/// Engines struggle with more.
const MAX_TARGETS: usize = 64;

/// All that takes time to make. Vertices are numbered through all the parts.
pub(super) struct Surface {
    /// Of all that it was grown from.
    pub fingerprint: Option<u64>,
    pub own: Option<Arc<OwnMesh>>,
    pub parts: Vec<MeshPart>,
    /// The bones' frames in the pose that the parts are in.
    pub bind: Vec<Frame>,
    pub targets: Vec<MorphTarget>,
    /// For each muscle, the vertices over it, each with how near it lies from 0 to 1.
    pub covers: Vec<Vec<(u32, f32)>>,
    pub flat: deform::Flat,
}

impl Surface {
    /// `pose` is the bind pose, and `scale` the figure's size over an adult's.
    pub fn new(
        pose: Pose<'_>,
        bellies: &[Mesh],
        own: Option<Arc<OwnMesh>>,
        scale: f64,
        fat: f64,
    ) -> Result<Surface, Error> {
        let mut parts = match &own {
            Some(own) => own.parts.clone(),
            None => vec![MeshPart::plain(growing::grow(pose, bellies, scale, fat)?)],
        };
        let graph = Graph::new(&parts);
        if parts.iter().any(|part| part.weights.is_empty()) {
            let mut weights = binding::bind(pose, &graph).into_iter();
            parts.iter_mut().for_each(|part| part.weights = weights.by_ref().take(part.mesh.vertices.len()).collect());
        }
        let weights: Vec<Weights> = parts.iter().flat_map(|part| &part.weights).copied().collect();
        let own_targets =
            own.as_ref().and_then(|own| own.original.as_ref()).map_or(0, |original| original.file.most_morph_targets());
        let room = MAX_TARGETS.saturating_sub(own_targets).max(MAX_TARGETS / 4);
        let of_joints = correctives::targets(pose, &graph, &weights, room * 5 / 16);
        let depth = bulges::Depth { scale, fat, is_grown: own.is_none() };
        let (mut targets, covers) = bulges::targets(pose, bellies, &graph, depth, room - of_joints.len());
        targets.extend(of_joints);
        let (flat, bind) = (deform::Flat::new(&parts, weights), pose.state.kinematics.frames.clone());
        Ok(Surface { fingerprint: None, own, parts, bind, targets, covers, flat })
    }
}

/// A hash of all that a grown skin depends on.
pub(super) fn fingerprint(pose: Pose<'_>, bellies: &[Mesh], fat: f64) -> u64 {
    let (Model { skeleton, appearance, .. }, mut hasher) = (pose.model, DefaultHasher::new());
    let ranges = skeleton.coordinates.iter().flat_map(|own| [own.min, own.max]);
    let of_bellies =
        bellies.iter().flat_map(|mesh| &mesh.vertices).flat_map(|vertex| <[f64; 3]>::from(vertex.position));
    of_bellies.chain(ranges).chain([fat]).for_each(|number| number.to_bits().hash(&mut hasher));
    pose.model.muscles().for_each(|(_, name)| name.hash(&mut hasher));
    for (bone, look) in skeleton.bones.iter().zip(&appearance.bones) {
        format!(
            "{:?}",
            (&bone.label.name, bone.parent, bone.rest_frame, &bone.axes, look.shape, look.size, &look.outline)
        )
        .hash(&mut hasher);
    }
    hasher.finish()
}
