//! What dynamics refuses, and what it warns of.

use super::closed_forms::PENDULUM;
use crate::harness::{Sandbox, edited};

#[test]
fn each_refusal_names_the_bone_or_the_flag() {
    let sandbox = Sandbox::new();
    let speck = "[[bone]]\nname = 'speck'\nparent = 'rod'\nend = [0, 0.9, 0]\njoint = { type = 'ball' }\n";
    sandbox.write("rod.toml", PENDULUM).write("massless.toml", format!("{PENDULUM}{speck}mass = 0"));
    sandbox.write("extreme.toml", format!("{}{speck}mass = 1e-6", edited(PENDULUM, "mass = 2", "mass = 1e6")));
    sandbox.write("spin.toml", format!("{}{speck}mass = 0.001", edited(PENDULUM, "range = [-170, 170], ", "")));
    sandbox.write("blow.toml", "[[step]]\npush = { bone = 'speck', impulse = [1e9, 0, 1e9] }");
    sandbox.write("typo.toml", "[[step]]\npush = { bone = 'rd', impulse = [1, 0, 0] }");
    for (arguments, saying) in [
        ("massless.toml --dynamics limp", "massless.toml:10"),
        ("massless.toml --dynamics limp", "the bone `speck` by `speck.z`, since it has no mass"),
        ("extreme.toml --dynamics limp", "too little beside the 1e6 kg of `rod`"),
        ("rod.toml --dynamics limp --step 0.5", "--step of 0.5 s is too long to be stable"),
        ("rod.toml --dynamics limp --step 0", "--step of 0 s is too short"),
        ("rod.toml --dynamics tracking --assist -1", "--assist cannot be -1"),
        ("rod.toml --assist 0", "add --dynamics"),
        ("rod.toml --dynamics limp --time 1e6", "past the limit of 600 s"),
        ("spin.toml blow.toml --dynamics limp --time 1", "moves too fast to be simulated"),
        ("rod.toml typo.toml --dynamics limp", "`rod`"),
    ] {
        sandbox.run(&format!("pose {arguments}")).failed(1, saying);
    }
}

#[test]
fn with_no_flag_a_push_changes_nothing_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox
        .write("rod.toml", PENDULUM)
        .write("hit.toml", "[[step]]\nat = 0.1\npush = { bone = 'rod', impulse = [0, 0, 1] }");
    let outcome = sandbox.run("pose rod.toml hit.toml --time 0.3 --json");
    assert!(outcome.stderr.contains("plays without them"));
    assert_eq!(outcome.json()["coordinates"]["rod"], 0.0);
    assert!(
        sandbox.run("pose rod.toml hit.toml --time 0.3 --json --dynamics limp").json()["coordinates"]["rod"]
            .as_f64()
            .unwrap()
            < -3.0
    );
}
