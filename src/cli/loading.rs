//! The flags that say what loads a body, in `loads`, `view`, `render` and `export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::terminal;
use super::values::{above_zero, number};
use crate::loads::{NamedWeight, Request};
use crate::{Diagnostic, Project};

#[derive(Debug, Args)]
#[command(next_help_heading = "Loads")]
pub(super) struct Loading {
    /// Hang a weight from a bone's middle, or from 0 at its start to 1 at its end: hand=5, forearm@1=2.5
    #[arg(long, value_name = "BONE[@ALONG]=KG", value_parser = weight)]
    pub hold: Vec<NamedWeight>,
    /// OpenSim's ExternalLoads file [default: the ground's forces are estimated]
    #[arg(long, value_name = "LOADS.xml")]
    pub forces: Option<PathBuf>,
    /// Smooth the motion, with this cutoff [default: 6 for colours and for a sequence with `ground`, or else none]
    #[arg(long, value_name = "HZ", value_parser = above_zero, allow_negative_numbers = true)]
    pub filter: Option<f64>,
    /// The reserve that costs as much as a whole activation [default: 1% of each coordinate's capacity]
    #[arg(long, value_name = "NM", value_parser = above_zero, allow_negative_numbers = true)]
    pub reserve: Option<f64>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Loads")]
pub(super) struct Coloring {
    /// What the muscles' colours show [default: effort with dynamics or any other flag of this section, or else contraction]
    #[arg(long, alias = "colour", value_enum, value_name = "BY", ignore_case = true)]
    pub color: Option<ColorBy>,
    /// Take the activations from a .sto or a .csv file, such as OpenSim's results or an EMG envelope
    #[arg(long, value_name = "FILE")]
    pub activations: Option<PathBuf>,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(super) enum ColorBy {
    /// The input that poses the figure
    Contraction,
    /// The activation that bears the loads
    #[value(alias = "activation")]
    Effort,
}

impl Coloring {
    pub fn request(&self) -> Request {
        Request { activations: self.activations.clone(), ..self.loading.request() }
    }

    fn has_load_flags(&self) -> bool {
        let Loading { hold, forces, filter, reserve } = &self.loading;
        self.activations.is_some() || !hold.is_empty() || forces.is_some() || filter.or(*reserve).is_some()
    }

    /// Whether any of these flags is.
    pub fn is_given(&self) -> bool {
        self.color.is_some() || self.has_load_flags()
    }

    pub fn shows_effort(&self, project: &Project, is_simulated: bool) -> bool {
        let has_activations = project.sequences.iter().any(|sequence| sequence.activations().is_some());
        let has_loads = has_activations || self.has_load_flags();
        if has_loads && self.color == Some(ColorBy::Contraction) {
            let message = "weights, forces and activations do not show with --color contraction";
            terminal::report(&[Diagnostic::warning(message, "use --color effort")]);
        }
        self.color.map_or(has_loads || is_simulated, |color| color == ColorBy::Effort)
    }
}

impl Loading {
    pub fn request(&self) -> Request {
        let Loading { hold, forces, filter, reserve } = self;
        Request { weights: hold.clone(), forces: forces.clone(), activations: None, filter: *filter, reserve: *reserve }
    }
}

fn weight(text: &str) -> Result<NamedWeight, String> {
    let (place, mass) = text.rsplit_once('=').ok_or("write a bone, `=` and kilograms, such as hand=5")?;
    let kilograms = number(mass.to_lowercase().trim_end_matches("kg"))?;
    Ok(NamedWeight { place: place.to_owned(), kilograms })
}
