//! The panels around the view, in egui.

mod building;
mod dope_sheet;
mod effort;
mod files;
mod guard;
mod handles;
mod inspector;
mod list;
mod markings;
mod overlays;
mod physics;
mod plot_panel;
mod plots;
mod recovery;
mod rows;
mod take_dialog;
mod theme;
mod timeline;
mod toolbar;
mod transport;
mod view;
pub(super) mod viewport;
mod what_if;

use std::path::PathBuf;
use std::time::Duration;

use web_time::Instant;

use kiss3d::egui::{self, Panel, Ui};

use super::camera::CameraSetting;
use super::keyboard::Command;
use super::pictures::{Snapshot, Views};
use super::studio::{Notice, Opened, Origin, PlotKind, Studio, Tool};
use crate::scene::{Figure, Scene, SceneOptions};
use files::Choice;

const NOTICE_TIME: Duration = Duration::from_millis(2500);
const FAILURE_TIME: Duration = Duration::from_secs(8);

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
    pub files: files::FileMenu,
    shows_particles: bool,
    shows_help: bool,
    /// egui gets no keys while nothing is typed into, so Escape is passed on to its menus by these.
    has_a_menu: bool,
    closes_menus: bool,
    pub hides_panels: bool,
    pub viewport: viewport::Viewport,
    list: list::List,
    legend: effort::LegendCard,
    timeline: timeline::Timeline,
    take_dialog: take_dialog::TakeDialog,
    dope_sheet: dope_sheet::DopeSheetPanel,
    guard: guard::Guard,
    /// The project and its revision that were last seen.
    seen: Option<(Opened, u64)>,
    /// With the moment when it is taken down.
    notice: Option<(Notice, Instant)>,
}

impl Interface {
    pub fn new(context: &egui::Context, camera: CameraSetting) -> Self {
        theme::install(context);
        let mut interface = Interface::default();
        interface.viewport.set_camera(camera);
        interface
    }

    /// While it has one, that gets the keys.
    pub fn has_a_dialog(&self) -> bool {
        self.files.dialog.is_some() || self.files.recovery.offer().is_some()
    }

    pub fn open(&mut self, studio: &mut Studio, paths: &[PathBuf]) {
        if self.guard.allows(studio) {
            studio.open(paths);
        }
    }

