//! A human's limb bones. Each is sculpted where it lies on the left side of an adult who stands on y = 0 and faces +Z,
//! in metres.

use std::sync::OnceLock;

use super::clay::Form::{Egg, Plate, Rod};
use super::clay::Stroke::{self, Add, Carve};
use super::clay::{Symmetry, sculpt};
use super::sculpted::{Cache, fitted};
use crate::appearance::Dimensions;
use crate::compile::usual_proportions;
use crate::geometry::{Detail, Mesh, Placement, Vec3};
use crate::spec::skeleton::BoneShape;

pub(super) struct Sculpture {
    /// Those of the bone that it was sculpted on, and where that one's front points.
    ends: [[f64; 3]; 2],
    facing: [f64; 3],
    /// The sides of the grid's cells, over the usual ones. A shaft needs few along it.
    cell: [f64; 3],
    strokes: &'static [Stroke],
    cache: Cache,
}

impl Sculpture {
    /// In the bone's own frame.
    pub fn mesh(&self, shape: BoneShape, size: Dimensions, detail: Detail) -> Mesh {
        let [start, end] = self.ends.map(Vec3::from);
        let (length, [width, depth]) = ((end - start).norm(), usual_proportions(shape));
        fitted(&self.cache, [width * length, length, depth * length], size, detail, |cell| {
            let axes = Placement::along(start, (end - start) / length, self.facing.into(), [1.0; 2]).axes.transpose();
            let standing = sculpt(self.strokes, Symmetry::OneSided, Vec3::from(self.cell) * cell);
            let mut mesh = Mesh::default();
            mesh.add_placed(&standing, &Placement { axes, origin: -axes * start });
            mesh
        })
    }
}

const FORWARDS: [f64; 3] = [0.0, 0.0, 1.0];

pub(super) static FEMUR: Sculpture = Sculpture {
    ends: [[0.09, 0.93, 0.0], [0.085, 0.5, 0.0]],
    facing: FORWARDS,
    cell: [1.15, 1.6, 1.15],
    strokes: &[
        // The head, the neck, and the greater and the lesser trochanter.
        Add(Egg([0.09, 0.93, 0.0], [0.0225, 0.0225, 0.0225]), 0.004),
        Add(Rod([0.096, 0.924, 0.0], [0.126, 0.896, -0.006], [0.0135, 0.018]), 0.005),
        Add(Egg([0.14, 0.906, -0.01], [0.015, 0.026, 0.018]), 0.01),
        Add(Egg([0.11, 0.862, -0.018], [0.009, 0.012, 0.009]), 0.012),
        // The shaft, which bows forwards and slants in towards the knee.
        Add(Rod([0.131, 0.885, -0.006], [0.118, 0.79, 0.004], [0.018, 0.014]), 0.01),
        Add(Rod([0.118, 0.79, 0.004], [0.102, 0.66, 0.009], [0.014, 0.0135]), 0.001),
        Add(Rod([0.102, 0.66, 0.009], [0.088, 0.55, 0.003], [0.0135, 0.017]), 0.001),
        // The two condyles, with the kneecap's groove in front and the notch behind.
        Add(Rod([0.088, 0.565, 0.003], [0.062, 0.51, -0.003], [0.011, 0.017]), 0.012),
        Add(Rod([0.092, 0.565, 0.003], [0.108, 0.51, -0.002], [0.011, 0.016]), 0.012),
        Add(Egg([0.063, 0.498, -0.004], [0.015, 0.024, 0.03]), 0.006),
        Add(Egg([0.107, 0.498, -0.001], [0.015, 0.024, 0.031]), 0.006),
        Add(Egg([0.085, 0.508, 0.008], [0.024, 0.02, 0.018]), 0.008),
        Carve(Rod([0.085, 0.474, 0.0], [0.085, 0.5, -0.03], [0.008, 0.01]), 0.004),
    ],
    cache: [const { OnceLock::new() }; 3],
};

