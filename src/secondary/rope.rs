//! One rope, between ends that something else moves.

use super::chain::Chain;
use super::obstacles::Obstacles;
use super::{Rope, SecondaryMotion};
use super::{STEP, Substep, catenary, is_jump, top_speed};
use crate::geometry::Vec3;

/// Lengths of the rope a second, at which it winds in or out to a new length.
const WINDING_RATE: f64 = 1.2;
/// The passes that tidy a rope after a jump.
const TIDYING: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct RopeState {
    pub points: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
    /// Its length at the start of the step and at its end, while it winds towards its own.
    pub lengths: [f64; 2],
    pub is_cut: [bool; 2],
    /// Where each end's anchor was at the last step, and how far it had moved in that step.
    pub anchors: [Vec3; 2],
    moves: [f64; 2],
    written_links: usize,
}

impl RopeState {
    pub fn new(rope: &Rope, secondary: &SecondaryMotion, anchors: [Option<Vec3>; 2]) -> Self {
        let from = anchors[0].unwrap_or_default();
        let down = secondary.gravity.try_normalize(f64::MIN_POSITIVE).unwrap_or(-Vec3::y());
        let ground = secondary.ground.map(|ground| ground + rope.collision_radius);
        RopeState {
            points: catenary::hanging(from, anchors[1], rope.length, rope.simulated_links, down, ground),
            velocities: vec![Vec3::zeros(); rope.simulated_links + 1],
            lengths: [rope.length; 2],
            is_cut: [false; 2],
            anchors: anchors.map(Option::unwrap_or_default),
            moves: [0.0; 2],
            written_links: rope.links,
        }
    }

    /// One for each end of a link that the file asks for.
    pub fn written_points(&self) -> Vec<Vec3> {
        let links = self.points.len() - 1;
        let point = |index: usize| {
            let (link, part) = (index * links / self.written_links, index * links % self.written_links);
            match part {
                0 => self.points[link],
                _ => self.points[link].lerp(&self.points[link + 1], part as f64 / self.written_links as f64),
            }
        };
        (0..=self.written_links).map(point).collect()
    }

    pub fn has_links_of(&self, other: &RopeState) -> bool {
        self.points.len() == other.points.len() && self.written_links == other.written_links
    }

    /// Whether this end's anchor has jumped to `now`.
    pub fn jumps(&self, end: usize, now: &Vec3) -> bool {
        !self.is_cut[end] && is_jump((now - self.anchors[end]).norm(), self.moves[end], self.lengths[1])
    }

    /// Ties its ends on again. It stretches to them at once, and then winds back in.
    pub fn attach(&mut self, rope: &Rope, secondary: &SecondaryMotion) {
        let anchors = [Some(self.anchors[0]), rope.to.as_ref().map(|_| self.anchors[1])];
        let length = anchors[1].map_or(0.0, |to| (to - self.anchors[0]).norm()).max(rope.length);
        *self = RopeState { lengths: [length; 2], moves: self.moves, ..RopeState::new(rope, secondary, anchors) };
    }

    /// A poke at a spot fades over a third of the rope's length.
    pub fn poke(&mut self, at: Option<Vec3>, push: &Vec3) {
        for (velocity, point) in self.velocities.iter_mut().zip(&self.points) {
            *velocity += push * at.map_or(1.0, |at| (1.0 - 3.0 * (point - at).norm() / self.lengths[1]).max(0.0));
        }
    }

    pub fn wind(&mut self, rope: &Rope) {
        // Slower at the last, so that what it lifts does not fly on.
        let (length, left) = (self.lengths[1], rope.length - self.lengths[1]);
        let most = (WINDING_RATE * rope.length).min(4.0 * left.abs() + 0.05 * rope.length) * STEP;
        self.lengths = [length, length + left.clamp(-most, most)];
    }

