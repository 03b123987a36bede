//! The space that a rig moves in: what a camera must frame, and where the ground lies.

use super::{Finish, Part, Scene};
use crate::geometry::{Frame, NO_LENGTH, Vec3, bounds, corner_signs};
use crate::model::{Model, Pose};
use crate::secondary::Particles;
use crate::sequence::{Script, Sequence};
use crate::simulation::Timeline;

const SAMPLES: u32 = 32;

#[derive(Clone, Debug)]
pub(crate) struct Stage {
    /// Balls that hold the rig in every pose seen, with the root's steady position taken out.
    pub balls: Vec<(Vec3, f64)>,
    pub low: Vec3,
    pub high: Vec3,
    pub ground: f64,
}

impl Stage {
    /// Holds the rig and its objects all through a script's sequence, or at time 0 with none.
    pub fn for_film(script: &Script<'_>, timeline: &mut Timeline) -> Stage {
        let mut balls = Vec::new();
        for (time, steady_position) in samples(script.sequence) {
            let mut state = script.model.state();
            (script.posing)(time, &mut state);
            balls.extend(enclosing_balls(script.model.pose(&mut state), steady_position));
            let objects = object_balls(script.model, &timeline.particles(script, time));
            balls.extend(objects.into_iter().map(|(center, radius)| (center - steady_position, radius)));
        }
        let simulated = script.sequence.and_then(|sequence| sequence.simulated.as_ref()?.floor);
        Stage::around(balls).with_ground(simulated.or(script.model.secondary.ground))
    }

    /// Holds the rig all through each of `sequences`, as each key alone leaves it, and the objects as
    /// they are, with `steady_position` taken out.
    pub fn for_viewer(model: &Model, sequences: &[Sequence], particles: &Particles, steady_position: Vec3) -> Stage {
        let mut state = model.state();
        let mut balls: Vec<_> = enclosing_balls(model.pose(&mut state), Vec3::zeros()).collect();
        // A toe that a key points through the floor is no reason to lower the floor.
        let stands = !balls.is_empty() && Stage::around(balls.clone()).stands();
        for sequence in sequences {
            for (time, steady_position) in samples(Some(sequence)) {
                sequence.apply(time, &mut state);
                balls.extend(enclosing_balls(model.pose(&mut state), steady_position));
            }
        }
        for control in model.controls.all.iter().filter(|control| control.key.is_some()) {
            state.relax();
            state.inputs.raise(&control.members, 1.0);
            balls.extend(enclosing_balls(model.pose(&mut state), Vec3::zeros()));
        }
        balls.extend(
            object_balls(model, particles).into_iter().map(|(center, radius)| (center - steady_position, 2.0 * radius)),
        );
        Stage::around(balls).with_ground(model.secondary.ground.or(stands.then_some(0.0)))
    }

    /// Makes room for a scene's arrows and weights. Only a ground that no figure stands on gives way.
    pub fn hold_signs(&mut self, scene: &Scene, steady_position: Vec3) {
        let (stands, known) = (self.stands(), self.balls.len());
        for shape in scene.shapes.iter().filter(|shape| shape.finish == Finish::Overlay) {
            let own_mesh = shape.mesh.checked_sub(scene.first_mesh).map(|index| &scene.meshes[index]);
            // Signs that share a mesh are balls, or cords that end in one.
            let extremes = own_mesh.map_or([-Vec3::x(), Vec3::x(), -Vec3::y(), Vec3::y()].to_vec(), |mesh| {
                bounds(&mesh.vertices.iter().map(|vertex| vertex.position).collect::<Vec<_>>()).to_vec()
            });
            self.balls.extend(extremes.iter().map(|point| (shape.placement.point(point) - steady_position, 0.0)));
        }
        if !stands && self.ground < self.low.y {
            let lowest = self.balls[known..].iter().map(|(point, _)| point.y).fold(f64::MAX, f64::min);
            self.ground = self.ground.min(lowest - 0.03 * self.radius());
        }
    }

    fn stands(&self) -> bool {
        self.ground == 0.0 && self.low.y < 0.05 * self.high.y
    }

    fn with_ground(self, ground: Option<f64>) -> Stage {
        Stage { ground: ground.unwrap_or(self.ground), ..self }
    }

