//! Animates skeletons by contracting muscles.
//!
//! A [`Model`] is a compiled skeleton file. A [`State`] holds the contractions, set by hand or by a
//! [`Sequence`], and [`Model::pose`] turns them into a [`Pose`]. A [`Simulation`] adds the ropes,
//! props and soft bodies. Units are metres, seconds and degrees, in a right-handed frame with Y up.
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
//! For a game:
//!
//! - [`Model::from_toml`] and [`Sequence::from_toml`] load from strings.
//! - [`Sequence::fade_in`] cross-fades, and [`Sequence::layer`] plays a wave over a walk.
//! - [`Model::pose_all`] poses a crowd on all cores, and [`Pose::local_transform`] feeds a scene graph.
//! - [`Model::solve`] and [`Model::follow`] find the contractions that reach a [`Goal`].
//!
//! The default feature `viewer` adds the window and the renderer to the `sinew` command. The library
//! needs neither.

#![warn(missing_docs)]
// How things look is compiled either way, and only the viewer reads it.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports))]

mod cli;
mod compile;
mod diagnostic;
mod export;
mod geometry;
mod import;
mod inverse;
mod load;
mod model;
mod physics;
mod pose;
mod scene;
mod sequence;
mod spec;
#[cfg(feature = "viewer")]
mod viewer;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[doc(hidden)]
pub use cli::main as run_command_line;
pub use diagnostic::{Diagnostic, Error};
pub use inverse::Goal;
pub use model::{BoneId, CoordinateId, Model, MuscleId};
pub use physics::Simulation;
pub use pose::{BellyPose, BonePose, MusclePose, Pose, State, Transform};
pub use sequence::Sequence;
