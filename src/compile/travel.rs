//! Combines a muscle's sweeps into the one route that it takes, with a rule for each leg of it.

use super::moves::Shares;
use super::probe::{Probe, SpanEnds};
use super::sweep::{Sweep, distance_between, norm};
use crate::diagnostic::Report;
use crate::geometry::{Circle, LengthTable, NO_LENGTH, Rail, Vec3};
use crate::model::{Driver, Leg, Motion, Pull, Rule, Travel, Unit};
use crate::spec::skeleton::Number;

/// A `max_contraction` may ask for this much more than there is, to allow for rounding.
const LIMIT_SLACK: f64 = 1e-9;

pub(super) fn plan(
    probe: &mut Probe<'_>,
    sweeps: &[Sweep],
    shares: &Shares,
    limit: Option<&Number>,
    name: &str,
    report: &mut Report,
) -> Travel {
    let muscle = probe.muscle;
    let shares = shares.given.clone().unwrap_or_else(|| shares_by_leverage(probe, sweeps));
    let mut ends = probe.rest();
    let mut slots = Vec::new();
    let mut pulls = Vec::new();
    for sweep in sweeps {
        for &(slot, part) in &sweep.direction {
            ends[slot] = sweep.corners.last().map_or(0.0, |end| end[slot]);
            slots.push(slot);
            pulls.push(Pull {
                coordinate: muscle.crossed[slot],
                is_positive: part > 0.0,
                leverage: sweep.leverage * part.abs(),
            });
        }
    }

    let mut route = vec![probe.rest()];
    match sweeps {
        [only] if slots.iter().all(|&slot| shares[slot] == 1.0) => route.extend(only.corners.iter().cloned()),
        _ => {
            let full: Vec<f64> = ends.iter().zip(&shares).map(|(end, share)| end * share).collect();
            route.push(probe.descend(&route[0], &full));
        }
    }
    let mut shortest = probe.length(&route[route.len() - 1]).min(muscle.rest_length);
    let mut full_shortening = muscle.rest_length - shortest;
    if let Some(limit) = limit {
        let wanted = limit.value * muscle.rest_length;
        if wanted > full_shortening {
            route.push(probe.descend(&route[route.len() - 1], &ends));
            shortest = probe.length(&route[route.len() - 1]).min(shortest);
        }
        // A muscle with no pull at all has been reported for that already.
        if !sweeps.is_empty() {
            warn_if_out_of_reach(limit, 1.0 - shortest / muscle.rest_length, name, report);
        }
        full_shortening = wanted;
    }

    let legs = route.windows(2).filter(|leg| leg[0] != leg[1]).map(|leg| Leg {
        offsets: slots.iter().map(|&slot| [leg[0][slot], leg[1][slot]]).collect(),
        end_length: probe.length(&leg[1]),
        rule: rule(probe, &slots, &leg[0], &leg[1]),
    });
    Travel { legs: legs.collect(), pulls, full_shortening }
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
fn shares_by_leverage(probe: &Probe<'_>, sweeps: &[Sweep]) -> Vec<f64> {
    let mut shares = probe.rest();
    for sweep in sweeps {
        let coordinate = &probe.model.coordinates[probe.muscle.crossed[sweep.direction[0].0].0];
        let bone = probe.model.joints[coordinate.joint.0].bone;
        let carried = &probe.model.bones[bone.0..probe.model.bones[bone.0].subtree_end];
        let distances =
            carried.iter().flat_map(|bone| [bone.start, bone.end]).map(|tip| (tip - carried[0].start).norm());
        let reach =
            Some(distances.fold(0.0, f64::max)).filter(|&reach| reach > NO_LENGTH).unwrap_or(probe.muscle.rest_length);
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
    let Some((crossing, bone)) = probe.sole_crossing(&moved) else { return Rule::Table(table(probe)) };
    let (model, crossed) = (probe.model, &probe.muscle.crossed);
    let SpanEnds { moving, still } = probe.span_ends(from, crossing, bone);
    let fixed = probe.length(from) - (moving - still).norm();
    let extent = distance_between(from, to);
    let all_in =
        |first: usize, count: usize| moved.iter().all(|&slot| (first..first + count).contains(&crossed[slot].0));
    for motion in &model.bones[bone.0].motions {
        match motion {
            Motion::Turn { axis, driver: Driver { coordinate, curve: None, .. } } if all_in(coordinate.0, 1) => {
                return Rule::Turn { circle: Circle::new(axis, &moving, &still), fixed, extent };
            }
            Motion::Slide { axis, driver: Driver { coordinate, curve: None, .. } } if all_in(coordinate.0, 1) => {
                return Rule::Slide { rail: Rail::new(axis, &(moving - still)), fixed, extent };
            }
            Motion::Ball(first) if all_in(first.0, 3) => {
                let vector = |offsets: &[f64]| {
                    moved.iter().map(|&slot| Vec3::ith(crossed[slot].0 - first.0, offsets[slot])).sum::<Vec3>()
                };
                if norm(from) == 0.0 {
                    return Rule::Turn { circle: Circle::new(&vector(to).normalize(), &moving, &still), fixed, extent };
                }
                let SpanEnds { moving, still } = probe.span_ends(&probe.rest(), crossing, bone);
                return Rule::Ball { table: table(probe), fixed, moving, still, from: vector(from), to: vector(to) };
            }
            _ => {}
        }
    }
    Rule::Table(table(probe))
}
