//! Bones too irregular to turn on a lathe. Each is sculpted once, in metres, and stretched to fit.

use std::sync::OnceLock;

use super::clay::Form::{Egg, Plate, Rod};
use super::clay::Stroke::{self, Add, Carve};
use super::clay::Symmetry::Mirrored;
use super::clay::sculpt;
use crate::appearance::Dimensions;
use crate::geometry::Vec3;
use crate::geometry::{Detail, Mesh, Placement};

/// An adult's, with the origin where it sits on the spine.
const SKULL: &[Stroke] = &[
    // The vault and the forehead.
    Add(Egg([0.0, 0.08, 0.0], [0.071, 0.074, 0.088]), 0.01),
    Add(Egg([0.0, 0.088, 0.038], [0.056, 0.056, 0.056]), 0.01),
    // The face and the upper jaw.
    Add(Egg([0.0, 0.034, 0.058], [0.054, 0.042, 0.036]), 0.012),
    Add(Egg([0.0, 0.0, 0.068], [0.028, 0.02, 0.029]), 0.012),
    // The temple, and the hollow under the cheek.
    Carve(Egg([0.084, 0.05, 0.04], [0.024, 0.03, 0.026]), 0.012),
    Carve(Egg([0.05, -0.006, 0.062], [0.02, 0.02, 0.034]), 0.008),
    // The brow, the cheekbone with its arch, the bridge of the nose and the mastoid.
    Add(Rod([0.012, 0.068, 0.088], [0.046, 0.066, 0.073], [0.007, 0.006]), 0.01),
    Add(Egg([0.046, 0.026, 0.068], [0.014, 0.013, 0.015]), 0.008),
    Add(Rod([0.054, 0.025, 0.058], [0.061, 0.026, 0.012], [0.006, 0.005]), 0.006),
    Add(Rod([0.0, 0.058, 0.089], [0.0, 0.038, 0.1], [0.005, 0.006]), 0.008),
    Add(Rod([0.052, 0.03, -0.008], [0.05, 0.01, -0.004], [0.01, 0.006]), 0.01),
    // The eye socket and the nose.
    Carve(Egg([0.03, 0.048, 0.086], [0.018, 0.016, 0.032]), 0.005),
    Carve(Rod([0.005, 0.017, 0.098], [0.0, 0.033, 0.101], [0.008, 0.004]), 0.003),
    Carve(Egg([0.0, 0.02, 0.09], [0.009, 0.01, 0.022]), 0.003),
    // The lower jaw: its ramus, its body and the chin.
    Add(Plate([[0.053, 0.014, 0.014], [0.046, -0.032, 0.022], [0.042, -0.012, 0.046]], 0.005), 0.004),
    Add(Rod([0.044, -0.031, 0.026], [0.029, -0.041, 0.064], [0.008, 0.011]), 0.008),
    Add(Rod([0.029, -0.041, 0.064], [0.008, -0.047, 0.085], [0.011, 0.012]), 0.004),
];

/// An adult's, with the origin midway between the hip joints.
const PELVIS: &[Stroke] = &[
    // The wing of the ilium: a dish that rises from the hip, from the front spine round to the back one.
    Add(Plate([[0.082, 0.022, 0.012], [0.116, 0.07, 0.046], [0.1, 0.07, -0.012]], 0.0055), 0.004),
    Add(Plate([[0.116, 0.07, 0.046], [0.134, 0.104, 0.012], [0.1, 0.07, -0.012]], 0.0055), 0.004),
    Add(Plate([[0.134, 0.104, 0.012], [0.118, 0.128, -0.03], [0.1, 0.07, -0.012]], 0.0055), 0.004),
    Add(Plate([[0.118, 0.128, -0.03], [0.078, 0.126, -0.062], [0.1, 0.07, -0.012]], 0.0055), 0.004),
    Add(Plate([[0.078, 0.126, -0.062], [0.06, 0.05, -0.044], [0.1, 0.07, -0.012]], 0.006), 0.004),
    Add(Plate([[0.078, 0.126, -0.062], [0.042, 0.08, -0.08], [0.06, 0.05, -0.044]], 0.007), 0.004),
    Add(Plate([[0.082, 0.022, 0.012], [0.1, 0.07, -0.012], [0.06, 0.05, -0.044]], 0.008), 0.006),
    // Its crest, and the lower front spine.
    Add(Rod([0.116, 0.07, 0.046], [0.134, 0.104, 0.012], [0.008, 0.008]), 0.006),
    Add(Rod([0.134, 0.104, 0.012], [0.118, 0.128, -0.03], [0.008, 0.0075]), 0.004),
    Add(Rod([0.118, 0.128, -0.03], [0.078, 0.126, -0.062], [0.0075, 0.0075]), 0.004),
    Add(Rod([0.078, 0.126, -0.062], [0.042, 0.08, -0.08], [0.0075, 0.009]), 0.004),
    Add(Rod([0.11, 0.062, 0.04], [0.096, 0.034, 0.03], [0.006, 0.009]), 0.008),
    // The body round the hip socket, with the column behind it that ends in the sitting bone.
    Add(Egg([0.076, 0.006, 0.0], [0.022, 0.033, 0.031]), 0.016),
    Add(Plate([[0.078, 0.03, -0.004], [0.062, 0.04, -0.036], [0.062, -0.02, -0.04]], 0.009), 0.01),
    Add(Rod([0.07, -0.012, -0.022], [0.062, -0.052, -0.042], [0.015, 0.016]), 0.01),
    // The pubis, and the two bars that close the ring below the socket.
    Add(Rod([0.068, 0.008, 0.018], [0.016, -0.012, 0.046], [0.013, 0.009]), 0.012),
    Add(Egg([0.014, -0.026, 0.044], [0.016, 0.023, 0.009]), 0.01),
    Add(Plate([[0.06, -0.062, -0.034], [0.052, -0.05, -0.008], [0.014, -0.044, 0.036]], 0.0075), 0.01),
    Carve(Egg([0.093, -0.002, 0.002], [0.024, 0.024, 0.024]), 0.004),
    // The sacrum with its crest, and the coccyx.
    Add(Plate([[-0.046, 0.076, -0.052], [0.046, 0.076, -0.052], [0.0, 0.006, -0.084]], 0.012), 0.012),
    Add(Egg([0.0, 0.078, -0.04], [0.028, 0.016, 0.022]), 0.012),
    Add(Rod([0.0, 0.07, -0.072], [0.0, 0.02, -0.09], [0.005, 0.005]), 0.008),
    Add(Rod([0.0, 0.006, -0.084], [0.0, -0.026, -0.07], [0.009, 0.005]), 0.006),
];

