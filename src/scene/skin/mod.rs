//! A skin that the bones and the muscles move.
//!
//! It is what an engine can play: linear blend skinning, after a few dozen sparse morph targets. Most of those are the
//! bulges of muscles, and the others keep the volume of a joint that bends or twists.

mod binding;
mod bulges;
mod correctives;
mod deform;
mod graph;
mod growing;
mod padding;
mod spread;

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::{Finish, Part, Scene, SceneOptions, loads::effort_color};
pub(crate) use crate::appearance::Original;
use crate::appearance::OwnMesh;
use crate::character::{Material, MeshPart, Weights};
use crate::diagnostic::Error;
use crate::geometry::{Frame, Mesh, Vec3, Vertex, bounds};
use crate::kinematics::{BoneId, MuscleId};
use crate::loads::Loads;
use crate::model::{Model, Pose};
use crate::spec::Color;
use correctives::Corrective;
pub use deform::SkinVertices;
use graph::Graph;

/// Engines struggle with more.
const MAX_TARGETS: usize = 64;
const USUAL_BULGE: f64 = 3.0;
/// A fully active muscle hardens as if its radius had grown by this part.
const HARDENING: f64 = 0.08;
/// Metres: the size of the figure that lengths are given for here, and its fat.
const ADULT: f64 = 1.75;
const USUAL_FAT: f64 = 0.006;
const COLOR: Color = Color([0.8, 0.6, 0.49]);
/// Under the colours of effort, and of a skin that is see-through.
const NEUTRAL: Color = Color([0.62, 0.63, 0.68]);
const GHOST: Color = Color([0.72, 0.82, 0.92]);

/// What of a figure is shown or exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Show {
    /// Its own skin, or one that is grown over it
    Skin,
    /// Its bones and its muscles
    Muscles,
    /// Its bones alone
    Bones,
    /// Its bones and its muscles, through its skin
    #[value(alias = "x-ray")]
    Xray,
}

impl Show {
    /// The skin if the model has one, and otherwise the muscles.
    pub fn usual(model: &Model) -> Show {
        if model.has_skin() { Show::Skin } else { Show::Muscles }
    }

    pub(crate) fn has_skin(self) -> bool {
        matches!(self, Show::Skin | Show::Xray)
    }

    /// Less what this hides, which then need not be built.
    pub fn limit(self, options: SceneOptions) -> SceneOptions {
        match self {
            Show::Skin | Show::Bones => SceneOptions { muscles: false, tendons: false, ..options },
            Show::Muscles | Show::Xray => options,
        }
    }
}

/// A model's skin: its own mesh, or one that is grown over its bones and muscles. Clones share their data.
///
/// ```
/// use sinew::{Model, Skin, SkinVertices};
///
/// let model = Model::load("skeletons/arm.toml")?;
/// let skin = Skin::new(&model)?; // upload `skin.triangles()` once
///
/// let (mut state, mut vertices) = (model.state(), SkinVertices::default());
/// model.contract(&mut state, "biceps", 0.8)?;
/// skin.deform(model.pose(&mut state), None, &mut vertices); // once a frame
/// assert_eq!(vertices.positions().len(), skin.bind_positions().len());
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone)]
pub struct Skin {
    surface: Arc<Surface>,
    /// For each muscle.
    bulges: Vec<f64>,
    color: Color,
}

/// All that takes time to make. Vertices are numbered through all the parts.
struct Surface {
    /// Of all that it was grown from.
    fingerprint: Option<u64>,
    own: Option<Arc<OwnMesh>>,
    parts: Vec<MeshPart>,
    /// The bones' frames in the pose that the parts are in.
    bind: Vec<Frame>,
    targets: Vec<MorphTarget>,
    /// For each muscle, the vertices over it, each with how near it lies from 0 to 1.
    covers: Vec<Vec<(u32, f32)>>,
    flat: deform::Flat,
}

/// How some vertices move at a weight of 1, in the bind pose.
pub(crate) struct MorphTarget {
    pub name: String,
    driver: Driver,
    /// Rising.
    pub vertices: Vec<u32>,
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
}

enum Driver {
    Muscle(MuscleId),
    Joint(Corrective),
}

impl Skin {
    /// Growing a skin for a whole body takes about a second, and binding a mesh less.
    pub fn new(model: &Model) -> Result<Skin, Error> {
        Skin::reusing(model, None)
    }

