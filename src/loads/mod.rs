//! From a pose or a motion to the joints' moments, the ground's forces and the muscles' effort.

mod analysis;
mod floor;
mod motion;
mod options;
mod outcome;
mod plates;
mod request;
mod sampling;
mod sharing;

use std::fmt;

use crate::diagnostic::{Diagnostic, Error};
use crate::geometry::clamp_finite;
use crate::model::{Model, Pose};
use crate::sequence::{Script, Sequence, play};
use crate::spec::LARGEST_NUMBER;
use crate::state::State;
pub(crate) use analysis::{Analysis, hang_weights};
pub(crate) use motion::Motion;
pub use options::LoadOptions;
pub(crate) use options::Weight;
pub use outcome::{GroundForce, Loads};
pub use plates::ExternalLoads;
pub(crate) use request::{NamedWeight, Request};
pub(crate) use sharing::capacities;

/// Fills a state for a time.
type Posing<'a> = &'a (dyn Fn(f64, &mut State) + Sync);

/// Works out the [`Loads`] of one model: in a still pose, or at any time of a motion.
///
/// ```
/// use sinew::{LoadAnalysis, LoadOptions, Model};
///
/// let model = Model::load("skeletons/arm.toml")?;
/// let options = LoadOptions::new().hold(model.bone("hand")?, 0.5, 5.0);
/// let mut analysis = LoadAnalysis::new(&model, None, &options)?;
///
/// let (elbow, mut state) = (model.coordinate("elbow")?, model.state());
/// model.set_coordinate(&mut state, elbow, 90.0);
/// let loads = analysis.still(model.pose(&mut state));
/// println!("{:.1} N m, with the biceps at {:.2}", loads.moment(elbow), loads.activation(model.muscle("biceps")?));
/// # assert!(loads.moment(elbow) > 5.0 * 9.81 * 0.26);
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone)]
pub struct LoadAnalysis<'a> {
    pub(crate) model: &'a Model,
    pub(crate) sequence: Option<&'a Sequence>,
    /// In place of the sequence alone.
    posing: Option<Posing<'a>>,
    analysis: Analysis,
}

impl<'a> LoadAnalysis<'a> {
    /// With no sequence, [`LoadAnalysis::at`] gives the rest pose.
    ///
    /// # Panics
    ///
    /// It may, if the sequence or the options belong to another model.
    pub fn new(model: &'a Model, sequence: Option<&'a Sequence>, options: &LoadOptions) -> Result<Self, Error> {
        let posing = |time, state: &mut State| play(sequence, time, state);
        let analysis = Analysis::new(&Script { model, sequence, posing: &posing }, options)?;
        Ok(LoadAnalysis { model, sequence, posing: None, analysis })
    }

    /// For a sequence with more on top of it, such as a command's flags.
    pub(crate) fn with_posing(
        model: &'a Model,
        sequence: Option<&'a Sequence>,
        posing: Posing<'a>,
        options: &LoadOptions,
    ) -> Result<Self, Error> {
        let analysis = Analysis::new(&Script { model, sequence, posing }, options)?;
        Ok(LoadAnalysis { model, sequence, posing: Some(posing), analysis })
    }

    /// What may make the results doubtful, such as a noisy recording with no filter.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.analysis.warnings
    }

    /// When the motion starts and when it ends, in seconds. A recording keeps its own clock.
    pub fn time_range(&self) -> [f64; 2] {
        self.analysis.time_range
    }

    /// The motion's loads at a time within [`LoadAnalysis::time_range`], or at any later one in a loop. It is quickest
    /// when the times come in order.
    pub fn at(&mut self, time: f64) -> Result<&Loads, Error> {
        let (model, sequence) = (self.model, self.sequence);
        let played = |time, state: &mut State| play(sequence, time, state);
        let script = Script { model, sequence, posing: self.posing.unwrap_or(&played) };
        let since_start = self.analysis.since_start(sequence, time)?;
        self.analysis.go_to(&script, since_start);
        Ok(self.analysis.solve(model))
    }

    /// The loads of holding a pose, whatever the sequence does. It allocates nothing once it has run.
    ///
    /// # Panics
    ///
    /// If the pose belongs to a model of another size.
    pub fn still(&mut self, pose: Pose<'_>) -> &Loads {
        self.analysis.hold_still(self.model, &pose.state.kinematics.coordinates);
        self.analysis.solve(self.model)
    }

    /// As [`LoadAnalysis::still`], with each coordinate's speed and acceleration, in degrees or metres and seconds.
    /// They are in the order of [`Model::coordinates`], and any that are left out at the end are 0.
    ///
    /// # Panics
    ///
    /// If the pose belongs to a model of another size.
    pub fn moving(&mut self, pose: Pose<'_>, speeds: &[f64], accelerations: &[f64]) -> &Loads {
        self.analysis.hold_still(self.model, &pose.state.kinematics.coordinates);
        let instant = &mut self.analysis.instant;
        for (rates, given) in [(&mut instant.speeds, speeds), (&mut instant.accelerations, accelerations)] {
            for ((rate, &given), coordinate) in rates.iter_mut().zip(given).zip(&self.model.skeleton.coordinates) {
                *rate = coordinate.unit.to_model(clamp_finite(given, LARGEST_NUMBER));
            }
        }
        self.analysis.solve(self.model)
    }
}

impl fmt::Debug for LoadAnalysis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadAnalysis")
            .field("model", self.model)
            .field("sequence", &self.sequence)
            .finish_non_exhaustive()
    }
}
