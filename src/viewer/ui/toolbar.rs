//! The row of switches along the top.

use kiss3d::egui::{Align, Button, Layout, RichText, Ui};

use super::Interface;
use super::files::{Choice, item};
use super::theme::{FAILURE, MUSCLE, faint};
use crate::files::IS_IN_BROWSER;
use crate::scene::Show;
use crate::spec::Color;
use crate::spec::sequence::DynamicsMode;
use crate::viewer::camera::Viewpoint;
use crate::viewer::keyboard::Command;
use crate::viewer::presentation::Background;
use crate::viewer::studio::Studio;

/// In points.
const FRAME_RATE_WIDTH: f32 = 60.0;

const BACKGROUNDS: [(&str, Background); 4] = [
    ("Studio", Background::Studio),
    ("White", Background::Color(Color([1.0; 3]))),
    ("Black", Background::Color(Color([0.0; 3]))),
    ("Transparent", Background::Transparent),
];

const VIEWPOINTS: [(&str, Viewpoint); 5] = [
    ("Front", Viewpoint::Front),
    ("Back", Viewpoint::Back),
    ("Left", Viewpoint::Left),
    ("Right", Viewpoint::Right),
    ("Top", Viewpoint::Top),
];

impl Interface {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, studio: &mut Studio) {
        ui.add_space(3.0);
        ui.horizontal_wrapped(|ui| {
            if !IS_IN_BROWSER {
                ui.label(RichText::new("Sinew").size(16.0).color(MUSCLE));
                ui.add_space(6.0);
                ui.menu_button("File", |ui| self.file_menu(ui, studio));
            }
            ui.menu_button("View", |ui| self.view_menu(ui, studio));
            ui.separator();
            self.switches(ui, studio);
            ui.separator();
            let effort = Button::new("Effort").selected(studio.effort.is_shown);
            self.button(
                ui,
                studio,
                effort,
                "Ctrl+L: how hard each muscle works, and the forces on the body",
                Command::Effort,
            );
            let plots = Button::new("Plots").selected(studio.plots.kind.is_some());
            self.button(
                ui,
                studio,
                plots,
                "Ctrl+P: moment arms over a joint's range, and loads over time",
                Command::Plots,
            );
            dynamics_menu(ui, studio);
            ui.separator();
            self.making(ui, studio);
            ui.separator();
            self.button(ui, studio, Button::new("Help").selected(self.shows_help), "F1", Command::Help);
            if ui.available_size_before_wrap().x > FRAME_RATE_WIDTH {
                let frame_rate = faint(format!("{:.0} fps", self.frame_time.max(1e-3).recip()));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(frame_rate));
            }
        });
        ui.add_space(1.0);
    }

    fn button(&mut self, ui: &mut Ui, studio: &mut Studio, button: Button<'_>, hint: &str, command: Command) {
        if ui.add(button).on_hover_text(hint).clicked() {
            self.run(command, studio);
        }
    }

    /// For what is shown.
    fn switches(&mut self, ui: &mut Ui, studio: &mut Studio) {
        let (shown, _) = studio.shown();
        for (show, label, hint) in [
            (Show::Skin, "Skin", "Its own skin, or one grown over it"),
            (Show::Xray, "X-ray", "The muscles, through the skin"),
        ] {
            if ui.selectable_label(shown == show, label).on_hover_text(hint).clicked() {
                studio.showing.choose(Some(if shown == show { Show::Muscles } else { show }));
            }
        }
        let before = self.options;
        ui.toggle_value(&mut self.options.bones, "Bones");
        ui.toggle_value(&mut self.options.muscles, "Muscles");
        ui.toggle_value(&mut self.options.tendons, "Tendons");
        if self.options != before && matches!(shown, Show::Skin | Show::Bones) {
            // They were hidden, whatever their switches said.
            self.options = before;
            studio.showing.choose(Some(Show::Muscles));
        }
        ui.toggle_value(&mut self.options.axes, "Joint axes");
        ui.toggle_value(&mut studio.presentation.has_labels, "Labels");
    }

    /// For making motions and rigs.
    fn making(&mut self, ui: &mut Ui, studio: &mut Studio) {
        let record = if studio.recording.is_running() {
            RichText::new("⏹ Stop").color(FAILURE)
        } else {
            RichText::new("⏺ Record")
        };
        self.button(
            ui,
            studio,
            Button::new(record),
            "Ctrl+R: save what you play with keys and sliders",
            Command::Record,
        );
        let hint = "Ctrl+K: drag a limb, and put the pose on the timeline";
        self.button(ui, studio, Button::new("Store pose"), hint, Command::StorePose);
        let edit = Button::new("Edit").selected(studio.editing.is_on);
        self.button(ui, studio, edit, "Ctrl+E: build the rig, and edit keys and steps", Command::Edit);
        if studio.key_poses.is_unsaved {
            self.button(ui, studio, Button::new("Save poses"), "Ctrl+Shift+K", Command::SavePoses);
        }
    }

    fn view_menu(&mut self, ui: &mut Ui, studio: &mut Studio) {
        ui.label(faint("Look from"));
        ui.horizontal(|ui| {
            for (name, viewpoint) in VIEWPOINTS {
                if ui.add(Button::new(name).frame_when_inactive(true)).clicked() {
                    self.viewport.look_from(viewpoint, studio);
                }
            }
        });
        let commands = [
            ("Frame the rig", "End", Command::Frame),
            ("Frame the selection", "Shift+End", Command::FrameSelection),
            (if self.viewport.has_four_views() { "One view" } else { "Four views" }, "Ctrl+4", Command::FourViews),
        ];
        for (text, shortcut, command) in commands {
            if item(ui, text, shortcut) {
                self.run(command, studio);
            }
        }
        for (text, choice) in [("Save the camera…", Choice::SaveCamera), ("Open a camera…", Choice::OpenCamera)] {
            if !(IS_IN_BROWSER && choice == Choice::OpenCamera) && ui.button(text).clicked() {
                self.choose_file(choice, studio);
            }
        }
        ui.separator();
        ui.label(faint("Background"));
        ui.horizontal(|ui| {
            for (name, background) in BACKGROUNDS {
                ui.selectable_value(&mut studio.presentation.background, background, name);
            }
        });
    }
}

fn dynamics_menu(ui: &mut Ui, studio: &mut Studio) {
    const CHOICES: [(Option<DynamicsMode>, &str, &str); 4] = [
        (None, "Off", "Contractions pose the figure, which has no weight"),
        (Some(DynamicsMode::Tracking), "Tracking", "The muscles work to follow the motion and keep the balance"),
        (Some(DynamicsMode::Limp), "Limp", "A ragdoll"),
        (Some(DynamicsMode::Driven), "Driven", "The sequence and the keys excite the muscles, against gravity"),
    ];
    let now = studio.physics.mode();
    let title = now.map_or("Dynamics".to_owned(), |mode| format!("Dynamics: {}", mode.name()));
    let menu = ui.menu_button(title, |ui| {
        for (mode, label, hint) in CHOICES {
            if ui.selectable_label(now == mode, label).on_hover_text(hint).clicked() {
                studio.set_dynamics(mode);
            }
        }
    });
    menu.response.on_hover_text("Ctrl+D: give the body weight");
}
