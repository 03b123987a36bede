//! Plants the feet: the body travels by its own legs, and each foot stays where it was put down.

use std::ops::Range;

use super::body::{BodyPose, ball_of};
use super::contacts::{Anchoring, spans_of};
use super::human::{REST, carrier, shift_by};
use super::limb::TargetLimb;
use super::series::{filled, smooth};
use super::solver::{Aim, Solver};
use crate::character::human::{Human, Rig};
use crate::geometry::{Point, Vec3, quantile};
use crate::kinematics::{CoordinateId, Skeleton, Unit};

// Lengths are in legs, and a leg is about 0.85 m.
/// Per second: a slower point is still.
const STILL: f64 = 0.3;
/// How far above their lowest the ankle and the ball can be planted. An ankle is, on tiptoe.
const HIGHEST: [f64; 2] = [0.14, 0.07];
/// A point that is less above its lowest is on the ground.
const NOISE: f64 = 0.035;
const MOST_DRIFT: f64 = 0.05;
/// Radians per leg: the weights of a planted point, and of the body's place.
const FOOTHOLD: f64 = 22.0;
const BODY: f64 = 1.7;
/// Seconds over which speeds are taken, and the body's correction is smoothed.
const MOMENT: f64 = 0.04;
const SMOOTHING: f64 = 0.08;

/// The two kinds of [`FootPoint`], as indices.
const ANKLE: usize = 0;
const BALL: usize = 1;

/// The ankle or the ball of a foot.
struct FootPoint {
    bone: usize,
    rest: Point,
    /// Over the sole.
    height: f64,
    spans: Vec<Range<usize>>,
    /// For each frame, how far the source has it above its lowest.
    lifts: Vec<f64>,
    /// Where the rows put it.
    path: Vec<Point>,
}

/// `scale` is from the source's lengths to the skeleton's, and `step` the seconds from frame to frame.
pub(super) fn plant(
    poses: &[BodyPose],
    legs: &[TargetLimb],
    (human, rig, skeleton): (&Human, &Rig, &Skeleton),
    scale: f64,
    step: f64,
    rows: &mut [Vec<f64>],
) {
    let (carrier, leg_length) = (carrier(human, skeleton), human.leg_length(rig));
    let soles = Soles::new(human, rig);
    let ends: Vec<usize> = legs.iter().map(|leg| leg.limb.toes.unwrap_or(leg.carrier)).collect();
    let is_free = |bone: usize, id: CoordinateId| match skeleton.coordinates[id.0].unit {
        Unit::Angle => legs.iter().any(|leg| rig.carries(leg.limb.upper, bone)),
        Unit::Length => bone == carrier,
    };
    let mut solver = Solver::new(skeleton, &ends, REST, is_free);

    let foot_point = |side: usize, kind: usize| {
        let leg = &legs[side];
        let rest = [rig.joints[leg.limb.end].start, ball_of(&leg.limb, rig)][kind];
        let (spans, lifts) = contacts(poses, [side, kind], scale, leg_length, step);
        FootPoint { bone: leg.carrier, rest, height: soles.height(&rest), spans, lifts, path: Vec::new() }
    };
    let mut points: Vec<FootPoint> =
        (0..legs.len()).flat_map(|side| [ANKLE, BALL].map(|kind| foot_point(side, kind))).collect();
    for row in rows.iter() {
        solver.place(row);
        points.iter_mut().for_each(|point| point.path.push(solver.frames[point.bone] * point.rest));
    }
    for (index, shift) in body_shifts(&points, step).iter().enumerate() {
        shift_by(skeleton, carrier, shift, &mut rows[index]);
        points.iter_mut().for_each(|point| point.path[index] += shift);
    }

    let anchoring = |point: &FootPoint| Anchoring::new(&point.path, &point.spans, step, |span| point.height_in(span));
    let anchorings: Vec<Anchoring> = points.iter().map(anchoring).collect();
    let undersides: Vec<(usize, Point)> = legs.iter().flat_map(|leg| soles.underside(leg, rig)).collect();
    let (weight, mut corrections) = (FOOTHOLD / leg_length, vec![0.0; solver.unknowns.len()]);
    for (frame, (pose, row)) in poses.iter().zip(rows).enumerate() {
        solver.aims = legs.iter().zip(&pose.limbs).flat_map(|(leg, pose)| leg.aims(pose)).collect();
        solver.aims.extend(undersides.iter().map(|&(bone, point)| (bone, Aim::AboveGround(point), weight)));
        for (point, (wanted, firmness)) in points.iter().zip(anchorings.iter().map(|all| all.0[frame])) {
            solver.aims.extend((firmness > 0.0).then_some((
                point.bone,
                Aim::Position { rest: point.rest, wanted },
                weight * firmness * firmness,
            )));
        }
        solve_from_last_frame(&mut solver, row, &mut corrections, leg_length);
    }
}

/// It starts from the `corrections` that the last frame's unknowns got, and leaves this frame's there.
fn solve_from_last_frame(solver: &mut Solver<'_>, row: &mut [f64], corrections: &mut Vec<f64>, leg_length: f64) {
    let skeleton = solver.skeleton();
    let unplanted: Vec<f64> = solver.unknowns.iter().map(|own| row[own.index]).collect();
    for (own, correction) in solver.unknowns.iter_mut().zip(corrections.iter()) {
        if skeleton.coordinates[own.index].unit == Unit::Length {
            (own.home, own.weight) = (row[own.index], BODY / leg_length);
        }
        row[own.index] = (row[own.index] + correction).clamp(own.range[0], own.range[1]);
    }
    solver.solve(row);
    *corrections = solver.unknowns.iter().zip(unplanted).map(|(own, before)| row[own.index] - before).collect();
}

