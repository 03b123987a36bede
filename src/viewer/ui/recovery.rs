//! The dialog that offers the work which a crash left unsaved.

use kiss3d::egui::{Button, Context, Key};

use super::overlays::dialog;
use super::theme::faint;
use crate::viewer::studio::{Recovery, Studio};

pub(super) fn offer(context: &Context, recovery: &mut Recovery, studio: &mut Studio) {
    let Some(lines) = recovery.offer() else { return };
    dialog("Unsaved work").show(context, |ui| {
        ui.label("Sinew ended last time before this was saved:");
        for line in lines {
            ui.label(faint(line));
        }
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            let [is_entered, is_escaped] =
                [Key::Enter, Key::Escape].map(|key| ui.input(|input| input.key_pressed(key)));
            if ui.add(Button::new("Restore").selected(true)).clicked() || is_entered {
                recovery.restore(studio);
            }
            if ui.button("Discard").clicked() {
                recovery.discard();
            }
            if ui.button("Ask me next time").clicked() || is_escaped {
                recovery.put_off();
            }
        });
    });
}
