//! Inverse kinematics for a few coordinates: bounded least squares by Gauss-Newton steps.

use nalgebra::{DMatrix, DVector};

use crate::geometry::{Frame, Point, Rotation, Vec3};
use crate::kinematics::{BoneId, CoordinateId, Skeleton, Twist};

/// Radians or metres: the longest step, and one so short that the search has arrived.
const LONGEST_STEP: f64 = 0.6;
const SHORTEST_STEP: f64 = 2e-3;
const MAX_STEPS: usize = 30;

/// What a bone should do. Vectors and points are those of the rest pose, and what is `wanted` is in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Aim {
    /// Both have a length of 1.
    Direction {
        rest: Vec3,
        wanted: Vec3,
    },
    Rotation(Rotation),
    Position {
        rest: Point,
        wanted: Point,
    },
    /// The point stays above y = 0.
    AboveGround(Point),
}

pub(crate) struct Solver<'a> {
    skeleton: &'a Skeleton,
    /// Those to place, with parents first.
    bones: Vec<usize>,
    pub unknowns: Vec<Unknown>,
    /// For each of the skeleton's coordinates, its place among the unknowns.
    places: Vec<Option<usize>>,
    /// Each with its bone and its weight, which makes its error count as so many radians.
    pub aims: Vec<(usize, Aim, f64)>,
    /// Good for the bones that carry an aim.
    pub frames: Vec<Frame>,
    twists: Vec<Twist>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Unknown {
    pub index: usize,
    pub range: [f64; 2],
    /// Where it goes when no aim cares, and the weight of its distance from there.
    pub home: f64,
    pub weight: f64,
}

impl<'a> Solver<'a> {
    /// For aims on the `ends` and the bones above them. It moves each coordinate of those that `is_free` and is not
    /// locked, with a pull of this `weight` towards its rest.
    pub fn new(
        skeleton: &'a Skeleton,
        ends: &[usize],
        weight: f64,
        is_free: impl Fn(usize, CoordinateId) -> bool,
    ) -> Self {
        let mut bones: Vec<usize> =
            ends.iter().flat_map(|&end| skeleton.ancestry(BoneId(end))).map(|id| id.0).collect();
        bones.sort_unstable();
        bones.dedup();
        let (mut unknowns, mut places) = (Vec::new(), vec![None; skeleton.coordinates.len()]);
        for &bone in &bones {
            for &id in &skeleton.twist_coordinates[skeleton.bones[bone].twists.clone()] {
                let own = &skeleton.coordinates[id.0];
                if places[id.0].is_none() && !own.is_locked() && is_free(bone, id) {
                    let is_unlimited = !own.is_clamped && skeleton.places_figure(BoneId(bone));
                    let range = if is_unlimited { [f64::MIN, f64::MAX] } else { [own.min, own.max] };
                    places[id.0] = Some(unknowns.len());
                    unknowns.push(Unknown { index: id.0, range, home: own.rest, weight });
                }
            }
        }
        let (frames, twists) =
            (vec![Frame::identity(); skeleton.bones.len()], vec![Twist::default(); skeleton.twist_coordinates.len()]);
        Solver { skeleton, bones, unknowns, places, aims: Vec::new(), frames, twists }
    }

