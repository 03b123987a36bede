//! Every integration test, in one binary because each would link the whole renderer.

mod bad_input;
mod commands;
mod determinism;
mod format;
mod harness;
mod laws;
mod layering;
mod one_joint;
mod random_rig;
mod sequences;