    /// One step, which ends with the anchors at `anchors`.
    pub fn step(&mut self, rope: &Rope, anchors: [Option<Vec3>; 2], obstacles: &Obstacles, substep: &Substep) {
        let held = [0, 1].map(|end| anchors[end].filter(|_| !self.is_cut[end]));
        let mut chain = Chain::new(rope.simulated_links);
        // An end node carries half a link.
        chain.end_weights = held.map(|end| if end.is_some() { 0.0 } else { 2.0 });
        chain.compliance = rope.compliance * rope.mass / (rope.simulated_links as f64 * substep.seconds).powi(2);
        if (0..2).any(|end| held[end].is_some_and(|now| self.jumps(end, &now))) {
            chain.link_length = self.lengths[0] / rope.simulated_links as f64;
            self.carry(held, &mut chain);
        }

        let starts = [self.points[0], self.points[rope.simulated_links]];
        let fastest = top_speed(&self.velocities);
        let margin = 2.0 * fastest * STEP + rope.collision_radius + 0.05 * self.lengths[1];
        let obstacles = obstacles.near(&self.points, margin, &rope.ignored);
        // Points within the rope's own thickness of an anchor are in the knot, and touch what it is tied to.
        let knot = 1 + (1.5 * rope.collision_radius * rope.simulated_links as f64 / self.lengths[1]) as usize;
        let [first, skipped] = held.map(|end| if end.is_some() { knot.min(rope.simulated_links) } else { 0 });
        let free = first..(rope.simulated_links + 1 - skipped).max(first);
        let mut before = self.points.clone();
        for fraction in substep.fractions() {
            before.copy_from_slice(&self.points);
            substep.predict(&mut self.points, &self.velocities);
            chain.link_length =
                (self.lengths[0] + (self.lengths[1] - self.lengths[0]) * fraction) / rope.simulated_links as f64;
            self.constrain([0, 1].map(|end| held[end].map(|to| starts[end].lerp(&to, fraction))), &mut chain, &before);
            obstacles.collide(
                &mut self.points[free.clone()],
                &mut before[free.clone()],
                rope.collision_radius,
                fraction,
            );
            substep.take_velocities(&mut self.velocities, &self.points, &before);
        }
        for (end, now) in anchors.into_iter().enumerate().filter_map(|(end, now)| Some((end, now?))) {
            (self.moves[end], self.anchors[end]) = ((now - self.anchors[end]).norm(), now);
        }
    }

    fn constrain(&mut self, ends: [Option<Vec3>; 2], chain: &mut Chain, before: &[Vec3]) {
        let links = self.points.len() - 1;
        let is_rigid = chain.compliance == 0.0;
        // Pulled too far, a rigid rope stays on both anchors and is straight.
        if let [Some(from), Some(to)] = ends
            && is_rigid
            && (links == 1 || (to - from).norm() >= chain.link_length * links as f64 * (1.0 - 1e-6))
        {
            self.lay_straight(from, to);
            return;
        }
        let held_ends = [0, links].into_iter().zip(ends).filter_map(|(index, end)| Some((index, end?)));
        for (index, end) in held_ends.clone() {
            self.points[index] = end;
        }
        chain.solve(&mut self.points, before);
        if is_rigid {
            held_ends.for_each(|(index, end)| self.limit_distances_from(index, end, chain.link_length));
        }
    }

    fn lay_straight(&mut self, from: Vec3, to: Vec3) {
        let links = self.points.len() - 1;
        for (index, point) in self.points.iter_mut().enumerate() {
            *point = from.lerp(&to, index as f64 / links as f64);
        }
    }

    /// A last guard for violent moves: no point is farther from a held end than the rope between them.
    fn limit_distances_from(&mut self, end_index: usize, end: Vec3, link_length: f64) {
        for (index, point) in self.points.iter_mut().enumerate() {
            let farthest = 1.001 * (index.abs_diff(end_index) as f64 * link_length);
            if (*point - end).norm_squared() > farthest.powi(2) {
                *point = end + (*point - end).cap_magnitude(farthest);
            }
        }
    }

    /// Takes the rope along with a jump of its anchors, and gives it no speed from that.
    fn carry(&mut self, ends: [Option<Vec3>; 2], chain: &mut Chain) {
        let links = self.points.len() - 1;
        let jumps = [ends[0].map(|to| to - self.points[0]), ends[1].map(|to| to - self.points[links])];
        shift_with_ends(&mut self.points, jumps);
        for _ in 0..TIDYING {
            let before = self.points.clone();
            self.constrain(ends, chain, &before);
        }
    }
}

/// Moves each held end by its own shift, and the points between by a blend of the two.
pub(super) fn shift_with_ends(points: &mut [Vec3], [from, to]: [Option<Vec3>; 2]) {
    let ([first, last], links) = ([from.or(to), to.or(from)].map(Option::unwrap_or_default), points.len() - 1);
    points.iter_mut().enumerate().for_each(|(index, point)| *point += first.lerp(&last, index as f64 / links as f64));
}
