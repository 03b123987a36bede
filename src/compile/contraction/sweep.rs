//! Sweeps each joint that a muscle crosses, with the others at rest, to learn what it can do there.

use std::f64::consts::{PI, TAU};

use super::moves::Shares;
use super::probe::Probe;
use super::scan;
use crate::contraction::Circle;
use crate::diagnostic::Report;
use crate::geometry::Vec3;
use crate::kinematics::{AxisKind, JointAxis, Unit};
use crate::spec::skeleton::Muscle;

/// Closer to a straight line than this, the side that a limb bends to hangs on a hair.
const NEARLY_IN_LINE: f64 = PI / 180.0;
/// In radians, or in lengths of the path. Over less, rounding swamps the shortening.
const NO_ROOM: f64 = 1e-6;

/// One hinge, slide or ball. Offsets are from rest, with one for each crossed coordinate.
pub(super) struct Sweep {
    /// The coordinates that it moves, as indices into the crossed ones, each with its component of the
    /// unit direction that the muscle pulls in.
    pub direction: Vec<(usize, f64)>,
    /// The corners of its route, after rest. A ball's route bends wherever a coordinate meets its limit.
    pub corners: Vec<Vec<f64>>,
    pub leverage: f64,
}

/// A hinge's or a slide's coordinate, or those of a ball that the muscle may turn.
struct Candidate {
    slots: Vec<usize>,
    is_ball: bool,
}

pub(super) fn sweep_all(
    probe: &mut Probe<'_>,
    shares: &Shares,
    spec: &Muscle,
    name: &str,
    report: &mut Report,
) -> Vec<Sweep> {
    let (skeleton, crossed) = (probe.skeleton, &probe.path.crossed);
    let ball_of = |slot: usize| probe.coordinate(slot).ball;
    let is_locked = |slot: usize| ball_of(slot).is_none() && probe.coordinate(slot).is_locked();
    let allowed: Vec<usize> = (0..crossed.len()).filter(|&slot| shares.allowed[slot] && !is_locked(slot)).collect();
    let candidates: Vec<Candidate> = allowed
        .chunk_by(|&a, &b| ball_of(a).is_some() && ball_of(a) == ball_of(b))
        .map(|slots| Candidate { slots: slots.to_vec(), is_ball: ball_of(slots[0]).is_some() })
        .collect();
    let rest_arms = probe.length_and_moment_arms(std::iter::repeat(0.0)).1.to_vec();

    let mut sweeps = Vec::new();
    let mut has_been_reported = candidates.is_empty();
    for candidate in &candidates {
        let joint = &skeleton.joint_of(crossed[candidate.slots[0]]).name;
        let needs_whole_range = probe.path.is_wrapped() && !candidate.is_ball;
        let sweep = needs_whole_range
            .then(|| sweep_whole_range(probe, candidate.slots[0]))
            .flatten()
            .or_else(|| sweep(probe, candidate, &rest_arms));
        let bend = bend_from_straight(probe, candidate);
        let help = "give its origin or its tendon an `offset` towards the side that should pull";
        if sweep.is_none() && candidate.slots.len() == 3 && (candidates.len() == 1 || bend.is_some()) {
            let message =
                format!("the muscle `{name}` is in line with the ball joint `{joint}`, so it has no way to turn it");
            report.error(spec.tendon.span, message, help);
            has_been_reported = true;
        } else if bend
            .is_some_and(|bend| bend < NEARLY_IN_LINE || (candidates.len() == 1 && bend > PI - NEARLY_IN_LINE))
        {
            let message =
                format!("the muscle `{name}` is within 1° of a line through `{joint}`: the limb will snap or stay put");
            report.warn(spec.tendon.span, message, help);
            has_been_reported = true;
        }
        sweeps.extend(sweep);
    }
    if sweeps.is_empty() && !has_been_reported {
        let message = format!("the muscle `{name}` will stay put: no turn of a joint shortens it");
        report.warn(
            spec.tendon.span,
            message,
            "move its ends off the joint's axis, and out of line with it, with an `offset`",
        );
    }
    sweeps
}

/// A wrap can give the moment arm the wrong sign at rest, so this looks both ways for where the path is
/// shortest. `None` if that is at rest.
fn sweep_whole_range(probe: &mut Probe<'_>, slot: usize) -> Option<Sweep> {
    let (coordinate, rest) = (probe.coordinate(slot), probe.rest());
    let (farthest, scale) = match coordinate.unit {
        Unit::Angle => (if coordinate.max - coordinate.min > TAU { PI } else { TAU }, 1.0),
        Unit::Length => (2.0 * probe.rest_length, probe.rest_length),
    };
    let ways = [coordinate.min, coordinate.max].map(|limit| {
        let mut goal = rest.clone();
        goal[slot] = (limit - coordinate.rest).clamp(-farthest, farthest);
        let end = scan::global_minimum(probe, &rest, &goal);
        (scan::shortening(probe, &rest, &end), end)
    });
    let (shortening, end) = ways.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (offset, leverage) = (end[slot], shortening / end[slot].abs());
    (offset.abs() > NO_ROOM * scale && leverage > probe.least_arm(slot)).then(|| Sweep {
        direction: vec![(slot, offset.signum())],
        corners: vec![end],
        leverage,
    })
}

