//! Writes a line of text into a picture, in the window's own font.

use ab_glyph::{Font, ScaleFont};
use image::GrayImage;

use super::fonts::font_for;

#[derive(Clone, Copy)]
pub(in crate::viewer) struct Lettering {
    /// In pixels.
    pub size: f32,
    /// It thickens the strokes by this part of the size.
    pub weight: f32,
}

impl Lettering {
    /// About as heavy as a book's type.
    pub fn plain(size: f32) -> Lettering {
        Lettering { size, weight: 0.02 }
    }

    /// In pixels.
    pub fn width(self, line: &str) -> f32 {
        line.chars().map(|letter| self.advance(letter)).sum()
    }

    fn advance(self, letter: char) -> f32 {
        let own = font_for(letter).map_or(0.0, |font| font.as_scaled(self.size).h_advance(font.glyph_id(letter)));
        own + self.weight * self.size
    }

    /// `ink` says how much of each pixel is covered.
    pub fn write(self, ink: &mut GrayImage, line: &str, [mut left, baseline]: [f32; 2]) {
        let stroke = self.weight * self.size;
        for (letter, font) in line.chars().filter_map(|letter| Some((letter, font_for(letter)?))) {
            for (across, down) in [(0.0, 0.0), (1.0, 0.0), (0.0, 0.6), (1.0, 0.6)] {
                let position = (left + across * stroke, baseline + down * stroke);
                let glyph = font.glyph_id(letter).with_scale_and_position(self.size, position);
                let Some(outline) = font.outline_glyph(glyph) else { continue };
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, coverage| {
                    let [x, y] = [corner.x + x as f32, corner.y + y as f32];
                    if let Some(pixel) = ink.get_pixel_mut_checked(x as i32 as u32, y as i32 as u32) {
                        pixel.0[0] = pixel.0[0].max((255.0 * coverage) as u8);
                    }
                });
            }
            left += self.advance(letter);
        }
    }
}
