//! Turns joints into coordinates, and then into the turns and slides that those drive.

use std::f64::consts::PI;

use super::bones::SidedBone;
use super::mirror::{Side, report_duplicate};
use super::{axes, drives, limits};
use crate::diagnostic::{Label, Report, Span};
use crate::kinematics::{self, BoneId, Coordinate, CoordinateId, Joint, JointId, Skeleton, Unit};
use crate::mechanics::Resistance;
use crate::spec::joint::{self as spec, CoordinateKind, Drive, JointKind};
use crate::spec::skeleton::Number;
use crate::spec::{Located, Name, TableOr};

const COMPONENT_NAMES: [&str; 6] = ["x", "y", "z", "tx", "ty", "tz"];

/// The keys that a plain joint and a custom joint's coordinate share.
struct Declaration<'a> {
    name: &'a Name,
    /// `None` for a ball's three coordinates, or a free joint's six.
    unit: Option<Unit>,
    range: &'a Option<spec::Range>,
    rest: &'a Option<Number>,
    locked: &'a Option<Located<bool>>,
    clamped: &'a Option<Located<bool>>,
    follows: &'a Option<Located<Drive>>,
    recorded_in_radians: bool,
    damping: Option<&'a Number>,
    armature: Option<&'a Number>,
}

/// Returns what resists each coordinate.
pub(super) fn add_joints(bones: &[SidedBone<'_>], skeleton: &mut Skeleton, report: &mut Report) -> Vec<Resistance> {
    let mut resistances = Vec::new();
    let mut labels: Vec<Label> = Vec::new();
    let mut followers = Vec::new();
    for (index, &(bone, side)) in bones.iter().enumerate() {
        let Some(spec) = &bone.joint else { continue };
        let (name, first) = (spec.name.as_ref().unwrap_or(&bone.name), skeleton.coordinates.len());
        refuse_foreign_keys(spec, &side.name(name), report);
        let is_free_root = spec.kind == JointKind::Free && skeleton.bones[index].parent.is_none();
        for declared in declarations(spec, name) {
            let (label, own_first) = (side.label(declared.name, &None), skeleton.coordinates.len());
            let mut builder = Builder { declared: &declared, side, name: &label.name, is_free_root, skeleton, report };
            match declared.unit {
                Some(unit) => builder.add_single(unit),
                None => builder.add_components(if spec.kind == JointKind::Free { 6 } else { 3 }),
            }
            let resistance = Resistance {
                damping: limits::not_negative("damping", declared.damping, report),
                armature: limits::not_negative("armature", declared.armature, report).unwrap_or(0.0),
            };
            resistances.resize(skeleton.coordinates.len(), resistance);
            register_names(own_first, &label, &mut labels, skeleton, report);
            if let (Some(follows), Some(_)) = (declared.follows, declared.unit) {
                followers.push((CoordinateId(own_first), follows, side));
            }
        }
        set_max_turn(spec, first, skeleton, report);
        skeleton.bones[index].joint = Some(JointId(skeleton.joints.len()));
        skeleton.joints.push(Joint {
            name: side.name(name).into_owned(),
            kind: kind(spec.kind),
            bone: BoneId(index),
            coordinates: first..skeleton.coordinates.len(),
            is_draggable: is_draggable(spec, report),
        });
    }
    drives::tie_followers(&followers, skeleton, report);
    axes::add_axes(bones, skeleton, report);
    resistances
}

/// Enters the names of the coordinates from `first` on, which `label` declares. `labels` has one for each earlier one.
fn register_names(first: usize, label: &Label, labels: &mut Vec<Label>, skeleton: &mut Skeleton, report: &mut Report) {
    for id in first..skeleton.coordinates.len() {
        let label = Label { name: skeleton.coordinates[id].name.clone(), ..label.clone() };
        if let Some(earlier) = skeleton.coordinate_ids.insert(label.name.clone(), CoordinateId(id)) {
            report_duplicate("coordinate", &labels[earlier.0], &label, report);
        }
        labels.push(label);
    }
}

/// `first` is the joint's first coordinate, which keeps it.
fn set_max_turn(joint: &spec::Joint, first: usize, skeleton: &mut Skeleton, report: &mut Report) {
    let is_ball =
        joint.kind != JointKind::Free && skeleton.coordinates.get(first).is_some_and(|own| own.ball.is_some());
    match (&joint.max_turn, limits::positive("max_turn", joint.max_turn.as_ref(), report)) {
        (Some(written), _) if !is_ball => {
            report.error(written.span, "only a ball has a `max_turn`", "remove it; `range` limits this joint");
        }
        (_, Some(degrees)) => skeleton.coordinates[first].max_turn = degrees.to_radians(),
        _ => {}
    }
}

fn is_draggable(joint: &spec::Joint, report: &mut Report) -> bool {
    let draggable = joint.draggable.as_ref().filter(|draggable| draggable.value);
    if let Some(draggable) = draggable.filter(|_| joint.kind != JointKind::Hinge || joint.follows.is_some()) {
        report.error(
            draggable.span,
            "only a hinge that follows nothing can be `draggable`",
            "remove `draggable`, or give it a hinge of its own",
        );
    }
    draggable.is_some()
}

fn kind(written: JointKind) -> kinematics::JointKind {
    match written {
        JointKind::Hinge => kinematics::JointKind::Hinge,
        JointKind::Slide => kinematics::JointKind::Slide,
        JointKind::Ball => kinematics::JointKind::Ball,
        JointKind::Free => kinematics::JointKind::Free,
        JointKind::Custom => kinematics::JointKind::Custom,
    }
}

fn declarations<'a>(joint: &'a spec::Joint, name: &'a Name) -> Vec<Declaration<'a>> {
    let unit = match joint.kind {
        JointKind::Hinge => Some(Unit::Angle),
        JointKind::Slide => Some(Unit::Length),
        JointKind::Ball | JointKind::Free => None,
        JointKind::Custom => {
            let declare = |own: &'a Located<spec::Coordinate>| Declaration {
                name: &own.name,
                unit: match own.kind {
                    CoordinateKind::Angle => Some(Unit::Angle),
                    CoordinateKind::Length => Some(Unit::Length),
                    CoordinateKind::Ball => None,
                },
                range: &own.range,
                rest: &own.rest,
                locked: &own.locked,
                clamped: &own.clamped,
                follows: &own.follows,
                recorded_in_radians: own.recorded_in_radians,
                damping: own.damping.as_ref().or(joint.damping.as_ref()),
                armature: own.armature.as_ref().or(joint.armature.as_ref()),
            };
            return joint.coordinates.iter().flat_map(|list| &list.value).map(declare).collect();
        }
    };
    vec![Declaration {
        name,
        unit,
        range: &joint.range,
        rest: &joint.rest,
        locked: &joint.locked,
        clamped: &joint.clamped,
        follows: &joint.follows,
        recorded_in_radians: false,
        damping: joint.damping.as_ref(),
        armature: joint.armature.as_ref(),
    }]
}

