//! Saves what the studio shows as a picture or a video, at the best quality and off the drawing thread.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::camera::Camera;
use super::film::{Film, Footage, caption};
use super::paint::{Legend, Panel, Photographer, Quality, Shot, grid_for, save_png};
use super::studio::Studio;
use crate::diagnostic::Error;
use crate::dynamics::{Dynamics, DynamicsOptions};
use crate::files::output::Existing;
use crate::loads::Analysis;
use crate::model::Model;
use crate::scene::SceneOptions;
use crate::sequence::{Script, Sequence, play};

const POSTER: [f32; 4] = [0.0, 0.0, 1600.0, 1200.0];

#[derive(Clone, Copy)]
pub(super) enum Snapshot {
    /// The views, at twice their size on the screen.
    Doubled,
    /// The free view, at 1600 × 1200.
    Poster,
}

/// A figure's views, each with its left, top, width and height in pixels.
pub(super) type Views = Vec<(Camera, [f32; 4])>;

/// Under the next free name in the current folder. `figures` has the views of each of the studio's scenes.
pub(super) fn save_picture(studio: &mut Studio, figures: &[Views], options: SceneOptions, kind: Snapshot) {
    let resized = |views: &Views| -> Views {
        let [left, top, ..] = views.first().map_or([0.0; 4], |(_, area)| *area);
        let doubled =
            |[x, y, width, height]: [f32; 4]| [x - left, y - top, width, height].map(|pixels| (2.0 * pixels).floor());
        match kind {
            Snapshot::Doubled => views.iter().map(|&(camera, area)| (camera, doubled(area))).collect(),
            Snapshot::Poster => views.last().map(|&(camera, _)| (camera, POSTER)).into_iter().collect(),
        }
    };
    let figures: Vec<Views> = figures.iter().map(resized).collect();
    let scenes = studio.scenes(SceneOptions { detail: Quality::FINE.detail, ..options });
    let captions = [0, 1].map(|panel| studio.what_if().map(|what_if| caption(what_if, panel)));
    let (model, stage, presentation) = (studio.model().clone(), studio.stage.clone(), studio.presentation.clone());
    let (legend, selected, steady_position) =
        (studio.effort.loads().map(Legend::of), studio.selected, studio.steady_position());
    let path = studio.unused_path("sinew", "png");
    studio.start_saving(&path.clone(), move |progress| {
        let (background, grid) = (presentation.background, grid_for(&stage));
        let panels =
            scenes.iter().zip(&figures).zip(captions).enumerate().map(|(index, ((scene, views), caption))| Panel {
                shot: Shot { scene, background, selected, stage: &stage, steady_position, grid, views },
                size: views
                    .last()
                    .map_or([1; 2], |(_, [x, y, width, height])| [x + width, y + height].map(|side| side as u32)),
                caption,
                legend: legend.filter(|_| index + 1 == scenes.len()),
                labels: presentation.has_labels.then_some(&model),
            });
        let (picture, _) = Photographer::new(&model)?.take(&panels.collect::<Vec<_>>())?;
        progress(1, 1)?;
        save_png(picture, &path, Existing::Keep)
    });
}

/// The sequence that is playing, once through, from this camera. Under dynamics it is simulated anew.
pub(super) fn save_video(
    studio: &mut Studio,
    camera: Camera,
    options: SceneOptions,
    path: PathBuf,
) -> Result<(), Error> {
    let no_motion = || Error::new("no sequence is playing", "choose one, or record one with Ctrl+R");
    let sequence = studio.playhead.sequence().cloned().ok_or_else(no_motion)?;
    let (footage, presentation) = (Footage::of(&path), studio.presentation.clone());
    if footage == Footage::Still {
        return Err(Error::new(
            format!("{} is no video", path.display()),
            "end its name in .mp4, .webm, .gif or _####.png",
        ));
    }
    footage.check(&path, presentation.background)?;
    let (model, show, what_if) = (studio.model().clone(), studio.shown().0, studio.what_if_for_job());
    let (loading, shows_effort) =
        (studio.effort.options().for_sequence(studio.playhead.index()), studio.effort.is_shown);
    let dynamics = studio.physics.chosen.or(sequence.starting_mode()).filter(|_| studio.physics.body.is_some());
    let dynamics =
        dynamics.map(|mode| DynamicsOptions { mode, loading: loading.clone(), ..studio.physics.settings.clone() });
    let strengths = studio.physics.strengths.clone();
    studio.start_saving(&path.clone(), move |progress| {
        let simulated = dynamics.map(|options| simulate(&model, &sequence, &options, &strengths)).transpose()?;
        let played = Some(simulated.as_ref().unwrap_or(&sequence));
        let script = Script { model: &model, sequence: played, posing: &|time, state| play(played, time, state) };
        let effort =
            shows_effort.then(|| Analysis::new(&script, &loading)).transpose()?.map(|analysis| (analysis, loading));
        let mut film = Film::new(script, effort, what_if, show, presentation, footage.usual_size())?;
        (film.camera, film.options) = (camera, SceneOptions { detail: Quality::FINE.detail, ..options });
        film.save([0.0, sequence.duration()], None, &path, progress)
    });
    Ok(())
}

/// Once through. `strengths` has, by name, the share of its force that each weakened muscle has left.
fn simulate(
    model: &Model,
    sequence: &Sequence,
    options: &DynamicsOptions,
    strengths: &BTreeMap<String, f64>,
) -> Result<Sequence, Error> {
    let mut body = Dynamics::new(model, Some(sequence), options)?;
    for (id, name) in model.muscles() {
        if let Some(&share) = strengths.get(name) {
            body.set_strength(id, share);
        }
    }
    let script = Script { model, sequence: Some(sequence), posing: &|time, state| sequence.apply(time, state) };
    body.record_under(&script, sequence.duration(), &|_, _| {})
}
