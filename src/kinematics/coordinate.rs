//! Coordinates, and the values that they drive.

use std::sync::Arc;

use super::{CoordinateId, JointId};
use crate::geometry::Function;

#[derive(Clone, Debug)]
pub(crate) struct Coordinate {
    pub name: String,
    pub joint: JointId,
    pub unit: Unit,
    pub min: f64,
    pub max: f64,
    /// Whether the range also bounds a value that is set outright. It always bounds the muscles.
    pub is_clamped: bool,
    /// Whether `.mot` and `.sto` files leave it in radians when they turn other angles into degrees.
    pub is_recorded_in_radians: bool,
    pub rest: f64,
    /// Set where its value only echoes another coordinate's.
    pub follows: Option<Driver>,
    /// The first of the three coordinates of the rotation vector that it is part of.
    pub ball: Option<CoordinateId>,
    /// On the first of those: the turn that its muscles may always add up to, in radians.
    pub max_turn: f64,
    /// Which of x, y, z, tx, ty and tz it is, in a ball or a free joint.
    pub component: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Angle,
    Length,
}

/// A coordinate that follows nothing, directly or through functions.
#[derive(Clone, Debug)]
pub(crate) struct Driver {
    pub coordinate: CoordinateId,
    /// Each takes the output of the one before.
    pub functions: Vec<Arc<Function>>,
    /// Its output in the rest pose.
    pub rest: f64,
}

impl Unit {
    /// The symbol of what pushes such a coordinate.
    pub fn of_load(self) -> &'static str {
        if self == Unit::Angle { "N m" } else { "N" }
    }

    /// From radians or metres to what files and people use.
    pub fn to_file(self, value: f64) -> f64 {
        if self == Unit::Angle { value.to_degrees() } else { value }
    }

    pub fn to_model(self, value: f64) -> f64 {
        if self == Unit::Angle { value.to_radians() } else { value }
    }

    /// `arm` is in metres per radian, or per metre.
    pub fn show_moment_arm(self, arm: f64) -> String {
        if self == Unit::Angle {
            format!("{:.1} mm", (arm * 1e4).round() / 10.0 + 0.0)
        } else {
            format!("{arm:.2} m/m")
        }
    }

    /// `value` is in radians or metres.
    pub fn show(self, value: f64) -> String {
        let (decimals, symbol) = if self == Unit::Angle { (1, "°") } else { (3, " m") };
        let scale = 10f64.powi(decimals as i32);
        // Adding zero turns −0 into 0.
        format!("{:.decimals$}{symbol}", (self.to_file(value) * scale).round() / scale + 0.0)
    }
}

impl Coordinate {
    pub fn clamp(&self, value: f64) -> f64 {
        value.max(self.min).min(self.max)
    }

    /// What a value that is set outright becomes.
    pub fn clamp_override(&self, value: f64) -> f64 {
        if self.is_clamped { self.clamp(value) } else { value }
    }

    /// The index of the coordinate that sets it, which may be its `own`, and its derivative by that one.
    #[inline]
    pub fn leader(&self, own: usize, coordinates: &[f64]) -> (usize, f64) {
        self.follows
            .as_ref()
            .map_or((own, 1.0), |driver| (driver.coordinate.0, driver.value_and_derivative(coordinates).1))
    }

    pub fn is_locked(&self) -> bool {
        self.min == self.max
    }

    pub fn show_range(&self) -> String {
        if self.min.is_finite() {
            format!("{} to {}", self.unit.show(self.min), self.unit.show(self.max))
        } else {
            "unlimited".to_owned()
        }
    }
}

impl Driver {
    /// Its output, and that output's derivative by the coordinate.
    #[inline]
    pub fn value_and_derivative(&self, coordinates: &[f64]) -> (f64, f64) {
        let (mut value, mut derivative) = (coordinates[self.coordinate.0], 1.0);
        for function in &self.functions {
            let (output, slope) = function.value_and_slope(value);
            value = output;
            derivative *= slope;
        }
        (value, derivative)
    }

    /// As [`Driver::value_and_derivative`], with the change from rest.
    #[inline]
    pub fn offset_and_derivative(&self, coordinates: &[f64]) -> (f64, f64) {
        let (value, derivative) = self.value_and_derivative(coordinates);
        (value - self.rest, derivative)
    }

    pub fn then(mut self, function: Option<Function>) -> Driver {
        if let Some(function) = function {
            self.rest = function.value_and_slope(self.rest).0;
            self.functions.push(Arc::new(function));
        }
        self
    }
}
