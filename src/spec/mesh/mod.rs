//! Reads triangle meshes.

pub(crate) mod obj;
mod stl;
mod vtp;

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::files::{Files, extension};
use crate::geometry::{Surface, Vec3};

/// Any of the three formats, by its extension. The surface has no texture coordinates.
pub(crate) fn read(path: &Path, files: &mut Files) -> Result<Surface, Diagnostic> {
    let name = path.display().to_string();
    let surface = match extension(path).as_str() {
        "obj" => obj::parse(&files.read_text(path)?)?.0,
        "stl" => stl::parse(&name, &files.read(path)?)?,
        "vtp" => vtp::parse(&name, &files.read(path)?)?,
        _ => {
            return Err(Diagnostic::error(
                format!("{name} is not an OBJ, STL or VTP file"),
                "convert it to one of those",
            ));
        }
    };
    let has_area = |[a, b, c]: [Vec3; 3]| (b - a).cross(&(c - a)) != Vec3::zeros();
    if !surface.triangles.iter().any(|triangle| has_area(surface.corners(triangle))) {
        return Err(Diagnostic::error(format!("{name} has no faces with any area"), "export it again as a surface"));
    }
    Ok(Surface { uvs: Vec::new(), ..surface })
}
