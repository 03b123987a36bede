//! What a game needs: fades, layers, local transforms and crowds.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion};
use sinew::{Model, Sequence, State};

use crate::harness::{ARM, TRICEPS, Vec3, assert_near, model, shipped, shipped_sequence};

#[test]
fn a_fade_mixes_and_a_layer_takes_the_highest() {
    let model = model(&format!("{ARM}{TRICEPS}"));
    let sequence = |text: &str| Sequence::from_toml(text, &model).unwrap();
    let first = sequence(
        "step = [{ contract = 'biceps', amount = 0.8 }]\ntrack = [{ coordinate = 'elbow', keys = [[0, 40]] }]",
    );
    let second = sequence(
        "step = [{ contract = ['biceps', 'triceps'], amount = 0.4 }]\ntrack = [{ coordinate = 'elbow', keys = [[0, 80]] }]",
    );
    type Mix = fn(&Sequence, f64, f64, &mut State);
    let cases: [(Mix, f64, [f64; 3]); 5] = [
        (Sequence::fade_in, 0.25, [0.7, 0.1, 50.0]),
        (Sequence::fade_in, 1.0, [0.4, 0.4, 80.0]),
        (Sequence::fade_in, f64::NAN, [0.8, 0.0, 40.0]),
        (Sequence::layer, 0.5, [0.8, 0.2, 60.0]),
        (Sequence::layer, 7.0, [0.8, 0.4, 80.0]),
    ];
    for (mix, weight, [biceps, triceps, elbow]) in cases {
        let mut state = model.state();
        first.apply(0.0, &mut state);
        mix(&second, 0.0, weight, &mut state);
        let pose = model.pose(&mut state);
        assert_near(pose.muscle(model.muscle("biceps").unwrap()).contraction, biceps, 1e-12);
        assert_near(pose.muscle(model.muscle("triceps").unwrap()).contraction, triceps, 1e-12);
        assert_near(pose.coordinate(model.coordinate("elbow").unwrap()), elbow, 1e-9);
    }
}

#[test]
fn local_transforms_compose_to_the_world_pose() {
    let (model, walk) = shipped_sequence(&shipped("sequences/walk.toml"));
    let mut state = model.state();
    walk.apply(0.4, &mut state);
    let (pose, mut world) = (model.pose(&mut state), Vec::new());
    for (id, _) in model.bones() {
        let local = pose.local_transform(id);
        let local = Isometry3::from_parts(
            local.translation.into(),
            UnitQuaternion::new_normalize(Quaternion::from(local.rotation)),
        );
        let joint: Isometry3<f32> = model.parent(id).map_or(local, |parent| world[parent.index()] * local);
        assert_near((joint.translation.vector.cast::<f64>() - Vec3::from(pose.bone(id).start)).norm(), 0.0, 1e-5);
        let along = (Vec3::from(pose.bone(id).end) - Vec3::from(pose.bone(id).start)).normalize();
        assert_near((joint.cast::<f64>() * Vec3::y() - along).norm(), 0.0, 1e-5);
        world.push(joint);
    }
}

#[test]
fn a_crowd_has_the_same_bits_on_any_number_of_threads() {
    let (model, walk) = shipped_sequence(&shipped("sequences/walk.toml"));
    let results = |model: &Model, state: &State| {
        let pose = model.last_pose(state);
        (
            model.bones().map(|(id, _)| pose.bone(id)).collect::<Vec<_>>(),
            model.muscles().map(|(id, _)| pose.muscle(id)).collect::<Vec<_>>(),
        )
    };
    for threads in [1, 2, 7] {
        let mut crowd = vec![model.state(); 50];
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| model.pose_all(&mut crowd, |index, state| walk.apply(index as f64 * 0.1, state)));
        for (index, state) in crowd.iter().enumerate() {
            let mut alone = model.state();
            walk.apply(index as f64 * 0.1, &mut alone);
            model.pose(&mut alone);
            assert_eq!(results(&model, state), results(&model, &alone));
        }
    }
}
