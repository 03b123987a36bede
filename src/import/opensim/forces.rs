//! What forces need of an OpenSim model: its bodies' masses and its muscles' constants.

use nalgebra::Matrix3;

use super::Reader;
use super::properties::Properties;
use crate::diagnostic::Diagnostic;
use crate::import::anatomy::Origin;
use crate::import::hill::Hill;
use crate::mechanics::{MassProperties, MillardConstants, Thelen};
use crate::spec::curves::{CurveFamily, Curves};
use crate::spec::placeless;
use crate::spec::xml::Element;

/// What OpenSim takes where a file is silent.
const USUAL_FORCE: f64 = 1000.0;
const USUAL_FIBER_LENGTH: f64 = 0.1;
const USUAL_SLACK_LENGTH: f64 = 0.2;
const USUAL_MIN_ACTIVATION: f64 = 0.01;
const USUAL_STRAIGHT_FROM: f64 = 0.95;
/// Below this damping, OpenSim keeps a Millard muscle's force and slopes above [`UNDAMPED_FLOOR`].
const LEAST_DAMPING: f64 = 0.001;
const UNDAMPED_FLOOR: f64 = 0.1;

impl Reader<'_> {
    /// `None` where its numbers cannot be read. The pose does not depend on them, so that is no error.
    pub(super) fn mass(&mut self, body: &Element) -> Result<Option<MassProperties>, Diagnostic> {
        let origin = Origin::of(body);
        let Ok(mut own) = read_mass(body) else {
            let message = format!("the mass of `{}` cannot be read, and is estimated from its size", origin.name);
            self.anatomy.doubt(&origin, message, "give it a <mass>, a <mass_center> and an <inertia> in plain numbers");
            return Ok(None);
        };
        origin.refuse_negative_mass(own.mass)?;
        if own.mass == 0.0 {
            own.inertia = Matrix3::zeros();
        } else if !MassProperties::is_possible(&own.inertia) {
            let message =
                format!("no body can have the inertia of `{}`, so it gets a ball's, as in OpenSim", origin.name);
            self.anatomy.doubt(&origin, message, "make no moment of inertia larger than the other two together");
            own.inertia = Matrix3::identity() * own.inertia.diagonal().norm() / 3f64.sqrt();
        }
        Ok(Some(own))
    }

    pub(super) fn hill(&mut self, muscle: &Element) -> Hill {
        let origin = Origin::of(muscle);
        let hill = read_hill(muscle).unwrap_or_else(|_| {
            let message = format!("the constants of `{}` cannot be read, and are estimated", origin.name);
            self.anatomy.doubt(&origin, message, "give it its force and its lengths in plain numbers");
            Hill::default()
        });
        if hill.max_force.is_some() && hill.curves.is_none() {
            self.anatomy.leave_out(&format!("force curves of a {}, which gets Thelen's", muscle.tag), &origin.name);
        }
        hill
    }
}

fn read_mass(body: &Element) -> Result<MassProperties, Diagnostic> {
    let mut inertia = body.values("inertia")?.unwrap_or_default();
    // Formats before 30500 have a property for each.
    for (entry, axes) in inertia.iter_mut().zip(["xx", "yy", "zz", "xy", "xz", "yz"]) {
        *entry = body.value(&format!("inertia_{axes}"))?.unwrap_or(*entry);
    }
    Ok(MassProperties {
        mass: body.value("mass")?.ok_or_else(|| body.error("this body has no mass", "give it one"))?,
        center: body.vector("mass_center")?.into(),
        inertia: MassProperties::inertia_from(inertia),
    })
}

fn read_hill(muscle: &Element) -> Result<Hill, Diagnostic> {
    let min_control = muscle.value("min_control").ok().flatten().unwrap_or(0.0).max(0.0);
    let family = |kind: CurveFamily| Curves { kind, ..Curves::default() };
    let curves = match muscle.tag.as_str() {
        "PathActuator" => {
            let max_force = Some(muscle.value("optimal_force")?.unwrap_or(1.0));
            let curves = Some(family(CurveFamily::Constant));
            return Ok(Hill { max_force, min_activation: min_control, curves, ..Hill::default() });
        }
        "Thelen2003Muscle" => Some(thelen(muscle)?),
        "Millard2012EquilibriumMuscle" => Some(millard(muscle)?),
        "DeGrooteFregly2016Muscle" => Some(Curves {
            width: unless_usual(muscle.value("active_force_width_scale")?, 1.0).map(placeless),
            ..family(CurveFamily::DeGroote)
        }),
        _ => None,
    };
    // OpenSim's static optimisation takes the whole force of these two families' fibres to reach the tendon.
    let curves = curves
        .map(|own| Curves { pennation_cosine: (own.kind != CurveFamily::Thelen).then(|| placeless(false)), ..own });
    let has_a_floor = curves.as_ref().is_some_and(|curves| curves.kind != CurveFamily::DeGroote);
    let floor = if has_a_floor { muscle.value("minimum_activation")?.unwrap_or(USUAL_MIN_ACTIVATION) } else { 0.0 };
    let pennation = muscle.value("pennation_angle_at_optimal")?.or(muscle.value("pennation_angle")?);
    Ok(Hill {
        max_force: Some(muscle.value("max_isometric_force")?.unwrap_or(USUAL_FORCE)),
        fiber_length: Some(muscle.value("optimal_fiber_length")?.unwrap_or(USUAL_FIBER_LENGTH)),
        slack_length: Some(muscle.value("tendon_slack_length")?.unwrap_or(USUAL_SLACK_LENGTH)),
        pennation: pennation.unwrap_or(0.0),
        max_velocity: muscle.value("max_contraction_velocity")?,
        min_activation: min_control.max(floor),
        curves,
        ..Hill::default()
    })
}

