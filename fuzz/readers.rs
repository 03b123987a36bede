//! Feeds one reader, which READER names, and poses whatever it accepts. See `run`.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use sinew::{Files, Model, Project, Sequence, Skin, SkinVertices, State};

const NUMBERS: [&str; 16] =
    ["0", "1", "-1", "2", "0.5", "1e-9", "1e-300", "1e9", "-1e9", "90", "180", "-180", "360", "0.03", "1000", "nan"];

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER is not set"));
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| std::env::var_os("SCRATCH").expect("SCRATCH is not set").into());
static RIGS: LazyLock<[Model; 3]> = LazyLock::new(|| {
    [
        include_str!("../skeletons/arm.toml"),
        include_str!("../skeletons/leg.toml"),
        include_str!("../skeletons/humanoid.toml"),
    ]
    .map(|text| Model::from_toml(text).unwrap())
});

fuzz_target!(|data: &[u8]| {
    // An error must print, too.
    let _ = read(data).map_err(|error| error.to_string());
});

// Most random bytes only break the syntax, so half of the changes swap a whole number, name or line.
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let Some(text) = std::str::from_utf8(&data[..size]).ok().filter(|text| !text.is_empty() && random.bool()) else {
        return fuzzer_mutate(data, size, most);
    };
    let (kind, is_word) = (random.u8(..4), |letter: char| letter.is_alphanumeric() || "._-".contains(letter));
    let mut pieces: Vec<&str> =
        text.split(|letter| if kind == 0 { letter == '\n' } else { !is_word(letter) }).collect();
    pieces.retain(|piece| !piece.is_empty() && (kind == 0 || (kind > 1) == piece.parse::<f64>().is_ok()));
    let (Some(&old), Some(&other)) = (random.choice(&pieces), random.choice(&pieces)) else { return size };
    let new = if kind == 3 { NUMBERS[random.usize(..NUMBERS.len())] } else { other };
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    let changed = [&text[..start], new, &text[start + old.len()..]].concat();
    let size = changed.len().min(most).min(data.len());
    data[..size].copy_from_slice(&changed.as_bytes()[..size]);
    size
});

fn saved(name: &str, data: &[u8]) -> PathBuf {
    std::fs::write(FOLDER.join(name), data).unwrap();
    FOLDER.join(name)
}

fn read(data: &[u8]) -> Result<(), sinew::Error> {
    let (rig, is_odd) = (&RIGS[0], data.len() % 2 == 1);
    match READER.as_str() {
        "skeleton" => exercise(&Model::load(saved("input.toml", data))?),
        "osim" => exercise(&Model::load(saved("input.osim", data))?),
        "mjcf" => exercise(&Model::load(saved("input.xml", data))?),
        "sequence" => {
            let path = saved("input.toml", data);
            Sequence::load(&path, &RIGS[1]).iter().for_each(|sequence| play(&RIGS[1], sequence));
            play(rig, &Sequence::load(&path, rig)?);
        }
        "bvh" | "gltf" => {
            let path = saved(&format!("input.{}", *READER), data);
            let Project { model, sequences, .. } = Project::load(&[&path], &mut Files::on_disk())?;
            exercise(&model);
            sequences.iter().for_each(|clip| play(&model, clip));
            if model.has_skin() {
                Skin::new(&model)?.deform(model.pose(&mut model.state()), None, &mut SkinVertices::default());
            }
            play(&RIGS[2], &Sequence::load(&path, &RIGS[2])?);
        }
        "motion" => play(rig, &Sequence::load(saved(if is_odd { "input.mot" } else { "input.csv" }, data), rig)?),
        _ => {
            let paths = ["input.obj", "input.stl", "input.vtp"].map(|name| saved(name, data));
            exercise(&Model::from_toml(&format!("[[bone]]\nname = 'a'\nend = [0, 1, 0]\nmesh = {paths:?}"))?);
        }
    }
    Ok(())
}

fn exercise(model: &Model) {
    let _ = format!("{:?}", model.warnings());
    let (mut state, mut random) = (model.state(), fastrand::Rng::with_seed(1));
    for round in 0..4 {
        check(model, &mut state);
        model.muscles().for_each(|(id, _)| state.set_contraction(id, 1.5 * random.f64()));
        for (id, _) in model.coordinates().filter(|_| round == 2) {
            model.set_coordinate(&mut state, id, 400.0 * random.f64() - 200.0);
        }
    }
}

fn play(model: &Model, sequence: &Sequence) {
    let mut state = model.state();
    for part in [0.0, 0.3, 1.0, 7.7] {
        sequence.apply(part * sequence.duration(), &mut state);
        check(model, &mut state);
    }
}

fn check(model: &Model, state: &mut State) {
    let pose = model.pose(state);
    let bones = model.bones().flat_map(|(id, _)| pose.bone(id).end);
    let muscles =
        model.muscles().flat_map(|(id, _)| [pose.muscle(id).length, pose.belly(id).radius, pose.belly(id).center[0]]);
    let arms = pose.moment_arms().into_iter().map(|(.., arm)| arm);
    assert!(bones.chain(muscles).chain(arms).all(f64::is_finite), "the pose holds a number that is not finite");
}
