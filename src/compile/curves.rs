//! Checks the constants of a muscle's force curves.

use super::joints::span;
use super::limits;
use crate::diagnostic::Report;
use crate::mechanics::{ForceCurves, Millard, MillardConstants, Thelen};
use crate::spec::Located;
use crate::spec::curves::{CurveFamily, Curves};

const MUJOCO_LENGTHS: [f64; 2] = [0.5, 1.6];
const MUJOCO_ECCENTRIC_FORCE: f64 = 1.2;
const MUJOCO_PASSIVE_FORCE: f64 = 1.3;
/// Seconds, for an activation to rise and to fall.
pub(crate) const TIME_CONSTANTS: [f64; 2] = [0.01, 0.04];

pub(crate) fn read(spec: &Located<Curves>, report: &mut Report) -> ForceCurves {
    refuse_foreign_keys(spec, report);
    if let Some(times) = spec.time_constants.as_ref().filter(|times| times.iter().any(|&seconds| seconds <= 0.0)) {
        report.error(times.span, "`time_constants` must be above 0", "write seconds, such as [0.01, 0.04]");
    }
    let width = limits::positive("width", spec.width.as_ref(), report);
    let eccentric_force = limits::above_one("eccentric_force", spec.eccentric_force.as_ref(), report);
    let lengths = spec.lengths.as_ref().and_then(|&Located { value: [shortest, longest], span }| {
        let is_ok = (0.0..1.0).contains(&shortest) && longest > 1.0;
        if !is_ok {
            report.error(span, "these `lengths` do not lie on either side of 1", "write them such as [0.5, 1.6]");
        }
        is_ok.then_some([shortest, longest])
    });
    match spec.kind {
        CurveFamily::Thelen => {
            let eccentric_force = eccentric_force.unwrap_or(Thelen::USUAL.eccentric_force);
            let straight_from = spec.straight_from.as_ref();
            if let Some(part) = straight_from.filter(|part| !(1.0 / eccentric_force..1.0).contains(&part.value)) {
                let help = format!("write a number from {:.3} to below 1", 1.0 / eccentric_force);
                report.error(part.span, "`straight_from` is not on the curve of a lengthening fibre", help);
            }
            ForceCurves::Thelen(Thelen {
                width: width.unwrap_or(Thelen::USUAL.width),
                curvature: limits::positive("curvature", spec.curvature.as_ref(), report)
                    .unwrap_or(Thelen::USUAL.curvature),
                eccentric_force,
                straight_from: straight_from.map(|part| part.value),
            })
        }
        CurveFamily::Millard => millard(spec, lengths, eccentric_force, report),
        CurveFamily::DeGroote => ForceCurves::DeGroote { width: width.unwrap_or(1.0) },
        CurveFamily::MuJoCo => ForceCurves::MuJoCo {
            lengths: lengths.unwrap_or(MUJOCO_LENGTHS),
            eccentric_force: eccentric_force.unwrap_or(MUJOCO_ECCENTRIC_FORCE),
            passive_force: limits::not_negative("passive_force", spec.passive_force.as_ref(), report)
                .unwrap_or(MUJOCO_PASSIVE_FORCE),
        },
        CurveFamily::Constant => ForceCurves::Constant,
    }
}

fn millard(
    spec: &Located<Curves>,
    lengths: Option<[f64; 2]>,
    eccentric_force: Option<f64>,
    report: &mut Report,
) -> ForceCurves {
    let usual = MillardConstants::USUAL;
    let constants = MillardConstants {
        lengths: lengths.unwrap_or(usual.lengths),
        transition: limits::fraction("transition", spec.transition.as_ref(), report).unwrap_or(usual.transition),
        shallow_slope: limits::not_negative("shallow_slope", spec.shallow_slope.as_ref(), report)
            .unwrap_or(usual.shallow_slope),
        least_force: limits::fraction("least_force", spec.least_force.as_ref(), report).unwrap_or(usual.least_force),
        slopes: spec.slopes.as_ref().map_or(usual.slopes, |slopes| slopes.value),
        eccentric_force: eccentric_force.unwrap_or(usual.eccentric_force),
        curviness: spec.curviness.as_ref().map_or(usual.curviness, |curviness| curviness.value),
    };
    let Some(millard) = Millard::new(&constants) else {
        let help = "start from `curves = { type = \"millard\" }`, and change one constant at a time";
        report.error(spec.span, "these constants make a curve that turns back on itself", help);
        return ForceCurves::Constant;
    };
    ForceCurves::Millard(Box::new(millard))
}

fn refuse_foreign_keys(spec: &Curves, report: &mut Report) {
    use CurveFamily::{DeGroote, Millard, MuJoCo, Thelen};
    let keys: [(&str, _, &[CurveFamily]); 12] = [
        ("passive_force", span(&spec.passive_force), &[MuJoCo]),
        ("width", span(&spec.width), &[Thelen, DeGroote]),
        ("curvature", span(&spec.curvature), &[Thelen]),
        ("eccentric_force", span(&spec.eccentric_force), &[Thelen, Millard, MuJoCo]),
        ("straight_from", span(&spec.straight_from), &[Thelen]),
        ("lengths", span(&spec.lengths), &[Millard, MuJoCo]),
        ("transition", span(&spec.transition), &[Millard]),
        ("shallow_slope", span(&spec.shallow_slope), &[Millard]),
        ("least_force", span(&spec.least_force), &[Millard]),
        ("slopes", span(&spec.slopes), &[Millard]),
        ("curviness", span(&spec.curviness), &[Millard]),
        ("pennation_cosine", span(&spec.pennation_cosine), &[Millard, DeGroote]),
    ];
    for (key, span, families) in keys {
        if let Some(span) = span.filter(|_| !families.contains(&spec.kind)) {
            report.error(span, format!("curves of this `type` have no `{key}`"), "remove it, or change the `type`");
        }
    }
}
