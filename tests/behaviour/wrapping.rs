//! Paths over surfaces, and bones that show meshes.

use sinew::{Detail, Figure, Model, Part, Scene, SceneOptions};

use crate::harness::{ARM, Sandbox, TRICEPS, Vec3, assert_near, coordinate, edited, length, model, set, test_model};

const SURFACES: [&str; 5] = [
    "type = 'cylinder'\nradius = 0.03\naxis = [1, 0, 0]\nside = [0, -1, -1]",
    "type = 'sphere'\nradius = 0.03\nside = [0, -1, -1]",
    "type = 'ellipsoid'\nradii = [0.12, 0.03, 0.03]\nside = [0, -1, -1]",
    "type = 'ellipsoid'\nradii = [0.15, 0.025, 0.035]\nside = [0, -1, -1]",
    "type = 'torus'\nradius = 0.02\ntube = 0.008\naxis = [0, 1, 0]",
];

/// The design's arm, with a triceps from 0.2 m above the elbow to 0.1 m below it, over a surface there.
fn arm(surface: &str, aside: f64) -> Model {
    model(&format!(
        "{ARM}[[wrap]]\nname = 'w'\nbone = 'upper_arm'\nalong = 1\n{surface}
        [[muscle]]\nname = 'triceps'\nproportional = true\nvia = [{{ wrap = 'w' }}]
        origin = {{ bone = 'upper_arm', at = [0, 0.2, -0.03] }}
        tendon = {{ bone = 'forearm', at = [{aside}, -0.1, -0.03] }}"
    ))
}

#[test]
fn a_tendon_over_a_round_joint_gains_the_arc() {
    let narrow = SURFACES[2].replace("0.12", "0.02");
    for surface in SURFACES[..3].iter().chain([&narrow.as_str()]) {
        let model = arm(surface, 0.0);
        for angle in [0.0, 1.0, 60.0, 145.0_f64] {
            assert_near(length(&model, "triceps", &[("elbow", angle)]), 0.3 + 0.03 * angle.to_radians(), 1e-6);
        }
    }
    let unrolled = (0.3 + 0.03 * 2.0_f64).hypot(0.04);
    assert_near(length(&arm(SURFACES[0], 0.04), "triceps", &[("elbow", 2f64.to_degrees())]), unrolled, 1e-9);
}

#[test]
fn lengths_are_continuous_match_the_drawn_path_and_give_the_moment_arms() {
    // The first of these is too round to hold a taut tendon. The others take in the tendon's end, and let it choose its side.
    let more =
        [&SURFACES[3].replace("0.15", "0.04"), &SURFACES[0].replace("0.03", "0.12"), "type = 'sphere'\nradius = 0.035"];
    for surface in SURFACES.into_iter().chain(more) {
        let model = arm(surface, 0.01);
        let (triceps, measured) =
            (model.muscle("triceps").unwrap(), |angle| length(&model, "triceps", &[("elbow", angle)]));
        for angle in (1..=289).map(|step| f64::from(step) * 0.5 - 0.23) {
            assert_near(measured(angle + 0.5), measured(angle), 0.13 * 0.5f64.to_radians());
            let mut state = set(&model, &[("elbow", angle)]);
            let pose = model.pose(&mut state);
            let drawn: f64 =
                pose.path(triceps).windows(2).map(|ends| (Vec3::from(ends[1]) - Vec3::from(ends[0])).norm()).sum();
            assert_near(drawn / measured(angle), 1.0, 3e-4);
            let (.., arm) = pose.moment_arms().into_iter().find(|&(muscle, ..)| muscle == triceps).unwrap();
            assert_near(arm, (measured(angle - 0.01) - measured(angle + 0.01)) / 0.02f64.to_radians(), 2e-5);
        }
    }
}

