//! The commands, their output and their exit statuses.

use crate::harness::{ARM, Outcome, Sandbox, TRICEPS, assert_near, edited, shipped, shipped_in};

const CURL: &str = "skeleton = '../arm.toml'\nloop = true\n\
                    track = [{ muscle = 'biceps', keys = [[0, 0], [1.05, 1]], ease = 'linear' }]";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", format!("{ARM}{TRICEPS}")).write("motions/curl.toml", CURL);
    sandbox
}

#[test]
fn pose_prints_every_field_as_json() {
    let pose = sandbox().run("pose arm.toml --contract biceps=0.5 --json").json();
    let number =
        |path: &str| pose.pointer(path).and_then(|value| value.as_f64()).unwrap_or_else(|| panic!("no {path}"));
    let angle = 57.242_f64.to_radians();
    assert_near(number("/coordinates/elbow"), 57.242, 5e-4);
    assert_near(number("/bones/forearm/start/1"), 0.0, 1e-15);
    assert_near(number("/bones/forearm/end/2"), 0.26 * angle.sin(), 1e-5);
    assert_near(number("/bones/forearm/rotation/3"), (angle / 2.0).cos(), 1e-5);
    assert_eq!(number("/muscles/biceps/contraction"), 0.5);
    assert_near(number("/muscles/biceps/length"), 0.9 * 0.322_f64.hypot(0.02), 1e-15);
    assert_near(number("/muscles/biceps/path/0/1"), 0.27, 1e-15);
    for field in ["belly/center/1", "belly/length", "belly/radius", "moment_arms/elbow"] {
        assert!(number(&format!("/muscles/biceps/{field}")) > 0.0);
    }
    assert!(pose["particles"].is_object());
}

#[test]
fn files_come_in_any_order_and_flags_override_the_sequence() {
    let sandbox = sandbox();
    sandbox.write("stiff.toml", edited(ARM, "[0, 145]", "[0, 20]"));
    for (arguments, expected) in [
        ("motions/curl.toml", 57.242),
        ("motions/curl.toml arm.toml", 57.242),
        ("stiff.toml motions/curl.toml", 20.0),
        ("motions/curl.toml --contract biceps=1 --contract biceps=0.25", 35.731),
        ("motions/curl.toml --coordinate elbow=12", 12.0),
    ] {
        let pose = sandbox.run(&format!("pose {arguments} --time 0.525 --json")).json();
        assert_near(pose["coordinates"]["elbow"].as_f64().unwrap(), expected, 5e-4);
    }
}

#[test]
fn a_coordinate_out_of_range_is_clamped_with_a_warning() {
    let outcome = sandbox().run("pose arm.toml --coordinate elbow=500").succeeded();
    assert!(
        outcome.stderr.contains("clamped to 145.0°") && outcome.stdout.contains("elbow       145.0°"),
        "{}",
        outcome.stdout
    );
}

#[test]
fn check_says_what_each_muscle_moves_and_how_far() {
    let outcome = sandbox().run("check arm.toml").succeeded();
    assert!(outcome.stdout.contains("elbow 93.1°") && outcome.stdout.contains("elbow held"), "{}", outcome.stdout);
    assert_eq!(outcome.stderr, "");
}

#[test]
fn the_csv_runs_from_zero_to_the_end_of_the_first_cycle() {
    let sandbox = sandbox();
    sandbox.run("export motions/curl.toml --fps 10 -o curl.csv").succeeded();
    let text = sandbox.read("curl.csv");
    let mut lines = text.lines();
    assert_eq!(lines.next().unwrap(), "time,elbow,biceps.contraction,biceps.length,triceps.contraction,triceps.length");
    let rows: Vec<Vec<f64>> = lines.map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
    assert_eq!(
        rows.iter().map(|row| row[0]).collect::<Vec<_>>(),
        [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.05]
    );
    assert_near(rows[11][1], 93.093, 5e-4);
    assert_eq!(rows[11][2], 1.0);
}

#[test]
fn awkward_names_survive_in_the_csv_and_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", edited(&edited(ARM, "\"elbow\"", "'肘, \"left\"'"), "\"biceps\"", "'=1+1'"));
    sandbox.run("export arm.toml -o arm.csv").succeeded();
    assert!(sandbox.read("arm.csv").starts_with("time,\"肘, \"\"left\"\"\",'=1+1.contraction,"));
}

#[test]
fn a_failed_export_leaves_earlier_files_whole() {
    let sandbox = sandbox();
    sandbox.write("earlier.csv", "kept").write("arm.csv", "time,elbow\n0,0");
    sandbox.run("export motions/curl.toml --fps 1e9 -o earlier.csv").failed(1, "over the limit");
    sandbox.run("export arm.toml arm.csv -o ./arm.csv").failed(1, "one of the inputs");
    sandbox.run("export arm.toml -o nowhere/arm.csv").failed(1, "the folder nowhere does not exist");
    assert_eq!([sandbox.read("earlier.csv"), sandbox.read("arm.csv")], ["kept", "time,elbow\n0,0"]);
}

#[test]
fn new_writes_files_that_pass_check_and_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.run("new limb").succeeded();
    assert_eq!(sandbox.run("check limb_motion.toml").succeeded().stderr, "");
    sandbox.write("other_motion.toml", "mine");
    sandbox.run("new other").failed(1, "already exists");
    assert!(!sandbox.path("other.toml").exists());
    assert_eq!(sandbox.read("other_motion.toml"), "mine");
}

