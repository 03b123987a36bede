//! The kinds of file that a film becomes, told apart by their names.

use std::path::{Path, PathBuf};

use image::RgbaImage;

use super::{Progress, gif, video};
use crate::diagnostic::Error;
use crate::files::extension;
use crate::files::output::{Existing, check_output};
use crate::viewer::paint::save_png;
use crate::viewer::presentation::Background;

const MAX_GIF_FRAMES: f64 = 10_000.0;
/// An hour of video.
const MAX_FRAMES: f64 = 108_000.0;
/// Browsers slow down any frame of a GIF that is shorter than two hundredths of a second.
const FASTEST_GIF: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Footage {
    Still,
    /// A PNG for each frame.
    Numbered,
    Gif,
    Mp4,
    Webm,
}

/// Draws the frame of a time or of an index.
pub(super) type Frames<'a, T> = &'a mut dyn FnMut(T) -> Result<RgbaImage, Error>;

impl Footage {
    pub fn of(path: &Path) -> Footage {
        match extension(path).as_str() {
            "gif" => Footage::Gif,
            "mp4" => Footage::Mp4,
            "webm" => Footage::Webm,
            _ if numbered(path, 1).is_some() => Footage::Numbered,
            _ => Footage::Still,
        }
    }

    pub fn usual_size(self) -> [u32; 2] {
        if self == Footage::Gif { [640, 480] } else { [1280, 720] }
    }

    /// Finds what would make it fail, before any frame is drawn.
    pub fn check(self, path: &Path, background: Background) -> Result<(), Error> {
        check_output(path)?;
        if background == Background::Transparent && matches!(self, Footage::Gif | Footage::Mp4) {
            let message = format!("{} cannot have a transparent background", path.display());
            return Err(Error::new(
                message,
                "choose a colour, or write a .webm or numbered frames such as walk_####.png",
            ));
        }
        if matches!(self, Footage::Mp4 | Footage::Webm) { video::find_ffmpeg() } else { Ok(()) }
    }

    pub(super) fn save(
        self,
        [start, duration]: [f64; 2],
        rate: Option<f64>,
        (size, background): ([u32; 2], Background),
        path: &Path,
        frame_at: Frames<'_, f64>,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let (rate, limit) = match self {
            Footage::Gif => (rate.unwrap_or(25.0).min(FASTEST_GIF), MAX_GIF_FRAMES),
            _ => (rate.unwrap_or(30.0), MAX_FRAMES),
        };
        let count = (duration * rate).round().max(1.0);
        if count > limit {
            let message = format!("this would have {count} frames, over the limit of {limit}");
            return Err(Error::past_limit(message, "lower --fps, or shorten the sequence"));
        }
        // A GIF's frames share out the duration, so that it loops with no jump.
        let (step, count) = (if self == Footage::Gif { duration / count } else { rate.recip() }, count as usize);
        let frames = &mut |index: usize| {
            progress(index, count)?;
            frame_at(start + step * index as f64)
        };
        match self {
            Footage::Still => save_png(frames(0)?, path, Existing::Replace),
            Footage::Numbered => (0..count).try_for_each(|index| {
                save_png(frames(index)?, &numbered(path, index + 1).unwrap_or_default(), Existing::Replace)
            }),
            Footage::Gif => gif::save(frames, count, step, path),
            Footage::Mp4 | Footage::Webm => {
                let has_alpha = background == Background::Transparent;
                video::save(frames, count, video::Format { footage: self, size, rate, has_alpha }, path)
            }
        }
    }
}

/// The path with a frame's number in place of two or more `#`, as Blender has it, or of `%04d`, as ffmpeg has it.
fn numbered(path: &Path, number: usize) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let (before, digits, after) = match name.find("##") {
        Some(start) => {
            let after = name[start..].trim_start_matches('#');
            (&name[..start], name.len() - start - after.len(), after)
        }
        None => {
            let (before, (width, after)) =
                name.rsplit_once('%').and_then(|(before, rest)| Some((before, rest.split_once('d')?)))?;
            let digits = if width.is_empty() { 1 } else { width.strip_prefix('0')?.parse::<u8>().ok()?.into() };
            (before, digits, after)
        }
    };
    Some(path.with_file_name(format!("{before}{number:0digits$}{after}")))
}
