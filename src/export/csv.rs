//! One row a frame: the time, each coordinate, then each muscle's contraction and length.

use std::io::{self, Write};

use crate::model::Model;
use crate::sequence::Sequence;

pub(crate) fn write(
    model: &Model,
    sequence: Option<&Sequence>,
    times: impl Iterator<Item = f64>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let coordinates = model.coordinates().map(|(_, name)| name.to_owned());
    let muscles = model.muscles().flat_map(|(_, name)| [format!("{name}.contraction"), format!("{name}.length")]);
    writer.write_record(["time".to_owned()].into_iter().chain(coordinates).chain(muscles).map(as_text))?;

    let (mut state, mut row) = (model.state(), Vec::new());
    for time in times {
        if let Some(sequence) = sequence {
            sequence.apply(time, &mut state);
        }
        let pose = model.pose(&mut state);
        row.clear();
        row.push(time);
        row.extend(model.coordinates().map(|(id, _)| pose.coordinate(id)));
        row.extend(
            model.muscles().map(|(id, _)| pose.muscle(id)).flat_map(|muscle| [muscle.contraction, muscle.length]),
        );
        writer.serialize(&row)?;
    }
    writer.flush()
}

/// A leading apostrophe stops a spreadsheet from running a name as a formula.
fn as_text(name: String) -> String {
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{name}") } else { name }
}
