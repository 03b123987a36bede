//! The nodes of ropes, props and soft bodies.

use serde_json::{Value, json};

use super::document::{Document, Use};
use super::rigging::Rigging;
use super::{TOLERANCE, morph};
use crate::diagnostic::Error;
use crate::export::Clip;
use crate::export::secondary::sample;
use crate::geometry::{Detail, Mesh, Placement, Vec3};
use crate::model::{Model, Pose};
use crate::scene::{self, Finish};
use crate::secondary::{Particles, World};

/// The objects' motion. Frames are numbered through all the clips.
#[derive(Default)]
pub(super) struct Objects {
    frames: Vec<Particles>,
    /// For each soft body that has morph targets, its weights at each frame.
    weights: Vec<Vec<Vec<f32>>>,
}

impl Objects {
    /// Simulates the clips, and adds the objects' nodes as they settle in the `rest` pose.
    pub fn add(rigging: &mut Rigging, rest: Pose<'_>, clips: &[Clip<'_>]) -> Result<Objects, Error> {
        let mut frames = Vec::new();
        for clip in clips {
            frames.extend(sample(clip)?);
        }
        let settled = World::settled(&rest.model.secondary, rest.posed()).particles();
        let weights = add_nodes(rigging, rest.model, &settled, &frames);
        Ok(Objects { frames, weights })
    }

    pub fn placements(&self, model: &Model, frame: usize) -> Vec<Placement> {
        self.frames.get(frame).map(|particles| placements(model, particles)).unwrap_or_default()
    }

    pub fn weights(&self, frame: usize) -> impl Iterator<Item = Vec<f32>> {
        self.weights.iter().map(move |of_body| of_body[frame].clone())
    }
}

/// Each rope's links, then each prop, then each soft body: the order of their nodes.
fn placements(model: &Model, particles: &Particles) -> Vec<Placement> {
    let mut placements = Vec::new();
    for (rope, points) in particles.ropes.iter().enumerate() {
        placements.extend(scene::link_placements(model, rope, points, Vec3::z()));
    }
    placements.extend(particles.props.iter().map(Placement::rigid));
    for (body, nodes) in particles.soft_bodies.iter().enumerate() {
        let center = morph::center(&scene::soft_body_mesh(model, body, nodes));
        placements.push(Placement::scaled(center, Vec3::repeat(1.0)));
    }
    placements
}

/// `frames` are those of every clip, and `rest` is where the objects are with no clip playing. Returns each
/// frame's weights, for each soft body that has any.
fn add_nodes(rigging: &mut Rigging, model: &Model, rest: &Particles, frames: &[Particles]) -> Vec<Vec<Vec<f32>>> {
    let (secondary, placements) = (&model.secondary, placements(model, rest));
    let mut added = 0;
    let mut add_node = |rigging: &mut Rigging, name: &str, mesh: usize, reach: f64| {
        let node = rigging.add_moving(name, None, &placements[added], reach, 1);
        rigging.document.node(node)["mesh"] = mesh.into();
        added += 1;
        node
    };
    for (index, rope) in secondary.ropes.iter().enumerate() {
        let mesh = link_mesh(&mut rigging.document, model, index);
        let reach = rope.length / rope.links as f64 + scene::rope_radius(model, index);
        for link in 1..=rope.links {
            add_node(rigging, &format!("{} {link}", rope.label.name), mesh, reach);
        }
    }
    for (index, prop) in secondary.props.iter().enumerate() {
        let mesh = prop_mesh(&mut rigging.document, model, index);
        let clip_height = prop.top.y - prop.half_size.y;
        add_node(rigging, &prop.label.name, mesh, prop.half_size.norm() + clip_height);
    }
    let mut all_weights = Vec::new();
    for (index, body) in secondary.soft_bodies.iter().enumerate() {
        let shape_in = |particles: &Particles| scene::soft_body_mesh(model, index, &particles.soft_bodies[index]);
        let shape = shape_in(rest);
        let difference = |frame: usize| morph::difference(&shape_in(&frames[frame]), &shape);
        let (targets, weights) = morph::reduce(frames.len(), difference, TOLERANCE as f32);
        let mesh = soft_body_mesh(&mut rigging.document, model, index, shape, &targets);
        let node = add_node(rigging, &body.label.name, mesh, 1.0);
        if !targets.is_empty() {
            rigging.add_weights(node, vec![0.0; targets.len()], 1e-5);
            all_weights.push(weights);
        }
    }
    all_weights
}

fn link_mesh(document: &mut Document, model: &Model, rope: usize) -> usize {
    let name = &model.secondary.ropes[rope].label.name;
    let (color, finish) = scene::rope_material(model, rope);
    let material = document.material(name, color, finish, None);
    let primitive = document.primitive(&scene::link_mesh(model, rope), material);
    document.add("meshes", json!({ "name": name, "primitives": [primitive] }))
}

/// Its text is drawn by the viewer, which an export does without.
fn prop_mesh(document: &mut Document, model: &Model, prop: usize) -> usize {
    let name = &model.secondary.props[prop].label.name;
    let mut primitives: Vec<Value> = Vec::new();
    for (mesh, material) in
        scene::prop_meshes(model, prop, Detail::Coarse).iter().zip(scene::prop_materials(model, prop))
    {
        if let Some((color, finish)) = material.filter(|(_, finish)| *finish != Finish::Printed) {
            let material = document.material(name, color, finish, None);
            primitives.push(document.primitive(mesh, material));
        }
    }
    document.add("meshes", json!({ "name": name, "primitives": primitives }))
}

fn soft_body_mesh(document: &mut Document, model: &Model, body: usize, mut shape: Mesh, targets: &[Vec<f32>]) -> usize {
    let name = &model.secondary.soft_bodies[body].label.name;
    let center = morph::center(&shape);
    shape.vertices.iter_mut().for_each(|vertex| vertex.position -= center);
    let (color, png) = scene::soft_body_material(model, body);
    let texture = png.map(|bytes| document.texture(bytes));
    let material = document.material(name, color, Finish::Glossy, texture);
    let mut primitive = document.primitive(&shape, material);
    if texture.is_some() {
        primitive["attributes"]["TEXCOORD_0"] = document.texture_coordinates(&shape).into();
    }
    if !targets.is_empty() {
        primitive["targets"] = targets.iter().map(|target| morph_target(document, target)).collect();
    }
    document.add("meshes", json!({ "name": name, "primitives": [primitive] }))
}

/// `target` has the changes of the positions, and then those of the normals.
fn morph_target(document: &mut Document, target: &[f32]) -> Value {
    let (positions, normals) = target.split_at(target.len() / 2);
    let normals: Vec<f32> = normals.iter().map(|part| part / morph::NORMAL_LEVER).collect();
    let positions = document.floats(positions, 3, Use::Vertices, true);
    json!({ "POSITION": positions, "NORMAL": document.floats(&normals, 3, Use::Vertices, false) })
}
