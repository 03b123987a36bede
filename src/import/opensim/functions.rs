//! OpenSim's functions of a coordinate.

use super::Reader;
use super::properties::Properties;
use crate::diagnostic::Diagnostic;
use crate::import::anatomy::{Origin, Shape};
use crate::spec::xml::Element;

impl Reader<'_> {
    /// The function in `holder`, directly or inside a `<function>`.
    pub(super) fn function(&mut self, holder: &Element) -> Result<Option<Shape>, Diagnostic> {
        let (mut holder, mut factor) = (holder, 1.0);
        loop {
            let inner = holder.child("function").unwrap_or(holder);
            let is_function =
                |child: &&Element| child.tag.starts_with(char::is_uppercase) || child.tag == "natCubicSpline";
            let Some(function) = inner.children.iter().find(is_function) else { return Ok(None) };
            if function.tag != "MultiplierFunction" {
                return Ok(Some(self.shape(function)?.scaled(factor)));
            }
            (holder, factor) = (function, factor * function.value("scale")?.unwrap_or(1.0));
        }
    }

    fn shape(&mut self, function: &Element) -> Result<Shape, Diagnostic> {
        let mut coefficients = function.list("coefficients")?;
        Ok(match function.tag.as_str() {
            "Constant" => Shape::Polynomial(vec![function.value("value")?.unwrap_or(0.0)]),
            "LinearFunction" => {
                let [slope, intercept] = function.values("coefficients")?.unwrap_or([1.0, 0.0]);
                Shape::Polynomial(vec![intercept, slope])
            }
            "PolynomialFunction" => {
                coefficients.reverse();
                Shape::Polynomial(coefficients)
            }
            "MultivariatePolynomialFunction" if function.value("dimension")? == Some(1.0) => {
                Shape::Polynomial(coefficients)
            }
            "SimmSpline" | "NaturalCubicSpline" | "natCubicSpline" => through_keys(function, Shape::Spline)?,
            "PiecewiseLinearFunction" => through_keys(function, Shape::Lines)?,
            "GCVSpline" => {
                let message = "this GCVSpline becomes a cubic through its keys, which differs a little between them";
                self.anatomy.warn(&Origin::of(function), message.to_owned(), "use a SimmSpline to get the same curve");
                through_keys(function, Shape::Spline)?
            }
            tag => {
                let help = "use a constant, linear, polynomial, spline or multiplier function of one coordinate";
                self.anatomy.warn(&Origin::of(function), format!("{tag} is not supported, and is taken to be 0"), help);
                Shape::Polynomial(vec![0.0])
            }
        })
    }
}

fn through_keys(function: &Element, shape: fn(Vec<[f64; 2]>) -> Shape) -> Result<Shape, Diagnostic> {
    let (x, y) = (function.list("x")?, function.list("y")?);
    if x.len() != y.len() || x.is_empty() {
        let message = format!("this {} has {} values of x and {} of y", function.tag, x.len(), y.len());
        return Err(function.error(message, "give it one y for each x"));
    }
    let mut keys: Vec<[f64; 2]> = x.into_iter().zip(y).map(Into::into).collect();
    keys.dedup();
    if keys.windows(2).any(|pair| pair[1][0] <= pair[0][0]) {
        return Err(function.error("this function's keys are out of order", "sort them by x, with no x given twice"));
    }
    Ok(if let [[_, only]] = keys[..] { Shape::Polynomial(vec![only]) } else { shape(keys) })
}
