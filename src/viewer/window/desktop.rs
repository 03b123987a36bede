//! The loop of a window of its own, which watches the files on the disk.

use std::panic;
use std::time::Duration;

use kiss3d::context::Context;
use kiss3d::window::Window;

use super::visibility::Visibility;
use super::watch::Watch;
use super::{Running, SIZE, canvas_setup};
use crate::diagnostic::{Diagnostic, Error};
use crate::dynamics::DynamicsOptions;
use crate::loads::LoadOptions;
use crate::project::Project;
use crate::scene::Show;
use crate::spec::sequence::DynamicsMode;
use crate::viewer::camera::CameraSetting;
use crate::viewer::paint::{Quality, find_adapter};
use crate::viewer::pictures::save_picture;
use crate::viewer::presentation::Presentation;
use crate::viewer::studio::{Effort, Origin, Physics, Studio};
use crate::what_if::Change;

const IDLE_NAP: Duration = Duration::from_millis(8);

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
    let mut watch = Watch::new(&origin.watched);
    let mut title = title_of(&project);
    let (window, quality) = create_window(&title)?;
    let mut studio = Studio::new(project, origin);
    studio.playhead.is_playing = !opening.is_paused;
    studio.showing.choose(opening.show);
    studio.presentation = opening.presentation;
    studio.effort = Effort::new(opening.options, opening.shows_effort);
    studio.physics = opening.dynamics.map_or_else(Physics::default, |(mode, settings)| Physics::new(mode, settings));
    studio.set_changes(opening.changes)?;
    let (mut running, visibility) = (Running::new(window, quality, studio, opening.camera), Visibility::new());
    let mut watched_revision = running.studio.revision;

    while !running.interface.wants_to_quit {
        running.take_input();
        follow_files(&mut running, &mut watch, report);
        if std::mem::replace(&mut watched_revision, running.studio.revision) != watched_revision {
            watch.add(&running.studio.origin.watched);
        }
        let largest = Context::get().device.limits().max_texture_dimension_2d;
        let is_too_large = running.window.size().max_element() > largest;
        let wanted_title = match is_too_large {
            true => format!("Sinew cannot draw more than {largest} pixels a side: make this window smaller"),
            false => title_of(&running.studio.project),
        };
        if std::mem::replace(&mut title, wanted_title) != title {
            running.window.set_title(&title);
        }
        if running.rests(is_too_large || visibility.is_hidden()) || watch.is_settling() {
            std::thread::sleep(IDLE_NAP);
            continue;
        }

        let Some(figures) = pollster::block_on(running.draw()) else { break };
        if let Some(kind) = running.interface.wanted_snapshot.take() {
            save_picture(&mut running.studio, &figures, running.interface.options, kind);
        }
        // With frames queued up, a save or a key would show only after all of them.
        let _ = Context::get().device.poll(wgpu::PollType::wait_indefinitely());
        // Where nothing waits for the screen, such as a minimised window, this keeps the loop from spinning.
        std::thread::sleep(IDLE_NAP.saturating_sub(running.advanced.elapsed()));
        running.finish_frame();
    }
    running.interface.close(&mut running.studio);
    Ok(())
}

fn title_of(project: &Project) -> String {
    format!("Sinew: {}", project.model.source().name)
}

/// Opens dropped files, reloads saved ones, and keeps a copy of unsaved work.
fn follow_files(running: &mut Running, watch: &mut Watch, report: &dyn Fn(&[Diagnostic])) {
    let Running { window, studio, interface, .. } = running;
    let dropped = window.canvas_mut().take_dropped_files();
    if !dropped.is_empty() {
        interface.open(studio, &dropped);
    }
    watch.accept(&std::mem::take(&mut studio.just_saved));
    let has_changed = watch.has_changed();
    if has_changed {
        studio.reload();
        watch.add(&studio.origin.watched);
        report(&studio.diagnostics());
    }
    interface.files.recovery.keep_up(studio);
    if has_changed || !dropped.is_empty() {
        running.wake();
    }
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

    // kiss3d and winit panic where they cannot open a window.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let opened = panic::catch_unwind(|| {
        pollster::block_on(Window::new_with_setup(title, SIZE[0], SIZE[1], canvas_setup(quality)))
    });
    panic::set_hook(usual_hook);
    let window = opened.map_err(|cause| {
        let cause = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied()).unwrap_or_default();
        // winit's text names a place in its own source, which is no help to anyone.
        let reason = if cause.contains("XOpenDisplay") { "it does not answer" } else { cause.lines().next().unwrap_or_default() };
        let libraries = "on Debian or Ubuntu a window needs: apt install mesa-vulkan-drivers libvulkan1 libxkbcommon-x11-0 libxcursor1 libxi6";
        Error::new(format!("cannot open a window on the display: {reason}"), format!("{libraries}; {alternatives}"))
    })?;
    Ok((window, quality))
}
