//! A free root's heading, and turns that take the short way.

use nalgebra::{Quaternion, UnitQuaternion};
use sinew::{Files, Model, Sequence, Simulation};

use crate::harness::{Sandbox, Vec3, assert_near, edited, model, shipped, shipped_sequence};

/// One bone, a metre long, that points ahead.
pub const CART: &str = "[[bone]]\nname = 'cart'\nend = [0, 0, 1]\njoint = { type = 'free' }\n";
/// Each second it goes a metre ahead, and turns left by a right angle.
pub const SQUARE: &str = "loop = true\ntrack = [
    { coordinate = 'cart.tz', keys = [[0, 0], [1, 1]], ease = 'linear' },
    { coordinate = 'cart.heading', keys = [[0, 0], [1, 90]], ease = 'linear' },
]";

/// Where the cart is, and where it points.
fn cart_at(model: &Model, sequence: &Sequence, time: f64) -> (Vec3, Vec3) {
    let mut state = model.state();
    sequence.apply(time, &mut state);
    let cart = model.pose(&mut state).bone(model.bone("cart").unwrap());
    (cart.start.into(), Vec3::from(cart.end) - Vec3::from(cart.start))
}

#[track_caller]
pub fn assert_same(actual: Vec3, expected: [f64; 3]) {
    assert!((actual - Vec3::from(expected)).norm() < 1e-9, "{actual:?} is not {expected:?}");
}

#[test]
fn cycles_and_repeats_walk_round_a_square() {
    let model = model(CART);
    let repeated = edited(SQUARE, "loop = true", "repeat = [{ from = 0, to = 1, times = 4 }]");
    let looped_pairs = edited(SQUARE, "loop = true", "loop = true\nrepeat = [{ from = 0, to = 1, times = 2 }]");
    let half = 0.5_f64.sqrt();
    for text in [SQUARE, &repeated, &looped_pairs] {
        let square = Sequence::from_toml(text, &model).unwrap();
        assert!(square.warnings().is_empty(), "{:?}", square.warnings());
        for (time, place, ahead) in [
            (1.0, [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]),
            (1.5, [0.5, 0.0, 1.0], [half, 0.0, -half]),
            (2.0, [1.0, 0.0, 1.0], [0.0, 0.0, -1.0]),
            (3.0, [1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]),
            (4.0, [0.0, 0.0, 0.0], [0.0, 0.0, 1.0]),
        ] {
            let (found_place, found_ahead) = cart_at(&model, &square, time);
            assert_same(found_place, place);
            assert_same(found_ahead, ahead);
        }
    }
    assert_same(cart_at(&model, &Sequence::from_toml(SQUARE, &model).unwrap(), 4002.0).0, [1.0, 0.0, 1.0]);
}

#[test]
fn a_heading_has_no_limit_comes_after_the_lean_and_adds_no_coordinate() {
    let model = model(CART);
    let text =
        "track = [{ coordinate = 'cart.x', keys = [[0, 30]] }, { coordinate = 'cart.heading', keys = [[0, 810]] }]";
    // A lean of 30° about X lowers the nose. Two turns and a quarter then point it along +X.
    let ahead = cart_at(&model, &Sequence::from_toml(text, &model).unwrap(), 0.0).1;
    assert_same(ahead, [0.75_f64.sqrt(), -0.5, 0.0]);
    assert_eq!(model.coordinates().len(), 6);
}

#[test]
fn only_a_free_root_has_a_heading_and_only_one() {
    let sandbox = Sandbox::new();
    sandbox.write("cart.toml", CART).write("ball.toml", edited(CART, "free", "ball")).write("square.toml", SQUARE);
    sandbox.write("turn.toml", "track = [{ coordinate = 'cart.heading', keys = [[0, 0], [1, 90]] }]");
    sandbox.write("twice.toml", edited(SQUARE, "cart.tz", "cart.heading"));
    sandbox.write("misspelt.toml", edited(SQUARE, "cart.heading", "kart.heading"));
    sandbox.run("check cart.toml square.toml").succeeded();
    sandbox.run("check ball.toml turn.toml").failed(1, "only a free root has a heading");
    sandbox.run("check cart.toml twice.toml").failed(1, "twice.toml:4");
    sandbox.run("check cart.toml misspelt.toml").failed(1, "did you mean `cart.heading`?");
}

