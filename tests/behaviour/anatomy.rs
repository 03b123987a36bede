//! The humanoid's muscles do what a textbook says. Its left is +X, up is +Y, and forwards is +Z.

use sinew::{Goal, LoadAnalysis, LoadOptions, Model};

use crate::harness::{
    Sandbox, Vec3, assert_near, contracted, coordinate, edited, mirrored, model, set, shipped, shipped_sequence, tip,
};

const OUT: Vec3 = Vec3::new(1.0, 0.0, 0.0);
const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const FORWARDS: Vec3 = Vec3::new(0.0, 0.0, 1.0);

fn humanoid() -> Model {
    Model::load(shipped("skeletons/humanoid.toml")).unwrap()
}

#[test]
fn it_is_a_whole_adult() {
    let model = humanoid();
    assert!(model.bones().len() >= 20 && model.muscles().len() >= 70);
    assert_near(tip(&model, "head", &[]).y, 1.75, 0.01);
}

#[test]
fn each_main_muscle_moves_the_far_end_of_its_bone_the_right_way() {
    let model = humanoid();
    for (muscle, bone, directions) in [
        ("biceps_l", "hand_l", &[FORWARDS, UP][..]),
        ("brachialis_l", "hand_l", &[FORWARDS, UP]),
        ("deltoid_l", "hand_l", &[OUT, UP]),
        ("deltoid_anterior_l", "hand_l", &[FORWARDS, UP]),
        ("deltoid_posterior_l", "hand_l", &[-FORWARDS]),
        ("pectoralis_major_l", "upper_arm_l", &[FORWARDS, -OUT]),
        ("latissimus_dorsi_l", "upper_arm_l", &[-FORWARDS, -OUT]),
        ("trapezius_upper_l", "clavicle_l", &[UP]),
        ("trapezius_middle_l", "clavicle_l", &[-FORWARDS]),
        ("serratus_anterior_l", "clavicle_l", &[FORWARDS]),
        ("flexor_carpi_ulnaris_l", "hand_l", &[-OUT, -FORWARDS]),
        ("extensor_carpi_radialis_l", "hand_l", &[OUT, FORWARDS]),
        ("sternocleidomastoid_l", "head", &[FORWARDS]),
        ("splenius_capitis_l", "head", &[-FORWARDS]),
        ("rectus_abdominis_l", "thorax", &[FORWARDS, -UP]),
        ("erector_spinae_l", "thorax", &[-FORWARDS]),
        ("quadratus_lumborum_l", "thorax", &[OUT]),
        ("iliopsoas_l", "thigh_l", &[FORWARDS, UP]),
        ("rectus_femoris_l", "thigh_l", &[FORWARDS]),
        ("gluteus_maximus_l", "thigh_l", &[-FORWARDS]),
        ("gluteus_medius_l", "thigh_l", &[OUT]),
        ("adductor_magnus_l", "thigh_l", &[-OUT]),
        ("biceps_femoris_l", "shin_l", &[-FORWARDS, UP]),
        ("gastrocnemius_l", "foot_l", &[-UP]),
        ("soleus_l", "foot_l", &[-UP]),
        ("tibialis_anterior_l", "foot_l", &[UP]),
        ("tibialis_posterior_l", "foot_l", &[-UP]),
        ("gluteus_minimus_l", "thigh_l", &[OUT]),
        ("supraspinatus_l", "upper_arm_l", &[OUT]),
    ] {
        let moved = tip(&model, bone, &[(muscle, 0.7)]) - tip(&model, bone, &[]);
        assert!(directions.iter().all(|direction| moved.dot(direction) > 0.02), "{muscle} moves {bone} by {moved:?}");
    }
}

