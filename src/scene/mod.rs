//! Turns a pose into plain shapes, which can be drawn, picked or exported with no window.
//!
//! This is the only stage that reads a model's appearance.

mod bellies;
mod bones;
mod figure;
mod joints;
mod loads;
mod looks;
mod muscles;
mod print;
mod secondary;
mod shape;
mod show;
mod sketch;
mod skin;
#[cfg(feature = "viewer")]
mod stage;
mod surfaces;

use crate::geometry::{Detail, Mesh, Placement, Vec3};
use crate::loads::Loads;
use crate::model::Pose;
use crate::secondary::Particles;
use crate::spec::Color;
pub(crate) use bellies::belly_mesh;
pub use figure::Figure;
use figure::{FIRST_BONE, MESHES_PER_PROP};
#[cfg(feature = "viewer")]
pub(crate) use loads::{CENTER_OF_MASS, GROUND_FORCE, NO_RECORD, WEIGHT, effort_color, place_on_scale};
pub(crate) use looks::*;
pub(crate) use muscles::{TENDON, tendon_radius};
pub use print::Print;
pub(crate) use secondary::{link_mesh, link_placements};
pub use shape::{Finish, Part, Shape};
pub use show::Show;
pub(crate) use skin::{MorphTarget, Original};
pub use skin::{Skin, SkinVertices};
#[cfg(feature = "viewer")]
pub(crate) use stage::{Stage, balls_around, samples};

/// What a [`Scene`] shows. The default is all but the joints' axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneOptions {
    /// The bones.
    pub bones: bool,
    /// The muscles' bellies.
    pub muscles: bool,
    /// Their tendons. With no bellies, these show each whole path.
    pub tendons: bool,
    /// A marker at each joint with its axes, and the wrap surfaces.
    pub axes: bool,
    /// Of the meshes that are made for each scene: bent bellies and sheets.
    pub detail: Detail,
}

impl Default for SceneOptions {
    fn default() -> Self {
        SceneOptions { bones: true, muscles: true, tendons: true, axes: false, detail: Detail::Coarse }
    }
}

/// One pose as a list of shapes, for your own renderer. Each shape is a mesh of the model's [`Figure`] with a transform.
///
/// ```
/// use sinew::{Detail, Figure, Model, Scene, SceneOptions};
///
/// let model = Model::load("skeletons/arm.toml")?;
/// let figure = Figure::new(&model, Detail::Coarse); // upload `figure.meshes()` once
///
/// let mut state = model.state();
/// let scene = Scene::new(model.pose(&mut state), None, SceneOptions::default());
/// for shape in scene.shapes() {
///     let mesh = scene.mesh(&figure, shape.mesh());
///     println!("{} triangles of {:?} at {:?}", mesh.triangles().len(), shape.part(), shape.transform()[3]);
/// }
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) shapes: Vec<Shape>,
    /// Those that bend, and so are made anew for each moment.
    pub(crate) meshes: Vec<Mesh>,
    /// The number of the figure's meshes.
    first_mesh: usize,
    /// To pick its bones by.
    skin: Option<Skin>,
}

impl Scene {
    /// With `particles` from a simulation of the same model, it also holds the ropes, props and soft bodies.
    pub fn new(pose: Pose<'_>, particles: Option<&Particles>, options: SceneOptions) -> Scene {
        let model = pose.model;
        let first_prop_mesh = FIRST_BONE + model.bones().len();
        let first_mesh = first_prop_mesh + MESHES_PER_PROP * model.secondary.props.len();
        let mut scene = Scene { shapes: Vec::new(), meshes: Vec::new(), first_mesh, skin: None };
        for (id, _) in model.bones() {
            joints::add_bone(pose, id, options, &mut scene.shapes);
        }
        for (id, _) in model.muscles() {
            muscles::add_muscle(pose, id, options, &mut scene);
        }
        if let Some(particles) = particles {
            secondary::add_objects(pose, particles, first_prop_mesh, &mut scene);
        }
        for surface in model.muscles.surfaces.iter().filter(|_| options.axes) {
            surfaces::add_surface(pose, surface, &mut scene);
        }
        scene
    }

    /// Colours the muscles by their activations, and adds the ground's forces, the held weights and the centre of mass.
    /// `pose` is the one that the scene was made from.
    ///
    /// # Panics
    ///
    /// It may, if the pose or the loads belong to another model.
    pub fn show_loads(&mut self, pose: Pose<'_>, loads: &Loads) {
        loads::color_by_effort(loads, &mut self.shapes);
        loads::add_signs(pose, loads, self);
    }

    /// Adds the skin as `show` has it, and takes out what that hides. With `loads`, muscles that work bulge and tint it.
    ///
    /// # Panics
    ///
    /// It may, if the skin, the pose or the loads belong to another model.
    pub fn show_skin(&mut self, skin: &Skin, show: Show, pose: Pose<'_>, loads: Option<&Loads>) {
        let is_hidden = |part: Part| match show {
            Show::Skin => matches!(part, Part::Bone(_) | Part::Muscle(_)),
            Show::Bones => matches!(part, Part::Muscle(_)),
            Show::Muscles | Show::Xray => false,
        };
        self.shapes.retain(|shape| !is_hidden(shape.part));
        if show.has_skin() {
            skin.add_to_scene(show, pose, loads, self);
            self.skin = (show == Show::Skin).then(|| skin.clone());
        }
    }

    /// Takes out the muscles that `is_kept` refuses.
    #[cfg(feature = "viewer")]
    pub(crate) fn keep_muscles(&mut self, is_kept: impl Fn(crate::kinematics::MuscleId) -> bool) {
        self.shapes.retain(|shape| !matches!(shape.part, Part::Muscle(id) if !is_kept(id)));
    }

