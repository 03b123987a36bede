//! A picture of one pose, or a looping GIF of a sequence.

use std::cell::RefCell;
use std::io;
use std::path::Path;

use color_quant::NeuQuant;
use image::RgbaImage;

use super::camera::{Camera, Viewpoint};
use super::paint::{Legend, Photographer, Shot, grid_for, save_png};
use crate::diagnostic::Error;
use crate::files::output::{Existing, write_file};
use crate::geometry::{Detail, Vec3};
use crate::loads::Analysis;
use crate::scene::{Scene, SceneOptions, Show, Skin, Stage, samples};
use crate::secondary::Particles;
use crate::sequence::Sequence;
use crate::simulation::{Script, Timeline, check_time};

/// A GIF counts time in hundredths of a second, and browsers slow down any frame shorter than two.
const TICKS_PER_SECOND: f64 = 100.0;
const FASTEST_RATE: f64 = 50.0;
const MAX_GIF_FRAMES: f64 = 10_000.0;
/// How many frames the one palette is learnt from.
const PALETTE_FRAMES: usize = 4;
/// The palette's last entry marks a pixel that the frame before already has right.
const UNCHANGED: u8 = 255;

/// A camera set up on a rig.
pub(crate) struct Film<'a> {
    script: Script<'a>,
    timeline: RefCell<Timeline>,
    /// With one, the muscles show their effort.
    analysis: Option<RefCell<Analysis>>,
    pub options: SceneOptions,
    /// With the skin that it needs, if any.
    showing: (Show, Option<Skin>),
    size: [u32; 2],
    stage: Stage,
    camera: Camera,
    grid: f64,
    photographer: Photographer,
}

impl<'a> Film<'a> {
    /// Frames the script's whole sequence, so that pictures of different times match.
    pub fn new(
        script: Script<'a>,
        mut analysis: Option<Analysis>,
        show: Show,
        viewpoint: Viewpoint,
        size: [u32; 2],
    ) -> Result<Self, Error> {
        let (Script { model, sequence, .. }, mut timeline) = (&script, Timeline::default());
        check_time(model, sequence.map_or(0.0, Sequence::duration))?;
        let mut stage = Stage::for_film(&script, &mut timeline);
        if let Some(analysis) = &mut analysis {
            for (time, steady_position) in samples(*sequence) {
                stage.hold_signs(
                    &scene_at(&script, SceneOptions::default(), &(Show::Muscles, None), time, None, Some(analysis)),
                    steady_position,
                );
            }
        }
        let camera = Camera::framing(&stage, viewpoint, f64::from(size[0]) / f64::from(size[1]));
        // A whole number of the ground's cells to a stride lets a walk loop with no jump.
        let stride = sequence.map_or(0.0, |sequence| sequence.steady_position(sequence.duration()).xz().amax());
        let cells = (stride / grid_for(&stage)).round();
        let grid = if cells > 0.0 { stride / cells } else { grid_for(&stage) };
        let photographer = Photographer::new(model)?;
        Ok(Film {
            showing: (show, show.has_skin().then(|| Skin::new(model)).transpose()?),
            script,
            timeline: RefCell::new(timeline),
            analysis: analysis.map(RefCell::new),
            options: SceneOptions { detail: Detail::Fine, ..SceneOptions::default() },
            size,
            stage,
            camera,
            grid,
            photographer,
        })
    }

    fn frame(&self, time: f64) -> Result<RgbaImage, Error> {
        let Script { model, sequence, .. } = self.script;
        check_time(model, time)?;
        let particles = self.timeline.borrow_mut().particles(&self.script, time);
        let mut analysis = self.analysis.as_ref().map(RefCell::borrow_mut);
        let shot = Shot {
            scene: &scene_at(
                &self.script,
                self.options,
                &self.showing,
                time,
                Some(&particles),
                analysis.as_deref_mut(),
            ),
            legend: analysis.as_ref().map(|analysis| Legend::of(&analysis.loads)),
            selected: None,
            stage: &self.stage,
            steady_position: sequence.map_or_else(Vec3::zeros, |sequence| sequence.steady_position(time)),
            grid: self.grid,
            views: &[(self.camera, [0.0, 0.0, self.size[0] as f32, self.size[1] as f32])],
        };
        self.photographer.take(&shot, self.size)
    }

