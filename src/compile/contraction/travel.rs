//! Combines a muscle's sweeps into the one route that it takes, with a length curve for each segment of it.

use super::probe::{Probe, SpanEnds};
use super::sweep::{Sweep, distance_between, norm};
use super::{Options, scan};
use crate::contraction::{Action, Circle, LengthCurve, LengthTable, Line, Segment, Travel};
use crate::diagnostic::Report;
use crate::geometry::{NO_LENGTH, Vec3};
use crate::kinematics::{AxisKind, CoordinateId, Driver, Unit};
use crate::spec::skeleton::{Muscle, Number};

/// A `max_contraction` may ask for this much more than there is, to allow for rounding.
const LIMIT_SLACK: f64 = 1e-9;

/// A route that is being extended, segment by segment.
struct Route {
    /// For each action, the slot of its coordinate.
    slots: Vec<usize>,
    /// The offsets that it has come to.
    end: Vec<f64>,
    segments: Vec<Segment>,
    /// Whether length curves are given up, because the file says so or the path does not shorten steadily.
    is_proportional: bool,
}

pub(super) fn plan(
    probe: &mut Probe<'_>,
    sweeps: &[Sweep],
    options: &Options,
    spec: &Muscle,
    name: &str,
    report: &mut Report,
) -> Travel {
    let rest_length = probe.rest_length;
    let shares = options.shares.given.clone().unwrap_or_else(|| shares_by_leverage(probe, sweeps));
    let (slots, actions) = actions(probe, sweeps, &shares);
    let mut sweep_ends = probe.rest();
    for (&slot, action) in slots.iter().zip(&actions) {
        sweep_ends[slot] = action.sweep;
    }

    let mut route = Route { slots, end: probe.rest(), segments: Vec::new(), is_proportional: spec.proportional };
    match sweeps {
        [only] if actions.iter().all(|action| action.share == 1.0) => {
            only.corners.iter().for_each(|corner| route.extend_to(probe, corner.clone()));
        }
        _ => {
            let shared_ends: Vec<f64> = sweep_ends.iter().zip(&shares).map(|(end, share)| end * share).collect();
            route.extend_towards(probe, &shared_ends);
        }
    }

    let mut full_shortening = rest_length - route.shortest_length(rest_length);
    if let Some((limit, written)) = options.max_contraction.zip(spec.max_contraction.as_ref()) {
        // Asked for more than its shares give, it carries each joint on to that joint's own end.
        if limit * rest_length > full_shortening {
            route.extend_towards(probe, &sweep_ends);
        }
        // A muscle with no pull at all has been reported for that already.
        if !sweeps.is_empty() {
            warn_if_out_of_reach(written, 1.0 - route.shortest_length(rest_length) / rest_length, name, report);
        }
        full_shortening = limit * rest_length;
    }
    if route.is_proportional && !spec.proportional {
        let message = format!(
            "the path of `{name}` does not shorten steadily, so its joints move in proportion to its contraction"
        );
        let help = "check its wraps' sides and its conditional points, or accept this with `proportional = true`";
        report.warn(spec.name.span, message, help);
    }
    Travel {
        actions,
        segments: route.segments,
        rest_length,
        full_shortening,
        max_contraction: options.max_contraction.unwrap_or(full_shortening / rest_length),
        strength: options.strength,
        is_narrowed: spec.moves.is_some(),
    }
}

/// One for each coordinate of each sweep, and the slots of those coordinates.
fn actions(probe: &Probe<'_>, sweeps: &[Sweep], shares: &[f64]) -> (Vec<usize>, Vec<Action>) {
    let (mut slots, mut actions) = (Vec::new(), Vec::new());
    for sweep in sweeps {
        for &(slot, component) in &sweep.direction {
            slots.push(slot);
            actions.push(Action {
                coordinate: probe.path.crossed[slot],
                is_positive: component > 0.0,
                leverage: sweep.leverage * component.abs(),
                sweep: sweep.corners.last().map_or(0.0, |end| end[slot]),
                share: shares[slot],
            });
        }
    }
    (slots, actions)
}

impl Route {
    /// Goes straight towards `goal`, to where the path is shortest.
    fn extend_towards(&mut self, probe: &mut Probe<'_>, goal: &[f64]) {
        let minimum = if probe.path.is_wrapped() { scan::global_minimum } else { scan::first_minimum };
        let reached = minimum(probe, &self.end, goal);
        self.extend_to(probe, reached);
    }

