//! Ropes, props and soft bodies, against closed forms.

use std::f64::consts::TAU;

use sinew::{Model, Sequence, Simulation};

use crate::harness::{Sandbox, Vec3, assert_near, model, shipped};

/// A bone whose tip is at (0, 2, 0), and which a sequence can move as `hook.tx` and so on.
pub const HOOK: &str = "[[bone]]\nname = 'hook'\nstart = [0, 2.1, 0]\nend = [0, 2, 0]\njoint = { type = 'free' }\n";
const ON_HOOK: &str = "from = { bone = 'hook', along = 1 }";
const NO_DAMPING: &str = "[physics]\ndamping = 0\n";
const GRAVITY: f64 = 9.81;

fn points(simulation: &mut Simulation<'_>, name: &str, time: f64) -> Vec<Vec3> {
    simulation.particles(time).unwrap()[name].iter().map(|&point| point.into()).collect()
}

/// A thing's points at each step from `start` to `end` seconds.
pub fn watch(rig: &str, sequence: &str, name: &str, [start, end]: [f64; 2]) -> Vec<Vec<Vec3>> {
    let model = model(rig);
    let sequence = Sequence::from_toml(sequence, &model).unwrap();
    let mut simulation = Simulation::new(&model, Some(&sequence));
    ((start * 120.0) as u32..=(end * 120.0) as u32)
        .map(|step| points(&mut simulation, name, f64::from(step) / 120.0))
        .collect()
}

pub fn at(rig: &str, sequence: &str, name: &str, time: f64) -> Vec<Vec3> {
    watch(rig, sequence, name, [time; 2]).remove(0)
}

pub const STILL: &str = "duration = 1";

fn length(rope: &[Vec3]) -> f64 {
    rope.windows(2).map(|ends| (ends[1] - ends[0]).norm()).sum()
}

pub fn middle(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f64
}

pub fn top_speed(frames: &[Vec<Vec3>]) -> f64 {
    let steps = frames.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| 120.0 * (b - a).norm()));
    // `max` would skip a NaN.
    steps.inspect(|speed| assert!(speed.is_finite())).fold(0.0, f64::max)
}

/// The mean time between upward crossings of zero.
fn period(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    let rises = values.windows(2).enumerate().filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let times: Vec<f64> = rises.map(|(step, pair)| (step as f64 + pair[0] / (pair[0] - pair[1])) / 120.0).collect();
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}

#[test]
fn a_rope_starts_on_the_catenary_and_returns_to_it_at_any_scale() {
    for (scale, links, a) in [(1.0, 24, 0.4_f64), (1.0, 24, 3.0), (0.02, 40, 0.4), (30.0, 40, 0.4), (1.0, 400, 0.6)] {
        // y = a·cosh(x/a) from −1/2 to 1/2.
        let (arc, sag) = (2.0 * a * (0.5 / a).sinh(), a * ((0.5 / a).cosh() - 1.0));
        let rig = format!(
            "[[rope]]\nname = 'r'\nfrom = [0, {scale}, 0]\nto = [{scale}, {scale}, 0]\nlength = {}\nlinks = {links}\n[physics]\ndamping = 0.02",
            arc * scale
        );
        let kick =
            format!("step = [{{ at = 0.5, poke = {{ name = 'r', push = [0, {0}, {0}] }} }}]", 0.5 * f64::sqrt(scale));
        for time in [0.0, 12.0] {
            let rope = at(&rig, &kick, "r", time);
            assert_eq!(rope.len(), links + 1);
            assert_near((1.0 - rope[links / 2].y / scale) / sag, 1.0, 0.01);
        }
        assert!(
            top_speed(&watch(&rig, STILL, "r", [0.0, 0.5])) < 2e-3,
            "{links} links at a scale of {scale} do not start at rest"
        );
    }
}

