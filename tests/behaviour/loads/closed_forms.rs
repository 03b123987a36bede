//! Small rigs whose loads can be worked out by hand.

use std::f64::consts::PI;

use sinew::{LoadAnalysis, LoadOptions, Loads, Model};

use super::{GRAVITY, LEVER, number, recording};
use crate::harness::{ARM, Sandbox, Vec3, assert_near, edited, model, set};

fn still(model: &Model, values: &[(&str, f64)], options: &LoadOptions) -> Loads {
    LoadAnalysis::new(model, None, options).unwrap().still(model.pose(&mut set(model, values))).clone()
}

/// The length of the lever's muscle and its moment arm, at an angle in radians.
fn lifter(angle: f64) -> (f64, f64) {
    let length = (0.4 - 0.05 * angle.sin()).hypot(0.05 - 0.05 * angle.cos());
    (length, (0.4 * 0.05 * angle.cos() - 0.05 * 0.05 * angle.sin()) / length)
}

fn force_length(relative_length: f64) -> f64 {
    (-(relative_length - 1.0).powi(2) / 0.45).exp()
}

#[test]
fn a_muscle_and_its_reserve_share_the_weight_of_a_rod_and_what_it_holds() {
    let model = model(LEVER);
    let (rod, hinge, muscle) =
        (model.bone("rod").unwrap(), model.coordinate("hinge").unwrap(), model.muscle("lifter").unwrap());
    for (degrees, kilograms, reserve) in [(30.0_f64, 0.0, 1.0), (50.0, 3.0, 0.2), (10.0, 8.0, 20.0)] {
        let loads =
            still(&model, &[("hinge", degrees)], &LoadOptions::new().hold(rod, 0.8, kilograms).reserve(reserve));
        let moment = (2.0 * 0.2 + kilograms * 0.4) * GRAVITY * degrees.to_radians().sin();
        let (length, arm) = lifter(degrees.to_radians());
        let full_force = 1000.0 * force_length((length - 0.2) / 0.2);
        let activation = moment * full_force * arm / ((full_force * arm).powi(2) + reserve * reserve);
        assert_near(loads.mass(), 3.0 + kilograms, 1e-12);
        assert_near(loads.moment(hinge), moment, 1e-9);
        assert_near(loads.activation(muscle), activation, 1e-9);
        assert_near(loads.force(muscle), activation * full_force, 1e-6);
        assert_near(loads.reserve(hinge), moment - activation * full_force * arm, 1e-7);
    }
}

#[test]
fn two_muscles_side_by_side_work_in_proportion_to_their_strengths() {
    let second = edited(&edited(&LEVER[LEVER.find("[[muscle]]").unwrap()..], "lifter", "helper"), "1000", "250");
    let model = model(&format!("{LEVER}{second}"));
    let loads = still(&model, &[("hinge", 40.0)], &LoadOptions::new());
    let [strong, weak] = ["lifter", "helper"].map(|name| loads.activation(model.muscle(name).unwrap()));
    assert_near(strong / weak, 4.0, 1e-9);
}

#[test]
fn a_load_beyond_the_muscle_or_against_its_pull_falls_on_the_reserve() {
    let model = model(LEVER);
    let (rod, hinge, muscle) =
        (model.bone("rod").unwrap(), model.coordinate("hinge").unwrap(), model.muscle("lifter").unwrap());
    let (length, arm) = lifter(PI / 6.0);
    for kilograms in [100.0, 1e9] {
        let loads = still(&model, &[("hinge", 30.0)], &LoadOptions::new().hold(rod, 1.0, kilograms));
        let left = (0.4 + 0.5 * kilograms) * GRAVITY * 0.5 - 1000.0 * force_length((length - 0.2) / 0.2) * arm;
        assert_near(loads.reserve(hinge) / left, 1.0, 1e-9);
        assert!(loads.activation(muscle) == 1.0 && loads.leans_on_reserve(hinge));
    }
    let loads = still(&model, &[("hinge", -30.0)], &LoadOptions::new());
    assert_near(loads.reserve(hinge), -0.4 * GRAVITY * 0.5, 1e-9);
    assert!(loads.activation(muscle) == 0.0 && loads.leans_on_reserve(hinge));
}

