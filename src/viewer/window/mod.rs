//! The studio in a kiss3d window. `desktop` and `browser` each open one, and run its loop.

#[cfg(target_arch = "wasm32")]
mod browser;
mod desktop;
mod visibility;
mod watch;

use std::time::Duration;

use kiss3d::context::Context;
use kiss3d::event::{Modifiers, WindowEvent};
use kiss3d::post_processing::Tonemap;
use kiss3d::window::{CanvasSetup, NumSamples, Window};
use web_time::Instant;

use super::camera::CameraSetting;
use super::keyboard::Keyboard;
use super::paint::{Frame, Painter, Quality, Shot, clear_color, grid_for};
use super::pictures::Views;
use super::presentation::Background;
use super::studio::Studio;
use super::ui::Interface;
use crate::scene::Figure;
pub(crate) use desktop::{Opening, open};

const SIZE: [u32; 2] = [1280, 720];
/// kiss3d does not say when the window is uncovered, so an idle one is redrawn now and then.
const IDLE_REDRAW: Duration = Duration::from_secs(10);
/// Often enough for a progress bar, and seldom enough to leave the work its processor.
const BUSY_REDRAW: Duration = Duration::from_millis(200);
/// egui gets input a frame late, shows what that opens in the next, and needs one more to settle its layout.
const FRAMES_AFTER_INPUT: u32 = 4;
/// Seconds. After a longer stall the motion carries on from where it was.
const LONGEST_FRAME: f64 = 0.5;

struct Running {
    window: Window,
    quality: Quality,
    studio: Studio,
    interface: Interface,
    keyboard: Keyboard,
    figure: Figure,
    /// One for each figure in view, since each has its own shadows.
    painters: Vec<Painter>,
    /// The studio's revision and its shapes' revision that they have.
    painted: [u64; 2],
    frames_owed: u32,
    advanced: Instant,
    drawn: Instant,
}

fn canvas_setup(quality: Quality) -> CanvasSetup {
    CanvasSetup { samples: NumSamples::from_u32(quality.samples).unwrap_or(NumSamples::One), ..CanvasSetup::default() }
}

impl Running {
    fn new(mut window: Window, quality: Quality, studio: Studio, camera: CameraSetting) -> Running {
        window.set_tonemap(Tonemap::None);
        window.set_shadows_enabled(false);
        let mut interface = Interface::new(window.egui_context(), camera);
        interface.options.detail = quality.detail;
        Running {
            quality: Quality { samples: window.samples(), ..quality },
            figure: Figure::new(studio.model(), quality.detail),
            painted: [studio.revision, studio.shape_revision],
            keyboard: Keyboard::default(),
            painters: Vec::new(),
            frames_owed: FRAMES_AFTER_INPUT,
            advanced: Instant::now(),
            drawn: Instant::now(),
            window,
            studio,
            interface,
        }
    }

    fn take_input(&mut self) {
        // kiss3d resizes its textures here, and wgpu would panic at a size that it cannot make.
        let resizing = Context::get().device.push_error_scope(wgpu::ErrorFilter::Validation);
        self.window.canvas_mut().poll_events();
        drop(resizing.pop());

        let is_typing = self.window.egui_context().text_edit_focused() || self.interface.has_a_dialog();
        let events = take_events(&self.window, is_typing);
        for command in self.keyboard.commands(&events, is_typing) {
            self.interface.run(command, &mut self.studio);
        }
        if !events.is_empty() {
            self.wake();
        }
    }

    /// Something has happened that may show.
    fn wake(&mut self) {
        (self.frames_owed, self.studio.live.is_disturbed) = (FRAMES_AFTER_INPUT, true);
    }

    /// Whether no frame is needed now. The studio's time then stands still.
    fn rests(&mut self, is_hidden: bool) -> bool {
        let interval = if self.studio.jobs.is_empty() { IDLE_REDRAW } else { BUSY_REDRAW };
        let has_news = self.interface.has_stale_notice() || self.studio.notice.is_some();
        let is_idle = self.frames_owed == 0 && self.drawn.elapsed() < interval && !has_news;
        let rests = is_idle || is_hidden || self.window.size().min_element() == 0;
        if rests {
            self.advanced = Instant::now();
        }
        rests
    }