#[test]
fn pendulums_have_their_periods() {
    let swing = |name: &str| format!("step = [{{ poke = {{ name = '{name}', push = [0.1, 0, 0] }} }}]");
    let rope =
        |links: u32| format!("{HOOK}{NO_DAMPING}[[rope]]\nname = 'r'\n{ON_HOOK}\nlength = 0.8\nlinks = {links}\n");
    let simple = TAU * (0.8 / GRAVITY).sqrt();
    assert_near(
        period(watch(&rope(1), &swing("r"), "r", [0.0, 10.0]).iter().map(|rope| rope[1].x)) / simple,
        1.0,
        0.01,
    );
    // A hanging chain's slowest mode, by the first zero of Bessel's J₀.
    let chain = period(watch(&rope(30), &swing("r"), "r", [0.0, 20.0]).iter().map(|rope| middle(rope).x));
    assert_near(chain / (simple * 2.0 / 2.404_826), 1.0, 0.01);
    let bob = format!(
        "{}to = {{ prop = 'bob', at = [0, 1.2, 0] }}\n[[prop]]\nname = 'bob'\nat = [0, 1.2, 0]\nsize = 0.05",
        rope(10)
    );
    assert_near(
        period(watch(&bob, &swing("bob"), "bob", [0.0, 10.0]).iter().map(|bob| middle(bob).x)) / simple,
        1.0,
        0.01,
    );
}

fn loaded(more: &str) -> String {
    format!(
        "{HOOK}[[prop]]\nname = 'load'\nat = [0, 0.95, 0]\nsize = 0.1\nmass = 10\n[[rope]]\nname = 'r'\n{ON_HOOK}\nto = {{ prop = 'load' }}\nlength = 1\nmass = 0.1\n{more}"
    )
}

#[test]
fn a_load_of_a_hundred_times_its_mass_neither_stretches_a_rope_nor_trembles() {
    let shake = "loop = true\ntrack = [{ coordinate = 'hook.tx', keys = [[0, 0], [0.4, 0.4], [0.8, 0]] }, { coordinate = 'hook.ty', keys = [[0, 0], [0.3, 0.2], [0.8, 0]] }]";
    assert!(watch(&loaded(""), shake, "r", [0.0, 6.0]).iter().all(|rope| length(rope) < 1.01));
    assert!(top_speed(&watch(&loaded(""), STILL, "r", [0.0, 2.0])) < 1e-3);
    let free = format!("{HOOK}[[rope]]\nname = 'r'\n{ON_HOOK}\nlength = 1\nlinks = 40");
    assert!(watch(&free, shake, "r", [0.0, 6.0]).iter().all(|rope| length(rope) < 1.01));
}

#[test]
fn a_fine_rope_does_not_bump_into_its_own_bone_and_a_loose_prop_always_has_a_ground() {
    let rope = at(&format!("{HOOK}[[rope]]\nname = 'r'\n{ON_HOOK}\nlength = 0.8\nlinks = 500"), STILL, "r", 0.5);
    rope.windows(2).for_each(|link| assert_near(length(link) * 500.0 / 0.8, 1.0, 0.01));
    assert_near(middle(&at("[[prop]]\nname = 'p'\nat = [0, 0, 0]\nsize = 0.1", STILL, "p", 1.0)).y, 0.0, 1e-3);
}

#[test]
fn an_elastic_rope_obeys_hookes_law() {
    assert_near(length(&at(&loaded("stiffness = 500"), STILL, "r", 0.0)) - 1.0, 10.0 * GRAVITY / 500.0, 0.002);
    // Under its own weight it stretches by half of what that weight would do at its end.
    let free = format!("{HOOK}[[rope]]\nname = 'r'\n{ON_HOOK}\nlength = 1\nmass = 1\nstiffness = 50");
    assert_near(length(&at(&free, STILL, "r", 2.0)) - 1.0, 0.5 * GRAVITY / 50.0, 0.002);
}

#[test]
fn pulled_too_far_a_rope_is_straight_and_on_both_anchors_even_between_steps() {
    let model = model(&format!("{HOOK}[[rope]]\nname = 'r'\n{ON_HOOK}\nto = [-0.5, 2, 0]\nlength = 0.8\nlinks = 4"));
    let pull =
        Sequence::from_toml("track = [{ coordinate = 'hook.tx', keys = [[0, 0], [2, 2]], ease = 'linear' }]", &model)
            .unwrap();
    for (index, point) in points(&mut Simulation::new(&model, Some(&pull)), "r", 1.503).iter().enumerate() {
        assert_near((point - Vec3::new(1.503 - 2.003 * index as f64 / 4.0, 2.0, 0.0)).norm(), 0.0, 1e-9);
    }
}

