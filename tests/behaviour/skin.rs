//! A skin, grown or the user's own: its form, its bulges, and its export.

use std::collections::HashMap;

use serde_json::{Value, json};
use sinew::{Files, LoadAnalysis, LoadOptions, Model, Project, Skin, SkinVertices, State};

use crate::characters::rigs::tube;
use crate::harness::{
    ARM, Sandbox, Vec3, assert_near, contracted, edited, model, set, shipped, shipped_sequence, three_js, vector,
};

fn vertices(model: &Model, skin: &Skin, mut state: State) -> Vec<Vec3> {
    let mut moved = SkinVertices::default();
    skin.deform(model.pose(&mut state), None, &mut moved);
    moved.positions().iter().map(|own| Vec3::from(own.map(f64::from))).collect()
}

fn largest_gap(a: &[Vec3], b: &[Vec3]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max)
}

fn humanoid_with(skin: &str) -> Model {
    model(&format!("{}\n[skin]\n{skin}", std::fs::read_to_string(shipped("skeletons/humanoid.toml")).unwrap()))
}

#[test]
fn a_grown_skin_is_closed_and_faces_outwards_on_any_rig() {
    for name in ["humanoid", "quadruped", "tentacle", "hand", "arm"] {
        let model = Model::load(shipped(&format!("skeletons/{name}.toml"))).unwrap();
        let skin = Skin::new(&model).unwrap();
        let mut edges: HashMap<[u32; 2], i32> = HashMap::new();
        for (a, b) in skin.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
            *edges.entry([a.min(b), a.max(b)]).or_default() += if a < b { 1 } else { -1 };
        }
        assert!(edges.values().all(|&turns| turns == 0) && skin.morph_names().len() <= 64, "{name}");
        let points = vertices(&model, &skin, model.state());
        let volume: f64 = skin
            .triangles()
            .iter()
            .map(|own| own.map(|index| points[index as usize]))
            .map(|[a, b, c]| a.dot(&b.cross(&c)) / 6.0)
            .sum();
        // A man of 70 kg has about 68 litres.
        assert!(volume > 0.0 && (name != "humanoid" || (0.055..0.08).contains(&volume)), "{name}: {volume}");
    }
}

#[test]
fn no_shipped_motion_pulls_a_web_between_the_limbs() {
    let humanoid = humanoid_with("");
    let skin = Skin::new(&humanoid).unwrap();
    for name in ["walk", "squat", "kick", "flex", "reach", "wave"] {
        let (_, sequence) = shipped_sequence(&shipped(&format!("sequences/{name}.toml")));
        for step in 0..12 {
            let mut state = humanoid.state();
            sequence.apply(sequence.duration() * f64::from(step) / 12.0, &mut state);
            let points = vertices(&humanoid, &skin, state);
            let longest = skin
                .triangles()
                .iter()
                .map(|&[a, b, _]| (points[a as usize] - points[b as usize]).norm())
                .fold(0.0, f64::max);
            // The edges are up to 12 mm long at first.
            assert!(longest < 0.05, "{name}: {longest} at step {step}");
        }
    }
}

#[test]
fn a_flexed_biceps_raises_the_skin_by_its_bulge_and_less_under_fat() {
    let rise = |keys: &str| {
        let [own, flat] = [humanoid_with(keys), humanoid_with(&format!("{keys}\nbulge = 0"))];
        let [own, flat] = [own, flat]
            .map(|model| vertices(&model, &Skin::new(&model).unwrap(), contracted(&model, &[("biceps_l", 0.8)])));
        let humanoid = humanoid_with("");
        let belly = Vec3::from(
            humanoid
                .pose(&mut contracted(&humanoid, &[("biceps_l", 0.8)]))
                .belly(humanoid.muscle("biceps_l").unwrap())
                .center,
        );
        own.iter()
            .zip(&flat)
            .filter(|(_, flat)| (*flat - belly).norm() < 0.05)
            .map(|(own, flat)| (own - flat).norm())
            .fold(0.0, f64::max)
    };
    let (lean, fat) = (rise(""), rise("fat = 0.03"));
    assert!((0.008..0.025).contains(&lean) && fat < 0.7 * lean, "{lean} {fat}");
}

