//! Recorded motions, as people really save them.

use crate::harness::{ARM, Outcome, Sandbox, assert_near, edited};

const CLEAN: &str = "curl\nnRows=3\ninDegrees=yes\nendheader\ntime\telbow\n2\t10\n2.5\t50\n3\t90\n";

fn pose(name: &str, text: &str) -> Outcome {
    Sandbox::new().write("arm.toml", ARM).write(name, text).run(&format!("pose {name} arm.toml --time 0.25 --json"))
}

#[test]
fn every_way_of_saving_a_motion_plays_the_same() {
    let [a, b, c] = [10.0, 50.0, 90.0].map(f64::to_radians);
    let radians =
        format!("endheader\ntime /jointset/arm/elbow/value /jointset/arm/elbow/speed\n2 {a} 1\n2.5 {b} 1\n3 {c} 1");
    let cases = [
        ("m.mot", CLEAN.to_owned(), ""),
        ("m.mot", CLEAN.replace('\n', "\r\n").replace('\t', "   "), ""),
        ("m.MOT", format!("\u{feff}{}", CLEAN.replace('\n', "\t\n\n")), ""),
        ("m.sto", format!("inDegrees = no\n{radians}"), ""),
        ("m.csv", "\"time\", elbow\n2, 10\n2.5, 50\n2.5, 50\n3, 90".to_owned(), ""),
        ("m.csv", "Time,Elbow\n2,10\n,\n2.5,50\n3,90\n,".to_owned(), ""),
        ("m.csv", "time;elbow\n2;10,0\n2,5;50\n3;90".to_owned(), ""),
        ("m.mot", "inDegrees=yes\ntime\tnote\telbow\tx\n2\t\t10\t\n2.5\t\t50\t1\n3\ta\t90\t".to_owned(), "`note`"),
        ("m.csv", "time,note,elbow\n2,\"a, b\nc\",10\n2.5,5\" step,50\n3,,90".to_owned(), "`note`"),
        ("m.csv", "time\tnote\tx\telbow\n2\ta b\t\t10\n2.5\t\t\t50\n3\t\t\t90".to_owned(), "`note`"),
        ("m.csv", format!("inDegrees=no\ntime,elbow\n2,{a}\n2.5,{b}\n3,{c}"), ""),
        ("m.sto", radians, "read as radians"),
        ("m.mot", edited(CLEAN, "inDegrees=yes\n", ""), "read as degrees"),
        ("m.csv", "T,time,elbow\n20,2,10\n30,2.5,50\n40,3,90".to_owned(), "`T`"),
        ("m.csv", "t,elbow\n2,10\n2.5,50\n3,90".to_owned(), ""),
        ("m.tsv", "Time (s)\telbow\n2\t10\n2.5\t50\n3\t90".to_owned(), ""),
        ("m.csv", "# time elbow\n2 10\n2.5 50\n3 90".to_owned(), ""),
        ("m.csv", "Elbow over time\nTime, angle, and so on\ntime,elbow\n2,10\n2.5,50\n3,90".to_owned(), ""),
        ("m.csv", "time;elbow;load, kg\n2;10;1\n2,5;50;1\n3;90;1".to_owned(), "`load, kg`"),
        ("m.csv", "time,elbow\n13:59:59.5,10\n14:00:00,50\n14:00:00.5,90".to_owned(), ""),
        ("m.csv", "time,elbow\n2,10\n2.5,50\n2.5,55\n3,90".to_owned(), "more decimals"),
        ("m.mot", "trial;\ninDegrees=yes;\nendheader;\ntime;elbow\n2;10\n2,5;50\n3;90".to_owned(), ""),
        ("m.mot", CLEAN.replace("2.5", "2,5").replace("\t10", "\t10,0"), ""),
        ("m.mot", edited(CLEAN, "nRows=3", "nRows=9"), "promises 9 rows"),
        (
            "m.csv",
            "frame,time,elbow,elbwo\n1,2,10,\n2,2.5,50,x\n3,3,90,1".to_owned(),
            "`elbwo` (did you mean `elbow`?)",
        ),
    ];
    for (name, text, warning) in cases {
        let outcome = pose(name, &text);
        assert!(
            outcome.stderr.contains(warning) && outcome.stderr.is_empty() == warning.is_empty(),
            "{text}\n{}",
            outcome.stderr
        );
        assert_near(outcome.json()["coordinates"]["elbow"].as_f64().unwrap(), 30.0, 1e-9);
    }
}