#[test]
fn damping_keeps_its_share_and_no_gravity_lets_things_float() {
    let rig = "[physics]\ngravity = [0, 0, 0]\ndamping = 0.03\n[[prop]]\nname = 'p'\nat = [0, 1, 0]\nsize = 0.1";
    let path = watch(rig, "step = [{ poke = { name = 'p', push = [1, 0, 0] } }]", "p", [0.5, 1.6]);
    let speed = |step: usize| (middle(&path[step + 1]) - middle(&path[step])).x;
    assert_near(speed(120) / speed(0), 0.97_f64.powi(60), 1e-9);
    assert_near(middle(&path[120]).y, 1.0, 1e-12);
}

#[test]
fn a_box_slides_as_far_as_coulomb_says_and_stops_at_a_wall() {
    let rig = |walls: &str| {
        format!("{NO_DAMPING}friction = 0.4\n{walls}\n[[prop]]\nname = 'p'\nat = [0, 0.3, 0]\nsize = [0.2, 0.02, 0.2]")
    };
    let shove = "step = [{ poke = { name = 'p', push = [2, 0, 0] } }]";
    let end = middle(&at(&rig(""), shove, "p", 2.0));
    assert_near(end.x / (4.0 / (2.0 * 0.4 * GRAVITY)), 1.0, 0.03);
    assert_near(end.y, 0.01, 2e-4);
    assert!(
        watch(&rig("walls = { x = [-1, 0.3] }"), shove, "p", [0.0, 2.0])
            .iter()
            .flatten()
            .all(|corner| corner.x < 0.301)
    );
}

#[test]
fn props_stack_and_a_rope_drapes_over_a_bone() {
    let slab = |name: &str, y: f64, size: &str| format!("[[prop]]\nname = '{name}'\nat = [0, {y}, 0]\nsize = {size}\n");
    // Crossed, so that no corner of either touches the other.
    let stack = slab("low", 0.1, "[0.4, 0.05, 0.1]") + &slab("high", 0.3, "[0.1, 0.05, 0.4]");
    let path = watch(&stack, STILL, "high", [0.0, 2.0]);
    assert_near(middle(&path[240]).y, 0.075, 2e-4);
    assert!(top_speed(&path) < 1e-4, "{}", top_speed(&path));

    let beam = "[[bone]]\nname = 'beam'\nstart = [0.3, 1.5, -1]\nend = [0.3, 1.5, 1]\ncollision_radius = 0.1\n";
    let rig = format!("{HOOK}{beam}[[rope]]\nname = 'r'\n{ON_HOOK}\nlength = 1\nlinks = 30\nradius = 0.01");
    let rope = at(&rig, "track = [{ coordinate = 'hook.tx', keys = [[0, 0], [2, 0.5]] }]", "r", 4.0);
    let clearance =
        rope.iter().map(|point| (point.xy() - nalgebra::Vector2::new(0.3, 1.5)).norm()).fold(f64::MAX, f64::min);
    assert_near(clearance, 0.11, 1e-3);
}

#[test]
fn a_cut_prop_falls_freely_comes_to_rest_and_hangs_back() {
    let (rig, script) = (
        loaded(NO_DAMPING).replace("damping = 0", "damping = 1e-4"),
        "step = [{ at = 1, cut = 'load' }, { at = 4, attach = 'r' }]",
    );
    assert_near(middle(&at(&rig, script, "load", 1.3)).y, 0.95 - 0.5 * GRAVITY * 0.09, 3e-3);
    assert_near(middle(&at(&rig, script, "load", 3.9)).y, 0.05, 1e-3);
    assert_near(middle(&at(&rig, script, "load", 8.0)).y, 0.95, 5e-3);
    assert!(top_speed(&watch(&rig, script, "load", [3.9, 8.0])) < 2.0);
}

#[test]
fn nothing_gains_energy() {
    let rig = format!("{HOOK}{NO_DAMPING}[[rope]]\nname = 'r'\n{ON_HOOK}\nlength = 1\nlinks = 20");
    let path = watch(&rig, "step = [{ poke = { name = 'r', at = [0, 1.2, 0], push = [4, 1, 2] } }]", "r", [0.0, 30.0]);
    let energy = |pair: &[Vec<Vec3>]| -> f64 {
        let nodes = pair[0].iter().zip(&pair[1]).enumerate().skip(1);
        nodes
            .map(|(index, (a, b))| {
                (if index == 20 { 0.5 } else { 1.0 })
                    * (0.5 * (120.0 * (b - a)).norm_squared() + GRAVITY * 0.5 * (a.y + b.y - 2.0 * path[0][index].y))
            })
            .sum()
    };
    let by_second: Vec<f64> =
        path.chunks_exact(120).map(|second| second.windows(2).map(energy).fold(0.0, f64::max)).collect();
    assert!(by_second.windows(2).all(|pair| pair[1] < 1.01 * pair[0]), "{by_second:?}");
}

