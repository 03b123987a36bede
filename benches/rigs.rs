//! Loading and posing the shipped rigs.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use sinew::{Model, Sequence, Simulation};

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

/// One step of 1/120 s, so 8.3 ms is real time. Everything hangs from a swaying bone.
fn simulate(criterion: &mut Criterion) {
    let beam = "[[bone]]\nname = 'beam'\nstart = [0, 3, 0]\nend = [0, 3.1, 0]\njoint = { type = 'free' }\n";
    let rope = |index: usize| {
        format!(
            "[[rope]]\nname = 'r{index}'\nfrom = {{ bone = 'beam', at = [{index}, 2, 0] }}\nlength = 1\nlinks = 24\n"
        )
    };
    let ropes =
        [1000, 10_000].map(|count| (format!("ropes of {count} particles"), (0..count / 25).map(rope).collect()));
    let bodies = [9_usize, 21].map(|cells| {
        let body = format!("[[soft_body]]\nname = 'b'\nat = [0, 2, 0]\nsize = 0.3\nresolution = {cells}\nregion = [{{ at = [0, 2.15, 0], size = [1, 0.001, 1], pin = 'beam' }}]");
        (format!("soft body of {} particles", (cells + 1).pow(3)), body)
    });
    for (name, things) in ropes.into_iter().chain(bodies) {
        let model = Model::from_toml(&format!("{beam}{things}")).unwrap();
        let sway = Sequence::from_toml(
            "loop = true\ntrack = [{ coordinate = 'beam.tz', keys = [[0, 0], [0.5, 0.2], [1, 0]] }]",
            &model,
        )
        .unwrap();
        let (mut simulation, mut steps) = (Simulation::new(&model, Some(&sway)), 0.5);
        simulation.particles(0.0).unwrap();
        criterion.bench_function(&format!("step/{name}"), |bencher| {
            bencher.iter(|| {
                steps += 1.0;
                simulation.particles(steps / 120.0).unwrap()
            });
        });
    }
}

/// The whole command, from its start to the file on disk.
fn export(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let (minute, output) = (folder.path().join("minute.toml"), folder.path().join("minute.glb"));
    let walk = std::fs::read_to_string(path("sequences/walk")).unwrap();
    std::fs::write(&minute, walk + "[[repeat]]\nfrom = 0\nto = 1.2\ntimes = 50").unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sinew"));
    command.args(["export", &path("skeletons/humanoid"), "--fps", "60", "-o"]).args([output, minute]);
    let mut group = criterion.benchmark_group("export");
    group.sample_size(10).bench_function("a minute of the humanoid", |bencher| {
        bencher.iter(|| assert!(command.output().unwrap().status.success()))
    });
}

criterion_group!(benches, pose, play, load, simulate, export);
criterion_main!(benches);
