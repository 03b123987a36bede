//! Smooth lines, plates and text, drawn over a picture.

use image::{GrayImage, Rgba, RgbaImage};
use tiny_skia::{FillRule, LineJoin, Paint, PathBuilder, Pixmap, PixmapPaint, Rect, Stroke, Transform};

use super::lettering::Lettering;
use crate::spec::Color;
use crate::viewer::labels::{Labels, Pixel};
use crate::viewer::presentation::Background;

/// It starts clear. A colour is red, green and blue in sRGB, and an alpha.
pub(super) struct Canvas(Pixmap);

pub(super) fn with_alpha(Color([red, green, blue]): Color, alpha: f32) -> [u8; 4] {
    [red, green, blue, alpha].map(|channel| (255.0 * channel).round() as u8)
}

fn paint([red, green, blue, alpha]: [u8; 4]) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}

impl Canvas {
    /// `None` with no pixels.
    pub fn new([width, height]: [u32; 2]) -> Option<Canvas> {
        Pixmap::new(width, height).map(Canvas)
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Pixel>, width: f32, color: [u8; 4]) {
        let mut path = PathBuilder::new();
        for [x, y] in points {
            if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        if let Some(path) = path.finish() {
            let stroke = Stroke { width, line_join: LineJoin::Round, ..Stroke::default() };
            self.0.stroke_path(&path, &paint(color), &stroke, Transform::identity(), None);
        }
    }

    pub fn plate(&mut self, [left, top]: Pixel, [right, bottom]: Pixel, color: [u8; 4]) {
        self.fill(Rect::from_ltrb(left, top, right, bottom).map(PathBuilder::from_rect), color);
    }

    fn dot(&mut self, [x, y]: Pixel, radius: f32, color: [u8; 4]) {
        self.fill(PathBuilder::from_circle(x, y, radius), color);
    }

    fn fill(&mut self, path: Option<tiny_skia::Path>, color: [u8; 4]) {
        path.iter()
            .for_each(|path| self.0.fill_path(path, &paint(color), FillRule::Winding, Transform::identity(), None));
    }

    /// From `left`, and centred on the height `middle`.
    pub fn text(&mut self, text: &str, lettering: Lettering, [left, middle]: Pixel, [red, green, blue, _]: [u8; 4]) {
        let size = lettering.size;
        let shown_width = lettering.width(text).min(self.0.width() as f32 - left);
        let mut ink = GrayImage::new((shown_width + size) as u32, (2.0 * size) as u32);
        lettering.write(&mut ink, text, [1.0, (1.27 * size).round()]);
        let Some(mut letters) = Pixmap::new(ink.width(), ink.height()) else { return };
        for (pixel, coverage) in letters.pixels_mut().iter_mut().zip(ink.pixels()) {
            *pixel = tiny_skia::ColorU8::from_rgba(red, green, blue, coverage.0[0]).premultiply();
        }
        let [x, y] = [left - 1.0, middle - size].map(|pixels| pixels.round() as i32);
        self.0.draw_pixmap(x, y, letters.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
    }

    /// Text that reads over the figure too. `along` is 0 if `at` is its left end, and 1 if it is its right.
    pub fn caption(&mut self, text: &str, size: f32, [x, y]: Pixel, along: f32, background: Background) {
        let lettering = Lettering::plain(size);
        let (width, pad) = (lettering.width(text), 0.2 * size);
        let left = x - along * width;
        if background != Background::Transparent {
            let paper = with_alpha(background.paper(), 0.75);
            self.plate([left - pad, y - 0.6 * size], [left + width + pad, y + 0.6 * size], paper);
        }
        self.text(text, lettering, [left, y], with_alpha(background.ink(), 1.0));
    }

    /// Of a view whose upper left corner is at `corner`.
    pub fn labels(&mut self, Labels { labels, text_size, .. }: &Labels, corner: Pixel, background: Background) {
        let (ink, halo) = (with_alpha(background.ink(), 1.0), with_alpha(background.paper(), 0.55));
        let placed = |[x, y]: Pixel| [corner[0] + x, corner[1] + y];
        let width = (0.065 * text_size).max(1.0);
        for (color, extra) in [(halo, width), (ink, 0.0)] {
            for label in labels {
                self.line([label.elbow, label.spot].map(placed), width + extra, color);
                self.dot(placed(label.spot), 2.0 * width + extra, color);
            }
        }
        for label in labels {
            let ([x, y], along) = (placed(label.elbow), f32::from(label.is_on_the_left));
            self.caption(&label.text, *text_size, [x + (0.5 - along) * 0.7 * text_size, y], along, background);
        }
    }

    pub fn into_picture(self) -> RgbaImage {
        let mut picture = RgbaImage::new(self.0.width(), self.0.height());
        for (pixel, own) in picture.pixels_mut().zip(self.0.pixels().iter().map(|own| own.demultiply())) {
            *pixel = Rgba([own.red(), own.green(), own.blue(), own.alpha()]);
        }
        picture
    }
}
