//! Moves a skin's vertices, as glTF says: the morph targets first, and then the bones.

use nalgebra::{Matrix4, Vector4};

use super::Skin;
use crate::character::{MeshPart, Weights};
use crate::loads::Loads;
use crate::model::Pose;

/// All of a skin's parts as one mesh, in its bind pose.
pub(super) struct Flat {
    pub positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    pub weights: Vec<Weights>,
    pub triangles: Vec<[u32; 3]>,
}

impl Flat {
    pub fn new(parts: &[MeshPart], weights: Vec<Weights>) -> Flat {
        let mut flat = Flat { positions: Vec::new(), normals: Vec::new(), weights, triangles: Vec::new() };
        for MeshPart { mesh, .. } in parts {
            let first = flat.positions.len() as u32;
            flat.triangles.extend(mesh.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
            flat.positions.extend(mesh.positions());
            flat.normals.extend(mesh.normals());
        }
        flat
    }
}

/// A [`Skin`] in one pose. Keep it from frame to frame, and deforming allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct SkinVertices {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    matrices: Vec<Matrix4<f32>>,
}

impl SkinVertices {
    /// In the world.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Each has a length of 1.
    pub fn normals(&self) -> &[[f32; 3]] {
        &self.normals
    }

    /// For each bone, the columns of the matrix from the bind pose to this one, for skinning on a GPU.
    pub fn bone_matrices(&self) -> impl ExactSizeIterator<Item = [[f32; 4]; 4]> {
        self.matrices.iter().map(|&matrix| matrix.into())
    }
}

impl Skin {
    /// Fills `vertices` for a pose. With `loads`, a muscle that works without shortening shows too.
    ///
    /// # Panics
    ///
    /// It may, if the pose or the loads belong to another model.
    pub fn deform(&self, pose: Pose<'_>, loads: Option<&Loads>, vertices: &mut SkinVertices) {
        let (SkinVertices { positions, normals, matrices }, flat) = (vertices, &self.surface.flat);
        positions.clone_from(&flat.positions);
        normals.clone_from(&flat.normals);
        for (target, weight) in
            self.targets().iter().zip(self.morph_weights(pose, loads)).filter(|(_, weight)| *weight != 0.0)
        {
            for ((&vertex, shift), turn) in target.vertices.iter().zip(&target.positions).zip(&target.normals) {
                let (position, normal) = (&mut positions[vertex as usize], &mut normals[vertex as usize]);
                *position = std::array::from_fn(|axis| position[axis] + weight * shift[axis]);
                *normal = std::array::from_fn(|axis| normal[axis] + weight * turn[axis]);
            }
        }

        matrices.clear();
        let from_bind =
            pose.state.kinematics.frames.iter().zip(self.bind_frames()).map(|(frame, bind)| frame * bind.inverse());
        matrices.extend(from_bind.map(|frame| frame.to_homogeneous().cast::<f32>()));
        for ((position, normal), weights) in positions.iter_mut().zip(normals).zip(&flat.weights) {
            let mut columns = [[0.0f32; 4]; 4];
            for &(bone, weight) in weights.iter().take_while(|(_, weight)| *weight > 0.0) {
                let pairs = columns.as_flattened_mut().iter_mut().zip(matrices[bone as usize].as_slice());
                pairs.for_each(|(sum, own)| *sum += weight * own);
            }
            let [x, y, z, shift] = columns.map(Vector4::from);
            *position = (x * position[0] + y * position[1] + z * position[2] + shift).xyz().into();
            let turned = (x * normal[0] + y * normal[1] + z * normal[2]).xyz();
            *normal = (turned * turned.norm_squared().max(1e-20).sqrt().recip()).into();
        }
    }
}