#[test]
fn the_force_follows_the_speed_and_the_pennation_of_the_fibres() {
    let model = model(&format!("{LEVER}pennation = 30"));
    let (hinge, muscle) = (model.coordinate("hinge").unwrap(), model.muscle("lifter").unwrap());
    let mut analysis = LoadAnalysis::new(&model, None, &LoadOptions::new()).unwrap();
    for speed in [6.0_f64, -6.0] {
        let mut state = set(&model, &[("hinge", 20.0)]);
        let loads = analysis.moving(model.pose(&mut state), &[speed.to_degrees()], &[100.0]);
        let (length, arm) = lifter(20_f64.to_radians());
        let fiber = (length - 0.2).hypot(0.2 * 0.5);
        let cosine = (length - 0.2) / fiber;
        let v = -arm * speed * cosine / (10.0 * 0.2);
        let force_velocity = if v < 0.0 { (1.0 + v) / (1.0 - 4.0 * v) } else { (1.0 + 35.0 * v) / (1.0 + 25.0 * v) };
        let full_force = 1000.0 * force_length(fiber / 0.2) * force_velocity * cosine;
        assert_near(loads.force(muscle) / loads.activation(muscle), full_force, 1e-6);
        let inertia = 0.03 + 2.0 * 0.2 * 0.2;
        assert_near(
            loads.moment(hinge),
            inertia * 100_f64.to_radians() + 0.4 * GRAVITY * 20_f64.to_radians().sin(),
            1e-9,
        );
    }
}

#[test]
fn a_recorded_swing_needs_the_moment_of_a_damped_pendulum_on_the_recordings_own_clock() {
    let sandbox = Sandbox::new();
    let angle = |time: f64| 0.6 * (4.0 * time).sin();
    sandbox
        .write("lever.toml", edited(LEVER, "range = [-60, 80]", "range = [-60, 80], damping = 0.3"))
        .write("swing.csv", recording("hinge", [5.0, 25.0], |time| vec![angle(time).to_degrees()]));
    // The analysis works in stretches of eight seconds, which must join without a seam.
    for (time, flags) in [(6.0_f64, ""), (12.995, ""), (13.005, "--filter 10"), (21.3, "--filter 10")] {
        let loads = sandbox.run(&format!("loads lever.toml swing.csv --time {time} --json {flags}")).json();
        let (speed, acceleration) = (2.4 * (4.0 * time).cos(), -16.0 * angle(time));
        let moment = 0.11 * acceleration + 0.3 * speed + 0.4 * GRAVITY * angle(time).sin();
        assert_near(number(&loads, "/coordinates/hinge/moment"), moment, 1e-5);
    }
}

#[test]
fn a_spinning_free_body_needs_its_centripetal_force_however_far_it_has_turned() {
    let skeleton = "physics = { gravity = [0, 0, 0], ground = false }\n[[bone]]\nname = 'top'\nend = [0, 1, 0]\n\
        joint = { type = 'free' }\nmass = 3\ncenter_of_mass = [0.2, 0, 0]\ninertia = [1, 1, 1]";
    let spin = "loop = true\ntrack = [{ coordinate = 'top.heading', keys = [[0, 0], [1, 200]], ease = 'linear' }]";
    let sandbox = Sandbox::new();
    sandbox.write("top.toml", skeleton).write("spin.toml", spin);
    for time in [0.0, 0.9, 1.8, 7.3] {
        let loads = sandbox.run(&format!("loads top.toml spin.toml --time {time} --json")).json();
        let pull =
            Vec3::from(["tx", "ty", "tz"].map(|axis| number(&loads, &format!("/coordinates/top.{axis}/moment"))));
        let (speed, heading) = (200_f64.to_radians(), 200_f64.to_radians() * time);
        let inwards = Vec3::new(-heading.cos(), 0.0, heading.sin());
        assert_near((pull - inwards * 3.0 * 0.2 * speed * speed).norm(), 0.0, 1e-4);
    }
}

#[test]
fn a_rig_that_states_no_masses_weighs_what_its_sizes_do() {
    let bare = model("[[bone]]\nname = 'rod'\nend = [0, 0.5, 0]\nsize = [0.04, 0.06]");
    let loads = still(&bare, &[], &LoadOptions::new());
    assert_near(loads.mass(), 1200.0 * PI * 0.02 * 0.03 * 0.5, 1e-12);
    assert_near(loads.center_of_mass()[1], 0.25, 1e-12);

    let arm = model(&format!("{ARM}radius = 0.02\nstrength = 2"));
    let mut analysis = LoadAnalysis::new(&arm, None, &LoadOptions::new()).unwrap();
    let (loads, biceps) = (analysis.moving(arm.pose(&mut arm.state()), &[], &[100.0]), arm.muscle("biceps").unwrap());
    assert_near(loads.force(biceps) / loads.activation(biceps), 2.0 * 0.6e6 * PI * 0.02 * 0.02, 1e-6);
}