#[test]
fn no_ellipsoid_lets_a_tendon_jump_off_its_side() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let radii = [0.015 + 0.06 * random.f64(), 0.02 + 0.02 * random.f64(), 0.02 + 0.02 * random.f64()];
        let (axis, aside) = ([0.4 * random.f64(), 0.4 * random.f64(), 1.0], 0.03 * random.f64().powi(2));
        let model =
            arm(&format!("type = 'ellipsoid'\nradii = {radii:?}\naxis = {axis:?}\nside = [0, -1, -0.4]"), aside);
        let measured = |angle: f64| length(&model, "triceps", &[("elbow", angle)]);
        for start in (0..145).map(f64::from) {
            // Halving towards the greater change leaves a jump as large as it was.
            let [mut low, mut high] = [start, start + 1.0].map(|angle| (angle, measured(angle)));
            while (high.1 - low.1).abs() > 2e-5
                && high.0 - low.0 > 1e-4
                && (high.1 - low.1).abs() > 1e-3 * (high.0 - low.0)
            {
                let middle = (0.5 * (low.0 + high.0), measured(0.5 * (low.0 + high.0)));
                *(if (middle.1 - low.1).abs() > (high.1 - middle.1).abs() { &mut high } else { &mut low }) = middle;
            }
            assert!(high.0 - low.0 > 1e-4, "{radii:?} {axis:?} {aside} jumps from {low:?} to {high:?}");
        }
        assert!(measured(145.0) > 0.34, "{radii:?} {axis:?} {aside} has slipped off");
    }
}

#[test]
fn a_side_that_lets_the_path_slip_off_gets_a_warning() {
    let text = |side: &str| {
        format!(
            "{ARM}[[wrap]]\nname = 'w'\nbone = 'upper_arm'\nalong = 1\n{}\n{TRICEPS}via = [{{ wrap = 'w' }}]",
            SURFACES[0].replace("[0, -1, -1]", side).replace("0.03", "0.015")
        )
    };
    assert!(model(&text("[0, -1, -0.2]")).warnings().is_empty());
    // The tendon's end lies 37.6° behind the forearm, and so passes +Z at 127.6°.
    assert!(model(&text("[0, 0, -1]")).warnings()[0].message().contains("where `elbow` is 127.6°"));
}

#[test]
fn a_path_settles_over_two_surfaces_with_no_point_between() {
    let roller = |name: &str, y: f64| {
        format!(
            "[[wrap]]\nname = '{name}'\nbone = 'upper_arm'\nat = [0, {y}, 0]\n{}\n",
            SURFACES[0].replace("-1, -1", "0, -1")
        )
    };
    let model = model(&format!(
        "{ARM}{}{}[[muscle]]\nname = 'belt'\nvia = [{{ wrap = 'a' }}, {{ wrap = 'b' }}]
        origin = {{ bone = 'upper_arm', at = [0, 0.23, 0.1] }}\ntendon = {{ bone = 'forearm', at = [0, 0.07, 0.1] }}\nmoves = []",
        roller("a", 0.2),
        roller("b", 0.1)
    ));
    assert_near(length(&model, "belt", &[]), 0.3 + 0.03 * std::f64::consts::PI, 1e-9);
}

/// The length of a path past a sphere of radius 0.03 at the elbow. `path` holds its keys `via` and `tendon`.
fn past_sphere(sphere: &str, origin: [f64; 3], path: &str) -> f64 {
    let text = format!(
        "{ARM}[[wrap]]\nname = 'w'\nbone = 'upper_arm'\nalong = 1\ntype = 'sphere'\nradius = 0.03\n{sphere}
        [[muscle]]\nname = 'm'\nmoves = []\norigin = {{ bone = 'upper_arm', at = {origin:?} }}\n{path}"
    );
    length(&model(&text), "m", &[])
}

/// Two tangents and the arc between them, from (−0.1, `height`) over the top of that sphere to (0.1, `height`).
fn over_the_top(height: f64) -> f64 {
    let distance = height.hypot(0.1);
    2.0 * (distance.powi(2) - 0.03_f64.powi(2)).sqrt() + 0.06 * (0.1_f64.atan2(height) - (0.03 / distance).acos())
}

#[test]
fn a_sphere_takes_the_span_that_it_lengthens_least() {
    let path = "via = [{ wrap = 'w', spans = 2 }, { bone = 'forearm', at = [0.1, 0.02, 0] }]
        tendon = { bone = 'forearm', at = [-0.1, -0.01, 0] }";
    assert_near(past_sphere("", [-0.1, 0.02, 0.0], path), over_the_top(0.02) + 0.2_f64.hypot(0.03), 1e-9);
}

#[test]
fn by_opensims_rule_a_path_that_cuts_a_sphere_goes_the_long_way_to_its_side() {
    let path = "via = [{ wrap = 'w' }]\ntendon = { bone = 'forearm', at = [0.1, -0.01, 0] }";
    assert_near(past_sphere("side = [0, 1, 0]\nrule = 'opensim'", [-0.1, -0.01, 0.0], path), over_the_top(-0.01), 1e-9);
}

