//! All that physics changes, and one fixed step of it.

use super::obstacles::Obstacles;
use super::props::{self, End, Grab, Tether};
use super::rigid::Body;
use super::rope::RopeState;
use super::soft::SoftState;
use super::{Particles, STEP, Substep};
use crate::geometry::{Frame, Vec3};
use crate::model::{Anchor, Model, Rope, ThingId, Things};
use crate::pose::Pose;
use crate::sequence::Event;

/// Five seconds of settling, at most.
const MAX_SETTLING_STEPS: usize = 600;
/// Metres a second. Slower than this, for a fifth of a second on end, is at rest.
const STILL_SPEED: f64 = 2e-4;
const STILL_STEPS: usize = 24;

#[derive(Clone, Debug)]
pub(crate) struct World {
    ropes: Vec<RopeState>,
    bodies: Vec<Body>,
    soft_bodies: Vec<SoftState>,
    /// The bones at the last step.
    frames: Vec<Frame>,
}

impl World {
    /// Everything where it is written, brought along to this pose.
    fn laid_out(pose: Pose<'_>) -> World {
        let things = &pose.model.things;
        let mut world = World {
            ropes: Vec::new(),
            bodies: things.props.iter().map(Body::new).collect(),
            soft_bodies: things.soft_bodies.iter().map(|body| SoftState::new(body, &pose.state.frames)).collect(),
            frames: pose.state.frames.clone(),
        };
        world.hang_props(pose);
        world
    }

    /// Everything at rest, with the skeleton in this pose.
    pub fn settled(pose: Pose<'_>) -> World {
        let (things, mut world) = (&pose.model.things, World::laid_out(pose));
        // Stopping all motion at each peak of its energy finds a rest far sooner than damping does.
        let (mut energy, mut still_for) = (0.0, 0);
        for _ in 0..MAX_SETTLING_STEPS {
            world.move_things(pose, None);
            still_for = if world.fastest() < STILL_SPEED { still_for + 1 } else { 0 };
            if still_for == STILL_STEPS {
                break;
            }
            if std::mem::replace(&mut energy, world.energy(things)) > energy {
                world.stop();
                energy = 0.0;
            }
        }
        world.stop();
        world
    }

    /// Brings the props along from the rest pose, and lays out the ropes.
    fn hang_props(&mut self, pose: Pose<'_>) {
        let things = &pose.model.things;
        let mut rest = pose.model.state();
        let rest = pose.model.pose(&mut rest);
        let moves = things.ropes.iter().map(|rope| {
            let on_skeleton = rope
                .anchors()
                .into_iter()
                .flatten()
                .find(|anchor| matches!(anchor, Anchor::Bone(..) | Anchor::Belly(..)));
            on_skeleton.map(|anchor| self.anchor(anchor, pose) - self.anchor(anchor, rest))
        });
        let moves: Vec<_> = moves.collect();
        self.carry_props(things, &moves);
        for rope in &things.ropes {
            let anchors = self.anchors(rope, pose);
            let mut state = RopeState::new(rope, things, anchors);
            if holds_a_prop(rope) && rope.to.is_some() {
                state.attach(rope, things);
            }
            self.ropes.push(state);
        }
    }

    /// After a reload: each thing that is still the same carries on from `old`, and any other is settled.
    pub fn resumed(pose: Pose<'_>, old: &World, old_model: &Model) -> World {
        let mut world = World::laid_out(pose);
        if !world.inherit(pose.model, old, old_model) {
            world = World::settled(pose);
            world.inherit(pose.model, old, old_model);
        }
        world
    }

    /// Returns whether every thing was found again.
    fn inherit(&mut self, model: &Model, old: &World, old_model: &Model) -> bool {
        let mut has_all = true;
        for (id, label) in model.things.labels() {
            let earlier = old_model.things.labels().find(|(_, old)| old.name == label.name);
            match (id, earlier.map(|(id, _)| id)) {
                (ThingId::Rope(new), Some(ThingId::Rope(was)))
                    if self.ropes[new].points.len() == old.ropes[was].points.len() =>
                {
                    self.ropes[new] = old.ropes[was].clone();
                }
                (ThingId::Prop(new), Some(ThingId::Prop(was)))
                    if model.things.props[new].center == old_model.things.props[was].center =>
                {
                    self.bodies[new] = old.bodies[was].clone();
                    self.bodies[new].weigh(&model.things.props[new]);
                }
                (ThingId::Soft(new), Some(ThingId::Soft(was))) => {
                    let [nodes, old_nodes] = [&model.things.soft_bodies[new], &old_model.things.soft_bodies[was]]
                        .map(|body| body.nodes.iter().map(|node| (node.rest, node.pin.is_some())));
                    if nodes.eq(old_nodes) {
                        self.soft_bodies[new] = old.soft_bodies[was].clone();
                    } else {
                        has_all = false;
                    }
                }
                _ => has_all = false,
            }
        }
        has_all
    }