    fn around(balls: Vec<(Vec3, f64)>) -> Stage {
        let bound = |sign: f64| {
            let farthest = |axis: usize| {
                balls.iter().map(|(center, radius)| sign * center[axis] + radius).fold(f64::MIN, f64::max)
            };
            Vec3::from_fn(|axis, _| sign * farthest(axis))
        };
        let (low, high) = (bound(-1.0), bound(1.0));
        // A rig that stands on or near y = 0 keeps that ground. Any other gets one just below it.
        let lowest_point = balls.iter().map(|(center, _)| center.y).fold(f64::MAX, f64::min);
        let size = (high - low).max();
        let is_near = (-0.02 * size..0.3 * size).contains(&lowest_point) && low.y > -0.035 * size;
        let ground = if is_near { 0.0 } else { low.y - 0.03 * size };
        Stage { balls, low, high, ground }
    }

    pub fn center(&self) -> Vec3 {
        0.5 * (self.low + self.high)
    }

    pub fn radius(&self) -> f64 {
        (0.5 * (self.high - self.low).norm()).max(1e3 * NO_LENGTH)
    }
}

/// With `steady_position` taken out, except of a fixed root, such as an imported model's treadmill.
fn enclosing_balls(pose: Pose<'_>, steady_position: Vec3) -> impl Iterator<Item = (Vec3, f64)> {
    let bones = pose.model.skeleton.bones.iter().zip(&pose.model.appearance.bones).zip(&pose.state.kinematics.frames);
    let bones = bones.flat_map(move |((bone, look), frame)| {
        let stays = bone.parent.is_none() && bone.axes.is_empty();
        let frame = Frame::from(if stays { Vec3::zeros() } else { -steady_position }) * frame;
        let size = look.size;
        let girth = 0.5 * size.width.max(size.depth);
        let (start, end) = ((frame * bone.start).coords, (frame * bone.end).coords);
        if look.meshes.is_empty() {
            return vec![(start, 0.8 * girth), (0.5 * (start + end), girth), (end, 0.25 * girth)];
        }
        look.outline.iter().map(|point| ((frame * point).coords, 0.0)).collect()
    });
    let bellies = pose
        .model
        .muscles()
        .map(move |(id, _)| pose.posed().belly_shape(id))
        .map(|belly| (belly.center.coords, belly.radius));
    let points = pose.state.kinematics.paths.points.iter().map(|point| (point.coords, 0.0));
    bones.chain(bellies.chain(points).map(move |(center, radius)| (center - steady_position, radius)))
}

/// Balls that hold some muscles and bones, with `steady_position` taken out.
pub(crate) fn balls_around(pose: Pose<'_>, parts: &[Part], steady_position: Vec3) -> Vec<(Vec3, f64)> {
    let mut balls: Vec<([f64; 3], f64)> = Vec::new();
    for part in parts {
        match *part {
            Part::Muscle(id) => {
                // The room around its ends shows where on the bones it attaches.
                let (belly, room) = (pose.belly(id), 0.17 * pose.muscle(id).length);
                balls.extend(pose.path(id).into_iter().map(|point| (point, room)));
                balls.push((belly.center, belly.radius));
            }
            Part::Bone(id) => {
                let (bone, size) = (pose.bone(id), pose.model.appearance.bones[id.0].size);
                balls.extend([bone.start, bone.end].map(|end| (end, 0.6 * size.width.max(size.depth))));
            }
            Part::Object(_) | Part::Skin(_) | Part::Scenery => {}
        }
    }
    balls.into_iter().map(|(center, radius)| (Vec3::from(center) - steady_position, radius)).collect()
}

/// Times all through a sequence, each with the root's steady position.
pub(crate) fn samples(sequence: Option<&Sequence>) -> Vec<(f64, Vec3)> {
    let Some(sequence) = sequence else { return vec![(0.0, Vec3::zeros())] };
    let times = (0..=SAMPLES).map(|sample| sequence.duration() * f64::from(sample) / f64::from(SAMPLES));
    times.map(|time| (time, sequence.steady_position(time))).collect()
}

/// The corners of each object's bounding box, with some room, and those of the walls.
fn object_balls(model: &Model, particles: &Particles) -> Vec<(Vec3, f64)> {
    let mut balls = Vec::new();
    for (object, _) in model.secondary.labels() {
        let [low, high] = bounds(&particles.of(object));
        let corner = |index: usize| 0.5 * (low + high + corner_signs(index).component_mul(&(high - low)));
        balls.extend((0..8).map(|index| (corner(index), 0.04 * (high - low).norm())));
    }
    if let ([Some(xs), Some(zs)], Some(ground)) = (model.secondary.walls, model.secondary.ground) {
        balls.extend(xs.into_iter().flat_map(|x| zs.map(|z| (Vec3::new(x, ground, z), 0.0))));
    }
    balls
}
