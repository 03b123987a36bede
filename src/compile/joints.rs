//! Turns joints into coordinates, and into the motions that they drive.

use std::f64::consts::PI;

use super::bones::SidedBone;
use super::limits;
use super::mirror::{Side, report_duplicate};
use crate::diagnostic::{Report, Span};
use crate::geometry::{Curve, Ends, Vec3};
use crate::model::{BoneId, Coordinate, CoordinateId, Driver, Joint, JointId, Label, Model, Motion, Unit};
use crate::spec::skeleton::{self, Follows, JointKind};
use crate::spec::{Located, TableOr};

const AXIS_NAMES: [&str; 6] = ["x", "y", "z", "tx", "ty", "tz"];

pub(super) fn add_joints(bones: &[SidedBone<'_>], model: &mut Model, report: &mut Report) {
    let mut labels: Vec<Label> = Vec::new();
    let mut followers = Vec::new();
    for (index, &(bone, side)) in bones.iter().enumerate() {
        let Some(spec) = &bone.joint else { continue };
        let label = side.label(spec.name.as_ref().unwrap_or(&bone.name), &None);
        let first = model.coordinates.len();
        let mut builder = JointBuilder { spec, side, name: &label.name, bone: BoneId(index), model, report };
        let motions = builder.motions();
        model.bones[index].motions = motions;
        model.bones[index].joint = Some(JointId(model.joints.len()));
        let coordinates = first..model.coordinates.len();
        for id in coordinates.clone() {
            let label = Label { name: model.coordinates[id].name.clone(), ..label.clone() };
            if let Some(earlier) = model.coordinate_ids.insert(label.name.clone(), CoordinateId(id)) {
                report_duplicate("coordinate", &labels[earlier.0], &label, report);
            }
            labels.push(label);
        }
        let draggable = spec.draggable.as_ref().filter(|draggable| draggable.value);
        if let Some(draggable) = draggable.filter(|_| spec.kind != JointKind::Hinge || spec.follows.is_some()) {
            report.error(
                draggable.span,
                "only a hinge that follows nothing can be `draggable`",
                "remove `draggable`, or give it a hinge of its own",
            );
        }
        model.joints.push(Joint {
            name: label.name,
            kind: spec.kind,
            bone: BoneId(index),
            coordinates,
            is_draggable: draggable.is_some(),
        });
        if let (Some(follows), JointKind::Hinge | JointKind::Slide) = (&spec.follows, spec.kind) {
            followers.push((CoordinateId(first), follows, side));
        }
    }
    for &(follower, follows, side) in &followers {
        let is_follower = |id| followers.iter().any(|&(follower, ..)| follower == id);
        tie(follower, follows, side, is_follower, model, report);
    }
    for bone in &mut model.bones {
        let first = model.twist_coordinates.len();
        for motion in &bone.motions {
            match motion {
                Motion::Turn { driver, .. } | Motion::Slide { driver, .. } => {
                    model.twist_coordinates.push(driver.coordinate)
                }
                Motion::Ball(first) => model.twist_coordinates.extend((first.0..first.0 + 3).map(CoordinateId)),
            }
        }
        bone.twists = first..model.twist_coordinates.len();
    }
}

struct JointBuilder<'a> {
    spec: &'a Located<skeleton::Joint>,
    side: Side,
    name: &'a str,
    bone: BoneId,
    model: &'a mut Model,
    report: &'a mut Report,
}