    pub fn skeleton(&self) -> &'a Skeleton {
        self.skeleton
    }

    pub fn moves(&self, id: CoordinateId) -> bool {
        self.places[id.0].is_some()
    }

    /// Brings the frames up to date. `values` are all of the skeleton's coordinates.
    pub fn place(&mut self, values: &[f64]) {
        for &index in &self.bones {
            let bone = &self.skeleton.bones[index];
            self.frames[index] = bone.place(bone.parent_frame(&self.frames), values, Some(&mut self.twists));
        }
    }

    /// What is left of an aim, in its own unit.
    pub fn error(&self, bone: usize, aim: &Aim) -> Vec3 {
        let frame = &self.frames[bone];
        match aim {
            Aim::Direction { rest, wanted } => frame.rotation * rest - wanted,
            Aim::Rotation(wanted) => (frame.rotation * wanted.inverse()).scaled_axis(),
            Aim::Position { rest, wanted } => frame * rest - wanted,
            Aim::AboveGround(rest) => Vec3::y() * (frame * rest).y.min(0.0),
        }
    }

    fn cost(&mut self, values: &[f64]) -> f64 {
        self.place(values);
        let of_aims = self.aims.iter().map(|(bone, aim, weight)| (self.error(*bone, aim) * *weight).norm_squared());
        of_aims.chain(self.unknowns.iter().map(|own| (own.weight * (values[own.index] - own.home)).powi(2))).sum()
    }

    /// Descends from `values`, and leaves the answer there. Returns the sum of the squared weighted errors.
    pub fn solve(&mut self, values: &mut [f64]) -> f64 {
        let mut cost = self.cost(values);
        for _ in 0..MAX_STEPS {
            let Some(mut step) = self.step(values) else { break };
            step *= (LONGEST_STEP / step.amax()).min(1.0);
            let from: Vec<f64> = self.unknowns.iter().map(|own| values[own.index]).collect();
            let has_arrived = loop {
                for ((own, from), change) in self.unknowns.iter().zip(&from).zip(&step) {
                    values[own.index] = (from + change).clamp(own.range[0], own.range[1]);
                }
                let (new_cost, is_short) = (self.cost(values), step.amax() < SHORTEST_STEP);
                if new_cost < cost || is_short {
                    cost = new_cost;
                    break is_short;
                }
                step *= 0.3;
            };
            if has_arrived {
                break;
            }
        }
        cost
    }

    /// From the normal equations. An unknown that presses against an end of its range stays there.
    fn step(&self, values: &[f64]) -> Option<DVector<f64>> {
        let count = self.unknowns.len();
        let (mut matrix, mut downhill) = (DMatrix::zeros(count, count), DVector::zeros(count));
        for (place, own) in self.unknowns.iter().enumerate() {
            matrix[(place, place)] = own.weight.powi(2) + 1e-6;
            downhill[place] = own.weight.powi(2) * (own.home - values[own.index]);
        }
        let mut columns: Vec<(usize, Vec3)> = Vec::with_capacity(count);
        for (bone, aim, weight) in &self.aims {
            let error = self.error(*bone, aim) * *weight;
            if matches!(aim, Aim::AboveGround(_)) && error.y == 0.0 {
                continue;
            }
            columns.clear();
            self.add_derivatives(*bone, aim, *weight, &mut columns);
            for (place, column) in &columns {
                downhill[*place] -= column.dot(&error);
                columns.iter().for_each(|(other, own)| matrix[(*other, *place)] += column.dot(own));
            }
        }
        for (place, &Unknown { index, range: [min, max], .. }) in self.unknowns.iter().enumerate() {
            if (values[index] <= min && downhill[place] < 0.0) || (values[index] >= max && downhill[place] > 0.0) {
                matrix[(place, place)] = 1e12;
            }
        }
        Some(matrix.cholesky()?.solve(&downhill))
            .filter(|step| count > 0 && step.iter().all(|change| change.is_finite()))
    }

    fn add_derivatives(&self, bone: usize, aim: &Aim, weight: f64, columns: &mut Vec<(usize, Vec3)>) {
        let frame = &self.frames[bone];
        let now = match aim {
            Aim::Direction { rest, .. } => frame.rotation * rest,
            Aim::Rotation(_) => Vec3::zeros(),
            Aim::Position { rest, .. } | Aim::AboveGround(rest) => (frame * rest).coords,
        };
        for index in self.skeleton.carrying_twists(BoneId(bone)) {
            let (twist, Some(place)) = (&self.twists[index], self.places[self.skeleton.twist_coordinates[index].0])
            else {
                continue;
            };
            let derivative = match aim {
                Aim::Direction { .. } => twist.angular.cross(&now),
                Aim::Rotation(_) => twist.angular,
                Aim::Position { .. } => twist.velocity(&now),
                Aim::AboveGround(_) => Vec3::y() * twist.velocity(&now).y,
            };
            columns.push((place, derivative * weight));
        }
    }
}
