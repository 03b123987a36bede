use std::path::PathBuf;

use super::*;

use crate::model::ThingId;

const ARM: &str = r#"# An arm.
[[bone]]
name = "upper_l"
mirror = true
start = [0.2, 0.3, 0]
end = [0.2, 0, 0]
[[bone]]
name = "lower_l"
mirror = true
parent = "upper_l"
end = [0.2, -0.3, 0]
joint = { type = "hinge", axis = [-1, 0, 0], range = [0, 145] }
[[muscle]]
name = "biceps_l"
mirror = true
origin = { bone = "upper_l",   offset = [0, 0,   0.03] }  # in front
tendon = "lower_l"
key = "Q"
mirror_key = "P"
contract_time = 0.4
release_time = 0.2
[[muscle]]
name = "triceps_l"
origin.bone = "upper_l"
via = [{ bone = "upper_l", at = [0.2, 0, -0.03] }]
tendon = { bone = "lower_l", along = 0.1 }
key = "W"
"#;
const CURL: &str = "skeleton = 'arm.toml'\nloop = true\ntrack = [{ muscle = 'biceps_l', keys = [[0, 0], [1, 0.5], [2, 0]], ease = 'linear' }]";

struct Desk {
    folder: tempfile::TempDir,
    studio: Studio,
}

impl Desk {
    fn new(skeleton: &str) -> Desk {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("arm.toml"), skeleton).unwrap();
        std::fs::write(folder.path().join("curl.toml"), CURL).unwrap();
        let mut origin = Origin { files: vec![folder.path().join("curl.toml")], ..Origin::default() };
        let project = Project::load(&origin.files, &mut origin.touched).unwrap();
        Desk { folder, studio: Studio::new(project, origin) }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn skeleton(&self) -> String {
        std::fs::read_to_string(self.path("arm.toml")).unwrap()
    }

    /// The muscle's contraction after `seconds` more, to nine places.
    fn after(&mut self, seconds: f64, muscle: &str) -> f64 {
        self.studio.advance(seconds);
        (self.studio.pose().muscle(self.studio.model().muscle(muscle).unwrap()).contraction * 1e9).round() / 1e9
    }

    fn drag(&mut self, muscle: &str, index: usize, to: [f64; 3]) {
        self.studio.begin_drag(self.studio.model().muscle(muscle).unwrap(), index);
        self.studio.drag_to(to.into());
        self.studio.finish_drag();
    }
}

#[test]
fn keys_ramp_together_on_top_of_the_sequence_and_repeats_change_nothing() {
    let mut desk = Desk::new(ARM);
    "QP".chars().for_each(|key| desk.studio.performer.press(key));
    assert_eq!(desk.after(0.2, "biceps_l"), 0.5);
    desk.studio.performer.press('Q');
    assert_eq!([desk.after(0.2, "biceps_l"), desk.after(0.0, "biceps_r")], [1.0, 1.0]);
    desk.studio.performer.release('Q');
    assert_eq!(
        [desk.after(0.1, "biceps_l"), desk.after(0.3, "biceps_l"), desk.after(0.0, "biceps_r")],
        [0.5, 0.4, 1.0]
    );
}

#[test]
fn the_play_head_pauses_steps_changes_speed_and_comes_to_rest() {
    let mut desk = Desk::new(ARM);
    desk.studio.playhead.change_speed(-1);
    assert_eq!(desk.after(1.0, "biceps_l"), 0.25);
    desk.studio.transport(|playhead, sequence| playhead.step(sequence, -3.0));
    assert_eq!(desk.after(9.0, "biceps_l"), 0.2);
    assert!(!desk.studio.advance(0.1));
    desk.studio.transport(Playhead::toggle);
    assert!(desk.studio.advance(0.1));
    desk.studio.switch_sequence(-1);
    assert_eq!(desk.after(1.0, "biceps_l"), 0.0);
}

#[test]
fn a_reload_keeps_the_play_head_the_keys_and_the_selection_and_a_broken_one_keeps_the_rig() {
    let mut desk = Desk::new(ARM);
    desk.studio.performer.press('P');
    desk.studio.advance(0.8);
    desk.studio.selected = Some(Part::Bone(desk.studio.model().bone("lower_l").unwrap()));
    for broken in ["", "[[bone]]\nname ="] {
        std::fs::write(desk.path("arm.toml"), broken).unwrap();
        desk.studio.reload();
        assert!(desk.studio.load_error.is_some());
        assert_eq!(desk.studio.model().bones.len(), 4);
    }
    std::fs::write(desk.path("arm.toml"), format!("[[bone]]\nname = 'new'\nend = [0, 1, 0]\n{ARM}")).unwrap();
    desk.studio.reload();
    assert!(desk.studio.load_error.is_none());
    assert_eq!([desk.after(0.0, "biceps_l"), desk.after(0.0, "biceps_r")], [0.4, 1.0]);
    assert_eq!(desk.studio.selected, Some(Part::Bone(crate::model::BoneId(2))));
}