    /// Returns the views of each figure, or `None` once the window has closed.
    async fn draw(&mut self) -> Option<Vec<Views>> {
        let seconds = std::mem::replace(&mut self.advanced, Instant::now()).elapsed().as_secs_f64();
        let job_count = self.studio.jobs.len();
        let is_moving = self.studio.advance(seconds.min(LONGEST_FRAME));
        let has_finished_one = self.studio.jobs.len() < job_count;
        self.frames_owed = if has_finished_one {
            FRAMES_AFTER_INPUT
        } else {
            self.frames_owed.saturating_sub(1).max(is_moving.into())
        };
        let scenes = self.studio.scenes(self.interface.options);
        self.update_painters(scenes.len());

        let Running { window, studio, interface, figure, .. } = self;
        let steady_position = studio.steady_position();
        window.draw_ui(|context| interface.show(context, studio, figure, &scenes));
        let figures = interface.views_in_pixels(window.scale_factor() as f32, window.size().into());
        // A window cannot be seen through, so it shows the page that such a picture usually goes on.
        let background = match studio.presentation.background {
            Background::Transparent => Background::Color(Background::Transparent.paper()),
            own => own,
        };
        let [red, green, blue, alpha] = clear_color(background);
        window.set_background_color(kiss3d::color::Color::new(red, green, blue, alpha));
        let (selected, stage, grid) = (studio.selected, &studio.stage, grid_for(&studio.stage));
        let prepared = self.painters.iter().zip(&scenes).zip(&figures).map(|((painter, scene), views)| {
            painter.prepare(&Shot { scene, background, selected, stage, steady_position, grid, views })
        });
        let is_open = window.render(None, None, None, None, Some(&mut Frame(prepared.collect())), None).await;
        is_open.then_some(figures)
    }

    /// Call it once the frame is on the screen.
    fn finish_frame(&mut self) {
        self.drawn = Instant::now();
        self.interface.frame_time += 0.1 * ((self.drawn - self.advanced).as_secs_f64() - self.interface.frame_time);
    }

    /// Gives the GPU whatever has changed in the model.
    fn update_painters(&mut self, count: usize) {
        let (model, now) = (self.studio.model(), [self.studio.revision, self.studio.shape_revision]);
        let [revision, shape_revision] = std::mem::replace(&mut self.painted, now);
        if shape_revision != now[1] {
            self.figure = Figure::new(model, self.quality.detail);
            self.painters.iter_mut().for_each(|painter| painter.set_figure(&self.figure));
        }
        let has_new_painter = self.painters.len() < count;
        while self.painters.len() < count {
            let gpu = Context::get();
            let (device, queue) = ((*gpu.device).clone(), (*gpu.queue).clone());
            self.painters.push(Painter::new(device, queue, Context::render_format(), self.quality, &self.figure));
        }
        if std::mem::take(&mut self.interface.has_stale_prints) || has_new_painter || revision != now[0] {
            self.painters.iter_mut().for_each(|painter| painter.set_prints(model));
        }
    }
}

/// egui gets keys only while it is typed into, or Space would also press its buttons.
fn take_events(window: &Window, is_typing: bool) -> Vec<WindowEvent> {
    let mut manager = window.events();
    let mut is_shortcut = false;
    let events = manager.iter().map(|mut event| {
        if let WindowEvent::Key(_, _, modifiers) = event.value {
            is_shortcut =
                modifiers.intersects(Modifiers::Control | Modifiers::Super) && !modifiers.contains(Modifiers::Alt);
        }
        // kiss3d sends the letter of a shortcut such as Ctrl+A as if it had been typed.
        let is_stray_letter = is_shortcut && matches!(event.value, WindowEvent::Char(_));
        let is_for_the_rig = event.value.is_keyboard_event() && (!is_typing || is_stray_letter);
        // kiss3d would close the window at once, whatever is unsaved.
        event.inhibited = is_for_the_rig || event.value == WindowEvent::Close;
        event.value
    });
    events.collect()
}
