//! The solver run backwards: goals in the library, in flags and in sequences, and `sinew fit`.

use sinew::{Goal, Model, Sequence};

use crate::harness::{ARM, Sandbox, TRICEPS, Vec3, assert_near, mirrored, model, shipped};

fn rig(name: &str) -> Model {
    Model::load(shipped(&format!("skeletons/{name}.toml"))).unwrap()
}

fn played(model: &Model, sequence: &Sequence, time: f64, name: &str) -> f64 {
    let mut state = model.state();
    sequence.apply(time, &mut state);
    model.pose(&mut state).coordinate(model.coordinate(name).unwrap())
}

#[test]
fn any_pose_that_muscles_make_is_found_again_from_rest() {
    for model in ["arm", "hand", "humanoid"].map(rig) {
        for seed in 0..24 {
            let (mut random, mut wanted, mut found) = (fastrand::Rng::with_seed(seed), model.state(), model.state());
            let active = [1.0, 0.5, 0.15][seed as usize % 3];
            for (id, _) in model.muscles() {
                wanted.set_contraction(id, if random.f64() < active { random.f64() } else { 0.0 });
            }
            let wanted = model.pose(&mut wanted);
            let goals: Vec<Goal> =
                model.coordinates().map(|(id, _)| Goal::coordinate(&model, id, wanted.coordinate(id))).collect();
            model.solve(&mut found, &goals);
            let found = model.pose(&mut found);
            for (id, name) in model.coordinates() {
                let error = (found.coordinate(id) - wanted.coordinate(id)).abs();
                assert!(error < 0.1, "{model:?}, seed {seed}: `{name}` is off by {error}");
            }
        }
    }
}

#[test]
fn the_designs_angle_gives_its_contraction_and_the_opponent_stays_slack() {
    let sandbox = Sandbox::new();
    let pose =
        sandbox.write("arm.toml", format!("{ARM}{TRICEPS}")).run("pose arm.toml --pose elbow=57.242 --json").json();
    assert_near(pose["muscles"]["biceps"]["contraction"].as_f64().unwrap(), 0.5, 1e-4);
    assert_eq!(pose["muscles"]["triceps"]["contraction"], 0.0);

    let tensed = sandbox.run("pose arm.toml --pose elbow=30 --contract triceps=0.2 --json").json();
    assert_near(tensed["coordinates"]["elbow"].as_f64().unwrap(), 30.0, 0.01);
    assert_near(tensed["muscles"]["triceps"]["contraction"].as_f64().unwrap(), 0.2, 1e-9);
}

#[test]
fn a_goal_out_of_reach_gives_the_nearest_pose_and_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", ARM);
    let cases = [
        ("--pose elbow=120", 93.093, "26.9° short", "no muscle takes `elbow` above 93.1°"),
        ("--pose elbow=-20", 0.0, "20.0° short", "end of its range"),
        ("--reach forearm@1=0,-0.3,0.3", 45.0, "0.164 m short", "too short"),
        ("--reach forearm@1=0,0,-0.26", 0.0, "0.368 m short", "end of its range"),
    ];
    for (goal, elbow, how_far, cause) in cases {
        let outcome = sandbox.run(&format!("pose arm.toml {goal} --json"));
        assert!(outcome.stderr.contains(how_far) && outcome.stderr.contains(cause), "{}", outcome.stderr);
        assert_near(outcome.json()["coordinates"]["elbow"].as_f64().unwrap(), elbow, 0.1);
    }
    sandbox.run("pose arm.toml --pose elbwo=3").failed(1, "did you mean `elbow`");
}

#[test]
fn goals_in_steps_ease_stand_and_give_way() {
    let model = rig("arm");
    let text = "step = [
        { pose = { elbow = 90 }, over = 1, ease = 'linear' },
        { at = 0.5, pose = { wrist = -30, shoulder.x = -10 }, over = 0.25 },
        { at = 2, pose = { elbow = 30 }, over = 1 },
        { at = 4, release = 'biceps', over = 1 },
    ]";
    let sequence = Sequence::from_toml(text, &model).unwrap();
    let expected =
        [(0.0, "elbow", 0.0), (0.25, "elbow", 22.5), (1.5, "elbow", 90.0), (2.5, "elbow", 60.0), (3.5, "elbow", 30.0)];
    let later = [(0.75, "wrist", -30.0), (3.5, "shoulder.x", -10.0), (5.0, "elbow", 0.0), (5.0, "wrist", -30.0)];
    for (time, name, value) in expected.into_iter().chain(later) {
        assert_near(played(&model, &sequence, time, name), value, 0.1);
    }
}

