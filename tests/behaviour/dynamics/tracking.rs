//! Muscles that follow a motion, and keep the balance.

use sinew::{Dynamics, DynamicsMode, DynamicsOptions, Model, Sequence};

use super::{humanoid, motion, run, unassisted};
use crate::harness::{Vec3, assert_near, shipped_loops, shipped_sequence};

/// Degrees: the RMS of every free joint angle's distance from the sequence as it is written, over so many `seconds`.
fn error(model: &Model, sequence: Option<&Sequence>, options: &DynamicsOptions, seconds: f64) -> f64 {
    let (mut body, mut state) = (Dynamics::new(model, sequence, options).unwrap(), model.state());
    let root = model.joints().find(|joint| joint.kind == sinew::JointKind::Free).map_or(0, |_| 6);
    let mut squares = Vec::new();
    run(&mut body, model, seconds, |body| {
        sequence.iter().for_each(|sequence| sequence.apply(body.time(), &mut state));
        let (wanted, pose) = (model.pose_bones(&mut state), body.pose(model));
        let angles = body.loads().coordinates()[root..].iter().filter(|&&id| model.is_angle(id));
        squares.extend(angles.map(|&id| (pose.coordinate(id) - wanted.coordinate(id)).powi(2)));
    });
    let report = body.report();
    let error = (squares.iter().sum::<f64>() / squares.len().max(1) as f64).sqrt();
    println!("{}: {error:.2}°, {report:.3?}", sequence.map_or("stand", Sequence::name));
    assert!(report.warning(model).is_none() && report.peak_assist <= 0.3 + 1e-9);
    error
}

#[test]
fn it_stands_squats_waves_and_flexes_with_no_assist() {
    let model = humanoid();
    assert!(error(&model, None, &unassisted(), 2.0) < 1.0);
    for sequence in ["squat", "wave", "flex"].map(|name| motion(name, &model)) {
        assert!(error(&model, Some(&sequence), &unassisted(), sequence.duration()) < 1.0);
    }
}

#[test]
fn every_shipped_loop_is_followed_with_the_usual_assist() {
    let errors = shipped_loops().into_iter().map(|path| {
        let (model, sequence) = shipped_sequence(&path);
        error(&model, Some(&sequence), &DynamicsOptions::new(DynamicsMode::Tracking), sequence.duration().max(2.4))
    });
    assert!(errors.fold(0.0, f64::max) < 5.0);
}

#[test]
#[ignore = "takes half a minute, and SINEW_MOCAP names a capture to add"]
fn it_walks_for_a_minute_with_no_assist_and_follows_a_capture() {
    let model = humanoid();
    let mut body = Dynamics::new(&model, Some(&motion("walk", &model)), &unassisted()).unwrap();
    let mut support = 0.0;
    run(&mut body, &model, 60.0, |body| support += body.loads().ground().iter().map(|own| own.force[1]).sum::<f64>());
    assert_eq!((body.report().fell_at, body.report().peak_assist), (None, 0.0));
    assert!(body.loads().center_of_mass()[2] > 60.0);
    // The feet alone have carried it.
    assert_near(support / (60.0 * 240.0) / (body.loads().mass() * 9.81), 1.0, 0.005);

    if let Some(folder) = std::env::var_os("SINEW_MOCAP") {
        let capture = Sequence::load(std::path::Path::new(&folder).join("cmu_walk.bvh"), &model).unwrap();
        assert!(error(&model, Some(&capture), &DynamicsOptions::new(DynamicsMode::Tracking), capture.duration()) < 5.0);
    }
}

#[test]
fn a_shove_is_caught_by_a_step_and_a_blow_is_reported_as_a_fall() {
    let model = humanoid();
    let after = |impulse: [f64; 3]| {
        let mut body = Dynamics::new(&model, None, &unassisted()).unwrap();
        body.push(model.bone("thorax").unwrap(), impulse);
        run(&mut body, &model, 4.0, |_| {});
        body
    };
    for impulse in [[0.0, 0.0, -25.0], [0.0, 0.0, 40.0], [25.0, 0.0, 0.0]] {
        let body = after(impulse);
        let along = |name: &str| {
            Vec3::from(body.pose(&model).bone(model.bone(name).unwrap()).start).dot(&Vec3::from(impulse).normalize())
        };
        assert_eq!(body.report().fell_at, None, "{impulse:?}");
        assert!(along("foot_l").max(along("foot_r")) > 0.2 && Vec3::from(body.velocity()).norm() < 0.2, "{impulse:?}");
    }
    let fallen = after([0.0, 0.0, -200.0]);
    assert!(fallen.mode() == DynamicsMode::Limp && !fallen.report().muscles_at_limit.is_empty());
    assert!(fallen.report().warning(&model).unwrap().message().starts_with("the figure fell at 0."));
}

#[test]
fn the_shipped_stumble_catches_the_first_shove_and_falls_after_the_second() {
    let model = humanoid();
    let stumble = motion("stumble", &model);
    let mut body =
        Dynamics::new(&model, Some(&stumble), &DynamicsOptions::new(stumble.starting_mode().unwrap())).unwrap();
    run(&mut body, &model, 4.2, |body| assert!(body.loads().center_of_mass()[1] > 0.8));
    run(&mut body, &model, 3.0, |_| {});
    assert!(body.loads().center_of_mass()[1] < 0.25 && body.report().fell_at.is_none());
}

#[test]
fn a_held_contraction_is_followed_and_a_cut_muscle_cannot_follow_it() {
    let model = Model::load(crate::harness::shipped("skeletons/arm.toml")).unwrap();
    let (biceps, elbow) = (model.muscle("biceps").unwrap(), model.coordinate("elbow").unwrap());
    let wanted = crate::harness::coordinate(&model, "elbow", &[("biceps", 0.6)]);
    let [whole, cut] = [1.0, 0.0].map(|strength| {
        let mut body = Dynamics::new(&model, None, &unassisted()).unwrap();
        model.muscles().for_each(|(id, _)| body.set_strength(id, strength));
        body.excite(biceps, 0.6);
        run(&mut body, &model, 1.5, |_| {});
        body.pose(&model).coordinate(elbow)
    });
    assert_near(whole, wanted, 0.1);
    assert!(cut < 0.3 * wanted);
}

#[test]
fn runs_and_clones_match_to_the_bit_and_stepping_allocates_nothing() {
    let model = humanoid();
    let walk = motion("walk", &model);
    let [mut first, mut second] = [(); 2].map(|()| Dynamics::new(&model, Some(&walk), &unassisted()).unwrap());
    [&mut first, &mut second].into_iter().for_each(|body| run(body, &model, 0.3, |_| {}));
    let mut clone = second.clone();
    let [first, second, clone] = [&mut first, &mut second, &mut clone].map(|body| {
        let counts = allocation_counter::measure(|| {
            body.push(model.bone("thorax").unwrap(), [20.0, 0.0, 0.0]);
            body.excite(model.muscle("biceps_l").unwrap(), 0.5);
            run(body, &model, 0.4, |_| {});
            body.set_mode(&model, DynamicsMode::Limp).unwrap();
            run(body, &model, 1.0, |_| {});
        });
        assert_eq!(counts.count_total, 0);
        model.coordinates().map(|(id, _)| body.pose(&model).coordinate(id).to_bits()).collect::<Vec<_>>()
    });
    assert!(first == second && first == clone);
}