#[test]
fn a_broken_motion_names_its_line_and_its_cause() {
    pose("m.mot", &edited(CLEAN, "\t50", "\tnan")).failed(1, "m.mot:7");
    pose("m.mot", &edited(CLEAN, "3\t90", "3")).failed(1, "has 1 values, and there are 2 columns");
    pose("m.csv", "time,elbow,note\n2,10,\"a\n2.5,50,b\n3,90,c").failed(1, "never closed");
    pose("m.csv", "time,elbow\ns,deg\n0,10").failed(1, "this time is not a number");
    pose("m.xlsx", "PK").failed(1, "save the sheet as CSV");
    pose("m.csv", "time,biceps.contraction\n0,50").failed(1, "divide them by 100");
    pose("m.mot", &edited(CLEAN, "2.5", "1")).failed(1, "sort the rows");
    pose("m.mot", &edited(CLEAN, "elbow", "knee")).failed(1, "no column matches");
    pose("m.mot", &edited(CLEAN, "time", "frame")).failed(1, "no column named `time`");
    Sandbox::new().write("m.mot", CLEAN).run("pose m.mot").failed(1, "which skeleton");
}

#[test]
fn radians_are_believed_however_large() {
    let sandbox = Sandbox::new();
    sandbox
        .write("arm.toml", edited(ARM, "[0, 145]", "[0, 720]"))
        .write("m.mot", "inDegrees=no\ntime elbow\n0 7\n1 14");
    let outcome = sandbox.run("pose arm.toml m.mot --json");
    assert!(outcome.stderr.contains("too large for radians"));
    assert_near(outcome.json()["coordinates"]["elbow"].as_f64().unwrap(), 7_f64.to_degrees(), 1e-9);
}

#[test]
fn an_exported_table_plays_back_with_its_contractions_whatever_the_names() {
    for (elbow, biceps) in [("left elbow", "-biceps"), ("-wrist", "a, \"b\""), ("t", "é")] {
        let sandbox = Sandbox::new();
        let arm = ARM.replace("\"elbow\"", &format!("'{elbow}'")).replace("\"biceps\"", &format!("'{biceps}'"));
        sandbox
            .write("arm.toml", arm)
            .write("curl.toml", format!("step = [{{ contract = '{biceps}', amount = 0.5, over = 1 }}]"));
        for (file, contraction) in [("out.csv", 0.5), ("out.mot", 0.0)] {
            sandbox.run(&format!("export arm.toml curl.toml -o {file}")).succeeded();
            let outcome = sandbox.run(&format!("pose arm.toml {file} --time 1 --json"));
            assert_eq!(outcome.stderr, "");
            let pose = outcome.json();
            assert_near(pose["coordinates"][elbow].as_f64().unwrap(), 57.242, 5e-4);
            assert_near(pose["muscles"][biceps]["contraction"].as_f64().unwrap(), contraction, 1e-12);
        }
    }
    let by_muscles = pose("m.csv", "time,biceps.contraction\n0,0\n0.5,1").json();
    assert_near(by_muscles["coordinates"]["elbow"].as_f64().unwrap(), 57.242, 5e-4);
}

#[test]
fn a_follower_that_disagrees_and_a_guessed_letter_are_named() {
    let sandbox = Sandbox::new();
    let cap = "[[bone]]\nname = 'cap'\nparent = 'upper_arm'\nend = [0, 0, 0.1]\n\
               joint = { type = 'hinge', axis = [1, 0, 0], follows = { coordinate = 'elbow', ratio = 0.5 } }";
    sandbox.write("arm.toml", format!("{ARM}{cap}"));
    let warnings = |table: &[u8]| sandbox.write("m.csv", table).run("pose arm.toml m.csv").succeeded().stderr;
    assert_eq!(warnings(b"time,elbow,cap\n0,10,5\n1,50,25"), "");
    assert!(
        warnings(b"time,elbow,cap\n0,10,5\n1,50,32")
            .contains("`cap` follows `elbow`, so this column is left out; it differs by up to 7.0°")
    );
    assert_eq!(warnings(b"Angles in \xb0\ntime,elbow\n0,10"), "");
    assert!(warnings(b"time,elbow,fl\xe9chir\n0,10,1").contains("this file is not UTF-8"));
}
