//! Turns a pose into plain shapes, which can be drawn, picked or tested with no window.

mod bones;

mod muscles;
mod stage;
mod surfaces;
mod things;

use crate::geometry::{Detail, Mesh, Placement, Vec3};
use crate::model::{BoneId, Model, MotionKind, MuscleId, ThingId};
use crate::physics::Particles;
use crate::pose::Pose;
use crate::spec::Color;

pub(crate) use bones::mesh as bone_mesh;
pub(crate) use muscles::{TENDON, flesh, tendon_radius};
pub(crate) use stage::Stage;
pub(crate) use things::{link, link_placements, prop_looks, prop_meshes, rope_look};

pub(crate) const BONE: Color = Color([0.91, 0.87, 0.77]);
const JOINT: Color = Color([0.42, 0.66, 0.76]);
/// For x, y and z, as in most 3D tools.
const AXES: [Color; 3] = [Color([0.95, 0.35, 0.3]), Color([0.45, 0.85, 0.35]), Color([0.3, 0.55, 1.0])];

/// The meshes that every figure starts with. Each bone's own follows them, and then each prop's four.
const BELLY: usize = 0;
const BEAD: usize = 1;
const CYLINDER: usize = 2;
const CONE: usize = 3;
const LINK: usize = 4;
const BLOCK: usize = 5;
const FIRST_BONE: usize = 6;

/// Something that can be pointed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Bone(BoneId),
    Muscle(MuscleId),
    Thing(ThingId),
    /// It lets the pointer through.
    Scenery,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Finish {
    Matte,
    Glossy,
    /// With fibres along its Y axis, which turn to tendon at both ends.
    Flesh,
    Metal,
    /// With its part's picture on it.
    Printed,
    /// See-through, with a sheen from 0 to 1.
    Clear(f64),
}

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// An index into the figure's meshes, and past those into the scene's.
    pub mesh: usize,
    pub placement: Placement,
    pub color: Color,
    pub finish: Finish,
    pub part: Part,
}

/// One moment's shapes.
pub(crate) struct Scene {
    pub shapes: Vec<Shape>,
    /// Those that bend, and so are made anew for each moment.
    pub meshes: Vec<Mesh>,
    first_mesh: usize,
}

/// What to show.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layers {
    pub bones: bool,
    pub muscles: bool,
    pub tendons: bool,
    pub axes: bool,
}

impl Default for Layers {
    fn default() -> Self {
        Layers { bones: true, muscles: true, tendons: true, axes: false }
    }
}

/// The meshes of one model, which no pose changes.
pub(crate) struct Figure {
    pub meshes: Vec<Mesh>,
}

impl Figure {
    pub fn new(model: &Model, detail: Detail) -> Figure {
        let shared = [
            Mesh::sphere(detail.steps(14)),
            Mesh::sphere(detail.steps(6)),
            Mesh::lathe(&[[1.0, 0.0], [1.0, 1.0]], detail.steps(6)),
            Mesh::lathe(&muscles::TAPER, detail.steps(7)),
            things::link(detail),
            Mesh::slab(Vec3::repeat(1.0), Detail::Coarse),
        ];
        let bones = model.bones.iter().map(|bone| bones::mesh(bone, detail));
        let props = model.things.props.iter().flat_map(|prop| things::prop_meshes(prop, detail));
        Figure { meshes: shared.into_iter().chain(bones).chain(props).collect() }
    }
}

impl Scene {
    pub fn new(pose: Pose<'_>, particles: &Particles, layers: Layers) -> Scene {
        let first_prop_mesh = FIRST_BONE + pose.model.bones.len();
        let mut scene = Scene {
            shapes: Vec::new(),
            meshes: Vec::new(),
            first_mesh: first_prop_mesh + 4 * pose.model.things.props.len(),
        };
        for (id, _) in pose.model.bones() {
            add_bone(pose, id, layers, &mut scene.shapes);
        }
        for (id, _) in pose.model.muscles() {
            muscles::add_muscle(pose, id, layers, &mut scene.shapes);
        }
        things::add_things(pose, particles, first_prop_mesh, &mut scene);
        for surface in pose.model.surfaces.iter().filter(|_| layers.axes) {
            surfaces::add_surface(pose, surface, &mut scene);
        }
        scene
    }

    /// Takes a mesh in world positions. It is kept relative to one of them, for `f32`'s sake.
    fn add_mesh(&mut self, mut mesh: Mesh, color: Color, finish: Finish, part: Part) {
        let origin = mesh.vertices[0].position;
        mesh.vertices.iter_mut().for_each(|vertex| vertex.position -= origin);
        let placement = Placement::scaled(origin, Vec3::repeat(1.0));
        self.shapes.push(Shape { mesh: self.first_mesh + self.meshes.len(), placement, color, finish, part });
        self.meshes.push(mesh);
    }

    pub fn mesh<'a>(&'a self, figure: &'a Figure, index: usize) -> &'a Mesh {
        figure.meshes.get(index).unwrap_or_else(|| &self.meshes[index - self.first_mesh])
    }

