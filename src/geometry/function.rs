//! How one value sets another: a coordinate a turn, a slide or a second coordinate.

use super::Curve;

/// A steep polynomial stops here, so that squares of positions stay finite.
const LARGEST: f64 = 1e12;

#[derive(Clone, Debug)]
pub(crate) enum Function {
    /// Coefficients, from the constant one up.
    Polynomial(Vec<f64>),
    Curve(Curve),
    /// Keeps a value between a least and a greatest one.
    Clamp([f64; 2]),
}

impl Function {
    #[inline]
    pub fn value_and_slope(&self, x: f64) -> (f64, f64) {
        let (value, slope) = match self {
            Function::Polynomial(coefficients) => {
                coefficients.iter().rev().fold((0.0, 0.0), |(value, slope), next| (value * x + next, slope * x + value))
            }
            Function::Curve(curve) => curve.value_and_slope(x),
            Function::Clamp([least, greatest]) => {
                (x.max(*least).min(*greatest), f64::from((*least..=*greatest).contains(&x)))
            }
        };
        if value.abs() <= LARGEST && slope.abs() <= LARGEST { (value, slope) } else { (LARGEST.copysign(value), 0.0) }
    }
}
