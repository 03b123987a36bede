//! One shape to draw.

use crate::geometry::Placement;
use crate::kinematics::{BoneId, MuscleId};
use crate::secondary::ObjectId;
use crate::spec::Color;

/// What a [`Shape`] belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// A bone, or the marker of its joint.
    Bone(BoneId),
    /// A muscle's belly or its tendon.
    Muscle(MuscleId),
    /// A rope, a prop or a soft body.
    Object(ObjectId),
    /// A mesh of a [`Skin`](crate::Skin), by its index there. Picking it gives the bone that carries that spot.
    Skin(usize),
    /// A wall, a wrap surface or a sign of a load. It cannot be picked.
    Scenery,
}

/// What a [`Shape`]'s surface is like.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Finish {
    /// As bone is.
    Matte,
    /// As tendon is.
    Glossy,
    /// A muscle's belly. Its texture's `u` runs across the fibres, and its `v` from 0 in the flesh to 1 in the tendon.
    /// On an ellipsoid, the fibres run along the mesh's Y axis.
    Flesh,
    /// As a chain is.
    Metal,
    /// With a [`Print`](crate::Print) on it: a prop's text, a soft body's texture, or a skin's.
    Printed,
    /// See-through.
    #[non_exhaustive]
    Clear {
        /// From 0 to 1.
        sheen: f64,
    },
    /// A sign such as a force's arrow. Draw it in front of all else, with no shadow.
    Overlay,
}

/// A mesh in its place, with a colour.
#[derive(Clone, Debug)]
pub struct Shape {
    pub(crate) mesh: usize,
    pub(crate) placement: Placement,
    pub(crate) color: Color,
    pub(crate) finish: Finish,
    pub(crate) part: Part,
}

impl Shape {
    /// An index for [`Scene::mesh`](crate::Scene::mesh). Many shapes share a mesh, so they can be drawn as instances.
    pub fn mesh(&self) -> usize {
        self.mesh
    }

    /// The four columns of the matrix from its mesh to the world. It may stretch and shear.
    pub fn transform(&self) -> [[f32; 4]; 4] {
        let mut matrix = self.placement.axes.to_homogeneous();
        matrix.set_column(3, &self.placement.origin.push(1.0));
        matrix.cast().into()
    }

    /// The three columns of the matrix from its mesh's normals to the world's. Normalise what it gives.
    pub fn normal_transform(&self) -> [[f32; 3]; 3] {
        self.placement.normal_map().cast().into()
    }

    /// Red, green and blue in sRGB, from 0 to 1. A belly's deepens with its contraction, or shows its activation.
    pub fn color(&self) -> [f32; 3] {
        self.color.0
    }

    /// What its surface is like.
    pub fn finish(&self) -> Finish {
        self.finish
    }

    /// What it belongs to.
    pub fn part(&self) -> Part {
        self.part
    }
}
