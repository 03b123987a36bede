//! What a skeleton file's keys mean.

use sinew::Model;

use crate::harness::{ARM, TRICEPS, Vec3, assert_near, contracted, coordinate, edited, mirrored, model, tip};

/// Three equal bones along +Z, and one tendon 1 cm below each of their joints.
const FINGER: &str = r#"
[[bone]]
name = "palm"
end = [0, 0, 0.1]
[[bone]]
name = "first"
parent = "palm"
end = [0, 0, 0.2]
joint = { type = "hinge", axis = [1, 0, 0], range = [0, 60] }
[[bone]]
name = "second"
parent = "first"
end = [0, 0, 0.3]
joint = { type = "hinge", axis = [1, 0, 0], range = [0, 60] }
[[muscle]]
name = "flexor"
origin = { bone = "palm", offset = [0, -0.01, 0] }
via = [{ bone = "first", offset = [0, -0.01, 0] }]
tendon = { bone = "second", offset = [0, -0.01, 0] }
"#;

fn knuckles(text: &str, contraction: f64) -> [f64; 2] {
    ["first", "second"].map(|name| coordinate(&model(text), name, &[("flexor", contraction)]))
}

fn rest_path(model: &Model, muscle: &str) -> Vec<Vec3> {
    model.pose(&mut model.state()).path(model.muscle(muscle).unwrap()).into_iter().map(Vec3::from).collect()
}

