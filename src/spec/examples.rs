//! A correct use of each key, to show as the remedy for a wrong one.

pub(super) fn example(key: &str) -> String {
    let value = match key {
        "group" | "step" | "track" | "repeat" | "rope" | "prop" | "soft_body" => {
            return format!("[[{key}]] on a line of its own, then its keys");
        }
        "bone" => return r#"[[bone]] to start a bone, or bone = "forearm" to name one"#.to_owned(),
        "wrap" => return r#"[[wrap]] to start a surface, or { wrap = "elbow" } in `via` to use one"#.to_owned(),
        "muscle" => return r#"[[muscle]] to start a muscle, or muscle = "biceps" to name one"#.to_owned(),
        "at" => return "at = [0, 0.3, 0] in a point or a reach, or at = 1.5 (seconds) in a step".to_owned(),
        "name" | "parent" => r#""upper_arm""#,
        "description" => r#""Any text""#,
        "extras" => "{ anything = 1 }",
        "start" | "end" | "offset" | "pivot" => "[0, 0.3, 0]",
        "axis" | "facing" | "turn" | "slide" | "side" => "[1, 0, 0]",
        "size" => "0.2, or a list: [width, depth] on a bone, and [x, y, z] elsewhere",
        "from" | "to" => r#"[0, 1, 0] or { bone = "hand", along = 1 } on a rope, or seconds in a repeat"#,
        "physics" => "{ gravity = [0, -9.81, 0] }",
        "gravity" | "push" => "[0, -9.81, 0]",
        "walls" => "{ x = [-1, 1], z = [-1, 1] }",
        "region" => r#"[{ at = [0, 1, 0], size = 0.1, pin = "hand" }]"#,
        "springs" => "{ stiffness = 5000 }",
        "poke" => r#"{ name = "jelly", push = [0, -2, 0] } in a step, or { falloff = "linear" } in a soft body"#,
        "text" => r#"["Name", "Role"]"#,
        "mesh" | "file" => r#""shape.obj""#,
        "radii" => "[0.03, 0.02, 0.02]",
        "rotation" => "[0, 90, 0]",
        "rule" => r#""continuous""#,
        "when" => r#"{ coordinate = "knee", range = [30, 120] }"#,
        "pose" => "{ elbow = 90 }",
        "reach" => r#"{ bone = "hand", at = [0.3, 1.5, 0.3] }"#,
        "polynomial" => "[0, 0.5, 0.01]",
        "coordinates" => r#"[{ name = "knee", range = [0, 120] }]"#,
        "motions" => r#"[{ turn = [1, 0, 0], coordinate = "knee" }]"#,
        "texture" => r#""picture.png""#,
        "style" => r#""links""#,
        "falloff" => r#""linear""#,
        "cut" | "attach" | "pin" => r#""a_name""#,
        "joint" => r#"{ type = "hinge", axis = [1, 0, 0], range = [0, 90] }"#,
        "type" => r#""hinge""#,
        "shape" => r#""long""#,
        "range" | "x" | "y" | "z" => "[-30, 90]",
        "tx" | "ty" | "tz" => "[-0.5, 0.5]",
        "follows" => r#"{ coordinate = "knee", ratio = 0.5 }"#,
        "coordinate" => r#""elbow""#,
        "origin" | "tendon" => r#"{ bone = "forearm", along = 0.2, offset = [0, 0, 0.02] }"#,
        "via" => r#"[{ bone = "forearm", along = 0.1, offset = [0, 0, 0.02] }]"#,
        "moves" => r#"["elbow"], or moves = { elbow = 1, shoulder = 0.2 }"#,
        "belly" => "[0.1, 0.7]",
        "color" | "ink" => r##""#b5332e", or color = [0.7, 0.2, 0.2]"##,
        "key" | "mirror_key" => r#""Q", or a digit in quotes: "1""#,
        "mirror" | "loop" | "flat" | "clip" | "detachable" | "draggable" | "locked" | "inside" | "proportional" => {
            "true"
        }
        "muscles" | "contract" | "release" => r#"["biceps", "deltoid"]"#,
        "weights" => "[1, 0.5]",
        "skeleton" => r#""../skeletons/arm.toml""#,
        "ease" => r#""smooth""#,
        "keys" | "curve" | "spline" | "lines" => "[[0, 0], [1, 0.5]]",
        "ground" => r#"{ feet = ["foot_l", "foot_r"] } in a sequence, or a height or false in [physics]"#,
        "feet" => r#"["foot_l", "foot_r"]"#,
        "times" | "spans" | "pulley" | "links" | "substeps" | "resolution" => "3",
        _ => "0.5",
    };
    format!("{key} = {value}")
}
