//! A looping GIF.

use std::io;
use std::path::Path;

use color_quant::NeuQuant;

use super::footage::Frames;
use crate::diagnostic::Error;
use crate::files::output::{Existing, write_file};

/// A GIF counts time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;
/// How many frames the one palette is learnt from.
const PALETTE_FRAMES: usize = 4;
/// The palette's last entry marks a pixel that the frame before already has right.
const UNCHANGED: u8 = 255;

/// Each frame lasts `step` seconds.
pub(super) fn save(frames: Frames<'_, usize>, count: usize, step: f64, path: &Path) -> Result<(), Error> {
    // One palette for all frames keeps still parts from flickering.
    let (mut seen, mut size) = (Vec::new(), [0; 2]);
    for sample in 0..PALETTE_FRAMES.min(count) {
        let picture = frames(sample * count / PALETTE_FRAMES.min(count))?;
        let backdrop = *picture.get_pixel(0, 0);
        // Left in, the flat backdrop would take most of the colours.
        let pixels = picture.pixels().enumerate().filter(|&(index, pixel)| *pixel != backdrop || index % 61 == 0);
        seen.extend(pixels.flat_map(|(_, pixel)| pixel.0));
        size = [picture.width(), picture.height()];
    }
    let palette = NeuQuant::new(2, usize::from(UNCHANGED), &seen);

    write_file(path, Existing::Replace, |out| {
        let [width, height] = size.map(|side| side as u16);
        let mut encoder = gif::Encoder::new(out, width, height, &palette.color_map_rgb()).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
        for index in 0..count {
            let picture = frames(index).map_err(io::Error::other)?;
            let pixels = picture.pixels().zip(&mut shown).map(|(pixel, shown)| {
                let color = palette.index_of(&pixel.0) as u8;
                if std::mem::replace(shown, color) == color { UNCHANGED } else { color }
            });
            let mut frame = gif::Frame::from_indexed_pixels(width, height, pixels.collect::<Vec<_>>(), Some(UNCHANGED));
            // Rounding the times, not the delays, keeps the whole as long as the sequence.
            let tick = |index: usize| (step * index as f64 * TICKS_PER_SECOND).round();
            (frame.delay, frame.dispose) = ((tick(index + 1) - tick(index)) as u16, gif::DisposalMethod::Keep);
            encoder.write_frame(&frame).map_err(io::Error::other)?;
        }
        encoder.into_inner().map(drop).map_err(io::Error::other)
    })
}
