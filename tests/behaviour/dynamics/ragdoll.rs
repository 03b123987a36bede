//! A limp humanoid.

use sinew::{Dynamics, DynamicsMode, DynamicsOptions, Model, Pose};

use super::{humanoid, motion, run, unassisted};
use crate::harness::{Sandbox, Vec3, assert_near, set, shipped, test_model, vector};

fn dropped(model: &Model, start: &[(&str, f64)]) -> Dynamics {
    Dynamics::from_pose(model.pose(&mut set(model, start)), &DynamicsOptions::new(DynamicsMode::Limp)).unwrap()
}

/// Metres: of the bones' ends, and of the heels.
fn lowest(pose: Pose<'_>, model: &Model) -> f64 {
    let heel = |name: &str| {
        let foot = pose.bone(model.bone(name).unwrap());
        foot.start[1]
            + (nalgebra::UnitQuaternion::new_unchecked(foot.rotation.into()) * Vec3::new(0.0, -0.078, -0.04)).y
    };
    let ends = model.bones().flat_map(|(id, _)| [pose.bone(id).start[1], pose.bone(id).end[1]]);
    ends.chain(["foot_l", "foot_r"].map(heel)).fold(f64::MAX, f64::min)
}

#[test]
fn it_comes_to_rest_above_the_ground_and_within_its_limits() {
    let model = humanoid();
    let at_limits = [("pelvis.ty", 0.3), ("knee_l", 148.0), ("elbow_r", 145.0), ("hip_r.x", -142.0), ("neck.x", 35.0)];
    let tilted = [("pelvis.ty", 1.0), ("pelvis.z", 70.0), ("pelvis.x", 20.0)];
    let cases: [(&[_], _, _); 5] = [
        (&tilted, "thorax", [0.0; 3]),
        (&at_limits, "thorax", [0.0; 3]),
        (&[], "thorax", [0.0, 0.0, -500.0]),
        (&[], "head", [300.0, -400.0, 0.0]),
        (&[], "hand_l", [0.0, 0.0, 500.0]),
    ];
    for (start, bone, impulse) in cases {
        let mut body = dropped(&model, start);
        body.push(model.bone(bone).unwrap(), impulse);
        let (mut sunk, mut beyond) = (0.0f64, 0.0f64);
        run(&mut body, &model, 7.0, |body| {
            let pose = body.pose(&model);
            sunk = sunk.max(-lowest(pose, &model));
            for &id in &body.loads().coordinates()[6..] {
                let [least, most] = model.range(id);
                beyond = beyond.max(least - pose.coordinate(id)).max(pose.coordinate(id) - most);
            }
        });
        let speed = Vec3::from(body.velocity()).norm();
        println!("{bone} {impulse:?}: sinks {sunk:.4} m, passes a limit by {beyond:.2}°, ends at {speed:.4} m/s");
        assert!(sunk < 0.003 && beyond < 2.0 && speed < 0.005 && body.loads().center_of_mass()[1] < 0.3);
    }
}

#[test]
fn a_leg_that_is_dragged_across_pushes_the_other_aside() {
    let model = Model::from_toml(&format!(
        "{}\n[physics]\ngravity = [0, 0, 0]\nground = false",
        std::fs::read_to_string(shipped("skeletons/humanoid.toml")).unwrap()
    ))
    .unwrap();
    let mut body = dropped(&model, &[]);
    let shins = ["shin_l", "shin_r"].map(|name| model.bone(name).unwrap());
    body.push(shins[0], [-8.0, 0.0, 0.0]);
    body.push(shins[1], [8.0, 0.0, 0.0]);
    let mut nearest = f64::MAX;
    run(&mut body, &model, 0.5, |body| {
        let [left, right] = shins.map(|id| body.pose(&model).bone(id));
        let at = |part: f64| [&left, &right].map(|own| Vec3::from(own.start).lerp(&own.end.into(), part));
        nearest = [0.3, 0.5, 0.8].map(at).iter().map(|[left, right]| (left - right).norm()).fold(nearest, f64::min);
    });
    assert!((0.04..0.13).contains(&nearest), "{nearest}");
}

