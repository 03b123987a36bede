//! `sinew bench`: median times on one thread, over inputs that change at every call.

use std::f64::consts::PI;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;

use super::terminal::{self, table};
use crate::contraction::Override;
use crate::kinematics::MomentArms;
use crate::mechanics::{Ground, Hull};
use crate::{
    Dynamics, DynamicsMode, DynamicsOptions, Error, Files, LoadAnalysis, LoadOptions, LoadTable, Model, Project,
    Sequence,
};

const INPUTS: usize = 200;
/// Hertz, for the loads of a motion.
const CUTOFF: f64 = 6.0;
/// Seconds: MuJoCo's usual step.
const STEP: f64 = 0.002;
const FRAME_RATE: f64 = 60.0;
/// Each measure takes at least this long, and at least this many samples.
const TIME: Duration = Duration::from_millis(400);
const SAMPLES: usize = 3;

pub(super) fn run(files: &[PathBuf], as_json: bool) -> Result<(), Error> {
    let project = Project::load(files, &mut Files::on_disk())?;
    terminal::report(&project.warnings());
    let (model, mut random) = (&project.model, fastrand::Rng::with_seed(1));
    let skeleton: Vec<PathBuf> = project.skeleton_path.iter().cloned().collect();
    let load = median(|| drop(black_box(Project::load(&skeleton, &mut Files::on_disk()))));

    let mut state = model.state();
    let contractions: Vec<Vec<f64>> = (0..INPUTS).map(|_| model.muscles().map(|_| random.f64()).collect()).collect();
    let pose = median(|| {
        for input in &contractions {
            state.inputs.contractions.copy_from_slice(input);
            black_box(model.pose(&mut state));
        }
    });
    let sequence = super::first_sequence(&project);
    let bones = median(|| {
        for (index, input) in contractions.iter().enumerate() {
            match sequence {
                Some(sequence) => sequence.apply(sequence.duration() * index as f64 / INPUTS as f64, &mut state),
                None => state.inputs.contractions.copy_from_slice(input),
            }
            black_box(model.pose_bones(&mut state));
        }
    });
    let poses = coordinates(model, sequence, &mut random);
    let mut arms = MomentArms::new(&model.skeleton, &model.muscles);
    let geometry = median(|| {
        for input in &poses {
            state.kinematics.coordinates.copy_from_slice(input);
            state.kinematics.update_with_moment_arms(&model.skeleton, &model.muscles, &mut arms);
            black_box((&state, &arms));
        }
    });

    let loads = loads_time(model, sequence, &poses, &mut random)
        .map_err(|refusal| terminal::note(refusal.diagnostics()[0].message()));
    let loads_us = loads.ok().map(|seconds| seconds * 1e6);

    let step =
        step_time(model, &poses, &mut random).map_err(|refusal| terminal::note(refusal.diagnostics()[0].message()));
    let step_us = step.ok().map(|seconds| seconds * 1e6);

    let (load_ms, [bones_us, pose_us, geometry_us]) =
        (load * 1e3, [bones, pose, geometry].map(|all| all * 1e6 / INPUTS as f64));
    if as_json {
        let report = json!({
            "bones": model.skeleton.bones.len(), "coordinates": model.skeleton.coordinates.len(), "muscles": model.muscles().len(),
            "load_ms": load_ms, "bones_us": bones_us, "pose_us": pose_us, "geometry_us": geometry_us,
            "loads_us": loads_us, "step_us": step_us,
        });
        return terminal::print(&format!("{report:#}\n"));
    }
    let rows = [
        ("load_ms", load_ms, "from the file to a compiled model"),
        ("bones_us", bones_us, "from the sequence, or else all contractions, to the bones alone"),
        ("pose_us", pose_us, "from all contractions to bones, paths and lengths"),
        ("geometry_us", geometry_us, "from coordinates to bones, lengths and moment arms"),
        (
            "loads_us",
            loads_us.unwrap_or(f64::NAN),
            "from a frame of a motion to moments, ground forces and activations",
        ),
        ("step_us", step_us.unwrap_or(f64::NAN), "one step of driven dynamics, with nothing to touch"),
    ];
    let rows = rows.map(|(name, time, what)| vec![name.to_owned(), format!("{time:.3}"), what.to_owned()]);
    terminal::print(&table(&["measure", "median", ""], rows))
}

