//! The bones of arms and legs.

use std::f64::consts::FRAC_PI_2;

use crate::appearance::Dimensions;
use crate::geometry::Vec3;
use crate::geometry::{Detail, Mesh, Placement};

/// Of the width at the ends.
const SHAFT: f64 = 0.52;

/// A shaft that flares into a rounded head at its start, and into two condyles at its end.
fn shaft(Dimensions { length, width, depth }: Dimensions, sides: usize) -> Mesh {
    let steps = sides.div_ceil(3);
    let cap = (0.4 * width.max(depth)).min(0.22 * length);
    let flare = (1.7 * width.max(depth)).min(0.5 * length - cap);
    // The radius, the distance from the nearer end, and how far into that end's knob it is.
    let dome = (0..=steps)
        .map(|step| (FRAC_PI_2 * step as f64 / steps as f64).sin_cos())
        .map(|(sin, cos)| (sin, cap * (1.0 - cos), 1.0));
    let neck = (1..=steps).map(|step| step as f64 / steps as f64).map(|t| {
        let knob = (1.0 - t).powi(3) * (1.0 + 3.0 * t);
        (SHAFT + (1.0 - SHAFT) * knob, cap + flare * t, knob)
    });
    let half: Vec<(f64, f64, f64)> = dome.chain(neck).collect();
    Mesh::rings(2 * half.len(), sides, |ring, cosine, sine| {
        let is_far = ring >= half.len();
        let (radius, inset, knob) = half[if is_far { 2 * half.len() - 1 - ring } else { ring }];
        let groove = if is_far { 1.0 - 0.3 * knob * cosine.powi(4) } else { 1.0 - 0.08 * knob };
        // The groove between the condyles runs over the end too.
        let notch = if is_far { 0.3 * (cap - inset).max(0.0) * (1.0 - (radius * sine).powi(2)).powi(4) } else { 0.0 };
        let y = if is_far { length - inset - notch } else { inset };
        Vec3::new(0.5 * width * radius * sine, y, 0.5 * depth * radius * groove * cosine)
    })
}

fn add_shaft(mesh: &mut Mesh, [start, end]: [Vec3; 2], width: f64, sides: usize) {
    let length = (end - start).norm();
    let bone = shaft(Dimensions { length, width, depth: width }, sides);
    mesh.add_placed(&bone, &Placement::along(start, (end - start) / length, Vec3::z(), [1.0, 1.0]));
}

fn add_pebble(mesh: &mut Mesh, center: Vec3, radii: Vec3, detail: Detail) {
    mesh.add_placed(&Mesh::sphere(detail.steps(7)), &Placement::scaled(center, radii));
}

pub(super) fn long(size: Dimensions, detail: Detail) -> Mesh {
    shaft(size, detail.steps(12))
}

/// A stout bone and a slender one side by side, as in a forearm or a shin.
pub(super) fn paired(Dimensions { length, width, depth }: Dimensions, detail: Detail) -> Mesh {
    let mut mesh = Mesh::default();
    let stout = Dimensions { length, width: 0.7 * width, depth };
    mesh.add_placed(&shaft(stout, detail.steps(12)), &Placement::scaled(Vec3::x() * 0.13 * width, Vec3::repeat(1.0)));
    let slender = [0.04, 1.0].map(|along| Vec3::new(-0.33 * width, along * length, -0.1 * depth));
    add_shaft(&mut mesh, slender, 0.38 * width, detail.steps(8));
    mesh
}

/// A shoulder blade: a plate that is broad near its start and comes to a point, with a ridge.
pub(super) fn blade(size: Dimensions, detail: Detail) -> Mesh {
    let outline =
        [[0.0, -0.04], [0.3, -0.02], [0.48, 0.06], [0.5, 0.2], [0.4, 0.45], [0.25, 0.75], [0.12, 0.95], [0.0, 1.0]];
    let mut unit = Mesh::lathe(&outline, detail.steps(10));
    let ridge = [Vec3::new(-0.42, 0.24, -0.2), Vec3::new(0.0, 0.14, -0.6), Vec3::new(0.48, 0.02, -0.6)];
    unit.add(&Mesh::tube(&ridge, Vec3::z(), |_| [0.04, 0.4], detail.steps(5)));
    let mut mesh = Mesh::default();
    mesh.add_placed(&unit, &Placement::scaled(Vec3::zeros(), size.scale()));
    mesh
}

pub(super) fn ellipsoid(size: Dimensions, detail: Detail) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.add_placed(
        &Mesh::sphere(detail.steps(16)),
        &Placement::scaled(Vec3::y() * 0.5 * size.length, size.scale() * 0.5),
    );
    mesh
}

pub(super) fn panel(size: Dimensions, detail: Detail) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.add_placed(
        &Mesh::slab(size.scale() * 0.5, detail),
        &Placement::scaled(Vec3::y() * 0.5 * size.length, Vec3::repeat(1.0)),
    );
    mesh
}

/// Two rows of small bones, as in a wrist.
pub(super) fn cluster(size: Dimensions, detail: Detail) -> Mesh {
    let mut mesh = Mesh::default();
    let first_row = [-0.26, 0.0, 0.26].map(|x| (x, 0.3 + x * x, 0.18));
    let second_row = [-0.36, -0.12, 0.12, 0.36].map(|x| (x, 0.74, 0.15));
    for (x, y, radius) in first_row.into_iter().chain(second_row) {
        let [center, radii] =
            [Vec3::new(x, y, x * x), Vec3::new(radius, 0.29, 0.46)].map(|unit| unit.component_mul(&size.scale()));
        add_pebble(&mut mesh, center, radii, detail);
    }
    mesh
}