/// A dog's. It runs along +Y from the neck to the nose, with its crown towards +Z.
const MUZZLE: &[Stroke] = &[
    Add(Egg([0.0, 0.05, 0.012], [0.036, 0.056, 0.036]), 0.01),
    Add(Egg([0.0, 0.1, 0.016], [0.031, 0.03, 0.028]), 0.015),
    Add(Rod([0.0, 0.11, -0.002], [0.0, 0.196, -0.008], [0.026, 0.015]), 0.015),
    // The crest, and the cheek's arch.
    Add(Rod([0.0, 0.006, 0.036], [0.0, 0.07, 0.044], [0.005, 0.003]), 0.01),
    Add(Rod([0.03, 0.045, -0.008], [0.049, 0.08, -0.002], [0.006, 0.005]), 0.005),
    Add(Rod([0.049, 0.08, -0.002], [0.026, 0.125, -0.008], [0.005, 0.008]), 0.005),
    // The eye socket and the nose.
    Carve(Egg([0.032, 0.108, 0.018], [0.017, 0.017, 0.014]), 0.005),
    Carve(Egg([0.0, 0.21, 0.0], [0.008, 0.02, 0.009]), 0.003),
    // The lower jaw, and a fang.
    Add(Rod([0.03, 0.058, -0.016], [0.024, 0.075, -0.04], [0.006, 0.009]), 0.005),
    Add(Rod([0.024, 0.075, -0.04], [0.006, 0.19, -0.038], [0.009, 0.006]), 0.004),
    Add(Rod([0.013, 0.186, -0.016], [0.015, 0.187, -0.034], [0.005, 0.003]), 0.002),
];

pub(super) type Cache = [OnceLock<Mesh>; 3];

/// `make` gets the grid's cell in metres, and its mesh has the width, length and depth in `sculpted`.
pub(super) fn fitted(
    cache: &Cache,
    sculpted: [f64; 3],
    size: Dimensions,
    detail: Detail,
    make: impl Fn(f64) -> Mesh,
) -> Mesh {
    let original = cache[detail as usize].get_or_init(|| make(0.0512 / detail.steps(8) as f64));
    let mut mesh = Mesh::default();
    mesh.add_placed(original, &Placement::scaled(Vec3::zeros(), size.scale().component_div(&Vec3::from(sculpted))));
    mesh
}

pub(super) fn skull(size: Dimensions, detail: Detail) -> Mesh {
    static CACHE: Cache = [const { OnceLock::new() }; 3];
    fitted(&CACHE, [0.145, 0.155, 0.193], size, detail, |cell| {
        let mut mesh = sculpt(SKULL, Mirrored, Vec3::repeat(cell));
        let tooth = Mesh::sphere(detail.steps(4));
        for (y, radius) in [(-0.019, 0.025), (-0.03, 0.0235)] {
            for (sine, cosine) in (0..12).map(|index| (0.27 * (f64::from(index) - 5.5)).sin_cos()) {
                let center = Vec3::new(radius * sine, y, 0.062 + 1.25 * radius * cosine);
                mesh.add_placed(&tooth, &Placement::scaled(center, Vec3::new(0.004, 0.0065, 0.0042)));
            }
        }
        mesh
    })
}

pub(super) fn pelvis(size: Dimensions, detail: Detail) -> Mesh {
    static CACHE: Cache = [const { OnceLock::new() }; 3];
    let make = |cell: f64| sculpt(PELVIS, Mirrored, Vec3::repeat(1.15 * cell));
    fitted(&CACHE, [0.28, 0.095, 0.15], size, detail, make)
}

pub(super) fn muzzle(size: Dimensions, detail: Detail) -> Mesh {
    static CACHE: Cache = [const { OnceLock::new() }; 3];
    let make = |cell: f64| sculpt(MUZZLE, Mirrored, Vec3::repeat(0.7 * cell));
    fitted(&CACHE, [0.1, 0.21, 0.1], size, detail, make)
}
