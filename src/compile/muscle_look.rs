//! Checks the keys that say how a belly is drawn.

use super::limits;
use super::mirror::Side;
use super::paths::place_on_bone;
use crate::appearance::{BellyForm, MuscleLook, Sheet, SheetLine};
use crate::diagnostic::{ErrorKind, Report};
use crate::geometry::NO_LENGTH;
use crate::kinematics::Skeleton;
use crate::spec::skeleton::Muscle;
use crate::spec::{Located, path};

/// Points in a line, and lines in `via`. The surface has too few triangles to show more.
const MAX_SHEET_POINTS: usize = 16;
const MAX_INTERSECTIONS: usize = 12;

pub(super) fn read(spec: &Muscle, side: Side, skeleton: &Skeleton, report: &mut Report) -> MuscleLook {
    if !spec.bend && spec.sheet.is_none() {
        for span in [&spec.thickest, &spec.intersections].into_iter().flatten().map(|number| number.span) {
            report.error(
                span,
                "this key means nothing on an ellipsoid",
                "add `bend = true`, or give the muscle a `sheet`",
            );
        }
    }
    let form = match spec.sheet.as_ref().and_then(|written| sheet(written, side, skeleton, report)) {
        Some(sheet) => BellyForm::Sheet(sheet),
        None if spec.bend => BellyForm::Bent,
        None => BellyForm::Ellipsoid,
    };
    let intersections = spec.intersections.as_ref().filter(|count| count.value != 0.0);
    MuscleLook {
        color: spec.color,
        bulge: limits::not_negative("bulge", spec.bulge.as_ref(), report),
        form,
        thickest: limits::fraction("thickest", spec.thickest.as_ref(), report).unwrap_or(0.5),
        intersections: limits::count("intersections", intersections, MAX_INTERSECTIONS, report).unwrap_or(0),
    }
}

fn sheet(spec: &Located<path::Sheet>, side: Side, skeleton: &Skeleton, report: &mut Report) -> Option<Sheet> {
    let written = || [&spec.origin].into_iter().chain(&spec.via).chain(&spec.insertion);
    if spec.via.len() > MAX_SHEET_POINTS || written().any(|line| line.len() > MAX_SHEET_POINTS) {
        let message = format!("this sheet is past the limit of {MAX_SHEET_POINTS} lines of {MAX_SHEET_POINTS} points");
        report.error_of_kind(ErrorKind::Limit, spec.span, message, "use fewer; the surface runs smoothly between them");
        return None;
    }
    // Every line is checked before any failure ends this.
    let lines: Vec<Option<SheetLine>> = written().map(|own| line(own, side, skeleton, report)).collect();
    let mut lines: Vec<SheetLine> = lines.into_iter().collect::<Option<_>>()?;
    let insertion = spec.insertion.as_ref().and_then(|_| lines.pop());
    Some(Sheet { origin: lines.remove(0), via: lines, insertion })
}

fn line(spec: &Located<Vec<path::Point>>, side: Side, skeleton: &Skeleton, report: &mut Report) -> Option<SheetLine> {
    if spec.len() < 2 {
        let message = format!("a line of a sheet needs two points or more, and this has {}", spec.len());
        report.error(spec.span, message, "list a point at each edge of the muscle, and any between them");
        return None;
    }
    let points: Vec<_> = spec.iter().map(|point| place_on_bone(point, side, skeleton, report)).collect();
    let points: SheetLine = points.into_iter().collect::<Option<_>>()?;
    if points.windows(2).any(|pair| (pair[1].1 - pair[0].1).norm() < NO_LENGTH) {
        report.error(
            spec.span,
            "two points of this line are in one place",
            "move one with `along` or `offset`, or remove it",
        );
        return None;
    }
    Some(points)
}