#[test]
fn going_limp_in_mid_walk_keeps_the_speed() {
    let model = humanoid();
    let walk = motion("walk", &model);
    let mut body = Dynamics::new(&model, Some(&walk), &unassisted()).unwrap();
    run(&mut body, &model, 0.9, |_| {});
    let before = body.velocity()[2];
    body.set_mode(&model, DynamicsMode::Limp).unwrap();
    run(&mut body, &model, 0.02, |_| {});
    assert!(before > 0.8);
    assert_near(body.velocity()[2], before, 0.05);

    let [mut earlier, mut now] = [0.88, 0.9].map(|time| {
        let mut state = model.state();
        walk.apply(time, &mut state);
        state
    });
    let mut body = Dynamics::from_pose(model.pose(&mut now), &DynamicsOptions::new(DynamicsMode::Limp)).unwrap();
    body.set_speeds_from(model.pose(&mut earlier), 0.02);
    assert_near(body.velocity()[2], before, 0.25);
}

#[test]
fn a_root_of_three_turns_tumbles_as_a_free_joint_does() {
    let body = "start = [0, 5, 0]\nend = [0, 5.4, 0]\nsize = [0.3, 0.1]\ncenter_of_mass = [0.02, 5.1, 0]";
    let turns = r#"joint.type = "custom"
joint.coordinates = [{ name = "a", range = [-90, 90] }, { name = "b", range = [-90, 90] }, { name = "c", range = [-90, 90] },
  { name = "x", type = "length" }, { name = "y", type = "length" }, { name = "z", type = "length" }]
joint.motions = [{ slide = [1, 0, 0], coordinate = "x" }, { slide = [0, 1, 0], coordinate = "y" }, { slide = [0, 0, 1], coordinate = "z" },
  { turn = [0, 0, 1], coordinate = "a" }, { turn = [1, 0, 0], coordinate = "b" }, { turn = [0, 1, 0], coordinate = "c" }]"#;
    let sandbox = Sandbox::new();
    sandbox.write("hit.toml", "[[step]]\ndynamics = 'limp'\npush = { bone = 'b', impulse = [0.1, 0, 8] }");
    let [free, turned] = ["joint = { type = 'free' }", turns].map(|joint| {
        sandbox.write("rig.toml", format!("[[bone]]\nname = 'b'\n{body}\n{joint}"));
        // With `--in-place`, the pose comes from the file's own coordinates.
        let pose = sandbox.run("pose rig.toml hit.toml --time 0.7 --json --in-place").json();
        vector(&pose["bones"]["b"]["end"]) - vector(&pose["bones"]["b"]["start"])
    });
    assert!((free - turned).norm() < 1e-9 && (free - Vec3::y() * 0.4).norm() > 0.1, "{free:?} {turned:?}");
}

#[test]
fn the_commands_export_the_fall_that_they_print() {
    let sandbox = Sandbox::new();
    sandbox.write("swing.xml", test_model("swing.xml"));
    let flags = "swing.xml --dynamics driven --contract flexor=0.5 --coordinate flexion=20";
    let pose = sandbox.run(&format!("pose {flags} --time 0.5 --json")).json();
    sandbox.run(&format!("export {flags} --duration 0.5 -o out.csv")).succeeded();
    let table = sandbox.read("out.csv");
    let flexion = |row: Option<&str>| row.unwrap().split(',').nth(1).unwrap().parse::<f64>().unwrap();
    assert_near(flexion(table.lines().nth(1)), 20.0, 1e-9);
    assert_near(flexion(table.lines().last()), pose["coordinates"]["flexion"].as_f64().unwrap(), 1e-9);
    assert_near(pose["muscles"]["flexor"]["activation"].as_f64().unwrap(), 0.5, 1e-6);
    assert!(pose["muscles"]["flexor"]["force"].as_f64().unwrap() > 10.0);
}

#[test]
fn the_paths_that_a_falling_body_shows_are_those_of_its_pose() {
    let model = humanoid();
    let mut body = Dynamics::new(&model, None, &DynamicsOptions::new(DynamicsMode::Limp)).unwrap();
    for stage in ["at the start", "after a frame", "after a step", "after a recording"] {
        match stage {
            "after a frame" => body.advance(&model, 0.2).unwrap(),
            "after a step" => body.step(&model).unwrap(),
            "after a recording" => drop(body.record(&model, 0.1).unwrap()),
            _ => {}
        }
        // An origin is fixed to its bone, so it keeps its distance from that bone's start.
        let (rest, pose) = (model.state(), body.pose(&model));
        let brachialis = model.muscle("brachialis_l").unwrap();
        let reach = |pose: sinew::Pose<'_>| {
            let (origin, start) = (pose.path(brachialis)[0], pose.bone(model.bone("upper_arm_l").unwrap()).start);
            (0..3).map(|axis| (origin[axis] - start[axis]).powi(2)).sum::<f64>().sqrt()
        };
        assert!((reach(pose) - reach(model.last_pose(&rest))).abs() < 1e-9, "{stage}");
    }
}
