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
        ("m.mot", edited(CLEAN, "=yes", "=no"), "too large for radians"),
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
    pose("m.mot", &edited(CLEAN, "2.5", "1")).failed(1, "sort the rows");
    pose("m.mot", &edited(CLEAN, "elbow", "knee")).failed(1, "no column matches");
    pose("m.mot", &edited(CLEAN, "time", "frame")).failed(1, "no column named `time`");
    Sandbox::new().write("m.mot", CLEAN).run("pose m.mot").failed(1, "which skeleton");
}
