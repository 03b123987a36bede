//! The nodes of ropes, props and soft bodies.

use serde_json::{Value, json};

use super::document::{Document, Use};
use super::{Rigging, TOLERANCE, morph};
use crate::diagnostic::Error;
use crate::geometry::{Detail, Mesh, Placement, Vec3};
use crate::model::{Model, Rope, SoftBody};
use crate::physics::Particles;
use crate::scene::{self, Finish};
use crate::spec::things::RopeStyle;

/// Each rope's links, then each prop, then each soft body: the order of their nodes.
pub(super) fn placements(model: &Model, particles: &Particles) -> Vec<Placement> {
    let things = &model.things;
    let links = things
        .ropes
        .iter()
        .zip(&particles.ropes)
        .flat_map(|(rope, points)| scene::link_placements(rope, points, Vec3::z()));
    let props = particles.props.iter().map(Placement::rigid);
    let bodies = things
        .soft_bodies
        .iter()
        .zip(&particles.soft_bodies)
        .map(|(body, nodes)| Placement::scaled(morph::center(&body.mesh(nodes)), Vec3::repeat(1.0)));
    links.chain(props).chain(bodies).collect()
}

/// `frames` are those of every clip, and `rest` is where things are with no clip playing. Returns each
/// frame's weights, for each soft body that has any.
pub(super) fn add(
    rigging: &mut Rigging,
    model: &Model,
    rest: &Particles,
    frames: &[&Particles],
) -> Result<Vec<Vec<Vec<f32>>>, Error> {
    let (things, mut placements) = (&model.things, placements(model, rest).into_iter());
    let mut add = |rigging: &mut Rigging, name: String, mesh: usize, reach: f64| {
        let node = rigging.add_moving(
            &name,
            None,
            &placements.next().unwrap_or(Placement::scaled(Vec3::zeros(), Vec3::repeat(1.0))),
            reach,
            1,
        );
        rigging.document.node(node)["mesh"] = mesh.into();
        node
    };
    for rope in &things.ropes {
        let mesh = link_mesh(&mut rigging.document, rope);
        for link in 1..=rope.links {
            add(rigging, format!("{} {link}", rope.label.name), mesh, rope.length / rope.links as f64 + rope.radius);
        }
    }
    for prop in &things.props {
        let document = &mut rigging.document;
        // Its print is drawn by the viewer, which an export does without.
        let layers = scene::prop_meshes(prop, Detail::Coarse).into_iter().zip(scene::prop_looks(prop));
        let primitives: Vec<Value> = layers
            .filter_map(|(mesh, look)| {
                let (color, finish) = look.filter(|(_, finish)| *finish != Finish::Printed)?;
                let material = document.material(&prop.label.name, color, finish, None);
                Some(document.primitive(&mesh, material))
            })
            .collect();
        let mesh = document.add("meshes", json!({ "name": prop.label.name, "primitives": primitives }));
        add(rigging, prop.label.name.clone(), mesh, prop.half_size.norm() + prop.clip_height());
    }
    let mut all_weights = Vec::new();
    for (index, body) in things.soft_bodies.iter().enumerate() {
        let shape = body.mesh(&rest.soft_bodies[index]);
        let differences = frames.iter().map(|frame| morph::difference(&body.mesh(&frame.soft_bodies[index]), &shape));
        let (targets, weights) = morph::reduce(differences.collect(), TOLERANCE as f32);
        let mesh = soft_mesh(&mut rigging.document, body, shape, &targets)?;
        let node = add(rigging, body.label.name.clone(), mesh, 1.0);
        if !targets.is_empty() {
            rigging.add_weights(node, targets.len(), 1e-5);
            all_weights.push(weights);
        }
    }
    Ok(all_weights)
}

fn link_mesh(document: &mut Document, rope: &Rope) -> usize {
    let (color, finish) = scene::rope_look(rope);
    let mesh = match rope.style {
        RopeStyle::Links => scene::link(Detail::Coarse),
        // A little longer than its link, so that a bend shows no gap.
        _ => Mesh::lathe(&[[0.0, -0.56], [1.0, -0.52], [1.0, -0.48], [1.0, 0.48], [1.0, 0.52], [0.0, 0.56]], 8),
    };
    let material = document.material(&rope.label.name, color, finish, None);
    let primitive = document.primitive(&mesh, material);
    document.add("meshes", json!({ "name": rope.label.name, "primitives": [primitive] }))
}

fn soft_mesh(document: &mut Document, body: &SoftBody, mut shape: Mesh, targets: &[Vec<f32>]) -> Result<usize, Error> {
    let center = morph::center(&shape);
    shape.vertices.iter_mut().for_each(|vertex| vertex.position -= center);
    let texture = body.texture.as_ref().map(|path| {
        let bytes = std::fs::read(path).map_err(|cause| {
            Error::new(format!("cannot read {}: {cause}", path.display()), "check the texture's path")
        })?;
        let view = document.view(&bytes, Use::Other);
        let source = document.add("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        Ok::<_, Error>(document.add("textures", json!({ "source": source })))
    });
    let material = document.material(&body.label.name, body.color, Finish::Glossy, texture.transpose()?);
    let mut primitive = document.primitive(&shape, material);
    if body.texture.is_some() {
        let uvs: Vec<f32> =
            shape.vertices.iter().flat_map(|vertex| [vertex.uv.x as f32, 1.0 - vertex.uv.y as f32]).collect();
        primitive["attributes"]["TEXCOORD_0"] = document.floats(&uvs, 2, Use::Vertices, false).into();
    }
    if !targets.is_empty() {
        let halves = targets.iter().map(|target| target.split_at(target.len() / 2));
        primitive["targets"] = halves
            .map(|(positions, normals)| {
                let normals: Vec<f32> = normals.iter().map(|part| part / morph::NORMAL_LEVER).collect();
                json!({ "POSITION": document.floats(positions, 3, Use::Vertices, true), "NORMAL": document.floats(&normals, 3, Use::Vertices, false) })
            })
            .collect();
    }
    Ok(document.add("meshes", json!({ "name": body.label.name, "primitives": [primitive] })))
}
