//! Loads a rig, contracts a muscle, and reads the pose: `cargo run --example bend_elbow`.

fn main() -> Result<(), sinew::Error> {
    let model = sinew::Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/skeletons/arm.toml"))?;
    let (elbow, hand) = (model.coordinate("elbow")?, model.bone("hand")?);
    let mut state = model.state();
    for contraction in [0.0, 0.25, 0.5, 1.0] {
        model.contract(&mut state, "biceps", contraction)?;
        let pose = model.pose(&mut state);
        println!("{contraction:4.2}: elbow {:5.1}°, fingertips at {:.3?}", pose.coordinate(elbow), pose.bone(hand).end);
    }
    Ok(())
}
