//! Columns of numbers, named as in the command's CSV files.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sinew::{Loads, Model, Pose};

#[derive(Default)]
pub struct Table {
    columns: Vec<(String, Vec<f64>)>,
    /// The column that the next value goes in.
    next: usize,
}

impl Table {
    pub fn start_row(&mut self, time: f64) {
        self.next = 0;
        self.push(&["time"], time);
    }

    /// The first row names the columns.
    fn push(&mut self, name: &[&str], value: f64) {
        if self.next == self.columns.len() {
            self.columns.push((name.join("."), Vec::new()));
        }
        self.columns[self.next].1.push(value);
        self.next += 1;
    }

    pub fn add_pose(&mut self, model: &Model, pose: Pose<'_>) {
        model.coordinates().for_each(|(id, name)| self.push(&[name], pose.coordinate(id)));
        for (id, name) in model.muscles() {
            self.push(&[name, "contraction"], pose.muscle(id).contraction);
            self.push(&[name, "length"], pose.muscle(id).length);
        }
    }

    pub fn add_moments(&mut self, model: &Model, loads: &Loads) {
        for (id, name) in model.coordinates().filter(|(id, _)| loads.coordinates().contains(id)) {
            self.push(&[name, "moment"], loads.moment(id));
            self.push(&[name, "reserve"], loads.reserve(id));
        }
    }

    pub fn add_forces(&mut self, model: &Model, loads: &Loads) {
        for (id, name) in model.muscles() {
            self.push(&[name, "activation"], loads.activation(id));
            self.push(&[name, "force"], loads.force(id));
        }
        for foot in loads.ground() {
            let name = model.bones().nth(foot.bone.index()).map_or("", |(_, name)| name);
            ["x", "y", "z"]
                .into_iter()
                .zip(foot.force)
                .for_each(|(axis, force)| self.push(&["ground", name, axis], force));
        }
    }

    pub fn into_dict(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let dict = PyDict::new(py);
        self.columns.into_iter().try_for_each(|(name, values)| dict.set_item(name, values.into_pyarray(py)))?;
        Ok(dict)
    }
}
