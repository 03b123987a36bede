//! Live settings for ropes, props and soft bodies. They last until the next reload.

use std::path::Path;

use kiss3d::egui::SliderClamping::{Edits, Never};
use kiss3d::egui::{Slider, TextEdit, Ui};

use super::Interface;
use super::theme::{faint, heading};
use crate::geometry::Vec3;
use crate::scene::{PropLook, prop_look_mut};
use crate::secondary::{ObjectId, SecondaryMotion, SoftBody};
use crate::viewer::pictures::Snapshot;
use crate::viewer::studio::Studio;

impl Interface {
    pub(super) fn physics_tab(&mut self, ui: &mut Ui, studio: &mut Studio) {
        ui.spacing_mut().slider_width = 92.0;
        ui.add_space(4.0);
        ui.checkbox(&mut self.shows_particles, "Show particles and constraints");
        let secondary = &mut studio.project.model.secondary;
        let mut has_changed = world(ui, secondary) | ropes(ui, secondary);
        let model = &mut studio.project.model;
        for index in 0..model.secondary.props.len() {
            let name = model.secondary.props[index].label.name.clone();
            self.has_stale_prints |= card(ui, &name, prop_look_mut(model, index));
        }
        let mut saved = None;
        for (index, body) in model.secondary.soft_bodies.iter_mut().enumerate() {
            heading(ui, &body.label.name);
            has_changed |= stiffness(ui, body);
            saved = ui.button("Save as OBJ").clicked().then_some(index).or(saved);
        }
        if has_changed {
            studio.live.forget_timeline();
            studio.effort.forget();
        }
        if let Some(outcome) = saved.map(|index| studio.live.save_soft_body(studio.model(), index, Path::new(""))) {
            studio.tell(outcome);
        }
        ui.add_space(10.0);
        if ui.button("Save the frame at 1600 × 1200").clicked() {
            self.wanted_snapshot = Some(Snapshot::Poster);
        }
        ui.label(faint("Drag a prop, or click an object. Shift with an arrow tugs, Backspace nudges and Home resets."));
    }
}

fn world(ui: &mut Ui, secondary: &mut SecondaryMotion) -> bool {
    heading(ui, "World");
    let mut gravity = secondary.gravity.norm();
    let has_new_gravity = ui.add(Slider::new(&mut gravity, 0.0..=30.0).clamping(Edits).text("gravity")).changed();
    if has_new_gravity {
        secondary.gravity = secondary.gravity.try_normalize(1e-9).unwrap_or(-Vec3::y()) * gravity;
    }
    has_new_gravity
        | ui.add(Slider::new(&mut secondary.damping, 0.0..=0.2).clamping(Edits).max_decimals(3).text("damping"))
            .changed()
}

/// Ropes that hold one prop share a slider, so that it hangs level.
fn ropes(ui: &mut Ui, secondary: &mut SecondaryMotion) -> bool {
    let mut sets: Vec<(String, Vec<usize>)> = Vec::new();
    for (object, label) in
        secondary.labels().filter(|(object, _)| matches!(object, ObjectId::Prop(_))).chain(secondary.labels())
    {
        let ropes: Vec<usize> = secondary
            .ties(object)
            .map(|(rope, _)| rope)
            .filter(|rope| sets.iter().all(|(_, set)| !set.contains(rope)))
            .collect();
        sets.extend((!ropes.is_empty()).then(|| (label.name.clone(), ropes)));
    }
    if !sets.is_empty() {
        heading(ui, "Rope lengths, m");
    }
    let mut has_changed = false;
    for (name, ropes) in sets {
        let before = secondary.ropes[ropes[0]].length;
        // The slider's range is kept from when it was first shown, or it would run away under the pointer.
        let usual = ui.data_mut(|data| *data.get_temp_mut_or(ui.id().with(&name), before));
        let mut length = before;
        if ui.add(Slider::new(&mut length, 0.4 * usual..=1.8 * usual).clamping(Edits).text(name)).changed() {
            ropes.into_iter().for_each(|rope| secondary.ropes[rope].length *= length / before);
            has_changed = true;
        }
    }
    has_changed
}

/// All its kinds of spring change in proportion. Returns whether they did.
fn stiffness(ui: &mut Ui, body: &mut SoftBody) -> bool {
    let mut stiffness = body.kinds[0].stiffness;
    let slider = Slider::new(&mut stiffness, 100.0..=1e6).logarithmic(true).max_decimals(0).clamping(Never);
    let has_changed = ui.add(slider.text("stiffness")).changed() && stiffness > 0.0;
    if has_changed {
        let factor = stiffness / body.kinds[0].stiffness;
        body.kinds.iter_mut().for_each(|kind| kind.stiffness *= factor);
    }
    has_changed
}

/// Returns whether its print has changed.
fn card(ui: &mut Ui, name: &str, prop: &mut PropLook) -> bool {
    if prop.text.is_some() || prop.sheen.is_some() {
        heading(ui, name);
    }
    let mut has_changed = false;
    if let Some(lines) = &mut prop.text {
        lines.iter_mut().for_each(|line| has_changed |= ui.add(TextEdit::singleline(line).char_limit(60)).changed());
        ui.horizontal(|ui| {
            let mut ink = prop.ink.0.map(|channel| (255.0 * channel).round() as u8);
            if ui.color_edit_button_srgb(&mut ink).changed() {
                (prop.ink.0, has_changed) = (ink.map(|channel| f32::from(channel) / 255.0), true);
            }
            ui.label("ink");
        });
    }
    if let Some(sheen) = &mut prop.sheen {
        ui.add(Slider::new(sheen, 0.0..=1.0).text("sheen"));
    }
    has_changed
}