pub const BLOB: &str = "[[soft_body]]\nname = 'blob'\nat = [0, 1.85, 0]\nsize = 0.3\nresolution = 3\nregion = [{ at = [0, 2, 0], size = [1, 0.01, 1], pin = 'hook' }]\n";

#[test]
fn a_jump_of_the_root_whips_nothing() {
    let jump = "track = [{ coordinate = 'hook.tx', keys = [[0.501, 0], [0.502, 50]] }]";
    let free = format!("{HOOK}[[rope]]\nname = 'r'\n{ON_HOOK}\nlength = 1");
    for (rig, name) in [(free, "r"), (loaded(""), "r"), (loaded(""), "load"), (format!("{HOOK}{BLOB}"), "blob")] {
        let after = watch(&rig, jump, name, [0.52, 2.0]);
        assert!(top_speed(&after) < 0.01, "{name}");
        assert_near(middle(&after[0]).x, 50.0, 0.01);
    }
}

#[test]
fn ten_minutes_of_shaking_leave_everything_finite_and_calm() {
    let tail = "[[rope]]\nname = 'tail'\nfrom = { soft_body = 'blob', at = [0.15, 1.7, 0] }\nlength = 0.5\n";
    let rig = format!("{}{BLOB}{tail}", loaded(""));
    let shake = "loop = true\ntrack = [{ coordinate = 'hook.tx', keys = [[0, 0], [0.2, 0.2], [0.43, 0]] }, { coordinate = 'hook.y', keys = [[0, 0], [0.25, 60], [0.43, 0]] }]";
    let model = model(&rig);
    let sequence = Sequence::from_toml(shake, &model).unwrap();
    let mut simulation = Simulation::new(&model, Some(&sequence));
    let names = ["r", "load", "blob", "tail"];
    let mut fastest = |start: f64| {
        let moments: Vec<_> = (0..1200)
            .map(|step| names.map(|name| points(&mut simulation, name, start + f64::from(step) / 120.0)))
            .collect();
        assert!(moments.iter().flatten().flatten().all(|point| (point - Vec3::y() * 2.0).norm() < 1.5));
        [0, 1, 2, 3].map(|thing| top_speed(&moments.iter().map(|moment| moment[thing].clone()).collect::<Vec<_>>()))
    };
    let (early, late) = (fastest(0.0), fastest(600.0));
    assert!(early.iter().zip(late).all(|(early, late)| late < 1.5 * early), "{early:?} {late:?}");
}

#[test]
fn any_order_of_seeks_gives_the_same_bits_in_every_scene() {
    for (skeleton, sequence) in
        [("chain", "chain_look"), ("lanyard", "lanyard_sway"), ("flaps", "flaps_spin"), ("jelly", "jelly_wobble")]
    {
        let model = Model::load(shipped(&format!("skeletons/{skeleton}.toml"))).unwrap();
        let sequence = Sequence::load(shipped(&format!("sequences/{sequence}.toml")), &model).unwrap();
        let (mut straight, mut scrubbed) =
            (Simulation::new(&model, Some(&sequence)), Simulation::new(&model, Some(&sequence)));
        for time in [1.0, 4.1, 0.37, 2.9, 3.7] {
            scrubbed.particles(time).unwrap();
        }
        assert_eq!(straight.particles(3.803).unwrap(), scrubbed.particles(3.803).unwrap());
    }
}

#[test]
fn the_squares_fly_outwards_on_ropes_that_do_not_stretch() {
    let model = Model::load(shipped("skeletons/flaps.toml")).unwrap();
    let sequence = Sequence::load(shipped("sequences/flaps_spin.toml"), &model).unwrap();
    let (mut simulation, mut widest) = (Simulation::new(&model, Some(&sequence)), 0.0_f64);
    for time in (0..400).map(|step| f64::from(step) / 120.0) {
        for (rope, rest) in [("red_rope", 0.26), ("orange_rope", 0.33), ("green_rope", 0.4)] {
            assert!(length(&points(&mut simulation, rope, time)) < 1.01 * rest, "{rope} at {time}");
        }
        widest = widest.max(middle(&points(&mut simulation, "red", time)).xz().norm());
    }
    assert!(widest > 0.5);
}

