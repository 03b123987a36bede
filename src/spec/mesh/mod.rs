//! Reads triangle meshes.

pub(crate) mod obj;
mod vtp;

use std::io::Cursor;
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::files::{Files, extension};
use crate::geometry::{Surface, Vec3};

use super::reader::LARGEST_NUMBER;

/// Any of the three formats, by its extension. The surface has no texture coordinates.
pub(crate) fn read(path: &Path, files: &mut Files) -> Result<Surface, Diagnostic> {
    let name = path.display().to_string();
    let surface = match extension(path).as_str() {
        "obj" => obj::parse(&files.read_text(path)?)?.0,
        "stl" => stl(&name, &files.read(path)?)?,
        "vtp" => vtp::parse(&name, &files.read(path)?)?,
        _ => {
            return Err(Diagnostic::error(
                format!("{name} is not an OBJ, STL or VTP file"),
                "convert it to one of those",
            ));
        }
    };
    if surface.triangles.is_empty() {
        return Err(Diagnostic::error(format!("{name} has no faces"), "export it again as a surface"));
    }
    Ok(Surface { uvs: Vec::new(), ..surface })
}

fn stl(name: &str, bytes: &[u8]) -> Result<Surface, Diagnostic> {
    let fail = |cause: &dyn std::fmt::Display| {
        Diagnostic::error(format!("{name} is not a whole STL file: {cause}"), "export it again")
    };
    // Many programs begin a binary file with the word that marks a text one. Its size tells the truth.
    const HEADER: usize = 80;
    let count =
        bytes.get(HEADER..).and_then(|rest| rest.first_chunk()).map(|count| u64::from(u32::from_le_bytes(*count)));
    let mut bytes = bytes.to_vec();
    if count.is_some_and(|count| HEADER as u64 + 4 + 50 * count <= bytes.len() as u64) {
        bytes[..HEADER].fill(0);
    }
    let mesh = stl_io::read_stl(&mut Cursor::new(bytes)).map_err(|cause| fail(&cause))?;
    let positions: Vec<Vec3> = mesh.vertices.iter().map(|vertex| Vec3::from(vertex.0.map(f64::from))).collect();
    if !positions.iter().flatten().all(|part| part.abs() <= LARGEST_NUMBER) {
        return Err(fail(&"a vertex is not an ordinary number"));
    }
    let triangles = mesh.faces.iter().map(|face| face.vertices.map(|index| index as u32)).collect();
    Ok(Surface { positions, triangles, uvs: Vec::new() })
}
