//! The row of switches along the top.

use kiss3d::egui::{Align, Button, Layout, RichText, Ui};

use super::Interface;
use super::theme::{FAILURE, MUSCLE, faint};
use crate::scene::Show;
use crate::spec::sequence::DynamicsMode;
use crate::viewer::keyboard::Command;
use crate::viewer::studio::Studio;

impl Interface {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, studio: &mut Studio) {
        let mut clicked = None;
        let mut button = |ui: &mut Ui, button: Button<'_>, is_enabled: bool, hint: &str, command: Command| {
            if ui.add_enabled(is_enabled, button).on_hover_text(hint).clicked() {
                clicked = Some(command);
            }
        };
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            ui.label(RichText::new("Sinew").size(16.0).color(MUSCLE));
            ui.add_space(12.0);
            ui.label(faint("Show"));
            let (shown, _) = studio.showing.now(studio.model());
            for (show, label, hint) in [
                (Show::Skin, "Skin", "Its own skin, or one grown over it"),
                (Show::Xray, "X-ray", "The muscles, through the skin"),
            ] {
                if ui.selectable_label(shown == show, label).on_hover_text(hint).clicked() {
                    studio.showing.chosen = Some(if shown == show { Show::Muscles } else { show });
                }
            }
            let before = self.options;
            ui.toggle_value(&mut self.options.bones, "Bones");
            ui.toggle_value(&mut self.options.muscles, "Muscles");
            ui.toggle_value(&mut self.options.tendons, "Tendons");
            if self.options != before && matches!(shown, Show::Skin | Show::Bones) {
                // They were hidden, whatever their switches said.
                (self.options, studio.showing.chosen) = (before, Some(Show::Muscles));
            }
            ui.toggle_value(&mut self.options.axes, "Joint axes");
            ui.toggle_value(&mut self.shows_names, "Names");
            let effort = Button::new("Effort").selected(studio.effort.is_shown);
            button(ui, effort, true, "Ctrl+L: how hard each muscle works, and the forces on the body", Command::Effort);
            dynamics_menu(ui, studio);
            ui.separator();
            button(
                ui,
                Button::new("Four views").selected(self.viewport.has_four_views()),
                true,
                "Ctrl+4",
                Command::FourViews,
            );
            button(ui, Button::new("Frame"), true, "End", Command::Frame);
            ui.separator();
            let record = if studio.recording.is_running() {
                RichText::new("⏹ Stop").color(FAILURE)
            } else {
                RichText::new("⏺ Record")
            };
            button(ui, Button::new(record), true, "Ctrl+R: save what you play with keys and sliders", Command::Record);
            button(
                ui,
                Button::new("Store pose"),
                true,
                "Ctrl+K: drag a limb, and put the pose on the timeline",
                Command::StorePose,
            );
            if studio.key_poses.is_unsaved {
                button(ui, Button::new("Save poses"), true, "Ctrl+Shift+K", Command::SavePoses);
            }
            let editing = &studio.editing;
            button(
                ui,
                Button::new("Edit").selected(editing.is_on),
                true,
                "Ctrl+E: drag a muscle's points",
                Command::Edit,
            );
            if editing.is_on {
                button(ui, Button::new("Undo"), editing.editor.can_undo(), "Ctrl+Z", Command::Undo);
                button(ui, Button::new("Redo"), editing.editor.can_redo(), "Ctrl+Y", Command::Redo);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                button(ui, Button::new("Help").selected(self.shows_help), true, "F1", Command::Help);
                button(ui, Button::new("Save PNG"), true, "Ctrl+S", Command::Snapshot);
                button(ui, Button::new("Export"), true, "Ctrl+G: every sequence, as one .glb", Command::Export);
                ui.label(faint(format!("{:.0} fps", self.frame_time.max(1e-3).recip())));
            });
        });
        ui.add_space(1.0);
        if let Some(command) = clicked {
            self.run(command, studio);
        }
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
