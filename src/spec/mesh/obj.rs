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
                let outline: Vec<Vec3> = corners.iter().map(|corner| surface.positions[corner.0 as usize]).collect();
                for triangle in triangulate(&outline) {
                    surface.triangles.push(triangle.map(|corner| corners[corner].0));
                    surface.uvs.push(triangle.map(|corner| corners[corner].1));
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

/// A face's triangles, as indices into its outline, all facing its way.
fn triangulate(outline: &[Vec3]) -> Vec<[usize; 3]> {
    let facing = |[a, b, c]: [usize; 3]| (outline[b] - outline[a]).cross(&(outline[c] - outline[a]));
    let fan: Vec<[usize; 3]> = (2..outline.len()).map(|last| [0, last - 1, last]).collect();
    let normal: Vec3 = fan.iter().map(|&triangle| facing(triangle)).sum();
    if fan.iter().all(|&triangle| facing(triangle).dot(&normal) >= 0.0) {
        return fan;
    }
    // A fan would cover the notch of a concave face. This cuts it as it is seen along its normal.
    let up = normal.iamax();
    let flat = outline.iter().map(|point| [point[(up + 1) % 3], point[(up + 2) % 3]]);
    let mut corners: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut corners);
    let oriented = |&[a, b, c]: &[usize; 3]| if facing([a, b, c]).dot(&normal) < 0.0 { [a, c, b] } else { [a, b, c] };
    corners.as_chunks().0.iter().map(oriented).collect()
}

/// Indices count from 1, or back from the end if they are negative.
fn look_up<T: Copy>(items: &[T], index: &str) -> Option<T> {
    let index: isize = index.parse().ok()?;
    items
        .get(if index < 0 { items.len().checked_add_signed(index)? } else { index.unsigned_abs().checked_sub(1)? })
        .copied()
}
