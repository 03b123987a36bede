//! The timeline of edit mode: a row for each track and each step of the sequence's file.

mod rows;

use kiss3d::egui::{Button, DragValue, Response, Ui};

use super::theme::faint;
use super::transport::transport;
use crate::scene::Part;
use crate::spec::sequence::Ease;
use crate::viewer::studio::{DopeSheet, Mark, Studio};

#[derive(Default)]
pub(super) struct DopeSheetPanel {
    rows: rows::Rows,
}

impl DopeSheetPanel {
    pub fn show(&mut self, ui: &mut Ui, studio: &mut Studio) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            transport(ui, studio);
            ui.separator();
            loop_settings(ui, studio);
            ui.separator();
            self.rows.zoom_buttons(ui);
        });
        ui.horizontal(|ui| {
            if studio.editing.marks.is_empty() { adding(ui, studio) } else { selection_settings(ui, studio) }
        });
        self.rows.show(ui, studio);
        ui.take_available_space();
    }
}

/// A field for a number. It gives the new one once the drag or the typing is over, so that this makes one edit.
fn number_field(ui: &mut Ui, name: &str, now: f64, style: impl Fn(DragValue<'_>) -> DragValue<'_>) -> Option<f64> {
    let id = ui.id().with(name);
    let mut value = ui.data_mut(|data| data.remove_temp::<f64>(id)).unwrap_or(now);
    ui.label(faint(name));
    let field: Response = ui.add(style(DragValue::new(&mut value)).clamp_existing_to_range(false));
    if field.dragged() || field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, value));
        return None;
    }
    (value != now && value.is_finite()).then_some(value)
}

fn seconds(field: DragValue<'_>) -> DragValue<'_> {
    field.speed(0.01).range(0.0..=1e6).max_decimals(3).suffix(" s")
}

fn loop_settings(ui: &mut Ui, studio: &mut Studio) {
    let Some(sheet) = &studio.editing.sheet else { return };
    let (mut is_looping, length) = (sheet.is_looping, sheet.length());
    if ui.checkbox(&mut is_looping, "Loop").changed() {
        studio.edit_sequence(|sheet, _| sheet.set_looping(is_looping));
    }
    if let Some(duration) = number_field(ui, "Length", length, seconds) {
        studio.edit_sequence(|sheet, _| sheet.set_duration(duration));
    }
}

/// For the selected muscle, at the play head.
fn adding(ui: &mut Ui, studio: &mut Studio) {
    if !studio.editing.clipboard.is_empty() && ui.button("Paste").on_hover_text("Ctrl+V: at the play head").clicked() {
        studio.paste();
    }
    let Some(Part::Muscle(muscle)) = studio.selected else {
        ui.label(faint(
            "Click or box keys and steps, and drag them. Double-click a track for a key. Select a muscle to add to it.",
        ));
        return;
    };
    let (name, time) = (studio.model().controls.muscle_label(muscle).name.clone(), studio.written_time());
    let contraction = studio.pose().muscle(muscle).contraction;
    ui.label(faint(format!("At {time:.2} s, for {name}, add")));
    if ui.button("a key").on_hover_text("With the contraction that it has now, so drag its slider first").clicked() {
        studio.edit_sequence(|sheet, _| sheet.key_muscle(&name, time, contraction));
        studio.input.performer.clear_sliders();
    }
    for (text, verb) in [("a contraction", "contract"), ("a release", "release")] {
        if ui.button(text).clicked() {
            studio.edit_sequence(|sheet, _| sheet.add_step(verb, &name, time));
        }
    }
}

fn selection_settings(ui: &mut Ui, studio: &mut Studio) {
    let (Some(sheet), Some(&first)) = (&studio.editing.sheet, studio.editing.marks.first()) else { return };
    let ([start, end], ease) =
        (sheet.span(studio.editing.marks.iter().copied()).unwrap_or_default(), sheet.ease(first));
    let (value, is_contraction) = match first {
        Mark::Key { track, index } => (Some(sheet.tracks[track].keys[index][1]), sheet.tracks[track].is_contraction),
        Mark::Step(index) => (sheet.steps[index].amount, true),
    };
    if let Some(new) = number_field(ui, "At", start, seconds) {
        studio.edit_sequence(|sheet, marks| sheet.retime(marks, |time| time + new - start));
    }
    let percent: fn(DragValue<'_>) -> DragValue<'_> =
        |field| field.speed(1.0).range(1.0..=1e4).max_decimals(1).suffix("%");
    if let Some(percent) = (end > start).then(|| number_field(ui, "Scale", 100.0, percent)).flatten() {
        studio.edit_sequence(|sheet, marks| sheet.retime(marks, |time| start + (time - start) * percent / 100.0));
    }
    let range = if is_contraction { 0.0..=1.0 } else { f64::MIN..=f64::MAX };
    if let Some(new) = value
        .and_then(|now| number_field(ui, "Value", now, |field| field.speed(0.01).range(range.clone()).max_decimals(3)))
    {
        studio.edit_sequence(|sheet, marks| sheet.set_value(marks, new));
    }
    ui.separator();
    for (text, own) in [("Smooth", Ease::Smooth), ("Linear", Ease::Linear)] {
        if ui.add(Button::new(text).selected(ease == own)).clicked() {
            studio.edit_sequence(|sheet, marks| sheet.set_ease(marks, own));
        }
    }
    ui.separator();
    if ui.button("Copy").on_hover_text("Ctrl+C").clicked() {
        studio.copy();
    }
    if ui
        .add_enabled(!studio.editing.clipboard.is_empty(), Button::new("Paste"))
        .on_hover_text("Ctrl+V: at the play head")
        .clicked()
    {
        studio.paste();
    }
    if ui.button("Delete").clicked() {
        studio.edit_sequence(DopeSheet::delete);
    }
}
