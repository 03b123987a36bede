//! Reads a muscle's stops into points and wraps.

use super::joints::span;
use super::mirror::Side;
use super::surfaces::Surfaces;
use super::{Parts, drives, limits};
use crate::diagnostic::{ErrorKind, Report, Span, suggestion};
use crate::geometry::{Convention, Passage, Point, Solid, Vec3};
use crate::kinematics::{BoneId, Condition, PathPoint, Skeleton, Wrap, WrapSurface};
use crate::spec::path::{self as spec, Stop, When};
use crate::spec::text::quoted;
use crate::spec::{Located, Name, TableOr};

/// Each is settled against all the others.
const MAX_WRAPS: usize = 32;

/// One path, with its points counted from 0.
#[derive(Default)]
pub(super) struct Stops {
    pub points: Vec<PathPoint>,
    pub wraps: Vec<Wrap>,
    /// Each branch's first point, and the part of its length that counts.
    pub branches: Vec<(usize, f64)>,
}

pub(crate) fn place_on_bone(
    spec: &spec::Point,
    side: Side,
    skeleton: &Skeleton,
    report: &mut Report,
) -> Option<(BoneId, Point)> {
    let along = limits::fraction("along", spec.along.as_ref(), report).unwrap_or(0.5);
    let [written, bone] =
        [Side::Written, side].map(|side| report.look_up(spec.bone.span, || skeleton.find_bone(&side.name(&spec.bone))));
    let written = &skeleton.bones[written?.0];
    let position = match &spec.at {
        Some(at) if spec.along.is_some() || spec.offset.is_some() => {
            let help = "keep `at`, a world position, or else `along` and `offset`";
            report.error(at.span, "this point is placed in two ways", help);
            return None;
        }
        Some(at) => Vec3::from(at.value),
        None => {
            let offset = spec.offset.as_ref().map_or(Vec3::zeros(), |offset| offset.value.into());
            written.start.coords.lerp(&written.end.coords, along) + offset
        }
    };
    Some((bone?, side.vector(position).into()))
}

/// `None` if any stop has an error.
pub(super) fn read(
    written: &[Located<Stop>],
    side: Side,
    surfaces: &Surfaces<'_>,
    parts: &Parts,
    report: &mut Report,
) -> Option<Stops> {
    let (mut stops, mut is_whole) = (Stops::default(), true);
    let mut branch_start = 0;
    for (index, stop) in written.iter().enumerate() {
        let is_last = index + 1 == written.len();
        check_keys(stop, index == 0 || is_last, is_last, report);
        if let Some(name) = &stop.wrap {
            if report.is_full() {
                return None;
            }
            let spans_left = spans_left_in_branch(&written[index..]);
            let after = stops.points.len().saturating_sub(1);
            let wraps = wraps(stop, name, [after, spans_left], side, surfaces, parts, report);
            is_whole &= wraps.is_some();
            stops.wraps.extend(wraps.into_iter().flatten());
            if stops.wraps.len() > MAX_WRAPS {
                let message = format!("this path is past the limit of {MAX_WRAPS} wraps");
                report.error_of_kind(ErrorKind::Limit, stop.span, message, "split the muscle");
                return None;
            }
            continue;
        }
        if index == 0 || stop.pulley.is_some() {
            let leaves_one_point = index > 0 && (is_last || index == branch_start + 1);
            stops.branches.push((stops.points.len(), branch_share(stop, leaves_one_point, report)));
            branch_start = index;
        }
        let when = stop.when.as_ref().and_then(|when| condition(when, side, &parts.skeleton, report)).map(Box::new);
        refuse_wrap_as_bone(stop, surfaces, &parts.skeleton, report)?;
        let place = stop.point().and_then(|point| place_on_bone(&point, side, &parts.skeleton, report));
        is_whole &= place.is_some();
        stops.points.extend(place.map(|(bone, rest)| PathPoint { bone, rest, link: 0, when }));
    }
    let has_point_ends = [written.first(), written.last()].into_iter().flatten().all(|end| end.wrap.is_none());
    (is_whole && has_point_ends).then(|| with_faces(stops, parts))
}

