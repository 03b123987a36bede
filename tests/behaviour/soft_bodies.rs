//! Soft bodies: volume, pokes, dents and tears.

use crate::harness::{Vec3, assert_near};
use crate::physics::{BLOB, HOOK, STILL, at, middle, top_speed, watch};

/// Of a box's lattice, `side` nodes along each edge, as the sum of six tetrahedra for each cell.
fn lattice_volume(nodes: &[Vec3], rest: &[Vec3], side: usize) -> f64 {
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.sort_by_key(|&node| [0, 1, 2].map(|axis| (rest[node][axis] * 1e6).round() as i64));
    let cells =
        (0..nodes.len()).filter(|index| [1, side, side * side].iter().all(|stride| index / stride % side < side - 1));
    let paths =
        [[0, 1, 2], [1, 2, 0], [2, 0, 1], [0, 2, 1], [2, 1, 0], [1, 0, 2]].map(|axes| axes.map(|axis| side.pow(axis)));
    let tetrahedron = |cell: usize, [a, b, c]: [usize; 3]| {
        let [p, q, r] = [a, a + b, a + b + c].map(|offset| nodes[order[cell + offset]] - nodes[order[cell]]);
        p.dot(&q.cross(&r)).abs() / 6.0
    };
    cells.flat_map(|cell| paths.map(|path| tetrahedron(cell, path))).sum()
}

#[test]
fn a_soft_body_sags_but_keeps_its_volume_also_with_ten_times_the_nodes() {
    for resolution in [4, 10] {
        let rig = format!("[[soft_body]]\nname = 'b'\nat = [0, 0.15, 0]\nsize = 0.3\nresolution = {resolution}\n");
        let rest = at(&format!("{rig}[physics]\ngravity = [0, 0, 0]"), STILL, "b", 0.0);
        let path = watch(
            &rig,
            "step = [{ at = 0.1, poke = { name = 'b', at = [0, 0.3, 0], push = [1, -4, 0] } }]",
            "b",
            [7.0, 7.2],
        );
        assert_near(lattice_volume(&path[0], &rest, resolution + 1) / 0.027, 1.0, 0.02);
        assert!(
            (0.13..0.149).contains(&middle(&path[0]).y) && top_speed(&path) < 0.02,
            "{} {}",
            middle(&path[0]).y,
            top_speed(&path)
        );
    }
}

#[test]
fn a_poke_fades_as_each_node_says() {
    let rig = "[physics]\ngravity = [0, 0, 0]\ndamping = 0\n[[soft_body]]\nname = 'b'\nat = [0.5, 1, 0]\nsize = [1, 0.1, 0.1]\nresolution = 10\n\
               springs = { stiffness = 1e-6, damping = 0 }\npoke = { reach = 0.8 }\nregion = [{ at = [0.7, 1, 0], size = [0.45, 1, 1], poke = { falloff = 'exponential' } }]";
    let path =
        watch(rig, "step = [{ poke = { name = 'b', at = [0, 0.95, -0.05], push = [0, 0, 0.001] } }]", "b", [0.0, 0.01]);
    for (x, expected) in [(0.2, 0.75), (0.7, (-3.0_f64 * 0.7 / 0.8).exp())] {
        let node = path[0].iter().position(|node| (node - Vec3::new(x, 0.95, -0.05)).norm() < 1e-9).unwrap();
        assert_near((path[1][node] - path[0][node]).z * 120.0 / 0.001, expected, 0.03);
    }
}

#[test]
fn a_plastic_body_keeps_a_dent_and_a_brittle_one_tears() {
    let dent = |springs: &str| {
        let rig = format!(
            "[[soft_body]]\nname = 'b'\nat = [0, 0.15, 0]\nsize = 0.3\nresolution = 4\nsprings = {{ {springs} }}"
        );
        let [before, after] = [0.0, 4.0].map(|time| {
            at(&rig, "step = [{ at = 0.1, poke = { name = 'b', at = [0, 0.3, 0], push = [0, -8, 0] } }]", "b", time)
        });
        before.iter().zip(after).map(|(before, after)| before.y - after.y).fold(0.0, f64::max)
    };
    assert!(dent("") < 0.002 && dent("plasticity = 0.8") > 0.01);
    let lowest = |springs: &str| {
        let path = at(
            &format!("{HOOK}{BLOB}springs = {{ {springs} }}"),
            "step = [{ poke = { name = 'blob', push = [0, -8, 0] } }]",
            "blob",
            2.0,
        );
        path.iter().map(|node| node.y).fold(f64::MAX, f64::min)
    };
    assert!(lowest("") > 1.6 && lowest("breaks_at = 1.3") < 0.1);
}

#[test]
fn damping_slows_a_wobble_and_leaves_the_sag_alone() {
    let path = |damping: f64| {
        let rig =
            format!("[[soft_body]]\nname = 'b'\nat = [0, 0.1, 0]\nsize = 0.2\nsprings = {{ damping = {damping} }}");
        watch(&rig, "step = [{ at = 2, poke = { name = 'b', at = [0, 0.2, 0], push = [0, -1, 0] } }]", "b", [1.9, 2.2])
    };
    let height = |nodes: &Vec<Vec3>| middle(nodes).y;
    let dip = |path: &[Vec<Vec3>]| height(&path[0]) - path.iter().map(height).fold(f64::MAX, f64::min);
    let [light, heavy] = [0.002, 1.0].map(path);
    assert_near(height(&heavy[0]), height(&light[0]), 1e-3);
    assert!(dip(&heavy) < 0.5 * dip(&light), "{} and {}", dip(&heavy), dip(&light));
}
