//! Small systems whose motion is known.

use std::f64::consts::TAU;

use sinew::{Dynamics, DynamicsMode, DynamicsOptions};

use super::{humanoid, run};
use crate::harness::{ARM, Vec3, assert_near, edited, model, set};

const GRAVITY: f64 = 9.81;
pub const PENDULUM: &str = r#"[[bone]]
name = "rod"
start = [0, 2, 0]
end = [0, 1, 0]
joint = { type = "hinge", axis = [1, 0, 0], range = [-170, 170], damping = 0 }
mass = 2
center_of_mass = [0, 1.4, 0]
inertia = [0.15, 0.01, 0.15]
"#;
const BLOCK: &str = r#"physics = { ground = 0 }
[[bone]]
name = "log"
start = [0, 0.1, -0.5]
end = [0, 0.1, 0.5]
joint = { type = "free" }
size = 0.2
mass = 10
"#;

fn limp() -> DynamicsOptions {
    DynamicsOptions::new(DynamicsMode::Limp)
}

#[test]
fn a_pendulum_has_the_period_of_the_closed_form_and_keeps_its_swing() {
    let model = model(PENDULUM);
    let rod = model.coordinate("rod").unwrap();
    for amplitude in [5.0f64, 90.0] {
        let mut body = Dynamics::from_pose(model.pose(&mut set(&model, &[("rod", amplitude)])), &limp()).unwrap();
        let (mut last, mut crossings, mut peak) = (amplitude, Vec::new(), 0.0f64);
        run(&mut body, &model, 12.0, |body| {
            let angle = body.pose(&model).coordinate(rod);
            if last > 0.0 && angle <= 0.0 {
                (peak, _) = (0.0, crossings.push(body.time() + angle / (last - angle) / 240.0));
            }
            (last, peak) = (angle, peak.max(angle.abs()));
        });
        // The small swing's period, over the arithmetic-geometric mean of 1 and the half angle's cosine.
        let means = (0..6)
            .fold([1.0, (0.5 * amplitude).to_radians().cos()], |[a, b]: [f64; 2], _| [0.5 * (a + b), (a * b).sqrt()]);
        let period = TAU * ((0.15 + 2.0 * 0.36) / (2.0 * GRAVITY * 0.6)).sqrt() / means[0];
        assert_near((crossings[4] - crossings[0]) / 4.0, period, 5e-4 * period);
        assert!(peak < 1.001 * amplitude);
    }
}

#[test]
fn a_joint_that_states_no_damping_loses_ten_times_its_speed_a_second() {
    let model = model(&format!("physics = {{ gravity = [0, 0, 0] }}\n{}", edited(PENDULUM, ", damping = 0", "")));
    let mut body = Dynamics::new(&model, None, &limp()).unwrap();
    body.push(model.bone("rod").unwrap(), [0.0, 0.0, -2.0]);
    run(&mut body, &model, 3.0, |_| {});
    // The impulse acts 0.5 m from the joint.
    assert_near(
        body.pose(&model).coordinate(model.coordinate("rod").unwrap()),
        (2.0 * 0.5 / 0.87 / 10.0f64).to_degrees(),
        1e-6,
    );
}

#[test]
fn a_sliding_log_stops_where_coulomb_says_and_rests_on_its_radius() {
    let model = model(BLOCK);
    let mut body = Dynamics::new(&model, None, &limp()).unwrap();
    run(&mut body, &model, 0.2, |_| {});
    body.push(model.bone("log").unwrap(), [0.0, 0.0, 40.0]);
    run(&mut body, &model, 1.0, |body| assert_near(body.loads().center_of_mass()[1], 0.1, 1e-3));
    assert_near(body.loads().center_of_mass()[2], 4.0 * 4.0 / (2.0 * 0.9 * GRAVITY), 0.015);
}

#[test]
fn a_struck_body_in_the_air_flies_as_a_stone_does() {
    let model = humanoid();
    let mut body = Dynamics::from_pose(model.pose(&mut set(&model, &[("pelvis.ty", 10.0)])), &limp()).unwrap();
    body.push(model.bone("thigh_l").unwrap(), [20.0, 30.0, 60.0]);
    run(&mut body, &model, 1.0, |_| {});
    let expected = Vec3::new(20.0, 30.0, 60.0) / body.loads().mass() - Vec3::y() * GRAVITY;
    assert!((Vec3::from(body.velocity()) - expected).norm() < 0.05, "{:?} for {expected:?}", body.velocity());
}

#[test]
fn a_driven_arm_comes_to_rest_where_its_muscle_bears_the_weight() {
    let model = model(&edited(ARM, "key = ", "max_force = 900\nkey = "));
    let (biceps, elbow) = (model.muscle("biceps").unwrap(), model.coordinate("elbow").unwrap());
    let options = DynamicsOptions::new(DynamicsMode::Driven).hold(model.bone("forearm").unwrap(), 1.0, 3.0);
    let mut body = Dynamics::new(&model, None, &options).unwrap();
    body.excite(biceps, 0.2);
    run(&mut body, &model, 10.0, |_| {});
    let pose = body.pose(&model);
    let (angle, arm) = (pose.coordinate(elbow), pose.moment_arms()[0].2);
    assert!((10.0..140.0).contains(&angle), "{angle}");
    assert_near(body.loads().activation(biceps), 0.2, 1e-9);
    let of_weight = body.loads().mass() * GRAVITY * body.loads().center_of_mass()[2];
    assert_near(body.loads().force(biceps) * arm, of_weight, 1e-3 * of_weight);
}
