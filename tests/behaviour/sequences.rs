//! What a sequence file's keys mean.

use sinew::{Model, Sequence};

use crate::harness::{ARM, TRICEPS, assert_near, edited, model};

struct Played(Model, Sequence);

impl Played {
    /// On an arm with a free root, twin muscles, and a group.
    fn new(sequence: &str) -> Self {
        let free = edited(ARM, "end = [0, 0, 0]", "end = [0, 0, 0]\njoint = { name = 'root', type = 'free' }");
        let twins = edited(TRICEPS, "\"triceps\"", "'side_l'\nmirror = true");
        let model = model(&format!(
            "{free}{TRICEPS}{twins}[[group]]\nname = 'both'\nmuscles = ['biceps', 'triceps']\nweights = [1, 0.5]"
        ));
        let sequence = Sequence::from_toml(sequence, &model).unwrap();
        Played(model, sequence)
    }

    /// A muscle's contraction, or a coordinate's value.
    fn at(&self, name: &str, time: f64) -> f64 {
        let mut state = self.0.state();
        self.1.apply(time, &mut state);
        let pose = self.0.pose(&mut state);
        self.0
            .muscle(name)
            .map_or_else(|_| pose.coordinate(self.0.coordinate(name).unwrap()), |id| pose.muscle(id).contraction)
    }

    #[track_caller]
    fn follows(&self, name: &str, expected: &[(f64, f64)]) {
        for &(time, value) in expected {
            assert_near(self.at(name, time), value, 1e-12);
        }
    }
}

#[test]
fn steps_ramp_and_the_last_change_sets_the_duration() {
    let played = Played::new(
        "step = [{ at = 1, contract = 'biceps', over = 2 }, { at = 4, release = 'biceps', over = 1, ease = 'linear' }]",
    );
    // Smooth is 3t² − 2t³.
    played.follows(
        "biceps",
        &[(-1.0, 0.0), (1.0, 0.0), (1.5, 0.15625), (2.0, 0.5), (3.5, 1.0), (4.25, 0.75), (99.0, 0.0)],
    );
    assert_eq!(played.1.duration(), 5.0);
}

#[test]
fn a_step_ramps_from_the_middle_of_an_earlier_ramp_in_either_order_of_the_file() {
    let (first, second) = (
        "{ at = 0, contract = 'biceps', over = 2, ease = 'linear' }",
        "{ at = 1, release = 'biceps', over = 1, ease = 'linear' }",
    );
    for steps in [format!("step = [{first}, {second}]"), format!("step = [{second}, {first}]")] {
        Played::new(&steps).follows("biceps", &[(1.0, 0.5), (1.5, 0.25), (2.0, 0.0)]);
    }
}

#[test]
fn a_step_with_no_ramp_acts_at_once_on_groups_and_lists() {
    let played = Played::new("step = [{ at = 1, contract = ['both', 'side_l'], amount = 0.8 }]");
    played.follows("triceps", &[(0.999, 0.0), (1.0, 0.4)]);
    played.follows("side_l", &[(1.0, 0.8)]);
}

#[test]
fn the_highest_of_steps_and_tracks_wins() {
    let played = Played::new(
        "step = [{ contract = 'biceps', amount = 0.4 }]\ntrack = [{ muscle = 'both', keys = [[0, 0], [1, 1]], ease = 'linear' }]",
    );
    played.follows("biceps", &[(0.2, 0.4), (0.7, 0.7)]);
}

#[test]
fn a_smooth_track_passes_through_its_keys_and_never_overshoots() {
    let keys = [(0.0, 0.0), (1.0, 0.0), (1.1, 0.6), (3.0, 0.7), (3.2, 0.1), (4.0, 0.1)];
    let played = Played::new(&format!("track = [{{ muscle = 'biceps', keys = {:?} }}]", keys.map(<[f64; 2]>::from)));
    played.follows("biceps", &keys);
    for pair in keys.windows(2) {
        let values: Vec<f64> = (0..=50)
            .map(|step| played.at("biceps", pair[0].0 + (pair[1].0 - pair[0].0) * f64::from(step) / 50.0))
            .collect();
        assert!(values.windows(2).all(|step| (step[1] - step[0]) * (pair[1].1 - pair[0].1) >= 0.0));
        assert!(values.iter().all(|value| (value - pair[0].1) * (value - pair[1].1) <= 1e-12));
    }
}

#[test]
fn a_coordinate_track_overrules_the_muscles_within_the_range() {
    let played = Played::new(
        "step = [{ contract = 'biceps' }]\ntrack = [{ coordinate = 'elbow', keys = [[0, 0], [2, 200]], ease = 'linear' }]",
    );
    played.follows("elbow", &[(0.1, 10.0), (2.0, 145.0)]);
    assert!(played.1.warnings()[0].message().contains("clamped"));
}

