//! Reads an STL file, as text or binary.

use std::io::Cursor;

use crate::diagnostic::Diagnostic;
use crate::geometry::{Surface, Vec3};
use crate::spec::LARGEST_NUMBER;

const BINARY_HEADER: usize = 80;

pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Surface, Diagnostic> {
    let fail = |cause: &dyn std::fmt::Display| {
        Diagnostic::error(format!("{name} is not a whole STL file: {cause}"), "export it again")
    };
    let plain =
        if is_binary(bytes) { [&[0; BINARY_HEADER], &bytes[BINARY_HEADER..]].concat() } else { as_one_solid(bytes) };
    let mesh = stl_io::read_stl(&mut Cursor::new(plain)).map_err(|cause| fail(&cause))?;
    let positions: Vec<Vec3> = mesh.vertices.iter().map(|vertex| Vec3::from(vertex.0.map(f64::from))).collect();
    if !positions.iter().flatten().all(|part| part.abs() <= LARGEST_NUMBER) {
        return Err(fail(&"a vertex is not an ordinary number"));
    }
    let triangles = mesh.faces.iter().map(|face| face.vertices.map(|index| index as u32)).collect();
    Ok(Surface { positions, triangles, uvs: Vec::new() })
}

/// Many programs begin a binary file with the word that marks a text one. Its size tells the truth.
fn is_binary(bytes: &[u8]) -> bool {
    let count = bytes.get(BINARY_HEADER..).and_then(|rest| rest.first_chunk()).map(|count| u32::from_le_bytes(*count));
    count.is_some_and(|count| BINARY_HEADER as u64 + 4 + 50 * u64::from(count) <= bytes.len() as u64)
}

/// `stl_io` stops after the first solid, and takes only one spelling. Normals are worked out anew, so any will do.
fn as_one_solid(bytes: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(bytes).to_lowercase();
    let mut plain = String::from("solid all\n");
    let mut is_closed = false;
    for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()) {
        is_closed = line.replace(' ', "").starts_with("endsolid");
        if line.starts_with("facet") {
            plain += "facet normal 0 0 0\n";
        } else if !is_closed && !line.starts_with("solid") {
            plain += &line.replace("end ", "end");
            plain.push('\n');
        }
    }
    // A file that was cut short stays so, and is refused.
    plain += if is_closed { "endsolid all\n" } else { "" };
    plain.into_bytes()
}
