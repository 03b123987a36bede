//! `sinew bench`: median times on one thread, over inputs that change at every call.

use std::f64::consts::PI;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;

use super::terminal::{self, table};
use crate::contraction::Override;
use crate::kinematics::MomentArms;
use crate::{Error, Files, Model, Project, Sequence};

const INPUTS: usize = 200;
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
    let poses = coordinates(model, super::first_sequence(&project), &mut random);
    let mut arms = MomentArms::new(&model.skeleton, &model.muscles);
    let geometry = median(|| {
        for input in &poses {
            state.kinematics.coordinates.copy_from_slice(input);
            state.kinematics.update_with_moment_arms(&model.skeleton, &model.muscles, &mut arms);
            black_box((&state, &arms));
        }
    });

    let (load_ms, [pose_us, geometry_us]) = (load * 1e3, [pose, geometry].map(|all| all * 1e6 / INPUTS as f64));
    if as_json {
        let report = json!({
            "bones": model.skeleton.bones.len(), "coordinates": model.skeleton.coordinates.len(), "muscles": model.muscles().len(),
            "load_ms": load_ms, "pose_us": pose_us, "geometry_us": geometry_us,
        });
        return terminal::print(&format!("{report:#}\n"));
    }
    let rows = [
        ("load_ms", load_ms, "from the file to a compiled model"),
        ("pose_us", pose_us, "from all contractions to bones, paths and lengths"),
        ("geometry_us", geometry_us, "from coordinates to bones, lengths and moment arms"),
    ];
    let rows = rows.map(|(name, time, what)| vec![name.to_owned(), format!("{time:.3}"), what.to_owned()]);
    terminal::print(&table(&["measure", "median", ""], rows))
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