/// Those from a wrap, which is the first of `stops`, to the next pulley or the end.
fn spans_left_in_branch(stops: &[Located<Stop>]) -> usize {
    let points = stops.iter().filter(|stop| stop.wrap.is_none());
    points.take_while(|stop| stop.pulley.is_none()).count()
}

/// The part of its length that counts, for the branch that starts at `stop`.
fn branch_share(stop: &Located<Stop>, leaves_one_point: bool, report: &mut Report) -> f64 {
    if leaves_one_point {
        report.error(
            stop.span,
            "this pulley leaves a branch with only one point",
            "give each branch two points or more",
        );
    }
    limits::positive("pulley", stop.pulley.as_ref(), report).map_or(1.0, f64::recip)
}

/// `None` if the stop's `bone` names a wrap.
fn refuse_wrap_as_bone(stop: &Stop, surfaces: &Surfaces<'_>, skeleton: &Skeleton, report: &mut Report) -> Option<()> {
    let is_a_wrap = |name: &&Name| surfaces.contains_key(&name.value) && !skeleton.bone_ids.contains_key(&name.value);
    let Some(name) = stop.bone.as_ref().filter(is_a_wrap) else { return Some(()) };
    let help = format!("write {{ wrap = {} }}", quoted(name));
    report.error(name.span, format!("`{}` is a wrap, and not a bone", name.value), help);
    None
}

/// Notes from which face the path enters each torus, if it crosses that one's plane at rest.
fn with_faces(mut stops: Stops, parts: &Parts) -> Stops {
    for wrap in stops.wraps.iter_mut().filter(|wrap| matches!(wrap.passage, Passage::Shortest) && wrap.until.is_none())
    {
        let surface = &parts.muscles.surfaces[wrap.surface];
        let [from, to] = [0, 1].map(|end| surface.placement.undo_rigid(&stops.points[wrap.after + end].rest.coords).z);
        if matches!((surface.solid, surface.convention), (Solid::Torus { .. }, Convention::Continuous))
            && from * to < 0.0
        {
            wrap.passage = Passage::Side(Vec3::z() * from);
        }
    }
    stops
}

fn check_keys(stop: &Located<Stop>, is_end: bool, is_tendon: bool, report: &mut Report) {
    let mut refuse = |spans: &[Option<Span>], message: &str, help: &str| {
        spans.iter().flatten().for_each(|&span| report.error(span, message, help));
    };
    if !is_tendon {
        let of_tendons = [span(&stop.length), span(&stop.slack_length), span(&stop.stretch)];
        refuse(&of_tendons, "this key belongs to the `tendon`", "move it there");
    }
    if stop.wrap.is_some() && is_end {
        refuse(&[span(&stop.wrap)], "a path starts and ends at a point", "list the wrap in `via`");
    } else if stop.wrap.is_some() {
        let of_points = [
            span(&stop.bone),
            span(&stop.along),
            span(&stop.offset),
            span(&stop.at),
            span(&stop.when),
            span(&stop.pulley),
        ];
        refuse(
            &of_points,
            "this key belongs to a point, and this is a wrap",
            "give the point an entry of its own; the [[wrap]] says where the surface is",
        );
    } else if stop.bone.is_none() {
        refuse(
            &[Some(stop.span)],
            "this point has no `bone`",
            "add it, like this: bone = \"forearm\"; or in `via`, name a surface: wrap = \"elbow\"",
        );
    } else {
        refuse(
            &[span(&stop.side), span(&stop.inside), span(&stop.spans)],
            "this key belongs to a wrap, and this is a point",
            "remove it, or add an entry such as { wrap = \"elbow\" }",
        );
    }
}

fn condition(when: &When, side: Side, skeleton: &Skeleton, report: &mut Report) -> Option<Condition> {
    let value = drives::leader(&when.coordinate, side, skeleton, report)?;
    let unit = drives::leader_unit(&when.coordinate, side, skeleton);
    if when.range[0] > when.range[1] {
        report.error(when.range.span, "this range is reversed", "put the least value first");
    }
    Some(Condition { value, range: when.range.map(|limit| unit.to_model(limit)) })
}

