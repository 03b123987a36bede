//! Files written for a released format keep their poses. See `tests/format_1/README.md`.

use serde_json::Value;

use crate::harness::{Outcome, Sandbox, assert_near, shipped};

/// Everything in `frozen` is in `now`, which may have gained fields.
fn assert_holds(now: &Value, frozen: &Value, tolerance: f64, place: &str) {
    match frozen {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, own)| assert_holds(&now[key], own, tolerance, &format!("{place}/{key}")))
        }
        Value::Array(items) => (0..items.len()).for_each(|at| assert_holds(&now[at], &items[at], tolerance, place)),
        _ => {
            assert_near(now.as_f64().unwrap_or_else(|| panic!("{place} is gone")), frozen.as_f64().unwrap(), tolerance)
        }
    }
}

/// The folder must have at least so many cases.
fn assert_frozen(folder: &str, count: usize) {
    let folder = shipped(folder);
    let cases = std::fs::read_to_string(folder.join("poses.jsonl")).unwrap();
    assert!(cases.lines().count() >= count);
    for case in cases.lines().map(|line| line.parse::<Value>().unwrap()) {
        let (name, arguments) = (case["command"].as_str().unwrap_or("pose"), case["arguments"].as_str().unwrap());
        println!("sinew {name} {arguments}");
        let mut command = Sandbox::new().command();
        command.current_dir(&folder).args([name, "--json"]).args(arguments.split(' '));
        let outcome = Outcome::from(command.output().unwrap());
        assert_eq!(outcome.stderr, "");
        assert_holds(&outcome.json(), &case["pose"], case["tolerance"].as_f64().unwrap(), arguments);
    }
}

#[test]
fn files_of_format_1_load_with_no_warning_and_keep_their_poses() {
    assert_frozen("tests/format_1", 31);
}

#[test]
fn so_do_files_with_every_key_that_was_added_since() {
    assert_frozen("tests/format_1_additions", 9);
}
