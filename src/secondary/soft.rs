//! One soft body: springs for its shape, and a constraint on each cell for its volume.

use super::obstacles::Obstacles;
use super::{STEP, Substep, is_jump, top_speed};
use super::{SoftBody, cell_edges};
use crate::geometry::{Frame, NO_LENGTH, Point, Vec3};
use crate::spec::secondary::Falloff;

/// A lattice of springs of `E × cell size × this` has about Young's modulus `E`.
const SPRING_SHARE: f64 = 0.4;
/// In cell sizes to the fourth power. Not zero, since flattened cells on a round body would then jitter.
const VOLUME_COMPLIANCE: f64 = 0.02;

/// Seconds of a spring's damping that are solved along with its stretch. More would cancel its stiffness, since one pass
/// over the springs cannot tell a real rate of stretch from its own errors. The rest acts on the finished velocities.
const MOST_DAMPING_WITH_STRETCH: f64 = 0.01;

const BATCH: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct SoftState {
    pub points: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
    /// Plasticity changes them. A broken spring's is 0.
    pub rest_lengths: Vec<f64>,
    /// 0 for a torn cell.
    rest_volumes: Vec<f64>,
    /// How far the pinned nodes moved in the last step, at most.
    moved: f64,
}

/// A kind of spring, for one substep.
struct Response {
    /// The part of its stretch that one substep takes out, with one end free, and with both.
    gains: [f64; 2],
    /// The stretch that a growth in one substep counts as.
    damping: f64,
    limits: [f64; 2],
    /// The part of its rate of stretch that the rest of its damping takes out, with one end free, and with both.
    viscous_gains: [f64; 2],
}

/// One for each of the body's kinds of spring.
fn spring_responses(body: &SoftBody, substep: &Substep) -> Vec<Response> {
    let responses = body.kinds.iter().map(|kind| {
        let compliance = body.node_mass / (SPRING_SHARE * kind.stiffness * body.cell_size * substep.seconds.powi(2));
        let damping = kind.damping.min(MOST_DAMPING_WITH_STRETCH) / substep.seconds;
        let viscosity = if substep.is_settling { 0.0 } else { kind.damping / substep.seconds - damping };
        let viscous_gains = [1.0, 2.0].map(|free_ends| free_ends * viscosity / (free_ends * viscosity + compliance));
        let gains = [1.0, 2.0].map(|free_ends| free_ends / ((1.0 + damping) * free_ends + compliance));
        Response { gains, damping, limits: [kind.min_length, kind.max_length], viscous_gains }
    });
    responses.collect()
}

fn volume([x, y, z]: &[Vec3; 3]) -> f64 {
    x.dot(&y.cross(z))
}

impl SoftState {
    /// A pinned body starts where its first pin's bone has taken it.
    pub fn new(body: &SoftBody, frames: &[Frame]) -> Self {
        let frame = body.nodes.iter().find_map(|node| node.pin).map_or_else(Frame::identity, |bone| frames[bone.0]);
        let rest = |node: u32| body.nodes[node as usize].rest;
        SoftState {
            points: body
                .nodes
                .iter()
                .map(|node| (node.pin.map_or(frame, |bone| frames[bone.0]) * Point::from(node.rest)).coords)
                .collect(),
            velocities: vec![Vec3::zeros(); body.nodes.len()],
            rest_lengths: body
                .springs
                .iter()
                .map(|spring| (rest(spring.ends[1]) - rest(spring.ends[0])).norm())
                .collect(),
            rest_volumes: body.cells.iter().map(|cell| volume(&cell_edges(&cell.map(rest)))).collect(),
            moved: 0.0,
        }
    }

    /// Each node fades the poke by its own fall-off, from the node nearest to `at`.
    pub fn poke(&mut self, body: &SoftBody, at: Option<Vec3>, push: &Vec3) {
        let nearest = at.map(|at| self.points.iter().map(|point| (point - at).norm()).fold(f64::MAX, f64::min));
        for ((velocity, point), node) in self.velocities.iter_mut().zip(&self.points).zip(&body.nodes) {
            let distance = at.zip(nearest).map_or(0.0, |(at, nearest)| ((point - at).norm() - nearest) / node.reach);
            *velocity += push
                * if node.falloff == Falloff::Linear { (1.0 - distance).max(0.0) } else { (-3.0 * distance).exp() };
        }
    }

