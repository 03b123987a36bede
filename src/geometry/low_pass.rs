//! Smooths evenly spaced samples as OpenSim does.

use std::f64::consts::PI;

use nalgebra::{Vector3, Vector4};

/// The samples, with `count` more at each end: their own reflection through the end point, which keeps the slope.
pub(crate) fn padded(samples: &[f64], count: usize) -> Vec<f64> {
    let last = samples.len() - 1;
    let before = samples[1..=count].iter().rev().map(|sample| 2.0 * samples[0] - sample);
    let after = samples[last - count..last].iter().rev().map(|sample| 2.0 * samples[last] - sample);
    before.chain(samples.iter().copied()).chain(after).collect()
}

/// A third-order Butterworth filter, run forwards and then backwards so that it delays nothing. `cutoff` is in cycles
/// for each sample. At a half or more, there is nothing to take out.
///
/// Each pass starts as OpenSim's does, with three samples left as they are. On a short recording, another start moves
/// the moments near the ends by several N m.
pub(crate) fn low_pass(samples: &mut [f64], cutoff: f64) {
    if cutoff >= 0.5 {
        return;
    }
    // The bilinear transform of 1 / (s³ + 2s² + 2s + 1). Both lists of weights begin with the newest sample's.
    let warped = (PI * cutoff).tan();
    let [once, twice, thrice] = [1, 2, 3].map(|power| warped.powi(power));
    let divisor = thrice + 2.0 * twice + 2.0 * once + 1.0;
    let of_inputs = Vector4::new(1.0, 3.0, 3.0, 1.0) * thrice / divisor;
    let of_outputs = Vector3::new(
        3.0 * thrice + 2.0 * twice - 2.0 * once - 3.0,
        3.0 * thrice - 2.0 * twice - 2.0 * once + 3.0,
        thrice - 2.0 * twice + 2.0 * once - 1.0,
    ) / divisor;
    for _ in ["forwards", "backwards"] {
        // A constant passes unchanged, and left in, it would only add rounding.
        let level = samples[0];
        let inputs: Vec<f64> = samples.iter().map(|sample| sample - level).collect();
        let mut outputs = inputs.clone();
        let [mut oldest, mut older, mut newest] = inputs.first_chunk().copied().unwrap_or_default();
        for index in 3..inputs.len() {
            let recent_inputs = Vector4::from_fn(|back, _| inputs[index - back]);
            // The newest output comes last, so that the rest of the sum need not wait for it.
            let all_but_newest = of_inputs.dot(&recent_inputs) - of_outputs.z * oldest - of_outputs.y * older;
            outputs[index] = all_but_newest - of_outputs.x * newest;
            (oldest, older, newest) = (older, newest, outputs[index]);
        }
        samples.iter_mut().rev().zip(outputs).for_each(|(sample, output)| *sample = level + output);
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn a_sine_keeps_its_phase_and_gets_butterworths_gain_twice() {
        for frequency in [0.02, 0.1, 0.2] {
            let wave = |index: usize| (TAU * frequency * index as f64 + 1.0).sin();
            let mut samples: Vec<f64> = (0..400).map(|index| 3.0 + wave(index)).collect();
            low_pass(&mut samples, 0.1);
            let gain = 1.0 / (1.0 + ((PI * frequency).tan() / (PI * 0.1).tan()).powi(6));
            assert!((150..250).all(|index| (samples[index] - 3.0 - gain * wave(index)).abs() < 1e-9), "{frequency}");
        }
    }
}
