//! A sequence's keys and steps, as its file has them. Times are in seconds. `sequence` has the edits.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::diagnostic::{Error, Source};
use crate::spec::sequence::{self as spec, Ease};
use crate::spec::{Document, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Key { track: usize, index: usize },
    Step(usize),
}

pub type Selection = BTreeSet<Mark>;

/// A sequence's file, as the timeline shows it.
pub struct DopeSheet {
    pub source: Arc<Source>,
    pub tracks: Vec<Track>,
    pub steps: Vec<Step>,
    /// If the file gives one.
    pub duration: Option<f64>,
    pub is_looping: bool,
}

pub struct Track {
    pub name: String,
    /// Each a time and a value.
    pub keys: Vec<[f64; 2]>,
    pub ease: Ease,
    pub is_contraction: bool,
}

pub struct Step {
    pub name: String,
    pub times: [f64; 2],
    pub ease: Ease,
    /// Of a step that contracts.
    pub amount: Option<f64>,
}

fn joined<'a>(names: impl IntoIterator<Item = &'a Name>) -> String {
    names.into_iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ")
}

impl Step {
    fn of(step: &spec::Step) -> Step {
        let actions = [
            ("contract", joined(&step.contract)),
            ("release", joined(&step.release)),
            ("pose", joined(step.poses().iter().map(|(name, _)| name))),
            ("reach", joined(step.reaches().iter().map(|reach| &reach.bone))),
            ("cut", joined(&step.cut)),
            ("attach", joined(&step.attach)),
            ("poke", joined(step.poke.iter().map(|poke| &poke.name))),
            ("push", joined(step.push.iter().map(|push| &push.bone))),
            ("dynamics", step.dynamics.map_or("", |mode| mode.name()).to_owned()),
        ];
        let done = actions.iter().filter(|(_, names)| !names.is_empty()).map(|(verb, names)| format!("{verb} {names}"));
        let [at, over] = [&step.at, &step.over].map(|given| given.as_ref().map_or(0.0, |number| number.value));
        Step {
            name: done.collect::<Vec<_>>().join("; "),
            times: [at, at + over],
            ease: step.ease,
            amount: (!step.contract.is_empty()).then(|| step.amount.as_ref().map_or(1.0, |amount| amount.value)),
        }
    }
}

impl DopeSheet {
    pub fn new(source: Arc<Source>) -> Result<DopeSheet, Error> {
        let spec = Document::parse(source.clone())?.into_sequence()?.spec;
        let track = |track: &spec::Track| Track {
            name: joined(track.muscle.iter().chain(&track.coordinate)),
            keys: track.keys.iter().map(|key| key.value).collect(),
            ease: track.ease,
            is_contraction: track.coordinate.is_none(),
        };
        Ok(DopeSheet {
            source,
            tracks: spec.tracks.iter().map(|own| track(own)).collect(),
            steps: spec.steps.iter().map(|own| Step::of(own)).collect(),
            duration: spec.duration.map(|duration| duration.value),
            is_looping: spec.looping.is_some_and(|looping| looping.value),
        })
    }

    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        let keys = self.tracks.iter().enumerate();
        let keys = keys.flat_map(|(track, own)| (0..own.keys.len()).map(move |index| Mark::Key { track, index }));
        keys.chain((0..self.steps.len()).map(Mark::Step))
    }

    /// When it starts and ends.
    pub fn times(&self, mark: Mark) -> [f64; 2] {
        match mark {
            Mark::Key { track, index } => [self.tracks[track].keys[index][0]; 2],
            Mark::Step(index) => self.steps[index].times,
        }
    }

    /// From the earliest start to the latest end.
    pub fn span(&self, marks: impl IntoIterator<Item = Mark>) -> Option<[f64; 2]> {
        marks.into_iter().map(|mark| self.times(mark)).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The file's duration, or else the end of its last key or step.
    pub fn length(&self) -> f64 {
        self.duration.or(self.span(self.marks()).map(|[_, end]| end)).unwrap_or(0.0)
    }

    pub fn ease(&self, mark: Mark) -> Ease {
        match mark {
            Mark::Key { track, .. } => self.tracks[track].ease,
            Mark::Step(index) => self.steps[index].ease,
        }
    }
}
