//! Makes any number that a caller passes safe to compute with.

/// Between `-limit` and `limit`. NaN counts as 0.
pub(crate) fn clamp_finite(value: f64, limit: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(-limit, limit) }
}

/// Between 0 and `limit`. NaN counts as 0.
pub(crate) fn clamp_non_negative(value: f64, limit: f64) -> f64 {
    if value > 0.0 { value.min(limit) } else { 0.0 }
}
