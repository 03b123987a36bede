//! The coordinates as an OpenSim motion file.

use std::io::{self, Write};

use super::Clip;
use super::names::safe_and_unique;

pub(super) fn write(clip: &Clip<'_>, out: &mut dyn Write) -> io::Result<()> {
    let names: Vec<&str> = clip.model.coordinates().map(|(_, name)| name).collect();
    let names = safe_and_unique(&names, &["time"], is_safe_in_a_name);
    write_header("Coordinates", [clip.frames.times().len(), names.len() + 1], true, out)?;
    writeln!(out, "{}", ["time".to_owned()].into_iter().chain(names).collect::<Vec<_>>().join("\t"))?;
    clip.each_pose(|time, pose| {
        write!(out, "{time:.9}")?;
        for (coordinate, &value) in clip.model.skeleton.coordinates.iter().zip(&pose.state.kinematics.coordinates) {
            let value = if coordinate.is_recorded_in_radians { value } else { coordinate.unit.to_file(value) };
            write!(out, "\t{value:.9}")?;
        }
        writeln!(out)
    })
}

/// That of a `.mot` or a `.sto` file, up to the names of the columns.
pub(super) fn write_header(
    title: &str,
    [rows, columns]: [usize; 2],
    in_degrees: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let in_degrees = if in_degrees { "yes" } else { "no" };
    writeln!(out, "{title}\nversion=1\nnRows={rows}\nnColumns={columns}\ninDegrees={in_degrees}\nendheader")
}

pub(super) fn is_safe_in_a_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_.".contains(letter)
}
