//! Lays each muscle's path on the bones, and then gives it a belly and a travel.

use super::budget::Budget;
use super::contraction::{self, Probe, ProbeSpace, Shares};
use super::mirror::Side;
use super::surfaces::Surfaces;
use super::{Parts, belly, limits, links, masses, muscle_look, paths};
use crate::appearance::MuscleLook;
use crate::diagnostic::Report;
use crate::geometry::NO_LENGTH;
use crate::kinematics::{Batches, BoneId, Path};
use crate::spec::skeleton as spec;

/// A muscle whose path is on the bones, and has not been measured yet.
struct Unmeasured<'a> {
    spec: &'a spec::Muscle,
    side: Side,
    path: Path,
    /// The bones that can change its length.
    chain: Vec<BoneId>,
    belly: belly::Options<'a>,
    look: MuscleLook,
    options: contraction::Options,
}

/// Without `skeleton_is_sound`, the muscles are only checked. Returns the bone that carries each belly's mass.
pub(super) fn add_muscles(
    specs: &[(&spec::Muscle, Side)],
    surfaces: &Surfaces<'_>,
    skeleton_is_sound: bool,
    parts: &mut Parts,
    report: &mut Report,
) -> Vec<BoneId> {
    // Every path is laid before any is swept, so that a file past a limit is refused at once.
    let Some(unmeasured) = lay_paths(specs, surfaces, skeleton_is_sound, parts, report) else { return Vec::new() };
    let mut carriers = Vec::new();
    let mut space = ProbeSpace::new(&parts.skeleton, &parts.muscles);
    for Unmeasured { spec, side, path, chain, belly, look, options } in unmeasured {
        let name = side.name(&spec.name);
        let is_on_one_bone = chain.is_empty();
        let mut probe = Probe::new(&parts.skeleton, &parts.muscles, &path, chain.clone(), &mut space);
        let rest_length = probe.rest_length;

        // Where a parent is unknown or a start is wrong, these two would be echoes of that mistake.
        let crosses_nothing = path.crossed.is_empty() && !spec.is_passive();
        if crosses_nothing && (skeleton_is_sound || is_on_one_bone) {
            let help = "attach its `tendon` beyond a joint, or give a bone between its ends a `joint`";
            report.error(spec.tendon.span, format!("the muscle `{name}` crosses no joint"), help);
        } else if rest_length < NO_LENGTH && skeleton_is_sound {
            let message = format!("the muscle `{name}` has no length: its origin and its tendon are in one place");
            report.error(spec.tendon.span, message, "move one of them with `along` or `offset`");
        }
        if crosses_nothing || rest_length < NO_LENGTH {
            continue;
        }

        let origin = parts.muscles.points[path.points.start].bone;
        let belly = belly.place(&probe.rest_line(), &parts.skeleton.bones[origin.0], report);
        if !skeleton_is_sound {
            continue;
        }
        let travel = contraction::plan_travel(probe, &options, spec, &name, report);
        parts.contraction.travels.push(travel);
        parts.muscles.paths.push(Path { rest_length, ..path });
        carriers.push(masses::carrier(&belly, origin, &chain, &parts.skeleton));
        parts.muscles.bellies.push(belly);
        parts.appearance.muscles.push(look);
    }
    // A copy's lists are allocated one after another, in the order that posing reads them. That counts once a rig
    // outgrows the cache.
    parts.contraction.travels = parts.contraction.travels.clone();
    parts.muscles.paths = parts.muscles.paths.clone();
    parts.muscles.batches = Batches::new(&parts.muscles);
    carriers
}

/// Leaves out the muscles that have errors. `None` if the file is past a limit.
fn lay_paths<'a>(
    specs: &[(&'a spec::Muscle, Side)],
    surfaces: &Surfaces<'_>,
    skeleton_is_sound: bool,
    parts: &mut Parts,
    report: &mut Report,
) -> Option<Vec<Unmeasured<'a>>> {
    let (mut crossings, mut sweeps) = (Budget::CROSSINGS, Budget::SWEEPS);
    let mut unmeasured = Vec::new();
    for &(spec, side) in specs {
        let mut stops_in_path = Budget::STOPS;
        if report.is_full() || !stops_in_path.spend(spec.via.len() + 2, spec.name.span, report) {
            return None;
        }
        let strength = limits::positive("strength", spec.strength.as_ref(), report).unwrap_or(1.0);
        let max_contraction = limits::fraction("max_contraction", spec.max_contraction.as_ref(), report);
        let belly = belly::Options::check(spec, side, report);
        let look = muscle_look::read(spec, side, &parts.skeleton, report);
        let Some(stops) = paths::read(&spec.path(), side, surfaces, parts, report) else { continue };
        let chain = links::chain(&stops.points, &stops.wraps, &parts.skeleton, &parts.muscles);
        let path = links::add_path(stops, &chain, &parts.skeleton, &mut parts.muscles);
        if !crossings.spend(chain.len() + path.crossings.len(), spec.name.span, report) {
            return None;
        }

        let moves = spec.moves.as_ref().filter(|_| skeleton_is_sound && !path.crossed.is_empty());
        let shares = Shares::read(moves, side, &path.crossed, &chain, &parts.skeleton, report);
        let work_per_sweep = chain.len() + path.points.len() + path.crossings.len() / 3;
        if !sweeps.spend(shares.allowed_count() * work_per_sweep, spec.name.span, report) {
            return None;
        }
        let options = contraction::Options { strength, max_contraction, shares };
        unmeasured.push(Unmeasured { spec, side, path, chain, belly, look, options });
    }
    Some(unmeasured)
}
