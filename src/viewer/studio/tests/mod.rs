mod building;
mod dynamics;
mod effort;
mod files;
mod posing;
mod secondary;
mod timeline;

use std::path::PathBuf;

use super::*;
use crate::files::Files;
use crate::files::output::Existing;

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

/// Not a measure of speed: only when to give up.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(90);

struct Desk {
    folder: tempfile::TempDir,
    studio: Studio,
}

impl Desk {
    fn new(skeleton: &str) -> Desk {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("arm.toml"), skeleton).unwrap();
        std::fs::write(folder.path().join("curl.toml"), CURL).unwrap();
        let (paths, mut files) = (vec![folder.path().join("curl.toml")], Files::on_disk());
        let project = Project::load(&paths, &mut files).unwrap();
        Desk { folder, studio: Studio::new(project, Origin::new(paths, false, &files)) }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn skeleton(&self) -> String {
        self.read("arm.toml")
    }

    /// The muscle's contraction after `seconds` more, to nine places.
    fn after(&mut self, seconds: f64, muscle: &str) -> f64 {
        self.studio.advance(seconds);
        (self.studio.pose().muscle(self.studio.model().muscle(muscle).unwrap()).contraction * 1e9).round() / 1e9
    }

    fn drag(&mut self, muscle: &str, index: usize, to: [f64; 3]) {
        self.drag_handle(Handle::PathPoint(self.studio.model().muscle(muscle).unwrap(), index), to);
    }

    /// Seen from far away on the figure's left.
    fn drag_handle(&mut self, handle: Handle, to: [f64; 3]) {
        self.studio.begin_drag(handle);
        self.studio.drag_to(to.into(), Vec3::from(to) + 10.0 * Vec3::x());
        self.studio.finish_drag();
    }

    /// Returns whether it opened.
    fn open(&mut self, name: &str) -> bool {
        let before = self.studio.opened;
        self.studio.open(&[self.path(name)]);
        self.studio.finish_jobs(PATIENCE);
        self.studio.opened != before
    }
}

#[test]
fn keys_ramp_together_on_top_of_the_sequence_and_repeats_change_nothing() {
    let mut desk = Desk::new(ARM);
    "QP".chars().for_each(|key| desk.studio.input.performer.press(key));
    assert_eq!(desk.after(0.2, "biceps_l"), 0.5);
    desk.studio.input.performer.press('Q');
    assert_eq!([desk.after(0.2, "biceps_l"), desk.after(0.0, "biceps_r")], [1.0, 1.0]);
    desk.studio.input.performer.release('Q');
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
    desk.studio.playhead.step(-3.0);
    assert_eq!(desk.after(9.0, "biceps_l"), 0.2);
    assert!(!desk.studio.advance(0.1));
    desk.studio.playhead.toggle();
    assert!(desk.studio.advance(0.1));
    desk.studio.switch_sequence(-1);
    assert_eq!(desk.after(1.0, "biceps_l"), 0.0);
}

#[test]
fn a_reload_keeps_the_play_head_the_keys_and_the_selection_and_a_broken_one_keeps_the_rig() {
    let mut desk = Desk::new(ARM);
    desk.studio.input.performer.press('P');
    desk.studio.advance(0.8);
    desk.studio.selected = Some(Part::Bone(desk.studio.model().bone("lower_l").unwrap()));
    for broken in ["", "[[bone]]\nname ="] {
        std::fs::write(desk.path("arm.toml"), broken).unwrap();
        desk.studio.reload();
        assert!(desk.studio.load_error.is_some());
        assert_eq!(desk.studio.model().skeleton.bones.len(), 4);
    }
    std::fs::write(desk.path("arm.toml"), format!("[[bone]]\nname = 'new'\nend = [0, 1, 0]\n{ARM}")).unwrap();
    desk.studio.reload();
    assert!(desk.studio.load_error.is_none());
    assert_eq!([desk.after(0.0, "biceps_l"), desk.after(0.0, "biceps_r")], [0.4, 1.0]);
    assert_eq!(desk.studio.selected, Some(Part::Bone(crate::BoneId(2))));
}

#[test]
fn a_take_plays_back_within_half_a_degree_and_never_overwrites_unasked() {
    let mut desk = Desk::new(ARM);
    desk.studio.toggle_recording();
    let mut performed = Vec::new();
    for frame in 1..=100 {
        let Studio { input: UserInput { performer, .. }, project, .. } = &mut desk.studio;
        [(10, 'Q'), (30, 'W'), (62, 'Q')]
            .iter()
            .filter(|(at, _)| *at == frame)
            .for_each(|&(_, key)| performer.press(key));
        [(40, 'Q'), (50, 'W'), (65, 'Q')]
            .iter()
            .filter(|(at, _)| *at == frame)
            .for_each(|&(_, key)| performer.release(key));
        performer.set_slider(&project.model.controls.all[1], (f64::from(frame) / 15.0).sin());
        desk.studio.advance(0.05 + 1e-12);
        performed.push((f64::from(frame) * 0.05, desk.studio.state.kinematics.coordinates.clone()));
    }
    desk.studio.toggle_recording();
    std::fs::write(desk.path("take_1.toml"), "mine").unwrap();
    assert!(desk.studio.save_take(Existing::Keep).is_err());
    assert_eq!(std::fs::read_to_string(desk.path("take_1.toml")).unwrap(), "mine");
    desk.studio.save_take(Existing::Replace).unwrap();

    let Project { model, sequences, .. } = Project::load(&[desk.path("take_1.toml")], &mut Files::on_disk()).unwrap();
    let mut state = model.state();
    for (time, expected) in performed {
        sequences[0].apply(time, &mut state);
        let played = &model.pose(&mut state).state.kinematics.coordinates;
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

#[test]
fn a_dropped_motion_plays_on_the_open_figure_and_a_bad_file_changes_nothing() {
    let mut desk = Desk::new(ARM);
    let capture = "HIERARCHY\nROOT stalk\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site\n{\n\
                   OFFSET 0 1 0\n}\n}\nMOTION\nFrames: 2\nFrame Time: 1\n0 0 0\n90 0 0\n";
    for (name, text) in [("bend.csv", "time,lower_l\n0,40\n1,40"), ("sway.bvh", capture), ("cut.bvh", &capture[..60])] {
        std::fs::write(desk.path(name), text).unwrap();
    }
    let elbow = |desk: &Desk| desk.studio.pose().coordinate(desk.studio.model().coordinate("lower_l").unwrap());
    assert!(desk.open("bend.csv"));
    assert!(!desk.open("cut.bvh"));
    desk.studio.advance(0.5);
    assert!((elbow(&desk) - 40.0).abs() < 1e-9);

    // No joint of this one matches the arm, so it opens as a figure of its own.
    assert!(desk.open("sway.bvh"));
    assert!(desk.studio.model().bone("stalk").is_ok());
}
