//! Ropes, and what their ends are tied to.

use super::{capsules_holding, has_room};
use crate::appearance::{LINK_WIDTH, RopeLook};
use crate::compile::mirror::Side;
use crate::compile::paths::place_on_bone;
use crate::compile::{Parts, limits};
use crate::diagnostic::{Report, Span};
use crate::geometry::{Frame, NO_LENGTH, Placement, Vec3};
use crate::kinematics::MuscleId;
use crate::secondary::{Anchor, Rope};
use crate::spec::secondary::{self as spec, Attachment, End, Place, RopeStyle};
use crate::spec::{Located, Name, TableOr, path};

const LINKS: usize = 16;
const MAX_LINKS: usize = 20_000;
const KILOGRAMS_PER_METRE: f64 = 0.1;
/// Of its width, as contacts feel it.
const RIBBON_THICKNESS: f64 = 0.2;

/// `has_every_body` is false if a soft body was left out for its errors, so that its name is unknown.
pub(super) fn compile(
    spec: &spec::Rope,
    side: Side,
    parts: &Parts,
    has_every_body: bool,
    room: &mut usize,
    report: &mut Report,
) -> Option<(Rope, RopeLook)> {
    let length = limits::positive("length", Some(&spec.length), report);
    let links = limits::count("links", spec.links.as_ref(), MAX_LINKS, report).unwrap_or(LINKS);
    let stiffness = limits::positive("stiffness", spec.stiffness.as_ref(), report);
    let mass = limits::positive("mass", spec.mass.as_ref(), report);
    let radius = limits::positive("radius", spec.radius.as_ref(), report);
    let mut tie = |end: &Located<End>| anchor(end, side, parts, has_every_body, report);
    let (from, to) = (tie(&spec.from), spec.to.as_ref().map(&mut tie));
    let (length, from, to) = (length?, from?, to.map_or(Some(None), |to| to.map(Some))?);
    if !has_room(links + 1, room, spec.name.span, report) {
        return None;
    }

    let ends: Vec<Vec3> = [&from].into_iter().chain(&to).map(|anchor| rest_position(anchor, parts)).collect();
    let link = length / links as f64;
    let usual_radius = match spec.style {
        RopeStyle::Cord => 0.008 * length,
        RopeStyle::Links => LINK_WIDTH * link,
        RopeStyle::Ribbon => 0.025 * length,
    };
    let radius = radius.unwrap_or(usual_radius);
    let rope = Rope {
        label: side.label(&spec.name, &spec.description),
        from,
        to,
        length,
        links,
        simulated_links: links.min(parts.secondary.most_links(length)),
        compliance: stiffness.map_or(0.0, f64::recip),
        mass: mass.unwrap_or(KILOGRAMS_PER_METRE * length),
        collision_radius: if spec.style == RopeStyle::Ribbon { RIBBON_THICKNESS * radius } else { radius },
        ignored: capsules_holding(&ends, parts),
    };
    let gap = (ends[ends.len() - 1] - ends[0]).norm();
    if gap > length + NO_LENGTH && stiffness.is_none() && !rope.holds_a_prop() {
        let message = format!(
            "the rope `{}` is shorter than the {gap:.3} m between its anchors, so it is drawn taut and stretched",
            rope.label.name
        );
        report.warn(spec.length.span, message, "lengthen it, or make it elastic with a `stiffness`");
    }
    Some((rope, RopeLook { style: spec.style, radius, color: spec.color }))
}

fn anchor(end: &Located<End>, side: Side, parts: &Parts, has_every_body: bool, report: &mut Report) -> Option<Anchor> {
    let mut on_bone = |point: path::Point| {
        place_on_bone(&point, side, &parts.skeleton, report).map(|(bone, rest)| Anchor::Bone(bone, rest))
    };
    let table = match &end.value {
        TableOr::Short(Place::World(at)) => return Some(Anchor::World(side.vector((*at).into()))),
        TableOr::Short(Place::Bone(name)) => {
            return on_bone(path::Point::new(&Name { value: name.clone(), span: end.span }, &None, &None, &None));
        }
        TableOr::Table(table) => table,
    };
    match (&table.bone, &table.muscle, &table.prop, &table.soft_body) {
        (Some(bone), None, None, None) => on_bone(table.on_bone(bone)),
        (None, Some(muscle), None, None) => {
            let at = spot(table, end.span, side, report)?;
            let muscle = report.look_up(muscle.span, || parts.controls.find_muscle(&side.name(muscle)))?;
            let belly = rest_belly(muscle, parts);
            let inside = belly.axes.try_inverse()? * (at - belly.origin);
            Some(Anchor::Belly(muscle, inside.try_normalize(NO_LENGTH).unwrap_or_else(Vec3::z)))
        }
        (None, None, Some(prop), None) => {
            let index = report.look_up(prop.span, || parts.secondary.find_prop(&side.name(prop)))?;
            let prop = &parts.secondary.props[index];

            let is_placed = table.at.is_some() || table.along.is_some() || table.offset.is_some();
            Some(Anchor::Prop(
                index,
                if is_placed { spot(table, end.span, side, report)? - prop.center } else { prop.top },
            ))
        }
        (None, None, None, Some(body)) if has_every_body => {
            let index = report.look_up(body.span, || parts.secondary.find_soft_body(&side.name(body)))?;
            let (at, positions) =
                (spot(table, end.span, side, report)?, &parts.secondary.soft_bodies[index].surface.positions);
            let distance = |vertex: &usize| (positions[*vertex] - at).norm_squared();
            (0..positions.len())
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .map(|vertex| Anchor::SoftBody(index, vertex))
        }
        (None, None, None, Some(_)) => None,
        _ => {
            report.error(
                end.span,
                "this end must be tied to exactly one thing",
                "name one `bone`, `muscle`, `prop` or `soft_body`, or write [x, y, z]",
            );
            None
        }
    }
}

/// The `at` of an end that is not on a bone.
fn spot(table: &Attachment, span: Span, side: Side, report: &mut Report) -> Option<Vec3> {
    let at = table.at.as_ref().filter(|_| table.along.is_none() && table.offset.is_none());
    if at.is_none() {
        report.error(
            span,
            "this end needs `at`, and only a point on a bone has `along` or `offset`",
            "give a world position: `at = [x, y, z]`",
        );
    }
    at.map(|at| side.vector(at.value.into()))
}

fn rest_belly(id: MuscleId, parts: &Parts) -> Placement {
    let belly = &parts.muscles.bellies[id.0];
    belly.placement(&belly.shape(&belly.rest_line), &Frame::identity())
}

pub(super) fn rest_position(anchor: &Anchor, parts: &Parts) -> Vec3 {
    match anchor {
        Anchor::World(at) => *at,
        Anchor::Bone(_, at) => at.coords,
        Anchor::Belly(muscle, spot) => rest_belly(*muscle, parts).point(spot),
        Anchor::SoftBody(body, vertex) => parts.secondary.soft_bodies[*body].surface.positions[*vertex],
        Anchor::Prop(prop, spot) => parts.secondary.props[*prop].center + spot,
    }
}
