//! How a world starts: laid out and settled, or carried over from before a reload.

use super::World;
use crate::geometry::Vec3;
use crate::kinematics::{KinematicState, Posed};
use crate::secondary::rigid::Body;
use crate::secondary::rope::RopeState;
use crate::secondary::soft::SoftState;
use crate::secondary::{Anchor, ObjectId, SecondaryMotion, Substep};

/// Five seconds of settling, at most.
const MAX_SETTLING_STEPS: usize = 600;
/// Of [`World::work`]: a few seconds of one core. A heavier scene starts before it is at rest.
const SETTLING_WORK: usize = 200_000_000;
/// Fewer would bring nothing to rest, so they are not worth the wait.
const FEWEST_SETTLING_STEPS: usize = 30;
/// Metres a second. Slower than this, for a fifth of a second on end, is at rest.
const STILL_SPEED: f64 = 2e-4;
const STILL_STEPS: usize = 24;

impl World {
    /// Everything where it is written, brought along to this pose.
    fn laid_out(secondary: &SecondaryMotion, pose: Posed<'_>) -> World {
        let mut world = World {
            ropes: Vec::new(),
            bodies: secondary.props.iter().map(Body::new).collect(),
            soft_bodies: secondary.soft_bodies.iter().map(|body| SoftState::new(body, &pose.state.frames)).collect(),
            frames: pose.state.frames.clone(),
            work: 0,
        };
        world.hang_props(secondary, pose);
        world
    }

    /// Everything at rest, with the skeleton in this pose.
    pub fn settled(secondary: &SecondaryMotion, pose: Posed<'_>) -> World {
        let mut world = World::laid_out(secondary, pose);
        // Stopping all motion at each peak of its energy finds a rest far sooner than damping does.
        let (mut energy, mut still_for) = (0.0, 0);
        let substep = Substep::new(secondary, true);
        for done in 1..=MAX_SETTLING_STEPS {
            world.move_objects(secondary, pose, None, &substep);
            let steps_affordable = SETTLING_WORK / world.work.max(1);
            if done >= steps_affordable || steps_affordable < FEWEST_SETTLING_STEPS {
                break;
            }
            still_for = if world.fastest() < STILL_SPEED { still_for + 1 } else { 0 };
            if still_for == STILL_STEPS {
                break;
            }
            let energy_before = std::mem::replace(&mut energy, world.energy(secondary));
            if energy < energy_before {
                world.stop();
                energy = 0.0;
            }
        }
        world.stop();
        world
    }

    /// Brings the props along from the rest pose, and lays out the ropes.
    fn hang_props(&mut self, secondary: &SecondaryMotion, pose: Posed<'_>) {
        let mut rest = KinematicState::new(pose.skeleton, pose.muscles);
        rest.update(pose.skeleton, pose.muscles);
        let rest = Posed { state: &rest, ..pose };
        let moves = secondary.ropes.iter().map(|rope| {
            let on_skeleton = rope
                .anchors()
                .into_iter()
                .flatten()
                .find(|anchor| matches!(anchor, Anchor::Bone(..) | Anchor::Belly(..)));
            on_skeleton.map(|anchor| self.anchor(anchor, secondary, pose) - self.anchor(anchor, secondary, rest))
        });
        let moves: Vec<_> = moves.collect();
        self.carry_props(secondary, &moves);
        for rope in &secondary.ropes {
            let anchors = self.anchors(rope, secondary, pose);
            let mut state = RopeState::new(rope, secondary, anchors);
            if rope.holds_a_prop() && rope.to.is_some() {
                state.attach(rope, secondary);
            }
            self.ropes.push(state);
        }
    }

    /// After a reload: each object that is still the same carries on from `old`, and any other is settled.
    pub fn resumed(
        secondary: &SecondaryMotion,
        pose: Posed<'_>,
        old: &World,
        old_secondary: &SecondaryMotion,
    ) -> World {
        let mut world = World::laid_out(secondary, pose);
        if !world.inherit(secondary, old, old_secondary) {
            world = World::settled(secondary, pose);
            world.inherit(secondary, old, old_secondary);
        }
        world
    }

    /// Returns whether every object was found again.
    fn inherit(&mut self, secondary: &SecondaryMotion, old: &World, old_secondary: &SecondaryMotion) -> bool {
        let mut has_all = true;
        for (id, label) in secondary.labels() {
            let earlier = old_secondary.labels().find(|(_, old)| old.name == label.name);
            match (id, earlier.map(|(id, _)| id)) {
                (ObjectId::Rope(new), Some(ObjectId::Rope(was))) if self.ropes[new].has_links_of(&old.ropes[was]) => {
                    self.ropes[new] = old.ropes[was].clone();
                }
                (ObjectId::Prop(new), Some(ObjectId::Prop(was)))
                    if secondary.props[new].center == old_secondary.props[was].center =>
                {
                    self.bodies[new] = old.bodies[was].clone();
                    self.bodies[new].set_mass_properties(&secondary.props[new]);
                }
                (ObjectId::SoftBody(new), Some(ObjectId::SoftBody(was))) => {
                    let [nodes, old_nodes] = [&secondary.soft_bodies[new], &old_secondary.soft_bodies[was]]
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

    /// Kinetic, in joules.
    fn energy(&self, secondary: &SecondaryMotion) -> f64 {
        let of = |mass: f64, velocities: &[Vec3]| {
            0.5 * mass * velocities.iter().map(|velocity| velocity.norm_squared()).sum::<f64>()
        };
        let ropes = self
            .ropes
            .iter()
            .zip(&secondary.ropes)
            .map(|(state, rope)| of(rope.mass / rope.simulated_links as f64, &state.velocities));
        let soft = self
            .soft_bodies
            .iter()
            .zip(&secondary.soft_bodies)
            .map(|(state, body)| of(body.node_mass, &state.velocities));
        ropes.chain(soft).chain(self.bodies.iter().map(Body::energy)).sum()
    }

    fn stop(&mut self) {
        self.ropes.iter_mut().for_each(|rope| rope.velocities.fill(Vec3::zeros()));
        self.soft_bodies.iter_mut().for_each(|body| body.velocities.fill(Vec3::zeros()));
        self.bodies.iter_mut().for_each(|body| (body.velocity, body.spin) = Default::default());
    }
}
