//! Reads the included files, and checks when each plays.

use std::path::{Path, PathBuf};

use super::Play;
use crate::compile::limits;
use crate::diagnostic::{Diagnostic, Error, Report};
use crate::model::Model;
use crate::sequence::{ClipOptions, Loader, Sequence};
use crate::spec::sequence::Include;
use crate::spec::text::number;

/// Files, counted each time that they are included; plays of them in one sequence; and seconds.
const MAX_FILES: usize = 200;
const MAX_PLAYS: usize = 1000;
const MAX_DURATION: f64 = 3600.0;
const MAX_FADING: f64 = 120.0;

pub(in crate::sequence) fn load_plays(
    includes: &[Include],
    model: &Model,
    loader: &mut Loader<'_>,
    report: &mut Report,
) -> Result<Vec<Play>, Error> {
    let mut plays: Vec<Play> = Vec::new();
    for include in includes {
        if let Some(sequence) = load(include, model, loader, report)? {
            add_plays(include, &sequence, &mut plays, report);
        }
    }
    let fading: f64 = plays.iter().map(|play| play.fade).sum();
    // A later include may start, and end, before an earlier one has ended.
    let too_late = plays.iter().find(|play| play.end() > MAX_DURATION);
    let too_many = plays.last().filter(|_| plays.len() > MAX_PLAYS || fading > MAX_FADING);
    if let Some(culprit) = too_late.or(too_many) {
        let message = format!(
            "these includes are past the limit of {MAX_PLAYS} plays, {MAX_DURATION} s, or {MAX_FADING} s of fades"
        );
        report.add(
            culprit.span,
            Diagnostic::past_limit(message, "play a stretch again with [[repeat]] or `loop`, which cost nothing"),
        );
    }
    Ok(plays)
}

/// `None` after an error in the `report`. An error within the other file is returned as it is.
fn load(
    include: &Include,
    model: &Model,
    loader: &mut Loader<'_>,
    report: &mut Report,
) -> Result<Option<Sequence>, Error> {
    let (source, span) = (report.source().clone(), include.file.span);
    let path = loader.files.beside(&source, &include.file);
    let outer = loader.files.real_path(Path::new(&source.name));
    loader.include_count += 1;
    if let Err(refusal) = check_file(&path, &outer, loader) {
        report.add(span, refusal);
        return Ok(None);
    }

    let map = include.map.as_ref().map(|name| loader.files.beside(&source, name));
    let options = ClipOptions { clip: include.clip.as_ref().map(|name| name.value.clone()), map };
    loader.including.push(outer);
    let loaded = loader.load(&path, model, &options);
    loader.including.pop();
    match loaded {
        Ok(sequence) => {
            sequence.warnings().iter().for_each(|warning| report.pass_on(warning.clone()));
            if !sequence.animation.events.is_empty() {
                report.warn(
                    span,
                    "the cuts, attachments, pokes, pushes and changes of dynamics of an included sequence are left out",
                    "write them as steps of this one",
                );
            }
            Ok(Some(sequence))
        }
        Err(error) if error.diagnostics()[0].location().is_none() => {
            report.add(include.clip.as_ref().map_or(span, |clip| clip.span), error.diagnostics()[0].clone());
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

/// Whether the file `outer` can include the one at `path`.
fn check_file(path: &Path, outer: &Path, loader: &mut Loader<'_>) -> Result<(), Diagnostic> {
    let mut including = loader.including.iter().map(PathBuf::as_path).chain([outer]);
    if including.any(|own| loader.files.is_same_file(own, path)) {
        let message = format!("{} includes itself", path.display());
        return Err(Diagnostic::error(message, "to play it again, give it `times`, or `loop = true`"));
    }
    if loader.include_count > MAX_FILES {
        let message = format!("this is past the limit of {MAX_FILES} includes");
        return Err(Diagnostic::past_limit(message, "play one several `times` instead"));
    }
    if !loader.files.contains(path) {
        loader.files.read(path).map_err(|cause| cause.with_help("give its path relative to this file"))?;
    }
    Ok(())
}

fn add_plays(include: &Include, sequence: &Sequence, plays: &mut Vec<Play>, report: &mut Report) {
    let (span, duration) = (include.file.span, sequence.duration());
    let from = limits::not_negative("from", include.from.as_ref(), report).unwrap_or(0.0);
    let to = limits::not_negative("to", include.to.as_ref(), report).unwrap_or(duration);
    let speed = limits::positive("speed", include.speed.as_ref(), report).unwrap_or(1.0);
    let times = limits::count("times", include.times.as_ref(), MAX_PLAYS, report).unwrap_or(1);
    let fade = limits::not_negative("fade", include.fade.as_ref(), report).unwrap_or(0.0);
    if from > to || (from == to && duration > 0.0) || (to > duration + 1e-3 && !sequence.is_looping()) {
        let place = include.to.as_ref().or(include.from.as_ref()).map_or(span, |written| written.span);
        let help = format!("give `from` and a later `to`, both between 0 and {}", number(duration, 3));
        return report.error(place, format!("this is not a stretch of `{}`", sequence.name()), help);
    }
    // A whole loop runs on into its next cycle, and needs no fade there.
    let runs_on = sequence.is_looping() && (to - from - duration).abs() < 1e-9;
    let (count, length) = if runs_on { (1, times as f64 * duration / speed) } else { (times, (to - from) / speed) };
    if let Some(written) = include.fade.as_ref().filter(|_| fade * count.min(2) as f64 > length && length > 0.0) {
        let message = format!("this fade is too long for a motion that plays for {length:.3} s");
        return report.error(written.span, message, "shorten it; between repeats, it can take half of each at most");
    }
    for repeat in 0..count.min((MAX_PLAYS + 1).saturating_sub(plays.len())) {
        let earliest = plays.last().map_or(0.0, |last| last.at + last.fade);
        let written = include.at.as_ref().filter(|_| repeat == 0);
        let at = written.map_or(plays.last().map_or(0.0, |last| (last.end() - fade).max(earliest)), |at| at.value);
        if let Some(written) = written.filter(|_| at < earliest - 1e-9) {
            return report.error(
                written.span,
                "this starts before the include above it has faded in",
                format!("start it at {earliest} or later"),
            );
        }
        let fade = if plays.is_empty() { 0.0 } else { fade };
        plays.push(Play { sequence: sequence.clone(), span, at, length, fade, from, speed, fading: Vec::new() });
    }
}
