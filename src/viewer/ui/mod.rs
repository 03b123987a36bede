//! The panels around the view, in egui.

mod effort;
mod inspector;
mod list;
mod markings;
mod overlays;
mod physics;
mod plots;
mod quitting;
mod theme;
mod timeline;
mod toolbar;
mod viewport;

use std::time::{Duration, Instant};

use kiss3d::egui::{self, Panel};

use super::camera::Camera;
use super::keyboard::Command;
use super::studio::{Notice, Studio};

use crate::scene::{Figure, Scene, SceneOptions};

const NOTICE_TIME: Duration = Duration::from_millis(2500);
const FAILURE_TIME: Duration = Duration::from_secs(8);

#[derive(Clone, Copy)]
pub(super) enum Snapshot {
    /// The views, at twice their size on the screen.
    Doubled,
    /// The free view, at 1600 × 1200.
    Poster,
}

/// How the studio is shown, as opposed to what it holds.
#[derive(Default)]
pub(super) struct Interface {
    pub options: SceneOptions,
    pub wanted_snapshot: Option<Snapshot>,
    /// Whether a card's text or a texture must be uploaded again.
    pub has_stale_prints: bool,
    pub wants_to_quit: bool,
    /// Seconds per frame, smoothed.
    pub frame_time: f64,
    shows_names: bool,
    shows_particles: bool,
    shows_help: bool,
    hides_panels: bool,
    viewport: viewport::Viewport,
    list: list::List,
    legend: effort::LegendCard,
    timeline: timeline::Timeline,
    take_dialog: overlays::TakeDialog,
    quit_guard: quitting::QuitGuard,
    /// With the moment when it is taken down.
    notice: Option<(Notice, Instant)>,
}

impl Interface {
    pub fn new(context: &egui::Context) -> Self {
        theme::install(context);
        Interface { has_stale_prints: true, ..Interface::default() }
    }

    pub fn run(&mut self, command: Command, studio: &mut Studio) {
        match command {
            Command::Press(key) => studio.input.performer.press(key),
            Command::Release(key) => studio.input.performer.release(key),
            Command::TogglePlay => studio.playhead.toggle(),
            Command::Reset => studio.reset(),
            Command::Step(frames) => studio.playhead.step(frames),
            Command::Switch(steps) => studio.switch_sequence(steps),
            Command::Speed(steps) => studio.playhead.change_speed(steps),
            Command::Orbit(by) => self.viewport.orbit(by),
            Command::Tug([right, up]) => studio.nudge(self.viewport.direction([right, up, 0.0]), false),
            Command::Nudge => studio.nudge(self.viewport.direction([0.3, 0.0, -0.6]), true),
            Command::Frame => self.viewport.reframe(),
            Command::Escape if self.shows_help => self.shows_help = false,
            Command::Escape if self.viewport.is_dragging_a_point() => studio.cancel_drag(),
            Command::Escape if studio.input.posing.is_pulling() => studio.input.posing.cancel_pull(),
            Command::Escape => studio.selected = None,
            Command::Help => self.shows_help ^= true,
            Command::Panels => {
                self.hides_panels ^= true;
                self.viewport.reframe();
            }
            Command::Record => studio.toggle_recording(),
            Command::StorePose => studio.store_pose(),
            Command::SavePoses => studio.save_key_poses(),
            Command::Edit => studio.toggle_editing(),
            Command::Undo => studio.undo(),
            Command::Redo => studio.redo(),
            Command::Effort => studio.effort.is_shown ^= true,
            Command::Dynamics => studio.next_dynamics(),
            Command::FourViews => self.viewport.toggle_four_views(),
            Command::Snapshot => self.wanted_snapshot = Some(Snapshot::Doubled),
            Command::Export => studio.tell(studio.export()),
            Command::Search => self.list.wants_focus = true,
            Command::Quit => self.wants_to_quit |= self.quit_guard.allows(studio),
        }
    }

    pub fn show(&mut self, context: &egui::Context, studio: &mut Studio, figure: &Figure, scene: &Scene) {
        let whole = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
        let ui = &mut egui::Ui::new(context.clone(), egui::Id::new("studio"), whole);
        if !self.hides_panels {
            Panel::top("toolbar").show(ui, |ui| self.toolbar(ui, studio));
            Panel::left("list").default_size(250.0).size_range(190.0..=420.0).show(ui, |ui| self.list(ui, studio));
            if let Some(part) = studio.selected {
                Panel::right("inspector")
                    .resizable(false)
                    .exact_size(260.0)
                    .show(ui, |ui| inspector::show(ui, studio, part));
            }
            if !studio.project.sequences.is_empty() || studio.physics.body.is_some() {
                Panel::bottom("timeline")
                    .resizable(false)
                    .exact_size(122.0)
                    .show(ui, |ui| self.timeline.show(ui, studio));
            }
        }
        let area = ui.available_rect_before_wrap();
        self.viewport.show(ui, area, studio, figure, scene);
        for view in self.viewport.followed_views(studio) {
            markings::mark_posing(ui, view, studio);
            if self.shows_particles {
                markings::mark_particles(ui, view, studio);
            }
            if self.shows_names {
                markings::label_parts(ui, view, studio, self.options);
            }
        }

        if let Some(notice) = studio.notice.take() {
            let until = Instant::now() + if notice.is_failure { FAILURE_TIME } else { NOTICE_TIME };
            self.notice = Some((notice, until));
        }
        self.notice.take_if(|(_, until)| *until <= Instant::now());
        overlays::status(context, area, studio, self.notice.as_ref().map(|(notice, _)| notice));
        self.legend.show(ui, area, studio);
        overlays::diagnostics(context, area, studio);
        overlays::help(context, &mut self.shows_help);
        self.take_dialog.show(context, studio);
    }

    /// Whether a frame is needed to take a notice down.
    pub fn has_stale_notice(&self) -> bool {
        self.notice.as_ref().is_some_and(|(_, until)| *until <= Instant::now())
    }

    /// Each view's camera with its left, top, width and height, inside a frame of `size`.
    pub fn views_in_pixels(&self, pixels_per_point: f32, size: [u32; 2]) -> Vec<(Camera, [f32; 4])> {
        let frame = egui::Rect::from_min_size(egui::Pos2::ZERO, size.map(|side| side as f32).into());
        let views = self.viewport.views().map(|(camera, area)| (camera, (area * pixels_per_point).intersect(frame)));
        let views = views.filter(|(_, area)| area.width() >= 1.0 && area.height() >= 1.0);
        views.map(|(camera, area)| (camera, [area.left(), area.top(), area.width(), area.height()])).collect()
    }
}
