//! OpenSim and MuJoCo models. `tests/peers` holds the comparisons with those programs.

use sinew::Model;

use crate::harness::{Sandbox, Vec3, assert_near, coordinate, edited, length, set, shipped, test_model};

/// Where a point of the test model's shin is, in OpenSim's axes from the hip. Its spline's keys lie on a parabola.
fn on_shin(angle: f64, [x, y]: [f64; 2]) -> Vec3 {
    let (sine, cosine) = angle.sin_cos();
    Vec3::new(x * cosine - y * sine, x * sine + y * cosine - 0.4 - 0.01 * angle * angle, 0.0)
}

fn load(name: &str) -> Model {
    Model::load(shipped("tests/models").join(name)).unwrap()
}

#[test]
fn old_and_new_opensim_formats_give_the_closed_form_upright_and_facing_forwards() {
    for model in ["hinge.osim", "hinge_v30000.osim"].map(load) {
        for angle in [0.0, -0.6, -1.7_f64] {
            let values = [("knee_angle", angle.to_degrees())];
            let expected = (on_shin(angle, [-0.02, -0.05]) - Vec3::new(-0.03, -0.1, 0.0)).norm();
            assert_near(length(&model, "hamstring", &values), expected, 1e-9);
            let (end, foot) = (
                model.pose(&mut set(&model, &values)).bone(model.bone("shin").unwrap()).end,
                on_shin(angle, [0.0, -0.4]),
            );
            assert_near((Vec3::from(end) - Vec3::new(-0.1, 1.0 + foot.y, foot.x)).norm(), 0.0, 1e-9);
        }
    }
}

#[test]
fn moving_and_conditional_points_are_kept() {
    let (model, origin, over) = (load("hinge.osim"), Vec3::new(0.03, -0.1, 0.0), Vec3::new(0.04, -0.42, 0.0));
    let cap = |angle: f64| on_shin(angle, [0.05 + 0.01 * angle, 0.0]);
    let measured = |angle: f64| length(&model, "vastus", &[("knee_angle", angle.to_degrees())]);
    assert_near(measured(-0.9), (cap(-0.9) - origin).norm(), 1e-9);
    assert_near(measured(-1.1), (over - origin).norm() + (cap(-1.1) - over).norm(), 1e-9);
}

#[test]
fn an_import_is_alive_and_says_what_it_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("m.osim", test_model("hinge.osim")).write("bones/shin.vtp", test_model("shin.vtp"));
    let missing = sandbox.run("import m.osim -o plain.toml").succeeded();
    assert!(missing.stderr.contains("shin.vtp") && missing.stderr.contains("m.osim:9"), "{}", missing.stderr);

    let outcome = sandbox.run("import m.osim -o m.toml --geometry bones").succeeded();
    assert_eq!(outcome.stderr, "");
    assert!(outcome.stdout.contains("2 muscles") && outcome.stdout.contains("CoordinateActuator: reserve"));
    let text = sandbox.read("m.toml");
    for expected in [
        "# Written for Sinew's tests.",
        "strength = 3000",
        "file = \"bones/shin.vtp\", scale = [2, 2, 2]",
        "key = \"A\"",
    ] {
        assert!(text.contains(expected), "`{expected}` is not in:\n{text}");
    }
    let model = Model::load(sandbox.path("m.toml")).unwrap();
    assert!(model.warnings().is_empty());
    let span = |angle: &f64| (on_shin(*angle, [-0.02, -0.05]) - Vec3::new(-0.03, -0.1, 0.0)).norm();
    let shortest = (0..=2000).map(|step| f64::from(step) * -1e-3).min_by(|a, b| span(a).total_cmp(&span(b))).unwrap();
    assert_near(coordinate(&model, "knee_angle", &[("knee_angle_minus", 1.0)]), shortest.to_degrees(), 0.06);
    assert!(coordinate(&model, "knee_angle", &[("vastus", 1.0)]) > 5.0);
}

#[test]
fn mjcf_angles_mean_the_same_in_every_notation() {
    let half = 0.5f64.sqrt();
    let forms = [
        ("", "euler='90 0 0'".to_owned(), "-30 30"),
        ("angle='radian'", format!("euler='{} 0 0'", 90f64.to_radians()), "-0.5235987756 0.5235987756"),
        ("eulerseq='ZXY'", "euler='0 90 0'".to_owned(), "-30 30"),
        ("", "axisangle='2 0 0 90'".to_owned(), "-30 30"),
        ("", format!("quat='{half} {half} 0 0'"), "-30 30"),
        ("", "xyaxes='1 0 0 1 0 1'".to_owned(), "-30 30"),
        ("", "zaxis='0 -1 0'".to_owned(), "-30 30"),
    ];
    let sandbox = Sandbox::new();
    for (compiler, orientation, range) in forms {
        let text = format!(
            "<mujoco><compiler {compiler}/><default><default class='a'><joint range='{range}'/></default></default>
             <worldbody><body {orientation} childclass='a'><joint name='j'/><body name='tip' pos='0 1 0'/></body></worldbody></mujoco>"
        );
        let model = Model::load(sandbox.write("m.xml", text).path("m.xml")).unwrap();
        let tip = model.pose(&mut set(&model, &[("j", 90.0)])).bone(model.bone("tip").unwrap()).start;
        // MuJoCo's Z is up, and the joint stops at 30°.
        assert_near((Vec3::from(tip) - Vec3::new(-0.5, 0.75f64.sqrt(), 0.0)).norm(), 0.0, 1e-8);
    }
}

