//! Reads the vertices, texture coordinates and faces of a Wavefront OBJ file.
//!
//! The crates for it report no line numbers, and a hole is hard to find without one.

use std::collections::HashMap;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span};
use crate::geometry::{Surface, Uv, Vec3};

/// The surface, with vertices in one place merged, and where each triangle is written.
pub(crate) fn parse(source: &Arc<Source>) -> Result<(Surface, Vec<Span>), Diagnostic> {
    let (mut surface, mut spans) = (Surface::default(), Vec::new());
    let (mut positions, mut uvs, mut merged) = (Vec::new(), Vec::new(), HashMap::new());
    let (mut start, mut has_uvs) = (0, true);
    for line in source.text.split_inclusive(['\n', '\r']) {
        let span = Span::from(start..start + line.trim_end().len());
        start += line.len();
        let fail = |message: &str, help: &str| Diagnostic::error(message, help).at(source, span);
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
        let keyword = words.next();
        let mut number = || words.next()?.parse().ok().filter(|number: &f64| number.abs() <= 1e9);
        match keyword {
            Some("v") => match [number(), number(), number()] {
                [Some(x), Some(y), Some(z)] => positions.push(Vec3::new(x, y, z)),
                _ => {
                    return Err(fail(
                        "a vertex needs three finite numbers",
                        "write `v x y z`, with a point for decimals",
                    ));
                }
            },
            Some("vt") => {
                let u = number().ok_or_else(|| fail("a texture coordinate needs a finite number", "write `vt u v`"))?;
                uvs.push(Uv::new(u, number().unwrap_or(0.0)));
            }
            Some("f") => {
                let corners = words.map(|word| {
                    let mut indices = word.split('/');
                    let position = look_up(&positions, indices.next()?)?;
                    let uv = match indices.next().filter(|index| !index.is_empty()) {
                        Some(index) => Some(look_up(&uvs, index)?),
                        None => None,
                    };
                    // Adding zero gives −0 the bits of 0.
                    let index = *merged.entry(position.map(|part| (part + 0.0).to_bits())).or_insert_with(|| {
                        surface.positions.push(position);
                        surface.positions.len() as u32 - 1
                    });
                    has_uvs &= uv.is_some();
                    Some((index, uv.unwrap_or_default()))
                });
                let corners = corners.collect::<Option<Vec<_>>>().filter(|corners| corners.len() >= 3);
                let corners = corners.ok_or_else(|| {
                    fail(
                        "this face does not name three vertices that come before it",
                        "write `f 1 2 3`, counting from 1",
                    )
                })?;
                for pair in corners[1..].windows(2) {
                    surface.triangles.push([corners[0].0, pair[0].0, pair[1].0]);
                    surface.uvs.push([corners[0].1, pair[0].1, pair[1].1]);
                    spans.push(span);
                }
            }
            _ => {}
        }
    }
    if surface.triangles.is_empty() {
        return Err(Diagnostic::error("this file has no faces", "export the mesh as a Wavefront OBJ")
            .at(source, Span::default()));
    }
    if !has_uvs {
        surface.project_uvs();
    }
    Ok((surface, spans))
}

/// Indices count from 1, or back from the end if they are negative.
fn look_up<T: Copy>(items: &[T], index: &str) -> Option<T> {
    let index: isize = index.parse().ok()?;
    items
        .get(if index < 0 { items.len().checked_add_signed(index)? } else { index.unsigned_abs().checked_sub(1)? })
        .copied()
}
