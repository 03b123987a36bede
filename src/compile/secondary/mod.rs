//! Compiles `[physics]`, and the ropes, props and soft bodies.

mod lattice;
mod ropes;
mod soft_body;

use std::collections::HashMap;

use super::budget::Budget;
use super::mirror::{Side, report_duplicate, with_twins};
use super::{Parts, limits};
use crate::appearance::PropLook;
use crate::diagnostic::{ErrorKind, Report, Span};
use crate::files::Files;
use crate::geometry::{Vec3, nearest_on_segment};
use crate::secondary::{ObjectId, Prop, SecondaryMotion};
use crate::spec::Color;
use crate::spec::secondary::{self as spec, Physics};
use crate::spec::skeleton::Skeleton;

const GRAVITY: [f64; 3] = [0.0, -9.81, 0.0];
const DAMPING: f64 = 0.01;
const FRICTION: f64 = 0.5;
const SUBSTEPS: usize = 8;
const MAX_SUBSTEPS: usize = 100;
/// Twenty times what runs in real time.
const MAX_PARTICLES: usize = 200_000;
/// kg/m³: a light plastic.
const PROP_DENSITY: f64 = 900.0;
/// Of half the shorter side of the face that it sits on.
const CLIP_HEIGHT: f64 = 0.62;

pub(super) fn add_objects(spec: &Skeleton, parts: &mut Parts, files: &mut Files, report: &mut Report) {
    let usual = Physics::default();
    let physics = spec.physics.as_ref().unwrap_or(&usual);
    let capsules = std::mem::take(&mut parts.secondary.capsules);
    parts.secondary = SecondaryMotion { capsules, ..settings(physics, report) };
    let (mut props, mut others) = (Budget::PROPS, Budget::ROPES_AND_SOFT_BODIES);
    let mut names = spec.ropes.iter().map(|rope| &rope.name).chain(spec.soft_bodies.iter().map(|body| &body.name));
    if !spec.props.iter().all(|prop| props.spend(1, prop.name.span, report))
        || !names.all(|name| others.spend(1, name.span, report))
    {
        return;
    }
    for (prop_spec, side) in with_twins(&spec.props, |prop| (&prop.name, &prop.mirror), report) {
        let (prop, look) = prop(prop_spec, side, report);
        parts.secondary.props.push(prop);
        parts.appearance.props.push(look);
    }
    let mut room = MAX_PARTICLES;
    let errors_before = report.error_count();
    for (body, side) in with_twins(&spec.soft_bodies, |body| (&body.name, &body.mirror), report) {
        if let Some((body, look)) = soft_body::compile(body, side, parts, &mut room, files, report) {
            parts.secondary.soft_bodies.push(body);
            parts.appearance.soft_bodies.push(look);
        }
    }
    let has_every_body = report.error_count() == errors_before;
    for (rope, side) in with_twins(&spec.ropes, |rope| (&rope.name, &rope.mirror), report) {
        if let Some((rope, look)) = ropes::compile(rope, side, parts, has_every_body, &mut room, report) {
            parts.secondary.ropes.push(rope);
            parts.appearance.ropes.push(look);
        }
    }

    let mut seen = HashMap::new();
    for (_, label) in parts.secondary.labels() {
        if let Some(first) = seen.insert(&label.name, label) {
            report_duplicate("rope, prop or soft body", first, label, report);
        }
    }
    parts.secondary.ground = physics.ground.map_or_else(|| usual_ground(parts), |ground| ground.0);
    warn_of_walled_off_ends(parts, report);
}

/// y = 0, if everything starts above that. A rig that hangs through y = 0 was not written with a floor
/// there, and gets one below it only if something would fall for ever.
fn usual_ground(parts: &Parts) -> Option<f64> {
    let secondary = &parts.secondary;
    let ends = secondary.ropes.iter().flat_map(|rope| {
        rope.anchors().into_iter().flatten().map(|anchor| (ropes::rest_position(anchor, parts).y, rope.length))
    });
    let props = secondary.props.iter().map(|prop| (prop.center.y, prop.half_size.y));
    let bodies = secondary
        .soft_bodies
        .iter()
        .map(|body| body.surface.bounds())
        .map(|[low, high]| (0.5 * (low.y + high.y), 0.5 * (high.y - low.y)));
    // Each height, and how far below it something may reach.
    let heights: Vec<(f64, f64)> = ends.chain(props).chain(bodies).collect();
    let is_loose = |object| match object {
        ObjectId::Rope(_) => false,
        ObjectId::SoftBody(index) => secondary.soft_bodies[index].nodes.iter().all(|node| node.pin.is_none()),
        ObjectId::Prop(_) => secondary.ties(object).next().is_none(),
    };
    let lowest = heights.iter().map(|(height, reach)| height - reach).reduce(f64::min)?;
    if heights.iter().all(|(height, _)| *height > 0.0) {
        Some(0.0)
    } else {
        secondary.labels().any(|(object, _)| is_loose(object)).then_some(lowest)
    }
}

