//! The legend of keys, and a searchable list of groups, muscles and coordinates.

use kiss3d::egui::{self, Align2, Rect, Response, ScrollArea, Sense, Stroke, TextEdit, Ui, vec2};

use super::theme::{self, FAINT, JOINT, MUSCLE, RAISED, SELECTED, TEXT, WELL};
use super::{Interface, effort, what_if};
use crate::contraction::ControlId;
use crate::kinematics::Coordinate;
use crate::scene::{Part, Show};
use crate::viewer::studio::Studio;

pub(super) const ROW_HEIGHT: f32 = 19.0;
const BAR_WIDTH: f32 = 70.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Muscles,
    Coordinates,
    Physics,
    WhatIf,
}

#[derive(Default)]
pub(super) struct List {
    pub wants_focus: bool,
    search: String,
    tab: Tab,
    had_a_what_if: bool,
}

impl List {
    pub fn clear_search(&mut self) {
        self.search.clear();
    }
}

impl Interface {
    pub(super) fn list(&mut self, ui: &mut Ui, studio: &mut Studio) {
        let has_a_what_if = studio.what_if().is_some();
        if std::mem::replace(&mut self.list.had_a_what_if, has_a_what_if) != has_a_what_if {
            self.list.tab = if has_a_what_if { Tab::WhatIf } else { Tab::Muscles };
        }
        ui.add_space(5.0);
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.list.tab, Tab::Muscles, "Muscles");
            ui.selectable_value(&mut self.list.tab, Tab::Coordinates, "Coordinates");
            if !studio.model().secondary.is_empty() && !has_a_what_if {
                ui.selectable_value(&mut self.list.tab, Tab::Physics, "Physics");
            }
            if has_a_what_if {
                ui.selectable_value(&mut self.list.tab, Tab::WhatIf, "What if");
            }
        });
        if self.list.tab == Tab::WhatIf {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| what_if::comparison(ui, studio));
            return;
        }
        if self.list.tab == Tab::Physics {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.physics_tab(ui, studio));
            return;
        }
        let field = ui.horizontal(|ui| {
            let field = ui.add(
                TextEdit::singleline(&mut self.list.search)
                    .hint_text("Search")
                    .desired_width(ui.available_width() - 66.0),
            );
            if ui.button("Relax").on_hover_text("Let go of every slider").clicked() {
                studio.input.performer.clear_sliders();
            }
            field
        });
        if std::mem::take(&mut self.list.wants_focus) {
            field.inner.request_focus();
        }
        if !studio.presentation.only.is_empty() {
            ui.horizontal(|ui| {
                let [shown, all] = [studio.presentation.muscles(studio.model()).len(), studio.model().muscles().len()];
                ui.label(theme::faint(format!("{shown} of {all} muscles")));
                if ui.button("Show all").clicked() {
                    studio.presentation.only.clear();
                }
            });
        }
        let search = self.list.search.to_lowercase();
        let is_found = |name: &str| search.split_whitespace().all(|word| name.to_lowercase().contains(word));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            match self.list.tab {
                Tab::Muscles => {
                    if search.is_empty() {
                        effort::ranking(ui, studio);
                    }
                    controls(ui, studio, is_found);
                }
                _ => coordinates(ui, studio, is_found),
            }
        });
    }
}

fn controls(ui: &mut Ui, studio: &mut Studio, is_found: impl Fn(&str) -> bool) {
    let model = studio.model();
    let mut sections = [("Hold a key", Vec::new()), ("Groups", Vec::new()), ("Muscles", Vec::new())];
    for (index, control) in model.controls.all.iter().enumerate().filter(|(_, control)| is_found(&control.label.name)) {
        let section = if control.key.is_some() {
            0
        } else {
            2 - usize::from(model.controls.as_muscle(ControlId(index)).is_none())
        };
        sections[section].1.push(ControlId(index));
    }
    if sections.iter().all(|(_, ids)| ids.is_empty()) {
        theme::heading(ui, if model.controls.all.is_empty() { "No muscles yet" } else { "Nothing found" });
    }
    for (title, ids) in sections.into_iter().filter(|(_, ids)| !ids.is_empty()) {
        theme::heading(ui, title);
        ui.add_space(3.0);
        ids.into_iter().for_each(|id| control_row(ui, studio, id));
    }
}

