//! The front of the library: a compiled skeleton file, and what a program can ask of it.
//!
//! [`Model`] only holds the parts, and hands each earlier stage those that it needs.

mod batches;
mod goals;
mod import;
mod listings;
mod load;
mod names;
mod path_faults;
mod pose;
mod posing;
mod skeleton_pose;

use std::fmt;
use std::sync::Arc;

use crate::appearance::Appearance;
use crate::compile::Parts;
use crate::contraction::{ContractionTables, Controls};
use crate::diagnostic::{Diagnostic, Source};
use crate::kinematics::{Muscles, Skeleton};
use crate::mechanics::Mechanics;
use crate::secondary::SecondaryMotion;
pub use goals::Goal;
pub use import::Import;
pub use listings::{GroupInfo, JointInfo, KeyInfo};
pub use pose::{BellyPose, BranchPose, MusclePose, Pose};
pub use skeleton_pose::{BonePose, SkeletonPose, Transform};

/// A skeleton with its muscles, ready to pose. It never changes, so threads can share it.
#[derive(Clone)]
pub struct Model {
    pub(crate) skeleton: Skeleton,
    pub(crate) muscles: Muscles,
    pub(crate) controls: Controls,
    pub(crate) contraction: ContractionTables,
    pub(crate) mechanics: Mechanics,
    pub(crate) appearance: Appearance,
    pub(crate) secondary: SecondaryMotion,
    /// The file that it came from, and then any that this includes.
    pub(crate) sources: Vec<Arc<Source>>,
    warnings: Vec<Diagnostic>,
}

impl Model {
    pub(crate) fn new(parts: Parts, sources: Vec<Arc<Source>>, warnings: Vec<Diagnostic>) -> Model {
        let Parts { skeleton, muscles, controls, contraction, mechanics, appearance, secondary } = parts;
        Model { skeleton, muscles, controls, contraction, mechanics, appearance, secondary, sources, warnings }
    }

    /// The file that it came from.
    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.sources[0]
    }

    /// Warnings from loading, such as a muscle that cannot reach its commanded length.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("file", &self.source().name)
            .field("bones", &self.bones().len())
            .field("muscles", &self.muscles().len())
            .finish_non_exhaustive()
    }
}