#[test]
fn the_shipped_circle_closes_and_its_feet_slide_no_more_than_on_a_straight_walk() {
    let (model, circle) = shipped_sequence(&shipped("sequences/walk_circle.toml"));
    let walk = Sequence::load(shipped("sequences/walk.toml"), &model).unwrap();
    let bone_at = |sequence: &Sequence, name: &str, time: f64| {
        let mut state = model.state();
        sequence.apply(time, &mut state);
        model.pose(&mut state).bone(model.bone(name).unwrap())
    };
    let pelvis = |time| Vec3::from(bone_at(&circle, "pelvis", time).start);
    assert_near((pelvis(9.6) - pelvis(0.0)).norm(), 0.0, 1e-9);
    // Eight equal strides are the sides of a regular octagon.
    let stride = (pelvis(1.2) - pelvis(0.0)).norm();
    assert!(stride > 1.0);
    assert_near((pelvis(4.8) - pelvis(0.0)).norm(), stride / 22.5_f64.to_radians().sin(), 1e-9);

    let rotation = |time| UnitQuaternion::new_normalize(Quaternion::from(bone_at(&circle, "pelvis", time).rotation));
    assert_near(rotation(0.0).angle_to(&rotation(2.4)).to_degrees(), 90.0, 1e-6);

    // While the left foot pushes off, its toes stay where they are, whichever way the figure faces.
    let slide = |sequence: &Sequence, stride: f64| {
        let [from, to] = [0.45, 0.55].map(|time| Vec3::from(bone_at(sequence, "foot_l", 1.2 * stride + time).end));
        (to - from).norm()
    };
    for stride in [0.0, 3.0, 5.0] {
        assert!(slide(&circle, stride) < slide(&walk, stride) + 0.002, "{}", slide(&circle, stride));
    }
}

#[test]
fn a_rope_follows_the_turn() {
    let model = model(&format!("{CART}[[rope]]\nname = 'tail'\nfrom = {{ bone = 'cart', along = 1 }}\nlength = 0.3"));
    let square = Sequence::from_toml(SQUARE, &model).unwrap();
    let points = Simulation::new(&model, Some(&square)).at(2.0).unwrap().points(model.object("tail").unwrap());
    // The cart is at (1, 0, 1), and points back along −Z.
    assert_same(points[0].into(), [1.0, 0.0, 0.0]);
    assert!((Vec3::from(points[points.len() - 1]) - Vec3::x()).norm() < 0.31);
}

#[test]
fn a_recording_turns_the_short_way_between_two_keys() {
    let model = model(CART);
    let mut files = Files::in_memory();
    files.insert("turn.csv", "inDegrees=yes\ntime,cart.x,cart.y,cart.z\n0,0,179,0\n1,0,-179,0");
    let turn = Sequence::load_from("turn.csv", &model, &mut files).unwrap();
    for (time, degrees) in [(0.0, 179.0_f64), (0.5, 180.0), (1.0, 181.0)] {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        assert_same(cart_at(&model, &turn, time).1, [sine, 0.0, cosine]);
    }
}

#[test]
fn a_turning_loop_climbs_a_spiral_and_keeps_its_repeats_in_order() {
    let model = model(CART);
    let stairs = edited(SQUARE, "track = [", "track = [{ coordinate = 'cart.ty', keys = [[0, 0], [1, 0.2]] },");
    assert_same(cart_at(&model, &Sequence::from_toml(&stairs, &model).unwrap(), 4.0).0, [0.0, 0.8, 0.0]);

    // Two metres ahead, and then a turn on the spot.
    let corner = edited(SQUARE, "[[0, 0], [1, 90]]", "[[1, 0], [2, 90]]");
    let corner =
        Sequence::from_toml(&format!("repeat = [{{ from = 0, to = 1, times = 2 }}]\n{corner}"), &model).unwrap();
    assert_same(cart_at(&model, &corner, 4.5).0, [1.5, 0.0, 2.0]);
}

#[test]
fn a_fade_turns_the_short_way_or_keeps_the_way_that_the_figure_faces() {
    let model = model(CART);
    let facing = |degrees: i32| format!("track = [{{ coordinate = 'cart.heading', keys = [[0, {degrees}]] }}]");
    for (first, second, weight, ahead) in [
        (facing(170), facing(-170), 0.5, [0.0, 0.0, -1.0]),
        (facing(90), "duration = 1".to_owned(), 1.0, [1.0, 0.0, 0.0]),
    ] {
        let mut state = model.state();
        Sequence::from_toml(&first, &model).unwrap().apply(0.0, &mut state);
        Sequence::from_toml(&second, &model).unwrap().fade_in(0.0, weight, &mut state);
        assert_same(model.pose(&mut state).bone(model.bone("cart").unwrap()).end.into(), ahead);
    }
}