    /// Before the program ends. Unless the user chose that, unsaved work is offered at the next start.
    pub fn close(&mut self, studio: &mut Studio) {
        studio.stop_jobs();
        if self.wants_to_quit {
            self.files.recovery.remove_own();
        }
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
            Command::FrameSelection => self.viewport.frame_selection(studio),
            Command::Escape if self.has_a_menu => self.closes_menus = true,
            Command::Escape if self.shows_help => self.shows_help = false,
            Command::Escape if self.viewport.is_dragging_a_point() => studio.cancel_drag(),
            Command::Escape if studio.input.posing.is_pulling() => studio.input.posing.cancel_pull(),
            Command::Escape if studio.editing.tool != Tool::Select => studio.editing.tool = Tool::Select,
            Command::Escape if !studio.editing.marks.is_empty() => studio.editing.marks.clear(),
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
            Command::Export => studio.export(),
            Command::New if self.guard.allows(studio) => {
                studio.open_first_of(vec![Origin::new_rig()], Studio::begin_building)
            }
            Command::Open if self.guard.allows(studio) => self.choose_file(Choice::Open, studio),
            Command::New | Command::Open => {}
            Command::SaveAs => self.save_as(studio),
            Command::Copy => studio.copy(),
            Command::Paste => studio.paste(),
            Command::Delete => studio.delete(),
            Command::Plots => studio.show_plot(studio.plots.kind.xor(Some(PlotKind::Sweep))),
            Command::Search => self.list.wants_focus = true,
            Command::Quit => self.wants_to_quit |= self.guard.allows(studio),
        }
    }

    /// Catches up with a project that has been opened or reloaded.
    fn follow(&mut self, context: &egui::Context, studio: &Studio) {
        let before = self.seen.replace((studio.opened, studio.revision));
        if before != self.seen {
            theme::add_fonts_for(context, studio.model());
            self.files.recent.add(&studio.origin);
        }
        if before.is_some_and(|(opened, _)| opened != studio.opened) {
            self.viewport.reframe();
            self.list.clear_search();
        }
    }

    fn panels(&mut self, ui: &mut Ui, studio: &mut Studio) {
        Panel::top("toolbar").show(ui, |ui| self.toolbar(ui, studio));
        Panel::left("list").default_size(250.0).size_range(190.0..=420.0).show(ui, |ui| self.list(ui, studio));
        // In edit mode it stays, so that the view does not shift between the clicks of a tool.
        if studio.selected.is_some() || studio.editing.is_on {
            let inspector = Panel::right("inspector").resizable(false).exact_size(260.0);
            inspector.show(ui, |ui| inspector::show(ui, studio, self.viewport.direction([0.0, 0.0, 1.0])));
        }
        if studio.editing.sheet.is_some() {
            Panel::bottom("dope sheet")
                .resizable(true)
                .default_size(210.0)
                .size_range(130.0..=520.0)
                .show(ui, |ui| self.dope_sheet.show(ui, studio));
        } else if !studio.project.sequences.is_empty() || studio.physics.body.is_some() {
            Panel::bottom("timeline").resizable(false).exact_size(122.0).show(ui, |ui| self.timeline.show(ui, studio));
        }
        if studio.plots.kind.is_some() {
            Panel::bottom("plots")
                .resizable(true)
                .default_size(230.0)
                .size_range(160.0..=520.0)
                .show(ui, |ui| self.plot_panel(ui, studio));
        }
        if studio.editing.is_on {
            Panel::top("tools").show(ui, |ui| building::tools(ui, studio));
        }
    }

    /// `scenes` are the studio's, as they were before this frame's input.
    pub fn show(&mut self, context: &egui::Context, studio: &mut Studio, figure: &Figure, scenes: &[Scene]) {
        self.follow(context, studio);
        if std::mem::take(&mut self.closes_menus) {
            egui::Popup::close_all(context);
        }
        let whole = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
        let (ui, revision) = (&mut Ui::new(context.clone(), egui::Id::new("studio"), whole), studio.revision);
        if !self.hides_panels {
            self.panels(ui, studio);
        }
        let area = ui.available_rect_before_wrap();
        // After an edit, the scenes' ids may mean other parts.
        let scenes = if studio.revision == revision { scenes } else { &[] };
        let legend_height = self.legend.show(ui, area, studio);
        self.viewport.lay_out(area, studio);
        for (view, index) in self.viewport.followed_views(studio) {
            markings::mark_posing(ui, view, studio);
            if self.shows_particles && index == 0 {
                markings::mark_particles(ui, view, studio);
            }
            if let Some(scene) = scenes.get(index).filter(|_| studio.presentation.has_labels) {
                let taken = if view.area.right_top() == area.right_top() { legend_height } else { 0.0 };
                markings::label_parts(ui, view, studio, (scene, figure), taken);
            }
            markings::caption_figure(ui, view, studio, index);
        }
        self.viewport.interact(ui, studio, figure, scenes);

        if let Some(notice) = studio.notice.take() {
            let until = Instant::now() + if notice.is_failure { FAILURE_TIME } else { NOTICE_TIME };
            self.notice = Some((notice, until));
        }
        self.notice.take_if(|(_, until)| *until <= Instant::now());
        overlays::status(context, area, studio, self.notice.as_ref().map(|(notice, _)| notice));
        overlays::jobs(context, area, studio);
        overlays::diagnostics(context, area, studio);
        overlays::help(context, &mut self.shows_help);
        self.take_dialog.show(context, studio);
        recovery::offer(context, &mut self.files.recovery, studio);
        self.show_file_dialogs(context, studio);
        self.has_a_menu = egui::Popup::is_any_open(context);
    }

    /// Whether a frame is needed to take a notice down.
    pub fn has_stale_notice(&self) -> bool {
        self.notice.as_ref().is_some_and(|(_, until)| *until <= Instant::now())
    }

    /// Each figure's views, inside a frame of `size`.
    pub fn views_in_pixels(&self, pixels_per_point: f32, size: [u32; 2]) -> Vec<Views> {
        let frame = egui::Rect::from_min_size(egui::Pos2::ZERO, size.map(|side| side as f32).into());
        let mut figures = vec![Views::new(); 2];
        for (view, figure) in self.viewport.views() {
            let area = (view.area * pixels_per_point).intersect(frame);
            if area.width() >= 1.0 && area.height() >= 1.0 {
                figures[figure].push((view.camera, [area.left(), area.top(), area.width(), area.height()]));
            }
        }
        figures
    }
}