    /// One step, which takes the bones from `frames[0]` to `frames[1]`.
    pub fn step(&mut self, body: &SoftBody, frames: [&[Frame]; 2], obstacles: &Obstacles, substep: &Substep) {
        let pins = self.pin_paths(body, frames);
        let weights: Vec<f64> = body.nodes.iter().map(|node| f64::from(node.pin.is_none())).collect();
        let responses = spring_responses(body, substep);
        let margin = 2.0 * top_speed(&self.velocities) * STEP + body.cell_size;
        let obstacles = obstacles.near(&self.points, margin, &body.ignored);
        let mut before = self.points.clone();
        for fraction in substep.fractions() {
            before.copy_from_slice(&self.points);
            substep.predict(&mut self.points, &self.velocities);
            self.place_pins(&pins, fraction);
            self.solve_springs(body, &responses, &weights, &before);
            self.solve_volumes(body, &weights);
            obstacles.collide(&mut self.points, &mut before, 0.0, fraction);
            self.place_pins(&pins, fraction);
            substep.take_velocities(&mut self.velocities, &self.points, &before);
            if responses.iter().any(|response| response.viscous_gains[0] > 0.0) {
                self.damp_velocities(body, &responses, &weights);
            }
        }
    }

    fn damp_velocities(&mut self, body: &SoftBody, responses: &[Response], weights: &[f64]) {
        for (spring, _) in body.springs.iter().zip(&self.rest_lengths).filter(|(_, rest)| **rest > 0.0) {
            let [a, b] = spring.ends.map(|end| end as usize);
            let (span, both_free) = (self.points[b] - self.points[a], weights[a] * weights[b]);
            let gain = responses[spring.kind as usize].viscous_gains[usize::from(both_free > 0.0)];
            let rate =
                span.dot(&(self.velocities[b] - self.velocities[a])) / (span.norm_squared() + NO_LENGTH * NO_LENGTH);
            let change = span * (rate * gain * (1.0 - 0.5 * both_free));
            self.velocities[a] += change * weights[a];
            self.velocities[b] -= change * weights[b];
        }
    }

    /// Each pinned node, with where it starts and ends this step. If the pins jump, the whole body goes with them first.
    fn pin_paths(&mut self, body: &SoftBody, [from, to]: [&[Frame]; 2]) -> Vec<(usize, [Vec3; 2])> {
        let nodes = body.nodes.iter().enumerate();
        let ends: Vec<(usize, Vec3)> = nodes
            .filter_map(|(index, node)| Some((index, (to[node.pin?.0] * Point::from(node.rest)).coords)))
            .collect();
        let moved = ends.iter().map(|(index, end)| (end - self.points[*index]).norm()).fold(0.0, f64::max);
        let size = body.cell_size * (body.cells.len() as f64).cbrt();
        if is_jump(moved, self.moved, size)
            && let Some(bone) = body.nodes.iter().find_map(|node| node.pin)
        {
            let jump = to[bone.0] * from[bone.0].inverse();
            self.points.iter_mut().for_each(|point| *point = (jump * Point::from(*point)).coords);
        }
        self.moved = moved;
        ends.into_iter().map(|(index, end)| (index, [self.points[index], end])).collect()
    }

    fn place_pins(&mut self, pins: &[(usize, [Vec3; 2])], fraction: f64) {
        for (index, [start, end]) in pins {
            self.points[*index] = start.lerp(end, fraction);
        }
    }

