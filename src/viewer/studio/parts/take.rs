//! Records a performance, and writes it as a sequence.

use super::{Playhead, Renames, UserInput};
use crate::export::tracks::{Column, Subject, file_header, thinned};
use crate::kinematics::FreeRoot;
use crate::model::Model;
use crate::state::State;

/// Seconds between samples, so that the times in the file are round.
pub const TICK: f64 = 0.01;
const MAX_TICKS: usize = 30_000;
/// Degrees within which the file plays the take back.
const TOLERANCE: f64 = 0.3;

#[derive(Clone)]
pub struct Take {
    /// As it was when the take began, since a reload may come before the take is saved.
    model: Model,
    roots: Vec<FreeRoot>,
    /// The names to write, which a reload may have changed.
    control_names: Vec<String>,
    coordinate_names: Vec<String>,
    /// One for each tick.
    samples: Vec<Sample>,
    /// The coordinates that were set outright at some time.
    was_set: Vec<bool>,
}

#[derive(Clone)]
struct Sample {
    /// For each muscle and group, by its key or its slider.
    performed: Vec<f64>,
    /// For each muscle, by the sequence or a dragged pose.
    played: Vec<f64>,
    coordinates: Vec<f64>,
}

impl Take {
    pub fn new(model: &Model) -> Take {
        Take {
            model: model.clone(),
            roots: FreeRoot::all(&model.skeleton),
            control_names: model.controls.all.iter().map(|control| control.label.name.clone()).collect(),
            coordinate_names: model.coordinates().map(|(_, name)| name.to_owned()).collect(),
            samples: Vec::new(),
            was_set: vec![false; model.coordinates().len()],
        }
    }

    /// Adds a tick. `state` is only room to work in.
    pub fn sample(&mut self, playhead: &Playhead, input: &mut UserInput, state: &mut State) {
        let model = &self.model;
        playhead.apply_at(playhead.time(), state);
        input.apply_pointer(model, playhead, state);
        let played = state.inputs.contractions.clone();
        for (was_set, now) in self.was_set.iter_mut().zip(&state.inputs.overrides) {
            *was_set |= now.is_set();
        }

        let performed = model.controls.all.iter().map(|control| input.performer.level(control)).collect();
        input.performer.apply(model, state);
        model.update_coordinates(state);
        let mut coordinates = state.kinematics.coordinates.clone();
        if let Some(last) = self.samples.last() {
            self.roots.iter().for_each(|root| root.unwrap(&last.coordinates, &mut coordinates));
        }
        self.samples.push(Sample { performed, played, coordinates });
    }

    pub fn duration(&self) -> f64 {
        self.samples.len().saturating_sub(1).max(1) as f64 * TICK
    }

    pub fn is_full(&self) -> bool {
        self.samples.len() > MAX_TICKS
    }

    pub fn rename(&mut self, renames: &Renames) {
        self.control_names.iter_mut().for_each(|name| *name = renames.controls.apply(name));
        self.coordinate_names.iter_mut().for_each(|name| *name = renames.coordinates.apply(name));
    }

    /// `skeleton` is the path to write into the file.
    pub fn to_toml(&self, skeleton: Option<&str>) -> String {
        let times: Vec<f64> = (0..self.samples.len()).map(|tick| tick as f64 / TICK.recip()).collect();
        let tracks = thinned(&self.model, &times, self.columns(), TOLERANCE, None);
        file_header("A recorded take.", skeleton, self.duration()) + &tracks.concat()
    }

    /// Those that do something. Muscles that move as one share a column.
    fn columns(&self) -> Vec<Column> {
        let controls = &self.model.controls;
        let over_time = |value: &dyn Fn(&Sample) -> f64| self.samples.iter().map(value).collect::<Vec<f64>>();
        let performed = (0..controls.all.len()).map(|index| (index, over_time(&|sample| sample.performed[index])));
        let played = (0..controls.muscle_count).map(|index| (index, over_time(&|sample| sample.played[index])));

        let mut columns: Vec<Column> = Vec::new();
        for (index, values) in performed.chain(played).filter(|(_, values)| values.iter().any(|&value| value > 0.0)) {
            let (name, own_members) = (self.control_names[index].clone(), &controls.all[index].members);
            match columns.iter_mut().find(|column| column.values == values) {
                Some(Column { names, subject: Subject::Muscles(members), .. }) => {
                    names.push(name);
                    members.extend(own_members);
                }
                _ => columns.push(Column { names: vec![name], subject: Subject::Muscles(own_members.clone()), values }),
            }
        }
        for (id, _) in self.model.coordinates().filter(|(id, _)| self.was_set[id.0]) {
            let values = over_time(&|sample| sample.coordinates[id.0]);
            columns.push(Column {
                names: vec![self.coordinate_names[id.0].clone()],
                subject: Subject::Coordinate(id),
                values,
            });
        }
        columns
    }
}