/// A row that senses clicks, split into the part for its name and the part for its bar.
pub(super) fn row(ui: &mut Ui, height: f32) -> Option<(Response, Rect, Rect)> {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
    let (name, bar) = area.split_left_right_at_x(area.right() - BAR_WIDTH - 12.0);
    if response.hovered() {
        ui.painter().rect_filled(area, 3.0, RAISED);
    }
    ui.is_rect_visible(area).then_some((response, name, bar.shrink2(vec2(6.0, 0.0))))
}

pub(super) fn control_row(ui: &mut Ui, studio: &mut Studio, id: ControlId) {
    let Some((response, mut name, bar)) = row(ui, ROW_HEIGHT) else { return };
    let (model, pose) = (&studio.project.model, studio.pose());
    let control = &model.controls.all[id.0];
    let part = model.controls.as_muscle(id).map(Part::Muscle);
    if let Some(key) = control.key {
        let cap = Rect::from_center_size(name.left_center() + vec2(9.0, 0.0), vec2(16.0, 16.0));
        let is_held = studio.input.performer.is_held(key);
        ui.painter().rect_filled(cap, 3.0, if is_held { SELECTED } else { RAISED });
        theme::text_in(ui, cap, Align2::CENTER_CENTER, &key.to_string(), if is_held { WELL } else { TEXT });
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
    let is_selected = part.is_some() && part == studio.selected;
    theme::text_in(
        ui,
        name.translate(vec2(2.0, 0.0)),
        Align2::LEFT_CENTER,
        &control.label.name,
        if is_selected { SELECTED } else { TEXT },
    );

    // A group is as contracted as its slackest member.
    let levels = control
        .members
        .iter()
        .filter(|(_, weight)| *weight > 0.0)
        .map(|&(muscle, weight)| pose.muscle(muscle).contraction / weight);
    theme::bar(ui, bar.shrink2(vec2(0.0, 5.5)), [0.0, levels.reduce(f64::min).unwrap_or(0.0)], MUSCLE);
    let slider = ui.interact(bar.expand2(vec2(5.0, 0.0)), response.id.with("slider"), Sense::click_and_drag());
    if let Some(pointer) = slider.interact_pointer_pos() {
        studio.input.performer.set_slider(control, f64::from(egui::remap(pointer.x, bar.x_range(), 0.0..=1.0)));
    }
    let knob = egui::pos2(egui::lerp(bar.x_range(), studio.input.performer.slider(control) as f32), bar.center().y);
    ui.painter().circle(knob, if slider.hovered() { 5.5 } else { 4.0 }, FAINT, Stroke::new(1.0, WELL));
    if response.clicked() && part.is_some() {
        studio.selected = part;
    }
    if eye_response.on_hover_text("Show only the muscles that have an eye").clicked() {
        studio.presentation.only.retain(|name| *name != control.label.name);
        studio.presentation.only.extend((!is_shown_alone).then(|| control.label.name.clone()));
        if studio.showing.now(model, studio.revision).0 == Show::Skin {
            studio.showing.choose(Some(Show::Muscles));
        }
    }
    if let Some(description) = &control.label.description {
        response.on_hover_text(description);
    }
}

fn coordinates(ui: &mut Ui, studio: &mut Studio, is_found: impl Fn(&str) -> bool) {
    let pose = studio.pose();
    let mut clicked = None;
    for (coordinate, &value) in pose
        .model
        .skeleton
        .coordinates
        .iter()
        .zip(&pose.state.kinematics.coordinates)
        .filter(|(each, _)| is_found(&each.name))
    {
        if coordinate_row(ui, coordinate, value) {
            clicked = Some(Part::Bone(pose.model.skeleton.joints[coordinate.joint.0].bone));
        }
    }
    studio.selected = clicked.or(studio.selected);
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
