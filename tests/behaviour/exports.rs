//! glTF, BVH and .mot, also as other programs read them.

use serde_json::Value;
use sinew::{Model, Sequence, Simulation};

use crate::harness::{
    ARM, Outcome, Sandbox, Vec3, assert_near, edited, shipped, shipped_loops, shipped_sequence, three_js, vector,
};
use crate::physics::HOOK;

const CURL: &str = "track = [{ muscle = 'biceps', keys = [[0, 0], [1, 1]], ease = 'linear' }]";
/// Two roots, a slide, and a ball that passes through gimbal lock and makes two whole turns.
const TUMBLER: &str = "[[bone]]\nname = 'top'\nend = [0, 1, 0]\njoint = { type = 'free' }\n\
                       [[bone]]\nname = 'rod'\nparent = 'top'\nend = [0.3, 1, 0.2]\njoint = { type = 'slide', axis = [1, 0, 0] }\n\
                       [[bone]]\nname = 'root'\nstart = [1, 0, 0]\nend = [1, 1, 0]\n";
const TUMBLE: &str = "track = [{ coordinate = 'top.x', keys = [[0, 0], [2, 720]], ease = 'linear' }, { coordinate = 'rod', keys = [[0, 0], [2, 0.5]] }]";

fn rows(text: &str, after: &str) -> Vec<Vec<f64>> {
    text.split(after)
        .nth(1)
        .unwrap()
        .lines()
        .skip(1)
        .map(|line| line.split_whitespace().map(|number| number.parse().unwrap()).collect())
        .collect()
}

#[test]
fn bvh_angles_run_on_through_gimbal_lock_and_whole_turns_and_scale_changes_only_lengths() {
    let sandbox = Sandbox::new();
    sandbox
        .write("rig.toml", TUMBLER)
        .write("tumble.toml", TUMBLE)
        .run("export rig.toml tumble.toml --scale 100 -o out.bvh")
        .succeeded();
    let frames = rows(&sandbox.read("out.bvh"), "Frame Time");
    assert_eq!(frames.len(), 61);
    for (index, frame) in frames.iter().enumerate() {
        [0.0, 12.0 * index as f64, 0.0]
            .iter()
            .zip(&frame[9..12])
            .for_each(|(expected, angle)| assert_near(*angle, *expected, 1e-5));
    }
    assert_eq!(frames[60][12..15], [50.0, 100.0, 0.0]);
}

#[test]
fn names_survive_in_gltf_and_are_made_safe_and_unique_elsewhere() {
    let sandbox = Sandbox::new();
    let rig = edited(&ARM.replace("upper_arm", "a_b").replace("forearm", "a b"), "\"elbow\"", "'肘, \"x\"'");
    sandbox.write("rig.toml", rig).write("first.toml", CURL).write("second one.toml", CURL);
    for format in ["gltf", "bvh", "mot"] {
        Outcome::from(
            sandbox
                .command()
                .args(["export", "rig.toml", "first.toml", "second one.toml", "-o", &format!("out.{format}")])
                .output()
                .unwrap(),
        )
        .succeeded();
    }
    let gltf: Value = serde_json::from_str(&sandbox.read("out.gltf")).unwrap();
    assert_eq!([&gltf["nodes"][1]["name"], &gltf["animations"][1]["name"]], ["a b", "second one"]);
    assert!(sandbox.read("out.bvh").contains("ROOT a_b\n") && sandbox.read("out.bvh").contains("JOINT a_b_2\n"));
    let mot = sandbox.read("out.mot");
    assert!(mot.contains("nRows=31\nnColumns=2\ninDegrees=yes\nendheader\ntime\t____x_\n"), "{mot}");
    assert_near(rows(&mot, "\ntime")[15][1], 57.242, 5e-4);
}

#[test]
fn a_file_with_no_bones_is_told_which_flags_ask_for_them() {
    let sandbox = Sandbox::new();
    sandbox.write("rope.toml", "[[rope]]\nname = 'cord'\nfrom = [0, 1, 0]\nlength = 0.2\n");
    for flag in ["--bones-only", "--show bones"] {
        sandbox.run(&format!("export rope.toml {flag} -o out.glb")).failed(1, flag);
    }
}

