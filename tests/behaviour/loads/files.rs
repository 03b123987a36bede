//! The files that loads read and write: measured forces, tables, recorded activations and glTF.

use serde_json::Value;

use super::{GRAVITY, LEVER, PLATES, number, plate_table, recording};
use crate::harness::{Sandbox, assert_near, edited, test_model};

/// The lever, held at 30° from second 2 to second 3.
fn held_lever() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("lever.toml", LEVER).write("held.csv", recording("hinge", [2.0, 3.0], |_| vec![30.0]));
    sandbox
}

#[test]
fn a_measured_force_and_its_torque_are_turned_from_opensims_axes() {
    let sandbox = held_lever();
    sandbox.write("plates.xml", PLATES).write("plates.csv", plate_table([0.0, 4.0]));
    let loads = sandbox.run("loads lever.toml held.csv --forces plates.xml --time 2.5 --json").json();
    assert_near(number(&loads, "/coordinates/hinge/moment"), 0.4 * GRAVITY * 0.5 - 25.0 * 0.4 - 0.5, 1e-6);
    assert_near(number(&loads, "/ground/rod/2"), 25.0, 1e-9);

    // In the rod's own axes, the force turns with it, and its point is measured from the hinge.
    sandbox.write("plates.xml", PLATES.replace(">ground<", ">rod<"));
    let loads = sandbox.run("loads lever.toml held.csv --forces plates.xml --time 2.5 --json").json();
    assert_near(number(&loads, "/coordinates/hinge/moment"), 0.4 * GRAVITY * 0.5 + 25.0 * 0.6 - 0.5, 1e-6);
}

#[test]
fn a_table_has_a_row_for_each_of_a_recordings_frames_or_a_sequences() {
    let sandbox = held_lever();
    sandbox.write("plates.xml", PLATES).write("plates.csv", plate_table([0.0, 4.0]));
    sandbox.run("loads lever.toml held.csv --forces plates.xml -o out.csv").succeeded();
    let table = sandbox.read("out.csv");
    let rows: Vec<&str> = table.lines().collect();
    let header =
        "time,hinge.moment,hinge.reserve,lifter.activation,lifter.force,ground.rod.x,ground.rod.y,ground.rod.z";
    assert_eq!((rows[0], rows.len()), (header, 102));
    assert!(rows[1].starts_with("2.0,") && rows[101].starts_with("3.0,"));

    sandbox.write("lever.toml", edited(LEVER, "lifter", "=lifter")).write("wait.toml", "duration = 2");
    sandbox.run("loads lever.toml wait.toml --fps 5 -o out.sto").succeeded();
    assert!(sandbox.read("out.sto").contains("nRows=11\nnColumns=5\n"));
    sandbox.run("loads lever.toml wait.toml -o out.csv").succeeded();
    assert!(sandbox.read("out.csv").contains(",'=lifter.activation,"));
}

#[test]
fn the_summary_ranks_the_muscles_and_names_a_coordinate_that_leans_on_its_reserve() {
    let sandbox = held_lever();
    let light = sandbox.run("loads lever.toml --coordinate hinge=30").succeeded().stdout;
    assert!(light.contains("lifter") && light.contains("No coordinate leans on its reserve"), "{light}");
    let heavy = sandbox.run("loads lever.toml held.csv --hold rod@1=100").succeeded().stdout;
    let (_, leaning) = heavy.split_once("leans on its reserve").unwrap();
    assert!(leaning.contains("hinge") && leaning.contains("101 of 101"), "{heavy}");
}

