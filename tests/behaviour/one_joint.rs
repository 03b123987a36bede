//! One muscle over one joint, against closed forms, and the geometry that breaks naive solvers.

use fastrand::Rng;
use nalgebra::{Rotation3, Unit};

use crate::harness::{ARM, TRICEPS, Vec3, assert_near, contracted, coordinate, edited, model, tip};
use crate::random_rig::{SEEDS, between, vector};

/// Two bones that meet at the origin, and the muscle `m` from `still` on the first to `moving`.
fn rig(joint: &str, still: Vec3, moving: Vec3, more: &str) -> String {
    format!(
        "[[bone]]\nname = 'base'\nstart = [0, 1, 0]\nend = [0, 0, 0]\n\
         [[bone]]\nname = 'limb'\nparent = 'base'\nend = [0, -1, 0]\njoint = {{ {joint} }}\n\
         [[muscle]]\nname = 'm'\norigin = {{ bone = 'base', at = {:?} }}\ntendon = {{ bone = 'limb', at = {:?} }}\n{more}",
        still.as_slice(),
        moving.as_slice()
    )
}

const HINGE: &str = "type = 'hinge', axis = [1, 0, 0]";
const ABOVE: Vec3 = Vec3::new(0.0, 0.4, 0.0);
const BELOW: Vec3 = Vec3::new(0.0, -0.3, 0.0);

#[test]
fn the_worked_example_bends_to_its_published_angles() {
    for (contraction, degrees) in [(0.0, 0.0), (0.25, 35.731), (0.5, 57.242), (1.0, 93.093)] {
        assert_near(coordinate(&model(ARM), "elbow", &[("biceps", contraction)]), degrees, 5e-4);
    }
}

#[test]
fn a_hinge_agrees_with_the_law_of_cosines_whichever_end_moves() {
    for rng in &mut SEEDS.map(Rng::with_seed).collect::<Vec<_>>() {
        let (axis, still, moving) = (vector(rng, 1.0).normalize(), vector(rng, 0.5), vector(rng, 0.5));
        let [o, m] = [still, moving].map(|end| end - axis * axis.dot(&end));
        let (ro, rm, h, rest) = (o.norm(), m.norm(), axis.dot(&(still - moving)), (still - moving).norm());
        let limit = 0.95 * (1.0 - h.hypot(rm - ro) / rest);
        let contraction = between(rng, 0.01, 1.0);
        let span = rest * (1.0 - contraction * limit);
        let gamma = ((rm * rm + ro * ro + h * h - span * span) / (2.0 * rm * ro)).acos();
        let expected = axis.dot(&m.cross(&o)).signum() * (m.angle(&o) - gamma);

        let text = rig(
            &format!("type = 'hinge', axis = {:?}", axis.as_slice()),
            still,
            moving,
            &format!("max_contraction = {limit}"),
        );
        let swapped = text.replace("origin =", "end_ =").replace("tendon =", "origin =").replace("end_ =", "tendon =");
        for text in [text, swapped] {
            assert_near(coordinate(&model(&text), "limb", &[("m", contraction)]).to_radians(), expected, 1e-9);
        }
    }
}

#[test]
fn a_ball_turns_about_the_normal_of_the_plane_through_its_ends() {
    for rng in &mut SEEDS.map(Rng::with_seed).collect::<Vec<_>>() {
        let (still, moving, contraction) = (vector(rng, 0.5), vector(rng, 0.5), between(rng, 0.01, 0.99));
        let (ro, rm, rest) = (still.norm(), moving.norm(), (still - moving).norm());
        let span = rest - contraction * (rest - (rm - ro).abs());
        let turn = moving.angle(&still) - ((rm * rm + ro * ro - span * span) / (2.0 * rm * ro)).acos();
        let expected = Rotation3::from_axis_angle(&Unit::new_normalize(moving.cross(&still)), turn) * -Vec3::y();
        let actual = tip(&model(&rig("type = 'ball'", still, moving, "")), "limb", &[("m", contraction)]);
        assert_near((actual - expected).norm(), 0.0, 1e-9);
    }
}

#[test]
fn a_slide_agrees_with_pythagoras() {
    let text =
        rig("type = 'slide', axis = [0, 1, 0]", Vec3::new(0.3, 0.4, 0.0), Vec3::zeros(), "max_contraction = 0.2");
    assert_near(coordinate(&model(&text), "limb", &[("m", 1.0)]), 0.4 - 0.07_f64.sqrt(), 1e-12);
}

#[test]
fn a_straight_hinge_bends_towards_the_side_with_more_room_and_warns() {
    // 0.5 is the hypotenuse of 0.3 and 0.4, so the joint stands at a right angle.
    let limit = format!("max_contraction = {}", 2.0 / 7.0);
    for (range, expected) in [("[-10, 120]", 90.0), ("[-120, 10]", -90.0), ("[-120, 120]", 90.0)] {
        let model = model(&rig(&format!("{HINGE}, range = {range}"), ABOVE, BELOW, &limit));
        assert_near(coordinate(&model, "limb", &[("m", 1.0)]), expected, 1e-9);
        assert!(model.warnings()[0].message().contains("snap or stay put"));
    }
}

