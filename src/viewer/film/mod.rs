//! Pictures of a script: one pose, or the frames of a motion.

mod footage;
mod gif;
mod video;

use std::path::Path;

use image::RgbaImage;

use super::camera::{Camera, CameraSetting, Viewpoint};
use super::labels::Labels;
use super::paint::{Legend, Panel, Photographer, Shot, grid_for};
use super::presentation::{Dressing, Presentation};
use crate::diagnostic::{Diagnostic, Error};
use crate::geometry::{Detail, Vec3};
use crate::kinematics::MuscleId;
use crate::loads::{Analysis, LoadOptions};
use crate::scene::{Part, SceneOptions, Show, Skin, Stage, balls_around, samples};
use crate::sequence::{Script, Sequence};
use crate::simulation::{Timeline, check_time};
use crate::state::State;
use crate::what_if::WhatIf;
pub(crate) use footage::Footage;

/// Of a motion, for framing some of its parts.
const FRAMED_POSES: u32 = 16;

/// Hears how many frames are done, and of how many. An error from it stops the work.
pub(crate) type Progress<'a> = &'a dyn Fn(usize, usize) -> Result<(), Error>;

/// A camera set up on a rig.
pub(crate) struct Film<'a> {
    pub options: SceneOptions,
    pub camera: Camera,
    script: Script<'a>,
    timeline: Timeline,
    /// With them, the muscles show their effort.
    effort: Option<(Analysis, LoadOptions)>,
    /// With one, the changed figure stands on the right.
    what_if: Option<WhatIf>,
    show: Show,
    skin: Option<Skin>,
    presentation: Presentation,
    only: Vec<MuscleId>,
    size: [u32; 2],
    stage: Stage,
    photographer: Photographer,
    /// Of the last frame.
    labels: Labels,
}

impl<'a> Film<'a> {
    /// Frames the script's whole sequence, so that pictures of different times match.
    pub fn new(
        script: Script<'a>,
        effort: Option<(Analysis, LoadOptions)>,
        what_if: Option<WhatIf>,
        show: Show,
        presentation: Presentation,
        size: [u32; 2],
    ) -> Result<Self, Error> {
        let (Script { model, sequence, .. }, mut timeline) = (script, Timeline::default());
        check_time(model, sequence.map_or(0.0, Sequence::duration))?;
        let stage = Stage::for_film(&script, &mut timeline);
        let mut film = Film {
            options: SceneOptions { detail: Detail::Fine, ..SceneOptions::default() },
            camera: Camera::framing(&stage, Viewpoint::Free, 1.0),
            photographer: Photographer::new(model)?,
            skin: show.has_skin().then(|| Skin::new(model)).transpose()?,
            only: presentation.muscles(model),
            labels: Labels::default(),
            script,
            timeline,
            effort,
            what_if,
            show,
            presentation,
            size,
            stage,
        };
        for (time, steady_position) in samples(sequence) {
            film.make_room(time, steady_position)?;
        }
        Ok(film)
    }

    /// For the signs of loads, and for wherever the changed figure goes.
    fn make_room(&mut self, time: f64, steady_position: Vec3) -> Result<(), Error> {
        let (state, model) = (self.pose_at(time)?, self.script.model);
        if let Some((analysis, _)) = &self.effort {
            let plain = Dressing { options: SceneOptions::default(), show: Show::Bones, skin: None, only: &[] };
            self.stage.hold_signs(&plain.scene(model.last_pose(&state), None, Some(&analysis.loads)), steady_position);
        }
        if let Some(what_if) = &self.what_if {
            let bones: Vec<Part> = model.bones().map(|(id, _)| Part::Bone(id)).collect();
            self.stage.balls.extend(balls_around(what_if.pose(), &bones, steady_position));
        }
        Ok(())
    }

    /// Sets the camera. It frames the `parts` from `start` for `duration` seconds, or with none the whole figure.
    pub fn aim(&mut self, viewpoint: Viewpoint, setting: &CameraSetting, parts: &[Part], [start, duration]: [f64; 2]) {
        let (mut balls, mut state) = (Vec::new(), self.script.model.state());
        for time in (0..=FRAMED_POSES).map(|pose| start + duration * f64::from(pose) / f64::from(FRAMED_POSES)) {
            (self.script.posing)(time, &mut state);
            let (pose, steady_position) = (self.script.model.pose(&mut state), self.steady_position(time));
            balls.extend(balls_around(pose, parts, steady_position));
            if let Some(what_if) = &mut self.what_if {
                what_if.contract_as(pose);
                balls.extend(balls_around(what_if.pose(), parts, steady_position));
            }
        }
        let aspect = self.presentation.figure_share() * f64::from(self.panel_widths()[0]) / f64::from(self.size[1]);
        self.camera = Camera::framing(&self.stage, viewpoint, aspect);
        self.camera.set(setting, &self.stage, &balls, aspect);
    }

