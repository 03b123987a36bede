//! Gives each muscle its force, its fibres and its tendon, from the file or else from its belly.

use std::f64::consts::PI;

use super::mirror::Side;
use super::{Parts, curves, limits};
use crate::diagnostic::{Diagnostic, Report};
use crate::kinematics::Belly;
use crate::mechanics::{ForceCurves, HillMuscle, Thelen};
use crate::spec::TableOr;
use crate::spec::skeleton::{Muscle, Number};

/// Pascals: a muscle's force over its cross-section, as musculoskeletal models usually assume it.
pub(crate) const STRESS: f64 = 0.6e6;
/// Optimal lengths a second.
pub(crate) const MAX_VELOCITY: f64 = 10.0;
/// Where most strengths are above this, they are not weights among muscles.
const LARGEST_USUAL_STRENGTH: f64 = 20.0;

/// `specs` are those of the muscles in `parts`.
pub(super) fn add_muscles(specs: &[(&Muscle, Side)], parts: &mut Parts, report: &mut Report) {
    let doubt = doubt_about_strengths(specs, report);
    let strengths_are_newtons = doubt.is_some();
    parts.mechanics.warnings.extend(doubt);
    for ((spec, _), (path, belly)) in specs.iter().zip(parts.muscles.paths.iter().zip(&parts.muscles.bellies)) {
        let max_force = limits::not_negative("max_force", spec.max_force.as_ref(), report)
            .unwrap_or_else(|| usual_force(spec, belly, strengths_are_newtons));
        let fiber_length =
            limits::positive("fiber_length", spec.fiber_length.as_ref(), report).unwrap_or(belly.rest_chord);
        let pennation = limits::acute("pennation", spec.pennation.as_ref(), report).unwrap_or(0.0).to_radians();
        let curves = spec.curves.as_ref().map_or(ForceCurves::Thelen(Thelen::USUAL), |own| curves::read(own, report));
        let slack_length =
            slack_length(spec, &curves, report).unwrap_or(path.rest_length - fiber_length * pennation.cos());
        parts.mechanics.muscles.push(HillMuscle {
            max_force,
            fiber_length,
            slack_length,
            width: fiber_length * pennation.sin(),
            heeds_cosine: spec
                .curves
                .as_ref()
                .and_then(|own| own.pennation_cosine.as_ref())
                .is_none_or(|own| own.value),
            max_velocity: limits::positive("max_velocity", spec.max_velocity.as_ref(), report).unwrap_or(MAX_VELOCITY),
            min_activation: limits::fraction("min_activation", spec.min_activation.as_ref(), report).unwrap_or(0.0),
            time_constants: spec
                .curves
                .as_ref()
                .and_then(|own| own.time_constants.as_ref())
                .map_or(curves::TIME_CONSTANTS, |own| own.value),
            curves,
        });
    }
}

fn usual_force(spec: &Muscle, belly: &Belly, strengths_are_newtons: bool) -> f64 {
    let of_cross_section = STRESS * PI * belly.rest_radius.powi(2);
    match &spec.strength {
        Some(strength) if strengths_are_newtons => strength.value,
        Some(strength) => strength.value * of_cross_section,
        None => of_cross_section,
    }
}

fn slack_length(spec: &Muscle, curves: &ForceCurves, report: &mut Report) -> Option<f64> {
    let TableOr::Table(tendon) = &spec.tendon.value else { return None };
    match curves {
        // MuJoCo works it out from a range of lengths, and it may come out negative.
        ForceCurves::MuJoCo { .. } => tendon.slack_length.as_ref().map(|length| length.value),
        _ => limits::not_negative("slack_length", tendon.slack_length.as_ref(), report),
    }
}

/// Before there was a `max_force`, `sinew import` wrote each muscle's newtons as its `strength`.
fn doubt_about_strengths(specs: &[(&Muscle, Side)], report: &Report) -> Option<Diagnostic> {
    let without_force = specs.iter().filter(|(spec, _)| spec.max_force.is_none());
    let strengths: Vec<&Number> = without_force.filter_map(|(spec, _)| spec.strength.as_ref()).collect();
    let span = strengths.first()?.span;
    let source = &report.sources()[span.file];
    let was_imported = source.text.lines().take(2).any(|line| line.starts_with("# Converted from "));
    let has_no_forces = specs.iter().all(|(spec, _)| spec.max_force.is_none());
    let large = strengths.iter().filter(|strength| strength.value > LARGEST_USUAL_STRENGTH).count();
    let message = "each `strength` here is taken as a force in newtons, as in a file that an older Sinew imported";
    let help = "import the model again for its real masses and fibre lengths, or give each muscle a `max_force`";
    (has_no_forces && (was_imported || 2 * large > specs.len()))
        .then(|| Diagnostic::warning(message, help).at(source, span))
}
