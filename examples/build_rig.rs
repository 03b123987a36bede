//! Builds a tail of any length in code, curls it, and prints it as a skeleton file.
//!
//! `cargo run --no-default-features --example build_rig`

use sinew::builder::{Bone, Group, Joint, Muscle, Point, Rig};

const VERTEBRAE: usize = 4;
/// Metres.
const VERTEBRA_LENGTH: f64 = 0.08;

fn tail() -> Rig {
    let name = |number: usize| format!("tail_{number}");
    let end = |number: usize| [0.0, 1.0, -VERTEBRA_LENGTH * (number + 1) as f64];
    let above = [0.0, 0.02, 0.0];

    let mut rig = Rig::new();
    rig.add_bone(Bone::new(&name(0), end(0)).start([0.0, 1.0, 0.0]));
    let mut lifters = Vec::new();
    for number in 1..=VERTEBRAE {
        let (parent, bone) = (name(number - 1), name(number));
        let hinge = Joint::hinge([1.0, 0.0, 0.0]).range(0.0, 30.0);
        rig.add_bone(Bone::new(&bone, end(number)).parent(&parent).joint(hinge));

        // Each muscle crosses one joint, above it, and so lifts all that comes after.
        let lifter = format!("lifter_{number}");
        let (origin, tendon) = (Point::along(&parent, 0.4).offset(above), Point::along(&bone, 0.4).offset(above));
        rig.add_muscle(Muscle::new(&lifter, origin, tendon));
        lifters.push(lifter);
    }
    rig.add_group(Group::new("curl", lifters).key('Q'));
    rig
}

fn main() -> Result<(), sinew::Error> {
    let rig = tail();
    let model = rig.build()?;
    let tip = model.bone(&format!("tail_{VERTEBRAE}"))?;
    let mut state = model.state();
    for contraction in [0.0, 0.5, 1.0] {
        model.contract(&mut state, "curl", contraction)?;
        println!("# At {contraction:.1}, the tip is at {:.3?}.", model.pose(&mut state).bone(tip).end);
    }
    // Save this as tail.toml, and `sinew view tail.toml` opens it.
    print!("{}", rig.to_toml());
    Ok(())
}