    pub fn save_png(&self, time: f64, path: &Path) -> Result<(), Error> {
        save_png(self.frame(time)?, path, Existing::Replace)
    }

    /// So many seconds, from `start`. `progress` hears how many frames are done, and of how many.
    pub fn save_gif(
        &self,
        [start, duration]: [f64; 2],
        rate: f64,
        path: &Path,
        progress: impl Fn(usize, usize),
    ) -> Result<(), Error> {
        let count = (duration * rate.min(FASTEST_RATE)).round().max(1.0);
        if count > MAX_GIF_FRAMES {
            let message = format!("this GIF would have {count} frames, over the limit of {MAX_GIF_FRAMES}");
            return Err(Error::past_limit(message, "lower --fps, or shorten the sequence"));
        }
        let (step, count) = (duration / count, count as usize);
        let picture = |index: usize| self.frame(start + step * index as f64);

        // One palette for all frames keeps still parts from flickering.
        let mut seen = Vec::new();
        for sample in 0..PALETTE_FRAMES.min(count) {
            let picture = picture(sample * count / PALETTE_FRAMES.min(count))?;
            let backdrop = *picture.get_pixel(0, 0);
            // Left in, the flat backdrop would take most of the colours.
            seen.extend(
                picture
                    .pixels()
                    .enumerate()
                    .filter(|&(index, pixel)| *pixel != backdrop || index % 61 == 0)
                    .flat_map(|(_, pixel)| pixel.0),
            );
        }
        let palette = NeuQuant::new(2, usize::from(UNCHANGED), &seen);

        write_file(path, Existing::Replace, |out| {
            let [width, height] = self.size.map(|side| side as u16);
            let mut encoder =
                gif::Encoder::new(out, width, height, &palette.color_map_rgb()).map_err(io::Error::other)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
            let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
            for index in 0..count {
                let picture =
                    picture(index).map_err(|error| io::Error::other(error.diagnostics()[0].message().to_owned()))?;
                let pixels = picture.pixels().zip(&mut shown).map(|(pixel, shown)| {
                    let color = palette.index_of(&pixel.0) as u8;
                    if std::mem::replace(shown, color) == color { UNCHANGED } else { color }
                });
                let mut frame =
                    gif::Frame::from_indexed_pixels(width, height, pixels.collect::<Vec<_>>(), Some(UNCHANGED));
                // Rounding the times, not the delays, keeps the whole as long as the sequence.
                let tick = |index: usize| (step * index as f64 * TICKS_PER_SECOND).round();
                (frame.delay, frame.dispose) = ((tick(index + 1) - tick(index)) as u16, gif::DisposalMethod::Keep);
                encoder.write_frame(&frame).map_err(io::Error::other)?;
                progress(index + 1, count);
            }
            encoder.into_inner().map(drop).map_err(io::Error::other)
        })
    }
}

fn scene_at(
    script: &Script<'_>,
    options: SceneOptions,
    (show, skin): &(Show, Option<Skin>),
    time: f64,
    particles: Option<&Particles>,
    analysis: Option<&mut Analysis>,
) -> Scene {
    let mut state = script.model.state();
    (script.posing)(time, &mut state);
    let pose = script.model.pose(&mut state);
    let mut scene = Scene::new(pose, particles, show.limit(options));
    let loads = analysis.map(|analysis| {
        analysis.go_to(script, time);
        analysis.solve(script.model)
    });
    loads.into_iter().for_each(|loads| scene.show_loads(pose, loads));
    skin.iter().for_each(|skin| scene.show_skin(skin, *show, pose, loads));
    scene
}
