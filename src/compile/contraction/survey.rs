//! Sweeps wrapped paths through their joints' ranges, to find the poses in which they misbehave.

use std::f64::consts::PI;

use super::probe::{Probe, ProbeSpace, between};
use super::scan;
use crate::compile::links;
use crate::kinematics::{CoordinateId, MuscleId, Muscles, Skeleton};

/// Of the path's length.
pub(super) const NOTICEABLE_JUMP: f64 = 0.01;
/// Metres. An end that is less deep inside a surface lies on it.
const NOTICEABLE_DEPTH: f64 = 1e-4;
/// Metres between OpenSim's length and the taut one.
const NOTICEABLE_EXCESS: f64 = 2e-3;
/// Coordinates that are swept one by one, and sweeps of all at once between random poses.
const MAX_SINGLE_SWEEPS: usize = 12;
const JOINT_SWEEPS: usize = 40;
const STEPS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    /// The length changes at once.
    Jump,
    /// A point of the path is inside this surface.
    PointInside(usize),
    /// OpenSim's path over this surface is longer than the taut one.
    SlackInOpenSim(usize),
}

/// The worst case of one fault in one path.
pub(crate) struct Finding {
    pub muscle: MuscleId,
    pub fault: Fault,
    /// Metres.
    pub size: f64,
    /// The coordinates that are not at rest, in radians or metres.
    pub pose: Vec<(CoordinateId, f64)>,
}

pub(crate) fn survey_paths(skeleton: &Skeleton, muscles: &Muscles) -> Vec<Finding> {
    let mut space = ProbeSpace::new(skeleton, muscles);
    let mut findings = Vec::new();
    for (index, path) in muscles.paths.iter().enumerate().filter(|(_, path)| path.is_wrapped()) {
        let chain = links::chain(&muscles.points[path.points.clone()], muscles.wraps_of(path), skeleton, muscles);
        let mut probe = Probe::new(skeleton, muscles, path, chain, &mut space);
        findings.extend(survey_path(&mut probe, MuscleId(index)));
    }
    findings
}

fn survey_path(probe: &mut Probe<'_>, muscle: MuscleId) -> Vec<Finding> {
    let mut worst: Vec<(Fault, f64, Vec<f64>)> = Vec::new();
    let mut note = |fault: Fault, size: f64, offsets: Vec<f64>| match worst.iter_mut().find(|known| known.0 == fault) {
        // Earlier poses are simpler, so a later one must be clearly worse.
        Some(known) if size > 1.1 * known.1 => *known = (fault, size, offsets),
        Some(_) => {}
        None => worst.push((fault, size, offsets)),
    };
    let path = probe.path;
    // A conditional point makes a jump by design.
    let has_conditions = probe.muscles.points[path.points.clone()].iter().any(|point| point.when.is_some());
    for [from, to] in sweeps(probe) {
        let least_jump = NOTICEABLE_JUMP * probe.rest_length;
        if !has_conditions && let Some((fraction, size)) = scan::find_jump(probe, &from, &to, least_jump) {
            note(Fault::Jump, size, between(&from, &to, fraction).collect());
        }
        for step in 0..=STEPS {
            let offsets: Vec<f64> = between(&from, &to, step as f64 / STEPS as f64).collect();
            let (paths, bones) = probe.routed(&offsets);
            let inside = paths.deepest_point_inside(path, bones);
            if let Some((surface, depth)) = inside.filter(|&(_, depth)| depth > NOTICEABLE_DEPTH) {
                note(Fault::PointInside(surface), depth, offsets.clone());
            }
            let slack = paths.excess_in_opensim(path, bones);
            if let Some((surface, excess)) = slack.filter(|&(_, excess)| excess > NOTICEABLE_EXCESS) {
                note(Fault::SlackInOpenSim(surface), excess, offsets);
            }
        }
    }
    let finding = |(fault, size, offsets): (Fault, f64, Vec<f64>)| {
        let moved = probe.path.crossed.iter().zip(offsets).filter(|(_, offset)| offset.abs() > 1e-9);
        let pose = moved.map(|(&id, offset)| (id, probe.skeleton.coordinates[id.0].rest + offset)).collect();
        Finding { muscle, fault, size, pose }
    };
    worst.into_iter().map(finding).collect()
}

/// Pairs of offsets to sweep between: from rest along each coordinate, and then between random poses.
fn sweeps(probe: &Probe<'_>) -> Vec<[Vec<f64>; 2]> {
    let ranges: Vec<[f64; 2]> = (0..probe.path.crossed.len()).map(|slot| swept_range(probe, slot)).collect();
    let mut sweeps = Vec::new();
    for (slot, range) in ranges.iter().enumerate().take(MAX_SINGLE_SWEEPS) {
        for &limit in range {
            let mut to = probe.rest();
            to[slot] = limit;
            sweeps.push([probe.rest(), to]);
        }
    }
    if ranges.len() > 1 {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pose = || ranges.iter().map(|[least, most]| least + (most - least) * random.f64()).collect();
        sweeps.extend((0..JOINT_SWEEPS).map(|_| [pose(), pose()]));
    }
    sweeps
}

/// As offsets from rest. Any path jumps somewhere in a whole turn, so such a range counts as a quarter turn each way.
fn swept_range(probe: &Probe<'_>, slot: usize) -> [f64; 2] {
    let own = probe.coordinate(slot);
    if own.max - own.min < 1.9 * PI { [own.min - own.rest, own.max - own.rest] } else { [-0.5 * PI, 0.5 * PI] }
}
