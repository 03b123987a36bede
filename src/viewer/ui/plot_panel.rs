//! The studio's plots of a sweep or of a motion's loads, side by side under the view.

use egui_plot::{GridInput, GridMark, HoverPosition, Line, LineStyle, VLine};
use kiss3d::egui::{Align, Color32, ComboBox, Layout, RichText, ScrollArea, Ui};

use super::Interface;
use super::files::Choice;
use super::plots::{fixed, round_ticks};
use super::theme::{faint, heading};
use crate::export::plot::{Panel, Plot, curve_color};
use crate::spec::text::number;
use crate::viewer::studio::{PlotKind, Studio};

/// Of a curve. More would be finer than the panel's pixels, and slow to draw in software.
const MOST_POINTS: usize = 150;
const LEGEND_HEIGHT: f32 = 34.0;

impl Interface {
    pub(super) fn plot_panel(&mut self, ui: &mut Ui, studio: &mut Studio) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            for (kind, text) in [(PlotKind::Sweep, "Moment arms"), (PlotKind::Loads, "Loads over time")] {
                if ui.selectable_label(studio.plots.kind == Some(kind), text).clicked() {
                    studio.show_plot(Some(kind));
                }
            }
            if studio.plots.kind == Some(PlotKind::Sweep) {
                coordinate_menu(ui, studio);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if matches!(studio.plots.plot, Some(Ok(_))) && ui.button("Save…").clicked() {
                    self.choose_file(Choice::SavePlot, studio);
                }
                if studio.what_if().is_some() {
                    ui.label(faint("Dashed: before"));
                }
            });
        });
        match &studio.plots.plot {
            Some(Ok(plot)) => ui.columns(plot.panels.len().max(1), |columns| {
                columns.iter_mut().zip(&plot.panels).for_each(|(ui, panel)| draw(ui, plot, panel, studio.plots.now));
            }),
            Some(Err(error)) => drop(ui.label(faint(format!(
                "{}: {}",
                error.diagnostics()[0].message(),
                error.diagnostics()[0].help()
            )))),
            None => {}
        }
        ui.take_available_space();
    }
}

fn coordinate_menu(ui: &mut Ui, studio: &mut Studio) {
    let (model, plots) = (&studio.project.model, &mut studio.plots);
    let swept =
        plots.sweep.as_ref().map(|(id, _)| &model.skeleton.coordinates[id.0].name).or(plots.chosen.as_ref()).cloned();
    ui.label(faint("over"));
    ComboBox::from_id_salt("swept").width(130.0).height(360.0).selected_text(swept.unwrap_or_default()).show_ui(
        ui,
        |ui| {
            ui.selectable_value(&mut plots.chosen, None, "the selection's joint");
            for (id, name) in model.coordinates() {
                if model.muscles.paths.iter().any(|path| path.crossed.contains(&id)) {
                    ui.selectable_value(&mut plots.chosen, Some(name.to_owned()), name);
                }
            }
        },
    );
}

fn color(index: usize) -> Color32 {
    let [red, green, blue] = curve_color(index);
    Color32::from_rgb(red, green, blue).lerp_to_gamma(Color32::WHITE, 0.2)
}

/// egui_plot's own lines are decades apart, which leaves a small plot with one number.
fn grid(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    round_ticks([low, high], (high - low) / 6.0).map(|value| GridMark { value, step_size: high - low }).collect()
}

fn tick_text(mark: GridMark, _: &std::ops::RangeInclusive<f64>) -> String {
    number(mark.value, 6)
}

fn draw(ui: &mut Ui, plot: &Plot, panel: &Panel, now: f64) {
    heading(ui, &panel.title);
    let stride = plot.xs.len().div_ceil(MOST_POINTS);
    let points = |ys: &[f64]| {
        let all = plot.xs.iter().zip(ys).map(|(&x, &y)| [x, y]);
        all.step_by(stride).filter(|[_, y]| y.is_finite()).collect::<Vec<_>>()
    };
    fixed(egui_plot::Plot::new(&panel.title))
        .height((ui.available_height() - LEGEND_HEIGHT - 8.0).max(40.0))
        .x_grid_spacer(grid)
        .y_grid_spacer(grid)
        .x_axis_formatter(tick_text)
        .y_axis_formatter(tick_text)
        .y_axis_min_width(26.0)
        .label_formatter(|hover| match hover {
            HoverPosition::NearDataPoint { plot_name, position, .. } => {
                Some(format!("{plot_name}\n{:.2} at {:.2}", position.y, position.x))
            }
            HoverPosition::Elsewhere { .. } => None,
        })
        .show(ui, |shown| {
            for (index, curve) in panel.curves.iter().enumerate() {
                if let Some(before) = &curve.before {
                    let line = Line::new(format!("{}, before", curve.name), points(before));
                    shown.line(line.color(color(index)).width(1.4).style(LineStyle::dashed_dense()));
                }
                shown.line(Line::new(&curve.name, points(&curve.ys)).color(color(index)).width(1.8));
            }
            shown.vline(VLine::new("", now).color(Color32::WHITE).width(1.0).allow_hover(false));
        });
    ScrollArea::vertical().id_salt(&panel.title).max_height(LEGEND_HEIGHT).min_scrolled_height(LEGEND_HEIGHT).show(
        ui,
        |ui| {
            ui.spacing_mut().interact_size.y = 12.0;
            ui.horizontal_wrapped(|ui| {
                for (index, curve) in panel.curves.iter().enumerate() {
                    ui.add(
                        kiss3d::egui::Label::new(RichText::new(&curve.name).size(11.0).color(color(index))).extend(),
                    );
                }
            });
        },
    );
}
