//! The solver's laws, each over seeded random rigs.

use fastrand::Rng;
use sinew::Model;

use crate::harness::{Vec3, assert_near, mirrored};
use crate::random_rig::{Joint, PLAIN, Rig, SEEDS, Writing, between, state, vector};

fn for_each_rig(check: impl Fn(&Rig, &Model, &mut Rng)) {
    for seed in SEEDS {
        let rig = Rig::new(seed);
        // Printed only on failure, where the last line is the seed at fault.
        println!("seed {seed}");
        check(&rig, &rig.model(PLAIN), &mut Rng::with_seed(seed));
    }
}

fn alone(rig: &Rig, muscle: usize, contraction: f64) -> Vec<f64> {
    (0..rig.muscles.len()).map(|index| if index == muscle { contraction } else { 0.0 }).collect()
}

/// In the order of [`Rig::coordinates`].
fn coordinates(rig: &Rig, model: &Model, contractions: &[f64]) -> Vec<f64> {
    let mut state = state(model, "l", contractions);
    let pose = model.pose(&mut state);
    rig.coordinates().iter().map(|(name, ..)| pose.coordinate(model.coordinate(name).unwrap())).collect()
}

fn tips(rig: &Rig, model: &Model, side: &str, contractions: &[f64]) -> Vec<Vec3> {
    let mut state = state(model, side, contractions);
    let pose = model.pose(&mut state);
    (0..rig.bones.len()).map(|index| pose.bone(model.bone(&format!("b{index}_{side}")).unwrap()).end.into()).collect()
}

fn distance(a: &[Vec3], b: &[Vec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max)
}

#[test]
fn a_lone_muscle_holds_its_commanded_length_or_stops_at_the_end_of_its_travel() {
    for_each_rig(|rig, model, rng| {
        for (index, muscle) in rig.muscles.iter().enumerate() {
            let id = model.muscle(&format!("m{index}_l")).unwrap();
            let length_at =
                |contraction| model.pose(&mut state(model, "l", &alone(rig, index, contraction))).muscle(id).length;
            let rest: f64 = muscle.path.windows(2).map(|ends| (ends[1].1 - ends[0].1).norm()).sum();
            let shortest = length_at(1.0);
            let limit = muscle.max_contraction.unwrap_or(1.0 - shortest / rest);
            let tolerance = if rig.crossed(muscle).len() == 1 { 1e-9 } else { 1e-4 };
            let is_reported = model
                .warnings()
                .iter()
                .any(|warning| warning.message().contains(&format!("`m{index}_l` cannot reach")));
            assert_eq!(is_reported, shortest > rest * (1.0 - limit) * (1.0 + tolerance), "muscle {index}");
            for contraction in (0..20).map(|_| rng.f64()).chain([0.0, 1e-9, 1e-4, 0.999_999]) {
                let commanded = rest * (1.0 - contraction * limit);
                let expected = if is_reported { commanded.max(shortest) } else { commanded };
                assert_near(length_at(contraction), expected, tolerance * expected);
            }
        }
    });
}

#[test]
fn a_relaxed_muscle_does_nothing() {
    for_each_rig(|rig, model, rng| {
        let mut contractions = rig.contractions(rng);
        assert!(coordinates(rig, model, &vec![0.0; contractions.len()]).iter().all(|&value| value == 0.0));
        contractions.pop();
        let without = Rig { muscles: rig.muscles[..contractions.len()].to_vec(), ..rig.clone() };
        assert_eq!(coordinates(rig, model, &contractions), coordinates(rig, &without.model(PLAIN), &contractions));
    });
}

#[test]
fn a_second_muscle_on_the_same_side_never_undoes_the_first() {
    for_each_rig(|rig, model, rng| {
        let (first, second) = (0, rig.muscles.len() - 1);
        let [one, other] = [first, second].map(|muscle| alone(rig, muscle, between(rng, 0.05, 1.0)));
        let both: Vec<f64> = one.iter().zip(&other).map(|(a, b)| a.max(*b)).collect();
        let [one, other, both] = [one, other, both].map(|contractions| coordinates(rig, model, &contractions));
        for (index, (name, ..)) in rig.coordinates().iter().enumerate() {
            // A ball's turn is scaled back as a whole, which is the law's one exception.
            if !name.contains('.') && one[index] * other[index] > 0.0 {
                assert_near(both[index].abs(), one[index].abs().max(other[index].abs()), 1e-9);
            }
        }
    });
}

