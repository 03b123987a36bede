//! Opens the window and runs its loop.

use std::panic;
use std::time::{Duration, Instant};

use kiss3d::context::Context;
use kiss3d::event::{Modifiers, WindowEvent};
use kiss3d::post_processing::Tonemap;
use kiss3d::window::{CanvasSetup, NumSamples, Window};

use super::camera::CameraSetting;
use super::keyboard::Keyboard;
use super::paint::{Frame, Painter, Quality, Shot, clear_color, find_adapter, grid_for};
use super::pictures::save_picture;
use super::presentation::{Background, Presentation};
use super::studio::{Effort, Origin, Physics, Studio};
use super::ui::Interface;
use super::visibility::Visibility;
use super::watch::Watch;
use crate::diagnostic::{Diagnostic, Error};
use crate::dynamics::DynamicsOptions;
use crate::loads::LoadOptions;
use crate::project::Project;
use crate::scene::{Figure, Show};
use crate::spec::sequence::DynamicsMode;
use crate::what_if::Change;

const SIZE: [u32; 2] = [1280, 720];
const IDLE_NAP: Duration = Duration::from_millis(8);
/// kiss3d does not say when the window is uncovered, so an idle one is redrawn now and then.
const IDLE_REDRAW: Duration = Duration::from_secs(10);
/// Often enough for a progress bar, and seldom enough to leave the work its processor.
const BUSY_REDRAW: Duration = Duration::from_millis(200);
/// egui gets input a frame late, shows what that opens in the next, and needs one more to settle its layout.
const FRAMES_AFTER_INPUT: u32 = 4;
/// Seconds. After a longer stall the motion carries on from where it was.
const LONGEST_FRAME: f64 = 0.5;

/// How the studio starts.
#[derive(Default)]
pub(crate) struct Opening {
    pub is_paused: bool,
    pub shows_effort: bool,
    pub show: Option<Show>,
    pub presentation: Presentation,
    pub camera: CameraSetting,
    pub changes: Vec<Change>,
    pub options: LoadOptions,
    /// The mode to start in, if any, and the step and the assist for whenever there is one.
    pub dynamics: Option<(Option<DynamicsMode>, DynamicsOptions)>,
}

/// Runs until the window is closed. `report` hears the errors or the warnings of each reload.
pub(crate) fn open(
    project: Project,
    origin: Origin,
    opening: Opening,
    report: &dyn Fn(&[Diagnostic]),
) -> Result<(), Error> {
    let watch = Watch::new(&origin.watched);
    let mut studio = Studio::new(project, origin);
    let (window, quality) = create_window(&title(&studio))?;
    studio.playhead.is_playing = !opening.is_paused;
    studio.showing.choose(opening.show);
    studio.presentation = opening.presentation;
    studio.effort = Effort::new(opening.options, opening.shows_effort);
    studio.physics = opening.dynamics.map_or_else(Physics::default, |(mode, settings)| Physics::new(mode, settings));
    studio.set_changes(opening.changes)?;
    let mut interface = Interface::new(window.egui_context(), opening.camera);
    interface.options.detail = quality.detail;
    let mut running = Running {
        figure: Figure::new(studio.model(), quality.detail),
        painted: [studio.revision, studio.shape_revision],
        title: title(&studio),
        keyboard: Keyboard::default(),
        visibility: Visibility::new(),
        painters: Vec::new(),
        frames_owed: FRAMES_AFTER_INPUT,
        advanced: Instant::now(),
        drawn: Instant::now(),
        window,
        quality,
        watch,
        studio,
        interface,
    };
    while !running.interface.wants_to_quit {
        running.take_input(report);
        if running.should_wait() {
            std::thread::sleep(IDLE_NAP);
        } else if !running.draw() {
            break;
        }
    }
    running.interface.close(&mut running.studio);
    Ok(())
}

fn title(studio: &Studio) -> String {
    format!("Sinew: {}", studio.model().source().name)
}

struct Running {
    window: Window,
    title: String,
    quality: Quality,
    studio: Studio,
    interface: Interface,
    keyboard: Keyboard,
    watch: Watch,
    visibility: Visibility,
    figure: Figure,
    /// One for each figure in view, since each has its own shadows.
    painters: Vec<Painter>,
    /// The studio's revision and its shapes' revision that they have.
    painted: [u64; 2],
    frames_owed: u32,
    advanced: Instant,
    drawn: Instant,
}