#[test]
fn the_walk_is_small_and_bones_only_leaves_the_rest_out() {
    let sandbox = Sandbox::new();
    for (file, flags) in [
        ("tests/format_1/sequences/walk.toml", &["-o", "ellipsoids.glb"][..]),
        ("sequences/walk.toml", &["-o", "sheets.glb"]),
        ("sequences/walk.toml", &["-o", "bones.gltf", "--bones-only"]),
    ] {
        Outcome::from(sandbox.command().arg("export").arg(shipped(file)).args(flags).output().unwrap()).succeeded();
    }
    let size = |file: &str| sandbox.path(file).metadata().unwrap().len();
    // Each bent belly and each sheet has a mesh of its own.
    assert!(size("ellipsoids.glb") < 1_000_000 && size("sheets.glb") < 3_000_000);
    assert!(!["biceps", "tendon", "bracelet"].iter().any(|part| sandbox.read("bones.gltf").contains(part)));
}

/// Exports `files`, has three.js play the result, and compares every frame with the library's pose.
fn play_and_compare(files: &[std::path::PathBuf], model: &Model, sequence: &Sequence, format: &str) -> Vec<Value> {
    let sandbox = Sandbox::new();
    let file = sandbox.path(&format!("out.{format}"));
    Outcome::from(sandbox.command().arg("export").args(files).arg("-o").arg(&file).output().unwrap()).succeeded();
    let steps = (sequence.duration() * 30.0 - 1e-9).ceil();
    let step = if format == "bvh" { sequence.duration() / steps } else { 1.0 / 30.0 };
    let times: Vec<f64> = (0..=steps as u32).map(|frame| (f64::from(frame) * step).min(sequence.duration())).collect();
    let mut played = three_js(&file, 0, &times);
    assert_eq!(played["issues"], serde_json::json!([]), "{files:?}");
    assert_near(played["clips"][0][1].as_f64().unwrap(), sequence.duration(), 1e-5);

    let mut state = model.state();
    for (nodes, &time) in played["frames"].as_array().unwrap().iter().zip(&times) {
        sequence.apply(time, &mut state);
        let pose = model.pose(&mut state);
        let near = |seen: Vec3, expected: [f64; 3], name: &str| {
            assert!((seen - Vec3::from(expected)).norm() < 1e-4, "{files:?} {format} {name} at {time}")
        };
        for (id, name) in model.bones() {
            let (node, bone) = (&nodes[format!("bone {name}")], pose.bone(id));
            near(vector(&node["at"]), bone.start, name);
            if format != "bvh" {
                near(
                    vector(&node["at"]) + vector(&node["up"]) * (Vec3::from(bone.end) - Vec3::from(bone.start)).norm(),
                    bone.end,
                    name,
                );
            }
        }
        for (id, name) in model.muscles().filter(|_| format != "bvh") {
            let (belly, scale) = (pose.belly(id), vector(&nodes[name]["scale"]));
            near(vector(&nodes[name]["at"]), belly.center, name);
            near(Vec3::new(scale.y, (scale.x * scale.z).sqrt(), 0.0), [belly.length / 2.0, belly.radius, 0.0], name);
            assert_near(nodes[name]["contraction"].as_f64().unwrap(), pose.muscle(id).contraction, 1e-3);
        }
    }
    serde_json::from_value(played["frames"].take()).unwrap()
}

#[test]
#[ignore = "needs Node, and `npm install` in tests/peers"]
fn every_shipped_sequence_is_valid_plays_in_three_js_and_closes_its_loop() {
    for file in shipped_loops() {
        let (model, sequence) = shipped_sequence(&file);
        let files = [file.clone()];
        play_and_compare(&files, &model, &sequence, "bvh");
        let frames = play_and_compare(&files, &model, &sequence, "glb");
        let (first, last) = (frames[0].as_object().unwrap(), &frames[frames.len() - 1]);
        let root = format!("bone {}", model.bones().next().unwrap().1);
        let stride = vector(&last[&root]["at"]) - vector(&first[&root]["at"]);
        // What is cut loose cannot close.
        for (name, node) in first.iter().filter(|(name, _)| {
            !["", "Armature", "skeleton mesh"].contains(&name.as_str()) && !file.ends_with("flaps_spin.toml")
        }) {
            assert!((vector(&last[name]["at"]) - vector(&node["at"]) - stride).norm() < 2e-4, "{file:?} {name}");
        }
    }
}

