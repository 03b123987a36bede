//! A surface as a Wavefront OBJ file.

use std::io::{self, Write};

use crate::geometry::Surface;

pub(crate) fn write(surface: &Surface, out: &mut dyn Write) -> io::Result<()> {
    for position in &surface.positions {
        writeln!(out, "v {} {} {}", position.x, position.y, position.z)?;
    }
    for uv in surface.uvs.iter().flatten() {
        writeln!(out, "vt {:.5} {:.5}", uv.x, uv.y)?;
    }
    for (index, triangle) in surface.triangles.iter().enumerate() {
        let [a, b, c] = [0, 1, 2].map(|corner| format!("{}/{}", triangle[corner] + 1, 3 * index + corner + 1));
        writeln!(out, "f {a} {b} {c}")?;
    }
    Ok(())
}
