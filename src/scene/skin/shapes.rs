//! A posed skin as the shapes of a scene: their colours, and the bone under a spot that is picked.

use super::{Skin, SkinVertices};
use crate::character::Material;
use crate::geometry::{Mesh, Vec3, Vertex};
use crate::kinematics::{BoneId, MuscleId};
use crate::loads::Loads;
use crate::model::Pose;
use crate::scene::loads::effort_color;
use crate::scene::{Finish, Part, Scene, Show};
use crate::spec::Color;

/// Under the colours of effort, and of a skin that is see-through.
const NEUTRAL: Color = Color([0.62, 0.63, 0.68]);
const GHOST: Color = Color([0.72, 0.82, 0.92]);

impl Skin {
    /// In sRGB.
    pub(crate) fn color(&self, material: &Material, show: Show) -> Color {
        match material.color {
            _ if show == Show::Xray => GHOST,
            Some(linear) => Color(linear.map(|channel| channel.powf(1.0 / 2.2))),
            None => self.color,
        }
    }

    pub(in crate::scene) fn add_to_scene(&self, show: Show, pose: Pose<'_>, loads: Option<&Loads>, scene: &mut Scene) {
        let mut moved = SkinVertices::default();
        self.deform(pose, loads, &mut moved);
        let effort = loads.filter(|_| show == Show::Skin).map(|loads| self.effort_tints(loads));
        for (index, (first, part)) in self.parts().enumerate() {
            let vertex = |(place, own): (usize, &Vertex)| Vertex {
                position: Vec3::from(moved.positions()[first + place].map(f64::from)),
                normal: Vec3::from(moved.normals()[first + place].map(f64::from)),
                tint: effort
                    .as_ref()
                    .map(|tints| tints[first + place])
                    .or(part.colors.get(place).copied())
                    .unwrap_or([1.0; 3]),
                ..*own
            };
            let mesh = Mesh {
                vertices: part.mesh.vertices.iter().enumerate().map(vertex).collect(),
                triangles: part.mesh.triangles.clone(),
            };
            let (color, finish) = match show {
                Show::Xray => (GHOST, Finish::Clear { sheen: 0.0 }),
                _ if effort.is_some() => (Color([1.0; 3]), Finish::Matte),
                _ if part.material.texture.is_some() || part.material.is_double_sided => {
                    (self.color(&part.material, show), Finish::Printed)
                }
                _ => (self.color(&part.material, show), Finish::Matte),
            };
            scene.add_mesh(mesh, color, finish, Part::Skin(index));
        }
    }

    /// For each vertex, the colour of the mean activation of the muscles under it, in linear red, green and blue.
    fn effort_tints(&self, loads: &Loads) -> Vec<[f32; 3]> {
        let mut sums = vec![[0.0f32; 2]; self.bind_positions().len()];
        for (index, cover) in self.surface.covers.iter().enumerate() {
            let activation = loads.activation(MuscleId(index)) as f32;
            for &(vertex, nearness) in cover.iter().filter(|_| !activation.is_nan()) {
                let [weighted, total] = &mut sums[vertex as usize];
                (*weighted, *total) = (*weighted + nearness.powi(2) * activation, *total + nearness.powi(2));
            }
        }
        let tint = |[weighted, total]: [f32; 2]| {
            let color =
                NEUTRAL.towards(effort_color(f64::from(weighted / total.max(1e-9))), (5.0 * total.sqrt()).min(1.0));
            color.0.map(|channel| channel.powf(2.2))
        };
        sums.into_iter().map(tint).collect()
    }

    /// The bone that carries most of the vertex that is nearest to a `spot` of one part's posed `mesh`.
    pub(in crate::scene) fn bone_at(&self, part: usize, mesh: &Mesh, spot: &Vec3) -> BoneId {
        let distances = mesh.vertices.iter().map(|vertex| (vertex.position - spot).norm_squared());
        let nearest = distances.zip(&self.surface.parts[part].weights).min_by(|a, b| a.0.total_cmp(&b.0));
        BoneId(nearest.map_or(0, |(_, weights)| weights[0].0 as usize))
    }
}
