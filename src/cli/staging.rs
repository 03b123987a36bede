//! The flags that say what a picture shows and from where, in `view` and `render`.

use std::path::PathBuf;

use clap::Args;

use super::values::{name, number};
use crate::Show;

#[derive(Debug, Args)]
pub(super) struct Staging {
    /// What to show [default: skin if the skeleton has a [skin], and otherwise muscles]
    #[arg(long, value_enum, value_name = "WHAT", ignore_case = true)]
    pub show: Option<Show>,
    /// Show only these muscles or groups, on the bones; a name with no _l or _r means both sides
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = name)]
    pub only: Vec<String>,
    /// Name the muscles that can be seen, or the bones with --show bones
    #[arg(long)]
    pub labels: bool,
    /// A colour such as white or '#f4efe6', or transparent
    #[arg(long, value_name = "COLOR", value_parser = background)]
    pub background: Option<[f32; 4]>,
    /// Degrees round to the figure's left and up, and perhaps metres away; or a saved camera's file
    #[arg(long, value_name = "YAW,PITCH[,DISTANCE]|FILE.toml", value_parser = camera, allow_hyphen_values = true)]
    pub camera: Option<(Vec<f64>, PathBuf)>,
}

/// Red, green and blue in sRGB, and an alpha of 0 or 1.
fn background(text: &str) -> Result<[f32; 4], String> {
    // An unquoted `#` starts a comment in a shell, so people leave it out.
    let parsed = color::parse_color(text.trim()).or_else(|_| color::parse_color(&format!("#{text}")));
    let color = parsed.map_err(|_| "write a name such as white, six digits such as '#f4efe6', or transparent")?;
    match color.to_alpha_color::<color::Srgb>().components.map(|channel| channel.clamp(0.0, 1.0)) {
        channels @ [.., 0.0 | 1.0] => Ok(channels),
        _ => Err("a background is either a solid colour or transparent".to_owned()),
    }
}

/// Its numbers, or else none and a file.
fn camera(text: &str) -> Result<(Vec<f64>, PathBuf), String> {
    if text.to_lowercase().ends_with(".toml") {
        return Ok((Vec::new(), text.into()));
    }
    match text.split(',').map(number).collect::<Result<Vec<_>, _>>() {
        Ok(numbers) if (2..=3).contains(&numbers.len()) => Ok((numbers, PathBuf::new())),
        _ => Err("write a yaw and a pitch in degrees, such as 150,10, or the name of a camera's .toml file".to_owned()),
    }
}
