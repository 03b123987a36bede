//! A plot as a PNG. plotters' own bitmaps have jagged lines and one font, so it draws on a canvas here.

use std::convert::Infallible;
use std::path::Path;

use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind};

use super::canvas::Canvas;
use super::lettering::Lettering;
use super::save_png;
use crate::diagnostic::Error;
use crate::export::plot::{Plot, draw};
use crate::files::output::Existing;

/// Of the plot's units. It gives twice the SVG's size, which stays sharp on a slide.
const PIXELS_PER_UNIT: f32 = 0.5;
const TALLEST: u32 = 16_384;

pub(crate) fn save_plot(plot: &Plot, path: &Path, existing: Existing) -> Result<(), Error> {
    let size = plot.size();
    let pixels = [size.0, size.1].map(|units| (units as f32 * PIXELS_PER_UNIT) as u32);
    let too_many = || Error::past_limit("this plot has too many curves for a picture", "choose some with --only");
    let mut canvas = (pixels[1] <= TALLEST).then(|| Canvas::new(pixels)).flatten().ok_or_else(too_many)?;
    draw(plot, Backend { canvas: &mut canvas, size })
        .map_err(|cause| Error::new(cause.to_string(), "save it as .svg"))?;
    save_png(canvas.into_picture(), path, existing)
}

struct Backend<'a> {
    canvas: &'a mut Canvas,
    size: (u32, u32),
}

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

fn pixel((x, y): BackendCoord) -> [f32; 2] {
    [x, y].map(|units| units as f32 * PIXELS_PER_UNIT)
}

fn channels(BackendColor { rgb: (red, green, blue), alpha }: BackendColor) -> [u8; 4] {
    [red, green, blue, (255.0 * alpha) as u8]
}

impl DrawingBackend for Backend<'_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, color: BackendColor) -> Drawn {
        self.canvas.plate(pixel((x, y)), pixel((x + 1, y + 1)), channels(color));
        Ok(())
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Drawn {
        self.draw_path([from, to], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, style: &S) -> Drawn {
        let width = style.stroke_width() as f32 * PIXELS_PER_UNIT;
        self.canvas.line(path.into_iter().map(pixel), width, channels(style.color()));
        Ok(())
    }

    /// A plot's only rectangle is its paper.
    fn draw_rect<S: BackendStyle>(&mut self, from: BackendCoord, (x, y): BackendCoord, style: &S, _: bool) -> Drawn {
        self.canvas.plate(pixel(from), pixel((x + 1, y + 1)), channels(style.color()));
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn {
        let (lettering, [x, y]) = (Lettering::plain(style.size() as f32 * PIXELS_PER_UNIT), pixel(at));
        let along = match style.anchor().h_pos {
            HPos::Left => 0.0,
            HPos::Center => 0.5,
            HPos::Right => 1.0,
        };
        let down = match style.anchor().v_pos {
            VPos::Top => 0.5,
            VPos::Center => 0.0,
            VPos::Bottom => -0.5,
        };
        let at = [x - along * lettering.width(text), y + down * lettering.size];
        self.canvas.text(text, lettering, at, channels(style.color()));
        Ok(())
    }
}
