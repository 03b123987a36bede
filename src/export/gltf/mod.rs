//! glTF 2.0: a skin of the bones, a node for each belly and thing, and a clip for each sequence.

mod document;
mod keys;
mod morph;
mod skin;
mod things;

use serde_json::{Value, json};

use super::Take;
use crate::diagnostic::Error;
use crate::geometry::{Frame, Mesh, Placement, Rotation, Vec3};
use crate::model::{Model, MuscleId};
use crate::physics::{Particles, World};
use crate::pose::Pose;
use crate::scene::{self, Finish};
use document::{Document, Use};
use keys::Channel;

/// Metres by which dropping keys may move anything. The rest of 0.1 mm is left for `f32`.
const TOLERANCE: f64 = 8e-5;
/// A clip is held in memory while its keys are thinned.
const MAX_NUMBERS: usize = 60_000_000;

/// The document, and a channel for everything in it that can move.
#[derive(Default)]
struct Rigging {
    document: Document,
    /// Three for each moving node, in the order of the nodes: translation, rotation and scale.
    transforms: Vec<Channel>,
    weights: Vec<Channel>,
    roots: Vec<usize>,
}

/// A placement whose axes are at right angles, as a translation, a rotation and a scale.
fn decompose(placement: &Placement) -> ([f32; 3], [f32; 4], [f32; 3]) {
    let scale = Vec3::from_fn(|axis, _| placement.axes.column(axis).norm());
    let [x, z] = [0, 2].map(|axis| placement.axes.column(axis) / scale[axis]);
    let rotation = Rotation::from_basis_unchecked(&[x, z.cross(&x), z]);
    (placement.origin.cast().into(), rotation.coords.normalize().cast().into(), scale.cast().into())
}

impl Rigging {
    /// `reach` is how far what it carries extends, and `depth` how many nodes' errors can add up with its own.
    fn add_moving(&mut self, name: &str, parent: Option<usize>, rest: &Placement, reach: f64, depth: usize) -> usize {
        let (translation, rotation, scale) = decompose(rest);
        let mut object = json!({ "name": name, "translation": translation, "rotation": rotation });
        if scale.iter().any(|part| (part - 1.0).abs() > 1e-6) {
            object["scale"] = json!(scale);
        }
        let node = self.document.add("nodes", object);
        self.adopt(parent, node);
        // Each number's share: three for a position, and a quaternion's error turns by up to four times it.
        let share = TOLERANCE / depth as f64;
        let tolerances = [share / 6.0, share / (8.0 * reach.max(1e-6)), share / 6.0];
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
        node
    }

    fn adopt(&mut self, parent: Option<usize>, child: usize) {
        match parent.map(|parent| &mut self.document.node(parent)["children"]) {
            Some(Value::Array(children)) => children.push(child.into()),
            Some(none) => *none = json!([child]),
            None => self.roots.push(child),
        }
    }

    fn add_weights(&mut self, node: usize, count: usize, tolerance: f32) {
        self.weights.push(Channel { node, path: "weights", rest: vec![0.0; count], tolerance, values: Vec::new() });
    }
}

/// Each joint relative to its parent, and then each belly relative to its origin's joint.
fn anatomy(pose: Pose<'_>, at_rest: &[Frame], muscles: usize) -> Vec<Placement> {
    let model = pose.model;
    let joints: Vec<Frame> = pose.state.frames.iter().zip(at_rest).map(|(frame, rest)| frame * rest).collect();
    let bones = model
        .bones
        .iter()
        .zip(&joints)
        .map(|(bone, joint)| Placement::rigid(&bone.parent_frame(&joints).inv_mul(joint)));
    let bellies = model.muscles[..muscles].iter().enumerate().map(|(index, muscle)| {
        let (belly, into_joint) = (
            pose.belly_placement(MuscleId(index)),
            Placement::rigid(&joints[model.points[muscle.path.points.start].bone.0].inverse()),
        );
        Placement { axes: into_joint.axes * belly.axes, origin: into_joint.point(&belly.origin) }
    });
    bones.chain(bellies).collect()
}

