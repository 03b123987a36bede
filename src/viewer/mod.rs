//! The window and the renderer. Only this module knows kiss3d, wgpu, egui and notify.
//!
//! `studio` is the logic, as plain code with tests. `ui` and `window` are a thin client of it.

mod camera;
mod film;
mod keyboard;
mod labels;
mod paint;
mod pictures;
mod presentation;
mod recent;
mod studio;
mod ui;
mod window;

pub(crate) use camera::{CameraSetting, Viewpoint};
pub(crate) use film::{Film, Footage};
pub(crate) use paint::save_plot;
pub(crate) use presentation::{Background, Presentation};
pub(crate) use studio::Origin;
pub(crate) use window::{Opening, open};