#[test]
fn a_weight_is_the_bulge_times_the_growth_of_the_radius_and_effort_adds_to_it() {
    let arm = model(&format!("{ARM}bulge = 2\n[skin]\nbulge = 5"));
    let (skin, id) = (Skin::new(&arm).unwrap(), arm.muscle("biceps").unwrap());
    let index = skin.morph_names().position(|name| name == "biceps").unwrap();
    let rest = arm.pose(&mut arm.state()).belly(id);
    let mut state = contracted(&arm, &[("biceps", 0.7)]);
    let pose = arm.pose(&mut state);
    let weight = skin.morph_weights(pose, None).nth(index).unwrap();
    // The belly keeps its volume.
    assert_near(weight.into(), 2.0 * ((rest.length / pose.belly(id).length).sqrt() - 1.0), 1e-6);

    let curl = sinew::Sequence::from_toml("[[step]]\ncontract = 'biceps'\namount = 0.7", &arm).unwrap();
    let mut analysis =
        LoadAnalysis::new(&arm, Some(&curl), &LoadOptions::new().hold(arm.bone("forearm").unwrap(), 1.0, 2.0)).unwrap();
    assert!(skin.morph_weights(pose, Some(analysis.at(0.0).unwrap())).nth(index).unwrap() > weight + 0.01);
}

#[test]
fn a_users_mesh_is_unchanged_at_rest_and_keeps_its_girth_when_bent_or_twisted() {
    let mut files = Files::in_memory();
    files.insert("tube.gltf", tube(false).to_string());
    let bones = "[[bone]]\nname = 'base'\nend = [0, 1, 0]\n[[bone]]\nname = 'joint_2'\nparent = 'base'\nend = [0, 2, 0]\njoint = { type = 'ball' }\n";
    let mut bare = tube(false);
    (bare["skins"], bare["animations"], bare["nodes"], bare["scenes"]) =
        (json!([]), json!([]), json!([{ "mesh": 0 }]), json!([{ "nodes": [0] }]));
    files.insert("bare.gltf", bare.to_string());
    for mesh in ["tube.gltf", "bare.gltf"] {
        files.insert("rig.toml", format!("{bones}[skin]\nmesh = '{mesh}'"));
        let rig = Model::load_from("rig.toml", &mut files).unwrap();
        let skin = Skin::new(&rig).unwrap();
        let written = |index: u32| {
            let (sine, cosine) = (f64::from(index % 12) * std::f64::consts::FRAC_PI_6).sin_cos();
            Vec3::new(0.15 * sine, f64::from(index / 12) / 10.0, 0.15 * cosine)
        };
        assert!(largest_gap(&vertices(&rig, &skin, rig.state()), &(0..252).map(written).collect::<Vec<_>>()) < 1e-6);
        for coordinate in ["joint_2.y", "joint_2.z"] {
            // Linear blending alone would leave cos 50° of the radius.
            let ring = &vertices(&rig, &skin, set(&rig, &[(coordinate, 100.0)]))[120..132];
            ring.iter().for_each(|point| assert_near((point - Vec3::y()).norm(), 0.15, 0.012));
        }
    }
}