impl JointBuilder<'_> {
    fn motions(&mut self) -> Vec<Motion> {
        match self.spec.kind {
            JointKind::Hinge => {
                vec![Motion::Turn { axis: self.side.turn_axis(self.axis()), driver: self.only_coordinate(Unit::Angle) }]
            }
            JointKind::Slide => {
                vec![Motion::Slide { axis: self.side.vector(self.axis()), driver: self.only_coordinate(Unit::Length) }]
            }
            JointKind::Ball => vec![Motion::Ball(self.axis_coordinates(3))],
            JointKind::Free => {
                let first = self.axis_coordinates(6);
                let slide = |place: usize| Motion::Slide {
                    axis: Vec3::ith(place, 1.0),
                    driver: Driver { coordinate: CoordinateId(first.0 + 3 + place), curve: None, rest: 0.0 },
                };
                vec![slide(0), slide(1), slide(2), Motion::Ball(first)]
            }
        }
    }

    fn axis(&mut self) -> Vec3 {
        if self.spec.axis.is_none() {
            let message = format!("the joint `{}` has no `axis`", self.name);
            self.report.error(
                self.spec.span,
                message,
                "add the direction that it turns about or slides along: `axis = [1, 0, 0]`",
            );
        }
        limits::direction("axis", self.spec.axis.as_ref(), self.report).unwrap_or_else(Vec3::x)
    }

    fn only_coordinate(&mut self, unit: Unit) -> Driver {
        let range = self.spec.range.as_ref().and_then(|range| match range.value {
            TableOr::Short(value) => Some(Located { value, span: range.span }),
            TableOr::Table(_) => {
                let message = "a hinge or a slide has one coordinate, so its range has no x, y or z";
                self.report.error(range.span, message, "write `range = [least, greatest]`");
                None
            }
        });
        let rest = unit.to_model(self.spec.rest.as_ref().map_or(0.0, |rest| rest.value));
        let coordinate = self.add_coordinate(self.name.to_owned(), unit, range, rest);
        Driver { coordinate, curve: None, rest }
    }

    /// Adds the first `count` of x, y, z, tx, ty and tz.
    fn axis_coordinates(&mut self, count: usize) -> CoordinateId {
        let spec = self.spec;
        self.refuse("axis", spec.axis.as_ref().map(|axis| axis.span));
        self.refuse("rest", spec.rest.as_ref().map(|rest| rest.span));
        self.refuse("follows", spec.follows.as_ref().map(|follows| follows.span));
        let ranges: [Option<Located<[f64; 2]>>; 6] = match spec.range.as_ref().map(|range| (&range.value, range.span)) {
            None => Default::default(),
            Some((&TableOr::Short(value), span)) => {
                std::array::from_fn(|place| (place < 3).then_some(Located { value, span }))
            }
            Some((TableOr::Table(by), _)) => [&by.x, &by.y, &by.z, &by.tx, &by.ty, &by.tz].map(Clone::clone),
        };
        let first = CoordinateId(self.model.coordinates.len());
        for (place, range) in ranges.into_iter().enumerate() {
            if place >= count {
                if let Some(range) = range {
                    self.report.error(
                        range.span,
                        "a ball joint does not slide",
                        "remove this range, or use `type = \"free\"`",
                    );
                }
                continue;
            }
            let unit = if place < 3 { Unit::Angle } else { Unit::Length };
            let id = self.add_coordinate(format!("{}.{}", self.name, AXIS_NAMES[place]), unit, range, 0.0);
            let coordinate = &mut self.model.coordinates[id.0];
            coordinate.ball = (place < 3).then_some(first);
            if self.side.axis_sign(place) < 0.0 {
                (coordinate.min, coordinate.max) = (0.0 - coordinate.max, 0.0 - coordinate.min);
            }
        }
        first
    }

    fn refuse(&mut self, key: &str, span: Option<Span>) {
        if let Some(span) = span {
            let message = format!("`{key}` belongs to a hinge or a slide, and `{}` is neither", self.name);
            self.report.error(span, message, format!("remove `{key}`, or change the joint's `type`"));
        }
    }

    fn add_coordinate(
        &mut self,
        name: String,
        unit: Unit,
        range: Option<Located<[f64; 2]>>,
        rest: f64,
    ) -> CoordinateId {
        let is_free_root = self.spec.kind == JointKind::Free && self.model.bones[self.bone.0].parent.is_none();
        let widest = match unit {
            _ if is_free_root => f64::INFINITY,
            Unit::Angle => PI,
            Unit::Length => 1.0,
        };
        let [min, max] =
            range.as_ref().map_or([-widest, widest], |range| range.value.map(|limit| unit.to_model(limit)));
        let span = range.as_ref().map(|range| range.span).or(self.spec.rest.as_ref().map(|rest| rest.span));
        let span = span.unwrap_or(self.spec.span);
        if let Some([high, low]) = range.map(|range| range.value).filter(|_| min > max) {
            let help = format!("put the least value first: [{low}, {high}]");
            self.report.error(span, format!("the range of `{name}` is reversed"), help);
        } else if !(min..=max).contains(&rest) && self.spec.follows.is_none() {
            let message = format!("the rest value of `{name}`, {}, is outside its range", unit.show(rest));
            let help =
                "widen the range to include it; on a hinge or a slide, `rest` says which value the written pose has";
            self.report.error(span, message, help);
        }
        let joint = JointId(self.model.joints.len());
        let (min, max) = (min.min(rest), max.max(rest));
        self.model.coordinates.push(Coordinate { name, joint, unit, min, max, rest, follows: None, ball: None });
        CoordinateId(self.model.coordinates.len() - 1)
    }
}

/// Makes `follower` echo another coordinate, which then drives its bone.
fn tie(
    follower: CoordinateId,
    follows: &Located<Follows>,
    side: Side,
    is_follower: impl Fn(CoordinateId) -> bool,
    model: &mut Model,
    report: &mut Report,
) {
    let name = &follows.coordinate;
    let Some(leader_id) = report.found(name.span, model.find_coordinate(&side.name(name))) else { return };
    let (leader, own) = (&model.coordinates[leader_id.0], &model.coordinates[follower.0]);
    if is_follower(leader_id) || model.joints[leader.joint.0].coordinates.len() > 1 {
        let message = format!("`{}` cannot follow `{}`", own.name, leader.name);
        return report.error(name.span, message, "name a hinge or a slide that follows nothing itself");
    }
    let keys = match (&follows.ratio, &follows.curve) {
        (ratio, None) => Some(vec![[0.0, 0.0], [1.0, ratio.as_ref().map_or(1.0, |ratio| ratio.value)]]),
        (None, Some(curve)) => limits::rising_keys(curve, "input", report),
        (Some(ratio), Some(_)) => {
            return report.error(ratio.span, "`follows` has both a `ratio` and a `curve`", "keep one of them");
        }
    };
    let Some(keys) = keys else { return };
    let keys = keys.iter().map(|&[input, output]| [leader.unit.to_model(input), own.unit.to_model(output)]).collect();
    let curve = Curve::smooth(keys, Ends::Straight);
    let tied = Driver { coordinate: leader_id, rest: curve.value(leader.rest), curve: Some(curve) };
    let bone = model.joints[own.joint.0].bone;
    if let [Motion::Turn { driver, .. } | Motion::Slide { driver, .. }] = &mut model.bones[bone.0].motions[..] {
        *driver = tied.clone();
    }
    let own = &mut model.coordinates[follower.0];
    (own.min, own.max, own.rest) = (f64::NEG_INFINITY, f64::INFINITY, tied.rest);
    own.follows = Some(tied);
}
