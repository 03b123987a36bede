//! The loads of the pose that is shown, and the weights that the user has hung on it.

use super::Playhead;
use crate::diagnostic::Error;
use crate::kinematics::CoordinateId;
use crate::loads::{Analysis, LoadOptions, Loads, Weight};
use crate::model::{Model, Pose};
use crate::sequence::{Script, play};
use crate::state::State;

#[derive(Default)]
pub struct Effort {
    pub is_shown: bool,
    /// Under dynamics, these take the place of the analysis.
    pub simulated: Option<Loads>,
    options: LoadOptions,
    /// With the index and the revision of the sequence that it was made for.
    analysis: Option<((usize, u64), Analysis)>,
}

impl Effort {
    pub fn new(options: LoadOptions, is_shown: bool) -> Effort {
        Effort { is_shown, simulated: None, options: LoadOptions { is_for_showing: true, ..options }, analysis: None }
    }

    /// For the model that a reload has made of `old`. A weight stays for as long as its bone does.
    pub fn reloaded(&self, options: LoadOptions, old: &Model, new: &Model) -> Effort {
        let moved = |weight: &Weight| {
            let bone = *new.skeleton.bone_ids.get(&old.skeleton.bones[weight.bone.0].label.name)?;
            Some(Weight { bone, ..*weight })
        };
        Effort::new(
            LoadOptions { weights: self.weights().iter().filter_map(moved).collect(), ..options },
            self.is_shown,
        )
    }

    /// As of the last [`Effort::update`], while they are shown.
    pub fn loads(&self) -> Option<&Loads> {
        self.simulated
            .as_ref()
            .or(self.analysis.as_ref().map(|(_, analysis)| &analysis.loads))
            .filter(|_| self.is_shown)
    }

    /// The one that made those loads.
    pub fn analysis(&self) -> Option<&Analysis> {
        self.analysis.as_ref().map(|(_, analysis)| analysis).filter(|_| self.is_shown && self.simulated.is_none())
    }

    pub fn options(&self) -> &LoadOptions {
        &self.options
    }

    pub fn weights(&self) -> &[Weight] {
        &self.options.weights
    }

    /// It turns the effort on, since a weight shows nowhere else.
    pub fn set_weights(&mut self, weights: Vec<Weight>) {
        (self.options.weights, self.is_shown) = (weights, true);
        self.forget();
    }

    /// Call it after changing the model, such as its gravity.
    pub fn forget(&mut self) {
        if let Some(((index, _), _)) = &mut self.analysis {
            *index = usize::MAX;
        }
    }

    /// The speeds and accelerations are the sequence's, and what the user adds to its pose is taken as held still. With
    /// `is_held`, so is the whole pose. A failure turns the effort off.
    pub fn update(&mut self, shown: Pose<'_>, playhead: &Playhead, revision: u64, is_held: bool) -> Result<(), Error> {
        if !self.is_shown || self.simulated.is_some() {
            return Ok(());
        }
        let (model, sequence, key) = (shown.model, playhead.sequence(), (playhead.index(), revision));
        let posing = |time, state: &mut State| play(sequence, time, state);
        let script = Script { model, sequence, posing: &posing };
        let mut analysis = match self.analysis.take().filter(|(own, _)| *own == key) {
            Some((_, analysis)) => analysis,
            None => Analysis::new(&script, &self.options.for_sequence(key.0)).inspect_err(|_| self.is_shown = false)?,
        };
        analysis.go_to(&script, playhead.time());

        let mut played = model.state();
        posing(playhead.time(), &mut played);
        model.update_coordinates(&mut played);
        // The play head carries the root about, which changes no load.
        for index in (0..model.coordinates().len()).filter(|&index| !model.skeleton.is_unactuated(CoordinateId(index)))
        {
            let added = shown.state.kinematics.coordinates[index] - played.kinematics.coordinates[index];
            analysis.instant.coordinates[index] += added;
        }
        if is_held {
            analysis.instant.stop();
        }
        analysis.solve(model);
        self.analysis = Some((key, analysis));
        Ok(())
    }
}
