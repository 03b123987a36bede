use super::*;

impl Desk {
    fn tip(&mut self, bone: &str) -> Vec3 {
        self.studio.advance(0.0);
        self.studio.pose().bone(self.studio.model().bone(bone).unwrap()).end.into()
    }

    fn pull(&mut self, bone: &str, to: Vec3) {
        let (from, part) = (self.tip(bone), Part::Bone(self.studio.model().bone(bone).unwrap()));
        assert!(self.studio.take_hold(part, from));
        for step in 1..=20 {
            self.studio.pull(from.lerp(&to, f64::from(step) / 20.0), 0.0);
            self.studio.advance(0.016);
        }
        self.studio.let_go();
    }
}

#[test]
fn dragged_poses_are_stored_outlive_a_reload_and_save_as_a_sequence() {
    let (mut desk, level) = (Desk::new(ARM), Vec3::new(0.2, 0.0, 0.3));
    desk.studio.store_pose();
    desk.pull("lower_l", level);
    assert!((desk.tip("lower_l") - level).norm() < 1e-3);
    assert_eq!(desk.after(0.0, "triceps_l"), 0.0);
    desk.studio.store_pose();
    desk.studio.reload();
    desk.studio.save_key_poses();
    desk.studio.save_take(Existing::Keep).unwrap();

    let Project { model, sequences, .. } = Project::load(&[desk.path("poses_1.toml")], &mut Files::on_disk()).unwrap();
    let mut state = model.state();
    for (time, elbow) in [(0.0, 0.0), (1.0, 90.0)] {
        sequences[0].apply(time, &mut state);
        assert!((model.pose(&mut state).coordinate(model.coordinate("lower_l").unwrap()) - elbow).abs() < 0.2);
    }
    assert_eq!(desk.skeleton(), ARM);
}

#[test]
fn a_pinned_hand_stays_while_the_chest_is_pulled() {
    let mut desk = Desk::new(ARM);
    desk.studio = Studio::new(Project { sequences: Vec::new(), ..Project::demo().unwrap() }, Origin::default());
    desk.pull("hand_l", Vec3::new(0.3, 1.2, 0.35));
    let (hand, chest) = (desk.tip("hand_l"), desk.tip("thorax"));
    desk.studio.toggle_pin(Part::Bone(desk.studio.model().bone("hand_l").unwrap()), hand);
    desk.pull("thorax", chest + Vec3::new(0.0, -0.015, 0.1));
    assert!(desk.tip("thorax").z > chest.z + 0.08);
    assert!((desk.tip("hand_l") - hand).norm() < 2e-3);
}

#[test]
fn a_stored_pose_and_a_dragged_take_outlive_the_renaming_of_their_muscle() {
    let mut desk = Desk::new(ARM);
    desk.studio = Studio::new(Project { sequences: Vec::new(), ..desk.studio.project.clone() }, Origin::default());
    desk.studio.origin.paths = vec![desk.path("arm.toml")];
    desk.studio.toggle_recording();
    desk.pull("lower_l", Vec3::new(0.2, 0.0, 0.3));
    desk.studio.advance(0.2);
    desk.studio.toggle_recording();
    desk.studio.store_pose();

    std::fs::write(desk.path("arm.toml"), ARM.replace("biceps_l", "flexor_l")).unwrap();
    desk.studio.reload();
    desk.studio.save_take(Existing::Keep).unwrap();
    desk.studio.save_key_poses();
    desk.studio.save_take(Existing::Keep).unwrap();
    for file in ["take_1.toml", "poses_1.toml"] {
        let Project { model, sequences, .. } = Project::load(&[desk.path(file)], &mut Files::on_disk()).unwrap();
        let mut state = model.state();
        sequences[0].apply(sequences[0].duration(), &mut state);
        assert!((model.pose(&mut state).coordinate(model.coordinate("lower_l").unwrap()) - 90.0).abs() < 0.5, "{file}");
    }
}
