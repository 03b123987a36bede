//! Bakes motions into files for other tools.

mod bvh;
mod csv;
pub(crate) mod fit;
mod frames;
mod gltf;
mod mot;
mod names;
pub(crate) mod obj;
pub(crate) mod output;
mod things;
pub(crate) mod tracks;

use std::io;
use std::path::Path;

use crate::diagnostic::Error;
use crate::model::Model;
use crate::pose::Pose;
use crate::sequence::{Sequence, play};
use frames::Frames;
use output::{Existing, write_file};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Glb,
    Gltf,
    Bvh,
    Csv,
    Mot,
}

pub(crate) const FORMATS: [(&str, Format); 5] =
    [("glb", Format::Glb), ("gltf", Format::Gltf), ("bvh", Format::Bvh), ("csv", Format::Csv), ("mot", Format::Mot)];

impl Format {
    pub fn holds_clips(self) -> bool {
        matches!(self, Format::Glb | Format::Gltf)
    }
}

pub(crate) struct Export<'a> {
    pub model: &'a Model,
    /// A format that holds no clips takes the first.
    pub sequences: &'a [Sequence],
    pub format: Format,
    pub fps: f64,
    /// A BVH file's units in a metre.
    pub scale: f64,
    pub bones_only: bool,
    /// Hears how many frames a clip has, and how many of them are done.
    pub progress: &'a dyn Fn(usize, usize),
}

/// One sequence, or the rest pose, at its frames.
struct Take<'a> {
    model: &'a Model,
    sequence: Option<&'a Sequence>,
    frames: Frames,
    progress: &'a dyn Fn(usize, usize),
}

impl Take<'_> {
    fn each_pose(&self, mut visit: impl FnMut(f64, Pose<'_>) -> io::Result<()>) -> io::Result<()> {
        let (mut state, count) = (self.model.state(), self.frames.times().len());
        self.frames.times().enumerate().try_for_each(|(done, time)| {
            play(self.sequence, time, &mut state);
            (self.progress)(done, count);
            visit(time, self.model.pose(&mut state))
        })
    }
}

impl<'a> Export<'a> {
    pub fn save(&self, path: &Path, existing: Existing) -> Result<(), Error> {
        let first = self.take(self.sequences.first())?;
        match self.format {
            Format::Csv => write_file(path, existing, |out| csv::write(&first, out)),
            Format::Mot => write_file(path, existing, |out| mot::write(&first, out)),
            Format::Bvh if self.model.bones.is_empty() => {
                Err(Error::new("BVH holds only bones, and this file has none", "export it as .glb"))
            }
            Format::Bvh => write_file(path, existing, |out| {
                bvh::write(&Take { frames: first.frames.evenly_spaced(), ..first }, self.scale, out)
            }),
            Format::Glb | Format::Gltf => {
                output::check_folder(path)?;
                let clips: Vec<Take<'_>> =
                    self.sequences.iter().map(|sequence| self.take(Some(sequence))).collect::<Result<_, _>>()?;
                let document = gltf::build(self.model, &clips, self.bones_only)?;
                write_file(path, existing, |out| document.write(self.format == Format::Glb, out))
            }
        }
    }

    fn take(&self, sequence: Option<&'a Sequence>) -> Result<Take<'a>, Error> {
        Ok(Take {
            model: self.model,
            sequence,
            frames: Frames::new(sequence.map_or(0.0, Sequence::duration), self.fps)?,
            progress: self.progress,
        })
    }
}
