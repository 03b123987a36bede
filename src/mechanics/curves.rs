//! How a fibre's force depends on its length and its speed, in each published family of curves.
//!
//! A length is a multiple of the optimal one. A speed is a multiple of the fastest shortening, and positive when the
//! fibre lengthens. A force is a multiple of the maximum isometric one.

use super::Millard;

#[derive(Clone, Debug)]
pub(crate) enum ForceCurves {
    Thelen(Thelen),
    Millard(Box<Millard>),
    /// De Groote and others, 2016. `width` stretches the force-length curve about its peak.
    DeGroote {
        width: f64,
    },
    /// There is no force outside `lengths`.
    MuJoCo {
        lengths: [f64; 2],
        eccentric_force: f64,
        passive_force: f64,
    },
    /// An ideal cable, whose force depends on neither.
    Constant,
}

/// Thelen, 2003.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thelen {
    /// Of the force-length curve, which is a Gaussian: twice its variance.
    pub width: f64,
    /// Hill's a over the maximum force. A smaller one makes the force fall sooner with the speed.
    pub curvature: f64,
    /// What the force tends to in fast lengthening.
    pub eccentric_force: f64,
    /// The part of that from which the curve goes on straight, as OpenSim's does.
    pub straight_from: Option<f64>,
}

/// Each has a height, a middle, a spread, and how that spread grows with the length.
const DE_GROOTE_BELLS: [[f64; 4]; 3] = [
    [0.815_067_113_424_354_2, 1.055_033_428_970_575, 0.162_384_573_599_574, 0.063_303_448_465_465],
    [0.433_004_984_392_647, 0.716_775_413_397_76, -0.029_947_116_970_696, 0.200_356_847_296_188],
    [0.1, 1.0, 0.353_553_390_593_274, 0.0],
];

impl ForceCurves {
    #[inline]
    pub fn force_length(&self, length: f64) -> f64 {
        match self {
            ForceCurves::Thelen(thelen) => (-(length - 1.0).powi(2) / thelen.width).exp(),
            ForceCurves::Millard(millard) => millard.force_length(length),
            ForceCurves::DeGroote { width } => {
                let length = (length - 1.0) / width + 1.0;
                let bell = |[height, middle, spread, growth]: [f64; 4]| {
                    height * (-0.5 * ((length - middle) / (spread + growth * length)).powi(2)).exp()
                };
                DE_GROOTE_BELLS.map(bell).iter().sum()
            }
            ForceCurves::MuJoCo { lengths: [shortest, longest], .. } => {
                // Two parabolas on each side, from 1 at the peak to 0 at the end.
                let end = if length < 1.0 { shortest } else { longest };
                let outwards = ((length - 1.0) / (end - 1.0)).min(1.0);
                if outwards < 0.5 { 1.0 - 2.0 * outwards.powi(2) } else { 2.0 * (1.0 - outwards).powi(2) }
            }
            ForceCurves::Constant => 1.0,
        }
    }

    /// With no activation. It rises as a parabola to half way up the lengths, and then straight.
    #[inline]
    pub fn passive_force(&self, length: f64) -> f64 {
        let ForceCurves::MuJoCo { lengths: [_, longest], passive_force, .. } = self else { return 0.0 };
        let stretch = 2.0 * (length - 1.0).max(0.0) / (longest - 1.0);
        passive_force * if stretch <= 1.0 { 0.5 * stretch * stretch } else { stretch - 0.5 }
    }

    #[inline]
    pub fn force_velocity(&self, speed: f64) -> f64 {
        match self {
            ForceCurves::Thelen(thelen) => thelen.force_velocity(speed),
            ForceCurves::Millard(millard) => millard.force_velocity(speed),
            ForceCurves::DeGroote { .. } => {
                0.882_532_773_324_991_2 + 0.321_134_612_798_980_8 * (8.149 * speed + 0.374).asinh()
            }
            ForceCurves::MuJoCo { .. } if speed <= 0.0 => (1.0 + speed).max(0.0).powi(2),
            ForceCurves::MuJoCo { eccentric_force, .. } => {
                let gain = eccentric_force - 1.0;
                eccentric_force - (gain - speed).max(0.0).powi(2) / gain
            }
            ForceCurves::Constant => 1.0,
        }
    }
}

impl Thelen {
    /// For young adults.
    pub const USUAL: Thelen = Thelen { width: 0.45, curvature: 0.25, eccentric_force: 1.4, straight_from: None };

    #[inline]
    fn force_velocity(&self, speed: f64) -> f64 {
        if speed <= 0.0 {
            return (1.0 + speed).max(0.0) / (1.0 - speed / self.curvature);
        }
        let gain = self.eccentric_force - 1.0;
        let steepness = (2.0 + 2.0 / self.curvature) / gain;
        let speed_at = |force: f64| (force - 1.0) / (steepness * (self.eccentric_force - force));
        let end_of_curve = self.straight_from.map_or(speed, |part| speed_at(part * self.eccentric_force).min(speed));
        let denominator = 1.0 + steepness * end_of_curve;
        let slope = gain * steepness / denominator.powi(2);
        self.eccentric_force - gain / denominator + slope * (speed - end_of_curve)
    }
}
