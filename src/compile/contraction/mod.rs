//! Works out each muscle's travel for the contraction rule.
//!
//! Each joint that the muscle crosses is swept by itself, and the sweeps are then combined into one route. A
//! [`Probe`] measures the path on the way.

mod moves;
mod probe;
mod scan;
mod survey;
mod sweep;
mod travel;

use std::f64::consts::PI;

use crate::contraction::Travel;
use crate::diagnostic::Report;
use crate::geometry::Convention;
use crate::spec::skeleton as spec;
pub(super) use moves::Shares;
pub(super) use probe::{Probe, ProbeSpace};
pub(crate) use survey::{Fault, Finding, survey_paths};

/// The keys of a muscle that the rule reads, checked.
pub(super) struct Options {
    pub strength: f64,
    pub max_contraction: Option<f64>,
    pub shares: Shares,
}

pub(super) fn plan_travel(
    mut probe: Probe<'_>,
    options: &Options,
    spec: &spec::Muscle,
    name: &str,
    report: &mut Report,
) -> Travel {
    let moves_nothing = options.shares.allowed_count() == 0 && !options.shares.has_errors;
    if let Some(moves) = spec.moves.as_ref().filter(|_| moves_nothing && !spec.is_passive()) {
        let help = "name a joint that it crosses, with a share above 0; or write `moves = []` if that is meant";
        report.warn(moves.span, format!("`moves` lets the muscle `{name}` move nothing"), help);
    }
    let sweeps = sweep::sweep_all(&mut probe, &options.shares, spec, name, report);
    warn_of_jumps(&mut probe, spec, name, report);
    travel::plan(&mut probe, &sweeps, options, spec, name, report)
}

/// Turns each hinge that a wrapped path crosses through its range. Other programs' rules, and conditional points,
/// jump by design.
fn warn_of_jumps(probe: &mut Probe<'_>, spec: &spec::Muscle, name: &str, report: &mut Report) {
    const MAX_HINGES: usize = 8;
    let (muscles, path) = (probe.muscles, probe.path);
    let mut wraps = muscles.wraps_of(path).iter();
    let is_continuous = wraps.all(|wrap| muscles.surfaces[wrap.surface].convention == Convention::Continuous)
        && muscles.points[path.points.clone()].iter().all(|point| point.when.is_none());
    if !path.is_wrapped() || !is_continuous || spec.proportional || spec.is_passive() {
        return;
    }
    let crossed: Vec<_> = (0..path.crossed.len()).map(|slot| (slot, probe.coordinate(slot))).collect();
    // Any path jumps somewhere in a whole turn.
    let hinges = crossed.into_iter().filter(|(_, own)| own.ball.is_none() && own.max - own.min < 1.9 * PI);
    for (slot, hinge) in hinges.take(MAX_HINGES) {
        let (mut from, mut to) = (probe.rest(), probe.rest());
        from[slot] = hinge.min - hinge.rest;
        to[slot] = hinge.max - hinge.rest;
        let least = survey::NOTICEABLE_JUMP * probe.rest_length;
        if let Some((fraction, size)) = scan::find_jump(probe, &from, &to, least) {
            let at = hinge.unit.show(hinge.min + (hinge.max - hinge.min) * fraction);
            let message = format!("the path of `{name}` jumps by {:.0} mm where `{}` is {at}", size * 1e3, hinge.name);
            let help = "point its wrap's `side` away from the crook of the joint, as that lies when it is fully bent; \
                        or accept this with `proportional = true`";
            return report.warn(spec.name.span, message, help);
        }
    }
}
