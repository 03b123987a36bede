//! Compiles `[physics]`, and the ropes, props and soft bodies.

mod lattice;
mod ropes;
mod soft_body;

use std::collections::HashMap;
use std::path::PathBuf;

use super::limits;
use super::mirror::{Side, report_duplicate, with_twins};
use crate::diagnostic::Report;
use crate::geometry::{Point, Vec3};
use crate::model::{Bone, BoneId, Capsule, Model, Prop, Things};
use crate::spec::Color;
use crate::spec::skeleton::{BoneShape, Skeleton};
use crate::spec::things::{self as spec, Physics};

const GRAVITY: [f64; 3] = [0.0, -9.81, 0.0];
const DAMPING: f64 = 0.01;
const FRICTION: f64 = 0.5;
const SUBSTEPS: usize = 8;
const MAX_SUBSTEPS: usize = 100;
/// Twenty times what runs in real time.
const MAX_PARTICLES: usize = 200_000;
/// kg/m³: a light plastic.
const PROP_DENSITY: f64 = 900.0;

/// `files` gains each mesh and texture that is read or looked for.
pub(super) fn add_things(spec: &Skeleton, model: &mut Model, files: &mut Vec<PathBuf>, report: &mut Report) {
    let usual = Physics::default();
    let physics = spec.physics.as_ref().unwrap_or(&usual);
    model.things = settings(physics, report);
    model.things.capsules = model.bones().filter_map(|(id, _)| capsule(id, &model.bones[id.0])).collect();
    for (prop_spec, side) in with_twins(&spec.props, |prop| (&prop.name, &prop.mirror), report) {
        model.things.props.push(prop(prop_spec, side, report));
    }
    let mut room = MAX_PARTICLES;
    let errors_before = report.error_count();
    for (body, side) in with_twins(&spec.soft_bodies, |body| (&body.name, &body.mirror), report) {
        let body = soft_body::compile(body, side, model, &mut room, files, report);
        model.things.soft_bodies.extend(body);
    }
    let has_every_body = report.error_count() == errors_before;
    for (rope, side) in with_twins(&spec.ropes, |rope| (&rope.name, &rope.mirror), report) {
        let rope = ropes::compile(rope, side, model, has_every_body, &mut room, report);
        model.things.ropes.extend(rope);
    }

    let mut seen = HashMap::new();
    for (_, label) in model.things.labels() {
        if let Some(first) = seen.insert(&label.name, label) {
            report_duplicate("rope, prop or soft body", first, label, report);
        }
    }
    // A rig that hangs through y = 0 was not written with a floor there.
    model.things.ground = physics.ground.map_or_else(|| starts_above_zero(model).then_some(0.0), |ground| ground.0);
}

fn starts_above_zero(model: &Model) -> bool {
    let things = &model.things;
    let mut anchors = things.ropes.iter().flat_map(|rope| rope.anchors()).flatten();
    !things.is_empty()
        && anchors.all(|anchor| ropes::rest_position(anchor, model).y > 0.0)
        && things.props.iter().all(|prop| prop.center.y > 0.0)
        && things.soft_bodies.iter().all(|body| body.nodes.iter().all(|node| node.rest.y > -body.cell_size))
}

fn settings(physics: &Physics, report: &mut Report) -> Things {
    let walls = physics.walls.as_ref().map_or([&None, &None], |walls| [&walls.x, &walls.z]).map(|pair| {
        let pair = pair.as_ref()?;
        if pair[0] >= pair[1] {
            report.error(
                pair.span,
                "these walls leave no room between them",
                "put the least value first, as in `x = [-1, 1]`",
            );
        }
        Some(pair.value)
    });
    Things {
        gravity: physics.gravity.as_ref().map_or(GRAVITY, |gravity| gravity.value).into(),
        damping: limits::fraction("damping", physics.damping.as_ref(), report).unwrap_or(DAMPING),
        substeps: limits::count("substeps", physics.substeps.as_ref(), MAX_SUBSTEPS, report).unwrap_or(SUBSTEPS),
        friction: limits::not_negative("friction", physics.friction.as_ref(), report).unwrap_or(FRICTION),
        walls,
        ..Things::default()
    }
}

/// Its round ends stop at the bone's own, so that what hangs from a bone's tip hangs clear.
fn capsule(id: BoneId, bone: &Bone) -> Option<Capsule> {
    let size = bone.dimensions();
    let usual = if bone.look.shape == BoneShape::None { 0.0 } else { 0.5 * size.width.min(size.depth) };
    let radius = Some(bone.collision_radius.unwrap_or(usual)).filter(|&radius| radius > 0.0)?;
    let inset = (radius / size.length).min(0.5);
    // A rib cage lies in front of the spine that is its bone.
    let shift = if bone.look.shape == BoneShape::Ribcage {
        bone.axes().axes.column(2) * 0.3 * size.depth
    } else {
        Vec3::zeros()
    };
    let ends: [Point; 2] = [inset, 1.0 - inset].map(|along| bone.start.lerp(&bone.end, along) + shift);
    Some(Capsule { bone: id, ends, radius })
}

fn prop(spec: &spec::Prop, side: Side, report: &mut Report) -> Prop {
    let size = limits::size(&spec.size, report).map_or(Vec3::repeat(1.0), Vec3::from);
    if let Some(text) = spec.text.as_ref().filter(|text| text.len() > 2) {
        report.error(text.span, "a prop shows two lines of text at most", "write `text = [\"Name\", \"Role\"]`");
    }
    Prop {
        label: side.label(&spec.name, &spec.description),
        center: side.vector(spec.at.value.into()),
        half_size: size / 2.0,
        mass: limits::positive("mass", spec.mass.as_ref(), report).unwrap_or(PROP_DENSITY * size.product()),
        color: spec.color.unwrap_or(Color([0.95, 0.95, 0.93])),
        text: spec.text.as_ref().map(|text| [0, 1].map(|line| text.get(line).cloned().unwrap_or_default())),
        ink: spec.ink.unwrap_or(Color([0.1, 0.16, 0.3])),
        sheen: limits::fraction("sheen", spec.sheen.as_ref(), report),
        has_clip: spec.clip,
        is_detachable: spec.detachable,
    }
}

/// Takes `count` from what is left of the limit on particles.
fn has_room(count: usize, room: &mut usize, span: crate::diagnostic::Span, report: &mut Report) -> bool {
    let Some(left) = room.checked_sub(count) else {
        report.error(
            span,
            format!("this takes the file over the limit of {MAX_PARTICLES} particles"),
            "use fewer links, or a lower resolution",
        );
        return false;
    };
    *room = left;
    true
}
