//! Loading and posing the shipped rigs.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use sinew::{Model, Sequence};

fn path(file: &str) -> String {
    format!("{}/{file}.toml", env!("CARGO_MANIFEST_DIR"))
}

/// Every muscle is active, at contractions that change with each call: the solver's worst case.
fn pose(criterion: &mut Criterion) {
    for rig in ["arm", "hand", "humanoid"] {
        let model = Model::load(path(&format!("skeletons/{rig}"))).unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        let inputs: Vec<Vec<_>> = (0..256).map(|_| model.muscles().map(|(id, _)| (id, rng.f64())).collect()).collect();
        let (mut inputs, mut state) = (inputs.iter().cycle(), model.state());
        criterion.bench_function(&format!("pose/{rig}"), |bencher| {
            bencher.iter(|| {
                inputs.next().unwrap().iter().for_each(|&(muscle, level)| state.set_contraction(muscle, level));
                black_box(model.pose(&mut state));
            });
        });
    }
}

fn play(criterion: &mut Criterion) {
    let model = Model::load(path("skeletons/humanoid")).unwrap();
    let walk = Sequence::load(path("sequences/walk"), &model).unwrap();
    let (mut time, mut state) = (0.0, model.state());
    criterion.bench_function("play/walk", |bencher| {
        bencher.iter(|| {
            time += 0.0137;
            walk.apply(time, &mut state);
            black_box(model.pose(&mut state));
        });
    });
}

fn load(criterion: &mut Criterion) {
    let skeleton = path("skeletons/humanoid");
    criterion.bench_function("load/humanoid", |bencher| bencher.iter(|| Model::load(&skeleton).unwrap()));
    criterion.bench_function("load/humanoid and its five sequences", |bencher| {
        bencher.iter(|| {
            let model = Model::load(&skeleton).unwrap();
            ["walk", "wave", "squat", "kick", "flex"]
                .map(|name| Sequence::load(path(&format!("sequences/{name}")), &model).unwrap())
        });
    });
}

criterion_group!(benches, pose, play, load);
criterion_main!(benches);