fn add_anatomy(rigging: &mut Rigging, model: &Model, rest: &[Placement]) {
    let mut depths = vec![1; model.bones.len()];
    for (index, bone) in model.bones.iter().enumerate() {
        depths[index] += bone.parent.map_or(0, |parent| depths[parent.0]);
    }
    let depth = depths.into_iter().max().unwrap_or(0) + 1;
    // A limb can straighten, and muscles stand out from it.
    let mut reaches: Vec<f64> = model.bones.iter().map(|bone| (bone.end - bone.start).norm()).collect();
    model.muscles.iter().map(|muscle| (&model.points[muscle.path.points.start], muscle.rest_length)).for_each(
        |(origin, length)| {
            reaches[origin.bone.0] =
                reaches[origin.bone.0].max((origin.rest - model.bones[origin.bone.0].start).norm() + length);
        },
    );
    for (index, bone) in model.bones.iter().enumerate().rev() {
        if let Some(parent) = bone.parent {
            reaches[parent.0] =
                reaches[parent.0].max(reaches[index] + (bone.start - model.bones[parent.0].start).norm());
        }
    }
    for ((bone, rest), reach) in model.bones.iter().zip(rest).zip(reaches) {
        rigging.add_moving(&bone.label.name, bone.parent.map(|parent| parent.0), rest, reach, depth);
    }
    // A skin's joints must have one root.
    let armature = rigging.document.add("nodes", json!({ "name": "Armature", "children": rigging.roots }));
    rigging.roots = vec![armature];

    let (sphere, mut meshes) = (Mesh::sphere(20), Vec::new());
    for ((id, name), rest) in model.muscles().zip(&rest[model.bones.len()..]) {
        let (muscle, document) = (&model.muscles[id.0], &mut rigging.document);
        let color = scene::flesh(muscle.color, 0.0);
        let mesh = meshes.iter().find(|(own, _)| *own == color).map(|&(_, mesh)| mesh).unwrap_or_else(|| {
            let material = document.material("muscle", color, Finish::Flesh, None);
            let mut primitive = document.primitive(&sphere, material);
            // The target moves nothing. Its weight is there for a shader to read.
            primitive["targets"] = json!([{ "POSITION": document.floats(&vec![0.0; 3 * sphere.vertices.len()], 3, Use::Vertices, true) }]);
            let mesh = json!({ "name": "belly", "primitives": [primitive], "weights": [0], "extras": { "targetNames": ["contraction"] } });
            meshes.push((color, document.add("meshes", mesh)));
            meshes[meshes.len() - 1].1
        });
        let node = rigging.add_moving(
            name,
            Some(model.points[muscle.path.points.start].bone.0),
            rest,
            0.5 * muscle.rest_length,
            3,
        );
        rigging.document.node(node)["mesh"] = mesh.into();
        rigging.add_weights(node, 1, 5e-4);
    }
}

pub(super) fn build(model: &Model, clips: &[Take<'_>], bones_only: bool) -> Result<Document, Error> {
    let things = &model.things;
    let particles = things
        .ropes
        .iter()
        .map(|rope| 4 * rope.links)
        .chain(things.soft_bodies.iter().map(|body| 4 * body.embedding.len()))
        .sum::<usize>();
    let per_frame =
        11 * (model.bones.len() + if bones_only { 0 } else { model.muscles.len() + things.props.len() + particles });
    if clips.iter().map(|clip| clip.frames.times().len() * per_frame).sum::<usize>() > MAX_NUMBERS {
        return Err(Error::new(
            format!("this is past the limit of {MAX_NUMBERS} animated numbers in one glTF file"),
            "lower --fps, shorten the sequences, or use --bones-only",
        ));
    }
    if bones_only && model.bones.is_empty() {
        return Err(Error::new("this file has no bones", "leave out --bones-only"));
    }

    let (mut rigging, mut state) = (Rigging::default(), model.state());
    let (rest, muscles) = (model.pose(&mut state), if bones_only { 0 } else { model.muscles.len() });
    let joints: Vec<Frame> = model.bones.iter().map(|bone| bone.rest_joint).collect();
    if !model.bones.is_empty() {
        add_anatomy(&mut rigging, model, &anatomy(rest, &joints, muscles));
        let mesh = skin::add(&mut rigging.document, model, !bones_only);
        rigging.roots.extend(mesh);
    }
    let (mut sampled, mut soft_weights): (Vec<Vec<Particles>>, _) = (vec![Vec::new(); clips.len()], Vec::new());
    if !bones_only && !things.is_empty() {
        sampled = clips.iter().map(super::things::sample).collect::<Result<_, _>>()?;
        soft_weights = things::add(
            &mut rigging,
            model,
            &World::settled(rest).particles(),
            &sampled.iter().flatten().collect::<Vec<_>>(),
        )?;
    }

    let Rigging { mut document, transforms: mut channels, weights, roots } = rigging;
    let (first_weights, mut frames_done) = (channels.len(), 0);
    channels.extend(weights);
    for (clip, sampled) in clips.iter().zip(&sampled) {
        let mut sampled = sampled.iter();
        let recorded = clip.each_pose(|_, pose| {
            let (transforms, weights) = channels.split_at_mut(first_weights);
            let things = sampled.next().map(|particles| things::placements(model, particles)).unwrap_or_default();
            for ([position, turn, size], placement) in
                transforms.as_chunks_mut().0.iter_mut().zip(anatomy(pose, &joints, muscles).iter().chain(&things))
            {
                let (translation, rotation, scale) = decompose(placement);
                position.push(&translation);
                turn.push(&rotation);
                size.push(&scale);
            }
            weights[..muscles]
                .iter_mut()
                .zip(&pose.state.contractions)
                .for_each(|(channel, &level)| channel.push(&[level as f32]));
            weights[muscles..]
                .iter_mut()
                .zip(&soft_weights)
                .for_each(|(channel, frames)| channel.push(&frames[frames_done]));
            frames_done += 1;
            Ok(())
        });
        recorded.map_err(|cause| Error::new(cause.to_string(), "try again"))?;
        let mut times: Vec<f32> = clip.frames.times().map(|time| time as f32).collect();
        // An end that is a hair past the last whole frame must still come after it in `f32`.
        (1..times.len()).for_each(|index| times[index] = times[index].max(times[index - 1].next_up()));
        keys::add_clip(&mut document, clip.sequence.map_or("rest", |sequence| &sequence.name), &times, &mut channels);
    }
    document.add("scenes", json!({ "nodes": roots }));
    Ok(document)
}
