//! Small characters and captures, written by the tests themselves.

use std::f64::consts::FRAC_1_SQRT_2;

use base64::Engine;
use nalgebra::{Matrix4, UnitQuaternion};
use serde_json::{Value, json};

use crate::harness::Vec3;

/// A person in a T pose, in centimetres: each joint's offset, for the trunk and the left side.
const TRUNK: [[f64; 3]; 5] = [[0.0; 3], [0.0, 12.0, 0.0], [0.0, 20.0, 0.0], [0.0, 22.0, 0.0], [0.0, 9.0, 0.0]];
const LEG: [[f64; 3]; 4] = [[9.0, -4.0, 0.0], [0.0, -40.0, 0.0], [0.0, -42.0, 0.0], [0.0, -5.0, 13.0]];
const ARM: [[f64; 3]; 4] = [[3.0, 17.0, 0.0], [15.0, 0.0, 0.0], [29.0, 0.0, 0.0], [25.0, 0.0, 0.0]];

/// The trunk, a leg and an arm in three conventions. `{}` stands for the side. In the first, `Shoulder` is the collarbone
/// and `Leg` the shin; in the second, `Shoulder` is the upper arm and `Hip` the thigh; the third says nothing.
pub const NAMINGS: [&str; 3] = [
    "rig:Hips rig:Spine rig:Spine1 rig:Neck rig:Head rig:{}UpLeg rig:{}Leg rig:{}Foot rig:{}ToeBase rig:{}Shoulder rig:{}Arm rig:{}ForeArm rig:{}Hand",
    "Hips Chest Chest2 Neck Head {}Hip {}Knee {}Ankle {}Toe {}Collar {}Shoulder {}Elbow {}Wrist",
    "a b c d e {#}1 {#}2 {#}3 {#}4 {#}5 {#}6 {#}7 {#}8",
];

pub fn joint_name(naming: &str, index: usize, is_left: bool) -> String {
    let [word, letter] = if is_left { ["Left", "p"] } else { ["Right", "q"] };
    naming.split(' ').nth(index).unwrap().replace("{}", word).replace("{#}", letter)
}

/// A second of capture. The person stands still, while the left arm comes down by 60° and its elbow bends forwards by 90°.
pub fn capture(naming: &str, is_z_up: bool) -> String {
    let place = |[x, y, z]: [f64; 3]| if is_z_up { format!("{x} {} {y}", -z) } else { format!("{x} {y} {z}") };
    let open = |name: String, offset| {
        format!("JOINT {name}\n{{\nOFFSET {}\nCHANNELS 3 Zrotation Xrotation Yrotation\n", place(offset))
    };
    let close = |tip, count: usize| format!("End Site\n{{\nOFFSET {}\n}}\n{}", place(tip), "}\n".repeat(count));
    let limbs = |offsets: [[f64; 3]; 4], first: usize, tip: [f64; 3]| {
        [1.0, -1.0].map(|sign: f64| {
            let joint = |(index, [x, y, z]): (usize, [f64; 3])| {
                open(joint_name(naming, first + index, sign > 0.0), [sign * x, y, z])
            };
            offsets.into_iter().enumerate().map(joint).collect::<String>() + &close([sign * tip[0], tip[1], tip[2]], 4)
        })
    };
    let trunk = |index: usize| open(joint_name(naming, index, true), TRUNK[index]);
    let mut text = format!(
        "HIERARCHY\nROOT {}\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n",
        joint_name(naming, 0, true)
    );
    text +=
        &[trunk(1), trunk(2), limbs(ARM, 9, [17.0, 0.0, 0.0]).concat(), trunk(3), trunk(4), close([0.0, 17.0, 0.0], 4)]
            .concat();
    text += &(limbs(LEG, 5, [0.0, 0.0, 6.0]).concat() + "}\nMOTION\nFrames: 31\nFrame Time: 0.0333333333\n");
    for frame in 0..=30 {
        let mut turns = [[0.0; 3]; 21];
        let [down, bend] = [-60.0, -90.0].map(|degrees| degrees * f64::from(frame) / 30.0);
        (turns[4], turns[5]) =
            if is_z_up { ([0.0, 0.0, -down], [bend, 0.0, 0.0]) } else { ([down, 0.0, 0.0], [0.0, 0.0, bend]) };
        text += &format!(
            "{} {}\n",
            place([0.0, 93.0, 0.0]),
            turns.as_flattened().iter().map(f64::to_string).collect::<Vec<_>>().join(" ")
        );
    }
    text
}

