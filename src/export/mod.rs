//! Bakes motions into files for other tools.

mod bvh;
mod csv;
mod fit;
mod frames;
mod gltf;
mod loads;
mod mot;
mod names;
#[cfg(feature = "viewer")]
pub(crate) mod obj;
pub(crate) mod plot;
mod secondary;
pub(crate) mod tracks;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use crate::diagnostic::{Diagnostic, Error, ErrorKind};
use crate::files::extension;
use crate::files::output::{Existing, check_output, write_file};
use crate::loads::LoadOptions;
use crate::model::{Model, Pose};
use crate::scene::Show;
use crate::sequence::{Sequence, play};
use crate::spec::LARGEST_NUMBER;
pub use fit::{Fit, Residual};
use frames::Frames;
pub use loads::LoadTable;

/// A kind of file that an [`Export`] can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// Binary glTF, with meshes and a clip for each sequence.
    Glb,
    /// The same as JSON, in one file.
    Gltf,
    /// The bones' hierarchy and motion.
    Bvh,
    /// A row for each frame, with the coordinates and each muscle's contraction and length.
    Csv,
    /// The coordinates, as an OpenSim motion.
    Mot,
}

/// Each with its file extension.
pub(crate) const FORMATS: [(&str, ExportFormat); 5] = [
    ("glb", ExportFormat::Glb),
    ("gltf", ExportFormat::Gltf),
    ("bvh", ExportFormat::Bvh),
    ("csv", ExportFormat::Csv),
    ("mot", ExportFormat::Mot),
];

impl ExportFormat {
    /// The one that a path's extension stands for, in any letter case.
    pub fn of_path(path: impl AsRef<Path>) -> Option<ExportFormat> {
        let extension = extension(path.as_ref());
        FORMATS.into_iter().find(|(own, _)| *own == extension).map(|(_, format)| format)
    }

    /// Whether a file can hold several sequences. The other formats take the first.
    pub fn holds_clips(self) -> bool {
        matches!(self, ExportFormat::Glb | ExportFormat::Gltf)
    }
}

/// A model and its sequences, ready to be written for another program.
///
/// ```
/// use sinew::{Export, ExportFormat, Model, Sequence};
///
/// let model = Model::load("skeletons/arm.toml")?;
/// let sequences = [Sequence::load("sequences/arm_curl.toml", &model)?];
/// let mut bytes = Vec::new();
/// Export::new(&model, &sequences).fps(60.0).write(ExportFormat::Glb, &mut bytes)?;
/// assert!(bytes.starts_with(b"glTF"));
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Export<'a> {
    model: &'a Model,
    sequences: &'a [Sequence],
    fps: f64,
    scale: f64,
    bones_only: bool,
    show: Option<Show>,
    activations: Option<&'a LoadOptions>,
    on_progress: &'a dyn Fn(usize, usize),
}

/// One sequence, or the rest pose, at its frames.
struct Clip<'a> {
    model: &'a Model,
    sequence: Option<&'a Sequence>,
    frames: Frames,
    on_progress: &'a dyn Fn(usize, usize),
}

/// What is left to do once all that can be refused has been checked.
type Writing<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

impl<'a> Export<'a> {
    /// With no sequences, it writes the rest pose.
    pub fn new(model: &'a Model, sequences: &'a [Sequence]) -> Self {
        Export {
            model,
            sequences,
            fps: 30.0,
            scale: 1.0,
            bones_only: false,
            show: None,
            activations: None,
            on_progress: &|_, _| {},
        }
    }

    /// Frames a second; 30 unless this says otherwise.
    pub fn fps(self, fps: f64) -> Self {
        Export { fps, ..self }
    }

    /// A BVH file's units in a metre, such as 100 for centimetres.
    pub fn scale(self, scale: f64) -> Self {
        Export { scale, ..self }
    }

    /// Leaves the muscles, ropes, props and soft bodies out of a glTF file.
    pub fn bones_only(self, bones_only: bool) -> Self {
        Export { bones_only, ..self }
    }

    /// What a glTF file holds. By default that is the skin if the model has one, and otherwise the muscles.
    ///
    /// A character's skin is written as its own file again, with no ropes, props or soft bodies. [`Show::Xray`] keeps them.
    pub fn show(self, show: Show) -> Self {
        Export { show: Some(show), ..self }
    }