#[test]
fn new_starts_from_every_shipped_rig_with_the_files_that_it_needs() {
    for rig in shipped_in("skeletons") {
        let (sandbox, rig) = (Sandbox::new(), rig.file_stem().unwrap().to_str().unwrap());
        sandbox.run(&format!("new mine --from {rig}")).succeeded();
        assert_eq!(sandbox.run("check mine_motion.toml").succeeded().stderr, "", "{rig}");
    }
}

#[test]
fn bench_prints_its_three_measures() {
    let report = sandbox().run("bench arm.toml --json").json();
    assert!(["load_ms", "pose_us", "geometry_us"].iter().all(|field| report[field].as_f64().unwrap() > 0.0));
    assert_eq!(report["muscles"], 2);
}

#[test]
fn the_shipped_schemas_are_current_and_completions_know_the_flags() {
    for kind in ["skeleton", "sequence"] {
        let saved = std::fs::read_to_string(shipped(&format!("docs/schemas/{kind}.json"))).unwrap();
        let printed = Sandbox::new().run(&format!("schema {kind}")).json();
        assert!(printed == saved.parse::<serde_json::Value>().unwrap(), "run `sinew schema {kind}` into docs/schemas");
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Sandbox::new().run(&format!("completions {shell}")).succeeded().stdout.contains("bones-only"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_closed_pipe_is_a_quiet_exit_and_a_full_disk_is_an_error() {
    let sandbox = sandbox();
    for arguments in ["", "pose arm.toml --json", "check arm.toml", "schema sequence", "completions bash", "--help"] {
        let run = |stdout: std::process::Stdio| {
            Outcome::from(sandbox.command().args(arguments.split_whitespace()).stdout(stdout).output().unwrap())
        };
        let (_, nobody_reads) = std::io::pipe().unwrap();
        assert!(!run(nobody_reads.into()).succeeded().stderr.contains("error"));
        if arguments != "--help" {
            run(std::fs::File::options().write(true).open("/dev/full").unwrap().into()).failed(1, "cannot write");
        }
    }
    // A limit on the size of files stands in for a disk that fills up halfway.
    sandbox.write("earlier.csv", "kept");
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" export motions/curl.toml --fps 500 -o earlier.csv";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_sinew")]).current_dir(sandbox.path(""));
    Outcome::from(shell.output().unwrap()).failed(1, "cannot write earlier.csv");
    assert_eq!(sandbox.read("earlier.csv"), "kept");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 3, "no temporary file is left");
}

#[test]
fn bad_input_exits_with_one_and_bad_usage_with_two() {
    let sandbox = sandbox();
    sandbox.write("lost.toml", "skeleton = 'gone.toml'").write("bare.toml", "duration = 1").write("second.toml", ARM);
    for (arguments, status, saying) in [
        ("pose arm.toml --contract bicep=1", 1, "did you mean `biceps`?"),
        ("pose arm.toml --contract biceps=2", 1, "between 0 and 1"),
        ("pose lost.toml", 1, "lost.toml:1:12"),
        ("pose bare.toml", 1, "which skeleton"),
        ("pose arm.toml second.toml", 1, "two skeletons"),
        ("pose", 2, "Usage"),
        ("pose arm.toml --contract biceps", 2, "biceps=0.5"),
        ("pose arm.toml --time nan", 2, "not a finite number"),
        ("export arm.toml -o arm.xlsx", 2, ".csv"),
        ("export arm.toml -o arm.csv --fps 0", 2, "above 0"),
        ("render arm.toml -o arm.png --size 0x10", 2, "1280x720"),
    ] {
        sandbox.run(arguments).failed(status, saying);
    }
}

#[test]
fn every_command_has_examples_in_its_help() {
    for command in
        ["", "view", "new", "check", "pose", "render", "export", "import", "fit", "bench", "schema", "completions"]
    {
        assert!(Sandbox::new().run(&format!("{command} --help")).succeeded().stdout.contains("Example"));
    }
}

#[test]
fn the_examples_of_loads_sweep_and_what_if_run_on_the_shipped_skeletons() {
    let sandbox = Sandbox::new();
    for path in ["skeletons/arm.toml", "skeletons/humanoid.toml"] {
        sandbox.write(path, std::fs::read(shipped(path)).unwrap());
    }
    for command in ["loads", "sweep", "what-if"] {
        let help = sandbox.run(&format!("{command} --help")).succeeded().stdout;
        let examples = help.lines().filter_map(|line| line.strip_prefix("  sinew "));
        for example in examples.filter(|example| example.contains("skeletons/")) {
            // A PNG file needs a build with graphics.
            let outcome = sandbox.run(&example.replace(".png", ".svg")).succeeded();
            assert!(!(outcome.stdout + &outcome.stderr).contains("cannot bear"), "{example}");
        }
    }
}

/// Elsewhere there is always a display, and the window would wait to be closed.
#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_demo_is_a_table_and_view_points_to_render_and_export() {
    let sandbox = sandbox();
    let demo = sandbox.run("").succeeded();
    assert!(demo.stderr.contains("display") && demo.stdout.starts_with("time") && demo.stdout.lines().count() > 10);
    let view = sandbox.run("view arm.toml");
    assert!(view.stderr.contains("export"));
    view.failed(1, "render");
}