pub(super) static TIBIA: Sculpture = Sculpture {
    ends: [[0.085, 0.5, 0.0], [0.085, 0.078, -0.02]],
    facing: FORWARDS,
    cell: [1.05, 1.8, 1.05],
    strokes: &[
        // The plateau, the tuberosity, and the shaft with its sharp shin.
        Add(Egg([0.085, 0.46, -0.003], [0.037, 0.013, 0.025]), 0.004),
        Add(Rod([0.083, 0.445, -0.002], [0.082, 0.38, -0.001], [0.022, 0.015]), 0.02),
        Add(Egg([0.086, 0.432, 0.018], [0.01, 0.018, 0.009]), 0.01),
        Add(Rod([0.082, 0.38, -0.001], [0.081, 0.18, -0.012], [0.0145, 0.011]), 0.001),
        Add(Rod([0.085, 0.41, 0.016], [0.08, 0.2, -0.001], [0.005, 0.003]), 0.008),
        Add(Rod([0.081, 0.18, -0.012], [0.083, 0.108, -0.018], [0.011, 0.016]), 0.001),
        Add(Egg([0.083, 0.099, -0.019], [0.021, 0.012, 0.018]), 0.014),
        // The inner ankle; and the fibula, which ends in the outer one.
        Add(Egg([0.063, 0.082, -0.016], [0.008, 0.016, 0.011]), 0.008),
        Add(Egg([0.117, 0.44, -0.017], [0.01, 0.012, 0.01]), 0.003),
        Add(Rod([0.116, 0.435, -0.018], [0.109, 0.1, -0.028], [0.0064, 0.0064]), 0.008),
        Add(Egg([0.11, 0.074, -0.028], [0.008, 0.02, 0.011]), 0.008),
    ],
    cache: [const { OnceLock::new() }; 3],
};

pub(super) static INSTEP: Sculpture = Sculpture {
    ends: [[0.085, 0.078, -0.02], [0.098, 0.02, 0.12]],
    facing: [0.0, 1.0, 0.0],
    cell: [0.95, 0.95, 1.4],
    strokes: &[
        // The talus, on the heel bone.
        Add(Egg([0.086, 0.072, -0.018], [0.017, 0.015, 0.021]), 0.004),
        Add(Rod([0.084, 0.068, -0.01], [0.078, 0.06, 0.012], [0.012, 0.013]), 0.004),
        Add(Egg([0.085, 0.028, -0.06], [0.016, 0.024, 0.018]), 0.003),
        Add(Rod([0.086, 0.036, -0.052], [0.098, 0.038, 0.0], [0.017, 0.014]), 0.006),
        // The navicular, the cuboid and the cuneiforms.
        Add(Egg([0.076, 0.056, 0.028], [0.018, 0.013, 0.008]), 0.002),
        Add(Egg([0.106, 0.034, 0.024], [0.014, 0.012, 0.016]), 0.002),
        Add(Egg([0.069, 0.046, 0.046], [0.01, 0.015, 0.012]), 0.002),
        Add(Egg([0.089, 0.05, 0.044], [0.013, 0.011, 0.012]), 0.002),
        // The five metatarsals, and their heads.
        Add(Rod([0.069, 0.042, 0.06], [0.068, 0.02, 0.114], [0.009, 0.0075]), 0.002),
        Add(Rod([0.084, 0.047, 0.056], [0.087, 0.019, 0.12], [0.006, 0.005]), 0.001),
        Add(Rod([0.095, 0.043, 0.054], [0.102, 0.018, 0.116], [0.006, 0.005]), 0.001),
        Add(Rod([0.106, 0.035, 0.046], [0.116, 0.016, 0.109], [0.006, 0.005]), 0.001),
        Add(Rod([0.12, 0.024, 0.036], [0.129, 0.014, 0.1], [0.007, 0.005]), 0.001),
        Add(Egg([0.068, 0.018, 0.116], [0.01, 0.01, 0.01]), 0.004),
    ],
    cache: [const { OnceLock::new() }; 3],
};

pub(super) static CLAVICLE: Sculpture = Sculpture {
    ends: [[0.016, 1.447, 0.026], [0.172, 1.462, -0.022]],
    facing: FORWARDS,
    cell: [1.4, 0.8, 0.9],
    strokes: &[
        // It bows forwards near the breastbone, and back near the shoulder.
        Add(Egg([0.02, 1.447, 0.028], [0.009, 0.011, 0.01]), 0.004),
        Add(Rod([0.022, 1.448, 0.029], [0.062, 1.452, 0.028], [0.008, 0.0064]), 0.006),
        Add(Rod([0.062, 1.452, 0.028], [0.1, 1.458, 0.008], [0.0064, 0.006]), 0.002),
        Add(Rod([0.1, 1.458, 0.008], [0.136, 1.464, -0.02], [0.006, 0.006]), 0.002),
        Add(Plate([[0.136, 1.464, -0.02], [0.168, 1.464, -0.016], [0.164, 1.464, -0.028]], 0.0052), 0.004),
    ],
    cache: [const { OnceLock::new() }; 3],
};

