//! One small model, written in each of the ways that OpenSim or MuJoCo reads.

use sinew::{Detail, Figure, Files, Model};

use crate::harness::{Sandbox, Vec3, assert_near, edited, length};

/// A cord from 0.3 m above a pin to 0.1 m below it.
const PIN: &str = r#"<OpenSimDocument Version="40000"><Model name="pin">
<BodySet><objects><Body name="arm"><mass>1</mass></Body></objects></BodySet>
<JointSet><objects><PinJoint name="pin">
<socket_parent_frame>/ground</socket_parent_frame><socket_child_frame>/bodyset/arm</socket_child_frame>
<coordinates><Coordinate name="q"><range>-0.5 1</range></Coordinate></coordinates>
</PinJoint></objects></JointSet>
FORCES
</Model></OpenSimDocument>"#;
const FORCES: &str = "<ForceSet><objects>CORD</objects></ForceSet>";
const CORD: &str = r#"<Thelen2003Muscle name="cord"><GeometryPath><PathPointSet><objects>
<PathPoint name="a"><socket_parent_frame>/ground</socket_parent_frame><location>0.05 0.3 0</location></PathPoint>
<PathPoint name="b"><socket_parent_frame>/bodyset/arm</socket_parent_frame><location>0 -0.1 0</location></PathPoint>
</objects></PathPointSet></GeometryPath></Thelen2003Muscle>"#;
const END: &str = "<location>0 -0.1 0</location>";

fn plain() -> String {
    PIN.replace("FORCES", FORCES).replace("CORD", CORD)
}

/// With the pin at `angle` radians, and the cord's end `lever` metres from it.
fn cord(angle: f64, lever: f64) -> f64 {
    (lever * angle.sin() - 0.05).hypot(0.3 + lever * angle.cos())
}