fn refuse_foreign_keys(joint: &spec::Joint, name: &str, report: &mut Report) {
    if joint.kind == JointKind::Custom {
        let keys = [
            ("axis", span(&joint.axis)),
            ("range", span(&joint.range)),
            ("rest", span(&joint.rest)),
            ("locked", span(&joint.locked)),
            ("clamped", span(&joint.clamped)),
            ("follows", span(&joint.follows)),
        ];
        for (key, span) in keys.into_iter().filter_map(|(key, span)| Some((key, span?))) {
            let help = "give each of its `coordinates` its own limits, and each of its `motions` its own axis";
            report.error(span, format!("a custom joint has no `{key}`"), help);
        }
        return;
    }
    if matches!(joint.kind, JointKind::Ball | JointKind::Free) {
        refuse_on_ball("axis", span(&joint.axis), name, report);
    }
    for span in [span(&joint.coordinates), span(&joint.motions)].into_iter().flatten() {
        report.error(
            span,
            "only a custom joint lists `coordinates` and `motions`",
            "write `type = \"custom\"`, or remove this",
        );
    }
}

pub(super) fn span<T>(value: &Option<Located<T>>) -> Option<Span> {
    value.as_ref().map(|value| value.span)
}

fn refuse_on_ball(key: &str, span: Option<Span>, name: &str, report: &mut Report) {
    if let Some(span) = span {
        let message = format!("`{key}` belongs to a hinge or a slide, and `{name}` is neither");
        report.error(span, message, format!("remove `{key}`, or change the joint's `type`"));
    }
}

