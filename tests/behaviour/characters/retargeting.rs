//! One human's motion on another.

use sinew::{Files, Fit, Model, RecordedMotion, Sequence};

use super::rigs::{NAMINGS, capture, joint_name};
use super::{assert_at, direction};
use crate::harness::{Sandbox, Vec3, assert_near, shipped, shipped_sequence, vector};

/// The sine of 2°.
const CLOSE: f64 = 0.035;

fn with_humanoid() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("humanoid.toml", std::fs::read(shipped("skeletons/humanoid.toml")).unwrap());
    sandbox
}

#[test]
fn a_t_pose_meets_hanging_arms_by_direction_whatever_the_names_and_the_up_axis() {
    for (naming, is_z_up) in NAMINGS.into_iter().zip([false, true, false]) {
        let sandbox = with_humanoid();
        sandbox.write("take.bvh", capture(naming, is_z_up));
        let pose = sandbox.run("pose humanoid.toml take.bvh --time 1 --json").json();
        assert_at(direction(&pose, "upper_arm_l"), [0.5, -0.75f64.sqrt(), 0.0], CLOSE);
        assert_at(direction(&pose, "forearm_l"), [0.0, 0.0, 1.0], CLOSE);
        assert_at(direction(&pose, "upper_arm_r"), [-1.0, 0.0, 0.0], 2.0 * CLOSE);
        assert_at(direction(&pose, "head"), [0.0, 1.0, 0.0], CLOSE);
        assert_near(vector(&pose["bones"]["foot_r"]["start"]).y, 0.078, 0.003);

        let report = sandbox.run("check humanoid.toml take.bvh").succeeded().stdout;
        for (index, bone) in [(5, "thigh_l"), (6, "shin_l"), (9, "clavicle_l"), (10, "upper_arm_l"), (4, "head")] {
            let line = [joint_name(naming, index, true), bone.to_owned()];
            assert!(report.lines().any(|own| own.split_whitespace().eq(&line)), "{line:?}");
        }
    }
}

#[test]
fn a_first_frame_that_is_only_a_t_pose_is_dropped() {
    let text = capture(NAMINGS[0], false).replace("Frames: 31", "Frames: 11");
    let lines: Vec<&str> = text.lines().collect();
    let sandbox = with_humanoid();
    sandbox.write("take.bvh", [&lines[..lines.len() - 30], &lines[lines.len() - 10..]].concat().join("\n"));
    let down = 42f64.to_radians();
    assert_at(
        direction(&sandbox.run("pose humanoid.toml take.bvh --json").json(), "upper_arm_l"),
        [down.cos(), -down.sin(), 0.0],
        CLOSE,
    );
}

#[test]
fn a_map_overrides_the_matching_and_a_rig_that_cannot_be_matched_gets_one_to_fill_in() {
    let sandbox = with_humanoid();
    sandbox.write("take.bvh", capture(NAMINGS[0], false));
    let swapped = [("Arm", "upper_arm"), ("ForeArm", "forearm"), ("Hand", "hand")]
        .map(|(joint, bone)| format!("Left{joint} = '{bone}_r'\nRight{joint} = '{bone}_l'\n"));
    sandbox.write("map.toml", swapped.concat());
    assert_at(
        direction(&sandbox.run("pose humanoid.toml take.bvh --map map.toml --time 1 --json").json(), "forearm_r"),
        [0.0, 0.0, 1.0],
        0.4,
    );
    sandbox
        .write("map.toml", "\nLeftArm = 'uper_arm_l'")
        .run("pose humanoid.toml take.bvh --map map.toml")
        .failed(1, "map.toml:2");

    sandbox.write("arm.toml", crate::harness::ARM).run("pose arm.toml take.bvh").failed(1, "\"rig:LeftArm\" = \"\"");
    sandbox.write("map.toml", "LeftArm = 'upper_arm'\nLeftForeArm = 'forearm'");
    assert!(
        sandbox.run("pose arm.toml take.bvh --map map.toml --time 1 --json").json()["coordinates"]["elbow"]
            .as_f64()
            .unwrap()
            > 45.0
    );
}

#[test]
fn the_shipped_walk_plays_and_loops_on_an_imported_human_with_its_feet_planted() {
    let mut files = Files::on_disk();
    files.insert("actor.bvh", capture(NAMINGS[1], false));
    let actor = Model::load_from("actor.bvh", &mut files).unwrap();
    let (humanoid, own) = shipped_sequence(&shipped("sequences/walk.toml"));
    let walk = Sequence::load(shipped("sequences/walk.toml"), &actor).unwrap();
    let start = |model: &Model, sequence: &Sequence, bone: &str, time: f64| {
        let mut state = model.state();
        sequence.apply(time, &mut state);
        Vec3::from(model.pose(&mut state).bone(model.bone(bone).unwrap()).start)
    };
    assert!(walk.is_looping());
    for time in (0..24).map(|step| 0.1 * f64::from(step)) {
        for (joints, bones) in [
            (["LeftHip", "LeftKnee"], ["thigh_l", "shin_l"]),
            (["RightShoulder", "RightElbow"], ["upper_arm_r", "forearm_r"]),
        ] {
            let ([a, b], [c, d]) = (
                joints.map(|joint| start(&actor, &walk, joint, time)),
                bones.map(|bone| start(&humanoid, &own, bone, time)),
            );
            assert!((b - a).angle(&(d - c)).to_degrees() < 5.0, "{joints:?} at {time}");
        }
    }
    // The left foot lies flat from 15% to 35% of each stride.
    let [early, late, next] = [1.38, 1.62, 2.58].map(|time| start(&actor, &walk, "LeftAnkle", time));
    assert!(
        (late - early).norm() < 0.005 && (1.1..1.5).contains(&(next - early).z) && (next - early).y.abs() < 1e-6,
        "{early:?} {late:?} {next:?}"
    );
}

#[test]
fn a_fit_of_a_clip_is_close_and_smooth_and_has_few_keys() {
    let (model, mut files) = (Model::load(shipped("skeletons/humanoid.toml")).unwrap(), Files::in_memory());
    files.insert("take.bvh", capture(NAMINGS[0], false));
    let fit = Fit::new(&model, &RecordedMotion::read("take.bvh", &model, &mut files).unwrap(), &|_, _| {}).unwrap();
    assert!(fit.residuals().iter().all(|own| own.rms < 1.0), "{fit:?}");
    let file: toml::Table = fit.to_toml("humanoid.toml").parse().unwrap();
    assert!(
        file["track"].as_array().unwrap().iter().map(|track| track["keys"].as_array().unwrap().len()).sum::<usize>()
            < 150
    );
    let (mut before, mut now) = (model.state(), model.state());
    for frame in 0..60 {
        fit.sequence().apply(f64::from(frame) / 60.0, &mut before);
        fit.sequence().apply(f64::from(frame + 1) / 60.0, &mut now);
        assert!(model.muscles().all(|(id, _)| (now.contraction(id) - before.contraction(id)).abs() < 0.25));
    }
}
