//! One row a frame: the time, each coordinate, then each muscle's contraction and length.

use std::io::{self, Write};

use super::Clip;

pub(super) fn write(clip: &Clip<'_>, out: &mut dyn Write) -> io::Result<()> {
    let model = clip.model;
    let mut writer = csv::Writer::from_writer(out);
    let coordinates = model.coordinates().map(|(_, name)| name.to_owned());
    let muscles = model.muscles().flat_map(|(_, name)| [format!("{name}.contraction"), format!("{name}.length")]);
    writer.write_record(["time".to_owned()].into_iter().chain(coordinates).chain(muscles).map(as_text))?;

    let mut row = Vec::new();
    clip.each_pose(|time, pose| {
        row.clear();
        row.push(time);
        row.extend(model.coordinates().map(|(id, _)| pose.coordinate(id)));
        row.extend(
            model.muscles().map(|(id, _)| pose.muscle(id)).flat_map(|muscle| [muscle.contraction, muscle.length]),
        );
        writer.serialize(&row)
    })?;
    writer.flush()
}

/// A leading apostrophe stops a spreadsheet from running a name as a formula.
pub(super) fn as_text(name: String) -> String {
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{name}") } else { name }
}
