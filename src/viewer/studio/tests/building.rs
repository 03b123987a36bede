use super::*;
use crate::JointKind;

const STUMP: &str = "# Mine.\n[[bone]]\nname = 'upper'   # the arm\nstart = [0.2, 0.3, 0]\nend = [0.2, 0, 0]\n";

impl Desk {
    /// From the figure's left, in the air at this height and this far forwards.
    fn click(&mut self, [y, z]: [f64; 2]) {
        self.studio.use_tool(Aim { eye: Vec3::new(5.0, y, z), ray: -Vec3::x(), hit: None }, false);
    }

    fn select_bone(&mut self, name: &str) -> crate::BoneId {
        let bone = self.studio.model().bone(name).unwrap();
        self.studio.selected = Some(Part::Bone(bone));
        bone
    }
}

#[test]
fn a_limb_is_built_with_the_pointer_and_mirrored_and_all_of_it_is_undone() {
    let mut desk = Desk::new(ARM);
    std::fs::write(desk.path("arm.toml"), STUMP).unwrap();
    assert!(desk.open("arm.toml"));
    desk.studio.toggle_editing();
    desk.select_bone("upper");
    desk.studio.editing.tool = Tool::Bone(None);
    desk.click([-0.3, 0.0]);
    let bone = desk.select_bone("bone_1");
    desk.drag_handle(Handle::Joint(bone), [0.2, 0.05, 0.0]);
    desk.drag_handle(Handle::Axis(bone), [-0.1, 0.05, 0.01]);
    // About −x, a hanging bone swings forwards. Forwards and up at 45° is 135°.
    desk.drag_handle(Handle::Limit(bone, 0, 1), [0.2, 0.15, 0.1]);
    desk.drag_handle(Handle::Limit(bone, 0, 0), [0.2, -0.2, 0.0]);
    desk.studio.editing.tool = Tool::Muscle(None);
    desk.click([0.25, -0.03]);
    desk.click([-0.02, -0.02]);
    desk.studio.editing.tool = Tool::Via;
    desk.click([0.15, -0.04]);
    desk.studio.editing.tool = Tool::Wrap;
    desk.click([0.05, -0.025]);
    desk.select_bone("upper");
    desk.studio.mirror();

    let added = r#"mirror = true

[[bone]]
name = "bone_1_l"
parent = "upper_l"
end = [0.2, -0.3, 0]
joint = { type = "hinge", axis = [-1, 0, 0], range = [0, 135] }
mirror = true

[[muscle]]
name = "muscle_1_l"
origin = { bone = "upper_l", along = 0.2, offset = [0, 0, -0.03] }
tendon = { bone = "bone_1_l", along = 0.2, offset = [0, 0, -0.02] }
key = "Q"
via = [{ bone = "upper_l", along = 0.6, offset = [0, 0, -0.04] }, { wrap = "wrap_1_l" }]
mirror = true
mirror_key = "W"

[[wrap]]
name = "wrap_1_l"
type = "cylinder"
bone = "upper_l"
along = 1
offset = [0, 0, 0]
radius = 0.025
side = [0, -0.71, -0.71]
axis = [-1, 0, 0]
mirror = true
"#;
    assert_eq!(desk.skeleton(), STUMP.replace("'upper'", "\"upper_l\"").replace("0, 0]", "0.05, 0]") + added);
    // A tendon on a pulley has the pulley's radius for its moment arm.
    let (model, mut state) = (desk.studio.model(), desk.studio.model().state());
    model.set_coordinate(&mut state, model.coordinate("bone_1_r").unwrap(), 135.0);
    let arms = model.pose(&mut state).moment_arms();
    assert!(arms.iter().any(|&(id, _, arm)| id == model.muscle("muscle_1_r").unwrap() && (arm + 0.025).abs() < 1e-9));

    (0..9).for_each(|_| desk.studio.undo());
    assert_eq!(desk.skeleton(), STUMP);
}

#[test]
fn a_twins_handles_write_their_mirror_image() {
    let mut desk = Desk::new(ARM);
    desk.studio.toggle_editing();
    let twin = desk.select_bone("lower_r");
    desk.drag_handle(Handle::End(twin), [-0.2, -0.25, 0.1]);
    assert_eq!(desk.skeleton(), ARM.replace("[0.2, -0.3, 0]", "[0.2, -0.25, 0.1]"));
    desk.studio.undo();
    desk.studio.set_joint(twin, Some(JointKind::Ball), Vec3::x());
    // About +z, a hanging bone swings towards +x.
    desk.studio.begin_drag(Handle::Limit(twin, 2, 1));
    desk.studio.drag_to(Vec3::new(-0.1, -0.1, 0.0), Vec3::new(-0.1, -0.1, 5.0));
    desk.studio.finish_drag();
    let range = |name| desk.studio.model().range(desk.studio.model().coordinate(name).unwrap()).map(f64::round);
    assert_eq!(
        [range("lower_r.z"), range("lower_l.z"), range("lower_l.x")],
        [[-90.0, 45.0], [-45.0, 90.0], [-90.0, 90.0]]
    );
}

#[test]
fn a_new_name_reaches_the_twin_and_the_open_sequence_and_a_part_in_use_stays() {
    let mut desk = Desk::new(ARM);
    desk.studio.toggle_editing();
    desk.studio.rename(Part::Muscle(desk.studio.model().muscle("biceps_r").unwrap()), "a \"b\"_r");
    assert_eq!(desk.skeleton(), ARM.replace("\"biceps_l\"", "'a \"b\"_l'"));
    assert_eq!(desk.read("curl.toml"), CURL.replace("biceps_l", "a \"b\"_l"));
    desk.studio.undo();
    desk.select_bone("lower_l");
    desk.studio.delete();
    assert!(desk.skeleton() == ARM && desk.read("curl.toml") == CURL && desk.studio.notice.take().unwrap().is_failure);
    desk.studio.selected = Some(Part::Muscle(desk.studio.model().muscle("triceps_l").unwrap()));
    desk.studio.delete();
    assert_eq!(desk.skeleton(), ARM[..ARM.rfind("[[muscle]]").unwrap()]);
}

#[test]
fn a_refused_deletion_gives_its_own_reason() {
    let mut desk = Desk::new(ARM);
    desk.studio.toggle_editing();
    desk.select_bone("lower_l");
    desk.studio.delete();
    let notice = desk.studio.notice.take().unwrap().text;
    assert!(notice.ends_with("named `lower_l`: first take out what uses it"), "{notice}");

    std::fs::write(desk.path("arm.toml"), format!("{ARM}# mine\n")).unwrap();
    desk.studio.selected = Some(Part::Muscle(desk.studio.model().muscle("triceps_l").unwrap()));
    desk.studio.delete();
    let notice = desk.studio.notice.take().unwrap().text;
    assert!(notice.contains("changed elsewhere") && !notice.contains("what uses it"), "{notice}");
}
