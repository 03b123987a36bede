//! Opens the window and runs its loop.

use std::panic;
use std::path::Path;
use std::time::{Duration, Instant};

use kiss3d::context::Context;
use kiss3d::event::{Modifiers, WindowEvent};
use kiss3d::post_processing::Tonemap;
use kiss3d::window::{CanvasSetup, NumSamples, Window};

use super::keyboard::{Command, Keyboard};
use super::paint::{BACKDROP, Legend, Painter, Photographer, Quality, Shot, find_adapter, grid_for, save_png};
use super::studio::{Effort, Origin, Physics, Studio};
use super::ui::{Interface, Snapshot};
use super::visibility::Visibility;
use super::watch::Watch;
use crate::diagnostic::{Diagnostic, Error};
use crate::dynamics::DynamicsOptions;
use crate::files::output::{Existing, unused_path};
use crate::loads::LoadOptions;
use crate::project::Project;
use crate::scene::{Figure, SceneOptions, Show};
use crate::spec::sequence::DynamicsMode;

const SIZE: [u32; 2] = [1280, 720];
const IDLE_NAP: Duration = Duration::from_millis(8);
/// kiss3d does not say when the window is uncovered, so an idle one is redrawn now and then.
const IDLE_REDRAW: Duration = Duration::from_secs(10);
/// egui gets input a frame late, shows what that opens in the next, and needs one more to settle its layout.
const FRAMES_AFTER_INPUT: u32 = 4;
/// Seconds. After a longer stall the motion carries on from where it was.
const LONGEST_FRAME: f64 = 0.5;

/// How the studio starts.
pub(crate) struct Opening {
    pub is_paused: bool,
    pub shows_effort: bool,
    pub show: Option<Show>,
    pub options: LoadOptions,
    /// The mode to start in, if any, and the step and the assist for whenever there is one.
    pub dynamics: (Option<DynamicsMode>, DynamicsOptions),
}

