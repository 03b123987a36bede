//! A body with weight.

mod bad_input;
mod closed_forms;
mod ragdoll;
mod tracking;

use sinew::{Dynamics, DynamicsMode, DynamicsOptions, Model, Sequence};

use crate::harness::shipped;

fn humanoid() -> Model {
    Model::load(shipped("skeletons/humanoid.toml")).unwrap()
}

fn motion(name: &str, model: &Model) -> Sequence {
    Sequence::load(shipped(&format!("sequences/{name}.toml")), model).unwrap()
}

fn unassisted() -> DynamicsOptions {
    DynamicsOptions::new(DynamicsMode::Tracking).assist(0.0)
}

/// At the usual step. `visit` sees the body after each.
fn run(body: &mut Dynamics, model: &Model, seconds: f64, mut visit: impl FnMut(&Dynamics)) {
    for _ in 0..(seconds * 240.0).round() as usize {
        body.step(model).unwrap();
        visit(body);
    }
}
