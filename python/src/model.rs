//! A model, its sequences, and all that is computed from them.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sinew::{
    ClipOptions, Dynamics, DynamicsMode, DynamicsOptions, Export, ExternalLoads, Files, Goal, LoadAnalysis,
    LoadOptions, LoadTable,
};

use crate::errors::{Outcome, warn};
use crate::pose::Pose;
use crate::sources::{self, Sources};
use crate::tables::Table;
use crate::threads;

#[pyclass(frozen)]
pub struct Model {
    model: Arc<sinew::Model>,
    #[pyo3(get)]
    sources: Sources,
}

#[pyclass(frozen)]
pub struct Sequence {
    sequence: sinew::Sequence,
    #[pyo3(get)]
    sources: Sources,
}

/// Each weight's bone, its place along that and its kilograms; a file of forces; a cutoff; and a reserve.
#[derive(FromPyObject)]
pub struct Loading(Vec<(String, f64, f64)>, Option<PathBuf>, Option<f64>, Option<f64>);

/// Contractions, coordinates that are set, goals for coordinates, and goals for points along bones.
#[derive(FromPyObject)]
struct Posing(Vec<(String, f64)>, Vec<(String, f64)>, Vec<(String, f64)>, Vec<(String, f64, [f64; 3])>);

/// The mode, the assist, the step, and the weights as a `Loading` has them.
#[derive(FromPyObject)]
struct Physics(String, Option<f64>, Option<f64>, Vec<(String, f64, f64)>);

/// The error in degrees, the mean and the peak assist, and when it fell.
type Report = (f64, f64, f64, Option<f64>);

impl Loading {
    pub fn options(self, py: Python<'_>, model: &sinew::Model) -> Outcome<LoadOptions> {
        let (Loading(weights, forces, filter, reserve), mut options) = (self, LoadOptions::new());
        for (bone, along, kilograms) in weights {
            options = options.hold(model.bone(&bone)?, along, kilograms);
        }
        if let Some(path) = forces {
            options = options.forces(threads::run(py, || ExternalLoads::read(path, model, &mut Files::on_disk()))??);
        }
        options = filter.into_iter().fold(options, LoadOptions::filter);
        Ok(reserve.into_iter().fold(options, LoadOptions::reserve))
    }
}

impl Physics {
    fn options(self, model: &sinew::Model) -> Outcome<DynamicsOptions> {
        let Physics(name, assist, step, weights) = self;
        let mode = [DynamicsMode::Limp, DynamicsMode::Driven, DynamicsMode::Tracking]
            .into_iter()
            .find(|own| own.name() == name);
        let mut options = DynamicsOptions::new(mode.ok_or_else(|| PyValueError::new_err(name))?);
        for (bone, along, kilograms) in weights {
            options = options.hold(model.bone(&bone)?, along, kilograms);
        }
        options = assist.into_iter().fold(options, DynamicsOptions::assist);
        Ok(step.into_iter().fold(options, DynamicsOptions::step))
    }
}

#[pymethods]
impl Sequence {
    fn name(&self) -> &str {
        self.sequence.name()
    }

    fn duration(&self) -> f64 {
        self.sequence.duration()
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, given: Option<Sources>) -> Outcome<Model> {
        let is_new = given.is_none();
        let (model, sources) =
            threads::run(py, || sources::keeping(given, |files| sinew::Model::load_from(path, files)))??;
        warn(py, if is_new { model.warnings() } else { &[] })?;
        Ok(Model { model: model.into(), sources })
    }

    /// Of the coordinates, the muscles and the bones.
    fn names(&self) -> [Vec<&str>; 3] {
        [
            self.model.coordinates().map(|(_, name)| name).collect(),
            self.model.muscles().map(|(_, name)| name).collect(),
            self.model.bones().map(|(_, name)| name).collect(),
        ]
    }

    fn ranges(&self) -> Vec<[f64; 2]> {
        self.model.coordinates().map(|(id, _)| self.model.range(id)).collect()
    }

    fn sequence(
        &self,
        py: Python<'_>,
        path: PathBuf,
        clip: Option<String>,
        map: Option<PathBuf>,
        given: Option<Sources>,
    ) -> Outcome<Sequence> {
        let options =
            map.into_iter().fold(clip.into_iter().fold(ClipOptions::new(), ClipOptions::clip), ClipOptions::map);
        let (is_new, load) =
            (given.is_none(), |files: &mut Files| sinew::Sequence::load_with(path, &self.model, &options, files));
        let (sequence, sources) = threads::run(py, || sources::keeping(given, load))??;
        warn(py, if is_new { sequence.warnings() } else { &[] })?;
        Ok(Sequence { sequence, sources })
    }

