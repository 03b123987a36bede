use super::{ARM, Desk};
use crate::loads::Weight;

/// The forearm weighs nothing, so the elbow bears only what it holds.
fn weightless() -> String {
    ARM.replace("end = [0.2, -0.3, 0]", "end = [0.2, -0.3, 0]\nmass = 0")
}

impl Desk {
    /// The elbow's moment, and the one that 2 kg at the end of the forearm need in the pose that is shown.
    fn elbow_moments(&self) -> [f64; 2] {
        let elbow = self.studio.model().coordinate("lower_l").unwrap();
        let angle = self.studio.pose().coordinate(elbow).to_radians();
        [self.studio.effort.loads().unwrap().moment(elbow), 2.0 * 9.81 * 0.3 * angle.sin()]
    }
}

#[test]
fn a_hung_weight_follows_a_key_and_a_drag_and_outlives_a_reload() {
    let mut desk = Desk::new(&weightless());
    assert!(desk.studio.effort.loads().is_none());
    let bone = desk.studio.model().bone("lower_l").unwrap();
    desk.studio.effort.set_weights(vec![Weight { bone, along: 1.0, kilograms: 2.0 }]);
    desk.studio.switch_sequence(1);
    desk.studio.input.performer.press('Q');
    desk.studio.advance(0.31);
    let [moment, expected] = desk.elbow_moments();
    assert!(expected > 1.0 && (moment - expected).abs() < 1e-9, "{moment} {expected}");

    desk.studio.input.performer.release('Q');
    desk.studio.switch_sequence(1);
    desk.studio.advance(0.7);
    let tip = desk.studio.pose().bone(bone).end.into();
    assert!(desk.studio.take_hold(crate::Part::Bone(bone), tip));
    desk.studio.pull([0.2, 0.0, 0.3].into(), 0.0);
    desk.studio.advance(0.0);
    let [moment, expected] = desk.elbow_moments();
    assert!(expected > 5.0 && (moment - expected).abs() < 0.01, "{moment} {expected}");

    std::fs::write(desk.path("arm.toml"), format!("[[bone]]\nname = 'new'\nend = [0, 1, 0]\n{}", weightless()))
        .unwrap();
    desk.studio.reload();
    assert!((desk.elbow_moments()[0] - moment).abs() < 1e-9);
    assert!(desk.studio.history.moments.back().unwrap().loads.is_some());
}