fn thelen(muscle: &Element) -> Result<Curves, Diagnostic> {
    let constant = |tag: &str, usual: f64| Ok::<_, Diagnostic>(unless_usual(muscle.value(tag)?, usual).map(placeless));
    Ok(Curves {
        kind: CurveFamily::Thelen,
        width: constant("KshapeActive", Thelen::USUAL.width)?,
        curvature: constant("Af", Thelen::USUAL.curvature)?,
        eccentric_force: constant("Flen", Thelen::USUAL.eccentric_force)?,
        straight_from: Some(placeless(muscle.value("fv_linear_extrap_threshold")?.unwrap_or(USUAL_STRAIGHT_FROM))),
        ..Curves::default()
    })
}

fn millard(muscle: &Element) -> Result<Curves, Diagnostic> {
    let usual = MillardConstants::USUAL;
    let constant = |curve: &str, tag: &str, usual: f64| {
        let written = muscle.child(curve).map(|curve| curve.value(tag)).transpose()?;
        Ok::<_, Diagnostic>(written.flatten().unwrap_or(usual))
    };
    let by_length = |tag: &str, usual: f64| constant("ActiveForceLengthCurve", tag, usual);
    let by_speed = |tag: &str, usual: f64| constant("ForceVelocityCurve", tag, usual);

    // OpenSim overrides the curves' ends: with zeros, or else with what its own integrator needs.
    let is_undamped = muscle.value("fiber_damping")?.is_some_and(|damping| damping < LEAST_DAMPING)
        && muscle.flag("ignore_tendon_compliance")? != Some(true);
    let least_force = if is_undamped { by_length("minimum_value", 0.0)?.max(UNDAMPED_FLOOR) } else { 0.0 };
    let outer_slopes = match [by_speed("concentric_slope_at_vmax", 0.0)?, by_speed("eccentric_slope_at_vmax", 0.0)?] {
        _ if !is_undamped => [0.0; 2],
        written if written.iter().all(|&slope| slope >= UNDAMPED_FLOOR) => written,
        _ => [UNDAMPED_FLOOR; 2],
    };
    let lengths = [
        by_length("min_norm_active_fiber_length", usual.lengths[0])?,
        by_length("max_norm_active_fiber_length", usual.lengths[1])?,
    ];
    let slopes = [
        outer_slopes[0],
        by_speed("concentric_slope_near_vmax", usual.slopes[1])?,
        by_speed("isometric_slope", usual.slopes[2])?,
        by_speed("eccentric_slope_near_vmax", usual.slopes[3])?,
        outer_slopes[1],
    ];
    let curviness =
        [by_speed("concentric_curviness", usual.curviness[0])?, by_speed("eccentric_curviness", usual.curviness[1])?];
    let transition = by_length("transition_norm_fiber_length", usual.transition)?;
    let shallow_slope = by_length("shallow_ascending_slope", usual.shallow_slope)?;
    let eccentric_force = by_speed("max_eccentric_velocity_force_multiplier", usual.eccentric_force)?;
    Ok(Curves {
        kind: CurveFamily::Millard,
        lengths: unless_usual(Some(lengths), usual.lengths).map(placeless),
        transition: unless_usual(Some(transition), usual.transition).map(placeless),
        shallow_slope: unless_usual(Some(shallow_slope), usual.shallow_slope).map(placeless),
        least_force: unless_usual(Some(least_force), usual.least_force).map(placeless),
        slopes: unless_usual(Some(slopes), usual.slopes).map(placeless),
        eccentric_force: unless_usual(Some(eccentric_force), usual.eccentric_force).map(placeless),
        curviness: unless_usual(Some(curviness), usual.curviness).map(placeless),
        ..Curves::default()
    })
}

/// A skeleton file leaves out what is its default too.
fn unless_usual<T: PartialEq>(value: Option<T>, usual: T) -> Option<T> {
    value.filter(|value| *value != usual)
}
