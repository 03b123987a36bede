//! The meshes of bellies that are no ellipsoid: one that bends along its path, and a sheet. Each has the ellipsoid's
//! volume in every pose, so it bulges as it shortens.
//!
//! The texture coordinates of all flesh are alike. `u` runs across the fibres, and `v` from 0 in the red of the belly to
//! 1 in its tendon.

mod bent;
mod profile;
mod sheet;

use std::f64::consts::{PI, TAU};

use crate::appearance::BellyForm;
use crate::geometry::{Detail, Mesh, Uv};
use crate::kinematics::{Belly, MuscleId};
use crate::model::Pose;

/// In the world. `None` for an ellipsoid. Its vertices and triangles correspond from one pose to another.
pub(crate) fn belly_mesh(pose: Pose<'_>, id: MuscleId, detail: Detail) -> Option<Mesh> {
    let look = &pose.model.appearance.muscles[id.0];
    match &look.form {
        BellyForm::Ellipsoid => None,
        BellyForm::Bent => Some(bent::mesh(pose, id, look, detail)),
        BellyForm::Sheet(lines) => Some(sheet::mesh(pose, id, look, lines, detail)),
    }
}

/// The unit sphere that every other belly is stretched from.
pub(super) fn ellipsoid(sides: usize) -> Mesh {
    let mut sphere = Mesh::sphere(sides);
    for (index, vertex) in sphere.vertices.iter_mut().enumerate() {
        vertex.uv = Uv::new(around(index % sides, sides), vertex.position.y.abs());
    }
    sphere
}

/// From 0 to a half and back again, so that a ring has no seam.
fn around(side: usize, sides: usize) -> f64 {
    side.min(sides - side) as f64 / sides as f64
}

/// In cubic metres.
fn volume(belly: &Belly) -> f64 {
    2.0 / 3.0 * PI * belly.rest_radius.powi(2) * belly.rest_chord
}

/// The sine and the cosine of each side's angle.
fn circle(sides: usize) -> Vec<(f64, f64)> {
    (0..sides).map(|side| (TAU * side as f64 / sides as f64).sin_cos()).collect()
}