/// Runs until the window is closed. `report` hears the errors or the warnings of each reload.
pub(crate) fn open(
    project: Project,
    origin: Origin,
    opening: Opening,
    report: &dyn Fn(&[Diagnostic]),
) -> Result<(), Error> {
    let mut watch = Watch::new(&origin.watched);
    let mut title = format!("Sinew: {}", project.model.source().name);
    let (mut window, quality) = create_window(&title)?;
    let mut studio = Studio::new(project, origin);
    studio.playhead.is_playing = !opening.is_paused;
    studio.showing.chosen = opening.show;
    studio.effort = Effort::new(opening.options, opening.shows_effort);
    studio.physics = Physics::new(opening.dynamics.0, opening.dynamics.1);
    let visibility = Visibility::new();
    let mut interface = Interface::new(window.egui_context());
    interface.options.detail = quality.detail;
    let mut figure = Figure::new(studio.model(), quality.detail);
    let gpu = Context::get();
    let mut painter =
        Painter::new((*gpu.device).clone(), (*gpu.queue).clone(), Context::render_format(), quality, &figure);
    let (mut keyboard, mut painted_revision) = (Keyboard::default(), studio.revision);
    let (mut frames_owed, mut advanced, mut drawn) = (FRAMES_AFTER_INPUT, Instant::now(), Instant::now());
    let mut is_too_large = false;

    while !interface.wants_to_quit {
        // kiss3d resizes its textures here, and wgpu would panic at a size that it cannot make.
        let resizing = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        window.canvas_mut().poll_events();
        drop(resizing.pop());
        let largest = gpu.device.limits().max_texture_dimension_2d;
        if std::mem::replace(&mut is_too_large, window.size().max_element() > largest) != is_too_large {
            let notice = format!("Sinew cannot draw more than {largest} pixels a side: make this window smaller");
            window.set_title(if is_too_large { &notice } else { &title });
        }
        let is_typing = window.egui_context().text_edit_focused();
        let events = take_events(&window, is_typing);
        keyboard.commands(&events, is_typing).into_iter().for_each(|command| interface.run(command, &mut studio));
        let dropped = window.canvas_mut().take_dropped_files();
        let has_opened = !dropped.is_empty() && studio.open_dropped(&dropped);
        if has_opened {
            title = format!("Sinew: {}", studio.model().source().name);
            window.set_title(&title);
            interface.run(Command::Frame, &mut studio);
        }
        let has_changed = watch.has_changed();
        if has_changed {
            studio.reload();
        }
        let has_reloaded = has_changed || !dropped.is_empty();
        if has_reloaded {
            watch.add(&studio.origin.watched);
            report(
                &studio
                    .load_error
                    .as_ref()
                    .map_or_else(|| studio.project.warnings(), |error| error.diagnostics().to_vec()),
            );
        }
        if has_reloaded || !events.is_empty() {
            (frames_owed, studio.live.is_disturbed) = (FRAMES_AFTER_INPUT, true);
        }
        let is_idle = frames_owed == 0 && drawn.elapsed() < IDLE_REDRAW && !interface.has_stale_notice();
        let is_idle = is_idle || is_too_large || window.size().min_element() == 0 || visibility.is_hidden();
        if is_idle || watch.is_settling() {
            advanced = if is_idle { Instant::now() } else { advanced };
            std::thread::sleep(IDLE_NAP);
            continue;
        }

        let seconds = std::mem::replace(&mut advanced, Instant::now()).elapsed().as_secs_f64();
        let is_moving = studio.advance(seconds.min(LONGEST_FRAME));
        frames_owed = frames_owed.saturating_sub(1).max(u32::from(is_moving));
        if std::mem::replace(&mut painted_revision, studio.revision) != studio.revision {
            figure = Figure::new(studio.model(), quality.detail);
            painter.set_figure(&figure);
            interface.has_stale_prints = true;
        }
        if std::mem::take(&mut interface.has_stale_prints) {
            painter.set_prints(studio.model());
        }
        let scene = studio.scene(interface.options);
        let steady_position = studio.steady_position();
        window.draw_ui(|context| interface.show(context, &mut studio, &figure, &scene));
        let views = interface.views_in_pixels(window.scale_factor() as f32, window.size().into());
        let shot = Shot {
            scene: &scene,
            legend: studio.effort.loads().map(Legend::of),
            selected: studio.selected,
            stage: &studio.stage,
            steady_position,
            grid: grid_for(&studio.stage),
            views: &views,
        };
        if !pollster::block_on(window.render(None, None, None, None, Some(&mut painter.prepare(&shot)), None)) {
            break;
        }
        if let Some(kind) = interface.wanted_snapshot.take() {
            let outcome = snapshot(&studio, &shot, interface.options, kind);
            studio.tell(outcome);
            frames_owed = FRAMES_AFTER_INPUT;
        }
        // With frames queued up, a save or a key would show only after all of them.
        let _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
        // Where nothing waits for the screen, such as a minimised window, this keeps the loop from spinning.
        std::thread::sleep(IDLE_NAP.saturating_sub(advanced.elapsed()));
        drawn = Instant::now();
        interface.frame_time += 0.1 * ((drawn - advanced).as_secs_f64() - interface.frame_time);
    }
    Ok(())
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
    let [red, green, blue] = BACKDROP;
    window.set_background_color(kiss3d::color::Color::new(red, green, blue, 1.0));
    window.set_tonemap(Tonemap::None);
    window.set_shadows_enabled(false);
    let samples = window.samples();
    Ok((window, Quality { samples, ..quality }))
}

/// The views without the panels, at the best quality.
fn snapshot(studio: &Studio, shot: &Shot<'_>, options: SceneOptions, kind: Snapshot) -> Result<String, Error> {
    let [left, top, ..] = shot.views.first().map_or([0.0; 4], |(_, area)| *area);
    let moved = |[x, y, width, height]: [f32; 4]| [x - left, y - top, width, height].map(|pixels| 2.0 * pixels);
    let views: Vec<_> = match kind {
        Snapshot::Doubled => shot.views.iter().map(|&(camera, area)| (camera, moved(area))).collect(),
        Snapshot::Poster => {
            shot.views.last().map(|&(camera, _)| (camera, [0.0, 0.0, 1600.0, 1200.0])).into_iter().collect()
        }
    };
    let size = views
        .last()
        .map_or([1; 2], |(_, [x, y, width, height])| [x + width, y + height].map(|pixels| pixels.ceil() as u32));
    let scene = studio.scene(SceneOptions { detail: Quality::FINE.detail, ..options });
    let picture = Photographer::new(studio.model())?.take(&Shot { views: &views, scene: &scene, ..*shot }, size)?;
    let path = unused_path(Path::new(""), "sinew", "png");
    save_png(picture, &path, Existing::Keep)?;
    Ok(format!("Saved {}", path.display()))
}
