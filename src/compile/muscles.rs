//! Lays each muscle's path on the bones, and works out what it does alone.

use std::f64::consts::PI;

use super::budget::Budget;
use super::mirror::Side;
use super::probe::{Probe, Workbench};
use super::surfaces::Surfaces;
use super::{belly, limits, links, moves, paths, sweep, travel};
use crate::diagnostic::Report;
use crate::geometry::{Convention, NO_LENGTH};
use crate::model::{Model, Muscle, Travel};
use crate::spec::{Located, skeleton};

pub(super) fn add_muscles(
    specs: &[(&skeleton::Muscle, Side)],
    surfaces: &Surfaces<'_>,
    can_sweep: bool,
    model: &mut Model,
    report: &mut Report,
) {
    // Every path is laid before any is swept, so that a file past a limit is refused at once.
    let (mut crossings, mut sweeps, mut laid) = (Budget::CROSSINGS, Budget::SWEEPS, Vec::new());
    for &(spec, side) in specs {
        if report.is_full() || !{ Budget::STOPS }.spend(spec.via.len() + 2, spec.name.span, report) {
            return;
        }
        let strength = limits::positive("strength", spec.strength.as_ref(), report).unwrap_or(1.0);
        let limit = limits::fraction("max_contraction", spec.max_contraction.as_ref(), report);
        let belly = belly::Options::check(spec, side, report);
        let Some(stops) = paths::read(&spec.path(), side, surfaces, model, report) else { continue };
        let chain = links::chain(&stops, model);
        let path = links::add_path(stops, &chain, model);
        let size = chain.len() + path.points.len() + path.crossings.len() / 3;
        if !crossings.spend(chain.len() + path.crossings.len(), spec.name.span, report) {
            return;
        }
        let errors_before = report.error_count();
        let shares = moves::shares(
            spec.moves.as_ref().filter(|_| can_sweep && !path.crossed.is_empty()),
            side,
            &path.crossed,
            model,
            report,
        );
        let moved = shares.allowed.iter().filter(|&&is_allowed| is_allowed).count();
        if !sweeps.spend(moved * size, spec.name.span, report) {
            return;
        }
        let moves_nothing = moved == 0 && report.error_count() == errors_before;
        laid.push((spec, side, (strength, limit, belly), (path, chain), (shares, moves_nothing)));
    }

    let mut workbench = Workbench::new(model);
    for (spec, side, (strength, limit, belly), (path, chain), (shares, moves_nothing)) in laid {
        let (name, origin, is_on_one_bone) =
            (side.name(&spec.name), model.points[path.points.start].bone, chain.is_empty());
        let mut probe = workbench.probe(model, &path, chain);
        let rest_length = probe.rest_length;

        // Where a parent is unknown or a start is wrong, these two would be echoes of that mistake.
        let crosses_nothing = path.crossed.is_empty() && !spec.is_passive();
        if crosses_nothing && (can_sweep || is_on_one_bone) {
            let help = "attach its `tendon` beyond a joint, or give a bone between its ends a `joint`";
            report.error(spec.tendon.span, format!("the muscle `{name}` crosses no joint"), help);
        } else if rest_length < NO_LENGTH && can_sweep {
            let message = format!("the muscle `{name}` has no length: its origin and its tendon are in one place");
            report.error(spec.tendon.span, message, "move one of them with `along` or `offset`");
        }
        if crosses_nothing || rest_length < NO_LENGTH {
            continue;
        }
        let belly = belly.place(&probe.rest_line(), &model.bones[origin.0], report);
        if !can_sweep {
            continue;
        }
        if let Some(moves) = spec.moves.as_ref().filter(|_| moves_nothing && !spec.is_passive()) {
            let help = "name a joint that it crosses, with a share above 0; or write `moves = []` if that is meant";
            report.warn(moves.span, format!("`moves` lets the muscle `{name}` move nothing"), help);
        }
        let sweeps = sweep::sweep_all(&mut probe, &shares, spec, &name, report);
        warn_of_jumps(&mut probe, spec, &name, report);
        let limit =
            limit.zip(spec.max_contraction.as_ref()).map(|(value, written)| Located { value, span: written.span });
        let travel: Travel = travel::plan(&mut probe, &sweeps, &shares, limit.as_ref(), spec, &name, report);
        drop(probe);
        let max_contraction = limit.map_or(travel.full_shortening / rest_length, |limit| limit.value);
        model.muscles.push(Muscle { path, rest_length, strength, max_contraction, travel, belly, color: spec.color });
    }
}

/// Turns each hinge that a wrapped path crosses through its range. Other programs' rules, and conditional points,
/// jump by design.
fn warn_of_jumps(probe: &mut Probe<'_>, spec: &skeleton::Muscle, name: &str, report: &mut Report) {
    /// Of the path's length.
    const NOTICEABLE: f64 = 0.01;
    let (model, path) = (probe.model, probe.path);
    let mut wraps = path.detours.iter().flat_map(|detour| &model.wraps[detour.wraps.clone()]);
    let is_continuous = wraps.all(|wrap| model.surfaces[wrap.surface].convention == Convention::Continuous)
        && model.points[path.points.clone()].iter().all(|point| point.when.is_none());
    if !path.is_wrapped() || !is_continuous || spec.proportional || spec.is_passive() {
        return;
    }
    let hinges = path.crossed.iter().map(|id| &model.coordinates[id.0]).enumerate();
    // Any path jumps somewhere in a whole turn.
    for (slot, hinge) in hinges.filter(|(_, own)| own.ball.is_none() && own.max - own.min < 1.9 * PI).take(8) {
        let (mut from, mut to) = (probe.rest(), probe.rest());
        (from[slot], to[slot]) = (hinge.min - hinge.rest, hinge.max - hinge.rest);
        if let Some((progress, size)) = probe.jump(&from, &to, NOTICEABLE * probe.rest_length) {
            let at = hinge.unit.show(hinge.min + (hinge.max - hinge.min) * progress);
            let message = format!("the path of `{name}` jumps by {:.0} mm where `{}` is {at}", size * 1e3, hinge.name);
            let help = "point its wrap's `side` away from the crook of the joint, as that lies when it is fully bent; \
                        or accept this with `proportional = true`";
            return report.warn(spec.name.span, message, help);
        }
    }
}
