//! Every integration test, in one binary because each would link the whole renderer.

mod anatomy;
mod bad_input;
mod bellies;
mod builder;
mod characters;
mod commands;
mod determinism;
mod dynamics;
mod exports;
mod format;
mod frozen;
mod games;
mod goals;
mod harness;
mod heading;
mod import;
mod import_variants;
mod includes;
mod laws;
mod layering;
mod library;
mod limits;
mod loads;
mod lost_work;
mod motions;
mod one_joint;
mod physics;
#[cfg(feature = "viewer")]
mod pictures;
mod playback;
mod random_rig;
mod sequences;
mod shipped;
mod skin;
mod soft_bodies;
mod sweeps;
mod what_if;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
mod wrapping;
