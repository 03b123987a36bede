//! Compiles `[physics]`, and the ropes, props and soft bodies.

mod lattice;
mod ropes;
mod soft_body;

use std::collections::HashMap;
use std::path::PathBuf;

use super::budget::Budget;
use super::limits;
use super::mirror::{Side, report_duplicate, with_twins};
use crate::diagnostic::{Report, Span};
use crate::geometry::{Point, Vec3};
use crate::model::{Bone, BoneId, Capsule, Model, Prop, ThingId, Things};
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
    let (mut props, mut things) = (Budget::PROPS, Budget::THINGS);
    let names = spec.ropes.iter().map(|rope| &rope.name).chain(spec.soft_bodies.iter().map(|body| &body.name));
    if !spec.props.iter().all(|prop| props.spend(1, prop.name.span, report))
        || !{ names }.all(|name| things.spend(1, name.span, report))
    {
        return;
    }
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
    model.things.ground = physics.ground.map_or_else(|| usual_ground(model), |ground| ground.0);
    warn_of_walled_off_ends(model, report);
}

/// y = 0, if everything starts above that. A rig that hangs through y = 0 was not written with a floor
/// there, and gets one below it only if something would fall for ever.
fn usual_ground(model: &Model) -> Option<f64> {
    let things = &model.things;
    let ends = things.ropes.iter().flat_map(|rope| {
        rope.anchors().into_iter().flatten().map(|anchor| (ropes::rest_position(anchor, model).y, rope.length))
    });
    let props = things.props.iter().map(|prop| (prop.center.y, prop.half_size.y));
    let bodies = things
        .soft_bodies
        .iter()
        .map(|body| body.surface.bounds())
        .map(|[low, high]| (0.5 * (low.y + high.y), 0.5 * (high.y - low.y)));
    // Each height, and how far below it something may reach.
    let heights: Vec<(f64, f64)> = ends.chain(props).chain(bodies).collect();
    let is_loose = |thing| match thing {
        ThingId::Rope(_) => false,
        ThingId::Soft(index) => things.soft_bodies[index].nodes.iter().all(|node| node.pin.is_none()),
        ThingId::Prop(_) => things.ties(thing).next().is_none(),
    };
    let lowest = heights.iter().map(|(height, reach)| height - reach).reduce(f64::min)?;
    if heights.iter().all(|(height, _)| *height > 0.0) {
        Some(0.0)
    } else {
        things.labels().any(|(thing, _)| is_loose(thing)).then_some(lowest)
    }
}

fn warn_of_walled_off_ends(model: &Model, report: &mut Report) {
    let things = &model.things;
    let is_outside = |at: Vec3| {
        let is_walled_off = things
            .walls
            .iter()
            .zip([at.x, at.z])
            .any(|(walls, place)| walls.is_some_and(|[least, most]| place < least || place > most));
        is_walled_off || things.ground.is_some_and(|ground| at.y < ground)
    };
    for rope in things.ropes.iter().filter(|rope| {
        rope.anchors().into_iter().flatten().any(|anchor| is_outside(ropes::rest_position(anchor, model)))
    }) {
        let message = format!(
            "the rope `{}` is tied under the ground or outside the walls, which will stretch it",
            rope.label.name
        );
        report.warn(rope.label.span, message, "move that end, or the `ground` or `walls` in [physics]");
    }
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
fn has_room(count: usize, room: &mut usize, span: Span, report: &mut Report) -> bool {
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
