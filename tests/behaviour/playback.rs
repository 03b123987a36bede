//! Fades between sequences, and the player that remembers where the figure stands.

use sinew::{Mask, Model, Player, Sequence, State};

use crate::harness::{ARM, Vec3, assert_near, coordinate, model, shipped, shipped_sequence};
use crate::heading::{CART, SQUARE, assert_same};

const AHEAD: &str = "loop = true\ntrack = [{ coordinate = 'cart.tz', keys = [[0, 0], [1, 2]], ease = 'linear' }]";

fn sequence(text: &str, model: &Model) -> Sequence {
    Sequence::from_toml(text, model).unwrap()
}

fn value(model: &Model, state: &mut State, name: &str) -> f64 {
    model.pose(state).coordinate(model.coordinate(name).unwrap())
}

fn start_of(model: &Model, state: &mut State, bone: &str) -> Vec3 {
    model.pose(state).bone(model.bone(bone).unwrap()).start.into()
}

#[test]
fn a_fade_between_muscles_and_a_set_coordinate_is_continuous_and_ends_on_the_new_pose() {
    let model = model(ARM);
    let by_muscle = sequence("step = [{ contract = 'biceps', amount = 0.9 }]", &model);
    let straight = sequence("track = [{ coordinate = 'elbow', keys = [[0, 0]] }]", &model);
    let bent = sequence("track = [{ coordinate = 'elbow', keys = [[0, 100]] }]", &model);
    let elbow = |first: &Sequence, second: &Sequence, weight: f64| {
        let mut state = model.state();
        first.apply(0.0, &mut state);
        second.fade_in(0.0, weight, &mut state);
        value(&model, &mut state, "elbow")
    };
    let held = coordinate(&model, "elbow", &[("biceps", 0.9)]);
    assert!((80.0..95.0).contains(&held));
    assert_near(elbow(&by_muscle, &straight, 0.001), held, 0.2);
    assert_near(elbow(&by_muscle, &straight, 1.0), 0.0, 1e-9);
    assert_near(elbow(&bent, &by_muscle, 0.0), 100.0, 1e-9);
    assert_near(elbow(&bent, &by_muscle, 1.0), held, 1e-9);
    for (first, second) in [(&by_muscle, &straight), (&bent, &by_muscle)] {
        let angles: Vec<f64> = (0..=1000).map(|step| elbow(first, second, f64::from(step) / 1000.0)).collect();
        assert!(angles.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.5));
    }
}

#[test]
fn a_walk_faded_into_a_squat_squats_where_it_stands() {
    let (model, walk) = shipped_sequence(&shipped("sequences/walk.toml"));
    let squat = Sequence::load(shipped("sequences/squat.toml"), &model).unwrap();
    let (mut player, mut state) = (Player::new(&model), model.state());
    player.play(&walk, 0.0);
    player.advance(10.0, &mut state);
    let arrival = start_of(&model, &mut state, "pelvis");
    assert!(arrival.z > 10.0);

    // With no player, a sequence that does not move the root leaves it in its place too.
    sequence("step = [{ contract = 'bow' }]", &model).fade_in(0.0, 1.0, &mut state);
    assert_near(start_of(&model, &mut state, "pelvis").z, arrival.z, 1e-9);

    player.play(&squat, 0.3);
    let (mut before, mut alone) = (arrival, model.state());
    for _ in 0..60 {
        player.advance(1.0 / 60.0, &mut state);
        let now = start_of(&model, &mut state, "pelvis");
        assert!((now - before).norm() < 0.03 && (now.z - arrival.z).abs() < 0.3);
        before = now;
    }
    squat.apply(1.0, &mut alone);
    assert_near(value(&model, &mut state, "knee_l"), value(&model, &mut alone, "knee_l"), 1e-6);
    assert_near(before.y, start_of(&model, &mut alone, "pelvis").y, 1e-6);
}

#[test]
fn the_next_sequence_sets_off_the_way_that_the_last_one_faced() {
    let model = model(CART);
    let (mut player, mut state) = (Player::new(&model), model.state());
    player.play(&sequence(SQUARE, &model), 0.0);
    player.advance(1.0, &mut state);
    player.play(&sequence(AHEAD, &model), 0.0);
    player.advance(1.5, &mut state);
    assert_same(start_of(&model, &mut state, "cart"), [3.0, 0.0, 1.0]);
    assert_same(player.position().into(), [3.0, 0.0, 1.0]);
    assert_near(player.heading(), 90.0, 1e-9);

    player.place([5.0, 0.0, 5.0], 180.0);
    player.advance(1.0, &mut state);
    assert_same(start_of(&model, &mut state, "cart"), [5.0, 0.0, 3.0]);
}

#[test]
fn a_stop_covers_half_the_distance_of_its_fade_at_any_frame_rate() {
    let model = model(CART);
    for frames in [1, 7, 240] {
        let (mut player, mut state) = (Player::new(&model), model.state());
        player.play(&sequence(AHEAD, &model), 0.0);
        player.advance(1.0, &mut state);
        player.stop(0.5);
        assert!(player.is_fading() && !player.is_finished());
        (0..frames).for_each(|_| player.advance(1.0 / f64::from(frames), &mut state));
        // Two metres, and then half a second at a speed that falls symmetrically from 2 m/s to 0.
        assert_same(start_of(&model, &mut state, "cart"), [0.0, 0.0, 2.5]);
        assert!(player.is_finished());
    }
}

