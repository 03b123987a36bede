//! The dialog that names the file of a take, or of the stored poses.

use kiss3d::egui::{self, Context};

use super::overlays::dialog;
use super::theme::{FAILURE, faint};
use crate::files::output::Existing;
use crate::viewer::studio::{Recording, Studio, take_path};

#[derive(Default)]
pub(super) struct TakeDialog {
    failure: Option<String>,
    is_open: bool,
    wants_focus: bool,
}

impl TakeDialog {
    pub fn show(&mut self, context: &Context, studio: &mut Studio) {
        let was_open = std::mem::replace(&mut self.is_open, matches!(studio.recording, Recording::Finished { .. }));
        let Recording::Finished { performance, path } = &mut studio.recording else { return };
        let (mut save, mut discard) = (None, false);
        dialog("Save the take").show(context, |ui| {
            ui.label(faint(format!("{:.1} seconds, as a sequence file:", performance.duration())));
            let field = ui.add(egui::TextEdit::singleline(path).desired_width(360.0));
            // A new window spends its first frame unseen, measuring itself.
            if !was_open || std::mem::take(&mut self.wants_focus) {
                self.wants_focus = !was_open;
                field.request_focus();
            }
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            let exists = take_path(path).exists();
            if let Some(text) = self.failure.as_deref().or(exists.then_some("A file of that name exists.")) {
                ui.colored_label(FAILURE, text);
            }
            ui.horizontal(|ui| {
                if ui.add_enabled(!exists, egui::Button::new("Save")).clicked() || (is_entered && !exists) {
                    save = Some(Existing::Keep);
                }
                discard = ui.button("Discard").clicked();
                if exists && ui.button("Replace that file").clicked() {
                    save = Some(Existing::Replace);
                }
            });
            if field.changed() || discard {
                self.failure = None;
            }
        });
        match save.map(|existing| studio.save_take(existing)) {
            Some(Ok(saved)) => studio.tell(Ok(saved)),
            Some(Err(error)) => self.failure = Some(error.diagnostics()[0].message().to_owned()),
            None if discard => studio.recording = Recording::Off,
            None => {}
        }
    }
}