    /// All that there is to draw.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// The mesh that [`Shape::mesh`] refers to. An index past the figure's meshes is one that bends, such as a rope's or a sheet's,
    /// and is good for this scene only.
    ///
    /// # Panics
    ///
    /// It may, if the index or the figure belongs to another scene or model.
    pub fn mesh<'a>(&'a self, figure: &'a Figure, index: usize) -> &'a Mesh {
        figure.meshes().get(index).unwrap_or_else(|| &self.meshes[index - self.first_mesh])
    }

    /// The nearest part that a ray meets, and where.
    pub fn pick(&self, figure: &Figure, origin: [f64; 3], direction: [f64; 3]) -> Option<(Part, [f64; 3])> {
        let (origin, direction) = (Vec3::from(origin), Vec3::from(direction));
        // A ray goes through a skin that is see-through.
        let is_solid = |shape: &&Shape| {
            shape.part != Part::Scenery && (self.skin.is_some() || !matches!(shape.part, Part::Skin(_)))
        };
        let hits = self.shapes.iter().filter(is_solid).filter_map(|shape| {
            let into_mesh = shape.placement.axes.try_inverse()?;
            let start = into_mesh * (origin - shape.placement.origin);
            Some((self.mesh(figure, shape.mesh).hit(&start, &(into_mesh * direction))?, shape))
        });
        let (distance, shape) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let spot = origin + direction * distance;
        let part = match (shape.part, &self.skin) {
            (Part::Skin(index), Some(skin)) => {
                Part::Bone(skin.bone_at(index, self.mesh(figure, shape.mesh), &(spot - shape.placement.origin)))
            }
            (part, _) => part,
        };
        Some((part, spot.into()))
    }

    /// Takes a mesh in world positions. It is kept relative to one of them, for `f32`'s sake.
    fn add_mesh(&mut self, mut mesh: Mesh, color: Color, finish: Finish, part: Part) {
        let origin = mesh.vertices[0].position;
        mesh.vertices.iter_mut().for_each(|vertex| vertex.position -= origin);
        let placement = Placement::scaled(origin, Vec3::repeat(1.0));
        self.shapes.push(Shape { mesh: self.first_mesh + self.meshes.len(), placement, color, finish, part });
        self.meshes.push(mesh);
    }
}

#[cfg(test)]
mod tests {
    use super::figure::CYLINDER;
    use super::*;
    use crate::{BoneId, Model};

    #[test]
    fn every_bone_shape_is_finite_and_faces_outwards_on_both_sides() {
        for shape in [
            "long",
            "paired",
            "spine",
            "ribcage",
            "pelvis",
            "skull",
            "muzzle",
            "blade",
            "hand",
            "foot",
            "cluster",
            "ellipsoid",
            "panel",
            "femur",
            "tibia",
            "instep",
            "toes",
            "clavicle",
            "scapula",
            "humerus",
            "ulna",
            "radius",
            "palm",
            "phalanx",
            "patella",
        ] {
            let text = format!("[[bone]]\nname = 'b_l'\nmirror = true\nend = [0.1, 0.3, 0]\nshape = '{shape}'");
            let figure = Figure::new(&Model::from_toml(&text).unwrap(), Detail::Coarse);
            let [left, right] = [0, 1].map(|bone| figure.meshes()[FIRST_BONE + bone].volume());
            assert!(left > 0.0 && (left - right).abs() < 1e-9 * left, "{shape}: {left} and {right}");
        }
    }

    #[test]
    fn the_drawn_belly_is_the_reported_one_and_its_tendons_reach_both_bones() {
        let model = Model::from_toml(include_str!("../../skeletons/quadruped.toml")).unwrap();
        let mut state = model.state();
        model.muscles().for_each(|(id, _)| state.set_contraction(id, 0.1 * (id.0 % 11) as f64));
        let pose = model.pose(&mut state);
        let shapes = Scene::new(pose, None, SceneOptions::default()).shapes;
        for (id, name) in model.muscles() {
            let own: Vec<&Shape> = shapes.iter().filter(|shape| shape.part == Part::Muscle(id)).collect();
            let (drawn, belly) =
                (own.iter().find(|shape| shape.finish == Finish::Flesh).unwrap().placement, pose.belly(id));
            assert!((drawn.origin - Vec3::from(belly.center)).norm() < 1e-12);
            assert!(
                (drawn.axes.determinant() / (0.5 * belly.length * belly.radius.powi(2)) - 1.0).abs() < 1e-9,
                "{name}"
            );
            let tips: Vec<Vec3> = own
                .iter()
                .filter(|shape| shape.mesh == CYLINDER)
                .map(|shape| shape.placement.point(&Vec3::y()))
                .collect();
            for end in [pose.path(id).first(), pose.path(id).last()] {
                assert!(tips.iter().any(|tip| (tip - Vec3::from(*end.unwrap())).norm() < 1e-9), "{name}");
            }
        }
    }

    #[test]
    fn a_ray_picks_the_nearest_part() {
        let text =
            "[[bone]]\nname = 'far'\nend = [0, 1, 0]\n[[bone]]\nname = 'near'\nstart = [0, 0, 1]\nend = [0, 0.5, 1]";
        let model = Model::from_toml(text).unwrap();
        let scene = Scene::new(model.pose(&mut model.state()), None, SceneOptions::default());
        let pick = |x, y| {
            scene.pick(&Figure::new(&model, Detail::Coarse), [x, y, 5.0], [0.0, 0.0, -1.0]).map(|(part, _)| part)
        };
        assert_eq!(
            [pick(0.001, 0.7), pick(0.001, 0.2), pick(0.3, 0.2)],
            [Some(Part::Bone(BoneId(0))), Some(Part::Bone(BoneId(1))), None]
        );
    }
}