#[test]
fn a_ball_turns_no_farther_than_its_farthest_muscle_would_alone() {
    for_each_rig(|rig, model, rng| {
        let contractions = rig.contractions(rng);
        let turn = |first: usize, contractions: &[f64]| {
            Vec3::from_column_slice(&coordinates(rig, model, contractions)[first..first + 3]).norm()
        };
        for (first, _) in rig.coordinates().iter().enumerate().filter(|(_, (name, ..))| name.ends_with(".x")) {
            let lone = (0..contractions.len()).map(|muscle| turn(first, &alone(rig, muscle, contractions[muscle])));
            assert!(turn(first, &contractions) <= lone.fold(0.0, f64::max) + 1e-9);
        }
    });
}

#[test]
fn opposing_muscles_balance_by_strength_contraction_and_leverage() {
    let balanced = std::cell::Cell::new(0);
    for_each_rig(|rig, _, rng| {
        // One hinge, so that a leverage can be measured from outside: shortening over turn.
        let mut rig = Rig { bones: rig.bones[..2].to_vec(), muscles: vec![rig.muscles[0].clone(); 2] };
        rig.bones[1].joint = Joint::Hinge(vector(rng, 1.0), [-120.0, 150.0]);
        for muscle in &mut rig.muscles {
            muscle.path = (0..2).map(|bone| (bone, rig.bones[1].start + vector(rng, 0.2))).collect();
            (muscle.max_contraction, muscle.strength) = (None, between(rng, 0.2, 3.0));
        }
        let model = rig.model(PLAIN);
        let contractions = [between(rng, 0.05, 1.0), between(rng, 0.05, 1.0)];
        let [(goal_a, force_a), (goal_b, force_b)] = [0, 1].map(|index| {
            let id = model.muscle(&format!("m{index}_l")).unwrap();
            let [rest, shortest] = [0.0, 1.0]
                .map(|level| model.pose(&mut state(&model, "l", &alone(&rig, index, level))).muscle(id).length);
            let leverage = (rest - shortest) / coordinates(&rig, &model, &alone(&rig, index, 1.0))[0].abs();
            let goal = coordinates(&rig, &model, &alone(&rig, index, contractions[index]))[0];
            (goal, rig.muscles[index].strength * contractions[index] * leverage)
        });
        if goal_a * goal_b < 0.0 {
            let expected = (force_a * goal_a + force_b * goal_b) / (force_a + force_b);
            assert_near(coordinates(&rig, &model, &contractions)[0], expected, 1e-7);
            balanced.set(balanced.get() + 1);
        }
    });
    assert!(balanced.get() > 40);
}

#[test]
fn the_pose_is_continuous_in_the_contractions() {
    for_each_rig(|rig, model, rng| {
        let (from, to) = (rig.contractions(rng), rig.contractions(rng));
        let tips_at =
            |t: f64| tips(rig, model, "l", &from.iter().zip(&to).map(|(a, b)| a + (b - a) * t).collect::<Vec<_>>());
        // Following the larger half of each step homes in on a jump, if there is one.
        for start in (0..8).map(|step| f64::from(step) / 8.0) {
            let (mut low, mut high) = (start, start + 0.125);
            for _ in 0..40 {
                let middle = 0.5 * (low + high);
                let here = tips_at(middle);
                if distance(&tips_at(low), &here) > distance(&here, &tips_at(high)) {
                    high = middle
                } else {
                    low = middle
                }
            }
            assert!(distance(&tips_at(low), &tips_at(high)) < 1e-4, "a jump at {low}");
        }
    });
}