pub(super) static SCAPULA: Sculpture = Sculpture {
    ends: [[0.118, 1.455, -0.066], [0.09, 1.3, -0.092]],
    facing: [-0.5, 0.0, 1.0],
    cell: [1.1, 1.3, 0.9],
    strokes: &[
        // The blade, with its thick outer border.
        Add(Plate([[0.068, 1.418, -0.09], [0.09, 1.304, -0.092], [0.146, 1.41, -0.052]], 0.0042), 0.004),
        Add(Plate([[0.068, 1.418, -0.09], [0.076, 1.452, -0.07], [0.146, 1.428, -0.048]], 0.0042), 0.004),
        Add(Rod([0.092, 1.304, -0.091], [0.15, 1.408, -0.046], [0.0055, 0.0075]), 0.006),
        // The socket, the spine that ends in the acromion, and the coracoid.
        Add(Egg([0.155, 1.423, -0.04], [0.009, 0.018, 0.013]), 0.01),
        Add(Plate([[0.072, 1.42, -0.093], [0.15, 1.449, -0.071], [0.138, 1.426, -0.058]], 0.0045), 0.005),
        Add(Rod([0.072, 1.42, -0.095], [0.172, 1.455, -0.06], [0.0045, 0.0062]), 0.004),
        Add(Plate([[0.174, 1.456, -0.058], [0.194, 1.458, -0.03], [0.177, 1.462, -0.016]], 0.005), 0.004),
        Add(Rod([0.146, 1.436, -0.04], [0.144, 1.442, -0.016], [0.007, 0.006]), 0.005),
        Add(Rod([0.144, 1.442, -0.016], [0.156, 1.432, 0.002], [0.006, 0.005]), 0.002),
    ],
    cache: [const { OnceLock::new() }; 3],
};

pub(super) static HUMERUS: Sculpture = Sculpture {
    ends: [[0.182, 1.425, -0.025], [0.225, 1.115, -0.03]],
    facing: FORWARDS,
    cell: [1.05, 1.6, 1.05],
    strokes: &[
        // The head with its greater tubercle, and the shaft.
        Add(Egg([0.182, 1.425, -0.025], [0.022, 0.022, 0.022]), 0.004),
        Add(Egg([0.196, 1.42, -0.02], [0.012, 0.016, 0.015]), 0.004),
        Add(Rod([0.189, 1.405, -0.024], [0.204, 1.29, -0.026], [0.0145, 0.011]), 0.01),
        Add(Rod([0.204, 1.29, -0.026], [0.22, 1.16, -0.032], [0.011, 0.01]), 0.001),
        // The two epicondyles, and the spool that the forearm turns on.
        Add(Rod([0.219, 1.17, -0.032], [0.2, 1.121, -0.034], [0.007, 0.008]), 0.01),
        Add(Rod([0.221, 1.175, -0.032], [0.245, 1.127, -0.031], [0.007, 0.007]), 0.01),
        Add(Rod([0.212, 1.113, -0.03], [0.239, 1.118, -0.028], [0.012, 0.011]), 0.006),
    ],
    cache: [const { OnceLock::new() }; 3],
};

pub(super) static ULNA: Sculpture = Sculpture {
    ends: [[0.225, 1.115, -0.03], [0.26, 0.868, -0.024]],
    facing: FORWARDS,
    cell: [0.85, 1.7, 0.85],
    strokes: &[
        // The point of the elbow, and the hook in front of it.
        Add(Egg([0.221, 1.116, -0.046], [0.01, 0.015, 0.009]), 0.004),
        Add(Egg([0.221, 1.098, -0.028], [0.009, 0.009, 0.012]), 0.008),
        Add(Rod([0.222, 1.1, -0.04], [0.24, 0.98, -0.033], [0.0095, 0.0068]), 0.008),
        Add(Rod([0.24, 0.98, -0.033], [0.258, 0.878, -0.025], [0.0068, 0.0055]), 0.001),
        Add(Egg([0.259, 0.873, -0.024], [0.008, 0.009, 0.008]), 0.006),
    ],
    cache: [const { OnceLock::new() }; 3],
};

pub(super) static RADIUS: Sculpture = Sculpture {
    ends: [[0.237, 1.105, -0.018], [0.262, 0.865, 0.002]],
    facing: FORWARDS,
    cell: [0.85, 1.7, 0.85],
    strokes: &[
        // The round head, and a shaft that bows outwards and widens to carry the hand.
        Add(Egg([0.238, 1.1, -0.019], [0.01, 0.007, 0.01]), 0.004),
        Add(Rod([0.238, 1.098, -0.019], [0.243, 1.055, -0.015], [0.006, 0.0068]), 0.004),
        Add(Rod([0.243, 1.055, -0.015], [0.255, 0.97, -0.002], [0.0068, 0.007]), 0.001),
        Add(Rod([0.255, 0.97, -0.002], [0.262, 0.885, 0.0], [0.007, 0.008]), 0.001),
        Add(Egg([0.262, 0.874, -0.001], [0.01, 0.011, 0.016]), 0.014),
    ],
    cache: [const { OnceLock::new() }; 3],
};
