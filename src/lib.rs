//! Animates skeletons by contracting muscles.
//!
//! A [`Model`] is a compiled skeleton file. A [`State`] holds the contractions, set by hand or by a
//! [`Sequence`], and [`Model::pose`] turns them into a [`Pose`]. Units are metres, seconds and degrees, in a
//! right-handed frame with Y up.
//!
//! ```
//! let model = sinew::Model::load("skeletons/arm.toml")?;
//! let mut state = model.state();
//! model.contract(&mut state, "biceps", 0.5)?;
//!
//! let pose = model.pose(&mut state);
//! let elbow = pose.coordinate(model.coordinate("elbow")?);
//! let hand = pose.bone(model.bone("hand")?);
//! println!("the elbow is at {elbow:.1}°, and the fingertips at {:.3?}", hand.end);
//! # assert!(elbow > 45.0 && hand.end[2] > 0.2);
//! # Ok::<(), sinew::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Load from memory, or watch what was read | [`Files`], with [`Model::load_from`] or [`Project::load`] |
//! | Build a rig in code | [`builder`] |
//! | See what a model has | [`Model::bones`], [`Model::joints`], [`Model::groups`], [`Model::keys`] |
//! | Play and cross-fade sequences, with layers and root motion | [`Player`], [`Mask`] |
//! | Feed an engine's skeleton, for one figure or a crowd | [`Model::pose_bones`], [`Model::pose_all`] |
//! | Get lengths and moment arms for many frames | [`Model::lengths_at`], [`Model::moment_arms_at`] |
//! | Draw bones, bellies and tendons yourself | [`Figure`], [`Scene`] |
//! | Move a skin with the bones and the muscles | [`Skin`] |
//! | Play a character's clips, or retarget them | [`Sequence::load_with`], [`ClipOptions`] |
//! | Move ropes, props and soft bodies | [`LiveSimulation`], [`Simulation`] |
//! | Find the contractions for a pose or a recording | [`Model::solve`], [`Fit`] |
//! | Find joint moments, ground forces and muscle effort | [`LoadAnalysis`], [`LoadTable`] |
//! | Give a body weight: a ragdoll, a push, muscles that hold it up | [`Dynamics`] |
//! | Convert from and to other programs' files | [`Import`], [`Export`] |
//! | Tell errors apart | [`Error::kind`] |
//!
//! The default feature `viewer` adds the window and the renderer to the `sinew` command. The library
//! needs neither.

#![warn(missing_docs)]

mod appearance;
pub mod builder;
mod character;
mod cli;
mod compile;
mod contraction;
mod diagnostic;
mod dynamics;
mod export;
mod files;
mod geometry;
mod import;
mod inverse;
mod kinematics;
mod loads;
mod mechanics;
mod model;
mod player;
mod project;
mod retarget;
mod scene;
mod secondary;
mod sequence;
mod simulation;
mod spec;
mod state;
#[cfg(feature = "viewer")]
mod viewer;
mod what_if;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[doc(hidden)]
pub use cli::main as run_command_line;
pub use diagnostic::{Diagnostic, Error, ErrorKind};
pub use dynamics::{Dynamics, DynamicsOptions, DynamicsReport};
pub use export::{Export, ExportFormat, Fit, LoadTable, Residual};
pub use files::Files;
pub use geometry::{Detail, Mesh};
pub use import::{CharacterMuscles, ImportOptions};
pub use kinematics::{BoneId, CoordinateId, JointKind, MuscleId};
pub use loads::{ExternalLoads, GroundForce, LoadAnalysis, LoadOptions, Loads};
pub use model::{
    BellyPose, BonePose, BranchPose, Goal, GroupInfo, Import, JointInfo, KeyInfo, Model, MusclePose, Pose,
    SkeletonPose, Transform,
};
pub use player::{LayerId, Player, RootMotion};
pub use project::Project;
pub use scene::{Figure, Finish, Part, Print, Scene, SceneOptions, Shape, Show, Skin, SkinVertices};
pub use secondary::{ObjectId, Particles};
pub use sequence::{ClipOptions, Mask, RecordedMotion, Sequence};
pub use simulation::{LiveSimulation, Simulation};
pub use spec::sequence::DynamicsMode;
pub use state::State;
