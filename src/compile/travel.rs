//! Combines a muscle's sweeps into the one route that it takes, with a rule for each leg of it.

use super::moves::Shares;
use super::probe::{Probe, SpanEnds};
use super::sweep::{Sweep, distance_between, norm};
use crate::diagnostic::Report;
use crate::geometry::{Circle, LengthTable, NO_LENGTH, Rail, Vec3};
use crate::model::{Driver, Leg, MotionKind, Pull, Rule, Travel, Unit};
use crate::spec::skeleton::{Muscle, Number};

/// A `max_contraction` may ask for this much more than there is, to allow for rounding.
const LIMIT_SLACK: f64 = 1e-9;

pub(super) fn plan(
    probe: &mut Probe<'_>,
    sweeps: &[Sweep],
    shares: &Shares,
    limit: Option<&Number>,
    spec: &Muscle,
    name: &str,
    report: &mut Report,
) -> Travel {
    let (path, rest_length) = (probe.path, probe.rest_length);
    let shares = shares.given.clone().unwrap_or_else(|| shares_by_leverage(probe, sweeps));
    let mut ends = probe.rest();
    let mut slots = Vec::new();
    let mut pulls = Vec::new();
    for sweep in sweeps {
        for &(slot, part) in &sweep.direction {
            ends[slot] = sweep.corners.last().map_or(0.0, |end| end[slot]);
            slots.push(slot);
            pulls.push(Pull {
                coordinate: path.crossed[slot],
                is_positive: part > 0.0,
                leverage: sweep.leverage * part.abs(),
                sweep: ends[slot],
                share: shares[slot],
            });
        }
    }

    let go = |probe: &mut Probe<'_>, from: &[f64], to: &[f64]| {
        if path.is_wrapped() { probe.shortest(from, to) } else { probe.descend(from, to) }
    };
    let mut route = vec![probe.rest()];
    match sweeps {
        [only] if slots.iter().all(|&slot| shares[slot] == 1.0) => route.extend(only.corners.iter().cloned()),
        _ => {
            let full: Vec<f64> = ends.iter().zip(&shares).map(|(end, share)| end * share).collect();
            route.push(go(probe, &route[0], &full));
        }
    }
    let (mut legs, mut is_steady) = (Vec::<Leg>::new(), true);
    let mut add_leg = |probe: &mut Probe<'_>, legs: &mut Vec<Leg>, from: &[f64], to: &[f64]| {
        if from == to {
            return;
        }
        let offsets = slots.iter().map(|&slot| [from[slot], to[slot]]).collect();
        let exact = (is_steady && !spec.proportional).then(|| rule(probe, &slots, from, to));
        legs.push(
            match exact
                .filter(|rule| path.detours.is_empty() || !matches!(rule, Rule::Table(table) if !table.is_steady()))
            {
                Some(rule) => Leg { offsets, end_length: probe.length(to), rule },
                None => {
                    is_steady = false;
                    let start = legs.last().map_or(rest_length, |leg| leg.end_length);
                    let end_length = start - probe.shortening(from, to).clamp(NO_LENGTH * start, start);
                    Leg { offsets, end_length, rule: Rule::Proportional([start, end_length]) }
                }
            },
        );
    };
    route.windows(2).for_each(|leg| add_leg(probe, &mut legs, &leg[0], &leg[1]));
    let shortest = |legs: &[Leg]| legs.iter().map(|leg| leg.end_length).fold(rest_length, f64::min);
    let mut full_shortening = rest_length - shortest(&legs);
    if let Some(limit) = limit {
        let (wanted, reached) = (limit.value * rest_length, &route[route.len() - 1]);
        if wanted > full_shortening {
            let end = go(probe, reached, &ends);
            add_leg(probe, &mut legs, reached, &end);
        }
        // A muscle with no pull at all has been reported for that already.
        if !sweeps.is_empty() {
            warn_if_out_of_reach(limit, 1.0 - shortest(&legs) / rest_length, name, report);
        }
        full_shortening = wanted;
    }
    if !is_steady && !spec.proportional {
        let message = format!(
            "the path of `{name}` does not shorten steadily, so its joints move in proportion to its contraction"
        );
        report.warn(
            spec.name.span,
            message,
            "check its wraps' sides and its conditional points, or accept this with `proportional = true`",
        );
    }
    Travel { legs, pulls, full_shortening }
}

