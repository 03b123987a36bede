//! What the commands can do, a program can do too.

use nalgebra::{Matrix4, Point3};
use sinew::{
    Detail, ErrorKind, Export, ExportFormat, Figure, Files, Finish, Fit, Goal, Import, LiveSimulation, Model, Part,
    Print, Project, RecordedMotion, Scene, SceneOptions, Sequence, Simulation,
};

use crate::harness::{
    ARM, Sandbox, Vec3, assert_near, edited, length, model, set, shipped, shipped_sequence, test_model,
};

const CURL: &str = "track = [{ coordinate = 'elbow', keys = [[0, 0], [1, 90]], ease = 'linear' }]";
const ROPE: &str = "[[rope]]\nname = 'cord'\nfrom = { bone = 'forearm', along = 1 }\nlength = 0.3\n";

fn in_memory(files: &[(&str, &str)]) -> Files {
    let mut all = Files::in_memory();
    files.iter().for_each(|(path, text)| all.insert(path, text));
    all
}

#[test]
fn a_project_loads_from_memory_alone_and_its_mesh_is_drawn_where_its_bone_is() {
    let skeleton = edited(ARM, "end = [0, -0.26, 0]", "end = [0, -0.26, 0]\nmesh = '../art/blade.obj'");
    let mut files = in_memory(&[
        ("moves/curl.toml", &format!("skeleton = '../rigs/arm.toml'\n{CURL}")),
        ("rigs/arm.toml", &skeleton),
        ("art/blade.obj", "v 0 -0.5 0\nv 0.1 0 0\nv -0.1 0 0\nf 1 2 3"),
    ]);
    let Project { model, sequences, .. } = Project::load(&["moves/curl.toml"], &mut files).unwrap();
    let read: Vec<_> = files.paths_read().map(|path| path.to_str().unwrap()).collect();
    assert_eq!(read, ["art/blade.obj", "moves/curl.toml", "rigs/arm.toml"]);
    assert!(Model::load_from(shipped("skeletons/arm.toml"), &mut files).is_err(), "the disk is never touched");

    let (figure, mut state) = (Figure::new(&model, Detail::Coarse), model.state());
    sequences[0].apply(1.0, &mut state);
    let scene = Scene::new(model.pose(&mut state), None, SceneOptions::default());
    let forearm = scene.shapes().iter().filter(|shape| shape.part() == Part::Bone(model.bone("forearm").unwrap()));
    let mut vertices = forearm.flat_map(|shape| {
        let to_world = Matrix4::from(shape.transform());
        scene.mesh(&figure, shape.mesh()).positions().map(move |own| to_world.transform_point(&own.into()))
    });
    // A right angle takes the blade's tip from half a metre below the elbow to half a metre ahead of it.
    assert!(vertices.any(|vertex| (vertex - Point3::new(0.0, 0.0, 0.5)).norm() < 1e-6));
}

