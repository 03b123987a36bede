//! The flags that say what loads a body, in `loads`, `view`, `render` and `export`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{above_zero, number};
use crate::loads::{NamedWeight, Request};

#[derive(Debug, Args)]
pub(super) struct Loading {
    /// Hang a weight from a bone's middle, or from 0 at its start to 1 at its end: hand=5, forearm@1=2.5
    #[arg(long, value_name = "BONE[@ALONG]=KG", value_parser = weight)]
    pub hold: Vec<NamedWeight>,
    /// OpenSim's ExternalLoads file [default: the ground's forces are estimated]
    #[arg(long, value_name = "LOADS.xml")]
    pub forces: Option<PathBuf>,
    /// Smooth the motion, with this cutoff [default: none for `loads`, and 6 for colours]
    #[arg(long, value_name = "HZ", value_parser = above_zero, allow_negative_numbers = true)]
    pub filter: Option<f64>,
    /// The reserve that costs as much as a whole activation [default: 1% of each coordinate's capacity]
    #[arg(long, value_name = "NM", value_parser = above_zero, allow_negative_numbers = true)]
    pub reserve: Option<f64>,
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
