//! Dependencies point one way, from later stages to earlier ones. docs/architecture.md gives the reasons.

mod uses;

use std::collections::BTreeMap;

use uses::{Path, Uses};

const STAGES: [&str; 28] = [
    "diagnostic",
    "geometry",
    "files",
    "spec",
    "kinematics",
    "mechanics",
    "contraction",
    "state",
    "character",
    "appearance",
    "secondary",
    "compile",
    "import",
    "inverse",
    "model",
    "builder",
    "retarget",
    "sequence",
    "player",
    "project",
    "simulation",
    "loads",
    "what_if",
    "dynamics",
    "scene",
    "export",
    "viewer",
    "cli",
];
const GRAPHICS_CRATES: [&str; 5] = ["kiss3d", "wgpu", "egui", "egui_plot", "notify"];
/// The compiler makes appearance, the model holds it, and the scene reads it.
const KNOW_APPEARANCE: [&str; 4] = ["appearance", "compile", "model", "scene"];
const TOUCH_THE_SYSTEM: [&str; 3] = ["files", "viewer", "cli"];
const SYSTEM_MODULES: [&str; 4] = ["fs", "time", "env", "process"];
/// Methods of `std::path::Path` that look at the disk.
const DISK_METHODS: [&str; 7] = ["exists", "is_dir", "is_file", "canonicalize", "metadata", "read_dir", "read_link"];

/// The text of each file, by its path within `src`.
type Sources = BTreeMap<String, String>;

