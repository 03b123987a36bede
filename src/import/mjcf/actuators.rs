//! The constants of a muscle actuator.

use super::settings::Styled;
use crate::compile::TIME_CONSTANTS;
use crate::diagnostic::Diagnostic;
use crate::import::hill::Hill;
use crate::spec::curves::{CurveFamily, Curves};
use crate::spec::placeless;

/// Any other kind of actuator gets Sinew's own estimates.
pub(super) fn hill(actuator: Styled<'_>) -> Result<Hill, Diagnostic> {
    let gain_type = actuator
        .layers()
        .find_map(|layer| if layer.tag == "muscle" { Some("muscle") } else { layer.attribute("gaintype") });
    if gain_type != Some("muscle") {
        return Ok(Hill::default());
    }
    // A <muscle> has a key for each constant, and a <general> has them in lists.
    let constant = |key: (&str, usize), in_list: (&str, usize), usual: f64| {
        let written = actuator.layers().find_map(|layer| {
            let (key, index) = if layer.tag == "muscle" { key } else { in_list };
            layer.numbers(key, layer.attribute(key)?).map(|all| all.get(index).copied()).transpose()
        });
        Ok::<_, Diagnostic>(written.transpose()?.unwrap_or(usual))
    };
    // MuJoCo's lengths are the tendon's times the gear, and its forces the tendon's divided by that.
    let gear = actuator.item("gear", 0)?.filter(|&gear| gear > 0.0).unwrap_or(1.0);
    let force = constant(("force", 0), ("gainprm", 2), -1.0)?;
    let length_range = actuator.values::<2>("lengthrange")?.filter(|[shortest, longest]| shortest < longest);
    let time_constant = |index: usize| constant(("timeconst", index), ("dynprm", index), TIME_CONSTANTS[index]);
    let time_constants = [time_constant(0)?, time_constant(1)?];
    Ok(Hill {
        max_force: (force >= 0.0).then_some(force * gear),
        acceleration: (force < 0.0).then_some(constant(("scale", 0), ("gainprm", 3), 200.0)?),
        operating_range: Some([
            constant(("range", 0), ("gainprm", 0), 0.75)?,
            constant(("range", 1), ("gainprm", 1), 1.05)?,
        ]),
        length_range: length_range.map(|range| range.map(|length| length / gear)),
        max_velocity: Some(constant(("vmax", 0), ("gainprm", 6), 1.5)?),
        curves: Some(Curves {
            kind: CurveFamily::MuJoCo,
            lengths: Some(placeless([
                constant(("lmin", 0), ("gainprm", 4), 0.5)?,
                constant(("lmax", 0), ("gainprm", 5), 1.6)?,
            ])),
            eccentric_force: Some(placeless(constant(("fvmax", 0), ("gainprm", 8), 1.2)?)),
            passive_force: Some(placeless(constant(("fpmax", 0), ("biasprm", 7), 1.3)?)),
            time_constants: (time_constants != TIME_CONSTANTS).then(|| placeless(time_constants)),
            ..Curves::default()
        }),
        ..Hill::default()
    })
}
