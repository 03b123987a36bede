//! Characters and captures that cannot be read.

use base64::Engine;
use serde_json::{Value, json};

use super::rigs::{NAMINGS, capture, tube};
use crate::harness::{ARM, Sandbox, edited};

/// Adds an item to one of the file's lists, and returns its index.
fn push(list: &mut Value, item: Value) -> usize {
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

/// Adds an accessor with a buffer of its own, and returns its index.
fn add_vectors(file: &mut Value, numbers: &[f32], width: usize) -> usize {
    let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&bytes));
    let buffer = push(&mut file["buffers"], json!({ "byteLength": bytes.len(), "uri": uri }));
    let view = push(&mut file["bufferViews"], json!({ "buffer": buffer, "byteLength": bytes.len() }));
    let (kind, count) = (format!("VEC{width}"), numbers.len() / width);
    push(&mut file["accessors"], json!({ "bufferView": view, "componentType": 5126, "count": count, "type": kind }))
}

#[track_caller]
fn assert_refused(file: &Value, saying: &str) {
    Sandbox::new().write("tube.gltf", file.to_string()).run("check tube.gltf").failed(1, saying);
}

#[test]
fn a_bad_gltf_file_gets_its_cause() {
    let changes: [(&str, Value, &str); 9] = [
        ("/buffers/0/uri", json!("gone.bin"), "needs a buffer"),
        ("/buffers/0/uri", json!("https://example.com/tube.bin"), "not a path relative to it"),
        ("/buffers/0/byteLength", json!(1_000_000), "is cut short"),
        ("/accessors/0/count", json!(100_000), "lies outside its buffer"),
        ("/accessors/1/componentType", json!(5126), "wrong type for joints"),
        ("/animations/0/channels/0/target/node", json!(99), "not there"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "not there"),
        ("/nodes/1/children", json!([0, 2]), "cycle"),
        ("/asset/version", json!("1.0"), "version 2"),
    ];
    for (place, value, saying) in changes {
        let mut file = tube(false);
        *file.pointer_mut(place).unwrap() = value;
        assert_refused(&file, saying);
    }
    let sandbox = Sandbox::new();
    let mut file = tube(false);
    sandbox.write("tube.gltf", file.to_string()).run("pose tube.gltf --clip cubik").failed(1, "did you mean `cubic`?");
    sandbox.run("import tube.gltf --muscles human -o tube.toml").failed(1, "--muscles generic");
    sandbox.run("export tube.gltf -o whole.glb").succeeded();
    sandbox
        .write("cut.glb", &std::fs::read(sandbox.path("whole.glb")).unwrap()[..900])
        .run("check cut.glb")
        .failed(1, "is cut short");
    sandbox.write("hero.fbx", "Kaydara FBX Binary").run("check hero.fbx").failed(1, "export it as glTF");

    file["images"] = json!([{ "uri": "gone.png" }]);
    assert!(
        sandbox
            .write("tube.gltf", file.to_string())
            .run("check tube.gltf")
            .succeeded()
            .stderr
            .contains("needs a texture")
    );
    (file["skins"], file["nodes"][3]) = (json!([]), json!({ "mesh": 0 }));
    sandbox.write("tube.gltf", file.to_string()).run("check tube.gltf").failed(1, "has no skin");
    file["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    sandbox.write("tube.gltf", file.to_string()).run("check tube.gltf").failed(1, "KHR_draco_mesh_compression");
}

#[test]
fn a_gltf_mesh_with_numbers_that_cannot_be_is_refused() {
    for (attribute, width, saying) in
        [("TEXCOORD_0", 2, "texture coordinate is not finite"), ("COLOR_0", 3, "colour is not finite")]
    {
        let mut file = tube(false);
        let count = file["accessors"][0]["count"].as_u64().unwrap() as usize;
        let accessor = add_vectors(&mut file, &vec![f32::NAN; count * width], width);
        file["meshes"][0]["primitives"][0]["attributes"][attribute] = accessor.into();
        assert_refused(&file, saying);
    }

    let mut file = tube(false);
    let mut endless = file["accessors"][0].clone();
    endless["count"] = u64::MAX.into();
    let positions = push(&mut file["accessors"], endless);
    push(&mut file["meshes"][0]["primitives"], json!({ "attributes": { "POSITION": positions } }));
    assert_refused(&file, "limit of 2000000 vertices");
}

#[test]
fn a_gltf_file_that_names_the_same_data_over_and_over_is_past_a_limit() {
    const BYTES: usize = 16 << 20;
    let mut file = tube(false);
    let buffer = push(&mut file["buffers"], json!({ "byteLength": BYTES, "uri": "large.bin" }));
    let view = push(&mut file["bufferViews"], json!({ "buffer": buffer, "byteLength": BYTES }));
    file["images"] = vec![json!({ "bufferView": view, "mimeType": "image/png" }); 100].into();
    let sandbox = Sandbox::new();
    sandbox.write("large.bin", vec![0_u8; BYTES]).write("tube.gltf", file.to_string());
    sandbox.run("check tube.gltf").failed(1, "limit of 1024 MB");
}

#[test]
fn a_clip_whose_scales_multiply_past_all_bounds_is_neither_imported_nor_played() {
    let mut file = tube(false);
    let sandbox = Sandbox::new();
    sandbox.write("tube.gltf", file.to_string()).run("import tube.gltf --muscles none -o tube.toml").succeeded();

    let (times, scales) = (
        file["animations"][0]["samplers"][0]["input"].clone(),
        add_vectors(&mut file, &[1.0, 1.0, 1.0, 1e9, 1e9, 1e9], 3),
    );
    let (mut top, mut channels) = (0, Vec::new());
    for _ in 0..40 {
        top = push(&mut file["nodes"], json!({ "children": [top] }));
        channels.push(json!({ "sampler": 0, "target": { "node": top, "path": "scale" } }));
    }
    file["animations"] = json!([{ "samplers": [{ "input": times, "output": scales }], "channels": channels }]);
    sandbox.write("grow.gltf", file.to_string());
    for command in ["import grow.gltf -o grow.toml", "pose tube.toml grow.gltf"] {
        sandbox.run(command).failed(1, "farther than the limit");
    }
}

#[test]
fn a_bad_bvh_file_gets_its_cause_and_its_line() {
    let good = capture(NAMINGS[1], false);
    let line_of = |part: &str| good.lines().position(|line| line.contains(part)).unwrap() + 1;
    for (text, line, saying) in [
        (edited(&good, "Frames: 31", "Frames: 40"), line_of("Frames"), "the file has 31"),
        (edited(&good, "Frames: 31", "Frames: 2"), line_of("Frames"), "the file has 31"),
        (edited(&good, "Frames: 31", "Frames: 400000"), line_of("Frames"), "limit of 20000000 numbers"),
        (good[..good.len() - 20].to_owned(), good.lines().count(), "cut short"),
        (edited(&good, "Xrotation", "Xrotaton"), line_of("Xrotation"), "such as `Xposition`"),
        (edited(&good, "0 93 0", "0 nan 0"), line_of("0 93 0"), "a number"),
        (edited(&good, "Time: 0.0333333333", "Time: 0"), line_of("Time"), "in seconds"),
    ] {
        let outcome = Sandbox::new().write("take.bvh", text).write("arm.toml", ARM).run("check arm.toml take.bvh");
        assert!(outcome.stderr.contains(&format!("take.bvh:{line}:")), "{}", outcome.stderr);
        outcome.failed(1, saying);
    }
}

#[test]
fn joints_with_very_long_names_do_not_hang_an_import() {
    let start = "a_".repeat(200_000);
    let hierarchy = format!("HIERARCHY\nROOT {start}x\n{{\nOFFSET 0 0 0\nJOINT {start}y\n{{\nOFFSET 0 1 0\n}}\n}}\n");
    let sandbox = Sandbox::new();
    sandbox.write("long.bvh", hierarchy + "MOTION\nFrames: 0\nFrame Time: 1\n");
    sandbox.run("import long.bvh --muscles none -o long.toml").succeeded();
}