fn sources() -> Sources {
    let root = crate::harness::shipped("src");
    let (mut sources, mut waiting) = (Sources::new(), vec![root.clone()]);
    while let Some(path) = waiting.pop() {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        if path.is_dir() && !name.ends_with("/tests") {
            waiting.extend(std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if name.ends_with(".rs") && name != "main.rs" {
            sources.insert(name, std::fs::read_to_string(path).unwrap());
        }
    }
    sources
}

fn stage_of(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

fn rank(stage: &str) -> usize {
    STAGES.iter().position(|known| *known == stage).unwrap_or_else(|| panic!("`{stage}` is no known stage"))
}

struct Crate(BTreeMap<String, Uses>);

impl Crate {
    /// The stage that a path leads to, also through what `lib.rs` exports.
    fn stage_reached<'a>(&'a self, path: &'a Path) -> Option<&'a str> {
        match path.as_slice() {
            [root, name, ..] if root == "crate" => {
                let exported = self.0["lib.rs"].imports.iter().find(|(own, _)| own == name);
                Some(exported.map_or(name, |(_, path)| &path[0]))
            }
            // Through `use crate::*` or another name for the crate, it could reach anything.
            [root] if root == "crate" => Some("cli"),
            _ => None,
        }
    }

    /// Whether `path`, as `file` spells it, is a type or a trait of that file's own stage.
    fn is_own(&self, file: &str, path: &Path) -> bool {
        let imported = self.0[file].imports.iter().find(|(name, _)| *name == path[0]);
        let full = imported.map_or(path.clone(), |(_, start)| [&start[..], &path[1..]].concat());
        let mut same_stage = self.0.iter().filter(|(other, _)| stage_of(other) == stage_of(file));
        self.stage_reached(&full).is_none_or(|stage| stage == stage_of(file))
            && same_stage.any(|(_, uses)| uses.types.contains(full.last().unwrap()))
    }

    fn is_type_of_any_stage(&self, file: &str, path: &Path) -> bool {
        let is_renamed = self.0[file].imports.iter().any(|(name, full)| *name == path[0] && full[0] == "crate");
        is_renamed || self.0.values().any(|uses| uses.types.contains(path.last().unwrap()))
    }

    fn faults_of(&self, file: &str) -> Vec<String> {
        let (uses, stage) = (&self.0[file], stage_of(file));
        let mut faults = Vec::new();
        for path in uses.paths.iter().filter(|path| !path.is_empty()) {
            let shown = path.join("::");
            let reached = self.stage_reached(path);
            if reached.is_some_and(|reached| rank(reached) > rank(stage)) {
                faults.push(format!("uses a later stage: {shown}"));
            }
            if reached == Some("appearance") && !KNOW_APPEARANCE.contains(&stage) {
                faults.push("reads appearance".to_owned());
            }
            if path.len() > 1 && GRAPHICS_CRATES.contains(&path[0].as_str()) && stage != "viewer" {
                faults.push(format!("uses graphics: {shown}"));
            }
            let is_system = path[0] == "std" && path.get(1).is_some_and(|name| SYSTEM_MODULES.contains(&name.as_str()));
            if is_system && !TOUCH_THE_SYSTEM.contains(&stage) {
                faults.push(format!("touches the system: {shown}"));
            }
            if file.starts_with("viewer/studio/parts/") && path.iter().any(|name| name == "Studio") {
                faults.push("knows the whole studio".to_owned());
            }
        }
        // Methods that one stage added to another's type could be called from anywhere, with no path to see.
        for (target, of_trait) in &uses.impls {
            let has_own_trait = of_trait.as_ref().is_some_and(|path| self.is_own(file, path));
            let is_conversion = of_trait.as_ref().is_some_and(|path| path[0] == "From");
            let is_foreign =
                !self.is_own(file, target) && (of_trait.is_none() || self.is_type_of_any_stage(file, target));
            if is_foreign && !has_own_trait && !is_conversion {
                faults.push(format!("adds to another stage's type: {}", target.join("::")));
            }
        }
        for member in &uses.members {
            if member == "appearance" && !KNOW_APPEARANCE.contains(&stage) {
                faults.push("reads appearance".to_owned());
            }
            if DISK_METHODS.contains(&member.as_str()) && !TOUCH_THE_SYSTEM.contains(&stage) {
                faults.push(format!("touches the system: {member}"));
            }
        }
        faults
    }
}

fn faults(sources: &Sources) -> Vec<String> {
    let whole = Crate(sources.iter().map(|(file, text)| (file.clone(), Uses::of(file, text))).collect());
    let mut faults = Vec::new();
    for (file, uses) in &whole.0 {
        if file != "lib.rs" {
            faults.extend(whole.faults_of(file).into_iter().map(|fault| format!("{file} {fault}")));
        }
        let hides_dead_code =
            uses.allowed_lints.iter().any(|lint| lint.contains("dead_code") || lint.contains("unused"));
        faults.extend(hides_dead_code.then(|| format!("{file} allows dead code")));
    }
    faults
}

#[test]
fn every_stage_keeps_to_its_place() {
    assert_eq!(faults(&sources()), [""; 0]);
}

#[test]
fn each_planted_fault_is_found() {
    let planted = [
        ("kinematics", "use crate::contraction::Travel;", "uses a later stage"),
        ("kinematics", "use crate::{geometry::Vec3, model::Model};", "uses a later stage"),
        ("kinematics", "use super::super::state::State;", "uses a later stage"),
        ("kinematics", "use crate::*;", "uses a later stage"),
        ("kinematics", "fn f(_: &crate::Model) {}", "uses a later stage"),
        ("kinematics", "fn f() { println!(\"{}\", crate::secondary::STEP); }", "uses a later stage"),
        ("scene", "use crate::model::Model; impl Model { fn f(&self) {} }", "adds to another stage's type"),
        ("scene", "use crate::Model as Figure; impl Figure { fn f(&self) {} }", "adds to another stage's type"),
        ("scene", "use super::*; impl Model { fn f(&self) {} }", "adds to another stage's type"),
        ("export", "impl Default for crate::State { fn default() -> Self {} }", "adds to another stage's type"),
        ("sequence", "fn f(model: &Model) { model.appearance.bones.len(); }", "reads appearance"),
        ("sequence", "fn f(Model { appearance, .. }: &Model) {}", "reads appearance"),
        ("import", "fn f() { std::fs::read(\"a\"); }", "touches the system"),
        ("import", "fn f(path: &Path) { path.exists(); }", "touches the system"),
        ("player", "use std::{sync::Arc, time::Instant};", "touches the system"),
        ("export", "use wgpu::Device;", "uses graphics"),
        ("viewer/studio/parts", "use crate::viewer::studio::Studio;", "knows the whole studio"),
        ("model", "#[cfg_attr(not(feature = \"viewer\"), allow(dead_code))] fn f() {}", "allows dead code"),
    ];
    let file = |index: usize| format!("{}/planted_{index}.rs", planted[index].0);
    let mut sources = sources();
    sources.extend(planted.iter().enumerate().map(|(index, (_, text, _))| (file(index), text.to_string())));
    let found = faults(&sources);
    for (index, (_, text, fault)) in planted.iter().enumerate() {
        assert!(found.iter().any(|found| found.starts_with(&format!("{} {fault}", file(index)))), "missed: {text}");
    }
}
