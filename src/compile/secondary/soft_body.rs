//! Soft bodies: their surface, their lattice, and what differs from region to region.

use std::sync::Arc;

use super::{capsules_holding, has_room, lattice};
use crate::appearance::SoftBodyLook;
use crate::compile::mirror::Side;
use crate::compile::{Parts, limits};
use crate::diagnostic::{Diagnostic, Report};
use crate::files::Files;
use crate::geometry::{NO_LENGTH, Surface, Vec3};
use crate::secondary::{Node, SoftBody, Spring, SpringKind};
use crate::spec::secondary::{self as spec, Falloff, Sensitivity, SoftShape, Springs};
use crate::spec::{Color, Located, Name, mesh};

const RESOLUTION: usize = 6;
const MAX_RESOLUTION: usize = 50;
/// A surface is cut finer to bend with its lattice, but not past this.
const MAX_TRIANGLES: usize = 60_000;
/// kg/m³: a foam, which the usual springs hold up at the size of a cushion.
const DENSITY: f64 = 200.0;
const SPRINGS: SpringKind = SpringKind {
    stiffness: 5000.0,
    damping: 0.002,
    min_length: 0.3,
    max_length: 3.0,
    breaks_at: f64::INFINITY,
    plasticity: 0.0,
    yields_at: 0.1,
};
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

pub(super) fn compile(
    spec: &spec::SoftBody,
    side: Side,
    parts: &Parts,
    room: &mut usize,
    files: &mut Files,
    report: &mut Report,
) -> Option<(SoftBody, SoftBodyLook)> {
    let resolution =
        limits::count("resolution", spec.resolution.as_ref(), MAX_RESOLUTION, report).unwrap_or(RESOLUTION);
    let mass = limits::positive("mass", spec.mass.as_ref(), report);
    let texture = spec.texture.as_ref().and_then(|name| texture(name, files, report));
    let usual_springs = spring_kind(SPRINGS, &spec.springs, report);
    let (surface, cell_size) = surface(spec, side, resolution, files, report)?;
    let counts = lattice::counts(&surface, cell_size);
    if !has_room(counts.iter().map(|count| count + 1).product(), room, spec.name.span, report) {
        return None;
    }
    let is_box = spec.mesh.is_none() && spec.shape.as_ref().is_none_or(|shape| shape.value == SoftShape::Box);
    let lattice::Lattice { nodes, cells, springs, embedding } = lattice::fill(&surface, counts, !is_box);

    let (falloff, reach) = sensitivity((Falloff::Linear, 0.5 * cell_size * resolution as f64), &spec.poke, report);
    let mut body = SoftBody {
        label: side.label(&spec.name, &spec.description),
        node_mass: mass.unwrap_or(DENSITY * surface.volume()) / nodes.len() as f64,
        ignored: capsules_holding(&nodes, parts),
        nodes: nodes.into_iter().map(|rest| Node { rest, pin: None, falloff, reach }).collect(),
        cell_size,
        cells,
        springs: springs.into_iter().map(|(ends, cell)| Spring { ends, kind: 0, cell }).collect(),
        kinds: vec![usual_springs],
        surface,
        embedding,
    };
    for region in &spec.regions {
        apply_region(region, side, (falloff, reach), parts, &mut body, report);
    }
    let color = spec.color.unwrap_or(if texture.is_some() { Color([1.0; 3]) } else { Color([0.3, 0.75, 0.5]) });
    Some((body, SoftBodyLook { color, texture }))
}

/// Gives the nodes and the springs in a region its settings. `usual_poke` is the body's own fall-off and reach.
fn apply_region(
    region: &Located<spec::Region>,
    side: Side,
    usual_poke: (Falloff, f64),
    parts: &Parts,
    body: &mut SoftBody,
    report: &mut Report,
) {
    let SoftBody { nodes, springs, kinds, cell_size, .. } = body;
    let center = side.vector(region.at.value.into());
    let half_size = limits::size(&region.size, report).map_or(Vec3::zeros(), Vec3::from).add_scalar(NO_LENGTH) / 2.0;
    let holds = |at: Vec3| (at - center).abs().iter().zip(&half_size).all(|(off, half)| off <= half);
    let pin =
        region.pin.as_ref().and_then(|bone| report.look_up(bone.span, || parts.skeleton.find_bone(&side.name(bone))));
    let poke = region.poke.as_ref().map(|_| sensitivity(usual_poke, &region.poke, report));
    if !nodes.iter().any(|node| holds(node.rest)) {
        let help = format!("move it, or make it wider than a cell: {cell_size:.3} m");
        report.warn(region.span, "this region holds no node of its soft body", help);
    }
    for node in nodes.iter_mut().filter(|node| holds(node.rest)) {
        node.pin = pin.or(node.pin);
        (node.falloff, node.reach) = poke.unwrap_or((node.falloff, node.reach));
    }
    if region.springs.is_some() {
        let middle = |spring: &Spring| spring.ends.iter().map(|&end| nodes[end as usize].rest).sum::<Vec3>() / 2.0;
        for spring in springs.iter_mut().filter(|spring| holds(middle(spring))) {
            spring.kind = kinds.len() as u32;
        }
        kinds.push(spring_kind(kinds[0], &region.springs, report));
    }
}

