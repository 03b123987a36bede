//! `sinew fit`.

use super::arguments;
use super::terminal::{self, count, table};
use crate::files::output::check_output;
use crate::{Error, Files, Fit, Model, Project, RecordedMotion};

pub(super) fn run(arguments::Fit { skeleton, motion, output }: &arguments::Fit) -> Result<(), Error> {
    check_output(output)?;
    let mut files = Files::on_disk();
    let Project { model, skeleton_path, .. } = Project::load(&[skeleton], &mut files)?;
    let motion = RecordedMotion::read(motion, &model, &mut files)?;
    super::refuse_as_output(output, &files)?;
    terminal::report(&[model.warnings(), motion.warnings()].concat());
    let coordinates = count(motion.coordinates().len(), "coordinate");
    terminal::note(&format!("Fitting {coordinates} over {:.2} s", motion.duration()));

    let fit = Fit::new(&model, &motion, &terminal::progress())?;
    let text = fit.to_toml(&files.relative_path(skeleton_path.as_ref().unwrap_or(skeleton), output));
    super::write_generated(output, &text)?;
    terminal::report(fit.warnings());
    let tracks = count(fit.track_count(), "track");
    terminal::print(&format!("{}Wrote {}: {tracks}\n", errors(&fit, &model), output.display()))
}

fn errors(fit: &Fit, model: &Model) -> String {
    let names: Vec<&str> = model.coordinates().map(|(_, name)| name).collect();
    let rows = fit.residuals().iter().map(|error| {
        let show =
            |size: f64| if model.is_angle(error.coordinate) { format!("{size:.3}°") } else { format!("{size:.5} m") };
        let by = if error.is_by_muscles { "muscles" } else { "a coordinate track: no muscle can move it" };
        vec![names[error.coordinate.index()].to_owned(), show(error.rms), show(error.worst), by.to_owned()]
    });
    table(&["coordinate", "RMS error", "worst", "played by"], rows)
}
