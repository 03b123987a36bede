//! Bakes a motion into files for other tools.

pub(crate) mod csv;
mod frames;
pub(crate) mod obj;
pub(crate) mod output;

pub(crate) use frames::Frames;
