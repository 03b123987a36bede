//! The meshes of geoms: where each lies on its body, and the solid that it encloses.

use nalgebra::Matrix3;

use super::settings::{MAIN, Styled};
use super::{Reader, find};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Point, Vec3};
use crate::import::anatomy::{GROUND, Mesh, Origin};
use crate::mechanics::MassProperties;

/// MuJoCo shows the groups up to this one. Authors hide collision shapes in the others.
const LAST_SHOWN_GROUP: f64 = 2.0;

impl<'a> Reader<'a> {
    pub(super) fn add_look(&mut self, geom: Styled<'a>, body: usize, frame: Frame) -> Result<(), Diagnostic> {
        let is_shown = geom.item("group", 0)?.unwrap_or(0.0) <= LAST_SHOWN_GROUP && geom.item("rgba", 3)? != Some(0.0);
        let Some(asset) = self.mesh_asset(geom)? else { return Ok(()) };
        match asset.word("file").filter(|_| is_shown && body != GROUND) {
            Some(file) => {
                let mesh = self.placed_mesh(asset, file, frame)?;
                self.anatomy.bodies[body].meshes.push(mesh);
            }
            None => self
                .anatomy
                .leave_out("mesh that is hidden, has no file, or is scenery", geom.word("mesh").unwrap_or_default()),
        }
        Ok(())
    }

    /// In its geom's frame, at a density of 1. `None` if it cannot be read, or if MuJoCo would weigh its convex hull or
    /// its shell.
    pub(super) fn mesh_solid(&mut self, asset: Styled<'a>) -> Result<Option<MassProperties>, Diagnostic> {
        let method = asset.word("inertia").unwrap_or("legacy");
        let Some(file) = asset.word("file").filter(|_| ["legacy", "exact"].contains(&method)) else { return Ok(None) };
        let mesh = self.placed_mesh(asset, file, Frame::identity())?;
        let surface = mesh.find(self.files).and_then(|path| crate::spec::mesh::read(&path, self.files).ok());
        Ok(surface.map(|surface| {
            let scaled = |triangle| surface.corners(triangle).map(|corner| corner.component_mul(&mesh.scale));
            let triangles: Vec<[Vec3; 3]> = surface.triangles.iter().map(scaled).collect();
            enclosed(&triangles, method == "exact").moved(&mesh.frame)
        }))
    }

    pub(super) fn mesh_asset(&self, geom: Styled<'a>) -> Result<Option<Styled<'a>>, Diagnostic> {
        let naming = geom.layers().find(|layer| layer.attribute("mesh").is_some());
        naming.map(|naming| self.settings.styled(find(&self.meshes, "mesh", naming, "mesh")?, MAIN)).transpose()
    }

    fn placed_mesh(&mut self, mesh: Styled<'a>, mut file: &str, frame: Frame) -> Result<Mesh, Diagnostic> {
        if self.settings.strips_paths {
            file = file.rsplit(['/', '\\']).next().unwrap_or(file);
        }
        let scale = mesh.values("scale")?.map_or(Vec3::repeat(1.0), Vec3::from);
        let turn = mesh.quaternion("refquat")?.inverse();
        let shift = -(turn * mesh.values("refpos")?.map_or(Vec3::zeros(), Vec3::from)).component_mul(&scale);
        // MuJoCo turns a mesh and then scales it. Scaling first is the same only if the turn keeps the axes on axes.
        let axes = turn.to_rotation_matrix().into_inner();
        let scaling = axes.transpose() * Matrix3::from_diagonal(&scale) * axes;
        if (scaling - Matrix3::from_diagonal(&scaling.diagonal())).norm() > 1e-3 * scale.norm() {
            let message = format!("`{file}` is drawn a little askew: its `refquat` turns it across an uneven `scale`");
            // A mesh is placed for each geom that shows it, and once more to be weighed.
            if self.anatomy.warnings.iter().all(|known| known.message() != message) {
                self.anatomy.warn(&Origin::of(mesh.element), message, "apply the turn to the mesh itself");
            }
        }
        let scale = scaling.diagonal();
        let beside = [&self.anatomy.bodies[GROUND].origin.source, &mesh.element.source];
        let named = beside
            .into_iter()
            .flat_map(|source| [self.settings.mesh_folder, ""].map(|folder| self.files.beside(source, folder)));
        Ok(Mesh {
            origin: Origin::of(mesh.element),
            file: file.to_owned(),
            folders: self.folders.iter().cloned().chain(named).collect(),
            frame: frame * Frame::from_parts(shift.into(), turn),
            scale,
            is_hidden: false,
        })
    }
}

/// The sum of the tetrahedra from a central point to each triangle, at a density of 1. Unless it `is_exact`, each counts
/// whichever way its triangle faces, so that a mesh that is not convex comes out too heavy, as it does in MuJoCo.
fn enclosed(triangles: &[[Vec3; 3]], is_exact: bool) -> MassProperties {
    let tetrahedra = |apex: Vec3| {
        triangles.iter().map(move |corners| {
            let edges @ [a, b, c] = corners.map(|corner| corner - apex);
            let volume = a.dot(&b.cross(&c)) / 6.0;
            (if is_exact { volume } else { volume.abs() }, edges)
        })
    };
    let with_areas = triangles.iter().map(|[a, b, c]| ((b - a).cross(&(c - a)).norm(), (a + b + c) / 3.0));
    let surface_center = weighted_mean(with_areas);
    let center = surface_center
        + weighted_mean(tetrahedra(surface_center).map(|(volume, [a, b, c])| (volume, (a + b + c) / 4.0)));

    let (mut mass, mut spread) = (0.0, Matrix3::zeros());
    for (volume, [a, b, c]) in tetrahedra(center) {
        mass += volume;
        spread += [a, b, c, a + b + c].iter().map(|edge| edge * edge.transpose()).sum::<Matrix3<f64>>() * volume / 20.0;
    }
    // A mirrored mesh faces inwards.
    let inertia = (Matrix3::identity() * spread.trace() - spread) * f64::signum(mass);
    MassProperties { mass: mass.abs(), center: Point::from(center), inertia }
}

fn weighted_mean(points: impl Iterator<Item = (f64, Vec3)>) -> Vec3 {
    let (total, sum) =
        points.fold((0.0, Vec3::zeros()), |(total, sum), (weight, point)| (total + weight, sum + point * weight));
    if total == 0.0 { sum } else { sum / total }
}
