//! Records a performance, and writes it as a sequence.

use super::performer::Performer;
use crate::export::tracks::{Column, Subject, heading, thinned};
use crate::model::{CoordinateId, Model};
use crate::pose::State;

/// Seconds between samples, so that the times in the file are round.
pub const TICK: f64 = 0.01;
const MAX_TICKS: usize = 30_000;
/// Degrees within which the file plays the take back.
const TOLERANCE: f64 = 0.3;

pub struct Take {
    model: Model,
    /// For each tick: each control as performed, each muscle as the sequence played it, each coordinate.
    samples: Vec<Vec<f64>>,
    /// The coordinates that a sequence set outright at some time.
    was_set: Vec<bool>,
}

impl Take {
    pub fn new(model: &Model) -> Take {
        Take { model: model.clone(), samples: Vec::new(), was_set: vec![false; model.coordinates.len()] }
    }

    /// `state` holds what the sequence alone does, and gains the performance.
    pub fn sample(&mut self, performer: &Performer, state: &mut State) {
        let mut sample: Vec<f64> = self.model.controls.iter().map(|control| performer.level(control)).collect();
        sample.extend(&state.contractions);
        self.was_set.iter_mut().zip(&state.set_coordinates).for_each(|(was_set, now)| *was_set |= now.is_some());
        performer.apply(&self.model, state);
        sample.extend(&self.model.pose(state).state.coordinates);
        self.samples.push(sample);
    }

    pub fn duration(&self) -> f64 {
        self.samples.len().saturating_sub(1).max(1) as f64 * TICK
    }

    pub fn is_full(&self) -> bool {
        self.samples.len() > MAX_TICKS
    }

    /// `skeleton` is the path to write into the file.
    pub fn to_toml(&self, skeleton: Option<&str>) -> String {
        let times: Vec<f64> = (0..self.samples.len()).map(|tick| tick as f64 / TICK.recip()).collect();
        heading("A recorded take.", &self.model, skeleton, self.duration())
            + &thinned(&self.model, &times, self.columns(), TOLERANCE)
    }

    /// Those that do something. Muscles that move as one share a column.
    fn columns(&self) -> Vec<Column> {
        let Model { controls, muscles, coordinates, .. } = &self.model;
        let values = |index: usize| self.samples.iter().map(|sample| sample[index]).collect::<Vec<f64>>();
        let mut columns: Vec<Column> = Vec::new();
        for (index, control) in controls.iter().chain(&controls[..muscles.len()]).enumerate() {
            let (values, name) = (values(index), control.label.name.clone());
            if let Some(Column { names, subject: Subject::Muscles(members), .. }) =
                columns.iter_mut().find(|column| column.values == values)
            {
                names.push(name);
                members.extend(&control.members);
            } else if values.iter().any(|&value| value > 0.0) {
                columns.push(Column { names: vec![name], subject: Subject::Muscles(control.members.clone()), values });
            }
        }
        for (index, coordinate) in coordinates.iter().enumerate().filter(|&(index, _)| self.was_set[index]) {
            let (subject, values) =
                (Subject::Coordinate(CoordinateId(index)), values(controls.len() + muscles.len() + index));
            columns.push(Column { names: vec![coordinate.name.clone()], subject, values });
        }
        columns
    }
}
