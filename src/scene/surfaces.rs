//! Wrap surfaces, as glass.

use std::f64::consts::TAU;

use super::figure::{CYLINDER, SPHERE};
use super::{Finish, Part, Scene, Shape};
use crate::geometry::{Mesh, Placement, Solid, Vec3};
use crate::kinematics::WrapSurface;
use crate::model::Pose;
use crate::spec::Color;

const GLASS: Color = Color([0.35, 0.8, 0.85]);
/// In radii: how long a cylinder with no length is drawn.
const USUAL_LENGTH: f64 = 2.5;

pub(super) fn add_surface(pose: Pose<'_>, surface: &WrapSurface, scene: &mut Scene) {
    let frame = Placement::rigid(&pose.state.kinematics.frames[surface.bone.0]).after(&surface.placement);
    let (finish, part) = (Finish::Clear { sheen: 0.5 }, Part::Scenery);
    let (mesh, own) = match surface.solid {
        Solid::Sphere { radius } => (SPHERE, Placement::scaled(Vec3::zeros(), Vec3::repeat(radius))),
        Solid::Ellipsoid { radii } => (SPHERE, Placement::scaled(Vec3::zeros(), radii)),
        Solid::Cylinder { radius, length } => {
            let along = Vec3::z() * if length.is_finite() { length } else { USUAL_LENGTH * radius };
            (CYLINDER, Placement::along(along * -0.5, along, Vec3::x(), [radius; 2]))
        }
        Solid::Torus { radius, tube } => {
            const STEPS: usize = 12;
            let profile = (0..=STEPS).map(|step| (TAU * step as f64 / STEPS as f64).sin_cos());
            let profile: Vec<_> = profile.map(|(sine, cosine)| [radius + tube * cosine, tube * sine]).collect();
            let mut mesh = Mesh::default();
            mesh.add_placed(
                &Mesh::lathe(&profile, 2 * STEPS),
                &frame.after(&Placement::along(Vec3::zeros(), Vec3::z(), Vec3::x(), [1.0; 2])),
            );
            return scene.add_mesh(mesh, GLASS, finish, part);
        }
    };
    scene.shapes.push(Shape { mesh, placement: frame.after(&own), color: GLASS, finish, part });
}
