//! One pose of a model.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sinew::{Detail, Figure, LoadAnalysis, Scene, SceneOptions, State};

use crate::errors::Outcome;
use crate::model::Loading;
use crate::tables::Table;
use crate::threads;

#[pyclass(frozen)]
pub struct Pose {
    pub model: Arc<sinew::Model>,
    /// It has been posed.
    pub state: State,
}

impl Pose {
    fn get(&self) -> sinew::Pose<'_> {
        self.model.last_pose(&self.state)
    }
}

#[pymethods]
impl Pose {
    fn coordinates(&self) -> Vec<f64> {
        self.model.coordinates().map(|(id, _)| self.get().coordinate(id)).collect()
    }

    /// Each one's contraction and length.
    fn muscles(&self) -> Vec<(f64, f64)> {
        self.model.muscles().map(|(id, _)| self.get().muscle(id)).map(|own| (own.contraction, own.length)).collect()
    }

    /// Each one's start and end.
    fn bones(&self) -> Vec<[[f64; 3]; 2]> {
        self.model.bones().map(|(id, _)| self.get().bone(id)).map(|own| [own.start, own.end]).collect()
    }

    fn moment_arms(&self) -> Vec<(usize, usize, f64)> {
        self.get()
            .moment_arms()
            .into_iter()
            .map(|(muscle, coordinate, arm)| (muscle.index(), coordinate.index(), arm))
            .collect()
    }

    fn loads<'py>(&self, py: Python<'py>, loading: Loading) -> Outcome<Bound<'py, pyo3::types::PyDict>> {
        let mut analysis = LoadAnalysis::new(&self.model, None, &loading.options(py, &self.model)?)?;
        let (loads, mut table) = (analysis.still(self.get()), Table::default());
        table.add_moments(&self.model, loads);
        table.add_forces(&self.model, loads);
        Ok(table.into_dict(py)?)
    }

    /// With a `loading`, the muscles are coloured by their effort.
    fn png(&self, py: Python<'_>, angles: [f64; 2], size: [u16; 2], loading: Option<Loading>) -> Outcome<Vec<u8>> {
        let mut options = SceneOptions::default();
        options.detail = Detail::Fine;
        let mut scene = Scene::new(self.get(), None, options);
        if let Some(loading) = loading {
            let mut analysis = LoadAnalysis::new(&self.model, None, &loading.options(py, &self.model)?)?;
            scene.show_loads(self.get(), analysis.still(self.get()));
        }
        let pixels = threads::run(py, || scene.sketch(&Figure::new(&self.model, Detail::Fine), angles, size))?;
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, size[0].into(), size[1].into());
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.as_flattened()));
        written.map_err(|cause| PyValueError::new_err(cause.to_string()))?;
        Ok(bytes)
    }
}