#[test]
fn each_rotator_turns_the_front_of_its_bone_the_right_way() {
    let model = humanoid();
    for (muscle, bone, towards) in [
        ("infraspinatus_l", "upper_arm_l", OUT),
        ("subscapularis_l", "upper_arm_l", -OUT),
        ("teres_minor_l", "upper_arm_l", OUT),
        ("supinator_l", "hand_l", OUT),
        ("pronator_teres_l", "hand_l", -OUT),
        ("piriformis_l", "thigh_l", OUT),
        ("gluteus_minimus_l", "thigh_l", -OUT),
        ("sternocleidomastoid_l", "head", -OUT),
        ("external_oblique_l", "thorax", -OUT),
        ("internal_oblique_l", "thorax", OUT),
    ] {
        let rotation = model.pose(&mut contracted(&model, &[(muscle, 1.0)])).bone(model.bone(bone).unwrap()).rotation;
        assert!((nalgebra::UnitQuaternion::new_unchecked(rotation.into()) * FORWARDS).dot(&towards) > 0.2, "{muscle}");
    }
    for adductor in ["teres_major_l", "latissimus_dorsi_l", "pectoralis_major_l"] {
        assert!(coordinate(&model, "shoulder_l.y", &[(adductor, 1.0)]) < -3.0, "{adductor} also turns the arm inwards");
    }
    assert!(coordinate(&model, "pronation_l", &[("biceps_l", 1.0)]) < -20.0, "the biceps turns the palm up");
}

#[test]
fn extensors_straighten_a_bent_joint() {
    let model = humanoid();
    for (joint, flexor, extensor) in
        [("elbow_l", "biceps_l", "triceps_l"), ("knee_l", "semitendinosus_l", "vastus_lateralis_l")]
    {
        assert!(
            coordinate(&model, joint, &[(flexor, 0.6), (extensor, 1.0)])
                < 0.6 * coordinate(&model, joint, &[(flexor, 0.6)])
        );
    }
}

#[test]
fn muscles_drive_every_coordinate_but_the_roots_through_half_of_its_range_each_way() {
    let model = humanoid();
    let mut alone: Vec<_> = model.muscles().map(|(_, name)| contracted(&model, &[(name, 1.0)])).collect();
    for (id, name) in model.coordinates().filter(|(_, name)| !name.starts_with("pelvis")) {
        for sign in [-1.0, 1.0] {
            let mut state = model.state();
            model.set_coordinate(&mut state, id, sign * 1e3);
            let limit = sign * model.pose(&mut state).coordinate(id);
            let farthest = alone.iter_mut().map(|state| sign * model.pose(state).coordinate(id)).fold(0.0, f64::max);
            assert!(farthest >= 0.5 * limit, "{name} gets to {farthest} of {limit}");
        }
    }
}

#[test]
fn left_and_right_mirror_each_other() {
    let (model, mut rng) = (humanoid(), fastrand::Rng::with_seed(3));
    let twin = |name: &str| {
        name.strip_suffix("_l")
            .map(|stem| format!("{stem}_r"))
            .or(name.strip_suffix("_r").map(|stem| format!("{stem}_l")))
    };
    for _ in 0..20 {
        let levels: Vec<(&str, f64)> =
            model.muscles().map(|(_, name)| (name, (2.0 * rng.f64() - 1.0).max(0.0))).collect();
        let names: Vec<String> = levels.iter().map(|(name, _)| twin(name).unwrap()).collect();
        let swapped: Vec<(&str, f64)> =
            names.iter().zip(&levels).map(|(name, &(_, level))| (name.as_str(), level)).collect();
        for (_, bone) in model.bones() {
            let other = tip(&model, &twin(bone).unwrap_or(bone.to_owned()), &swapped);
            assert_near((tip(&model, bone, &levels) - mirrored(other)).norm(), 0.0, 1e-9);
        }
    }
}

#[test]
fn the_shoulder_blade_turns_one_degree_for_every_two_at_the_shoulder() {
    let model = humanoid();
    for lift in [90.0, 150.0] {
        let mut state = set(&model, &[("shoulder_l.z", lift)]);
        let rotation = model.pose(&mut state).bone(model.bone("scapula_l").unwrap()).rotation;
        let blade = 2.0 * rotation[3].acos().to_degrees();
        assert_near((lift - blade) / blade, 2.0, 0.3);
    }
}