/// The surface in its place, and the size of a cell.
fn surface(
    spec: &spec::SoftBody,
    side: Side,
    resolution: usize,
    files: &mut Files,
    report: &mut Report,
) -> Option<(Surface, f64)> {
    let mut surface = match (&spec.mesh, &spec.shape) {
        (Some(name), None) => read_mesh(name, files, report)?,
        (Some(_), Some(shape)) => {
            report.error(shape.span, "this soft body has both a `shape` and a `mesh`", "keep one of them");
            return None;
        }
        (None, _) if spec.at.is_none() || spec.size.is_none() => {
            report.error(
                spec.name.span,
                "a box or a sphere needs an `at` and a `size`",
                "add its centre and its width: `at = [0, 0.2, 0]` and `size = 0.3`",
            );
            return None;
        }
        (None, _) => Surface::cube(),
    };
    let [low, high] = surface.bounds();
    let (middle, extent) = (0.5 * (low + high), high - low);
    let size = match spec.size.as_ref().map(|size| limits::size(size, report)) {
        // One number keeps a mesh's proportions.
        Some(Some([x, y, z])) if x == y && y == z => extent * (x / extent.max()),
        Some(size) => size?.into(),
        None => extent,
    };
    let cell_size = size.max() / resolution as f64;
    let is_sphere = spec.shape.as_ref().is_some_and(|shape| shape.value == SoftShape::Sphere);
    let mut longest_edge = surface.longest_edge() * size.component_div(&extent).max();
    while (longest_edge > 0.75 * cell_size || (is_sphere && surface.triangles.len() < 3000))
        && 4 * surface.triangles.len() <= MAX_TRIANGLES
    {
        surface.subdivide();
        longest_edge /= 2.0;
    }
    let center = spec.at.as_ref().map_or(middle, |at| at.value.into());
    for position in &mut surface.positions {
        let own = if is_sphere { position.normalize() } else { *position - middle };
        *position = side.vector(center + own.component_mul(&size.component_div(&extent)));
    }
    if surface.volume() < 0.0 {
        surface.turn_inside_out();
    }
    Some((surface, cell_size))
}

fn read_mesh(name: &Name, files: &mut Files, report: &mut Report) -> Option<Surface> {
    let path = files.beside(report.source(), name);
    let source =
        files.read_text(&path).map_err(|unreadable| unreadable.with_help("give the mesh's path relative to this file"));
    let closed = source.and_then(|source| {
        let (surface, spans) = mesh::obj::parse(&source)?;
        let [low, high] = surface.bounds();
        let (span, message) = match surface.open_triangle() {
            Some(open) => (spans[open], "this mesh has a hole: no face meets this one along one of its edges"),
            None if surface.volume().abs() <= 1e-9 * (high - low).max().powi(3) => {
                (spans[0], "this mesh is flat, and holds no volume")
            }
            None => return Ok(surface),
        };
        Err(Diagnostic::error(message, "a soft body needs a closed surface, with every face turned the same way out")
            .at(&source, span))
    });
    report.look_up(name.span, || closed)
}

fn texture(name: &Name, files: &mut Files, report: &mut Report) -> Option<Arc<[u8]>> {
    let path = files.beside(report.source(), name);
    match files.read(&path) {
        Ok(bytes) if bytes.starts_with(PNG_SIGNATURE) => return Some(bytes),
        Ok(_) => report.error(name.span, format!("{} is not a PNG picture", path.display()), "save it as a PNG"),
        Err(unreadable) => report.add(name.span, unreadable.with_help("give a PNG's path relative to this file")),
    }
    None
}

fn spring_kind(base: SpringKind, spec: &Option<Springs>, report: &mut Report) -> SpringKind {
    let Some(spec) = spec else { return base };
    SpringKind {
        stiffness: limits::positive("stiffness", spec.stiffness.as_ref(), report).unwrap_or(base.stiffness),
        damping: limits::not_negative("damping", spec.damping.as_ref(), report).unwrap_or(base.damping),
        min_length: limits::fraction("min_length", spec.min_length.as_ref(), report).unwrap_or(base.min_length),
        max_length: limits::at_least_one("max_length", spec.max_length.as_ref(), report).unwrap_or(base.max_length),
        breaks_at: limits::at_least_one("breaks_at", spec.breaks_at.as_ref(), report).unwrap_or(base.breaks_at),
        plasticity: limits::fraction("plasticity", spec.plasticity.as_ref(), report).unwrap_or(base.plasticity),
        yields_at: limits::fraction("yields_at", spec.yields_at.as_ref(), report).unwrap_or(base.yields_at),
    }
}

fn sensitivity((falloff, reach): (Falloff, f64), spec: &Option<Sensitivity>, report: &mut Report) -> (Falloff, f64) {
    let Some(spec) = spec else { return (falloff, reach) };
    (spec.falloff.unwrap_or(falloff), limits::positive("reach", spec.reach.as_ref(), report).unwrap_or(reach))
}
