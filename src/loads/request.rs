//! The options as a user gives them: by names and paths, which outlive a reload.

use std::path::PathBuf;
use std::sync::Arc;

use super::{ExternalLoads, LoadOptions, Weight};
use crate::diagnostic::Error;
use crate::files::Files;
use crate::model::Model;
use crate::project::Project;
use crate::sequence::Activations;
use crate::spec::recording::Recording;

#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    pub weights: Vec<NamedWeight>,
    pub forces: Option<PathBuf>,
    pub activations: Option<PathBuf>,
    pub filter: Option<f64>,
    pub reserve: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NamedWeight {
    /// `BONE` or `BONE@ALONG`.
    pub place: String,
    pub kilograms: f64,
}

impl NamedWeight {
    pub fn on(&self, model: &Model) -> Result<Weight, Error> {
        let (bone, along) = model.find_place(&self.place)?;
        Ok(Weight { bone, along, kilograms: self.kilograms })
    }
}

impl Request {
    /// Reads the forces, and gives the activations to the project's first sequence.
    pub fn read(&self, project: &mut Project, files: &mut Files) -> Result<LoadOptions, Error> {
        if let Some(path) = &self.activations {
            let activations = Activations::new(&Recording::read(path, files)?, &project.model)?;
            let no_motion =
                || Error::new("there is no motion for these activations", "name the recording that they belong to");
            project.sequences.first_mut().ok_or_else(no_motion)?.set_activations(Arc::new(activations))?;
        }
        let model = &project.model;
        let options = LoadOptions {
            weights: self.weights.iter().map(|weight| weight.on(model)).collect::<Result<_, _>>()?,
            forces: self.forces.as_ref().map(|path| ExternalLoads::read(path, model, files)).transpose()?,
            filter: self.filter,
            reserve: self.reserve,
            is_for_showing: false,
        };
        options.check().map(|()| options)
    }

    /// As [`Request::read`], for colouring muscles.
    pub fn read_for_showing(&self, project: &mut Project, files: &mut Files) -> Result<LoadOptions, Error> {
        Ok(LoadOptions { is_for_showing: true, ..self.read(project, files)? })
    }
}