#[test]
fn the_warning_of_a_straight_limb_ends_at_one_degree() {
    for (degrees, warnings) in [(0.9_f64, 1), (1.1, 0)] {
        for joint in [HINGE, "type = 'ball'"] {
            let moving = Vec3::new(0.0, -degrees.to_radians().cos(), degrees.to_radians().sin());
            assert_eq!(model(&rig(joint, ABOVE, moving, "")).warnings().len(), warnings);
        }
    }
}

#[test]
fn a_ball_in_line_is_an_error_that_asks_for_an_offset() {
    let error = sinew::Model::from_toml(&rig("type = 'ball'", ABOVE, BELOW, "")).unwrap_err();
    assert!(error.diagnostics()[0].help().contains("`offset`"));
}

#[test]
fn ends_on_the_axis_or_in_one_place_move_nothing_and_give_no_nan() {
    let on_axis = Vec3::new(0.1, 0.0, 0.0);
    let doubled = "via = [{ bone = 'base', at = [0, -0.3, 0] }, { bone = 'base', at = [0, -0.3, 0] }]";
    for text in [rig(HINGE, ABOVE, on_axis, ""), rig(HINGE, on_axis, BELOW, ""), rig(HINGE, ABOVE, BELOW, doubled)] {
        let model = model(&text);
        let mut state = contracted(&model, &[("m", 1.0)]);
        let (pose, muscle) = (model.pose(&mut state), model.muscle("m").unwrap());
        assert_eq!(pose.coordinate(model.coordinate("limb").unwrap()), 0.0);
        assert!(pose.moment_arms().iter().all(|arm| arm.2.abs() < 1e-12));
        assert!(pose.belly(muscle).radius > 0.0);
        assert!(model.warnings()[0].message().contains("stay put"));
    }
}

#[test]
fn a_path_that_shrinks_to_nothing_still_has_a_belly() {
    let model = model(&rig(HINGE, Vec3::new(0.0, 0.0, 0.3), BELOW, ""));
    let mut state = contracted(&model, &[("m", 1.0)]);
    let (pose, muscle) = (model.pose(&mut state), model.muscle("m").unwrap());
    assert_near(pose.coordinate(model.coordinate("limb").unwrap()), -90.0, 1e-6);
    assert_near(pose.muscle(muscle).length, 0.0, 1e-9);
    assert!(pose.belly(muscle).length > 0.01 && pose.belly(muscle).radius < 0.1);
}

#[test]
fn a_muscle_with_no_room_never_bends_the_joint_and_still_resists() {
    let model = model(&format!("{ARM}{TRICEPS}"));
    assert_eq!(coordinate(&model, "elbow", &[("triceps", 1.0)]), 0.0);
    // The triceps' leverage is its moment arm at rest: the distance from the elbow to its line.
    let (origin, tendon) = (Vec3::new(0.0, 0.27, -0.03), Vec3::new(0.0, -0.026, -0.02));
    let triceps = origin.cross(&tendon).norm() / (origin - tendon).norm();
    let (origin, tendon) = (Vec3::new(0.0, 0.27, 0.03), Vec3::new(0.0, -0.052, 0.01));
    let extent = 145_f64.to_radians();
    let biceps = ((origin - tendon).norm() - (origin - Rotation3::new(-Vec3::x() * extent) * tendon).norm()) / extent;
    let expected = 93.093 * biceps / (biceps + 0.5 * triceps);
    assert_near(coordinate(&model, "elbow", &[("biceps", 1.0), ("triceps", 0.5)]), expected, 1e-3);
}

#[test]
fn a_muscle_that_cannot_reach_names_the_limit_that_it_could() {
    let short = edited(ARM, "range = [0, 145]", "range = [0, 57.242]");
    let warning = model(&short).warnings()[0].clone();
    assert_eq!(warning.location().unwrap().1, 16);
    // Half of the example's 0.2 gives a little over 57.242°.
    let advice = warning.help().split('`').nth(1).unwrap();
    assert!(advice == "max_contraction = 0.099" || advice == "max_contraction = 0.1", "{advice}");
    assert_near(coordinate(&model(&short), "elbow", &[("biceps", 1.0)]), 57.242, 1e-9);
    assert!(model(&edited(&short, "max_contraction = 0.2", advice)).warnings().is_empty());
}

#[test]
fn with_no_limit_full_contraction_ends_the_travel() {
    let model = model(&edited(ARM, "max_contraction = 0.2", ""));
    assert_near(coordinate(&model, "elbow", &[("biceps", 1.0)]), 145.0, 1e-9);
    assert!(coordinate(&model, "elbow", &[("biceps", 0.99)]) < 144.0);
}