#[test]
fn a_goal_moves_only_what_it_names_even_in_a_corner_of_the_ranges() {
    let model = humanoid();
    for asked in [
        &[("lumbar.x", -15.0), ("thorax.x", 12.0)][..],
        &[("hip_l.x", 24.0), ("hip_l.y", -16.0), ("hip_l.z", 0.0)],
        &[("hip_l.x", -130.0), ("hip_l.z", 60.0)],
        &[("knee_l", 148.0)],
        &[("shoulder_l.y", 82.0)],
    ] {
        let goal = |&(name, value): &(&str, f64)| Goal::coordinate(&model, model.coordinate(name).unwrap(), value);
        let mut state = model.state();
        assert!(model.solve(&mut state, &asked.iter().map(goal).collect::<Vec<_>>()).is_empty(), "{asked:?}");
        let pose = model.pose(&mut state);
        for (id, name) in model.coordinates().filter(|(_, name)| *name != "patella_l") {
            let expected = asked.iter().find(|(own, _)| *own == name).map_or(0.0, |(_, value)| *value);
            assert!((pose.coordinate(id) - expected).abs() < 0.5, "{asked:?}: {name} is {}", pose.coordinate(id));
        }
    }
}

#[test]
fn a_tendon_moved_to_the_front_of_the_foot_lifts_it() {
    let text = std::fs::read_to_string(shipped("skeletons/humanoid.toml")).unwrap();
    let soleus = text.split("[[muscle]]").find(|table| table.contains(r#"name = "soleus_l""#)).unwrap();
    let path: Vec<&str> = soleus.lines().filter(|line| line.starts_with("via") || line.starts_with("tendon")).collect();
    let to_the_front = r#"via = [{ bone = "shin_l", at = [0.085, 0.12, 0.02] }]
tendon = { bone = "foot_l", at = [0.085, 0.05, 0.06] }"#;
    let transferred = model(&edited(&text, soleus, &edited(soleus, &path.join("\n"), to_the_front)));
    assert!(coordinate(&humanoid(), "ankle_l.x", &[("soleus_l", 1.0)]) > 20.0);
    assert!(coordinate(&transferred, "ankle_l.x", &[("soleus_l", 1.0)]) < -10.0);
}

#[test]
fn check_names_a_large_moment_arm_that_moves_hides() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", format!("{}moves = []", edited(crate::harness::ARM, "max_contraction = 0.2\n", "")));
    // The elbow lies |0.27 × 0.01 + 0.052 × 0.03| / 0.3226 m from the line between the two ends.
    let report = sandbox.run("check arm.toml").succeeded().stdout;
    assert!(report.contains("`moves` hides") && report.contains("elbow 13 mm"), "{report}");
}

/// The phases are those of Perry's Gait Analysis: the left heel strikes at 0, and its toes leave at about 60%.
#[test]
fn each_muscle_works_in_its_phase_of_the_walk() {
    let (model, walk) = shipped_sequence(&shipped("sequences/walk.toml"));
    let mut analysis = LoadAnalysis::new(&model, Some(&walk), &LoadOptions::new()).unwrap();
    let mut over_a_stride = |muscle: &str| -> Vec<f64> {
        let id = model.muscle(muscle).unwrap();
        (0..100).map(|part| analysis.at(f64::from(part) / 100.0 * walk.duration()).unwrap().activation(id)).collect()
    };
    for (muscle, phase) in [
        ("gluteus_maximus_l", 0..25),
        ("vastus_lateralis_l", 0..25),
        ("vastus_medialis_l", 0..25),
        ("soleus_l", 35..58),
        ("gastrocnemius_l", 35..58),
    ] {
        let activations = over_a_stride(muscle);
        let peak = (0..100).max_by(|&a, &b| activations[a].total_cmp(&activations[b])).unwrap();
        assert!(phase.contains(&peak) && activations[peak] > 0.05, "{muscle}: {} at {peak}%", activations[peak]);
    }
    assert!(over_a_stride("gluteus_medius_l")[12..48].iter().all(|&activation| activation > 0.1));
    assert!(over_a_stride("tibialis_anterior_l")[65..95].iter().all(|&activation| activation > 0.01));
}
