//! Bent bellies and sheets: their volume, their course, picking and bad input.

use std::f64::consts::PI;

use sinew::{Detail, Figure, Finish, Model, Part, Scene, SceneOptions};

use crate::harness::{ARM, Sandbox, Vec3, assert_near, edited, model, set};

const SHEET: &str = r#"sheet.origin = [
  { bone = "upper_arm", at = [-0.08, 0.27, 0.03] }, { bone = "upper_arm", at = [0.08, 0.27, 0.03] },
]
"#;

fn sheet_arm() -> String {
    format!("{ARM}radius = 0.015\n{SHEET}")
}

/// A belly that runs behind the elbow, and round it as that bends.
fn round_the_elbow(keys: &str) -> Model {
    let bones = ARM.split("[[muscle]]").next().unwrap();
    model(&format!(
        r#"{bones}
[[wrap]]
name = "elbow"
type = "cylinder"
bone = "upper_arm"
along = 1
axis = [1, 0, 0]
radius = 0.05
side = [0, -1, -1]

[[muscle]]
name = "biceps"
origin = {{ bone = "upper_arm", at = [0, 0.15, -0.06] }}
via = [{{ wrap = "elbow" }}]
tendon = {{ bone = "forearm", at = [0, -0.15, -0.06] }}
belly = [0.05, 0.95]
radius = 0.012
{keys}"#
    ))
}

/// The triangles of the one belly, in the world.
fn flesh(model: &Model, elbow: f64) -> Vec<[Vec3; 3]> {
    let (figure, mut state) = (Figure::new(model, Detail::Fine), set(model, &[("elbow", elbow)]));
    let scene = Scene::new(model.pose(&mut state), None, SceneOptions::default());
    let shape = scene.shapes().iter().find(|shape| shape.finish() == Finish::Flesh).unwrap();
    let (mesh, transform) = (scene.mesh(&figure, shape.mesh()), nalgebra::Matrix4::from(shape.transform()));
    let placed = |position: [f32; 3]| transform.transform_point(&position.into()).coords.cast::<f64>();
    let points: Vec<Vec3> = mesh.positions().map(placed).collect();
    mesh.triangles().iter().map(|corners| corners.map(|corner| points[corner as usize])).collect()
}

#[test]
fn bent_bellies_and_sheets_keep_the_volume_of_their_ellipsoid() {
    for model in [round_the_elbow("bend = true"), round_the_elbow("bend = true\nthickest = 0.3"), model(&sheet_arm())] {
        let rest = model.pose(&mut model.state()).belly(model.muscle("biceps").unwrap());
        let ellipsoid = 2.0 / 3.0 * PI * rest.radius.powi(2) * rest.length;
        for elbow in [0.0, 60.0, 120.0] {
            let enclosed: f64 = flesh(&model, elbow).iter().map(|[a, b, c]| a.dot(&b.cross(c)) / 6.0).sum();
            assert_near(enclosed / ellipsoid, 1.0, 0.05);
        }
    }
}

#[test]
fn a_bent_belly_lies_on_its_wrap() {
    let triangles = flesh(&round_the_elbow("bend = true"), 120.0);
    let nearest_to_the_axis = triangles.iter().flatten().map(|point| point.yz().norm()).fold(1.0, f64::min);
    // The wrap's radius less the belly's.
    assert_near(nearest_to_the_axis, 0.05 - 0.012, 0.006);
}

#[test]
fn a_sheet_is_picked_across_its_width_and_changes_no_motion() {
    let (plain, broad) = (model(&format!("{ARM}radius = 0.015")), model(&sheet_arm()));
    let picked = |model: &Model| {
        let scene = Scene::new(model.pose(&mut model.state()), None, SceneOptions::default());
        scene.pick(&Figure::new(model, Detail::Coarse), [0.05, 0.22, 1.0], [0.0, 0.0, -1.0]).map(|(part, _)| part)
    };
    assert_eq!([picked(&plain), picked(&broad)], [None, Some(Part::Muscle(broad.muscle("biceps").unwrap()))]);

    let sandbox = Sandbox::new();
    sandbox.write("plain.toml", format!("{ARM}radius = 0.015\nbelly = [0.1, 0.8]"));
    sandbox.write("broad.toml", format!("{}belly = [0.1, 0.8]", sheet_arm()));
    let [plain, broad] =
        ["plain", "broad"].map(|name| sandbox.run(&format!("pose {name}.toml --contract biceps=0.6 --json")));
    assert_eq!(plain.json(), broad.json());
}

#[test]
fn an_exported_sheet_is_as_wide_as_its_origin() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", sheet_arm()).write("bend.toml", "[[step]]\ncontract = 'biceps'\nover = 1");
    sandbox.run("export arm.toml bend.toml -o arm.gltf").succeeded();
    let file: serde_json::Value = serde_json::from_str(&sandbox.read("arm.gltf")).unwrap();
    let index = |value: &serde_json::Value| value.as_u64().unwrap() as usize;
    let node = file["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "biceps").unwrap();
    let mesh = &file["meshes"][index(&node["mesh"])];
    let positions = &file["accessors"][index(&mesh["primitives"][0]["attributes"]["POSITION"])];
    let extent = |axis: usize| {
        let [low, high, scale] =
            [&positions["min"], &positions["max"], &node["scale"]].map(|own| own[axis].as_f64().unwrap());
        (high - low) * scale
    };
    assert_near(extent(0).max(extent(2)), 0.16, 0.02);
    assert_eq!(mesh["extras"]["targetNames"][0], "contraction");
}

#[test]
fn a_bad_sheet_is_refused_with_its_line() {
    let second_point = r#"{ bone = "upper_arm", at = [0.08, 0.27, 0.03] },"#;
    for (from, to, line, saying) in [
        (second_point, "", 19, "two points or more"),
        (second_point, r#"{ bone = "uper_arm" },"#, 20, "upper_arm"),
        ("[0.08, 0.27", "[-0.08, 0.27", 19, "in one place"),
        (second_point, &second_point.repeat(17), 19, "limit of 16"),
        (SHEET, "thickest = 0.3", 19, "add `bend = true`"),
    ] {
        let sandbox = Sandbox::new();
        let outcome = sandbox.write("arm.toml", edited(&sheet_arm(), from, to)).run("check arm.toml");
        assert!(outcome.stderr.contains(&format!("arm.toml:{line}:")), "{}", outcome.stderr);
        outcome.failed(1, saying);
    }
}

#[test]
fn an_imported_belly_has_the_volume_of_its_force_and_its_fibres() {
    let text = r#"<mujoco><worldbody><site name="from" pos="0 0.03 0.5"/>
        <body><joint axis="1 0 0" range="0 90"/><geom size="0.01"/><site name="to" pos="0 0.03 -0.05"/></body></worldbody>
        <tendon><spatial name="cord"><site site="from"/><site site="to"/></spatial></tendon>
        <actuator><muscle name="vastus" tendon="cord" force="3000" lengthrange="0.5 0.56" range="0.6 1.2"/></actuator></mujoco>"#;
    let pose = Sandbox::new().write("leg.xml", text).run("pose leg.xml --json").json();
    let belly = &pose["muscles"].as_object().unwrap().values().next().unwrap()["belly"];
    let [radius, length] = ["radius", "length"].map(|key| belly[key].as_f64().unwrap());
    // 6 cm of travel are 0.6 optimal lengths, so the fibres are 10 cm long. 3,000 N at 0.6 MPa need 50 cm².
    assert_near(2.0 / 3.0 * PI * radius * radius * length, 500e-6, 1e-6);
}
