//! Says how far a goal was missed by, and why.

use super::{ForwardRule, ReachableRanges, Target};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::geometry::Point;
use crate::kinematics::{BoneId, CoordinateId, Skeleton, Twist, Unit};
use crate::state::State;

/// A smaller miss is not worth a word: 0.1°, or a millimetre.
const CLOSE_ANGLE: f64 = 1.75e-3;
const CLOSE_LENGTH: f64 = 1e-3;
const MAX_CAUSES: usize = 3;
/// The cosine below which a coordinate moves a point across the way to its goal, and is no help.
const LEAST_ALIGNMENT: f64 = 0.05;

/// For each target, a warning if the state misses it.
pub(crate) fn misses(rule: ForwardRule<'_>, state: &mut State, targets: &[Target]) -> Vec<Option<Diagnostic>> {
    let skeleton = rule.skeleton;
    let mut twists = vec![Twist::default(); skeleton.twist_coordinates.len()];
    state.update_coordinates(skeleton, rule.tables);
    skeleton.place_bones(&mut state.kinematics, Some(&mut twists));
    let outcome = Outcome { skeleton, state, twists, ranges: ReachableRanges::new(rule) };
    let miss = |target: &Target| match *target {
        Target::Coordinate(id, wanted) => outcome.miss_of_coordinate(id, wanted),
        Target::Point { bone, rest, at } => outcome.miss_of_point(bone, rest, at),
    };
    targets.iter().map(miss).collect()
}

/// The pose that a search ended in.
struct Outcome<'a> {
    skeleton: &'a Skeleton,
    state: &'a State,
    twists: Vec<Twist>,
    ranges: ReachableRanges,
}

impl Outcome<'_> {
    fn miss_of_coordinate(&self, id: CoordinateId, wanted: f64) -> Option<Diagnostic> {
        let coordinate = &self.skeleton.coordinates[id.0];
        let value = self.state.kinematics.coordinates[id.0];
        let gap = (wanted - value).abs();
        if gap <= close(coordinate.unit) {
            return None;
        }
        let [goal, got, gap] = [wanted, value, gap].map(|own| coordinate.unit.show(own));
        let message = format!("`{}` gets to {got}, which is {gap} short of its goal of {goal}", coordinate.name);
        let other = "the muscles that move it also move other goals, or must stay contracted; ask for less at once";
        Some(
            Diagnostic::warning(message, self.obstacle(id, wanted > value).unwrap_or(other.to_owned()))
                .of_kind(ErrorKind::MissedGoal),
        )
    }

    fn miss_of_point(&self, bone: BoneId, rest: Point, at: Point) -> Option<Diagnostic> {
        let skeleton = self.skeleton;
        let point = self.state.kinematics.frames[bone.0] * rest;
        let gap = at - point;
        if gap.norm() <= CLOSE_LENGTH {
            return None;
        }

        // The coordinates that would move the point towards its goal, each with how fast; the fastest first.
        let mut helpful: Vec<(CoordinateId, f64)> = Vec::new();
        for twist in skeleton.carrying_twists(bone) {
            let id = skeleton.twist_coordinates[twist];
            let velocity = self.twists[twist].velocity(&point.coords);
            let approach = velocity.dot(&gap);
            let can_move = !skeleton.is_unactuated(id) && !skeleton.coordinates[id.0].is_locked();
            if can_move && approach.abs() > LEAST_ALIGNMENT * velocity.norm() * gap.norm() {
                helpful.push((id, approach));
            }
        }
        helpful.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));

        let causes = helpful.iter().filter_map(|&(id, approach)| self.obstacle(id, approach > 0.0));
        let causes = causes.take(MAX_CAUSES).collect::<Vec<_>>().join("; ");
        let other =
            "the bones are too short, or no joint that its muscles can turn leads that way; move the goal nearer";
        let name = &skeleton.bones[bone.0].label.name;
        let message = format!("`{name}` ends {} short of its goal", Unit::Length.show(gap.norm()));
        Some(
            Diagnostic::warning(message, if causes.is_empty() { other.to_owned() } else { causes })
                .of_kind(ErrorKind::MissedGoal),
        )
    }

    /// What stops a coordinate from going on upwards, or downwards.
    fn obstacle(&self, id: CoordinateId, is_upwards: bool) -> Option<String> {
        let coordinate = &self.skeleton.coordinates[id.0];
        let name = &coordinate.name;
        let (beyond, way) = if is_upwards { (f64::INFINITY, "above") } else { (f64::NEG_INFINITY, "below") };
        let is_at =
            |limit: f64| (limit - self.state.kinematics.coordinates[id.0]).abs() <= 5.0 * close(coordinate.unit);
        let farthest = self.ranges.clamp(id, beyond);
        if self.state.inputs.overrides[id.0].is_set() {
            Some(format!("`{name}` is set outright"))
        } else if is_at(coordinate.clamp(beyond)) {
            Some(format!("`{name}` is at the end of its range, {}", coordinate.show_range()))
        } else if is_at(farthest) {
            Some(format!("no muscle takes `{name}` {way} {}", coordinate.unit.show(farthest)))
        } else {
            None
        }
    }
}

fn close(unit: Unit) -> f64 {
    if unit == Unit::Angle { CLOSE_ANGLE } else { CLOSE_LENGTH }
}
