//! The meshes of a model that no pose changes.

use super::{bellies, bone_mesh, muscles, prop_meshes, secondary};
use crate::geometry::{Detail, Mesh, Vec3, bounds};
use crate::model::Model;

// The indices of the meshes that every figure starts with. Each bone's own follows them, and then each prop's.
pub(super) const SPHERE: usize = 0;
/// A coarser sphere.
pub(super) const BEAD: usize = 1;
pub(super) const CYLINDER: usize = 2;
pub(super) const CONE: usize = 3;
pub(super) const LINK: usize = 4;
pub(super) const BLOCK: usize = 5;
pub(super) const FIRST_BONE: usize = 6;
pub(super) const MESHES_PER_PROP: usize = 4;

/// The meshes of one model, which no pose changes: one for each bone, and the few that all bellies and tendons are
/// stretched from. A [`Scene`](crate::Scene) says where each goes.
#[derive(Clone, Debug)]
pub struct Figure {
    meshes: Vec<Mesh>,
}

impl Figure {
    /// Builds them, which takes some tens of milliseconds for a whole body.
    pub fn new(model: &Model, detail: Detail) -> Figure {
        let mut meshes = vec![
            bellies::ellipsoid(detail.steps(14)),
            Mesh::sphere(detail.steps(6)),
            Mesh::lathe(&[[1.0, 0.0], [1.0, 1.0]], detail.steps(6)),
            Mesh::lathe(&muscles::TAPER, detail.steps(7)),
            secondary::chain_link(detail),
            Mesh::slab(Vec3::repeat(1.0), Detail::Coarse),
        ];
        meshes.extend(model.bones().map(|(id, _)| bone_mesh(model, id, detail)));
        meshes.extend((0..model.secondary.props.len()).flat_map(|prop| prop_meshes(model, prop, detail)));
        Figure { meshes }
    }

    /// Some may be empty, such as that of a bone with no shape.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }
}

/// The longest side of the box around its bones at rest, in metres.
pub(super) fn figure_size(model: &Model) -> f64 {
    let ends: Vec<Vec3> = model.skeleton.bones.iter().flat_map(|bone| [bone.start.coords, bone.end.coords]).collect();
    let [low, high] = bounds(&ends);
    (high - low).max()
}
