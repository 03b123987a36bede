//! Reads the meshes that bones show.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use nalgebra::Matrix3;

use super::bones::SidedBone;
use crate::appearance::BoneLook;
use crate::diagnostic::{Diagnostic, ErrorKind, Report};
use crate::files::Files;
use crate::geometry::{Placement, Point, Surface, Vec3, rotation_from_vector};
use crate::spec::mesh;
use crate::spec::skeleton::{BoneMesh, Triple};

/// Of all bones together. A whole skeleton from a scan has some 300,000.
const MAX_TRIANGLES: usize = 5_000_000;

/// A bone whose meshes cannot be read keeps its plain shape.
pub(super) fn add_meshes(bones: &[SidedBone<'_>], looks: &mut [BoneLook], files: &mut Files, report: &mut Report) {
    let mut known: HashMap<PathBuf, Result<Arc<Surface>, Diagnostic>> = HashMap::new();
    let mut triangles = 0;
    for (look, &(spec, side)) in looks.iter_mut().zip(bones) {
        for written in spec.meshes() {
            let path = files.beside(report.source(), &written.file);
            let surface = known.entry(path.clone()).or_insert_with(|| mesh::read(&path, files).map(Arc::new));
            match surface {
                Ok(surface) => {
                    triangles += surface.triangles.len();
                    if triangles > MAX_TRIANGLES {
                        let message = format!("the bones' meshes are past the limit of {MAX_TRIANGLES} triangles");
                        return report.error_of_kind(
                            ErrorKind::Limit,
                            written.file.span,
                            message,
                            "use coarser meshes",
                        );
                    }
                    let mirror = Placement::scaled(Vec3::zeros(), side.vector(Vec3::repeat(1.0)));
                    let placement = mirror.after(&placement(&written));
                    look.outline.extend(outermost(surface).map(|point| Point::from(placement.point(&point))));
                    look.meshes.push((surface.clone(), placement));
                }
                Err(cause) => {
                    let (place, help) = match cause.location() {
                        Some((file, line)) => (format!("{file}:{line}: "), cause.help()),
                        None if cause.kind() != ErrorKind::FileNotFound => (String::new(), cause.help()),
                        None => (String::new(), "give its path relative to this file"),
                    };
                    let warning =
                        Diagnostic::warning(format!("this mesh is left out: {place}{}", cause.message()), help);
                    report.add(written.file.span, warning.of_kind(cause.kind()));
                }
            }
        }
    }
}

fn placement(mesh: &BoneMesh) -> Placement {
    let vector = |written: &Option<Triple>| written.as_ref().map_or(Vec3::zeros(), |triple| triple.value.into());
    let turn = rotation_from_vector(&vector(&mesh.rotation).map(f64::to_radians)).to_rotation_matrix();
    let scale = mesh.scale.map_or(Vec3::repeat(1.0), |scale| scale.0.into());
    Placement { axes: turn * Matrix3::from_diagonal(&scale), origin: vector(&mesh.at) }
}

/// The farthest vertex each way along each axis.
fn outermost(surface: &Surface) -> impl Iterator<Item = Vec3> {
    let farthest = |(axis, sign): (usize, f64)| {
        surface.positions.iter().copied().max_by(|a, b| (sign * a[axis]).total_cmp(&(sign * b[axis])))
    };
    (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]).filter_map(farthest)
}
