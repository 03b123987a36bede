//! The humanoid's muscles do what a textbook says. Its left is +X, up is +Y, and forwards is +Z.

use sinew::Model;

use crate::harness::{Vec3, assert_near, contracted, coordinate, mirrored, shipped, tip};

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