/// A tube of 2 m along +Y on two joints, as a `.gltf` file. Its armature is turned by 90° and scaled by 0.01, and its nodes
/// are not in the bind pose. Its clips turn the upper joint about Z to 90° in a second, each in its own way, and the last
/// slides it up by 0.5 m.
pub fn tube(is_mirrored: bool) -> Value {
    let (mut bytes, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add = |numbers: Vec<f64>, kind: &str, width: usize, component: u32| {
        let start = bytes.len();
        numbers.iter().for_each(|&own| {
            if component == 5126 {
                bytes.extend((own as f32).to_le_bytes())
            } else {
                bytes.extend((own as u16).to_le_bytes())
            }
        });
        let bound = |pick: fn(f64, f64) -> f64| {
            (0..width)
                .map(|part| numbers.iter().skip(part).step_by(width).map(|&own| f64::from(own as f32)).reduce(pick))
                .collect::<Vec<_>>()
        };
        views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": bytes.len() - start }));
        accessors.push(json!({ "bufferView": views.len() - 1, "componentType": component, "count": numbers.len() / width, "type": kind, "min": bound(f64::min), "max": bound(f64::max) }));
        accessors.len() - 1
    };
    let rings = || {
        (0..=20).flat_map(|ring| {
            (0..12).map(move |side| (f64::from(ring) / 10.0, f64::from(side) * std::f64::consts::FRAC_PI_6))
        })
    };
    let positions =
        add(rings().flat_map(|(y, angle)| [0.15 * angle.sin(), y, 0.15 * angle.cos()]).collect(), "VEC3", 3, 5126);
    let joints = add(
        rings()
            .flat_map(|(y, _)| {
                if y < 0.75 {
                    [0.0; 4]
                } else if y > 1.25 {
                    [1.0, 0.0, 0.0, 0.0]
                } else {
                    [0.0, 1.0, 0.0, 0.0]
                }
            })
            .collect(),
        "VEC4",
        4,
        5123,
    );
    let upper = |y: f64| if (0.75..1.25).contains(&y) { ((y - 0.7) / 0.6 * 64.0).round() / 64.0 } else { 0.0 };
    let weights = add(rings().flat_map(|(y, _)| [1.0 - upper(y), upper(y), 0.0, 0.0]).collect(), "VEC4", 4, 5126);
    let quad = |at: u32| {
        [
            at,
            at / 12 * 12 + (at + 1) % 12,
            at + 12,
            at + 12,
            at / 12 * 12 + (at + 1) % 12,
            at / 12 * 12 + (at + 1) % 12 + 12,
        ]
        .map(f64::from)
    };
    let indices = add((0..240).flat_map(quad).collect(), "SCALAR", 1, 5123);

    // In the armature's axes, −Z is up.
    let scale = Vec3::new(if is_mirrored { -0.01 } else { 0.01 }, 0.01, 0.01);
    let armature = UnitQuaternion::new(Vec3::x() * std::f64::consts::FRAC_PI_2).to_homogeneous()
        * Matrix4::new_nonuniform_scaling(&scale);
    let inverse = |height: f64| {
        (armature * Matrix4::new_translation(&(Vec3::z() * -height))).try_inverse().unwrap().as_slice().to_vec()
    };
    let inverses = add([inverse(0.0), inverse(100.0)].concat(), "MAT4", 16, 5126);
    let times = add(vec![0.0, 1.0], "SCALAR", 1, 5126);
    let [still, bent] = [[0.0, 0.0, 0.0, 1.0], [0.0, FRAC_1_SQRT_2 * scale.x.signum(), 0.0, FRAC_1_SQRT_2]];
    let plain = add([still, bent].concat(), "VEC4", 4, 5126);
    let cubic = add([[0.0; 4], still, [0.0; 4], [0.0; 4], bent, [0.0; 4]].concat(), "VEC4", 4, 5126);
    let slide = add(vec![0.0, 0.0, -100.0, 0.0, 0.0, -150.0], "VEC3", 3, 5126);
    let clip = |name: &str, output: usize, interpolation: &str, path: &str| json!({ "name": name, "samplers": [{ "input": times, "output": output, "interpolation": interpolation }], "channels": [{ "sampler": 0, "target": { "node": 2, "path": path } }] });
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&bytes));
    json!({
        "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "rotation": [FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2], "scale": scale.as_slice(), "children": [1, 3] },
            { "name": "base", "children": [2] },
            { "translation": [0, 0, -100], "rotation": [0.6, 0, 0, 0.8] },
            { "name": "tube", "mesh": 0, "skin": 0 },
        ],
        "skins": [{ "joints": [1, 2], "inverseBindMatrices": inverses }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights }, "indices": indices, "material": 0 }] }],
        "materials": [{ "name": "paint", "pbrMetallicRoughness": { "baseColorFactor": [0.1, 0.2, 0.9, 1] } }],
        "animations": [clip("linear", plain, "LINEAR", "rotation"), clip("step", plain, "STEP", "rotation"), clip("cubic", cubic, "CUBICSPLINE", "rotation"), clip("slide", slide, "LINEAR", "translation")],
        "buffers": [{ "byteLength": bytes.len(), "uri": uri }], "bufferViews": views, "accessors": accessors,
    })
}
