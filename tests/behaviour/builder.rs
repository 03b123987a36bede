//! Rigs that are built in code.

use sinew::builder::{
    Bone, BoneShape, Group, Joint, Muscle, Point, Prop, Rig, Rope, RopeEnd, RopeStyle, SoftBody, Wrap,
};
use sinew::{ErrorKind, Files, JointKind};

use crate::harness::{ARM, assert_near, coordinate, length, model};

fn arm() -> Rig {
    let mut rig = Rig::new();
    let elbow = Joint::hinge([-1.0, 0.0, 0.0]).name("elbow").range(0.0, 145.0);
    rig.add_bone(Bone::new("forearm", [0.0, -0.26, 0.0]).parent("upper_arm").joint(elbow));
    rig.add_bone(Bone::new("upper_arm", [0.0; 3]).start([0.0, 0.3, 0.0]));
    let origin = Point::along("upper_arm", 0.1).offset([0.0, 0.0, 0.03]);
    let tendon = Point::along("forearm", 0.2).offset([0.0, 0.0, 0.01]);
    rig.add_muscle(Muscle::new("biceps", origin, tendon).max_contraction(0.2).key('Q'));
    rig
}

#[test]
fn a_built_rig_and_its_text_pose_as_the_written_one() {
    let written = model(ARM);
    for built in [arm().build().unwrap(), model(&arm().to_toml())] {
        for contraction in [0.1, 0.5, 1.0] {
            let biceps = [("biceps", contraction)];
            assert_eq!(coordinate(&built, "elbow", &biceps), coordinate(&written, "elbow", &biceps));
        }
    }
}

#[test]
fn every_kind_of_element_arrives_and_names_stay_text() {
    let odd_name = "a \"hand\"\\ # é";
    let mut rig = arm();
    let wrist = Joint::ball().ranges([-10.0, 20.0], [0.0, 0.0], [-30.0, 40.0]);
    rig.add_bone(Bone::new(odd_name, [0.0, -0.4, 0.0]).parent("forearm").joint(wrist).shape(BoneShape::Hand));
    rig.add_wrap(
        Wrap::cylinder("pulley", Point::at("upper_arm", [0.0; 3]), 0.02, [1.0, 0.0, 0.0]).side([0.0, 0.0, -1.0]),
    );
    let (origin, tendon) = (Point::at("upper_arm", [0.0, 0.2, -0.02]), Point::at("forearm", [0.0, -0.05, -0.02]));
    rig.add_muscle(Muscle::new("triceps", origin, tendon).via_wrap("pulley").moves([("elbow", 1.0)]));
    rig.add_group(Group::new("both", ["biceps", "triceps"]).weights([1.0, 0.5]).key('B'));
    rig.add_prop(Prop::new("card", [0.0, -0.7, 0.0], [0.1, 0.1, 0.01]));
    let strap = Rope::new("strap", RopeEnd::bone(Point::along(odd_name, 1.0)), 0.25);
    rig.add_rope(strap.to(RopeEnd::prop("card")).style(RopeStyle::Ribbon));
    rig.add_soft_body(SoftBody::sphere("lump", [1.0, 0.2, 0.0], 0.2).stiffness(5e3));
    rig.set_gravity([0.0, -1.6, 0.0]);
    rig.set_ground(None);
    assert!(rig.to_toml().contains("[physics]\ngravity = [0, -1.6, 0]\nground = false"), "{}", rig.to_toml());
    let model = rig.build().unwrap();

    // A path that touches the pulley at rest grows by its radius for each radian.
    assert_near(length(&model, "triceps", &[("elbow", 90.0)]), 0.25 + 0.02 * 90_f64.to_radians(), 1e-9);
    assert_eq!(model.range(model.coordinate(&format!("{odd_name}.z")).unwrap()).map(f64::round), [-30.0, 40.0]);
    let joints: Vec<_> = model.joints().map(|joint| (joint.name, joint.kind, joint.coordinates.len())).collect();
    assert_eq!(joints, [("elbow", JointKind::Hinge, 1), (odd_name, JointKind::Ball, 3)]);
    let [biceps, triceps] = ["biceps", "triceps"].map(|name| model.muscle(name).unwrap());
    assert_eq!(
        model.groups().map(|group| (group.name, group.muscles)).collect::<Vec<_>>(),
        [("both", &[(biceps, 1.0), (triceps, 0.5)][..])]
    );
    assert_eq!(model.keys().map(|key| (key.key, key.name)).collect::<Vec<_>>(), [('Q', "biceps"), ('B', "both")]);
    assert_eq!(model.objects().map(|(_, name)| name).collect::<Vec<_>>(), ["strap", "card", "lump"]);
}

#[test]
fn a_mistake_is_an_error_that_quotes_the_rigs_own_text() {
    let mut rig = arm();
    rig.add_bone(Bone::new("hand", [0.0, -0.4, 0.0]).parent("forarm"));
    let error = rig.build().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownName);
    let (_, line) = error.diagnostics()[0].location().unwrap();
    assert_eq!(rig.to_toml().lines().nth(line - 1), Some("parent = \"forarm\""));

    for odd in [f64::NAN, f64::INFINITY, 1e300] {
        let mut rig = arm();
        rig.add_bone(Bone::new("hand", [0.0, odd, 0.0]).parent("forearm"));
        assert!(rig.build_from(&mut Files::in_memory()).is_err(), "{odd}");
    }
    assert!(Rig::new().build().is_err());
}