fn warn_of_walled_off_ends(parts: &Parts, report: &mut Report) {
    let secondary = &parts.secondary;
    let is_outside = |at: Vec3| {
        let is_walled_off = secondary
            .walls
            .iter()
            .zip([at.x, at.z])
            .any(|(walls, place)| walls.is_some_and(|[least, most]| place < least || place > most));
        is_walled_off || secondary.ground.is_some_and(|ground| at.y < ground)
    };
    for rope in secondary.ropes.iter().filter(|rope| {
        rope.anchors().into_iter().flatten().any(|anchor| is_outside(ropes::rest_position(anchor, parts)))
    }) {
        let message = format!(
            "the rope `{}` is tied under the ground or outside the walls, which will stretch it",
            rope.label.name
        );
        report.warn(rope.label.span, message, "move that end, or the `ground` or `walls` in [physics]");
    }
}

fn settings(physics: &Physics, report: &mut Report) -> SecondaryMotion {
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
    SecondaryMotion {
        file_name: report.source().name.clone(),
        gravity: physics.gravity.as_ref().map_or(GRAVITY, |gravity| gravity.value).into(),
        damping: limits::fraction("damping", physics.damping.as_ref(), report).unwrap_or(DAMPING),
        substeps: limits::count("substeps", physics.substeps.as_ref(), MAX_SUBSTEPS, report).unwrap_or(SUBSTEPS),
        friction: limits::not_negative("friction", physics.friction.as_ref(), report).unwrap_or(FRICTION),
        walls,
        ..SecondaryMotion::default()
    }
}

fn prop(spec: &spec::Prop, side: Side, report: &mut Report) -> (Prop, PropLook) {
    let size = limits::size(&spec.size, report).map_or(Vec3::repeat(1.0), Vec3::from);
    if let Some(text) = spec.text.as_ref().filter(|text| text.len() > 2) {
        report.error(text.span, "a prop shows two lines of text at most", "write `text = [\"Name\", \"Role\"]`");
    }
    let half_size = size / 2.0;
    let clip_height = if spec.clip { CLIP_HEIGHT * half_size.x.min(half_size.y) } else { 0.0 };
    let prop = Prop {
        label: side.label(&spec.name, &spec.description),
        center: side.vector(spec.at.value.into()),
        half_size,
        top: Vec3::y() * (half_size.y + clip_height),
        mass: limits::positive("mass", spec.mass.as_ref(), report).unwrap_or(PROP_DENSITY * size.product()),
        is_detachable: spec.detachable,
    };
    let look = PropLook {
        color: spec.color.unwrap_or(Color([0.95, 0.95, 0.93])),
        text: spec.text.as_ref().map(|text| [0, 1].map(|line| text.get(line).cloned().unwrap_or_default())),
        ink: spec.ink.unwrap_or(Color([0.1, 0.16, 0.3])),
        sheen: limits::fraction("sheen", spec.sheen.as_ref(), report),
        clip_height,
    };
    (prop, look)
}

/// The capsules that hold one of these points of the rest pose well inside them, and so cannot keep its object out.
fn capsules_holding(points: &[Vec3], parts: &Parts) -> Vec<usize> {
    let capsules = &parts.secondary.capsules;
    let holds_one = |&index: &usize| {
        let (ends, radius) = (capsules[index].ends.map(|end| end.coords), capsules[index].radius);
        points.iter().any(|point| (point - nearest_on_segment(point, &ends)).norm() < 0.9 * radius)
    };
    (0..capsules.len()).filter(holds_one).collect()
}

/// Takes `count` from what is left of the limit on particles.
fn has_room(count: usize, room: &mut usize, span: Span, report: &mut Report) -> bool {
    let Some(left) = room.checked_sub(count) else {
        report.error_of_kind(
            ErrorKind::Limit,
            span,
            format!("this takes the file over the limit of {MAX_PARTICLES} particles"),
            "use fewer links, or a lower resolution",
        );
        return false;
    };
    *room = left;
    true
}
