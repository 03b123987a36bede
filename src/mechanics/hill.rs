//! A Hill muscle with a rigid tendon.

use super::ForceCurves;

/// The cosine of the steepest angle that fibres can take to their tendon, about 84°. OpenSim's is the same.
const LEAST_COSINE: f64 = 0.1;
/// Of the optimal length.
const SHORTEST_FIBER: f64 = 0.01;

#[derive(Clone, Debug)]
pub(crate) struct HillMuscle {
    /// Along the fibres, at their optimal length and at a standstill.
    pub max_force: f64,
    /// The optimal one.
    pub fiber_length: f64,
    pub slack_length: f64,
    /// Across the tendon. It stays the same, so fibres turn steeper as they shorten.
    pub width: f64,
    /// Whether only the part of the fibres' force that lies along the tendon counts.
    pub heeds_cosine: bool,
    /// Optimal lengths a second.
    pub max_velocity: f64,
    pub min_activation: f64,
    /// Seconds, for the activation to rise and to fall.
    pub time_constants: [f64; 2],
    pub curves: ForceCurves,
}

/// What a muscle can do at one length and speed, in newtons along its tendon.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pull {
    /// At an activation of 1.
    pub active: f64,
    /// What that gains for each m/s of lengthening: the secant from a standstill, which never overshoots.
    pub damping: f64,
    /// Only MuJoCo's muscles have any.
    pub passive: f64,
}

impl Pull {
    pub fn scaled(self, factor: f64) -> Pull {
        Pull { active: self.active * factor, damping: self.damping * factor, passive: self.passive * factor }
    }
}

impl HillMuscle {
    /// The tendon's force at an activation of 1, for the whole path's `length` and the `speed` at which that grows.
    pub fn available_force(&self, length: f64, speed: f64) -> f64 {
        self.pull(length, speed).active
    }

    #[inline]
    pub fn pull(&self, length: f64, speed: f64) -> Pull {
        /// Of the fastest shortening. Below it, the secant would be lost in rounding.
        const SLOWEST: f64 = 1e-6;
        if matches!(self.curves, ForceCurves::Constant) {
            return Pull { active: self.max_force, ..Pull::default() };
        }
        let along_tendon = length - self.slack_length;
        let fiber = (along_tendon * along_tendon + self.width * self.width).sqrt();
        if along_tendon <= LEAST_COSINE * fiber || fiber <= SHORTEST_FIBER * self.fiber_length {
            return Pull::default();
        }
        let (cosine, stretch) = (along_tendon / fiber, fiber / self.fiber_length);
        let most = self.max_force * if self.heeds_cosine { cosine } else { 1.0 };
        let isometric = most * self.curves.force_length(stretch).max(0.0);
        let per_speed = cosine / (self.max_velocity * self.fiber_length);
        let (pace, by_speed) = (speed * per_speed, self.curves.force_velocity(speed * per_speed).max(0.0));
        let secant = match pace.abs() < SLOWEST {
            true => (self.curves.force_velocity(SLOWEST) - self.curves.force_velocity(-SLOWEST)) / (2.0 * SLOWEST),
            false => (by_speed - 1.0) / pace,
        };
        Pull {
            active: isometric * by_speed,
            damping: isometric * secant.max(0.0) * per_speed,
            passive: most * self.curves.passive_force(stretch),
        }
    }

    /// After so many `seconds` of an excitation, by the first-order law that Thelen's and MuJoCo's muscles share.
    #[inline]
    pub fn activation_after(&self, mut activation: f64, excitation: f64, seconds: f64) -> f64 {
        /// Seconds. It is MuJoCo's usual step, and well below the quickest rise.
        const LONGEST_PART: f64 = 0.002;
        let [rise, fall] = self.time_constants;
        let parts = (seconds / LONGEST_PART + 0.999_999) as u32;
        for _ in 0..parts.max(1) {
            let factor = 0.5 + 1.5 * activation;
            let rate = if excitation > activation { 1.0 / (rise * factor) } else { factor / fall };
            activation += (excitation - activation) * (rate * seconds / f64::from(parts.max(1))).min(1.0);
        }
        activation
    }
}
