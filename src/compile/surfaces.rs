//! Compiles the surfaces that paths wrap over.

use std::collections::HashMap;

use nalgebra::Matrix3;

use super::joints::span;
use super::limits;
use super::mirror::{Side, report_duplicate, with_twins};
use super::paths::place_on_bone;
use crate::diagnostic::Report;
use crate::geometry::{Convention, NO_LENGTH, Placement, Solid, Vec3};
use crate::kinematics::{Muscles, Skeleton, WrapSurface};
use crate::spec::path::{Point, Wrap, WrapKind, WrapRule};

/// By name: each one's spec, and its index in the model unless it has errors.
pub(super) type Surfaces<'a> = HashMap<String, (&'a Wrap, Side, Option<usize>)>;

pub(super) fn add_surfaces<'a>(
    specs: &'a [Wrap],
    skeleton: &Skeleton,
    muscles: &mut Muscles,
    report: &mut Report,
) -> Surfaces<'a> {
    let mut surfaces = Surfaces::new();
    for (spec, side) in with_twins(specs, |wrap| (&wrap.name, &wrap.mirror), report) {
        let surface = surface(spec, side, skeleton, report);
        let (label, index) = (side.label(&spec.name, &None), surface.is_some().then_some(muscles.surfaces.len()));
        if let Some((first, first_side, _)) = surfaces.insert(label.name.clone(), (spec, side, index)) {
            report_duplicate("wrap", &first_side.label(&first.name, &None), &label, report);
        }
        muscles.surfaces.extend(surface);
    }
    surfaces
}

fn surface(spec: &Wrap, side: Side, skeleton: &Skeleton, report: &mut Report) -> Option<WrapSurface> {
    let centre = place_on_bone(&Point::new(&spec.bone, &spec.along, &spec.offset, &spec.at), side, skeleton, report);
    let solid = solid(spec, report);
    let [axis, facing] = [("axis", &spec.axis), ("facing", &spec.facing)]
        .map(|(key, written)| limits::direction(key, written.as_ref(), report).map(|direction| side.vector(direction)));
    let z = axis.unwrap_or_else(Vec3::z);
    let across = |direction: Vec3| (direction - z * z.dot(&direction)).try_normalize(NO_LENGTH);
    if let Some(written) = spec.facing.as_ref().filter(|_| facing.is_some_and(|facing| across(facing).is_none())) {
        report.error(written.span, "`facing` lies along `axis`", "give it a direction across the axis");
    }
    let x = facing.and_then(across).or_else(|| across(side.vector(Vec3::x()))).or_else(|| across(Vec3::y()))?;
    let (bone, centre) = centre?;
    Some(WrapSurface {
        name: side.name(&spec.name).into_owned(),
        bone,
        solid: solid?,
        placement: Placement { axes: Matrix3::from_columns(&[x, z.cross(&x), z]), origin: centre.coords },
        convention: match spec.rule {
            WrapRule::Continuous => Convention::Continuous,
            WrapRule::OpenSim => Convention::OpenSim,
            WrapRule::MuJoCo => Convention::MuJoCo,
        },
    })
}

fn solid(spec: &Wrap, report: &mut Report) -> Option<Solid> {
    let (kind, needed, optional): (&str, &[&str], &[&str]) = match spec.kind {
        WrapKind::Sphere => ("sphere", &["radius"], &["side"]),
        WrapKind::Cylinder => ("cylinder", &["radius", "axis"], &["side", "length"]),
        WrapKind::Ellipsoid => ("ellipsoid", &["radii"], &["side", "axis", "facing"]),
        WrapKind::Torus => ("torus", &["radius", "tube", "axis"], &[]),
    };
    let keys = [
        ("radius", span(&spec.radius)),
        ("radii", span(&spec.radii)),
        ("tube", span(&spec.tube)),
        ("axis", span(&spec.axis)),
        ("facing", span(&spec.facing)),
        ("length", span(&spec.length)),
        ("side", span(&spec.side)),
    ];
    let help = format!("this {kind} needs `{}`", needed.join("`, `"));
    let missing: Vec<&str> =
        keys.iter().filter(|(key, span)| span.is_none() && needed.contains(key)).map(|(key, _)| *key).collect();
    if !missing.is_empty() {
        report.error(
            spec.name.span,
            format!("the wrap `{}` has no `{}`", spec.name.value, missing.join("` or `")),
            &help,
        );
    }
    for (key, span) in keys.into_iter().filter(|(key, _)| !needed.contains(key) && !optional.contains(key)) {
        span.into_iter().for_each(|span| {
            report.error(span, format!("`{key}` means nothing on this {kind}"), format!("remove it; {help}"))
        });
    }
    let [radius, tube, length] = [("radius", &spec.radius), ("tube", &spec.tube), ("length", &spec.length)]
        .map(|(key, number)| limits::positive(key, number.as_ref(), report));
    match spec.kind {
        WrapKind::Sphere => Some(Solid::Sphere { radius: radius? }),
        WrapKind::Cylinder => Some(Solid::Cylinder { radius: radius?, length: length.unwrap_or(f64::INFINITY) }),
        WrapKind::Ellipsoid => {
            let radii = spec.radii.as_ref()?;
            if radii.iter().any(|&radius| radius < NO_LENGTH) {
                report.error(radii.span, "`radii` must all be above 0", "give three, in metres");
                return None;
            }
            Some(Solid::Ellipsoid { radii: radii.value.into() })
        }
        WrapKind::Torus if tube? >= radius? => {
            report.error(
                span(&spec.tube)?,
                "this torus has no hole",
                "make `tube` smaller than `radius`, which is that of the ring",
            );
            None
        }
        WrapKind::Torus => Some(Solid::Torus { radius: radius?, tube: tube? }),
    }
}
