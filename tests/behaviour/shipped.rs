//! The rigs, sequences and documents that come with the project.

use sinew::Model;

use crate::harness::{Outcome, Sandbox, Vec3, assert_near, shipped, shipped_in, shipped_loops, shipped_sequence, tip};

#[test]
fn every_file_passes_check_with_no_warning() {
    let files = [shipped_in("skeletons"), shipped_in("sequences")].concat();
    let outcome = Outcome::from(Sandbox::new().command().arg("check").args(files).output().unwrap()).succeeded();
    assert_eq!(outcome.stderr, "");
    assert_eq!(outcome.stdout.matches("all is well").count(), shipped_in("skeletons").len());
}

#[test]
fn every_loop_moves_and_closes() {
    for file in shipped_loops() {
        let (model, mut sequence) = shipped_sequence(&file);
        sequence.set_in_place(true);
        let tips = |part: f64| {
            let mut state = model.state();
            sequence.apply(part * sequence.duration(), &mut state);
            let pose = model.pose(&mut state);
            model.bones().map(|(id, _)| Vec3::from(pose.bone(id).end)).collect::<Vec<_>>()
        };
        let from_start = |part: f64| tips(0.0).iter().zip(tips(part)).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max);
        assert!(sequence.is_looping() && (1..100).any(|part| from_start(f64::from(part) / 100.0) > 0.01), "{file:?}");
        assert!(from_start(1.0) < 1e-9 && from_start(1.0 - 1e-7) < 1e-5 && from_start(1.0 + 1e-7) < 1e-5, "{file:?}");
    }
}

/// The heel and the toe of a foot, at 100 moments of a cycle.
fn soles(name: &str, foot: &str) -> Vec<[Vec3; 2]> {
    let (model, sequence) = shipped_sequence(&shipped(&format!("sequences/{name}.toml")));
    let (id, mut state) = (model.bone(foot).unwrap(), model.state());
    let rest = model.pose(&mut state).bone(id);
    let under = |z: f64| Vec3::new(rest.start[0], 0.0, z) - Vec3::from(rest.start);
    let sample = |step: u32| {
        sequence.apply(sequence.duration() * f64::from(step) / 100.0, &mut state);
        let foot = model.pose(&mut state).bone(id);
        let turn = nalgebra::UnitQuaternion::new_unchecked(foot.rotation.into());
        [under(rest.start[2] - 0.06), under(rest.end[2])].map(|sole| Vec3::from(foot.start) + turn * sole)
    };
    (0..=100).map(sample).collect()
}

/// Through `stance`, the foot is within 2 cm of the ground and its lower end slides less than 3 cm.
#[track_caller]
fn assert_planted(stance: &[[Vec3; 2]]) {
    let mut slide = 0.0;
    for pair in stance.windows(2) {
        let lower = usize::from(pair[0][1].y < pair[0][0].y);
        assert_near(pair[0][lower].y, 0.0, 0.02);
        slide += (pair[1][lower] - pair[0][lower]).xz().norm();
    }
    assert!(slide < 0.03, "it slides {slide} m");
}

#[test]
fn planted_feet_stay_on_the_ground_and_do_not_slide() {
    let (left, right) = (soles("walk", "foot_l"), soles("walk", "foot_r"));
    // Each foot stands for 57% of the stride, so that for a while both do.
    assert_planted(&left[..=57]);
    assert_planted(&right[50..]);
    assert!(left[66..=88].iter().flatten().all(|sole| sole.y > 0.02), "the swinging foot clears the ground");
    assert!((1.2..1.5).contains(&(left[100][0] - left[0][0]).z), "a stride is about 1.35 m");
    for foot in ["foot_l", "foot_r"] {
        assert_planted(&soles("squat", foot));
    }
}

#[test]
fn the_hand_pinches_and_the_tentacle_curls() {
    let hand = Model::load(shipped("skeletons/hand.toml")).unwrap();
    assert!(
        (tip(&hand, "thumb_distal", &[("pinch", 1.0)]) - tip(&hand, "index_distal", &[("pinch", 1.0)])).norm() < 0.006
    );
    let tentacle = Model::load(shipped("skeletons/tentacle.toml")).unwrap();
    let turn = |segment: u32| {
        crate::harness::coordinate(
            &tentacle,
            &format!("segment_{segment}.x"),
            &[("base_forwards", 1.0), ("middle_forwards", 1.0), ("tip_forwards", 1.0)],
        )
    };
    assert!((2..=14).all(|segment| turn(segment) > 15.0) && (2..=14).map(turn).sum::<f64>() > 360.0);
}

/// The TOML blocks of a document.
fn blocks(document: &str) -> Vec<String> {
    let text = std::fs::read_to_string(shipped(document)).unwrap().replace("\r\n", "\n");
    text.split("```toml\n").skip(1).map(|block| block.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn the_readmes_skeleton_bends_as_it_says() {
    let model = Model::from_toml(&blocks("README.md")[0]).unwrap();
    assert_near(crate::harness::coordinate(&model, "elbow", &[("biceps", 0.5)]), 57.2, 0.05);
}

#[test]
fn the_tutorial_is_sound_after_every_step_and_ends_in_a_wave() {
    let (sequence, skeleton): (Vec<_>, Vec<_>) =
        blocks("docs/tutorial.md").into_iter().partition(|block| !block.contains("name ="));
    let sandbox = Sandbox::new();
    for (file, steps) in [("my_arm.toml", skeleton), ("my_wave.toml", sequence)] {
        for done in 1..=steps.len() {
            sandbox.write(file, steps[..done].join("\n"));
            assert_eq!(sandbox.run(&format!("check {file}")).succeeded().stderr, "");
        }
    }
    let [inwards, outwards] = [1.0, 1.3].map(|time| {
        let pose = sandbox.run(&format!("pose my_wave.toml --time {time} --json")).json();
        Vec3::from_fn(|axis, _| pose["bones"]["hand"]["end"][axis].as_f64().unwrap())
    });
    assert!(inwards.y > 1.2 && outwards.y > 1.2 && outwards.x - inwards.x > 0.2, "{inwards:?} {outwards:?}");
}

#[test]
fn no_foot_of_the_humanoid_goes_under_the_ground() {
    for name in ["walk", "walk_circle", "squat", "kick", "flex", "reach", "wave"] {
        for foot in ["foot_l", "foot_r", "toes_l", "toes_r"] {
            // Toes have no heel.
            let points = soles(name, foot)
                .into_iter()
                .flat_map(|ends| ends.into_iter().skip(usize::from(foot.starts_with("toes"))));
            let lowest = points.map(|point| point.y).fold(1.0, f64::min);
            assert!(lowest > -0.001, "{name}: {foot} is at {lowest}");
        }
    }
}

#[test]
fn bending_the_wrist_back_closes_the_fingers() {
    let hand = Model::load(shipped("skeletons/hand.toml")).unwrap();
    for finger in ["index_distal", "little_distal"] {
        let from_the_wrist = |muscle: &str| (tip(&hand, finger, &[(muscle, 1.0)]) - tip(&hand, "forearm", &[])).norm();
        assert!(from_the_wrist("wrist_extensor") < from_the_wrist("wrist_flexor") - 0.01, "{finger}");
    }
}
