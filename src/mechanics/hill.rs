//! A Hill muscle with a rigid tendon and no passive force.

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
    pub curves: ForceCurves,
}

impl HillMuscle {
    /// The tendon's force at an activation of 1, for the whole path's `length` and the `speed` at which that grows.
    pub fn available_force(&self, length: f64, speed: f64) -> f64 {
        if matches!(self.curves, ForceCurves::Constant) {
            return self.max_force;
        }
        let along_tendon = length - self.slack_length;
        let fiber = (along_tendon * along_tendon + self.width * self.width).sqrt();
        if along_tendon <= LEAST_COSINE * fiber || fiber <= SHORTEST_FIBER * self.fiber_length {
            return 0.0;
        }
        let cosine = along_tendon / fiber;
        let by_length = self.curves.force_length(fiber / self.fiber_length);
        let by_speed = self.curves.force_velocity(speed * cosine / (self.max_velocity * self.fiber_length));
        self.max_force * by_length.max(0.0) * by_speed.max(0.0) * if self.heeds_cosine { cosine } else { 1.0 }
    }
}
