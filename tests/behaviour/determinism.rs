//! A pose depends on the contractions alone, and takes no memory.

use fastrand::Rng;
use sinew::{Model, Sequence};

use crate::harness::shipped;
use crate::random_rig::{PLAIN, Rig, SEEDS, state};

#[test]
fn playing_and_posing_allocate_nothing() {
    let model = Model::load(shipped("skeletons/arm.toml")).unwrap();
    let sequence = Sequence::load(shipped("sequences/arm_curl.toml"), &model).unwrap();
    let mut state = model.state();
    let counts = allocation_counter::measure(|| {
        for frame in 0..500 {
            sequence.apply(f64::from(frame) / 30.0, &mut state);
            sequence.fade_in(1.0, 0.5, &mut state);
            model.contract(&mut state, "triceps", 0.1).unwrap();
            std::hint::black_box(model.pose(&mut state));
        }
    });
    assert_eq!(counts.count_total, 0);
}

#[test]
fn a_humanoids_state_is_small() {
    // 32 kB for the 112 muscles of the first, and less for each of the 190 of the second.
    for (file, most) in [("tests/format_1/skeletons/humanoid.toml", 32_000), ("skeletons/humanoid.toml", 48_000)] {
        let state = Model::load(shipped(file)).unwrap().state();
        let on_heap = allocation_counter::measure(|| drop(std::hint::black_box(state.clone()))).bytes_total as usize;
        assert!(on_heap > 0 && on_heap + size_of_val(&state) < most, "{file}: {on_heap}");
    }
}

#[test]
fn a_used_state_and_a_fresh_one_on_another_thread_match_bit_for_bit() {
    for seed in SEEDS.take(30) {
        let (rig, rng) = (Rig::new(seed), &mut Rng::with_seed(seed));
        let model = rig.model(PLAIN);
        let bones = |state: &mut sinew::State| {
            let pose = model.pose(state);
            model.bones().map(|(id, _)| pose.bone(id)).collect::<Vec<_>>()
        };
        let mut used = state(&model, "l", &rig.contractions(rng));
        bones(&mut used);
        let contractions = rig.contractions(rng);
        for ((id, _), &contraction) in model.muscles().zip(&contractions) {
            used.set_contraction(id, contraction);
        }
        let fresh =
            std::thread::scope(|scope| scope.spawn(|| bones(&mut state(&model, "l", &contractions))).join().unwrap());
        assert_eq!(bones(&mut used), fresh);
    }
}