#[test]
fn mjcf_equalities_count_from_each_joints_reference() {
    let model = load("features.xml");
    let mut state = set(&model, &[("bend", 40.0)]);
    let (pose, bent) = (model.pose(&mut state), 30f64.to_radians());
    let expected = 0.1 + 0.5 * bent - 0.2 * bent.powi(2) + 0.1 * bent.powi(3) + 0.05 * bent.powi(4);
    assert_near(pose.coordinate(model.coordinate("echo").unwrap()), 10.0 + expected.to_degrees(), 1e-8);
    assert_near(pose.coordinate(model.coordinate("held").unwrap()), 10.0 + 0.2f64.to_degrees(), 1e-8);
    assert_eq!(
        model.muscles().map(|(_, name)| name).collect::<Vec<_>>(),
        ["over", "beside", "roll", "through", "fork"]
    );
}

#[test]
fn mjcf_defaults_merge_and_a_frame_hands_its_class_down() {
    let text = "<mujoco><default><joint axis='1 0 0'/><default class='far'><site pos='0 0 -0.3'/></default></default>
        <default><joint damping='1'/></default>
        <worldbody><site name='a' pos='0 0.1 0'/><body><joint name='j'/><frame class='far'><site name='b'/></frame></body></worldbody>
        <tendon><spatial name='t'><site site='a'/><site site='b'/></spatial></tendon>
        <actuator><muscle name='m' tendon='t'/></actuator></mujoco>";
    let sandbox = Sandbox::new();
    let pose = sandbox.write("m.xml", text).run("pose m.xml --coordinate j=90 --json").json();
    assert_near(pose["muscles"]["m"]["length"].as_f64().unwrap(), 0.2, 1e-9);
}

#[test]
fn a_broken_model_gets_its_line_and_leaves_no_file() {
    let hinge = test_model("hinge.osim");
    let cases = [
        (hinge[..hinge.find("<JointSet").unwrap()].to_owned(), "cut short"),
        ("<svg><g/></svg>".to_owned(), "neither an OpenSim nor a MuJoCo"),
        ("<mujoco><include file='m.xml'/></mujoco>".to_owned(), "cycle"),
        ("<!DOCTYPE a [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><mujoco>&b;</mujoco>".to_owned(), "entities"),
        ("<a>".repeat(5000), "limit"),
        (edited(&hinge, "0 1 0.1", "0 1 nan"), "m.xml:17"),
        (edited(&hinge, "frame>/bodyset/shin", "frame>/bodyset/shim"), "did you mean `shin`"),
        (edited(&hinge, "<socket_parent>/ground", "<socket_parent>../raised"), "cycle"),
        (edited(&hinge, "<range>-2 -1", "<range>0 -1"), "m.xml:37"),
    ];
    for (text, saying) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("m.xml", text).run("import m.xml -o m.toml").failed(1, saying);
        assert!(!sandbox.path("m.toml").exists());
    }
}

#[test]
fn moment_arms_through_pulleys_match_finite_differences() {
    let model = load("features.xml");
    let mut state = model.state();
    let rest = model.pose(&mut state);
    let mut through_pulleys = 0;
    for (muscle, coordinate, arm) in
        rest.moment_arms().into_iter().filter(|&(muscle, ..)| rest.branches(muscle).len() > 1)
    {
        let [least, greatest] = model.range(coordinate);
        if least == greatest {
            continue;
        }
        let step = if model.is_angle(coordinate) { 1e-4 } else { 1e-6 };
        let [before, after] = [-step, step].map(|by| {
            let mut state = model.state();
            model.set_coordinate(&mut state, coordinate, rest.coordinate(coordinate) + by);
            let pose = model.pose(&mut state);
            let value = pose.coordinate(coordinate);
            (if model.is_angle(coordinate) { value.to_radians() } else { value }, pose.muscle(muscle).length)
        });
        assert_near(arm, (before.1 - after.1) / (after.0 - before.0), 1e-6);
        through_pulleys += usize::from(arm.abs() > 1e-3);
    }
    assert!(through_pulleys > 0);
}
