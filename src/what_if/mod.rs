//! A figure with some muscles weakened, cut or reattached, beside the figure as it was.

mod comparison;
mod transfer;

use crate::diagnostic::{Diagnostic, Error};
use crate::files::Files;
use crate::kinematics::MuscleId;
use crate::loads::{Analysis, LoadOptions, Loads};
use crate::model::{Model, Pose};
use crate::sequence::{Script, play};
use crate::spec::text::number;
use crate::state::State;
pub(crate) use comparison::Comparison;

/// It holds names, so that it outlives a reload.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub(crate) enum Change {
    /// A muscle or a group keeps this share of its force. At 0 it is cut.
    Weaken { name: String, share: f64 },
    /// The tendon runs through these places and attaches at the last. Each is `BONE`, `BONE@ALONG` or `BONE@X,Y,Z`.
    Reattach { name: String, route: Vec<String> },
}

impl Change {
    /// Such as "biceps cut".
    pub fn describe(&self) -> String {
        match self {
            Change::Weaken { name, share: 0.0 } => format!("{name} cut"),
            Change::Weaken { name, share } => format!("{name} at {}%", number(100.0 * share, 1)),
            Change::Reattach { name, route } => {
                let last = route.last().map_or("", String::as_str);
                format!("{name} moved to {}", last.rsplit_once('@').map_or(last, |(bone, _)| bone))
            }
        }
    }
}

/// The changed figure. It has the same bones, coordinates and muscles as the original, so their ids hold for both.
#[derive(Clone)]
pub(crate) struct WhatIf {
    pub model: Model,
    pub changes: Vec<Change>,
    /// The muscles that they name.
    pub changed: Vec<MuscleId>,
    /// Those that the original does not have.
    pub warnings: Vec<Diagnostic>,
    /// For each muscle, the share of its force that it has left.
    pub shares: Vec<f64>,
    state: State,
    analysis: Option<Analysis>,
}

impl WhatIf {
    /// `files` are those that the original was loaded from.
    pub fn new(original: &Model, changes: &[Change], files: &mut Files) -> Result<WhatIf, Error> {
        let (mut shares, mut changed, mut routes) = (vec![1.0; original.muscles().len()], Vec::new(), Vec::new());
        for change in changes {
            match change {
                Change::Weaken { name, share } if !(0.0..=1.0).contains(share) => {
                    let message = format!("`{name}` cannot keep a share of {share} of its force");
                    return Err(Error::new(message, "give a number from 0 to 1, such as 0.5 for half"));
                }
                Change::Weaken { name, share } => {
                    let muscles = original.controls.find_all(std::slice::from_ref(name))?;
                    muscles.iter().for_each(|muscle| shares[muscle.0] = *share);
                    changed.extend(muscles);
                }
                Change::Reattach { name, route } => {
                    routes.push((original.muscle(name)?, &route[..]));
                    changed.push(original.muscle(name)?);
                }
            }
        }
        changed.sort_by_key(|muscle| muscle.0);
        changed.dedup();

        let mut model = if routes.is_empty() { original.clone() } else { transfer::apply(original, &routes, files)? };
        model.mechanics.muscles.iter_mut().zip(&shares).for_each(|(muscle, share)| muscle.max_force *= share);
        let is_new = |warning: &&Diagnostic| original.warnings().iter().all(|old| old.message() != warning.message());
        let warnings = model.warnings().iter().filter(is_new).cloned().collect();
        Ok(WhatIf { state: model.state(), model, changes: changes.to_vec(), changed, warnings, shares, analysis: None })
    }

    pub fn describe(&self) -> String {
        self.changes.iter().map(Change::describe).collect::<Vec<_>>().join(", ")
    }

    /// Gives it the original's contractions, of which a weakened muscle manages only its share.
    pub fn contract_as(&mut self, original: Pose<'_>) {
        self.copy_inputs(original);
        self.model.pose(&mut self.state);
    }

    /// Puts its joints where the original's are.
    pub fn stand_as(&mut self, original: Pose<'_>) {
        self.copy_inputs(original);
        self.state.kinematics.coordinates.clone_from(&original.state.kinematics.coordinates);
        self.state.kinematics.update(&self.model.skeleton, &self.model.muscles);
    }

    fn copy_inputs(&mut self, original: Pose<'_>) {
        self.state.inputs.clone_from(&original.state.inputs);
        self.state.inputs.contractions.iter_mut().zip(&self.shares).for_each(|(level, share)| *level *= share);
    }

    /// As of the last of those two.
    pub fn pose(&self) -> Pose<'_> {
        self.model.last_pose(&self.state)
    }

    /// The effort of the very motion that the original has just made. Only the first call reads the `options`.
    pub fn work_as(&mut self, original: &Analysis, options: &LoadOptions) -> Result<&Loads, Error> {
        let at_rest = |time, state: &mut State| play(None, time, state);
        let analysis = match self.analysis.take() {
            Some(analysis) => analysis,
            None => Analysis::new(&Script { model: &self.model, sequence: None, posing: &at_rest }, options)?,
        };
        let analysis = self.analysis.insert(analysis);
        analysis.instant.clone_from(&original.instant);
        Ok(analysis.solve(&self.model))
    }

    /// As of the last [`WhatIf::work_as`].
    #[cfg(feature = "viewer")]
    pub fn loads(&self) -> Option<&Loads> {
        self.analysis.as_ref().map(|analysis| &analysis.loads)
    }

    /// Call it when the options for loads have changed.
    #[cfg(feature = "viewer")]
    pub fn forget_loads(&mut self) {
        self.analysis = None;
    }
}
