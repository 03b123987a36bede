//! Lays each muscle's path on the bones, and finds what it crosses.

use super::mirror::Side;
use super::probe::Workbench;
use super::{belly, limits, moves, sweep, travel};
use crate::diagnostic::Report;
use crate::geometry::{NO_LENGTH, Point, Vec3};
use crate::model::{BoneId, Crossing, Model, Muscle, PathPoint, Travel};
use crate::spec::Located;
use crate::spec::skeleton;

pub(super) fn add_muscles(
    specs: &[(&skeleton::Muscle, Side)],
    can_sweep: bool,
    model: &mut Model,
    report: &mut Report,
) {
    let mut workbench = Workbench::new(model);
    for &(spec, side) in specs {
        let strength = limits::positive("strength", spec.strength.as_ref(), report).unwrap_or(1.0);
        let limit = limits::fraction("max_contraction", spec.max_contraction.as_ref(), report);
        let belly = belly::Options::check(spec, side, report);
        let points: Vec<_> = spec.path().iter().map(|point| path_point(point, side, model, report)).collect();
        let Some(points) = points.into_iter().collect::<Option<Vec<_>>>() else { continue };

        let name = side.name(&spec.name);
        let path: Vec<Point> = points.iter().map(|point| point.rest).collect();
        let rest_length = Muscle::path_length(&path);
        let (chain, mut crossings) = crossings(&points, model);
        // Where a parent is unknown or a start is wrong, these two would be echoes of that mistake.
        if crossings.is_empty() && (can_sweep || points.iter().all(|point| point.bone == points[0].bone)) {
            let help = "attach its `tendon` beyond a joint, or give a bone between its ends a `joint`";
            report.error(spec.tendon.span, format!("the muscle `{name}` crosses no joint"), help);
        } else if rest_length < NO_LENGTH && can_sweep {
            let message = format!("the muscle `{name}` has no length: its origin and its tendon are in one place");
            report.error(spec.tendon.span, message, "move one of them with `along` or `offset`");
        }
        if crossings.is_empty() || rest_length < NO_LENGTH {
            continue;
        }

        let mut crossed: Vec<_> = crossings.iter().map(|crossing| model.twist_coordinates[crossing.twist]).collect();
        crossed.sort();
        crossed.dedup();
        for crossing in &mut crossings {
            crossing.slot = crossed.partition_point(|&id| id < model.twist_coordinates[crossing.twist]);
        }
        let mut muscle = Muscle {
            points: model.points.len()..model.points.len() + points.len(),
            rest_length,
            crossed,
            crossings,
            strength,
            max_contraction: 0.0,
            travel: Travel::default(),
            belly: belly.place(&path, rest_length, &model.bones[points[0].bone.0], report),
            color: spec.color,
        };
        model.points.extend(points);
        if !can_sweep {
            continue;
        }
        let errors_before = report.error_count();
        let shares = moves::shares(spec.moves.as_ref(), side, &muscle.crossed, model, report);
        if let Some(moves) =
            spec.moves.as_ref().filter(|_| !shares.allowed.contains(&true) && report.error_count() == errors_before)
        {
            report.warn(
                moves.span,
                format!("`moves` lets the muscle `{name}` move nothing"),
                "name a joint that it crosses, with a share above 0",
            );
        }
        let mut probe = workbench.probe(model, &muscle, chain);
        let sweeps = sweep::sweep_all(&mut probe, &shares, spec, &name, report);
        let limit =
            limit.zip(spec.max_contraction.as_ref()).map(|(value, written)| Located { value, span: written.span });
        let travel = travel::plan(&mut probe, &sweeps, &shares, limit.as_ref(), &name, report);
        drop(probe);
        muscle.max_contraction = limit.map_or(travel.full_shortening / rest_length, |limit| limit.value);
        muscle.travel = travel;
        model.muscles.push(muscle);
    }
}

pub(super) fn path_point(spec: &skeleton::Point, side: Side, model: &Model, report: &mut Report) -> Option<PathPoint> {
    let along = limits::fraction("along", spec.along.as_ref(), report).unwrap_or(0.5);
    let [written, bone] =
        [Side::Written, side].map(|side| report.found(spec.bone.span, model.find_bone(&side.name(&spec.bone))));
    let written = &model.bones[written?.0];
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
    Some(PathPoint { bone: bone?, rest: side.vector(position).into() })
}

/// The bones that carry one end of a span but not the other, parents first, and their twists.
fn crossings(points: &[PathPoint], model: &Model) -> (Vec<BoneId>, Vec<Crossing>) {
    let (mut chain, mut crossings) = (Vec::new(), Vec::new());
    for (span, ends) in points.windows(2).enumerate() {
        for (own, other, sign) in [(ends[0].bone, ends[1].bone, 1.0), (ends[1].bone, ends[0].bone, -1.0)] {
            let carries_other = |bone: &BoneId| (bone.0..model.bones[bone.0].subtree_end).contains(&other.0);
            for bone in
                std::iter::successors(Some(own), |&bone| model.parent(bone)).take_while(|bone| !carries_other(bone))
            {
                chain.push(bone);
                crossings.extend(model.bones[bone.0].twists.clone().map(|twist| Crossing {
                    span,
                    twist,
                    sign,
                    slot: 0,
                }));
            }
        }
    }
    chain.sort();
    chain.dedup();
    (chain, crossings)
}