#[test]
fn a_point_can_be_written_in_three_ways() {
    let tendon = r#"{ bone = "forearm", along = 0.2, offset = [0, 0, 0.01] }"#;
    for (written, expected) in [
        (tendon, Vec3::new(0.0, -0.052, 0.01)),
        (r#"{ bone = "forearm", at = [0.1, -0.2, 0.3] }"#, Vec3::new(0.1, -0.2, 0.3)),
        (r#""forearm""#, Vec3::new(0.0, -0.13, 0.0)),
    ] {
        assert_near((rest_path(&model(&edited(ARM, tendon, written)), "biceps")[1] - expected).norm(), 0.0, 1e-15);
    }
}

#[test]
fn files_from_windows_with_notes_and_extras_read_the_same() {
    let noted = edited(
        ARM,
        "key = \"Q\"",
        "key = \"q\"\ndescription = \"Bends it\"\nextras = { any = [nan, { thing = 1979-05-27 }] }",
    );
    let text = format!("\u{feff}format = 1\n{noted}").replace('\n', "\r\n");
    assert_near(coordinate(&model(&text), "elbow", &[("biceps", 0.5)]), 57.242, 5e-4);
}

#[test]
fn children_follow_and_the_rotation_is_the_turn_from_rest() {
    let model = model(&format!("[[bone]]\nname = 'hand'\nparent = 'forearm'\nend = [0, -0.36, 0]\n{ARM}"));
    let angle = 57.242_f64.to_radians();
    let expected = Vec3::new(0.0, -angle.cos(), angle.sin()) * 0.36;
    assert_near((tip(&model, "hand", &[("biceps", 0.5)]) - expected).norm(), 0.0, 1e-5);
    let rotation = model.pose(&mut contracted(&model, &[("biceps", 0.5)])).bone(model.bone("hand").unwrap()).rotation;
    for (actual, expected) in rotation.into_iter().zip([-(angle / 2.0).sin(), 0.0, 0.0, (angle / 2.0).cos()]) {
        assert_near(actual, expected, 1e-5);
    }
}

#[test]
fn equal_leverage_is_shared_by_the_root_of_reach() {
    let [first, second] = knuckles(FINGER, 1.0);
    assert_near(second, 60.0, 1e-9);
    assert_near(first, 60.0 / 2_f64.sqrt(), 1e-9);
}

#[test]
fn a_larger_limit_carries_the_unfinished_joints_to_their_ends() {
    assert_eq!(knuckles(&format!("{FINGER}max_contraction = 0.9"), 1.0).map(f64::round), [60.0, 60.0]);
}

#[test]
fn moves_picks_the_joints_or_their_shares() {
    for (moves, expected) in
        [("['first']", [60.0, 0.0]), ("'second'", [0.0, 60.0]), ("{ first = 1, second = 0.25 }", [60.0, 15.0])]
    {
        for (actual, expected) in knuckles(&format!("{FINGER}moves = {moves}"), 1.0).into_iter().zip(expected) {
            assert_near(actual, expected, 1e-9);
        }
    }
}

#[test]
fn moves_can_name_one_coordinate_of_a_ball_with_or_without_quotes() {
    let ball = edited(ARM, r#"type = "hinge", axis = [-1, 0, 0], range = [0, 145]"#, r#"type = "ball""#);
    let skew = edited(&ball, "offset = [0, 0, 0.01]", "offset = [0.02, 0, 0.01]");
    assert!(coordinate(&model(&skew), "elbow.z", &[("biceps", 1.0)]) > 10.0);
    for moves in ["['elbow.x']", "{ 'elbow.x' = 1 }", "{ elbow.x = 1 }"] {
        let model = model(&format!("{skew}moves = {moves}"));
        assert_eq!(coordinate(&model, "elbow.z", &[("biceps", 1.0)]), 0.0);
        assert!(coordinate(&model, "elbow.x", &[("biceps", 1.0)]) < -80.0);
    }
}

#[test]
fn a_group_multiplies_by_its_weights_also_through_another_group() {
    let groups = "[[group]]\nname = 'outer'\nmuscles = ['inner', 'triceps']\nweights = { inner = 0.5 }\n\
                  [[group]]\nname = 'inner'\nmuscles = ['biceps']\nweights = [0.5]";
    let model = model(&format!("{ARM}{TRICEPS}{groups}"));
    let mut state = contracted(&model, &[("outer", 0.8)]);
    let pose = model.pose(&mut state);
    assert_eq!(["biceps", "triceps"].map(|name| pose.muscle(model.muscle(name).unwrap()).contraction), [0.2, 0.8]);
}

#[test]
fn a_twin_on_a_shared_parent_has_equal_hinge_angles_and_swapped_names() {
    let model = model(
        "[[bone]]\nname = 'trunk'\nend = [0, 1, 0]\n\
         [[bone]]\nname = 'wing_r'\nparent = 'trunk'\nend = [-0.5, 1, 0.1]\nmirror = true\n\
         joint = { name = 'root_r', type = 'hinge', axis = [0.1, 0.2, 1], range = [-20, 70] }\n\
         [[muscle]]\nname = 'flap_r'\nmirror = true\norigin = { bone = 'trunk', offset = [-0.1, 0, 0] }\ntendon = 'wing_r'\nmoves = ['root_r']\n\
         [[group]]\nname = 'beat_r'\nmirror = true\nmuscles = ['flap_r']\nkey = 'A'\nmirror_key = 'S'",
    );
    let right = coordinate(&model, "root_r", &[("beat_r", 0.6)]);
    assert!(right > 20.0);
    assert_eq!(coordinate(&model, "root_l", &[("beat_l", 0.6)]), right);
    assert_eq!(tip(&model, "wing_l", &[("flap_l", 0.6)]), mirrored(tip(&model, "wing_r", &[("flap_r", 0.6)])));
}

#[test]
fn rest_shifts_the_coordinate_and_not_the_pose() {
    let shifted = model(&edited(ARM, "range = [0, 145]", "range = [30, 175], rest = 30"));
    assert_near(coordinate(&shifted, "elbow", &[("biceps", 0.5)]), 87.242, 5e-4);
    assert_near(
        (tip(&shifted, "forearm", &[("biceps", 0.5)]) - tip(&model(ARM), "forearm", &[("biceps", 0.5)])).norm(),
        0.0,
        1e-12,
    );
}

#[test]
fn a_follower_echoes_its_leader_beyond_its_own_range_and_adds_to_the_moment_arm() {
    let tied =
        |follows: &str| edited(FINGER, "[0, 60] }\n[[muscle]]", &format!("[0, 5], follows = {follows} }}\n[[muscle]]"));
    let by_curve = tied("{ coordinate = 'first', curve = [[0, 0], [20, 5], [60, 50]] }");
    assert_eq!(knuckles(&by_curve, 1.0).map(f64::round), [60.0, 50.0]);
    let by_ratio = tied("{ coordinate = 'first', ratio = 0.5 }");
    let [first, second] = knuckles(&by_ratio, 0.4);
    assert_near(second, first / 2.0, 1e-12);
    let model = model(&by_ratio);
    assert_near(model.pose(&mut model.state()).moment_arms()[0].2, 0.01 + 0.5 * 0.01, 1e-12);
}

#[test]
fn tendons_take_their_share_of_the_change_and_the_belly_bulges() {
    let text =
        edited(ARM, "offset = [0, 0, 0.01] }", "offset = [0, 0, 0.01], length = 0.1, stretch = 0.25 }\nradius = 0.02");
    let model = model(&text);
    let belly = model.pose(&mut contracted(&model, &[("biceps", 1.0)])).belly(model.muscle("biceps").unwrap());
    let rest = 0.322_f64.hypot(0.02);
    let expected = rest - 0.1 - 0.75 * 0.2 * rest;
    assert_near(belly.length, expected, 1e-12);
    assert_near(belly.radius, 0.02 * ((rest - 0.1) / expected).sqrt(), 1e-12);
}

#[test]
fn a_chain_ten_thousand_bones_deep_loads() {
    let link =
        |index: usize| format!("[[bone]]\nname = 'b{index}'\nparent = 'b{}'\nend = [0, {index}, 0]\n", index - 1);
    let text = format!(
        "{}[[bone]]\nname = 'b0'\nstart = [0, -1, 0]\nend = [0, 0, 0]",
        (1..10_000).rev().map(link).collect::<String>()
    );
    assert_eq!(tip(&model(&text), "b9999", &[]).y, 9999.0);
}
