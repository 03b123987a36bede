//! `sinew new`: a skeleton and a sequence to start from.

use std::path::{Path, PathBuf};

use super::terminal;
use crate::diagnostic::Error;
use crate::files::output::{Existing, already_exists, check_output, write_file};
use crate::spec::text::quoted;

#[derive(Clone, Copy)]
pub(super) struct Rig {
    pub name: &'static str,
    skeleton: &'static str,
    sequence: &'static str,
}

macro_rules! shipped {
    ($($name:literal with $sequence:literal),*) => {
        [$(Rig {
            name: $name,
            skeleton: include_str!(concat!("../../skeletons/", $name, ".toml")),
            sequence: include_str!(concat!("../../sequences/", $sequence, ".toml")),
        }),*]
    };
}

const STARTER: Rig =
    Rig { name: "", skeleton: include_str!("starter/skeleton.toml"), sequence: include_str!("starter/sequence.toml") };
pub(super) const RIGS: [Rig; 11] = shipped!(
    "arm" with "arm_curl", "finger" with "finger_curl", "leg" with "leg_step", "hand" with "hand_count",
    "humanoid" with "walk", "quadruped" with "trot", "tentacle" with "tentacle_curl", "chain" with "chain_look",
    "flaps" with "flaps_spin", "jelly" with "jelly_wobble", "lanyard" with "lanyard_sway"
);
/// Each is written beside a skeleton that names it.
const ASSETS: [(&str, &[u8]); 2] = [
    ("ring.obj", include_bytes!("../../skeletons/assets/ring.obj")),
    ("checks.png", include_bytes!("../../skeletons/assets/checks.png")),
];

pub(super) fn run(name: &Path, from: Option<&str>) -> Result<(), Error> {
    let file_name = name.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let stem = file_name.strip_suffix(".toml").unwrap_or(file_name);
    if stem.is_empty() || stem.contains('\\') {
        return Err(Error::new(format!("`{}` cannot name a file", name.display()), "give a name such as `arm`"));
    }
    let rig = RIGS.into_iter().find(|rig| Some(rig.name) == from).unwrap_or(STARTER);
    let (mut skeleton, mut assets) = (rig.skeleton.to_owned(), Vec::new());
    for (asset, bytes) in ASSETS {
        let (shipped, own) = (format!("\"assets/{asset}\""), format!("{stem}_{asset}"));
        if skeleton.contains(&shipped) {
            skeleton = skeleton.replace(&shipped, &quoted(&own));
            assets.push((name.with_file_name(own), bytes));
        }
    }
    let naming = format!("skeleton = {}", quoted(&format!("{stem}.toml")));
    let lines = rig.sequence.lines().map(|line| if line.starts_with("skeleton = ") { &naming } else { line });
    let sequence: String = lines.flat_map(|line| [line, "\n"]).collect();
    let mut files: Vec<(PathBuf, &[u8])> = vec![
        (name.with_file_name(format!("{stem}.toml")), skeleton.as_bytes()),
        (name.with_file_name(format!("{stem}_motion.toml")), sequence.as_bytes()),
    ];
    files.extend(assets);

    // All are checked first, so that a refusal leaves nothing behind.
    check_output(&files[0].0)?;
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(already_exists(taken));
    }
    for (path, bytes) in &files {
        write_file(path, Existing::Keep, |out| out.write_all(bytes))?;
    }
    terminal::print(&files.iter().map(|(path, _)| format!("{}\n", path.display())).collect::<String>())?;
    terminal::note(&format!("Watch them with `sinew view {}`, and edit either while it runs.", files[1].0.display()));
    Ok(())
}
