//! Changes a motion as little as it must for the feet alone to carry it.
//!
//! The centre of pressure `p` that a motion needs follows from its momentum. Where that lies outside the feet, the
//! centre of mass is moved by the `c` that solves `c − (h/g) c̈ = p′ − p`, with `p′` the nearest point within them. The
//! legs are then solved again, with the root lowered where they would not reach.

use super::feet::Feet;
use super::plan::Phase;
use super::planting::Planting;
use super::support::{level, mean, nearest_within};
use crate::dynamics::Rig;
use crate::geometry::{Vec3, low_pass, padded};
use crate::kinematics::{CoordinateId, KinematicState, Muscles};
use crate::retarget::{Aim, Solver};

const MAX_PASSES: usize = 6;
/// Of each sole: the part about its middle that the plan may use. The rest is kept for catching errors.
const USED_SOLE: f64 = 0.75;
/// The same for the assist.
const USED_ASSIST: f64 = 0.6;
/// Metres, on a human: a corner that is lower is on the ground, and a smaller shift is not worth a pass.
const TOUCHING: f64 = 0.001;
/// Radians for each metre, on a human: what a sole's error costs, and what lowering the root does.
const FOOTHOLD: f64 = 150.0;
const LOWERING: f64 = 25.0;
/// Hertz, for the changes to the legs and to the root's height.
const LEG_CUTOFF: f64 = 10.0;
const HEIGHT_CUTOFF: f64 = 2.5;
/// Seconds before and after in which the root is lowered too.
const LOWERING_TIME: f64 = 0.12;

/// What the `assist` can easily make up for is left as it is.
pub(super) fn rebalance(rig: &Rig, feet: &Feet, planting: &Planting, poses: &mut [Vec<f64>], step: f64, assist: f64) {
    let mut shifted = poses.to_vec();
    solve_legs(rig, feet, planting, &shifted, poses, step);
    for _ in 0..MAX_PASSES {
        let (misses, height) = misses(rig, feet, planting, poses, step);
        let misses = misses.iter().map(|miss| miss - miss.cap_magnitude(USED_ASSIST * assist * height)).collect();
        let shifts = shifts(misses, (-(rig.gravity.y.abs() / height).sqrt() * step).exp());
        if shifts.iter().all(|shift| shift.norm() < TOUCHING * rig.scale) {
            break;
        }
        shifted.iter_mut().zip(&shifts).for_each(|(pose, shift)| rig.shift_root(&rig.roots[0], shift, pose));
        solve_legs(rig, feet, planting, &shifted, poses, step);
    }
}

/// For each pose, the way from the centre of pressure that it needs to the feet. Also the mean height of its mass.
fn misses(rig: &Rig, feet: &Feet, planting: &Planting, poses: &[Vec<f64>], step: f64) -> (Vec<Vec3>, f64) {
    let (ground, masses) = (rig.ground.unwrap_or(0.0), &rig.mechanics.masses);
    let mut state = KinematicState::new(&rig.skeleton, &Muscles::default());
    let mut before = Vec::new();
    // The centre of mass, and the angular momentum about it for each kilogram since the pose before.
    let mut measure = |pose: &Vec<f64>| {
        state.coordinates.clone_from(pose);
        rig.skeleton.place_bones(&mut state, None);
        let (center, earlier) = (rig.center_of_mass(&state), std::mem::replace(&mut before, state.frames.clone()));
        let momentum = rig.mean_over_mass(|bone| {
            let (now, then) = (&state.frames[bone], earlier.get(bone).unwrap_or(&state.frames[bone]));
            let (body, turn) = (masses[bone].moved(now), (now.rotation * then.rotation.inverse()).scaled_axis());
            (body.center.coords - center).cross(&(body.center - then * masses[bone].center))
                + body.inertia * turn / body.mass
        });
        (center, momentum / step)
    };
    let (centers, momenta): (Vec<Vec3>, Vec<Vec3>) = poses.iter().map(&mut measure).unzip();
    let phases = planting.phases(step);
    let miss = |pose: usize| {
        let inner = pose.clamp(1, poses.len() - 2);
        let force = (centers[inner + 1] - 2.0 * centers[inner] + centers[inner - 1]) / step.powi(2) - rig.gravity;
        let (center, torque) = (centers[inner], (momenta[inner + 1] - momenta[inner]) / step);
        // The moment about a spot is in proportion to the miss, and stays finite when the feet carry nothing.
        let moment = level(force) * (center.y - ground) + Vec3::y().cross(&torque);
        let load = force.y.max(0.3 * rig.gravity.norm()).max(1e-9);
        let needed = level(center) - moment / load;
        let within = nearest_within(used_soles(rig, feet, &planting.corners[pose], &phases[pose]).into_iter(), needed);
        within.map_or_else(Vec3::zeros, |within| (within - needed) * load / rig.gravity.norm().max(load))
    };
    let height = mean(centers.iter().copied()).map_or(1.0, |center| (center.y - ground).max(0.02 * rig.scale));
    ((0..poses.len()).map(miss).collect(), height)
}

