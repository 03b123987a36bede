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

#[test]
fn files_of_format_1_load_with_no_warning_and_keep_their_poses() {
    let folder = shipped("tests/format_1");
    let cases = std::fs::read_to_string(folder.join("poses.jsonl")).unwrap();
    assert!(cases.lines().count() > 30);
    for case in cases.lines().map(|line| line.parse::<Value>().unwrap()) {
        let (arguments, mut command) = (case["arguments"].as_str().unwrap(), Sandbox::new().command());
        println!("sinew pose {arguments}");
        command.current_dir(&folder).args(["pose", "--json"]).args(arguments.split(' '));
        let outcome = Outcome::from(command.output().unwrap());
        assert_eq!(outcome.stderr, "");
        assert_holds(&outcome.json(), &case["pose"], case["tolerance"].as_f64().unwrap(), arguments);
    }
}