    /// One step, at whose end the skeleton is in `pose`.
    pub fn step(&mut self, pose: Pose<'_>, grab: Option<Grab>) {
        self.move_things(pose, grab);
        self.soft_bodies.iter_mut().zip(&pose.model.things.soft_bodies).for_each(|(state, body)| state.wear(body));
    }

    fn move_things(&mut self, pose: Pose<'_>, grab: Option<Grab>) {
        let (things, frames) = (&pose.model.things, &pose.state.frames);
        let (substep, obstacles) = (Substep::new(things), Obstacles::new(things, &self.frames, frames));
        for (state, body) in self.soft_bodies.iter_mut().zip(&things.soft_bodies) {
            state.step(body, [&self.frames, frames], &obstacles, &substep);
        }
        self.ropes.iter_mut().zip(&things.ropes).for_each(|(state, rope)| state.wind(rope));
        let tethers = self.tethers(pose);
        props::step(&mut self.bodies, &things.props, &tethers, grab, &obstacles, &substep);
        for (index, rope) in things.ropes.iter().enumerate() {
            let anchors = self.anchors(rope, pose);
            self.ropes[index].step(rope, anchors, &obstacles, &substep);
        }
        self.frames.clone_from(frames);
    }

    /// The ropes that hold props. If an anchor has jumped, its props are first carried along.
    fn tethers(&mut self, pose: Pose<'_>) -> Vec<Tether> {
        let things = &pose.model.things;
        let (mut tethers, mut jumps) = (Vec::new(), vec![None; things.ropes.len()]);
        for (index, (state, rope)) in self.ropes.iter().zip(&things.ropes).enumerate() {
            let ([Some(from), Some(to)], true) = (rope.anchors(), holds_a_prop(rope) && state.is_cut == [false; 2])
            else {
                continue;
            };
            let ends = [(0, from), (1, to)].map(|(end, anchor)| match anchor {
                Anchor::Prop(prop, own) => End::Prop(*prop, *own),
                _ => {
                    let now = self.anchor(anchor, pose);
                    jumps[index] = state.jumps(end, &now).then(|| now - state.anchors[end]);
                    End::Moving([if jumps[index].is_some() { now } else { state.anchors[end] }, now])
                }
            });
            tethers.push((index, Tether { ends, lengths: state.lengths, compliance: rope.compliance }));
        }
        if jumps.iter().any(Option::is_some) {
            self.carry_props(things, &jumps);
            // Anchors that jumped apart leave a rope too short. It pays out, and winds back in.
            for (index, tether) in tethers.iter_mut().filter(|(_, tether)| tether.compliance == 0.0) {
                let [from, to] = self.anchors(&things.ropes[*index], pose).map(Option::unwrap_or_default);
                tether.lengths = tether.lengths.map(|length| length.max((to - from).norm()));
                self.ropes[*index].lengths = tether.lengths;
            }
        }
        tethers.into_iter().map(|(_, tether)| tether).collect()
    }

    /// Shifts the prop on each rope that has a move, and the props that hang from those.
    fn carry_props(&mut self, things: &Things, moves: &[Option<Vec3>]) {
        let mut shifts: Vec<Option<Vec3>> = vec![None; self.bodies.len()];
        let mut has_spread = true;
        while std::mem::take(&mut has_spread) {
            for (index, rope) in things
                .ropes
                .iter()
                .enumerate()
                .filter(|(index, _)| self.ropes.get(*index).is_none_or(|state| state.is_cut == [false; 2]))
            {
                let props = rope
                    .anchors()
                    .map(|anchor| if let Some(Anchor::Prop(prop, _)) = anchor { Some(*prop) } else { None });
                let shift = props.iter().flatten().find_map(|&prop| shifts[prop]).or(moves[index]);
                for &prop in props.iter().flatten() {
                    has_spread |= shifts[prop].is_none() && shift.is_some();
                    shifts[prop] = shifts[prop].or(shift);
                }
            }
        }
        self.bodies
            .iter_mut()
            .zip(shifts)
            .for_each(|(body, shift)| body.frame.translation.vector += shift.unwrap_or_default());
    }