#[test]
fn bad_things_and_bad_meshes_are_named_at_their_lines() {
    let sandbox = Sandbox::new();
    let tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\n";
    sandbox
        .write("open.obj", tetrahedron)
        .write("closed.obj", format!("{tetrahedron}f -4 -1 -2\n"))
        .write("bad.obj", "v 0 0 0\nf 1 2 3\n");
    let (rope, body) = ("[[rope]]\nname = 'r'\nfrom = [0, 1, 0]\n", "[[soft_body]]\nname = 'b'\n");
    for (text, status, place, saying) in [
        (format!("{rope}length = 1\nlinks = 0"), 1, "rig.toml:5", "from 1 to"),
        (format!("{rope}length = 1\nlinks = 1e9"), 1, "rig.toml:5", "from 1 to"),
        (format!("{rope}length = -1"), 1, "rig.toml:4", "above 0"),
        (format!("{rope}length = 1\nto = [1, 1]"), 1, "rig.toml:5", "[x, y, z]"),
        (format!("{rope}length = 1\nto = {{ prop = 'card' }}"), 1, "rig.toml:5", "no prop named `card`"),
        (format!("{rope}length = 1\nto = [2, 1, 0]"), 0, "rig.toml:4", "shorter than the 2.000 m"),
        (format!("{rope}length = 1\n[physics]\nground = 2"), 0, "rig.toml:2", "under the ground"),
        (format!("{body}mesh = 'gone.obj'"), 1, "rig.toml:3", "cannot read gone.obj"),
        (format!("{body}mesh = 'open.obj'"), 1, "open.obj:5", "has a hole"),
        (format!("{body}mesh = 'bad.obj'"), 1, "bad.obj:2", "three vertices"),
        (format!("{body}mesh = 'closed.obj'\ntexture = 'closed.obj'"), 1, "rig.toml:4", "not a PNG"),
    ] {
        let outcome = sandbox.write("rig.toml", text).run("check rig.toml");
        assert!(
            outcome.status == status && outcome.stderr.contains(place) && outcome.stderr.contains(saying),
            "{}",
            outcome.stderr
        );
    }
    let pose = sandbox
        .write("rig.toml", format!("{rope}length = 0.5\nlinks = 5\n{body}mesh = 'closed.obj'"))
        .run("pose rig.toml --time 1 --json")
        .json();
    assert_near(pose["particles"]["r"][5][1].as_f64().unwrap(), 0.5, 1e-3);
    assert!(pose["particles"]["b"].as_array().unwrap().len() > 50);
}

#[test]
fn a_rope_of_very_short_links_keeps_its_length() {
    for (links, metres) in [(3000, 1.0), (20_000, 2.0), (800, 0.05)] {
        let rig = format!(
            "[[rope]]\nname = 'r'\nfrom = [0, 3, 0]\nto = [{}, 3, 0]\nlength = {metres}\nlinks = {links}",
            0.5 * metres
        );
        let rope = at(&rig, "step = [{ poke = { name = 'r', push = [0, 0, 0.3] } }]", "r", 1.0);
        assert_eq!(rope.len(), links + 1);
        assert_near(length(&rope) / metres, 1.0, 2e-3);
    }
}

#[test]
fn a_short_rope_trails_behind_a_fast_anchor() {
    let rig = format!("{HOOK}[[rope]]\nname = 'r'\n{ON_HOOK}\nlength = 0.04\nlinks = 4\n[physics]\ndamping = 0.1");
    for speed in [4.0, 8.0, 30.0] {
        let run =
            format!("track = [{{ coordinate = 'hook.tx', keys = [[0, 0], [4, {}]], ease = 'linear' }}]", 4.0 * speed);
        let rope = at(&rig, &run, "r", 3.0);
        // It hangs along the sum of its weight and the drag.
        let drag = -60.0 * 0.9_f64.ln() * speed;
        assert_near((rope[0].x - rope[4].x).atan2(rope[0].y - rope[4].y), drag.atan2(GRAVITY), 0.02);
    }
}
