//! Very large rigs work, and files that ask for too much are refused.

use crate::harness::{ARM, Sandbox, assert_near};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// Bones of 0.1 m, each hinged on the last.
fn chain(count: usize) -> String {
    lines(count, |index| {
        let parent = index.checked_sub(1).map_or_else(String::new, |parent| format!("parent = 'b{parent}'"));
        let joint = "joint = { type = 'hinge', axis = [1, 0, 0] }";
        format!("[[bone]]\nname = 'b{index}'\n{parent}\nend = [0, {}e-1, 0]\n{joint}", index + 1)
    })
}

#[test]
fn a_chain_ten_thousand_bones_deep_poses_and_exports() {
    let sandbox = Sandbox::new();
    sandbox.write("chain.toml", chain(10_000));
    let pose = sandbox.run("pose chain.toml --coordinate b0=90 --json").json();
    assert_near(pose["bones"]["b9999"]["end"][2].as_f64().unwrap(), 1000.0, 1e-9);
    for format in ["bvh", "csv", "glb --bones-only"] {
        sandbox.run(&format!("export chain.toml -o chain.{format}")).succeeded();
    }
}

#[test]
fn a_file_past_a_limit_is_told_which() {
    let muscle = |index: usize| {
        let ends = [index, index + 1000].map(|bone| format!("{{ bone = 'b{bone}', offset = [0, 0, 0.02] }}"));
        format!("[[muscle]]\nname = 'm{index}'\norigin = {}\ntendon = {}", ends[0], ends[1])
    };
    let rope = |name: usize, links: usize| {
        format!("[[rope]]\nname = 'r{name}'\nfrom = [0, 1, 0]\nlength = 1\nlinks = {links}")
    };
    let nested = |depth| {
        format!("<mujoco><worldbody>{}{}</worldbody></mujoco>", "<body>".repeat(depth), "</body>".repeat(depth))
    };
    for (file, text, saying) in [
        ("large.toml", format!("{ARM}{}", "#".repeat(33 << 20)), "32 MB"),
        ("tables.toml", format!("{ARM}extras.a = [{}]", "{},".repeat(400_000)), "200000 tables"),
        ("nested.toml", format!("{ARM}extras.a = {}", "[".repeat(100_000)), "not valid TOML"),
        ("bones.toml", lines(50_001, |index| format!("[[bone]]\nname = 'b{index}'\nend = [0, 1, 0]")), "50000 bones"),
        ("points.toml", format!("{ARM}via = [{}]", "'forearm',".repeat(10_001)), "10000 points"),
        ("reach.toml", chain(2000) + &lines(1000, muscle), "past the limit"),
        ("links.toml", rope(0, 1_000_000_000), "`links` must be whole, and from 1 to"),
        ("particles.toml", lines(20, |name| rope(name, 20_000)), "200000"),
        ("nested.xml", nested(2000), "1000"),
        ("wide.xml", format!("<mujoco>{}</mujoco>", "<a/>".repeat(300_000)), "250000"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text).run(&format!("check {file}")).failed(1, saying);
    }
}

#[test]
fn a_year_of_frames_is_refused_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", ARM).write("year.toml", "duration = 31536000\nstep = [{ contract = 'biceps' }]");
    for output in ["year.csv", "year.bvh", "year.glb"] {
        sandbox.run(&format!("export arm.toml year.toml -o {output}")).failed(1, "limit");
        assert!(!sandbox.path(output).exists());
    }
}

#[test]
fn a_repeated_poke_counts_every_time_towards_the_limit() {
    let model = crate::harness::model("[[prop]]\nname = 'p'\nat = [0, 1, 0]\nsize = 0.1");
    let repeated = |times: u32| {
        let steps = "duration = 1\nstep = [{ poke = { name = 'p', push = [0, 1, 0] } }]";
        sinew::Sequence::from_toml(&format!("{steps}\nrepeat = [{{ from = 0, to = 1, times = {times} }}]"), &model)
    };
    assert!(repeated(100_000).is_ok());
    assert_eq!(repeated(100_001).unwrap_err().kind(), sinew::ErrorKind::Limit);
}
