//! `ground` with `hold`: bends the legs a little, so that every planted foot stays where it was put down.

use super::animation::Animation;
use crate::geometry::{Curve, Point};
use crate::kinematics::{BoneId, CoordinateId, Skeleton, Unit};
use crate::model::Model;
use crate::retarget::{Aim, Anchoring, Solver, spans_of};

// Lengths are parts of the root's height.
/// A sole that is lower is on the ground.
const CONTACT: f64 = 0.008;
/// Per second. A sole that skims the ground faster is swinging.
const SKIMMING: f64 = 0.7;
/// Radians for each: a slide of 1 mm then costs as much as turning a joint by 7°.
const FOOTHOLD: f64 = 120.0;
const MAX_MARGIN: usize = 600;

/// For each coordinate of the legs, what to add to it at these even `times` of the written motion.
pub(super) fn corrections(
    feet: &[BoneId],
    times: &[f64],
    animation: &Animation,
    model: &Model,
) -> Vec<(CoordinateId, Curve)> {
    let (skeleton, step) = (&model.skeleton, times[1] - times[0]);
    let height = skeleton.ancestry(feet[0]).map(|bone| skeleton.bones[bone.0].start.y.abs()).fold(1e-3, f64::max);
    let carried = feet.iter().flat_map(|foot| foot.0..skeleton.bones[foot.0].subtree_end);
    let soles: Vec<(usize, Point)> =
        carried.flat_map(|bone| skeleton.bones[bone].sole.map(|spot| (bone, spot))).collect();
    let mut solver = leg_solver(feet, &soles, skeleton);

    // A stance may run through a loop's seam, so a cycle is solved between two others.
    let is_looping = animation.clock.is_looping;
    let margin = if is_looping { (times.len() - 1).min(MAX_MARGIN) } else { 0 };
    let offsets = (0..times.len() + 2 * margin).map(|index| (index as f64 - margin as f64) * step);
    let (rows, paths) = play_once(animation, offsets, &soles, model);
    let anchorings: Vec<Anchoring> = paths.iter().map(|path| anchoring(path, step, height)).collect();

    let mut all_keys = vec![Vec::new(); solver.unknowns.len()];
    for (index, &time) in (margin..).zip(times) {
        let mut values = rows[index].clone();
        solver.unknowns.iter_mut().for_each(|own| own.home = values[own.index]);
        solver.aims = aims(&soles, &anchorings, index, height);
        solver.solve(&mut values);
        solver
            .unknowns
            .iter()
            .zip(&mut all_keys)
            .for_each(|(own, keys)| keys.push([time, values[own.index] - own.home]));
    }
    for keys in all_keys.iter_mut().filter(|_| is_looping) {
        keys[times.len() - 1][1] = keys[0][1];
    }
    solver.unknowns.iter().map(|own| CoordinateId(own.index)).zip(all_keys.into_iter().map(Curve::linear)).collect()
}

/// It turns the joints of the legs. A leg is what carries one foot alone.
fn leg_solver<'a>(feet: &[BoneId], soles: &[(usize, Point)], skeleton: &'a Skeleton) -> Solver<'a> {
    let feet_below =
        |bone: usize| feet.iter().filter(|foot| (bone..skeleton.bones[bone].subtree_end).contains(&foot.0)).count();
    let is_free = |bone: usize, id: CoordinateId| {
        feet_below(bone) == 1 && !skeleton.is_unactuated(id) && skeleton.coordinates[id.0].unit == Unit::Angle
    };
    Solver::new(skeleton, &soles.iter().map(|&(bone, _)| bone).collect::<Vec<_>>(), 1.0, is_free)
}

/// The coordinates at each time, and each sole's path, with nothing repeated. A loop's times count from its second cycle.
fn play_once(
    animation: &Animation,
    times: impl Iterator<Item = f64>,
    soles: &[(usize, Point)],
    model: &Model,
) -> (Vec<Vec<f64>>, Vec<Vec<Point>>) {
    let mut once = animation.clone();
    once.clock.repeats.clear();
    let start = if once.clock.is_looping { once.clock.written } else { 0.0 };
    let (mut state, mut rows, mut paths) = (model.state(), Vec::new(), vec![Vec::new(); soles.len()]);
    for time in times {
        once.sample(start + time, false, &mut state.inputs);
        model.pose_bones(&mut state);
        soles.iter().zip(&mut paths).for_each(|(&(bone, spot), path)| path.push(state.kinematics.frames[bone] * spot));
        rows.push(state.kinematics.coordinates.clone());
    }
    (rows, paths)
}

/// In the sample `index`, each sole keeps above the ground, and to its place as firmly as it is planted.
fn aims(soles: &[(usize, Point)], anchorings: &[Anchoring], index: usize, height: f64) -> Vec<(usize, Aim, f64)> {
    let aims = soles.iter().zip(anchorings).flat_map(|(&(bone, rest), anchoring)| {
        let (wanted, firmness) = anchoring.0[index];
        [
            (bone, Aim::Position { rest, wanted }, firmness * firmness * FOOTHOLD / height),
            (bone, Aim::AboveGround(rest), FOOTHOLD / height),
        ]
    });
    aims.filter(|&(.., weight)| weight > 0.0).collect()
}

fn anchoring(path: &[Point], step: f64, height: f64) -> Anchoring {
    let is_planted = |index: usize| {
        let (before, after) = (index.saturating_sub(1), (index + 1).min(path.len() - 1));
        path[index].y < CONTACT * height && (path[after] - path[before]).xz().norm() <= 2.0 * step * SKIMMING * height
    };
    let spans = spans_of(&(0..path.len()).map(is_planted).collect::<Vec<_>>(), path, step, f64::MAX);
    let mut anchoring = Anchoring::new(path, &spans, step, |_| 0.0);
    // A heel still rises as the sequence has it.
    anchoring.0.iter_mut().zip(path).for_each(|((goal, _), point)| goal.y = point.y);
    anchoring
}
