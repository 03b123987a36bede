//! The legend of keys, and a searchable list of groups, muscles and coordinates.

use kiss3d::egui::{ScrollArea, TextEdit, Ui};

use super::rows::{control_row, coordinate_row};
use super::{Interface, effort, theme, what_if};
use crate::contraction::ControlId;
use crate::scene::Part;
use crate::viewer::studio::Studio;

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

    /// A what-if turns to its own tab as it begins, and back as it ends.
    fn tabs(&mut self, ui: &mut Ui, studio: &Studio) {
        let has_a_what_if = studio.what_if().is_some();
        if std::mem::replace(&mut self.had_a_what_if, has_a_what_if) != has_a_what_if {
            self.tab = if has_a_what_if { Tab::WhatIf } else { Tab::Muscles };
        }
        let has_physics = !studio.model().secondary.is_empty() && !has_a_what_if;
        if self.tab == Tab::Physics && !has_physics {
            self.tab = Tab::Muscles;
        }
        ui.add_space(5.0);
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Muscles, "Muscles");
            ui.selectable_value(&mut self.tab, Tab::Coordinates, "Coordinates");
            if has_physics {
                ui.selectable_value(&mut self.tab, Tab::Physics, "Physics");
            }
            if has_a_what_if {
                ui.selectable_value(&mut self.tab, Tab::WhatIf, "What if");
            }
        });
    }

    /// The search field, and the count of the muscles that are shown alone.
    fn filters(&mut self, ui: &mut Ui, studio: &mut Studio) {
        let field = ui.horizontal(|ui| {
            let field = ui.add(
                TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(ui.available_width() - 66.0),
            );
            if ui.button("Relax").on_hover_text("Let go of every slider").clicked() {
                studio.input.performer.clear_sliders();
            }
            field
        });
        if std::mem::take(&mut self.wants_focus) {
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
    }
}

impl Interface {
    pub(super) fn list(&mut self, ui: &mut Ui, studio: &mut Studio) {
        self.list.tabs(ui, studio);
        if self.list.tab == Tab::WhatIf {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| what_if::comparison(ui, studio));
            return;
        }
        if self.list.tab == Tab::Physics {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.physics_tab(ui, studio));
            return;
        }
        self.list.filters(ui, studio);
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
    let (mut keyed, mut groups, mut muscles) = (Vec::new(), Vec::new(), Vec::new());
    for (index, control) in model.controls.all.iter().enumerate().filter(|(_, control)| is_found(&control.label.name)) {
        let id = ControlId(index);
        match (control.key, model.controls.as_muscle(id)) {
            (Some(_), _) => keyed.push(id),
            (None, None) => groups.push(id),
            (None, Some(_)) => muscles.push(id),
        }
    }
    let sections = [("Hold a key", keyed), ("Groups", groups), ("Muscles", muscles)];
    if sections.iter().all(|(_, ids)| ids.is_empty()) {
        theme::heading(ui, if model.controls.all.is_empty() { "No muscles yet" } else { "Nothing found" });
    }
    for (title, ids) in sections.into_iter().filter(|(_, ids)| !ids.is_empty()) {
        theme::heading(ui, title);
        ui.add_space(3.0);
        ids.into_iter().for_each(|id| control_row(ui, studio, id));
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