#[test]
fn a_roots_travel_adds_up_over_loops_and_repeats_unless_in_place() {
    let walk = "loop = true\ntrack = [{ coordinate = 'root.tz', keys = [[0, 1], [1, 3], [2, 4]], ease = 'linear' }]";
    let mut played = Played::new(walk);
    assert!(played.1.warnings().is_empty());
    played.follows("root.tz", &[(2.0, 4.0), (2.5, 5.0), (21.0, 33.0)]);
    played.1.set_in_place(true);
    played.follows("root.tz", &[(0.0, 1.0), (1.0, 1.5), (2.0, 1.0), (21.0, 1.5)]);
    Played::new(&format!("{walk}\nrepeat = [{{ from = 0, to = 1, times = 3 }}]"))
        .follows("root.tz", &[(2.5, 6.0), (4.0, 8.0), (5.0, 10.0)]);
}

#[test]
fn a_loop_wraps_and_warns_if_it_does_not_close() {
    let played = Played::new("loop = true\ntrack = [{ muscle = 'biceps', keys = [[0, 0], [2, 1]], ease = 'linear' }]");
    played.follows("biceps", &[(2.0, 1.0), (2.5, 0.25), (4.0, 1.0), (7.0, 0.5)]);
    assert!(played.1.warnings()[0].message().contains("`biceps` starts at 0.000 and ends at 1.000"));
}

#[test]
fn a_twin_plays_later_by_its_phase_in_steps_and_in_tracks() {
    let track = "track = [{ muscle = 'side_l', keys = [[0, 0], [1, 1], [2, 0]], ease = 'linear', mirror = true, phase = 0.25 }]";
    let steps = "step = [{ contract = 'side_l', over = 1, ease = 'linear', mirror = true, phase = 0.25 },\n\
                 { at = 1, release = 'side_l', over = 1, ease = 'linear', mirror = true, phase = 0.25 }]";
    for part in [track, steps] {
        let played = Played::new(&format!("loop = true\nduration = 4\nmirror_phase = 0.5\n{part}"));
        played.follows("side_l", &[(0.5, 0.0), (1.5, 0.5), (2.0, 1.0), (3.0, 0.0)]);
        played.follows("side_r", &[(0.0, 1.0), (0.5, 0.5), (2.0, 0.0), (3.5, 0.5)]);
        assert!(played.1.warnings().is_empty());
    }
}

#[test]
fn a_repeat_plays_its_stretch_again_and_delays_the_rest() {
    let played = Played::new(
        "repeat = [{ from = 1, to = 3, times = 3 }]\n\
         track = [{ muscle = 'biceps', keys = [[0, 0], [1, 0.5], [2, 1], [3, 0.5], [4, 0]], ease = 'linear' }]",
    );
    assert_eq!(played.1.duration(), 8.0);
    played.follows("biceps", &[(2.0, 1.0), (3.5, 0.75), (4.0, 1.0), (6.0, 1.0), (7.5, 0.25), (8.0, 0.0)]);
}

#[test]
fn a_grounded_foot_stays_put_while_the_body_vaults_over_it() {
    let model = model(
        "[[bone]]\nname = 'body'\nstart = [0, 1, 0]\nend = [0, 1.5, 0]\njoint = { type = 'free' }\n\
         [[bone]]\nname = 'leg'\nparent = 'body'\nstart = [0, 1, 0]\nend = [0, 0, 0]\njoint = { type = 'hinge', axis = [1, 0, 0] }",
    );
    let swing = "track = [{ coordinate = 'leg', keys = [[0, 0], [1, 30]] }]";
    // Upright, the hip swings forward on a circle about the foot. Flat, the body tips instead.
    for (flat, hip, tilt) in [(false, [0.0, 0.75_f64.sqrt(), 0.5], 0.0), (true, [0.0, 1.0, 0.0], -30.0)] {
        let sequence =
            Sequence::from_toml(&format!("ground = {{ feet = ['leg'], flat = {flat} }}\n{swing}"), &model).unwrap();
        let mut state = model.state();
        sequence.apply(1.0, &mut state);
        let pose = model.pose(&mut state);
        let leg = pose.bone(model.bone("leg").unwrap());
        (0..3).for_each(|axis| assert_near(leg.end[axis], 0.0, 1e-9));
        (0..3).for_each(|axis| assert_near(leg.start[axis], hip[axis], 1e-9));
        assert_near(pose.coordinate(model.coordinate("body.x").unwrap()), tilt, 1e-9);
    }
}
