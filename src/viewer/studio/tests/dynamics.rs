use super::*;
use crate::spec::sequence::DynamicsMode;

fn elbow_after(desk: &mut Desk, seconds: f64) -> f64 {
    (0..(seconds * 20.0).round().max(1.0) as usize).for_each(|_| _ = desk.studio.advance(seconds.min(0.05)));
    desk.studio.pose().coordinate(desk.studio.model().coordinate("lower_l").unwrap())
}

#[test]
fn a_key_lifts_the_arm_against_gravity_and_scrubbing_back_finds_what_happened() {
    let mut desk = Desk::new(ARM);
    desk.studio.switch_sequence(1);
    desk.studio.set_dynamics(Some(DynamicsMode::Driven));
    assert!(elbow_after(&mut desk, 0.5).abs() < 0.1);
    desk.studio.input.performer.press('Q');
    let (lifted, then) = (elbow_after(&mut desk, 1.0), desk.studio.playhead.time());
    assert!(lifted > 60.0);
    desk.studio.set_strength(desk.studio.model().muscle("biceps_l").unwrap(), 0.0);
    assert!(elbow_after(&mut desk, 2.0) < 5.0);

    desk.studio.playhead.is_playing = false;
    desk.studio.playhead.seek(then);
    assert_eq!(elbow_after(&mut desk, 0.0), lifted);
    desk.studio.playhead.seek(0.3);
    assert!(elbow_after(&mut desk, 0.0).abs() < 0.1);

    desk.studio.set_dynamics(None);
    assert!(elbow_after(&mut desk, 0.1) > 60.0 && desk.studio.physics.body.is_none());
}

#[test]
fn the_pointer_drags_a_limp_arm_and_its_rope_follows() {
    let rope = "[[rope]]\nname = 'cord'\nfrom = { bone = 'lower_l', along = 1 }\nlength = 0.2\n";
    let mut desk = Desk::new(&format!("{ARM}{rope}"));
    desk.studio.set_dynamics(Some(DynamicsMode::Limp));
    desk.studio.advance(0.0);
    let forearm = desk.studio.model().bone("lower_l").unwrap();
    assert!(desk.studio.take_hold(Part::Bone(forearm), Vec3::new(0.2, -0.3, 0.0)));
    desk.studio.pull(Vec3::new(0.2, 0.0, 0.3), 0.0);
    assert!((elbow_after(&mut desk, 1.0) - 90.0).abs() < 3.0);
    assert!((desk.studio.live.particles.ropes[0][0] - Vec3::from(desk.studio.pose().bone(forearm).end)).norm() < 1e-3);
    desk.studio.let_go();
    assert!(elbow_after(&mut desk, 2.0) < 5.0);
}