#[test]
fn a_wrapped_muscle_turns_its_joint_to_where_it_is_shortest_in_the_whole_range() {
    // At rest it pulls towards −30°, but its ends come nearest at 200°.
    let (sine, cosine) = 200_f64.to_radians().sin_cos();
    let text = format!(
        "{}[[wrap]]\nname = 'w'\nbone = 'upper_arm'\nat = [1, 1, 1]\ntype = 'sphere'\nradius = 0.01
        [[muscle]]\nname = 'm'\nproportional = true\nvia = [{{ wrap = 'w' }}]
        origin = {{ bone = 'upper_arm', at = [0, {}, {}] }}\ntendon = {{ bone = 'forearm', at = [0, -0.1, 0] }}",
        edited(ARM, "[0, 145]", "[-30, 300]"),
        -0.2 * cosine,
        0.2 * sine
    );
    assert_near(coordinate(&model(&text), "elbow", &[("m", 1.0)]), 200.0, 0.5);
}

#[test]
fn a_bone_shows_each_kind_of_mesh_and_a_missing_one_is_a_warning() {
    let stl = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n";
    let sandbox = Sandbox::new();
    sandbox
        .write("b.vtp", test_model("zlib.vtp"))
        .write("a.vtp", test_model("shin.vtp"))
        .write("a.stl", stl)
        .write(
            "two.STL",
            format!(
                "{stl}{}",
                stl.to_uppercase().replace("0 0 0", "1 1 0").replace("0 0 1", "NAN NAN NAN").replace('\n', "\r\n")
            ),
        )
        .write("a.obj", "v 0 0 0\nv 1 0 0\r\nv 0 1 0\rf 1 2 3");
    let load = |file: &str| {
        sandbox.write("arm.toml", edited(ARM, "end = [0, 0, 0]", &format!("end = [0, 0, 0]\nmesh = '{file}'")));
        Model::load(sandbox.path("arm.toml")).unwrap()
    };
    // A pyramid on a square, a unit square, and half of one.
    let pyramid_area = 0.02 * 0.02 + 2.0 * 0.02 * 0.2_f64.hypot(0.01);
    for (file, triangles, area, least, greatest) in [
        ("a.vtp", 6, pyramid_area, [-0.01, -0.2, -0.01], [0.01, 0.0, 0.01]),
        ("b.vtp", 2, 1.0, [0.0; 3], [1.0, 1.0, 0.0]),
        ("a.stl", 1, 0.5, [0.0; 3], [1.0, 1.0, 0.0]),
        ("two.STL", 2, 1.0, [0.0; 3], [1.0, 1.0, 0.0]),
        ("a.obj", 1, 0.5, [0.0; 3], [1.0, 1.0, 0.0]),
    ] {
        let model = load(file);
        assert!(model.warnings().is_empty(), "{file}");
        let drawn = drawn_triangles(&model, "upper_arm");
        assert_eq!(drawn.len(), triangles, "{file}");
        assert_near(drawn.iter().map(|[a, b, c]| 0.5 * (b - a).cross(&(c - a)).norm()).sum(), area, 1e-6);
        let corners = drawn.iter().flatten().copied();
        assert_near((corners.clone().reduce(|a, b| a.inf(&b)).unwrap() - Vec3::from(least)).norm(), 0.0, 1e-6);
        assert_near((corners.reduce(|a, b| a.sup(&b)).unwrap() - Vec3::from(greatest)).norm(), 0.0, 1e-6);
    }
    sandbox.write("point.obj", "v 0 0 0\nv 0 0 0\nv 1 0 0\nf 1 2 3");
    assert!(load("point.obj").warnings()[0].message().contains("no faces with any area"));
    let missing = load("b.obj");
    assert!(matches!(missing.warnings(), [warning] if warning.message().contains("b.obj")));
    assert!(drawn_triangles(&missing, "upper_arm").len() > 50, "its shape stands in");
}

/// In the world, at rest.
fn drawn_triangles(model: &Model, bone: &str) -> Vec<[Vec3; 3]> {
    let figure = Figure::new(model, Detail::Coarse);
    let scene = Scene::new(model.pose(&mut model.state()), None, SceneOptions::default());
    let shape = scene.shapes().iter().find(|shape| shape.part() == Part::Bone(model.bone(bone).unwrap())).unwrap();
    let (mesh, to_world) = (scene.mesh(&figure, shape.mesh()), nalgebra::Matrix4::from(shape.transform()));
    let points: Vec<Vec3> = mesh.positions().map(|own| to_world.transform_point(&own.into()).coords.cast()).collect();
    mesh.triangles().iter().map(|triangle| triangle.map(|index| points[index as usize])).collect()
}

