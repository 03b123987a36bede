//! Loading and posing the shipped rigs.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use sinew::{Goal, Model, Project, Sequence, Simulation, Skin, SkinVertices};

/// The shipped one, and the smaller one whose files never change. Each comes with its folder.
const HUMANOIDS: [(&str, &str); 2] = [("humanoid", ""), ("humanoid of format 1", "tests/format_1/")];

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

/// One frame of the bones of 10,000 walkers, each at its own time, on all cores.
fn crowd(criterion: &mut Criterion) {
    for (name, folder) in HUMANOIDS {
        let model = Model::load(path(&format!("{folder}skeletons/humanoid"))).unwrap();
        let walk = Sequence::load(path(&format!("{folder}sequences/walk")), &model).unwrap();
        let (mut time, mut states) = (0.0, vec![model.state(); 10_000]);
        criterion.bench_function(&format!("crowd/{name}"), |bencher| {
            bencher.iter(|| {
                time += 1.0 / 60.0;
                model.pose_all_bones(&mut states, |walker, state| walk.apply(time + 0.137 * walker as f64, state));
            });
        });
    }
}

fn load(criterion: &mut Criterion) {
    let skeleton = path("skeletons/humanoid");
    criterion.bench_function("load/humanoid", |bencher| bencher.iter(|| Model::load(&skeleton).unwrap()));
    for (name, folder) in HUMANOIDS {
        criterion.bench_function(&format!("load/{name} and its six sequences"), |bencher| {
            bencher.iter(|| {
                let model = Model::load(path(&format!("{folder}skeletons/humanoid"))).unwrap();
                ["walk", "wave", "reach", "squat", "kick", "flex"]
                    .map(|name| Sequence::load(path(&format!("{folder}sequences/{name}")), &model).unwrap())
            });
        });
    }
    criterion.bench_function("load/the demo, on all cores", |bencher| bencher.iter(|| Project::demo().unwrap()));
}

/// One frame of a hand that is pulled round a circle, part of it out of reach, while the other is pinned.
fn drag(criterion: &mut Criterion) {
    let model = Model::load(path("skeletons/humanoid")).unwrap();
    let (home, [left, right]) = (model.state(), ["hand_l", "hand_r"].map(|name| model.bone(name).unwrap()));
    let pin = Goal::point(&model, right, 1.0, model.last_pose(&home).bone(right).end);
    let (mut state, mut angle) = (home.clone(), 0.0_f64);
    criterion.bench_function("drag/humanoid", |bencher| {
        bencher.iter(|| {
            angle += 0.04;
            let at = [0.45 + 0.4 * angle.cos(), 1.45 + 0.5 * angle.sin(), 0.35];
            model.follow(&mut state, &[Goal::point(&model, left, 0.5, at), pin], &home);
        });
    });
}

/// The skin that is grown over the humanoid. Its vertices are counted in the name.
fn skin(criterion: &mut Criterion) {
    let model = Model::load(path("skeletons/humanoid")).unwrap();
    let walk = Sequence::load(path("sequences/walk"), &model).unwrap();
    let (skin, mut vertices) = (Skin::new(&model).unwrap(), SkinVertices::default());
    let (mut time, mut state) = (0.0, model.state());
    criterion.bench_function(&format!("skin/deform {} vertices", skin.bind_positions().len()), |bencher| {
        bencher.iter(|| {
            time += 0.0137;
            walk.apply(time, &mut state);
            skin.deform(model.pose(&mut state), None, black_box(&mut vertices));
        });
    });
    criterion
        .benchmark_group("skin")
        .sample_size(10)
        .bench_function("grow", |bencher| bencher.iter(|| Skin::new(&model)));
}

/// On the published models, if SINEW_MODELS names their folder. The fit is timed as a whole command.
fn published(criterion: &mut Criterion) {
    let Some(models) = std::env::var_os("SINEW_MODELS").map(std::path::PathBuf::from) else { return };
    let (gait, folder) = (models.join("gait2392.osim"), tempfile::tempdir().unwrap());
    criterion.bench_function("import/gait2392", |bencher| bencher.iter(|| Model::load(&gait).unwrap()));
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sinew"));
    command.arg("fit").args([gait, models.join("gait2392_walk.mot"), "-o".into(), folder.path().join("walk.toml")]);
    let mut group = criterion.benchmark_group("fit");
    group.sample_size(10).bench_function("3.5 s of walking", |bencher| {
        bencher.iter(|| assert!(command.output().unwrap().status.success()))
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

criterion_group!(benches, pose, play, crowd, load, drag, skin, published, simulate, export);
criterion_main!(benches);
