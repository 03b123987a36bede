//! Lays a plot out for a page or a slide.

use std::io;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Panel, Plot, curve_color};
use crate::diagnostic::Error;
use crate::files::output::{Existing, write_file};
use crate::spec::text::significant;

/// plotters draws in whole units. So many to a pixel keep the curves smooth.
const UNITS: u32 = 4;
// These are in pixels.
const CHART_WIDTH: u32 = 780;
const CHART_HEIGHT: u32 = 250;
const HEADING: u32 = 48;
const PANEL_TITLE: u32 = 34;
const FOOTER: u32 = 36;
const LEGEND_ROW: u32 = 18;
const LETTER_WIDTH: u32 = 7;
const LONGEST_NAME: usize = 60;

const INK: RGBColor = RGBColor(33, 37, 45);
const AXIS: RGBColor = RGBColor(120, 126, 138);
const GRID: RGBColor = RGBColor(229, 231, 235);

type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

impl Plot {
    /// In a quarter of a pixel.
    pub fn size(&self) -> (u32, u32) {
        let names = self.panels.iter().flat_map(|panel| &panel.curves).map(|curve| curve.name.chars().count());
        let legend = 70 + LETTER_WIDTH * names.max().unwrap_or(0).clamp(10, LONGEST_NAME) as u32;
        let height = HEADING + self.panels.iter().map(panel_height).sum::<u32>() + FOOTER;
        (UNITS * (CHART_WIDTH + legend), UNITS * height)
    }

    pub fn save_svg(&self, path: &Path, existing: Existing) -> Result<(), Error> {
        write_file(path, existing, |out| {
            let (mut svg, size) = (String::new(), self.size());
            draw(self, SVGBackend::with_string(&mut svg, size)).map_err(io::Error::other)?;
            // Its view box stays in units, and its size becomes pixels.
            let [in_units, in_pixels] =
                [1, UNITS].map(|unit| format!(r#"width="{}" height="{}""#, size.0 / unit, size.1 / unit));
            out.write_all(svg.replacen(&in_units, &in_pixels, 1).as_bytes())
        })
    }
}

fn panel_height(panel: &Panel) -> u32 {
    PANEL_TITLE + CHART_HEIGHT.max(LEGEND_ROW * (panel.curves.len() as u32 + 2))
}

/// Onto a backend of [`Plot::size`].
pub(crate) fn draw<B: DrawingBackend>(plot: &Plot, backend: B) -> Drawn<B> {
    let page = backend.into_drawing_area();
    page.fill(&WHITE)?;
    let (heading, mut rest) = page.split_vertically(UNITS * HEADING);
    write(&heading, &plot.title, [20, 28], 20, HPos::Left)?;
    for panel in &plot.panels {
        let (own, below) = rest.split_vertically(UNITS * panel_height(panel));
        let (title, body) = own.split_vertically(UNITS * PANEL_TITLE);
        let (chart, legend) = body.split_horizontally(UNITS * CHART_WIDTH);
        write(&title, &panel.title, [20, 18], 15, HPos::Left)?;
        draw_curves(&chart, &plot.xs, panel)?;
        draw_legend(&legend, panel)?;
        rest = below;
    }
    write(&rest, &plot.x_title, [CHART_WIDTH / 2 + 25, 12], 15, HPos::Center)?;
    page.present()
}

fn font(pixels: u32) -> TextStyle<'static> {
    ("sans-serif", UNITS * pixels).into_font().color(&INK)
}

/// `at` is in pixels, and is the height of the text's middle.
fn write<B: DrawingBackend>(area: &DrawingArea<B, Shift>, text: &str, at: [u32; 2], size: u32, side: HPos) -> Drawn<B> {
    // XML has no way to hold these.
    let text = text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ");
    area.draw_text(&text, &font(size).pos(Pos::new(side, VPos::Center)), point(at))
}

fn point([x, y]: [u32; 2]) -> (i32, i32) {
    ((UNITS * x) as i32, (UNITS * y) as i32)
}

fn pen(index: usize) -> ShapeStyle {
    let [red, green, blue] = curve_color(index);
    RGBColor(red, green, blue).stroke_width(2 * UNITS)
}

fn draw_curves<B: DrawingBackend>(area: &DrawingArea<B, Shift>, xs: &[f64], panel: &Panel) -> Drawn<B> {
    let ys = panel.curves.iter().flat_map(|curve| curve.ys.iter().chain(curve.before.iter().flatten()));
    let ([left, right], [low, high]) = (span(xs.iter(), 0.0), span(ys, 0.05));
    let mut chart = ChartBuilder::on(area)
        .margin_right(UNITS * 16)
        .x_label_area_size(UNITS * 26)
        .y_label_area_size(UNITS * 66)
        .build_cartesian_2d(left..right, low..high)?;
    let tick = |value: &f64| if value.abs() < 1e-12 { "0".to_owned() } else { significant(*value, 6).to_string() };
    chart
        .configure_mesh()
        .x_labels(12)
        .y_labels(8)
        .max_light_lines(0)
        .bold_line_style(GRID.stroke_width(UNITS))
        .axis_style(AXIS.stroke_width(UNITS))
        .set_all_tick_mark_size(UNITS * 4)
        .label_style(font(13))
        .x_label_formatter(&tick)
        .y_label_formatter(&tick)
        .draw()?;
    if low < 0.0 && high > 0.0 {
        chart.draw_series(LineSeries::new([(left, 0.0), (right, 0.0)], AXIS.stroke_width(UNITS)))?;
    }
    let points =
        |ys: &[f64]| xs.iter().copied().zip(ys.iter().copied()).filter(|(_, y)| y.is_finite()).collect::<Vec<_>>();
    for (index, curve) in panel.curves.iter().enumerate() {
        if let Some(before) = &curve.before {
            chart.draw_series(DashedLineSeries::new(points(before), UNITS * 6, UNITS * 5, pen(index)))?;
        }
        chart.draw_series(LineSeries::new(points(&curve.ys), pen(index)))?;
    }
    Ok(())
}

/// The least and the greatest value, with that share of `room` beyond them. They always differ.
fn span<'a>(values: impl Iterator<Item = &'a f64>, room: f64) -> [f64; 2] {
    let finite = values.filter(|value| value.is_finite()).map(|&value| [value; 2]);
    let [low, high] = finite.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)]).unwrap_or([0.0; 2]);
    let is_flat = high - low <= 1e-6 * high.abs().max(1e-3);
    let room = if is_flat { (0.05 * high.abs()).max(0.05) } else { room * (high - low) };
    [low - room, high + room]
}

fn draw_legend<B: DrawingBackend>(area: &DrawingArea<B, Shift>, panel: &Panel) -> Drawn<B> {
    let middle = |row: usize| 8 + LEGEND_ROW * row as u32;
    let line =
        |[from, to]: [u32; 2], row, pen| area.draw(&PathElement::new([from, to].map(|x| point([x, middle(row)])), pen));
    for (row, curve) in panel.curves.iter().enumerate() {
        line([4, 28], row, pen(row))?;
        write(area, &curve.name, [36, middle(row)], 13, HPos::Left)?;
    }
    if panel.curves.iter().any(|curve| curve.before.is_some()) {
        let row = panel.curves.len();
        [[4, 9], [14, 19], [23, 28]].into_iter().try_for_each(|dash| line(dash, row, AXIS.stroke_width(2 * UNITS)))?;
        write(area, "before", [36, middle(row)], 13, HPos::Left)?;
    }
    Ok(())
}