    /// A skin that was grown is not grown again, unless something under it has changed.
    pub(crate) fn reusing(model: &Model, old: Option<&Skin>) -> Result<Skin, Error> {
        let look = model.appearance.skin.clone().unwrap_or_default();
        let ends: Vec<Vec3> =
            model.skeleton.bones.iter().flat_map(|bone| [bone.start.coords, bone.end.coords]).collect();
        let [low, high] = bounds(&ends);
        let scale = (high - low).max() / ADULT;
        if scale < 1e-6 {
            return Err(Error::new(
                format!("{} has no bones for a skin to lie on", model.source().name),
                "use --show muscles",
            ));
        }
        let fat = look.fat.unwrap_or(USUAL_FAT * scale);
        let mut state = if look.mesh.is_some() { model.state() } else { spread::spread(model) };
        let pose = model.pose(&mut state);
        let bellies = bulges::bellies(pose);
        let fingerprint = look.mesh.is_none().then(|| fingerprint(pose, &bellies, fat));
        let surface = match old.filter(|old| fingerprint.is_some() && old.surface.fingerprint == fingerprint) {
            Some(old) => old.surface.clone(),
            None => Arc::new(Surface { fingerprint, ..Surface::new(pose, &bellies, look.mesh, scale, fat)? }),
        };
        let bulges =
            model.appearance.muscles.iter().map(|own| own.bulge.or(look.bulge).unwrap_or(USUAL_BULGE)).collect();
        Ok(Skin { surface, bulges, color: look.color.unwrap_or(COLOR) })
    }

    /// Each vertex in the bind pose. For a mesh of your own that is the rest pose, and a grown skin has its limbs spread.
    pub fn bind_positions(&self) -> &[[f32; 3]] {
        &self.surface.flat.positions
    }

    /// Indices of vertices, counter-clockwise as seen from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.surface.flat.triangles
    }

    /// For each vertex, four bones by their [index](BoneId::index), each with its weight.
    pub fn bone_weights(&self) -> &[[(u32, f32); 4]] {
        &self.surface.flat.weights
    }

    /// Those of its morph targets: a muscle's name, or a bone's with `volume` and a number. There are 64 at most.
    pub fn morph_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.surface.targets.iter().map(|target| target.name.as_str())
    }

    /// The vertices that one morph target moves, each with its shift in the bind pose at a weight of 1.
    ///
    /// # Panics
    ///
    /// If there is no target of this index.
    pub fn morph_target(&self, index: usize) -> impl ExactSizeIterator<Item = (u32, [f32; 3])> {
        let target = &self.surface.targets[index];
        target.vertices.iter().copied().zip(target.positions.iter().copied())
    }

    /// One for each morph target, as in an exported glTF file. With `loads`, a muscle that works without shortening shows
    /// too.
    ///
    /// # Panics
    ///
    /// It may, if the pose or the loads belong to another model.
    pub fn morph_weights(&self, pose: Pose<'_>, loads: Option<&Loads>) -> impl ExactSizeIterator<Item = f32> {
        self.surface.targets.iter().map(move |target| match &target.driver {
            Driver::Joint(corrective) => corrective.weight(&pose.state.kinematics.frames, &self.surface.bind) as f32,
            &Driver::Muscle(id) => {
                let swelling = pose.belly(id).radius / pose.model.muscles.bellies[id.0].rest_radius - 1.0;
                (self.bulges[id.0] * (swelling + HARDENING * loads.map_or(0.0, |loads| loads.activation(id).max(0.0))))
                    as f32
            }
        })
    }

    pub(crate) fn targets(&self) -> &[MorphTarget] {
        &self.surface.targets
    }

    /// Each with the number of its first vertex.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (usize, &MeshPart)> {
        self.surface
            .parts
            .iter()
            .scan(0, |first, part| Some((std::mem::replace(first, *first + part.mesh.vertices.len()), part)))
    }

    pub(crate) fn bind_frames(&self) -> &[Frame] {
        &self.surface.bind
    }

    pub(crate) fn original(&self) -> Option<&Original> {
        self.surface.own.as_ref()?.original.as_ref()
    }

    /// Those of the parts of a model's own mesh.
    #[cfg(feature = "viewer")]
    pub(crate) fn materials(model: &Model) -> impl Iterator<Item = &Material> {
        model.appearance.skin.iter().flat_map(|look| &look.mesh).flat_map(|mesh| &mesh.parts).map(|part| &part.material)
    }

    /// In sRGB.
    pub(crate) fn color(&self, material: &Material, show: Show) -> Color {
        match material.color {
            _ if show == Show::Xray => GHOST,
            Some(linear) => Color(linear.map(|channel| channel.powf(1.0 / 2.2))),
            None => self.color,
        }
    }

    pub(super) fn add_to_scene(&self, show: Show, pose: Pose<'_>, loads: Option<&Loads>, scene: &mut Scene) {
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
    pub(super) fn bone_at(&self, part: usize, mesh: &Mesh, spot: &Vec3) -> BoneId {
        let distances = mesh.vertices.iter().map(|vertex| (vertex.position - spot).norm_squared());
        let nearest = distances.zip(&self.surface.parts[part].weights).min_by(|a, b| a.0.total_cmp(&b.0));
        BoneId(nearest.map_or(0, |(_, weights)| weights[0].0 as usize))
    }
}

impl Surface {
    /// `pose` is the bind pose, and `scale` the figure's size over an adult's.
    fn new(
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

fn fingerprint(pose: Pose<'_>, bellies: &[Mesh], fat: f64) -> u64 {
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

impl fmt::Debug for Skin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skin").field("vertices", &self.bind_positions().len()).finish_non_exhaustive()
    }
}