    fn pose(&self, py: Python<'_>, sequence: Option<&Sequence>, time: f64, posing: Posing) -> Outcome<Pose> {
        let (Posing(contractions, coordinates, values, points), model) = (posing, &self.model);
        let (mut state, mut floors) = (model.state(), model.state());
        sequence.iter().for_each(|own| own.sequence.apply(time, &mut state));
        for (name, contraction) in contractions {
            model.contract(&mut state, &name, contraction)?;
            model.contract(&mut floors, &name, contraction)?;
        }
        for (name, value) in coordinates {
            model.set_coordinate(&mut state, model.coordinate(&name)?, value);
        }
        let values = values.iter().map(|(name, value)| Ok(Goal::coordinate(model, model.coordinate(name)?, *value)));
        let points = points.iter().map(|(name, along, at)| Ok(Goal::point(model, model.bone(name)?, *along, *at)));
        let goals = values.chain(points).collect::<Outcome<Vec<Goal>>>()?;
        if !goals.is_empty() {
            warn(py, &threads::run(py, || model.solve_above(&mut state, &goals, &floors))?)?;
        }
        model.pose(&mut state);
        Ok(Pose { model: model.clone(), state })
    }

    /// The Python side has checked the shapes.
    fn measure(
        &self,
        py: Python<'_>,
        frames: PyReadonlyArrayDyn<'_, f64>,
        mut results: PyReadwriteArrayDyn<'_, f64>,
        are_arms: bool,
    ) -> PyResult<()> {
        let (frames, results) = (frames.as_slice()?, results.as_slice_mut()?);
        threads::run(py, || {
            if are_arms { self.model.moment_arms_at(frames, results) } else { self.model.lengths_at(frames, results) }
        })
    }

    fn play<'py>(&self, py: Python<'py>, sequence: &Sequence, times: Vec<f64>) -> PyResult<Bound<'py, PyDict>> {
        let (mut state, mut table) = (self.model.state(), Table::default());
        threads::run(py, || {
            for time in times {
                sequence.sequence.apply(time, &mut state);
                table.start_row(time);
                table.add_pose(&self.model, self.model.pose(&mut state));
            }
        })?;
        table.into_dict(py)
    }

    fn loads<'py>(
        &self,
        py: Python<'py>,
        sequence: &Sequence,
        loading: Loading,
        fps: f64,
    ) -> Outcome<Bound<'py, PyDict>> {
        let (model, options, mut table) = (&*self.model, loading.options(py, &self.model)?, Table::default());
        let warnings = threads::run(py, || {
            let mut analysis = LoadAnalysis::new(model, Some(&sequence.sequence), &options)?;
            LoadTable::new(&mut analysis).fps(fps).each(|time, loads| {
                table.start_row(time);
                table.add_moments(model, loads);
                table.add_forces(model, loads);
            })?;
            Ok::<_, sinew::Error>(analysis.warnings().to_vec())
        })??;
        warn(py, &warnings)?;
        Ok(table.into_dict(py)?)
    }

    /// It starts from the `pose` if there is one, and the contractions of that are its excitations.
    fn simulate<'py>(
        &self,
        py: Python<'py>,
        sequence: Option<PyRef<'_, Sequence>>,
        pose: Option<PyRef<'_, Pose>>,
        physics: Physics,
        times: Vec<f64>,
    ) -> Outcome<(Bound<'py, PyDict>, Report)> {
        let (model, options, mut table) = (&*self.model, physics.options(&self.model)?, Table::default());
        let (sequence, start) =
            (sequence.as_ref().map(|own| &own.sequence), pose.as_ref().map(|own| model.last_pose(&own.state)));
        let report = threads::run(py, || {
            let mut body = start
                .map_or_else(|| Dynamics::new(model, sequence, &options), |pose| Dynamics::from_pose(pose, &options))?;
            for time in times {
                body.advance(model, time - body.time())?;
                table.start_row(body.time());
                table.add_pose(model, body.pose(model));
                table.add_forces(model, body.loads());
            }
            Ok::<_, sinew::Error>(body.report())
        })??;
        warn(py, report.warning(model).as_slice())?;
        Ok((table.into_dict(py)?, (report.rms_error, report.mean_assist, report.peak_assist, report.fell_at)))
    }

    fn export(
        &self,
        py: Python<'_>,
        path: PathBuf,
        sequences: Vec<PyRef<'_, Sequence>>,
        fps: f64,
        bones_only: bool,
    ) -> Outcome<()> {
        let sequences: Vec<_> = sequences.iter().map(|own| own.sequence.clone()).collect();
        Ok(threads::run(py, || Export::new(&self.model, &sequences).fps(fps).bones_only(bones_only).save(path))??)
    }
}
