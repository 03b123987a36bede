//! glTF and BVH files, as skeletons and as motions.

mod bad_input;
mod retargeting;
pub mod rigs;

use serde_json::Value;
use sinew::{Export, ExportFormat, Files, Model, Project, Sequence};

use crate::harness::{ARM, Sandbox, Vec3, assert_near, edited, shipped, shipped_sequence, three_js, vector};
use rigs::{NAMINGS, capture, tube};

#[track_caller]
fn assert_at(actual: Vec3, expected: [f64; 3], tolerance: f64) {
    assert!((actual - Vec3::from(expected)).norm() < tolerance, "{actual:?} is not at {expected:?}");
}

fn direction(pose: &Value, bone: &str) -> Vec3 {
    (vector(&pose["bones"][bone]["end"]) - vector(&pose["bones"][bone]["start"])).normalize()
}

#[test]
fn a_turned_scaled_or_mirrored_armature_rests_in_its_bind_pose_and_plays_each_kind_of_key() {
    // A quarter of the way: a slerp, a step, and the smoothstep of a cubic with level ends, normalised.
    let smooth = 5.0 / 32.0 * std::f64::consts::FRAC_1_SQRT_2;
    let cubic = 2.0 * smooth.atan2(27.0 / 32.0 + smooth);
    for is_mirrored in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.write("tube.gltf", tube(is_mirrored).to_string());
        for muscles in ["generic", "none"] {
            sandbox.run(&format!("import tube.gltf -o tube.toml --muscles {muscles}")).succeeded();
            assert_at(direction(&sandbox.run("pose tube.toml --json").json(), "joint_2"), [0.0, 1.0, 0.0], 1e-5);
            for (clip, angle) in [("linear", 22.5f64.to_radians()), ("STEP", 0.0), ("cubic", cubic)] {
                let outcome = sandbox.run(&format!("pose tube.toml tube.gltf --clip {clip} --time 0.25 --json"));
                assert_eq!(outcome.stderr, "");
                assert_at(direction(&outcome.json(), "joint_2"), [-angle.sin(), angle.cos(), 0.0], 1e-3);
            }
        }
        let pose = sandbox.run("pose tube.gltf --clip slide --time 0.5 --json").json();
        assert_at(vector(&pose["bones"]["joint_2"]["start"]), [0.0, 1.25, 0.0], 1e-5);
    }
}

#[test]
fn generic_muscles_bend_a_joint_both_ways_and_a_scale_carries_to_the_clips() {
    let sandbox = Sandbox::new();
    sandbox.write("tube.gltf", tube(false).to_string()).run("import tube.gltf -o small.toml --scale 0.1").succeeded();
    let [one, other] = ["flexor", "extensor"].map(|kind| {
        direction(&sandbox.run(&format!("pose small.toml --contract joint_2_{kind}=1 --json")).json(), "joint_2")
    });
    assert!(one.y < 0.9 && other.y < 0.9 && one.xz().dot(&other.xz()) < 0.0, "{one:?} {other:?}");
    let pose = sandbox.run("pose small.toml tube.gltf --clip slide --time 1 --json").json();
    assert_at(vector(&pose["bones"]["joint_2"]["start"]), [0.0, 0.15, 0.0], 1e-6);
}

#[test]
fn a_character_that_is_exported_without_its_rope_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("tube.gltf", tube(false).to_string()).run("import tube.gltf -o tube.toml").succeeded();
    let warns = |flags: &str| {
        sandbox.run(&format!("export tube.toml {flags}")).succeeded().stderr.contains("without the ropes")
    };
    assert!(!warns("-o out.gltf"));

    let rope = "\n[[rope]]\nname = 'cord'\nfrom = { bone = 'joint_2' }\nlength = 0.2\n";
    sandbox.write("tube.toml", sandbox.read("tube.toml") + rope);
    assert!(warns("-o out.gltf") && !warns("-o out.bvh"));
    assert!(!warns("--show xray -o out.gltf") && sandbox.read("out.gltf").contains("cord 1"));
}

