//! The places of a character's joints on their parent nodes.

use std::collections::HashMap;

use crate::geometry::{Frame, Placement, Vec3};
use crate::scene::Original;

/// From bones' frames to the joints' places on their parent nodes, in the file's own units.
pub(super) struct Joints<'a> {
    original: &'a Original,
    /// For each joint: the joint above it, and the placement of its parent node on that, or in the world.
    parents: Vec<(Option<usize>, Placement)>,
}

fn relative(parent: &Placement, own: &Placement) -> Placement {
    parent.inverse().unwrap_or(Placement::identity()).after(own)
}

impl<'a> Joints<'a> {
    pub fn new(original: &'a Original) -> Self {
        let nodes = &original.file.nodes;
        let joint_of: HashMap<usize, usize> = original.file.joint_nodes.iter().copied().zip(0..).collect();
        let parent = |&node: &usize| {
            let placed = nodes[node].0.map_or(Placement::identity(), |parent| nodes[parent].1);
            let above =
                std::iter::successors(nodes[node].0, |&own| nodes[own].0).find(|own| joint_of.contains_key(own));
            (above.map(|own| joint_of[&own]), above.map_or(placed, |own| relative(&nodes[own].1, &placed)))
        };
        Joints { original, parents: original.file.joint_nodes.iter().map(parent).collect() }
    }

    pub fn local_at_rest(&self, node: usize) -> Placement {
        let nodes = &self.original.file.nodes;
        nodes[node].0.map_or(nodes[node].1, |parent| relative(&nodes[parent].1, &nodes[node].1))
    }

    pub fn locals(&self, frames: &[Frame]) -> Vec<Placement> {
        let unscale = Placement::scaled(Vec3::zeros(), Vec3::repeat(self.original.scale.recip()));
        let placed: Vec<Placement> = self
            .original
            .joints
            .iter()
            .map(|(bone, bind)| unscale.after(&Placement::rigid(&frames[bone.0])).after(bind))
            .collect();
        let local = |(own, (above, between)): (&Placement, &(Option<usize>, Placement))| {
            relative(&above.map_or(*between, |above| placed[above].after(between)), own)
        };
        placed.iter().zip(&self.parents).map(local).collect()
    }
}
