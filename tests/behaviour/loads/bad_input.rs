//! What `sinew loads` refuses, and what it warns of.

use super::{LEVER, PLATES, plate_table, recording};
use crate::harness::{Sandbox, edited};

#[test]
fn an_impossible_mass_inertia_or_muscle_is_an_error_at_its_line() {
    let sandbox = Sandbox::new();
    for (from, to, saying) in [
        ("mass = 2", "mass = -2", "lever.toml:12"),
        ("[0.03, 0.002, 0.03]", "[0.03, 0.002, 0.01]", "no body can have this `inertia`"),
        ("[0.03, 0.002, 0.03]", "[0.03, 0.03, 0.03, 0.1, 0, 0]", "lever.toml:14"),
        ("[0.03, 0.002, 0.03]", "[0.03, 0.03]", "3 numbers or 6"),
        ("max_force = 1000", "max_force = -1", "`max_force`"),
        ("fiber_length = 0.2", "fiber_length = 0", "`fiber_length`"),
        ("fiber_length = 0.2", "pennation = 90", "`pennation`"),
        ("fiber_length = 0.2", "curves = { type = 'millard', width = 1 }", "have no `width`"),
    ] {
        sandbox.write("lever.toml", edited(LEVER, from, to)).run("loads lever.toml").failed(1, saying);
    }
}

#[test]
fn bad_flags_name_their_fault() {
    let sandbox = Sandbox::new();
    sandbox.write("lever.toml", LEVER).write("held.csv", recording("hinge", [2.0, 3.0], |_| vec![30.0]));
    for (flags, status, saying) in [
        ("--hold rood=1", 1, "`rod`"),
        ("--hold rod=-1", 1, "mass of a held weight"),
        ("--hold rod", 2, "hand=5"),
        ("--filter 0", 2, "above 0"),
        ("--time 0.5", 1, "from 2 to 3 s"),
        ("--forces none.xml", 1, "none.xml"),
        ("--forces held.csv", 1, "ExternalLoads"),
        ("-o held.csv", 1, "one of the inputs"),
    ] {
        sandbox.run(&format!("loads lever.toml held.csv {flags}")).failed(status, saying);
    }
    sandbox.run("export lever.toml held.csv --color effort -o out.bvh").failed(1, "cannot hold loads");
}

#[test]
fn forces_that_do_not_fit_the_model_or_the_motion_are_refused_and_leave_no_output() {
    let sandbox = Sandbox::new();
    sandbox.write("lever.toml", LEVER).write("held.csv", recording("hinge", [2.0, 3.0], |_| vec![30.0]));
    let whole = plate_table([0.0, 4.0]);
    for (plates, table, saying) in [
        (edited(PLATES, ">rod<", ">calcn_r<"), whole.clone(), "`calcn_r`"),
        (edited(PLATES, "plates.csv", "gone.csv"), whole.clone(), "gone.csv"),
        (PLATES.to_owned(), edited(&whole, "py", "height"), "no column `py`"),
        (PLATES.to_owned(), plate_table([0.0, 2.5]), "from 0 to 2.5 s"),
    ] {
        sandbox.write("plates.xml", plates).write("plates.csv", table);
        sandbox.run("loads lever.toml held.csv --forces plates.xml -o out.csv").failed(1, saying);
        assert!(!sandbox.path("out.csv").exists());
    }
}

#[test]
fn activations_that_are_something_else_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("lever.toml", LEVER).write("held.csv", recording("hinge", [2.0, 3.0], |_| vec![30.0]));
    for (table, saying) in [
        (recording("lifter", [2.0, 3.0], |_| vec![40.0]), "percentages"),
        (recording("biceps", [2.0, 3.0], |_| vec![0.4]), "`biceps`"),
        (recording("lifter", [7.0, 8.0], |_| vec![0.4]), "from 7 to 8 s"),
    ] {
        sandbox
            .write("emg.csv", table)
            .run("export lever.toml held.csv --activations emg.csv -o out.glb")
            .failed(1, saying);
    }
}

#[test]
fn a_short_a_noisy_or_a_jerky_motion_gets_a_warning_and_a_smooth_one_none() {
    let sandbox = Sandbox::new();
    let swing = |time: f64| 20.0 * (3.0 * time).sin();
    let noise = |time: f64| fastrand::Rng::with_seed(time.to_bits()).f64() - 0.5;
    let keys = "[[track]]\ncoordinate = 'hinge'\nkeys = [[0, 0], [1, 60], [2, 0]]";
    sandbox
        .write("lever.toml", LEVER)
        .write("short.csv", recording("hinge", [0.0, 0.05], |time| vec![swing(time)]))
        .write("noisy.csv", recording("hinge", [0.0, 2.0], |time| vec![swing(time) + noise(time)]))
        .write("smooth.csv", recording("hinge", [0.0, 2.0], |time| vec![swing(time)]))
        .write("eased.toml", keys)
        .write("jerky.toml", format!("{keys}\nease = 'linear'"));
    let warnings = |arguments: &str| sandbox.run(&format!("loads lever.toml {arguments}")).succeeded().stderr;
    assert!(warnings("short.csv --filter 6").contains("too short to filter"));
    assert!(warnings("smooth.csv --filter 60").contains("below 50 Hz"));
    assert!(warnings("noisy.csv").contains("noisy and unfiltered"));
    assert!(warnings("jerky.toml").contains("spike of force"));
    assert_eq!(["noisy.csv --filter 6", "smooth.csv", "eased.toml"].map(warnings), ["", "", ""]);
}
