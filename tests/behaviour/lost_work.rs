//! No command loses what a user has written.

use crate::harness::{ARM, Sandbox, test_model};

const COMMANDS: [&str; 2] = ["import hinge.osim -o out.toml", "fit arm.toml curl.csv -o out.toml"];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("hinge.osim", test_model("hinge.osim"))
        .write("arm.toml", ARM)
        .write("curl.csv", "time,elbow\n0,0\n1,60");
    sandbox
}

#[test]
fn what_import_and_fit_did_not_write_is_kept_and_so_is_an_earlier_copy() {
    for command in COMMANDS {
        let sandbox = sandbox();
        sandbox.run(command).succeeded();
        sandbox.run(command).succeeded();
        assert!(!sandbox.path("out.toml.bak").exists());

        let edited = format!("# mine\n{}", sandbox.read("out.toml"));
        for (text, copy) in [(edited.as_str(), "out.toml.bak"), (ARM, "out.toml.2.bak")] {
            assert!(sandbox.write("out.toml", text).run(command).succeeded().stderr.contains(copy));
            assert_eq!(sandbox.read(copy), text);
        }
        assert_eq!(sandbox.read("out.toml.bak"), edited);
        sandbox.run("check out.toml").succeeded();
    }
}

#[test]
fn a_read_only_file_is_refused() {
    for command in COMMANDS.into_iter().chain(["export arm.toml curl.csv -o out.bvh"]) {
        let (sandbox, output) = (sandbox(), command.rsplit(' ').next().unwrap());
        let path = sandbox.write(output, "mine").path(output);
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(&path, permissions).unwrap();
        sandbox.run(command).failed(1, "is read-only");
        assert_eq!(sandbox.read(output), "mine");
    }
}

#[test]
#[cfg(unix)]
fn an_interrupted_export_leaves_the_earlier_file_and_nothing_else() {
    use std::os::unix::process::ExitStatusExt;
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", ARM).write("long.toml", "duration = 9000").write("out.csv", "mine");
    let mut command = sandbox.command();
    command.args("export arm.toml long.toml --fps 1000 -o out.csv".split(' ')).stderr(std::process::Stdio::null());
    let mut export = command.spawn().unwrap();
    let file_count = || std::fs::read_dir(sandbox.path("")).unwrap().count();
    while file_count() == 3 {
        assert!(export.try_wait().unwrap().is_none(), "it ended before it could be interrupted");
        std::thread::yield_now();
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", export.id())]).status().unwrap();
    assert_eq!(export.wait().unwrap().signal(), Some(2));
    assert_eq!((file_count(), sandbox.read("out.csv").as_str()), (3, "mine"));
}