#[test]
fn the_pose_does_not_depend_on_the_order_of_the_file_or_on_moving_or_scaling_the_rig() {
    for_each_rig(|rig, model, rng| {
        let writing = Writing { scale: 10f64.powf(between(rng, -3.0, 3.0)), shuffle: Some(rng.u64(..)), ..PLAIN };
        let writing = Writing { shift: vector(rng, 20.0 * writing.scale), ..writing };
        let other = rig.model(writing);
        for _ in 0..5 {
            let contractions = rig.contractions(rng);
            let restored: Vec<Vec3> =
                tips(rig, &other, "l", &contractions).iter().map(|tip| (tip - writing.shift) / writing.scale).collect();
            assert_near(distance(&restored, &tips(rig, model, "l", &contractions)), 0.0, 1e-8);
        }
    });
}

#[test]
fn equal_contractions_give_twins_mirror_image_poses() {
    for_each_rig(|rig, _, rng| {
        let (model, contractions) = (rig.model(Writing { mirror: true, ..PLAIN }), rig.contractions(rng));
        let right: Vec<Vec3> = tips(rig, &model, "r", &contractions).into_iter().map(mirrored).collect();
        assert_near(distance(&right, &tips(rig, &model, "l", &contractions)), 0.0, 1e-9);
    });
}

#[test]
fn bones_keep_their_length_and_stay_joined_and_coordinates_stay_in_range() {
    for_each_rig(|rig, model, rng| {
        for _ in 0..10 {
            let contractions = rig.contractions(rng);
            for (value, (_, [min, max], _)) in coordinates(rig, model, &contractions).into_iter().zip(rig.coordinates())
            {
                assert!(min - 1e-9 <= value && value <= max + 1e-9);
            }
            let mut state = state(model, "l", &contractions);
            let pose = model.pose(&mut state);
            let posed = |index: usize| pose.bone(model.bone(&format!("b{index}_l")).unwrap());
            for (index, bone) in rig.bones.iter().enumerate() {
                let (start, end) = (Vec3::from(posed(index).start), Vec3::from(posed(index).end));
                assert_near((end - start).norm(), (bone.end - bone.start).norm(), 1e-12);
                if let (Some(parent), false) = (bone.parent, matches!(bone.joint, Joint::Slide(..))) {
                    assert_near((start - Vec3::from(posed(parent).end)).norm(), 0.0, 1e-12);
                }
            }
        }
    });
}

#[test]
fn a_belly_keeps_its_volume() {
    for_each_rig(|rig, model, rng| {
        let volumes = |contractions: &[f64]| {
            let mut state = state(model, "l", contractions);
            let pose = model.pose(&mut state);
            model
                .muscles()
                .map(|(id, _)| pose.belly(id))
                .map(|belly| belly.length * belly.radius.powi(2))
                .collect::<Vec<_>>()
        };
        for (rest, now) in volumes(&[]).into_iter().zip(volumes(&rig.contractions(rng))) {
            assert!(rest > 0.0);
            assert_near(now / rest, 1.0, 1e-12);
        }
    });
}

#[test]
fn moment_arms_agree_with_finite_differences() {
    for_each_rig(|rig, model, rng| {
        let ranges = rig.coordinates();
        let mut state = model.state();
        for (id, name) in model.coordinates() {
            let [min, max] = ranges.iter().find(|(own, ..)| own == name).map_or([-40.0, 40.0], |&(_, range, _)| range);
            model.set_coordinate(&mut state, id, min + (max - min) * between(rng, 0.05, 0.95));
        }
        let mut posed = state.clone();
        let pose = model.pose(&mut posed);
        let arms = pose.moment_arms();
        for ((coordinate, name), (muscle, _)) in
            model.coordinates().flat_map(|each| model.muscles().map(move |muscle| (each, muscle)))
        {
            let is_slide = name.contains(".t") || ranges.iter().any(|(own, _, is_slide)| own == name && *is_slide);
            let step = 1e-6_f64;
            let [below, above] = [-step, step].map(|change| {
                let mut state = state.clone();
                model.set_coordinate(
                    &mut state,
                    coordinate,
                    pose.coordinate(coordinate) + if is_slide { change } else { change.to_degrees() },
                );
                model.pose(&mut state).muscle(muscle).length
            });
            let arm = arms.iter().find(|arm| (arm.0, arm.1) == (muscle, coordinate)).map_or(0.0, |arm| arm.2);
            assert_near(arm, (below - above) / (2.0 * step), 1e-7);
        }
    });
}
