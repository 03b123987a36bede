//! The rows of the side panels: a name, with a bar beside it.

use kiss3d::egui::{self, Align2, Pos2, Rect, Response, Sense, Stroke, Ui, vec2};

use super::theme::{self, FAINT, JOINT, MUSCLE, RAISED, SELECTED, TEXT, WELL};
use crate::contraction::ControlId;
use crate::kinematics::Coordinate;
use crate::scene::{Part, Show};
use crate::viewer::studio::Studio;

pub(super) const ROW_HEIGHT: f32 = 19.0;
const BAR_WIDTH: f32 = 70.0;

/// A row that senses clicks, split into the part for its name and the part for its bar.
pub(super) fn row(ui: &mut Ui, height: f32) -> Option<(Response, Rect, Rect)> {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
    let (name, bar) = area.split_left_right_at_x(area.right() - BAR_WIDTH - 12.0);
    if response.hovered() {
        ui.painter().rect_filled(area, 3.0, RAISED);
    }
    ui.is_rect_visible(area).then_some((response, name, bar.shrink2(vec2(6.0, 0.0))))
}

/// A muscle or a group, with its key, the eye that shows it alone, and its slider.
pub(super) fn control_row(ui: &mut Ui, studio: &mut Studio, id: ControlId) {
    let Some((response, mut name, bar)) = row(ui, ROW_HEIGHT) else { return };
    let controls = &studio.model().controls;
    let (control, part) = (&controls.all[id.0], controls.as_muscle(id).map(Part::Muscle));
    if let Some(key) = control.key {
        key_cap(ui, name.left_center() + vec2(9.0, 0.0), key, studio.input.performer.is_held(key));
        name.min.x += 22.0;
    }
    let eye = name.split_left_right_at_x(name.right() - 18.0).1;
    let is_shown_alone = studio.presentation.only.contains(&control.label.name);
    let eye_response = ui.interact(eye, response.id.with("eye"), Sense::click());
    if is_shown_alone || response.contains_pointer() {
        let color = if is_shown_alone || eye_response.hovered() { SELECTED } else { FAINT };
        theme::text_in(ui, eye, Align2::CENTER_CENTER, "👁", color);
        name.max.x = eye.left() - 2.0;
    }
    let color = if part.is_some() && part == studio.selected { SELECTED } else { TEXT };
    theme::text_in(ui, name.translate(vec2(2.0, 0.0)), Align2::LEFT_CENTER, &control.label.name, color);
    contraction_slider(ui, &response, bar, studio, id);

    if response.clicked() && part.is_some() {
        studio.selected = part;
    }
    if eye_response.on_hover_text("Show only the muscles that have an eye").clicked() {
        set_shown_alone(studio, id, !is_shown_alone);
    }
    if let Some(description) = &studio.model().controls.all[id.0].label.description {
        response.on_hover_text(description);
    }
}

fn key_cap(ui: &Ui, center: Pos2, key: char, is_held: bool) {
    let cap = Rect::from_center_size(center, vec2(16.0, 16.0));
    ui.painter().rect_filled(cap, 3.0, if is_held { SELECTED } else { RAISED });
    theme::text_in(ui, cap, Align2::CENTER_CENTER, &key.to_string(), if is_held { WELL } else { TEXT });
}

/// The bar shows the contraction from every cause, and the knob only the slider's own.
fn contraction_slider(ui: &Ui, row: &Response, bar: Rect, studio: &mut Studio, id: ControlId) {
    let (control, pose) = (&studio.project.model.controls.all[id.0], studio.pose());
    // A group is as contracted as its slackest member.
    let members = control.members.iter().filter(|(_, weight)| *weight > 0.0);
    let levels = members.map(|&(muscle, weight)| pose.muscle(muscle).contraction / weight);
    theme::bar(ui, bar.shrink2(vec2(0.0, 5.5)), [0.0, levels.reduce(f64::min).unwrap_or(0.0)], MUSCLE);
    let slider = ui.interact(bar.expand2(vec2(5.0, 0.0)), row.id.with("slider"), Sense::click_and_drag());
    if let Some(pointer) = slider.interact_pointer_pos() {
        studio.input.performer.set_slider(control, f64::from(egui::remap(pointer.x, bar.x_range(), 0.0..=1.0)));
    }
    let knob = egui::pos2(egui::lerp(bar.x_range(), studio.input.performer.slider(control) as f32), bar.center().y);
    ui.painter().circle(knob, if slider.hovered() { 5.5 } else { 4.0 }, FAINT, Stroke::new(1.0, WELL));
}

/// It also takes off a skin, which would hide the choice.
fn set_shown_alone(studio: &mut Studio, id: ControlId, is_shown_alone: bool) {
    let name = &studio.project.model.controls.all[id.0].label.name;
    studio.presentation.only.retain(|own| own != name);
    if is_shown_alone {
        studio.presentation.only.push(name.clone());
    }
    if studio.shown().0 == Show::Skin {
        studio.showing.choose(Some(Show::Muscles));
    }
}

/// Returns whether it was clicked.
pub(super) fn coordinate_row(ui: &mut Ui, coordinate: &Coordinate, value: f64) -> bool {
    let Some((response, name, bar)) = row(ui, 1.8 * ROW_HEIGHT) else { return false };
    let [(name, range), (number, bar)] = [name, bar].map(|area| area.shrink(2.0).split_top_bottom_at_fraction(0.5));
    theme::text_in(ui, name, Align2::LEFT_CENTER, &coordinate.name, TEXT);
    theme::text_in(ui, range, Align2::LEFT_CENTER, &coordinate.show_range(), FAINT);
    theme::text_in(ui, number, Align2::RIGHT_CENTER, &coordinate.unit.show(value), TEXT);
    if coordinate.min.is_finite() && coordinate.min < coordinate.max {
        let part = |value: f64| (value - coordinate.min) / (coordinate.max - coordinate.min);
        theme::bar(ui, bar.shrink2(vec2(0.0, 4.0)), [part(coordinate.rest), part(value)], JOINT);
    }
    response.clicked()
}
