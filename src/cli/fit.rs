//! `sinew fit`.

use super::arguments;
use super::terminal::{self, count, table};
use crate::character::is_character;
use crate::files::output::check_output;
use crate::{Error, Files, Fit, Model, Project, RecordedMotion};

pub(super) fn run(arguments::Fit { skeleton, motion, clips, output }: &arguments::Fit) -> Result<(), Error> {
    check_output(output)?;
    let mut files = Files::on_disk();
    let (model, skeleton_path) = match is_character(skeleton) {
        true => (Model::load_from(skeleton, &mut files)?, None),
        false => Project::load(&[skeleton], &mut files).map(|project| (project.model, project.skeleton_path))?,
    };
    let no_motion = || Error::new("there is no motion to fit", "give a clip or a recording after the skeleton");
    let motion = motion.as_ref().or(is_character(skeleton).then_some(skeleton)).ok_or_else(no_motion)?;
    let motion = RecordedMotion::read_with(motion, &model, &clips.options(), &mut files)?;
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
