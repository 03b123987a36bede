//! Medians and other quantiles, which a few wild samples do not move.

/// The value that this `part` of them lie below, or 0 if there are none. `part` is less than 1.
pub(crate) fn quantile(values: impl Iterator<Item = f64>, part: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let place = (part * values.len() as f64) as usize;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(place, f64::total_cmp).1 }
}
