//! Values at evenly spaced times.

use crate::geometry::Vec3;

/// Each value becomes a mean over about `radius` samples to each side. Beyond the ends the series holds still.
pub(super) fn smooth(values: &mut [Vec3], radius: usize) {
    // Two passes of a box make a triangle, which has no corners in its response.
    let (half, last) = (radius.div_ceil(2), values.len().saturating_sub(1));
    for _ in 0..2 {
        let before = values.to_vec();
        let at = |index: usize, back: usize| before[index.saturating_sub(back).min(last)];
        for (index, value) in values.iter_mut().enumerate() {
            *value = (index..=index + 2 * half).map(|other| at(other, half)).sum::<Vec3>() / (2 * half + 1) as f64;
        }
    }
}

/// Straight lines across the gaps, and level before the first known value and after the last. With none, all are 0.
pub(super) fn filled(values: &[Option<f64>]) -> Vec<f64> {
    let keys: Vec<[f64; 2]> =
        values.iter().enumerate().filter_map(|(index, &value)| Some([index as f64, value?])).collect();
    let curve = crate::geometry::Curve::linear(if keys.is_empty() { vec![[0.0; 2]] } else { keys });
    (0..values.len()).map(|index| curve.value(index as f64)).collect()
}
