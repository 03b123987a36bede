//! A document's moving nodes, each with the channels that animate it.

use serde_json::{Value, json};

use super::TOLERANCE;
use super::document::Document;
use super::keys::Channel;
use crate::geometry::{Placement, Rotation, Vec3};

/// The document, and a channel for everything in it that can move.
#[derive(Default)]
pub(super) struct Rigging {
    pub document: Document,
    /// Three for each moving node, in the order of the nodes: translation, rotation and scale.
    pub transforms: Vec<Channel>,
    pub weights: Vec<Channel>,
    pub roots: Vec<usize>,
}

/// A placement whose axes are at right angles, as a translation, a rotation and a scale.
pub(super) fn decompose(placement: &Placement) -> ([f32; 3], [f32; 4], [f32; 3]) {
    let mut scale = Vec3::from_fn(|axis, _| placement.axes.column(axis).norm());
    scale.x *= placement.axes.determinant().signum();
    let [x, z] = [0, 2].map(|axis| placement.axes.column(axis) / scale[axis]);
    let rotation = Rotation::from_basis_unchecked(&[x, z.cross(&x), z]);
    (placement.origin.cast().into(), rotation.coords.normalize().cast().into(), scale.cast().into())
}

impl Rigging {
    /// `reach` is how far what it carries extends, and `depth` how many nodes' errors can add up with its own.
    pub fn add_moving(
        &mut self,
        name: &str,
        parent: Option<usize>,
        rest: &Placement,
        reach: f64,
        depth: usize,
    ) -> usize {
        let (translation, rotation, scale) = decompose(rest);
        let mut object = json!({ "name": name, "translation": translation, "rotation": rotation });
        if scale.iter().any(|part| (part - 1.0).abs() > 1e-6) {
            object["scale"] = json!(scale);
        }
        let node = self.document.add("nodes", object);
        self.adopt(parent, node);
        // Each number's share: three for a position, and a quaternion's error turns by up to four times it.
        let share = TOLERANCE / depth as f64;
        self.add_channels(
            node,
            (translation, rotation, scale),
            [share / 6.0, share / (8.0 * reach.max(1e-6)), share / 6.0],
        );
        node
    }

    /// For a node with this translation, rotation and scale, each with its tolerance.
    pub fn add_channels(
        &mut self,
        node: usize,
        (translation, rotation, scale): ([f32; 3], [f32; 4], [f32; 3]),
        tolerances: [f64; 3],
    ) {
        let parts = [("translation", &translation[..]), ("rotation", &rotation[..]), ("scale", &scale[..])]
            .into_iter()
            .zip(tolerances);
        self.transforms.extend(parts.map(|((path, rest), tolerance)| Channel {
            node,
            path,
            rest: rest.to_vec(),
            tolerance: tolerance as f32,
            values: Vec::new(),
        }));
    }

    /// Adds a frame to the channels of every moving node, whose `placements` come in their order.
    pub fn add_frame<'a>(&mut self, placements: impl Iterator<Item = &'a Placement>) {
        for ([translations, rotations, scales], placement) in
            self.transforms.as_chunks_mut().0.iter_mut().zip(placements)
        {
            let (translation, rotation, scale) = decompose(placement);
            translations.push(&translation);
            rotations.push(&rotation);
            scales.push(&scale);
        }
    }

    /// The same for the morph weights of every node that has any.
    pub fn add_weights_frame(&mut self, weights: impl Iterator<Item = Vec<f32>>) {
        for (channel, own) in self.weights.iter_mut().zip(weights) {
            channel.push(&own);
        }
    }

    fn adopt(&mut self, parent: Option<usize>, child: usize) {
        match parent.map(|parent| &mut self.document.node(parent)["children"]) {
            Some(Value::Array(children)) => children.push(child.into()),
            Some(none) => *none = json!([child]),
            None => self.roots.push(child),
        }
    }

    pub fn add_weights(&mut self, node: usize, rest: Vec<f32>, tolerance: f32) {
        if rest.iter().any(|&weight| weight != 0.0) {
            self.document.node(node)["weights"] = json!(rest);
        }
        self.weights.push(Channel { node, path: "weights", rest, tolerance, values: Vec::new() });
    }
}