impl Running {
    fn take_input(&mut self, report: &dyn Fn(&[Diagnostic])) {
        let Running { window, studio, interface, watch, .. } = self;
        // kiss3d resizes its textures here, and wgpu would panic at a size that it cannot make.
        let resizing = Context::get().device.push_error_scope(wgpu::ErrorFilter::Validation);
        window.canvas_mut().poll_events();
        drop(resizing.pop());

        let is_typing = window.egui_context().text_edit_focused() || interface.has_a_dialog();
        let events = take_events(window, is_typing);
        self.keyboard.commands(&events, is_typing).into_iter().for_each(|command| interface.run(command, studio));
        let dropped = window.canvas_mut().take_dropped_files();
        if !dropped.is_empty() {
            interface.open(studio, &dropped);
        }
        watch.accept(&std::mem::take(&mut studio.just_saved));
        let has_changed = watch.has_changed();
        if has_changed {
            studio.reload();
            watch.add(&studio.origin.watched);
            report(
                &studio
                    .load_error
                    .as_ref()
                    .map_or_else(|| studio.project.warnings(), |error| error.diagnostics().to_vec()),
            );
        }
        if has_changed || !dropped.is_empty() || !events.is_empty() {
            (self.frames_owed, studio.live.is_disturbed) = (FRAMES_AFTER_INPUT, true);
        }
        interface.files.recovery.keep_up(studio);
    }

    fn should_wait(&mut self) -> bool {
        let largest = Context::get().device.limits().max_texture_dimension_2d;
        let is_too_large = self.window.size().max_element() > largest;
        let title = match is_too_large {
            true => format!("Sinew cannot draw more than {largest} pixels a side: make this window smaller"),
            false => title(&self.studio),
        };
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        let interval = if self.studio.jobs.is_empty() { IDLE_REDRAW } else { BUSY_REDRAW };
        let has_news = self.interface.has_stale_notice() || self.studio.notice.is_some();
        let is_idle = self.frames_owed == 0 && self.drawn.elapsed() < interval && !has_news;
        let is_idle = is_idle || is_too_large || self.window.size().min_element() == 0 || self.visibility.is_hidden();
        if is_idle {
            self.advanced = Instant::now();
        }
        is_idle || self.watch.is_settling()
    }

    /// Returns whether the window is still open.
    fn draw(&mut self) -> bool {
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
        let is_open =
            pollster::block_on(window.render(None, None, None, None, Some(&mut Frame(prepared.collect())), None));
        if let Some(kind) = interface.wanted_snapshot.take() {
            save_picture(studio, &figures, interface.options, kind);
        }
        // With frames queued up, a save or a key would show only after all of them.
        let _ = Context::get().device.poll(wgpu::PollType::wait_indefinitely());
        // Where nothing waits for the screen, such as a minimised window, this keeps the loop from spinning.
        std::thread::sleep(IDLE_NAP.saturating_sub(self.advanced.elapsed()));
        self.drawn = Instant::now();
        interface.frame_time += 0.1 * ((self.drawn - self.advanced).as_secs_f64() - interface.frame_time);
        is_open
    }

    /// Gives the GPU whatever has changed in the model.
    fn update_painters(&mut self, count: usize) {
        let (model, now) = (self.studio.model(), [self.studio.revision, self.studio.shape_revision]);
        let [revision, shape_revision] = std::mem::replace(&mut self.painted, now);
        if shape_revision != now[1] {
            self.figure = Figure::new(model, self.quality.detail);
            self.painters.iter_mut().for_each(|painter| painter.set_figure(&self.figure));
        }
        if revision != now[0] {
            self.watch.add(&self.studio.origin.watched);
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

fn create_window(title: &str) -> Result<(Window, Quality), Error> {
    let alternatives = "with no display, `sinew render` draws a picture and `sinew export` writes the motion";
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_vendor = "apple")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err(Error::new("there is no display to open a window on", alternatives));
    }
    let is_software = find_adapter()?.get_info().device_type == wgpu::DeviceType::Cpu;
    let quality = if is_software { Quality::QUICK } else { Quality::FINE };
    let setup = CanvasSetup {
        samples: NumSamples::from_u32(quality.samples).unwrap_or(NumSamples::One),
        ..CanvasSetup::default()
    };

    // kiss3d and winit panic where they cannot open a window.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let opened = panic::catch_unwind(|| pollster::block_on(Window::new_with_setup(title, SIZE[0], SIZE[1], setup)));
    panic::set_hook(usual_hook);
    let mut window = opened.map_err(|cause| {
        let cause = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied()).unwrap_or_default();
        // winit's text names a place in its own source, which is no help to anyone.
        let reason = if cause.contains("XOpenDisplay") { "it does not answer" } else { cause.lines().next().unwrap_or_default() };
        let libraries = "on Debian or Ubuntu a window needs: apt install mesa-vulkan-drivers libvulkan1 libxkbcommon-x11-0 libxcursor1 libxi6";
        Error::new(format!("cannot open a window on the display: {reason}"), format!("{libraries}; {alternatives}"))
    })?;
    window.set_tonemap(Tonemap::None);
    window.set_shadows_enabled(false);
    let samples = window.samples();
    Ok((window, Quality { samples, ..quality }))
}
