//! How well a motion was followed, and with how much help.

use crate::diagnostic::Diagnostic;
use crate::kinematics::{CoordinateId, MuscleId};
use crate::model::Model;

/// An activation from which a muscle has nothing left to give.
const SPENT: f64 = 0.95;
/// Seconds over which a muscle's time at its limit is forgotten, and the share of that time which is worth a mention.
const MEMORY: f64 = 1.0;
const MENTIONED: f64 = 0.03;
const MAX_NAMED: usize = 8;

/// How tracking has gone so far. All is 0 for a body that has not tracked.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DynamicsReport {
    /// Degrees: the root mean square of every joint angle's error.
    pub rms_error: f64,
    /// The largest force that helped the root, as a share of the body's weight.
    pub peak_assist: f64,
    /// Its mean over the time.
    pub mean_assist: f64,
    /// The coordinate whose reserve was largest, with that as a share of its capacity.
    pub largest_reserve: Option<(CoordinateId, f64)>,
    /// Seconds at which the figure fell, and so went limp.
    pub fell_at: Option<f64>,
    /// Seconds at which a coordinate first strayed far from the motion.
    pub strayed_at: Option<(CoordinateId, f64)>,
    /// Those that were at their limit just before the figure fell or strayed, the longest first.
    pub muscles_at_limit: Vec<MuscleId>,
}

/// What a report is made from. Adding to it allocates nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// Of tracking.
    pub seconds: f64,
    /// Each is summed over that time: the mean squared error in radians, and the assist.
    pub squared_error: f64,
    pub assist: f64,
    pub peak_assist: f64,
    pub largest_reserve: Option<(CoordinateId, f64)>,
    pub fell_at: Option<f64>,
    pub strayed_at: Option<(CoordinateId, f64)>,
    /// For each muscle, the share of the last second that it spent at its limit: now, and at the worst mishap.
    spent: Vec<f64>,
    spent_at_mishap: Vec<f64>,
}

impl Tally {
    pub fn new(muscles: usize) -> Tally {
        Tally { spent: vec![0.0; muscles], spent_at_mishap: vec![0.0; muscles], ..Tally::default() }
    }

    pub fn add_activations(&mut self, activations: &[f64], seconds: f64) {
        for (spent, &activation) in self.spent.iter_mut().zip(activations) {
            *spent += (f64::from(activation > SPENT) - *spent) * seconds / MEMORY;
        }
    }

    pub fn note_mishap(&mut self) {
        self.spent_at_mishap.copy_from_slice(&self.spent);
    }

    pub fn report(&self) -> DynamicsReport {
        let spent = &self.spent_at_mishap;
        let mut muscles: Vec<MuscleId> = (0..spent.len()).filter(|&own| spent[own] > MENTIONED).map(MuscleId).collect();
        muscles.sort_by(|a, b| spent[b.0].total_cmp(&spent[a.0]));
        let mean = |sum: f64| if self.seconds > 0.0 { sum / self.seconds } else { 0.0 };
        DynamicsReport {
            rms_error: mean(self.squared_error).sqrt().to_degrees(),
            peak_assist: self.peak_assist,
            mean_assist: mean(self.assist),
            largest_reserve: self.largest_reserve,
            fell_at: self.fell_at,
            strayed_at: self.strayed_at,
            muscles_at_limit: muscles,
        }
    }
}

impl DynamicsReport {
    /// A warning, if the motion could not be tracked.
    pub fn warning(&self, model: &Model) -> Option<Diagnostic> {
        let mishap = match (self.fell_at, self.strayed_at) {
            (Some(time), _) => format!("the figure fell at {time:.2} s"),
            (None, Some((id, time))) => {
                format!("`{}` strayed far from the motion at {time:.2} s", model.skeleton.coordinates[id.0].name)
            }
            (None, None) => return None,
        };
        let named = self.muscles_at_limit.iter().take(MAX_NAMED);
        let names: Vec<&str> = named.map(|&id| model.controls.muscle_label(id).name.as_str()).collect();
        let muscles = match self.muscles_at_limit.len() - names.len() {
            _ if names.is_empty() => "no muscle was at its limit".to_owned(),
            0 => format!("the muscles at their limit were `{}`", names.join("`, `")),
            more => format!("the muscles at their limit were `{}` and {more} more", names.join("`, `")),
        };
        let help = "slow the motion, keep the weight over the feet, raise a `max_force`, or raise --assist";
        Some(Diagnostic::warning(format!("{mishap}; {muscles}"), help))
    }

    /// One line on the error, the assist and the reserves, if the body has tracked.
    pub(crate) fn summary(&self, model: &Model) -> Option<String> {
        let (id, reserve) = self.largest_reserve?;
        Some(format!(
            "Tracked within {:.2}° RMS. The assist was {:.1}% of body weight on average and {:.1}% at most. \
             The largest reserve was {:.0}% of the capacity of `{}`.",
            self.rms_error,
            100.0 * self.mean_assist,
            100.0 * self.peak_assist,
            100.0 * reserve,
            model.skeleton.coordinates[id.0].name
        ))
    }
}
