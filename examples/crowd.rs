//! A thousand walkers, each at its own time, and every tenth one waving too.
//!
//! `cargo run --release --no-default-features --example crowd`

use std::time::Instant;

use sinew::{Model, Sequence};

const WALKERS: usize = 1000;
const FRAMES: usize = 200;

fn main() -> Result<(), sinew::Error> {
    let model = Model::from_toml(include_str!("../skeletons/humanoid.toml"))?;
    let walk = Sequence::from_toml(include_str!("../sequences/walk.toml"), &model)?;
    let wave = Sequence::from_toml(include_str!("../sequences/wave.toml"), &model)?;
    let mut crowd = vec![model.state(); WALKERS];

    let mut milliseconds = Vec::new();
    for frame in 0..FRAMES {
        let start = Instant::now();
        model.pose_all(&mut crowd, |walker, state| {
            let time = frame as f64 / 60.0 + walker as f64 * 0.137;
            walk.apply(time, state);
            if walker % 10 == 0 {
                wave.layer(time, 1.0, state);
            }
        });
        milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
    }
    milliseconds.sort_by(f64::total_cmp);
    println!("{WALKERS} walkers take {:.2} ms a frame, as a median", milliseconds[FRAMES / 2]);

    // An engine would copy these into its scene graph.
    let pose = model.last_pose(&crowd[0]);
    for (bone, name) in model.bones().take(3) {
        println!("{name}: {:.3?}", pose.local_transform(bone));
    }
    Ok(())
}