#[test]
fn an_obj_mesh_is_bound_and_a_bad_skin_is_refused_with_its_line() {
    let good = format!("{ARM}[skin]\nmesh = 'skin.obj'\nfat = 0.01");
    let sandbox = Sandbox::new();
    sandbox.write(
        "skin.obj",
        "v 0 0.3 0.04\nv -0.04 0.3 -0.04\nv 0.04 0.3 -0.04\nv 0 -0.26 0\nf 1 2 4\nf 2 3 4\nf 3 1 4\nf 1 3 2",
    );
    let arm = Model::load(sandbox.write("arm.toml", &good).path("arm.toml")).unwrap();
    let moved = vertices(&arm, &Skin::new(&arm).unwrap(), set(&arm, &[("elbow", 90.0)]));
    assert!(moved.iter().any(|point| (point - Vec3::z() * 0.26).norm() < 1e-3), "{moved:?}");
    assert!(arm.warnings().is_empty());
    let closed = sandbox.read("skin.obj");
    for (mesh, scale, cause) in [
        (closed.clone(), 100, "other units"),
        (closed.replace("\nf 1 3 2", ""), 1, "not closed: 3 of"),
        (closed.replace("v 0 ", "v 0.6 ").replace("v -0.04", "v 0.56").replace("v 0.04", "v 0.64"), 1, "0.560 m away"),
    ] {
        sandbox.write("skin.obj", mesh).write("arm.toml", format!("{good}\nscale = {scale}"));
        let arm = Model::load(sandbox.path("arm.toml")).unwrap();
        assert!(matches!(arm.warnings(), [only] if only.message().contains(cause)), "{:?}", arm.warnings());
    }
    for (from, to, line) in [("skin.obj", "gone.obj", 19), ("fat = 0.01", "fat = -1", 20)] {
        sandbox
            .write("arm.toml", edited(&good, from, to))
            .run("check arm.toml")
            .failed(1, &format!("arm.toml:{line}:"));
    }
}

#[test]
#[ignore = "needs Node, and `npm install` in tests/peers"]
fn an_exported_skin_is_valid_and_three_js_puts_its_vertices_where_sinew_does() {
    let sandbox = Sandbox::new();
    sandbox.write("tube.gltf", tube(true).to_string());
    let mut cases = vec![
        vec![sandbox.path("tube.gltf")],
        vec![shipped("sequences/walk.toml")],
        vec![shipped("sequences/trot.toml")],
    ];
    if let Some(folder) = std::env::var_os("SINEW_CHARACTERS").map(std::path::PathBuf::from) {
        cases.extend(
            ["human_male.glb", "rigged_figure.glb"].map(|name| vec![folder.join(name), shipped("sequences/kick.toml")]),
        );
        cases.push(vec![folder.join("bird.glb")]);
    }
    for files in cases {
        let output =
            sandbox.command().arg("export").args(&files).args(["--show", "skin", "-o", "out.glb"]).output().unwrap();
        crate::harness::Outcome::from(output).succeeded();
        assert!(!files[0].ends_with("walk.toml") || sandbox.path("out.glb").metadata().unwrap().len() < 8_000_000);
        let Project { model, sequences, .. } = Project::load(&files, &mut Files::on_disk()).unwrap();
        let (skin, times) = (Skin::new(&model).unwrap(), [0.1, 0.4]);
        let played = three_js(&sandbox.path("out.glb"), 0, &times);
        assert_eq!(played["issues"], json!([]), "{files:?}");
        for (nodes, time) in played["frames"].as_array().unwrap().iter().zip(times) {
            let mut state = model.state();
            sequences[0].apply(time, &mut state);
            let seen: Vec<Vec3> = nodes["Skin"]["vertices"].as_array().unwrap().iter().map(vector).collect();
            let gap = largest_gap(&seen, &vertices(&model, &skin, state));
            assert!(gap < 5e-4, "{files:?}: {gap}");
        }
    }
}

#[test]
fn a_character_comes_back_with_its_own_nodes_and_materials() {
    let (sandbox, original) = (Sandbox::new(), tube(false));
    sandbox.write("tube.gltf", original.to_string()).run("export tube.gltf --clip linear -o back.gltf").succeeded();
    let back: Value = serde_json::from_str(&sandbox.read("back.gltf")).unwrap();
    for place in ["/materials", "/skins", "/nodes/1", "/nodes/2", "/nodes/0/scale"] {
        assert_eq!(back.pointer(place), original.pointer(place));
    }
    assert_eq!((&back["nodes"][3]["name"], &back["animations"][0]["name"]), (&json!("Skin"), &json!("linear")));
    assert!(back["meshes"][0]["extras"]["targetNames"].as_array().unwrap().contains(&json!("joint_2_flexor")));
}
