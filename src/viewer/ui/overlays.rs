//! What floats over the view: errors, notices, the progress of jobs, and the help.

use annotate_snippets::Renderer;
use kiss3d::egui::{
    self, Align2, Area, Color32, Context, Frame, Grid, Id, Label, ProgressBar, Rect, RichText, ScrollArea, Ui, Window,
    vec2,
};

use super::theme::{FAILURE, JOINT, SELECTED, TEXT, WELL};
use crate::diagnostic::{Diagnostic, render_all};
use crate::dynamics::Dynamics;
use crate::scene::Part;
use crate::spec::sequence::DynamicsMode;
use crate::viewer::keyboard::SHORTCUTS;
use crate::viewer::studio::{Notice, Recording, Studio, Tool};

const MARGIN: f32 = 10.0;

fn card(context: &Context, id: &str, area: Rect, corner: Align2, edge: Color32, contents: impl FnOnce(&mut Ui)) {
    let inside = area.shrink(MARGIN);
    // The status line only tells, so a click goes through it to the figure.
    Area::new(Id::new(id))
        .interactable(id != "status")
        .pivot(corner)
        .fixed_pos(corner.pos_in_rect(&inside))
        .fade_in(false)
        .show(context, |ui| {
            ui.set_max_width((inside.width() - 2.0 * MARGIN).max(MARGIN));
            Frame::new()
                .fill(WELL)
                .stroke((1.0, edge))
                .corner_radius(5)
                .inner_margin(vec2(MARGIN, 6.0))
                .show(ui, contents);
        });
}

/// What just happened, or else what mode the studio is in.
pub(super) fn status(context: &Context, area: Rect, studio: &Studio, notice: Option<&Notice>) {
    let (text, color) = match (notice, &studio.recording) {
        (_, Recording::Running { take, .. }) => {
            (format!("⏺ Recording, {:.1} s. Ctrl+R stops.", take.duration()), FAILURE)
        }
        _ if let Some(miss) = &studio.input.posing.miss => (miss.clone(), SELECTED),
        (Some(notice), _) => (notice.text.clone(), if notice.is_failure { FAILURE } else { TEXT }),
        _ if let Some(hint) = tool_hint(studio) => (hint.to_owned(), SELECTED),
        _ if studio.input.posing.is_posed() => {
            ("Posed by hand. Ctrl+K stores it, a right click pins a point, and Home lets go.".to_owned(), TEXT)
        }
        _ if let Some(body) = &studio.physics.body => (dynamics_status(&body.dynamics), TEXT),
        _ => return,
    };
    card(context, "status", area, Align2::LEFT_BOTTOM, color.gamma_multiply(0.4), |ui| {
        ui.colored_label(color, text);
    });
}

fn tool_hint(studio: &Studio) -> Option<&'static str> {
    Some(match (studio.editing.tool, studio.selected) {
        (Tool::Select, _) if !studio.editing.is_on => return None,
        (Tool::Select, None) => "Edit mode: click a bone or a muscle for its handles. Each edit is saved at once.",
        (Tool::Select, _) => "Drag a handle. Each edit is saved at once, and Ctrl+Z takes it back.",
        (Tool::Bone(None), Some(Part::Bone(_))) | (Tool::Bone(Some(_)), _) => {
            "Click where the new bone ends. Escape puts the tool down."
        }
        (Tool::Bone(None), _) => "Click where a new root starts. To add to a bone, press Escape and select it first.",
        (Tool::Muscle(None), _) => "Click the muscle's origin, on a bone or just beside it.",
        (Tool::Muscle(Some(_)), _) => "Click where its tendon attaches, beyond a joint.",
        (Tool::Via, _) => "Click a point for the muscle to run through.",
        (Tool::Wrap, _) => "Click beside a joint, where the muscle should pass it.",
        (Tool::Reattach(_), _) => {
            "Click each place that the tendon should run through, and last where it attaches. Escape ends."
        }
    })
}

/// Each with its progress, and a button that cancels it.
pub(super) fn jobs(context: &Context, area: Rect, studio: &mut Studio) {
    if !studio.jobs.is_empty() {
        card(context, "jobs", area.with_max_y(area.bottom() - 38.0), Align2::RIGHT_BOTTOM, JOINT, |ui| {
            ui.set_width(230.0);
            studio.jobs.retain(|job| {
                ui.label(&job.title);
                let row = ui.horizontal(|ui| {
                    ui.add(ProgressBar::new(job.progress()).desired_width(160.0).desired_height(8.0).fill(JOINT));
                    ui.button("Cancel").clicked()
                });
                !row.inner
            });
        });
    }
}

fn dynamics_status(body: &Dynamics) -> String {
    let what = match body.mode() {
        DynamicsMode::Limp => "Limp.".to_owned(),
        DynamicsMode::Driven => "Driven: hold the keys to excite the muscles.".to_owned(),
        DynamicsMode::Tracking => {
            let report = body.report();
            format!(
                "Tracking within {:.1}°, with a mean assist of {:.1}% of body weight.",
                report.rms_error,
                100.0 * report.mean_assist
            )
        }
    };
    format!("{what} Drag the body, or shove it with Shift+arrows.")
}

/// A broken save's errors, in full. Warnings are folded away.
pub(super) fn diagnostics(context: &Context, area: Rect, studio: &Studio) {
    let listing = |ui: &mut Ui, diagnostics: &[Diagnostic]| {
        let text = RichText::new(render_all(diagnostics, &Renderer::plain())).monospace().size(11.5);
        let height = 0.55 * area.height();
        ScrollArea::both()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| ui.add(Label::new(text).extend()));
    };
    let warnings = studio.project.warnings();
    if let Some(error) = &studio.load_error {
        card(context, "error", area, Align2::LEFT_TOP, FAILURE, |ui| {
            ui.colored_label(FAILURE, "This save has errors. The last good rig stays until they are mended.");
            listing(ui, error.diagnostics());
        });
    } else if !warnings.is_empty() {
        card(context, "warnings", area, Align2::LEFT_TOP, SELECTED.gamma_multiply(0.4), |ui| {
            let title = RichText::new(format!("Warnings: {}", warnings.len())).color(SELECTED);
            egui::CollapsingHeader::new(title).id_salt("warnings").show(ui, |ui| listing(ui, &warnings));
        });
    }
}

pub(super) fn dialog(title: &str) -> Window<'_> {
    Window::new(title).anchor(Align2::CENTER_CENTER, [0.0; 2]).collapsible(false).resizable(false).fade_in(false)
}

pub(super) fn help(context: &Context, is_open: &mut bool) {
    dialog("Keys and pointer").open(is_open).show(context, |ui| {
        Grid::new("shortcuts").spacing([24.0, 1.0]).show(ui, |ui| {
            for &(keys, action) in SHORTCUTS {
                ui.colored_label(SELECTED, keys);
                ui.label(action);
                ui.end_row();
            }
        });
    });
}
