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
mod shapes;
mod spread;
mod surface;
mod tidying;

use std::fmt;
use std::sync::Arc;

use super::figure::figure_size;
pub(crate) use crate::appearance::Original;
use crate::character::MeshPart;
use crate::diagnostic::Error;
use crate::geometry::Frame;
use crate::kinematics::MuscleId;
use crate::loads::Loads;
use crate::model::{Model, Pose};
use crate::spec::Color;
use correctives::Corrective;
pub use deform::SkinVertices;
use surface::{Surface, fingerprint};

const USUAL_BULGE: f64 = 3.0;
/// A fully active muscle hardens as if its radius had grown by this part.
const HARDENING: f64 = 0.08;
/// Metres: the size of the figure that lengths are given for here, and its fat.
const ADULT: f64 = 1.75;
const USUAL_FAT: f64 = 0.006;
const COLOR: Color = Color([0.8, 0.6, 0.49]);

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
        let scale = figure_size(model) / ADULT;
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

    /// For each vertex, four bones by their [index](crate::BoneId::index), each with its weight.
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
                let activation = loads.map_or(0.0, |loads| loads.activation(id).max(0.0));
                (self.bulges[id.0] * (swelling + HARDENING * activation)) as f32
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
    pub(crate) fn materials(model: &Model) -> impl Iterator<Item = &crate::character::Material> {
        model.appearance.skin.iter().flat_map(|look| &look.mesh).flat_map(|mesh| &mesh.parts).map(|part| &part.material)
    }
}

impl fmt::Debug for Skin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skin").field("vertices", &self.bind_positions().len()).finish_non_exhaustive()
    }
}
