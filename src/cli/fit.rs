//! `sinew fit`.

use super::arguments::Fit;
use super::terminal::{self, count, table};
use crate::diagnostic::{Diagnostic, Error, Source};
use crate::export::fit::fit;
use crate::export::output::{Existing, check_folder, write_file};
use crate::export::tracks::heading;
use crate::inverse::{Aim, Goal, misses};
use crate::load::Project;
use crate::model::{Model, Unit};
use crate::sequence::{Motion, Sequence};
use crate::spec::recording::Recording;
use crate::spec::text::relative_path;

/// A worse error gets a warning with its cause: 2°, or 2 mm.
const POOR_ANGLE: f64 = 0.035;
const POOR_LENGTH: f64 = 0.002;

pub(super) fn run(Fit { skeleton, motion: path, output }: &Fit) -> Result<(), Error> {
    check_folder(output)?;
    let mut read = vec![path.clone()];
    let project = Project::load(std::slice::from_ref(skeleton), &mut read)?;
    super::refuse_as_output(output, &read)?;
    let (model, skeleton) = (&project.model, project.skeleton_path.as_ref().unwrap_or(skeleton));
    let motion = Motion::new(&Recording::parse(Source::read_any_text(path)?)?, model)?;
    terminal::report(&[model.warnings(), &motion.warnings].concat());
    let duration = motion.times[motion.times.len() - 1];
    terminal::note(&format!("Fitting {} over {duration:.2} s", count(motion.tracks.len(), "coordinate")));
    let fitted = fit(model, &motion, &terminal::progress())?;

    let about = format!(
        "Fitted to {} by `sinew fit`. These contractions pose a kinematic model. They are no estimate of a real \
         person's muscle activity.",
        path.file_name().unwrap_or_default().display()
    );
    let text = heading(&about, model, Some(&relative_path(skeleton, output)), duration) + &fitted.tracks;
    let sequence = Sequence::from_toml(&text, model)?;
    write_file(output, Existing::Replace, |out| out.write_all(text.as_bytes()))?;

    let (errors, warnings) = played_back(model, &motion, &sequence);
    terminal::report(&warnings);
    let rows = motion.tracks.iter().zip(errors).map(|((id, _), errors)| {
        let coordinate = &model.coordinates[id.0];
        let show = |error: f64| {
            if coordinate.unit == Unit::Angle {
                format!("{:.3}°", error.to_degrees())
            } else {
                format!("{error:.5} m")
            }
        };
        let by = if fitted.unmoved.contains(id) { "a coordinate track: no muscle can move it" } else { "muscles" };
        vec![coordinate.name.clone(), show(errors[0]), show(errors[1]), by.to_owned()]
    });
    let tracks = count(fitted.tracks.matches("\n[[track]]").count(), "track");
    terminal::print(&format!(
        "{}Wrote {}: {tracks}\n",
        table(&["coordinate", "RMS error", "worst", "played by"], rows),
        output.display()
    ))
}

/// Each track's RMS and worst error at the recorded times, and the causes of those that are poor.
fn played_back(model: &Model, motion: &Motion, sequence: &Sequence) -> (Vec<[f64; 2]>, Vec<Diagnostic>) {
    let (mut state, mut sums) = (model.state(), vec![(0.0, 0.0, 0); motion.tracks.len()]);
    for (row, &time) in motion.times.iter().enumerate() {
        sequence.apply(time, &mut state);
        model.settle_coordinates(&mut state);
        for ((id, values), (squares, worst, worst_row)) in motion.tracks.iter().zip(&mut sums) {
            let error = (state.coordinates[id.0] - values[row]).abs();
            *squares += error * error;
            if error > *worst {
                (*worst, *worst_row) = (error, row);
            }
        }
    }
    let warnings = motion.tracks.iter().zip(&sums).filter_map(|((id, values), &(_, worst, row))| {
        let poor = if model.coordinates[id.0].unit == Unit::Angle { POOR_ANGLE } else { POOR_LENGTH };
        sequence.apply(motion.times[row], &mut state);
        let miss = (worst > poor)
            .then(|| misses(model, &mut state, &[Goal(Aim::Coordinate(*id, values[row]))]).remove(0))??;
        Some(Diagnostic::warning(format!("at {:.2} s, {}", motion.times[row], miss.message()), miss.help()))
    });
    let warnings = warnings.collect();
    (
        sums.into_iter().map(|(squares, worst, _)| [(squares / motion.times.len() as f64).sqrt(), worst]).collect(),
        warnings,
    )
}
