//! Joint moments, ground forces and muscle effort.

mod bad_input;
mod closed_forms;
mod figures;
mod files;

use std::fmt::Write;

/// m/s².
const GRAVITY: f64 = 9.81;

/// A rod of 2 kg on a hinge, with its centre 0.2 m below that. At rest, the muscle pulls straight up on a point 5 cm in
/// front of the hinge, from 0.4 m above it.
const LEVER: &str = r#"[[bone]]
name = "post"
start = [0, 1.4, 0]
end = [0, 1, 0]
mass = 1

[[bone]]
name = "rod"
parent = "post"
end = [0, 0.5, 0]
joint = { name = "hinge", type = "hinge", axis = [-1, 0, 0], range = [-60, 80] }
mass = 2
center_of_mass = [0, 0.8, 0]
inertia = [0.03, 0.002, 0.03]

[[muscle]]
name = "lifter"
origin = { bone = "post", at = [0, 1.4, 0.05] }
tendon = { bone = "rod", at = [0, 1, 0.05], slack_length = 0.2 }
max_force = 1000
fiber_length = 0.2
"#;

/// A table with a `time` column, from `start` to `end` seconds at 100 rows a second.
fn recording(columns: &str, [start, end]: [f64; 2], row: impl Fn(f64) -> Vec<f64>) -> String {
    let mut text = format!("time,{columns}\n");
    for time in (0..=((end - start) * 100.0).round() as u32).map(|index| start + f64::from(index) / 100.0) {
        let cells: Vec<String> = row(time).iter().map(f64::to_string).collect();
        writeln!(text, "{time:.2},{}", cells.join(",")).unwrap();
    }
    text
}

/// An `ExternalLoads` file with one force on the rod, whose columns are in `plates.csv`.
const PLATES: &str = "<OpenSimDocument Version='40000'><ExternalLoads name='plates'><objects>
<ExternalForce name='push'>
<applied_to_body>rod</applied_to_body>
<force_expressed_in_body>ground</force_expressed_in_body>
<point_expressed_in_body>ground</point_expressed_in_body>
<force_identifier>f</force_identifier>
<point_identifier>p</point_identifier>
<torque_identifier>t</torque_identifier>
</ExternalForce>
</objects><datafile>plates.csv</datafile></ExternalLoads></OpenSimDocument>";

/// In OpenSim's axes: 10 N forwards for each second of the clock, 0.4 m below the hinge, and 0.5 N m about the right.
fn plate_table(times: [f64; 2]) -> String {
    recording("fx,fy,fz,px,py,pz,tx,ty,tz", times, |time| vec![10.0 * time, 0.0, 0.0, 0.0, 0.6, 0.0, 0.0, 0.0, 0.5])
}

#[track_caller]
fn number(json: &serde_json::Value, pointer: &str) -> f64 {
    json.pointer(pointer).and_then(serde_json::Value::as_f64).unwrap_or_else(|| panic!("no {pointer} in {json}"))
}