/// The corners of what the plan may press on. A foot that is about to lift is drawn towards the others.
fn used_soles(rig: &Rig, feet: &Feet, corners: &[Vec3], phases: &[Phase]) -> Vec<Vec3> {
    let ground = rig.ground.unwrap_or(0.0) + TOUCHING * rig.scale;
    let mut soles: Vec<(f64, Vec3, Vec<Vec3>)> = Vec::new();
    for (own, phase) in feet.all.iter().zip(phases).filter(|(_, phase)| phase.is_planted) {
        // Toes are weak, so they count only while nothing else of the foot touches.
        let touching = |sole: &[Vec3]| sole.iter().copied().filter(|at| at.y < ground).collect::<Vec<_>>();
        let touching = corners[own.clone()].chunks(4).map(touching).find(|own| !own.is_empty()).unwrap_or_default();
        soles.extend(
            mean(touching.iter().copied()).map(|middle| (phase.share(phases, rig.scale).powi(2), middle, touching)),
        );
    }
    let total: f64 = soles.iter().map(|(share, ..)| share).sum();
    let center: Vec3 = soles.iter().map(|(share, middle, _)| middle * (share / total)).sum();
    let most = soles.iter().map(|(share, ..)| *share).fold(0.0, f64::max);
    let used = soles.iter().flat_map(|(share, middle, touching)| {
        touching.iter().map(move |corner| center.lerp(&middle.lerp(corner, USED_SOLE), share / most))
    });
    used.collect()
}

/// The bounded solution of `c − (h/g) c̈ = miss`: a lag forwards in time, and one backwards. Each keeps `decay` of itself
/// from pose to pose.
fn shifts(mut values: Vec<Vec3>, decay: f64) -> Vec<Vec3> {
    for _ in ["forwards", "backwards"] {
        let mut lagging = mean(values.iter().copied().take((1.0 / (1.0 - decay)) as usize)).unwrap_or_default();
        for value in &mut values {
            lagging = value.lerp(&lagging, decay);
            *value = lagging;
        }
        values.reverse();
    }
    values
}

/// Fills `poses` with the `wanted` ones, but with the soles where they are planted.
fn solve_legs(rig: &Rig, feet: &Feet, planting: &Planting, wanted: &[Vec<f64>], poses: &mut [Vec<f64>], step: f64) {
    let upward = rig.roots[0].slides.iter().find(|own| own.direction.y > 0.9).map(|own| own.coordinate.0);
    let mut lowered = wanted.to_vec();
    if let Some(height) = upward.filter(|&index| rig.places[index].is_some()) {
        reach(rig, feet, planting, wanted, poses, Some(height));
        let drops: Vec<f64> =
            poses.iter().zip(wanted).map(|(pose, wanted)| (pose[height] - wanted[height]).min(0.0)).collect();
        let reach = (LOWERING_TIME / step) as usize;
        let deepest_near =
            |pose: usize| drops[pose.saturating_sub(reach)..].iter().take(2 * reach + 1).copied().fold(0.0, f64::min);
        let drops = smoothed((0..drops.len()).map(deepest_near).collect(), HEIGHT_CUTOFF * step);
        for ((lowered, pose), drop) in lowered.iter_mut().zip(&mut *poses).zip(drops) {
            lowered[height] += drop;
            pose[height] = lowered[height];
        }
    }
    reach(rig, feet, planting, &lowered, poses, None);
    for own in rig.freedoms.iter().zip(&feet.is_of_leg).filter(|(_, is_of_leg)| **is_of_leg).map(|(own, _)| own) {
        let changes = poses.iter().zip(wanted).map(|(pose, wanted)| pose[own.coordinate] - wanted[own.coordinate]);
        let changes = smoothed(changes.collect(), LEG_CUTOFF * step);
        let [least, most] = own.limits.unwrap_or([f64::MIN, f64::MAX]);
        for ((pose, wanted), change) in poses.iter_mut().zip(wanted).zip(changes) {
            pose[own.coordinate] = (wanted[own.coordinate] + change).clamp(least, most);
        }
    }
}

/// Inverse kinematics for the legs, and perhaps for the root's `height`. Each pose starts from the one before.
fn reach(
    rig: &Rig,
    feet: &Feet,
    planting: &Planting,
    wanted: &[Vec<f64>],
    poses: &mut [Vec<f64>],
    height: Option<usize>,
) {
    let is_free =
        |_, CoordinateId(index)| Some(index) == height || rig.places[index].is_some_and(|place| feet.is_of_leg[place]);
    let bones: Vec<usize> = feet.corners.iter().map(|&(bone, _)| bone).collect();
    let mut solver = Solver::new(&rig.skeleton, &bones, 1.0, is_free);
    solver
        .unknowns
        .iter_mut()
        .filter(|own| Some(own.index) == height)
        .for_each(|own| own.weight = LOWERING / rig.scale);
    let mut changes = vec![0.0; solver.unknowns.len()];
    for ((pose, wanted), corners) in poses.iter_mut().zip(wanted).zip(&planting.corners) {
        pose.clone_from(wanted);
        for (own, change) in solver.unknowns.iter_mut().zip(&changes) {
            own.home = wanted[own.index];
            pose[own.index] = (own.home + change).clamp(own.range[0], own.range[1]);
        }
        let aim = |(&(bone, rest), &at): (&(usize, _), &Vec3)| {
            (bone, Aim::Position { rest, wanted: at.into() }, FOOTHOLD / rig.scale)
        };
        solver.aims = feet.corners.iter().zip(corners).map(aim).collect();
        solver.solve(pose);
        changes.iter_mut().zip(&solver.unknowns).for_each(|(change, own)| *change = pose[own.index] - own.home);
    }
}

/// `cutoff` is in cycles for each sample.
fn smoothed(values: Vec<f64>, cutoff: f64) -> Vec<f64> {
    let padding = (values.len() - 1).min((3.0 / cutoff) as usize);
    let mut all = padded(&values, padding);
    low_pass(&mut all, cutoff);
    all[padding..][..values.len()].to_vec()
}