#[test]
fn a_tendon_over_two_overlapping_cylinders_lies_on_their_hull() {
    let cylinder = |name: &str, bone: &str, y: f64| {
        format!(
            "[[wrap]]\nname = '{name}'\ntype = 'cylinder'\nbone = '{bone}'\nat = [0, {y}, 0]\nradius = 0.03\naxis = [1, 0, 0]\nside = [0, {}, -1]\n",
            -y.signum()
        )
    };
    for apart in [0.005, 0.015, 0.025] {
        let model = model(&format!(
            "{ARM}{}{}[[muscle]]\nname = 'triceps'\nproportional = true\nvia = [{{ wrap = 'a' }}, {{ wrap = 'b' }}]
            origin = {{ bone = 'upper_arm', at = [0, 0.2, -0.03] }}\ntendon = {{ bone = 'forearm', at = [0, -0.1, -0.03] }}",
            cylinder("a", "upper_arm", apart),
            cylinder("b", "forearm", -apart),
        ));
        for angle in (1..=145).map(f64::from) {
            // Two straight ends, the line between the centres, and arcs that add up to the bend.
            let between = 2.0 * apart * (0.5 * angle.to_radians()).cos();
            let hull = 0.3 - 2.0 * apart + between + 0.03 * angle.to_radians();
            assert_near(length(&model, "triceps", &[("elbow", angle)]), hull, 1e-6);
        }
    }
}

#[test]
fn check_names_the_pose_in_which_a_path_snaps_or_a_point_is_inside_its_wrap() {
    let check = |joint: &str, surface: &str| {
        let rig = format!(
            "{}[[wrap]]\nname = 'w'\nbone = 'upper_arm'\n{surface}\n[[muscle]]\nname = 'triceps'\nproportional = true
            via = [{{ wrap = 'w' }}]\norigin = {{ bone = 'upper_arm', at = [0, 0.2, -0.03] }}
            tendon = {{ bone = 'forearm', at = [0, -0.1, 0] }}",
            edited(ARM, "range = [0, 145]", joint)
        );
        Sandbox::new().write("arm.toml", rig).run("check arm.toml").succeeded().stderr
    };
    assert!(!check("range = [0, 130]", &format!("along = 1\n{}", SURFACES[0])).contains("triceps"));

    // Bent to 90°, the tendon's end is at the centre of this sphere but for 12 mm.
    let inside = check("range = [0, 90]", "at = [0, 0, 0.112]\ntype = 'sphere'\nradius = 0.02");
    assert!(inside.contains("the path of `triceps` has a point 8.0 mm inside `w`, at elbow=90"), "{inside}");

    // A path held to the back lets go when its end crosses to the front, at 90°.
    let snap =
        check("range = [0, 145]", "along = 1\ntype = 'cylinder'\nradius = 0.03\naxis = [1, 0, 0]\nside = [0, 0, -1]");
    let pose = snap.split("`triceps` jumps by").nth(1).and_then(|rest| rest.lines().next()?.split("elbow=").nth(1));
    assert_near(pose.unwrap_or_else(|| panic!("{snap}")).parse().unwrap(), 90.0, 0.01);
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let outline = ["2 1 0", "1 1 0", "1 2 0", "0 2 0", "0 0 0", "2 0 0"];
    for first in 0..outline.len() {
        let vertices = outline.iter().cycle().skip(first).take(6).map(|at| format!("v {at}\n")).collect::<String>();
        let mut files = sinew::Files::in_memory();
        files.insert("l.obj", format!("{vertices}f 1 2 3 4 5 6"));
        files.insert("l.toml", "[[bone]]\nname = 'l'\nend = [0, 1, 0]\nmesh = 'l.obj'");
        let figure = Figure::new(&Model::load_from("l.toml", &mut files).unwrap(), Detail::Coarse);
        let mesh = figure.meshes().iter().find(|mesh| mesh.triangles().len() == 4).unwrap();
        let corners: Vec<Vec3> = mesh.positions().map(|at| at.map(f64::from).into()).collect();
        let area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| corners[corner as usize]);
            0.5 * (b - a).cross(&(c - a)).z
        };
        assert!(mesh.triangles().iter().all(|triangle| area(triangle) >= 0.0));
        assert_near(mesh.triangles().iter().map(area).sum(), 3.0, 1e-6);
    }
}