    fn extend_to(&mut self, probe: &mut Probe<'_>, to: Vec<f64>) {
        let from = std::mem::replace(&mut self.end, to.clone());
        if from == to {
            return;
        }
        let offsets = self.slots.iter().map(|&slot| [from[slot], to[slot]]).collect();
        if !self.is_proportional {
            let curve = length_curve(probe, &self.slots, &from, &to);
            // Only wraps and conditional points can make a path jump.
            let can_jump = !probe.path.sections.is_empty();
            self.is_proportional = can_jump && matches!(&curve, LengthCurve::Table(table) if !table.is_steady());
            if !self.is_proportional {
                return self.segments.push(Segment { offsets, end_length: probe.length(&to), curve });
            }
        }
        let start_length = self.segments.last().map_or(probe.rest_length, |segment| segment.end_length);
        let end_length =
            start_length - scan::shortening(probe, &from, &to).clamp(NO_LENGTH * start_length, start_length);
        self.segments.push(Segment {
            offsets,
            end_length,
            curve: LengthCurve::Proportional([start_length, end_length]),
        });
    }

    fn shortest_length(&self, rest_length: f64) -> f64 {
        self.segments.iter().map(|segment| segment.end_length).fold(rest_length, f64::min)
    }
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

/// For each crossed coordinate, the leverage over the square root of the length that its joint carries, relative to
/// the largest. So a joint that carries a long limb gives way less than one that carries a finger.
fn shares_by_leverage(probe: &mut Probe<'_>, sweeps: &[Sweep]) -> Vec<f64> {
    let mut shares = probe.rest();
    for sweep in sweeps {
        let slot = sweep.direction[0].0;
        let carried = if sweeps.len() > 1 { probe.carried_length(slot) } else { 0.0 };
        let carried = if carried > NO_LENGTH { carried } else { probe.rest_length };
        // A slide's leverage has no unit, and must become a length to compare with a turn's.
        let is_slide = probe.coordinate(slot).unit == Unit::Length;
        let leverage = if is_slide { sweep.leverage * carried } else { sweep.leverage };
        for &(slot, _) in &sweep.direction {
            shares[slot] = leverage / carried.sqrt();
        }
    }
    let largest = shares.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    shares.into_iter().map(|share| share / largest).collect()
}

fn length_curve(probe: &mut Probe<'_>, slots: &[usize], from: &[f64], to: &[f64]) -> LengthCurve {
    let moved: Vec<usize> = slots.iter().copied().filter(|&slot| from[slot] != 0.0 || to[slot] != 0.0).collect();
    closed_form(probe, &moved, from, to).unwrap_or_else(|| LengthCurve::Table(table(probe, from, to)))
}

fn table(probe: &mut Probe<'_>, from: &[f64], to: &[f64]) -> LengthTable {
    LengthTable::new(|fraction| probe.length_between(from, to, fraction))
}

/// There is one where the `moved` slots change one straight span, through one axis at the bone's own pivot.
fn closed_form(probe: &mut Probe<'_>, moved: &[usize], from: &[f64], to: &[f64]) -> Option<LengthCurve> {
    let span = probe.single_span(moved)?;
    let (skeleton, crossed) = (probe.skeleton, &probe.path.crossed);
    let bone = &skeleton.bones[span.bone.0];
    let is_driven = |twist: usize| moved.iter().any(|&slot| crossed[slot] == skeleton.twist_coordinates[twist]);
    if bone.axes.iter().filter(|axis| is_driven(axis.twist)).count() > 1 {
        return None;
    }

    let drives_all =
        |first: usize, count: usize| moved.iter().all(|&slot| (first..first + count).contains(&crossed[slot].0));
    let is_direct = |driver: &Driver| driver.functions.is_empty() && drives_all(driver.coordinate.0, 1);
    let axis = bone.axes.iter().filter(|axis| axis.pivot == bone.pivot()).find(|axis| match &axis.kind {
        AxisKind::Turn { driver, .. } | AxisKind::Slide { driver, .. } => is_direct(driver),
        AxisKind::Ball(first) => drives_all(first.0, 3),
    })?;

    let SpanEnds { moving, still } = probe.span_ends(from, span);
    let fixed = probe.length(from) - (moving - still).norm();
    let extent = distance_between(from, to);
    let turn_about = |axis: &Vec3| LengthCurve::Turn { circle: Circle::new(axis, &moving, &still), fixed, extent };
    let rotation_vector = |first: CoordinateId, offsets: &[f64]| -> Vec3 {
        moved.iter().map(|&slot| Vec3::ith(crossed[slot].0 - first.0, offsets[slot])).sum()
    };
    Some(match axis.kind {
        AxisKind::Turn { axis, .. } => turn_about(&axis),
        AxisKind::Slide { axis, .. } => LengthCurve::Slide { line: Line::new(&axis, &(moving - still)), fixed, extent },
        // Straight out from rest, a ball turns about one axis as a hinge does.
        AxisKind::Ball(first) if norm(from) == 0.0 => turn_about(&rotation_vector(first, to).normalize()),
        AxisKind::Ball(first) => {
            let SpanEnds { moving, still } = probe.span_ends(&probe.rest(), span);
            let table = table(probe, from, to);
            LengthCurve::Ball {
                table,
                fixed,
                moving,
                still,
                from: rotation_vector(first, from),
                to: rotation_vector(first, to),
            }
        }
    })
}
