//! The frames that dynamics has worked out, as a recording.

use std::sync::Arc;

use super::{ClipFacts, RecordedMotion};
use crate::kinematics::{BoneId, CoordinateId, MuscleId};
use crate::model::Model;
use crate::sequence::Sequence;
use crate::sequence::animation::Animation;
use crate::sequence::clock::Clock;
use crate::sequence::events::Event;
use crate::state::State;

/// Each list holds its frames end to end.
#[derive(Debug, Default)]
pub(crate) struct Simulated {
    times: Vec<f64>,
    coordinates: Vec<f64>,
    contractions: Vec<f64>,
    activations: Vec<f64>,
    /// For each of the `feet`, the ground's force and where it acts.
    ground: Vec<[[f64; 3]; 2]>,
    pub feet: Vec<BoneId>,
    /// The height of what the body stood on.
    #[cfg(feature = "viewer")]
    pub floor: Option<f64>,
}

impl Simulated {
    pub fn new(feet: Vec<BoneId>) -> Simulated {
        Simulated { feet, ..Simulated::default() }
    }

    pub fn add(&mut self, time: f64, state: &State, activations: &[f64], ground: impl Iterator<Item = [[f64; 3]; 2]>) {
        self.times.push(time);
        self.coordinates.extend(&state.kinematics.coordinates);
        self.contractions.extend(&state.inputs.contractions);
        self.activations.extend(activations);
        self.ground.extend(ground);
    }

    /// Those of the frame that is nearest to `time`.
    pub fn efforts(&self, time: f64) -> (&[f64], &[[[f64; 3]; 2]]) {
        let after = self.times.partition_point(|&own| own < time).min(self.times.len() - 1);
        let frame = after - usize::from(after > 0 && time - self.times[after - 1] < self.times[after] - time);
        let [muscles, feet] = [self.activations.len() / self.times.len(), self.feet.len()];
        (&self.activations[frame * muscles..][..muscles], &self.ground[frame * feet..][..feet])
    }

    /// It takes the name of the sequence that was `played`, and that one's cuts and pokes from the time `from`.
    pub fn into_sequence(mut self, model: &Model, played: Option<&Sequence>, from: f64) -> Sequence {
        let column = |rows: &[f64], index: usize| -> Vec<f64> {
            rows.iter().skip(index).step_by(rows.len() / self.times.len()).copied().collect()
        };
        let independent = model.skeleton.coordinates.iter().enumerate().filter(|(_, own)| own.follows.is_none());
        let contractions = (0..model.muscles().len()).map(|index| (MuscleId(index), column(&self.contractions, index)));
        let motion = RecordedMotion {
            source: model.source().clone(),
            start_time: 0.0,
            times: self.times.clone(),
            tracks: independent.map(|(index, _)| (CoordinateId(index), column(&self.coordinates, index))).collect(),
            contractions: contractions.filter(|(_, levels)| levels.iter().any(|&level| level > 0.0)).collect(),
            activations: None,
            warnings: Vec::new(),
            clip: ClipFacts::default(),
        };
        let clock = Clock { written: motion.duration(), is_looping: false, repeats: Vec::new() };
        let mut animation = Animation { is_simulated: true, ..Animation::new(clock, &model.skeleton) };
        for (played, times) in played.into_iter().flat_map(|played| self.times.windows(2).map(move |own| (played, own)))
        {
            let events = played.events(from + times[0] - 1e-9, from + times[1] - 1e-9);
            animation.events.extend(events.map(|event| (times[0], Event::OfObject(event))));
        }
        (self.coordinates, self.contractions) = (Vec::new(), Vec::new());
        let mut sequence = Sequence { simulated: Some(Arc::new(self)), ..motion.add_tracks(animation, model) };
        sequence.set_name(played.map_or("dynamics", Sequence::name));
        sequence.set_in_place(played.is_some_and(|played| played.is_in_place));
        sequence
    }
}