#[test]
#[ignore = "needs Node, and `npm install` in tests/peers"]
fn tumbling_and_things_play_in_three_js_as_they_are_simulated() {
    let things = "[[rope]]\nname = 'cord'\nfrom = [3, 2, 0]\nto = { prop = 'tag' }\nlength = 0.5\nlinks = 4\n[[prop]]\nname = 'tag'\nat = [3, 1.4, 0]\nsize = 0.2\n\
                  [[soft_body]]\nname = 'jelly'\nat = [5, 0.15, 0]\nsize = 0.3\nresolution = 2\n";
    let pokes = "\nstep = [{ poke = { name = 'tag', push = [1, 0, 1] } }, { poke = { name = 'jelly', at = [5, 0.3, 0], push = [0, -5, 0] } }]";
    let sandbox = Sandbox::new();
    sandbox
        .write("rig.toml", TUMBLER.replace("'root'", "'other'") + things)
        .write("play.toml", TUMBLE.to_owned() + pokes);
    let files = [sandbox.path("rig.toml"), sandbox.path("play.toml")];
    let model = Model::load(&files[0]).unwrap();
    let sequence = Sequence::load(&files[1], &model).unwrap();
    play_and_compare(&files, &model, &sequence, "bvh");
    let mut simulation = Simulation::new(&model, Some(&sequence));
    for (frame, nodes) in play_and_compare(&files, &model, &sequence, "gltf").iter().enumerate() {
        let particles = simulation.particles(frame as f64 / 30.0).unwrap();
        let middle =
            |points: &[[f64; 3]]| points.iter().map(|&point| Vec3::from(point)).sum::<Vec3>() / points.len() as f64;
        assert!((vector(&nodes["tag"]["at"]) - middle(&particles["tag"])).norm() < 1e-4);
        assert!((vector(&nodes["cord 2"]["at"]) - middle(&particles["cord"][1..3])).norm() < 1e-4);
        assert_near(
            vector(&nodes["jelly"]["bounds"][1]).y,
            particles["jelly"].iter().map(|node| node[1]).fold(0.0, f64::max),
            5e-4,
        );
    }
}

#[test]
#[ignore = "needs Node, and `npm install` in tests/peers"]
fn a_rope_keeps_its_length_while_a_loop_fades_into_its_start() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "rig.toml",
        format!("{ARM}[[rope]]\nname = 'r'\nfrom = {{ bone = 'forearm', along = 1 }}\nlength = 0.8\nlinks = 24"),
    );
    sandbox.write("swing.toml", "loop = true\ntrack = [{ muscle = 'biceps', keys = [[0, 0], [0.5, 1], [1, 0]] }]");
    let files = [sandbox.path("rig.toml"), sandbox.path("swing.toml")];
    let model = Model::load(&files[0]).unwrap();
    for nodes in play_and_compare(&files, &model, &Sequence::load(&files[1], &model).unwrap(), "glb") {
        assert_near((1..=24).map(|link| vector(&nodes[format!("r {link}")]["scale"]).y).sum(), 0.8, 0.016);
    }
}

#[test]
#[ignore = "needs Node, and `npm install` in tests/peers"]
fn in_a_turning_loop_every_rope_stays_on_its_anchors() {
    let hand = "{ bone = 'arm', along = 1 }";
    let turn = "loop = true\ntrack = [{ coordinate = 'hook.heading', keys = [[0, 0], [1, 100]], ease = 'linear' }]";
    for (ends, link, end) in [(format!("from = {hand}"), 1, -1.0), (format!("from = [0, 2.3, 0]\nto = {hand}"), 5, 1.0)]
    {
        let sandbox = Sandbox::new();
        let arm = "[[bone]]\nname = 'arm'\nparent = 'hook'\nend = [0.4, 2, 0]";
        sandbox.write("rig.toml", format!("{HOOK}{arm}\n[[rope]]\nname = 'r'\n{ends}\nlength = 0.7\nlinks = 5"));
        let files = [sandbox.path("rig.toml"), sandbox.write("turn.toml", turn).path("turn.toml")];
        let model = Model::load(&files[0]).unwrap();
        for nodes in play_and_compare(&files, &model, &Sequence::load(&files[1], &model).unwrap(), "glb") {
            let (arm, link) = (&nodes["bone arm"], &nodes[format!("r {link}")]);
            let tip = vector(&link["at"]) + vector(&link["up"]) * (0.5 * end * vector(&link["scale"]).y);
            assert_near((tip - vector(&arm["at"]) - vector(&arm["up"]) * 0.4).norm(), 0.0, 1e-3);
        }
    }
}

#[test]
fn a_long_clip_of_a_soft_body_is_exported() {
    let sandbox = Sandbox::new();
    let jelly = "[[soft_body]]\nname = 'j'\nshape = 'sphere'\nat = [0, 0.15, 0]\nsize = 0.3\nresolution = 3";
    sandbox
        .write("rig.toml", jelly)
        .write("poke.toml", "duration = 40\nstep = [{ poke = { name = 'j', push = [0, 1, 0] } }]");
    sandbox.run("export rig.toml poke.toml -o out.gltf").succeeded();
    let document: Value = serde_json::from_str(&sandbox.read("out.gltf")).unwrap();
    assert!(!document["meshes"][0]["primitives"][0]["targets"].as_array().unwrap().is_empty());
}
