//! Values that coordinates drive, and coordinates that follow others.

use std::collections::HashMap;

use super::joints::span;
use super::limits;
use super::mirror::Side;
use crate::diagnostic::Report;
use crate::geometry::{Curve, Ends, Function};
use crate::kinematics::{CoordinateId, Driver, JointKind, Skeleton, Unit};
use crate::spec::joint::Drive;
use crate::spec::{Located, Name};

/// Followers of followers. Published models go two deep.
const MAX_CHAIN: usize = 8;
const MAX_COEFFICIENTS: usize = 12;

/// The value of a coordinate that something follows. A twin sees a ball's `.y` and `.z` with their signs turned back,
/// so that one function serves both sides.
pub(super) fn leader(name: &Name, side: Side, skeleton: &Skeleton, report: &mut Report) -> Option<Driver> {
    let id = report.look_up(name.span, || skeleton.find_coordinate(&side.name(name)))?;
    let Some(component) = skeleton.coordinates[id.0].component else { return Some(skeleton.driver(id)) };
    if skeleton.joint_of(id).kind == JointKind::Free {
        let message = format!("nothing can follow `{}`, which is part of a free joint", name.value);
        report.error(name.span, message, "name a coordinate of a hinge, a slide, a ball or a custom joint");
        return None;
    }
    let sign = side.axis_sign(component);
    Some(skeleton.driver(id).then((sign < 0.0).then(|| Function::Polynomial(vec![0.0, sign]))))
}

/// The unit of the coordinate that `name` stands for, once [`leader`] has found it.
pub(super) fn leader_unit(name: &Name, side: Side, skeleton: &Skeleton) -> Unit {
    skeleton.coordinates[skeleton.coordinate_ids[&*side.name(name)].0].unit
}

/// `unit` is that of the value that is driven.
pub(super) fn driver(
    drive: &Drive,
    unit: Unit,
    side: Side,
    skeleton: &Skeleton,
    report: &mut Report,
) -> Option<Driver> {
    let leader = leader(&drive.coordinate, side, skeleton, report)?;
    let input = leader_unit(&drive.coordinate, side, skeleton);
    let written =
        [span(&drive.ratio), span(&drive.curve), span(&drive.spline), span(&drive.lines), span(&drive.polynomial)];
    if let Some(second) = written.into_iter().flatten().nth(1) {
        let help = "keep one of `ratio`, `curve`, `spline`, `lines` and `polynomial`";
        report.error(second, "this value is tied to its coordinate in two ways", help);
        return None;
    }
    let polynomial = |coefficients: &[f64]| {
        let scaled =
            coefficients.iter().zip(0..).map(|(&own, power)| unit.to_model(own) * input.to_file(1.0).powi(power));
        Function::Polynomial(scaled.collect())
    };
    let function = if let Some(keys) = drive.curve.as_ref().or(drive.spline.as_ref()).or(drive.lines.as_ref()) {
        let keys = limits::rising_keys(keys, "input", report)?;
        let keys = keys.iter().map(|&[x, y]| [input.to_model(x), unit.to_model(y)]).collect();
        Some(Function::Curve(match (&drive.spline, &drive.lines) {
            (Some(_), _) => Curve::spline(keys),
            (_, Some(_)) => Curve::lines(keys),
            _ => Curve::smooth(keys, Ends::Straight),
        }))
    } else if let Some(coefficients) = &drive.polynomial {
        if !(1..=MAX_COEFFICIENTS).contains(&coefficients.len()) {
            let message = format!("a `polynomial` has from 1 to {MAX_COEFFICIENTS} coefficients");
            report.error(coefficients.span, message, "list them from the constant one up, such as [0, 0.5, 0.01]");
            return None;
        }
        Some(polynomial(coefficients))
    } else {
        let ratio = drive.ratio.as_ref().map_or(1.0, |ratio| ratio.value);
        (ratio != 1.0 || unit != input).then(|| polynomial(&[0.0, ratio]))
    };
    if let Some(reversed) = drive.within.as_ref().filter(|within| within[0] > within[1]) {
        report.error(reversed.span, "this range is reversed", "put the least value first");
    }
    let clamp = drive.within.as_ref().map(|within| Function::Clamp(within.map(|limit| input.to_model(limit))));
    Some(leader.then(clamp).then(function))
}

/// Makes each follower echo its leader, leaders first.
pub(super) fn tie_followers(
    followers: &[(CoordinateId, &Located<Drive>, Side)],
    skeleton: &mut Skeleton,
    report: &mut Report,
) {
    let leaders: HashMap<CoordinateId, Option<CoordinateId>> = followers
        .iter()
        .map(|&(id, drive, side)| (id, skeleton.coordinate_ids.get(&*side.name(&drive.coordinate)).copied()))
        .collect();
    let depth = |id| std::iter::successors(Some(id), |id| *leaders.get(id)?).take(MAX_CHAIN + 2).count() - 1;
    let mut ordered = followers.to_vec();
    ordered.sort_by_cached_key(|&(id, ..)| depth(id));
    for (id, drive, side) in ordered {
        let own = &skeleton.coordinates[id.0];
        if depth(id) > MAX_CHAIN {
            let message = format!(
                "`{}` cannot follow `{}`: that leads to a cycle, or through over {MAX_CHAIN} followers",
                own.name, drive.coordinate.value
            );
            report.error(drive.coordinate.span, message, "name a coordinate that follows nothing itself");
        } else if let Some(tied) = driver(drive, own.unit, side, skeleton, report) {
            let own = &mut skeleton.coordinates[id.0];
            (own.min, own.max, own.rest) = (f64::NEG_INFINITY, f64::INFINITY, tied.rest);
            own.follows = Some(tied);
        }
    }
}