/// Seconds for each frame. A sequence is played through at its frames, with its share of filtering. With none, the poses
/// and their rates are random, so no answer is near the last one.
fn loads_time(
    model: &Model,
    sequence: Option<&Sequence>,
    poses: &[Vec<f64>],
    random: &mut fastrand::Rng,
) -> Result<f64, Error> {
    let fresh = LoadAnalysis::new(model, sequence, &LoadOptions::new().filter(CUTOFF))?;
    if sequence.is_some() {
        let mut frames = 0;
        LoadTable::new(&mut fresh.clone()).fps(FRAME_RATE).each(|_, _| frames += 1)?;
        let all =
            median(|| drop(LoadTable::new(&mut fresh.clone()).fps(FRAME_RATE).each(|_, loads| _ = black_box(loads))));
        return Ok(all / f64::from(frames));
    }
    let (mut analysis, mut state) = (fresh, model.state());
    // Degrees or metres, a second or a second squared.
    let mut rates = || {
        model.coordinates().map(|(id, _)| (random.f64() - 0.5) * if model.is_angle(id) { 200.0 } else { 1.0 }).collect()
    };
    let rates: Vec<[Vec<f64>; 2]> = poses.iter().map(|_| [rates(), rates()]).collect();
    let all = median(|| {
        for (coordinates, [speeds, accelerations]) in poses.iter().zip(&rates) {
            state.kinematics.coordinates.copy_from_slice(coordinates);
            black_box(analysis.moving(model.last_pose(&state), speeds, accelerations));
        }
    });
    Ok(all / poses.len() as f64)
}

/// Seconds for each step. Each starts from the next of the poses, with its own random speeds and excitations. The joints
/// keep their limits, and the ground and the other limbs are left out.
fn step_time(model: &Model, poses: &[Vec<f64>], random: &mut fastrand::Rng) -> Result<f64, Error> {
    let mut weightless = model.clone();
    (weightless.mechanics.ground, weightless.mechanics.hull) = (Ground::Absent, Hull::default());
    let model = &weightless;
    let mut body = Dynamics::new(model, None, &DynamicsOptions::new(DynamicsMode::Driven).step(STEP))?;
    let mut values = |count: usize| (0..count).map(|_| random.f64()).collect::<Vec<_>>();
    let inputs: Vec<[Vec<f64>; 2]> =
        poses.iter().map(|_| [model.coordinates().len(), model.muscles().len()].map(&mut values)).collect();
    let mut outcome = Ok(());
    let all = median(|| {
        for (coordinates, [speeds, excitations]) in poses.iter().zip(&inputs) {
            outcome = outcome.clone().and(body.step_from(model, coordinates, speeds, excitations));
        }
    });
    outcome.map(|()| all / poses.len() as f64)
}

/// Seconds.
fn median(mut work: impl FnMut()) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < SAMPLES || start.elapsed() < TIME {
        let before = Instant::now();
        work();
        times.push(before.elapsed());
    }
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64()
}

/// Even steps through the sequence, or else random values over the whole ranges.
fn coordinates(model: &Model, sequence: Option<&Sequence>, random: &mut fastrand::Rng) -> Vec<Vec<f64>> {
    let mut state = model.state();
    let input = |index: usize| {
        match sequence {
            Some(sequence) => sequence.apply(sequence.duration() * index as f64 / (INPUTS - 1) as f64, &mut state),
            None => {
                for (set, own) in state.inputs.overrides.iter_mut().zip(&model.skeleton.coordinates) {
                    let [least, most] = if own.min.is_finite() { [own.min, own.max] } else { [-PI, PI] };
                    *set = Override::to(least + (most - least) * random.f64());
                }
            }
        }
        model.update_coordinates(&mut state);
        state.kinematics.coordinates.clone()
    };
    (0..INPUTS).map(input).collect()
}