#[test]
fn a_take_plays_back_within_half_a_degree_and_never_overwrites_unasked() {
    let mut desk = Desk::new(ARM);
    desk.studio.toggle_recording();
    let mut performed = Vec::new();
    for frame in 1..=100 {
        let Studio { performer, project, .. } = &mut desk.studio;
        [(10, 'Q'), (30, 'W'), (62, 'Q')]
            .iter()
            .filter(|(at, _)| *at == frame)
            .for_each(|&(_, key)| performer.press(key));
        [(40, 'Q'), (50, 'W'), (65, 'Q')]
            .iter()
            .filter(|(at, _)| *at == frame)
            .for_each(|&(_, key)| performer.release(key));
        performer.set_slider(&project.model.controls[1], (f64::from(frame) / 15.0).sin());
        desk.studio.advance(0.05 + 1e-12);
        performed.push((f64::from(frame) * 0.05, desk.studio.state.coordinates.clone()));
    }
    desk.studio.toggle_recording();
    std::fs::write(desk.path("take_1.toml"), "mine").unwrap();
    assert!(desk.studio.save_take(Existing::Keep).is_err());
    assert_eq!(std::fs::read_to_string(desk.path("take_1.toml")).unwrap(), "mine");
    desk.studio.save_take(Existing::Replace).unwrap();

    let Project { model, sequences, .. } = Project::load(&[desk.path("take_1.toml")], &mut Vec::new()).unwrap();
    let mut state = model.state();
    for (time, expected) in performed {
        sequences[0].apply(time, &mut state);
        let played = &model.pose(&mut state).state.coordinates;
        assert!(played.iter().zip(expected).all(|(played, expected)| (played - expected).abs().to_degrees() < 0.5));
    }
    let text = std::fs::read_to_string(desk.path("take_1.toml")).unwrap();
    assert!(text.lines().count() < 45, "{text}");
}

#[test]
fn a_drag_changes_only_the_points_own_numbers_in_any_style_and_only_in_edit_mode() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for (muscle, index, to, old, new) in [
        ("biceps_l", 0, [0.21, 0.15, 0.05], "[0, 0,   0.03]", "[0.01, 0,   0.05]"),
        ("biceps_r", 0, [-0.21, 0.15, 0.05], "[0, 0,   0.03]", "[0.01, 0,   0.05]"),
        (
            "biceps_l",
            1,
            [0.2, -0.1, 0.02],
            "tendon = \"lower_l\"",
            "tendon = { bone = \"lower_l\", offset = [0, 0.05, 0.02] }",
        ),
        ("triceps_l", 0, [0.2, 0.15, -0.02], "origin.bone", "origin.offset = [0, 0, -0.02]\norigin.bone"),
        ("triceps_l", 1, [0.2, 0.01, -0.04], "[0.2, 0, -0.03]", "[0.2, 0.01, -0.04]"),
        ("triceps_l", 2, [0.2, -0.03, -0.01], "along = 0.1 }", "along = 0.1, offset = [0, 0, -0.01] }"),
    ] {
        let mut desk = Desk::new(&windows(ARM));
        desk.drag(muscle, index, to);
        assert_eq!(desk.skeleton(), windows(ARM));
        desk.studio.toggle_editing();
        desk.drag(muscle, index, to);
        assert_eq!(desk.skeleton(), windows(&ARM.replace(old, new)));
        desk.studio.undo();
        assert_eq!(desk.skeleton(), windows(ARM));
        desk.studio.redo();
        assert_eq!(desk.skeleton(), windows(&ARM.replace(old, new)));
    }
}

#[test]
fn an_edit_or_an_undo_never_overwrites_a_change_made_elsewhere() {
    let mut desk = Desk::new(ARM);
    desk.studio.toggle_editing();
    desk.drag("biceps_l", 0, [0.2, 0.2, 0.04]);
    std::fs::write(desk.path("arm.toml"), "# half typed").unwrap();
    desk.drag("biceps_l", 0, [0.2, 0.2, 0.06]);
    desk.studio.undo();
    assert_eq!(desk.skeleton(), "# half typed");
    assert!(desk.studio.notice.is_some_and(|notice| notice.is_failure));
}

const CARD: &str = "[[rope]]\nname = 'strap'\nfrom = { bone = 'lower_l', along = 1 }\nto = { prop = 'card' }\nlength = 0.3\n\
                    [[prop]]\nname = 'card'\nat = [0.2, -0.65, 0]\nsize = [0.1, 0.1, 0.01]\ndetachable = true\n";
const THE_CARD: ThingId = ThingId::Prop(0);

impl Desk {
    /// With the card on its arm, and no sequence playing.
    fn with_card() -> Desk {
        let mut desk = Desk::new(&format!("{ARM}{CARD}"));
        desk.studio.switch_sequence(1);
        desk.studio.advance(0.0);
        desk
    }

    fn run(&mut self, frames: u32, seconds: f64) {
        for _ in 0..frames {
            self.studio.advance(seconds);
        }
    }

    fn card_after(&mut self, frames: u32) -> Vec<Vec3> {
        self.run(frames, 1.0 / 30.0);
        self.studio.live.particles.of(self.studio.model(), THE_CARD)
    }
}