#[test]
fn errors_are_told_apart_by_their_kind() {
    let load = |text: &str| Model::load_from("a.toml", &mut in_memory(&[("a.toml", text)])).unwrap_err().kind();
    assert_eq!(Model::load("nowhere.toml").unwrap_err().kind(), ErrorKind::FileNotFound);
    assert_eq!(Model::load(shipped("src")).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(load("[[bone]"), ErrorKind::Syntax);
    assert_eq!(load(&format!("format = 99\n{ARM}")), ErrorKind::NewerFormat);
    assert_eq!(load(&edited(ARM, "parent = \"upper_arm\"", "parent = \"arm\"")), ErrorKind::UnknownName);
    assert_eq!(load(&edited(ARM, "[0, 145]", "[145, 0]")), ErrorKind::Invalid);
    assert_eq!(load(&" ".repeat(33 << 20)), ErrorKind::Limit);
    assert_eq!(model(ARM).muscle("bicep").unwrap_err().kind(), ErrorKind::UnknownName);
}

#[test]
fn bones_alone_are_where_a_whole_pose_has_them() {
    let (model, walk) = shipped_sequence(&shipped("sequences/walk.toml"));
    let (mut whole, mut bones_only) = (model.state(), model.state());
    walk.apply(0.4, &mut whole);
    walk.apply(0.4, &mut bones_only);
    let (whole, bones_only) = (model.pose(&mut whole), model.pose_bones(&mut bones_only));
    for (bone, _) in model.bones() {
        assert_eq!(bones_only.bone(bone), whole.bone(bone));
        let translation = Vec3::from(bones_only.world_transform(bone).translation.map(f64::from));
        assert_near((translation - Vec3::from(whole.bone(bone).start)).norm(), 0.0, 1e-6);
    }
}

#[test]
fn a_shape_changes_no_pose() {
    let plain = model(ARM);
    let dressed = model(&edited(ARM, "end = [0, -0.26, 0]", "end = [0, -0.26, 0]\nshape = 'panel'\ncolor = '#123456'"));
    let forearm = |model: &Model| model.pose(&mut set(model, &[("elbow", 70.0)])).bone(model.bone("forearm").unwrap());
    assert_eq!(forearm(&plain), forearm(&dressed));
}

#[test]
fn an_import_from_memory_is_the_commands_and_its_errors_cite_the_models_own_line() {
    let xml = "<mujoco>\n<worldbody>\n<body name='arm'>\n<joint name='elbow' range='0 90'/>\n<geom size='0.1'/>\n\
               <site name='a' pos='0.1 0 0'/>\n</body>\n<site name='b' pos='0 0 0.2'/>\n</worldbody>\n<tendon>\n\
               <spatial name='cord'>\n<site site='a'/>\n<site site='b'/>\n</spatial>\n</tendon>\n\
               <actuator><general name='cord' tendon='cord'/></actuator>\n</mujoco>";
    let import = Import::read("arm.xml", None, &mut in_memory(&[("arm.xml", xml)])).unwrap();
    let imported = import.model();
    let cord = imported.pose(&mut imported.state()).muscle(imported.muscle("cord").unwrap());
    assert_near(cord.length, 0.1_f64.hypot(0.2), 1e-12);

    let sandbox = Sandbox::new();
    sandbox.write("arm.xml", xml).run("import arm.xml -o arm.toml").succeeded();
    assert_eq!(sandbox.read("arm.toml").split_once("\n# Checksum").unwrap().0, import.to_toml("arm.toml"));

    // The importer passes this range on, and it is the compiler that refuses it.
    let broken = edited(&test_model("hinge.osim"), "<range>-2 -1</range>", "<range>-1 -2</range>");
    let error = Import::read("hinge.osim", None, &mut in_memory(&[("hinge.osim", &broken)])).unwrap_err();
    let (file, line) = error.diagnostics()[0].location().unwrap();
    assert_eq!(file, "hinge.osim");
    assert!(broken.lines().nth(line - 1).unwrap().contains("name=\"vastus\""), "{error}");
}

#[test]
fn an_export_to_memory_is_the_commands_and_fits_back_to_its_motion() {
    let model = model(ARM);
    let curl = [Sequence::from_toml(CURL, &model).unwrap()];
    let mut bytes = Vec::new();
    Export::new(&model, &curl).fps(10.0).write(ExportFormat::Csv, &mut bytes).unwrap();
    let sandbox = Sandbox::new();
    sandbox
        .write("arm.toml", ARM)
        .write("curl.toml", CURL)
        .run("export arm.toml curl.toml --fps 10 -o a.csv")
        .succeeded();
    assert_eq!(sandbox.read("a.csv").as_bytes(), bytes);

    let mut files = Files::in_memory();
    files.insert("a.csv", bytes);
    let fit = Fit::new(&model, &RecordedMotion::read("a.csv", &model, &mut files).unwrap(), &|_, _| {}).unwrap();
    assert!(fit.residuals()[0].is_by_muscles && fit.residuals()[0].worst < 1.0);
    let mut state = model.state();
    Sequence::from_toml(&fit.to_toml("arm.toml"), &model).unwrap().apply(0.5, &mut state);
    assert_near(model.pose(&mut state).coordinate(model.coordinate("elbow").unwrap()), 45.0, 1.0);
}

#[test]
fn a_live_rope_swings_as_the_timelines_at_any_frame_rate() {
    let model = model(&format!("{ARM}{ROPE}"));
    let (curl, cord) = (Sequence::from_toml(CURL, &model).unwrap(), model.object("cord").unwrap());
    let expected = Simulation::new(&model, Some(&curl)).at(1.0).unwrap().points(cord);
    for frames in [24, 60, 144] {
        let mut state = model.state();
        let mut live = LiveSimulation::new(model.pose(&mut state));
        assert!(live.is_still());
        for frame in 1..=frames {
            curl.apply(f64::from(frame) / f64::from(frames), &mut state);
            live.advance(1.0 / f64::from(frames), model.pose(&mut state));
        }
        assert!(!live.is_still());
        let reloaded = live.resumed(&model, model.pose(&mut state));
        for points in [live.particles().points(cord), reloaded.particles().points(cord)] {
            let gaps = points
                .iter()
                .zip(&expected)
                .map(|(found, expected)| (Vec3::from(*found) - Vec3::from(*expected)).norm());
            assert_near(gaps.fold(0.0, f64::max), 0.0, 1e-6);
        }
    }
}

#[test]
fn a_cut_prop_falls_freely_and_shows_its_text() {
    let prop = "to = { prop = 'card' }\n[physics]\ndamping = 0\n[[prop]]\nname = 'card'\nat = [0, -0.61, 0]\n\
                size = [0.1, 0.1, 0.01]\ntext = ['A', 'b']\nink = '#ff0000'\ndetachable = true";
    let model = model(&format!("{ARM}{ROPE}{prop}"));
    let (card, mut state) = (model.object("card").unwrap(), model.state());
    assert!(model.is_detachable(card) && !model.is_detachable(model.object("cord").unwrap()));
    assert!(
        matches!(Print::on(&model, card), Some(Print::Text { lines, ink: [1.0, 0.0, 0.0], .. }) if lines[1] == "b")
    );

    let mut live = LiveSimulation::new(model.pose(&mut state));
    let height = |live: &LiveSimulation| live.particles().points(card).iter().map(|point| point[1]).sum::<f64>() / 8.0;
    let hanging = height(&live);
    live.cut(&model, card);
    live.advance(0.5, model.pose(&mut state));
    assert!(live.is_cut(&model, card));
    assert_near(hanging - height(&live), 0.5 * 9.81 * 0.25, 0.01);
}

#[test]
fn held_keys_add_to_what_is_there_and_a_solved_state_has_its_muscles_on_its_bones() {
    let model = model(&format!("{ARM}[[group]]\nname = 'curl'\nmuscles = ['biceps']\nweights = [0.5]"));
    let (biceps, mut state) = (model.muscle("biceps").unwrap(), model.state());
    for (name, contraction, expected) in [("biceps", 0.3, 0.3), ("curl", 0.0, 0.3), ("curl", 0.8, 0.4)] {
        model.contract_at_least(&mut state, name, contraction).unwrap();
        assert_eq!(state.contraction(biceps), expected);
    }

    let bent = [Goal::coordinate(&model, model.coordinate("elbow").unwrap(), 70.0)];
    let (mut solved, mut followed) = (model.state(), model.state());
    model.solve(&mut solved, &bent);
    model.follow(&mut followed, &bent, &state);
    for state in [solved, followed] {
        assert_near(model.last_pose(&state).muscle(biceps).length, length(&model, "biceps", &[("elbow", 70.0)]), 1e-4);
    }
}

#[test]
fn a_contraction_stays_between_0_and_1() {
    let model = model(ARM);
    let (biceps, mut state) = (model.muscle("biceps").unwrap(), model.state());
    for (given, kept) in [(7.0, 1.0), (f64::NAN, 0.0), (0.25, 0.25), (-1.0, 0.0)] {
        state.set_contraction(biceps, given);
        assert_eq!(state.contraction(biceps), kept);
    }
}

#[test]
fn a_flat_belly_is_drawn_as_flat_as_it_is_written() {
    let model = model(&format!("{ARM}flatten = 0.25"));
    let scene = Scene::new(model.pose(&mut model.state()), None, SceneOptions::default());
    let belly = scene.shapes().iter().find(|shape| shape.finish() == Finish::Flesh).unwrap();
    let [width, _, thickness, _] = belly.transform().map(|column| nalgebra::Vector4::from(column).norm());
    assert_near(f64::from(thickness / width), 0.25, 1e-6);
}
