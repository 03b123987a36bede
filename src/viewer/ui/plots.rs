//! Live plots of the last few seconds, and the style and the ticks that all the studio's plots share.

use egui_plot::{Line, Plot};
use kiss3d::egui::{Color32, Ui};

use super::theme::{JOINT, RAISED, heading};
use crate::kinematics::{CoordinateId, Unit};
use crate::viewer::studio::{History, Moment, Studio};

pub(super) fn plot_coordinate(ui: &mut Ui, studio: &Studio, id: CoordinateId) {
    let coordinate = &studio.model().skeleton.coordinates[id.0];
    let title = format!("{}, {}", coordinate.name, if coordinate.unit == Unit::Angle { "degrees" } else { "metres" });
    plot(ui, studio, &title, JOINT, 1, |moment| Some(coordinate.unit.to_file(moment.coordinates[id.0])));
}

/// Its heading gives the range, with so many `decimals`.
pub(super) fn plot(
    ui: &mut Ui,
    studio: &Studio,
    title: &str,
    color: Color32,
    decimals: usize,
    value: impl Fn(&Moment) -> Option<f64>,
) {
    let now = studio.history.moments.back().map_or(0.0, |moment| moment.clock);
    let point = |moment: &Moment| Some([moment.clock - now, value(moment).filter(|value| value.is_finite())?]);
    let points: Vec<[f64; 2]> = studio.history.moments.iter().filter_map(point).collect();
    let [least, most] =
        [f64::min, f64::max].map(|pick| points.iter().map(|point| point[1]).reduce(pick).unwrap_or(0.0));
    heading(ui, &format!("{title}: {least:.decimals$} to {most:.decimals$}"));
    // Some height even when nothing moves, or rounding would fill the plot.
    let (latest, least_height) = (points.last().map_or(0.0, |point| point[1]), 10.0 / 10f64.powi(decimals as i32));
    fixed(Plot::new(title))
        .height(72.0)
        .include_x(-History::SECONDS)
        .include_y(latest - 0.5 * least_height)
        .include_y(latest + 0.5 * least_height)
        .show_axes(false)
        .grid_spacing(8.0..=60.0)
        .show(ui, |plot| plot.line(Line::new("", points).color(color).width(1.8)));
}

/// A plot that the pointer cannot pan or zoom.
pub(super) fn fixed(plot: Plot<'_>) -> Plot<'_> {
    plot.allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .show_crosshair(false)
        .grid_color(RAISED)
}

/// Round numbers between the two ends, at least so far apart.
pub(super) fn round_ticks([low, high]: [f64; 2], least: f64) -> impl Iterator<Item = f64> {
    let decade = 10f64.powf(least.max(1e-12).log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().map(|own| own * decade).find(|&own| own >= least).unwrap_or(10.0 * decade);
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(move |index| index as f64 * step)
}