    /// The nearest part that a ray meets, and where.
    pub fn pick(&self, figure: &Figure, origin: &Vec3, direction: &Vec3) -> Option<(Part, Vec3)> {
        let hits = self.shapes.iter().filter(|shape| shape.part != Part::Scenery).filter_map(|shape| {
            let into_mesh = shape.placement.axes.try_inverse()?;
            let distance = self
                .mesh(figure, shape.mesh)
                .hit(&(into_mesh * (origin - shape.placement.origin)), &(into_mesh * direction))?;
            Some((distance, shape.part))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(distance, part)| (part, origin + direction * distance))
    }
}

fn add_bone(pose: Pose<'_>, id: BoneId, layers: Layers, shapes: &mut Vec<Shape>) {
    let (bone, frames) = (&pose.model.bones[id.0], &pose.state.frames);
    let [start, pivot] = [bone.start, bone.pivot()].map(|point| (frames[id.0] * point).coords);
    let mut add =
        |mesh, placement, color, finish| shapes.push(Shape { mesh, placement, color, finish, part: Part::Bone(id) });
    if layers.bones {
        let placement = Placement { origin: start, ..Placement::rigid(&frames[id.0]) };
        add(FIRST_BONE + id.0, placement, bone.look.color.unwrap_or(BONE), Finish::Matte);
    }

    // A joint is sized by the slimmer of the bones that meet there. A root's has nothing to meet.
    let girth = |id: BoneId| {
        let size = pose.model.bones[id.0].dimensions();
        size.width.min(3.5 * size.depth)
    };
    let Some(girth) = bone.parent.map(|parent| girth(parent).max(0.25 * girth(id)).min(girth(id))) else { return };
    // A mesh shows its own joint.
    let shows_joint = layers.bones && bone.look.meshes.is_empty();
    if shows_joint && !bone.motions.is_empty() {
        add(
            BELLY,
            Placement::scaled(pivot, Vec3::repeat(0.34 * girth.min(1.1 * bone.dimensions().depth))),
            JOINT,
            Finish::Glossy,
        );
    }
    for motion in &bone.motions {
        let axes: Vec<(Vec3, Color)> = match &motion.kind {
            MotionKind::Turn { axis, .. } | MotionKind::Slide { axis, .. } => vec![(*axis, AXES[axis.iamax()])],
            MotionKind::Ball(_) => (0..3).map(|axis| (Vec3::ith(axis, 1.0), AXES[axis])).collect(),
        };
        for (axis, color) in axes {
            let axis = bone.parent_frame(frames) * axis * girth;
            let rod = |from: f64, to: f64, radius: f64| {
                Placement::along(pivot + axis * from, axis * (to - from), Vec3::z(), [radius * girth; 2])
            };
            if layers.axes {
                add(CYLINDER, rod(-1.5, 1.7, 0.045), color, Finish::Glossy);
                add(CONE, rod(1.7, 2.15, 0.16), color, Finish::Glossy);
            } else if shows_joint && bone.motions.len() == 1 && !matches!(motion.kind, MotionKind::Ball(_)) {
                // A hinge shows its pin.
                add(BELLY, rod(0.0, 0.58, 0.16), JOINT, Finish::Glossy);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::Project;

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
        ] {
            let text = format!("[[bone]]\nname = 'b_l'\nmirror = true\nend = [0.1, 0.3, 0]\nshape = '{shape}'");
            let figure = Figure::new(&Model::from_toml(&text).unwrap(), Detail::Coarse);
            // By the divergence theorem, a volume is positive only where the triangles face out.
            let volume = |mesh: &Mesh| -> f64 {
                let corners =
                    mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.vertices[index as usize].position));
                corners.map(|[a, b, c]| a.dot(&b.cross(&c)) / 6.0).sum()
            };
            let [left, right] = [0, 1].map(|bone| volume(&figure.meshes[FIRST_BONE + bone]));
            assert!(left > 0.0 && (left - right).abs() < 1e-9 * left, "{shape}: {left} and {right}");
        }
    }

    #[test]
    fn the_drawn_belly_is_the_reported_one_and_its_tendons_reach_both_bones() {
        let model = Project::demo().unwrap().model;
        let mut state = model.state();
        model.muscles().for_each(|(id, _)| state.set_contraction(id, 0.1 * (id.0 % 11) as f64));
        let pose = model.pose(&mut state);
        let shapes = Scene::new(pose, &Particles::default(), Layers::default()).shapes;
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
            for end in [pose.points(id).first(), pose.points(id).last()] {
                assert!(tips.iter().any(|tip| (tip - end.unwrap().coords).norm() < 1e-9), "{name}");
            }
        }
    }

    #[test]
    fn a_ray_picks_the_nearest_part() {
        let text =
            "[[bone]]\nname = 'far'\nend = [0, 1, 0]\n[[bone]]\nname = 'near'\nstart = [0, 0, 1]\nend = [0, 0.5, 1]";
        let model = Model::from_toml(text).unwrap();
        let scene = Scene::new(model.pose(&mut model.state()), &Particles::default(), Layers::default());
        let pick = |x, y| {
            scene.pick(&Figure::new(&model, Detail::Coarse), &Vec3::new(x, y, 5.0), &-Vec3::z()).map(|(part, _)| part)
        };
        assert_eq!(
            [pick(0.001, 0.7), pick(0.001, 0.2), pick(0.3, 0.2)],
            [Some(Part::Bone(BoneId(0))), Some(Part::Bone(BoneId(1))), None]
        );
    }
}