#[test]
fn a_bvh_joint_takes_its_position_from_its_channels_and_turns_in_their_order() {
    let text = "HIERARCHY\nROOT a\n{\nOFFSET 5 5 5\nCHANNELS 5 Yrotation Xposition Xrotation Yposition Zposition\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\nMOTION\nFrames: 1\nFrame Time: 0.1\n90 1 90 2 3\n";
    for text in [
        text.to_owned(),
        format!(
            "Take 3\r\n\r\n{}\r\n",
            text.to_lowercase().replace('\n', "\r\n\r\n").replace(' ', "\t").replace("0.1", "0,1")
        ),
    ] {
        let pose = Sandbox::new().write("a.bvh", text).run("pose a.bvh --json").json();
        // About X takes +Y to +Z, and then about Y takes that to +X.
        assert_at(vector(&pose["bones"]["a"]["end"]), [2.0, 2.0, 3.0], 1e-6);
    }
}

#[test]
fn an_exported_bvh_file_plays_back_in_its_place_on_a_fixed_root_and_on_a_free_one() {
    let free = edited(ARM, "end = [0, 0, 0]", "end = [0, 0, 0]\njoint = { type = 'free' }");
    for (skeleton, scale) in [(ARM, 1), (ARM, 100), (free.as_str(), 1)] {
        let sandbox = Sandbox::new();
        sandbox.write("arm.toml", skeleton).write("bend.csv", "time,elbow\n0,0\n1,90");
        sandbox.run(&format!("export arm.toml bend.csv --scale {scale} -o bend.bvh")).succeeded();
        let outcome = sandbox.run("pose arm.toml bend.bvh --time 1 --json");
        assert!(!outcome.stderr.contains("from its place"), "{}", outcome.stderr);
        assert_at(vector(&outcome.json()["bones"]["forearm"]["end"]), [0.0, 0.0, 0.26], 1e-6);
    }
}

/// Every bone's end at the start and at the end of a sequence, which are both frames of an export.
fn first_and_last_pose(model: &Model, sequence: &Sequence) -> Vec<[f64; 3]> {
    let (mut state, mut ends) = (model.state(), Vec::new());
    for time in [0.0, sequence.duration()] {
        sequence.apply(time, &mut state);
        let pose = model.pose(&mut state);
        ends.extend(model.bones().map(|(id, _)| pose.bone(id).end));
    }
    ends
}

fn as_bvh_file(model: &Model, sequence: &Sequence, scale: f64) -> Files {
    let (mut files, mut bytes) = (Files::in_memory(), Vec::new());
    Export::new(model, std::slice::from_ref(sequence)).scale(scale).write(ExportFormat::Bvh, &mut bytes).unwrap();
    files.insert("own.bvh", bytes);
    files
}

#[test]
fn an_exported_bvh_file_plays_back_on_a_dog_on_sliding_bones_and_on_several_roots() {
    let ball = "[[bone]]\nname = 'a ball'\nstart = [1, 1, 0]\nend = [1, 1.1, 0]\njoint = { type = 'free' }";
    let (two_roots, mut files) = (Model::from_toml(&format!("{ARM}{ball}")).unwrap(), Files::in_memory());
    files.insert("throw.csv", "time,elbow,a ball.tx\n0,0,0\n1,90,0.5");
    let throw = Sequence::load_from("throw.csv", &two_roots, &mut files).unwrap();
    let [trot, walk] = ["sequences/trot.toml", "sequences/walk.toml"].map(|path| shipped_sequence(&shipped(path)));
    for ((model, sequence), scale) in [(trot, 1.0), (walk, 100.0), ((two_roots, throw), 1.0)] {
        let again = Sequence::load_from("own.bvh", &model, &mut as_bvh_file(&model, &sequence, scale)).unwrap();
        assert!(again.warnings().is_empty(), "{:?}", again.warnings());
        for (actual, expected) in
            first_and_last_pose(&model, &again).into_iter().zip(first_and_last_pose(&model, &sequence))
        {
            assert_at(actual.into(), expected, 1e-4);
        }
    }
}

#[test]
fn a_dog_in_a_bvh_file_keeps_its_size() {
    let (dog, trot) = shipped_sequence(&shipped("sequences/trot.toml"));
    let opened = Model::load_from("own.bvh", &mut as_bvh_file(&dog, &trot, 1.0)).unwrap();
    let [written, read] = [&dog, &opened].map(|model| {
        let mut state = model.state();
        let pose = model.pose(&mut state);
        let [hip, knee] = ["thigh_l", "shin_l"].map(|name| Vec3::from(pose.bone(model.bone(name).unwrap()).start));
        (knee - hip).norm()
    });
    assert_near(read, written, 1e-3);
}