/// `after` is the point before it, and `spans_left` counts those of its branch from there on.
fn wraps(
    stop: &Stop,
    name: &Name,
    [after, spans_left]: [usize; 2],
    side: Side,
    surfaces: &Surfaces<'_>,
    parts: &Parts,
    report: &mut Report,
) -> Option<Vec<Wrap>> {
    let Some(&(spec, surface_side, index)) = surfaces.get(&*side.name(name)) else {
        report_unknown_wrap(name, side, surfaces, report);
        return None;
    };
    if spans_left == 0 {
        report.error(name.span, "a branch cannot end at a wrap", "put a point between it and the pulley");
        return None;
    }
    let surface = &parts.muscles.surfaces[index?];
    let until = limits::count("spans", stop.spans.as_ref(), spans_left, report).map(|spans| after + spans);
    let mut wrap = Wrap { surface: index?, link: 0, passage: Passage::Shortest, side_point: None, after, until };
    let inside = stop.inside.as_ref().filter(|inside| inside.value);
    let is_torus = matches!(surface.solid, Solid::Torus { .. });
    if let Some(side) = stop.side.as_ref().filter(|_| is_torus || inside.is_some()) {
        report.error(side.span, "a path that goes through a surface has no `side`", "remove `side`");
    }
    let written_side = stop.side.as_ref().map(|own| (own, side)).or(spec.side.as_ref().map(|own| (own, surface_side)));
    match (inside, written_side) {
        (Some(inside), _) if matches!(surface.solid, Solid::Ellipsoid { .. }) => {
            report.error(
                inside.span,
                "a path cannot be held inside an ellipsoid",
                "use a sphere, a cylinder or a torus",
            );
        }
        (Some(_), _) => wrap.passage = Passage::Inside,
        (None, Some((Located { value: TableOr::Short(value), span }, side))) => {
            let written = Located { value: *value, span: *span };
            wrap.passage = Passage::Side(side_direction(&written, side, surface, report)?);
        }
        (None, Some((Located { value: TableOr::Table(point), .. }, side))) => {
            match place_on_bone(point, side, &parts.skeleton, report)? {
                (bone, point) if bone == surface.bone => {
                    wrap.passage = Passage::Side(surface.placement.undo_rigid(&point.coords))
                }
                elsewhere => wrap.side_point = Some(elsewhere),
            }
        }
        (None, None) => {}
    }
    // A slanting path may touch a torus on both rims of its hole.
    let far_rim = is_torus.then(|| Wrap { passage: Passage::Inside, ..wrap.clone() });
    Some([wrap].into_iter().chain(far_rim).collect())
}

fn report_unknown_wrap(name: &Name, side: Side, surfaces: &Surfaces<'_>, report: &mut Report) {
    let mut known: Vec<&str> = surfaces.keys().map(String::as_str).collect();
    known.sort_unstable();
    let message = format!("there is no [[wrap]] named `{}`", side.name(name));
    report.error_of_kind(ErrorKind::UnknownName, name.span, message, suggestion(&side.name(name), known, "wraps"));
}

/// A wrap's `side`, in the surface's own axes.
fn side_direction(written: &Located<[f64; 3]>, side: Side, surface: &WrapSurface, report: &mut Report) -> Option<Vec3> {
    let direction = limits::direction("side", Some(written), report)?;
    let direction = surface.placement.axes.tr_mul(&side.vector(direction));
    // OpenSim gives such a side a meaning.
    let needs_a_way_round =
        matches!(surface.solid, Solid::Cylinder { .. }) && surface.convention != Convention::OpenSim;
    if needs_a_way_round && direction.xy().norm() < 1e-9 {
        report.error(written.span, "this `side` lies along the cylinder's axis", "give a direction across the axis");
    }
    Some(direction)
}