    fn shown(&self) -> Show {
        if self.bones_only { Show::Bones } else { self.show.unwrap_or(Show::usual(self.model)) }
    }

    /// About what a glTF file would lack.
    pub(crate) fn gltf_warning(&self) -> Option<Diagnostic> {
        let loses_objects = self.shown().exports_own_file(self.model) && !self.model.secondary.is_empty();
        loses_objects.then(|| {
            Diagnostic::warning(
                "a character's skin is exported as its own file, without the ropes, props and soft bodies",
                "to keep them, export it with --show xray or --show muscles",
            )
        })
    }

    /// Gives each belly of a glTF file a second morph weight, `activation`, worked out with these options. Measured
    /// forces act in the first sequence only. The motion is filtered, at 6 Hz unless they say otherwise.
    pub fn activations(self, options: &'a LoadOptions) -> Self {
        Export { activations: Some(options), ..self }
    }

    /// It hears how many frames of a clip are done, and of how many.
    pub fn on_progress(self, on_progress: &'a dyn Fn(usize, usize)) -> Self {
        Export { on_progress, ..self }
    }

    /// Writes the file to memory or to any other stream.
    pub fn write(&self, format: ExportFormat, mut out: impl Write) -> Result<(), Error> {
        self.prepare(format)?(&mut out).map_err(|cause| {
            let error = Diagnostic::error(format!("cannot write the export: {cause}"), "check that there is room");
            error.of_kind(ErrorKind::Io).into()
        })
    }

    /// Writes a file in the format of its extension. An earlier one is replaced only once the new one is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let format = ExportFormat::of_path(path).ok_or_else(|| {
            let help = format!("end its name in .{}", FORMATS.map(|(extension, _)| extension).join(" or ."));
            Error::new(format!("{} is no kind of file that can be exported", path.display()), help)
        })?;
        check_output(path)?;
        write_file(path, Existing::Replace, self.prepare(format)?)
    }

    fn prepare(&self, format: ExportFormat) -> Result<Writing<'a>, Error> {
        if !(self.scale > 0.0 && self.scale <= LARGEST_NUMBER) {
            return Err(Error::new(format!("{} is no scale", self.scale), "give a number above 0, and at most 1e9"));
        }
        let (first, scale) = (self.clip(self.sequences.first())?, self.scale);
        Ok(match format {
            ExportFormat::Csv => Box::new(move |out| csv::write(&first, out)),
            ExportFormat::Mot => Box::new(move |out| mot::write(&first, out)),
            ExportFormat::Bvh if self.model.skeleton.bones.is_empty() => {
                return Err(Error::new("BVH holds only bones, and this file has none", "export it as .glb"));
            }
            ExportFormat::Bvh => {
                Box::new(move |out| bvh::write(&Clip { frames: first.frames.evenly_spaced(), ..first }, scale, out))
            }
            ExportFormat::Glb | ExportFormat::Gltf => {
                let clips: Vec<Clip<'_>> =
                    self.sequences.iter().map(|sequence| self.clip(Some(sequence))).collect::<Result<_, _>>()?;
                let document = gltf::build(self.model, &clips, self.shown(), self.activations)?;
                Box::new(move |out| document.write(format == ExportFormat::Glb, out))
            }
        })
    }

    fn clip(&self, sequence: Option<&'a Sequence>) -> Result<Clip<'a>, Error> {
        let frames = Frames::new(sequence.map_or(0.0, Sequence::duration), self.fps)?;
        Ok(Clip { model: self.model, sequence, frames, on_progress: self.on_progress })
    }
}

impl fmt::Debug for Export<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Export").field("model", self.model).field("sequences", &self.sequences).finish_non_exhaustive()
    }
}

impl Clip<'_> {
    /// `visit` gets each frame's time and pose.
    fn each_pose<E>(&self, mut visit: impl FnMut(f64, Pose<'_>) -> Result<(), E>) -> Result<(), E> {
        let (mut state, count) = (self.model.state(), self.frames.times().len());
        for (done, time) in self.frames.times().enumerate() {
            play(self.sequence, time, &mut state);
            (self.on_progress)(done, count);
            visit(time, self.model.pose(&mut state))?;
        }
        Ok(())
    }
}
