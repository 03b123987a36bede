//! The bellies' meshes and morph weights.
//!
//! A belly's node is its ellipsoid, which takes up the stretch and the bulge. A bent belly or a sheet has a mesh of its
//! own within that node, and a few morph targets for the rest of its change in shape.

use nalgebra::DVector;
use serde_json::json;

use super::document::{Document, Use};
use super::morph;
use crate::export::Clip;
use crate::geometry::{Detail, Mesh, Placement, Vec3};
use crate::kinematics::MuscleId;
use crate::loads::Loads;
use crate::model::{Model, Pose};
use crate::scene::{self, Finish};
use crate::sequence::play;
use crate::spec::Color;

/// The targets of a shape are chosen from at most so many frames, spread over all the clips.
const SAMPLED_FRAMES: usize = 120;
const MAX_SHAPE_TARGETS: usize = 12;
/// Of the belly's radius: a millimetre on a biceps.
const SHAPE_TOLERANCE: f32 = 0.04;

pub(super) struct Bellies {
    /// For each muscle, its form unless it is an ellipsoid.
    forms: Vec<Option<Form>>,
    /// The names of the targets that every belly starts with. They move nothing, and are there for a shader to read.
    signals: &'static [&'static str],
    ellipsoids: Vec<(Color, usize)>,
}

/// Within the belly's node.
struct Form {
    rest: Mesh,
    /// From the node's units to the belly's radius at rest, which the targets are in, so that all ways count alike.
    scale: Vec3,
    targets: Vec<DVector<f32>>,
}

/// In its node's own frame.
fn local_mesh(pose: Pose<'_>, id: MuscleId) -> Option<Mesh> {
    let (world, node) = (scene::belly_mesh(pose, id, Detail::Sparse)?, pose.posed().belly_placement(id));
    let (axes, mut local) = (node.axes.try_inverse().unwrap_or_default(), Mesh::default());
    local.add_placed(&world, &Placement { axes, origin: -axes * node.origin });
    Some(local)
}

impl Form {
    fn difference(&self, pose: Pose<'_>, id: MuscleId) -> Vec<f32> {
        let now = local_mesh(pose, id).unwrap_or_default();
        let moves = now.vertices.iter().zip(&self.rest.vertices).map(|(now, rest)| now.position - rest.position);
        moves.flat_map(|moved| <[f32; 3]>::from(moved.component_mul(&self.scale).cast())).collect()
    }
}

impl Bellies {
    pub fn new(rest: Pose<'_>, clips: &[Clip<'_>], with_activations: bool) -> Bellies {
        let model = rest.model;
        let form = |id: MuscleId| {
            let axes = rest.posed().belly_placement(id).axes / model.muscles.bellies[id.0].rest_radius;
            let scale = Vec3::from_fn(|axis, _| axes.column(axis).norm());
            Some(Form { rest: local_mesh(rest, id)?, scale, targets: Vec::new() })
        };
        let mut forms: Vec<Option<Form>> = model.muscles().map(|(id, _)| form(id)).collect();
        let states = if forms.iter().any(Option::is_some) { sampled_states(model, clips) } else { Vec::new() };
        for (index, form) in forms.iter_mut().enumerate().filter_map(|(index, form)| Some((index, form.as_mut()?))) {
            let frames = states.iter().map(|state| form.difference(model.last_pose(state), MuscleId(index)).into());
            morph::add_targets(frames.collect(), SHAPE_TOLERANCE, MAX_SHAPE_TARGETS, &mut form.targets);
        }
        let signals: &[&str] = if with_activations { &["contraction", "activation"] } else { &["contraction"] };
        Bellies { forms, signals, ellipsoids: Vec::new() }
    }

    /// Ellipsoids of one colour share theirs.
    pub fn mesh(&mut self, document: &mut Document, model: &Model, id: MuscleId) -> usize {
        let color = scene::belly_color(model, id, 0.0);
        if let Some(form) = &self.forms[id.0] {
            let in_node = |target: &DVector<f32>| {
                target.iter().enumerate().map(|(index, part)| part / form.scale[index % 3] as f32).collect()
            };
            return self.add_mesh(document, &form.rest, color, form.targets.iter().map(in_node).collect());
        }
        let known = self.ellipsoids.iter().find(|(own, _)| *own == color).map(|&(_, mesh)| mesh);
        let mesh = known.unwrap_or_else(|| self.add_mesh(document, &Mesh::sphere(20), color, Vec::new()));
        self.ellipsoids.extend(known.is_none().then_some((color, mesh)));
        mesh
    }

    fn add_mesh(&self, document: &mut Document, mesh: &Mesh, color: Color, shapes: Vec<Vec<f32>>) -> usize {
        let material = document.material("muscle", color, Finish::Flesh, None);
        let mut primitive = document.primitive(mesh, material);
        let no_change = document.floats(&vec![0.0; 3 * mesh.vertices.len()], 3, Use::Vertices, true);
        let mut targets = vec![no_change; self.signals.len()];
        targets.extend(shapes.iter().map(|shape| document.floats(shape, 3, Use::Vertices, true)));
        primitive["targets"] = targets.iter().map(|accessor| json!({ "POSITION": accessor })).collect();
        let of_shapes = (1..=shapes.len()).map(|number| format!("shape {number}"));
        let names: Vec<String> = self.signals.iter().map(|&name| name.to_owned()).chain(of_shapes).collect();
        let (weights, extras) = (vec![0; names.len()], json!({ "targetNames": names }));
        document
            .add("meshes", json!({ "name": "belly", "primitives": [primitive], "weights": weights, "extras": extras }))
    }

    /// An activation with no record gets 0.
    pub fn weights(&self, pose: Pose<'_>, id: MuscleId, loads: Option<&Loads>) -> Vec<f32> {
        let signals = [pose.muscle(id).contraction].into_iter().chain(loads.map(|loads| loads.activation(id).max(0.0)));
        let form = self.forms[id.0].as_ref().filter(|form| !form.targets.is_empty());
        let shapes = form.map(|form| morph::project(form.difference(pose, id), &form.targets).0);
        signals.map(|weight| weight as f32).chain(shapes.into_iter().flatten()).collect()
    }
}

fn sampled_states(model: &Model, clips: &[Clip<'_>]) -> Vec<crate::state::State> {
    let frames = || clips.iter().flat_map(|clip| clip.frames.times().map(|time| (clip.sequence, time)));
    let posed = |(sequence, time)| {
        let mut state = model.state();
        play(sequence, time, &mut state);
        model.pose(&mut state);
        state
    };
    frames().step_by(frames().count().div_ceil(SAMPLED_FRAMES).max(1)).map(posed).collect()
}