    fn anchor(&self, anchor: &Anchor, pose: Pose<'_>) -> Vec3 {
        super::timeline::anchor_position(
            anchor,
            pose,
            |prop| self.bodies[prop].frame,
            |body| &self.soft_bodies[body].points,
        )
    }

    fn anchors(&self, rope: &Rope, pose: Pose<'_>) -> [Option<Vec3>; 2] {
        rope.anchors().map(|anchor| Some(self.anchor(anchor?, pose)))
    }

    pub fn apply(&mut self, things: &Things, event: Event) {
        match event {
            Event::Cut(thing) => things.ties(thing).for_each(|(rope, end)| self.ropes[rope].is_cut[end] = true),
            Event::Attach(thing) => {
                for (rope, _) in things.ties(thing) {
                    if self.ropes[rope].is_cut != [false; 2] {
                        self.ropes[rope].attach(&things.ropes[rope], things);
                    }
                }
            }
            Event::Poke { thing: ThingId::Prop(prop), at, push } => {
                self.bodies[prop].poke(&things.props[prop], at, &push)
            }
            Event::Poke { thing: ThingId::Soft(body), at, push } => {
                self.soft_bodies[body].poke(&things.soft_bodies[body], at, &push)
            }
            Event::Poke { thing: ThingId::Rope(rope), at, push } => {
                let RopeState { points, velocities, lengths, .. } = &mut self.ropes[rope];
                for (velocity, point) in velocities.iter_mut().zip(points) {
                    *velocity += push * at.map_or(1.0, |at| (1.0 - 3.0 * (*point - at).norm() / lengths[1]).max(0.0));
                }
            }
        }
    }

    pub fn is_cut(&self, things: &Things, thing: ThingId) -> bool {
        things.ties(thing).any(|(rope, end)| self.ropes[rope].is_cut[end])
    }

    fn velocities(&self) -> impl Iterator<Item = &Vec3> {
        self.ropes
            .iter()
            .flat_map(|rope| &rope.velocities)
            .chain(self.soft_bodies.iter().flat_map(|body| &body.velocities))
    }

    fn fastest(&self) -> f64 {
        // A spin is weighed as at a tenth of a metre.
        let bodies = self.bodies.iter().map(|body| body.velocity.norm_squared().max(0.01 * body.spin.norm_squared()));
        self.velocities().map(|velocity| velocity.norm_squared()).chain(bodies).fold(0.0, f64::max).sqrt()
    }

    /// Whether a frame would show no change, at a tenth of a millimetre.
    pub fn is_still(&self) -> bool {
        self.fastest() * STEP < 1e-5
    }

    fn energy(&self, things: &Things) -> f64 {
        let of = |mass: f64, velocities: &[Vec3]| {
            0.5 * mass * velocities.iter().map(|velocity| velocity.norm_squared()).sum::<f64>()
        };
        let ropes = self
            .ropes
            .iter()
            .zip(&things.ropes)
            .map(|(state, rope)| of(rope.mass / rope.links as f64, &state.velocities));
        let soft =
            self.soft_bodies.iter().zip(&things.soft_bodies).map(|(state, body)| of(body.node_mass, &state.velocities));
        ropes.chain(soft).chain(self.bodies.iter().map(Body::energy)).sum()
    }

    fn stop(&mut self) {
        self.ropes.iter_mut().for_each(|rope| rope.velocities.fill(Vec3::zeros()));
        self.soft_bodies.iter_mut().for_each(|body| body.velocities.fill(Vec3::zeros()));
        self.bodies.iter_mut().for_each(|body| (body.velocity, body.spin) = Default::default());
    }

    pub fn particles(&self) -> Particles {
        Particles {
            ropes: self.ropes.iter().map(|rope| rope.points.clone()).collect(),
            cuts: self.ropes.iter().map(|rope| rope.is_cut).collect(),
            props: self.bodies.iter().map(|body| body.frame).collect(),
            soft_bodies: self.soft_bodies.iter().map(|body| body.points.clone()).collect(),
        }
    }

    /// For each of a soft body's springs, its length at rest, or 0 if it has broken.
    pub fn rest_lengths(&self, body: usize) -> &[f64] {
        &self.soft_bodies[body].rest_lengths
    }
}

fn holds_a_prop(rope: &Rope) -> bool {
    rope.anchors().into_iter().any(|anchor| matches!(anchor, Some(Anchor::Prop(..))))
}