struct Builder<'a> {
    declared: &'a Declaration<'a>,
    side: Side,
    name: &'a str,
    is_free_root: bool,
    skeleton: &'a mut Skeleton,
    report: &'a mut Report,
}

impl Builder<'_> {
    fn add_single(&mut self, unit: Unit) {
        let range = self.declared.range.as_ref().and_then(|range| match range.value {
            TableOr::Short(value) => Some(Located { value, span: range.span }),
            TableOr::Table(_) => {
                let message = "a hinge or a slide has one coordinate, so its range has no x, y or z";
                self.report.error(range.span, message, "write `range = [least, greatest]`");
                None
            }
        });
        let rest = unit.to_model(self.declared.rest.as_ref().map_or(0.0, |rest| rest.value));
        self.add(self.name.to_owned(), unit, range, rest);
    }

    /// Adds the first `count` of x, y, z, tx, ty and tz.
    fn add_components(&mut self, count: usize) {
        let declared = self.declared;
        refuse_on_ball("rest", span(declared.rest), self.name, self.report);
        refuse_on_ball("follows", span(declared.follows), self.name, self.report);
        let ranges: [Option<Located<[f64; 2]>>; 6] =
            match declared.range.as_ref().map(|range| (&range.value, range.span)) {
                None => Default::default(),
                Some((&TableOr::Short(value), span)) => {
                    std::array::from_fn(|component| (component < 3).then_some(Located { value, span }))
                }
                Some((TableOr::Table(by), _)) => [&by.x, &by.y, &by.z, &by.tx, &by.ty, &by.tz].map(Clone::clone),
            };
        let first = CoordinateId(self.skeleton.coordinates.len());
        for (component, range) in ranges.into_iter().enumerate() {
            if component >= count {
                if let Some(range) = range {
                    self.report.error(
                        range.span,
                        "a ball joint does not slide",
                        "remove this range, or use `type = \"free\"`",
                    );
                }
                continue;
            }
            let (unit, side) = (if component < 3 { Unit::Angle } else { Unit::Length }, self.side);
            let coordinate = self.add(format!("{}.{}", self.name, COMPONENT_NAMES[component]), unit, range, 0.0);
            (coordinate.ball, coordinate.component) = ((component < 3).then_some(first), Some(component));
            if side.axis_sign(component) < 0.0 {
                (coordinate.min, coordinate.max) = (0.0 - coordinate.max, 0.0 - coordinate.min);
            }
        }
    }

    fn add(&mut self, name: String, unit: Unit, range: Option<Located<[f64; 2]>>, rest: f64) -> &mut Coordinate {
        let widest = match unit {
            _ if self.is_free_root => f64::INFINITY,
            Unit::Angle => PI,
            Unit::Length => 1.0,
        };
        let [min, max] =
            range.as_ref().map_or([-widest, widest], |range| range.value.map(|limit| unit.to_model(limit)));
        let span = span(&range).or(span(self.declared.rest)).unwrap_or(self.declared.name.span);
        if let Some([high, low]) = range.map(|range| range.value).filter(|_| min > max) {
            let help = format!("put the least value first: [{low}, {high}]");
            self.report.error(span, format!("the range of `{name}` is reversed"), help);
        } else if !(min..=max).contains(&rest) && self.declared.follows.is_none() {
            let message = format!("the rest value of `{name}`, {}, is outside its range", unit.show(rest));
            let help =
                "widen the range to include it; on a hinge or a slide, `rest` says which value the written pose has";
            self.report.error(span, message, help);
        }
        let is_locked = self.declared.locked.as_ref().is_some_and(|locked| locked.value);
        let (min, max) = if is_locked { (rest, rest) } else { (min.min(rest), max.max(rest)) };
        let joint = JointId(self.skeleton.joints.len());
        self.skeleton.coordinates.push_mut(Coordinate {
            name,
            joint,
            unit,
            min,
            max,
            rest,
            is_clamped: is_locked || self.declared.clamped.as_ref().is_none_or(|clamped| clamped.value),
            is_recorded_in_radians: self.declared.recorded_in_radians,
            max_turn: 0.0,
            follows: None,
            ball: None,
            component: None,
        })
    }
}