/// When the source has a point planted, and how far it is lifted in each frame, in the skeleton's metres.
fn contacts(
    poses: &[BodyPose],
    [side, kind]: [usize; 2],
    scale: f64,
    leg_length: f64,
    step: f64,
) -> (Vec<Range<usize>>, Vec<f64>) {
    let paths =
        [0, 1].map(|side| poses.iter().map(|pose| pose.limbs[side].points[kind] * scale).collect::<Vec<Point>>());
    let reach = (MOMENT / step).ceil() as usize;
    let is_still = |side: usize, index: usize| {
        let (from, to) = (index.saturating_sub(reach), (index + reach).min(poses.len() - 1));
        (paths[side][to] - paths[side][from]).norm() <= STILL * leg_length * step * (to - from) as f64
    };
    let lowest = [0, 1].map(|side| {
        let still: Vec<f64> =
            (0..poses.len()).filter(|&index| is_still(side, index)).map(|index| paths[side][index].y).collect();
        if still.is_empty() { f64::MAX } else { quantile(still.into_iter(), 0.15) }
    });
    // A foot that is never put down has no lowest of its own.
    let (path, lowest) = (&paths[side], lowest[side].min(lowest[1 - side] + NOISE * leg_length));
    // The lower foot may stand on a step.
    let is_down =
        |index: usize| path[index].y - lowest < HIGHEST[kind] * leg_length || path[index].y < paths[1 - side][index].y;
    let is_planted: Vec<bool> = (0..path.len()).map(|index| is_still(side, index) && is_down(index)).collect();
    let lifts = path.iter().map(|point| (point.y - lowest - NOISE * leg_length).max(0.0));
    (spans_of(&is_planted, path, step, MOST_DRIFT * leg_length), lifts.collect())
}

impl FootPoint {
    fn height_in(&self, span: &Range<usize>) -> f64 {
        self.height + self.lifts[span.clone()].iter().sum::<f64>() / span.len() as f64
    }
}

/// For each frame, the shift of the whole body that keeps the planted points still and on the ground, on the whole.
fn body_shifts(points: &[FootPoint], step: f64) -> Vec<Vec3> {
    let count = points[0].path.len();
    // For each frame, the planted points' summed slides since the last one and their summed gaps, and how many they are.
    let mut sums = vec![(Vec3::zeros(), 0.0); count];
    for (point, span) in points.iter().flat_map(|point| point.spans.iter().map(move |span| (point, span))) {
        let height = point.height_in(span);
        for index in span.clone() {
            let slide = point.path[index] - point.path[index.saturating_sub(1).max(span.start)];
            sums[index] =
                (sums[index].0 + Vec3::new(slide.x, point.path[index].y - height, slide.z), sums[index].1 + 1.0);
        }
    }
    let mut gaps: Vec<Option<f64>> =
        sums.iter().map(|&(sum, planted)| (planted > 0.0).then(|| sum.y / planted)).collect();
    if gaps.iter().all(Option::is_none) {
        // On a treadmill no foot is still.
        let lowest =
            |index: usize| points.iter().map(|point| point.path[index].y - point.height).fold(f64::MAX, f64::min);
        gaps[0] = Some(quantile((0..count).map(lowest), 0.2));
    }
    let mut slid = Vec3::zeros();
    let shift = |((sum, planted), gap): ((Vec3, f64), f64)| {
        slid += sum / planted.max(1.0);
        -Vec3::new(slid.x, gap, slid.z)
    };
    let mut shifts: Vec<Vec3> = sums.into_iter().zip(filled(&gaps)).map(shift).collect();
    smooth(&mut shifts, (SMOOTHING / step).round() as usize);
    shifts
}

/// The plane that the skeleton stands on at rest.
struct Soles {
    up: Vec3,
    level: f64,
}

impl Soles {
    fn new(human: &Human, rig: &Rig) -> Soles {
        let (up, leg_length) = (human.body_axes(rig) * Vec3::y(), human.leg_length(rig));
        let points =
            human.legs.iter().flat_map(|leg| [rig.joints[leg.end].start, ball_of(leg, rig), rig.far_end(leg.end)]);
        let lowest = points.map(|point| point.coords.dot(&up)).fold(f64::MAX, f64::min);
        Soles { up, level: if (0.0..0.15 * leg_length).contains(&lowest) { 0.0 } else { lowest } }
    }

    fn height(&self, point: &Point) -> f64 {
        point.coords.dot(&self.up) - self.level
    }

    /// The spots of the sole under the heel, the ball and the tips of the toes, each with its bone.
    fn underside(&self, leg: &TargetLimb, rig: &Rig) -> [(usize, Point); 3] {
        let [ankle, ball, tip] = [rig.joints[leg.limb.end].start, ball_of(&leg.limb, rig), rig.far_end(leg.limb.end)]
            .map(|point| point - self.up * self.height(&point));
        [(leg.carrier, ankle + (ankle - ball) * 0.42), (leg.carrier, ball), (leg.limb.toes.unwrap_or(leg.carrier), tip)]
    }
}