#[test]
fn a_bvh_root_stands_at_its_own_height_on_a_rig_of_other_proportions() {
    let rig = |wrist: f64| {
        let free = edited(ARM, "end = [0, 0, 0]", "end = [0, 0, 0]\njoint = { type = 'free' }");
        edited(&free, "-0.26", &wrist.to_string()) + "[[bone]]\nname = 'hand'\nparent = 'forearm'\nend = [0, -0.4, 0]"
    };
    let sandbox = Sandbox::new();
    sandbox.write("long.toml", rig(-0.26)).write("short.toml", rig(-0.16)).write("bend.csv", "time,elbow\n0,0\n1,90");
    sandbox.run("export long.toml bend.csv -o bend.bvh").succeeded();
    let pose = sandbox.run("pose short.toml bend.bvh --time 1 --json").json();
    // From the shoulder to the wrist, one arm is 0.46 m long and the other 0.56 m.
    assert_at(vector(&pose["bones"]["upper_arm"]["start"]), [0.0, 0.3 * 0.46 / 0.56, 0.0], 1e-6);
}

#[test]
fn a_captured_human_stands_in_metres_with_the_humanoids_muscles() {
    for is_z_up in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.write("take.bvh", capture(NAMINGS[1], is_z_up)).run("import take.bvh -o actor.toml").succeeded();
        let pose = sandbox.run("pose take.bvh --time 1 --json").json();
        assert_at(
            vector(&pose["bones"]["LeftWrist"]["start"]),
            [0.18 + 0.145, 1.42 - 0.29 * 0.75f64.sqrt(), 0.25],
            1e-4,
        );
        assert_near(pose["coordinates"]["elbow_l"].as_f64().unwrap(), 90.0, 8.0);
        // In a T pose, the biceps brings the hand forwards, and the latissimus brings the elbow down.
        let moved = |muscle: &str, bone: &str| {
            direction(&sandbox.run(&format!("pose actor.toml --contract {muscle}=0.6 --json")).json(), bone)
        };
        assert!(moved("biceps_r", "RightElbow").z > 0.5 && moved("latissimus_dorsi_l", "LeftShoulder").y < -0.2);
        let loads = sandbox.run("loads actor.toml --json").json();
        assert!((50.0..85.0).contains(&loads["mass"].as_f64().unwrap()));
        assert_near(
            loads["ground"]["LeftAnkle"][1].as_f64().unwrap(),
            0.5 * 9.81 * loads["mass"].as_f64().unwrap(),
            5.0,
        );
    }
}

#[test]
#[ignore = "needs Node, and `npm install` in tests/peers"]
fn a_characters_own_clips_put_its_joints_where_three_js_does() {
    let sandbox = Sandbox::new();
    let mut paths = vec![sandbox.write("tube.gltf", tube(true).to_string()).path("tube.gltf")];
    let published =
        std::env::var_os("SINEW_CHARACTERS").into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    paths.extend(
        published.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|own| own == "glb")),
    );
    for path in paths {
        let Project { model, sequences, .. } = Project::load(&[&path], &mut Files::on_disk()).unwrap();
        let mut state = model.state();
        let height = model.bones().map(|(id, _)| model.pose(&mut state).bone(id).end[1].abs()).fold(0.0, f64::max);
        for (index, sequence) in sequences.iter().enumerate() {
            let times: Vec<f64> = (0..23).map(|step| sequence.duration() * (f64::from(step) + 0.37) / 23.0).collect();
            for (nodes, &time) in three_js(&path, index, &times)["frames"].as_array().unwrap().iter().zip(&times) {
                sequence.apply(time, &mut state);
                let pose = model.pose(&mut state);
                let joints: Vec<_> = nodes
                    .as_object()
                    .unwrap()
                    .iter()
                    .filter_map(|(name, node)| Some((name.strip_prefix("bone ")?, node)))
                    .collect();
                assert!(joints.len() > 1);
                for (name, node) in joints {
                    let gap = (vector(&node["at"]) - Vec3::from(pose.bone(model.bone(name).unwrap()).start)).norm();
                    assert!(gap < 1e-3 * height, "{path:?}: {name} is {gap} off at {time} of {}", sequence.name());
                }
            }
        }
    }
}
