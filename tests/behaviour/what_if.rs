//! `sinew what-if`: weakening, cutting and reattaching a muscle.

use crate::harness::{ARM, Sandbox, assert_near, columns, edited, shipped};

fn pair(value: &serde_json::Value) -> [f64; 2] {
    ["before", "after"].map(|side| value[side].as_f64().unwrap_or_else(|| panic!("{value} is no pair")))
}

#[test]
fn the_other_of_two_equal_muscles_takes_over_as_least_squares_say() {
    let sandbox = Sandbox::new();
    let second = ARM[ARM.find("[[muscle]]").unwrap()..].replace("biceps", "second").replace("key = \"Q\"", "");
    sandbox.write("arm.toml", format!("{ARM}max_force = 900\n{second}max_force = 900"));
    for (flag, share) in [("--weaken biceps=0.5", 0.5), ("--cut biceps", 0.0)] {
        let found = sandbox
            .run(&format!("what-if arm.toml --coordinate elbow=40 --hold forearm=1 --reserve 1e-4 {flag} --json"))
            .json();
        // With forces f and s·f, the least sum of squares gives activations in the ratio 1 to s.
        let [before, after] = pair(&found["muscles"]["second"]["activation"]);
        assert_near(after / before, 2.0 / (1.0 + share * share), 1e-3);
        assert_near(pair(&found["muscles"]["biceps"]["activation"])[1], share * after, 1e-4);
    }
}

#[test]
fn a_reattached_tendon_moves_the_arm_as_the_same_file_edited_by_hand_does() {
    let sandbox = Sandbox::new();
    let moved = edited(ARM, "along = 0.2, offset = [0, 0, 0.01]", "at = [0, -0.1, 0.02]");
    // The belly shortens by as many metres as before.
    let share = 0.2 * 0.322_f64.hypot(0.02) / 0.37_f64.hypot(0.01);
    sandbox
        .write("arm.toml", ARM)
        .write("moved.toml", edited(&moved, "max_contraction = 0.2", &format!("max_contraction = {share}")));
    let elbow = |file: &str| {
        sandbox.run(&format!("pose {file} --contract biceps=1 --json")).json()["coordinates"]["elbow"].as_f64().unwrap()
    };
    let flag = "--reattach biceps=forearm@0,-0.1,0.02";
    let found = sandbox.run(&format!("what-if arm.toml --contract biceps=1 {flag} --json")).json();
    let [before, after] = pair(&found["coordinates"]["elbow"]);
    assert_near(before, elbow("arm.toml"), 1e-9);
    assert_near(after, elbow("moved.toml"), 1e-9);

    let sweep = |arguments: &str| columns(&sandbox.run(&format!("sweep --over elbow {arguments}")).succeeded().stdout);
    let both = sweep(&format!("arm.toml {flag}"));
    assert_eq!((&both[..3], &both[4].1), (&sweep("moved.toml")[..], &sweep("arm.toml")[2].1));
    assert_eq!((both[4].0.as_str(), sandbox.read("arm.toml").as_str()), ("biceps.moment_arm_before", ARM));
}

#[test]
fn a_wrist_flexor_that_is_routed_behind_the_wrist_extends_it_on_that_side_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("body.toml", std::fs::read(shipped("skeletons/humanoid.toml")).unwrap());
    let posed = sandbox.run("pose body.toml --json").json();
    let extensor = posed["muscles"]["extensor_carpi_radialis_r"]["path"].as_array().unwrap();
    let place = |from_end: usize| extensor[extensor.len() - from_end].to_string().replace(['[', ']'], "");
    let route = format!(
        "--reattach flexor_carpi_ulnaris_r=radius_r@{} --reattach flexor_carpi_ulnaris_r=hand_r@{}",
        place(2),
        place(1)
    );
    let contract = "--contract flexor_carpi_ulnaris_l=1 --contract flexor_carpi_ulnaris_r=1";
    let found = sandbox.run(&format!("what-if body.toml {route} {contract} --json")).json();
    let arms = posed["muscles"]["extensor_carpi_radialis_r"]["moment_arms"].as_object().unwrap();
    let wrist = arms.iter().filter(|(name, _)| name.starts_with("wrist"));
    let (name, arm) = wrist.max_by(|a, b| a.1.as_f64().unwrap().abs().total_cmp(&b.1.as_f64().unwrap().abs())).unwrap();
    let [before, after] = pair(&found["coordinates"][name]);
    assert!(before * after < 0.0 && after * arm.as_f64().unwrap() > 0.0, "{name}: {before} and {after}");
    assert!(found["coordinates"].as_object().unwrap().keys().all(|name| name.contains("_r")));
}

#[test]
fn a_bad_change_is_refused_with_a_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", ARM);
    for (flags, saying) in [
        ("", "--weaken"),
        ("--cut bicep", "did you mean `biceps`"),
        ("--weaken biceps=50", "from 0 to 1"),
        ("--reattach biceps=forarm", "did you mean `forearm`"),
        ("--reattach biceps=forearm@1,nan,3", "BONE@X,Y,Z"),
        ("--reattach biceps=forearm@nan", "BONE@ALONG"),
    ] {
        sandbox.run(&format!("what-if arm.toml {flags}")).failed(1, saying);
    }
}
