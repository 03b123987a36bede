//! A video, through the user's ffmpeg. It gets raw frames through a pipe, and no shell is involved.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::footage::{Footage, Frames};
use crate::diagnostic::Error;
use crate::files::output::{Existing, fill_and_rename};

const WITHOUT_FFMPEG: &str = "or write numbered frames, with a name such as walk_####.png";

pub(super) struct Format {
    pub footage: Footage,
    pub size: [u32; 2],
    /// Frames a second.
    pub rate: f64,
    pub has_alpha: bool,
}

pub(super) fn find_ffmpeg() -> Result<(), Error> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.arg("-version").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    ffmpeg.status().map(drop).map_err(|cause| {
        let help = format!("install ffmpeg and put it on the PATH, {WITHOUT_FFMPEG}");
        Error::new(format!("a video needs the program ffmpeg, which could not be run: {cause}"), help)
    })
}

pub(super) fn save(frames: Frames<'_, usize>, count: usize, format: Format, path: &Path) -> Result<(), Error> {
    fill_and_rename(path, Existing::Replace, |temporary| {
        // In a pipe that nobody reads, its complaints could block it.
        let mut complaints = tempfile::tempfile()?;
        let mut ffmpeg = command(&format, temporary.path()).stderr(complaints.try_clone()?).spawn()?;
        // Waiting for it closes this.
        let pipe = ffmpeg.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        let sent = (0..count).try_for_each(|index| pipe.write_all(&frames(index).map_err(io::Error::other)?));
        if sent.as_ref().is_err_and(|cause| cause.kind() != io::ErrorKind::BrokenPipe) {
            let _ = ffmpeg.kill().and_then(|()| ffmpeg.wait());
            return sent;
        }
        if ffmpeg.wait()?.success() && sent.is_ok() {
            return Ok(());
        }
        let mut said = Vec::new();
        complaints.rewind().and_then(|()| complaints.read_to_end(&mut said))?;
        let message = format!("ffmpeg could not write {}: {}", path.display(), String::from_utf8_lossy(&said).trim());
        Err(io::Error::other(Error::new(message, format!("try the other of .mp4 and .webm, {WITHOUT_FFMPEG}"))))
    })
}

fn command(&Format { footage, size: [width, height], rate, has_alpha }: &Format, output: &Path) -> Command {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.stdin(Stdio::piped()).stdout(Stdio::null());
    ffmpeg.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgba"]);
    ffmpeg.args(["-video_size", &format!("{width}x{height}"), "-framerate", &rate.to_string(), "-i", "pipe:0"]);
    // Players need even sides, and take a video of this size to have the colours of BT.709.
    ffmpeg.args(["-vf", "scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709", "-colorspace", "bt709"]);
    ffmpeg.args(["-pix_fmt", if has_alpha { "yuva420p" } else { "yuv420p" }]);
    match footage {
        Footage::Webm => ffmpeg.args(["-crf", "28", "-b:v", "0", "-cpu-used", "4", "-f", "webm"]),
        _ => ffmpeg.args(["-crf", "18", "-movflags", "+faststart", "-f", "mp4"]),
    };
    // With this in front, no path can be taken for an option or a protocol.
    let mut target = OsString::from("file:");
    target.push(output);
    ffmpeg.arg(target);
    ffmpeg
}
