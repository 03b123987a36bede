//! Imports point one way, from later stages to earlier ones.

use std::path::{Path, PathBuf};

const STAGES: [&str; 15] = [
    "diagnostic",
    "geometry",
    "spec",
    "model",
    "compile",
    "pose",
    "inverse",
    "sequence",
    "import",
    "load",
    "physics",
    "scene",
    "export",
    "viewer",
    "cli",
];
const GRAPHICS_CRATES: [&str; 4] = ["kiss3d", "wgpu", "egui", "notify"];

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_stage_imports_a_later_one_and_only_the_viewer_knows_graphics() {
    let root = crate::harness::shipped("src");
    for file in sources(&root) {
        let top = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if top == "lib" || top == "main" {
            continue;
        }
        let stage =
            STAGES.iter().position(|stage| *stage == top).unwrap_or_else(|| panic!("`{top}` is no known stage"));
        let text = std::fs::read_to_string(&file).unwrap();
        let later = STAGES[stage + 1..].iter().map(|later| format!("crate::{later}"));
        let graphics = GRAPHICS_CRATES.iter().filter(|_| top != "viewer").map(|name| format!("{name}::"));
        for forbidden in later.chain(graphics).chain(["use crate::{".to_owned()]) {
            assert!(!text.contains(&forbidden), "{} uses {forbidden}", file.display());
        }
    }
}
