//! Smooths evenly spaced samples as OpenSim does.

use biquad::{Biquad, Coefficients, DirectForm2Transposed, ToHertz, Type};

/// The samples, with `count` more at each end: their own reflection through the end point, which keeps the slope.
pub(crate) fn padded(samples: &[f64], count: usize) -> Vec<f64> {
    let last = samples.len() - 1;
    let before = samples[1..=count].iter().rev().map(|sample| 2.0 * samples[0] - sample);
    let after = samples[last - count..last].iter().rev().map(|sample| 2.0 * samples[last] - sample);
    before.chain(samples.iter().copied()).chain(after).collect()
}

/// A third-order Butterworth filter, run forwards and then backwards so that it delays nothing. `cutoff` is in cycles
/// for each sample. At a half or more, there is nothing to take out.
pub(crate) fn low_pass(samples: &mut [f64], cutoff: f64) {
    let stages =
        [Type::SinglePoleLowPass, Type::LowPass].map(|kind| Coefficients::from_params(kind, 1.hz(), cutoff.hz(), 1.0));
    let (true, [Ok(first), Ok(second)]) = (cutoff < 0.5, stages) else { return };
    // The filter starts from zero, so it gets only what differs from the line between the two ends.
    let (start, slope) = (samples[0], (samples[samples.len() - 1] - samples[0]) / (samples.len() - 1) as f64);
    let line = |index: usize| start + slope * index as f64;
    samples.iter_mut().enumerate().for_each(|(index, sample)| *sample -= line(index));
    for _ in ["forwards", "backwards"] {
        let [mut first, mut second] = [first, second].map(DirectForm2Transposed::<f64>::new);
        samples.iter_mut().for_each(|sample| *sample = second.run(first.run(*sample)));
        samples.reverse();
    }
    samples.iter_mut().enumerate().for_each(|(index, sample)| *sample += line(index));
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{PI, TAU};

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