/// Small long bones from each of `joints` to the next, which are in parts of the whole's size.
fn add_ray(mesh: &mut Mesh, joints: &[[f64; 3]], thickness: f64, size: Dimensions, detail: Detail) {
    for (index, ends) in joints.windows(2).enumerate() {
        let ends = [ends[0], ends[1]].map(|unit| Vec3::from(unit).component_mul(&size.scale()));
        add_shaft(mesh, ends, thickness * size.width * (1.0 - 0.11 * index as f64), detail.steps(5));
    }
}

/// A lens across the bone's end.
pub(super) fn patella(size: Dimensions, detail: Detail) -> Mesh {
    let (mut mesh, radii) = (Mesh::default(), Vec3::new(0.5 * size.width, 0.22 * size.length, 0.5 * size.depth));
    mesh.add_placed(&Mesh::sphere(detail.steps(10)), &Placement::scaled(Vec3::y() * (size.length - radii.y), radii));
    mesh
}

pub(super) fn phalanx(size: Dimensions, detail: Detail) -> Mesh {
    shaft(size, detail.steps(5))
}

/// The wrist's bones, and so many `bones` of each of the four fingers, counting the one in the palm.
fn wrist_and_fingers(size: Dimensions, bones: usize, detail: Detail) -> Mesh {
    let mut mesh = cluster(Dimensions { length: 0.17 * size.length, width: 0.66 * size.width, ..size }, detail);
    for (x, reach) in [(-0.33, 0.95), (-0.09, 1.0), (0.15, 0.95), (0.37, 0.8)] {
        let joints = [(0.6, 0.15, 0.0), (1.0, 0.52, 0.0), (1.2, 0.75, 0.3), (1.3, 0.9, 0.75), (1.33, 1.0, 1.25)];
        add_ray(&mut mesh, &joints.map(|(spread, y, z)| [x * spread, y * reach, z])[..=bones], 0.19, size, detail);
    }
    mesh
}

pub(super) fn palm(size: Dimensions, detail: Detail) -> Mesh {
    wrist_and_fingers(size, 1, detail)
}

/// With their tops to the front, and the big one towards +X.
pub(super) fn toes(size: Dimensions, detail: Detail) -> Mesh {
    let mut mesh = Mesh::default();
    add_ray(&mut mesh, &[[0.38, 0.04, 0.0], [0.38, 0.56, -0.05], [0.37, 1.0, -0.1]], 0.21, size, detail);
    for (x, start, reach) in [(0.14, 0.05, 1.0), (-0.05, 0.0, 0.88), (-0.23, -0.1, 0.72), (-0.39, -0.24, 0.48)] {
        let joints = [(0.0, -0.1), (0.55, 0.0), (1.0, -0.2)];
        let joints = joints.map(|(along, z)| [x - 0.02 * along, start + (reach - start) * along, z + start]);
        add_ray(&mut mesh, &joints, 0.135, size, detail);
    }
    mesh
}

/// A relaxed hand with its palm to the front, and its thumb towards −X.
pub(super) fn hand(size: Dimensions, detail: Detail) -> Mesh {
    let mut mesh = wrist_and_fingers(size, 4, detail);
    add_ray(
        &mut mesh,
        &[[-0.28, 0.12, 0.2], [-0.62, 0.32, 0.7], [-0.8, 0.48, 1.05], [-0.86, 0.61, 1.35]],
        0.22,
        size,
        detail,
    );
    mesh
}

/// From the ankle to the tips of the toes, with its instep to the front and its big toe towards +X.
pub(super) fn foot(size: Dimensions, detail: Detail) -> Mesh {
    let mut mesh = Mesh::default();
    let at = |unit: [f64; 3]| Vec3::from(unit).component_mul(&size.scale());
    let heel = [[0.0, 0.12, -0.3], [-0.04, 0.02, -0.55], [-0.04, -0.08, -0.8], [-0.04, -0.14, -0.98]].map(at);
    let girth = |t: f64| [0.19 * size.width, (0.24 + 0.3 * (t - 0.45).powi(2)) * size.depth];
    mesh.add(&Mesh::tube(&heel, Vec3::z(), girth, detail.steps(8)));
    for (center, radii) in [
        ([0.02, 0.06, -0.08], [0.25, 0.14, 0.28]),
        ([0.1, 0.23, 0.04], [0.21, 0.07, 0.22]),
        ([-0.17, 0.27, -0.22], [0.17, 0.1, 0.2]),
        ([0.19, 0.33, 0.03], [0.13, 0.08, 0.21]),
        ([-0.02, 0.33, 0.06], [0.13, 0.07, 0.18]),
    ] {
        add_pebble(&mut mesh, at(center), at(radii), detail);
    }
    add_ray(
        &mut mesh,
        &[[0.2, 0.38, 0.02], [0.33, 0.73, -0.2], [0.34, 0.88, -0.08], [0.33, 1.0, 0.02]],
        0.25,
        size,
        detail,
    );
    for (x, reach, drop) in [(0.1, 1.0, 0.0), (-0.08, 0.96, 0.05), (-0.25, 0.91, 0.12), (-0.41, 0.84, 0.22)] {
        let joints = [
            (0.65, 0.37, 0.06 - 2.0 * drop),
            (1.0, 0.75, -0.18 - drop),
            (1.06, 0.89, -0.04 - drop),
            (1.08, 0.99, -0.02 - drop),
        ];
        add_ray(&mut mesh, &joints.map(|(spread, y, z)| [x * spread, y * reach, z]), 0.15, size, detail);
    }
    mesh
}
