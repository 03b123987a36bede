//! The row above a timeline: the choice of sequence, the buttons that play it, and its speed.

use kiss3d::egui::{Button, ComboBox, Ui};

use super::theme::faint;
use crate::viewer::studio::{SPEEDS, Studio};

const REST_POSE: &str = "rest pose";

pub(super) fn transport(ui: &mut Ui, studio: &mut Studio) {
    let mut index = studio.playhead.index();
    let names: Vec<&str> = studio.project.sequences.iter().map(|sequence| sequence.name()).chain([REST_POSE]).collect();
    ComboBox::from_id_salt("sequence")
        .width(130.0)
        .show_index(ui, &mut index, names.len(), |index| *names.get(index).unwrap_or(&REST_POSE));
    if index != studio.playhead.index() {
        studio.playhead.choose(&studio.project, index);
    }
    let time = studio.playhead.shown_time();
    let clock = match studio.playhead.sequence() {
        _ if studio.playhead.is_endless => format!("{time:.2} s"),
        Some(sequence) => format!("{time:.2} of {:.2} s", sequence.duration()),
        None => return,
    };
    let play = if studio.playhead.is_still() { "▶" } else { "⏸" };
    let mut button =
        |text: &str, hint: &str| ui.add(Button::new(text).min_size([32.0, 0.0].into())).on_hover_text(hint).clicked();
    if button("⏮", "Restart: Home") {
        studio.reset();
    }
    if button("⏪", "A frame back: comma") {
        studio.playhead.step(-1.0);
    }
    if button(play, "Play or pause: Space") {
        studio.playhead.toggle();
    }
    if button("⏩", "A frame on: full stop") {
        studio.playhead.step(1.0);
    }
    let mut speed = studio.playhead.speed();
    ComboBox::from_id_salt("speed").width(56.0).selected_text(format!("{speed}×")).show_ui(ui, |ui| {
        for choice in SPEEDS {
            ui.selectable_value(&mut speed, choice, format!("{choice}×"));
        }
    });
    studio.playhead.set_speed(speed);
    ui.label(faint(clock));
}
