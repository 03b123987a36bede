//! A muscle's force curves: a published family, and its constants.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::skeleton::Number;
use super::value::Located;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Curves {
    #[serde(rename = "type")]
    pub kind: CurveFamily,
    /// Of the force-length curve: Thelen's shape factor, or De Groote's scale.
    pub width: Option<Number>,
    /// Thelen's: of the force-velocity curve.
    pub curvature: Option<Number>,
    /// The force in fast lengthening, over the maximum isometric one.
    pub eccentric_force: Option<Number>,
    /// Thelen's: the part of `eccentric_force` from which the curve goes on straight.
    pub straight_from: Option<Number>,
    /// The shortest and the longest fibre that gives any force, in optimal lengths.
    pub lengths: Option<Located<[f64; 2]>>,
    /// MuJoCo's: the pull of a relaxed fibre at the longest of `lengths`, by its own measure. Only dynamics has it.
    pub passive_force: Option<Number>,
    /// Seconds for the activation to rise and to fall, in dynamics.
    pub time_constants: Option<Located<[f64; 2]>>,
    /// Millard's: the length at which the steep rise turns into the shallow one.
    pub transition: Option<Number>,
    /// Millard's: of that shallow rise.
    pub shallow_slope: Option<Number>,
    /// Millard's: the force outside `lengths`.
    pub least_force: Option<Number>,
    /// Millard's: of the force-velocity curve, from the fastest shortening to the fastest lengthening.
    pub slopes: Option<Located<[f64; 5]>>,
    /// Millard's: from 0 to 1, in shortening and in lengthening.
    pub curviness: Option<Located<[f64; 2]>>,
    /// Millard's or De Groote's: with false, loads take the fibres' whole force to reach the tendon, as
    /// OpenSim's static optimisation does.
    pub pennation_cosine: Option<Located<bool>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CurveFamily {
    #[default]
    Thelen,
    Millard,
    DeGroote,
    #[serde(rename = "mujoco")]
    MuJoCo,
    /// The force depends on neither the length nor the speed.
    Constant,
}
