//! All that secondary motion changes, and one fixed step of it.

mod start;

use super::obstacles::Obstacles;
use super::particles::anchor_position;
use super::props::{self, End, Grab, Tether};
use super::rigid::Body;
use super::rope::RopeState;
use super::soft::SoftState;
use super::{Anchor, ObjectId, Particles, Rope, STEP, SecondaryMotion, Substep};
use crate::geometry::{Frame, Vec3};
use crate::kinematics::Posed;

/// What a rope's link, and a prop's contact, cost in solutions of one spring.
const LINK_WORK: usize = 8;
const CONTACT_WORK: usize = 60;

/// Something that happens at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    Cut(ObjectId),
    Attach(ObjectId),
    /// A change of velocity, strongest at `at` in the world, or over the whole object with none.
    Poke {
        object: ObjectId,
        at: Option<Vec3>,
        push: Vec3,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct World {
    ropes: Vec<RopeState>,
    bodies: Vec<Body>,
    soft_bodies: Vec<SoftState>,
    /// The bones at the last step.
    frames: Vec<Frame>,
    /// About what the last step cost, in solutions of one spring. It stands in for a clock, which would not repeat.
    pub work: usize,
}

impl World {
    /// One step, at whose end the skeleton is in `pose`.
    pub fn step(&mut self, secondary: &SecondaryMotion, pose: Posed<'_>, grab: Option<Grab>) {
        self.move_objects(secondary, pose, grab, &Substep::new(secondary, false));
        self.soft_bodies.iter_mut().zip(&secondary.soft_bodies).for_each(|(state, body)| state.yield_and_break(body));
    }

    fn move_objects(&mut self, secondary: &SecondaryMotion, pose: Posed<'_>, grab: Option<Grab>, substep: &Substep) {
        let frames = &pose.state.frames;
        let obstacles = Obstacles::new(secondary, &self.frames, frames);
        for (state, body) in self.soft_bodies.iter_mut().zip(&secondary.soft_bodies) {
            state.step(body, [&self.frames, frames], &obstacles, substep);
        }
        self.ropes.iter_mut().zip(&secondary.ropes).for_each(|(state, rope)| state.wind(rope));
        let (mut tethers, jumps) = self.find_tethers(secondary, pose);
        if jumps.iter().any(Option::is_some) {
            self.carry_props(secondary, &jumps);
            self.pay_out_ropes(&mut tethers, secondary, pose);
        }
        let tethers: Vec<Tether> = tethers.into_iter().map(|(_, tether)| tether).collect();
        let contacts = props::step(&mut self.bodies, &secondary.props, &tethers, grab, &obstacles, substep);
        for (index, rope) in secondary.ropes.iter().enumerate() {
            let anchors = self.anchors(rope, secondary, pose);
            self.ropes[index].step(rope, anchors, &obstacles, substep);
        }
        self.frames.clone_from(frames);

        let links: usize = secondary.ropes.iter().map(|rope| rope.simulated_links).sum();
        let springs: usize = secondary.soft_bodies.iter().map(|body| body.springs.len()).sum();
        self.work = substep.count * (springs + LINK_WORK * links) + CONTACT_WORK * contacts;
    }

    /// The ropes that hold props, each with its index. For each rope, it also gives the jump that its anchor has made.
    fn find_tethers(&self, secondary: &SecondaryMotion, pose: Posed<'_>) -> (Vec<(usize, Tether)>, Vec<Option<Vec3>>) {
        let mut tethers = Vec::new();
        let mut jumps = vec![None; secondary.ropes.len()];
        for (index, (state, rope)) in self.ropes.iter().zip(&secondary.ropes).enumerate() {
            let [Some(from), Some(to)] = rope.anchors() else { continue };
            if !rope.holds_a_prop() || state.is_cut.contains(&true) {
                continue;
            }
            let ends = [(0, from), (1, to)].map(|(end, anchor)| {
                if let Anchor::Prop(prop, own) = anchor {
                    return End::Prop(*prop, *own);
                }
                let (before, now) = (state.anchors[end], self.anchor(anchor, secondary, pose));
                let has_jumped = state.jumps(end, &now);
                jumps[index] = has_jumped.then(|| now - before);
                End::Moving([if has_jumped { now } else { before }, now])
            });
            tethers.push((index, Tether { ends, lengths: state.lengths, compliance: rope.compliance }));
        }
        (tethers, jumps)
    }

    /// Anchors that jumped apart leave a rigid rope too short. It pays out, and winds back in later.
    fn pay_out_ropes(&mut self, tethers: &mut [(usize, Tether)], secondary: &SecondaryMotion, pose: Posed<'_>) {
        for (index, tether) in tethers.iter_mut().filter(|(_, tether)| tether.compliance == 0.0) {
            let [from, to] = self.anchors(&secondary.ropes[*index], secondary, pose).map(Option::unwrap_or_default);
            tether.lengths = tether.lengths.map(|length| length.max((to - from).norm()));
            self.ropes[*index].lengths = tether.lengths;
        }
    }

    /// Shifts the prop on each rope that has a move, and the props that hang from those.
    fn carry_props(&mut self, secondary: &SecondaryMotion, moves: &[Option<Vec3>]) {
        let mut shifts: Vec<Option<Vec3>> = vec![None; self.bodies.len()];
        let mut has_spread = true;
        while std::mem::take(&mut has_spread) {
            for (index, rope) in secondary.ropes.iter().enumerate() {
                // At the start, the ropes have yet to be laid out.
                if self.ropes.get(index).is_some_and(|state| state.is_cut.contains(&true)) {
                    continue;
                }
                let shift = rope.props().find_map(|prop| shifts[prop]).or(moves[index]);
                for prop in rope.props() {
                    has_spread |= shifts[prop].is_none() && shift.is_some();
                    shifts[prop] = shifts[prop].or(shift);
                }
            }
        }
        for (body, shift) in self.bodies.iter_mut().zip(shifts) {
            body.frame.translation.vector += shift.unwrap_or_default();
        }
    }

    fn anchor(&self, anchor: &Anchor, secondary: &SecondaryMotion, pose: Posed<'_>) -> Vec3 {
        anchor_position(anchor, secondary, pose, |prop| self.bodies[prop].frame, |body| &self.soft_bodies[body].points)
    }

    fn anchors(&self, rope: &Rope, secondary: &SecondaryMotion, pose: Posed<'_>) -> [Option<Vec3>; 2] {
        rope.anchors().map(|anchor| Some(self.anchor(anchor?, secondary, pose)))
    }

    pub fn apply(&mut self, secondary: &SecondaryMotion, event: Event) {
        match event {
            Event::Cut(object) => secondary.ties(object).for_each(|(rope, end)| self.ropes[rope].is_cut[end] = true),
            Event::Attach(object) => {
                for (rope, _) in secondary.ties(object) {
                    if self.ropes[rope].is_cut != [false; 2] {
                        self.ropes[rope].attach(&secondary.ropes[rope], secondary);
                    }
                }
            }
            Event::Poke { object: ObjectId::Prop(prop), at, push } => {
                self.bodies[prop].poke(&secondary.props[prop], at, &push)
            }
            Event::Poke { object: ObjectId::SoftBody(body), at, push } => {
                self.soft_bodies[body].poke(&secondary.soft_bodies[body], at, &push)
            }
            Event::Poke { object: ObjectId::Rope(rope), at, push } => self.ropes[rope].poke(at, &push),
        }
    }

    pub fn is_cut(&self, secondary: &SecondaryMotion, object: ObjectId) -> bool {
        secondary.ties(object).any(|(rope, end)| self.ropes[rope].is_cut[end])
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

    /// Whether nothing moves by a hundredth of a millimetre in a step.
    pub fn is_still(&self) -> bool {
        self.fastest() * STEP < 1e-5
    }

    pub fn particles(&self) -> Particles {
        Particles {
            ropes: self.ropes.iter().map(RopeState::written_points).collect(),
            cuts: self.ropes.iter().map(|rope| rope.is_cut).collect(),
            props: self.bodies.iter().map(|body| body.frame).collect(),
            half_sizes: self.bodies.iter().map(|body| body.half_size).collect(),
            soft_bodies: self.soft_bodies.iter().map(|body| body.points.clone()).collect(),
        }
    }

    /// For each of a soft body's springs, its length at rest, or 0 if it has broken.
    #[cfg(feature = "viewer")]
    pub fn rest_lengths(&self, body: usize) -> &[f64] {
        &self.soft_bodies[body].rest_lengths
    }
}
