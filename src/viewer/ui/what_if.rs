//! The buttons that weaken, cut and reattach a muscle, and the tables of what that changes.

use std::io::Write;

use kiss3d::egui::{Button, Grid, Label, Ui};

use super::rows::control_row;
use super::theme::{SELECTED, faint, heading};
use crate::contraction::ControlId;
use crate::kinematics::MuscleId;
use crate::viewer::studio::{Studio, Tool};
use crate::what_if::Change;

/// Of each table.
const MOST_ROWS: usize = 8;

pub(super) fn buttons(ui: &mut Ui, studio: &mut Studio, id: MuscleId) {
    let share = studio.what_if().map_or(1.0, |what_if| what_if.shares[id.0]);
    ui.horizontal(|ui| {
        ui.label(faint("What if"));
        if ui
            .add_enabled(share > 0.0, Button::new("Weaken"))
            .on_hover_text("Halve its force. No file changes.")
            .clicked()
        {
            studio.weaken(id, 0.5 * share);
        }
        if ui.add_enabled(share > 0.0, Button::new("Cut")).on_hover_text("Leave it no force at all").clicked() {
            studio.weaken(id, 0.0);
        }
        let is_reattaching = studio.editing.tool == Tool::Reattach(id);
        if ui
            .add(Button::new("Reattach").selected(is_reattaching))
            .on_hover_text("Click a new place for its tendon")
            .clicked()
        {
            if is_reattaching { studio.editing.tool = Tool::Select } else { studio.begin_route(id) }
        }
    });
    ui.add_space(4.0);
}

pub(super) fn comparison(ui: &mut Ui, studio: &mut Studio) {
    list_changes(ui, studio);
    for warning in studio.what_if().into_iter().flat_map(|what_if| &what_if.warnings) {
        ui.colored_label(SELECTED, warning.message());
    }

    heading(ui, "Contract");
    let changed = studio.what_if().map_or_else(Vec::new, |what_if| what_if.changed.clone());
    changed.into_iter().take(MOST_ROWS).for_each(|muscle| control_row(ui, studio, ControlId(muscle.0)));

    outcomes(ui, studio);
}

/// Each with a button that takes it back.
fn list_changes(ui: &mut Ui, studio: &mut Studio) {
    let mut changes = studio.changes().to_vec();
    ui.add_space(4.0);
    changes.retain(|change| {
        let row = ui.horizontal(|ui| {
            let is_taken_back = ui.small_button("×").on_hover_text("Take this change back").clicked();
            ui.add(Label::new(change.describe()).wrap());
            is_taken_back
        });
        !row.inner
    });
    ui.horizontal(|ui| {
        if ui.button("End the what-if").clicked() {
            changes.clear();
            studio.editing.tool = Tool::Select;
        }
        if ui.button("Print the flags").on_hover_text("In the terminal, for `view`, `render` and `sweep`").clicked() {
            let line = changes.iter().flat_map(flags).collect::<Vec<_>>().join(" ");
            let _ = writeln!(std::io::stdout(), "{line}");
            studio.tell(Ok(line));
        }
    });
    if changes != studio.changes() {
        studio.change_to(changes);
    }
}

/// The pose, the moment arms and the activations, before and after.
fn outcomes(ui: &mut Ui, studio: &Studio) {
    let (model, found) = (studio.model(), &studio.experiment.comparison);
    let coordinate = |id: crate::CoordinateId| &model.skeleton.coordinates[id.0];
    let name = |id| model.controls.muscle_label(id).name.clone();
    let poses = found
        .coordinates
        .iter()
        .map(|&(id, pair)| (coordinate(id).name.clone(), pair.map(|own| coordinate(id).unit.show(own))));
    table(ui, "Pose", "The same so far. Drag the slider above, or play a motion.", poses);
    for of_muscle in found.moment_arms.chunk_by(|a, b| a.0 == b.0).take(MOST_ROWS) {
        let mut of_muscle = of_muscle.to_vec();
        of_muscle.sort_by(|a, b| (b.2[0].abs() + b.2[1].abs()).total_cmp(&(a.2[0].abs() + a.2[1].abs())));
        let arms = of_muscle.iter().map(|&(_, id, pair)| {
            (coordinate(id).name.clone(), pair.map(|own| coordinate(id).unit.show_moment_arm(own)))
        });
        table(ui, &format!("Moment arms of {}, in the old pose", name(of_muscle[0].0)), "", arms);
    }
    let efforts =
        found.efforts.iter().map(|&(id, pair, _)| (name(id), pair.map(|activation| format!("{activation:.2}"))));
    table(
        ui,
        "Activation",
        "Press Effort, to see which muscles take over when both figures make the same motion.",
        efforts,
    );
}

/// Each row has a name, a value before and one after.
fn table(ui: &mut Ui, title: &str, if_empty: &str, rows: impl ExactSizeIterator<Item = (String, [String; 2])>) {
    heading(ui, title);
    if rows.len() == 0 {
        ui.label(faint(if_empty));
        return;
    }
    let name_width = ui.available_width() - 126.0;
    Grid::new(title).min_col_width(56.0).min_row_height(14.0).spacing([4.0, 3.0]).show(ui, |ui| {
        for title in ["", "before", "after"] {
            ui.label(faint(title).size(10.5));
        }
        ui.end_row();
        for (name, [before, after]) in rows.take(MOST_ROWS) {
            ui.scope(|ui| {
                ui.set_width(name_width);
                ui.add(Label::new(name).wrap());
            });
            ui.label(faint(before));
            ui.label(after);
            ui.end_row();
        }
    });
}

/// Quoted for a POSIX shell.
fn flags(change: &Change) -> Vec<String> {
    let quoted = |text: String| format!("'{}'", text.replace('\'', r"'\''"));
    match change {
        Change::Weaken { name, share } => vec![format!("--weaken={}", quoted(format!("{name}={share}")))],
        Change::Reattach { name, route } => {
            route.iter().map(|place| format!("--reattach={}", quoted(format!("{name}={place}")))).collect()
        }
    }
}