    fn solve_springs(&mut self, body: &SoftBody, responses: &[Response], weights: &[f64], before: &[Vec3]) {
        let points = &mut self.points[..];
        // A batch is measured, then solved, then applied, so that its square roots and divisions overlap.
        // The lattice orders its springs so that those in a batch hardly ever share a node.
        for (springs, rests) in body.springs.chunks(BATCH).zip(self.rest_lengths.chunks(BATCH)) {
            let (mut spans, mut squares, mut overlaps) = ([Vec3::zeros(); BATCH], [1.0; BATCH], [0.0; BATCH]);
            for (lane, spring) in springs.iter().enumerate() {
                let (a, b) = (spring.ends[0] as usize, spring.ends[1] as usize);
                spans[lane] = points[b] - points[a];
                // Two ends in one place have no span to be moved along, whatever their share.
                squares[lane] = spans[lane].norm_squared() + NO_LENGTH * NO_LENGTH;
                overlaps[lane] = spans[lane].dot(&(before[b] - before[a]));
            }
            let mut inverses = [0.0; BATCH];
            inverses
                .iter_mut()
                .zip(squares)
                .for_each(|(inverse, square): (&mut f64, f64)| *inverse = square.sqrt().recip());
            for (lane, (spring, &rest)) in springs.iter().zip(rests).enumerate().filter(|(_, (_, rest))| **rest > 0.0) {
                let (a, b) = (spring.ends[0] as usize, spring.ends[1] as usize);
                let (Response { gains, damping, limits, .. }, both_free) =
                    (&responses[spring.kind as usize], weights[a] * weights[b]);
                let length = squares[lane] * inverses[lane];
                let grown = length - overlaps[lane] * inverses[lane];
                let mut wanted = length - (length - rest + damping * grown) * gains[usize::from(both_free > 0.0)];
                if !(limits[0] * rest..=limits[1] * rest).contains(&wanted) {
                    wanted = wanted.clamp(limits[0] * rest, limits[1] * rest);
                }
                let share = (length - wanted) * inverses[lane] * (1.0 - 0.5 * both_free);
                points[a] += spans[lane] * (share * weights[a]);
                points[b] -= spans[lane] * (share * weights[b]);
            }
        }
    }

    fn solve_volumes(&mut self, body: &SoftBody, weights: &[f64]) {
        let compliance = VOLUME_COMPLIANCE * body.cell_size.powi(4);
        // Every other cell: neighbours share nodes, and would each have to wait for the last.
        let cells =
            [0, 1].into_iter().flat_map(|first| body.cells.iter().zip(&self.rest_volumes).skip(first).step_by(2));
        for (cell, &rest) in cells.filter(|(_, rest)| **rest != 0.0) {
            // Spelt out, because `array::map` is not inlined here and would double the loop's cost.
            let (node, at) =
                (|corner: usize| cell[corner] as usize, |corner: usize| self.points[cell[corner] as usize]);
            let edges = cell_edges(&[at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]);
            let [x, y, z] =
                [edges[1].cross(&edges[2]) * 0.25, edges[2].cross(&edges[0]) * 0.25, edges[0].cross(&edges[1]) * 0.25];
            // The gradients at the last four corners. Each opposite corner has the opposite one.
            let slopes = [z - x - y, z + x - y, z - x + y, z + x + y];
            let inverse_mass_along: f64 = (0..4)
                .map(|pair| (weights[node(4 + pair)] + weights[node(3 - pair)]) * slopes[pair].norm_squared())
                .sum();
            let scale = (rest - 4.0 * x.dot(&edges[0])) / (inverse_mass_along + compliance);
            for (pair, slope) in slopes.iter().enumerate() {
                self.points[node(4 + pair)] += slope * (scale * weights[node(4 + pair)]);
                self.points[node(3 - pair)] -= slope * (scale * weights[node(3 - pair)]);
            }
        }
    }

    /// Breaks the springs that are stretched too far, and lets plastic ones keep some of their strain.
    pub fn yield_and_break(&mut self, body: &SoftBody) {
        if body.kinds.iter().all(|kind| kind.plasticity == 0.0 && kind.breaks_at.is_infinite()) {
            return;
        }
        for (spring, rest) in body.springs.iter().zip(&mut self.rest_lengths).filter(|(_, rest)| **rest > 0.0) {
            let (kind, [a, b]) = (&body.kinds[spring.kind as usize], spring.ends.map(|end| end as usize));
            let (length, original) =
                ((self.points[b] - self.points[a]).norm(), (body.nodes[b].rest - body.nodes[a].rest).norm());
            if length > kind.breaks_at * *rest {
                (*rest, self.rest_volumes[spring.cell as usize]) = (0.0, 0.0);
            } else {
                let beyond = length - length.clamp((1.0 - kind.yields_at) * *rest, (1.0 + kind.yields_at) * *rest);
                *rest =
                    (*rest + kind.plasticity * beyond).clamp(kind.min_length * original, kind.max_length * original);
            }
        }
    }
}