#[test]
fn a_near_goal_bends_the_straight_elbow_instead_of_shrugging() {
    let model = rig("humanoid");
    let (hand, home, at) = (model.bone("hand_l").unwrap(), model.state(), Vec3::new(0.5, 1.0, -0.15));
    let (mut solved, mut dragged) = (home.clone(), home.clone());
    assert!(model.solve(&mut solved, &[Goal::point(&model, hand, 0.5, at.into())]).is_empty());
    let from = model.last_pose(&home).bone(hand);
    for frame in 1..=30 {
        let at = Vec3::from(from.start).lerp(&from.end.into(), 0.5).lerp(&at, f64::from(frame) / 30.0);
        model.follow(&mut dragged, &[Goal::point(&model, hand, 0.5, at.into())], &home);
    }
    // The law of cosines, in the plane across the elbow's axis, gives the bend that the arm alone needs.
    let joint = |bone: &str| Vec3::from(model.last_pose(&home).bone(model.bone(bone).unwrap()).start);
    let (shoulder, elbow, axis) = (joint("upper_arm_l"), joint("forearm_l"), Vec3::new(-1.0, -0.14, 0.0).normalize());
    let palm = Vec3::from(from.start).lerp(&from.end.into(), 0.5);
    let [upper, lower] = [elbow - shoulder, palm - elbow].map(|arm| arm - axis * arm.dot(&axis));
    let reach_squared = (at - shoulder).norm_squared() - (palm - shoulder).dot(&axis).powi(2);
    let cosine = (reach_squared - upper.norm_squared() - lower.norm_squared()) / (2.0 * upper.norm() * lower.norm());
    let bend_at_rest = upper.cross(&lower).dot(&axis).atan2(upper.dot(&lower));
    let by_arm_alone = (cosine.acos() - bend_at_rest).to_degrees();

    for mut state in [solved, dragged] {
        let pose = model.pose(&mut state);
        let angle = |name: &str| pose.coordinate(model.coordinate(name).unwrap());
        // The wrist and the girdle are free to help a little.
        let [elbow, shrug, wrist] = ["elbow_l", "girdle_l.z", "wrist_l.z"].map(angle);
        assert!((elbow - by_arm_alone).abs() < 7.0, "{elbow} and not {by_arm_alone}");
        assert!(shrug < 10.0 && wrist.abs() < 45.0, "{shrug} {wrist}");
    }

    // With every other joint held, nothing else gets there.
    let is_free = |name: &str| name.starts_with("shoulder_l.") || name == "elbow_l";
    let held = model.coordinates().filter(|(_, name)| !is_free(name));
    let mut state = home.clone();
    let rest: Vec<_> = held.map(|(id, _)| (id, model.last_pose(&home).coordinate(id))).collect();
    rest.into_iter().for_each(|(id, value)| model.set_coordinate(&mut state, id, value));
    assert!(model.solve(&mut state, &[Goal::point(&model, hand, 0.5, at.into())]).is_empty());
    assert_near(model.pose(&mut state).coordinate(model.coordinate("elbow_l").unwrap()), by_arm_alone, 0.5);
}

#[test]
fn overlapping_steps_on_one_limb_each_keep_their_time() {
    let model = rig("humanoid");
    for (at, over) in [(0.5, 0.2), (0.0, 0.2), (0.5, 0.0), (1.5, 1.0)] {
        let text = format!(
            "step = [{{ pose = {{ elbow_l = 120 }}, over = 2 }}, {{ at = {at}, over = {over}, pose.shoulder_l.x = -60 }}]"
        );
        let sequence = Sequence::from_toml(&text, &model).unwrap();
        let eased = |part: f64| part.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * part.clamp(0.0, 1.0));
        for time in (0..26).map(|tenth| f64::from(tenth) * 0.1 + 0.013) {
            assert_near(played(&model, &sequence, time, "elbow_l"), 120.0 * eased(time / 2.0), 2.0);
            assert_near(played(&model, &sequence, time, "shoulder_l.x"), -60.0 * eased((time - at) / over), 2.0);
        }
    }
}

#[test]
fn a_twin_spares_the_centre_line_and_a_new_pose_ends_a_reach_that_it_rules_out() {
    let (model, text) = (
        rig("humanoid"),
        "step = [
        { pose = { neck.y = 20, knee_l = 30 }, mirror = true },
        { reach = { bone = 'hand_l', at = [0.3, 1.7, 0.3] }, at = 1 },
        { pose = { shoulder_l = { x = 0, y = 0, z = 0 }, elbow_l = 0 }, at = 2 },
    ]",
    );
    let sequence = Sequence::from_toml(text, &model).unwrap();
    assert!(sequence.warnings().is_empty(), "{:?}", sequence.warnings());
    for (name, value) in [("neck.y", 20.0), ("knee_r", 30.0), ("shoulder_l.x", 0.0), ("elbow_l", 0.0)] {
        assert_near(played(&model, &sequence, 2.0, name), value, 0.1);
    }
}