#[test]
fn halfway_through_a_stop_both_travel_and_turn_have_eased_off() {
    let model = model(CART);
    let halfway = |text: &str| {
        let mut player = Player::new(&model);
        player.play(&sequence(text, &model), 0.0);
        player.stop(1.0);
        player.skip(0.5);
        player
    };
    // The integral of 1 − smoothstep from 0 to a half is 13/32.
    assert_near(halfway(AHEAD).position()[2], 2.0 * 13.0 / 32.0, 1e-12);
    assert_near(halfway(SQUARE).heading(), 90.0 * 13.0 / 32.0, 1e-9);
}

#[test]
fn root_motion_adds_up_to_the_path_while_the_pose_stays_in_place() {
    let model = model(CART);
    let (mut player, mut state) = (Player::new(&model), model.state());
    player.play(&sequence(SQUARE, &model), 0.0);
    player.set_extract_root_motion(true);
    player.set_speed(2.0);
    let mut entity = nalgebra::Isometry3::identity();
    for _ in 0..35 {
        player.advance(1.0 / 35.0, &mut state);
        let motion = player.root_motion();
        entity *= nalgebra::Isometry3::new(motion.translation.into(), Vec3::y() * motion.turn.to_radians());
        assert_same(model.pose(&mut state).bone(model.bone("cart").unwrap()).end.into(), [0.0, 0.0, 1.0]);
    }
    assert_near(player.time(), 2.0, 1e-12);
    assert_same(entity.translation.vector, [1.0, 0.0, 1.0]);
    assert_same(entity * Vec3::z(), [0.0, 0.0, -1.0]);
}

#[test]
fn a_layer_takes_over_its_mask_and_nothing_else() {
    let (model, walk) = shipped_sequence(&shipped("sequences/walk.toml"));
    let bend =
        sequence("step = [{ contract = ['bend_elbow_l', 'bend_elbow_r', 'hamstrings_l'], amount = 0.7 }]", &model);
    let alone = |sequence: &Sequence, time: f64, name: &str| {
        let mut state = model.state();
        sequence.apply(time, &mut state);
        value(&model, &mut state, name)
    };
    let (mut player, mut state) = (Player::new(&model), model.state());
    player.play(&walk, 0.0);
    let layer = player.play_layer(&bend, &Mask::below(&model, model.bone("upper_arm_l").unwrap()), 0.2);
    player.advance(0.5, &mut state);
    assert!(alone(&bend, 0.5, "elbow_l") > alone(&walk, 0.5, "elbow_l") + 30.0);
    assert_near(value(&model, &mut state, "elbow_l"), alone(&bend, 0.5, "elbow_l"), 1e-9);
    for outside in ["elbow_r", "knee_l", "pelvis.tz"] {
        assert_near(value(&model, &mut state, outside), alone(&walk, 0.5, outside), 1e-9);
    }
    player.stop_layer(layer, 0.2);
    player.advance(0.25, &mut state);
    assert_near(value(&model, &mut state, "elbow_l"), alone(&walk, 0.75, "elbow_l"), 1e-9);
}

#[test]
fn a_layers_weight_mixes_it_in() {
    let model = model(ARM);
    let at = |degrees: f64| sequence(&format!("track = [{{ coordinate = 'elbow', keys = [[0, {degrees}]] }}]"), &model);
    let (mut player, mut state) = (Player::new(&model), model.state());
    player.play(&at(20.0), 0.0);
    let layer = player.play_layer(&at(100.0), &Mask::new(&model, [model.bone("forearm").unwrap()]), 0.0);
    player.set_layer_weight(layer, 0.25, 1.0);
    for expected in [70.0, 40.0, 40.0] {
        player.advance(0.5, &mut state);
        assert_near(value(&model, &mut state, "elbow"), expected, 1e-9);
    }
}

#[test]
fn advancing_allocates_nothing() {
    let (model, circle) = shipped_sequence(&shipped("sequences/walk_circle.toml"));
    let wave = Sequence::load(shipped("sequences/wave.toml"), &model).unwrap();
    let (mut player, mut state) = (Player::new(&model), model.state());
    player.play(&circle, 0.0);
    player.play(&wave, 0.3);
    player.play(&circle, 0.5);
    let layer = player.play_layer(&wave, &Mask::below(&model, model.bone("upper_arm_r").unwrap()), 0.0);
    player.stop_layer(layer, 1.0);
    let counts = allocation_counter::measure(|| (0..200).for_each(|_| player.advance(1.0 / 60.0, &mut state)));
    assert_eq!(counts.count_total, 0);
    assert!(allocation_counter::measure(|| drop(std::hint::black_box(model.state()))).count_total > 0);
}

#[test]
fn odd_times_and_speeds_leave_the_pose_finite() {
    let model = model(CART);
    let (mut player, mut state) = (Player::new(&model), model.state());
    for odd in [f64::NAN, f64::INFINITY, -1.0, 1e300, 0.0] {
        player.play(&sequence(SQUARE, &model), odd);
        player.set_speed(odd);
        player.advance(odd, &mut state);
        player.seek(odd);
        player.place([odd; 3], odd);
        player.advance(0.1, &mut state);
        assert!(start_of(&model, &mut state, "cart").iter().all(|part| part.is_finite()), "{odd}");
    }
}