fn warn_if_out_of_reach(limit: &Number, reachable: f64, name: &str, report: &mut Report) {
    if limit.value <= reachable + LIMIT_SLACK {
        return;
    }
    // Rounded down, so that the advice can be followed as it is printed.
    let advice = ((reachable + LIMIT_SLACK) * 1000.0).floor() / 1000.0;
    let help = if advice > 0.0 {
        format!("it can reach `max_contraction = {advice}`; write that, or leave the key out")
    } else {
        "it has no room to move from rest, so it can reach `max_contraction = 0`; leave the key out, and it still resists".to_owned()
    };
    report.warn(
        limit.span,
        format!("the muscle `{name}` cannot reach its commanded length: its travel ends first"),
        help,
    );
}

/// Leverage ÷ √reach for each crossed coordinate, relative to the largest: a joint that carries a long
/// limb gives way less than one that carries a finger.
fn shares_by_leverage(probe: &mut Probe<'_>, sweeps: &[Sweep]) -> Vec<f64> {
    let mut shares = probe.rest();
    for sweep in sweeps {
        let slot = sweep.direction[0].0;
        let coordinate = &probe.model.coordinates[probe.path.crossed[slot].0];
        let reach = (sweeps.len() > 1)
            .then(|| probe.reach(slot))
            .filter(|&reach| reach > NO_LENGTH)
            .unwrap_or(probe.rest_length);
        let leverage = if coordinate.unit == Unit::Length { sweep.leverage * reach } else { sweep.leverage };
        sweep.direction.iter().for_each(|&(slot, _)| shares[slot] = leverage / reach.sqrt());
    }
    let largest = shares.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    shares.into_iter().map(|share| share / largest).collect()
}

/// A closed form where the leg moves one straight span over one joint, and a table elsewhere.
fn rule(probe: &mut Probe<'_>, slots: &[usize], from: &[f64], to: &[f64]) -> Rule {
    let table = |probe: &mut Probe<'_>| LengthTable::new(|progress| probe.length_between(from, to, progress));
    let moved: Vec<usize> = slots.iter().copied().filter(|&slot| from[slot] != 0.0 || to[slot] != 0.0).collect();
    let Some(span) = probe.sole_span(&moved) else { return Rule::Table(table(probe)) };
    let (model, crossed) = (probe.model, &probe.path.crossed);
    let SpanEnds { moving, still } = probe.span_ends(from, span);
    let fixed = probe.length(from) - (moving - still).norm();
    let extent = distance_between(from, to);
    let all_in =
        |first: usize, count: usize| moved.iter().all(|&slot| (first..first + count).contains(&crossed[slot].0));
    let bone = &model.bones[span.bone.0];
    // A closed form needs the leg's coordinates to drive one motion, about the bone's own pivot.
    let is_driven = |twist: usize| moved.iter().any(|&slot| crossed[slot] == model.twist_coordinates[twist]);
    let is_shared = bone.motions.iter().filter(|motion| is_driven(motion.twist)).nth(1).is_some();
    for motion in bone.motions.iter().filter(|motion| !is_shared && motion.pivot == bone.pivot()) {
        match &motion.kind {
            MotionKind::Turn { axis, driver: Driver { coordinate, functions, .. } }
                if functions.is_empty() && all_in(coordinate.0, 1) =>
            {
                return Rule::Turn { circle: Circle::new(axis, &moving, &still), fixed, extent };
            }
            MotionKind::Slide { axis, driver: Driver { coordinate, functions, .. } }
                if functions.is_empty() && all_in(coordinate.0, 1) =>
            {
                return Rule::Slide { rail: Rail::new(axis, &(moving - still)), fixed, extent };
            }
            MotionKind::Ball(first) if all_in(first.0, 3) => {
                let vector = |offsets: &[f64]| {
                    moved.iter().map(|&slot| Vec3::ith(crossed[slot].0 - first.0, offsets[slot])).sum::<Vec3>()
                };
                if norm(from) == 0.0 {
                    return Rule::Turn { circle: Circle::new(&vector(to).normalize(), &moving, &still), fixed, extent };
                }
                let SpanEnds { moving, still } = probe.span_ends(&probe.rest(), span);
                return Rule::Ball { table: table(probe), fixed, moving, still, from: vector(from), to: vector(to) };
            }
            _ => {}
        }
    }
    Rule::Table(table(probe))
}
