//! Edit mode's row of tools, and its part of the inspector.

use kiss3d::egui::{Align, Button, Layout, TextEdit, Ui};

use super::theme::faint;
use crate::geometry::Vec3;
use crate::kinematics::{AxisKind, BoneId, JointKind};
use crate::scene::Part;
use crate::viewer::studio::{Studio, Tool};

const JOINTS: [(&str, Option<JointKind>); 4] = [
    ("Fixed", None),
    ("Hinge", Some(JointKind::Hinge)),
    ("Ball", Some(JointKind::Ball)),
    ("Slide", Some(JointKind::Slide)),
];

pub(super) fn tools(ui: &mut Ui, studio: &mut Studio) {
    let has_muscle = matches!(studio.selected, Some(Part::Muscle(_)));
    let tools = [
        (Tool::Select, "Select", "Click a part, and drag its handles", true),
        (Tool::Bone(None), "Bone", "Add bones, from the end of the selected one", true),
        (Tool::Muscle(None), "Muscle", "Click two points for a muscle", true),
        (Tool::Via, "Via point", "Add a point to the selected muscle's path", has_muscle),
        (Tool::Wrap, "Wrap", "Make the selected muscle go round a joint", has_muscle),
    ];
    ui.add_space(2.0);
    ui.horizontal(|ui| {
        for (tool, text, hint, is_possible) in tools {
            let is_in_hand = std::mem::discriminant(&tool) == std::mem::discriminant(&studio.editing.tool);
            let button = ui.add_enabled(is_possible, Button::new(text).selected(is_in_hand));
            if button.on_hover_text(hint).on_disabled_hover_text(hint).clicked() {
                studio.editing.tool = tool;
            }
        }
        ui.separator();
        let mirror = ui.add_enabled(studio.selected.is_some(), Button::new("Mirror"));
        if mirror.on_hover_text("Give it a twin on the other side, with all that hangs from it").clicked() {
            studio.mirror();
        }
        if ui.add_enabled(studio.selected.is_some(), Button::new("Delete")).clicked() {
            studio.editing.marks.clear();
            studio.delete();
        }
        ui.separator();
        let stack = &studio.editing.undo_stack;
        let (can_undo, can_redo) = (!stack.done.is_empty(), !stack.undone.is_empty());
        if ui.add_enabled(can_undo, Button::new("Undo")).on_hover_text("Ctrl+Z").clicked() {
            studio.undo();
        }
        if ui.add_enabled(can_redo, Button::new("Redo")).on_hover_text("Ctrl+Y").clicked() {
            studio.redo();
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.button("New sequence").clicked() {
                studio.new_sequence();
            }
        });
    });
}

/// The name changes when the field is left.
pub(super) fn name_field(ui: &mut Ui, studio: &mut Studio, part: Part) {
    let name = match part {
        Part::Bone(id) => &studio.model().skeleton.bones[id.0].label.name,
        Part::Muscle(id) => &studio.model().controls.muscle_label(id).name,
        _ => return,
    };
    let id = ui.id().with(("name", name));
    let mut typed = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| name.clone());
    let row = ui.horizontal(|ui| {
        ui.label(faint("Name"));
        ui.add(TextEdit::singleline(&mut typed).id(id).desired_width(180.0))
    });
    if row.inner.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
    } else if row.inner.lost_focus() && typed.trim() != name {
        studio.rename(part, typed.trim());
    }
}

pub(super) fn bone_settings(ui: &mut Ui, studio: &mut Studio, id: BoneId, towards_eye: Vec3) {
    let (skeleton, revision) = (&studio.model().skeleton, studio.revision);
    let kind = skeleton.bones[id.0].joint.map(|joint| skeleton.joints[joint.0].kind);
    let axis = match skeleton.bones[id.0].axes.first().map(|own| &own.kind) {
        Some(AxisKind::Turn { axis, .. } | AxisKind::Slide { axis, .. }) if kind != Some(JointKind::Custom) => {
            Some(*axis)
        }
        _ => None,
    };
    name_field(ui, studio, Part::Bone(id));
    if studio.revision != revision {
        return;
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.label(faint("Joint   "));
        for (text, own) in JOINTS {
            if ui.selectable_label(kind == own, text).clicked() && kind != own {
                studio.set_joint(id, own, towards_eye);
            }
        }
    });
    if let Some(axis) = axis {
        ui.horizontal(|ui| {
            ui.label(faint("Axis  "));
            for (text, new) in [("X", Vec3::x()), ("Y", Vec3::y()), ("Z", Vec3::z()), ("Flip", -axis)] {
                if ui.add(Button::new(text).selected(text != "Flip" && axis.dot(&new).abs() > 0.999)).clicked() {
                    studio.set_axis(id, new);
                }
            }
        });
    }
    ui.separator();
}
