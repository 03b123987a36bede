//! The commands that draw, or their refusal in a build with no graphics.

#[cfg_attr(feature = "viewer", path = "present.rs")]
#[cfg_attr(not(feature = "viewer"), path = "absent.rs")]
mod commands;

pub(super) use commands::{render, save_plot, view, view_demo};