#[test]
fn physics_has_the_same_bits_at_any_frame_rate_and_after_a_seek() {
    let [mut slow, mut fast, mut sought] = [(); 3].map(|()| Desk::new(&format!("{ARM}{CARD}")));
    slow.run(24, 1.0 / 16.0);
    fast.run(384, 1.0 / 256.0);
    sought.studio.performer.press('Q');
    sought.card_after(20);
    sought.studio.performer = Performer::default();
    sought.studio.transport(|playhead, sequence| playhead.seek(sequence, 1.5));
    sought.studio.advance(0.0);
    assert_eq!(slow.card_after(0), fast.card_after(0));
    assert_eq!(slow.card_after(0), sought.card_after(0));
}

#[test]
fn the_pointer_holds_the_very_spot_while_paused_and_a_moving_release_swings() {
    for (frames_held_still, swings_on) in [(0, true), (20, false)] {
        let mut desk = Desk::with_card();
        desk.studio.playhead.is_playing = false;
        let corner = desk.card_after(0)[0];
        assert!(desk.studio.take_hold(Part::Thing(THE_CARD), corner));
        for frame in (1..=6).chain([6].repeat(frames_held_still)) {
            desk.studio.pull(corner + Vec3::new(0.04, 0.02, 0.0) * f64::from(frame), 0.0);
            desk.card_after(1);
        }
        let held = desk.card_after(0);
        if !swings_on {
            assert!((held[0] - corner - Vec3::new(0.24, 0.12, 0.0)).norm() < 2e-3);
            assert!((held[1] - held[0]).normalize().x < 0.9, "a pull on a corner turns it");
        }
        desk.studio.let_go();
        desk.studio.playhead.is_playing = true;
        assert_eq!(desk.card_after(2)[0].x > held[0].x + 0.01, swings_on);
    }
}

#[test]
fn a_click_cuts_and_hangs_back_and_a_reload_disturbs_nothing() {
    let mut desk = Desk::with_card();
    let hanging = desk.card_after(0)[0];
    desk.studio.click(THE_CARD, hanging, Vec3::z());
    let fallen = desk.card_after(10)[0];
    assert!(fallen.y < hanging.y - 0.3);
    desk.studio.reload();
    assert!((desk.card_after(0)[0] - fallen).norm() < 0.04);
    desk.studio.click(THE_CARD, fallen, Vec3::z());
    assert!((desk.card_after(150)[0] - hanging).norm() < 0.01);
}

#[test]
fn a_spun_hinge_coasts_and_faces_the_camera_after_five_idle_seconds() {
    let mut desk = Desk::new(&format!(
        "{ARM}[[bone]]\nname = 'panel'\nend = [0, 1, 0]\njoint = {{ type = 'hinge', axis = [0, 1, 0], draggable = true }}"
    ));
    let (bone, id) = (desk.studio.model().bone("panel").unwrap(), desk.studio.model().coordinate("panel").unwrap());
    desk.studio.camera_yaw = 0.5;
    assert!(desk.studio.take_hold(Part::Bone(bone), Vec3::zeros()));
    let mut angle_after = |frames: u32, drag: Option<f64>| {
        for _ in 0..frames {
            match drag {
                Some(by) => desk.studio.pull(Vec3::zeros(), by),
                None => desk.studio.let_go(),
            }
            desk.studio.advance(0.02);
        }
        desk.studio.pose().coordinate(id).to_radians()
    };
    let (released, coasted) = (angle_after(30, Some(0.02)), angle_after(245, None));
    assert!(coasted > released + 0.5 && (angle_after(300, None) - 0.5).abs() < 1e-3);
}

#[test]
fn a_dented_body_is_saved_as_a_mesh_that_loads_again() {
    let body = "[physics]\ngravity = [0, 0, 0]\n[[soft_body]]\nname = 'lump'\n";
    let mut desk = Desk::new(&format!(
        "{ARM}{body}at = [1, 1, 0]\nsize = 0.3\nsprings = {{ plasticity = 0.8, yields_at = 0.03 }}"
    ));
    let skin = |desk: &Desk| {
        desk.studio.model().things.soft_bodies[0].deformed(&desk.studio.live.particles.soft_bodies[0]).positions
    };
    let whole = skin(&desk);
    desk.studio.click(ThingId::Soft(0), Vec3::new(1.0, 1.15, 0.0), -Vec3::y());
    desk.run(10, 0.05);
    let dented = skin(&desk);
    assert!(whole.iter().zip(&dented).any(|(a, b)| ((a - whole[0]) - (b - dented[0])).norm() > 0.01));
    desk.studio.save_soft_body(0, desk.folder.path()).unwrap();
    std::fs::write(desk.path("arm.toml"), format!("{ARM}{body}mesh = 'lump_1.obj'")).unwrap();
    desk.studio.reload();
    assert!(desk.studio.origin.touched.contains(&desk.path("lump_1.obj")));
    let loaded = &desk.studio.model().things.soft_bodies[0].surface.positions;
    assert!(
        loaded.len() == dented.len()
            && dented.iter().all(|vertex| loaded.iter().any(|other| (vertex - other).norm() < 1e-9))
    );
}
