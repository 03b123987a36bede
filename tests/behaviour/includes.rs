//! A sequence that plays other motions, and a `ground` that holds every foot.

use sinew::{Files, Model, Sequence};

use crate::harness::{ARM, Sandbox, Vec3, assert_near, edited, model, shipped, shipped_sequence};

fn place(model: &Model, sequence: &Sequence, bone: &str, time: f64) -> Vec3 {
    let mut state = model.state();
    sequence.apply(time, &mut state);
    model.pose(&mut state).bone(model.bone(bone).unwrap()).end.into()
}

#[test]
fn an_include_is_trimmed_sped_up_repeated_and_faded() {
    let (arm, mut files) = (model(ARM), Files::in_memory());
    files.insert("curl.csv", "time,elbow\n0,0\n1,100");
    files.insert("still.csv", "time,elbow\n0,120\n1,120");
    files.insert("all.toml", "[[include]]\nfile = 'curl.csv'\nfrom = 0.2\nto = 0.8\nspeed = 2\ntimes = 2\n\n[[include]]\nfile = 'still.csv'\nfade = 0.2");
    let all = Sequence::load_from("all.toml", &arm, &mut files).unwrap();
    assert_near(all.duration(), 0.6 - 0.2 + 1.0, 1e-9);
    // Halfway through the fade, the curl is at 60°.
    for (time, elbow) in [(0.0, 20.0), (0.25, 70.0), (0.35, 30.0), (0.5, 90.0), (1.0, 120.0)] {
        let mut state = arm.state();
        all.apply(time, &mut state);
        assert_near(arm.pose(&mut state).coordinate(arm.coordinate("elbow").unwrap()), elbow, 1e-6);
    }
}

#[test]
fn each_include_carries_on_from_where_the_last_left_the_figure() {
    let (humanoid, circle) = shipped_sequence(&shipped("sequences/walk_circle.toml"));
    let walk = Sequence::load(shipped("sequences/walk.toml"), &humanoid).unwrap();
    let text = "[[include]]\nfile = 'sequences/walk_circle.toml'\nto = 2.4\n[[include]]\nfile = 'sequences/walk.toml'\ntimes = 2";
    let both = Sequence::from_toml(text, &humanoid).unwrap();
    // Two strides of the circle turn left by a right angle, and the walk then goes along +X.
    let stride = place(&humanoid, &walk, "head", 1.2) - place(&humanoid, &walk, "head", 0.0);
    let expected = place(&humanoid, &circle, "head", 2.4) + Vec3::x() * 2.0 * stride.z;
    assert!((place(&humanoid, &both, "head", 4.8) - expected).norm() < 1e-3);

    let faded =
        Sequence::from_toml(&format!("{text}\n[[include]]\nfile = 'sequences/squat.toml'\nfade = 0.5"), &humanoid)
            .unwrap();
    let head = |frame: u32| place(&humanoid, &faded, "head", f64::from(frame) / 100.0);
    assert!((0..700).all(|frame| (head(frame + 1) - head(frame)).norm() < 0.02));
}

#[test]
fn a_bad_include_is_refused_with_its_line() {
    let good = "[[include]]\nfile = 'curl.csv'\nspeed = 1";
    for (from, to, saying) in [
        ("curl.csv", "all.toml", "includes itself"),
        ("curl.csv", "gone.bvh", "relative to this file"),
        ("speed = 1", "to = 5", "between 0 and 1"),
        ("speed = 1", "speed = 0", "speed"),
        ("speed = 1", "fade = 2", "too long"),
        ("speed = 1", "speed = 1e-6", "past the limit"),
        ("speed = 1", "speed = 1e-6\n[[include]]\nfile = 'curl.csv'\nat = 1", "past the limit"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write("arm.toml", ARM)
            .write("curl.csv", "time,elbow\n0,0\n1,100")
            .write("all.toml", edited(good, from, to));
        let outcome = sandbox.run("check arm.toml all.toml");
        assert!(outcome.stderr.contains("--> all.toml:"), "{}", outcome.stderr);
        outcome.failed(1, saying);
    }
}

#[test]
fn with_hold_two_planted_feet_stay_where_the_legs_would_spread_them() {
    let humanoid = Model::load(shipped("skeletons/humanoid.toml")).unwrap();
    let slide = |hold: bool| {
        let text = format!(
            "ground = {{ feet = ['foot_l', 'foot_r'], hold = {hold} }}\n[[step]]\nover = 1\npose = {{ hip_l.z = 4, ankle_l.z = -4 }}\nmirror = true"
        );
        let sequence = Sequence::from_toml(&text, &humanoid).unwrap();
        (place(&humanoid, &sequence, "foot_l", 1.0) - place(&humanoid, &sequence, "foot_l", 0.0)).norm()
    };
    // 4° on a leg of 0.85 m.
    assert_near(slide(false), 0.059, 0.003);
    assert!(slide(true) < 0.003, "{}", slide(true));
}