#[test]
fn an_imported_model_has_the_masses_of_its_file_and_the_same_loads_once_converted() {
    let sandbox = Sandbox::new();
    let body = "<body name='rod' pos='0 0 1'><joint name='swing' axis='0 1 0'/>\
        <geom type='box' size='0.25 0.02 0.01' pos='0.3 0 0'/></body>";
    sandbox.write("rod.xml", format!("<mujoco><option gravity='0 0 -3'/><worldbody>{body}</worldbody></mujoco>"));
    let (loads, mass) = (sandbox.run("loads rod.xml --json").json(), 1000.0 * 0.5 * 0.04 * 0.02);
    assert_near(number(&loads, "/coordinates/swing/moment"), -mass * 3.0 * 0.3, 1e-8);

    sandbox.write("hinge.osim", test_model("hinge.osim")).run("import hinge.osim -o hinge.toml").succeeded();
    let [direct, converted] = ["osim", "toml"]
        .map(|kind| sandbox.run(&format!("loads hinge.{kind} --coordinate knee_angle=-40 --json")).json());
    assert_eq!(direct, converted);
}

#[test]
fn the_strengths_of_an_older_import_are_taken_as_newtons_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("new.toml", LEVER).write("old.toml", edited(LEVER, "max_force = 1000", "strength = 1000"));
    let [new, old] = ["new", "old"].map(|name| sandbox.run(&format!("loads {name}.toml --coordinate hinge=30 --json")));
    assert!(old.stderr.contains("old.toml:20") && old.stderr.contains("newtons"), "{}", old.stderr);
    assert_eq!(old.json(), new.json());
}

/// The names of the belly's morph targets, and its weights at each key of the first clip.
fn belly_weights(sandbox: &Sandbox, arguments: &str) -> (Value, Vec<f32>) {
    sandbox.run(&format!("export {arguments} -o out.glb")).succeeded();
    let bytes = std::fs::read(sandbox.path("out.glb")).unwrap();
    let glb = gltf::Glb::from_slice(&bytes).unwrap();
    let document: Value = serde_json::from_slice(&glb.json).unwrap();
    let (clip, index) = (&document["animations"][0], |value: &Value| value.as_u64().unwrap_or(0) as usize);
    let channel = clip["channels"].as_array().unwrap().iter().find(|own| own["target"]["path"] == "weights").unwrap();
    let accessor = &document["accessors"][index(&clip["samplers"][index(&channel["sampler"])]["output"])];
    let start =
        index(&document["bufferViews"][index(&accessor["bufferView"])]["byteOffset"]) + index(&accessor["byteOffset"]);
    let floats = &glb.bin.unwrap()[start..start + 4 * index(&accessor["count"])];
    let belly = document["meshes"].as_array().unwrap().iter().find(|mesh| mesh["name"] == "belly").unwrap();
    (belly["extras"]["targetNames"].clone(), floats.as_chunks().0.iter().map(|&own| f32::from_le_bytes(own)).collect())
}

#[test]
fn gltf_carries_estimated_or_recorded_activations_beside_the_contractions() {
    let sandbox = held_lever();
    let loads = sandbox.run("loads lever.toml held.csv --hold rod=4 --json").json();
    let (names, weights) = belly_weights(&sandbox, "lever.toml held.csv --color effort --hold rod=4");
    assert_eq!(names, serde_json::json!(["contraction", "activation"]));
    assert_near(weights[1].into(), number(&loads, "/muscles/lifter/activation"), 1e-6);

    for column in ["lifter", "Lifter.activation", "/forceset/lifter/activation"] {
        sandbox.write("emg.csv", recording(column, [0.0, 4.0], |time| vec![0.25 * time]));
        for arguments in ["--activations emg.csv", "emg.csv"] {
            let (_, weights) = belly_weights(&sandbox, &format!("lever.toml held.csv {arguments}"));
            assert_eq!([&weights[..2], &weights[weights.len() - 2..]], [[0.0, 0.5], [0.0, 0.75]]);
        }
    }
    sandbox.write("pull.toml", "step = [{ contract = 'lifter', over = 1 }]");
    assert_eq!(belly_weights(&sandbox, "lever.toml pull.toml").0, serde_json::json!(["contraction"]));
}