    /// From `start`, for `duration` seconds, as the kind of footage that the path names.
    pub fn save(
        &mut self,
        times: [f64; 2],
        rate: Option<f64>,
        path: &Path,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let (size, background) = (self.size, self.presentation.background);
        Footage::of(path).save(times, rate, (size, background), path, &mut |time| self.frame(time), progress)
    }

    /// About the chosen muscles that the last frame could not label.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let Labels { hidden, crowded_out, .. } = &self.labels;
        let mut warnings = Vec::new();
        if !hidden.is_empty() && !self.only.is_empty() {
            let message = format!("these cannot be seen from here, and have no label: `{}`", hidden.join("`, `"));
            warnings.push(Diagnostic::warning(message, "try another --view or --camera, or show fewer muscles"));
        }
        if !crowded_out.is_empty() {
            let message = format!("there is no room to label the {} smallest of the parts in view", crowded_out.len());
            warnings.push(Diagnostic::warning(message, "choose some muscles with --only"));
        }
        warnings
    }

    fn panel_widths(&self) -> Vec<u32> {
        let left = self.size[0].div_ceil(2);
        if self.what_if.is_some() { vec![left, (self.size[0] - left).max(1)] } else { vec![self.size[0]] }
    }

    fn steady_position(&self, time: f64) -> Vec3 {
        self.script.sequence.map_or_else(Vec3::zeros, |sequence| sequence.steady_position(time))
    }

    /// Also brings the loads and the changed figure to that time.
    fn pose_at(&mut self, time: f64) -> Result<State, Error> {
        let (model, mut state) = (self.script.model, self.script.model.state());
        (self.script.posing)(time, &mut state);
        let pose = model.pose(&mut state);
        if let Some((analysis, _)) = &mut self.effort {
            analysis.go_to(&self.script, time);
            analysis.solve(model);
        }
        match (&mut self.what_if, &self.effort) {
            (Some(what_if), Some((analysis, options))) => {
                what_if.stand_as(pose);
                what_if.work_as(analysis, options)?;
            }
            (Some(what_if), None) => what_if.contract_as(pose),
            (None, _) => {}
        }
        Ok(state)
    }

    /// A whole number of the ground's cells to a stride lets a walk loop with no jump.
    fn grid(&self) -> f64 {
        let stride = self.script.sequence.map_or(0.0, |own| own.steady_position(own.duration()).xz().amax());
        let cells = (stride / grid_for(&self.stage)).round();
        if cells > 0.0 { stride / cells } else { grid_for(&self.stage) }
    }

    fn frame(&mut self, time: f64) -> Result<RgbaImage, Error> {
        let model = self.script.model;
        check_time(model, time)?;
        let (state, particles) = (self.pose_at(time)?, self.timeline.particles(&self.script, time));
        let loads = self.effort.as_ref().map(|(analysis, _)| &analysis.loads);
        let dressing = Dressing { options: self.options, show: self.show, skin: self.skin.as_ref(), only: &self.only };
        let mut scenes = vec![dressing.scene(model.last_pose(&state), Some(&particles), loads)];
        scenes.extend(self.what_if.iter().map(|what_if| dressing.changed_scene(what_if, loads.is_some())));

        let (widths, height) = (self.panel_widths(), self.size[1]);
        let views: Vec<_> =
            widths.iter().map(|&width| [(self.camera, [0.0, 0.0, width as f32, height as f32])]).collect();
        let panel = |index: usize| Panel {
            shot: Shot {
                scene: &scenes[index],
                background: self.presentation.background,
                selected: None,
                stage: &self.stage,
                steady_position: self.steady_position(time),
                grid: self.grid(),
                views: &views[index],
            },
            size: [widths[index], height],
            caption: self.what_if.as_ref().map(|what_if| caption(what_if, index)),
            legend: loads.filter(|_| index + 1 == scenes.len()).map(Legend::of),
            labels: self.presentation.has_labels.then_some(model),
        };
        let (picture, labels) = self.photographer.take(&(0..scenes.len()).map(panel).collect::<Vec<_>>())?;
        self.labels = labels;
        Ok(picture)
    }
}

/// Of the left panel, which is 0, or the right one.
pub(super) fn caption(what_if: &WhatIf, panel: usize) -> String {
    match panel {
        0 => "Before".to_owned(),
        _ if what_if.changes.is_empty() => "After".to_owned(),
        _ => format!("After: {}", what_if.describe()),
    }
}