/// Sweeps the way that the muscle pulls at rest. `None` where it has no pull at all.
fn sweep(probe: &mut Probe<'_>, candidate: &Candidate, rest_arms: &[f64]) -> Option<Sweep> {
    let first = probe.coordinate(candidate.slots[0]);
    let pulling = candidate.slots.iter().copied().filter(|&slot| rest_arms[slot].abs() > probe.least_arm(slot));
    let mut direction: Vec<(usize, f64)> = pulling.map(|slot| (slot, rest_arms[slot])).collect();
    let rest_arm = direction.iter().map(|(_, arm)| arm * arm).sum::<f64>().sqrt();
    direction.iter_mut().for_each(|(_, arm)| *arm /= rest_arm);
    if direction.is_empty() {
        if candidate.is_ball {
            return None;
        }
        // In line: both ways shorten the path alike, or neither does.
        let has_more_room_below = first.rest - first.min > first.max - first.rest;
        direction.push((candidate.slots[0], if has_more_room_below { -1.0 } else { 1.0 }));
    }

    // Past `farthest`, a straight span has surely begun to lengthen again.
    let rest = probe.rest();
    let (mut farthest, scale) = match first.unit {
        Unit::Angle => (TAU, 1.0),
        Unit::Length => (2.0 * probe.rest_length, probe.rest_length),
    };
    if candidate.is_ball {
        let half_turn = offsets_along(probe, &direction, PI);
        farthest = norm(&scan::first_minimum(probe, &rest, &half_turn));
    }
    let corners = corners(probe, &direction, farthest, scale);
    let leverage = match corners.last().filter(|end| norm(end) > NO_ROOM * scale) {
        Some(end) => scan::shortening(probe, &rest, end) / norm(end),
        None => rest_arm,
    };
    (leverage > probe.least_arm(candidate.slots[0])).then_some(Sweep { direction, corners, leverage })
}

fn offsets_along(probe: &Probe<'_>, direction: &[(usize, f64)], distance: f64) -> Vec<f64> {
    let mut offsets = probe.rest();
    for &(slot, component) in direction {
        offsets[slot] = component * distance;
    }
    offsets
}

/// Goes along `direction` for as long as the path shortens. A coordinate that meets its limit stays there.
fn corners(probe: &mut Probe<'_>, direction: &[(usize, f64)], farthest: f64, scale: f64) -> Vec<Vec<f64>> {
    let distance_to_limit = |&(slot, component): &(usize, f64)| {
        let coordinate = probe.coordinate(slot);
        let limit = if component > 0.0 { coordinate.max } else { coordinate.min };
        ((limit - coordinate.rest) / component).min(farthest)
    };
    let mut distances: Vec<f64> = direction.iter().map(distance_to_limit).collect();
    distances.sort_by(f64::total_cmp);

    let mut corners: Vec<Vec<f64>> = Vec::new();
    for distance in distances {
        let mut goal = offsets_along(probe, direction, distance);
        for &(slot, _) in direction {
            let coordinate = probe.coordinate(slot);
            goal[slot] = goal[slot].clamp(coordinate.min - coordinate.rest, coordinate.max - coordinate.rest);
        }
        let from = corners.last().cloned().unwrap_or_else(|| probe.rest());
        if distance_between(&from, &goal) < f64::EPSILON * scale {
            continue;
        }
        let reached = scan::first_minimum(probe, &from, &goal);
        let was_stopped = reached != goal;
        if reached != from {
            corners.push(reached);
        }
        if was_stopped {
            break;
        }
    }
    corners
}

/// How far the ends of the span over this joint are from lying on opposite sides of it, in radians.
fn bend_from_straight(probe: &mut Probe<'_>, candidate: &Candidate) -> Option<f64> {
    let span = probe.single_span(&candidate.slots)?;
    let ends = probe.span_ends(&probe.rest(), span);
    let least = probe.least_arm(candidate.slots[0]);
    let opening = match &probe.skeleton.bones[span.bone.0].axes[..] {
        [JointAxis { kind: AxisKind::Turn { axis, .. }, .. }] => {
            Some(Circle::new(axis, &ends.moving, &ends.still)).filter(|circle| circle.span_range() > least)?.opening
        }
        _ if candidate.slots.len() == 3 && ends.moving.norm().min(ends.still.norm()) > least => {
            angle(&ends.moving, &ends.still)
        }
        _ => return None,
    };
    Some(PI - opening)
}

fn angle(a: &Vec3, b: &Vec3) -> f64 {
    a.cross(b).norm().atan2(a.dot(b))
}

pub(super) fn norm(offsets: &[f64]) -> f64 {
    offsets.iter().map(|offset| offset * offset).sum::<f64>().sqrt()
}

pub(super) fn distance_between(from: &[f64], to: &[f64]) -> f64 {
    from.iter().zip(to).map(|(from, to)| (to - from).powi(2)).sum::<f64>().sqrt()
}