#[test]
fn a_loop_that_comes_back_to_its_first_goals_closes() {
    let text = "loop = true\nstep = [
        { reach = { bone = 'hand_l', at = [0.3, 1.5, 0.3] }, pose = { knee_l = 40 } },
        { at = 0.1, reach = { bone = 'hand_l', at = [0.6, 1.2, -0.1] }, pose = { knee_l = 90 }, over = 1 },
        { at = 1.5, reach = { bone = 'hand_l', at = [0.3, 1.5, 0.3] }, pose = { knee_l = 40 }, over = 1 },
    ]";
    let model = rig("humanoid");
    let sequence = Sequence::from_toml(text, &model).unwrap();
    assert!(sequence.warnings().is_empty(), "{:?}", sequence.warnings());
    for (_, name) in model.coordinates() {
        assert_near(played(&model, &sequence, 2.5, name), played(&model, &sequence, 0.0, name), 1e-6);
    }
}

#[test]
fn a_mirrored_reach_takes_both_hands_there() {
    let (model, at) = (rig("humanoid"), Vec3::new(0.3, 1.5, 0.3));
    let text = "step = [{ reach = { bone = 'hand_l', at = [0.3, 1.5, 0.3] }, over = 1, mirror = true }]";
    let (sequence, mut state) = (Sequence::from_toml(text, &model).unwrap(), model.state());
    sequence.apply(1.0, &mut state);
    let pose = model.pose(&mut state);
    for (name, at) in [("hand_l", at), ("hand_r", mirrored(at))] {
        let hand = pose.bone(model.bone(name).unwrap());
        assert_near((0.5 * (Vec3::from(hand.start) + Vec3::from(hand.end)) - at).norm(), 0.0, 1e-3);
    }
}

#[test]
fn a_fitted_motion_plays_back_by_muscles_from_time_zero_with_few_keys() {
    let skeleton = format!(
        "{}{TRICEPS}",
        ARM.replacen(
            "end = [0, 0, 0]",
            "end = [0, 0, 0]\njoint = { name = 'lift', type = 'slide', axis = [0, 1, 0] }",
            1
        )
    );
    let (elbow, lift) = (|time: f64| 45.0 - 40.0 * (3.0 * time).cos(), |time: f64| 0.1 * time);
    let rows: String = (0..=200)
        .map(|row| f64::from(row) / 100.0)
        .map(|time| format!("{},{},{},1\n", time + 5.0, elbow(time), lift(time)))
        .collect();
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", &skeleton).write("m.csv", format!("time,elbow,lift,elbo\n{rows}"));
    let outcome = sandbox.run("fit arm.toml m.csv -o fit.toml").succeeded();
    assert!(
        outcome.stdout.contains("no muscle can move it") && outcome.stderr.contains("`elbo` (did you mean `elbow`?)")
    );

    let text = sandbox.read("fit.toml");
    assert!(
        text.contains("coordinate = \"lift\"") && !text.contains("coordinate = \"elbow\"") && !text.contains("triceps"),
        "{text}"
    );
    assert!(text.matches("],").count() < 40, "{text}");
    let model = model(&skeleton);
    let sequence = Sequence::from_toml(&text, &model).unwrap();
    for time in (0..=333).map(|step| f64::from(step) * 0.006) {
        assert_near(played(&model, &sequence, time, "elbow"), elbow(time), 0.5);
        assert_near(played(&model, &sequence, time, "lift"), lift(time), 1e-3);
    }
    sandbox.write("m.csv", "time,knee\n0,1").run("fit arm.toml m.csv -o none.toml").failed(1, "no column matches");
    assert!(!sandbox.path("none.toml").exists());
}

#[test]
fn the_miss_of_a_goal_out_of_reach_changes_no_more_than_the_goal() {
    let model = rig("humanoid");
    let hand = model.bone("hand_r").unwrap();
    let misses: Vec<f64> = (0..6)
        .map(|step| {
            let (at, mut state) = ([-1.79 - 0.01 * f64::from(step), 1.4, 0.8], model.state());
            model.solve(&mut state, &[Goal::point(&model, hand, 1.0, at)]);
            (Vec3::from(model.pose(&mut state).bone(hand).end) - Vec3::from(at)).norm()
        })
        .collect();
    misses.windows(2).for_each(|pair| assert_near(pair[1], pair[0], 0.012));
}