fn load(name: &str, text: &str) -> Model {
    let mut files = Files::in_memory();
    files.insert(name, text);
    files.insert("forces.xml", format!("<OpenSimDocument>{}</OpenSimDocument>", FORCES.replace("CORD", CORD)));
    files.insert("Geometry/Arm.OBJ", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    Model::load_from(name, &mut files).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

fn with_body_part(part: &str) -> String {
    edited(&plain(), "<mass>1</mass>", part)
}

#[test]
fn every_spelling_of_an_opensim_model_gives_the_same_length_with_no_warning() {
    let plain = plain();
    let mesh =
        |inner: &str| with_body_part(&format!("<attached_geometry><Mesh name='m'>{inner}</Mesh></attached_geometry>"));
    let no_length = "<WrapObjectSet><objects><WrapCylinder name='w'><radius>0.09</radius><length>0</length>\
                     <quadrant>-x</quadrant></WrapCylinder></objects></WrapObjectSet>";
    let wrap = "<PathWrapSet><objects><PathWrap><wrap_object>w</wrap_object></PathWrap></objects></PathWrapSet>";
    let defaults = format!("<defaults><PathPoint name='default'>{END}</PathPoint></defaults><BodySet>");
    let connectors = "<connectors><Connector name='parent_body'><connectee_name>ground</connectee_name></Connector>\
                      <Connector name='child_body'><connectee_name>arm</connectee_name></Connector></connectors>";
    let sockets = plain.lines().nth(3).unwrap();
    for (text, muscle) in [
        (plain.clone(), "cord"),
        (PIN.replace("FORCES", "<ForceSet file='forces.xml'/>"), "cord"),
        (plain.replace("ForceSet", "ActuatorSet"), "cord"),
        (edited(&edited(&plain, END, ""), "<BodySet>", &defaults), "cord"),
        (edited(&edited(&plain, sockets, connectors), "40000", "30501"), "cord"),
        (edited(&plain, "</PinJoint>", "<reverse>true</reverse></PinJoint>"), "cord"),
        (edited(&plain, "-0.5 1", "-1e10 Inf"), "cord"),
        (edited(&plain, "0 -0.1 0", "(0, -0.1, 0)"), "cord"),
        (edited(&plain, " name=\"cord\"", ""), "thelen2003muscle"),
        (edited(&plain, CORD, &format!("{}{CORD}", edited(CORD, "0.3", "0.4"))), "cord_0"),
        (with_body_part("<mass_center>NaN NaN NaN</mass_center>"), "cord"),
        (edited(&with_body_part(no_length), "</GeometryPath>", &format!("{wrap}</GeometryPath>")), "cord"),
        (mesh("<mesh_file>arm.obj</mesh_file>"), "cord"),
        (mesh("<mesh_file>Unassigned</mesh_file>"), "cord"),
        (mesh("<mesh_file>gone.obj</mesh_file><Appearance><visible>false</visible></Appearance>"), "cord"),
    ] {
        let model = load("m.osim", &text);
        assert!(model.warnings().is_empty(), "{text}\n{:?}", model.warnings());
        // This is outside the range, which OpenSim does not enforce unless it is asked to.
        assert_near(length(&model, muscle, &[("q", 1.2_f64.to_degrees())]), cord(1.2, 0.1), 1e-8);
    }
}

#[test]
fn a_clamped_coordinate_and_a_moving_point_stop_at_the_range() {
    let at_1_2 = |text: &str| length(&load("m.osim", text), "cord", &[("q", 1.2_f64.to_degrees())]);
    assert_near(at_1_2(&edited(&plain(), "</range>", "</range><clamped>true</clamped>")), cord(1.0, 0.1), 1e-8);

    for (tag, version) in [("y_location", "40000"), ("YAttachment", "20303")] {
        let function = "<LinearFunction><coefficients>-0.02 -0.1</coefficients></LinearFunction>";
        let moving = format!("<{tag}>{function}</{tag}><y_coordinate>q</y_coordinate></MovingPathPoint>");
        let text = edited(
            &edited(&plain(), &format!("{END}</PathPoint>"), &moving),
            "<PathPoint name=\"b",
            "<MovingPathPoint name=\"b",
        );
        assert_near(at_1_2(&edited(&text, "40000", version)), cord(1.2, 0.12), 1e-8);
    }

    let axis = "<SpatialTransform><TransformAxis name='rotation1'><coordinates>q</coordinates><axis>0 0 1</axis>\
                </TransformAxis></SpatialTransform></CustomJoint>";
    let with_no_function = edited(&plain(), "</PinJoint>", axis).replace("PinJoint", "CustomJoint");
    assert_near(at_1_2(&with_no_function), cord(0.0, 0.1), 1e-8);
}

#[test]
fn what_moves_a_model_and_is_left_out_is_named() {
    let weld = "<ConstraintSet><objects><WeldConstraint name='w'/></objects></ConstraintSet></Model>";
    let torus = "<WrapObjectSet><objects><WrapTorus name='w'><inner_radius>0.01</inner_radius><outer_radius>0.03</outer_radius>\
                 <quadrant>z</quadrant></WrapTorus></objects></WrapObjectSet>";
    for (text, named) in [
        (edited(&plain(), "</Model>", weld), "1 × WeldConstraint"),
        (edited(&plain(), "</range>", "</range><prescribed>true</prescribed>"), "1 × prescribed function"),
        (edited(&plain(), CORD, &format!("{CORD}<CoordinateActuator name='a'/>")), "1 × CoordinateActuator"),
        (with_body_part(torus), "quadrant of the torus `w` is ignored"),
    ] {
        assert!(load("m.osim", &text).warnings().iter().any(|warning| warning.message().contains(named)), "{named}");
    }
}

#[test]
fn a_mujoco_class_ignores_later_defaults_and_a_hinge_with_no_range_turns_on() {
    let text = "<mujoco><default><default class='early'/></default><default><joint axis='1 0 0'/></default>
        <worldbody><site name='a' pos='0.05 0.3 0'/>
        <body name='arm'><joint name='q' class='early'/><geom size='0.01'/><site name='b' pos='0 -0.1 0'/></body></worldbody>
        <tendon><spatial name='cord'><site site='a'/><site site='b'/></spatial></tendon>
        <actuator><general name='cord' tendon='cord'/></actuator></mujoco>";
    assert_near(length(&load("m.xml", text), "cord", &[("q", 4_f64.to_degrees())]), cord(4.0, 0.1), 1e-8);
}

#[test]
fn a_coupled_coordinate_stays_in_radians_in_a_motion_that_says_degrees() {
    let custom = |slope: f64| {
        let axis = format!(
            "<SpatialTransform><TransformAxis name='rotation1'><coordinates>q</coordinates><axis>0 0 1</axis>\
             <LinearFunction><coefficients>{slope} 0</coefficients></LinearFunction></TransformAxis></SpatialTransform></CustomJoint>"
        );
        edited(&plain(), "</PinJoint>", &axis).replace("PinJoint", "CustomJoint")
    };
    // Only a slope of 1 or −1 makes a plain turn.
    for (slope, written) in [(0.5, 0.8), (-1.0, 0.8_f64.to_degrees())] {
        let sandbox = Sandbox::new();
        sandbox.write("m.osim", custom(slope)).run("import m.osim -o m.toml").succeeded();
        sandbox.write("in.mot", format!("inDegrees=yes\nendheader\ntime q\n0 {written}\n1 {written}"));
        sandbox.write("in.csv", format!("time,q\n0,{}", 0.8_f64.to_degrees()));
        for files in ["m.osim in.mot", "m.toml in.mot", "m.toml in.csv"] {
            let pose = sandbox.run(&format!("pose {files} --json")).json();
            assert_near(pose["muscles"]["cord"]["length"].as_f64().unwrap(), cord(0.8 * slope, 0.1), 1e-8);
        }
        sandbox.run("export m.toml in.mot -o out.mot").succeeded();
        assert_near(sandbox.read("out.mot").split_whitespace().last().unwrap().parse().unwrap(), written, 1e-8);
    }
}

#[test]
fn a_side_site_leads_a_tendon_through_a_ring_only_while_it_is_inside() {
    // The straight tendon passes 0.1 m from the ring's centre. The site slides from there towards the tendon.
    let text = "<mujoco><worldbody><site name='a' pos='0.1 0.3 0'/><geom name='ring' size='0.02'/>
        <body name='guide'><joint name='out' type='slide' axis='1 0 0'/><geom size='0.01'/><site name='side'/></body>
        <body name='arm'><joint name='q'/><geom size='0.01'/><site name='b' pos='0.1 -0.3 0'/></body></worldbody>
        <tendon><spatial name='cord'><site site='a'/><geom geom='ring' sidesite='side'/><site site='b'/></spatial></tendon>
        <actuator><general name='cord' tendon='cord'/></actuator></mujoco>";
    let model = load("m.xml", text);
    assert_near(length(&model, "cord", &[("out", 0.015)]), 2.0 * 0.08_f64.hypot(0.3), 1e-8);
    assert_near(length(&model, "cord", &[("out", 0.025)]), 0.6, 1e-8);
}

#[test]
fn a_mujoco_mesh_is_shifted_turned_and_then_scaled() {
    let text = "<mujoco><asset><mesh name='m' file='Geometry/Arm.OBJ' scale='2 3 1' refpos='0.5 0 0' refquat='1 0 0 1'/></asset>
        <worldbody><body name='arm'><joint name='q'/><geom type='mesh' mesh='m'/></body></worldbody></mujoco>";
    let figure = Figure::new(&load("m.xml", text), Detail::Coarse);
    // A quarter turn back about Z takes (x, y) to (y, −x). Distances do not depend on which way the figure faces.
    let corners = [[0.0, 0.5 * 3.0], [0.0, -0.5 * 3.0], [2.0, 0.5 * 3.0]];
    let positions: Vec<Vec3> =
        figure.meshes().iter().flat_map(|mesh| mesh.positions()).map(|at| at.map(f64::from).into()).collect();
    for [x, y] in corners {
        assert!(positions.iter().any(|at| (at.norm() - f64::hypot(x, y)).abs() < 1e-5), "{x} {y}");
    }
}

#[test]
fn a_refquat_turns_a_mesh_back_and_one_across_an_uneven_scale_gets_one_warning() {
    let with_refquat = |refquat: &str| {
        let text = format!(
            "<mujoco><asset><mesh name='m' file='Geometry/Arm.OBJ' scale='2 3 1' refquat='{refquat}'/></asset>
             <worldbody><body name='arm'><joint name='q'/><geom type='mesh' mesh='m' pos='1 2 0'/></body></worldbody></mujoco>"
        );
        load("m.xml", &text)
    };
    // The geom lies off the origin, so the distances show which way the mesh has turned: (x, y) goes to (2y, −3x).
    let figure = Figure::new(&with_refquat("1 0 0 1"), Detail::Coarse);
    let positions: Vec<Vec3> =
        figure.meshes().iter().flat_map(|mesh| mesh.positions()).map(|at| at.map(f64::from).into()).collect();
    for [x, y] in [[1.0, 2.0], [1.0, 2.0 - 3.0], [1.0 + 2.0, 2.0]] {
        assert!(positions.iter().any(|at| (at.norm() - f64::hypot(x, y)).abs() < 1e-5), "{x} {y}");
    }

    let askew = with_refquat("1 0 0 0.4");
    assert_eq!(askew.warnings().iter().filter(|warning| warning.message().contains("askew")).count(), 1);
}
