//! Finds the contractions that play a recorded motion, and writes them as tracks.

mod residuals;
mod solving;

use std::fmt;
use std::path::Path;

use super::tracks::file_header;
use crate::diagnostic::{Diagnostic, Error};
use crate::inverse::ReachableRanges;
use crate::kinematics::{CoordinateId, FreeRoot};
use crate::model::Model;
use crate::sequence::{RecordedMotion, Sequence};
use residuals::played_back;
use solving::fitted_tracks;

/// Contractions that play a recorded motion, with as few keys as hold its pose to about half a degree. A clip is
/// held to a degree on the whole, with keys few enough to edit.
///
/// They pose the skeleton by the contraction rule, and are no estimate of a real person's muscle activity.
///
/// ```
/// use sinew::{Files, Fit, Model, RecordedMotion};
///
/// let model = Model::load("skeletons/arm.toml")?;
/// let mut files = Files::in_memory();
/// files.insert("curl.csv", "time,elbow\n0,10\n1,90");
/// let motion = RecordedMotion::read("curl.csv", &model, &mut files)?;
///
/// let fit = Fit::new(&model, &motion, &|_done, _total| {})?;
/// assert!(fit.residuals()[0].worst < 1.0); // degrees
/// println!("{}", fit.to_toml("arm.toml"));
/// # Ok::<(), sinew::Error>(())
/// ```
pub struct Fit {
    /// The comment at the top of its file.
    about: String,
    duration: f64,
    /// The text of each.
    tracks: Vec<String>,
    sequence: Sequence,
    errors: Vec<Residual>,
    warnings: Vec<Diagnostic>,
}

/// How closely a [`Fit`] plays one coordinate at the recording's times, in degrees or metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Residual {
    /// The one that was recorded.
    pub coordinate: CoordinateId,
    /// The root of the mean squared error.
    pub rms: f64,
    /// The largest error.
    pub worst: f64,
    /// Whether muscles play it. One that no muscle can move, such as the root's, gets a coordinate track.
    pub is_by_muscles: bool,
}

impl Fit {
    /// `motion` must have been read for `model`. `on_progress` hears how much is done, and of how much.
    pub fn new(model: &Model, motion: &RecordedMotion, on_progress: &dyn Fn(usize, usize)) -> Result<Fit, Error> {
        if motion.tracks.is_empty() {
            let message = format!("{} has no coordinates to fit", motion.source.name);
            return Err(Error::new(message, "it holds only contractions, and plays as it is"));
        }
        let motion = unwrapped(motion, model);
        let ranges = ReachableRanges::new(model.forward_rule());
        let tracks = fitted_tracks(model, &motion, &ranges, on_progress)?;
        let about = format!(
            "Fitted to {} by `sinew fit`. These contractions pose a kinematic model. They are no estimate of a real \
             person's muscle activity.",
            Path::new(&motion.source.name).file_name().unwrap_or_default().display()
        );
        let duration = motion.duration();
        // The errors are those of the text, with its rounded keys.
        let sequence = Sequence::from_toml(&(file_header("", None, duration) + &tracks.concat()), model)?;
        let (errors, warnings) = played_back(model, &motion, &sequence, &ranges);
        Ok(Fit { about, duration, tracks, sequence, errors, warnings })
    }

    /// The result, ready to play.
    pub fn sequence(&self) -> &Sequence {
        &self.sequence
    }

    /// The text of a sequence file. `skeleton` is the path of the skeleton's file, relative to that one.
    pub fn to_toml(&self, skeleton: &str) -> String {
        file_header(&self.about, Some(skeleton), self.duration) + &self.tracks.concat()
    }

    /// How many tracks that file has.
    pub fn track_count(&self) -> usize {
        self.tracks.len()
    }

    /// One for each recorded coordinate.
    pub fn residuals(&self) -> &[Residual] {
        &self.errors
    }

    /// The causes of the errors that are over 2° or 2 mm.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fit").field("errors", &self.errors).finish_non_exhaustive()
    }
}

/// With whole turns added to each root's rotation, so that a track through its rows takes the short way.
fn unwrapped(motion: &RecordedMotion, model: &Model) -> RecordedMotion {
    let mut motion = motion.clone();
    let roots = FreeRoot::all(&model.skeleton);
    let mut values: Vec<f64> = model.skeleton.coordinates.iter().map(|coordinate| coordinate.rest).collect();
    for row in 0..motion.times.len() {
        let previous = values.clone();
        motion.tracks.iter().for_each(|(id, track)| values[id.0] = track[row]);
        roots.iter().filter(|_| row > 0).for_each(|root| root.unwrap(&previous, &mut values));
        for (id, track) in &mut motion.tracks {
            // Out of its range, the other value would only be clamped.
            if model.skeleton.coordinates[id.0].clamp_override(values[id.0]) == values[id.0] {
                track[row] = values[id.0];
            }
        }
    }
    motion
}
